/* LIKWID's tables for one region and event group, whichever form they were read from. */
#ifndef READERS_LIKWID_BLOCK_H
#define READERS_LIKWID_BLOCK_H

#include "readers/common/process_reports.h"

enum likwid_kind { LIKWID_REGION_INFO, LIKWID_EVENTS, LIKWID_METRICS, LIKWID_KINDS };

struct likwid_row {
    const char *label;
    const char *counter; /* the register, for an event; else "" */
    size_t first_value;  /* in the table's `values`, which has one for each column */
};

struct likwid_table {
    VEC(const char *) columns; /* "HWThread 3", "GPU 0" or "HOST:RANK:CPU" */
    VEC(struct likwid_row) rows;
    VEC(double) values;
    bool from_statistics; /* its one column is the Sum or Avg of a STAT table */
};

/* Strings belong to the profile. */
struct likwid_block {
    const char *region; /* null for the whole run */
    const char *group;  /* its name, or else its number; may be null */
    struct likwid_table tables[LIKWID_KINDS];
    bool is_first_group; /* of its run */
    bool is_cut;
};

/* One file. Start with just `reports.reading` set. */
struct likwid_file {
    struct process_reports reports;
    struct likwid_block block;
    struct strings blocks_seen; /* a block that comes again begins the next report */
    struct strings names_seen;  /* of the current report: region and counter */
    struct map threads;         /* from rank and CPU to thread */
    struct map thread_counts;   /* by rank */
    struct strings cpus;
    /* A script may run the program once for each event group. Its log then has several groups
     * numbered 1, and all but the first are reruns. */
    const char *first_group;
    bool is_rerun;
    struct strings metrics_seen;   /* of the current report: region and metric */
    struct map regions_with_point; /* of the current report; its keys are their names */
};

/* Adds the block to the profile, and empties it. */
void likwid_end_block(struct likwid_file *file);
bool likwid_end_file(struct likwid_file *file);

/* Adds the block's point of the roofline for each rank. False if it lacks FLOP or bytes. */
bool likwid_emit_points(struct likwid_file *file);

/* Whether a derived figure of several threads is their sum rather than their mean. */
bool likwid_metric_adds_up(const char *label);
bool likwid_is_cpu_column(const char *column); /* as likwid-perfctr titles them */
/* The rank in "HOST:RANK:CPU", or NO_RANK. */
int32_t likwid_column_rank(const char *column);
const char *likwid_host_end(const char *column); /* the colon after HOST, or null */
/* Adds "CPU name:" and the like as facts; ignores other keys. */
void likwid_emit_machine(struct profile *profile, const char *key, const char *value);

bool likwid_read_tables(struct reading *reading);
bool likwid_read_json(struct reading *reading);

#define LIKWID_ADVICE                                                                              \
    {                                                                                              \
        [LACK_FUNCTIONS] = "likwid-perfctr -m -C CPUS -g GROUP ./app, with marker regions",        \
        [LACK_TREE] = "perf record -g ./app", [LACK_LINES] = "perf record -g ./app",               \
        [LACK_RANKS] = "likwid-mpirun -np N -g GROUP -m ./app",                                    \
        [LACK_COUNTERS] = "likwid-perfctr -C CPUS -g GROUP ./app",                                 \
        [LACK_ROOFLINE] = "likwid-perfctr -m -C CPUS -g MEM_DP ./app",                             \
    }

#endif
