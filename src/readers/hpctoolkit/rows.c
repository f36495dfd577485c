/* cct.db has a block for each context. A block's values are pairs of a profile and a double,
 * without the zeros, sorted by value id; its index says where each id's run starts. So one metric
 * of one context on all threads is a single read. */
#include "readers/hpctoolkit/rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SECTION_BLOCKS = 0, WHOLE_THREAD_CONTEXT = 0 };
enum { BLOCK_VALUES_AT = 8, BLOCK_ID_COUNT_AT = 16, BLOCK_INDEX_AT = 24, BLOCK_SIZE = 32 };
enum { VALUE_SIZE = 12, INDEX_ENTRY_SIZE = 10 };

/* A file up to this size has short rows, and is read at once rather than in many small pieces. */
enum { MOST_RESIDENT_BYTES = 16 << 20 };

/* hpcprof adds up doubles in another order than we subtract them. A difference below this share of
 * the larger side is rounding, and far below one sample. */
#define ROUNDING_SHARE 1e-11
/* Far above any count, and small enough that sums stay finite. */
#define LARGEST_VALUE 1e100

struct block {
    uint64_t values_at, value_count, index_at;
    uint16_t id_count;
};

struct context_values {
    struct database_file file;
    struct stat opened;
    struct extract resident; /* all of the file, or nothing */
    VEC(struct block) blocks;
    struct terms terms;
    size_t *first_term; /* by node, and one more */
    struct thread_columns columns;
    size_t node_count, location_count, users;
    size_t read_size; /* of the longest index or run */
};

struct metric_source {
    struct row_source source;
    struct context_values *values;
    uint16_t id;
    bool includes_calls;
};

/* Of a block's values. */
struct run {
    uint64_t first, count;
};

/* The range has been checked. Null on failure. */
static const unsigned char *fetch(const struct context_values *values, uint64_t offset, size_t size,
                                  unsigned char *room, struct error *error)
{
    if (values->resident.bytes)
        return values->resident.bytes + offset;
    return database_read(&values->file, room, size, offset, error) ? room : NULL;
}

static bool find_run(const struct context_values *values, const struct block *block, uint16_t id,
                     struct run *run, unsigned char *room, struct error *error)
{
    *run = (struct run){0};
    if (!block->id_count)
        return true;
    const unsigned char *entry =
        fetch(values, block->index_at, (size_t)block->id_count * INDEX_ENTRY_SIZE, room, error);
    if (!entry)
        return false;
    for (size_t left = block->id_count; left > 0; left--, entry += INDEX_ENTRY_SIZE) {
        if (little_endian(entry, 2) != id)
            continue;
        uint64_t first = little_endian(entry + 2, 8), end = block->value_count;
        if (left > 1)
            end = little_endian(entry + INDEX_ENTRY_SIZE + 2, 8);
        if (first > end || end > block->value_count ||
            end - first > values->columns.by_profile.count)
            return database_damaged(&values->file, "an index does not fit its values", error);
        *run = (struct run){first, end - first};
        break;
    }
    return true;
}

static bool add_run(const struct context_values *values, const struct block *block, struct run run,
                    double *sums, unsigned char *room, struct error *error)
{
    const unsigned char *pair = fetch(values, block->values_at + run.first * VALUE_SIZE,
                                      run.count * VALUE_SIZE, room, error);
    for (uint64_t i = 0; pair && i < run.count; i++, pair += VALUE_SIZE) {
        uint64_t profile = little_endian(pair, 4), bits = little_endian(pair + 4, 8);
        double value;
        memcpy(&value, &bits, sizeof value);
        if (profile >= values->columns.by_profile.count || !(fabs(value) < LARGEST_VALUE))
            return database_damaged(&values->file, "a value is no number, or of no thread", error);
        uint32_t location = values->columns.by_profile.items[profile];
        if (location != NO_ID)
            sums[location] += value;
    }
    return pair != NULL;
}

static bool is_unchanged(const struct context_values *values, struct error *error)
{
    struct stat now;
    if (values->resident.bytes ||
        (fstat(values->file.fd, &now) == 0 && now.st_size == values->opened.st_size &&
         now.st_mtime == values->opened.st_mtime))
        return true;
    return fail(error, "%s: the file has changed since it was opened; open it again",
                values->file.path);
}

/* Scratch holds the row to add, the row to subtract, and room to read into. */
static bool add_node(const struct row_source *source, uint32_t node, double *sums, void *scratch,
                     struct error *error)
{
    const struct metric_source *metric = (const struct metric_source *)source;
    const struct context_values *values = metric->values;
    size_t width = values->location_count;
    double *own = scratch, *inside = own + width;
    unsigned char *room = (unsigned char *)(inside + width);
    bool any = false;
    for (size_t i = values->first_term[node]; i < values->first_term[node + 1]; i++) {
        const struct term *term = &values->terms.list.items[i];
        if (term->kind == TERM_CALLEE && !metric->includes_calls)
            continue;
        const struct block *block = &values->blocks.items[term->context];
        struct run run;
        if (!find_run(values, block, metric->id, &run, room, error))
            return false;
        if (!run.count)
            continue;
        if (!any)
            memset(own, 0, 2 * width * sizeof *own);
        any = true;
        if (!add_run(values, block, run, term->kind == TERM_OWN ? own : inside, room, error))
            return false;
    }
    for (size_t i = 0; any && i < width; i++)
        if (fabs(own[i] - inside[i]) > ROUNDING_SHARE * fabs(own[i]))
            sums[i] += own[i] - inside[i];
    return is_unchanged(values, error);
}

static bool has_node(const struct row_source *source, uint32_t node)
{
    return node < ((const struct metric_source *)source)->values->node_count;
}

static void destroy_source(struct row_source *source)
{
    context_values_release(((struct metric_source *)source)->values);
    free(source);
}

struct row_source *context_values_rows(struct context_values *values, uint16_t id,
                                       bool includes_calls)
{
    struct metric_source *metric = xmalloc(sizeof *metric);
    *metric = (struct metric_source){
        .source = {.has = has_node,
                   .add = add_node,
                   .destroy = destroy_source,
                   .scratch_size = 2 * values->location_count * sizeof(double) + values->read_size},
        .values = values,
        .id = id,
        .includes_calls = includes_calls,
    };
    values->users++;
    return &metric->source;
}

bool context_values_measured(const struct context_values *values, uint16_t inclusive_id,
                             bool *measured, struct error *error)
{
    unsigned char *room = xmalloc(values->read_size);
    struct run run;
    bool ok = find_run(values, &values->blocks.items[WHOLE_THREAD_CONTEXT], inclusive_id, &run,
                       room, error);
    *measured = run.count > 0;
    free(room);
    return ok;
}

static bool fits_file(const struct database_file *file, uint64_t offset, uint64_t count,
                      uint64_t item_size)
{
    return !count || (offset <= file->size && count <= (file->size - offset) / item_size);
}

static bool read_blocks(struct context_values *values, struct error *error)
{
    const struct database_file *file = &values->file;
    struct extract section;
    if (!extract_section(&section, file, SECTION_BLOCKS, error)) {
        free(section.bytes);
        return false;
    }
    struct record_array blocks =
        extract_array(&section,
                      (struct record_array){extract_pointer(&section, section.start),
                                            extract_number(&section, section.start + 8, 4),
                                            extract_number(&section, section.start + 12, 1)},
                      BLOCK_SIZE);
    bool fits = blocks.count > WHOLE_THREAD_CONTEXT;
    values->read_size = values->columns.by_profile.count * VALUE_SIZE;
    for (uint64_t i = 0; fits && i < blocks.count; i++) {
        uint64_t at = record_at(blocks, i);
        struct block block = {
            .values_at = extract_pointer(&section, at + BLOCK_VALUES_AT),
            .value_count = extract_number(&section, at, 8),
            .index_at = extract_pointer(&section, at + BLOCK_INDEX_AT),
            .id_count = (uint16_t)extract_number(&section, at + BLOCK_ID_COUNT_AT, 2),
        };
        fits = fits_file(file, block.values_at, block.value_count, VALUE_SIZE) &&
               fits_file(file, block.index_at, block.id_count, INDEX_ENTRY_SIZE);
        if ((size_t)block.id_count * INDEX_ENTRY_SIZE > values->read_size)
            values->read_size = (size_t)block.id_count * INDEX_ENTRY_SIZE;
        vec_push(&values->blocks, block);
    }
    free(section.bytes);
    return fits || database_damaged(file, "a context's values lie outside the file", error);
}

static bool index_terms(struct context_values *values, struct error *error)
{
    values->first_term = xcalloc(values->node_count + 1, sizeof *values->first_term);
    for (size_t i = 0; i < values->terms.list.count; i++) {
        const struct term *term = &values->terms.list.items[i];
        if (term->context >= values->blocks.count)
            return database_damaged(&values->file, "it lacks contexts that meta.db has", error);
        values->first_term[term->node + 1]++;
    }
    for (size_t node = 0; node < values->node_count; node++)
        values->first_term[node + 1] += values->first_term[node];
    return true;
}

struct context_values *context_values_open(struct database_file *file, struct terms *terms,
                                           struct thread_columns *columns,
                                           const struct profile *profile, struct error *error)
{
    struct context_values *values = xmalloc(sizeof *values);
    *values = (struct context_values){.file = *file,
                                      .terms = *terms,
                                      .columns = *columns,
                                      .node_count = profile->nodes.count,
                                      .location_count = profile->locations.count,
                                      .users = 1};
    *file = (struct database_file){0};
    *terms = (struct terms){0};
    *columns = (struct thread_columns){0};
    fstat(values->file.fd, &values->opened);
    if (read_blocks(values, error) && index_terms(values, error) &&
        (values->file.size > MOST_RESIDENT_BYTES ||
         extract_file(&values->resident, &values->file, error)))
        return values;
    context_values_release(values);
    return NULL;
}

void context_values_release(struct context_values *values)
{
    if (!values || --values->users)
        return;
    database_close(&values->file);
    free(values->resident.bytes);
    free(values->blocks.items);
    free(values->terms.list.items);
    free(values->first_term);
    free(values->columns.by_profile.items);
    free(values);
}
