/* APS's CSV as a spreadsheet saves it again: with commas and quotes, or with every row padded to
 * the same number of cells. */
#include "aps.h"

#include "prentice/fields.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

char aps_csv_delimiter(const char *line)
{
    const char *after = after_prefix(skip_blanks(line), "Application");
    if (!after && strstr(line, "Time(sec)"))
        after = strstr(line, "Time(sec)") + strlen("Time(sec)");
    if (after && (*after == ';' || *after == ','))
        return *after;
    return '\0';
}

static void add_row(struct buffer *text, const struct fields *cells)
{
    size_t count = cells->count;
    while (count && !*cells->items[count - 1])
        count--;
    for (size_t i = 0; i < count; i++)
        buffer_format(text, "%s%s", i ? ";" : "", cells->items[i]);
}

struct input *aps_plain_csv(struct input *input, struct error *error)
{
    struct csv csv = {0};
    for (const char *line; !csv.delimiter && (line = input_line(input));)
        csv.delimiter = aps_csv_delimiter(line);
    if (!input_rewind(input) || !csv.delimiter)
        return NULL;
    struct buffer text = {0};
    struct fields cells = {0};
    for (const char *line; (line = input_line(input));) {
        if (strchr(line, csv.delimiter) && split_csv(&cells, line, &csv))
            add_row(&text, &cells);
        else
            buffer_add(&text, line);
        if (!input_line_unterminated(input))
            buffer_add_char(&text, '\n');
    }
    struct input *plain =
        input_from_memory(input_name(input), buffer_text(&text), text.length, error);
    fields_free(&cells);
    free(text.data);
    return plain;
}
