/* The parts of Application Performance Snapshot's reports. */
#ifndef READERS_APS_H
#define READERS_APS_H

#include "prentice/reader.h"

enum aps_part {
    APS_SUMMARY,
    APS_FUNCTIONS,
    APS_RANK_TIMES,
    APS_RANK_TRANSFERS,
    APS_PAIR_TRANSFERS,
    APS_METRICS,
    APS_STATISTICS, /* each figure's total, minimum, maximum and outliers */
    APS_OTHER_CHART,
    APS_PERCENT_NOTE, /* one line: the next chart's percentages are of the time in MPI */
    APS_NO_PART
};

struct aps_hotspot {
    uint32_t function;
    double seconds, percent;
};

/* What has to wait for the run's last file. */
struct aps_run {
    struct strings parts_seen;        /* each by its title and header */
    VEC(struct aps_hotspot) hotspots; /* the summary's top five; a function chart replaces them */
    size_t detailed_ranks;            /* how many have their own chart of functions */
    bool has_function_times;
    bool percent_of_mpi;         /* the current chart follows APS_PERCENT_NOTE */
    double elapsed, mpi_percent; /* of the summary */
    double lifetime;             /* the mean of the ranks' chart */
    double mpi;                  /* the mean, from either */
};

/* The part that a line is the title of. */
enum aps_part aps_part_of(const char *line);

/* The delimiter, if the line shows that the report is in CSV; else NUL. */
char aps_csv_delimiter(const char *line);
/* A report in CSV as aps-report writes it: with ';' between cells, and neither quotes nor padding.
 * Null if the report is not in CSV, and `input` is then at its start. */
struct input *aps_plain_csv(struct input *input, struct error *error);

/* Emits an item of the summary's header by its label in the text. False for other labels. */
bool aps_emit_header(struct profile *profile, const char *label, const char *value);
uint32_t aps_function(struct profile *profile, const char *name);

/* Each reads from after the title up to the next one. */
void aps_read_summary(struct reading *reading, struct aps_run *run, const char *title_line);
void aps_read_chart(struct reading *reading, struct aps_run *run, const char *title_line);

#define APS_ADVICE                                                                                 \
    {                                                                                              \
        [LACK_FUNCTIONS] = "aps-report -s -f -t DIR > aps.txt",                                    \
        [LACK_TREE] = "srun vtune -collect hotspots -trace-mpi -r DIR -- ./app",                   \
        [LACK_RANKS] = "srun aps -r DIR ./app; prentice DIR",                                      \
        [LACK_LINES] = "srun vtune -collect hotspots -trace-mpi -r DIR -- ./app",                  \
        [LACK_COUNTERS] = "aps-report -s DIR > aps.txt",                                           \
    }

#endif
