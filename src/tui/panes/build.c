/* Filling stale panes: with a table that they showed before, or else on the worker, the focused one
 * first. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

/* Of the tables that no pane shows. Each step of a cursor replaces the linked pane's table. */
enum { MOST_EARLIER_TABLES = 256, MOST_EARLIER_BYTES = 64 << 20 };

struct fill_job {
    struct job job;
    struct viewer *viewer;
    struct content content; /* its query is the job's */
    int width;              /* of the layout */
    bool ascii, short_names;
    struct tree_position tree_position;
};

static void release(struct job *job)
{
    struct fill_job *fill = (struct fill_job *)job;
    content_free(&fill->content);
    free(fill->tree_position.steps.items);
}

static void build(struct job *job)
{
    struct fill_job *fill = (struct fill_job *)job;
    struct content *content = &fill->content;
    content->table = view_build(fill->viewer, &content->query, &job->progress, &job->error);
    if (!content->table)
        content->failure = xstrdup(job->error.message);
    if (!content->table || job->progress.cancel)
        return;
    const struct pane_kind *kind = pane_kind_of(content->query.view);
    if (kind->prepare)
        content->picture = kind->prepare(content->table);
    if (!kind->has_no_list)
        content_lay_out(content, content->table, fill->width, fill->ascii, fill->short_names);
}

static struct content take_earlier(struct explorer *explorer, size_t index)
{
    struct content *earlier = explorer->earlier.items, taken = earlier[index];
    memmove(earlier + index, earlier + index + 1,
            (--explorer->earlier.count - index) * sizeof *earlier);
    return taken;
}

/* A failure is not kept: its cause may pass. */
static void replace_content(struct explorer *explorer, struct pane *pane, struct content content)
{
    if (pane->content.table)
        vec_push(&explorer->earlier, pane->content);
    else
        content_free(&pane->content);
    pane->content = content;
}

void pane_recall(struct explorer *explorer, struct pane *pane)
{
    if (pane_is_fresh(explorer, pane))
        return;
    struct query query = pane_query(explorer, pane);
    for (size_t i = explorer->earlier.count; i-- > 0;)
        if (query_same_table(&query, &explorer->earlier.items[i].query)) {
            replace_content(explorer, pane, take_earlier(explorer, i));
            return;
        }
}

/* Keeps the latest that fit. An export or a search may be using any table, so this is only for the
 * moment when the worker has finished. */
static void forget_oldest_tables(struct explorer *explorer)
{
    size_t kept = 0, kept_bytes = 0;
    for (size_t i = explorer->earlier.count; i-- > 0;) {
        size_t bytes = 0;
        for (const struct table *part = explorer->earlier.items[i].table; part; part = part->next)
            bytes += part->row_capacity * part->row_size;
        if (kept < MOST_EARLIER_TABLES && kept_bytes + bytes <= MOST_EARLIER_BYTES) {
            kept++;
            kept_bytes += bytes;
        } else {
            struct content forgotten = take_earlier(explorer, i);
            content_free(&forgotten);
        }
    }
}

void panes_empty(struct explorer *explorer)
{
    for (size_t i = 0; i < VIEW_COUNT; i++)
        content_free(&explorer->panes[i].content);
    while (explorer->earlier.count)
        content_free(&explorer->earlier.items[--explorer->earlier.count]);
}

static void finish_build(struct explorer *explorer, struct job *job)
{
    struct fill_job *fill = (struct fill_job *)job;
    struct pane *pane = &explorer->panes[fill->content.query.view];
    replace_content(explorer, pane, fill->content);
    fill->content = (struct content){0};
    forget_oldest_tables(explorer);
}

/* A failure leaves the tree position empty; building the table then says why. */
static void find_selection(struct job *job)
{
    struct fill_job *fill = (struct fill_job *)job;
    const struct selection *selection = &fill->content.query.selection;
    if (selection->function || selection->path != NO_PATH)
        view_find_tree_position(fill->viewer, &fill->content.query, GOAL_FUNCTION, NO_PATH, NULL,
                                &fill->tree_position, &job->progress, &job->error);
}

static void finish_finding(struct explorer *explorer, struct job *job)
{
    struct fill_job *fill = (struct fill_job *)job;
    struct pane *pane = &explorer->panes[fill->content.query.view];
    struct place *place = pane_place(explorer, pane);
    place->behind = false;
    place->lost = fill->tree_position.steps.count == 0;
    if (!place->lost)
        tree_reveal(explorer, pane, &fill->tree_position, false);
}

static const struct job_kind building = {.run = build, .finish = finish_build, .release = release};
static const struct job_kind finding = {
    .run = find_selection, .finish = finish_finding, .release = release};

bool job_fills_pane(const struct job *job)
{
    return job->kind == &building || job->kind == &finding;
}

static bool needs_tree_position(const struct explorer *explorer, const struct pane *pane)
{
    return pane->kind->follows_by_search && explorer->state.places[pane->view].behind;
}

static bool needs_work(const struct explorer *explorer, enum view view)
{
    const struct pane *pane = &explorer->panes[view];
    return needs_tree_position(explorer, pane) || !pane_is_fresh(explorer, pane);
}

static enum view neediest_view(const struct explorer *explorer)
{
    const struct layout *layout = &explorer->layout;
    if (needs_work(explorer, explorer->state.focus))
        return explorer->state.focus;
    for (size_t i = 0; i < layout->shown_count; i++)
        if (needs_work(explorer, layout->shown[i]))
            return layout->shown[i];
    enum view findings = findings_pane_of(explorer)->view;
    return layout->finding_y >= 0 && needs_work(explorer, findings) ? findings : NO_VIEW;
}

void panes_fill(struct explorer *explorer)
{
    enum view view = neediest_view(explorer);
    if (view == NO_VIEW) {
        worker_cancel(&explorer->worker);
        return;
    }
    const struct pane *pane = &explorer->panes[view];
    const struct job_kind *kind = needs_tree_position(explorer, pane) ? &finding : &building;
    struct query query = pane_query(explorer, pane);
    if (kind == &finding)
        query.selection = explorer->state.query.selection;
    const struct job *running = explorer->worker.job;
    if (running) {
        if (running->kind != kind ||
            !query_same_table(&query, &((const struct fill_job *)running)->content.query))
            worker_cancel(&explorer->worker);
        return;
    }
    struct fill_job *fill = xcalloc(1, sizeof *fill);
    fill->job.kind = kind;
    fill->viewer = explorer->run.viewer;
    fill->content.query = query;
    fill->width = pane_layout_width(pane);
    fill->ascii = explorer->ascii;
    fill->short_names = explorer->state.query.short_names;
    worker_start(&explorer->worker, &fill->job);
}
