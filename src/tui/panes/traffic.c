/* The traffic matrix. The pane's cursor is a row, as in a list, and so a pair with messages. The
 * matrix's cursor goes with it, but can also stand on an empty cell. */
#include "tui/explorer.h"

#include "prentice/matrix.h"

enum { PAGE_CELLS = 8 };

static void draw(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    struct matrix_state state = explorer->state.traffic.matrix;
    state.show_cursor = true;
    matrix_draw(canvas, pane->body, pane->content.table, &state);
}

static void select_pair(struct explorer *explorer, struct pane *pane, const struct row *row)
{
    struct traffic_state *state = &explorer->state.traffic;
    if (state->pair != row->path)
        matrix_go_to_row(pane->content.table, &state->matrix, pane->body,
                         pane_place(explorer, pane)->cursor);
    else /* the pane's size may have changed */
        matrix_move(pane->content.table, &state->matrix, pane->body, 0, 0);
    state->pair = row->path;
}

/* False if the matrix's cursor is on an empty cell. */
static bool take_cursor(struct explorer *explorer, struct pane *pane)
{
    struct traffic_state *state = &explorer->state.traffic;
    size_t row = matrix_cursor_row(pane->content.table, &state->matrix, pane->body);
    pane_go_to(explorer, pane, row);
    state->pair = pane_row(explorer, pane)->path;
    return row != SIZE_MAX;
}

static void move(struct explorer *explorer, struct pane *pane, int down, int right)
{
    matrix_move(pane->content.table, &explorer->state.traffic.matrix, pane->body, down, right);
    take_cursor(explorer, pane);
}

static void step_through_pairs(struct explorer *explorer, struct pane *pane, enum verb step)
{
    list_act(explorer, pane, step);
    explorer->state.traffic.pair = NO_PATH;
}

static void switch_hosts(struct explorer *explorer, struct pane *pane)
{
    state_remember(explorer);
    explorer->state.query.by_host = !explorer->state.query.by_host;
    explorer->state.traffic = (struct traffic_state){0};
    pane_go_to_top(explorer, pane);
}

static bool has_hosts(const struct profile *profile)
{
    for (size_t i = 0; i < profile->ranks.count; i++)
        if (profile->ranks.items[i].host)
            return true;
    return false;
}

/* A bin opens into its pairs, a pair of hosts into the sending host's ranks, and a pair of ranks
 * into their time line. */
static void open_cursor(struct explorer *explorer, struct pane *pane)
{
    struct state *state = &explorer->state;
    if (!take_cursor(explorer, pane)) {
        explorer_say(explorer, "No messages are under the cursor");
        return;
    }
    const struct pair_row *pair = (const struct pair_row *)pane_row(explorer, pane);
    struct matrix_state zoomed = state->traffic.matrix;
    matrix_go_to_row(pane->content.table, &zoomed, pane->body, pane_place(explorer, pane)->cursor);
    bool was_binned = false;
    while (matrix_zoom_in(pane->content.table, &zoomed, pane->body))
        was_binned = true;
    if (was_binned) {
        state_remember(explorer);
        state->traffic.matrix = zoomed;
    } else if (state->query.by_host) {
        switch_hosts(explorer, pane);
        state->query.settings.ranks = ranks_of_host(explorer, pair->from_host);
    } else if (explorer_has(explorer, VIEW_TIMELINE)) {
        char ranks[32];
        snprintf(ranks, sizeof ranks, pair->from == pair->to ? "%d" : "%d,%d",
                 smaller(pair->from, pair->to), larger(pair->from, pair->to));
        state_remember(explorer);
        state->query.settings.ranks = explorer_keep(explorer, ranks);
        state->timeline.viewport.first_rank = state->timeline.viewport.end_rank = 0;
        state_show(explorer, VIEW_TIMELINE);
    } else {
        page_details(explorer);
    }
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct table *table = pane->content.table;
    struct matrix_state *matrix = &explorer->state.traffic.matrix;
    switch (verb) {
    case VERB_UP:
    case VERB_DOWN:
        move(explorer, pane, verb == VERB_UP ? -1 : 1, 0);
        break;
    case VERB_LEFT:
    case VERB_RIGHT:
        move(explorer, pane, 0, verb == VERB_LEFT ? -1 : 1);
        break;
    case VERB_PAGE_UP:
    case VERB_PAGE_DOWN: {
        int cells = verb == VERB_PAGE_UP ? -PAGE_CELLS : PAGE_CELLS;
        move(explorer, pane, cells, cells);
        break;
    }
    case VERB_FIRST:
    case VERB_HOTTEST:
        step_through_pairs(explorer, pane, VERB_FIRST);
        break;
    case VERB_NEXT:
    case VERB_PRIOR:
        step_through_pairs(explorer, pane, verb == VERB_NEXT ? VERB_DOWN : VERB_UP);
        break;
    case VERB_MORE:
        if (!matrix_zoom_in(table, matrix, pane->body))
            explorer_say(explorer, "Each cell is one pair already");
        break;
    case VERB_LESS:
        matrix_zoom_out(table, matrix, pane->body);
        break;
    case VERB_VARIANT:
        pane_place(explorer, pane)->sort = same_text(table->sort, "messages") ? NULL : "messages";
        break;
    case VERB_HOST:
        if (has_hosts(run_profile(&explorer->run)))
            switch_hosts(explorer, pane);
        else
            explorer_say(explorer, "The report does not name the hosts of its ranks");
        break;
    case VERB_OPEN:
        open_cursor(explorer, pane);
        break;
    default:
        return false;
    }
    return true;
}

static void click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    matrix_click(pane->content.table, &explorer->state.traffic.matrix, pane->body, x, y);
    take_cursor(explorer, pane);
}

static void adjust_export(const struct explorer *explorer, struct drawing_options *drawing)
{
    drawing->matrix = explorer->state.traffic.matrix;
}

const struct pane_kind traffic_pane = {
    .select = select_pair,
    .act = act,
    .draw = draw,
    .click = click,
    .hints = (const struct hint[]){{"open", "open"},
                                   {"more", "zoom"},
                                   {"variant", "bytes/messages"},
                                   {"host", "hosts"},
                                   {"next", "next pair"},
                                   {"hottest", "heaviest"},
                                   {0}},
    .adjust_export = adjust_export,
    .has_no_list = true,
};
