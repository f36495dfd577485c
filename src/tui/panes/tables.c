/* Counters, and the report's other tables. */
#include "tui/explorer.h"

static bool act_on_counters(struct explorer *explorer, struct pane *pane, enum verb verb)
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
    .act = act_on_counters,
    .hints = (const struct hint[]){{"open", "chart"},
                                   {"search", "search"},
                                   {"filter", "filter"},
                                   {"sort", "sort"},
                                   {0}},
};

static size_t table_count(const struct pane *pane)
{
    size_t count = 0;
    for (const struct table *table = pane->content.table; table; table = table->next)
        count++;
    return count;
}

static void show_table(struct explorer *explorer, size_t index)
{
    struct pane *pane = &explorer->panes[VIEW_TABLES];
    struct place *place = pane_place(explorer, pane);
    place->part = index;
    place->shift = 0;
    pane_go_to_top(explorer, pane);
}

static void offer_tables(struct explorer *explorer, const struct pane *pane)
{
    struct sheet *sheet = sheet_open(explorer, "Tables", show_table);
    for (const struct table *table = pane->content.table; table; table = table->next) {
        char rows[32];
        snprintf(rows, sizeof rows, "%zu row%s", table->row_count, table->row_count == 1 ? "" : "s");
        sheet_add(sheet, table->title ? table->title : "", rows, NULL);
    }
    sheet->cursor = pane_place(explorer, pane)->part % table_count(pane);
}

static bool act_on_tables(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    size_t count = table_count(pane), part = pane_place(explorer, pane)->part;
    if (verb == VERB_NEXT || verb == VERB_PRIOR)
        show_table(explorer, (part + (verb == VERB_NEXT ? 1 : count - 1)) % count);
    else if (verb == VERB_OPEN)
        offer_tables(explorer, pane);
    else
        return false;
    return true;
}

static void summarise(struct explorer *explorer, const struct pane *pane, struct buffer *out)
{
    size_t count = table_count(pane), part = pane_place(explorer, pane)->part;
    buffer_format(out, "table %zu of %zu", part < count ? part + 1 : count, count);
}

const struct pane_kind tables_pane = {
    .act = act_on_tables,
    .summarise = summarise,
    .hints = (const struct hint[]){{"open", "all tables"},
                                   {"next", "next table"},
                                   {"right", "more columns"},
                                   {"search", "search"},
                                   {0}},
    .needs_title = true,
    .scrolls_sideways = true,
};
