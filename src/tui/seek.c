/* Looking for a row on the worker: a match, the hot path, the odd ranks. */
#include "tui/explorer.h"

#include <stdlib.h>

struct seek_job {
    struct job job;
    enum view view;
    const char *pattern;

    /* In the call tree, where rows may be folded away. */
    struct viewer *viewer;
    struct query query;
    enum trail_goal goal;
    path_id from;
    struct trail trail;

    /* In any other table. */
    const struct table *table;
    size_t start, step, found;
};

static void release(struct job *job)
{
    free(((struct seek_job *)job)->trail.steps.items);
}

static void find_trail(struct job *job)
{
    struct seek_job *seek = (struct seek_job *)job;
    view_find_trail(seek->viewer, &seek->query, seek->goal, seek->from, seek->pattern, &seek->trail,
                    &job->progress, &job->error);
}

static void say_not_found(struct explorer *explorer, const struct seek_job *seek)
{
    if (seek->job.error.kind != ERROR_NONE)
        explorer_complain(explorer, "%s", seek->job.error.message);
    else if (seek->pattern)
        explorer_complain(explorer, "Nothing matches %s", seek->pattern);
    else
        explorer_say(explorer, seek->goal == TRAIL_HOT_PATH ? "No call path has a cost"
                                                            : "All ranks are in one place");
}

static void finish_trail(struct explorer *explorer, struct job *job)
{
    struct seek_job *seek = (struct seek_job *)job;
    if (!seek->trail.steps.count) {
        say_not_found(explorer, seek);
        return;
    }
    if (!seek->pattern)
        state_remember(explorer);
    tree_reveal(explorer, &explorer->panes[seek->view], &seek->trail, true);
}

/* Where rows are functions only their names count, or "mpi" would match every file of a library. */
static bool row_matches(const struct table *table, const struct row *row, const regex_t *pattern)
{
    bool names_only = table->is_tree || table->view == VIEW_FLAT || table->view == VIEW_DIFF;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        bool is_searched = names_only ? column->kind == CELL_NAME : column->use != FOR_DATA;
        const char *text = is_searched ? cell_text(row, column) : NULL;
        if (text && regexec(pattern, text, 0, NULL, 0) == 0)
            return true;
    }
    return false;
}

static void find_row(struct job *job)
{
    struct seek_job *seek = (struct seek_job *)job;
    regex_t pattern;
    seek->found = SIZE_MAX;
    if (!pattern_compile(&pattern, seek->pattern, &job->error))
        return;
    size_t count = seek->table->row_count, at = seek->start;
    for (size_t tried = 0; tried < count && !job->progress.cancel; tried++, at += seek->step) {
        at %= count;
        if (row_matches(seek->table, table_row(seek->table, at), &pattern)) {
            seek->found = at;
            break;
        }
    }
    regfree(&pattern);
}

static void finish_row(struct explorer *explorer, struct job *job)
{
    const struct seek_job *seek = (struct seek_job *)job;
    if (seek->found == SIZE_MAX)
        say_not_found(explorer, seek);
    else
        pane_jump_to(explorer, &explorer->panes[seek->view], seek->found);
}

static struct seek_job *start(struct explorer *explorer, const struct pane *pane,
                              const struct job_kind *kind)
{
    struct seek_job *seek = xcalloc(1, sizeof *seek);
    seek->job.kind = kind;
    seek->view = pane->view;
    explorer_start_task(explorer, &seek->job);
    return seek;
}

static struct seek_job *start_trail(struct explorer *explorer, const struct pane *pane,
                                    enum trail_goal goal, path_id from)
{
    static const struct job_kind kind = {
        .run = find_trail, .finish = finish_trail, .release = release};
    struct seek_job *seek = start(explorer, pane, &kind);
    seek->query = pane_query(explorer, pane);
    seek->viewer = explorer->run.viewer;
    seek->goal = goal;
    seek->from = from;
    return seek;
}

void seek_trail(struct explorer *explorer, struct pane *pane, enum trail_goal goal, path_id from)
{
    start_trail(explorer, pane, goal, from);
}

void seek_match(struct explorer *explorer, struct pane *pane, int direction, bool is_new)
{
    static const struct job_kind kind = {.run = find_row, .finish = finish_row};
    const struct place *place = pane_place(explorer, pane);
    const struct table *table = pane_table(explorer, pane);
    if (pane->kind->follows_by_trail) {
        enum trail_goal goal = direction > 0 ? TRAIL_NEXT_MATCH : TRAIL_PRIOR_MATCH;
        start_trail(explorer, pane, goal, is_new ? NO_PATH : place->mark.path)->pattern =
            explorer->search.pattern;
    } else if (table && table->row_count) {
        struct seek_job *seek = start(explorer, pane, &kind);
        seek->pattern = explorer->search.pattern;
        seek->table = table;
        seek->step = direction > 0 ? 1 : table->row_count - 1;
        seek->start = place->cursor + (is_new ? 0 : seek->step);
    }
}
