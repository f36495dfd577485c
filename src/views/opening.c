/* The opening choices: what the explorer, text and Markdown show of a run before the user has
 * chosen anything. Each is an ordinary setting, which the header names and a key or option undoes.
 */
#include "views/viewer.h"

#include <stdlib.h>

/* Workers that are busy for less than this share of the main thread's time mostly idle. */
static const double LEAST_WORKER_USE = 0.5;
/* Without OpenMP, other threads are taken for helpers only if they do less than this share of the
 * main thread's work: a server's or a browser's threads are the program. */
static const double MOST_HELPER_WORK = 0.1;
/* Threads that add less than this share to the main one's cost are in nobody's way. */
static const double LEAST_OTHER_COST = 0.01;

static const struct metric *metric_of(const struct profile *profile, const char *name)
{
    uint32_t id = name ? profile_find_metric(profile, name) : profile->main_metric;
    return id < profile->metrics.count ? &profile->metrics.items[id] : NULL;
}

/* Sampled time is the same measurement as the samples. Any other `time` is not: Nsight Systems may
 * have samples of the program beside the time of its system calls. */
static bool has_sampled_time(const struct profile *profile)
{
    const struct metric *time = metric_of(profile, "time");
    return time && time->sample_weight > 0 && same_text(metric_of(profile, NULL)->name, "samples");
}

static bool all_have_sampled_time(const struct viewer *viewer)
{
    for (size_t run = 0; run < viewer->run_count; run++)
        if (!has_sampled_time(viewer->runs[run].profile))
            return false;
    return true;
}

/* Whether the query's options name one of the marked functions. */
static bool names_any(const struct query *query, const struct profile *profile, const bool *marked)
{
    const char *texts[] = {query->settings.focus, query->settings.hide, query->filter};
    struct pattern *patterns[COUNT_OF(texts)] = {0};
    for (size_t p = 0; p < COUNT_OF(texts); p++)
        if (texts[p])
            patterns[p] = pattern_new(texts[p], CASE_EXACT, &(struct error){0});
    bool is_named = false;
    for (size_t i = 0; i < profile->functions.count && !is_named; i++) {
        const struct function *function = &profile->functions.items[i];
        is_named = marked[i] && could_select(function, query->selection.function);
        for (size_t p = 0; marked[i] && p < COUNT_OF(patterns); p++)
            is_named |= pattern_matches(patterns[p], function->name) ||
                        pattern_matches(patterns[p], function->shown.full);
    }
    for (size_t p = 0; p < COUNT_OF(patterns); p++)
        pattern_free(patterns[p]);
    return is_named;
}

/* Whether to take the marked functions out of sight: there are some, and the user asks for none.
 * Frees `marked`. */
static bool may_hide(const struct query *query, const struct profile *profile, bool *marked)
{
    bool has_any = false;
    for (size_t i = 0; i < profile->functions.count; i++)
        has_any |= marked[i];
    bool may = has_any && !names_any(query, profile, marked);
    free(marked);
    return may;
}

static bool *functions_off_the_gpu(const struct profile *profile)
{
    bool *is_off = xcalloc(profile->functions.count, sizeof *is_off);
    for (size_t i = 0; i < profile->functions.count; i++)
        is_off[i] = !function_is(&profile->functions.items[i], KIND_ON_GPU);
    return is_off;
}

/* Folding changes the call paths that such options name. */
static bool names_a_place(const struct query *query)
{
    return query->settings.focus_path || query->toggled.count || query->selection.path ||
           query->selection.path_names || query->selection.line.file;
}

static void choose_folds(const struct profile *profile, struct query *query)
{
    const struct metric *metric = metric_of(profile, query->settings.metric);
    /* Folding takes the figures from the paths alone, so those must be exact and of each rank. */
    if (!metric->rows[VALUES_PATH] || metric->pooling != POOLED_NOT || metric->approximate ||
        metric->groups_overlap || names_a_place(query))
        return;
    query->settings.fold_mpi |= may_hide(query, profile, functions_beneath_mpi(profile));
    /* Where in the runtime the threads of a hung job stand is what its user came to see. */
    if (!profile->stopped_job)
        query->settings.fold_runtime |= may_hide(query, profile, functions_in_runtime(profile));
}

/* Sums over the functions, as means over the ranks. */
struct thread_cost {
    double with_waiting, work;
    double in_mpi_library; /* outside any MPI call, as the library's own threads are */

    bool has_openmp;
};

/* A tracer that times system calls also sees helper threads sit in poll() for the whole run. */
static bool is_work(const struct function *function, const struct metric *metric)
{
    if (metric->groups_overlap)
        return function_is(function, KIND_USER_RANGE | KIND_MPI | KIND_GPU | KIND_THREADING);
    return !function_is(function, KIND_IDLE);
}

static bool cost_of_threads(struct request *request, const struct analysis_settings *settings,
                            struct thread_cost *cost)
{
    struct analysis *analysis = viewer_analysis(request, 0, settings);
    const struct flat *flat = analysis ? analysis_flat(analysis, GROUP_BY_FUNCTION) : NULL;
    *cost = (struct thread_cost){0};
    for (size_t i = 0; flat && i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        const struct function *function = &request->profile->functions.items[entry->function];
        cost->with_waiting = add_known(cost->with_waiting, entry->cost.self_mean);
        if (is_work(function, analysis_info_of(analysis)->metric))
            cost->work = add_known(cost->work, entry->cost.self_mean);
        if (function_is(function, KIND_MPI) && !function_is(function, KIND_MPI_CALL))
            cost->in_mpi_library = add_known(cost->in_mpi_library, entry->cost.self_mean);
        cost->has_openmp |= function_is(function, KIND_OPENMP);
    }
    return flat != NULL;
}

static bool costs_on_main_thread(struct request *request, const struct analysis_settings *settings,
                                 const char *name)
{
    const struct flat *flat =
        analysis_flat(viewer_analysis(request, 0, settings), GROUP_BY_FUNCTION);
    for (size_t i = 0; i < flat->entries.count; i++)
        if (flat->entries.items[i].cost.total_mean > 0 &&
            could_select(&request->profile->functions.items[flat->entries.items[i].function], name))
            return true;
    return false;
}

/* Example: of 64 threads, the main one takes 80 s and the 63 others work for 1 s each. Summed, the
 * run would read as 5,120 s of waiting, so it opens on the main thread. */
static bool choose_threads(struct request *request, struct query *query)
{
    const struct profile *profile = request->profile;
    const struct metric *metric = metric_of(profile, query->settings.metric);
    size_t other_threads = profile_thread_count(profile) - profile->ranks.count;
    if (!profile_has_threads(profile) || !is_time_metric(metric) || query->settings.threads ||
        query->settings.by == BY_THREAD || query->settings.focus || query->filter ||
        names_a_place(query))
        return true;

    struct analysis_settings on_main = query->settings;
    on_main.threads = "main";
    struct thread_cost all, main_thread;
    if (!cost_of_threads(request, &query->settings, &all) ||
        !cost_of_threads(request, &on_main, &main_thread))
        return false;
    double others_work = all.work - main_thread.work;
    double each_works = others_work * (double)profile->ranks.count / (double)other_threads;
    bool others_idle = all.has_openmp ? each_works < LEAST_WORKER_USE * main_thread.work
                                      : others_work < MOST_HELPER_WORK * main_thread.work;
    /* A profiler that samples by the clock sees MPI's progress threads all through the run. */
    bool has_progress_threads = all.in_mpi_library - main_thread.in_mpi_library >
                                LEAST_WORKER_USE * main_thread.with_waiting;
    const char *function = query->selection.function;
    query->main_thread_chosen =
        (others_idle || has_progress_threads) &&
        all.with_waiting - main_thread.with_waiting > LEAST_OTHER_COST * main_thread.with_waiting &&
        (!function || costs_on_main_thread(request, &on_main, function));
    if (query->main_thread_chosen)
        query->settings.threads = "main";
    return true;
}

static bool make_choices(struct request *request, struct query *query)
{
    const struct profile *profile = request->profile;
    if (!query->settings.metric && all_have_sampled_time(request->viewer))
        query->settings.metric = "time";
    choose_folds(profile, query);
    bool has_gpu = holds_gpu_work(profile, query->settings.metric);
    if (has_gpu && query->work == WORK_AUTO && query->grouping == GROUP_BY_FUNCTION &&
        may_hide(query, profile, functions_off_the_gpu(profile)))
        query->work = WORK_GPU;
    /* The GPU's work counts for the thread that launched it, which need not be the main one. */
    return has_gpu || choose_threads(request, query);
}

bool view_open_for_people(struct viewer *viewer, struct query *query, struct progress *progress,
                          struct error *error)
{
    query->for_people = true;
    const struct query given = *query;
    /* What is wrong with the query is for its view to say, which may not even need an analysis. */
    struct error failure = {0};
    struct request request = request_of(viewer, &given, progress, &failure);
    if (metric_of(request.profile, query->settings.metric)) {
        if (!query->raw)
            make_choices(&request, query);
        free(viewer->load);
        viewer->load = summarise_run(&request, &query->settings);
    }
    request_free(&request);
    /* The explorer shows its query as a command line. That has these choices as options, and needs
     * --raw beside them, or a choice that the user has since undone would be made again. */
    query->raw |= !query_same_table(query, &given);
    return progress_continue(progress, error);
}
