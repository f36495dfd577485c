/* The call graph of a report that has arcs and no paths. */
#include "analysis/state.h"

#include <stdlib.h>

static void gather_one(const void *context, size_t key, struct keys *keys)
{
    (void)context;
    vec_push(&keys->list, (uint32_t)key);
}

struct measure *measure_each_key(struct analysis *analysis, const struct feed *feed, size_t count)
{
    struct measure *measures = xcalloc(count, sizeof *measures);
    if (feed->rows && !reduce_groups(&analysis->watch, &(struct reduction){feed, count, gather_one,
                                                                           NULL, measures, NULL})) {
        free(measures);
        return NULL;
    }
    for (size_t key = 0; key < count; key++)
        if (!feed_has(feed, (uint32_t)key))
            measures[key] = unknown_measure();
    return measures;
}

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
    const struct profile *profile = analysis->basis.profile;
    struct graph *graph = xcalloc(1, sizeof *graph);
    const struct {
        struct measure **measures;
        struct feed feed;
        size_t count;
    } parts[] = {
        {&graph->self, metric_feed(analysis, CHANNEL_FUNCTION_SELF), profile->functions.count},
        {&graph->total, metric_feed(analysis, CHANNEL_FUNCTION_TOTAL), profile->functions.count},
        {&graph->calls, calls_feed(analysis, CALLS_FUNCTION), profile->functions.count},
        {&graph->arc_total, metric_feed(analysis, CHANNEL_ARC), profile->arcs.count},
        {&graph->arc_calls, calls_feed(analysis, CALLS_ARC), profile->arcs.count},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i].measures = measure_each_key(analysis, &parts[i].feed, parts[i].count);
        if (!*parts[i].measures) {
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

double graph_weight(const struct measure *measure)
{
    return measure->mean > 0 ? measure->mean : 0;
}
