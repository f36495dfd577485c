/* The definitions in a Cube file's XML, as written: metrics, regions, the call tree and the system
 * tree. Items are in document order, so a parent comes before its children. */
#ifndef READERS_CUBE_ANCHOR_H
#define READERS_CUBE_ANCHOR_H

#include "prentice/hash.h"
#include "prentice/structured.h"

/* No string is null: what the file leaves out is "". A `parent` is an index, or NO_ID. */

struct cube_metric {
    uint32_t id, parent;
    const char *name, *title, *description, *unit;
    const char *storage;    /* INCLUSIVE, EXCLUSIVE, POSTDERIVED, ... */
    const char *value_type; /* DOUBLE, UINT64, ... */
    bool is_ghost, is_void;
};

struct cube_region {
    const char *name, *file, *paradigm, *role, *description;
    int32_t line, end_line;
};

struct cube_cnode {
    uint32_t id, parent, region_id;
};

struct cube_system_node {
    uint32_t parent;
    const char *name, *kind;
};

struct cube_group {
    uint32_t system_node;
    int32_t rank; /* -1 if not given */
    const char *name, *kind;
    const char *creator; /* the name of the process that an accelerator works for */
};

enum cube_location_kind {
    LOCATION_THREAD,
    LOCATION_STREAM, /* of a GPU */
    LOCATION_METRIC, /* runs no code: it holds metrics of a whole process or host */
    /* What SCOREP_PROFILING_FORMAT makes of threads: */
    LOCATION_OTHER_WORKERS,  /* key_threads: the sum of all but the main, fastest and slowest */
    LOCATION_MERGED_THREADS, /* thread_sum, thread_tuple, cluster_threads: a sum of any threads */
};

struct cube_location {
    uint32_t column, group;
    int32_t thread;
    enum cube_location_kind kind;
};

struct anchor {
    const char *syntax, *creator, *library; /* versions */
    bool clustered;
    VEC(struct cube_metric) metrics;
    VEC(struct cube_region) regions;
    VEC(struct cube_cnode) cnodes;
    VEC(struct cube_system_node) system_nodes;
    VEC(struct cube_group) groups;
    VEC(struct cube_location) locations;
    struct map region_by_id;
    struct arena strings;
};

/* CUBE 3 has its values in the same document, after the definitions. */
struct severity_handler {
    bool (*row)(void *context, uint32_t metric_id, uint32_t cnode_id, const char *numbers);
    void *context;
};

/* Fills a zeroed anchor, which must be freed even after a failure. `severity` may be null. */
bool anchor_parse(struct anchor *anchor, struct input *input,
                  const struct severity_handler *severity);
void anchor_free(struct anchor *anchor);

#endif
