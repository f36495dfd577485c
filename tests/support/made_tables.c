#include "support/made_tables.h"

#include <criterion/criterion.h>
#include <string.h>

static const struct column columns[] = {
    {.key = "rank",
     .title = "Rank",
     .help = "",
     .kind = CELL_INDEX,
     .offset = offsetof(struct made_row, row.rank)},
    {.key = "line",
     .title = "Line",
     .help = "",
     .kind = CELL_LINE,
     .offset = offsetof(struct made_row, row.line)},
    {.key = "self_pct",
     .title = "Self%",
     .help = "",
     .kind = CELL_PERCENT,
     .offset = offsetof(struct made_row, self_pct)},
    {.key = "bar",
     .title = "",
     .help = "",
     .kind = CELL_BAR,
     .offset = offsetof(struct made_row, self_pct),
     .use = FOR_PEOPLE,
     .drop_order = 2},
    {.key = "self",
     .title = "Self",
     .help = "",
     .kind = CELL_AMOUNT,
     .offset = offsetof(struct made_row, self)},
    {.key = "total",
     .title = "Total",
     .help = "",
     .kind = CELL_AMOUNT,
     .offset = offsetof(struct made_row, total),
     .drop_order = 3},
    {.key = "total_pct",
     .title = "Total%",
     .help = "",
     .kind = CELL_PERCENT,
     .offset = offsetof(struct made_row, total_pct)},
    {.key = "calls",
     .title = "Calls",
     .help = "",
     .kind = CELL_COUNT,
     .offset = offsetof(struct made_row, calls),
     .drop_order = 4},
    {.key = "imb_pct",
     .title = "Imb%",
     .help = "",
     .kind = CELL_PERCENT,
     .offset = offsetof(struct made_row, imb_pct),
     .drop_order = 1},
    {.key = "base",
     .title = "Base",
     .help = "",
     .kind = CELL_AMOUNT,
     .offset = offsetof(struct made_row, base)},
    {.key = "delta",
     .title = "Change",
     .help = "",
     .kind = CELL_CHANGE,
     .offset = offsetof(struct made_row, delta)},
    {.key = "mpi",
     .title = "MPI",
     .help = "",
     .kind = CELL_AMOUNT,
     .offset = offsetof(struct made_row, mpi)},
    {.key = "compute",
     .title = "Compute",
     .help = "",
     .kind = CELL_AMOUNT,
     .offset = offsetof(struct made_row, compute)},
    {.key = "ranks",
     .title = "Ranks",
     .help = "",
     .kind = CELL_COUNT,
     .offset = offsetof(struct made_row, ranks)},
    {.key = "speedup",
     .title = "Speed-up",
     .help = "",
     .kind = CELL_NUMBER,
     .offset = offsetof(struct made_row, speedup)},
    {.key = "efficiency",
     .title = "Efficiency",
     .help = "",
     .kind = CELL_NUMBER,
     .offset = offsetof(struct made_row, efficiency)},
    {.key = "strip",
     .title = "Ranks",
     .help = "",
     .kind = CELL_STRIP,
     .offset = offsetof(struct made_row, strip),
     .use = FOR_PEOPLE,
     .drop_order = 2},
    {.key = "host",
     .title = "Host",
     .help = "",
     .kind = CELL_TEXT,
     .offset = offsetof(struct made_row, host)},
    {.key = "group",
     .title = "Group",
     .help = "",
     .kind = CELL_TEXT,
     .offset = offsetof(struct made_row, group),
     .drop_order = 5},
    {.key = "file",
     .title = "File",
     .help = "",
     .kind = CELL_FILE,
     .offset = offsetof(struct made_row, row.file)},
    {.key = "name",
     .title = "Function",
     .help = "",
     .kind = CELL_NAME,
     .offset = offsetof(struct made_row, row.name)},
    {.key = "text",
     .title = "Source",
     .help = "",
     .kind = CELL_CODE,
     .offset = offsetof(struct made_row, text)},
    {.key = "printed",
     .title = "Printed",
     .help = "",
     .kind = CELL_PRINTED,
     .offset = offsetof(struct made_row, text)},
    {.key = "path",
     .title = "Path",
     .help = "",
     .kind = CELL_PATH,
     .offset = offsetof(struct made_row, row),
     .use = FOR_DATA},
};

/* Not static, so that the compiler keeps it and the leak checker sees the tables in use. */
VEC(struct table *) made_tables;

static struct column column_named(const char *key, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (strlen(columns[i].key) == length && strncmp(columns[i].key, key, length) == 0)
            return columns[i];
    cr_assert_fail("no column '%.*s'", (int)length, key);
    return columns[0];
}

struct table *made_table(enum view view, const char *keys)
{
    struct table *table = xmalloc(sizeof *table);
    *table = (struct table){.view = view,
                            .format = "folded",
                            .metric = "time",
                            .unit = "s",
                            .title = "Title",
                            .run = {.title = "A run"},
                            .nameless_row = view == VIEW_SCALING ? "(whole run)" : NULL,
                            .choices = "time, mean",
                            .row_size = sizeof(struct made_row),
                            .is_tree = view == VIEW_TREE || view == VIEW_FLAME};
    for (size_t length; (length = strcspn(keys, " ")); keys = skip_blanks(keys + length))
        vec_push(&table->columns, column_named(keys, length));
    for (size_t i = 0; i < table->columns.count; i++)
        table->columns.items[i].unit = table->unit;
    vec_push(&made_tables, table);
    return table;
}

struct made_row *made_row_at(struct table *table, size_t index)
{
    return (struct made_row *)(void *)table->rows + index;
}

struct made_row *made_row(struct table *table, const char *name)
{
    if (table->row_count == table->row_capacity)
        table->rows =
            vec_grow(table->rows, &table->row_capacity, table->row_count + 1, table->row_size);
    struct made_row *row = made_row_at(table, table->row_count++);
    *row = (struct made_row){
        .row = {.name = name, .function = NO_ID, .parent = NO_ID, .rank = -1, .thread = -1}};
    row->self = row->self_pct = row->total = row->total_pct = row->calls = row->imb_pct = UNKNOWN;
    row->base = row->delta = row->mpi = row->compute = UNKNOWN;
    row->ranks = row->speedup = row->efficiency = UNKNOWN;
    return row;
}

struct made_row *made_frame(struct table *table, int depth, const char *name, double self,
                            double total)
{
    uint32_t parent = table->row_count ? (uint32_t)table->row_count - 1 : NO_ID;
    while (parent != NO_ID && table_row(table, parent)->depth >= depth)
        parent = table_row(table, parent)->parent;
    if (parent != NO_ID)
        made_row_at(table, parent)->row.flags |= ROW_HAS_CHILDREN;
    struct made_row *row = made_row(table, name);
    row->row.parent = parent;
    row->row.depth = depth;
    row->row.path = table->row_count;
    row->self = row->self_pct = self;
    row->total = row->total_pct = total;
    return row;
}

struct table *made_ranks(int count, int per_host, double (*self)(int rank))
{
    struct table *table = made_table(VIEW_RANKS, "rank self compute mpi base host");
    table->charted = "self";
    const char *host = NULL;
    for (int rank = 0; rank < count; rank++) {
        if (per_host && rank % per_host == 0)
            host = arena_format(&table->arena, "n%d", rank / per_host);
        struct made_row *row = made_row(table, NULL);
        row->row.rank = rank;
        row->self = self(rank);
        row->host = host;
    }
    return table;
}

const char *canvas_lines(struct canvas *canvas)
{
    static struct buffer lines;
    buffer_clear(&lines);
    for (int y = 0; y < canvas->height; y++) {
        canvas_line(canvas, y, &lines);
        buffer_add_char(&lines, '\n');
    }
    canvas_free(canvas);
    return buffer_text(&lines);
}
