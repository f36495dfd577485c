#include "readers/common/numbers.h"

#include "prentice/text.h"

#include <string.h>

double ungrouped_number(const char *text)
{
    char copy[64];
    size_t length = strlen(text);
    if (length >= sizeof copy)
        return UNKNOWN;
    memcpy(copy, text, length + 1);
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    double value;
    const char *rest = scan_number(skip_blanks(copy), &value);
    return rest && is_blank(rest) ? value : UNKNOWN;
}
