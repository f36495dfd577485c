/* A site names its caller's site, which may come later in the table. Loops are sites too: they are
 * no frames here, but the innermost one has the line that its function was executing. */
#include "sites.h"

#include <sqlite3.h>
#include <stdlib.h>

enum column {
    AT_ROW,
    AT_CALLER,
    AT_IS_LOOP,
    AT_NAME,
    AT_MODULE,
    AT_FILE,
    AT_LINE,
    AT_SITE_FILE,
    AT_SITE_LINE
};

struct call_site {
    int64_t caller_row;
    struct function function;
    const char *file;
    int32_t line;
    bool is_loop;
    uint32_t node; /* NO_ID until a sample needs it */
};

/* Every reference is a rowid, and -1 or NULL where there is none. A loop's instance has type 2,
 * unless the compiler split it. */
static const char site_query[] =
    "SELECT site.rowid, coalesce(site.parent, -1), "
    "instance.type = 2 OR function.name LIKE '[Loop at %', function.name, "
    "module.bin_name, coalesce(nullif(home.path, ''), home.name), function.src_start, "
    "coalesce(nullif(file.path, ''), file.name), place.line "
    "FROM dd_callsite site "
    "LEFT JOIN dd_code_location code ON code.rowid = site.code_loc "
    "LEFT JOIN dd_function_range part ON part.rowid = code.func_range "
    "LEFT JOIN dd_function_instance instance ON instance.rowid = part.func_inst "
    "LEFT JOIN dd_function function ON function.rowid = instance.function "
    "LEFT JOIN dd_source_file home ON home.rowid = function.src_file "
    "LEFT JOIN dd_source_location place ON place.rowid = code.src_loc "
    "LEFT JOIN dd_source_file file ON file.rowid = place.src_file "
    "LEFT JOIN dd_module_segment segment ON segment.rowid = code.mod_seg "
    "LEFT JOIN dd_module_file module ON module.rowid = segment.mod_file";

static const char unknown_function[] = "[Outside any known module]";

static int32_t line_at(sqlite3_stmt *row, int column)
{
    int64_t line = sqlite3_column_int64(row, column);
    return line > 0 && line <= INT32_MAX ? (int32_t)line : 0;
}

void call_sites_read(struct call_sites *sites, struct sql *sql)
{
    struct profile *profile = sites->profile;
    sqlite3_stmt *row = sql_query(sql, "%s", site_query);
    while (sql_row(sql, row)) {
        const char *name = sql_text(row, AT_NAME);
        struct call_site site = {
            .caller_row = sqlite3_column_int64(row, AT_CALLER),
            .function = {.name = name && *name ? profile_string(profile, name) : unknown_function,
                         .module = profile_string(profile, sql_text(row, AT_MODULE)),
                         .file = profile_string(profile, sql_text(row, AT_FILE)),
                         .line = line_at(row, AT_LINE)},
            .line = line_at(row, AT_SITE_LINE),
            .is_loop = sqlite3_column_int(row, AT_IS_LOOP),
            .node = NO_ID};
        site.file = site.line ? profile_string(profile, sql_text(row, AT_SITE_FILE)) : NULL;
        map_put(&sites->by_row, (uint64_t)sqlite3_column_int64(row, AT_ROW),
                (uint32_t)sites->list.count);
        vec_push(&sites->list, site);
    }
}

static uint32_t node_below(struct profile *profile, uint32_t caller, const struct call_site *site)
{
    int32_t line = site->file ? site->line : 0;
    if (!site->is_loop || caller == NO_ID)
        return profile_node_interned(profile, caller, profile_function(profile, &site->function),
                                     site->file, line);
    struct node frame = profile->nodes.items[caller];
    return line ? profile_node_interned(profile, frame.parent, frame.function, site->file, line)
                : caller;
}

uint32_t call_sites_node(struct call_sites *sites, int64_t row)
{
    uint32_t id = map_get(&sites->by_row, (uint64_t)row);
    if (id == NO_ID)
        return node_below(sites->profile, NO_ID,
                          &(struct call_site){.function.name = unknown_function});
    sites->pending.count = 0;
    while (id != NO_ID && sites->list.items[id].node == NO_ID) {
        if (sites->pending.count == sites->list.count)
            return NO_ID;
        vec_push(&sites->pending, id);
        id = map_get(&sites->by_row, (uint64_t)sites->list.items[id].caller_row);
    }
    uint32_t node = id == NO_ID ? NO_ID : sites->list.items[id].node;
    while (sites->pending.count) {
        struct call_site *site = &sites->list.items[sites->pending.items[--sites->pending.count]];
        node = site->node = node_below(sites->profile, node, site);
    }
    return node;
}

void call_sites_free(struct call_sites *sites)
{
    free(sites->list.items);
    free(sites->pending.items);
    map_free(&sites->by_row);
}
