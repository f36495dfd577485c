#include "columns.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <string.h>

enum { RIGHT_QUOTE = 0x2019 };

/* Two blanks stand before each column. One is not enough, as it may group digits. */
static bool keeps_to_rule(const char *line, const struct ruler *ruler)
{
    size_t next = 1;
    for (size_t column = 0; *line && next < ruler->starts.count; column++) {
        bool is_blank_here = *line == ' ' || *line == '\t';
        text_next(&line);
        if (!is_blank_here && column + 2 >= ruler->starts.items[next])
            return false;
        next += column + 1 == ruler->starts.items[next];
    }
    return ruler->starts.count > 0;
}

void nsys_split_columns(struct fields *cells, const char *line, const struct ruler *ruler)
{
    if (keeps_to_rule(line, ruler))
        split_ruled(cells, line, ruler);
    else
        split_gaps(cells, line);
}

char nsys_decimal_mark(const char *cell)
{
    char mark = '\0';
    for (; (cell = strpbrk(cell, ".,")); cell++)
        mark = *cell;
    return mark;
}

static bool is_grouping(uint32_t code_point)
{
    return code_point == ',' || code_point == '.' || code_point == ' ' || code_point == '\'' ||
           code_point == RIGHT_QUOTE;
}

double nsys_printed_number(const char *cell, char decimal_mark)
{
    char plain[64];
    size_t length = 0, group = 0;
    bool is_grouped = false, in_fraction = false;
    while (*cell && !same_text(cell, "%") && length + 1 < sizeof plain) {
        uint32_t next = text_next(&cell);
        if (next >= '0' && next <= '9') {
            plain[length++] = (char)next;
            group += !in_fraction;
        } else if (!group || in_fraction || !is_grouping(next)) {
            return UNKNOWN;
        } else if (next == (uint32_t)decimal_mark) {
            plain[length++] = '.';
            in_fraction = true;
        } else {
            is_grouped = true;
            group = 0;
        }
    }
    plain[length] = '\0';
    double value;
    bool is_whole = length + 1 < sizeof plain && (!is_grouped || group == 3);
    return is_whole && parse_number(plain, &value) ? value : UNKNOWN;
}
