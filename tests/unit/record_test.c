#include "model/record.h"

#include <criterion/criterion.h>

static void expect_kept(const double values[3], enum record_kind kind)
{
    union word record[5];
    double sums[5] = {0};
    record_write(record, &(struct value_run){.first_location = 1, .count = 3, .values = values});
    cr_expect_eq(record->header.kind, kind, "%a", values[1]);
    records_add(record, record_size(record), (struct index_span){0, UINT32_MAX}, sums);
    cr_expect(sums[0] == 0 && sums[4] == 0);
    for (size_t i = 0; i < 3; i++)
        cr_expect_eq(sums[1 + i], values[i], "%a became %a", values[i], sums[1 + i]);
}

Test(record, values_are_packed_only_where_nothing_is_lost)
{
    expect_kept((double[]){0.1, 0.1, 0.1}, RECORD_CONSTANT);
    expect_kept((double[]){0x1p52, 0x1p52 + INT32_MAX, 0x1p52 + INT32_MIN}, RECORD_NARROW);
    expect_kept((double[]){0, 0x1p31, 1}, RECORD_DENSE);
    expect_kept((double[]){0, 0x1p32 + 5, 1}, RECORD_DENSE);
    expect_kept((double[]){1, 1.5, 2}, RECORD_DENSE);
    expect_kept((double[]){1e300, 1, -1e300}, RECORD_DENSE);
}

Test(record, the_sum_is_of_the_wanted_locations_in_every_kind)
{
    const struct value_run runs[] = {
        {.first_location = 1, .count = 7, .each = 4},
        {.first_location = 1, .count = 7, .each = 4, .offsets = (int32_t[]){0, -1, 2, 3, -4, 5, 9}},
        {.first_location = 1, .count = 7, .values = (double[]){9, 0.5, 1, 2, 4, 8, 9}},
    };
    const double sums_of_five[] = {20, 25, 15.5};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        union word record[9];
        record_write(record, &runs[i]);
        cr_expect_eq(records_sum(record, record_size(record), (struct index_span){2, 7}),
                     sums_of_five[i]);
    }
}

Test(record, only_the_same_value_on_the_next_locations_extends_one)
{
    union word record[2];
    record_write(record, &(struct value_run){.first_location = 1, .count = 2, .each = 4});
    cr_expect_not(
        record_extend(record, &(struct value_run){.first_location = 4, .count = 2, .each = 4}));
    cr_expect_not(
        record_extend(record, &(struct value_run){.first_location = 3, .count = 2, .each = 5}));
    cr_expect(
        record_extend(record, &(struct value_run){.first_location = 3, .count = 2, .each = 4}));
    cr_expect_eq(records_sum(record, 2, (struct index_span){0, UINT32_MAX}), 16);
}
