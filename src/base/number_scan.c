/* strtod() is safe here because prentice never sets LC_NUMERIC. */
#include "prentice/bounds.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, EXACT_DIGITS = 15 };

static bool is_group(const char *at)
{
    return at[0] == ',' && is_digit(at[1]) && is_digit(at[2]) && is_digit(at[3]) &&
           !is_digit(at[4]);
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static double convert_slowly(const char *start, const char *end)
{
    char copy[LONGEST_NUMBER + 1];
    size_t length = 0;
    if (end - start > LONGEST_NUMBER)
        return UNKNOWN;
    for (; start < end; start++)
        if (*start != ',')
            copy[length++] = *start;
    copy[length] = '\0';
    return strtod(copy, NULL);
}

static const char *scan(const char *text, bool grouped, double *value)
{
    static const double tens[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = text + (*text == '-' || *text == '+');
    uint64_t mantissa = 0;
    size_t digits = 0, decimals = 0;
    for (; is_digit(*at); digits++)
        mantissa = mantissa * 10 + (uint64_t)(*at++ - '0');
    if (grouped && digits >= 1 && digits <= 3 && mantissa)
        while (is_group(at))
            for (at++; is_digit(*at); digits++)
                mantissa = mantissa * 10 + (uint64_t)(*at++ - '0');
    if (*at == '.' && (digits || is_digit(at[1])))
        for (at++; is_digit(*at); digits++, decimals++)
            mantissa = mantissa * 10 + (uint64_t)(*at++ - '0');
    if (!digits)
        return NULL;

    const char *end = at;
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        if (is_digit(*exponent))
            end = skip_digits(exponent);
    }
    /* A shortcut past strtod(): a few digits and a small power of ten are both exact as doubles, so
     * one division gives the correctly rounded value. */
    double result = end == at && digits <= EXACT_DIGITS
                        ? (*text == '-' ? -1 : 1) * (double)mantissa / tens[decimals]
                        : convert_slowly(text, end);
    if (!isfinite(result))
        return NULL;
    *value = result;
    return end;
}

const char *scan_number(const char *text, double *value)
{
    return scan(text, false, value);
}

const char *scan_grouped(const char *text, double *value)
{
    return scan(text, true, value);
}

const char *scan_unsigned(const char *text, uint64_t *value)
{
    uint64_t result = 0;
    if (!is_digit(*text))
        return NULL;
    for (; is_digit(*text); text++)
        if (__builtin_mul_overflow(result, 10U, &result) ||
            __builtin_add_overflow(result, (unsigned)(*text - '0'), &result))
            return NULL;
    *value = result;
    return text;
}

static int hex_digit(char byte)
{
    if (is_digit(byte))
        return byte - '0';
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : -1;
}

const char *scan_hex(const char *text, uint64_t *value)
{
    uint64_t result = 0;
    if (text[0] == '0' && (text[1] | 0x20) == 'x' && hex_digit(text[2]) >= 0)
        text += 2;
    if (hex_digit(*text) < 0)
        return NULL;
    for (; hex_digit(*text) >= 0; text++) {
        if (result >> 60)
            return NULL;
        result = result << 4 | (uint64_t)hex_digit(*text);
    }
    *value = result;
    return text;
}

bool parse_number(const char *text, double *value)
{
    double result;
    const char *rest = scan_grouped(skip_blanks(text), &result);
    if (!rest || !is_blank(rest))
        return false;
    *value = result;
    return true;
}

static bool parse_unsigned(const char *text, uint64_t *value)
{
    const char *rest = scan_unsigned(skip_blanks(text), value);
    return rest && is_blank(rest);
}

int32_t capped_rank(uint64_t number)
{
    return number < MAX_RANKS ? (int32_t)number : MAX_RANKS;
}

bool parse_rank(const char *text, int32_t *rank)
{
    uint64_t number;
    if (!parse_unsigned(text, &number))
        return false;
    *rank = capped_rank(number);
    return true;
}

bool parse_index(const char *text, int32_t *value)
{
    uint64_t result;
    if (!parse_unsigned(text, &result) || result > INT32_MAX)
        return false;
    *value = (int32_t)result;
    return true;
}
