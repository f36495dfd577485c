/* Changes that byte-wise mutation is slow to find: extreme numbers, and whole lines moved. */
#include "prentice/text.h"
#include "unit/properties/random_run.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

struct range {
    size_t start, end;
};

static struct range line_around(const uint8_t *bytes, size_t size, size_t at)
{
    const uint8_t *before = memrchr(bytes, '\n', at), *after = memchr(bytes + at, '\n', size - at);
    return (struct range){before ? before + 1 - bytes : 0, after ? after + 1 - bytes : size};
}

static struct range number_after(const uint8_t *bytes, size_t size, size_t at)
{
    while (at < size && !isdigit(bytes[at]))
        at++;
    struct range range = {at, at};
    while (range.start && (isdigit(bytes[range.start - 1]) || bytes[range.start - 1] == '.'))
        range.start--;
    while (range.end < size && (isdigit(bytes[range.end]) || bytes[range.end] == '.'))
        range.end++;
    return range;
}

static const char *odd_number(uint64_t *random)
{
    /* clang-format off */
    static const char *const numbers[] = {
        "0", "1", "2", "-1", "0.0", "255", "65536", "2147483647", "2147483648", "-2147483648",
        "4294967295", "4294967296", "9223372036854775807", "-9223372036854775808",
        "18446744073709551615", "99999999999999999999999", "1e308", "-1e308", "1e-320", "1e999",
        "nan", "inf", "",
    };
    /* clang-format on */
    return numbers[random_below(random, COUNT_OF(numbers))];
}

/* Fills in what takes the place of the range that it returns. */
static struct range pick_change(const uint8_t *bytes, size_t size, uint64_t *random,
                                struct buffer *replacement)
{
    size_t at = random_below(random, size);
    struct range line = line_around(bytes, size, at);
    struct range other = line_around(bytes, size, random_below(random, size));
    switch (random_below(random, 8)) {
    case 0:
        return line;
    case 1:
        buffer_add_bytes(replacement, bytes + other.start, other.end - other.start);
        return (struct range){line.start, line.start};
    case 2:
        return (struct range){at, line.end - 1};
    default:
        buffer_add(replacement, odd_number(random));
        return number_after(bytes, size, at);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    uint64_t random = seed;
    if (size == 0 || random_below(&random, 2))
        return LLVMFuzzerMutate(bytes, size, most);
    struct buffer replacement = {0};
    struct range range = pick_change(bytes, size, &random, &replacement);
    size_t new_size = size - (range.end - range.start) + replacement.length;
    if (new_size <= most) {
        memmove(bytes + range.start + replacement.length, bytes + range.end, size - range.end);
        memcpy(bytes + range.start, buffer_text(&replacement), replacement.length);
        size = new_size;
    }
    free(replacement.data);
    return size;
}
