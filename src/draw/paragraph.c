/* Sentences in a text export. */
#include "prentice/picture.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TEXT_WIDTH = 100 };

int drawing_width(const struct drawing_options *options)
{
    return options->width ? options->width : DEFAULT_TEXT_WIDTH;
}

/* Returns the columns that it took. */
static size_t add_text(struct buffer *out, const char *text, bool ascii)
{
    struct buffer safe = {0};
    buffer_add_safe(&safe, text);
    for (const char *at = buffer_text(&safe); *at;) {
        uint32_t code_point = text_next(&at);
        if (!ascii || code_point <= '~')
            buffer_add_code_point(out, code_point);
        else
            buffer_add_bytes(out, "??", (size_t)code_point_width(code_point));
    }
    free(safe.data);
    return text_width(text);
}

/* Adds a line of the text, wrapped to `room` columns. The output stands at column `indent`. */
static void add_wrapped(struct buffer *out, const char *line, size_t indent, size_t room,
                        bool ascii)
{
    for (const char *at = line; *at;) {
        struct wrapped_line wrapped = wrap_line(at, room, KEEP_LONG_WORDS);
        char *part = xstrndup(at, wrapped.length);
        if (at != line)
            buffer_format(out, "\n%*s", (int)indent, "");
        add_text(out, part, ascii);
        free(part);
        at = wrapped.next;
    }
}

bool is_table_line(const char *line)
{
    if (starts_with(line, "    "))
        return true;
    /* Two blanks after a sentence are no gap between columns. */
    for (const char *at = line + strspn(line, " "); *at && *at != '\n'; at++)
        if (!strchr(" .:", *at) && starts_with(at + 1, "  "))
            return true;
    return false;
}

void write_paragraph(struct output *out, const struct drawing_options *options, const char *label,
                     const char *text)
{
    size_t indent = add_text(&out->text, label, options->ascii);
    size_t width = (size_t)drawing_width(options), room = width > indent ? width - indent : 0;
    bool has_lines = strchr(text, '\n') != NULL;
    for (;; text++) {
        char *line = xstrndup(text, strcspn(text, "\n"));
        bool stays_whole = has_lines && is_table_line(line);
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        add_wrapped(&out->text, line, indent, stays_whole ? SIZE_MAX : room, options->ascii);
        buffer_add_char(&out->text, '\n');
        text += strlen(line);
        free(line);
        if (!*text || !text[1])
            return;
        if (text[1] != '\n')
            buffer_format(&out->text, "%*s", (int)indent, "");
    }
}
