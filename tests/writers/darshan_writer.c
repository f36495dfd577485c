#include "darshan_writer.h"

#include "bytes.h"

#include "prentice/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MIB = 1 << 20, LUSTRE = IO_INTERFACE_COUNT, REGION_COUNT };

/* A module's slot in the header, its version, and the lengths of and indexes into its arrays. */
struct layout {
    unsigned slot, version;
    size_t counts, doubles;
    size_t reads, writes, bytes_read, bytes_written, sizes; /* sizes: 0 if there are none */
    size_t read_time, write_time, meta_time;
};

static const struct layout new_layouts[REGION_COUNT] = {
    [IO_POSIX] = {1, 4, 69, 17, 3, 4, 14, 15, 29, 8, 9, 10},
    [IO_MPI] = {2, 3, 51, 17, 2, 5, 14, 15, 19, 8, 9, 10},
    [IO_STDIO] = {9, 2, 14, 15, 2, 3, 7, 6, 0, 2, 1, 0},
    [LUSTRE] = {.slot = 8, .version = 2},
};

static const struct layout old_layouts[REGION_COUNT] = {
    [IO_POSIX] = {1, 3, 64, 17, 1, 2, 9, 10, 24, 8, 9, 10},
    [IO_MPI] = {2, 2, 51, 15, 2, 5, 14, 15, 19, 6, 7, 8},
    [IO_STDIO] = {7, 1, 13, 15, 1, 2, 6, 5, 0, 2, 1, 0},
    [LUSTRE] = {.slot = 6, .version = 1},
};

struct writer {
    const struct synthetic_darshan *log;
    struct bytes file;
    struct bytes waiting; /* for the next zlib stream */
    bool failed;
};

static void end_stream(struct writer *writer)
{
    struct buffer *waiting = &writer->waiting.buffer;
    if (waiting->length == 0)
        return;
    if (writer->log->unpacked) {
        buffer_add_bytes(&writer->file.buffer, waiting->data, waiting->length);
    } else {
        uLongf size = compressBound(waiting->length);
        Bytef *packed = xmalloc(size);
        writer->failed |= compress(packed, &size, (Bytef *)waiting->data, waiting->length) != Z_OK;
        buffer_add_bytes(&writer->file.buffer, packed, size);
        free(packed);
    }
    buffer_clear(waiting);
}

static void end_region(struct writer *writer, size_t start, size_t extent_at)
{
    end_stream(writer);
    bytes_set(&writer->file, extent_at, start, 8);
    bytes_set(&writer->file, extent_at + 8, writer->file.buffer.length - start, 8);
}

static void add_job(struct writer *writer)
{
    const uint64_t start = 1744635238;
    struct bytes *job = &writer->waiting;
    bytes_add(job, 1000, 8); /* the user */
    bytes_add(job, start, 8);
    if (writer->log->old) {
        bytes_add(job, start + 99, 8); /* the last of the 100 seconds */
    } else {
        bytes_add(job, 500, 8);
        bytes_add(job, start + 100, 8);
        bytes_add(job, 500, 8);
    }
    bytes_add(job, writer->log->ranks, 8);
    bytes_add(job, 4711, 8);
    bytes_add_padded(job, "lib_ver=0.0-synthetic\n", 1024);
    buffer_add(&job->buffer, "./solver -n 5\nlustre\t/scratch");
    end_stream(writer);
}

static uint64_t id_of(const struct synthetic_io *io)
{
    return crc32(0, (const Bytef *)io->path, (uInt)strlen(io->path)) << 32 | strlen(io->path);
}

static void add_names(struct writer *writer)
{
    struct map seen = {0};
    for (size_t i = 0; i < writer->log->record_count; i++) {
        struct synthetic_io io = writer->log->record(writer->log, i);
        if (map_get(&seen, id_of(&io)) != NO_ID)
            continue;
        map_put(&seen, id_of(&io), 0);
        bytes_add(&writer->waiting, id_of(&io), 8);
        bytes_add_padded(&writer->waiting, io.path, strlen(io.path) + 1);
    }
    map_free(&seen);
}

static size_t size_bin(uint64_t size)
{
    static const uint64_t ends[] = {100,     1 << 10,  10 << 10,  100 << 10, MIB,
                                    4 << 20, 10 << 20, 100 << 20, 1 << 30};
    size_t bin = 0;
    while (bin < COUNT_OF(ends) && size > ends[bin])
        bin++;
    return bin;
}

static void add_counters(struct bytes *out, const struct layout *layout,
                         const struct synthetic_io *io)
{
    uint64_t counts[69] = {io->opens};
    double doubles[17] = {0};
    counts[layout->reads] = io->reads;
    counts[layout->writes] = io->writes;
    counts[layout->bytes_read] = io->reads * io->read_size;
    counts[layout->bytes_written] = io->writes * io->write_size;
    if (layout->sizes) {
        counts[layout->sizes + size_bin(io->read_size)] = io->reads;
        counts[layout->sizes + 10 + size_bin(io->write_size)] = io->writes;
    }
    counts[layout->counts - 4] = io->fastest.rank;
    counts[layout->counts - 3] = io->fastest.bytes;
    counts[layout->counts - 2] = io->slowest.rank;
    counts[layout->counts - 1] = io->slowest.bytes;
    doubles[layout->read_time] = io->read_time;
    doubles[layout->write_time] = io->write_time;
    doubles[layout->meta_time] = io->meta_time;
    doubles[layout->doubles - 4] = io->fastest.seconds;
    doubles[layout->doubles - 3] = io->slowest.seconds;
    for (size_t i = 0; i < layout->counts; i++)
        bytes_add(out, counts[i], 8);
    for (size_t i = 0; i < layout->doubles; i++)
        bytes_add_double(out, doubles[i]);
}

static void add_stripes(struct bytes *out, const struct layout *layout, uint64_t stripe_count)
{
    if (layout->version == 1) {
        bytes_add_padded(out, "", 24);
    } else {
        bytes_add(out, 1, 8); /* component */
        bytes_add(out, stripe_count, 8);
    }
    bytes_add(out, MIB, 8);
    bytes_add(out, stripe_count, 8);
    if (layout->version == 2)
        bytes_add_padded(out, "", 56); /* the rest of the component */
    for (uint64_t target = 0; target < stripe_count; target++)
        bytes_add(out, target, 8);
}

/* As in a real log, each rank's records are a zlib stream of their own. */
static void add_module(struct writer *writer, unsigned module, const struct layout *layout)
{
    int64_t rank = -1;
    for (size_t i = 0; i < writer->log->record_count; i++) {
        struct synthetic_io io = writer->log->record(writer->log, i);
        if (module == LUSTRE ? io.stripe_count == 0 : io.interface != module)
            continue;
        if (io.rank != rank)
            end_stream(writer);
        rank = io.rank;
        bytes_add(&writer->waiting, id_of(&io), 8);
        bytes_add(&writer->waiting, (uint64_t)io.rank, 8);
        if (module == LUSTRE)
            add_stripes(&writer->waiting, layout, io.stripe_count);
        else
            add_counters(&writer->waiting, layout, &io);
    }
}

bool write_darshan(const struct synthetic_darshan *log, const char *path)
{
    struct writer writer = {
        .log = log, .file.big_endian = log->big_endian, .waiting.big_endian = log->big_endian};
    struct bytes *file = &writer.file;
    const struct layout *layouts = log->old ? old_layouts : new_layouts;
    size_t slots = log->old ? 16 : 64, flag_bytes = log->old ? 4 : 8;
    size_t names_at = 16 + 2 * flag_bytes, modules_at = names_at + 16;
    size_t versions_at = modules_at + 16 * slots;
    bytes_add_padded(file, log->old ? "3.10" : "3.41", 8);
    bytes_add(file, 6567223, 8);
    bytes_add(file, log->unpacked ? 2 : 0, 1);
    if (log->posix_is_incomplete)
        bytes_set(file, 16 + flag_bytes, 1U << layouts[IO_POSIX].slot, flag_bytes);
    bytes_set(file, versions_at + 4 * slots, 0, 0);

    add_job(&writer);
    size_t start = file->buffer.length;
    add_names(&writer);
    end_region(&writer, start, names_at);
    for (unsigned module = 0; module < REGION_COUNT; module++) {
        size_t slot = layouts[module].slot;
        start = file->buffer.length;
        add_module(&writer, module, &layouts[module]);
        end_region(&writer, start, modules_at + 16 * slot);
        bytes_set(file, versions_at + 4 * slot, layouts[module].version, 4);
    }
    free(writer.waiting.buffer.data);
    return bytes_save(file, path) && !writer.failed;
}

static const struct synthetic_io small_job[] = {
    {IO_MPI, "/scratch/out.h5", -1, .opens = 4, .writes = 40, .write_size = MIB, .write_time = 38,
     .meta_time = 2, .fastest = {2, 10 << 20, 9}, .slowest = {0, 10 << 20, 12}},
    {IO_POSIX, "/scratch/out.h5", -1, .opens = 4, .writes = 10, .write_size = 4 << 20,
     .write_time = 11, .meta_time = 1, .stripe_count = 1, .fastest = {3, 0, 0.25},
     .slowest = {0, 40 << 20, 11.25}},
    {IO_POSIX, "/scratch/in.dat", 1, .opens = 1, .reads = 1000, .read_size = 64, .read_time = 1,
     .stripe_count = 4},
    {IO_POSIX, "/scratch/in.dat", 2, .opens = 1, .reads = 3000, .read_size = 64, .read_time = 2.5,
     .meta_time = 0.5, .stripe_count = 4},
    {IO_STDIO, "<STDOUT>", 0, .opens = 1, .writes = 8, .write_size = 50, .write_time = 0.5},
};

static struct synthetic_io small_job_record(const struct synthetic_darshan *log, size_t index)
{
    (void)log;
    return small_job[index];
}

struct synthetic_darshan darshan_small_job(void)
{
    return (struct synthetic_darshan){
        .ranks = 4, .record_count = COUNT_OF(small_job), .record = small_job_record};
}

static struct synthetic_io large_job_record(const struct synthetic_darshan *log, size_t index)
{
    struct synthetic_io io = {IO_POSIX, "/scratch/mesh", (int64_t)(index / 2), .opens = 1};
    if (index % 2 == 0) {
        io.reads = 16;
        io.read_size = MIB;
        io.read_time = 1;
        io.stripe_count = 8;
    } else {
        snprintf(io.path, sizeof io.path, "/scratch/part.%zu", index / 2);
        io.writes = 64;
        io.write_size = MIB;
        io.write_time = index + 1 == log->record_count ? 6 : 2;
        io.stripe_count = 1;
    }
    return io;
}

struct synthetic_darshan darshan_large_job(uint32_t ranks)
{
    return (struct synthetic_darshan){
        .ranks = ranks, .record_count = 2 * (size_t)ranks, .record = large_job_record};
}
