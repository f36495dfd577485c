#include "input/clean.h"
#include "input/input.h"
#include "input/splitting.h"
#include "prentice/bounds.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

struct csv csv_from_header(const char *header)
{
    size_t commas = 0, semicolons = 0, tabs = 0;
    bool quoted = false;
    for (const char *at = skip_blanks(header); *at; at++) {
        quoted ^= *at == '"';
        commas += !quoted && *at == ',';
        semicolons += !quoted && *at == ';';
        tabs += !quoted && *at == '\t';
    }
    if (tabs > commas && tabs >= semicolons)
        return (struct csv){.delimiter = '\t'};
    return (struct csv){.delimiter = semicolons > commas ? ';' : ','};
}

static const char *skip_padding(const char *at, char delimiter)
{
    while ((*at == ' ' || *at == '\t') && *at != delimiter)
        at++;
    return at;
}

/* The quote that ends the field, or null. Some tools do not double the quotes within a name, so
 * a single one ends the field only before a delimiter or the end of the line. */
static const char *closing_quote(const char *at, char delimiter)
{
    for (; (at = strchr(at, '"')); at += at[1] == '"' ? 2 : 1) {
        const char *next = skip_padding(at + 1, delimiter);
        if (*next == delimiter || *next == '\0' || *next == '\n')
            return at;
    }
    return NULL;
}

/* Whether the line ends inside a quoted field. `at` is at the start of a field. */
static bool ends_in_quotes(const char *at, char delimiter)
{
    for (; at; at = strchr(at, delimiter), at = at ? at + 1 : NULL) {
        at = skip_padding(at, delimiter);
        if (*at == '"' && !closing_quote(at + 1, delimiter))
            return strchr(at + 1, '"') == NULL || strstr(at + 1, "\"\"") != NULL;
        if (*at == '"')
            at = closing_quote(at + 1, delimiter);
    }
    return false;
}

size_t split_csv(struct fields *fields, const char *line, const struct csv *csv)
{
    char *out = fields_begin(fields, strlen(line) + 1);
    bool quotes_close = true;
    for (const char *at = line; at;) {
        char *field = out;
        at = skip_padding(at, csv->delimiter);
        if (*at == '"' && quotes_close) {
            const char *end = closing_quote(at + 1, csv->delimiter);
            quotes_close = end != NULL;
            if (end) {
                for (at++; at < end; at += at[0] == '"' && at[1] == '"' ? 2 : 1)
                    *out++ = *at;
                at = end + 1;
            }
        }
        while (*at && *at != csv->delimiter)
            *out++ = *at++;
        at = *at ? at + 1 : NULL;
        *out++ = '\0';
        vec_push(fields, trim(field));
    }
    return fields->count;
}

static void split_spanning_row(struct fields *fields, const char *line, struct input *input,
                               const struct csv *csv)
{
    uint64_t first_line = input_line_number(input);
    struct buffer row = {0};
    buffer_add(&row, line);
    for (bool open = true; open;) {
        if (row.length > MAX_LINE_BYTES || !(line = input_line(input))) {
            input_error(input,
                        "the quote opened on line %llu is never closed; is the file cut short?",
                        (unsigned long long)first_line);
            break;
        }
        buffer_add_char(&row, '\n');
        buffer_add(&row, line);
        const char *end = closing_quote(line, csv->delimiter);
        open = !end || ends_in_quotes(end + 1, csv->delimiter);
    }
    split_csv(fields, buffer_text(&row), csv);
    free(row.data);
}

bool csv_row(struct fields *fields, struct input *input, const struct csv *csv)
{
    for (const char *line; !input_failed(input) && (line = input_line(input));) {
        if (strchr(line, '"') && ends_in_quotes(line, csv->delimiter))
            split_spanning_row(fields, line, input, csv);
        else
            split_csv(fields, line, csv);
        for (size_t i = 0; i < fields->count; i++)
            if (*fields->items[i])
                return !input_failed(input);
    }
    return false;
}

static size_t count_digits(const char *at)
{
    return strspn(at, "0123456789");
}

/* Steps over a number with `mark` between its thousands, such as "12,345,678", and counts the
 * groups after the first. */
static const char *skip_groups(const char *at, char mark, size_t *groups)
{
    size_t leading = count_digits(at);
    bool can_lead = leading >= 1 && leading <= 3 && *at != '0';
    for (at += leading, *groups = 0; can_lead && *at == mark && count_digits(at + 1) == 3; at += 4)
        ++*groups;
    return at;
}

static bool starts_fraction(const char *at, char mark)
{
    return *at == mark && count_digits(at + 1) > 0;
}

/* Whether the number shows that `mark` is the decimal mark, and `other` the one between thousands.
 * For a comma, "1,5" and "1.234,567" show it; "1,234" does not. */
static bool proves_decimal_mark(const char *digits, char mark, char other)
{
    size_t groups, own_groups;
    const char *at = skip_groups(digits, other, &groups);
    if (!starts_fraction(at, mark))
        return groups > 1;
    if (starts_fraction(at + 1 + count_digits(at + 1), mark))
        return false; /* thousands, a list or a version */
    const char *after = skip_groups(digits, mark, &own_groups);
    return own_groups == 0 || *after == 'e' || *after == 'E';
}

static const char *scan_with_comma(const char *field, const char *digits, char grouping,
                                   double *value)
{
    size_t groups;
    const char *fraction = skip_groups(digits, grouping, &groups);
    char copy[128];
    size_t length = 0;
    for (const char *at = field; *at && length + 1 < sizeof copy; at++) {
        if (at == fraction && starts_fraction(at, ','))
            copy[length++] = '.';
        else if (at >= fraction || *at != grouping)
            copy[length++] = *at;
    }
    copy[length] = '\0';
    const char *rest = scan_number(copy, value);
    return rest ? field + (rest - copy) + groups : NULL;
}

const char *csv_number(struct csv *csv, const char *field, double *value)
{
    const char *digits = field + (*field == '-' || *field == '+');
    char mark = digits[count_digits(digits)];
    if (mark == ' ' || mark == '\'') /* French and Swiss thousands */
        return scan_with_comma(field, digits, mark, value);
    if (mark != ',' && mark != '.')
        return scan_number(field, value);
    if (proves_decimal_mark(digits, '.', ',')) {
        /* A spreadsheet leaves "0.5s" alone, as text, while it rewrites the plain numbers. */
        const char *rest = scan_grouped(field, value);
        csv->decimal_point |= rest && !*rest;
        return rest;
    }
    if (proves_decimal_mark(digits, ',', '.')) {
        csv->decimal_comma = true;
        return scan_with_comma(field, digits, '.', value);
    }
    bool comma = mark == ',' ? csv->decimal_comma || (csv->delimiter == ';' && !csv->decimal_point)
                             : csv->decimal_comma && !csv->decimal_point &&
                                   !digits[strspn(digits, "0123456789.")];
    return comma ? scan_with_comma(field, digits, '.', value) : scan_grouped(field, value);
}

void csv_look_ahead(struct csv *csv, const struct input *input)
{
    enum { MOST_BYTES = 16 << 10 };
    char *ahead = xstrndup(input_text_ahead(input), MOST_BYTES), *position;
    struct buffer cleaned = {0};
    struct fields fields = {0};
    size_t commas = 0, points = 0;
    for (char *line = strtok_r(ahead, "\r\n", &position); line;
         line = strtok_r(NULL, "\r\n", &position)) {
        clean_line(&cleaned, line, strlen(line));
        size_t count = split_csv(&fields, buffer_text(&cleaned), csv);
        for (size_t i = 0; count > 1 && i < count; i++) {
            struct csv shown = {.delimiter = csv->delimiter};
            double value;
            const char *rest = csv_number(&shown, fields.items[i], &value);
            bool is_number = rest && (!*rest || same_text(skip_blanks(rest), "%"));
            commas += is_number && shown.decimal_comma;
            points += is_number && shown.decimal_point;
        }
    }
    csv->decimal_comma |= commas > points;
    csv->decimal_point |= points > commas;
    fields_free(&fields);
    free(cleaned.data);
    free(ahead);
}
