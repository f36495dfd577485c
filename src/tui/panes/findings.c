/* The findings. The first also shows in the header of other views. */
#include "tui/explorer.h"

const struct pane *findings_pane_of(const struct explorer *explorer)
{
    return &explorer->panes[VIEW_FINDINGS];
}

const char *findings_headline(const struct table *table)
{
    if (!table->row_count)
        return NULL;
    return ((const struct linked_row *)(const void *)table_row(table, 0))->headline;
}

const struct pane_kind findings_pane = {
    .select = list_select,
    .act = page_pane_act,
    .hints = page_pane_hints,
    .draw = page_pane_draw,
    .click = page_pane_click,
    .has_no_list = true,
    .shows_findings = true,
    .tab = TAB_IF_OPEN,
    .linked_view = usual_linked_view,
};
