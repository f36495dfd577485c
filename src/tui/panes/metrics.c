/* The metric tree. Typing filters it, Enter shows the metric and Space makes it a column. */
#include "tui/explorer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *filter_of(const struct explorer *explorer)
{
    return explorer->state.places[VIEW_METRICS].filter;
}

static void set_filter(struct explorer *explorer, struct pane *pane, const char *text)
{
    struct place *place = pane_place(explorer, pane);
    place->filter = text && *text ? explorer_keep(explorer, text) : NULL;
    place->behind = place->filter != NULL;
}

/* Back in the view that the user came from. Opening the tree was a step of its own, so Back then
 * undoes all that was chosen in it. */
static void leave(struct explorer *explorer, struct pane *pane)
{
    struct state *state = &explorer->state;
    set_filter(explorer, pane, NULL);
    for (size_t i = explorer->history.count; i-- > 0;) {
        const struct state *earlier = &explorer->history.items[i];
        if (earlier->query.view == VIEW_METRICS)
            continue;
        /* A view such as the overview would not show the choice. */
        if (view_descriptor(earlier->query.view)->formulas == SHOWS_NO_FORMULA &&
            view_descriptor(earlier->query.view)->baselines_needed == 0)
            break;
        state->query.view = earlier->query.view;
        state->focus = earlier->focus;
        return;
    }
    if (!explorer->history.count)
        state_remember(explorer);
    state_show(explorer, view_default(run_profile(&explorer->run), true));
}

static bool has_new_columns(const struct explorer *explorer)
{
    size_t count = explorer->history.count;
    return count && explorer->history.items[count - 1].query.columns.items !=
                        explorer->state.query.columns.items;
}

/* Whether some metric has what is typed, followed by the letter. */
static bool continues_a_name(const struct explorer *explorer, char letter)
{
    const struct profile *profile = run_profile(&explorer->run);
    struct text_list formulas = explorer->state.query.settings.formulas;
    char *text = xformat("%s%c", filter_of(explorer), letter);
    bool found = false;
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        found |=
            strcasestr(metric->name, text) || (metric->title && strcasestr(metric->title, text));
    }
    for (size_t i = 0; i < formulas.count; i++)
        found |= strcasestr(formulas.items[i], text) != NULL;
    free(text);
    return found;
}

static bool cancels(uint32_t key)
{
    return key == PRESS_ESCAPE || key == CONTROL('G');
}

/* Until something is typed, digits still open views, and the letters that move, export or quit
 * still do that. Any other letter starts the filter. Later, the letter that quits does so unless it
 * goes on with a name. */
static bool takes_key(const struct explorer *explorer, uint32_t key)
{
    const struct action *action = keymap_action(&explorer->keymap, key);
    bool is_letter = key < 0x80 && isalpha((int)key);
    bool is_in_names = is_letter || (key && key < 0x80 && strchr("0123456789_-:.", (int)key));
    if (is_in_names && action && action->run == explorer_quit)
        return filter_of(explorer) && continues_a_name(explorer, (char)key);
    if (filter_of(explorer))
        return is_in_names || key == PRESS_BACKSPACE || cancels(key);
    if (key == PRESS_ESCAPE)
        return has_new_columns(explorer);
    if (!is_letter || !action)
        return is_letter;
    bool moves = action->run_with == pane_act &&
                 (action->argument == VERB_UP || action->argument == VERB_DOWN);
    return !moves && action->run != export_to_chosen_file;
}

static void type_key(struct explorer *explorer, struct pane *pane, uint32_t key)
{
    const char *typed = filter_of(explorer);
    if (key == PRESS_ESCAPE && !typed) {
        leave(explorer, pane);
        return;
    }
    struct buffer text = {0};
    if (!cancels(key) && typed)
        buffer_add_bytes(&text, typed, strlen(typed) - (key == PRESS_BACKSPACE));
    if (!cancels(key) && key != PRESS_BACKSPACE)
        buffer_add_char(&text, (char)key);
    set_filter(explorer, pane, buffer_text(&text));
    free(text.data);
}

/* How likely it is that a row is the one being typed: its very name, then the largest share, then
 * anything that is not 0. */
static double likelihood(const struct table *table, const struct row *row, const char *typed)
{
    if (row->flags & (ROW_MINOR | ROW_REMAINDER))
        return -1;
    if (strcasecmp(row->name, typed) == 0)
        return INFINITY;
    if (cell_number(row, table_column(table, "value")) == 0)
        return 0;
    return 1 + fmax(cell_number(row, table_column(table, "value_pct")), 0);
}

static void follow(struct explorer *explorer, struct pane *pane)
{
    const struct table *table = pane_table(explorer, pane);
    const char *typed = filter_of(explorer);
    size_t best = 0;
    for (size_t i = 1; i < table->row_count; i++) {
        const struct row *row = table_row(table, i);
        if (typed ? likelihood(table, row, typed) > likelihood(table, table_row(table, best), typed)
                  : same_text(row->name, table->metric))
            best = i;
    }
    pane_jump_to(explorer, pane, best);
}

bool toggle_column(struct explorer *explorer, const char *metric)
{
    struct text_list *columns = &explorer->state.query.columns;
    const char **items = arena_alloc(&explorer->arena, (columns->count + 1) * sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < columns->count; i++)
        if (!same_text(columns->items[i], metric))
            items[count++] = columns->items[i];
    bool adds = count == columns->count;
    if (adds)
        items[count++] = explorer_keep(explorer, metric);
    *columns = (struct text_list){items, count};
    return adds;
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct row *row = pane_row(explorer, pane);
    if (verb != VERB_OPEN && verb != VERB_TOGGLE)
        return act_on_folds(explorer, pane, verb);
    if (row->flags & ROW_REMAINDER) {
        explorer_say(explorer, "Type a part of its name to find a metric that is 0");
    } else if (verb == VERB_OPEN) {
        explorer->state.query.settings.metric = explorer_keep(explorer, row->name);
        leave(explorer, pane);
    } else {
        bool added = toggle_column(explorer, row->name);
        set_filter(explorer, pane, NULL);
        explorer_say(explorer, "%s the column %s; Esc returns", added ? "Added" : "Removed",
                     row->name);
    }
    return true;
}

static void adjust_query(const struct explorer *explorer, struct query *query)
{
    adjust_query_by_function(explorer, query);
    query->skip_zero = true;
}

const struct pane_kind metrics_pane = {
    .adjust_query = adjust_query,
    .follow = follow,
    .act = act,
    .takes_key = takes_key,
    .type_key = type_key,
    .hints =
        (const struct hint[]){
            {"open", "show"}, {"toggle", "column"}, {"a-z", "filter"}, {"formula", "formula"}, {0}},
    .tab = TAB_IF_OPEN,
};
