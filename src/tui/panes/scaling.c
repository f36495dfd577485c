/* Speed-up over runs of several sizes: a list, and a chart of the cursor's function. */
#include "tui/explorer.h"

enum { LEAST_HEIGHT_FOR_SCALING_CHART = 14 };

static bool act_on_scaling(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb != VERB_VARIANT)
        return act_on_function(explorer, pane, verb);
    state_remember(explorer);
    explorer->state.query.weak_scaling = !explorer->state.query.weak_scaling;
    return true;
}

static void draw_scaling(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    const struct row *row = pane_row(explorer, pane);
    struct rect list = pane->body, chart = pane->body;
    if (row && list.height >= LEAST_HEIGHT_FOR_SCALING_CHART) {
        const char *label = cell_text(row, table_column(pane->content.table, "name"));
        list.height = list.height / 2;
        chart.y += list.height;
        chart.height -= list.height;
        paint_rule(canvas, chart, label ? label : "Whole program", ROLE_TEXT);
        chart.y++;
        chart.height--;
        scaling_draw(canvas, chart, pane->content.table, row->name);
    }
    list_draw_in(explorer, pane, canvas, list);
}

const struct pane_kind scaling_pane = {
    .select = list_select,
    .act = act_on_scaling,
    .draw = draw_scaling,
    .hints = (const struct hint[]){{"variant", "strong/weak"},
                                   {"open", "open"},
                                   {"search", "search"},
                                   {"metric", "metric"},
                                   {0}},
    .needs_title = true,
};
