#include "prentice/number.h"
#include "prentice/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PRINTF_LIKE(1, 2) static struct number_text print(const char *format, ...)
{
    struct number_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Formats digits / 10^decimals without trailing zeros: 12340 with 3 decimals is "12.34". */
static struct number_text decimal(bool negative, uint64_t digits, int decimals)
{
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    struct number_text result;
    char *end = result.text + sizeof result.text, *at = end;
    *--at = '\0';
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && decimals)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (negative)
        *--at = '-';
    memmove(result.text, at, (size_t)(end - at));
    return result;
}

/* size * 10^decimals, rounded as printf rounds it. The product of the mantissa and a power of five
 * fits 128 bits, so nothing is lost. */
static uint64_t scale_exactly(double size, int decimals)
{
    int exponent;
    __extension__ unsigned __int128 product = (uint64_t)(frexp(size, &exponent) * 0x1p53), half = 1;
    uint64_t fives = 1;
    for (int i = 0; i < decimals; i++)
        fives *= 5;
    product *= fives;
    int shift = 53 - exponent - decimals;
    half <<= shift - 1;
    return (uint64_t)((product + half - 1 + (product >> shift & 1)) >> shift);
}

struct number_text format_exact(double value)
{
    double size = fabs(value), scale = 1;
    if (size < 1e18 && size == floor(size))
        return decimal(value < 0, (uint64_t)size, 0);
    int decimals = 0;
    for (; decimals < 22 && size * (scale * 10) < 1e15; decimals++)
        scale *= 10;
    /* Most figures were read from short decimal text, so try 15 digits first. Whoever reads those
     * back divides the same two exactly representable numbers, so if the quotient is `size` here,
     * it is there too. */
    if (decimals && rint(size * scale) / scale == size)
        return decimal(value < 0, (uint64_t)rint(size * scale), decimals);
    if (!decimals || decimals == 22)
        return print("%.17g", value);
    return decimal(value < 0, scale_exactly(size, decimals + 2), decimals + 2);
}

static struct number_text three_digits(double value, const char *suffix)
{
    double size = fabs(value);
    if (size >= 1e7)
        return print("%.3g%s", value, suffix);
    return print("%.*f%s", size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, value, suffix);
}

static struct number_text format_seconds(double value)
{
    static const char *const suffixes[] = {" s", " ms", " us", " ns"};
    size_t step = 0;
    for (; fabs(value) < 0.9995 && step + 1 < COUNT_OF(suffixes); step++)
        value *= 1000;
    return fabs(value) < 0.005 ? print("0 s") : three_digits(value, suffixes[step]);
}

static struct number_text scaled(double value, double base, const char *const suffixes[6])
{
    size_t step = 0;
    for (; fabs(value) >= base - 0.5 && step < 5; step++)
        value /= base;
    return step == 0 && value == floor(value) ? print("%.0f%s", value, suffixes[0])
                                              : three_digits(value, suffixes[step]);
}

struct number_text format_amount(double value, const char *unit)
{
    static const char *const binary[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB"};
    static const char *const metric[] = {"", " k", " M", " G", " T", " P"};
    static const char *const rates[] = {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"};
    if (!isfinite(value))
        return print("-");
    value += 0.0; /* no "-0" */
    if (same_text(unit, "s"))
        return format_seconds(value);
    if (same_text(unit, "bytes"))
        return scaled(value, 1024, binary);
    if (same_text(unit, "bytes/s"))
        return scaled(value, 1000, rates);
    if (fabs(value) >= 1e6)
        return scaled(value, 1000, metric);
    if (fabs(value) >= 1000)
        return format_count(round(value));
    return fabs(value) < 10 && value != floor(value) ? print("%.3g", value) : format_count(value);
}

struct number_text format_count(double value)
{
    if (!isfinite(value))
        return print("-");
    if (fabs(value) >= 1e18 || (value != 0 && fabs(value) < 0.95))
        return print("%.2g", value);
    struct number_text plain = print("%.*f", value == floor(value) ? 0 : 1, fabs(value));
    struct number_text result = {{0}};
    size_t digits = strcspn(plain.text, "."), length = 0;
    if (value < 0)
        result.text[length++] = '-';
    for (size_t i = 0; plain.text[i]; i++) {
        if (i && i < digits && (digits - i) % 3 == 0)
            result.text[length++] = ',';
        result.text[length++] = plain.text[i];
    }
    return result;
}

struct number_text format_percent(double percent)
{
    if (!isfinite(percent))
        return print("-");
    return fabs(percent) >= 1e6 ? print("%.2g%%", percent)
                                : print("%.1f%%", fabs(percent) < 0.05 ? 0.0 : percent);
}
