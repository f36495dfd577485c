#include "tui/explorer.h"

#include "prentice/formula.h"

/* A counter that is a metric opens the ranks of its function, in that metric. */
static bool open_metric(struct explorer *explorer, const struct row *row, const char *counter)
{
    struct analysis_settings *settings = &explorer->state.query.settings;
    struct metric_meaning meaning;
    struct error absent = {0};
    if (!find_metric(run_profile(&explorer->run), settings->formulas, counter, &meaning, &absent))
        return false;
    struct selection selection = {.function = explorer_keep(explorer, row->name),
                                  .function_id = NO_ID};
    state_jump(explorer, selection, VIEW_RANKS);
    settings->metric = explorer_keep(explorer, counter);
    return true;
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb != VERB_OPEN)
        return false;
    const struct row *row = pane_row(explorer, pane);
    const char *counter = cell_text(row, table_column(pane->content.table, "counter"));
    if (row->rank < 0 && counter && open_metric(explorer, row, counter))
        return true;
    if (row->rank < 0 || !counter) {
        explorer_say(explorer, "Only a counter that is given per rank can be charted");
        return true;
    }
    struct selection selection = {.function = explorer_keep(explorer, row->name),
                                  .function_id = NO_ID,
                                  .counter = explorer_keep(explorer, counter)};
    state_jump(explorer, selection, VIEW_RANKS);
    return true;
}

const struct pane_kind counters_pane = {
    .act = act,
    .hints =
        (const struct hint[]){
            {"open", "chart"}, {"search", "search"}, {"filter", "filter"}, {"sort", "sort"}, {0}},
    .tab = TAB_IF_ROOM,
};
