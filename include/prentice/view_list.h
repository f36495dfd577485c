/* The registry of views, in the order of their tabs. Each line names the view, its descriptor (in
 * src/views) and its pane (in src/tui/panes). Every other list of views is made from this one. */
#ifndef PRENTICE_VIEW_LIST_H
#define PRENTICE_VIEW_LIST_H

/* clang-format off */
#define EACH_VIEW(VIEW) \
    VIEW(VIEW_OVERVIEW, overview_view, overview_pane) \
    VIEW(VIEW_FLAT, flat_view, flat_pane) \
    VIEW(VIEW_TREE, tree_view, tree_pane) \
    VIEW(VIEW_RANKS, ranks_view, ranks_pane) \
    VIEW(VIEW_SOURCE, source_view, source_pane) \
    VIEW(VIEW_CALLERS, callers_view, callers_pane) \
    VIEW(VIEW_FLAME, flame_view, flame_pane) \
    VIEW(VIEW_COUNTERS, counters_view, counters_pane) \
    VIEW(VIEW_TABLES, tables_view, tables_pane) \
    VIEW(VIEW_TIMELINE, timeline_view, timeline_pane) \
    VIEW(VIEW_TRAFFIC, traffic_view, traffic_pane) \
    VIEW(VIEW_FINDINGS, findings_view, findings_pane) \
    VIEW(VIEW_ROOFLINE, roofline_view, roofline_pane) \
    VIEW(VIEW_DIFF, diff_view, diff_pane) \
    VIEW(VIEW_SCALING, scaling_view, scaling_pane) \
    VIEW(VIEW_METRICS, metrics_view, metrics_pane) \
    VIEW(VIEW_CALLEES, callees_view, callees_pane)
/* clang-format on */

#define VIEW_CONSTANT(constant, descriptor, pane) constant,

enum view { EACH_VIEW(VIEW_CONSTANT) VIEW_COUNT, NO_VIEW = VIEW_COUNT };

#endif
