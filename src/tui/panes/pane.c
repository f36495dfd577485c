/* A pane's query, and keeping its cursor on the same row as its table changes. */
#include "tui/explorer.h"

#include <stdlib.h>

void panes_init(struct explorer *explorer)
{
    static const struct pane_kind *const kinds[VIEW_COUNT] = {
        [VIEW_OVERVIEW] = &overview_pane, [VIEW_FLAT] = &flat_pane,
        [VIEW_TREE] = &tree_pane,         [VIEW_RANKS] = &ranks_pane,
        [VIEW_SOURCE] = &source_pane,     [VIEW_CALLERS] = &callers_pane,
        [VIEW_FLAME] = &flame_pane,       [VIEW_COUNTERS] = &counters_pane,
        [VIEW_TABLES] = &tables_pane,     [VIEW_FINDINGS] = &findings_pane,
        [VIEW_DIFF] = &diff_pane,         [VIEW_SCALING] = &scaling_pane,
        [VIEW_CALLEES] = &callers_pane,
    };
    for (enum view view = 0; view < VIEW_COUNT; view++)
        explorer->panes[view] = (struct pane){.view = view, .kind = kinds[view]};
}

void content_free(struct content *content)
{
    if (content->layout)
        table_layout_free(content->layout);
    if (content->chart)
        chart_free(content->chart);
    if (content->flame)
        flame_free(content->flame);
    if (content->table)
        table_free(content->table);
    free(content->failure);
    *content = (struct content){0};
}

struct query pane_query(const struct explorer *explorer, const struct pane *pane)
{
    const struct place *place = &explorer->state.places[pane->view];
    struct query query = query_default();
    query.view = pane->view;
    query.settings = explorer->state.settings;
    query.sort = place->sort;
    query.filter = place->filter;
    query.limit = place->limit;
    query.depth = place->depth;
    query.toggled = place->folds.toggled;
    query.toggled_count = place->folds.count;
    query.source_dirs = explorer->source_dirs;
    query.source_dir_count = explorer->source_dir_count;
    if (pane->kind->adjust_query)
        pane->kind->adjust_query(explorer, &query);
    return query;
}

static bool same_settings(const struct analysis_settings *a, const struct analysis_settings *b)
{
    return same_text(a->metric, b->metric) && a->statistic == b->statistic &&
           same_text(a->ranks, b->ranks) && same_text(a->threads, b->threads) && a->by == b->by &&
           same_text(a->focus, b->focus) && a->focus_path == b->focus_path &&
           same_text(a->hide, b->hide) && a->fold_mpi == b->fold_mpi;
}

static bool same_selection(const struct selection *a, const struct selection *b)
{
    return a->function_id == b->function_id && same_text(a->function, b->function) &&
           same_text(a->file, b->file) && a->path == b->path &&
           same_text(a->path_names, b->path_names) && same_text(a->line_file, b->line_file) &&
           a->line == b->line && same_text(a->counter, b->counter);
}

/* Arrays never change, so their addresses stand for them. */
bool same_query(const struct query *a, const struct query *b)
{
    return a->view == b->view && same_settings(&a->settings, &b->settings) &&
           same_selection(&a->selection, &b->selection) && same_text(a->sort, b->sort) &&
           same_text(a->filter, b->filter) && a->limit == b->limit && a->depth == b->depth &&
           a->toggled_count == b->toggled_count &&
           (!a->toggled_count || a->toggled == b->toggled) && a->threshold == b->threshold &&
           a->grouping == b->grouping && a->whole_file == b->whole_file &&
           a->weak_scaling == b->weak_scaling && a->source_dirs == b->source_dirs;
}

bool pane_is_fresh(const struct explorer *explorer, const struct pane *pane)
{
    struct query query = pane_query(explorer, pane);
    return (pane->content.table || pane->content.failure) &&
           same_query(&query, &pane->content.query);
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

const struct table_layout *pane_layout(struct explorer *explorer, struct pane *pane)
{
    content_lay_out(&pane->content, pane_table(explorer, pane),
                    pane->kind->scrolls_sideways ? 0 : pane->area.width, explorer->ascii,
                    explorer->state.short_names);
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
        .is_set = true,
    };
}

void pane_jump_to(struct explorer *explorer, struct pane *pane, size_t index)
{
    struct place *place = pane_place(explorer, pane);
    size_t shown = (size_t)larger(1, pane->body.height - 1);
    if (index == SIZE_MAX)
        return;
    if (!pane->kind->is_prose && (index < place->top || index >= place->top + shown))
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

void pane_settle(struct explorer *explorer, struct pane *pane)
{
    struct place *place = pane_place(explorer, pane);
    const struct table *table = pane_table(explorer, pane);
    if (!pane_is_fresh(explorer, pane) || (place->behind && pane->kind->follows_by_search))
        return;
    bool behind = place->behind;
    place->behind = false;
    if (!table || !table->row_count)
        return;
    if (!find_mark(explorer, pane, table)) {
        pane_go_to_top(explorer, pane);
        behind = true;
    }
    if (behind && pane->kind->follow)
        pane->kind->follow(explorer, pane);
    if (pane->view != explorer->state.focus)
        return;
    pane_go_to(explorer, pane, place->cursor);
    if (pane->kind->select)
        pane->kind->select(explorer, pane, pane_row(explorer, pane));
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
