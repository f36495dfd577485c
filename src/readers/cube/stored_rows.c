/* Plain rows lie one after the other. Compressed ones are a zlib stream each, after a table of
 * where the streams are.
 *
 * A parallel file system is slow at small reads, so a pass over narrow rows reads blocks of them,
 * and keeps the latest few blocks. A walk of the call tree needs more than one: it comes back to a
 * path's row after it has been through the subtrees of its earlier siblings. */
#include "readers/cube/stored_rows.h"

#include "prentice/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define PLAIN_MAGIC "CUBEX.DATA"
#define COMPRESSED_MAGIC "ZCUBEX.DATA"

enum { STREAM_COUNT_AT = 11, STREAM_TABLE_AT = 19 };
enum { STREAM_START_AT = 8, STREAM_SIZE_AT = 16, STREAM_ENTRY_SIZE = 24 };

enum {
    WIDE_ROW_BYTES = 64 << 10, /* such a row is worth a read of its own */
    BLOCK_BYTES = 512 << 10,
    KEPT_BLOCKS = 16,
    /* Less than this inflates in a few milliseconds, which is not worth a temporary file. */
    FEWEST_COPIED_BYTES = 1 << 20,
};
/* Of all metrics together, since TMPDIR may be in memory. Further rows are inflated anew. */
static const uint64_t MOST_COPIED_BYTES = (uint64_t)2 << 30;

/* The metric's share of the archive's temporary file, which is laid out like plain rows. The
 * archive's lock guards it. */
struct inflated_copy {
    uint64_t offset;
    bool *has_slot; /* null until the first row is kept */
    bool is_given_up;
};

struct read_ahead {
    uint64_t clock;
    size_t latest;
    struct {
        size_t first_slot, count;
        uint64_t used_at;
    } blocks[KEPT_BLOCKS];
    unsigned char bytes[KEPT_BLOCKS][BLOCK_BYTES];
};

void cube_archive_file_init(struct cube_archive_file *file, int fd, const char *name)
{
    *file = (struct cube_archive_file){.fd = fd, .name = xstrdup(name), .copy_fd = -1};
    fstat(fd, &file->opened);
    pthread_mutex_init(&file->lock, NULL);
}

void cube_archive_file_close(struct cube_archive_file *file)
{
    close(file->fd);
    if (file->copy_fd >= 0)
        close(file->copy_fd);
    pthread_mutex_destroy(&file->lock);
    free(file->name);
}

static bool is_unchanged(const struct cube_archive_file *file, struct error *error)
{
    struct stat now;
    if (fstat(file->fd, &now) != 0)
        return fail(error, "%s: %s", file->name, strerror(errno));
    if (now.st_size == file->opened.st_size && now.st_mtim.tv_sec == file->opened.st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == file->opened.st_mtim.tv_nsec)
        return true;
    return fail(error, "%s: the file has changed since it was opened; open it again", file->name);
}

static bool damaged(const struct stored_rows *rows, const char *what, struct error *error)
{
    return is_unchanged(rows->file, error) &&
           fail(error, "%s: damaged: the metric %s has %s", rows->file->name, rows->metric, what);
}

static bool read_bytes(const struct stored_rows *rows, void *bytes, size_t size, uint64_t offset,
                       struct error *error)
{
    if (file_read_at(rows->file->fd, bytes, size, offset))
        return is_unchanged(rows->file, error);
    return errno ? fail(error, "%s: %s", rows->file->name, strerror(errno))
                 : damaged(rows, "rows beyond the end of the file", error);
}

/* From the first compressed row on. A size of 0 stands for a row of zeros. */
struct stream {
    uint64_t start, size;
};

static struct stream stream_at(const struct stored_rows *rows, const unsigned char *table,
                               size_t index)
{
    const unsigned char *entry = table + index * STREAM_ENTRY_SIZE;
    return (struct stream){load_unsigned(entry + STREAM_START_AT, 8, rows->swapped),
                           load_unsigned(entry + STREAM_SIZE_AT, 8, rows->swapped)};
}

static bool is_within_member(const struct stored_rows *rows, struct stream stream)
{
    uint64_t room = rows->end_at - rows->rows_at;
    return stream.size <= compressBound(rows->row_size) + rows->row_size / 8 &&
           stream.start <= room && stream.size <= room - stream.start;
}

/* Inflates the first stream of the table, and with the same read those that directly follow it.
 * Returns how many that were, or 0 on failure. */
static size_t inflate_adjacent(const struct stored_rows *rows, const unsigned char *table,
                               size_t most, unsigned char *bytes, struct error *error)
{
    struct stream all = {0, 0};
    size_t count = 0;
    for (; count < most; count++) {
        struct stream stream = stream_at(rows, table, count);
        if (!stream.size)
            continue;
        if (!is_within_member(rows, stream))
            return damaged(rows, "a compressed row outside its member", error);
        if (!all.size)
            all.start = stream.start;
        if (stream.start != all.start + all.size)
            break;
        all.size += stream.size;
    }
    unsigned char *packed = xmalloc(all.size);
    bool done = read_bytes(rows, packed, all.size, rows->rows_at + all.start, error);
    for (size_t i = 0; done && i < count; i++) {
        struct stream stream = stream_at(rows, table, i);
        unsigned char *row = bytes + i * rows->row_size;
        uLongf size = rows->row_size;
        if (!stream.size)
            memset(row, 0, size);
        else if (uncompress(row, &size, packed + (stream.start - all.start), stream.size) != Z_OK ||
                 size != rows->row_size)
            done = damaged(rows, "a compressed row that does not inflate", error);
    }
    free(packed);
    return done ? count : 0;
}

static bool inflate_rows(const struct stored_rows *rows, size_t slot, size_t count,
                         unsigned char *bytes, struct error *error)
{
    unsigned char *table = xrealloc(NULL, count, STREAM_ENTRY_SIZE);
    bool done = read_bytes(rows, table, count * STREAM_ENTRY_SIZE,
                           rows->table_at + slot * STREAM_ENTRY_SIZE, error);
    for (size_t i = 0; done && i < count;) {
        size_t inflated = inflate_adjacent(rows, table + i * STREAM_ENTRY_SIZE, count - i,
                                           bytes + i * rows->row_size, error);
        done = inflated > 0;
        i += inflated;
    }
    free(table);
    return done;
}

static bool copy_has(const struct stored_rows *rows, size_t slot, size_t count)
{
    pthread_mutex_lock(&rows->file->lock);
    bool has_all = rows->copy->has_slot && !memchr(rows->copy->has_slot + slot, false, count);
    pthread_mutex_unlock(&rows->file->lock);
    return has_all;
}

static bool start_copy(const struct stored_rows *rows)
{
    struct cube_archive_file *file = rows->file;
    uint64_t size = (uint64_t)rows->count * rows->row_size;
    if (size < FEWEST_COPIED_BYTES || size > MOST_COPIED_BYTES - file->copy_size)
        return false;
    if (file->copy_fd < 0 && (file->copy_fd = file_temporary(&(struct error){0})) < 0)
        return false;
    rows->copy->offset = file->copy_size;
    rows->copy->has_slot = xcalloc(rows->count, sizeof(bool));
    file->copy_size += size;
    return true;
}

/* The copy only saves time, so it is no failure if TMPDIR has no room for it. */
static void keep_in_copy(const struct stored_rows *rows, size_t slot, size_t count,
                         const unsigned char *bytes)
{
    struct inflated_copy *copy = rows->copy;
    size_t size = count * rows->row_size;
    pthread_mutex_lock(&rows->file->lock);
    if (!copy->is_given_up && (copy->has_slot || start_copy(rows)) &&
        pwrite(rows->file->copy_fd, bytes, size, (off_t)(copy->offset + slot * rows->row_size)) ==
            (ssize_t)size)
        memset(copy->has_slot + slot, true, count);
    else
        copy->is_given_up = true;
    pthread_mutex_unlock(&rows->file->lock);
}

/* Fills `bytes`, which has room for `count` rows, but perhaps only with the values from the first
 * wanted column of the first row to the last wanted column of the last. */
static bool read_rows(const struct stored_rows *rows, size_t slot, size_t count,
                      struct index_span columns, unsigned char *bytes, struct error *error)
{
    size_t skipped = (size_t)columns.first * rows->type->size;
    size_t size = (count - 1) * rows->row_size + (size_t)span_size(columns) * rows->type->size;
    uint64_t offset = (uint64_t)slot * rows->row_size + skipped;
    if (!rows->copy) {
        if (!read_bytes(rows, bytes + skipped, size, rows->rows_at + offset, error))
            return false;
    } else if (!copy_has(rows, slot, count) || !file_read_at(rows->file->copy_fd, bytes + skipped,
                                                             size, rows->copy->offset + offset)) {
        if (!inflate_rows(rows, slot, count, bytes, error))
            return false;
        keep_in_copy(rows, slot, count, bytes);
    }
    if (rows->swapped)
        swap_values(rows->type, bytes + skipped, size / rows->type->size);
    return true;
}

static bool block_has(const struct read_ahead *ahead, size_t block, size_t slot)
{
    return slot - ahead->blocks[block].first_slot < ahead->blocks[block].count;
}

/* The block that has the slot, or else the one that has not been used for longest. */
static size_t find_block(const struct read_ahead *ahead, size_t slot)
{
    if (block_has(ahead, ahead->latest, slot))
        return ahead->latest;
    size_t oldest = 0;
    for (size_t block = 0; block < KEPT_BLOCKS; block++) {
        if (block_has(ahead, block, slot))
            return block;
        if (ahead->blocks[block].used_at < ahead->blocks[oldest].used_at)
            oldest = block;
    }
    return oldest;
}

/* Null on failure. */
static const unsigned char *fetch_row(const struct stored_rows *rows, size_t slot,
                                      const struct row_access *access, struct error *error)
{
    struct read_ahead *ahead = access->read_ahead;
    if (!ahead)
        return read_rows(rows, slot, 1, access->wanted, access->scratch, error) ? access->scratch
                                                                                : NULL;
    size_t block = ahead->latest = find_block(ahead, slot);
    if (!block_has(ahead, block, slot)) {
        size_t count = BLOCK_BYTES / rows->row_size, first = slot - slot % count;
        if (count > rows->count - first)
            count = rows->count - first;
        ahead->blocks[block].count = 0;
        if (!read_rows(rows, first, count, (struct index_span){0, (uint32_t)rows->columns},
                       ahead->bytes[block], error))
            return NULL;
        ahead->blocks[block].first_slot = first;
        ahead->blocks[block].count = count;
    }
    ahead->blocks[block].used_at = ++ahead->clock;
    return ahead->bytes[block] + (slot - ahead->blocks[block].first_slot) * rows->row_size;
}

bool stored_rows_add(const struct stored_rows *rows, size_t slot, double *sums,
                     const struct row_access *access, struct error *error)
{
    const unsigned char *row = fetch_row(rows, slot, access, error);
    size_t first = access->wanted.first;
    return row && (add_values(rows->type, row + first * rows->type->size, sums + first,
                              span_size(access->wanted)) ||
                   damaged(rows, "a value that is not a number, or is absurdly large", error));
}

size_t stored_rows_read_ahead_size(const struct stored_rows *rows)
{
    return rows->count && rows->row_size < WIDE_ROW_BYTES ? sizeof(struct read_ahead) : 0;
}

const char *stored_rows_open(struct stored_rows *rows, const struct tar_member *data)
{
    rows->row_size = rows->columns * rows->type->size;
    if (!data)
        return rows->count ? "its values are missing" : NULL;
    unsigned char head[STREAM_TABLE_AT] = {0};
    size_t size = data->size < sizeof head ? data->size : sizeof head;
    if (!file_read_at(rows->file->fd, head, size, data->offset))
        return "its values cannot be read";
    rows->end_at = data->offset + data->size;
    if (memcmp(head, PLAIN_MAGIC, strlen(PLAIN_MAGIC)) == 0) {
        rows->rows_at = data->offset + strlen(PLAIN_MAGIC);
        /* Scalasca writes a spare row after those of a sparse index. */
        uint64_t bytes = rows->end_at - rows->rows_at;
        bool fits = bytes % rows->row_size == 0 && bytes / rows->row_size >= rows->count;
        return fits ? NULL : "its values do not fit its index and the threads";
    }
    if (memcmp(head, COMPRESSED_MAGIC, strlen(COMPRESSED_MAGIC)) != 0)
        return data->size || rows->count ? "its values are not Cube data" : NULL;
    uint64_t streams = load_unsigned(head + STREAM_COUNT_AT, 8, rows->swapped);
    if (streams < rows->count || streams > (data->size - size) / STREAM_ENTRY_SIZE)
        return "its compressed values do not fit its index";
    rows->copy = xcalloc(1, sizeof *rows->copy);
    rows->table_at = data->offset + STREAM_TABLE_AT;
    rows->rows_at = rows->table_at + streams * STREAM_ENTRY_SIZE;
    return NULL;
}

void stored_rows_close(struct stored_rows *rows)
{
    if (rows->copy)
        free(rows->copy->has_slot);
    free(rows->copy);
}
