/* A record is a file's id, a rank, an array of 64-bit counts and an array of doubles, without
 * padding. Each version of a module has its own order of those. */
#include "records.h"

#include "prentice/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = 8, HEAD_BYTES = 2 * WORD }; /* the head is the id and the rank */
enum { MOST_WORDS = 69 };                 /* in one array of the layouts below */
enum { LONGEST_NAME = 64 << 10 };         /* Linux allows paths of 4 KiB */
enum { ABSENT = -1 };

/* The lengths of the two arrays, and indexes into them. In every layout the counts start with the
 * opens, and end with the fastest rank, its bytes, the slowest rank and its bytes. The doubles end
 * with the times of those two ranks and two variances. */
struct layout {
    enum darshan_module module;
    uint32_t version;
    int counts, doubles;
    int reads; /* the writes come next */
    int bytes_read, bytes_written;
    int sizes; /* the bins of reads, then those of writes */
    int read_time, write_time, meta_time;
};

static const struct layout layouts[] = {
    {MODULE_POSIX, 1, 68, 15, 1, 13, 14, 28, 6, 7, 8},
    {MODULE_POSIX, 2, 64, 15, 1, 9, 10, 24, 6, 7, 8},
    {MODULE_POSIX, 3, 64, 17, 1, 9, 10, 24, 8, 9, 10},
    {MODULE_POSIX, 4, 69, 17, 3, 14, 15, 29, 8, 9, 10},
    {MODULE_MPI_IO, 1, 51, 15, 2, 14, 15, 19, 6, 7, 8},
    {MODULE_MPI_IO, 2, 51, 15, 2, 14, 15, 19, 6, 7, 8},
    {MODULE_MPI_IO, 3, 51, 17, 2, 14, 15, 19, 8, 9, 10},
    {MODULE_STDIO, 1, 13, 15, 1, 6, 5, ABSENT, 2, 1, 0},
    {MODULE_STDIO, 2, 14, 15, 2, 7, 6, ABSENT, 2, 1, 0},
};

/* After its independent opens MPI-IO counts the collective ones. After its independent reads and
 * writes come three more such pairs: collective, split collective and non-blocking. */
enum { COLLECTIVE_OPENS = 1, COLLECTIVE_READS = 4, SPLIT_READS = 6, NONBLOCKING_READS = 8 };

/* POSIX 1 also held streams, which have this count of fopen calls. Darshan's tools drop them. */
enum { POSIX_1_STREAM_OPENS = 6 };

static bool read_name(const struct log_file *file, struct region *region, bool with_length,
                      struct buffer *name)
{
    unsigned char length[sizeof(uint32_t)];
    if (with_length && !region_read(region, length, sizeof length))
        return false;
    buffer_clear(name);
    while (!with_length || name->length < log_u32(file, length)) {
        char byte;
        if (!region_read(region, &byte, 1))
            return false;
        if (!with_length && byte == '\0')
            break;
        if (name->length == LONGEST_NAME)
            return region_damaged(region);
        buffer_add_char(name, byte);
    }
    return true;
}

void read_file_names(struct file_names *names, const struct log_file *file, struct region *region,
                     bool with_lengths)
{
    struct buffer name = {0};
    unsigned char id[WORD];
    while (!region_at_end(region) && region_read(region, id, sizeof id) &&
           read_name(file, region, with_lengths, &name)) {
        if (!*buffer_text(&name) || map_get(&names->index_by_id, log_u64(file, id)) != NO_ID)
            continue;
        map_put(&names->index_by_id, log_u64(file, id), (uint32_t)names->paths.count);
        vec_push(&names->paths, arena_strdup(&names->arena, buffer_text(&name)));
    }
    free(name.data);
}

void file_names_free(struct file_names *names)
{
    map_free(&names->index_by_id);
    free(names->paths.items);
    arena_free(&names->arena);
}

struct record_head {
    const char *path; /* points to `id_text` if the log has no name for the file */
    int32_t rank;
    char id_text[24];
};

static bool read_head(const struct module_reading *module, struct record_head *head)
{
    unsigned char bytes[HEAD_BYTES];
    if (!region_read(module->region, bytes, sizeof bytes))
        return false;
    uint64_t id = log_u64(module->file, bytes);
    int64_t rank = (int64_t)log_u64(module->file, bytes + WORD);
    if (rank < SHARED_RECORD || rank >= module->emitter->ranks) {
        region_damaged(module->region);
        return false;
    }
    head->rank = (int32_t)rank;
    uint32_t index = map_get(&module->names->index_by_id, id);
    if (index == NO_ID) {
        snprintf(head->id_text, sizeof head->id_text, "%" PRIu64, id);
        head->path = head->id_text;
    } else {
        head->path = module->names->paths.items[index];
    }
    return true;
}

/* Reads an array of counts, of at most MOST_WORDS. */
static bool read_counts(const struct module_reading *module, double *counts, int length)
{
    unsigned char bytes[MOST_WORDS][WORD];
    if (!region_read(module->region, bytes, (size_t)length * WORD))
        return false;
    for (int i = 0; i < length; i++)
        counts[i] = (double)(int64_t)log_u64(module->file, bytes[i]);
    return true;
}

static bool read_doubles(const struct module_reading *module, double *doubles, int length)
{
    unsigned char bytes[MOST_WORDS][WORD];
    if (!region_read(module->region, bytes, (size_t)length * WORD))
        return false;
    for (int i = 0; i < length; i++)
        doubles[i] = log_double(module->file, bytes[i]);
    return true;
}

static double reads_and_writes(const double *counts, int reads)
{
    return counts[reads] + counts[reads + 1];
}

static void fill_record(struct darshan_record *record, const struct layout *layout,
                        const double *counts, const double *doubles)
{
    record->opens = counts[0];
    record->accesses = reads_and_writes(counts, layout->reads);
    if (layout->module == MODULE_MPI_IO) {
        record->opens += counts[COLLECTIVE_OPENS];
        record->collective_accesses =
            reads_and_writes(counts, COLLECTIVE_READS) + reads_and_writes(counts, SPLIT_READS);
        record->accesses +=
            record->collective_accesses + reads_and_writes(counts, NONBLOCKING_READS);
    }
    record->bytes_read = counts[layout->bytes_read];
    record->bytes_written = counts[layout->bytes_written];
    for (int bin = 0; layout->sizes != ABSENT && bin < SIZE_BINS; bin++) {
        record->reads_by_size[bin] = counts[layout->sizes + bin];
        record->writes_by_size[bin] = counts[layout->sizes + SIZE_BINS + bin];
    }
    record->read_time = doubles[layout->read_time];
    record->write_time = doubles[layout->write_time];
    record->meta_time = doubles[layout->meta_time];
    const double *ranks = counts + layout->counts - 4, *times = doubles + layout->doubles - 4;
    record->fastest = (struct darshan_rank_time){ranks[0], times[0], ranks[1]};
    record->slowest = (struct darshan_rank_time){ranks[2], times[1], ranks[3]};
}

static void read_io_record(const struct module_reading *module, const struct layout *layout,
                           const struct record_head *head)
{
    double counts[MOST_WORDS] = {0}, doubles[MOST_WORDS] = {0};
    if (!read_counts(module, counts, layout->counts) ||
        !read_doubles(module, doubles, layout->doubles))
        return;
    if (layout->module == MODULE_POSIX && layout->version == 1 && counts[POSIX_1_STREAM_OPENS] > 0)
        return;
    struct darshan_record record = darshan_blank_record(layout->module, head->rank);
    record.path = head->path;
    fill_record(&record, layout, counts, doubles);
    darshan_emit_record(module->emitter, &record);
}

/* A Lustre record ends with the storage target of each stripe. */
static void skip_targets(const struct module_reading *module, double stripes)
{
    if (stripes < 0 || stripes > UINT32_MAX)
        region_damaged(module->region);
    else
        region_read(module->region, NULL, (uint64_t)stripes * WORD);
}

static void read_lustre_1_record(const struct module_reading *module, const char *path)
{
    enum { STRIPE_SIZE = 3, STRIPE_COUNT = 4, COUNTS = 5 };
    double counts[COUNTS];
    if (!read_counts(module, counts, COUNTS))
        return;
    darshan_emit_stripes(module->emitter, path, 0, counts[STRIPE_SIZE], counts[STRIPE_COUNT]);
    skip_targets(module, counts[STRIPE_COUNT]);
}

/* The numbers of components and of stripes, then the components. */
static void read_lustre_2_record(const struct module_reading *module, const char *path)
{
    enum { COMPONENTS, STRIPES, LENGTHS };
    enum { STRIPE_SIZE = 0, STRIPE_COUNT = 1, COMPONENT_WORDS = 9 };
    double lengths[LENGTHS], component[COMPONENT_WORDS];
    if (!read_counts(module, lengths, LENGTHS))
        return;
    if (lengths[COMPONENTS] < 0 || lengths[COMPONENTS] > UINT16_MAX) {
        region_damaged(module->region);
        return;
    }
    bool in_use = true; /* a size of -1 ends the components that are */
    for (uint32_t i = 0; i < lengths[COMPONENTS] && read_counts(module, component, COMPONENT_WORDS);
         i++) {
        in_use = in_use && component[STRIPE_SIZE] >= 0;
        if (in_use)
            darshan_emit_stripes(module->emitter, path, i, component[STRIPE_SIZE],
                                 component[STRIPE_COUNT]);
    }
    skip_targets(module, lengths[STRIPES]);
}

static const struct layout *find_layout(enum darshan_module module, uint32_t version)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].module == module && layouts[i].version == version)
            return &layouts[i];
    return NULL;
}

bool is_known_module_version(enum darshan_module module, uint32_t version)
{
    if (module == MODULE_LUSTRE)
        return version == 1 || version == 2;
    return find_layout(module, version) != NULL;
}

void read_module_records(const struct module_reading *module)
{
    const struct layout *layout = find_layout(module->module, module->version);
    struct record_head head;
    while (!region_at_end(module->region) && !profile_failed(module->emitter->profile) &&
           read_head(module, &head)) {
        if (layout)
            read_io_record(module, layout, &head);
        else if (module->version == 1)
            read_lustre_1_record(module, head.path);
        else
            read_lustre_2_record(module, head.path);
    }
}
