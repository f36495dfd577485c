/* A result directory of VTune, or of one Advisor analysis: they have the same layout. */
#ifndef READERS_VTUNE_RESULT_H
#define READERS_VTUNE_RESULT_H

#include "prentice/reader.h"

struct intel_result {
    const char *directory;
    int32_t rank;       /* of its processes, unless their names give one; NO_RANK if unknown */
    const char *remedy; /* the command that makes a readable report */
    bool joins_run;     /* it adds ranks to earlier results, or else it is another run */
};

/* Reads the description and the samples. If it cannot join the run, it sets `other_run`. */
bool intel_read_result(struct reading *reading, const struct intel_result *result);

/* Whether the directory has the XML description of a result, in a file with that ending. The name
 * alone proves nothing: job scripts, and result directories themselves, are called `job.vtune`. */
bool intel_has_description(const struct listing *listing, const char *ending);
/* The allocated name of the directory's last entry, in natural order, that matches the shell
 * pattern; null if none does. */
char *intel_find_entry(const char *directory, const char *pattern);
/* Null, with no error, unless it is a regular file. */
struct input *intel_open_file(struct reading *reading, const char *directory, const char *name);
/* From a process name such as "app (rank 3)"; else NO_RANK. */
int32_t intel_rank_in_name(const char *process);

#endif
