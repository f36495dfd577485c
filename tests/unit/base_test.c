#include "prentice/hash.h"
#include "prentice/number.h"
#include "prentice/rank_set.h"

#include <criterion/criterion.h>
#include <stdlib.h>

Test(base, numbers_are_read_with_thousands_separators_only_where_they_fit)
{
    double value = 0;
    cr_expect(parse_number(" 359,136.2 ", &value) && value == 359136.2);
    cr_expect(parse_number("-2.5e+06", &value) && value == -2500000);
    cr_expect(parse_number(".5", &value) && value == 0.5);
    const char *bad[] = {"", "-", ".", "1,23", "0,123", "1234,567", "nan", "inf", "1e999", "0x10"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_expect_not(parse_number(bad[i], &value), "%s", bad[i]);
    cr_expect_str_eq(scan_number("1,234", &value), ",234");
}

Test(base, amounts_get_a_unit_that_suits)
{
    cr_expect_str_eq(format_amount(0.08, "s").text, "80.0 ms");
    cr_expect_str_eq(format_amount(0.99999, "s").text, "1.00 s");
    cr_expect_str_eq(format_amount(1288490189, "bytes").text, "1.20 GiB");
    cr_expect_str_eq(format_amount(12345678, "count").text, "12.3 M");
    cr_expect_str_eq(format_amount(UNKNOWN, "s").text, "-");
    cr_expect_str_eq(format_count(359136.2).text, "359,136.2");
    cr_expect_str_eq(format_exact(0.1 + 0.2).text, "0.30000000000000004");
}

Test(base, exact_numbers_read_back_as_the_same_double)
{
    cr_expect_str_eq(format_exact(-0.000125).text, "-0.000125");
    cr_expect_str_eq(format_exact(100.0 / 3).text, "33.333333333333336");
    cr_expect_str_eq(format_exact(0x1p46 + 0.015625).text, "70368744177664.016");
    for (uint64_t i = 0; i < 20000; i++) {
        double value = ldexp((double)(hash_mix(hash_mix(0, i), 0) >> 11), (int)(i % 140) - 120);
        double edge = nextafter(pow(10, (int)(i % 40) - 20), i & 64 ? 0 : INFINITY);
        cr_assert_eq(strtod(format_exact(value).text, NULL), value, "%a", value);
        cr_assert_eq(strtod(format_exact(edge).text, NULL), edge, "%a", edge);
    }
}

Test(base, control_characters_become_harmless_text)
{
    struct buffer out = {0};
    buffer_add_safe(&out, "a\033[2J\xc2\x9b caf\xe9");
    cr_expect_str_eq(out.data, "a^[[2J<U+009B> café");
    cr_expect_eq(text_width("計算e\xcc\x81"), 5);
    cr_expect_eq(text_width("\xe2\x8f\xb0"), 2, "U+23F0, an alarm clock, is wide");
    cr_expect_eq(text_width("\xe0\xa4\x95\xe0\xa4\xbc"), 1, "U+093C combines with U+0915");
    cr_expect_eq(text_width("\xf4\x8f\xbf\xbf"), 1, "U+10FFFF has no known width");
    free(out.data);
}

Test(base, rank_sets_merge_their_ranges)
{
    struct rank_set set = {0};
    struct buffer out = {0};
    cr_assert(rank_set_parse(&set, "9,4-6,0,7,5"));
    rank_set_format(&set, 0, &out);
    cr_expect_str_eq(out.data, "0,4-7,9");
    cr_expect(rank_set_has(&set, 7) && !rank_set_has(&set, 8));
    cr_expect_not(rank_set_parse(&set, "3-1"));
    rank_set_free(&set);
    free(out.data);
}

Test(base, maps_keep_every_key_as_they_grow)
{
    struct map map = {0};
    for (uint32_t i = 0; i < 10000; i++)
        map_put(&map, map_pair(i, 7), i);
    uint32_t found = 0;
    for (uint32_t i = 0; i < 10000; i++)
        found += map_get(&map, map_pair(i, 7)) == i;
    cr_expect_eq(found, 10000);
    cr_expect_eq(map_get(&map, 1), NO_ID);
    map_free(&map);
}

Test(base, digits_in_names_compare_by_value)
{
    cr_expect_lt(compare_naturally("perf.9", "perf.10"), 0);
    cr_expect_neq(compare_naturally("a01", "a1"), 0);
}
