/* Word wrap, for the screen, text exports and --help alike. */
#include "prentice/text.h"

#include <string.h>

/* Steps over one character and returns the columns of its safe form. */
static size_t step(const char **at)
{
    const char *start = *at;
    uint32_t code_point = text_next(at);
    if (code_point >= ' ' && code_point <= '~')
        return 1;
    char bytes[8] = {0};
    memcpy(bytes, start, (size_t)(*at - start));
    return text_width(bytes);
}

struct wrapped_line wrap_line(const char *text, size_t width, enum long_words long_words)
{
    const char *end = text, *last_word_end = NULL;
    for (size_t used = 0; *end && *end != '\n';) {
        const char *next = end;
        if (*end == ' ' && end > text && end[-1] != ' ')
            last_word_end = end;
        used += step(&next);
        if (used > width && last_word_end) {
            end = last_word_end;
            break;
        }
        if (used > width && end > text && long_words == SPLIT_LONG_WORDS)
            break;
        end = next;
    }
    const char *next = end + strspn(end, " ");
    while (end > text && end[-1] == ' ')
        end--;
    return (struct wrapped_line){(size_t)(end - text), *next == '\n' ? next + 1 : next};
}
