#include "readers/common/line_parts.h"

#include "prentice/text.h"

#include <string.h>

size_t indent_of(const char *line)
{
    return (size_t)(skip_blanks(line) - line);
}

char *last_occurrence(char *text, const char *part)
{
    char *last = NULL;
    for (char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

const char *field_under(const struct fields *header, const struct fields *row, const char *heading)
{
    return fields_at(row, fields_find(header, heading));
}

void drop_padding(struct fields *row)
{
    while (row->count && !*row->items[row->count - 1])
        row->count--;
}
