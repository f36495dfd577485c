/* UTF-8 and display width. The C library's wcwidth() depends on a locale that a login node may
 * lack, so the widths of the common scripts are listed here. */
#include "prentice/text.h"

#include <stdlib.h>

struct range {
    uint32_t first, last;
};

static const struct range combining[] = {
    {0x300, 0x36f},   {0x483, 0x489},   {0x591, 0x5bd},   {0x610, 0x61a},   {0x64b, 0x65f},
    {0x900, 0x902},   {0x941, 0x948},   {0x94d, 0x94d},   {0xe31, 0xe31},   {0xe34, 0xe3a},
    {0xe47, 0xe4e},   {0x1160, 0x11ff}, {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x200b, 0x200d},
    {0x20d0, 0x20ff}, {0x302a, 0x302d}, {0x3099, 0x309a}, {0xfe00, 0xfe0f}, {0xfe20, 0xfe2f},
};

static const struct range wide[] = {
    {0x1100, 0x115f},   {0x231a, 0x231b},   {0x2614, 0x2615},   {0x26a1, 0x26a1},
    {0x2705, 0x2705},   {0x2728, 0x2728},   {0x274c, 0x274c},   {0x2b50, 0x2b50},
    {0x2e80, 0x303e},   {0x3041, 0xa4cf},   {0xac00, 0xd7a3},   {0xf900, 0xfaff},
    {0xfe30, 0xfe6f},   {0xff01, 0xff60},   {0xffe0, 0xffe6},   {0x1f300, 0x1f64f},
    {0x1f680, 0x1f6ff}, {0x1f900, 0x1faff}, {0x20000, 0x3fffd},
};

/* C1 controls, and the marks that reorder or break a line. */
static const struct range unsafe[] = {
    {0x80, 0x9f}, {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfeff, 0xfeff},
};

static bool within(const struct range *ranges, size_t count, uint32_t code_point)
{
    for (size_t i = 0; i < count && code_point >= ranges[i].first; i++)
        if (code_point <= ranges[i].last)
            return true;
    return false;
}

int code_point_width(uint32_t code_point)
{
    if (within(combining, COUNT_OF(combining), code_point))
        return 0;
    return within(wide, COUNT_OF(wide), code_point) ? 2 : 1;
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
        else if (within(unsafe, COUNT_OF(unsafe), code_point))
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
