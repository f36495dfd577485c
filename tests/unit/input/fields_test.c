#include "prentice/fields.h"
#include "prentice/text.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static struct fields fields;

static void expect_fields(size_t count, const char *want)
{
    struct buffer got = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&got, "[%s]", fields_at(&fields, i));
    cr_expect_str_eq(buffer_text(&got), want);
    free(got.data);
}

Test(fields, blanks_gaps_and_separators)
{
    expect_fields(split_words(&fields, "  1.5\t 20 void f(int, int) ", 3),
                  "[1.5][20][void f(int, int)]");
    expect_fields(split_words(&fields, fields_at(&fields, 2), 0), "[void][f(int,][int)]");
    expect_fields(split_words(&fields, "   ", 0), "");
    expect_fields(split_gaps(&fields, " CPU Time  Spin Time \tModule"),
                  "[CPU Time][Spin Time][Module]");
    cr_expect_eq(fields_find(&fields, "spin time"), 1);
    cr_expect_eq(fields_find(&fields, "Spin"), SIZE_MAX);
    cr_expect_str_eq(fields_at(&fields, 3), "");
    expect_fields(split_at(&fields, "| a || b|c", '|', 4), "[][a][][b|c]");

    char line[] = " Started : 12:30:00", *key = NULL, *value = NULL;
    cr_assert(split_key_value(line, &key, &value));
    cr_expect_str_eq(key, "Started");
    cr_expect_str_eq(value, "12:30:00");
}

Test(fields, form_feeds_between_gaps_are_no_field)
{
    cr_expect_eq(split_gaps(&fields, "a  \f\f\f  b c"), 2);
    cr_expect_str_eq(fields_at(&fields, 1), "b c");
    cr_expect_eq(split_words(&fields, "a \f\f b", 0), 2);
}

Test(fields, ruled_columns_count_characters)
{
    cr_expect(is_rule("  --- ===", "-=", 7));
    cr_expect_not(is_rule("     ---", "-", 4));
    cr_expect_not(is_rule("--- x", "-", 1));

    struct ruler ruler = {0};
    ruler_set(&ruler, "# .....  ...  ....", '.');
    expect_fields(split_ruled(&fields, "  größe  12   a long name", &ruler),
                  "[größe][12][a long name]");
    expect_fields(split_ruled(&fields, "  short", &ruler), "[short][][]");
    free(ruler.starts.items);
}

Test(fields, csv_quoting)
{
    struct csv csv = csv_from_header("\"Time, total\";\"Calls, all\";Name");
    cr_assert_eq(csv.delimiter, ';');
    expect_fields(split_csv(&fields, "1; \"a;b\" ;\"say \"\"hi\"\"\";\"\";", &csv),
                  "[1][a;b][say \"hi\"][][]");
    expect_fields(split_csv(&fields, "\"operator\"_km\"(int)\";5\" disk", &csv),
                  "[operator\"_km\"(int)][5\" disk]");
    csv = csv_from_header("Function\tCPU Time\tModule, full");
    expect_fields(split_csv(&fields, "\t\t\"a\tb\"", &csv), "[][][a\tb]");
}

Test(fields, csv_rows_skip_empty_ones_and_span_lines)
{
    const char *text = ",,\n\n1,\"two\nlines\",3\n\"a\" b,c\n4,\"cut";
    struct error error = {0};
    struct input *input = input_from_memory("a.csv", text, strlen(text), &error);
    struct csv csv = {.delimiter = ','};
    cr_assert(csv_row(&fields, input, &csv));
    expect_fields(fields.count, "[1][two\nlines][3]");
    cr_assert(csv_row(&fields, input, &csv));
    expect_fields(fields.count, "[\"a\" b][c]");
    cr_expect_not(csv_row(&fields, input, &csv));
    cr_expect(strstr(error.message, "line 6 is never closed"), "%s", error.message);
    input_close(input);
}

Test(fields, csv_numbers_take_the_decimal_mark_that_the_file_shows)
{
    static const struct {
        char delimiter;
        const char *earlier, *field;
        double value;
        const char *rest;
    } cases[] = {
        {';', "0.5s", "1,234", 1.234, ""},    {';', "", "12 345,5", 12345.5, ""},
        {';', "", "1'234.5", 1234.5, ""},     {',', "", "12 ms", 12, " ms"},
        {';', "", "12,5%", 12.5, "%"},        {';', "", "-0,125", -0.125, ""},
        {';', "", "1.234,5 s", 1234.5, " s"}, {';', "", "1,234", 1.234, ""},
        {';', "0.5", "1,234", 1234, ""},      {';', "", "1,234,567", 1234567, ""},
        {';', "", "1.234.567", 1234567, ""},  {';', "", "1.234", 1.234, ""},
        {';', "0,5", "1.234", 1234, ""},      {';', "0,5", "1.234s", 1.234, "s"},
        {';', "", "1,234E+03", 1234, ""},     {'\t', "", "1,234", 1234, ""},
        {'\t', "0,5", "1,234", 1.234, ""},    {',', "", "1,234.5", 1234.5, ""},
        {',', "", "1,234", 1234, ""},         {',', "", "12,5", 12.5, ""},
        {',', "", "0,1,2", 0, ",1,2"},        {';', "0,5", "7", 7, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct csv csv = {.delimiter = cases[i].delimiter};
        double value = 0;
        csv_number(&csv, cases[i].earlier, &value);
        const char *rest = csv_number(&csv, cases[i].field, &value);
        cr_expect(same_text(rest, cases[i].rest) && is_close(value, cases[i].value), "%s gives %g",
                  cases[i].field, value);
    }
    double value;
    cr_expect_null(csv_number(&(struct csv){.delimiter = ';'}, "n/a", &value));
}
