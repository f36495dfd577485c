/* A pane's query, and keeping its cursor on the same row as its table changes. */
#include "tui/explorer.h"

#include <stdlib.h>

#define PANE_ADDRESS(constant, descriptor, pane) &(pane),

const struct pane_kind *pane_kind_of(enum view view)
{
    static const struct pane_kind *const kinds[VIEW_COUNT] = {EACH_VIEW(PANE_ADDRESS)};
    return kinds[view];
}

void panes_init(struct explorer *explorer)
{
    for (enum view view = 0; view < VIEW_COUNT; view++)
        explorer->panes[view] = (struct pane){.view = view, .kind = pane_kind_of(view)};
}

void content_free(struct content *content)
{
    if (content->layout)
        table_layout_free(content->layout);
    if (content->picture)
        pane_kind_of(content->query.view)->release(content->picture);
    if (content->table)
        table_free(content->table);
    free(content->failure);
    *content = (struct content){0};
}

struct query pane_query(const struct explorer *explorer, const struct pane *pane)
{
    const struct place *place = &explorer->state.places[pane->view];
    struct query query = explorer->state.query;
    query_keep_view_options(&query, view_descriptor(pane->view)->options);
    query.view = pane->view;
    query.may_abridge = true;
    /* Most tables do not depend on the selection, and must not go stale as it moves. */
    query.selection = query_default().selection;
    query.sort = place->sort;
    query.filter = place->filter;
    query.smart_case = place->filter != NULL;
    query.limit = place->limit;
    query.depth = place->depth;
    query.toggled = place->folds;
    query.source_dirs = explorer->source_dirs;
    if (pane->kind->adjust_query)
        pane->kind->adjust_query(explorer, &query);
    return query;
}

void adjust_query_by_function(const struct explorer *explorer, struct query *query)
{
    const struct selection *selection = &explorer->state.query.selection;
    query->selection.function = selection->function;
    query->selection.file = selection->file;
    query->selection.function_id = selection->function_id;
}

bool pane_is_fresh(const struct explorer *explorer, const struct pane *pane)
{
    struct query query = pane_query(explorer, pane);
    return (pane->content.table || pane->content.failure) &&
           query_same_table(&query, &pane->content.query);
}

struct place *pane_place(struct explorer *explorer, const struct pane *pane)
{
    return &explorer->state.places[pane->view];
}

const struct table *pane_table(const struct explorer *explorer, const struct pane *pane)
{
    const struct table *table = pane->content.table;
    for (size_t i = 0; table && table->next && i < explorer->state.places[pane->view].part; i++)
        table = table->next;
    return table;
}

const struct row *pane_row(const struct explorer *explorer, const struct pane *pane)
{
    const struct table *table = pane_table(explorer, pane);
    size_t cursor = explorer->state.places[pane->view].cursor;
    return table && cursor < table->row_count ? table_row(table, cursor) : NULL;
}

void content_lay_out(struct content *content, const struct table *table, int width, bool ascii,
                     bool short_names)
{
    if (content->layout && content->layout_table == table && content->layout_width == width &&
        content->layout_short_names == short_names)
        return;
    if (content->layout)
        table_layout_free(content->layout);
    content->layout = table_layout_new(table, width, ascii, short_names);
    content->layout_table = table;
    content->layout_width = width;
    content->layout_short_names = short_names;
}

/* A report's own table keeps every column, and scrolls sideways. */
int pane_layout_width(const struct pane *pane)
{
    if (pane->kind->list_width)
        return pane->kind->list_width(pane->area.width);
    return view_descriptor(pane->view)->has_printed_tables ? 0 : pane->area.width;
}

const struct table_layout *pane_layout(struct explorer *explorer, struct pane *pane)
{
    content_lay_out(&pane->content, pane_table(explorer, pane), pane_layout_width(pane),
                    explorer->ascii, explorer->state.query.short_names);
    return pane->content.layout;
}

void pane_go_to(struct explorer *explorer, struct pane *pane, size_t index)
{
    struct place *place = pane_place(explorer, pane);
    const struct table *table = pane_table(explorer, pane);
    if (!table || index >= table->row_count)
        return;
    const struct row *row = table_row(table, index);
    place->cursor = index;
    place->lost = false;
    place->mark = (struct mark){
        .path = row->path,
        .function = row->function,
        .name = explorer_keep(explorer, row->name),
        .line = row->line,
        .rank = row->rank,
        .thread = row->thread,
        .metric = pane->content.query.settings.metric,
        .ranks = pane->content.query.settings.ranks,
        .threads = pane->content.query.settings.threads,
        .is_set = true,
    };
}

void pane_jump_to(struct explorer *explorer, struct pane *pane, size_t index)
{
    struct place *place = pane_place(explorer, pane);
    size_t shown = (size_t)larger(1, pane->body.height - 1);
    if (index == SIZE_MAX)
        return;
    if (!view_descriptor(pane->view)->page && (index < place->top || index >= place->top + shown))
        place->top = index > shown / 2 ? index - shown / 2 : 0;
    pane_go_to(explorer, pane, index);
}

void pane_go_to_top(struct explorer *explorer, const struct pane *pane)
{
    struct place *place = pane_place(explorer, pane);
    place->cursor = place->top = 0;
    place->mark = (struct mark){0};
}

static bool is_marked(const struct row *row, const struct mark *mark)
{
    if (!mark->is_set)
        return true;
    if (mark->path != NO_PATH)
        return row->path == mark->path;
    return row->line == mark->line && row->rank == mark->rank && row->thread == mark->thread &&
           (mark->function != NO_ID ? row->function == mark->function
                                    : same_text(row->name, mark->name));
}

static bool find_mark(struct explorer *explorer, struct pane *pane, const struct table *table)
{
    const struct place *place = pane_place(explorer, pane);
    const struct row *row = pane_row(explorer, pane);
    if (row && is_marked(row, &place->mark))
        return true;
    for (size_t i = 0; i < table->row_count; i++)
        if (is_marked(table_row(table, i), &place->mark)) {
            pane_jump_to(explorer, pane, i);
            return true;
        }
    return false;
}

static bool has_cost(const struct table *table, const struct row *row)
{
    static const char *const keys[] = {"self", "total", "self_pct", "total_pct", "base"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (fabs(cell_number(row, table_column(table, keys[i]))) > 0)
            return true;
    return false;
}

/* Another metric, or other ranks or threads, may leave the cursor's function without a cost, far
 * down among rows of zeros. The cursor then goes to the first row that has one. */
static void leave_row_without_cost(struct explorer *explorer, struct pane *pane,
                                   const struct mark *before)
{
    const struct analysis_settings *settings = &pane->content.query.settings;
    const struct table *table = pane_table(explorer, pane);
    const struct row *row = pane_row(explorer, pane);
    bool same_figures = same_text(before->metric, settings->metric) &&
                        same_text(before->ranks, settings->ranks) &&
                        same_text(before->threads, settings->threads);
    if (view_descriptor(pane->view)->rows == ROWS_ARE_OTHER || !before->is_set || same_figures ||
        !is_marked(row, before) || has_cost(table, row))
        return;
    for (size_t i = 0; i < table->row_count; i++)
        if (has_cost(table, table_row(table, i))) {
            pane_jump_to(explorer, pane, i);
            return;
        }
}

bool panes_cancel(struct explorer *explorer)
{
    bool any = false;
    for (size_t i = 0; i < explorer->layout.shown_count; i++) {
        struct pane *pane = &explorer->panes[explorer->layout.shown[i]];
        if (pane_is_fresh(explorer, pane) && !pane_place(explorer, pane)->behind)
            continue;
        content_free(&pane->content);
        pane->content = (struct content){.query = pane_query(explorer, pane),
                                         .failure = xstrdup("cancelled; any key starts it again"),
                                         .is_cancelled = true};
        pane_place(explorer, pane)->behind = false;
        any = true;
    }
    return any;
}

void panes_resume(struct explorer *explorer)
{
    for (struct pane *pane = explorer->panes; pane < explorer->panes + VIEW_COUNT; pane++)
        if (pane->content.is_cancelled) {
            content_free(&pane->content);
            pane_place(explorer, pane)->behind = true;
        }
}

void pane_settle(struct explorer *explorer, struct pane *pane)
{
    pane_recall(explorer, pane);
    struct place *place = pane_place(explorer, pane);
    const struct table *table = pane_table(explorer, pane);
    if (!pane_is_fresh(explorer, pane) || (place->behind && pane->kind->follows_by_search))
        return;
    bool behind = place->behind;
    place->behind = false;
    if (!table || !table->row_count)
        return;
    const struct mark before = place->mark;
    if (pane->kind->keeps_own_cursor) {
        place->cursor = 0;
    } else if (!find_mark(explorer, pane, table)) {
        pane_go_to_top(explorer, pane);
        behind = true;
    }
    if (behind && pane->kind->follow)
        pane->kind->follow(explorer, pane);
    if (pane->view != explorer->state.focus)
        return;
    leave_row_without_cost(explorer, pane, &before);
    pane_go_to(explorer, pane, place->cursor);
    if (pane->kind->select)
        pane->kind->select(explorer, pane, pane_row(explorer, pane));
}

bool pane_takes_key(const struct explorer *explorer, uint32_t key)
{
    const struct pane_kind *kind = pane_kind_of(explorer->state.focus);
    return kind->takes_key && run_profile(&explorer->run) && !explorer->prompt.label &&
           !explorer->popup.title && kind->takes_key(explorer, key);
}

void pane_act(struct explorer *explorer, int argument)
{
    enum verb verb = (enum verb)argument;
    struct pane *pane = explorer_focus(explorer);
    if (!pane_table(explorer, pane))
        return;
    bool has_rows = pane_row(explorer, pane) != NULL;
    if (pane->kind->act && (has_rows || pane->content.table->next) &&
        pane->kind->act(explorer, pane, verb))
        return;
    if (has_rows && !list_act(explorer, pane, verb) && verb != VERB_OPEN)
        explorer_say(explorer, "That key does nothing in this pane; %s lists the keys",
                     explorer_key(explorer, "help"));
}

void pane_click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    if (rect_has(pane->body, x, y))
        (pane->kind->click ? pane->kind->click : list_click)(explorer, pane, x, y);
}
