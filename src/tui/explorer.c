#include "tui/explorer.h"

#include "tui/terminal/terminal.h"

#include <stdarg.h>
#include <stdlib.h>

const char *explorer_keep(struct explorer *explorer, const char *text)
{
    return strings_intern(&explorer->strings, text);
}

const char *const *explorer_keep_list(struct explorer *explorer, const char *const *list,
                                      size_t count)
{
    const char **kept = arena_alloc(&explorer->arena, count * sizeof *kept);
    for (size_t i = 0; i < count; i++)
        kept[i] = explorer_keep(explorer, list[i]);
    return kept;
}

PRINTF_LIKE(3, 0)
static void set_message(struct explorer *explorer, enum role role, const char *format, va_list list)
{
    char *text;
    if (vasprintf(&text, format, list) < 0)
        memory_exhausted();
    explorer->message = explorer_keep(explorer, text);
    explorer->message_role = role;
    free(text);
}

void explorer_say(struct explorer *explorer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(explorer, ROLE_TITLE, format, arguments);
    va_end(arguments);
}

void explorer_complain(struct explorer *explorer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(explorer, ROLE_ERROR, format, arguments);
    va_end(arguments);
}

const char *explorer_key(struct explorer *explorer, const char *action)
{
    struct buffer name = {0};
    keymap_add_keys(&explorer->keymap, action, 1, &name);
    const char *kept = explorer_keep(explorer, name.length ? name.data : action);
    free(name.data);
    return kept;
}

struct pane *explorer_focus(struct explorer *explorer)
{
    return &explorer->panes[explorer->state.focus];
}

bool explorer_has(const struct explorer *explorer, enum view view)
{
    return explorer->run.filled_views & 1U << view;
}

static struct evidence evidence_for(const struct profile *profile, const char *metric)
{
    uint32_t id = metric ? profile_find_metric(profile, metric) : NO_ID;
    return evidence_of(profile, id == NO_ID ? profile->main_metric : id);
}

/* The answer may take a pass over the functions, so it is kept until the metric changes. */
static void find_filled_views(struct run *run, const char *metric)
{
    if (run->filled_views && same_text(run->filled_metric, metric))
        return;
    run->filled_metric = metric;
    run->filled_views = 0;
    run->evidence = evidence_for(run_profile(run), metric);
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        if (run->profiles.count > view_descriptor(view)->baselines_needed &&
            view_is_filled(run_profile(run), metric, view))
            run->filled_views |= 1U << view;
    }
}

void explorer_cancel_task(struct explorer *explorer)
{
    job_free(explorer->task);
    explorer->task = NULL;
    worker_cancel(&explorer->worker);
}

void explorer_start_task(struct explorer *explorer, struct job *job)
{
    explorer_cancel_task(explorer);
    explorer->task = job;
}

const struct job *explorer_task(const struct explorer *explorer)
{
    const struct job *running = explorer->worker.job;
    if (explorer->task || !running)
        return explorer->task;
    return running->progress.cancel || job_fills_pane(running) ? NULL : running;
}

void explorer_settle(struct explorer *explorer)
{
    palette_drop_listing(explorer);
    if (run_profile(&explorer->run))
        find_filled_views(&explorer->run, explorer->state.query.settings.metric);
    layout_arrange(explorer);
    if (!run_profile(&explorer->run))
        return;
    run_load_wanted_times(explorer);
    struct pane *focus = explorer_focus(explorer);
    pane_settle(explorer, focus);
    for (size_t i = 0; i < explorer->layout.shown_count; i++)
        if (explorer->layout.shown[i] != focus->view)
            pane_settle(explorer, &explorer->panes[explorer->layout.shown[i]]);
    pane_recall(explorer, &explorer->panes[findings_pane_of(explorer)->view]);
}

bool explorer_is_ready(struct explorer *explorer)
{
    if (explorer_task(explorer))
        return false;
    const struct pane *focus = explorer_focus(explorer);
    return !run_profile(&explorer->run) ||
           (pane_is_fresh(explorer, focus) && !pane_place(explorer, focus)->behind);
}

void explorer_run_action(struct explorer *explorer, const struct action *action)
{
    bool needs_run = action->run != explorer_quit && action->run != explorer_redraw &&
                     action->run != page_help && action->run != run_pick;
    if (needs_run && !run_profile(&explorer->run))
        return;
    if (action->run_with) {
        action->run_with(explorer, action->argument);
        return;
    }
    action->run(explorer);
    explorer->dialog.opened_by = action;
}

void explorer_key_press(struct explorer *explorer, struct press press)
{
    const struct action *action = keymap_action(&explorer->keymap, press.key);
    explorer->message = NULL;
    if (explorer->prompt.label) {
        if (press.key == CONTROL('L'))
            explorer_redraw(explorer);
        else if (!key_is_mouse(press.key))
            dialog_prompt_key(explorer, press.key);
    } else if (pane_takes_key(explorer, press.key)) {
        explorer_focus(explorer)->kind->type_key(explorer, explorer_focus(explorer), press.key);
    } else if (!explorer->popup.title || !dialog_popup_key(explorer, press, action)) {
        popup_close(&explorer->popup);
        if (action)
            explorer_run_action(explorer, action);
        else if (key_is_mouse(press.key) && run_profile(&explorer->run))
            mouse_press(explorer, press);
    }
    if (!run_profile(&explorer->run) && !explorer_task(explorer) && !explorer->popup.title)
        run_pick(explorer);
    explorer_settle(explorer);
}

void explorer_quit(struct explorer *explorer)
{
    explorer->done = true;
}

void explorer_redraw(struct explorer *explorer)
{
    (void)explorer;
    terminal_forget_screen();
}
