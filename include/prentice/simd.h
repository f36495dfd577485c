/* For loops over rows that the compiler turns into vector instructions. */
#ifndef PRENTICE_SIMD_H
#define PRENTICE_SIMD_H

#include <stdint.h>
#include <string.h>

/* Compiles a static function for both narrow and wide vector instructions; the processor decides
 * at run time which is used. Both give exactly the same results. aarch64 needs only one form, as
 * all its processors have the same 128-bit unit. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define WIDE_LOOP __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_LOOP
#endif

static inline double double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Same as a cast, in a form that vectorises: few vector units can convert 64-bit integers. Each
 * half of the integer is put into the mantissa of a double, and the two are added. */
static inline double unsigned_to_double(uint64_t value)
{
    double high = double_from_bits(value >> 32 | 0x4530000000000000U) - (0x1p84 + 0x1p52);
    return high + double_from_bits((value & UINT32_MAX) | 0x4330000000000000U);
}

#endif
