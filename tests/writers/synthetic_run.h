/* A made-up run, described once so that every writer can store the same figures. */
#ifndef PRENTICE_TESTS_SYNTHETIC_RUN_H
#define PRENTICE_TESTS_SYNTHETIC_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "prentice/profile.h"

/* printf format of a host's name; its argument is rank / ranks_per_host, as an unsigned. */
#define SYNTHETIC_HOST_FORMAT "nid%06u"

struct synthetic_function {
    const char *name;
    const char *file; /* NULL when the function has no source */
    int32_t line;     /* where it starts; 0 when unknown */
    bool is_mpi;
};

struct synthetic_path {
    uint32_t parent;   /* index of an earlier path, or NO_ID for a root */
    uint32_t function; /* index into the functions */
    int32_t line;      /* line of `function` that bears this path's self cost; 0 when unknown */
};

struct synthetic_run {
    const char *program;
    uint32_t ranks;
    uint32_t threads; /* per rank */
    uint32_t ranks_per_host;
    const struct synthetic_function *functions;
    size_t function_count;
    const struct synthetic_path *paths;
    size_t path_count;
    uint64_t (*self_ns)(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread);
    uint64_t (*calls)(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread);
    const void *context; /* for the two functions above */
};

#endif
