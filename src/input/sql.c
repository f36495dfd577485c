/* SQLite files that are not trusted. */
#include "input/input.h"
#include "input/sql_file.h"
#include "prentice/number.h"
#include "prentice/structured.h"
#include "prentice/text.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEPS_BETWEEN_CANCEL_CHECKS = 100000 };

struct sql {
    struct input *input;
    int fd;
    sqlite3 *database;
    VEC(char *) programs; /* views, and tables that are virtual or compute a column */
    VEC(sqlite3_stmt *) statements;
};

static bool fail_sql(struct sql *sql, int code)
{
    if (code == SQLITE_NOMEM)
        memory_exhausted();
    if (code == SQLITE_INTERRUPT)
        return fail_cancelled(input_diagnostics(sql->input)->error);
    if (code == SQLITE_AUTH)
        return diagnostics_fail(input_diagnostics(sql->input),
                                "the database has a view, virtual table or computed column "
                                "in place of stored data, and those are not run");
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_IOERR;
    return diagnostics_fail(input_diagnostics(sql->input), "%s: %s",
                            damaged ? "the database is damaged or cut short"
                                    : "cannot read the database",
                            sqlite3_errmsg(sql->database));
}

static bool is_program(const struct sql *sql, const char *name)
{
    for (size_t i = 0; name && i < sql->programs.count; i++)
        if (sqlite3_stricmp(sql->programs.items[i], name) == 0)
            return true;
    return false;
}

static int authorize(void *context, int action, const char *table, const char *column,
                     const char *database, const char *view)
{
    (void)column, (void)database;
    bool denied = action == SQLITE_ATTACH || is_program(context, view) ||
                  (action == SQLITE_READ && is_program(context, table));
    return denied ? SQLITE_DENY : SQLITE_OK;
}

static int is_cancelled(void *context)
{
    const struct progress *progress = input_diagnostics(((struct sql *)context)->input)->progress;
    return progress && progress->cancel;
}

static bool computes_a_column(struct sql *sql, const char *table)
{
    enum { HIDDEN_COLUMN = 6, COMPUTED_WHEN_READ = 2 };
    char *pragma = sqlite3_mprintf("PRAGMA table_xinfo(%Q)", table);
    if (!pragma)
        memory_exhausted();
    sqlite3_stmt *columns = sql_query(sql, "%s", pragma);
    sqlite3_free(pragma);
    bool computes = false;
    while (sql_row(sql, columns))
        computes |= sqlite3_column_int(columns, HIDDEN_COLUMN) == COMPUTED_WHEN_READ;
    return computes;
}

static void find_programs(struct sql *sql)
{
    sqlite3_stmt *suspects =
        sql_query(sql, "SELECT name, sql LIKE 'CREATE TABLE%%' AS is_table FROM sqlite_master "
                       "WHERE type NOT IN ('index', 'trigger') "
                       "AND (NOT is_table OR sql LIKE '%%AS%%(%%')");
    while (sql_row(sql, suspects)) {
        const char *name = sql_text(suspects, 0);
        if (name && (!sqlite3_column_int(suspects, 1) || computes_a_column(sql, name)))
            vec_push(&sql->programs, xstrdup(name));
    }
}

static bool distrust(struct sql *sql)
{
    sqlite3_progress_handler(sql->database, STEPS_BETWEEN_CANCEL_CHECKS, is_cancelled, sql);
    sqlite3_db_config(sql->database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(sql->database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
#if SQLITE_VERSION_NUMBER >= 3031000
    sqlite3_db_config(sql->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_drop_modules(sql->database, NULL);
#endif
    sqlite3_exec(sql->database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
    find_programs(sql);
    sqlite3_set_authorizer(sql->database, authorize, sql);
    return !input_failed(sql->input);
}

/* A database that is opened as immutable is read without its write-ahead log ("-wal"), so the
 * latest changes may be missing. */
static void warn_of_pending_log(struct input *input)
{
    enum { WRITE_VERSION_AT = 18, WRITE_AHEAD = 2 };
    size_t head_size;
    const unsigned char *head = input_head(input, &head_size);
    if (head_size <= WRITE_VERSION_AT || head[WRITE_VERSION_AT] != WRITE_AHEAD)
        return;
    char *log = xformat("%s-wal", input_name(input));
    struct stat status;
    if (stat(log, &status) == 0 && status.st_size > 0)
        diagnostics_warn(input_diagnostics(input),
                         xformat("%s is still being written, or its writer was killed: what is "
                                 "in %s was not read",
                                 input_name(input), log));
    free(log);
}

struct sql *sql_open(struct input *input)
{
    uint64_t size;
    int fd = input_take_descriptor(input, &size);
    if (fd < 0)
        return NULL;
    struct sql *sql = xcalloc(1, sizeof *sql);
    sql->input = input;
    sql->fd = fd;
    int code = sql_file_open(fd, size, &sql->database);
    if (code == SQLITE_OK ? !distrust(sql) : !fail_sql(sql, code)) {
        sql_close(sql);
        return NULL;
    }
    warn_of_pending_log(input);
    return sql;
}

void sql_close(struct sql *sql)
{
    if (!sql)
        return;
    for (size_t i = 0; i < sql->statements.count; i++)
        sqlite3_finalize(sql->statements.items[i]);
    sqlite3_close(sql->database);
    close(sql->fd);
    for (size_t i = 0; i < sql->programs.count; i++)
        free(sql->programs.items[i]);
    free(sql->programs.items);
    free(sql->statements.items);
    free(sql);
}

/* Nothing is really mapped; see lend_page() in sql_file.c. */
void sql_scan_only(struct sql *sql)
{
    sqlite3_exec(sql->database, "PRAGMA mmap_size = 1000000000", NULL, NULL, NULL);
}

bool sql_has_table(struct sql *sql, const char *table)
{
    return sql_has_column(sql, table, NULL);
}

bool sql_has_column(struct sql *sql, const char *table, const char *column)
{
    return !is_program(sql, table) &&
           sqlite3_table_column_metadata(sql->database, "main", table, column, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

const char *sql_column_or(struct sql *sql, const char *table, const char *column,
                          const char *otherwise)
{
    return column && sql_has_column(sql, table, column) ? column : otherwise;
}

struct sqlite3_stmt *sql_query(struct sql *sql, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    va_end(arguments);

    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(sql->database, text, -1, &statement, NULL);
    free(text);
    if (code == SQLITE_OK)
        vec_push(&sql->statements, statement);
    else
        fail_sql(sql, code);
    return statement;
}

bool sql_row(struct sql *sql, struct sqlite3_stmt *statement)
{
    if (!statement || input_failed(sql->input) ||
        !progress_continue(input_diagnostics(sql->input)->progress,
                           input_diagnostics(sql->input)->error))
        return false;
    int code = sqlite3_step(statement);
    return code == SQLITE_ROW || (code != SQLITE_DONE && fail_sql(sql, code));
}

void sql_define_function(struct sql *sql, const char *name, int argument_count,
                         void (*function)(struct sqlite3_context *, int, struct sqlite3_value **),
                         void *context)
{
    int code = sqlite3_create_function(sql->database, name, argument_count, SQLITE_UTF8, context,
                                       function, NULL, NULL);
    if (code != SQLITE_OK)
        fail_sql(sql, code);
}

const char *sql_text(struct sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

double sql_number(struct sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return UNKNOWN;
    return sqlite3_column_double(statement, column);
}
