/* Darshan's binary log, with made-up records. */
#ifndef PRENTICE_TESTS_DARSHAN_WRITER_H
#define PRENTICE_TESTS_DARSHAN_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum io_interface { IO_POSIX, IO_MPI, IO_STDIO, IO_INTERFACE_COUNT };

/* What one rank did with one file through one interface. Rank -1 holds the sums of all ranks. */
struct synthetic_io {
    enum io_interface interface;
    char path[64];
    int64_t rank;
    uint64_t opens, reads, writes;  /* MPI-IO's writes are collective, and its reads are not */
    uint64_t read_size, write_size; /* of each */
    double read_time, write_time, meta_time;
    uint64_t stripe_count; /* of 1 MiB each; 0 unless the file is on Lustre */
    struct {
        uint64_t rank, bytes;
        double seconds;
    } fastest, slowest; /* for rank -1 */
};

/* A job "./solver -n 5" of 100 s. Its records are asked for one by one, several times. */
struct synthetic_darshan {
    uint32_t ranks;
    size_t record_count;
    struct synthetic_io (*record)(const struct synthetic_darshan *log, size_t index);
    bool old; /* log version 3.10 and its records, in place of 3.41 */
    bool big_endian, unpacked, posix_is_incomplete;
};

/* Four ranks and three files:
 *
 *     /scratch/out.h5   shared, through MPI-IO and POSIX; rank 0 does all the writing; one stripe
 *     /scratch/in.dat   read in pieces of 64 bytes by ranks 1 and 2, for 1 s and 3 s
 *     <STDOUT>          written by rank 0 */
struct synthetic_darshan darshan_small_job(void);
/* For scale: each rank R writes /scratch/part.R for 2 s and reads /scratch/mesh for 1 s, both
 * through POSIX and with a record of its own. The last rank writes for 6 s. */
struct synthetic_darshan darshan_large_job(uint32_t ranks);

/* False if the file cannot be written. */
bool write_darshan(const struct synthetic_darshan *log, const char *path);

#endif
