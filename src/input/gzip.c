/* Gzip, with any number of members, as `cat a.gz b.gz` and bgzip write them. */
#define ZLIB_CONST
#include "input/state.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, GZIP_MAGIC = 0x1f };

struct inflater {
    z_stream stream;
    bool between_members, done;
    uint64_t fetched, total; /* bytes before and after inflating */
    unsigned char block[HEAD_BYTES];
};

bool is_gzip(const unsigned char *bytes, size_t size)
{
    return size >= 2 && bytes[0] == GZIP_MAGIC && bytes[1] == 0x8b;
}

struct inflater *inflater_new(const unsigned char *bytes, size_t size)
{
    struct inflater *inflater = xcalloc(1, sizeof *inflater);
    if (inflateInit2(&inflater->stream, GZIP_WINDOW_BITS) != Z_OK)
        memory_exhausted();
    memcpy(inflater->block, bytes, size);
    inflater->stream.next_in = inflater->block;
    inflater->stream.avail_in = (uInt)size;
    inflater->fetched = size;
    return inflater;
}

void inflater_free(struct inflater *inflater)
{
    if (inflater)
        inflateEnd(&inflater->stream);
    free(inflater);
}

/* Whether there are stored bytes to inflate. */
static bool fetch(struct input *input)
{
    struct inflater *inflater = input->inflater;
    z_stream *stream = &inflater->stream;
    if (stream->avail_in == 0) {
        stream->next_in = inflater->block;
        stream->avail_in = (uInt)byte_source_read(input, inflater->block, sizeof inflater->block);
        inflater->fetched += stream->avail_in;
    }
    return stream->avail_in > 0;
}

static bool start_member(struct input *input)
{
    struct inflater *inflater = input->inflater;
    z_stream *stream = &inflater->stream;
    bool is_padded = false; /* tapes and some archivers end a file with zeros */
    for (; fetch(input) && *stream->next_in == 0; stream->next_in++, stream->avail_in--)
        is_padded = true;
    if (stream->avail_in == 0)
        return false;
    if (is_padded || *stream->next_in != GZIP_MAGIC) {
        input_warn(input, xformat("%s: what follows the gzip data was not read", input->name));
        return false;
    }
    inflater->between_members = false;
    return inflateReset(stream) == Z_OK;
}

static bool inflate_some(struct input *input)
{
    struct inflater *inflater = input->inflater;
    z_stream *stream = &inflater->stream;
    fetch(input);
    if (inflater->between_members && !start_member(input))
        return false;
    switch (inflate(stream, Z_NO_FLUSH)) {
    case Z_STREAM_END:
        inflater->between_members = true;
        return true;
    case Z_OK:
        return true;
    case Z_MEM_ERROR:
        memory_exhausted();
    case Z_BUF_ERROR:
        return input_fail(input, "the gzip data is cut short; copy or compress the file again");
    default:
        return input_fail(input, "the gzip data is damaged (%s); copy or compress the file again",
                          stream->msg ? stream->msg : "unknown cause");
    }
}

static void check_growth(struct input *input)
{
    const struct inflater *inflater = input->inflater;
    if (inflater->total >> 30 >= MAX_INFLATED_GIB)
        input_fail(input, "inflates to more than %d GiB; unpack it first", MAX_INFLATED_GIB);
    else if (inflater->total > FREELY_INFLATED_BYTES &&
             inflater->total / MAX_INFLATION > inflater->fetched)
        input_fail(input,
                   "inflates to more than %d times its size; if it is a report, unpack it first",
                   MAX_INFLATION);
}

size_t inflater_read(struct input *input, void *bytes, size_t size)
{
    struct inflater *inflater = input->inflater;
    z_stream *stream = &inflater->stream;
    size_t filled = 0;
    while (filled < size && !inflater->done) {
        size_t room = size - filled < BLOCK_BYTES ? size - filled : BLOCK_BYTES;
        stream->next_out = (unsigned char *)bytes + filled;
        stream->avail_out = (uInt)room;
        inflater->done = !progress_continue(input->progress, input->error) || !inflate_some(input);
        filled += room - stream->avail_out;
    }
    inflater->total += filled;
    check_growth(input);
    return input_failed(input) ? 0 : filled;
}
