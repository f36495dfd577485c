/* Pages of text: help, a row in full, and warnings. */
#include "tui/explorer.h"

#include <stdlib.h>

/* Enough to find a fault and hand it on. They fit a terminal of 24 lines. */
static const char *const main_actions[] = {
    "palette", "open",    "back",      "search", "findings",     "flat",   "tree", "ranks",
    "source",  "callers", "next-pane", "metric", "select-ranks", "export", "quit",
};

static void add_action(struct explorer *explorer, const struct action *action)
{
    struct buffer keys = {0};
    keymap_add_keys(&explorer->keymap, action->name, SIZE_MAX, &keys);
    if (keys.length)
        popup_add(&explorer->popup, keys.data, action->help, NULL);
    free(keys.data);
}

void page_help(struct explorer *explorer)
{
    struct popup *popup = dialog_popup(explorer, "Keys", NULL);
    popup_add(popup, "The main keys; the full list follows", NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(main_actions); i++)
        for (const struct action *action = all_actions(); action->name; action++)
            if (same_text(action->name, main_actions[i]))
                add_action(explorer, action);
    for (const struct action *action = all_actions(); action->name; action++) {
        if (action == all_actions() || !same_text(action->section, action[-1].section))
            popup_add(popup, action->section, NULL, NULL);
        add_action(explorer, action);
    }
}

/* False if the cell has nothing to read. */
static bool add_cell(const struct table *table, const struct row *row, const struct column *column,
                     struct buffer *out)
{
    if (column_is_text(column) ? !cell_text(row, column) : !known(cell_number(row, column)))
        return false;
    cell_words(table, row, column, out);
    if (!out->length || column_is_text(column))
        return out->length > 0;
    if (column->help)
        buffer_format(out, "%*s  %s", larger(0, 10 - columns(out->data)), "", column->help);
    return true;
}

static void add_path(struct popup *popup, const struct table *table, const struct row *row)
{
    enum { MOST_FRAMES = 500 };
    if (!table->is_tree || row->parent == NO_ID)
        return;
    popup_add(popup, "Above it", NULL, NULL);
    for (int i = 0; row->parent != NO_ID && i < MOST_FRAMES; i++) {
        row = table_row(table, row->parent);
        popup_add(popup, "", row->name ? row->name : "", NULL);
    }
}

/* Data may keep the plain form of what another column shows to people. */
static bool repeats_title(const struct table *table, size_t index)
{
    const struct column *column = &table->columns.items[index];
    for (size_t i = 0; column->use == FOR_DATA && i < table->columns.count; i++)
        if (table->columns.items[i].use != FOR_DATA &&
            table->columns.items[i].kind == column->kind &&
            same_text(table->columns.items[i].title, column->title))
            return true;
    return false;
}

void page_details(struct explorer *explorer)
{
    const struct pane *pane = explorer_focus(explorer);
    const struct table *table = pane_table(explorer, pane);
    const struct row *row = pane_row(explorer, pane);
    if (!row)
        return;
    struct popup *popup = dialog_popup(explorer, "This row", NULL);
    struct buffer text = {0};
    for (int texts = 1; texts >= 0; texts--)
        for (size_t i = 0; i < table->columns.count; i++) {
            const struct column *column = &table->columns.items[i];
            buffer_clear(&text);
            if (column_is_text(column) == texts && !repeats_title(table, i) &&
                add_cell(table, row, column, &text))
                popup_add(popup, column->title && *column->title ? column->title : column->key,
                          buffer_text(&text), NULL);
        }
    free(text.data);
    if (row->name && row_shown_name(row).full != row->name)
        popup_add(popup, "As recorded", row->name, NULL);
    add_path(popup, table, row);
    popup->to_copy = explorer_keep(explorer, row->name);
}

static void add_list(struct popup *popup, const char *heading, const char *const *texts,
                     size_t count)
{
    if (count)
        popup_add(popup, heading, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        popup_add(popup, "-", texts[i], NULL);
}

void page_warnings(struct explorer *explorer)
{
    struct popup *popup = dialog_popup(explorer, "Warnings and notes", NULL);
    const char *implausible = header_implausible(explorer);
    if (implausible)
        add_list(popup, "The figures", &implausible, 1);
    for (size_t i = 0; i < explorer->run.profiles.count; i++) {
        const struct profile *profile = explorer->run.profiles.items[i];
        add_list(popup, i ? "A baseline" : "The report", profile->warnings.items,
                 profile->warnings.count);
    }
    struct buffer notes = {0};
    pane_add_notes(explorer, explorer_focus(explorer), "\n", &notes);
    if (notes.length)
        add_list(popup, "This view", (const char *const[]){notes.data}, 1);
    free(notes.data);
    add_list(popup, "Configuration", explorer->config_faults.items, explorer->config_faults.count);
    if (!popup->items.count) {
        popup_close(popup);
        explorer_say(explorer, "No warnings or notes");
    }
}
