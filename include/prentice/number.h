/* Numbers to and from text, whatever the locale. An unknown value is NAN throughout. */
#ifndef PRENTICE_NUMBER_H
#define PRENTICE_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define UNKNOWN ((double)NAN)

static inline bool known(double value)
{
    return !isnan(value);
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* The sum, leaving out an unknown operand. Unknown only if both are. */
static inline double add_known(double a, double b)
{
    return !known(a) ? b : !known(b) ? a : a + b;
}

static inline void take_known(double *into, double value)
{
    if (known(value))
        *into = value;
}

/* These read a number at the very start of `text` and return what follows it, or null if there is
 * none or it is out of range. Infinities, NaNs and hexadecimal floats are not numbers. */
const char *scan_number(const char *text, double *value);  /* -1.5e3 */
const char *scan_grouped(const char *text, double *value); /* also 1,234,567.8 */
const char *scan_unsigned(const char *text, uint64_t *value);
const char *scan_hex(const char *text, uint64_t *value); /* with or without 0x */

/* These fail unless all of `text` is the number. Blanks around it are allowed. */
bool parse_number(const char *text, double *value); /* as scan_grouped */
bool parse_index(const char *text, int32_t *value); /* a thread or line: 0 to INT32_MAX */
/* A rank past the limit comes out as MAX_RANKS, which makes the profile fail its check later. */
bool parse_rank(const char *text, int32_t *rank);
int32_t capped_rank(uint64_t number);

struct number_text {
    char text[48];
};

/* Text that reads back as the same double, short if the value has at most 15 digits. */
struct number_text format_exact(double value);
/* Three or four digits and a unit that suits: "80 ms", "1.2 GiB", "12.3 M". `unit` is "s",
 * "bytes" or anything else (which is not printed). Unknown is "-". */
struct number_text format_amount(double value, const char *unit);
/* With thousands separators and at most one decimal: "359,136.2". */
struct number_text format_count(double value);
struct number_text format_percent(double percent);

#endif
