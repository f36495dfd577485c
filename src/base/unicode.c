/* UTF-8, display width, and making text harmless for a terminal. */
#include "prentice/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <wchar.h>

struct range {
    uint32_t first, last;
};

/* C1 controls, and the marks that reorder or break a line. */
static const struct range unsafe[] = {
    {0x80, 0x9f}, {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfeff, 0xfeff},
};

static bool is_unsafe(uint32_t code_point)
{
    for (size_t i = 0; i < COUNT_OF(unsafe) && code_point >= unsafe[i].first; i++)
        if (code_point <= unsafe[i].last)
            return true;
    return false;
}

/* wcwidth() knows widths only in a UTF-8 locale, and a login node may lack the one that ssh has
 * forwarded. So widths come from a locale of their own, which also leaves the rest of the program
 * in the C locale. Null if the host has none of these. */
static locale_t width_locale;

static void load_width_locale(void)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "" /* the user's */};
    for (size_t i = 0; i < COUNT_OF(names) && !width_locale; i++)
        width_locale = newlocale(LC_CTYPE_MASK, names[i], NULL);
}

int code_point_width(uint32_t code_point)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code_point < 0x80)
        return 1;
    pthread_once(&once, load_width_locale);
    locale_t earlier = uselocale(width_locale); /* null changes nothing */
    int width = wcwidth((wchar_t)code_point);
    uselocale(earlier);
    return width < 0 ? 1 : width;
}

uint32_t text_next(const char **cursor)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return bytes[0];
    size_t more = bytes[0] < 0xe0 ? 1 : bytes[0] < 0xf0 ? 2 : 3;
    uint32_t code_point = bytes[0] & (0x3fU >> more);
    for (size_t i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return bytes[0];
        code_point = code_point << 6 | (bytes[i] & 0x3fU);
    }
    if (code_point < least[more] || code_point > 0x10ffff ||
        (code_point >= 0xd800 && code_point <= 0xdfff))
        return bytes[0];
    *cursor += more;
    return code_point;
}

void buffer_add_code_point(struct buffer *buffer, uint32_t code_point)
{
    static const unsigned lead[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    unsigned char bytes[4];
    for (size_t i = more; i > 0; i--, code_point >>= 6)
        bytes[i] = (unsigned char)(0x80 | (code_point & 0x3f));
    bytes[0] = (unsigned char)(lead[more] | code_point);
    buffer_add_bytes(buffer, bytes, more + 1);
}

static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] < 0x7f)
        length++;
    return length;
}

void buffer_add_safe(struct buffer *buffer, const char *text)
{
    for (;;) {
        size_t plain = plain_length(text);
        buffer_add_bytes(buffer, text, plain);
        text += plain;
        if (!*text)
            return;
        uint32_t code_point = text_next(&text);
        if (code_point < 0x80)
            buffer_format(buffer, "^%c", (char)(code_point ^ 0x40));
        else if (is_unsafe(code_point))
            buffer_format(buffer, "<U+%04X>", (unsigned)code_point);
        else
            buffer_add_code_point(buffer, code_point);
    }
}

size_t text_width(const char *text)
{
    size_t width = plain_length(text);
    if (!text[width])
        return width;
    struct buffer safe = {0};
    buffer_add_safe(&safe, text + width);
    for (const char *at = buffer_text(&safe); *at;)
        width += (size_t)code_point_width(text_next(&at));
    free(safe.data);
    return width;
}
