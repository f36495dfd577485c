/* The types of Cube's stored values. Rows are packed, so nothing in them is aligned. */
#ifndef READERS_CUBE_VALUES_H
#define READERS_CUBE_VALUES_H

#include "prentice/profile.h"

enum data_type { VALUE_DOUBLE, VALUE_SIGNED, VALUE_UNSIGNED };

struct value_type {
    const char *name;
    enum data_type kind;
    enum combine combine;
    uint8_t size;          /* of a whole value */
    uint8_t offset, width; /* of the number within it */
};

const struct value_type *find_value_type(const char *name); /* null if it holds no one number */

/* An unsigned integer of 1, 2, 4 or 8 bytes. */
uint64_t load_unsigned(const unsigned char *bytes, size_t width, bool swapped);

/* Adds one value to `held`, or keeps the more extreme of the two, where 0 is no value. */
void combine_value(const struct value_type *type, double *held, double value);
/* Reverses the byte order of `count` values. */
void swap_values(const struct value_type *type, unsigned char *bytes, size_t count);
/* Adds `count` values to `sums`, or combines them by the type's rule, where 0 is no value. False if
 * one to be added is infinite, absurdly large or not a number. */
bool add_values(const struct value_type *type, const unsigned char *bytes, double *sums,
                size_t count);
/* Adds `totals` less `children`, taking a difference that is only rounding error as 0. */
void add_differences(const struct value_type *type, const double *totals, const double *children,
                     double *sums, size_t count);

#endif
