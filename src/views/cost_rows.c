/* The columns that the flat profile and the call tree share. */
#include "views/request.h"

#define AT(member) offsetof(struct cost_row, member)

static const struct column flat_lead[] = {
    {"self_pct", "Self%", "Self, as a share of the whole", CELL_PERCENT, AT(cost.self_pct), FOR_ALL,
     0},
    {"bar", "", "Self%, drawn", CELL_BAR, AT(cost.self_pct), FOR_PEOPLE, 6},
    {"self", "Self", "Cost without callees", CELL_AMOUNT, AT(cost.self), FOR_ALL, 1},
    {"total_pct", "Total%", "Total, as a share of the whole", CELL_PERCENT, AT(cost.total_pct),
     FOR_ALL, 9},
    {"total", "Total", "Cost with callees", CELL_AMOUNT, AT(cost.total), FOR_ALL, 5},
};

static const struct column tree_lead[] = {
    {"total_pct", "Total%", "Total, as a share of the whole", CELL_PERCENT, AT(cost.total_pct),
     FOR_ALL, 0},
    {"bar", "", "Total%, drawn", CELL_BAR, AT(cost.total_pct), FOR_PEOPLE, 8},
    {"total", "Total", "Cost with callees", CELL_AMOUNT, AT(cost.total), FOR_ALL, 1},
    {"self_pct", "Self%", "Self, as a share of the whole", CELL_PERCENT, AT(cost.self_pct),
     FOR_DATA, 0},
    {"self", "Self", "Cost without callees", CELL_AMOUNT, AT(cost.self), FOR_ALL, 5},
};

static const struct column change[] = {
    {"base", "Base", "The same in the baseline", CELL_AMOUNT, AT(base), FOR_ALL, 6},
    {"delta", "Change", "Against the baseline", CELL_CHANGE, AT(delta), FOR_ALL, 1},
};

static const struct column spread[] = {
    {"calls", "Calls", "Times entered", CELL_COUNT, AT(cost.calls), FOR_ALL, 7},
    {"min", "Min", "On the rank where it is least", CELL_AMOUNT, AT(cost.min), FOR_ALL, 13},
    {"max", "Max", "On the rank where it is most", CELL_AMOUNT, AT(cost.max), FOR_ALL, 11},
    {"max_rank", "At", "The rank with the maximum", CELL_INDEX, AT(cost.max_rank), FOR_ALL, 12},
    {"imb", "Imb.", "Maximum minus mean", CELL_AMOUNT, AT(cost.imb), FOR_ALL, 4},
    {"imb_pct", "Imb%", "0 if all ranks are alike, 100 if one does it all", CELL_PERCENT,
     AT(cost.imb_pct), FOR_ALL, 2},
    {"strip", "Ranks", "The spread over the ranks, in their order", CELL_STRIP, AT(cost.strip),
     FOR_PEOPLE, 3},
};

static const struct column presence[] = {
    {"rank_count", "Count", "How many ranks were seen here", CELL_COUNT, AT(ranks_seen), FOR_ALL,
     0},
    {"rank_set", "Which", "The ranks that were seen here", CELL_TEXT, AT(rank_set), FOR_ALL, 1},
};

static const struct column identity[] = {
    {"group", "Group", "USER, MPI and the like", CELL_TEXT, AT(group), FOR_ALL, 10},
    {"name", "Function", "The function or region", CELL_NAME, AT(label), FOR_PEOPLE, 0},
    {"name", "Function", "The function or region", CELL_NAME, AT(row.name), FOR_DATA, 0},
    {"module", "Module", "The executable or library", CELL_FILE, AT(module), FOR_ALL, 14},
    {"file", "File", "Where it is defined", CELL_FILE, AT(row.file), FOR_ALL, 15},
    {"line", "Line", "Where it is defined", CELL_LINE, AT(row.line), FOR_ALL, 16},
};

static const struct column place_in_tree[] = {
    {"depth", "Depth", "0 for an outermost frame", CELL_INDEX, AT(row.depth), FOR_DATA, 0},
    {"path", "Path", "The names, outermost first", CELL_PATH, 0, FOR_DATA, 0},
};

static void list_data_order(struct table *table)
{
    static const char *const order[] = {
        "name",    "group",     "module", "file",     "line",       "self",     "self_pct",
        "total",   "total_pct", "calls",  "min",      "max",        "max_rank", "imb",
        "imb_pct", "depth",     "path",   "rank_set", "rank_count", "base",     "delta"};
    const char **keys = arena_alloc(&table->arena, sizeof order + sizeof *keys);
    table->data_order = keys;
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (table_column(table, order[i]))
            *keys++ = order[i];
}

static bool has_concurrent_paths(const struct profile *profile)
{
    for (size_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].flags & NODE_CONCURRENT)
            return true;
    return false;
}

struct table *cost_table_new(const struct request *request, bool is_tree)
{
    static const char *const spread_keys[] = {"min", "max", "max_rank", "imb", "imb_pct", NULL};
    static const char *const share_keys[] = {"self", "total", NULL};
    const struct analysis_info *info = analysis_info_of(request->analysis);
    bool with_ranks = is_tree && request->profile->stopped_job;
    struct table *table = table_new(sizeof(struct cost_row), is_tree ? tree_lead : flat_lead,
                                    is_tree ? COUNT_OF(tree_lead) : COUNT_OF(flat_lead));
    table->is_tree = is_tree;
    if (viewer_run_count(request->viewer) > 1)
        table_add_columns(table, change, COUNT_OF(change));
    table_add_columns(table, spread, COUNT_OF(spread));
    if (with_ranks)
        table_add_columns(table, presence, COUNT_OF(presence));
    table_add_columns(table, identity, COUNT_OF(identity));
    if (is_tree)
        table_add_columns(table, place_in_tree, COUNT_OF(place_in_tree));
    list_data_order(table);

    if (request->profile->stopped_job ||
        (info->ranks == 1 && request->query->settings.by == BY_RANK))
        table_keep_for_data(table, spread_keys);
    if (with_ranks && info->evidence.ranks)
        table_keep_for_data(table, share_keys);
    if (info->metric->groups_overlap) {
        table_note(table, "Groups overlap in time: each percentage is of its own group.");
        for (size_t i = 0; i < table->columns.count; i++)
            if (same_text(table->columns.items[i].key, "group"))
                table->columns.items[i].drop_order = 1;
    } else if (!info->metric->without_calls && has_concurrent_paths(request->profile)) {
        table_note(table,
                   "Device streams run beside the host: their rows are not part of the 100%%.");
    }
    return table;
}

const char *function_label(struct table *table, const struct profile *profile, uint32_t function)
{
    const struct function *named = &profile->functions.items[function];
    if (named->module && *named->module != '[' && same_text(named->name, "[unknown]"))
        return arena_format(&table->arena, "[unknown] in %s", base_name(named->module));
    return named->name;
}

void describe_function(struct row *row, const struct profile *profile, uint32_t function)
{
    const struct function *described = &profile->functions.items[function];
    row->function = function;
    row->name = described->name;
    row->file = described->file;
    row->line = described->line;
    row->flags |= function_is(described, KIND_MPI) ? ROW_MPI : 0;
}

struct cost_row *cost_table_add(struct table *table, const struct profile *profile,
                                uint32_t function, const char *name, const struct cost *cost)
{
    struct cost_row *row = table_add_row(table);
    row->cost = *cost;
    if (function != NO_ID) {
        describe_function(&row->row, profile, function);
        row->group = profile->functions.items[function].group;
        row->module = profile->functions.items[function].module;
        row->label = function_label(table, profile, function);
    } else {
        row->row.name = row->label = name;
    }
    return row;
}
