#include "input/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>

bool diagnostics_failed(const struct diagnostics *diagnostics)
{
    return diagnostics->error->kind != ERROR_NONE;
}

void diagnostics_fail_at(struct diagnostics *diagnostics, uint64_t line, const char *format,
                         va_list arguments)
{
    char message[sizeof diagnostics->error->message];
    vsnprintf(message, sizeof message, format, arguments);
    if (line)
        fail(diagnostics->error, "%s:%llu: %s", diagnostics->name, (unsigned long long)line,
             message);
    else
        fail(diagnostics->error, "%s: %s", diagnostics->name, message);
}

bool diagnostics_fail(struct diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnostics_fail_at(diagnostics, 0, format, arguments);
    va_end(arguments);
    return false;
}

void diagnostics_warn(struct diagnostics *diagnostics, char *text)
{
    if (diagnostics->warning)
        free(text);
    else
        diagnostics->warning = text;
}
