/* What the readers of perf's forms share. */
#ifndef READERS_PERF_PERF_H
#define READERS_PERF_PERF_H

#include "prentice/reader.h"

#define PERF_UNKNOWN "[unknown]"
#define PERF_RANKS_ADVICE                                                                          \
    "srun sh -c 'perf record -g -o perf.data.$SLURM_PROCID ./app', then open the directory"
#define PERF_COUNTERS_ADVICE "srun perf stat ./app"

/* States what a "# key : value" line of --header says, given the text after the '#'. */
void perf_header_line(struct reading *reading, char *line);
/* The short name of a module, the same in every process; null if perf did not know it. */
const char *perf_module_name(char *printed);
/* Reads "file:line", in place. False for perf's stand-ins: "??:0", "symbol+12", "module[1a2b]". */
bool perf_source_position(char *text, const char **file, int32_t *line);

/* Whether the event's periods are nanoseconds. */
bool perf_is_clock(const char *event);
/* The metrics that count the records of `event`, sum its periods, and give those in seconds. */
uint32_t perf_samples_metric(struct profile *profile, const char *event);
uint32_t perf_event_metric(struct profile *profile, const char *event);
uint32_t perf_time_metric(struct profile *profile, const char *event);

/* Reads the text of `perf script` from `input`. perf_script_finish() frees the reading's state. */
bool perf_script_read(struct reading *reading, struct input *input);
bool perf_script_finish(struct reading *reading);

#endif
