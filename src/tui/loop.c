/* The main loop: sleep until something happens, handle all waiting keys, then draw once. */
#include "tui/explorer.h"
#include "tui/terminal/terminal.h"

#include <stdlib.h>
#include <time.h>

/* In milliseconds. */
enum {
    GRACE = 25,       /* a draw waits this long for tables, so that quick ones cost one draw */
    FIRST_GRACE = 60, /* likewise for the first screen */
    PROGRESS_PERIOD = 100,
    PATIENCE = 300, /* keys that have waited this long give way to one that needs no rows */
};

struct loop {
    struct explorer *explorer;
    /* Keys act on the rows that they would have met had the user waited, so they queue here while
     * the focused pane is being filled. */
    VEC(struct press) held;
    size_t next_held;
    int64_t held_since;
    int64_t draw_by; /* -1 if the screen is up to date */
    bool has_drawn;
    bool shows_waiting; /* the user has seen that the explorer is at work */
};

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void request_draw(struct loop *loop)
{
    int64_t deadline = now() + (loop->has_drawn ? GRACE : FIRST_GRACE);
    if (loop->draw_by < 0 || deadline < loop->draw_by)
        loop->draw_by = deadline;
}

static void deliver(struct loop *loop, struct press press)
{
    explorer_key_press(loop->explorer, press);
    panes_resume(loop->explorer);
    request_draw(loop);
}

static bool can_deliver(struct explorer *explorer, struct press press)
{
    if ((explorer->prompt.label && press.key != PRESS_ENTER) || pane_takes_key(explorer, press.key))
        return true;
    /* What the palette runs may need rows, as may its list of functions. */
    if (explorer->popup.is_menu)
        return !palette_is_open(explorer) ||
               (press.key != PRESS_ENTER && press.key != PRESS_CLICK) ||
               explorer_is_ready(explorer);
    const struct action *action = keymap_action(&explorer->keymap, press.key);
    if (explorer->popup.title && action &&
        (action->run_with == pane_act || action->run == state_back))
        return true;
    return explorer_is_ready(explorer);
}

static void drop_held_keys(struct loop *loop)
{
    loop->held.count = loop->next_held = 0;
}

static void deliver_held_keys(struct loop *loop)
{
    for (; loop->next_held < loop->held.count; loop->next_held++) {
        struct press press = loop->held.items[loop->next_held];
        if (loop->explorer->done || !can_deliver(loop->explorer, press))
            return;
        loop->shows_waiting = false;
        loop->held_since = now();
        deliver(loop, press);
    }
    drop_held_keys(loop);
}

/* Whether a key need not wait for the work that the user is watching. */
static bool may_overtake(const struct loop *loop, struct press press)
{
    const struct explorer *explorer = loop->explorer;
    const struct action *action = keymap_action(&explorer->keymap, press.key);
    if (!loop->shows_waiting || !action || !action->at_once || explorer->prompt.label ||
        explorer->popup.is_menu || pane_takes_key(explorer, press.key))
        return false;
    if (loop->held.count && now() - loop->held_since < PATIENCE)
        return false;
    const struct job *task = explorer_task(explorer);
    if (task && task->kind->is_precious)
        return false;
    return run_profile(&explorer->run) || action->run == explorer_quit;
}

static void read_keys(struct loop *loop)
{
    for (struct press press; !loop->explorer->done && terminal_read(&press);) {
        if (may_overtake(loop, press)) {
            drop_held_keys(loop);
            deliver(loop, press);
            loop->shows_waiting = false;
            continue;
        }
        if (!loop->held.count)
            loop->held_since = now();
        vec_push(&loop->held, press);
        deliver_held_keys(loop);
    }
}

/* Ctrl-C ends the innermost thing: a prompt or menu, a load or export, the step that a pane is
 * working on, else the program. */
static void interrupt(struct loop *loop)
{
    struct explorer *explorer = loop->explorer;
    drop_held_keys(loop);
    if (!run_profile(&explorer->run)) {
        fail_cancelled(&explorer->ending);
        explorer->done = true;
    } else if (explorer->prompt.label) {
        deliver(loop, (struct press){.key = PRESS_ESCAPE});
    } else if (explorer->popup.title) {
        popup_close(&explorer->popup);
    } else if (explorer_task(explorer)) {
        explorer_say(explorer, explorer_task(explorer)->kind->is_precious
                                   ? "No longer waiting for the export"
                                   : "Cancelled");
        explorer_cancel_task(explorer);
    } else if (!explorer_is_ready(explorer) && explorer->history.count) {
        state_back(explorer);
        explorer_say(explorer, "Cancelled that step");
    } else if (!panes_cancel(explorer)) {
        explorer->done = true;
    }
}

static void finish_job(struct explorer *explorer)
{
    struct job *job = worker_collect(&explorer->worker);
    if (!job->progress.cancel)
        job->kind->finish(explorer, job);
    job_free(job);
}

/* False once there is nothing left to do. */
static bool keep_worker_busy(struct explorer *explorer)
{
    if (explorer->task && !explorer->worker.job) {
        worker_start(&explorer->worker, explorer->task);
        explorer->task = NULL;
    }
    if (!explorer_task(explorer) && run_profile(&explorer->run))
        panes_fill(explorer);
    return explorer->worker.job != NULL;
}

static void draw_if_due(struct loop *loop, bool busy)
{
    if (loop->draw_by < 0 || (busy && now() < loop->draw_by))
        return;
    screen_draw(loop->explorer);
    const struct progress *progress;
    loop->draw_by = run_loading(loop->explorer, &progress) ? now() + PROGRESS_PERIOD : -1;
    loop->has_drawn = true;
    loop->shows_waiting = !explorer_is_ready(loop->explorer);
}

static void handle(struct loop *loop, unsigned events)
{
    struct explorer *explorer = loop->explorer;
    if (events & EVENT_LEAVE) {
        explorer->done = true;
        return;
    }
    if (events & EVENT_INTERRUPT)
        interrupt(loop);
    if (events & EVENT_OTHER)
        finish_job(explorer);
    if (events & ~(unsigned)EVENT_KEYS) {
        explorer_settle(explorer);
        request_draw(loop);
    }
    deliver_held_keys(loop);
    if (events & EVENT_KEYS)
        read_keys(loop);
}

static void run_loop(struct explorer *explorer)
{
    struct loop loop = {.explorer = explorer, .draw_by = -1};
    explorer_settle(explorer);
    request_draw(&loop);
    while (!explorer->done) {
        draw_if_due(&loop, keep_worker_busy(explorer));
        int timeout = loop.draw_by < 0 ? -1 : larger(0, (int)(loop.draw_by - now()));
        handle(&loop, terminal_wait(explorer->terminal, explorer->worker.done[0], timeout));
    }
    free(loop.held.items);
}

static void note_config_fault(struct explorer *explorer, const struct error *error)
{
    const char *earlier = explorer->message;
    vec_push(&explorer->config_faults, explorer_keep(explorer, error->message));
    explorer_complain(explorer, "%s%s%s. Using the defaults.", earlier ? earlier : "",
                      earlier ? " " : "", error->message);
}

static void configure(struct explorer *explorer)
{
    struct theme theme;
    struct error theme_error = {0}, keys_error = {0};
    if (!theme_load(&theme, explorer->options->theme, terminal_colour_count(), &theme_error))
        note_config_fault(explorer, &theme_error);
    terminal_set_theme(explorer->terminal, &theme);
    keymap_init(&explorer->keymap);
    if (!keymap_load(&explorer->keymap, &keys_error))
        note_config_fault(explorer, &keys_error);
    explorer->ascii = explorer->options->ascii || !terminal_is_utf8(explorer->terminal);
}

static void explorer_free(struct explorer *explorer)
{
    job_free(explorer->task);
    panes_empty(explorer);
    run_free(&explorer->run);
    if (explorer->catalog)
        catalog_free(explorer->catalog);
    keymap_free(&explorer->keymap);
    popup_close(&explorer->popup);
    search_free(&explorer->search);
    free(explorer->prompt.text.data);
    free(explorer->earlier.items);
    free(explorer->history.items);
    free(explorer->config_faults.items);
    strings_free(&explorer->strings);
    arena_free(&explorer->arena);
    free(explorer);
}

bool tui_run(const struct tui_options *options, struct error *error)
{
    struct explorer *explorer = xcalloc(1, sizeof *explorer);
    explorer->options = options;
    if (!worker_init(&explorer->worker, error)) {
        free(explorer);
        return false;
    }
    explorer->terminal = terminal_open(options->mouse, &explorer->ending);
    if (explorer->terminal) {
        configure(explorer);
        panes_init(explorer);
        run_start(explorer);
        run_loop(explorer);
    }
    bool worker_ended = worker_close(&explorer->worker);
    if (explorer->terminal)
        terminal_close(explorer->terminal);
    *error = explorer->ending;
    if (worker_ended)
        explorer_free(explorer);
    return error->kind == ERROR_NONE;
}
