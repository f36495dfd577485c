#define ZLIB_CONST
#include "input/gzip.h"

#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, GZIP_MAGIC = 0x1f };
enum { FETCH_BYTES = 64 << 10 };

struct inflater {
    struct byte_source *source;
    struct diagnostics *diagnostics;
    z_stream stream;
    bool between_members, done;
    uint64_t fetched, total; /* bytes before and after inflating */
    unsigned char block[];
};

bool is_gzip(const unsigned char *bytes, size_t size)
{
    return size >= 2 && bytes[0] == GZIP_MAGIC && bytes[1] == 0x8b;
}

struct inflater *inflater_new(const unsigned char *bytes, size_t size, struct byte_source *source,
                              struct diagnostics *diagnostics)
{
    struct inflater *inflater =
        xcalloc(1, sizeof *inflater + (size > FETCH_BYTES ? size : FETCH_BYTES));
    inflater->source = source;
    inflater->diagnostics = diagnostics;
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

/* Reads more compressed bytes if none are waiting. False if there are no more. */
static bool fetch(struct inflater *inflater)
{
    z_stream *stream = &inflater->stream;
    if (stream->avail_in == 0) {
        stream->next_in = inflater->block;
        stream->avail_in = (uInt)byte_source_read(inflater->source, inflater->block, FETCH_BYTES,
                                                  inflater->diagnostics);
        inflater->fetched += stream->avail_in;
    }
    return stream->avail_in > 0;
}

static bool start_member(struct inflater *inflater)
{
    struct diagnostics *diagnostics = inflater->diagnostics;
    z_stream *stream = &inflater->stream;
    bool is_padded = false; /* tapes and some archivers end a file with zeros */
    for (; fetch(inflater) && *stream->next_in == 0; stream->next_in++, stream->avail_in--)
        is_padded = true;
    if (stream->avail_in == 0)
        return false;
    if (is_padded || *stream->next_in != GZIP_MAGIC) {
        diagnostics_warn(diagnostics,
                         xformat("%s: what follows the gzip data was not read", diagnostics->name));
        return false;
    }
    inflater->between_members = false;
    return inflateReset(stream) == Z_OK;
}

static bool inflate_some(struct inflater *inflater)
{
    struct diagnostics *diagnostics = inflater->diagnostics;
    z_stream *stream = &inflater->stream;
    fetch(inflater);
    if (inflater->between_members && !start_member(inflater))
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
        return diagnostics_fail(diagnostics,
                                "the gzip data is cut short; copy or compress the file again");
    default:
        return diagnostics_fail(diagnostics,
                                "the gzip data is damaged (%s); copy or compress the file again",
                                stream->msg ? stream->msg : "unknown cause");
    }
}

static void check_growth(const struct inflater *inflater)
{
    struct diagnostics *diagnostics = inflater->diagnostics;
    if (inflater->total >> 30 >= MAX_INFLATED_GIB)
        diagnostics_fail(diagnostics, "inflates to more than %d GiB; unpack it first",
                         MAX_INFLATED_GIB);
    else if (inflater->total > FREELY_INFLATED_BYTES &&
             inflater->total / MAX_INFLATION > inflater->fetched)
        diagnostics_fail(
            diagnostics,
            "inflates to more than %d times its size; if it is a report, unpack it first",
            MAX_INFLATION);
}

size_t inflater_read(struct inflater *inflater, void *bytes, size_t size)
{
    struct diagnostics *diagnostics = inflater->diagnostics;
    z_stream *stream = &inflater->stream;
    size_t filled = 0;
    while (filled < size && !inflater->done) {
        size_t room = size - filled < BLOCK_BYTES ? size - filled : BLOCK_BYTES;
        stream->next_out = (unsigned char *)bytes + filled;
        stream->avail_out = (uInt)room;
        inflater->done = !progress_continue(diagnostics->progress, diagnostics->error) ||
                         !inflate_some(inflater);
        filled += room - stream->avail_out;
    }
    inflater->total += filled;
    check_growth(inflater);
    return diagnostics_failed(diagnostics) ? 0 : filled;
}
