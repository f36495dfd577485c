#include "readers/cube/values.h"

#include "prentice/simd.h"
#include "prentice/text.h"

#include <string.h>

static const struct value_type value_types[] = {
    {"DOUBLE", VALUE_DOUBLE, COMBINE_SUM, 8, 0, 8},
    {"FLOAT", VALUE_DOUBLE, COMBINE_SUM, 8, 0, 8},
    {"MINDOUBLE", VALUE_DOUBLE, COMBINE_MIN, 8, 0, 8},
    {"MAXDOUBLE", VALUE_DOUBLE, COMBINE_MAX, 8, 0, 8},
    {"TAU_ATOMIC", VALUE_DOUBLE, COMBINE_SUM, 36, 20, 8}, /* count, min, max, SUM, squares */
    {"INT64", VALUE_SIGNED, COMBINE_SUM, 8, 0, 8},
    {"INTEGER", VALUE_SIGNED, COMBINE_SUM, 8, 0, 8},
    {"SIGNED INTEGER", VALUE_SIGNED, COMBINE_SUM, 8, 0, 8},
    {"UINT64", VALUE_UNSIGNED, COMBINE_SUM, 8, 0, 8},
    {"UNSIGNED INTEGER", VALUE_UNSIGNED, COMBINE_SUM, 8, 0, 8},
    {"INT32", VALUE_SIGNED, COMBINE_SUM, 4, 0, 4},
    {"INT", VALUE_SIGNED, COMBINE_SUM, 4, 0, 4},
    {"SIGNED INT", VALUE_SIGNED, COMBINE_SUM, 4, 0, 4},
    {"UINT32", VALUE_UNSIGNED, COMBINE_SUM, 4, 0, 4},
    {"UNSIGNED INT", VALUE_UNSIGNED, COMBINE_SUM, 4, 0, 4},
    {"INT16", VALUE_SIGNED, COMBINE_SUM, 2, 0, 2},
    {"SHORT INT", VALUE_SIGNED, COMBINE_SUM, 2, 0, 2},
    {"SIGNED SHORT INT", VALUE_SIGNED, COMBINE_SUM, 2, 0, 2},
    {"UINT16", VALUE_UNSIGNED, COMBINE_SUM, 2, 0, 2},
    {"UNSIGNED SHORT INT", VALUE_UNSIGNED, COMBINE_SUM, 2, 0, 2},
    {"INT8", VALUE_SIGNED, COMBINE_SUM, 1, 0, 1},
    {"UINT8", VALUE_UNSIGNED, COMBINE_SUM, 1, 0, 1},
    {"CHAR", VALUE_UNSIGNED, COMBINE_SUM, 1, 0, 1},
};

#define TOP_BIT ((uint64_t)1 << 63)
#define EXPONENT_BITS ((uint64_t)0x7ff << 52)
/* Added to the exponent, it carries into the top bit from 2^512 on, where squares overflow. */
#define EXPONENT_HEADROOM ((uint64_t)513 << 52)

const struct value_type *find_value_type(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(value_types); i++)
        if (same_text(name, value_types[i].name))
            return &value_types[i];
    return NULL;
}

static uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t load_unsigned(const unsigned char *bytes, size_t width, bool swapped)
{
    if (width == sizeof(uint64_t))
        return swapped ? __builtin_bswap64(word_at(bytes)) : word_at(bytes);
    bool big_endian = (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != swapped;
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | bytes[big_endian ? i : width - 1 - i];
    return value;
}

/* Has its top bit set if the double cannot be a measurement. */
static uint64_t absurdity(uint64_t bits)
{
    return (bits & EXPONENT_BITS) + EXPONENT_HEADROOM;
}

/* A hardware counter that went slightly negative has wrapped round; Cube too shows it as 0. */
static double counter_value(uint64_t bits)
{
    return unsigned_to_double(bits & ((bits >> 63) - 1));
}

WIDE_LOOP static bool add_doubles(const unsigned char *restrict bytes, double *restrict sums,
                                  size_t count)
{
    uint64_t absurd = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = word_at(bytes + i * sizeof bits);
        absurd |= absurdity(bits);
        sums[i] += double_from_bits(bits);
    }
    return !(absurd & TOP_BIT);
}

WIDE_LOOP static void add_counters(const unsigned char *restrict bytes, double *restrict sums,
                                   size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += counter_value(word_at(bytes + i * sizeof(uint64_t)));
}

static void add_integers(const unsigned char *restrict bytes, double *restrict sums, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += (double)(int64_t)word_at(bytes + i * sizeof(uint64_t));
}

WIDE_LOOP static void swap_words(unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t word = __builtin_bswap64(word_at(bytes + i * sizeof word));
        memcpy(bytes + i * sizeof word, &word, sizeof word);
    }
}

static bool add_words(enum data_type kind, const unsigned char *bytes, double *sums, size_t count)
{
    if (kind == VALUE_DOUBLE)
        return add_doubles(bytes, sums, count);
    if (kind == VALUE_UNSIGNED)
        add_counters(bytes, sums, count);
    else
        add_integers(bytes, sums, count);
    return true;
}

static double number_from(const struct value_type *type, uint64_t bits)
{
    uint64_t sign = TOP_BIT >> ((sizeof bits - type->width) * 8 % 64);
    if (type->kind == VALUE_DOUBLE)
        return absurdity(bits) & TOP_BIT ? UNKNOWN : double_from_bits(bits);
    if (type->kind == VALUE_SIGNED && bits & sign)
        return -(double)(sign - (bits ^ sign));
    return counter_value(bits);
}

void combine_value(const struct value_type *type, double *held, double value)
{
    if (type->combine == COMBINE_SUM)
        *held += value;
    else if (known(value) && value != 0 &&
             (*held == 0 || (value < *held) == (type->combine == COMBINE_MIN)))
        *held = value;
}

void swap_values(const struct value_type *type, unsigned char *bytes, size_t count)
{
    if (type->size == sizeof(uint64_t)) {
        swap_words(bytes, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        unsigned char *low = bytes + i * type->size + type->offset, *high = low + type->width - 1;
        for (; low < high; low++, high--) {
            unsigned char byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

bool add_values(const struct value_type *type, const unsigned char *bytes, double *sums,
                size_t count)
{
    if (type->size == sizeof(uint64_t) && type->combine == COMBINE_SUM)
        return add_words(type->kind, bytes, sums, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load_unsigned(bytes + i * type->size + type->offset, type->width, false);
        double value = number_from(type, bits);
        if (type->combine == COMBINE_SUM && !known(value))
            return false;
        combine_value(type, &sums[i], value);
    }
    return true;
}

WIDE_LOOP static void add_beyond_noise(const double *restrict totals,
                                       const double *restrict children, double *restrict sums,
                                       size_t count, double noise)
{
    for (size_t i = 0; i < count; i++) {
        double difference = totals[i] - children[i];
        sums[i] += fabs(difference) > noise * fabs(totals[i]) ? difference : 0;
    }
}

void add_differences(const struct value_type *type, const double *totals, const double *children,
                     double *sums, size_t count)
{
    add_beyond_noise(totals, children, sums, count, type->kind == VALUE_DOUBLE ? 1e-13 : 0);
}
