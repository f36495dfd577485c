/* Reading the text of `perf script` as prentice has perf print it from recordings. */
#ifndef READERS_PERF_SCRIPT_H
#define READERS_PERF_SCRIPT_H

#include "prentice/reader.h"
#include "readers/perf/source_lines.h"

struct script_run;

/* `lines` finds the frames' source lines. It is null where the text has them, or none are to be
 * had. */
struct script_run *script_run_new(struct profile *profile, struct source_lines *lines);
bool script_read_recording(struct script_run *run, struct reading *reading, struct input *text);
/* Adds what only the whole run tells, and frees `run`. */
void script_run_finish(struct script_run *run);

#endif
