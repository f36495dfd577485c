#include "readers/common/table_rows.h"

#include "prentice/text.h"

static bool is_table(const struct report_table *table, const char *title,
                     const char *const *columns, size_t count)
{
    bool same = same_text(table->title, title) && table->columns.count == count;
    for (size_t i = 0; same && i < count; i++)
        same = same_text(table->columns.items[i], columns[i]);
    return same;
}

void add_table_row(struct profile *profile, const char *title, const char *const *columns,
                   const char *const *cells, size_t count)
{
    enum { MOST_SEARCHED = 32 }; /* the latest tables; more would take quadratic time */
    uint32_t table = NO_ID, tables = (uint32_t)profile->tables.count;
    for (uint32_t back = 1; back <= tables && back <= MOST_SEARCHED && table == NO_ID; back++)
        if (is_table(&profile->tables.items[tables - back], title, columns, count))
            table = tables - back;
    if (table == NO_ID)
        table = profile_table(profile, title, columns, count);
    profile_table_row(profile, table, cells, count);
}
