/* A row's number is not its cnode's id, but a place in a walk of the call tree. EXCLUSIVE metrics
 * use pre-order. INCLUSIVE ones number a root and then, for each cnode in pre-order, all of its
 * children together. The index lists the numbers of the rows that are stored; the rest are 0. */
#include "readers/cube/rows.h"

#include "prentice/file.h"
#include "readers/cube/tasks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define INDEX_MAGIC "CUBEX.INDEX"
#define PLAIN_MAGIC "CUBEX.DATA"
#define COMPRESSED_MAGIC "ZCUBEX.DATA"

enum { ORDER_AT = 11, FORM_AT = 17, ROW_COUNT_AT = 18, ROW_NUMBERS_AT = 22 };
enum { FORM_SPARSE = 1, FORM_DENSE = 3 };
enum { STREAM_COUNT_AT = 11, STREAM_TABLE_AT = 19, STREAM_ENTRY_SIZE = 24 };

/* A cnode, by its place in pre-order. */
struct cube_path {
    uint32_t row, first_child_row, child_count; /* under INCLUSIVE numbering */
    uint32_t next_of_node;                      /* the next cnode with the same node, or NO_ID */
};

struct cube_file {
    int fd;
    char *name;
    struct stat opened;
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
    const char *name;
    const struct value_type *type;
    bool inclusive, swapped, compressed;
    bool adds_task_stubs;
    struct stored_row *stored; /* by number; null if every row is stored, in order */
    size_t stored_count, row_size;
    uint64_t table_at, rows_at, end_at;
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
        .fd = fd,
        .name = xstrdup(name),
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
    fstat(fd, &file->opened);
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
    close(file->fd);
    free(file->name);
    free(file->paths);
    free(file->first_of_node);
    free(file->location_of_column);
    free(file);
}

static bool is_unchanged(const struct cube_file *file, struct error *error)
{
    struct stat now;
    if (fstat(file->fd, &now) != 0)
        return fail(error, "%s: %s", file->name, strerror(errno));
    if (now.st_size == file->opened.st_size && now.st_mtim.tv_sec == file->opened.st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == file->opened.st_mtim.tv_nsec)
        return true;
    return fail(error, "%s: the file has changed since it was opened; open it again", file->name);
}

static bool damaged(const struct cube_rows *rows, const char *what, struct error *error)
{
    return is_unchanged(rows->file, error) &&
           fail(error, "%s: damaged: the metric %s has %s", rows->file->name, rows->name, what);
}

static bool read_bytes(const struct cube_rows *rows, void *bytes, size_t size, uint64_t offset,
                       struct error *error)
{
    if (file_read_at(rows->file->fd, bytes, size, offset))
        return true;
    return errno ? fail(error, "%s: %s", rows->file->name, strerror(errno))
                 : damaged(rows, "rows beyond the end of the file", error);
}

/* The stored rows among some consecutive numbers, as places in `stored`. */
struct row_range {
    size_t first, end;
};

static size_t first_stored_from(const struct cube_rows *rows, size_t number)
{
    if (!rows->stored)
        return number < rows->stored_count ? number : rows->stored_count;
    size_t low = 0, high = rows->stored_count;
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
    if (!rows->inclusive || rows->type->combine != COMBINE_SUM)
        return (struct row_range){0, 0};
    return stored_among(rows, parent->first_child_row, parent->child_count);
}

static size_t longest_stream(const struct cube_rows *rows)
{
    return rows->compressed ? compressBound(rows->row_size) + rows->row_size / 8 : 0;
}

/* `bytes` has room for the row, and after it for its stream. */
static bool inflate_row(const struct cube_rows *rows, uint64_t slot, unsigned char *bytes,
                        struct error *error)
{
    unsigned char entry[STREAM_ENTRY_SIZE], *stream = bytes + rows->row_size;
    if (!read_bytes(rows, entry, sizeof entry, rows->table_at + slot * sizeof entry, error))
        return false;
    uint64_t start = load_unsigned(entry + 8, 8, rows->swapped);
    uint64_t size = load_unsigned(entry + 16, 8, rows->swapped);
    uint64_t room = rows->end_at - rows->rows_at;
    if (!size) {
        memset(bytes, 0, rows->row_size);
        return true;
    }
    if (size > longest_stream(rows) || start > room || size > room - start)
        return damaged(rows, "a compressed row outside its member", error);
    if (!read_bytes(rows, stream, size, rows->rows_at + start, error))
        return false;
    uLongf inflated = rows->row_size;
    if (uncompress(bytes, &inflated, stream, size) != Z_OK || inflated != rows->row_size)
        return damaged(rows, "a compressed row that does not inflate", error);
    return true;
}

static bool add_range(const struct cube_rows *rows, struct row_range range, double *sums,
                      unsigned char *bytes, struct error *error)
{
    for (size_t i = range.first; i < range.end; i++) {
        uint64_t slot = rows->stored ? rows->stored[i].slot : i;
        if (rows->compressed ? !inflate_row(rows, slot, bytes, error)
                             : !read_bytes(rows, bytes, rows->row_size,
                                           rows->rows_at + slot * rows->row_size, error))
            return false;
        if (!add_values(rows->type, rows->swapped, bytes, sums, rows->file->columns))
            return damaged(rows, "a value that is not a number, or is absurdly large", error);
    }
    return true;
}

/* Scratch holds two rows of doubles, and then a row as it is stored. */
static bool add_path(const struct cube_rows *rows, uint32_t path, double *sums, double *scratch,
                     struct error *error)
{
    size_t columns = rows->file->columns;
    double *totals = scratch, *children = scratch + columns;
    unsigned char *bytes = (unsigned char *)(scratch + 2 * columns);
    struct row_range own = own_row(rows, path), below = child_rows(rows, path);
    if (is_empty(below))
        return add_range(rows, own, sums, bytes, error);
    memset(scratch, 0, 2 * columns * sizeof *scratch);
    if (!add_range(rows, own, totals, bytes, error) ||
        !add_range(rows, below, children, bytes, error))
        return false;
    add_differences(rows->type, totals, children, sums, columns);
    return true;
}

static uint32_t first_path(const struct cube_file *file, uint32_t node)
{
    return node < file->path_count ? file->first_of_node[node] : NO_ID;
}

static bool add_paths(const struct cube_rows *rows, uint32_t first, double *sums, double *scratch,
                      struct error *error)
{
    for (uint32_t at = first; at != NO_ID; at = rows->file->paths[at].next_of_node)
        if (!add_path(rows, at, sums, scratch, error))
            return false;
    return true;
}

/* Adds the node's value in each column of the file. */
static bool add_columns(const struct cube_rows *rows, uint32_t node, double *sums, double *scratch,
                        struct error *error)
{
    const struct cube_file *file = rows->file;
    bool with_stubs = rows->adds_task_stubs && node == file->node_above_tasks;
    return add_paths(rows, first_path(file, node), sums, scratch, error) &&
           (!with_stubs || add_paths(rows, file->first_task_stub, sums, scratch, error)) &&
           is_unchanged(file, error);
}

/* `sums` has a value for each location. Scratch holds a row of columns, then that of add_path(). */
static bool add_node(const struct row_source *source, uint32_t node, double *sums, void *scratch,
                     struct error *error)
{
    const struct cube_rows *rows = (const struct cube_rows *)source;
    const struct cube_file *file = rows->file;
    double *by_column = scratch, *rest = by_column + file->columns;
    if (rows->type->combine == COMBINE_SUM && !file->location_of_column)
        return add_columns(rows, node, sums, rest, error);

    /* The extreme of the node's cnodes and a location's columns is found apart, and then added. */
    memset(by_column, 0, file->columns * sizeof *by_column);
    if (!add_columns(rows, node, by_column, rest, error))
        return false;
    double *by_location = memset(rest, 0, file->columns * sizeof *rest);
    size_t locations = 0;
    for (size_t column = 0; column < file->columns; column++) {
        size_t location = file->location_of_column ? file->location_of_column[column] : column;
        combine_value(rows->type, &by_location[location], by_column[column]);
        if (location >= locations)
            locations = location + 1;
    }
    for (size_t location = 0; location < locations; location++)
        sums[location] += by_location[location];
    return true;
}

/* A row that is not stored is 0, not unknown. */
static bool has_node(const struct row_source *source, uint32_t node)
{
    return first_path(((const struct cube_rows *)source)->file, node) != NO_ID;
}

static void destroy_rows(struct row_source *source)
{
    struct cube_rows *rows = (struct cube_rows *)source;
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

/* This and the next two return what is wrong, or null. */
static const char *read_row_numbers(struct cube_rows *rows, const struct tar_member *index)
{
    size_t count = rows->stored_count, width = sizeof(uint32_t);
    if (count > rows->file->path_count || index->size != ROW_NUMBERS_AT + count * width)
        return "its index has the wrong size";
    unsigned char *bytes = xcalloc(count, width);
    bool valid = file_read_at(rows->file->fd, bytes, count * width, index->offset + ROW_NUMBERS_AT);
    rows->stored = xcalloc(count, sizeof *rows->stored);
    for (uint32_t i = 0; i < count; i++)
        rows->stored[i] = (struct stored_row){
            (uint32_t)load_unsigned(bytes + i * width, width, rows->swapped), i};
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
    if (size < ROW_COUNT_AT || !file_read_at(rows->file->fd, head, size, index->offset) ||
        memcmp(head, INDEX_MAGIC, strlen(INDEX_MAGIC)) != 0)
        return "its index is not a Cube index";
    rows->swapped = load_unsigned(head + ORDER_AT, 4, false) != 1;
    if (load_unsigned(head + ORDER_AT, 4, rows->swapped) != 1)
        return "its index has no valid byte order";
    if (head[FORM_AT] == FORM_DENSE) {
        rows->stored_count = rows->file->path_count;
        return NULL;
    }
    if (head[FORM_AT] != FORM_SPARSE)
        return "its index is of an unknown kind";
    if (index->size == ROW_COUNT_AT)
        return NULL;
    rows->stored_count = load_unsigned(head + ROW_COUNT_AT, 4, rows->swapped);
    return read_row_numbers(rows, index);
}

static const char *read_data_header(struct cube_rows *rows, const struct tar_member *data)
{
    unsigned char head[STREAM_TABLE_AT] = {0};
    size_t size = data->size < sizeof head ? data->size : sizeof head;
    if (!file_read_at(rows->file->fd, head, size, data->offset))
        return "its values cannot be read";
    rows->end_at = data->offset + data->size;
    if (memcmp(head, PLAIN_MAGIC, strlen(PLAIN_MAGIC)) == 0) {
        rows->rows_at = data->offset + strlen(PLAIN_MAGIC);
        /* Scalasca writes a spare row after those of a sparse index. */
        uint64_t bytes = rows->end_at - rows->rows_at;
        bool fits = bytes % rows->row_size == 0 && bytes / rows->row_size >= rows->stored_count;
        return fits ? NULL : "its values do not fit its index and the threads";
    }
    if (memcmp(head, COMPRESSED_MAGIC, strlen(COMPRESSED_MAGIC)) != 0)
        return data->size || rows->stored_count ? "its values are not Cube data" : NULL;
    uint64_t streams = load_unsigned(head + STREAM_COUNT_AT, 8, rows->swapped);
    if (streams < rows->stored_count || streams > (data->size - size) / STREAM_ENTRY_SIZE)
        return "its compressed values do not fit its index";
    rows->compressed = true;
    rows->table_at = data->offset + STREAM_TABLE_AT;
    rows->rows_at = rows->table_at + streams * STREAM_ENTRY_SIZE;
    return NULL;
}

struct row_source *cube_rows_open(struct cube_file *file, const struct stored_metric *metric,
                                  const char **problem)
{
    struct cube_rows *rows = xmalloc(sizeof *rows);
    *rows = (struct cube_rows){
        .source = {.has = has_node, .add = add_node, .destroy = destroy_rows},
        .file = file,
        .name = metric->name,
        .type = metric->type,
        .inclusive = metric->inclusive,
        .adds_task_stubs = !metric->is_visits && metric->type->combine == COMBINE_SUM,
        .row_size = file->columns * metric->type->size,
    };
    file->users++;
    *problem = metric->index ? read_index(rows, metric->index) : NULL;
    if (metric->data && !metric->index)
        *problem = "its index is missing";
    else if (!*problem && metric->data)
        *problem = read_data_header(rows, metric->data);
    else if (!*problem && rows->stored_count)
        *problem = "its values are missing";
    if (*problem) {
        destroy_rows(&rows->source);
        return NULL;
    }
    rows->source.scratch_size =
        3 * file->columns * sizeof(double) + rows->row_size + longest_stream(rows);
    return &rows->source;
}
