/* A packed region is any number of zlib streams, back to back: each rank packs its own records. */
#include "region.h"

#include "prentice/bounds.h"
#include "prentice/file.h"

#include <endian.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK_BYTES = 128 << 10 };

struct region {
    const struct log_file *file;
    const char *name;
    struct extent unread; /* of the file */
    uint64_t allowance;   /* how many more bytes it may unpack to */
    z_stream stream;
    bool within_stream;
    size_t next, count; /* of `unpacked` */
    unsigned char packed[BLOCK_BYTES], unpacked[BLOCK_BYTES];
};

uint32_t log_u32(const struct log_file *file, const unsigned char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return file->is_big_endian ? be32toh(value) : le32toh(value);
}

uint64_t log_u64(const struct log_file *file, const unsigned char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return file->is_big_endian ? be64toh(value) : le64toh(value);
}

double log_double(const struct log_file *file, const unsigned char *bytes)
{
    uint64_t bits = log_u64(file, bytes);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

bool log_refuse(const struct log_file *file, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *name = input_name(file->reading->input);
    return fail(file->reading->error,
                "%s: %s. Run `darshan-parser --show-incomplete %s > darshan.txt` "
                "and open darshan.txt",
                name, cause, name);
}

static bool has_failed(const struct region *region)
{
    return region->file->reading->error->kind != ERROR_NONE;
}

bool region_damaged(struct region *region)
{
    return log_refuse(region->file,
                      "its %s region is damaged, or of a layout that prentice does not know",
                      region->name);
}

struct region *region_open(const struct log_file *file, struct extent extent, const char *name)
{
    struct region *region = xcalloc(1, sizeof *region);
    region->file = file;
    region->name = name;
    if (inflateInit(&region->stream) != Z_OK)
        memory_exhausted();
    if (extent.length &&
        (extent.offset > file->size || extent.length > file->size - extent.offset)) {
        fail(file->reading->error, "%s: the log is cut short: its %s region is not all there",
             input_name(file->reading->input), name);
        return region;
    }
    region->unread = extent;
    region->allowance = FREELY_INFLATED_BYTES + extent.length * MAX_INFLATION;
    return region;
}

bool region_close(struct region *region)
{
    bool ok = !has_failed(region);
    inflateEnd(&region->stream);
    free(region);
    return ok;
}

/* Returns how many bytes it has read: 0 at the region's end, or on failure. */
static size_t read_block(struct region *region, unsigned char *block)
{
    struct reading *reading = region->file->reading;
    size_t size = region->unread.length < BLOCK_BYTES ? (size_t)region->unread.length : BLOCK_BYTES;
    if (!file_read_at(region->file->fd, block, size, region->unread.offset)) {
        fail(reading->error, "%s: cannot read it: %s", input_name(reading->input),
             errno ? strerror(errno) : "it has become shorter");
        return 0;
    }
    region->unread.offset += size;
    region->unread.length -= size;
    if (reading->progress)
        reading->progress->bytes_done += size;
    return size;
}

/* Like read_block(), into `unpacked`. */
static size_t inflate_block(struct region *region)
{
    z_stream *stream = &region->stream;
    stream->next_out = region->unpacked;
    stream->avail_out = BLOCK_BYTES;
    while (stream->avail_out > 0 && !has_failed(region)) {
        if (stream->avail_in == 0) {
            stream->next_in = region->packed;
            stream->avail_in = (uInt)read_block(region, region->packed);
        }
        if (stream->avail_in == 0 && !region->within_stream)
            break;
        int status = inflate(stream, Z_NO_FLUSH);
        region->within_stream = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status == Z_MEM_ERROR)
            memory_exhausted();
        else if (status != Z_OK)
            region_damaged(region);
    }
    size_t size = BLOCK_BYTES - stream->avail_out;
    if (size > region->allowance)
        region_damaged(region);
    region->allowance -= size;
    return size;
}

bool region_at_end(struct region *region)
{
    const struct log_file *file = region->file;
    if (region->next == region->count && !has_failed(region) &&
        progress_continue(file->reading->progress, file->reading->error)) {
        region->next = 0;
        region->count =
            file->is_packed ? inflate_block(region) : read_block(region, region->unpacked);
    }
    return region->next == region->count || has_failed(region);
}

size_t region_read_some(struct region *region, void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size && !region_at_end(region)) {
        size_t ready = region->count - region->next;
        size_t part = size - done < ready ? size - done : ready;
        if (bytes)
            memcpy((unsigned char *)bytes + done, region->unpacked + region->next, part);
        region->next += part;
        done += part;
    }
    return done;
}

bool region_read(struct region *region, void *bytes, uint64_t size)
{
    return region_read_some(region, bytes, size) == size || region_damaged(region);
}
