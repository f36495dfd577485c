#include "views/counter_metrics.h"

#include "views/metric_columns.h"

#include <stdlib.h>

/* One that the report also gives as a counter is shown as printed. */
static bool is_listed_here(const struct profile *profile, uint32_t id)
{
    const struct metric *metric = &profile->metrics.items[id];
    if (!is_hardware_counter(metric))
        return false;
    for (size_t i = 0; i < profile->counters.count; i++)
        if (same_text(profile->counters.items[i].counter, metric->name))
            return false;
    return true;
}

bool has_counter_metrics(const struct profile *profile)
{
    for (uint32_t id = 0; id < profile->metrics.count; id++)
        if (is_listed_here(profile, id))
            return true;
    return false;
}

struct listed_metric {
    const char *name, *unit;
    struct result by_function;
};

struct listed_metrics {
    VEC(struct listed_metric) list;
};

static void choose_metrics(const struct request *request, struct arena *arena,
                           struct listed_metrics *metrics)
{
    const struct profile *profile = request->profile;
    struct text_list formulas = request->query->settings.formulas;
    for (uint32_t id = 0; id < profile->metrics.count; id++)
        if (is_listed_here(profile, id))
            vec_push(&metrics->list,
                     (struct listed_metric){.name = profile->metrics.items[id].name, .unit = NULL});
    struct metric_names derived = derived_metric_names(profile, formulas, arena);
    for (size_t i = 0; i < derived.list.count; i++) {
        struct metric_meaning meaning;
        struct error unfit = {0};
        bool of_counters = false;
        if (!find_metric(profile, formulas, derived.list.items[i], &meaning, &unfit))
            continue;
        for (size_t at = 0; at < meaning.formula.operand_count; at++)
            of_counters |= is_listed_here(profile, meaning.formula.operands[at]);
        if (of_counters)
            vec_push(&metrics->list,
                     (struct listed_metric){.name = derived.list.items[i], .unit = meaning.unit});
    }
    free(derived.list.items);
}

static void add(struct counter_list *counters, const char *function,
                const struct listed_metric *metric, double value)
{
    if (known(value))
        vec_push(&counters->list, (struct counter){function, NO_RANK, ALL_THREADS, metric->name,
                                                   value, metric->unit});
}

static bool read_metric(struct request *request, struct listed_metric *metric, bool with_run,
                        struct counter_list *counters)
{
    struct analysis *analysis = analysis_companion(request->analysis, metric->name);
    struct metric_total total;
    if (!analysis ||
        !analysis_result(analysis, &(struct result_request){.kind = RESULT_FLAT},
                         &metric->by_function) ||
        !analysis_metric_total(request->analysis, metric->name, NO_ID, &total))
        return false;
    if (with_run)
        add(counters, NULL, metric, total.program);
    return true;
}

static int compare_costs(const void *a, const void *b, void *context)
{
    (void)context;
    const struct result_entry *x = a, *y = b;
    double left = fmax(x->self_mean, 0), right = fmax(y->self_mean, 0);
    if (left != right)
        return left > right ? -1 : 1;
    return (x->function > y->function) - (x->function < y->function);
}

bool list_counter_metrics(struct request *request, struct table *table,
                          struct counter_list *counters)
{
    struct analysis_settings settings = request->query->settings;
    settings.metric = NULL;
    request->analysis = viewer_analysis(request, 0, &settings);
    const char *selected = request->query->selection.function;
    struct listed_metrics metrics = {0};
    struct result functions = {0};
    choose_metrics(request, &table->arena, &metrics);
    bool done = request->analysis &&
                analysis_result(request->analysis, &(struct result_request){.kind = RESULT_FLAT},
                                &functions);
    for (size_t i = 0; done && i < metrics.list.count; i++)
        done = read_metric(request, &metrics.list.items[i], !selected, counters);
    sort_items(functions.entries.items, functions.entries.count, sizeof(struct result_entry),
               compare_costs, NULL);
    for (size_t f = 0; done && f < functions.entries.count; f++) {
        const struct result_entry *function = &functions.entries.items[f];
        if (selected && !same_text(function->name, selected))
            continue;
        for (const struct listed_metric *metric = metrics.list.items;
             metric < metrics.list.items + metrics.list.count; metric++)
            add(counters, function->name, metric,
                result_find(&metric->by_function, function->key).self);
    }
    for (size_t i = 0; i < metrics.list.count; i++)
        result_free(&metrics.list.items[i].by_function);
    free(metrics.list.items);
    result_free(&functions);
    return done;
}
