#include "prentice/error.h"

#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(3, 0)
static void record(struct error *error, enum error_kind kind, const char *format, va_list arguments)
{
    if (error->kind != ERROR_NONE)
        return;
    error->kind = kind;
    vsnprintf(error->message, sizeof error->message, format, arguments);
}

bool fail(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(error, ERROR_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_usage(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(error, ERROR_USAGE, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_cancelled(struct error *error)
{
    *error = (struct error){.kind = ERROR_CANCELLED, .message = "cancelled"};
    return false;
}

bool progress_continue(const struct progress *progress, struct error *error)
{
    return !progress || !progress->cancel || fail_cancelled(error);
}
