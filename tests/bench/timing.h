/* Running programs against the clock. */
#ifndef TESTS_BENCH_TIMING_H
#define TESTS_BENCH_TIMING_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct command {
    const char *words[10]; /* ends with null; the first is found on PATH */
    const char *files;     /* a glob pattern for further arguments; may be null */
    const char *output;    /* the file for standard output; null discards it */
    const char *threads;   /* the value of PRENTICE_THREADS; may be null */
    size_t address_space;  /* as `ulimit -v` limits it, in bytes; 0 for no limit */
};

/* What a process has read and written, with the children that it has waited for. */
struct io_counts {
    double bytes_read, bytes_written, reads;
};

struct io_counts io_counts_of(pid_t process); /* from /proc/PID/io; unknown if it cannot be read */
struct io_counts io_counts_since(pid_t process, struct io_counts earlier);

/* The shortest wall-clock time of the runs, and the most that one had resident. */
struct timing {
    double seconds, mebibytes;
    double cpu_seconds;  /* the least of the runs: user and system, with the programs that it ran */
    struct io_counts io; /* of the last run */
};

/* Runs the commands in turn, `rounds` times over. False, with a message, unless all succeed. */
bool time_in_turn(const struct command *commands, struct timing *timings, size_t count, int rounds);

/* Calls `work` in a child process. A program's peak memory starts at that of the process which
 * starts it, so this one has to stay small. */
bool run_apart(bool (*work)(const void *context), const void *context);

#endif
