#include "readers/rocprof/process.h"

#include "prentice/text.h"
#include "readers/rocprof/file_names.h"

#include <stdlib.h>
#include <string.h>

struct kernel_counter {
    uint32_t function;
    const char *name;
    double sum, dispatches;
    uint32_t last_file;
    uint64_t last_dispatch;
};

struct rocprof_process {
    size_t index;                                /* as in struct reading */
    uint32_t file;                               /* the number of the current one, from 1 */
    uint32_t file_of_group[ROCPROF_GROUP_COUNT]; /* that gives its times, or 0 */
    bool has_data;
    struct intervals intervals;
    struct thread_numbers threads;
    VEC(struct kernel_counter) counters;
    struct map counter_by_pair;
};

static void free_process(struct rocprof_run *run)
{
    struct rocprof_process *process = run->process;
    if (!process)
        return;
    intervals_free(&process->intervals);
    threads_free(&process->threads);
    free(process->counters.items);
    map_free(&process->counter_by_pair);
    free(process);
    run->process = NULL;
}

static void note_host_directory(const struct reading *reading, struct rocprof_run *run)
{
    char *directory = rocprof_host_directory(reading->path);
    bool is_same = reading->index == 0 || same_text(directory, run->host_directory);
    run->host_directory = is_same ? profile_string(reading->profile, directory) : NULL;
    free(directory);
}

void rocprof_begin_file(struct reading *reading)
{
    if (!reading->state) {
        reading->state = xcalloc(1, sizeof(struct rocprof_run));
        reading->profile->identity = IDENTITY_MODULE;
    }
    struct rocprof_run *run = reading->state;
    /* One that failed has not been ended. */
    if (run->process && run->process->index != reading->index)
        free_process(run);
    if (!run->process) {
        note_host_directory(reading, run);
        run->process = xcalloc(1, sizeof *run->process);
        run->process->index = reading->index;
        run->process->intervals = intervals_new(reading->progress, reading->error);
    }
    run->process->file++;
}

static uint32_t function_of(struct reading *reading, enum rocprof_group group, const char *name)
{
    struct text_cache *cache = &((struct rocprof_run *)reading->state)->function_by_name[group];
    struct text_key key = text_key(name, strlen(name));
    uint32_t function = text_cache_get(cache, key);
    if (function == NO_ID) {
        function = rocprof_function(reading->profile, group, name);
        text_cache_put(cache, key, function);
    }
    return function;
}

/* Whether the current file gives the group's times. A function's summaries would hide its events,
 * and the ranks with events count as 0, so all ranks must have the same kind of source. */
static bool takes_group(struct reading *reading, enum rocprof_group group,
                        enum rocprof_source source)
{
    struct rocprof_run *run = reading->state;
    struct rocprof_process *process = run->process;
    if (process->file_of_group[group])
        return process->file_of_group[group] == process->file;
    if (run->sources[group] != SOURCE_NONE && run->sources[group] != source)
        return fail(reading->error,
                    "%s: some ranks have a trace of %s and others only a summary, which cannot be "
                    "shown together. Name only the summaries: *stats.csv",
                    input_name(reading->input), rocprof_group_name(group));
    run->sources[group] = source;
    process->file_of_group[group] = process->file;
    process->has_data = true;
    return true;
}

static enum interval_role role_of(const struct rocprof_event *event)
{
    if (event->group >= ROCPROF_KERNEL)
        return INTERVAL_GPU_WORK;
    if (event->group != ROCPROF_RANGE)
        return INTERVAL_CALL;
    return event->is_free_range ? INTERVAL_FREE_RANGE : INTERVAL_RANGE;
}

bool rocprof_add_event(struct reading *reading, const struct rocprof_event *event)
{
    struct rocprof_run *run = reading->state;
    if (!is_valid_interval(event->start, event->end))
        return false;
    bool is_mark = event->group == ROCPROF_RANGE && event->start == event->end;
    if (is_mark || !takes_group(reading, event->group, SOURCE_EVENTS))
        return true;
    enum interval_role role = role_of(event);
    struct interval interval = {.start = event->start,
                                .end = event->end,
                                .function = function_of(reading, event->group, event->name),
                                .correlation =
                                    event->group == ROCPROF_RANGE ? 0 : event->correlation,
                                .order = event->group,
                                .stream = event->stream,
                                .device = (uint16_t)event->device,
                                .role = (uint8_t)role};
    if (role == INTERVAL_CALL || role == INTERVAL_RANGE)
        interval.thread = threads_find(&run->process->threads, event->process, event->thread);
    intervals_add(&run->process->intervals, &interval);
    if (event->group == ROCPROF_MEMORY) {
        struct calls *calls = calls_of(&run->statistics, interval.function);
        calls->bytes = add_known(calls->bytes, event->bytes);
    }
    return true;
}

/* A range's own time is unknown, as a summary does not say what is nested in it. */
void rocprof_add_summary_row(struct reading *reading, const struct rocprof_summary_row *row)
{
    struct rocprof_run *run = reading->state;
    struct profile *profile = reading->profile;
    if (!takes_group(reading, row->group, SOURCE_SUMMARY))
        return;
    uint32_t time = intervals_metric(profile);
    uint32_t function = function_of(reading, row->group, row->name);
    uint32_t location = profile_location(profile, reading->rank, 0);
    if (row->group != ROCPROF_RANGE)
        profile_add_flat(profile, time, VALUES_FUNCTION_SELF, function, location, row->total);
    profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, function, location, row->total);
    profile_add_calls(profile, CALLS_FUNCTION, function, location, row->calls);
    struct calls *calls = calls_of(&run->statistics, function);
    calls->count += row->calls;
    calls->total += row->total;
    calls->shortest = fmin(calls->shortest, row->shortest);
    calls->longest = fmax(calls->longest, row->longest);
}

void rocprof_add_launch(struct reading *reading, const char *kernel, struct rocprof_launch launch)
{
    struct rocprof_run *run = reading->state;
    double blocks = launch.workgroup > 0 ? ceil(launch.grid / launch.workgroup) : UNKNOWN;
    calls_add_launch(calls_of(&run->statistics, function_of(reading, ROCPROF_KERNEL, kernel)),
                     blocks, launch.workgroup, launch.registers);
    run->process->has_data = true;
}

bool rocprof_is_counter(const char *column)
{
    static const char *const times[] = {"DispatchNs", "BeginNs", "EndNs", "CompleteNs",
                                        "DurationNs"};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (same_text(column, times[i]))
            return false;
    return column && *column;
}

void rocprof_add_counter(struct reading *reading, const char *kernel, uint64_t dispatch,
                         const char *counter, double value)
{
    struct rocprof_process *process = ((struct rocprof_run *)reading->state)->process;
    if (!known(value))
        return;
    uint32_t function = function_of(reading, ROCPROF_KERNEL, kernel);
    const char *name = profile_string(reading->profile, counter);
    uint64_t key = hash_mix(hash_mix(0, function), (uintptr_t)name);
    uint32_t id = map_get(&process->counter_by_pair, key);
    if (id == NO_ID) {
        id = (uint32_t)process->counters.count;
        map_put(&process->counter_by_pair, key, id);
        vec_push(&process->counters, (struct kernel_counter){.function = function, .name = name});
    }
    struct kernel_counter *held = &process->counters.items[id];
    held->sum += value;
    held->dispatches += held->last_file != process->file || held->last_dispatch != dispatch;
    held->last_file = process->file;
    held->last_dispatch = dispatch;
    process->has_data = true;
}

static void emit_process(struct reading *reading, struct rocprof_run *run)
{
    struct profile *profile = reading->profile;
    struct rocprof_process *process = run->process;
    profile_location(profile, reading->rank, 0);
    threads_assign(&process->threads, profile, reading->rank);
    intervals_emit(&process->intervals, &(struct interval_target){.profile = profile,
                                                                  .statistics = &run->statistics,
                                                                  .location_of = threads_location,
                                                                  .context = &process->threads});
    if (process->intervals.count)
        vec_push(&run->clocks.spans, (struct rank_span){reading->rank, process->intervals.first,
                                                        process->intervals.last});
    /* Many counters are percentages, so the mean over dispatches suits them all. */
    for (size_t i = 0; i < process->counters.count; i++) {
        const struct kernel_counter *counter = &process->counters.items[i];
        profile_counter(profile, profile->functions.items[counter->function].name, reading->rank,
                        counter->name, counter->sum / counter->dispatches, NULL);
    }
}

bool rocprof_end_process(struct reading *reading)
{
    struct rocprof_run *run = reading->state;
    bool has_data = run->process->has_data;
    if (has_data)
        emit_process(reading, run);
    free_process(run);
    return has_data;
}

static void warn_of_groups_without_times(struct profile *profile, const struct rocprof_run *run)
{
    struct buffer groups = {0};
    for (enum rocprof_group group = 0; group < ROCPROF_GROUP_COUNT; group++)
        if (run->sources[group] == SOURCE_SUMMARY)
            buffer_format(&groups, "%s%s", groups.length ? ", " : "", rocprof_group_name(group));
    if (groups.length)
        profile_warn(profile, "the time line and windows lack what is only in summaries: %s",
                     groups.data);
    free(groups.data);
}

void rocprof_end_run(struct reading *reading)
{
    struct rocprof_run *run = reading->state;
    struct profile *profile = reading->profile;
    if (!run)
        return;
    free_process(run);
    if (profile->metrics.count)
        profile->metrics.items[profile->main_metric].groups_overlap = true;
    if (run->clocks.spans.count && profile_wants_times(profile, TIMES_OF_PATHS))
        warn_of_groups_without_times(profile, run);
    /* Each run adds files of new process ids to its host's directory. */
    if (run->host_directory && clocks_have_gap(&run->clocks))
        profile_warn(profile, "the processes are taken as ranks, but did not run at the same time; "
                              "if they are separate runs, name only one run's files");
    clocks_align(&run->clocks, profile);
    call_statistics_finish(&run->statistics, profile);
    for (size_t i = 0; i < ROCPROF_GROUP_COUNT; i++)
        text_cache_clear(&run->function_by_name[i]);
    free(run);
}
