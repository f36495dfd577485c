#include "tui/explorer.h"

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb != VERB_OPEN)
        return false;
    const struct row *row = pane_row(explorer, pane);
    const char *counter = cell_text(row, table_column(pane->content.table, "counter"));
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
