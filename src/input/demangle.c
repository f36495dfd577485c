#include "prentice/convert.h"
#include "prentice/text.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_MANGLED = 8192, /* older runtimes put arrays as long as the name on the stack */
    MOST_GROWTH = 256,      /* each back reference of a few bytes can double the readable form */
    NO_MEMORY = -1,
};

/* From the C++ runtime, whose header is not C. Only the static runtime has the second. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);
__attribute__((weak)) int __gcclibcxx_demangle_callback(const char *name,
                                                        void (*take)(const char *, size_t, void *),
                                                        void *context);
/* NOLINTEND(bugprone-reserved-identifier) */

struct demangling {
    struct buffer *readable;
    size_t most;
    jmp_buf give_up;
};

/* Collects the demangler's output, and jumps out if it grows too long. That leaks nothing, as the
 * demangler keeps all its state on the stack. */
static void take_piece(const char *piece, size_t length, void *context)
{
    struct demangling *demangling = context;
    if (demangling->readable->length + length > demangling->most)
        longjmp(demangling->give_up, 1);
    buffer_add_bytes(demangling->readable, piece, length);
}

static bool add_piece_by_piece(struct buffer *readable, const char *symbol)
{
    struct demangling demangling = {.readable = readable, .most = MOST_GROWTH * strlen(symbol)};
    if (setjmp(demangling.give_up))
        return false;
    return __gcclibcxx_demangle_callback(symbol, take_piece, &demangling) == 0;
}

static bool add_at_once(struct buffer *readable, const char *symbol)
{
    int status;
    char *text = __cxa_demangle(symbol, NULL, NULL, &status);
    if (status == NO_MEMORY)
        memory_exhausted();
    if (text)
        buffer_add(readable, text);
    free(text);
    return status == 0;
}

char *demangle(const char *name)
{
    if (starts_with(name, "__Z")) /* Mach-O adds an underscore */
        name++;
    if (!starts_with(name, "_Z"))
        return NULL;
    size_t length = strcspn(name, "@"); /* @plt, or a symbol version */
    if (length > LONGEST_MANGLED)
        return NULL;

    char *symbol = xstrndup(name, length);
    struct buffer readable = {0};
    bool done = __gcclibcxx_demangle_callback ? add_piece_by_piece(&readable, symbol)
                                              : add_at_once(&readable, symbol);
    char *whole = done ? xformat("%s%s", buffer_text(&readable), name + length) : NULL;
    free(readable.data);
    free(symbol);
    return whole;
}
