/* The palette: one menu of every view, action, metric and function. */
#include "tui/explorer.h"

#include "prentice/formula.h"

#include <stdlib.h>

enum entry_kind { ENTRY_ACTION, ENTRY_METRIC, ENTRY_FUNCTION };

/* The functions come from a flat profile, which may take time. The palette is open meanwhile. */
struct listing_job {
    struct job job;
    struct viewer *viewer;
    struct query query;
    struct table *table;
};

static void choose_entry(struct explorer *explorer, size_t index)
{
    struct popup_item item = explorer->popup.items.items[index];
    if (item.kind == ENTRY_ACTION) {
        explorer_run_action(explorer, &all_actions()[item.number]);
    } else if (item.kind == ENTRY_METRIC) {
        state_remember(explorer);
        explorer->state.query.settings.metric = item.value;
    } else {
        open_function(explorer,
                      state_selection_of(explorer, &(struct row){.function = item.number}));
    }
}

static bool opens_view(const struct action *action)
{
    return action->run_with == state_switch_view;
}

static void add_action(struct explorer *explorer, const struct action *action)
{
    struct buffer key = {0};
    keymap_add_keys(&explorer->keymap, action->name, 1, &key);
    popup_add_item(&explorer->popup,
                   (struct popup_item){.key = buffer_text(&key),
                                       .label = action->name,
                                       .text = action->help,
                                       .kind = ENTRY_ACTION,
                                       .number = (uint32_t)(action - all_actions())});
    free(key.data);
}

/* In the order of their use to someone who has typed nothing yet. */
enum action_order { FILLED_VIEW, COMMAND, EMPTY_VIEW, MOVEMENT, ORDER_COUNT };

static enum action_order order_of(const struct explorer *explorer, const struct action *action)
{
    if (opens_view(action))
        return explorer_has(explorer, (enum view)action->argument) ? FILLED_VIEW : EMPTY_VIEW;
    return action->run_with == pane_act && action->argument <= VERB_OPEN ? MOVEMENT : COMMAND;
}

static void add_actions(struct explorer *explorer)
{
    for (enum action_order order = FILLED_VIEW; order < ORDER_COUNT; order++)
        for (const struct action *action = all_actions(); action->name; action++)
            if (order_of(explorer, action) == order && action->run != palette_open)
                add_action(explorer, action);
}

static void add_metric(struct explorer *explorer, const char *name, const char *title,
                       const char *about)
{
    char *text = xformat("Metric: %s", about);
    popup_add_item(&explorer->popup, (struct popup_item){.label = name,
                                                         .text = text,
                                                         .other_name = title,
                                                         .kind = ENTRY_METRIC,
                                                         .value = explorer_keep(explorer, name)});
    free(text);
}

static void add_metrics(struct explorer *explorer)
{
    const struct profile *profile = run_profile(&explorer->run);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        const char *about = metric->title ? metric->title : metric->unit;
        add_metric(explorer, metric->name, metric->title,
                   metric->description ? metric->description : about);
    }
    struct text_list formulas = explorer->state.query.settings.formulas;
    struct metric_names derived = derived_metric_names(profile, formulas, &explorer->popup.arena);
    for (size_t i = 0; i < derived.list.count; i++) {
        struct metric_meaning meaning;
        struct error ignored = {0};
        if (find_metric(profile, formulas, derived.list.items[i], &meaning, &ignored) &&
            meaning.text)
            add_metric(explorer, derived.list.items[i], meaning.title, meaning.text);
    }
    free(derived.list.items);
}

static void add_function(struct popup *popup, const struct table *table, const struct row *row)
{
    struct shown_name shown = row_shown_name(row);
    static const char *const shares[][2] = {{"self_pct", "self"}, {"total_pct", "total"}};
    struct buffer text = {0};
    buffer_add(&text, "Function");
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        double percent = cell_number(row, table_column(table, shares[i][0]));
        if (known(percent))
            buffer_format(&text, ", %s %s", format_percent(percent).text, shares[i][1]);
    }
    if (row->file)
        buffer_format(&text, ", in %s", base_name(row->file));
    popup_add_item(popup, (struct popup_item){.label = shown.distinct ? shown.distinct : shown.full,
                                              .text = text.data,
                                              .other_name = row->name,
                                              .kind = ENTRY_FUNCTION,
                                              .number = row->function});
    free(text.data);
}

static void list_functions(struct job *job)
{
    struct listing_job *listing = (struct listing_job *)job;
    listing->table = view_build(listing->viewer, &listing->query, &job->progress, &job->error);
}

/* A report without functions gives no table, and the palette then has none. */
static void add_functions(struct explorer *explorer, struct job *job)
{
    const struct table *table = ((const struct listing_job *)job)->table;
    struct popup *popup = &explorer->popup;
    if (!table || !palette_is_open(explorer))
        return;
    for (size_t i = 0; i < table->row_count; i++)
        if (table_row(table, i)->function != NO_ID)
            add_function(popup, table, table_row(table, i));

    /* A cursor that the user has moved stays on its item. */
    uint32_t chosen = popup->cursor ? popup->matches.items[popup->cursor] : NO_ID;
    popup_filter(popup);
    for (size_t i = 0; i < popup->matches.count; i++)
        if (popup->matches.items[i] == chosen)
            popup->cursor = i;
}

static void release(struct job *job)
{
    table_free(((struct listing_job *)job)->table);
}

static const struct job_kind listing_kind = {
    .run = list_functions, .finish = add_functions, .release = release};

void palette_open(struct explorer *explorer)
{
    struct popup *popup =
        dialog_popup(explorer, "Find a view, action, metric or function", choose_entry);
    popup->filter.label = ":";
    explorer->dialog.types_every_letter = true;
    add_actions(explorer);
    add_metrics(explorer);
    if (explorer_task(explorer))
        return;
    struct listing_job *listing = xcalloc(1, sizeof *listing);
    listing->job.kind = &listing_kind;
    listing->viewer = explorer->run.viewer;
    listing->query = flat_query_of_all_functions(explorer);
    explorer_start_task(explorer, &listing->job);
}

bool palette_is_open(const struct explorer *explorer)
{
    return explorer->popup.title && explorer->dialog.choose == choose_entry;
}

void palette_drop_listing(struct explorer *explorer)
{
    const struct job *task = explorer_task(explorer);
    if (task && task->kind == &listing_kind && !palette_is_open(explorer))
        explorer_cancel_task(explorer);
}
