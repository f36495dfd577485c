/* Recognising an SQLite database, and which tool wrote it. */
#ifndef READERS_COMMON_PROBE_DATABASE_H
#define READERS_COMMON_PROBE_DATABASE_H

#include "prentice/reader.h"
#include "prentice/structured.h"

bool probe_is_database(const struct probe *probe);
/* Whether the file's first bytes hold the text, such as the name of a table. */
bool probe_holds_bytes(const struct probe *probe, const char *text);
/* The schema's pages can lie anywhere in the file, so the start alone may not tell. This opens the
 * database and asks `test`. False for a pipe. */
bool probe_database(const struct probe *probe, bool (*test)(struct sql *sql));

/* The input must be at its start, and stays there. */
bool input_is_database(struct input *input);

#endif
