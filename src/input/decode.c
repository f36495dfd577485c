#include "input/decode.h"

#include <stdlib.h>
#include <string.h>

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

static void add_utf16_unit(struct decoder *decoder, struct buffer *text, uint32_t unit)
{
    bool is_first = unit >= 0xd800 && unit < 0xdc00, is_second = unit >= 0xdc00 && unit < 0xe000;
    if (is_second && decoder->surrogate) {
        uint32_t offset = (decoder->surrogate - 0xd800) << 10 | (unit - 0xdc00);
        buffer_add_code_point(text, 0x10000 + offset);
    } else {
        if (decoder->surrogate || is_second)
            buffer_add(text, REPLACEMENT_CHARACTER);
        if (!is_first && !is_second)
            buffer_add_code_point(text, unit);
    }
    decoder->surrogate = is_first ? unit : 0;
}

static bool decode_utf16(struct decoder *decoder, struct stream *stream, struct buffer *text)
{
    unsigned char *bytes = xmalloc(HEAD_BYTES);
    size_t size = stream_read(stream, bytes, HEAD_BYTES);
    size_t high = decoder->encoding == ENCODING_UTF16_LITTLE;
    for (size_t i = 0; i + 1 < size; i += 2)
        add_utf16_unit(decoder, text, (uint32_t)bytes[i + high] << 8 | bytes[i + 1 - high]);
    free(bytes);
    return size > 0;
}

bool decode_block(struct decoder *decoder, struct stream *stream, struct buffer *text)
{
    if (decoder->encoding != ENCODING_BYTES)
        return decode_utf16(decoder, stream, text);
    if (stream->head_size < HEAD_BYTES && stream->position == stream->head_size)
        return false;

    size_t wanted = stream->position == 0 ? stream->head_size : BLOCK_BYTES;
    if (text->length + wanted + 1 > text->capacity)
        text->data = vec_grow(text->data, &text->capacity, text->length + wanted + 1, 1);
    size_t got = stream_read(stream, text->data + text->length, wanted);
    text->length += got;
    text->data[text->length] = '\0';
    return got > 0;
}
