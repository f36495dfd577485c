#include "aps_writer.h"

#include "bytes.h"

#include <stdlib.h>
#include <string.h>

static const double TICKS_PER_SECOND = 2e9;

static void add_string(struct bytes *data, size_t place, const char *text)
{
    bytes_set(data, place, data->buffer.length, 8);
    bytes_set(data, place + 8, strlen(text) + 1, 8);
    bytes_add_padded(data, text, strlen(text) + 1);
}

static void add_function(struct bytes *data, uint32_t name, uint64_t calls, double seconds,
                         double waiting)
{
    bytes_add(data, name, 4);
    bytes_add(data, calls, 8);
    bytes_add(data, (uint64_t)(seconds * TICKS_PER_SECOND), 8);
    bytes_add_padded(data, "", 16); /* the shortest and the longest call */
    bytes_add_double(data, waiting);
}

static void add_statistics(struct bytes *data, const struct aps_rank *rank)
{
    static const char *const names[] = {"MPI_Send", "mpi_send_", "MPI_Wait", "mpi_wait_"};
    double in_wait = rank->rank + 1;
    bytes_add_padded(data, "MPI Performance Snapshot statistics version 1.2", 0x80);
    bytes_add(data, rank->rank_count, 4);
    bytes_add(data, rank->rank, 4);
    bytes_add(data, COUNT_OF(names), 4);
    bytes_add(data, 1, 4); /* the level */
    bytes_set(data, 0xf0, (uint64_t)TICKS_PER_SECOND, 8);
    bytes_set(data, 0x128, 0, 0);

    char *host = xformat("node%u", (unsigned)rank->rank / 2);
    add_string(data, 0xa0, "2025-04-14 12:53:58");
    add_string(data, 0xb0, "../bin/solver");
    add_string(data, 0xd0, host);
    free(host);

    bytes_set(data, 0x108, data->buffer.length, 8);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        bytes_add_padded(data, names[i], 64);

    bytes_set(data, 0x110, data->buffer.length, 8);
    add_function(data, 0, 10, 0.25, 0);
    add_function(data, 1, 10, 0.25, 0);
    add_function(data, 2, 100, in_wait, in_wait / 2);
    add_function(data, 0xfefefefe, 0, 0, 0);

    size_t totals = data->buffer.length;
    bytes_set(data, 0x120, totals, 8);
    bytes_add(data, (uint64_t)(10 * TICKS_PER_SECOND), 8);
    bytes_add(data, 900000, 8); /* kB of virtual memory */
    bytes_set(data, totals + 56, 0, 0);
    bytes_add_double(data, in_wait / 2);
    bytes_set(data, totals + 72, 120000, 8); /* kB of resident memory */
}

/* A zstd frame may hold its data as it is, in a "raw" block, which takes no library. */
static void add_frame(struct bytes *file, const struct buffer *data)
{
    enum { ONE_SEGMENT_WITH_32_BIT_SIZE = 0xa0, LAST_RAW_BLOCK = 1 };
    bytes_add(file, 0xfd2fb528, 4);
    bytes_add(file, ONE_SEGMENT_WITH_32_BIT_SIZE, 1);
    bytes_add(file, data->length, 4);
    bytes_add(file, data->length << 3 | LAST_RAW_BLOCK, 3);
    buffer_add_bytes(&file->buffer, data->data, data->length);
}

bool write_aps_rank(const struct aps_rank *rank, const char *path)
{
    struct bytes data = {0}, file = {0};
    add_statistics(&data, rank);
    if (rank->value)
        bytes_set(&data, rank->offset, rank->value, 4);
    bytes_set(&file, 0, 0x02800000, 4);
    bytes_set(&file, 8, 0x4e, 2);
    add_frame(&file, &data.buffer);
    bytes_set(&file, 4, file.buffer.length - 4, 4);
    free(data.buffer.data);
    return bytes_save(&file, path);
}
