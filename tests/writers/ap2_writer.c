/* Ids in the files: function f is f + 1, and its source and its entry share that id. Path p is
 * p + 1 as a call stack and as a leaf, and its line and address follow those of the entries. */
#include "ap2_writer.h"

#include <endian.h>
#include <errno.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HOST_PIECE_BYTES = 6, USER_ENTRY = 10, MPI_ENTRY = 3 };

static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE header (idx integer primary key, record text, field text, value text);"
    "CREATE TABLE pgmloc (idx integer primary key, saddr integer, fsl integer);"
    "CREATE TABLE fsl (idx integer primary key, fcn integer, src integer, line integer);"
    "CREATE TABLE function (idx integer primary key, name text, linkage_name text, prune integer);"
    "CREATE TABLE source (idx integer primary key, path text);"
    "CREATE TABLE dso_paths (idx integer primary key, path text);"
    "CREATE TABLE entries (idx integer primary key, plidx integer, trtype integer);"
    "CREATE TABLE callstack (idx integer primary key, prefix integer, plidx integer);"
    "CREATE TABLE calltree (idx integer primary key, plidx integer, csidx integer);"
    "CREATE TABLE Data_ByName (idx integer primary key, name text, first_pe integer, th integer,"
    " data blob);"
    "CREATE TABLE Data_Time (idx integer primary key, ctidx integer, first_pe integer, th integer,"
    " data blob, ct_hv blob);"
    "CREATE TABLE Data_Calls (idx integer primary key, ctidx integer, first_pe integer, th integer,"
    " data blob, ct_hv blob);";

struct writer {
    const struct synthetic_run *run;
    sqlite3 *database;
    bool failed;
    uint32_t first_rank, rank_count; /* of the current file */
    uint64_t *values, *words;
    uint64_t *thread_ns; /* by thread, then by rank in the file */
};

static void check(struct writer *writer, bool succeeded)
{
    if (!succeeded && !writer->failed)
        fprintf(stderr, "cannot write an .ap2 file: %s\n", sqlite3_errmsg(writer->database));
    writer->failed |= !succeeded;
}

/* The format is SQLite's: %Q quotes a string. */
static void execute(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    check(writer, sql && sqlite3_exec(writer->database, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_free(sql);
}

static sqlite3_stmt *prepare(struct writer *writer, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    check(writer, sqlite3_prepare_v2(writer->database, sql, -1, &statement, NULL) == SQLITE_OK);
    return statement;
}

static void step(struct writer *writer, sqlite3_stmt *statement)
{
    check(writer, sqlite3_step(statement) == SQLITE_DONE);
    sqlite3_reset(statement);
}

/* Binds as many of the numbers as the statement has parameters. */
static void insert(struct writer *writer, sqlite3_stmt *statement, const int64_t numbers[4])
{
    for (int i = 0; i < 4 && i < sqlite3_bind_parameter_count(statement); i++)
        sqlite3_bind_int64(statement, i + 1, numbers[i]);
    step(writer, statement);
}

static void begin_file(struct writer *writer, char *path)
{
    unlink(path);
    check(writer, sqlite3_open(path, &writer->database) == SQLITE_OK);
    free(path);
    const struct synthetic_run *run = writer->run;
    execute(writer, "%s", schema);
    execute(writer,
            "INSERT INTO header (record, field, value) VALUES"
            " ('xf_magic', 'cpat_version', 'synthetic: not written by CrayPat'),"
            " ('xf_expname', 'data', 'trace'), ('xf_header', 'tsc_per_sec', '1000000000'),"
            " ('xf_attributes', 'pes', '%u'), ('xf_orig_prog', 'data', %Q),"
            " ('xf_argv', 'data', %Q)",
            run->ranks, run->program, run->program);
}

static void end_file(struct writer *writer)
{
    execute(writer, "COMMIT");
    sqlite3_close(writer->database);
}

static void write_functions(struct writer *writer)
{
    const struct synthetic_run *run = writer->run;
    /* A reader drops pruned frames that call others, so only MPI leaves are marked. */
    bool *has_callees = xcalloc(run->function_count + 1, sizeof *has_callees);
    for (size_t i = 0; i < run->path_count; i++)
        if (run->paths[i].parent != NO_ID)
            has_callees[run->paths[run->paths[i].parent].function] = true;

    sqlite3_stmt *function = prepare(writer, "INSERT INTO function VALUES (?1, ?2, ?2, ?3)");
    sqlite3_stmt *source = prepare(writer, "INSERT INTO source VALUES (?, ?)");
    sqlite3_stmt *entry = prepare(writer, "INSERT INTO entries VALUES (?1, ?1, ?2)");
    for (uint32_t i = 0; i < run->function_count; i++) {
        const struct synthetic_function *at = &run->functions[i];
        sqlite3_bind_int64(function, 1, i + 1);
        sqlite3_bind_text(function, 2, at->name, -1, SQLITE_STATIC);
        sqlite3_bind_int(function, 3, at->is_mpi && !has_callees[i]);
        step(writer, function);
        sqlite3_bind_int64(source, 1, i + 1);
        sqlite3_bind_text(source, 2, at->file ? at->file : "==NA==", -1, SQLITE_STATIC);
        step(writer, source);
        insert(writer, entry, (int64_t[4]){i + 1, at->is_mpi ? MPI_ENTRY : USER_ENTRY});
    }
    sqlite3_finalize(function);
    sqlite3_finalize(source);
    sqlite3_finalize(entry);
    free(has_callees);
}

static void write_paths(struct writer *writer)
{
    const struct synthetic_run *run = writer->run;
    sqlite3_stmt *line = prepare(writer, "INSERT INTO fsl VALUES (?1, ?2, ?2, ?3)");
    sqlite3_stmt *stack = prepare(writer, "INSERT INTO callstack VALUES (?, ?, ?)");
    for (uint32_t i = 0; i < run->function_count; i++)
        insert(writer, line, (int64_t[4]){i + 1, i + 1, run->functions[i].line});
    for (uint32_t i = 0; i < run->path_count; i++) {
        const struct synthetic_path *path = &run->paths[i];
        int64_t place = (int64_t)run->function_count + i + 1;
        insert(writer, line, (int64_t[4]){place, path->function + 1, path->line});
        insert(writer, stack,
               (int64_t[4]){i + 1, path->parent == NO_ID ? 0 : path->parent + 1, place});
    }
    sqlite3_finalize(line);
    sqlite3_finalize(stack);
    execute(writer,
            "INSERT INTO pgmloc SELECT idx, 16 * idx, idx FROM fsl;"
            "INSERT INTO calltree SELECT idx, plidx, prefix FROM callstack;"
            "INSERT INTO dso_paths VALUES (0, %Q)",
            run->program);
}

/* Stores writer->values, with repeats run-length encoded. The first parameter is already bound. */
static void write_row(struct writer *writer, sqlite3_stmt *statement, uint32_t thread)
{
    const uint64_t *values = writer->values;
    size_t length = 0;
    writer->words[length++] = htole64(writer->rank_count);
    for (uint32_t first = 0, end = 0; first < writer->rank_count; first = end) {
        while (end < writer->rank_count && values[end] == values[first])
            end++;
        if (end - first > 1)
            writer->words[length++] = htole64((uint64_t)1 << 63 | (end - first));
        writer->words[length++] = htole64(values[first]);
    }
    sqlite3_bind_int64(statement, 2, writer->first_rank);
    sqlite3_bind_int64(statement, 3, thread);
    sqlite3_bind_blob64(statement, 4, writer->words, length * sizeof *values, SQLITE_STATIC);
    step(writer, statement);
}

static void write_costs(struct writer *writer, bool is_time)
{
    const struct synthetic_run *run = writer->run;
    sqlite3_stmt *row = prepare(writer, is_time ? "INSERT INTO Data_Time VALUES (NULL,?,?,?,?,?)"
                                                : "INSERT INTO Data_Calls VALUES (NULL,?,?,?,?,?)");
    for (uint32_t path = 0; path < run->path_count; path++)
        for (uint32_t thread = 0; thread < run->threads; thread++) {
            for (uint32_t i = 0; i < writer->rank_count; i++) {
                uint32_t rank = writer->first_rank + i;
                writer->values[i] = (is_time ? run->self_ns : run->calls)(run, path, rank, thread);
                if (is_time)
                    writer->thread_ns[(size_t)thread * writer->rank_count + i] += writer->values[i];
            }
            const uint64_t path_hash[2] = {hash_mix(1, path), hash_mix(2, path)};
            sqlite3_bind_int64(row, 1, path + 1);
            sqlite3_bind_blob(row, 5, path_hash, sizeof path_hash, SQLITE_STATIC);
            write_row(writer, row, thread);
        }
    sqlite3_finalize(row);
}

static void write_fact(struct writer *writer, sqlite3_stmt *row, const char *name, uint32_t thread)
{
    sqlite3_bind_text(row, 1, name, -1, SQLITE_STATIC);
    write_row(writer, row, thread);
}

static void fill_with_host_piece(struct writer *writer, const char *piece)
{
    uint64_t characters = 0;
    for (int i = 0; i < HOST_PIECE_BYTES; i++)
        characters |= (uint64_t)(unsigned char)piece[i] << 8 * i;
    for (uint32_t i = 0; i < writer->rank_count; i++)
        writer->values[i] = characters;
}

static void write_rank_facts(struct writer *writer, uint32_t host)
{
    char name[32] = {0};
    snprintf(name, sizeof name, SYNTHETIC_HOST_FORMAT, host);
    sqlite3_stmt *row = prepare(writer, "INSERT INTO Data_ByName VALUES (NULL, ?, ?, ?, ?)");
    fill_with_host_piece(writer, name);
    write_fact(writer, row, "node_name0", 0);
    fill_with_host_piece(writer, name + HOST_PIECE_BYTES);
    write_fact(writer, row, "node_name1", 0);
    for (uint32_t i = 0; i < writer->rank_count; i++)
        writer->values[i] = writer->first_rank + i;
    write_fact(writer, row, "pe_no", 0);
    for (uint32_t thread = 0; thread < writer->run->threads; thread++) {
        memcpy(writer->values, writer->thread_ns + (size_t)thread * writer->rank_count,
               writer->rank_count * sizeof *writer->values);
        if (thread == 0)
            write_fact(writer, row, "ptime_from_date", 0);
        write_fact(writer, row, "ttime_from_date", thread);
    }
    sqlite3_finalize(row);
}

static void write_host(struct writer *writer, const char *directory, uint32_t host)
{
    const struct synthetic_run *run = writer->run;
    writer->first_rank = host * run->ranks_per_host;
    uint32_t left = run->ranks - writer->first_rank;
    writer->rank_count = left < run->ranks_per_host ? left : run->ranks_per_host;
    writer->values = xcalloc(writer->rank_count, sizeof(uint64_t));
    writer->words = xcalloc((size_t)writer->rank_count + 1, sizeof(uint64_t));
    writer->thread_ns = xcalloc((size_t)writer->rank_count * run->threads, sizeof(uint64_t));

    begin_file(writer, xformat("%s/ap2-files/%06u.ap2", directory, host));
    write_functions(writer);
    write_paths(writer);
    write_costs(writer, true);
    if (run->calls)
        write_costs(writer, false);
    write_rank_facts(writer, host);
    end_file(writer);

    free(writer->values);
    free(writer->words);
    free(writer->thread_ns);
}

static void write_index(struct writer *writer, const char *directory, uint32_t hosts)
{
    begin_file(writer, xformat("%s/index.ap2", directory));
    execute(writer, "CREATE TABLE ap2_names (idx integer primary key, path text)");
    for (uint32_t host = 0; host < hosts; host++)
        execute(writer, "INSERT INTO ap2_names VALUES (%u, '%06u.ap2')", host, host);
    end_file(writer);
}

static bool make_directory(char *path)
{
    bool made = mkdir(path, 0777) == 0 || errno == EEXIST;
    if (!made)
        perror(path);
    free(path);
    return made;
}

bool write_ap2_directory(const struct synthetic_run *run, const char *directory)
{
    if (!make_directory(xstrdup(directory)) || !make_directory(xformat("%s/ap2-files", directory)))
        return false;
    struct writer writer = {.run = run};
    uint32_t hosts = (run->ranks + run->ranks_per_host - 1) / run->ranks_per_host;
    for (uint32_t host = 0; host < hosts && !writer.failed; host++)
        write_host(&writer, directory, host);
    write_index(&writer, directory, hosts);
    return !writer.failed;
}
