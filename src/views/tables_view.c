/* The report's tables that no other view shows, each with its own columns. */
#include "views/request.h"

#include <inttypes.h>
#include <string.h>

struct printed_row {
    struct row row;
    const char *title;
    const char *cells[];
};

/* The keys that a table's columns have so far. */
struct column_keys {
    struct strings taken;
    struct map last_numbers; /* by the id of a repeated heading */
};

/* Keys must differ within a table, and printed headings need not: "Time", "Time 2", "Time 3". */
static const char *key_for(struct table *table, struct column_keys *keys, const char *heading)
{
    const char *stem = *heading ? heading : "column";
    size_t count = keys->taken.all.count;
    uint32_t id = strings_id(&keys->taken, stem, strlen(stem));
    if (id == count)
        return stem;
    uint32_t number = map_get(&keys->last_numbers, id);
    if (number == NO_ID)
        number = 1;
    const char *key;
    do {
        key = arena_format(&table->arena, "%s %" PRIu32, stem, ++number);
    } while (strings_id(&keys->taken, key, strlen(key)) < count);
    map_put(&keys->last_numbers, id, number);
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
    struct column_keys keys = {0};
    strings_intern(&keys.taken, title_column.key);
    for (size_t i = 0; i < width; i++) {
        struct column column = {
            .key = key_for(table, &keys, printed->columns.items[i]),
            .title = printed->columns.items[i],
            .help = "As printed",
            .kind = CELL_PRINTED,
            .offset = offsetof(struct printed_row, cells) + i * sizeof(const char *),
        };
        table_add_columns(table, &column, 1);
    }
    strings_free(&keys.taken);
    map_free(&keys.last_numbers);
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
    .need = {.is_met = holds_tables,
             .what = "tables besides those in the other views",
             .lack = LACK_COUNT},
    .ignores_window = true,
    .has_printed_tables = true,
};
