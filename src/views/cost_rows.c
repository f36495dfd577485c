/* The columns that the flat profile and the call tree share. */
#include "views/request.h"

#define AT(member) offsetof(struct cost_row, member)

static const struct column flat_lead[] = {
    {.key = "self_pct",
     .title = "Self%",
     .help = "Self, as a share of the whole",
     .kind = CELL_PERCENT,
     .offset = AT(cost.self_pct)},
    {.key = "bar",
     .title = "",
     .help = "Self%, drawn",
     .kind = CELL_BAR,
     .offset = AT(cost.self_pct),
     .use = FOR_PEOPLE,
     .drop_order = 5},
    {.key = "self",
     .title = "Self",
     .help = "Cost without callees",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.self),
     .drop_order = 1},
    {.key = "total_pct",
     .title = "Total%",
     .help = "Total, as a share of the whole",
     .kind = CELL_PERCENT,
     .offset = AT(cost.total_pct),
     .drop_order = 9},
    {.key = "total",
     .title = "Total",
     .help = "Cost with callees",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.total),
     .drop_order = 6},
};

static const struct column tree_lead[] = {
    {.key = "total_pct",
     .title = "Total%",
     .help = "Total, as a share of the whole",
     .kind = CELL_PERCENT,
     .offset = AT(cost.total_pct)},
    {.key = "bar",
     .title = "",
     .help = "Total%, drawn",
     .kind = CELL_BAR,
     .offset = AT(cost.total_pct),
     .use = FOR_PEOPLE,
     .drop_order = 8},
    {.key = "total",
     .title = "Total",
     .help = "Cost with callees",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.total),
     .drop_order = 1},
    {.key = "self_pct",
     .title = "Self%",
     .help = "Self, as a share of the whole",
     .kind = CELL_PERCENT,
     .offset = AT(cost.self_pct),
     .use = FOR_DATA},
    {.key = "self",
     .title = "Self",
     .help = "Cost without callees",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.self),
     .drop_order = 5},
};

static const struct column change[] = {
    {.key = "base",
     .title = "Base",
     .help = "The same in the baseline",
     .kind = CELL_AMOUNT,
     .offset = AT(base),
     .drop_order = 6},
    {.key = "delta",
     .title = "Change",
     .help = "Against the baseline",
     .kind = CELL_CHANGE,
     .offset = AT(delta),
     .drop_order = 1},
};

static const struct column spread[] = {
    {.key = "calls",
     .title = "Calls",
     .help = "Times entered",
     .kind = CELL_COUNT,
     .offset = AT(cost.calls),
     .drop_order = 7},
    {.key = "min",
     .title = "Min",
     .help = "On the rank where it is least",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.min),
     .drop_order = 13},
    {.key = "max",
     .title = "Max",
     .help = "On the rank where it is most",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.max),
     .drop_order = 11},
    {.key = "max_rank",
     .title = "At",
     .help = "The rank with the maximum",
     .kind = CELL_INDEX,
     .offset = AT(cost.max_rank),
     .drop_order = 12},
    {.key = "imb",
     .title = "Imb.",
     .help = "Maximum minus mean",
     .kind = CELL_AMOUNT,
     .offset = AT(cost.imb),
     .drop_order = 4},
    {.key = "imb_pct",
     .title = "Imb%",
     .help = "0 if all ranks are alike, 100 if one does it all",
     .kind = CELL_PERCENT,
     .offset = AT(cost.imb_pct),
     .drop_order = 2},
    {.key = "strip",
     .title = "Ranks",
     .help = "The spread over the ranks, in their order",
     .kind = CELL_STRIP,
     .offset = AT(cost.strip),
     .use = FOR_PEOPLE,
     .drop_order = 3},
};

static const struct column presence[] = {
    {.key = "rank_count",
     .title = "Count",
     .help = "How many ranks were seen here",
     .kind = CELL_COUNT,
     .offset = AT(ranks_seen)},
    {.key = "rank_set",
     .title = "Which",
     .help = "The ranks that were seen here",
     .kind = CELL_TEXT,
     .offset = AT(rank_set),
     .drop_order = 1},
};

static const struct column identity[] = {
    {.key = "group",
     .title = "Group",
     .help = "USER, MPI and the like",
     .kind = CELL_TEXT,
     .offset = AT(group),
     .drop_order = 10},
    {.key = "name",
     .title = "Function",
     .help = "The function or region",
     .kind = CELL_NAME,
     .offset = AT(row.name)},
    {.key = "module",
     .title = "Module",
     .help = "The executable or library",
     .kind = CELL_FILE,
     .offset = AT(module),
     .drop_order = 14},
    {.key = "file",
     .title = "File",
     .help = "Where it is defined",
     .kind = CELL_FILE,
     .offset = AT(row.file),
     .drop_order = 15},
    {.key = "line",
     .title = "Line",
     .help = "Where it is defined",
     .kind = CELL_LINE,
     .offset = AT(row.line),
     .drop_order = 16},
};

static const struct column place_in_tree[] = {
    {.key = "depth",
     .title = "Depth",
     .help = "0 for an outermost frame",
     .kind = CELL_INDEX,
     .offset = AT(row.depth),
     .use = FOR_DATA},
    {.key = "path",
     .title = "Path",
     .help = "The names, outermost first",
     .kind = CELL_PATH,
     .use = FOR_DATA},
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
    if (!is_tree && request->query->work == WORK_GPU)
        return table;
    if (info->metric->groups_overlap && request->query->for_people) {
        table_note(table, "Groups overlap in time, so their rows do not add up.");
    } else if (info->metric->groups_overlap) {
        table_note(table, "Groups overlap in time: each percentage is of its own group.");
    } else if (!info->metric->without_calls && has_concurrent_paths(request->profile)) {
        table_note(table,
                   "Device streams run beside the host: their rows are not part of the 100%%.");
    }
    return table;
}

const char *row_label(const struct row *row)
{
    struct shown_name shown = row_shown_name(row);
    return shown.distinct ? shown.distinct : shown.full;
}

const char *function_label(const struct profile *profile, uint32_t function)
{
    const struct shown_name *shown = &profile->functions.items[function].shown;
    return shown->distinct ? shown->distinct : shown->full;
}

void describe_function(struct row *row, const struct profile *profile, uint32_t function)
{
    const struct function *described = &profile->functions.items[function];
    row->function = function;
    row->name = described->name;
    row->shown = &described->shown;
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
    } else {
        row->row.name = name;
    }
    return row;
}
