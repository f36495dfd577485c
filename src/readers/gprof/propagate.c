/* With -l, gprof passes only the first line of a function up to its callers, so its totals are
 * far too low. They are worked out again here, by gprof's rule, for whole functions. */
#include "gprof.h"

#include <stdlib.h>

struct vertex {
    uint32_t first_arc, next_arc, end_arc;
    uint32_t finished_at; /* its place in the order of the walk: callees first */
    bool has_caller, visited;
    double outside_calls;
};

static int by_caller(const void *left, const void *right, void *context)
{
    const struct gprof_arc *a = left, *b = right;
    (void)context;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

static struct vertex *index_arcs(struct gprof_report *report)
{
    sort_items(report->arcs.items, report->arcs.count, sizeof *report->arcs.items, by_caller, NULL);
    struct vertex *vertices = xcalloc(report->functions.count, sizeof *vertices);
    for (uint32_t i = 0; i < report->arcs.count; i++) {
        const struct gprof_arc *arc = &report->arcs.items[i];
        struct vertex *caller = &vertices[arc->caller];
        if (!caller->end_arc)
            caller->first_arc = caller->next_arc = i;
        caller->end_arc = i + 1;
        vertices[arc->callee].has_caller |= arc->caller != arc->callee;
    }
    return vertices;
}

/* The walk starts at functions without callers, so that a cycle is cut where it closes. */
static uint32_t *order_callees_first(const struct gprof_report *report, struct vertex *vertices)
{
    uint32_t count = (uint32_t)report->functions.count, finished = 0;
    uint32_t *order = xcalloc(count, sizeof *order), *stack = xcalloc(count, sizeof *stack);
    for (size_t turn = 0; turn < 2 * (size_t)count; turn++) {
        uint32_t root = (uint32_t)(turn < count ? turn : turn - count), depth = 0;
        if (vertices[root].visited || (turn < count && vertices[root].has_caller))
            continue;
        vertices[root].visited = true;
        stack[depth++] = root;
        while (depth) {
            struct vertex *top = &vertices[stack[depth - 1]];
            if (top->next_arc == top->end_arc) {
                top->finished_at = finished;
                order[finished++] = stack[--depth];
                continue;
            }
            uint32_t callee = report->arcs.items[top->next_arc++].callee;
            if (!vertices[callee].visited)
                stack[depth++] = callee;
            vertices[callee].visited = true;
        }
    }
    free(stack);
    return order;
}

static bool closes_cycle(const struct vertex *vertices, const struct gprof_arc *arc)
{
    return vertices[arc->callee].finished_at >= vertices[arc->caller].finished_at;
}

void gprof_propagate(struct gprof_report *report)
{
    struct vertex *vertices = index_arcs(report);
    uint32_t *order = order_callees_first(report, vertices);
    for (size_t i = 0; i < report->arcs.count; i++) {
        const struct gprof_arc *arc = &report->arcs.items[i];
        if (!closes_cycle(vertices, arc))
            vertices[arc->callee].outside_calls += arc->calls;
    }
    for (size_t i = 0; i < report->functions.count; i++) {
        struct gprof_function *function = &report->functions.items[order[i]];
        function->total = add_known(gprof_self(function), 0);
        for (uint32_t at = vertices[order[i]].first_arc; at < vertices[order[i]].end_arc; at++) {
            struct gprof_arc *arc = &report->arcs.items[at];
            double share = arc->calls > 0 ? arc->calls / vertices[arc->callee].outside_calls : 0;
            arc->cost = closes_cycle(vertices, arc)
                            ? UNKNOWN
                            : report->functions.items[arc->callee].total * share;
            function->total = add_known(function->total, arc->cost);
        }
    }
    free(order);
    free(vertices);
}
