/* The selection's source file with the cost of each line, or the hot lines of the whole program. */
#include "tui/explorer.h"

#include <stdlib.h>

static void adjust_query(const struct explorer *explorer, struct query *query)
{
    adjust_query_by_function(explorer, query);
    query->whole_file = query->selection.function != NULL;
}

/* Hot lines and call sites come from many functions and files, the costliest first. */
static bool lists_places(const struct pane *pane)
{
    return !pane->content.query.whole_file || pane->content.table->subject;
}

/* A call line counts with its callees. */
static double cost_of(const struct table *table, size_t index)
{
    static const char *const keys[] = {"total", "self", "total_pct", "self_pct"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double cost = cell_number(table_row(table, index), table_column(table, keys[i]));
        if (known(cost))
            return cost;
    }
    return 0;
}

/* Whether line `a` comes before `b` from hot to cold. */
static bool is_hotter(const struct table *table, size_t a, size_t b)
{
    double first = cost_of(table, a), second = cost_of(table, b);
    return first > second || (first == second && a < b);
}

size_t source_hottest_line(const struct table *table, const char *function)
{
    size_t best = 0;
    bool best_is_own = false;
    for (size_t i = 0; i < table->row_count; i++) {
        bool own = same_text(table_row(table, i)->name, function);
        if (own != best_is_own ? own : is_hotter(table, i, best)) {
            best = i;
            best_is_own = own;
        }
    }
    return best;
}

static size_t hottest_line(const struct pane *pane)
{
    const char *function = pane->content.query.selection.function;
    return lists_places(pane) ? 0 : source_hottest_line(pane->content.table, function);
}

static size_t first_line_shown(const struct explorer *explorer, const struct pane *pane)
{
    const struct table *table = pane->content.table;
    const struct column *self = table_column(table, "self");
    size_t best = hottest_line(pane);
    double most = 0;
    for (size_t i = 0; explorer->state.selected_for_self && i < table->row_count; i++) {
        const struct row *row = table_row(table, i);
        if (cell_number(row, self) > most &&
            same_text(row->name, explorer->state.query.selection.function)) {
            most = cell_number(row, self);
            best = i;
        }
    }
    return best;
}

static void centre_on(struct explorer *explorer, struct pane *pane, size_t line)
{
    size_t above = (size_t)larger(0, pane->body.height - 2) / 2;
    pane_place(explorer, pane)->top = line > above ? line - above : 0;
    pane_go_to(explorer, pane, line);
}

static void follow(struct explorer *explorer, struct pane *pane)
{
    const struct table *table = pane->content.table;
    const struct selection *selection = &explorer->state.query.selection;
    size_t line = first_line_shown(explorer, pane);
    for (size_t i = 0; selection->line.file && i < table->row_count; i++) {
        const struct row *row = table_row(table, i);
        if (row->line == selection->line.number && row->file &&
            path_has_suffix(row->file, selection->line.file))
            line = i;
    }
    pane_place(explorer, pane)->shift = 0;
    centre_on(explorer, pane, line);
}

static void select_line(struct explorer *explorer, struct pane *pane, const struct row *row)
{
    struct selection selection = explorer->state.query.selection;
    /* A call site is no line of the selected function. */
    bool has_cost = row->file && row->line > 0 && !pane->content.table->subject &&
                    cost_of(pane->content.table, pane_place(explorer, pane)->cursor) > 0;
    selection.line.file = has_cost ? explorer_keep(explorer, row->file) : NULL;
    selection.line.number = has_cost ? row->line : 0;
    selection.counter = NULL;
    state_select(explorer, selection);
}

/* From a function's hottest line to its next hottest, and so on; or back. */
static void step_by_heat(struct explorer *explorer, struct pane *pane, bool colder)
{
    const struct table *table = pane->content.table;
    size_t from = pane_place(explorer, pane)->cursor, best = SIZE_MAX;
    const char *function = table_row(table, from)->name;
    if (cost_of(table, from) <= 0) {
        centre_on(explorer, pane, hottest_line(pane));
        return;
    }
    for (size_t i = 0; i < table->row_count; i++)
        if (i != from && same_text(table_row(table, i)->name, function) && cost_of(table, i) > 0 &&
            is_hotter(table, from, i) == colder &&
            (best == SIZE_MAX || is_hotter(table, i, best) == colder))
            best = i;
    if (best == SIZE_MAX)
        explorer_say(explorer, colder ? "No other line has a cost" : "This is the hottest line");
    else
        pane_jump_to(explorer, pane, best);
}

/* A report of arcs may know that a line calls something, and not what. */
static bool makes_calls(const struct table *table, const struct row *row)
{
    return cell_number(row, table_column(table, "total")) >
           cell_number(row, table_column(table, "self"));
}

static void open_line(struct explorer *explorer, struct pane *pane)
{
    const struct row *row = pane_row(explorer, pane);
    const struct selection *selected = &explorer->state.query.selection;
    struct selection target = state_selection_of(explorer, row);
    if (lists_places(pane) && target.function) {
        if (same_text(target.function, row->name)) {
            target.line.file = explorer_keep(explorer, row->file);
            target.line.number = row->line;
        }
        state_jump(explorer, target, VIEW_SOURCE);
    } else if (target.function && cell_text(row, table_column(pane->content.table, "callee"))) {
        state_jump(explorer, target, VIEW_SOURCE);
    } else if (target.function && makes_calls(pane->content.table, row) &&
               explorer_has(explorer, VIEW_CALLEES)) {
        state_jump(explorer, target, VIEW_CALLEES);
    } else if (selected->line.file && explorer_has(explorer, VIEW_RANKS)) {
        state_jump(explorer, *selected, VIEW_RANKS);
    }
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb == VERB_OPEN)
        open_line(explorer, pane);
    else if (verb == VERB_HOTTEST)
        centre_on(explorer, pane, hottest_line(pane));
    else if ((verb == VERB_NEXT || verb == VERB_PRIOR) && lists_places(pane))
        list_act(explorer, pane, verb == VERB_NEXT ? VERB_DOWN : VERB_UP);
    else if (verb == VERB_NEXT || verb == VERB_PRIOR)
        step_by_heat(explorer, pane, verb == VERB_NEXT);
    else
        return false;
    return true;
}

/* Of many places, the first matters most. */
static bool lacks_file(const struct pane *pane)
{
    const struct table *table = pane->content.table;
    if (!table || !table->row_count)
        return false;
    if (lists_places(pane))
        return !cell_text(table_row(table, 0), table_column(table, "text"));
    return !table->source_path;
}

static const struct hint *first_hints(const struct explorer *explorer)
{
    static const struct hint directory[] = {{"source-dir", "directory"}, {0}};
    return lacks_file(&explorer->panes[VIEW_SOURCE]) ? directory : NULL;
}

static void summarise(struct explorer *explorer, const struct pane *pane, struct buffer *out)
{
    if (lacks_file(pane))
        buffer_format(out, "no file: %s adds a directory", explorer_key(explorer, "source-dir"));
}

struct pane *source_pane_of(struct explorer *explorer)
{
    return &explorer->panes[VIEW_SOURCE];
}

/* Without costs on lines or the file's text, the pane would hold one row. */
static bool is_worth_room(const struct explorer *explorer)
{
    return explorer->run.evidence.lines || explorer->run.finds_sources;
}

const struct pane_kind source_pane = {
    .adjust_query = adjust_query,
    .follow = follow,
    .select = select_line,
    .act = act,
    .summarise = summarise,
    .first_hints = first_hints,
    .hints = (const struct hint[]){{"open", "follow"},
                                   {"next", "next hot"},
                                   {"hottest", "hottest"},
                                   {"edit", "edit"},
                                   {"search", "search"},
                                   {"source-dir", "directory"},
                                   {0}},
    .needs_title = true,
    .linked_view = usual_linked_view,
    .is_linkable = true,
    .is_worth_room = is_worth_room,
};
