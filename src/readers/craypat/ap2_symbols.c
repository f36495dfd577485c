/* From a file's symbol tables to call paths, pruned as pat_report prunes them.
 *
 * Functions outside the user's code are marked `prune`. Above the innermost user frame they are
 * dropped. Below it only the first stays, the one that user code called, and bears the cost. A
 * stack with no user frame keeps its innermost frame. In a trace the innermost frame is the
 * function that was timed and counted, so it always stays.
 *
 * Every file has its own tables, but a measurement also carries a hash of its path's content. A
 * file whose paths are all known from earlier files is read without loading its symbols. */
#include "ap2.h"
#include "craypat.h"
#include "prentice/text.h"
#include "readers/common/cpp_names.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    PATH_HASH_BYTES = 16,
    FILES_THAT_CHECK_HASHES = 2, /* the hash is undocumented, so it must first prove itself */
};

/* A row of any symbol table. References to other tables are positions there, or NO_ID. */
struct symbol {
    int64_t id;
    union {
        const char *path; /* source, dso_paths */
        struct {
            const char *name, *file;
            int32_t line;
            uint32_t id; /* in the profile; NO_ID until it is used */
            bool pruned;
        } function;
        struct {
            uint32_t function;
            int32_t line;
            const char *file, *module; /* only an address has a module */
        } place;                       /* fsl, pgmloc */
        struct {
            int64_t caller; /* id in callstack; 0 for none */
            uint32_t place;
            uint32_t node;    /* callstack: of the innermost user frame; calltree: of the cost */
            uint32_t library; /* the place that this user frame called */
            bool resolved;
        } frame; /* callstack, calltree */
    };
};

struct symbol_table {
    VEC(struct symbol) rows; /* by id */
};

struct ap2_symbols {
    struct symbol_table sources, modules, functions, lines, places, stacks, leaves;
    VEC(uint32_t) pending;
    struct buffer name;
};

static uint32_t position_of(const struct symbol_table *table, int64_t id)
{
    const struct symbol *rows = table->rows.items;
    size_t low = 0, high = table->rows.count;
    uint64_t if_dense = high ? (uint64_t)id - (uint64_t)rows[0].id : 0;
    if (if_dense < high && rows[if_dense].id == id)
        return (uint32_t)if_dense;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rows[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < table->rows.count && rows[low].id == id ? (uint32_t)low : NO_ID;
}

static const char *path_of(const struct symbol_table *table, int64_t id)
{
    uint32_t position = position_of(table, id);
    return position == NO_ID ? NULL : table->rows.items[position].path;
}

static void parse_source(struct ap2_file *file, struct sqlite3_stmt *row, struct symbol *symbol)
{
    const char *path = sql_text(row, 1);
    if (path && *path && !same_text(path, "==NA=="))
        symbol->path = profile_string(file->profile, path);
}

static void parse_module(struct ap2_file *file, struct sqlite3_stmt *row, struct symbol *symbol)
{
    const char *path = sql_text(row, 1);
    symbol->path = path ? profile_string(file->profile, base_name(path)) : NULL;
}

static void parse_function(struct ap2_file *file, struct sqlite3_stmt *row, struct symbol *symbol)
{
    const char *name = sql_text(row, 1);
    if (!name || !*name)
        name = "(unknown)";
    const char *linkage = strchr(name, '(') ? sql_text(row, 3) : NULL;
    if (linkage && starts_with(linkage, "_Z")) {
        struct buffer *shorter = &file->symbols->name;
        const char *rest;
        buffer_clear(shorter);
        buffer_add_bytes(shorter, name, cpp_name_without_arguments(name, &rest));
        buffer_add(shorter, rest);
        name = buffer_text(shorter);
    }
    symbol->function.name = profile_string(file->profile, name);
    symbol->function.pruned = sqlite3_column_int(row, 2);
    symbol->function.id = NO_ID;
}

static void parse_line(struct ap2_file *file, struct sqlite3_stmt *row, struct symbol *symbol)
{
    struct ap2_symbols *symbols = file->symbols;
    int64_t line = sqlite3_column_int64(row, 3);
    symbol->place.function = position_of(&symbols->functions, sqlite3_column_int64(row, 1));
    symbol->place.file = path_of(&symbols->sources, sqlite3_column_int64(row, 2));
    symbol->place.line = symbol->place.file && line > 0 && line <= INT32_MAX ? (int32_t)line : 0;
    if (symbol->place.function == NO_ID)
        return;
    const char **own = &symbols->functions.rows.items[symbol->place.function].function.file;
    const char *found = symbol->place.file;
    if (found && found != *own && (!*own || (craypat_is_header(*own) && !craypat_is_header(found))))
        *own = found;
}

static void parse_place(struct ap2_file *file, struct sqlite3_stmt *row, struct symbol *symbol)
{
    const struct ap2_symbols *symbols = file->symbols;
    uint32_t line = position_of(&symbols->lines, sqlite3_column_int64(row, 1));
    uint64_t address = (uint64_t)sqlite3_column_int64(row, 2);
    if (line == NO_ID)
        symbol->place.function = NO_ID;
    else
        symbol->place = symbols->lines.rows.items[line].place;
    symbol->place.module = path_of(&symbols->modules, (int64_t)(address >> 48));
}

static uint32_t find_place(const struct ap2_symbols *symbols, int64_t id)
{
    uint32_t place = position_of(&symbols->places, id);
    return place != NO_ID && symbols->places.rows.items[place].place.function != NO_ID ? place
                                                                                       : NO_ID;
}

static void parse_frame(struct ap2_file *file, struct sqlite3_stmt *row, struct symbol *symbol)
{
    symbol->frame.place = find_place(file->symbols, sqlite3_column_int64(row, 1));
    symbol->frame.caller = sqlite3_column_int64(row, 2);
}

static void load(struct ap2_file *file, struct symbol_table *table, const char *columns_from,
                 void (*parse)(struct ap2_file *, struct sqlite3_stmt *, struct symbol *))
{
    struct sqlite3_stmt *rows = sql_query(file->sql, "SELECT idx, %s ORDER BY idx", columns_from);
    while (sql_row(file->sql, rows)) {
        struct symbol symbol;
        memset(&symbol, 0, sizeof symbol);
        symbol.id = sqlite3_column_int64(rows, 0);
        parse(file, rows, &symbol);
        vec_push(&table->rows, symbol);
    }
}

static struct symbol *function_at(const struct ap2_symbols *symbols, uint32_t place)
{
    return &symbols->functions.rows.items[symbols->places.rows.items[place].place.function];
}

/* The entry of a traced function tells where it starts. */
static void load_entries(struct ap2_file *file)
{
    const struct ap2_symbols *symbols = file->symbols;
    struct sqlite3_stmt *rows = sql_query(file->sql, "SELECT plidx FROM entries");
    while (sql_row(file->sql, rows)) {
        uint32_t place = find_place(symbols, sqlite3_column_int64(rows, 0));
        if (place == NO_ID || !symbols->places.rows.items[place].place.file)
            continue;
        function_at(symbols, place)->function.file = symbols->places.rows.items[place].place.file;
        function_at(symbols, place)->function.line = symbols->places.rows.items[place].place.line;
    }
}

static bool read_symbols(struct ap2_file *file)
{
    struct ap2_symbols *symbols = file->symbols = xcalloc(1, sizeof *symbols);
    if (sql_has_table(file->sql, "source"))
        load(file, &symbols->sources, "path FROM source", parse_source);
    if (sql_has_table(file->sql, "dso_paths"))
        load(file, &symbols->modules, "path FROM dso_paths", parse_module);
    load(file, &symbols->functions, "name, prune, linkage_name FROM function", parse_function);
    load(file, &symbols->lines, "fcn, src, line FROM fsl", parse_line);
    load(file, &symbols->places, "fsl, saddr FROM pgmloc", parse_place);
    if (sql_has_table(file->sql, "callstack"))
        load(file, &symbols->stacks, "plidx, prefix FROM callstack", parse_frame);
    load(file, &symbols->leaves, "plidx, csidx FROM calltree", parse_frame);
    if (sql_has_table(file->sql, "entries"))
        load_entries(file);
    return !input_failed(file->input);
}

/* Groups are not stored. */
static const char *group_of(const char *name, bool pruned)
{
    if (craypat_is_sync(name))
        return "MPI_SYNC";
    if (!pruned)
        return "USER";
    return strncasecmp(name + (*name == 'P' || *name == 'p'), "MPI_", 4) == 0 ? "MPI" : "ETC";
}

static uint32_t add_node(struct ap2_file *file, uint32_t parent, uint32_t position)
{
    const struct symbol *at = &file->symbols->places.rows.items[position];
    struct symbol *in = function_at(file->symbols, position);
    if (in->function.id == NO_ID)
        in->function.id = profile_function(
            file->profile,
            &(struct function){.name = in->function.name,
                               .module = at->place.module,
                               .file = in->function.file,
                               .line = in->function.line,
                               .group = group_of(in->function.name, in->function.pruned)});
    return profile_node_interned(file->profile, parent, in->function.id, at->place.file,
                                 at->place.line);
}

/* Applies the pruning rules to one more frame. `caller` is resolved, or null. */
static void resolve_frame(struct ap2_file *file, struct symbol *frame, const struct symbol *caller)
{
    uint32_t user = caller ? caller->frame.node : NO_ID;
    uint32_t library = caller ? caller->frame.library : NO_ID;
    bool pruned = function_at(file->symbols, frame->frame.place)->function.pruned;
    frame->frame.node = pruned ? user : add_node(file, user, frame->frame.place);
    frame->frame.library = !pruned ? NO_ID : library != NO_ID ? library : frame->frame.place;
    frame->frame.resolved = true;
}

/* Resolves the stack `id`, outermost frame first. False if it is broken or runs in a circle. */
static bool resolve_stack(struct ap2_file *file, int64_t id, const struct symbol **innermost)
{
    struct ap2_symbols *symbols = file->symbols;
    struct symbol *frames = symbols->stacks.rows.items;
    *innermost = NULL;
    symbols->pending.count = 0;
    while (id && !*innermost) {
        uint32_t at = position_of(&symbols->stacks, id);
        if (at == NO_ID || frames[at].frame.place == NO_ID ||
            symbols->pending.count > symbols->stacks.rows.count)
            return false;
        if (frames[at].frame.resolved)
            *innermost = &frames[at];
        else
            vec_push(&symbols->pending, at);
        id = frames[at].frame.caller;
    }
    while (symbols->pending.count) {
        struct symbol *frame = &frames[symbols->pending.items[--symbols->pending.count]];
        resolve_frame(file, frame, *innermost);
        *innermost = frame;
    }
    return true;
}

static uint32_t charged_node(struct ap2_file *file, const struct symbol *leaf)
{
    uint32_t user = leaf->frame.node, library = leaf->frame.library, place = leaf->frame.place;
    if (library == NO_ID)
        return user;
    /* A traced call appears twice: as the tool's wrapper, then in its own library. */
    if (user == NO_ID || function_at(file->symbols, library)->function.name ==
                             function_at(file->symbols, place)->function.name)
        return add_node(file, user, place);
    uint32_t called = add_node(file, user, library);
    return file->is_trace ? add_node(file, called, place) : called;
}

static uint32_t resolve_path(struct ap2_file *file, int64_t calltree_id)
{
    if (!file->symbols && !read_symbols(file))
        return NO_ID;
    uint32_t at = position_of(&file->symbols->leaves, calltree_id);
    struct symbol *leaf = at == NO_ID ? NULL : &file->symbols->leaves.rows.items[at];
    if (leaf && leaf->frame.resolved)
        return leaf->frame.node;

    const struct symbol *caller;
    if (!leaf || leaf->frame.place == NO_ID || !resolve_stack(file, leaf->frame.caller, &caller)) {
        input_error(file->input, "call path %lld is damaged", (long long)calltree_id);
        return NO_ID;
    }
    resolve_frame(file, leaf, caller);
    return leaf->frame.node = charged_node(file, leaf);
}

const char *ap2_path_columns(struct sql *sql, const char *table)
{
    return sql_has_column(sql, table, "ct_hv") ? "ctidx, ct_hv" : "ctidx, NULL";
}

struct ap2_path ap2_path_of(struct sqlite3_value *id, struct sqlite3_value *hash)
{
    struct ap2_path path = {.id = sqlite3_value_int64(id)};
    const void *bytes = sqlite3_value_blob(hash);
    path.has_hash = bytes && sqlite3_value_bytes(hash) == PATH_HASH_BYTES;
    path.hash = path.has_hash ? hash_bytes(bytes, PATH_HASH_BYTES) : 0;
    return path;
}

uint32_t ap2_node(struct ap2_file *file, struct ap2_path path)
{
    struct ap2_run *run = file->run;
    if (run->hashes_clash || !path.has_hash)
        return resolve_path(file, path.id);

    uint32_t known_node = map_get(&run->node_by_hash, path.hash);
    if (known_node != NO_ID && !file->symbols && run->files_read >= FILES_THAT_CHECK_HASHES)
        return known_node;
    uint32_t node = resolve_path(file, path.id);
    if (node != NO_ID && known_node == NO_ID)
        map_put(&run->node_by_hash, path.hash, node);
    run->hashes_clash = node != NO_ID && known_node != NO_ID && node != known_node;
    return node;
}

void ap2_free_symbols(struct ap2_symbols *symbols)
{
    if (!symbols)
        return;
    free(symbols->sources.rows.items);
    free(symbols->modules.rows.items);
    free(symbols->functions.rows.items);
    free(symbols->lines.rows.items);
    free(symbols->places.rows.items);
    free(symbols->stacks.rows.items);
    free(symbols->leaves.rows.items);
    free(symbols->pending.items);
    free(symbols->name.data);
    free(symbols);
}
