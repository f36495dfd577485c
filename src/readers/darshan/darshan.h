/* What Darshan's binary log and darshan-parser's text both hold, and how it enters the profile.
 *
 * Darshan has a module for each I/O interface, and in each a record for every file and rank. A file
 * that all ranks opened has just one record, with the sums over ranks. Each file and module becomes
 * a row of the flat profile, with the module as its group. The groups overlap, since MPI-IO makes
 * POSIX calls. */
#ifndef READERS_DARSHAN_H
#define READERS_DARSHAN_H

#include "prentice/reader.h"

enum darshan_module { MODULE_POSIX, MODULE_MPI_IO, MODULE_STDIO, MODULE_LUSTRE, MODULE_COUNT };

/* As darshan-parser spells them. */
extern const char *const darshan_module_names[MODULE_COUNT];

enum { SHARED_RECORD = -1 }; /* in place of a rank */
enum { SIZE_BINS = 10 };     /* 0-100 bytes, 100-1K, ... */

struct darshan_rank_time {
    double rank, seconds, bytes;
};

/* As the log has them: a count of -1 was not measured, and a time can be negative. What the module
 * does not record is unknown. */
struct darshan_record {
    enum darshan_module module;
    const char *path;
    int32_t rank; /* below the job's number of ranks, or SHARED_RECORD */
    double opens, accesses, collective_accesses; /* an access is a read or a write */
    double bytes_read, bytes_written;
    double read_time, write_time, meta_time;
    double reads_by_size[SIZE_BINS], writes_by_size[SIZE_BINS];
    struct darshan_rank_time fastest, slowest; /* of a shared record */
};

struct darshan_record darshan_blank_record(enum darshan_module module, int32_t rank);

struct darshan_job {
    const char *command, *library_version; /* may be null */
    double id, start;                      /* start: seconds since 1970 */
    double seconds;
    int32_t ranks; /* 1 to MAX_RANKS */
};

struct darshan_emitter {
    struct profile *profile;
    int32_t ranks;
    bool has_records[MODULE_COUNT];
    double reads_by_size[MODULE_COUNT][SIZE_BINS], writes_by_size[MODULE_COUNT][SIZE_BINS];
    struct map striped_files; /* by path and component */
    struct {
        size_t count;
        const char *path; /* of the first */
        double seconds;
    } impossible_times;
};

/* The job comes first, then any of the next three, and the end last. */
void darshan_emit_job(struct darshan_emitter *emitter, struct profile *profile,
                      const struct darshan_job *job);
void darshan_emit_record(struct darshan_emitter *emitter, const struct darshan_record *record);
/* A Lustre file has one or more components, each striped in its own way. Repeats are dropped. */
void darshan_emit_stripes(struct darshan_emitter *emitter, const char *path, uint32_t component,
                          double size, double count);
void darshan_warn_incomplete(struct profile *profile, enum darshan_module module);
void darshan_emit_end(struct darshan_emitter *emitter);

#define DARSHAN_ADVICE                                                                             \
    {                                                                                              \
        [LACK_RANKS] = "DARSHAN_DISABLE_SHARED_REDUCTION=1 srun ./app",                            \
    }

#endif
