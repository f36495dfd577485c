#include "prentice/convert.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

/* Older runtimes put arrays as long as the name on the stack. */
enum { LONGEST_MANGLED = 8192 };

/* From the C++ runtime, whose header is not C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

char *demangle(const char *name)
{
    if (starts_with(name, "__Z")) /* Mach-O adds an underscore */
        name++;
    if (!starts_with(name, "_Z"))
        return NULL;
    size_t length = strcspn(name, "@"); /* @plt, or a symbol version */
    if (length > LONGEST_MANGLED)
        return NULL;

    int status;
    char *symbol = xstrndup(name, length);
    char *readable = __cxa_demangle(symbol, NULL, NULL, &status);
    char *whole = readable ? xformat("%s%s", readable, name + length) : NULL;
    free(readable);
    free(symbol);
    return whole;
}
