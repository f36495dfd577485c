/* The keys that would help most on the present screen, and on the cursor's row. */
#include "tui/explorer.h"

/* A row is worth a look at its ranks if it is this uneven, and this much of the run. Both are
 * percentages; smaller ones are within the noise of a short sampled run. */
enum { NOTABLE_IMBALANCE = 20, NOTABLE_SHARE = 5 };

static const struct hint no_hint = {0};

static bool is_narrowed(const struct query *query)
{
    const struct analysis_settings *settings = &query->settings;
    return query->filter || query->threshold > 0 || settings->focus || settings->focus_path ||
           settings->hide || settings->ranks;
}

static bool is_uneven(const struct table *table, const struct row *row)
{
    const char *share = table->is_tree ? "total_pct" : "self_pct";
    return cell_number(row, table_column(table, "imb_pct")) >= NOTABLE_IMBALANCE &&
           cell_number(row, table_column(table, share)) >= NOTABLE_SHARE;
}

static struct hint hint_for_function(const struct explorer *explorer, const struct table *table,
                                     const struct row *row)
{
    const struct function *function = &run_profile(&explorer->run)->functions.items[row->function];
    bool is_library = !function_is(function, KIND_USER) && !function_is(function, KIND_ON_GPU);
    if (is_library && explorer_has(explorer, VIEW_CALLERS) && explorer->run.evidence.lines)
        return (struct hint){"source", "call sites"};
    if (is_library && explorer_has(explorer, VIEW_CALLERS) && !table->is_tree)
        return (struct hint){"callers", "who calls it"};
    if (is_uneven(table, row) && explorer->run.evidence.function_ranks)
        return (struct hint){"ranks", "where it is slow"};
    return no_hint;
}

struct hint hint_for_screen(const struct explorer *explorer)
{
    const struct pane *pane = &explorer->panes[explorer->state.focus];
    const struct view_descriptor *view = view_descriptor(pane->view);
    const struct table *table = pane_table(explorer, pane);
    const struct row *row = pane_row(explorer, pane);
    const struct query *query = &pane->content.query;
    if (!table && view->baselines_needed)
        return (struct hint){"baseline", "pick a baseline"};
    if (query->filter || (!row && is_narrowed(query)))
        return (struct hint){"reset", "show all"};
    if (explorer->run.profiles.count > 1 && pane->view == VIEW_FLAT)
        return (struct hint){"diff", "what changed"};
    return no_hint;
}

struct hint hint_for_row(const struct explorer *explorer)
{
    const struct pane *pane = &explorer->panes[explorer->state.focus];
    const struct table *table = pane_table(explorer, pane);
    const struct row *row = pane_row(explorer, pane);
    if (!table || !row || row->function == NO_ID ||
        view_descriptor(pane->view)->rows == ROWS_ARE_OTHER || hint_for_screen(explorer).action)
        return no_hint;
    return hint_for_function(explorer, table, row);
}
