/* Quoting a word for a command that the user will paste into a shell. */
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_harmless(const char *word)
{
    struct buffer safe = {0};
    buffer_add_safe(&safe, word);
    bool harmless = same_text(buffer_text(&safe), word);
    free(safe.data);
    return harmless;
}

/* $'...' of bash, zsh and ksh, which spells every byte in plain characters. */
static void add_escaped_word(const char *word, struct buffer *out)
{
    buffer_add(out, "$'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '\'' || *at == '\\')
            buffer_format(out, "\\%03o", *at);
        else
            buffer_add_char(out, (char)*at);
    }
    buffer_add_char(out, '\'');
}

void buffer_add_shell_word(struct buffer *buffer, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    if (*word && !word[strspn(word, plain)]) {
        buffer_add(buffer, word);
    } else if (!is_harmless(word)) {
        add_escaped_word(word, buffer);
    } else {
        buffer_add_char(buffer, '\'');
        for (; *word; word++) {
            if (*word == '\'')
                buffer_add(buffer, "'\\'");
            buffer_add_char(buffer, *word);
        }
        buffer_add_char(buffer, '\'');
    }
}
