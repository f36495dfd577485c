/* The run at a glance, as htop gives a machine's load: "5,151 s  MPI 62%  ETC 20%  USER 13%". */
#include "views/viewer.h"

#include <stdlib.h>

enum { MOST_GROUPS_SHOWN = 3 };
static const double LEAST_SAMPLED_SHARE = 0.8;

struct group_share {
    const char *group;
    double percent;
};

struct group_shares {
    VEC(struct group_share) list;
};

static const struct flat *flat_under(struct request *request,
                                     const struct analysis_settings *settings,
                                     enum grouping grouping)
{
    struct analysis *analysis = viewer_analysis(request, 0, settings);
    return analysis ? analysis_flat(analysis, grouping) : NULL;
}

/* The settings for the main thread alone, where that differs from all threads. */
static struct analysis_settings on_main_thread(const struct profile *profile,
                                               struct analysis_settings settings)
{
    bool has_threads = profile_has_threads(profile);
    settings.threads = has_threads ? "main" : NULL;
    return settings;
}

/* That of the average rank. A sum over threads is no duration, nor is the time in only some calls.
 */
static double main_thread_time(struct request *request, struct analysis_settings settings)
{
    const struct profile *profile = request->profile;
    uint32_t time = profile_find_metric(profile, "time");
    if (time == NO_ID)
        return UNKNOWN;
    if (time != profile->main_metric || settings.metric)
        settings.metric = "time";
    settings = on_main_thread(profile, settings);
    struct analysis *analysis = viewer_analysis(request, 0, &settings);
    if (!analysis)
        return UNKNOWN;
    const struct analysis_info *info = analysis_info_of(analysis);
    struct figures run = analysis_reported_run(analysis);
    if (known(run.total) && !info->sum_as_printed)
        return run.total;
    if (!info->covers_the_run || !info->evidence.functions || info->sum_as_printed)
        return UNKNOWN;
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    return flat ? flat->percent_base_mean : UNKNOWN;
}

static void add_share(struct group_shares *shares, const char *group, double percent)
{
    if (!group || !(percent > 0))
        return;
    for (size_t i = 0; i < shares->list.count; i++)
        if (same_text(shares->list.items[i].group, group)) {
            shares->list.items[i].percent += percent;
            return;
        }
    vec_push(&shares->list, (struct group_share){group, percent});
}

/* An instrumented run has its parallel loops and its barriers in one group. */
static const char *share_name(const struct function *function)
{
    bool is_barrier =
        function_is(function, KIND_OPENMP_CONSTRUCT) && function_is(function, KIND_IDLE);
    return is_barrier ? "OMP wait" : function->group;
}

/* A summary's own figures for its groups include the functions that it leaves out. Otherwise the
 * functions are added up here, which spares a second pass over a large run's rows. */
static void add_group_shares(struct request *request, const struct analysis_settings *settings,
                             struct group_shares *shares)
{
    const struct profile *profile = request->profile;
    const struct flat *flat =
        flat_under(request, settings, profile->thresholded ? GROUP_BY_GROUP : GROUP_BY_FUNCTION);
    for (size_t i = 0; flat && i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        const struct function *function =
            entry->function == NO_ID ? NULL : &profile->functions.items[entry->function];
        if (!function)
            add_share(shares, *entry->name == '[' ? NULL : entry->name, entry->cost.self_pct);
        else if (!function_is(function, KIND_ON_GPU))
            add_share(shares, share_name(function), entry->cost.self_pct);
    }
}

/* The time in the functions that are of that kind. */
static double time_in(struct request *request, const struct analysis_settings *settings,
                      enum function_kind kind)
{
    const struct flat *flat = flat_under(request, settings, GROUP_BY_FUNCTION);
    double time = 0;
    for (size_t i = 0; flat && i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        /* A kernel's total may include the host's calls that launch it. */
        bool by_self =
            !known(entry->cost.total_mean) || (kind == KIND_ON_GPU && known(entry->cost.self_mean));
        if (function_is(&request->profile->functions.items[entry->function], kind))
            time = add_known(time, by_self ? entry->cost.self_mean : entry->cost.total_mean);
    }
    return time;
}

static int compare_shares(const void *a, const void *b, void *context)
{
    (void)context;
    const struct group_share *x = a, *y = b;
    return x->percent != y->percent ? (x->percent < y->percent) - (x->percent > y->percent)
                                    : compare_naturally(x->group, y->group);
}

static void add_part(struct buffer *line, const char *label, const char *value)
{
    buffer_format(line, "%s%s%s%s", line->length ? "  " : "", label, *label ? " " : "", value);
}

static void add_duration(struct buffer *line, const char *label, double seconds)
{
    char *value = seconds < 1000 ? xstrdup(format_amount(seconds, "s").text)
                                 : xformat("%s s", format_count(round(seconds)).text);
    add_part(line, label, value);
    free(value);
}

static void add_percent(struct buffer *line, const char *label, double percent)
{
    char *value = percent < 1 ? xstrdup("<1%") : xformat("%.0f%%", fmin(percent, 100));
    add_part(line, label, value);
    free(value);
}

char *summarise_run(struct request *request, const struct analysis_settings *opening)
{
    const struct profile *profile = request->profile;
    /* It is of the whole run, whatever the user has narrowed the view to. */
    struct analysis_settings settings = {
        .metric = same_text(opening->metric, "time") ? "time" : NULL,
        .threads = same_text(opening->threads, "main") ? "main" : NULL,
        .fold_mpi = opening->fold_mpi,
        .fold_runtime = opening->fold_runtime};
    const struct metric *metric = &profile->metrics.items[profile->main_metric];
    bool has_functions = evidence_of(profile, profile->main_metric).functions;
    double wall = profile->duration > 0 ? profile->duration : main_thread_time(request, settings);
    struct buffer line = {0};
    if (wall > 0)
        add_duration(&line, "", wall);
    /* Samples are taken only on a CPU. Where they leave out much of the run, the rows would not add
     * up to its time, so both are given. */
    uint32_t time = profile_find_metric(profile, "time");
    bool is_sampled = time != NO_ID && profile->metrics.items[time].sample_weight > 0;
    double sampled = is_sampled ? main_thread_time(request, settings) : UNKNOWN;
    if (sampled < LEAST_SAMPLED_SHARE * wall)
        buffer_format(&line, " (CPU %s)", format_amount(sampled, "s").text);

    /* Streams that run at once count each, so this is the most that the GPU can have been busy. */
    double gpu = holds_gpu_work(profile, NULL) ? time_in(request, &settings, KIND_ON_GPU) : 0;
    if (gpu > 0 && wall > 0)
        add_percent(&line, "GPU busy", 100 * gpu / wall);
    else if (gpu > 0)
        add_duration(&line, "GPU busy", gpu);

    struct group_shares shares = {0};
    settings = gpu > 0 || metric->groups_overlap ? on_main_thread(profile, settings) : settings;
    if (has_functions && metric->groups_overlap)
        add_share(&shares, "MPI", 100 * time_in(request, &settings, KIND_MPI) / wall);
    else if (has_functions && !profile->stopped_job)
        add_group_shares(request, &settings, &shares);
    sort_items(shares.list.items, shares.list.count, sizeof(struct group_share), compare_shares,
               NULL);
    for (size_t i = 0; i < shares.list.count && i < MOST_GROUPS_SHOWN; i++) {
        const struct group_share *share = &shares.list.items[i];
        /* "USER 100%" would say nothing. */
        if (share->percent >= 1 && (shares.list.count > 1 || share->percent < 99.5))
            add_percent(&line, share->group, share->percent);
    }
    free(shares.list.items);
    return line.data;
}
