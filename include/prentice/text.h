/* Strings: building, testing, and making them fit and harmless for a terminal. */
#ifndef PRENTICE_TEXT_H
#define PRENTICE_TEXT_H

#include "prentice/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* A string that grows. A zeroed buffer is empty; release it with free(buffer.data). */
struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_add_code_point(struct buffer *buffer, uint32_t code_point);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Quotes the word as far as a shell needs it. */
void buffer_add_shell_word(struct buffer *buffer, const char *word);
void buffer_clear(struct buffer *buffer);
NEVER_NULL const char *buffer_text(const struct buffer *buffer);

static inline bool is_space_or_tab(char byte)
{
    return byte == ' ' || byte == '\t';
}

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
const char *after_prefix(const char *text, const char *prefix); /* null without the prefix */
bool same_text(const char *a, const char *b);                   /* either may be null */
bool is_blank(const char *text);
const char *skip_blanks(const char *text);
char *trim(char *text);                  /* cuts the end in place; returns the new start */
const char *base_name(const char *path); /* after the last slash or backslash */
/* Whether `path` ends with `suffix` in whole components: "src/a.c" has "a.c", but "src/data.c" not.
 */
bool path_has_suffix(const char *path, const char *suffix);
/* Like strcmp, but runs of digits compare by value. Null sorts last. */
int compare_naturally(const char *a, const char *b);

/* Decodes one character and steps over it. A byte that is not UTF-8 is taken as Latin-1. */
uint32_t text_next(const char **cursor);
/* Columns that a character takes (0, 1 or 2), whatever the user's locale. On a host with no UTF-8
 * locale at all, every character takes 1. */
int code_point_width(uint32_t code_point);
/* Appends `text` as valid UTF-8, with control characters spelled out (^[, <U+009B>). */
void buffer_add_safe(struct buffer *buffer, const char *text);
/* Columns that `text` takes once buffer_add_safe() has spelled out its control characters. */
size_t text_width(const char *text);

/* What becomes of a word that is wider than a whole line. */
enum long_words { KEEP_LONG_WORDS, SPLIT_LONG_WORDS };

struct wrapped_line {
    size_t length;    /* in bytes, without trailing blanks */
    const char *next; /* where the following line starts */
};

/* The first line of `text` at `width` columns. It ends at a newline or a blank. */
struct wrapped_line wrap_line(const char *text, size_t width, enum long_words long_words);

#endif
