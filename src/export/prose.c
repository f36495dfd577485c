#include "export/prose.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_INDENT = 2, KEY_GAP = 2, WIDEST_KEY = 32 };

static int page_width(const struct export_options *options)
{
    return options->width ? options->width : DEFAULT_TEXT_WIDTH;
}

/* Returns the columns that it took. */
static size_t add_word(struct buffer *out, const char *word, bool ascii)
{
    struct buffer safe = {0};
    buffer_add_safe(&safe, word);
    for (const char *at = buffer_text(&safe); *at;) {
        uint32_t code_point = text_next(&at);
        if (!ascii || code_point <= '~')
            buffer_add_code_point(out, code_point);
        else
            buffer_add_bytes(out, "??", (size_t)code_point_width(code_point));
    }
    free(safe.data);
    return text_width(word);
}

/* Adds one line of the text, and returns its end. The output stands at column `indent`. */
static const char *add_wrapped(struct buffer *out, const char *text, size_t indent, size_t width,
                               bool ascii)
{
    for (size_t column = indent;;) {
        size_t blanks = strspn(text, " \t"), length = strcspn(text + blanks, " \t\n");
        if (!length)
            return text + blanks;
        char *word = xstrndup(text + blanks, length);
        bool wraps = column > indent && column + blanks + text_width(word) > width;
        buffer_format(out, "%s%*s", wraps ? "\n" : "", (int)(wraps ? indent : blanks), "");
        column = (wraps ? indent : column + blanks) + add_word(out, word, ascii);
        text += blanks + length;
        free(word);
    }
}

/* A profiler's note may hold a small table, which wrapping would ruin. Two blanks after a sentence
 * are no sign of one. */
static bool is_table_line(const char *line)
{
    for (const char *at = line + strspn(line, " "); *at && *at != '\n'; at++)
        if (!strchr(" .:", *at) && starts_with(at + 1, "  "))
            return true;
    return false;
}

void write_paragraph(struct output *out, const struct export_options *options, const char *label,
                     const char *text)
{
    size_t indent = add_word(&out->text, label, options->ascii);
    bool has_lines = strchr(text, '\n') != NULL;
    for (;; text++) {
        size_t width = has_lines && is_table_line(text) ? SIZE_MAX : (size_t)page_width(options);
        text = add_wrapped(&out->text, text, indent, width, options->ascii);
        buffer_add_char(&out->text, '\n');
        if (!*text || !text[1])
            return;
        if (text[1] != '\n')
            buffer_format(&out->text, "%*s", (int)indent, "");
    }
}

static size_t section_end(const struct table *table, size_t first)
{
    const struct column *section = table_column(table, "section");
    const char *name = cell_text(table_row(table, first), section);
    size_t end = first + 1;
    while (end < table->row_count && same_text(cell_text(table_row(table, end), section), name))
        end++;
    return end;
}

static const char *text_or_empty(const struct table *table, size_t row, const char *key)
{
    const char *text = cell_text(table_row(table, row), table_column(table, key));
    return text ? text : "";
}

/* A value has another form, under the same key, for CSV and JSON. */
static const struct column *value_column(const struct table *table)
{
    size_t i = table->columns.count - 1;
    while (i && (table->columns.items[i].use == FOR_DATA ||
                 !same_text(table->columns.items[i].key, "value")))
        i--;
    return &table->columns.items[i];
}

static void write_section_title(struct output *out, const struct export_options *options,
                                const char *name)
{
    char *title = xstrdup(name);
    title[0] = (char)toupper((unsigned char)title[0]);
    buffer_add_char(&out->text, '\n');
    write_paragraph(out, options, "", title);
    free(title);
}

/* A key that is too wide for its column gets a line of its own. */
static void write_fact(const struct table *table, size_t row, size_t key_width,
                       const struct export_options *options, struct output *out)
{
    const char *key = text_or_empty(table, row, "key");
    if (text_width(key) > key_width) {
        write_paragraph(out, options, "  ", key);
        key = "";
    }
    char *label =
        xformat("%*s%s%*s", KEY_INDENT, "", key, (int)(key_width - text_width(key)) + KEY_GAP, "");
    struct buffer value = {0};
    cell_words(table, table_row(table, row), value_column(table), &value);
    write_paragraph(out, options, label, is_blank(buffer_text(&value)) ? "-" : value.data);
    free(value.data);
    free(label);
}

void write_overview(const struct table *table, const struct export_options *options,
                    struct output *out)
{
    for (size_t first = 0, end; first < table->row_count && output_continue(out); first = end) {
        size_t key_width = 0;
        end = section_end(table, first);
        for (size_t row = first; row < end; row++) {
            size_t width = text_width(text_or_empty(table, row, "key"));
            if (width > key_width && width <= WIDEST_KEY)
                key_width = width;
        }
        write_section_title(out, options, text_or_empty(table, first, "section"));
        for (size_t row = first; row < end; row++)
            write_fact(table, row, key_width, options, out);
    }
}

void write_findings(const struct table *table, const struct export_options *options,
                    struct output *out)
{
    if (!table->row_count)
        buffer_add(&out->text, "\nNo findings.\n");
    for (size_t row = 0; row < table->row_count && output_continue(out); row++) {
        char *label = xformat("%2zu. %-9s  ", row + 1, text_or_empty(table, row, "kind"));
        buffer_add_char(&out->text, '\n');
        write_paragraph(out, options, label, text_or_empty(table, row, "text"));
        free(label);
    }
}
