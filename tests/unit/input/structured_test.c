#include "prentice/structured.h"
#include "support/harness.h"
#include "support/rewrite.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct error error;
static struct buffer events;
static struct input *input;

static void open_bytes(const char *bytes, size_t size)
{
    input_close(input);
    error = (struct error){0};
    buffer_clear(&events);
    input = input_from_memory("doc", bytes, size, &error);
}

static void expect_error(const char *part)
{
    cr_expect(strstr(error.message, part), "the message is \"%s\"", error.message);
}

static bool on_start(void *context, const struct xml_element *element)
{
    (void)context;
    const char *name = xml_attribute(element, "name");
    buffer_format(&events, "(%s%s%s", element->name, name ? "=" : "", name ? name : "");
    return !same_text(element->name, "bad") || input_error(input, "a bad element");
}

static bool on_end(void *context, const char *name, const char *text)
{
    (void)context, (void)name;
    buffer_format(&events, " %s)", text);
    return true;
}

static bool parse_bytes(const char *bytes, size_t size)
{
    open_bytes(bytes, size);
    return xml_parse(input, &(struct xml_handlers){on_start, on_end}, NULL);
}

static bool parse_xml(const char *text)
{
    return parse_bytes(text, strlen(text));
}

Test(structured, xml_gives_decoded_events_amid_other_output)
{
    cr_expect(parse_xml("job started\n  <?xml version='1.0' encoding='ISO-8859-1'?>\n"
                        "<a id='1' name='f(T&amp;, &lt;&#38;#38;)'><b>gr\xf6\xdf"
                        "e &gt;<![CDATA[<x>]]></b>"
                        "<c/></a>\njob ended < early\n"),
              "%s", error.message);
    cr_expect_str_eq(events.data, "(a=f(T&, <&#38;)(b größe ><x>)(c ) )");

    struct buffer wide =
        rewrite_utf16("<?xml version='1.0' encoding='UTF-16'?><a>π</a>", false, true);
    cr_expect(parse_bytes(wide.data, wide.length), "%s", error.message);
    cr_expect_str_eq(events.data, "(a π)");
    free(wide.data);
}

Test(structured, xml_errors_name_their_line)
{
    cr_expect_not(parse_xml("banner\n<a>\n<bad/>\n<b/>\n</a>\n"));
    cr_expect_str_eq(error.message, "doc:3: a bad element");
    cr_expect_str_eq(events.data, "(a(bad");
    cr_expect_not(parse_xml("<a>\n<b>\n</c>\n</a>\n"));
    expect_error("doc:3: malformed XML");
    cr_expect_not(parse_xml("<a>\n<b>1</b>\n<b>2"));
    expect_error("cut short");
    cr_expect_not(parse_xml("no tags\n"));
    expect_error("no XML");
}

Test(structured, xml_reads_no_other_file_and_expands_no_entity)
{
    const char *other = scratch_write("other.dtd", "<!ENTITY e 'private'>");
    char *documents[] = {
        xformat("<!DOCTYPE a [<!ENTITY e SYSTEM '%s'>]><a>&e;</a>", other),
        xformat("<!DOCTYPE a [<!ENTITY %% p SYSTEM '%s'> %%p;]><a>&e;</a>", other),
        xformat("<!DOCTYPE a SYSTEM '%s'><a>&e;</a>", other),
        xstrdup("<!DOCTYPE a [<!ENTITY d 'private'><!ENTITY e '&d;&d;'>]><a name='&e;'>&e;</a>"),
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        bool ok = parse_xml(documents[i]);
        cr_expect_null(strstr(buffer_text(&events), "private"), "%s", documents[i]);
        cr_expect(i == 2 || !ok, "%s", documents[i]);
        free(documents[i]);
    }
    expect_error("declares entities");
}

Test(structured, xml_takes_no_attribute_from_a_dtd)
{
    cr_expect(parse_xml("<!DOCTYPE a [<!ATTLIST b name CDATA 'made'>]><a><b/><b name='own'/></a>"));
    cr_expect_str_eq(buffer_text(&events), "(a(b )(b=own ) )");
}

Test(structured, xml_may_be_very_deep)
{
    struct buffer text = {0};
    for (int i = 0; i < 60000; i++)
        buffer_add(&text, i < 30000 ? "<n>" : "</n>\n");
    cr_expect(parse_xml(text.data), "%s", error.message);
    free(text.data);
}

static cJSON *parse_json(const char *text)
{
    open_bytes(text, strlen(text));
    return json_parse(input);
}

Test(structured, json_is_found_in_a_log_and_its_parts_never_pass_for_it)
{
    cJSON *json = parse_json("[1/8] starting\n[\"a\" b]\n  {\n\"ranks\": 4}\ndone\n");
    cr_assert(json, "%s", error.message);
    expect_number(json, "ranks", 4);
    cJSON_Delete(json);

    cr_expect_null(parse_json("[\n{\"time\": 1},\n{\"time\": 2},\n{\"ti"));
    expect_error("doc:4: the JSON is cut short");
    cr_expect_null(parse_json("plain text\n"));
    expect_error("no JSON");
}

static const char *write_database(const char *name)
{
    const char *path = scratch_path(name);
    sqlite3 *database;
    cr_assert(sqlite3_open(path, &database) == SQLITE_OK);
    cr_assert(sqlite3_exec(database,
                           "CREATE TABLE calls (name TEXT, time INTEGER);"
                           "INSERT INTO calls VALUES ('solve', 7), (NULL, 2);"
                           "CREATE TABLE filler AS SELECT zeroblob(100000) AS bytes;"
                           "CREATE VIEW endless AS WITH RECURSIVE r(n) AS "
                           "(SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r;"
                           "CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);",
                           NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    return path;
}

static struct sql *open_database(const char *path, struct progress *progress)
{
    input_close(input);
    error = (struct error){0};
    input = input_open(path, progress, &error);
    return sql_open(input);
}

static void expect_calls(const char *path)
{
    struct sql *sql = open_database(path, NULL);
    cr_assert(sql, "%s", error.message);
    cr_expect(sql_has_table(sql, "CALLS") && sql_has_column(sql, "calls", "time"));
    cr_expect_not(sql_has_table(sql, "absent") || sql_has_column(sql, "calls", "absent"));
    sqlite3_stmt *rows =
        sql_query(sql, "WITH c AS (SELECT * FROM calls) SELECT name FROM c WHERE time > %d", 1);
    cr_expect(sql_row(sql, rows) && same_text(sql_text(rows, 0), "solve"));
    cr_expect(sql_row(sql, rows) && !sql_text(rows, 0));
    cr_expect_not(sql_row(sql, rows) || input_failed(input));
    sql_close(sql);
}

Test(structured, databases_open_under_odd_names_and_gzipped)
{
    size_t size;
    const char *path = write_database("run 1?mode=rw#%41.sqlite");
    expect_calls(path);
    const char *bytes = read_whole_file(path, &size);
    expect_calls(scratch_write_buffer("run.sqlite.gz", rewrite_gzip(bytes, size)));
    cr_assert(chdir(scratch_path("")) == 0);
    expect_calls("run 1?mode=rw#%41.sqlite");

    cr_expect_null(open_database(scratch_write_bytes("cut.sqlite", bytes, size / 2), NULL));
    expect_error("damaged or cut short");
}

Test(structured, a_databases_own_code_is_not_run_and_it_is_not_written)
{
    const char *path = write_database("run.sqlite");
    const char *queries[] = {"SELECT count(*) FROM endless", "SELECT n FROM Endless",
                             "SELECT id FROM boxes", "DELETE FROM calls"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        struct sql *sql = open_database(path, NULL);
        cr_expect_not(sql_has_table(sql, "endless") || sql_has_table(sql, "boxes"));
        cr_expect_not(sql_row(sql, sql_query(sql, "%s", queries[i])));
        cr_expect_eq(error.kind, ERROR_INPUT, "%s", queries[i]);
        sql_close(sql);
    }
}

Test(structured, a_column_that_the_database_computes_is_not_read)
{
    if (sqlite3_libversion_number() < 3031000)
        cr_skip_test("this SQLite knows no such columns, and refuses the file");
    const char *path = write_database("run.sqlite");
    sqlite3 *database;
    cr_assert(sqlite3_open(path, &database) == SQLITE_OK);
    cr_assert(
        sqlite3_exec(database,
                     "CREATE TABLE \"it's\" (a, b AS (a + 1)); INSERT INTO \"it's\" VALUES (1);"
                     "CREATE TABLE plain (class VARCHAR(8)); INSERT INTO plain VALUES ('x');",
                     NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    struct sql *sql = open_database(path, NULL);
    cr_expect(sql_row(sql, sql_query(sql, "SELECT class FROM plain")));
    cr_expect_not(sql_row(sql, sql_query(sql, "SELECT b FROM \"it's\"")));
    expect_error("computed column");
    sql_close(sql);
}

Test(structured, a_long_query_can_be_cancelled)
{
    struct progress progress = {0};
    struct sql *sql = open_database(write_database("run.sqlite"), &progress);
    sqlite3_stmt *rows = sql_query(sql, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL "
                                        "SELECT n + 1 FROM r) SELECT count(*) FROM r");
    progress.cancel = true;
    cr_expect_eq(sqlite3_step(rows), SQLITE_INTERRUPT);
    cr_expect_not(sql_row(sql, rows));
    cr_expect_eq(error.kind, ERROR_CANCELLED);
    sql_close(sql);
}

/* The pages of two tables lie among each other, over several blocks of the file. */
Test(structured, a_large_database_reads_the_same_in_any_order)
{
    const char *path = scratch_path("large.sqlite");
    sqlite3 *database;
    cr_assert(sqlite3_open(path, &database) == SQLITE_OK);
    cr_assert(sqlite3_exec(
                  database,
                  "CREATE TABLE a (n INTEGER PRIMARY KEY, text); CREATE TABLE b (n INTEGER PRIMARY "
                  "KEY, text);"
                  "CREATE TRIGGER copy AFTER INSERT ON a BEGIN INSERT INTO b VALUES (new.n, "
                  "new.text); END;"
                  "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2000) "
                  "INSERT INTO a SELECT n, printf('%*d', n % 100 * n % 9000, n) FROM r;",
                  NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    const char *queries[] = {"SELECT n, text FROM a", "SELECT n, text FROM b ORDER BY n DESC",
                             "SELECT b.n, b.text FROM a JOIN b ON b.n = 1 + a.n * 7 % 2000",
                             "SELECT n, text FROM a ORDER BY text"};
    for (size_t i = 0; i < 2 * COUNT_OF(queries); i++) {
        struct sql *sql = open_database(path, NULL);
        if (i % 2)
            sql_scan_only(sql);
        sqlite3_stmt *rows = sql_query(sql, "%s", queries[i / 2]);
        size_t right = 0;
        while (sql_row(sql, rows))
            right += strtol(sql_text(rows, 1), NULL, 10) == sqlite3_column_int(rows, 0);
        cr_expect_eq(right, 2000, "%s: %s", queries[i / 2], error.message);
        sql_close(sql);
    }
}
