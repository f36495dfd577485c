/* Taking the time line's cursor to a call, or to the rank that is waited for. */
#include "tui/panes/timeline.h"

#include "prentice/rank_set.h"

enum {
    /* A call that was gone to is zoomed to if it is narrower than this, to a third of the width. */
    LEAST_CALL_COLUMNS = 8,
    CALLS_IN_WIDTH = 3,
};

/* Brings the rank into sight: as a stack if one is open. */
static void go_to_rank(struct viewport *viewport, const struct time_picture *picture, int32_t rank)
{
    viewport_follow_rank(viewport, rank);
    if (picture->shows_stack) {
        viewport->first_rank = rank;
        viewport->end_rank = rank + 1;
    } else if (rank < viewport->first_rank || rank >= viewport->end_rank) {
        viewport->first_rank = viewport->end_rank = 0;
    }
}

static bool is_rank_selected(const struct explorer *explorer, int32_t rank)
{
    const char *list = explorer->state.query.settings.ranks;
    struct rank_set selected = {0};
    bool is_selected = !list || !rank_set_parse(&selected, list) || rank_set_has(&selected, rank);
    rank_set_free(&selected);
    return is_selected;
}

void timeline_go_to_awaited_rank(struct explorer *explorer, const struct time_picture *picture)
{
    int32_t rank = picture->focus.awaited_rank;
    if (!has_waits(explorer)) {
        explorer_say(explorer, "This report does not say who waits for whom");
    } else if (rank == NO_RANK) {
        explorer_say(explorer, "The call under the cursor waits for no other rank");
    } else if (!is_rank_selected(explorer, rank)) {
        explorer_say(explorer, "Rank %d is not among the selected ranks", rank);
    } else {
        state_remember(explorer);
        go_to_rank(viewport_of(explorer), picture, rank);
        viewport_go_to_time(viewport_of(explorer), picture, picture->focus.wait_time);
    }
}

struct call_job {
    struct job job;
    struct viewer *viewer;
    struct query query;
    struct wanted_call wanted;
    struct found_call found;
};

static void find_call(struct job *job)
{
    struct call_job *search = (struct call_job *)job;
    view_find_call(search->viewer, &search->query, &search->wanted, &search->found, &job->progress,
                   &job->error);
}

static void go_to_call(struct explorer *explorer, const struct time_picture *picture,
                       const struct call_job *search)
{
    struct viewport *viewport = viewport_of(explorer);
    const struct found_call *call = &search->found;
    if (search->wanted.goal == CALL_LONGEST)
        state_remember(explorer);
    go_to_rank(viewport, picture, call->rank);
    viewport->follows = FOLLOWS_CALL;
    viewport->followed_path = call->path;
    viewport->track = call->track;
    viewport_go_to_time(viewport, picture, call->span.from);
    double length = (double)(call->span.to - call->span.from);
    double columns = length / shown_length(picture) * (double)picture->slice_count;
    if (search->wanted.goal == CALL_LONGEST && columns < LEAST_CALL_COLUMNS)
        viewport_zoom(viewport, picture, length * CALLS_IN_WIDTH, 1.0 / CALLS_IN_WIDTH);
}

static void finish_finding_call(struct explorer *explorer, struct job *job)
{
    static const char *const which[] = {
        [CALL_FIRST] = "later ", [CALL_LAST] = "earlier ", [CALL_LONGEST] = ""};
    const struct call_job *search = (struct call_job *)job;
    const struct wanted_call *wanted = &search->wanted;
    const char *name = search->query.selection.function;
    if (job->error.kind != ERROR_NONE)
        explorer_complain(explorer, "%s", job->error.message);
    else if (search->found.path != NO_PATH)
        go_to_call(explorer, picture_of(&explorer->panes[search->query.view]), search);
    else if (wanted->first_rank == wanted->last_rank)
        explorer_say(explorer, "Rank %d has no %scall of %s", wanted->first_rank,
                     which[wanted->goal], name);
    else
        explorer_say(explorer, "These ranks have no call of %s", name);
}

/* The next and the prior call are on the cursor's rank, and the longest on any rank that shows. */
void timeline_search_call(struct explorer *explorer, struct pane *pane, enum call_goal goal)
{
    static const struct job_kind kind = {.run = find_call, .finish = finish_finding_call};
    const struct time_picture *picture = picture_of(pane);
    const struct viewport *viewport = viewport_of(explorer);
    struct selection selection = explorer->state.query.selection;
    if (!selection.function)
        selection = state_selection_of(explorer, pane_row(explorer, pane));
    struct wanted_call wanted = {goal, picture->window, picture->focus.rank, picture->focus.rank};
    if (!selection.function) {
        explorer_say(explorer, "Select a function first, in the flat profile or a stack");
        return;
    }
    if (goal == CALL_LONGEST || picture->focus.rank == NO_RANK) {
        wanted.first_rank = viewport->first_rank;
        wanted.last_rank = (viewport->end_rank ? viewport->end_rank : INT32_MAX) - 1;
    }
    bool is_on_call = viewport->follows == FOLLOWS_CALL && picture->focus.path != NO_PATH;
    nanoseconds time =
        is_on_call ? picture->focus.call_start : picture->edges[picture->focus.slice];
    if (goal == CALL_FIRST)
        wanted.span.from = time + is_on_call;
    else if (goal == CALL_LAST)
        wanted.span.to = time;
    struct call_job *search = xcalloc(1, sizeof *search);
    search->job.kind = &kind;
    search->viewer = explorer->run.viewer;
    search->query = pane->content.query;
    search->query.selection = selection;
    search->wanted = wanted;
    explorer_start_task(explorer, &search->job);
}
