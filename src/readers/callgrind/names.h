/* What Valgrind's files and callgrind_annotate's text share: names of events, functions and runs.
 */
#ifndef READERS_CALLGRIND_NAMES_H
#define READERS_CALLGRIND_NAMES_H

#include "prentice/builder.h"

uint32_t callgrind_metric(struct profile *profile, const char *event);
/* Cuts "f'2" (a level of a recursion) and "f'caller" down to "f", and returns whether it was a
 * level. The quotes that Rust and C++ have inside brackets stay. */
bool callgrind_cut_context(char *name);
/* Adds the fact, and names the run after its program. Changes `command`. */
void callgrind_emit_command(struct profile *profile, char *command);

#endif
