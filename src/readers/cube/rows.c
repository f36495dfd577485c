/* A row's number is not its cnode's id, but a place in a walk of the call tree. EXCLUSIVE metrics
 * use pre-order. INCLUSIVE ones number a root and then, for each cnode in pre-order, all of its
 * children together. The index lists the numbers of the rows that are stored; the rest are 0. */
#include "readers/cube/rows.h"

#include "prentice/file.h"
#include "readers/cube/stored_rows.h"
#include "readers/cube/tasks.h"

#include <stdlib.h>
#include <string.h>

#define INDEX_MAGIC "CUBEX.INDEX"

enum { ORDER_AT = 11, FORM_AT = 17, ROW_COUNT_AT = 18, ROW_NUMBERS_AT = 22 };
enum { FORM_SPARSE = 1, FORM_DENSE = 3 };

/* A cnode, by its place in pre-order. */
struct cube_path {
    uint32_t row, first_child_row, child_count; /* under INCLUSIVE numbering */
    uint32_t next_of_node;                      /* the next cnode with the same node, or NO_ID */
};

struct cube_file {
    struct cube_archive_file archive;
    size_t users, columns, path_count;
    struct cube_path *paths;
    uint32_t *first_of_node;      /* there are no more nodes than cnodes */
    uint32_t *location_of_column; /* null if each column is the location of that number */
    uint32_t first_task_stub;     /* the stubs are chained like the cnodes of a node */
    uint32_t node_above_tasks;    /* which takes their values (tasks.h), or NO_ID */
};

struct stored_row {
    uint32_t number, slot;
};

struct cube_rows {
    struct row_source source;
    struct cube_file *file;
    struct stored_rows data;
    bool inclusive, adds_task_stubs;
    struct stored_row *stored; /* by number; null if the rows from 0 on are stored, in order */
};

static void number_rows(struct cube_file *file, const struct anchor *anchor)
{
    struct cube_path *paths = file->paths;
    for (size_t i = 0; i < file->path_count; i++) {
        uint32_t parent = anchor->cnodes.items[i].parent;
        if (parent != NO_ID)
            paths[i].row = paths[parent].child_count++;
    }
    uint32_t next = 0;
    for (size_t i = 0; i < file->path_count; i++) {
        uint32_t parent = anchor->cnodes.items[i].parent;
        paths[i].row += parent == NO_ID ? next++ : paths[parent].first_child_row;
        paths[i].first_child_row = next;
        next += paths[i].child_count;
    }
}

static bool is_identity(const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (numbers[i] != i)
            return false;
    return true;
}

static uint32_t find_node_above_tasks(const struct anchor *anchor, const uint32_t *nodes)
{
    uint32_t tasks = cube_find_tasks(anchor);
    if (tasks == NO_ID || anchor->cnodes.items[tasks].parent == NO_ID)
        return NO_ID;
    return nodes[anchor->cnodes.items[tasks].parent];
}

struct cube_file *cube_file_new(int fd, const char *name, const struct anchor *anchor,
                                const uint32_t *nodes, uint32_t *location_of_column)
{
    size_t count = anchor->cnodes.count;
    struct cube_file *file = xmalloc(sizeof *file);
    *file = (struct cube_file){
        .users = 1,
        .columns = anchor->locations.count,
        .path_count = count,
        .paths = xcalloc(count, sizeof *file->paths),
        .first_of_node = xcalloc(count, sizeof *file->first_of_node),
        .first_task_stub = NO_ID,
        .node_above_tasks = find_node_above_tasks(anchor, nodes),
    };
    if (is_identity(location_of_column, file->columns))
        free(location_of_column);
    else
        file->location_of_column = location_of_column;
    cube_archive_file_init(&file->archive, fd, name);
    number_rows(file, anchor);
    memset(file->first_of_node, 0xff, count * sizeof *file->first_of_node);
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        uint32_t *first =
            nodes[i] == NO_ID ? &file->first_task_stub : &file->first_of_node[nodes[i]];
        file->paths[i].next_of_node = *first;
        *first = i;
    }
    return file;
}

void cube_file_release(struct cube_file *file)
{
    if (--file->users)
        return;
    cube_archive_file_close(&file->archive);
    free(file->paths);
    free(file->first_of_node);
    free(file->location_of_column);
    free(file);
}

/* The stored rows among some consecutive numbers, as places in `stored`. */
struct row_range {
    size_t first, end;
};

static size_t first_stored_from(const struct cube_rows *rows, size_t number)
{
    if (!rows->stored)
        return number < rows->data.count ? number : rows->data.count;
    size_t low = 0, high = rows->data.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rows->stored[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct row_range stored_among(const struct cube_rows *rows, size_t number, size_t count)
{
    return (struct row_range){first_stored_from(rows, number),
                              first_stored_from(rows, number + count)};
}

static bool is_empty(struct row_range range)
{
    return range.first == range.end;
}

static struct row_range own_row(const struct cube_rows *rows, uint32_t path)
{
    return stored_among(rows, rows->inclusive ? rows->file->paths[path].row : path, 1);
}

/* The rows to subtract. A minimum or maximum cannot be taken apart. */
static struct row_range child_rows(const struct cube_rows *rows, uint32_t path)
{
    const struct cube_path *parent = &rows->file->paths[path];
    if (!rows->inclusive || rows->data.type->combine != COMBINE_SUM)
        return (struct row_range){0, 0};
    return stored_among(rows, parent->first_child_row, parent->child_count);
}

static bool add_range(const struct cube_rows *rows, struct row_range range, double *sums,
                      const struct row_access *access, struct error *error)
{
    for (size_t i = range.first; i < range.end; i++)
        if (!stored_rows_add(&rows->data, rows->stored ? rows->stored[i].slot : i, sums, access,
                             error))
            return false;
    return true;
}

/* Scratch holds a row as it is stored, and then these rows of doubles. */
enum scratch_row { ROW_OF_TOTALS, ROW_OF_CHILDREN, ROW_BY_COLUMN, SCRATCH_ROWS };

static size_t scratch_offset(const struct cube_rows *rows, enum scratch_row which)
{
    size_t stored_words = rows->data.row_size / sizeof(double) + 1;
    return stored_words + which * rows->file->columns;
}

/* Its wanted columns are 0. */
static double *fresh_scratch_row(const struct cube_rows *rows, const struct row_access *access,
                                 enum scratch_row which)
{
    double *row = (double *)access->scratch + scratch_offset(rows, which);
    memset(row + access->wanted.first, 0, span_size(access->wanted) * sizeof *row);
    return row;
}

static bool add_path(const struct cube_rows *rows, uint32_t path, double *sums,
                     struct row_access *access, struct error *error)
{
    struct row_range own = own_row(rows, path), below = child_rows(rows, path);
    if (!is_empty(own) || !is_empty(below))
        access->changed = span_around(access->changed, access->wanted);
    if (is_empty(below))
        return add_range(rows, own, sums, access, error);
    double *totals = fresh_scratch_row(rows, access, ROW_OF_TOTALS);
    double *children = fresh_scratch_row(rows, access, ROW_OF_CHILDREN);
    if (!add_range(rows, own, totals, access, error) ||
        !add_range(rows, below, children, access, error))
        return false;
    size_t first = access->wanted.first;
    add_differences(rows->data.type, totals + first, children + first, sums + first,
                    span_size(access->wanted));
    return true;
}

static uint32_t first_path(const struct cube_file *file, uint32_t node)
{
    return node < file->path_count ? file->first_of_node[node] : NO_ID;
}

static bool add_paths(const struct cube_rows *rows, uint32_t first, double *sums,
                      struct row_access *access, struct error *error)
{
    for (uint32_t at = first; at != NO_ID; at = rows->file->paths[at].next_of_node)
        if (!add_path(rows, at, sums, access, error))
            return false;
    return true;
}

/* Adds the node's value in each wanted column of the file. */
static bool add_columns(const struct cube_rows *rows, uint32_t node, double *sums,
                        struct row_access *access, struct error *error)
{
    const struct cube_file *file = rows->file;
    bool with_stubs = rows->adds_task_stubs && node == file->node_above_tasks;
    return add_paths(rows, first_path(file, node), sums, access, error) &&
           (!with_stubs || add_paths(rows, file->first_task_stub, sums, access, error));
}

/* The extreme of the node's cnodes and of a location's columns is found apart, and then added. */
static bool add_by_location(const struct cube_rows *rows, uint32_t node, double *sums,
                            struct row_access *access, struct error *error)
{
    const struct cube_file *file = rows->file;
    struct row_access all_columns = *access;
    all_columns.wanted = (struct index_span){0, (uint32_t)file->columns};
    double *by_column = fresh_scratch_row(rows, &all_columns, ROW_BY_COLUMN);
    if (!add_columns(rows, node, by_column, &all_columns, error))
        return false;
    double *by_location = fresh_scratch_row(rows, &all_columns, ROW_OF_TOTALS);
    struct index_span locations = {0, 0};
    for (uint32_t column = 0; column < file->columns; column++) {
        uint32_t location = file->location_of_column ? file->location_of_column[column] : column;
        combine_value(rows->data.type, &by_location[location], by_column[column]);
        if (location >= locations.end)
            locations.end = location + 1;
    }
    locations = span_overlap(locations, access->wanted);
    for (size_t location = locations.first; location < locations.end; location++)
        sums[location] += by_location[location];
    access->changed = span_around(access->changed, locations);
    return true;
}

static bool add_within(const struct row_source *source, uint32_t node, double *sums,
                       struct row_access *access, struct error *error)
{
    const struct cube_rows *rows = (const struct cube_rows *)source;
    if (rows->data.type->combine != COMBINE_SUM || rows->file->location_of_column)
        return add_by_location(rows, node, sums, access, error);
    struct row_access columns = *access;
    columns.wanted =
        span_overlap(access->wanted, (struct index_span){0, (uint32_t)rows->file->columns});
    bool done = add_columns(rows, node, sums, &columns, error);
    access->changed = columns.changed;
    return done;
}

static bool add_node(const struct row_source *source, uint32_t node, double *sums, void *scratch,
                     struct error *error)
{
    struct row_access access = {.wanted = {0, UINT32_MAX}, .scratch = scratch};
    return add_within(source, node, sums, &access, error);
}

/* A row that is not stored is 0, not unknown. */
static bool has_node(const struct row_source *source, uint32_t node)
{
    return first_path(((const struct cube_rows *)source)->file, node) != NO_ID;
}

static void destroy_rows(struct row_source *source)
{
    struct cube_rows *rows = (struct cube_rows *)source;
    stored_rows_close(&rows->data);
    cube_file_release(rows->file);
    free(rows->stored);
    free(rows);
}

static int compare_stored(const void *a, const void *b, void *unused)
{
    (void)unused;
    uint32_t first = ((const struct stored_row *)a)->number;
    uint32_t second = ((const struct stored_row *)b)->number;
    return (first > second) - (first < second);
}

/* This and the next return what is wrong, or null. */
static const char *read_row_numbers(struct cube_rows *rows, const struct tar_member *index)
{
    size_t count = rows->data.count, width = sizeof(uint32_t);
    if (count > rows->file->path_count || index->size != ROW_NUMBERS_AT + count * width)
        return "its index has the wrong size";
    unsigned char *bytes = xcalloc(count, width);
    bool valid =
        file_read_at(rows->file->archive.fd, bytes, count * width, index->offset + ROW_NUMBERS_AT);
    rows->stored = xcalloc(count, sizeof *rows->stored);
    for (uint32_t i = 0; i < count; i++)
        rows->stored[i] = (struct stored_row){
            (uint32_t)load_unsigned(bytes + i * width, width, rows->data.swapped), i};
    free(bytes);
    sort_items(rows->stored, count, sizeof *rows->stored, compare_stored, NULL);
    for (size_t i = 0; i < count && valid; i++)
        valid = rows->stored[i].number < rows->file->path_count &&
                (!i || rows->stored[i].number != rows->stored[i - 1].number);
    return valid ? NULL : "its index does not fit the call tree";
}

static const char *read_index(struct cube_rows *rows, const struct tar_member *index)
{
    unsigned char head[ROW_NUMBERS_AT] = {0};
    size_t size = index->size < sizeof head ? index->size : sizeof head;
    if (size < ROW_COUNT_AT || !file_read_at(rows->file->archive.fd, head, size, index->offset) ||
        memcmp(head, INDEX_MAGIC, strlen(INDEX_MAGIC)) != 0)
        return "its index is not a Cube index";
    rows->data.swapped = load_unsigned(head + ORDER_AT, 4, false) != 1;
    if (load_unsigned(head + ORDER_AT, 4, rows->data.swapped) != 1)
        return "its index has no valid byte order";
    if (head[FORM_AT] == FORM_DENSE) {
        rows->data.count = rows->file->path_count;
        return NULL;
    }
    if (head[FORM_AT] != FORM_SPARSE)
        return "its index is of an unknown kind";
    if (index->size == ROW_COUNT_AT)
        return NULL;
    rows->data.count = load_unsigned(head + ROW_COUNT_AT, 4, rows->data.swapped);
    return read_row_numbers(rows, index);
}

struct row_source *cube_rows_open(struct cube_file *file, const struct stored_metric *metric,
                                  const char **problem)
{
    struct cube_rows *rows = xmalloc(sizeof *rows);
    *rows = (struct cube_rows){
        .source = {.has = has_node,
                   .add = add_node,
                   .add_within = add_within,
                   .destroy = destroy_rows},
        .file = file,
        .data = {.file = &file->archive,
                 .metric = metric->name,
                 .type = metric->type,
                 .columns = file->columns},
        .inclusive = metric->inclusive,
        .adds_task_stubs = !metric->is_visits && metric->type->combine == COMBINE_SUM,
    };
    file->users++;
    *problem = metric->index ? read_index(rows, metric->index) : NULL;
    if (metric->data && !metric->index)
        *problem = "its index is missing";
    else if (!*problem)
        *problem = stored_rows_open(&rows->data, metric->data);
    if (*problem) {
        destroy_rows(&rows->source);
        return NULL;
    }
    rows->source.scratch_size = scratch_offset(rows, SCRATCH_ROWS) * sizeof(double);
    rows->source.read_ahead_size = stored_rows_read_ahead_size(&rows->data);
    return &rows->source;
}
