/* A synthetic run as files in the scratch directory, and exports of them. */
#ifndef TESTS_WRITTEN_RUN_H
#define TESTS_WRITTEN_RUN_H

#include "support/harness.h"
#include "writers/synthetic_run.h"

enum form { FORM_CUBE, FORM_AP2, FORM_STACKS, FORM_COUNT };

/* The name of the new file or directory. It lives as long as `arena`. */
const char *write_in_form(const struct synthetic_run *run, enum form form, uint64_t seed,
                          struct arena *arena);
/* Runs prentice with the arguments, which are separated by blanks. */
struct outcome run_words(const char *format, ...) PRINTF_LIKE(1, 2);

#define export_words(...) parse_outcome(run_words("--export json " __VA_ARGS__))
#define each_row(row, export)                                                                      \
    for (const cJSON *(row) = cJSON_GetObjectItem(export, "rows")->child; row; (row) = (row)->next)

#endif
