/* The choices that come from a list: statistic, grouping and sort. */
#include "tui/explorer.h"

#include <stdlib.h>

static void choose_statistic(struct explorer *explorer, size_t index)
{
    state_remember(explorer);
    explorer->state.query.settings.statistic = (enum statistic)index;
}

void menu_statistic(struct explorer *explorer)
{
    static const char *const helps[] = {
        [STAT_MEAN] = "What a rank spends on average",
        [STAT_SUM] = "What all selected ranks spend together",
        [STAT_MIN] = "The least on any rank",
        [STAT_MAX] = "The most on any rank",
    };
    struct popup *popup = dialog_popup(explorer, "Statistic over the ranks", choose_statistic);
    for (size_t i = 0; i < COUNT_OF(helps); i++)
        popup_add(popup, statistic_word(i), helps[i], NULL);
    popup->cursor = explorer->state.query.settings.statistic;
}

static void choose_grouping(struct explorer *explorer, size_t index)
{
    open_grouping(explorer, (enum grouping)index);
}

void menu_grouping(struct explorer *explorer)
{
    static const char *const helps[] = {
        [GROUP_BY_FUNCTION] = "A row for each function",
        [GROUP_BY_GROUP] = "USER, MPI and the like",
        [GROUP_BY_MODULE] = "The executable and each library",
        [GROUP_BY_FILE] = "Each source file",
    };
    struct popup *popup = dialog_popup(explorer, "Group the rows by", choose_grouping);
    for (size_t i = 0; i < COUNT_OF(helps); i++)
        popup_add(popup, grouping_word(i), helps[i], NULL);
    popup->cursor = explorer->state.query.grouping;
}

bool column_can_sort(const struct column *column)
{
    return column->kind != CELL_BAR && column->kind != CELL_STRIP && column->kind != CELL_PATH &&
           column->use != FOR_DATA;
}

static const struct table *sortable_table(struct explorer *explorer)
{
    const struct pane *pane = explorer_focus(explorer);
    const struct table *table = pane_table(explorer, pane);
    if (table && !view_descriptor(pane->view)->page)
        return table;
    explorer_say(explorer, "This pane has no columns to sort by");
    return NULL;
}

void sort_by(struct explorer *explorer, const char *key)
{
    struct pane *pane = explorer_focus(explorer);
    struct place *place = pane_place(explorer, pane);
    const struct table *table = pane_table(explorer, pane);
    bool reverses = table && same_text(key, table->sort) && !(place->sort && *place->sort == '-');
    char *sort = xformat("%s%s", reverses ? "-" : "", key);
    state_remember(explorer);
    place->sort = explorer_keep(explorer, sort);
    free(sort);
    if (table && !table->is_tree)
        pane_go_to_top(explorer, pane);
    if (view_descriptor(pane->view)->lists_ranks)
        explorer->state.chart.kind = CHART_NONE;
}

static void choose_sort(struct explorer *explorer, size_t index)
{
    sort_by(explorer, explorer->popup.items.items[index].value);
}

void menu_sort(struct explorer *explorer)
{
    const struct table *table = sortable_table(explorer);
    if (!table)
        return;
    struct popup *popup = dialog_popup(explorer, "Sort by (the same again reverses)", choose_sort);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (!column_can_sort(column))
            continue;
        if (same_text(column->key, table->sort))
            popup->cursor = popup->items.count;
        popup_add(popup, column->title && *column->title ? column->title : column->key,
                  column->help ? column->help : "", explorer_keep(explorer, column->key));
    }
}

void sort_reverse(struct explorer *explorer)
{
    const struct table *table = sortable_table(explorer);
    if (table && table->sort)
        sort_by(explorer, table->sort);
    else if (table)
        menu_sort(explorer);
}

/* Among the columns that show, round from the last to the first. */
void sort_step(struct explorer *explorer, int direction)
{
    const struct table *table = sortable_table(explorer);
    if (!table)
        return;
    const struct table_layout *layout = pane_layout(explorer, explorer_focus(explorer));
    size_t count = 0, at = 0;
    for (const struct column *column; (column = table_layout_column(layout, count)); count++)
        if (same_text(column->key, table->sort))
            at = count;
    for (size_t tried = 1; tried < count; tried++) {
        at = (at + (direction > 0 ? 1 : count - 1)) % count;
        if (column_can_sort(table_layout_column(layout, at))) {
            sort_by(explorer, table_layout_column(layout, at)->key);
            return;
        }
    }
}
