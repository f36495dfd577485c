#include "views/baseline.h"
#include "views/metric_columns.h"

void title_names_by_grouping(struct table *table, enum grouping grouping)
{
    static const char *const headings[] = {"Function", "Group", "Module", "File"};
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].kind == CELL_NAME)
            table->columns.items[i].title = headings[grouping];
}

static struct table *build_flat(struct request *request)
{
    static const char *const order[] = {"self", "self_pct", "total", "total_pct", "calls",
                                        "name", "module",   "file",  NULL};
    static const char *const titles[] = {"Flat profile", "Flat profile by group",
                                         "Flat profile by module", "Flat profile by file"};
    enum grouping grouping = request->query->grouping;
    const struct flat *flat =
        request_analysis(request) ? analysis_flat(request->analysis, grouping) : NULL;
    if (!flat)
        return NULL;
    const struct analysis_info *info = analysis_info_of(request->analysis);
    struct table *table = cost_table_new(request, false);
    table->title = titles[grouping];
    title_names_by_grouping(table, grouping);
    table->percent_base = flat->percent_base;
    if (info->reshaped && (info->evidence.paths || info->evidence.arcs))
        note_tree_quality(request, table, !info->evidence.paths);
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        if (entry->function != NO_ID &&
            !is_work_listed(request->query, &request->profile->functions.items[entry->function]))
            continue;
        struct row *row =
            &cost_table_add(table, request->profile, entry->function, entry->name, &entry->cost)
                 ->row;
        if (grouping == GROUP_BY_GROUP && kinds_of_group(entry->name) & KIND_MPI)
            row->flags |= ROW_MPI;
    }
    bool is_gpu_work = request->query->work == WORK_GPU && grouping == GROUP_BY_FUNCTION;
    if (is_gpu_work) {
        table->title = "GPU kernels and copies";
        present_gpu_work(table);
    } else if (known(flat->remainder.self_mean)) {
        const char *name = request->query->settings.hide ? "(hidden, or not in the report's rows)"
                                                         : "(not in the report's rows)";
        cost_table_add(table, request->profile, NO_ID, name, &flat->remainder)->row.flags |=
            ROW_REMAINDER;
    }
    compare_flat_rows(request, table);
    table = arranged_with_columns(
        request, table, &(struct result_request){RESULT_FLAT, .grouping = grouping}, order);
    if (table && !is_gpu_work)
        hide_mixed_percentages(request, table);
    return table;
}

bool holds_functions(const struct profile *profile, struct evidence evidence)
{
    (void)profile;
    return evidence.functions;
}

const struct view_descriptor flat_view = {
    .name = "flat",
    .title = "Flat",
    .help = "Cost and imbalance of each function",
    .keys = "2",
    .build = build_flat,
    .formulas = SHOWS_ANY_FORMULA,
    .need = {.is_met = holds_functions, .what = "costs of functions", .lack = LACK_FUNCTIONS},
    .options = (const char *const[]){"columns", "threshold", "group-by", "work", NULL},
    .rows = ROWS_ARE_FUNCTIONS,
};
