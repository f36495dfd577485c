/* Most of the time for a data file goes into SQLite's scan of its cost tables. That needs no
 * profile, so other threads can scan the next files while one emits the current file.
 *
 * The query hands each row to keep_row(), in its WHERE clause, which spares a step and five
 * column calls for each row. The statement yields only when the backlog is full. */
#include "ap2.h"

#include <sqlite3.h>
#include <stdlib.h>

enum { MOST_BYTES_AHEAD = 4 << 20 };

/* The arguments of keep_row(). */
enum { FIRST_RANK, THREAD, DATA, PATH_ID, PATH_HASH, ARGUMENT_COUNT };

static bool is_full(const struct ap2_backlog *backlog)
{
    return backlog->words.count * sizeof *backlog->words.items +
               backlog->rows.count * sizeof *backlog->rows.items >
           (size_t)MOST_BYTES_AHEAD;
}

static size_t words_for(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static void keep_row(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct ap2_backlog *backlog = sqlite3_user_data(call);
    vec_reserve(&backlog->rows, backlog->rows.count + 1);
    struct ap2_cost_row *row = &backlog->rows.items[backlog->rows.count++];
    row->stored = (struct ap2_stored){.first_rank = sqlite3_value_int64(arguments[FIRST_RANK]),
                                      .thread = sqlite3_value_int64(arguments[THREAD]),
                                      .bytes = sqlite3_value_blob(arguments[DATA])};
    row->stored.size = (size_t)sqlite3_value_bytes(arguments[DATA]);
    row->path = ap2_path_of(arguments[PATH_ID], arguments[PATH_HASH]);

    vec_reserve(&backlog->words, backlog->words.count + words_for(row->stored.size) + 1);
    ap2_move_blob(&row->stored, backlog->words.items + backlog->words.count);
    backlog->words.count += words_for(row->stored.size);
    sqlite3_result_int(call, is_full(backlog));
}

static void fill_backlog(struct ap2_backlog *backlog, struct sql *sql, struct ap2_scan *scan)
{
    scan->next = backlog->rows.count;
    scan->next_word = backlog->words.count;
    if (!is_full(backlog) && !sql_row(sql, scan->statement))
        scan->statement = NULL; /* another step would start it again */
    scan->end = backlog->rows.count;
}

void ap2_start_backlog(struct ap2_backlog *backlog, struct sql *sql)
{
    backlog->rows.count = backlog->words.count = 0;
    sql_scan_only(sql);
    sql_define_function(sql, "keep_row", ARGUMENT_COUNT, keep_row, backlog);
}

struct ap2_scan ap2_start_scan(struct ap2_backlog *backlog, struct sql *sql, const char *table)
{
    struct ap2_scan scan = {.has_table = sql_has_table(sql, table)};
    if (scan.has_table) {
        scan.statement = sql_query(sql, "SELECT 0 FROM %s WHERE keep_row(" AP2_ROW_COLUMNS ", %s)",
                                   table, ap2_path_columns(sql, table));
        fill_backlog(backlog, sql, &scan);
    }
    return scan;
}

bool ap2_scan_row(struct ap2_backlog *backlog, struct sql *sql, struct ap2_scan *scan,
                  struct ap2_cost_row *row)
{
    /* If the backlog filled up before this table's end, it holds no rows of later tables. */
    if (scan->next == scan->end && scan->statement) {
        backlog->rows.count = backlog->words.count = 0;
        fill_backlog(backlog, sql, scan);
    }
    if (scan->next == scan->end)
        return false;
    *row = backlog->rows.items[scan->next++];
    /* The words may have moved since the row was kept. */
    row->stored.bytes = (const unsigned char *)(backlog->words.items + scan->next_word);
    scan->next_word += words_for(row->stored.size);
    return true;
}

void ap2_free_backlog(struct ap2_backlog *backlog)
{
    free(backlog->rows.items);
    free(backlog->words.items);
}
