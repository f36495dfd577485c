/* Most of the time for a data file goes into SQLite's scan of its cost tables. That needs no
 * profile, so one thread can scan the next file while another emits the current one. */
#include "ap2.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES_AHEAD = 8 << 20 };

static bool step(struct sql *sql, struct ap2_scan *scan, struct ap2_cost_row *row)
{
    if (!sql_row(sql, scan->statement)) {
        scan->statement = NULL; /* another step would start it again */
        return false;
    }
    row->stored = ap2_stored_row(scan->statement);
    row->path = ap2_path_at(scan->statement, AP2_FIRST_OWN_COLUMN);
    return true;
}

/* The row that finds no room keeps its bytes in SQLite, where they hold until the next step. */
static void keep_row(struct ap2_backlog *backlog, struct ap2_cost_row row)
{
    size_t size = row.stored.size;
    backlog->is_full =
        backlog->used + size + backlog->rows.count * sizeof row > (size_t)MOST_BYTES_AHEAD;
    if (!backlog->is_full && size) {
        row.stored.bytes = memcpy(backlog->bytes + backlog->used, row.stored.bytes, size);
        backlog->used += size;
    }
    vec_push(&backlog->rows, row);
}

void ap2_clear_backlog(struct ap2_backlog *backlog)
{
    backlog->rows.count = backlog->used = 0;
    backlog->is_full = false;
}

struct ap2_scan ap2_start_scan(struct ap2_backlog *backlog, struct sql *sql, const char *table)
{
    struct ap2_scan scan = {.has_table = sql_has_table(sql, table), .next = backlog->rows.count};
    if (scan.has_table)
        scan.statement = sql_query(sql, "SELECT " AP2_ROW_COLUMNS ", %s FROM %s",
                                   ap2_path_columns(sql, table), table);
    if (!backlog->bytes)
        backlog->bytes = xmalloc(MOST_BYTES_AHEAD);
    for (struct ap2_cost_row row; !backlog->is_full && step(sql, &scan, &row);)
        keep_row(backlog, row);
    scan.end = backlog->rows.count;
    return scan;
}

bool ap2_scan_row(const struct ap2_backlog *backlog, struct sql *sql, struct ap2_scan *scan,
                  struct ap2_cost_row *row)
{
    if (scan->next == scan->end)
        return step(sql, scan, row);
    *row = backlog->rows.items[scan->next++];
    return true;
}

void ap2_free_backlog(struct ap2_backlog *backlog)
{
    free(backlog->rows.items);
    free(backlog->bytes);
}
