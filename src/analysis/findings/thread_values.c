/* Reading each thread's values of a breakdown's parts and activities. */
#include "analysis/analysis_private.h"
#include "analysis/findings/breakdown.h"

#include <stdlib.h>

/* Only the highest parts keep their values, since each takes a row of memory. The rest are read
 * together, by activity. */
enum { MOST_KEPT_PARTS = 40, FEWEST_KEPT_PARTS = 8, MOST_KEPT_VALUES = 4 << 20 };

static size_t kept_part_count(const struct breakdown *breakdown)
{
    size_t count = MOST_KEPT_VALUES / breakdown->threads.entries.count;
    if (count > MOST_KEPT_PARTS)
        count = MOST_KEPT_PARTS;
    if (count < FEWEST_KEPT_PARTS)
        count = FEWEST_KEPT_PARTS;
    return count < breakdown->parts.count ? count : breakdown->parts.count;
}

static void start_activities(struct breakdown *breakdown)
{
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        breakdown->by_thread[i] = xcalloc(breakdown->threads.entries.count, sizeof(double));
}

static void add_to_activity(struct breakdown *breakdown, enum activity activity,
                            const double *values)
{
    for (size_t i = 0; i < breakdown->threads.entries.count; i++)
        breakdown->by_thread[activity][i] += values[i];
}

/* Allocated; null on failure. Scalasca charges idle workers with the time that the main thread
 * spends outside parallel regions, so in a serial part only the main thread's value is kept. */
static double *read_paths(const struct breakdown *breakdown, struct analysis *analysis,
                          const struct keys *keys, bool is_serial)
{
    const struct metric_rows *rows = &analysis->paths->self;
    double *row = reduce_keys(&analysis->watch, rows, keys);
    if (!row)
        return NULL;
    size_t count = breakdown->threads.entries.count;
    double *room = xcalloc(rows->rank_selection->width, sizeof *room);
    double *values = xcalloc(count, sizeof *values);
    const double *undivided =
        row_by_participant(rows, selected_participants(&analysis->rank_selection), row, room);
    for (size_t i = 0; i < count; i++)
        if (!is_serial || breakdown->threads.entries.items[i].thread <= 0)
            values[i] = undivided[i] / rows->divisor;
    free(room);
    free(row);
    return values;
}

/* The paths of one kept part, or of all other parts of an activity. */
struct batch {
    struct keys keys;
    struct charge charge;
};

static bool read_from_tree(struct breakdown *breakdown, struct analysis *analysis,
                           const uint32_t *part_of_node)
{
    size_t kept = kept_part_count(breakdown), count = kept + (size_t)2 * ACTIVITY_COUNT;
    struct batch *batches = xcalloc(count, sizeof *batches);
    for (uint32_t node = 0; node < breakdown->tree->count; node++) {
        size_t id = part_of_node[node];
        struct charge charge = breakdown->parts.items[id].charge;
        if (id >= kept)
            id = kept + (size_t)2 * charge.activity + charge.is_serial;
        batches[id].charge = charge;
        gather_members(analysis->paths, breakdown->tree, node, USE_SELF, &batches[id].keys);
    }
    bool done = true;
    for (size_t i = 0; i < count; i++) {
        struct charge charge = batches[i].charge;
        double *values = NULL;
        if (done && batches[i].keys.list.count) {
            values = read_paths(breakdown, analysis, &batches[i].keys,
                                charge.is_serial && charge.activity != ACTIVITY_DEVICE);
            done = values != NULL;
        }
        if (values)
            add_to_activity(breakdown, charge.activity, values);
        if (i < kept)
            breakdown->parts.items[i].by_thread = values;
        else
            free(values);
        free(batches[i].keys.list.items);
    }
    free(batches);
    return done;
}

static bool ranges_enclose_mpi(const struct breakdown *breakdown)
{
    double enclosed = 0;
    for (size_t i = 0; i < breakdown->parts.count; i++) {
        const struct part *part = &breakdown->parts.items[i];
        if (part->charge.activity == ACTIVITY_MPI && part->charge.owner != NO_ID)
            enclosed += part->sum;
    }
    return enclosed > breakdown->mean[ACTIVITY_MPI] / 2;
}

/* A tracer sees only some calls, and the rest of a main thread's time is work. The recording
 * lasts as long as the rank that started first, and that one waits longest in MPI_Init. Where the
 * program's ranges enclose its communication, they cover its main loop, and untraced time is first
 * taken for the start of the process. */
static void add_untraced_work(struct breakdown *breakdown, double duration)
{
    const double *init = breakdown->by_thread[ACTIVITY_MPI_INIT];
    double longest_init = 0;
    if (ranges_enclose_mpi(breakdown))
        duration -= UNTRACED_START_SECONDS;
    for (size_t i = 0; i < breakdown->threads.entries.count; i++)
        longest_init = fmax(longest_init, init[i]);
    for (size_t i = 0; i < breakdown->threads.entries.count; i++) {
        double untraced = duration - (longest_init - init[i]) - thread_time(breakdown, i, NULL);
        if (breakdown->threads.entries.items[i].thread <= 0)
            breakdown->by_thread[ACTIVITY_WORK][i] += fmax(untraced, 0);
    }
}

static bool fill_from_tree(struct breakdown *breakdown, struct analysis *analysis,
                           const uint32_t *part_of_node)
{
    const struct participants *participants = selected_participants(&analysis->rank_selection);
    for (size_t i = 0; i < participants->list.count; i++) {
        const struct participant *one = &participants->list.items[i];
        vec_push(&breakdown->threads.entries,
                 (struct rank_value){.rank = one->rank, .thread = one->thread, .host = one->host});
    }
    if (!participants->list.count)
        return true;
    start_activities(breakdown);
    if (!read_from_tree(breakdown, analysis, part_of_node))
        return false;
    const struct analysis_settings *settings = &analysis->settings;
    double duration = analysis->info.profile->duration;
    bool is_whole = !settings->focus && !settings->focus_path && !settings_have_window(settings);
    breakdown->has_totals = !breakdown->charging.groups_overlap;
    if (!breakdown->has_totals && is_whole && duration > 0 &&
        same_text(analysis->info.metric->unit, "s")) {
        add_untraced_work(breakdown, duration);
        breakdown->has_totals = true;
    }
    return true;
}

/* A summary may name only a few ranks, often the extremes. */
static bool lists_every_rank(const struct analysis_info *info, const struct rank_values *values)
{
    size_t ranks = 0;
    for (size_t i = 0; i < values->entries.count; i++)
        ranks += !i || values->entries.items[i].rank != values->entries.items[i - 1].rank;
    return ranks &&
           (ranks == info->ranks || ranks == (size_t)info->profile->rank_count || info->narrowed);
}

/* Leaves the part without values unless every thread has one. If the program as a whole has no
 * values by rank, the first function's ranks become the threads. */
static bool read_function(struct breakdown *breakdown, struct analysis *analysis, struct part *part)
{
    struct target target = {TARGET_FUNCTION, part->charge.function, .self_only = true};
    struct rank_values values = {0};
    bool done = analysis_rank_values(analysis, &target, &values);
    size_t count = values.entries.count;
    if (done && !breakdown->threads.entries.count && lists_every_rank(&analysis->info, &values))
        for (size_t i = 0; i < count; i++)
            vec_push(&breakdown->threads.entries, values.entries.items[i]);
    bool is_complete = done && count && count == breakdown->threads.entries.count;
    for (size_t i = 0; is_complete && i < count; i++)
        is_complete = known(values.entries.items[i].self);
    if (is_complete) {
        part->by_thread = xcalloc(count, sizeof(double));
        for (size_t i = 0; i < count; i++)
            part->by_thread[i] = values.entries.items[i].self;
    }
    free(values.entries.items);
    return done;
}

/* Where a report has nothing but each process's counters, CPU time tells the work apart best: a
 * rank that sleeps while it waits runs as long as any other. */
static bool take_cpu_time(struct breakdown *breakdown, const struct profile *profile)
{
    struct map place = {0};
    size_t count = breakdown->threads.entries.count, found = 0;
    for (uint32_t i = 0; i < count; i++)
        map_put(&place, (uint32_t)breakdown->threads.entries.items[i].rank, i);
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        uint32_t at = map_get(&place, (uint32_t)counter->rank);
        if (at != NO_ID && starts_with(counter->counter, "task-clock") &&
            same_text(counter->unit, "msec") && counter->value > 0) {
            found += breakdown->by_thread[ACTIVITY_WORK][at] == 0;
            breakdown->by_thread[ACTIVITY_WORK][at] = counter->value / 1000;
        }
    }
    map_free(&place);
    return found == count;
}

/* The report's own figure for a thread's MPI counts where there is one. What it leaves of the
 * thread's time, after the other activities, is work. */
static bool divide_totals(struct breakdown *breakdown, const double *listed_mpi)
{
    for (size_t i = 0; i < breakdown->threads.entries.count; i++) {
        const struct rank_value *thread = &breakdown->threads.entries.items[i];
        /* Without a figure for MPI, a reported run time would include the waiting. */
        double total = known(thread->mpi) || !known(thread->self) ? thread->total : thread->self;
        if (!known(total))
            return false;
        double *mpi = &breakdown->by_thread[ACTIVITY_MPI][i];
        if (known(thread->mpi))
            *mpi = fmax(*mpi + thread->mpi - listed_mpi[i], 0);
        breakdown->by_thread[ACTIVITY_WORK][i] = 0;
        breakdown->by_thread[ACTIVITY_WORK][i] = fmax(total - thread_time(breakdown, i, NULL), 0);
    }
    return true;
}

/* A part without values is taken to be even. */
static void add_up_functions(struct breakdown *breakdown, const struct profile *profile,
                             double *listed_mpi)
{
    size_t count = breakdown->threads.entries.count, ranks = 0;
    for (size_t i = 0; i < count; i++)
        ranks += breakdown->threads.entries.items[i].thread <= 0;
    double even[ACTIVITY_COUNT] = {0}, even_mpi = 0;
    for (size_t p = 0; p < breakdown->parts.count; p++) {
        const struct part *part = &breakdown->parts.items[p];
        bool is_mpi = part->charge.function == NO_ID ||
                      function_is(&profile->functions.items[part->charge.function], KIND_MPI);
        if (!part->by_thread) {
            even[part->charge.activity] += part->sum;
            even_mpi += is_mpi ? part->sum : 0;
            continue;
        }
        add_to_activity(breakdown, part->charge.activity, part->by_thread);
        for (size_t i = 0; is_mpi && i < count; i++)
            listed_mpi[i] += part->by_thread[i];
    }
    for (size_t i = 0; i < count; i++) {
        bool is_main = breakdown->threads.entries.items[i].thread <= 0;
        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
            double share = is_in_mpi(activity) ? is_main : (double)ranks / (double)count;
            breakdown->by_thread[activity][i] += even[activity] * share;
        }
        listed_mpi[i] += is_main ? even_mpi : 0;
    }
}

static bool fill_from_functions(struct breakdown *breakdown, struct analysis *analysis)
{
    const struct analysis_info *info = &analysis->info;
    if (!analysis_rank_values(analysis, &(struct target){.self_only = true}, &breakdown->threads))
        return false;
    if (!lists_every_rank(info, &breakdown->threads))
        breakdown->threads.entries.count = 0;
    bool has_program = breakdown->threads.entries.count && !breakdown->charging.groups_overlap;
    for (size_t i = 0; i < breakdown->parts.count && i < MOST_KEPT_PARTS; i++) {
        struct part *part = &breakdown->parts.items[i];
        if (part->charge.function != NO_ID && !read_function(breakdown, analysis, part))
            return false;
    }
    if (!breakdown->threads.entries.count)
        return true;
    start_activities(breakdown);
    if (!info->evidence.functions && take_cpu_time(breakdown, info->profile)) {
        breakdown->has_totals = breakdown->is_cpu_time = true;
        return true;
    }
    double *listed_mpi = xcalloc(breakdown->threads.entries.count, sizeof *listed_mpi);
    add_up_functions(breakdown, info->profile, listed_mpi);
    breakdown->has_totals = has_program && divide_totals(breakdown, listed_mpi);
    free(listed_mpi);
    return true;
}

bool read_thread_values(struct breakdown *breakdown, struct analysis *analysis,
                        const uint32_t *part_of_node)
{
    if (!analysis->info.settings_reach_ranks || breakdown->only_percentages)
        return true;
    /* An MPI profiler's paths hold only MPI calls, and it reports each rank's run time apart. */
    bool lacks_work = !(breakdown->mean[ACTIVITY_WORK] > 0) &&
                      !breakdown->charging.groups_overlap &&
                      reports_any(&analysis->plan.data, SUBJECT_RUN);
    if (part_of_node && analysis->plan.part_by_rank.tree && !lacks_work)
        return fill_from_tree(breakdown, analysis, part_of_node);
    return fill_from_functions(breakdown, analysis);
}
