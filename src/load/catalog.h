/* The loader's steps, and what they hand on: scan.c finds the files, names.c sees which are named
 * alike, detect.c finds their readers, runs.c groups them, and assemble.c reads one group. */
#ifndef LOAD_CATALOG_H
#define LOAD_CATALOG_H

#include "prentice/job_log.h"
#include "prentice/load.h"
#include "prentice/reader.h"

#include <time.h>

enum {
    CLOSED_RICHNESS = 10, /* a reader with no more only explains how to export a closed file */
    CRASH_RICHNESS = 20,  /* the backtrace that a crashed program printed */
    FULL_RICHNESS = 90,   /* call paths for each rank, which nothing in a job log can better */
};

/* What perf appends to the name of a recording before it writes a new one. */
#define BACKUP_ENDING ".old"

struct detection {
    const struct reader *reader; /* null if it is no report */
    enum label_style labels;
    bool several_ranks; /* more than one label was seen */
    bool in_job_log;    /* judging by the file's name, its labels, or output before the report */
    bool gave_up;       /* left out a part of the file, having found nothing before it */
    bool missed_end;    /* that part was the end, to which gzip has no shortcut */
};

struct detections {
    struct detection *items;
    size_t count, capacity;
};

/* How far files that were not named are searched. Each step is taken only if the ones before it
 * found nothing better than it could. */
enum search_depth {
    SEARCH_BRIEFLY,
    SEARCH_ENDS,
    SEARCH_THROUGH_GZIP,
};

/* A file that may be a report, or a directory that is one. */
struct file {
    const char *path;
    const char *plain_path; /* as it would be called if it were whole, open and not gzipped */
    struct file *next_part; /* of the same process's report */
    struct file *next_twin; /* the same report in a form that is not read */
    bool named;             /* on the command line */
    bool is_directory;
    bool is_stream; /* can be read only once, so `input` is kept */
    uint32_t place; /* 0 for a PATH and what is directly in one; else its subdirectory's number */
    uint64_t size;
    struct timespec modified;

    uint32_t family;    /* files whose names differ only as those of ranks do */
    int32_t named_rank; /* NO_RANK if the family's numbers are not ranks */

    struct detection detection;
    uint64_t searched_bytes;         /* from each end, so far */
    const struct detection *further; /* reports of other formats in the same file */
    size_t further_count;
    /* Offered, but not preferred: it follows another report in its file, or lies in a directory
     * beneath a job log that holds one. */
    bool is_extra;
    bool presumed;       /* taken to be like its family, and not yet opened */
    const char *problem; /* why it gives nothing: a whole message */
    bool is_foreign;     /* the problem is only that it holds something else */
    bool in_run;
    struct input *input; /* kept open from detection to reading, or null */
};

struct files {
    struct file **items;
    size_t count, capacity;
};

struct run {
    struct run_summary summary;
    const struct reader *reader;
    struct files files; /* in natural order of their names */
    bool ranks_from_names;
    bool is_extra;     /* as its files are */
    bool is_backup;    /* its files' names end in BACKUP_ENDING */
    bool needs_format; /* it is a further report in its files */
    bool is_split_off; /* reading showed that it is not of the run that its names suggested */
    int richness;
    struct timespec modified;
    const char *problem; /* why it could not be read when that was tried */
};

struct catalog {
    struct arena arena;
    VEC(const struct reader *) readers; /* those that --format allows */
    const char *format, *executable;
    struct times_request times;
    bool as_ranks, has_picker;
    bool loads_series; /* so runs of one kind need no warning of each other */
    struct files files;
    size_t
        batch_count; /* families are found directory by directory, and again if there are several */
    size_t inputs_kept;
    VEC(const char *) named_paths;
    /* A message for each directory PATH that holds no report, and each that cannot be searched. */
    VEC(const char *) empty_paths;
    VEC(struct run *) runs;
    /* What catalog_run() shows: copies, as loading changes `runs`, perhaps on another thread. */
    VEC(struct run_summary) list;
};

bool scan_paths(struct catalog *catalog, const struct load_request *request,
                struct progress *progress, struct error *error);

/* Leaves one file in the batch for each report. Sets `plain_path`, `next_part` and `next_twin`. */
void companions_fold(struct catalog *catalog, struct files *batch, struct progress *progress);

/* Leaves one file in the catalog for each process that a reader's `name_processes` finds. False if
 * there is none; otherwise families must be found again. */
bool processes_fold(struct catalog *catalog);

/* Sorts the files by family and, within each, by rank or name. Sets `family` and `named_rank`. */
void names_find_families(struct files *files);
/* The number of files from `first` on that are of its family. */
size_t names_family_size(const struct files *files, size_t first);

/* Gives each file a reader or a problem. When called again with a greater depth, it goes back to
 * the files that were searched only in part. False only if cancelled. */
bool detect_files(struct catalog *catalog, struct files *files, enum search_depth depth,
                  struct progress *progress, struct error *error);
/* Looks for a report no further than `most` bytes from each end, and rewinds. Reports of other
 * formats that follow it are added to `further`, unless that is null. */
struct detection search_input(struct input *input, const char *path,
                              const struct reader *const *readers, size_t reader_count,
                              uint64_t most, struct detections *further);
/* These look for a report of one reader, in the first lines or everywhere, and rewind. */
struct detection search_at_a_glance(struct input *input, const char *path,
                                    const struct reader *reader);
struct detection search_for_report(struct input *input, const char *path,
                                   const struct reader *reader);
/* Whether the last lines are enough to show that there is such a report. */
bool ends_with_report(struct input *input, const char *path, const struct reader *reader);
/* Sets the file's problem from what its first bytes show. */
void detect_explain_nothing(struct catalog *catalog, struct file *file, const struct input *input);

/* The file at its start, or null on failure. Give it back with file_release(). */
struct input *file_open(struct catalog *catalog, struct file *file, struct progress *progress,
                        struct error *error);
void file_release(struct file *file, struct input *input);
const char *file_name(const struct file *file); /* for messages */
void file_set_problem(struct catalog *catalog, struct file *file, const char *message);
bool is_named_like_job_log(const char *path);
int compare_times(struct timespec a, struct timespec b);

bool runs_group(struct catalog *catalog, struct progress *progress, struct error *error);
/* A new run without files, at the end of the catalog. */
struct run *runs_add(struct catalog *catalog, const struct reader *reader);
/* Adds a run for each further report in the files of the runs so far. */
void further_add_runs(struct catalog *catalog);
/* Moves the files that `leaving` marks, by position, to a new run at the end of the catalog. */
void runs_split(struct catalog *catalog, struct run *run, const bool *leaving);
int file_richness(const struct file *file);

/* Whether they are views of one experiment, or a recording and its backup, and were found in a
 * directory rather than named. Nobody needs to be asked which of those to open. */
bool runs_are_siblings(const struct run *a, const struct run *b);
bool run_is_trace_of(const struct run *trace, const struct run *run);
/* If a trace lies beside the run, tells the profile so. */
void offer_times_of_trace(const struct catalog *catalog, size_t index, struct profile *profile);
void warn_of_other_runs(const struct catalog *catalog, const struct run *run,
                        struct profile *profile);
/* Warns of the PATHs that hold no report. */
void warn_of_passed_over(const struct catalog *catalog, struct profile *profile);

/* A profile that is not yet finished, or null. May split the run. */
struct profile *assemble_run(struct catalog *catalog, struct run *run, struct progress *progress,
                             struct error *error);
/* Whether the reader can make anything of the input, which is rewound afterwards. */
bool assemble_trial(const struct catalog *catalog, const struct reader *reader, const char *path,
                    struct input *input, struct progress *progress);

#endif
