#include "support/rewrite.h"

#include "support/harness.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

struct buffer rewrite_lines(const char *text, const char *before, const char *after)
{
    struct buffer out = {0};
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, "\r\n");
        buffer_add(&out, before);
        buffer_add_bytes(&out, at, length);
        at += length;
        if (*at)
            buffer_add(&out, after);
        at += starts_with(at, "\r\n") ? 2 : *at != '\0';
    }
    return out;
}

static void add_unit(struct buffer *out, uint32_t unit, bool big_endian)
{
    buffer_add_char(out, (char)(big_endian ? unit >> 8 : unit & 0xff));
    buffer_add_char(out, (char)(big_endian ? unit & 0xff : unit >> 8));
}

struct buffer rewrite_utf16(const char *text, bool big_endian, bool with_mark)
{
    struct buffer out = {0};
    if (with_mark)
        add_unit(&out, 0xfeff, big_endian);
    while (*text) {
        uint32_t code_point = text_next(&text);
        if (code_point > 0xffff) {
            add_unit(&out, 0xd800 + ((code_point - 0x10000) >> 10), big_endian);
            code_point = 0xdc00 + (code_point & 0x3ff);
        }
        add_unit(&out, code_point, big_endian);
    }
    return out;
}

struct buffer rewrite_gzip(const void *bytes, size_t size)
{
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    cr_assert(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    struct buffer out = {.capacity = deflateBound(&stream, size) + 1};
    out.data = xmalloc(out.capacity);
    stream.next_out = (unsigned char *)out.data;
    stream.avail_out = (uInt)out.capacity;
    cr_assert(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    out.length = stream.total_out;
    deflateEnd(&stream);
    return out;
}

const char *scratch_write_buffer(const char *name, struct buffer bytes)
{
    const char *path = scratch_write_bytes(name, buffer_text(&bytes), bytes.length);
    free(bytes.data);
    return path;
}
