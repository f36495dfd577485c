/* Searching the lines of a probe, to recognise a text format. */
#ifndef READERS_COMMON_PROBE_LINES_H
#define READERS_COMMON_PROBE_LINES_H

#include "prentice/reader.h"

/* Whether some line contains `part` and passes `test`, which gets a trimmed copy of the line. */
bool probe_has_line(const struct probe *probe, const char *part, bool (*test)(char *line));
/* Whether some line starts with `prefix`, apart from leading blanks. */
bool probe_has_line_starting(const struct probe *probe, const char *prefix);

#endif
