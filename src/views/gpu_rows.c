/* The flat profile and tree of a run whose costs overlap in time, as a GPU's and its host's do. */
#include "views/request.h"

bool holds_gpu_work(const struct profile *profile, const char *metric)
{
    uint32_t id = metric ? profile_find_metric(profile, metric) : profile->main_metric;
    if (id >= profile->metrics.count || !same_text(profile->metrics.items[id].unit, "s"))
        return false;
    for (size_t i = 0; i < profile->functions.count; i++)
        if (function_is(&profile->functions.items[i], KIND_ON_GPU))
            return true;
    return false;
}

bool is_work_listed(const struct query *query, const struct function *function)
{
    if (query->work == WORK_GPU || query->work == WORK_HOST)
        return function_is(function, KIND_ON_GPU) == (query->work == WORK_GPU);
    return true;
}

/* A summary may give a kernel only a total, which is its self too. */
static double time_of(const struct cost *cost)
{
    return known(cost->self_mean) ? cost->self_mean : cost->total_mean;
}

static void set_drop_order(struct table *table, const char *key, int drop_order)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (same_text(table->columns.items[i].key, key))
            table->columns.items[i].drop_order = drop_order;
}

void present_gpu_work(struct table *table)
{
    static const struct column per_call = {.key = "per_call",
                                           .title = "Per call",
                                           .help = "Self over calls",
                                           .kind = CELL_AMOUNT,
                                           .offset = offsetof(struct cost_row, per_call),
                                           .use = FOR_PEOPLE,
                                           .drop_order = 1};
    double all = 0;
    for (size_t i = 0; i < table->row_count; i++)
        all = add_known(all, time_of(&((struct cost_row *)table_edit_row(table, i))->cost));
    for (size_t i = 0; i < table->row_count; i++) {
        struct cost_row *row = table_edit_row(table, i);
        struct cost *cost = &row->cost;
        cost->self_pct = cost->total_pct = all > 0 ? 100 * time_of(cost) / all : UNKNOWN;
        row->per_call = cost->calls > 0 ? cost->self / cost->calls : UNKNOWN;
    }
    table_insert_column(table, "calls", &per_call);
    table_keep_for_data(table, (const char *const[]){"total", "total_pct", NULL});
    set_drop_order(table, "calls", 1);
}

void hide_mixed_percentages(const struct request *request, struct table *table)
{
    if (!analysis_info_of(request->analysis)->metric->groups_overlap)
        return;
    const struct column *drawn = table_column(table, table->is_tree ? "total" : "self");
    const char *group = NULL;
    bool is_mixed = false;
    double largest = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct cost_row *row = table_edit_row(table, i);
        is_mixed |= group && row->group && row->group != group;
        group = row->group ? row->group : group;
        largest = fmax(largest, cell_number(&row->row, drawn));
    }
    if (!is_mixed)
        return;

    table_keep_for_data(table, (const char *const[]){"self_pct", "total_pct", NULL});
    set_drop_order(table, "group", 1);
    for (size_t i = 0; i < table->row_count; i++) {
        struct cost_row *row = table_edit_row(table, i);
        row->bar = largest > 0 ? 100 * cell_number(&row->row, drawn) / largest : UNKNOWN;
    }
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].kind == CELL_BAR) {
            table->columns.items[i].offset = offsetof(struct cost_row, bar);
            table->columns.items[i].help = "Against the largest";
        }
}
