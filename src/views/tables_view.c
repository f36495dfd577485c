/* The report's tables that no other view shows, each with its own columns. */
#include "views/request.h"

struct printed_row {
    struct row row;
    const char *title;
    const char *cells[];
};

/* Keys must differ within a table, and printed headings need not. */
static const char *key_for(struct table *table, const char *heading)
{
    const char *stem = *heading ? heading : "column", *key = stem;
    for (size_t n = 2; table_column(table, key); n++)
        key = arena_format(&table->arena, "%s %zu", stem, n);
    return key;
}

static struct table *copy_table(const struct report_table *printed)
{
    static const struct column title_column = {.key = "table",
                                               .title = "Table",
                                               .help = "Its title",
                                               .kind = CELL_TEXT,
                                               .offset = offsetof(struct printed_row, title),
                                               .use = FOR_DATA};
    size_t width = printed->columns.count;
    struct table *table =
        table_new(sizeof(struct printed_row) + width * sizeof(const char *), &title_column, 1);
    table->title = printed->title;
    for (size_t i = 0; i < width; i++) {
        struct column column = {
            .key = key_for(table, printed->columns.items[i]),
            .title = printed->columns.items[i],
            .help = "As printed",
            .kind = CELL_PRINTED,
            .offset = offsetof(struct printed_row, cells) + i * sizeof(const char *),
        };
        table_add_columns(table, &column, 1);
    }
    for (size_t first = 0; first < printed->cells.count; first += width) {
        struct printed_row *row = table_add_row(table);
        row->title = printed->title;
        for (size_t i = 0; i < width; i++)
            row->cells[i] = printed->cells.items[first + i];
    }
    return table;
}

static struct table *build_tables(struct request *request)
{
    struct table *first = NULL, **last = &first;
    for (size_t i = 0; i < request->profile->tables.count; i++) {
        struct table *table = *last = copy_table(&request->profile->tables.items[i]);
        last = &table->next;
        /* A key to sort by belongs to some of the tables only. */
        struct query query = *request->query;
        if (query.sort && !table_column(table, query.sort + (*query.sort == '-')))
            query.sort = NULL;
        struct request own = *request;
        own.query = &query;
        if (!arrange_rows(&own, table, NULL)) {
            table_free(first);
            return NULL;
        }
    }
    return first;
}

static bool holds_tables(const struct profile *profile, struct evidence evidence)
{
    (void)evidence;
    return profile->tables.count > 0;
}

const struct view_descriptor tables_view = {
    .name = "tables",
    .title = "Tables",
    .help = "The report's other tables",
    .keys = "9",
    .build = build_tables,
    .need = {holds_tables, "tables besides those in the other views", LACK_COUNT},
    .has_printed_tables = true,
};
