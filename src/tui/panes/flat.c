/* The panes that list functions: the flat profile, and the comparisons with other runs. */
#include "tui/explorer.h"

#include <stdlib.h>

enum { LEAST_HEIGHT_FOR_SCALING_CHART = 14 };

static bool has_lines(const struct profile *profile, uint32_t function)
{
    if (profile->functions.items[function].line)
        return true;
    for (size_t i = 0; i < profile->lines.count; i++)
        if (profile->lines.items[i].function == function)
            return true;
    for (size_t i = 0; i < profile->nodes.count; i++)
        if (profile->nodes.items[i].function == function && profile->nodes.items[i].line)
            return true;
    return false;
}

/* A report with source lines seldom has them for its libraries. */
static bool tells_of_selection(const struct explorer *explorer, enum view view)
{
    uint32_t function = explorer->state.selection.function_id;
    if (!explorer_has(explorer, view))
        return false;
    if (view == VIEW_SOURCE)
        return function == NO_ID || has_lines(run_profile(&explorer->run), function);
    return view != VIEW_RANKS || explorer->run.functions_have_ranks;
}

void open_selection(struct explorer *explorer)
{
    static const enum view deeper[] = {VIEW_SOURCE, VIEW_CALLERS, VIEW_RANKS};
    for (size_t i = 0; explorer->state.selection.function && i < COUNT_OF(deeper); i++)
        if (tells_of_selection(explorer, deeper[i])) {
            state_jump(explorer, explorer->state.selection, deeper[i]);
            return;
        }
    page_details(explorer);
}

static void adjust_flat_query(const struct explorer *explorer, struct query *query)
{
    query->threshold = explorer->state.threshold;
    query->grouping = explorer->state.grouping;
}

static void open_group(struct explorer *explorer, struct pane *pane, const char *name)
{
    struct buffer pattern = {0};
    buffer_format(&pattern, "%s:^", export_grouping_word(explorer->state.grouping));
    pattern_add_literal(&pattern, name);
    buffer_add_char(&pattern, '$');
    state_remember(explorer);
    explorer->state.grouping = GROUP_BY_FUNCTION;
    pane_place(explorer, pane)->filter = explorer_keep(explorer, pattern.data);
    pane_go_to_top(explorer, pane);
    free(pattern.data);
}

static bool act_on_function(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct row *row = pane_row(explorer, pane);
    if (verb != VERB_OPEN)
        return false;
    if (pane->content.query.grouping != GROUP_BY_FUNCTION && row->name &&
        !(row->flags & ROW_REMAINDER))
        open_group(explorer, pane, row->name);
    else
        open_selection(explorer);
    return true;
}

static const struct hint flat_hints[] = {
    {"open", "open"},          {"search", "search"}, {"sort", "sort"},   {"metric", "metric"},
    {"select-ranks", "ranks"}, {"filter", "filter"}, {"group", "group"}, {0},
};

const struct pane_kind flat_pane = {
    .adjust_query = adjust_flat_query,
    .follow = list_follow,
    .select = list_select,
    .act = act_on_function,
    .hints = flat_hints,
};

const struct pane_kind diff_pane = {
    .follow = list_follow,
    .select = list_select,
    .act = act_on_function,
    .hints = (const struct hint[]){{"open", "open"},
                                   {"search", "search"},
                                   {"sort", "sort"},
                                   {"metric", "metric"},
                                   {"filter", "filter"},
                                   {0}},
};

static void adjust_scaling_query(const struct explorer *explorer, struct query *query)
{
    query->weak_scaling = explorer->state.weak_scaling;
}

static bool act_on_scaling(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb != VERB_VARIANT)
        return act_on_function(explorer, pane, verb);
    state_remember(explorer);
    explorer->state.weak_scaling = !explorer->state.weak_scaling;
    return true;
}

static void draw_scaling(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    const struct row *row = pane_row(explorer, pane);
    struct rect list = pane->body, chart = pane->body;
    if (row && list.height >= LEAST_HEIGHT_FOR_SCALING_CHART) {
        list.height = list.height * 2 / 5;
        chart.y += list.height;
        chart.height -= list.height;
        paint_rule(canvas, chart, row->name ? row->name : "Whole program", ROLE_TEXT);
        chart.y++;
        chart.height--;
        scaling_draw(canvas, chart, pane->content.table, row->name);
    }
    list_draw_in(explorer, pane, canvas, list);
}

const struct pane_kind scaling_pane = {
    .adjust_query = adjust_scaling_query,
    .select = list_select,
    .act = act_on_scaling,
    .draw = draw_scaling,
    .hints = (const struct hint[]){{"open", "open"},
                                   {"variant", "strong/weak"},
                                   {"search", "search"},
                                   {"metric", "metric"},
                                   {0}},
    .needs_title = true,
};
