#include "analysis/arcs.h"

#include "analysis/analysis_private.h"

#include <stdlib.h>

static struct buckets arcs_by(const struct profile *profile, bool callee)
{
    uint32_t *ends = xcalloc(profile->arcs.count, sizeof *ends);
    for (size_t i = 0; i < profile->arcs.count; i++)
        ends[i] = callee ? profile->arcs.items[i].callee : profile->arcs.items[i].caller;
    struct buckets buckets = buckets_of(ends, profile->arcs.count, profile->functions.count);
    free(ends);
    return buckets;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    free(graph->self);
    free(graph->total);
    free(graph->calls);
    free(graph->arc_total);
    free(graph->arc_calls);
    buckets_free(&graph->out);
    buckets_free(&graph->in);
    free(graph);
}

const struct graph *analysis_graph(struct analysis *analysis)
{
    if (analysis->graph)
        return analysis->graph;
    const struct profile *profile = analysis->info.profile;
    struct graph *graph = xcalloc(1, sizeof *graph);
    const struct {
        struct rank_stats **stats;
        struct metric_rows rows;
        size_t count;
    } parts[] = {
        {&graph->self, analysis->plan.values[VALUES_FUNCTION_SELF], profile->functions.count},
        {&graph->total, analysis->plan.values[VALUES_FUNCTION_TOTAL], profile->functions.count},
        {&graph->calls, analysis->plan.calls[CALLS_FUNCTION], profile->functions.count},
        {&graph->arc_total, analysis->plan.values[VALUES_ARC], profile->arcs.count},
        {&graph->arc_calls, analysis->plan.calls[CALLS_ARC], profile->arcs.count},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i].stats = rank_stats_of_each_key(&analysis->watch, &parts[i].rows, parts[i].count);
        if (!*parts[i].stats) {
            graph_free(graph);
            return NULL;
        }
    }
    graph->out = arcs_by(profile, false);
    graph->in = arcs_by(profile, true);
    return analysis->graph = graph;
}

bool graph_has_arc(const struct graph *graph, uint32_t arc)
{
    return known(graph->arc_total[arc].mean) || known(graph->arc_calls[arc].mean);
}

double graph_weight(const struct rank_stats *stats)
{
    return stats->mean > 0 ? stats->mean : 0;
}
