#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum load_aim {
    LOAD_BEST,      /* the first run that can be read */
    LOAD_PICKED,    /* the run at `run.index`, and no other */
    LOAD_AGAIN,     /* the run that is open */
    LOAD_BASELINES, /* only those, for the run that is open */
    LOAD_TIMES,     /* the same or its trace, with more of its times */
};

/* It owns copies of its paths, as it may outlive the caller's when a read cannot be stopped. */
struct load_job {
    struct job job;
    const char *label;
    struct load_request request;
    struct profile *open_profile; /* for LOAD_BASELINES: the explorer's, which keeps owning it */
    struct catalog *catalog;
    bool owns_catalog;
    enum load_aim aim;
    struct run_summary wanted; /* as the explorer's catalog lists it, */
    size_t listed_at;          /* and where; the job may change `run.index` */
    struct run run;
};

void run_free(struct run *run)
{
    if (run->viewer)
        viewer_free(run->viewer);
    for (size_t i = 0; i < run->profiles.count; i++)
        profile_free(run->profiles.items[i]);
    free(run->profiles.items);
    *run = (struct run){0};
}

static void release(struct job *job)
{
    struct load_job *load = (struct load_job *)job;
    if (load->open_profile && load->run.profiles.count)
        load->run.profiles.items[0] = NULL;
    run_free(&load->run);
    if (load->owns_catalog)
        catalog_free(load->catalog);
}

static void scan(struct job *job)
{
    struct load_job *load = (struct load_job *)job;
    load->catalog = catalog_scan(&load->request, &job->progress, &job->error);
    load->owns_catalog = load->catalog != NULL;
}

static bool add_profile(struct run *run, struct profile *profile)
{
    if (profile)
        vec_push(&run->profiles, profile);
    return profile != NULL;
}

static struct profile *load_wanted(struct load_job *load)
{
    struct job *job = &load->job;
    size_t *index = &load->run.index;
    if (load->aim == LOAD_BASELINES)
        return load->open_profile;
    if (load->catalog)
        catalog_want_times(load->catalog, load->request.times);
    if (load->aim == LOAD_TIMES)
        *index = catalog_trace_of(load->catalog, *index);
    if (load->aim == LOAD_BEST)
        return catalog_load_best(load->catalog, index, &job->progress, &job->error);
    if (load->catalog)
        return catalog_load(load->catalog, *index, &job->progress, &job->error);
    scan(job);
    if (!load->catalog)
        return NULL;
    return catalog_load_again(load->catalog, &load->wanted, index, &job->progress, &job->error);
}

static bool load_series(struct load_job *load)
{
    struct job *job = &load->job;
    return catalog_load_series(load->catalog, load->run.index, &load->run.profiles, &job->progress,
                               &job->error);
}

static void load_run(struct job *job)
{
    struct load_job *load = (struct load_job *)job;
    struct run *run = &load->run;
    if (run->baselines.are_series ? !load_series(load) : !add_profile(run, load_wanted(load)))
        return;
    for (size_t i = 0; i < run->baselines.count; i++) {
        struct load_request request = load->request;
        request.paths = run->baselines.items[i].paths;
        request.path_count = run->baselines.items[i].path_count;
        request.format = run->baselines.items[i].format;
        if (!add_profile(run, load_profile(&request, &job->progress, &job->error)))
            return;
    }
    const struct profile *const *profiles = (const struct profile *const *)run->profiles.items;
    struct viewer *viewer = viewer_new(profiles[0], profiles + 1, run->profiles.count - 1);
    run->finds_sources = view_finds_sources(viewer, &run->opening);
    if (view_open_for_people(viewer, &run->opening, &job->progress, &job->error))
        run->viewer = viewer;
    else
        viewer_free(viewer);
}

static void take_catalog(struct explorer *explorer, struct load_job *load)
{
    if (!load->owns_catalog)
        return;
    if (explorer->catalog)
        catalog_free(explorer->catalog);
    explorer->catalog = load->catalog;
    load->owns_catalog = false;
}

static void report_failure(struct explorer *explorer, const struct error *error)
{
    bool has_run = run_profile(&explorer->run) != NULL;
    if (!has_run && (!explorer->catalog || catalog_count(explorer->catalog) == 1)) {
        explorer->ending = *error;
        explorer->done = true;
        return;
    }
    explorer_complain(explorer, "%s", error->message);
    if (!has_run && !explorer->popup.title)
        run_pick(explorer);
}

/* Functions are numbered anew by each load; their names and the ids of paths last. */
static void forget_function_ids(struct state *state)
{
    state->query.selection.function_id = NO_ID;
    for (size_t i = 0; i < VIEW_COUNT; i++)
        state->places[i].mark.function = NO_ID;
}

/* A trace's call paths lack the root that its profile has, and it has other metrics. */
static void forget_what_the_trace_lacks(struct state *state, const struct profile *trace)
{
    struct analysis_settings *settings = &state->query.settings;
    settings->focus_path = state->query.selection.path = state->flame.zoom = NO_PATH;
    if (settings->metric && !is_traced_wait(settings->metric) &&
        profile_find_metric(trace, settings->metric) == NO_ID)
        settings->metric = NULL;
    for (size_t i = 0; i < VIEW_COUNT; i++)
        state->places[i].behind = true;
}

static void carry_over(struct state *state, const struct profile *profile, bool turned_to_trace)
{
    forget_function_ids(state);
    if (turned_to_trace)
        forget_what_the_trace_lacks(state, profile);
}

static struct load_job *start_load(struct explorer *explorer, size_t index, enum load_aim aim);

static void finish_load(struct explorer *explorer, struct job *job)
{
    struct load_job *load = (struct load_job *)job;
    if (!load->run.viewer) {
        report_failure(explorer, &job->error);
        return;
    }
    if (load->aim == LOAD_BEST && load->run.index != 0 && explorer->run.best_was_picked) {
        start_load(explorer, 0, LOAD_PICKED); /* to say why it cannot be read */
        return;
    }
    take_catalog(explorer, load);
    catalog_update_list(explorer->catalog);
    panes_empty(explorer);
    if (load->aim == LOAD_BASELINES)
        explorer->run.profiles.items[0] = NULL; /* it moves to the new run */
    run_free(&explorer->run);
    explorer->run = load->run;
    load->run = (struct run){0};
    if (load->aim == LOAD_BASELINES) {
        open_comparison(explorer);
        return;
    }
    if (load->aim != LOAD_AGAIN && load->aim != LOAD_TIMES) {
        state_start(explorer);
        return;
    }
    const struct profile *profile = run_profile(&explorer->run);
    bool turned = load->aim == LOAD_TIMES && explorer->run.index != load->listed_at;
    carry_over(&explorer->state, profile, turned);
    for (size_t i = 0; i < explorer->history.count; i++)
        carry_over(&explorer->history.items[i], profile, turned);
    if (turned)
        explorer_say(explorer, "Turned to the trace; %s leads back to the profile",
                     explorer_key(explorer, "pick"));
    if (load->aim == LOAD_AGAIN)
        explorer_say(explorer, "Reloaded %s", load->label);
}

static struct load_job *new_job(struct explorer *explorer, const struct job_kind *kind)
{
    static const char *const here[] = {"."};
    const struct tui_options *options = explorer->options;
    struct load_job *load = xcalloc(1, sizeof *load);
    load->job.kind = kind;
    load->run.opening = options->query;
    load->request = options->run;
    load->request.has_picker = true;
    load->request.times = view_times_wanted(&options->query);
    load->request.paths = options->run.path_count ? explorer_keep_list(explorer, options->run.paths,
                                                                       options->run.path_count)
                                                  : here;
    load->request.path_count += !options->run.path_count;
    load->run.baselines =
        run_profile(&explorer->run) ? explorer->run.baselines : baselines_of_options(explorer);
    load->label = load->request.paths[0];
    explorer_start_task(explorer, &load->job);
    return load;
}

static const struct job_kind loading = {.run = load_run, .finish = finish_load, .release = release};

static struct load_job *start_load(struct explorer *explorer, size_t index, enum load_aim aim)
{
    struct load_job *load = new_job(explorer, &loading);
    load->aim = aim;
    if (aim == LOAD_AGAIN || aim == LOAD_BASELINES)
        load->request.times = (struct times_request){
            .parts = profile_times(run_profile(&explorer->run)).loaded,
            .are_needed = view_times_wanted(&explorer->state.query).are_needed};
    load->wanted = *catalog_run(explorer->catalog, index);
    load->catalog = explorer->catalog;
    load->run.index = load->listed_at = index;
    load->label = explorer_keep(explorer, load->wanted.label);
    return load;
}

/* The richest run loads behind the picker, unless the user has named nothing at all. */
static void finish_scan(struct explorer *explorer, struct job *job)
{
    struct load_job *load = (struct load_job *)job;
    if (!load->catalog) {
        report_failure(explorer, &job->error);
        return;
    }
    take_catalog(explorer, load);
    bool is_named = explorer->options->run.path_count || load->run.baselines.are_series;
    if (!is_named || (catalog_needs_picker(explorer->catalog) && !load->run.baselines.are_series))
        run_pick(explorer);
    if (is_named)
        start_load(explorer, 0, LOAD_BEST);
}

static const struct job_kind scanning = {.run = scan, .finish = finish_scan, .release = release};

static bool reads_standard_input(const struct load_request *request)
{
    for (size_t i = 0; i < request->path_count; i++)
        if (same_text(request->paths[i], "-"))
            return true;
    return false;
}

void run_start(struct explorer *explorer)
{
    if (reads_standard_input(&explorer->options->run) && isatty(STDIN_FILENO)) {
        fail_usage(&explorer->ending,
                   "- stands for a report piped in, but standard input is the terminal");
        explorer->done = true;
        return;
    }
    new_job(explorer, &scanning);
}

/* A pipe can be read only once, and the catalog has kept what it gave. */
static bool can_scan_again(const struct load_request *request)
{
    struct stat status;
    for (size_t i = 0; i < request->path_count; i++)
        if (stat(request->paths[i], &status) == 0 && S_ISFIFO(status.st_mode))
            return false;
    return !reads_standard_input(request);
}

void run_reload(struct explorer *explorer)
{
    struct load_job *load = start_load(explorer, explorer->run.index, LOAD_AGAIN);
    if (can_scan_again(&load->request) && !load->run.baselines.are_series)
        load->catalog = NULL;
}

void run_load_baseline(struct explorer *explorer, struct baseline baseline)
{
    struct baseline *kept = arena_alloc(&explorer->arena, sizeof *kept);
    *kept = baseline;
    struct load_job *load = start_load(explorer, explorer->run.index, LOAD_BASELINES);
    load->open_profile = explorer->run.profiles.items[0];
    load->run.baselines = (struct baselines){.items = kept, .count = 1};
    load->label = baseline.paths[0];
}

void run_load_series(struct explorer *explorer)
{
    struct load_job *load = start_load(explorer, explorer->run.index, LOAD_AGAIN);
    load->run.baselines = (struct baselines){.are_series = true};
    load->label = "all the runs";
}

static struct times_request times_of_shown_panes(struct explorer *explorer)
{
    struct times_request all = {0};
    for (size_t i = 0; i < explorer->layout.shown_count; i++) {
        struct query query = pane_query(explorer, &explorer->panes[explorer->layout.shown[i]]);
        struct times_request wanted = view_times_wanted(&query);
        all.parts |= wanted.parts;
        all.are_needed |= wanted.are_needed;
    }
    return all;
}

void run_load_wanted_times(struct explorer *explorer)
{
    struct run *run = &explorer->run;
    struct times_info times = profile_times(run_profile(run));
    struct times_request wanted = times_of_shown_panes(explorer);
    unsigned missing = wanted.parts & times.offered & ~times.loaded;
    if (times.are_in_trace && !wanted.are_needed)
        missing = 0;
    run->times_tried &= missing;
    if (missing == run->times_tried || explorer_task(explorer))
        return;
    run->times_tried = missing;
    wanted.parts |= times.loaded;
    start_load(explorer, run->index, LOAD_TIMES)->request.times = wanted;
}

static const struct load_job *current_load(const struct explorer *explorer)
{
    const struct job *task = explorer_task(explorer);
    return task && task->kind->release == release ? (const struct load_job *)task : NULL;
}

const char *run_loading(const struct explorer *explorer, const struct progress **progress)
{
    const struct load_job *load = current_load(explorer);
    *progress = load ? &load->job.progress : NULL;
    return load ? load->label : NULL;
}

static void choose_run(struct explorer *explorer, size_t index)
{
    const struct load_job *load = current_load(explorer);
    if (load && load->listed_at == index) {
        explorer->run.best_was_picked = load->aim == LOAD_BEST;
        return;
    }
    if (load || !run_profile(&explorer->run) || index != explorer->run.index)
        start_load(explorer, index, LOAD_PICKED);
}

/* The length of the directory that every run lies under, with its slash. */
static size_t shared_directory(const struct catalog *catalog)
{
    const char *first = catalog_run(catalog, 0)->label;
    size_t length = *first ? strlen(first) - 1 : 0;
    for (size_t i = 1; i < catalog_count(catalog); i++) {
        const char *label = catalog_run(catalog, i)->label;
        size_t same = 0;
        while (same < length && label[same] == first[same] && label[same + 1])
            same++;
        length = same;
    }
    while (length && first[length - 1] != '/')
        length--;
    return length;
}

struct popup *run_open_menu(struct explorer *explorer, const char *purpose, size_t left_out,
                            void (*choose)(struct explorer *explorer, size_t item))
{
    size_t shared = shared_directory(explorer->catalog);
    char *title = xformat("%s%s%.*s", purpose, shared ? " in " : "", (int)shared,
                          catalog_run(explorer->catalog, 0)->label);
    struct popup *popup = dialog_popup(explorer, title, choose);
    free(title);
    for (size_t i = 0; i < catalog_count(explorer->catalog); i++) {
        const struct run_summary *run = catalog_run(explorer->catalog, i);
        time_t modified = (time_t)run->modified_at;
        struct tm parts;
        char date[32] = "";
        if (localtime_r(&modified, &parts))
            strftime(date, sizeof date, "%Y-%m-%d %H:%M", &parts);
        char *text = xformat("%s  %s", date, run->tool ? run->tool : run->format);
        if (i != left_out)
            popup_add_item(popup, (struct popup_item){.label = run->label + shared,
                                                      .text = text,
                                                      .number = (uint32_t)i});
        free(text);
    }
    return popup;
}

void run_pick(struct explorer *explorer)
{
    if (explorer->catalog)
        run_open_menu(explorer, "Pick a run", SIZE_MAX, choose_run)->cursor = explorer->run.index;
}
