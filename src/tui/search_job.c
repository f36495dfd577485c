/* Looking for a row on the worker: a match, the hot path, the odd ranks. */
#include "tui/explorer.h"

#include <stdlib.h>

struct search_job {
    struct job job;
    enum view view;
    const char *pattern;

    /* In the call tree, where rows may be folded away. */
    struct viewer *viewer;
    struct query query;
    enum tree_goal goal;
    path_id from;
    struct tree_position tree_position;

    /* In any other table. */
    const struct table *table;
    size_t start, step, found;
};

static void release(struct job *job)
{
    free(((struct search_job *)job)->tree_position.steps.items);
}

static void find_tree_position(struct job *job)
{
    struct search_job *search = (struct search_job *)job;
    view_find_tree_position(search->viewer, &search->query, search->goal, search->from,
                            search->pattern, &search->tree_position, &job->progress, &job->error);
}

static void say_not_found(struct explorer *explorer, const struct search_job *search)
{
    if (search->job.error.kind != ERROR_NONE)
        explorer_complain(explorer, "%s", search->job.error.message);
    else if (search->pattern)
        explorer_complain(explorer, "Nothing matches %s", search->pattern);
    else
        explorer_say(explorer, search->goal == GOAL_HOT_PATH ? "No call path has a cost"
                                                             : "All ranks are in one place");
}

static void finish_tree_position(struct explorer *explorer, struct job *job)
{
    struct search_job *search = (struct search_job *)job;
    if (!search->tree_position.steps.count) {
        say_not_found(explorer, search);
        return;
    }
    if (!search->pattern)
        state_remember(explorer);
    tree_reveal(explorer, &explorer->panes[search->view], &search->tree_position, true);
}

/* Where rows are functions only their names count, or "mpi" would match every file of a library. */
static bool row_matches(const struct table *table, const struct row *row,
                        const struct pattern *pattern)
{
    bool names_only = table->is_tree || view_descriptor(table->view)->rows == ROWS_ARE_FUNCTIONS;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        bool is_searched = names_only ? column->kind == CELL_NAME : column->use != FOR_DATA;
        const char *text = is_searched ? cell_text(row, column) : NULL;
        if (pattern_matches(pattern, text) ||
            (text && text == row->name && row_name_matches(row, pattern)))
            return true;
    }
    return false;
}

static void find_row(struct job *job)
{
    struct search_job *search = (struct search_job *)job;
    struct pattern *pattern = pattern_new(search->pattern, CASE_SMART, &job->error);
    search->found = SIZE_MAX;
    if (!pattern)
        return;
    size_t count = search->table->row_count, at = search->start;
    for (size_t tried = 0; tried < count && !job->progress.cancel; tried++, at += search->step) {
        at %= count;
        if (row_matches(search->table, table_row(search->table, at), pattern)) {
            search->found = at;
            break;
        }
    }
    pattern_free(pattern);
}

static void finish_row(struct explorer *explorer, struct job *job)
{
    const struct search_job *search = (struct search_job *)job;
    if (search->found == SIZE_MAX)
        say_not_found(explorer, search);
    else
        pane_jump_to(explorer, &explorer->panes[search->view], search->found);
}

static struct search_job *start(struct explorer *explorer, const struct pane *pane,
                                const struct job_kind *kind)
{
    struct search_job *search = xcalloc(1, sizeof *search);
    search->job.kind = kind;
    search->view = pane->view;
    explorer_start_task(explorer, &search->job);
    return search;
}

static struct search_job *start_tree_position(struct explorer *explorer, const struct pane *pane,
                                              enum tree_goal goal, path_id from)
{
    static const struct job_kind kind = {
        .run = find_tree_position, .finish = finish_tree_position, .release = release};
    struct search_job *search = start(explorer, pane, &kind);
    search->query = pane_query(explorer, pane);
    search->viewer = explorer->run.viewer;
    search->goal = goal;
    search->from = from;
    return search;
}

void search_tree_position(struct explorer *explorer, struct pane *pane, enum tree_goal goal,
                          path_id from)
{
    start_tree_position(explorer, pane, goal, from);
}

void search_match(struct explorer *explorer, struct pane *pane, int direction, bool is_new)
{
    static const struct job_kind kind = {.run = find_row, .finish = finish_row};
    const struct place *place = pane_place(explorer, pane);
    const struct table *table = pane_table(explorer, pane);
    if (pane->kind->follows_by_search) {
        enum tree_goal goal = direction > 0 ? GOAL_NEXT_MATCH : GOAL_PRIOR_MATCH;
        start_tree_position(explorer, pane, goal, is_new ? NO_PATH : place->mark.path)->pattern =
            explorer->search.pattern;
    } else if (table && table->row_count) {
        struct search_job *search = start(explorer, pane, &kind);
        search->pattern = explorer->search.pattern;
        search->table = table;
        search->step = direction > 0 ? 1 : table->row_count - 1;
        search->start = place->cursor + (is_new ? 0 : search->step);
    }
}
