/* The metrics' rows, read in place from cct.db. */
#ifndef READERS_HPCTOOLKIT_ROWS_H
#define READERS_HPCTOOLKIT_ROWS_H

#include "readers/hpctoolkit/contexts.h"
#include "readers/hpctoolkit/threads.h"

/* The open file and the terms of each node, which all metrics share. */
struct context_values;

/* Takes over the file, the terms and the columns, and leaves them empty. Null on failure. */
struct context_values *context_values_open(struct database_file *file, struct terms *terms,
                                           struct thread_columns *columns,
                                           const struct profile *profile, struct error *error);
/* The file closes once its opener and all its row sources have let go. */
void context_values_release(struct context_values *values);

/* Sets whether any thread has a total under that id. False on failure. */
bool context_values_measured(const struct context_values *values, uint16_t inclusive_id,
                             bool *measured, struct error *error);
/* `includes_calls`: a context's value under that id includes the functions that it calls. */
struct row_source *context_values_rows(struct context_values *values, uint16_t id,
                                       bool includes_calls);

#endif
