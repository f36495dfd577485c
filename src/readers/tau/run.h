/* Putting the files of a TAU run together: one for each thread and metric. */
#ifndef READERS_TAU_RUN_H
#define READERS_TAU_RUN_H

#include "prentice/reader.h"

/* The numbers in "profile.RANK.CONTEXT.THREAD", which the file itself does not repeat. */
struct thread_name {
    int32_t rank, thread;
    size_t prefix_length; /* of "profile." or "dump." */
};

/* False, with rank and thread 0, if the file has been given another name. */
bool tau_parse_name(const char *name, struct thread_name *parsed);

/* Adds a file to the run in `reading->state`, or sets `*other_run` if it is not of that run. A file
 * that fails takes its rank out of the run. */
bool tau_add_file(struct reading *reading, const char *path, struct input *input, bool *other_run);
bool tau_finish(struct reading *reading);

#endif
