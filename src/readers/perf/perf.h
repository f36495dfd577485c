/* What the readers of perf's forms share. */
#ifndef READERS_PERF_PERF_H
#define READERS_PERF_PERF_H

#include "prentice/reader.h"
#include "prentice/text.h"

#define PERF_UNKNOWN "[unknown]"
#define PERF_TREE_ADVICE "perf record -F 99 --call-graph dwarf ./app"
#define PERF_RANKS_ADVICE                                                                          \
    ("srun sh -c 'perf record -F 99 --call-graph dwarf -o perf.data.$SLURM_PROCID ./app', then "   \
     "open the directory")
#define PERF_COUNTERS_ADVICE "srun perf stat ./app"

/* Adds what a "# key : value" line of --header says, given the text after the '#'. */
void perf_header_line(struct reading *reading, char *line);
/* The short name of a module, the same in every process; null if perf did not know it. */
const char *perf_module_name(char *printed);
/* Reads "file:line", in place. False for perf's stand-ins: "??:0", "symbol+12", "module[1a2b]". */
bool perf_source_position(char *text, const char **file, int32_t *line);

/* Runs perf and appends the lines that it prints. If it fails, there are fewer or none. */
void perf_capture(const char *const *arguments, struct progress *progress, struct buffer *out);
/* The allocated path of the directory where `perf record` keeps copies of the binaries. */
char *perf_build_id_cache(struct progress *progress);

#endif
