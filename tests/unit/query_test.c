/* The table of the query's fields, and what derives from it. */
#include "prentice/query.h"

#include <criterion/criterion.h>
#include <string.h>

/* A field without a row would be left out when queries are compared, and show stale numbers. */
Test(query, every_field_has_a_row)
{
#if __GNUC__ >= 11 && !defined(__clang__)
    struct query query;
    memset(&query, 0xff, sizeof query);
    __builtin_clear_padding(&query);
    const struct option_spec *field;
    for (size_t i = 0; (field = query_field_at(i)); i++)
        memset((char *)&query + field->offset, 0, field->type->size);
    for (size_t at = 0; at < sizeof query; at++)
        cr_assert_eq(((const char *)&query)[at], 0, "the field at offset %zu has no row", at);
#else
    cr_skip_test("this compiler cannot tell padding from fields");
#endif
}

Test(query, any_option_but_those_of_drawing_gives_another_table)
{
    const struct query plain = query_default();
    struct arena arena = {0};
    const struct option_spec *field;
    for (size_t i = 0; (field = query_field_at(i)); i++) {
        if (!field->name)
            continue;
        struct query changed = plain;
        struct error error = {0};
        const char *text = field->type == &file_line_value ? "a.c:1" : "1";
        if (field->type == &time_span_value)
            text = "1:2";
        struct given_option given = {field, field->choice ? field->choice(1) : text, &arena,
                                     &error};
        cr_assert(field->type->parse(&given, (char *)&changed + field->offset), "%s",
                  error.message);
        cr_expect_eq(query_same_table(&plain, &changed), field->only_drawn, "--%s", field->name);
    }
    arena_free(&arena);
}

Test(query, copied_settings_outlive_their_strings)
{
    char ranks[] = "0-3";
    struct arena arena = {0};
    struct analysis_settings given = {.ranks = ranks, .fold_mpi = true};
    struct analysis_settings copy = settings_copy(&given, &arena);
    cr_expect(settings_equal(&copy, &given));
    ranks[2] = '7';
    cr_expect_str_eq(copy.ranks, "0-3");
    cr_expect_not(settings_equal(&copy, &given));
    arena_free(&arena);
}

Test(query, a_view_heeds_only_the_special_options_that_it_lists)
{
    struct query query = {.threshold = 2, .weak_scaling = true, .limit = 5};
    query_keep_view_options(&query, (const char *const[]){"threshold", NULL});
    cr_expect_eq(query.threshold, 2);
    cr_expect_not(query.weak_scaling);
    cr_expect_eq(query.limit, 5);
}
