#include "input/decode.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_BYTES = 4 << 10 };

static bool is_text_byte(unsigned char byte)
{
    return byte >= ' ' || (byte >= '\a' && byte <= '\r') || byte == '\033';
}

enum encoding encoding_of(const unsigned char *bytes, size_t size)
{
    enum { SAMPLE_UNITS = 128, LEAST_UNITS = 4 };
    if (size >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe)
        return ENCODING_UTF16_LITTLE;
    if (size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff)
        return ENCODING_UTF16_BIG;

    /* There is no byte order mark. A report is nearly all ASCII, and in UTF-16 each such character
     * has a zero byte beside it: look for that in three quarters of the sample. */
    size_t units = size / 2 < SAMPLE_UNITS ? size / 2 : SAMPLE_UNITS, little = 0, big = 0;
    if (units < LEAST_UNITS || !memchr(bytes, 0, units * 2))
        return ENCODING_BYTES;
    for (size_t i = 0; i < units; i++) {
        little += is_text_byte(bytes[2 * i]) && bytes[2 * i + 1] == 0;
        big += bytes[2 * i] == 0 && is_text_byte(bytes[2 * i + 1]);
    }
    if (little * 4 > units * 3)
        return ENCODING_UTF16_LITTLE;
    return big * 4 > units * 3 ? ENCODING_UTF16_BIG : ENCODING_BYTES;
}

static size_t count_control_runs(const unsigned char *bytes, size_t size)
{
    size_t runs = 0;
    for (size_t i = 0; i < size; i++)
        runs += !is_text_byte(bytes[i]) && (i == 0 || is_text_byte(bytes[i - 1]));
    return runs;
}

/* A few control bytes do not make a file binary: Fortran programs print NULs, and a crash leaves
 * a stretch of them in a log. */
bool looks_binary(const unsigned char *bytes, size_t size)
{
    enum { SAMPLE_BYTES = 512, MOST_RUNS = 4 };
    return encoding_of(bytes, size) == ENCODING_BYTES &&
           count_control_runs(bytes, size < SAMPLE_BYTES ? size : SAMPLE_BYTES) > MOST_RUNS;
}

static uint32_t unit_at(const char *at, enum encoding encoding)
{
    uint32_t first = (unsigned char)at[0], second = (unsigned char)at[1];
    return encoding == ENCODING_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static bool starts_pair(uint32_t unit)
{
    return unit >= 0xd800 && unit < 0xdc00;
}

/* Appends the character of the surrogate pair at `at`, or a replacement for half a pair. Returns
 * the number of bytes used, at most `size`. */
static size_t add_surrogates(struct buffer *text, const char *at, size_t size,
                             enum encoding encoding)
{
    uint32_t first = unit_at(at, encoding), second = size >= 4 ? unit_at(at + 2, encoding) : 0;
    if (!starts_pair(first) || second < 0xdc00 || second >= 0xe000) {
        buffer_add(text, REPLACEMENT_CHARACTER);
        return 2;
    }
    buffer_add_code_point(text, 0x10000 + ((first - 0xd800) << 10 | (second - 0xdc00)));
    return 4;
}

/* iconv is asked for UCS-2, which is built into glibc; its UTF-16 is a module that a static binary
 * cannot count on. UCS-2 is UTF-16 without surrogate pairs, so iconv stops at each of those. */
static void add_utf16(struct buffer *text, iconv_t converter, char *at, size_t size,
                      enum encoding encoding)
{
    while (size >= 2) {
        char converted[4096], *end = converted;
        size_t room = sizeof converted;
        bool at_surrogate =
            iconv(converter, &at, &size, &end, &room) == (size_t)-1 && errno == EILSEQ;
        buffer_add_bytes(text, converted, (size_t)(end - converted));
        if (at_surrogate) {
            size_t used = add_surrogates(text, at, size, encoding);
            at += used;
            size -= used;
        }
    }
}

static bool decode_utf16(enum encoding encoding, struct stream *stream, struct buffer *text)
{
    iconv_t converter = iconv_open("UTF-8", encoding == ENCODING_UTF16_BIG ? "UCS-2BE" : "UCS-2LE");
    if ((intptr_t)converter == -1)
        return diagnostics_fail(stream->diagnostics, "cannot decode UTF-16: %s; save it as UTF-8",
                                strerror(errno));
    char *bytes = xmalloc(HEAD_BYTES + 2);
    size_t size = stream_read(stream, bytes, HEAD_BYTES);
    /* Keep a pair within one block. */
    if (size == HEAD_BYTES && starts_pair(unit_at(bytes + size - 2, encoding)))
        size += stream_read(stream, bytes + size, 2);
    add_utf16(text, converter, bytes, size, encoding);
    free(bytes);
    iconv_close(converter);
    return size > 0;
}

/* A file is often read only for its first lines, and then from the start again, so a long head is
 * taken in two steps. */
static size_t next_block_size(const struct stream *stream)
{
    if (stream->position >= stream->head_size)
        return BLOCK_BYTES;
    if (stream->position == 0 && stream->head_size > HEAD_BYTES / 2)
        return FIRST_BLOCK_BYTES;
    return stream->head_size - (size_t)stream->position;
}

bool decode_block(enum encoding encoding, struct stream *stream, struct buffer *text)
{
    if (encoding != ENCODING_BYTES)
        return decode_utf16(encoding, stream, text);
    if (stream->head_size < HEAD_BYTES && stream->position == stream->head_size)
        return false;

    size_t wanted = next_block_size(stream);
    if (text->length + wanted + 1 > text->capacity)
        text->data = vec_grow(text->data, &text->capacity, text->length + wanted + 1, 1);
    size_t got = stream_read(stream, text->data + text->length, wanted);
    text->length += got;
    text->data[text->length] = '\0';
    return got > 0;
}
