#include "fuzz/bundle.h"
#include "prentice/structured.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A seed must be small to be of use. */
enum { MOST_BYTES = 16 << 20, MOST_BYTES_KEPT = 12 << 10, MOST_ROWS = 24 };

static bool is_gzip(const void *bytes, size_t size)
{
    return size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
}

static void add_section(struct buffer *bundle, const char *kind, const char *name,
                        const void *bytes, size_t size)
{
    buffer_format(bundle, SECTION_MARK "%s %s\n", kind, name);
    buffer_add_bytes(bundle, bytes, size < MOST_BYTES_KEPT ? size : MOST_BYTES_KEPT);
}

static void pack_member(struct buffer *bundle, const char *name, const char *bytes, size_t size)
{
    struct error error = {0};
    const char *kind = is_gzip(bytes, size) ? "gzip-member" : "member";
    struct input *input = input_from_memory(name, bytes, size, &error);
    const unsigned char *plain = input ? input_all_bytes(input, MOST_BYTES, &size) : NULL;
    if (plain)
        add_section(bundle, kind, name, plain, size);
    input_close(input);
}

static void pack_archive(struct buffer *bundle, const char *name, const char *bytes, size_t size)
{
    add_section(bundle, "tar", name, "", 0);
    for (size_t at = 0; at + TAR_BLOCK_BYTES <= size && bytes[at];) {
        const char *header = bytes + at;
        size_t length = strtoul(header + TAR_SIZE_AT, NULL, 8);
        at += TAR_BLOCK_BYTES;
        if (length > size - at)
            return;
        pack_member(bundle, header, bytes + at, length);
        at += length + -length % TAR_BLOCK_BYTES;
    }
}

static void pack_cell(struct buffer *bundle, sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    buffer_add(bundle, type == SQLITE_TEXT ? "'" : type == SQLITE_BLOB ? "#" : "");
    const char *bytes = sqlite3_column_blob(row, column);
    for (int i = 0; i < sqlite3_column_bytes(row, column); i++) {
        if (bytes[i] == '\t' || bytes[i] == '\n' || bytes[i] == '\\')
            buffer_format(bundle, "\\%c", bytes[i] == '\t' ? 't' : bytes[i] == '\n' ? 'n' : '\\');
        else
            buffer_add_char(bundle, bytes[i]);
    }
}

static void pack_table(struct buffer *bundle, struct sql *sql, const char *name,
                       const char *definition)
{
    buffer_add(bundle, SECTION_MARK "table ");
    for (const char *at = definition; *at; at++)
        buffer_add_char(bundle, *at == '\n' ? ' ' : *at);
    sqlite3_stmt *rows = sql_query(sql, "SELECT * FROM \"%s\" LIMIT %d", name, MOST_ROWS);
    while (sql_row(sql, rows))
        for (int column = 0; column < sqlite3_column_count(rows); column++) {
            buffer_add_char(bundle, column ? '\t' : '\n');
            pack_cell(bundle, rows, column);
        }
}

static void pack_database(struct buffer *bundle, const char *name, struct input *input)
{
    struct sql *sql = input_rewind(input) ? sql_open(input) : NULL;
    if (!sql)
        return;
    add_section(bundle, "database", name, "", 0);
    sqlite3_stmt *tables = sql_query(sql, "SELECT name, substr(sql, length('CREATE TABLE  ')) FROM "
                                          "sqlite_master WHERE sql LIKE 'CREATE TABLE %%'");
    while (sql_row(sql, tables))
        pack_table(bundle, sql, sql_text(tables, 0), sql_text(tables, 1));
    sql_close(sql);
}

static void pack_contents(struct buffer *bundle, const char *path, const char *name, bool gzipped)
{
    struct error error = {0};
    size_t size = 0;
    struct input *input = input_open(path, NULL, &error);
    const char *bytes = input ? (const char *)input_all_bytes(input, MOST_BYTES, &size) : NULL;
    if (bytes && starts_with(bytes, "SQLite format 3"))
        pack_database(bundle, name, input);
    else if (bytes && size >= TAR_BLOCK_BYTES && starts_with(bytes + TAR_MAGIC_AT, "ustar"))
        pack_archive(bundle, name, bytes, size);
    else if (bytes)
        add_section(bundle, gzipped ? "gzip" : "file", name, bytes, size);
    input_close(input);
}

void bundle_pack(struct buffer *bundle, const char *path, const char *name, bool raw)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    char start[MOST_BYTES_KEPT];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    if (raw)
        add_section(bundle, "file", name, start, size);
    else
        pack_contents(bundle, path, name, is_gzip(start, size));
}
