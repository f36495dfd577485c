/* Where every stage of an input reports its progress, failures and warnings. */
#ifndef INPUT_DIAGNOSTICS_H
#define INPUT_DIAGNOSTICS_H

#include "prentice/error.h"

#include <stdarg.h>

struct diagnostics {
    char *name;                /* of the file, for messages */
    struct progress *progress; /* may be null */
    struct error *error;
    char *warning; /* the first one, or null */
};

bool diagnostics_failed(const struct diagnostics *diagnostics);
/* Fails with "NAME: message", and returns false. */
bool diagnostics_fail(struct diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2, 3);
/* Fails with "NAME:LINE: message", or as above if `line` is 0. */
void diagnostics_fail_at(struct diagnostics *diagnostics, uint64_t line, const char *format,
                         va_list arguments) PRINTF_LIKE(3, 0);
/* Takes ownership of `text`. Only the first warning is kept. */
void diagnostics_warn(struct diagnostics *diagnostics, char *text);

#endif
