#include "readers/tau/run.h"

#include "prentice/rank_set.h"
#include "prentice/text.h"
#include "readers/tau/costs.h"
#include "readers/tau/events.h"

#include <stdlib.h>
#include <string.h>

enum { RANGES_NAMED = 12 };

#define MICROSECONDS_PER_SECOND 1e6
/* The ranks of one job run at the same time. This much is allowed for their hosts' clocks. */
#define CLOCK_SKEW_MICROSECONDS 30e6

struct tau_run {
    struct timers timers;
    struct rank_events events;
    enum call_record record;
    char *prefix;           /* of the first file's name; null before it */
    double started, ended;  /* of the first file that says, in microseconds since 1970 */
    const char *first_host; /* of rank 0 */
    struct map files;       /* the keys are pairs of metric and location */
    struct map locations;   /* by pair of rank and thread */
    struct map stale_ranks; /* whose files are of another run */
    struct map hostless;    /* ranks whose metadata names no host */
};

/* Reads the ".NUMBER" before `*end`, and moves `*end` to its dot. */
static bool take_last_number(const char *name, const char **end, uint64_t *number)
{
    const char *start = *end;
    while (start > name && is_digit(start[-1]))
        start--;
    if (start == name || !strchr(".-", start[-1]) || !scan_unsigned(start, number))
        return false;
    *end = start - 1;
    return true;
}

bool tau_parse_name(const char *name, struct thread_name *parsed)
{
    const char *end = name + strlen(name) - (ends_with(name, ".gz") ? strlen(".gz") : 0);
    uint64_t thread, context, node;
    *parsed = (struct thread_name){0};
    if (!take_last_number(name, &end, &thread) || *end != '.' ||
        !take_last_number(name, &end, &context) || *end != '.' ||
        !take_last_number(name, &end, &node) || thread > INT32_MAX)
        return false;
    /* A process that never started MPI writes profile.-1.0.0. */
    *parsed = (struct thread_name){*end == '-' ? 0 : capped_rank(node), (int32_t)thread,
                                   (size_t)(end - name) + 1};
    return true;
}

static bool is_clock(const char *metric)
{
    static const char *const clocks[] = {"TIME",           "GET_TIME_OF_DAY", "CLOCK_GET_TIME",
                                         "LINUX_TIMERS",   "CPU_TIME",        "P_WALL_CLOCK_TIME",
                                         "P_VIRTUAL_TIME", "CRAY_TIMERS",     "BGP Timers",
                                         "BGP_TIMERS",     "BGQ_TIMERS",      "TAUGPU_TIME"};
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        if (same_text(metric, clocks[i]))
            return true;
    return false;
}

static uint32_t add_metric(struct profile *profile, const char *name)
{
    if (!is_clock(name))
        return profile_metric(profile, name, "count");
    uint32_t metric = profile_metric(profile, name, "s");
    profile->metrics.items[metric].divisor = MICROSECONDS_PER_SECOND;
    return metric;
}

static double timestamp(const struct thread_file *file, const char *name)
{
    const char *text = thread_file_metadata(file, name);
    double value;
    return text && parse_number(text, &value) ? value : UNKNOWN;
}

/* Older versions give no ending. The outermost timer's total then says how long the thread ran. */
static double ending_timestamp(const struct thread_file *file)
{
    double ended = timestamp(file, "Ending Timestamp");
    if (known(ended) || !is_clock(file->metric))
        return ended;
    double longest = 0;
    for (size_t i = 0; i < file->rows.count; i++)
        longest = fmax(longest, file->rows.items[i].total);
    return timestamp(file, "Starting Timestamp") + longest;
}

/* TAU overwrites its files, so a run on 4 ranks leaves those of ranks 4 to 7 from an earlier run on
 * 8. Only the times in their main threads' metadata show it. An unknown time shows nothing. */
static bool ran_at_another_time(struct tau_run *run, const struct thread_file *file, int32_t rank)
{
    double started = timestamp(file, "Starting Timestamp"), ended = ending_timestamp(file);
    if (!known(run->started)) {
        run->started = started;
        run->ended = ended;
    } else if (ended < run->started - CLOCK_SKEW_MICROSECONDS ||
               started > run->ended + CLOCK_SKEW_MICROSECONDS) {
        map_put(&run->stale_ranks, (uint64_t)rank, 0);
    }
    return map_get(&run->stale_ranks, (uint64_t)rank) != NO_ID;
}

static bool has_file(const struct tau_run *run, uint32_t metric, int32_t rank, int32_t thread)
{
    uint32_t location = map_get(&run->locations, map_pair((uint32_t)rank, (uint32_t)thread));
    return map_get(&run->files, map_pair(metric, location)) != NO_ID;
}

/* dump.0.0.0 is a snapshot from within the run, and no part of profile.*. */
static bool is_named_like_run(struct tau_run *run, const char *name, struct thread_name place)
{
    if (!run->prefix)
        run->prefix = xstrndup(name, place.prefix_length);
    return strlen(run->prefix) == place.prefix_length && starts_with(name, run->prefix);
}

static void add_facts(struct profile *profile, const struct thread_file *file)
{
    static const struct {
        const char *name, *key;
    } facts[] = {{"Command Line", "command"},
                 {"Executable", "executable"},
                 {"Local Time", "started"},
                 {"CPU Type", "processor"},
                 {"TAU Version", "TAU version"}};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const char *value = thread_file_metadata(file, facts[i].name);
        if (value && *value)
            profile_fact(profile, "run", facts[i].key, "%s", value);
    }
    const char *executable = thread_file_metadata(file, "Executable");
    if (executable && *executable && !profile->title)
        profile->title = profile_string(profile, base_name(executable));
    const char *directory = thread_file_metadata(file, "CWD");
    if (directory && *directory && !profile->source_dirs.count)
        profile_source_dir(profile, directory);
    double started = timestamp(file, "Starting Timestamp") / MICROSECONDS_PER_SECOND;
    if (started > 0 && started < UINT32_MAX && !profile->recorded_at)
        profile->recorded_at = (int64_t)started;
}

/* Metadata that equals rank 0's is left out of the other ranks' files. */
static void note_host(struct tau_run *run, struct profile *profile, const struct thread_file *file,
                      int32_t rank)
{
    const char *host = thread_file_metadata(file, "Hostname");
    if (!host)
        host = thread_file_metadata(file, "Node Name");
    if (host)
        profile_set_host(profile, rank, host);
    else if (file->metadata.count)
        map_put(&run->hostless, (uint64_t)rank, 0);
    if (rank == 0 && host)
        run->first_host = profile_string(profile, host);
}

static void add_thread(struct tau_run *run, struct profile *profile, const struct thread_file *file,
                       struct thread_name place)
{
    if (!profile->locations.count || (place.rank == 0 && place.thread == 0))
        add_facts(profile, file);
    struct cost_target target = {.profile = profile, .metric = add_metric(profile, file->metric)};
    target.location = profile_location(profile, place.rank, place.thread);
    target.with_calls = target.metric == 0;
    if (profile_failed(profile))
        return;
    map_put(&run->locations, map_pair((uint32_t)place.rank, (uint32_t)place.thread),
            target.location);
    map_put(&run->files, map_pair(target.metric, target.location), 0);
    if (place.thread == 0)
        note_host(run, profile, file, place.rank);
    tau_add_costs(file, &run->timers, &run->record, &target);
    if (target.with_calls)
        rank_events_add(&run->events, profile, file, place.rank);
}

bool tau_add_file(struct reading *reading, const char *path, struct input *input, bool *other_run)
{
    struct tau_run *run = reading->state;
    if (!run) {
        reading->state = run = xmalloc(sizeof *run);
        *run = (struct tau_run){.started = UNKNOWN, .ended = UNKNOWN};
    }
    struct profile *profile = reading->profile;
    struct thread_name place;
    tau_parse_name(base_name(path), &place);

    *other_run = !is_named_like_run(run, base_name(path), place);
    if (*other_run)
        return true;

    struct thread_file file = {0};
    bool ok = thread_file_read(&file, input, &run->timers, profile);
    if (ok) {
        uint32_t metric = profile_find_metric(profile, file.metric);
        *other_run = has_file(run, metric, place.rank, place.thread) ||
                     ran_at_another_time(run, &file, place.rank);
        if (!*other_run)
            add_thread(run, profile, &file, place);
    }
    if (!ok)
        profile_drop_rank(profile, place.rank);
    thread_file_free(&file);
    return ok;
}

/* A rank that lacks one of its files would seem faster than it was. Where no rank has its main
 * thread, the user has named other threads' files on purpose. */
static void drop_incomplete_ranks(const struct tau_run *run, struct profile *profile)
{
    bool has_main_threads = false;
    for (size_t i = 0; i < profile->locations.count; i++)
        has_main_threads |= profile->locations.items[i].thread == 0;
    for (size_t i = 0; i < profile->locations.count; i++) {
        struct location location = profile->locations.items[i];
        int32_t rank = profile->ranks.items[location.rank].number;
        for (uint32_t metric = 0; metric < profile->metrics.count; metric++)
            if (!has_file(run, metric, rank, location.thread) ||
                (has_main_threads && !has_file(run, metric, rank, 0)))
                profile_drop_rank(profile, rank);
    }
}

/* Returns how many ranks are whole. */
static size_t account_for_ranks(const struct tau_run *run, struct profile *profile)
{
    drop_incomplete_ranks(run, profile);
    int32_t count = 0;
    for (size_t i = 0; i < profile->ranks.count; i++) {
        int32_t number = profile->ranks.items[i].number;
        if (number >= count)
            count = number + 1;
        if (!profile->ranks.items[i].host && map_get(&run->hostless, (uint64_t)number) != NO_ID)
            profile_set_host(profile, number, run->first_host);
    }
    profile_set_rank_count(profile, count);
    struct rank_set unknown = {0};
    for (int32_t number = 0; number < count; number++) {
        const struct rank *rank = profile_find_rank(profile, number);
        if (!rank || rank->dropped)
            rank_set_add(&unknown, number, number);
    }
    size_t missing = rank_set_size(&unknown);
    if (missing) {
        struct buffer list = {0};
        rank_set_format(&unknown, RANGES_NAMED, &list);
        profile_warn(profile,
                     "files are missing or unreadable for %s %s: unknown, and left out of the "
                     "statistics",
                     missing == 1 ? "rank" : "ranks", buffer_text(&list));
        free(list.data);
    }
    rank_set_free(&unknown);
    return (size_t)count - missing;
}

/* `time` is TIME, or else the first other clock. */
static void name_time_metric(struct profile *profile)
{
    uint32_t time = profile_find_metric(profile, "TIME");
    for (uint32_t i = 0; time == NO_ID && i < profile->metrics.count; i++)
        if (is_clock(profile->metrics.items[i].name))
            time = i;
    if (time == NO_ID)
        return;
    struct metric *metric = &profile->metrics.items[time];
    metric->title = metric->name;
    metric->name = profile_string(profile, "time");
    profile->main_metric = time;
}

static void warn_of_throttling(const struct map *throttled, struct profile *profile)
{
    if (!throttled->entries.count)
        return;
    struct buffer names = {0};
    buffer_add(&names, profile->functions.items[throttled->entries.items[0].key].name);
    if (throttled->entries.count > 1)
        buffer_format(&names, " and %zu more", throttled->entries.count - 1);
    profile_warn(profile,
                 "TAU stopped timing %s after many short calls: later calls count towards the "
                 "caller. TAU_THROTTLE=0 times them all",
                 names.data);
    free(names.data);
}

bool tau_finish(struct reading *reading)
{
    struct tau_run *run = reading->state;
    struct profile *profile = reading->profile;
    if (!run)
        return true;
    bool ok = true;
    if (!profile_failed(profile)) {
        ok = account_for_ranks(run, profile) > 0 ||
             fail(reading->error,
                  "%s: no rank of this TAU profile has a whole file for each of its threads and "
                  "metrics; name one MULTI__ directory, or the files that are whole",
                  reading->path);
        name_time_metric(profile);
        rank_events_emit(&run->events, profile);
        warn_of_throttling(&run->timers.throttled, profile);
    }
    timers_free(&run->timers);
    rank_events_free(&run->events);
    free(run->prefix);
    map_free(&run->files);
    map_free(&run->locations);
    map_free(&run->stale_ranks);
    map_free(&run->hostless);
    free(run);
    reading->state = NULL;
    return ok;
}
