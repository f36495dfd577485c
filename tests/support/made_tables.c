#include "support/made_tables.h"

#include <criterion/criterion.h>
#include <string.h>

static const struct column columns[] = {
    {"rank", "Rank", "", CELL_INDEX, offsetof(struct made_row, row.rank), FOR_ALL, 0},
    {"line", "Line", "", CELL_LINE, offsetof(struct made_row, row.line), FOR_ALL, 0},
    {"self_pct", "Self%", "", CELL_PERCENT, offsetof(struct made_row, self_pct), FOR_ALL, 0},
    {"bar", "", "", CELL_BAR, offsetof(struct made_row, self_pct), FOR_PEOPLE, 2},
    {"self", "Self", "", CELL_AMOUNT, offsetof(struct made_row, self), FOR_ALL, 0},
    {"total", "Total", "", CELL_AMOUNT, offsetof(struct made_row, total), FOR_ALL, 3},
    {"total_pct", "Total%", "", CELL_PERCENT, offsetof(struct made_row, total_pct), FOR_ALL, 0},
    {"calls", "Calls", "", CELL_COUNT, offsetof(struct made_row, calls), FOR_ALL, 4},
    {"imb_pct", "Imb%", "", CELL_PERCENT, offsetof(struct made_row, imb_pct), FOR_ALL, 1},
    {"base", "Base", "", CELL_AMOUNT, offsetof(struct made_row, base), FOR_ALL, 0},
    {"delta", "Change", "", CELL_CHANGE, offsetof(struct made_row, delta), FOR_ALL, 0},
    {"mpi", "MPI", "", CELL_AMOUNT, offsetof(struct made_row, mpi), FOR_ALL, 0},
    {"compute", "Compute", "", CELL_AMOUNT, offsetof(struct made_row, compute), FOR_ALL, 0},
    {"ranks", "Ranks", "", CELL_COUNT, offsetof(struct made_row, ranks), FOR_ALL, 0},
    {"speedup", "Speed-up", "", CELL_NUMBER, offsetof(struct made_row, speedup), FOR_ALL, 0},
    {"efficiency", "Efficiency", "", CELL_NUMBER, offsetof(struct made_row, efficiency), FOR_ALL,
     0},
    {"strip", "Ranks", "", CELL_STRIP, offsetof(struct made_row, strip), FOR_PEOPLE, 2},
    {"host", "Host", "", CELL_TEXT, offsetof(struct made_row, host), FOR_ALL, 0},
    {"group", "Group", "", CELL_TEXT, offsetof(struct made_row, group), FOR_ALL, 5},
    {"file", "File", "", CELL_FILE, offsetof(struct made_row, row.file), FOR_ALL, 0},
    {"name", "Function", "", CELL_NAME, offsetof(struct made_row, row.name), FOR_ALL, 0},
    {"text", "Source", "", CELL_CODE, offsetof(struct made_row, text), FOR_ALL, 0},
    {"printed", "Printed", "", CELL_PRINTED, offsetof(struct made_row, text), FOR_ALL, 0},
    {"path", "Path", "", CELL_PATH, offsetof(struct made_row, row), FOR_DATA, 0},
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
                            .run = "A run",
                            .choices = "time, mean",
                            .row_size = sizeof(struct made_row),
                            .is_tree = view == VIEW_TREE || view == VIEW_FLAME};
    for (size_t length; (length = strcspn(keys, " ")); keys = skip_blanks(keys + length))
        vec_push(&table->columns, column_named(keys, length));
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
