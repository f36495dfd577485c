/* What a file holds beside costs: hosts, run times, memory, energy, hardware counters, message
 * sizes and file traffic. */
#include "ap2.h"
#include "prentice/text.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

/* A host's name comes in numbered pieces, six characters to a value, low byte first. */
enum { HOST_PIECE_BYTES = 6, HOST_PIECES = 10 };

static const struct named_value {
    const char *name, *label, *unit;
    double divisor;
    enum ap2_extra_kind kind;
} named_values[] = {
    {"ptime_from_date", "Process Time", "s", 1e9, EXTRA_OF_RANK},
    {"ttime_from_date", "Thread Time", "s", 1e9, EXTRA_OF_RANK},
    {"himem", "Process HiMem", "bytes", 1, EXTRA_OF_RANK},
    {"PM_ENERGY_NODE", "PM Energy Node", "J", 1, EXTRA_OF_HOST},
    {"PM_ENERGY_CPU", "PM Energy Cpu", "J", 1, EXTRA_OF_HOST},
    {"PM_ENERGY_MEMORY", "PM Energy Memory", "J", 1, EXTRA_OF_HOST},
};

static uint32_t word_id(struct ap2_run *run, const char *text)
{
    return strings_id(&run->words, text, strlen(text));
}

static const char *host_of(const struct profile *profile, int32_t number)
{
    const struct rank *rank = profile_find_rank(profile, number);
    return rank && rank->host ? rank->host : "";
}

static void keep_by_rank(struct ap2_file *file, const struct ap2_row *row,
                         const struct named_value *what)
{
    struct ap2_extra extra = {what->kind, 0, word_id(file->run, what->label), 0, what->unit, 0};
    for (uint32_t i = 0; i < row->count; i++) {
        extra.rank = row->span->ranks[i];
        extra.value = ap2_value(row, i) / what->divisor;
        if (what->kind == EXTRA_OF_HOST) {
            /* The host's meter read 0 if it is absent, or if the run was too short for it. */
            if (extra.value == 0)
                continue;
            extra.subject = word_id(file->run, host_of(file->profile, extra.rank));
        }
        vec_push(&file->run->extras, extra);
    }
}

static void keep_sum(struct ap2_file *file, const struct ap2_row *row, struct ap2_extra extra)
{
    for (uint32_t i = 0; i < row->count; i++)
        extra.value += ap2_value(row, i);
    if (extra.value != 0)
        vec_push(&file->run->extras, extra);
}

static void add_host_piece(char *host, int32_t piece, double value)
{
    uint64_t characters = value < 0x1p48 ? (uint64_t)value : 0;
    for (int i = 0; i < HOST_PIECE_BYTES; i++)
        host[piece * HOST_PIECE_BYTES + i] = (char)(characters >> 8 * i);
}

static bool read_hosts(struct ap2_file *file)
{
    struct host_name {
        int32_t rank;
        char text[HOST_PIECES * HOST_PIECE_BYTES + 1];
    };
    VEC(struct host_name) names = {0};
    struct map by_rank = {0};
    struct ap2_row row;
    struct sqlite3_stmt *rows =
        sql_query(file->sql, "SELECT " AP2_ROW_COLUMNS ", name FROM Data_ByName "
                             "WHERE th = 0 AND name BETWEEN 'node_name0' AND 'node_name9'");
    while (sql_row(file->sql, rows) && ap2_decode(file, ap2_stored_row(rows), &row)) {
        const char *name = sql_text(rows, AP2_FIRST_OWN_COLUMN);
        const char *number = name ? after_prefix(name, "node_name") : NULL;
        int32_t piece;
        if (!number || !parse_index(number, &piece) || piece >= HOST_PIECES)
            continue;
        vec_reserve(&names, names.count + row.count);
        for (uint32_t i = 0; i < row.count; i++) {
            uint32_t id = map_get(&by_rank, (uint64_t)row.span->ranks[i]);
            if (id == NO_ID) {
                id = (uint32_t)names.count++;
                names.items[id] = (struct host_name){.rank = row.span->ranks[i]};
                map_put(&by_rank, (uint64_t)row.span->ranks[i], id);
            }
            add_host_piece(names.items[id].text, piece, ap2_value(&row, i));
        }
    }
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i].text)
            profile_set_host(file->profile, names.items[i].rank, names.items[i].text);
    free(names.items);
    map_free(&by_rank);
    return !input_failed(file->input);
}

static void warn_of_failures(struct ap2_file *file, const struct ap2_row *row, const char *how)
{
    for (uint32_t i = 0; i < row->count; i++)
        if (ap2_value(row, i) != 0)
            profile_warn(file->profile, "some ranks ended with %s %.0f", how, ap2_value(row, i));
}

static const struct named_value *find_named_value(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(named_values); i++)
        if (same_text(name, named_values[i].name))
            return &named_values[i];
    return NULL;
}

bool ap2_read_rank_facts(struct ap2_file *file)
{
    if (!sql_has_table(file->sql, "Data_ByName") || !read_hosts(file))
        return !input_failed(file->input);
    struct sqlite3_stmt *rows =
        sql_query(file->sql, "SELECT " AP2_ROW_COLUMNS ", name FROM Data_ByName");
    while (sql_row(file->sql, rows)) {
        const char *name = sql_text(rows, AP2_FIRST_OWN_COLUMN);
        const struct named_value *what = find_named_value(name);
        bool is_signal = same_text(name, "signo"), is_status = same_text(name, "exit_val");
        struct ap2_row row;
        if (!what && !is_signal && !is_status && !same_text(name, "pe_no"))
            continue;
        if (!ap2_decode(file, ap2_stored_row(rows), &row))
            return false;
        /* A rank or thread that is listed here was measured, even if it has no costs. */
        ap2_locate(file, row.span);
        if (is_signal || is_status)
            warn_of_failures(file, &row, is_signal ? "signal" : "exit status");
        else if (what && row.span->thread == 0)
            keep_by_rank(file, &row, what);
    }
    return !input_failed(file->input);
}

enum { COLUMN_N = AP2_FIRST_OWN_COLUMN, COLUMN_PATH_ID, COLUMN_PATH_HASH };

/* A row of a table with the sub-index `n`. */
struct indexed_row {
    struct ap2_row row;
    struct sqlite3_stmt *statement;
    size_t n;
};

static void take_counter(struct ap2_file *file, const struct indexed_row *at)
{
    if (at->n < file->events.count)
        keep_by_rank(
            file, &at->row,
            &(struct named_value){NULL, file->events.items[at->n], NULL, 1, EXTRA_OF_RANK});
}

static void take_energy(struct ap2_file *file, const struct indexed_row *at)
{
    if (at->n == 0)
        keep_by_rank(file, &at->row, find_named_value("PM_ENERGY_NODE"));
}

static void take_numa_memory(struct ap2_file *file, const struct indexed_row *at)
{
    char *label = xformat("HiMem Numa Node %zu", at->n);
    keep_sum(file, &at->row,
             (struct ap2_extra){.kind = EXTRA_MEAN,
                                .subject = word_id(file->run, ""),
                                .label = word_id(file->run, label),
                                .unit = "bytes"});
    free(label);
}

static void take_message_bin(struct ap2_file *file, const struct indexed_row *at)
{
    const struct profile *profile = file->profile;
    uint32_t node =
        ap2_node(file, ap2_path_of(sqlite3_column_value(at->statement, COLUMN_PATH_ID),
                                   sqlite3_column_value(at->statement, COLUMN_PATH_HASH)));
    if (node == NO_ID || at->n > file->bin_limits.count)
        return;
    double low = at->n ? file->bin_limits.items[at->n - 1] : 0;
    double high = at->n < file->bin_limits.count ? file->bin_limits.items[at->n] : 0;
    char *label = high != 0 ? xformat("%.0f<= MsgSz <%.0f Count", low, high)
                            : xformat("%.0f<= MsgSz Count", low);
    const char *function = profile->functions.items[profile->nodes.items[node].function].name;
    keep_sum(file, &at->row,
             (struct ap2_extra){.kind = EXTRA_MEAN,
                                .subject = word_id(file->run, function),
                                .label = word_id(file->run, label)});
    free(label);
}

static void take_io(struct ap2_file *file, const struct indexed_row *at)
{
    /* Here `ctidx` refers to iofiles. */
    int64_t id = sqlite3_column_int64(at->statement, COLUMN_PATH_ID);
    uint32_t path = map_get(&file->io_paths, (uint64_t)id);
    if (path != NO_ID && at->n < IO_COLUMNS)
        keep_sum(file, &at->row,
                 (struct ap2_extra){.kind = EXTRA_IO, .subject = path, .label = (uint32_t)at->n});
}

static void read_io_paths(struct ap2_file *file)
{
    struct sqlite3_stmt *rows = sql_query(file->sql, "SELECT idx, path FROM iofiles");
    while (sql_row(file->sql, rows)) {
        const char *path = sql_text(rows, 1);
        if (path)
            map_put(&file->io_paths, (uint64_t)sqlite3_column_int64(rows, 0),
                    word_id(file->run, path));
    }
}

static void read_indexed(struct ap2_file *file, const char *table,
                         void (*take)(struct ap2_file *, const struct indexed_row *))
{
    if (!sql_has_table(file->sql, table))
        return;
    struct indexed_row at = {.statement =
                                 sql_query(file->sql, "SELECT " AP2_ROW_COLUMNS ", n, %s FROM %s",
                                           ap2_path_columns(file->sql, table), table)};
    while (sql_row(file->sql, at.statement) &&
           ap2_decode(file, ap2_stored_row(at.statement), &at.row)) {
        at.n = (size_t)sqlite3_column_int64(at.statement, COLUMN_N);
        take(file, &at);
    }
}

bool ap2_read_extras(struct ap2_file *file)
{
    if (sql_has_table(file->sql, "iofiles"))
        read_io_paths(file);
    read_indexed(file, "Data_THWPC", take_counter);
    read_indexed(file, "Data_PCPMC", take_energy);
    read_indexed(file, "Data_HIMEM", take_numa_memory);
    read_indexed(file, "Data_MsgBins", take_message_bin);
    read_indexed(file, "Data_IO", take_io);
    return !input_failed(file->input);
}
