/* The words that say what a table is. */
#include "views/request.h"

#include <stdlib.h>

void describe_run_size(const struct profile *profile, struct buffer *out)
{
    struct map hosts = {0};
    for (size_t i = 0; i < profile->ranks.count; i++)
        if (profile->ranks.items[i].host)
            map_put(&hosts, (uintptr_t)profile->ranks.items[i].host, 0);
    size_t host_count = hosts.entries.count;
    map_free(&hosts);
    if (!profile->rank_count) {
        buffer_add(out, "rank count unknown");
        return;
    }
    buffer_format(out, "%s rank%s", format_count(profile->rank_count).text,
                  profile->rank_count == 1 ? "" : "s");
    if (profile_has_threads(profile))
        buffer_format(out, ", %s threads",
                      format_count((double)profile_thread_count(profile)).text);
    if (host_count && profile->rank_count > 1 &&
        profile->ranks.count >= (size_t)profile->rank_count)
        buffer_format(out, " on %s host%s", format_count((double)host_count).text,
                      host_count == 1 ? "" : "s");
}

static void describe_ranks(const struct request *request, const struct analysis_info *info,
                           struct buffer *out)
{
    static const char *const statistics[] = {"mean", "sum", "minimum", "maximum"};
    enum { LONGEST_LIST = 40 };
    const struct analysis_settings *settings = analysis_settings_of(request->analysis);
    bool lists_ranks = view_descriptor(request->query->view)->lists_ranks;
    bool some = info->narrowed && settings->ranks;
    int32_t number;
    bool one = some && parse_index(settings->ranks, &number);
    if (info->is_ratio && settings->statistic <= STAT_SUM && !some)
        buffer_add(out, request->profile->rank_count == 1 || lists_ranks ? "" : ", over all ranks");
    else if (info->sum_as_printed && settings->statistic <= STAT_SUM)
        buffer_add(out, ", sum over the run as printed");
    else if (!lists_ranks && request->profile->rank_count != 1 && !one)
        buffer_format(out, ", %s of %s", statistics[settings->statistic], some ? "" : "all ranks");
    else if (some)
        buffer_add(out, ", ");
    if (some) {
        buffer_format(out, "rank%s %.*s%s", one ? "" : "s", LONGEST_LIST, settings->ranks,
                      text_width(settings->ranks) > LONGEST_LIST ? "..." : "");
    }
    bool of_gpu_alone =
        request->query->work == WORK_GPU && !settings->threads && settings->by == BY_RANK;
    if (!info->evidence.threads || of_gpu_alone)
        return;
    if (same_text(settings->threads, "main"))
        buffer_add(out, ", main thread");
    else if (settings->threads && !same_text(settings->threads, "all"))
        buffer_format(out, ", thread%s %s", parse_index(settings->threads, &number) ? "" : "s",
                      settings->threads);
    else if (request->profile->locations.count && !(lists_ranks && settings->by == BY_THREAD))
        buffer_add(out, ", threads summed");
    if (settings->by == BY_THREAD)
        buffer_add(out, lists_ranks ? ", by thread" : ", imbalance by thread");
}

static void describe_filters(const struct query *query, const struct table *table,
                             struct buffer *out)
{
    const struct analysis_settings *settings = &query->settings;
    if (settings_have_window(settings) && view_descriptor(query->view)->ignores_window) {
        buffer_add(out, ", whole run (not the window)");
    } else if (settings_have_window(settings)) {
        buffer_add(out, ", window ");
        time_span_describe(settings->window, out);
    }
    if (settings->focus)
        buffer_format(out, ", focus /%s/", settings->focus);
    if (settings->focus_path)
        buffer_add(out, ", one subtree");
    if ((settings->focus || settings->focus_path) && known(table->percent_base))
        buffer_format(out, " (100%% = %s)", format_amount(table->percent_base, table->unit).text);
    if (settings->hide)
        buffer_format(out, ", hiding /%s/", settings->hide);
    if (settings->fold_mpi && settings->fold_runtime)
        buffer_add(out, ", MPI and runtime folded");
    else if (settings->fold_mpi || settings->fold_runtime)
        buffer_add(out, settings->fold_mpi ? ", MPI folded" : ", runtime folded");
    if (query->work == WORK_GPU || query->work == WORK_HOST)
        buffer_add(out, query->work == WORK_GPU ? ", GPU work only" : ", host work only");
    if (query->filter)
        buffer_format(out, ", filter /%s/", query->filter);
    if (query->threshold > 0)
        buffer_format(out, ", above %g%%", query->threshold);
    if (table->unlimited_count > table->row_count)
        buffer_format(out, ", first %zu of %zu rows", table->row_count, table->unlimited_count);
}

static const char *metric_heading(const struct metric *metric)
{
    return metric->is_headed_by_title ? metric->title : metric->name;
}

void describe_table(const struct request *request, struct table *table)
{
    const struct profile *profile = request->profile;
    const struct analysis_info *info =
        request->analysis ? analysis_info_of(request->analysis) : NULL;
    table->view = request->query->view;
    table->format = profile->format;
    if (request->selected != NO_ID)
        table->title_function = function_label(profile, request->selected);
    table->rank_count = profile->rank_count;
    const struct metric *metric = info ? info->metric
                                  : profile->metrics.count
                                      ? &profile->metrics.items[profile->main_metric]
                                      : NULL;
    for (size_t i = 0; request->query->settings.by == BY_THREAD && i < table->columns.count; i++)
        if (table->columns.items[i].kind == CELL_STRIP)
            table->columns.items[i].title = "Threads";
    struct buffer text = {0};
    if (table->metric || info)
        buffer_add(&text, table->metric ? table->metric : metric_heading(metric));
    if (info && info->formula && !table->metric)
        buffer_format(&text, " = %s", info->formula);
    if (metric && !table->metric) {
        table->metric = metric->name;
        table->unit = metric->unit;
    }
    for (size_t i = 0; i < table->columns.count; i++)
        if (!table->columns.items[i].unit)
            table->columns.items[i].unit = table->unit;
    if (info)
        describe_ranks(request, info, &text);
    else if (request->query->settings.ranks)
        buffer_format(&text, ", ranks %s", request->query->settings.ranks);
    describe_filters(request->query, table, &text);
    const char *choices = after_prefix(buffer_text(&text), ", ");
    table->choices = table_keep(table, choices ? choices : buffer_text(&text));

    buffer_clear(&text);
    describe_run_size(profile, &text);
    table->run = (struct run_line){profile->title, profile->tool, table_keep(table, text.data),
                                   table_keep(table, viewer_load(request->viewer))};
    free(text.data);

    for (size_t run = 0; run < viewer_run_count(request->viewer); run++) {
        const struct profile *warned = viewer_profile(request->viewer, run);
        for (size_t i = 0; i < warned->warnings.count; i++)
            vec_push(&table->warnings,
                     run ? arena_format(&table->arena, "baseline: %s", warned->warnings.items[i])
                         : warned->warnings.items[i]);
    }
    warn_of_implausible_figures(request->viewer, table);
    table->report_warning_count = table->warnings.count;
    if (request->warning.length)
        vec_push(&table->warnings, table_keep(table, request->warning.data));
}

void note_tree_quality(const struct request *request, struct table *table, bool estimated)
{
    const struct analysis_info *info = analysis_info_of(request->analysis);
    if (estimated)
        table_note(table, "An estimate: the report has arcs and no full call paths, so a function "
                          "is taken to cost the same for every caller.");
    else if (info->metric->approximate)
        table_note(table, "The report's call paths are approximate.");
}

void use_metric_alone(const struct request *request, struct table *table)
{
    const struct profile *profile = request->profile;
    const char *name = request->query->settings.metric;
    uint32_t id = name ? profile_find_metric(profile, name) : profile->main_metric;
    if (id >= profile->metrics.count)
        return;
    table->metric = profile->metrics.items[id].name;
    table->unit = profile->metrics.items[id].unit;
}
