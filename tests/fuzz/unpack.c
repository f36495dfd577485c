#include "fuzz/bundle.h"

#include <ctype.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { MOST_SECTIONS = 128, LONGEST_NAME = 200 };

struct span {
    const char *bytes;
    size_t size;
};

struct unpacking {
    const char *directory;
    FILE *archive;
    sqlite3 *database;
};

/* Takes what is before the first `separator` off the front of `rest`. */
static struct span take_until(struct span *rest, const char *separator)
{
    const char *found = memmem(rest->bytes, rest->size, separator, strlen(separator));
    struct span taken = {rest->bytes, found ? (size_t)(found - rest->bytes) : rest->size};
    size_t used = taken.size + (found ? strlen(separator) : 0);
    *rest = (struct span){rest->bytes + used, rest->size - used};
    return taken;
}

static char *make_path(const struct unpacking *unpacking, const char *name)
{
    char *path = xformat("%s/%.*s", unpacking->directory, LONGEST_NAME, name);
    for (char *at = path + strlen(unpacking->directory) + 1; *at; at++) {
        if (*at == '/') {
            *at = '\0';
            mkdir(path, 0700);
            *at = '/';
        } else if (!isgraph((unsigned char)*at) || (*at == '.' && at[-1] == '.')) {
            *at = '_';
        }
    }
    return path;
}

static FILE *create(const struct unpacking *unpacking, const char *name)
{
    char *path = make_path(unpacking, name);
    FILE *file = fopen(path, "wb");
    free(path);
    return file;
}

static void write_file(struct unpacking *unpacking, const char *name, struct span body)
{
    FILE *file = create(unpacking, name);
    if (!file)
        return;
    fwrite(body.bytes, 1, body.size, file);
    fclose(file);
}

static void add_padding(FILE *archive, size_t size)
{
    static const char zeros[TAR_BLOCK_BYTES];
    fwrite(zeros, 1, size, archive);
}

static void close_containers(struct unpacking *unpacking)
{
    if (unpacking->archive) {
        add_padding(unpacking->archive, TAR_BLOCK_BYTES);
        fclose(unpacking->archive);
    }
    if (unpacking->database)
        sqlite3_exec(unpacking->database, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(unpacking->database);
    unpacking->archive = NULL;
    unpacking->database = NULL;
}

static void start_archive(struct unpacking *unpacking, const char *name, struct span body)
{
    (void)body;
    close_containers(unpacking);
    unpacking->archive = create(unpacking, name);
}

static void add_member(struct unpacking *unpacking, const char *name, struct span body)
{
    if (!unpacking->archive)
        return;
    char header[TAR_BLOCK_BYTES] = {0};
    snprintf(header, TAR_NAME_BYTES, "%s", name);
    sprintf(header + TAR_SIZE_AT, "%011zo", body.size);
    sprintf(header + TAR_MAGIC_AT, "ustar");
    fwrite(header, 1, sizeof header, unpacking->archive);
    fwrite(body.bytes, 1, body.size, unpacking->archive);
    add_padding(unpacking->archive, -body.size % TAR_BLOCK_BYTES);
}

static void start_database(struct unpacking *unpacking, const char *name, struct span body)
{
    (void)body;
    close_containers(unpacking);
    char *path = make_path(unpacking, name);
    sqlite3_open(path, &unpacking->database);
    sqlite3_exec(unpacking->database,
                 "PRAGMA page_size = 512; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                 "PRAGMA ignore_check_constraints = ON; BEGIN",
                 NULL, NULL, NULL);
    free(path);
}

static void unescape(struct span cell, struct buffer *value)
{
    for (size_t i = 0; i < cell.size; i++) {
        char byte = cell.bytes[i];
        if (byte == '\\' && ++i < cell.size)
            byte = cell.bytes[i] == 't' ? '\t' : cell.bytes[i] == 'n' ? '\n' : cell.bytes[i];
        buffer_add_char(value, byte);
    }
}

static void bind_cell(sqlite3_stmt *insert, int column, struct span cell)
{
    struct buffer value = {0};
    unescape(cell, &value);
    const char *text = buffer_text(&value);
    char *end;
    long long whole = strtoll(text, &end, 10);
    if (!*text)
        sqlite3_bind_null(insert, column);
    else if (*text == '\'')
        sqlite3_bind_text(insert, column, text + 1, (int)value.length - 1, SQLITE_TRANSIENT);
    else if (*text == '#')
        sqlite3_bind_blob(insert, column, text + 1, (int)value.length - 1, SQLITE_TRANSIENT);
    else if (!*end)
        sqlite3_bind_int64(insert, column, whole);
    else
        sqlite3_bind_double(insert, column, strtod(text, NULL));
    free(value.data);
}

/* Null if `sql`, which this frees, is wrong. Only its first statement counts. */
static sqlite3_stmt *prepare(sqlite3 *database, char *sql)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    free(sql);
    return statement;
}

/* The statement that adds a row to the new table, or null. */
static sqlite3_stmt *create_table(sqlite3 *database, const char *definition)
{
    sqlite3_stmt *creation = prepare(database, xformat("CREATE TABLE %s", definition));
    bool created = creation && sqlite3_step(creation) == SQLITE_DONE;
    sqlite3_finalize(creation);
    if (!created)
        return NULL;

    int name_length = (int)strcspn(definition, "(");
    sqlite3_stmt *all = prepare(database, xformat("SELECT * FROM %.*s", name_length, definition));
    struct buffer sql = {0};
    buffer_format(&sql, "INSERT INTO %.*s VALUES (", name_length, definition);
    for (int i = sqlite3_column_count(all); i > 0; i--)
        buffer_add(&sql, i > 1 ? "?, " : "?)");
    sqlite3_finalize(all);
    return prepare(database, sql.data);
}

static void add_table(struct unpacking *unpacking, const char *definition, struct span rows)
{
    if (!unpacking->database || strcasestr(definition, "select"))
        return;
    sqlite3_stmt *insert = create_table(unpacking->database, definition);
    while (insert && rows.size) {
        struct span row = take_until(&rows, "\n");
        for (int column = 1; column <= sqlite3_bind_parameter_count(insert); column++)
            bind_cell(insert, column, take_until(&row, "\t"));
        sqlite3_step(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

/* The caller frees the bytes. */
static struct span gzip(struct span plain)
{
    enum { GZIP_WINDOW = 16 + 9, MEMORY_LEVEL = 1 };
    z_stream stream = {.next_in = (Bytef *)plain.bytes, .avail_in = (uInt)plain.size};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, plain.size);
    char *bytes = xmalloc(stream.avail_out);
    stream.next_out = (Bytef *)bytes;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return (struct span){bytes, stream.total_out};
}

static void unpack_section(struct unpacking *unpacking, struct span section)
{
    static const struct {
        const char *prefix;
        bool gzipped;
        void (*unpack)(struct unpacking *unpacking, const char *name, struct span body);
    } kinds[] = {
        {"file ", false, write_file},       {"gzip ", true, write_file},
        {"tar ", false, start_archive},     {"member ", false, add_member},
        {"gzip-member ", true, add_member}, {"database ", false, start_database},
        {"table ", false, add_table},
    };
    struct span line = take_until(&section, "\n");
    char *heading = xstrndup(line.bytes, line.size);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *name = after_prefix(heading, kinds[i].prefix);
        if (!name)
            continue;
        struct span packed = kinds[i].gzipped ? gzip(section) : (struct span){0};
        kinds[i].unpack(unpacking, name, packed.bytes ? packed : section);
        free((char *)packed.bytes);
    }
    free(heading);
}

void bundle_unpack(const char *bytes, size_t size, const char *directory)
{
    struct unpacking unpacking = {.directory = directory};
    struct span rest = {bytes, size};
    struct span unnamed = take_until(&rest, SECTION_MARK);
    if (unnamed.size)
        write_file(&unpacking, "report", unnamed);
    for (size_t i = 0; rest.size && i < MOST_SECTIONS; i++)
        unpack_section(&unpacking, take_until(&rest, SECTION_MARK));
    close_containers(&unpacking);
}
