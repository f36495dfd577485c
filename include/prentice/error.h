/* Errors travel up as values: a function that fails fills one in and returns false. */
#ifndef PRENTICE_ERROR_H
#define PRENTICE_ERROR_H

#include "prentice/memory.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum error_kind {
    ERROR_NONE,
    ERROR_INPUT,     /* cannot be read, or does not hold what was asked for: exit status 1 */
    ERROR_USAGE,     /* exit status 2 */
    ERROR_CANCELLED, /* the user asked to stop */
};

struct error {
    enum error_kind kind;
    char message[2048]; /* where, what, and what to do; may hold a report's raw bytes */
};

/* These return false. Only the first error is kept, so a caller may add a vaguer one without
 * hiding the precise one. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_usage(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_cancelled(struct error *error);

/* Shared between slow work and the thread or signal handler that watches it. */
struct progress {
    atomic_bool cancel;
    _Atomic uint64_t bytes_done, bytes_total;
    _Atomic uint64_t files_done, files_total;
};

/* False, with ERROR_CANCELLED, once `cancel` is set. `progress` may be null. */
bool progress_continue(const struct progress *progress, struct error *error);

#endif
