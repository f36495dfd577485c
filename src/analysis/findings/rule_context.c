#include "analysis/findings/rule_context.h"

#include "prentice/compare.h"

#include <stdlib.h>
#include <string.h>

/* Where groups overlap there is no whole, so the largest group that does work stands in. */
static void take_largest_group(struct rule_context *context)
{
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        double percent_base = 100 * entry->cost.total_mean / entry->cost.total_pct;
        if (entry->cost.total_pct > 0 && !(percent_base <= context->run) &&
            does_work(context, entry->function)) {
            context->run = percent_base;
            context->run_name = context->profile->functions.items[entry->function].group;
        }
    }
}

bool covers_the_run(const struct analysis *analysis)
{
    const struct analysis_info *info = analysis_info_of(analysis);
    return info->evidence.paths || info->evidence.arcs ||
           profile_reports_any(info->profile, info->metric_id, SUBJECT_RUN) ||
           (!info->ranks &&
            profile_reports_any(info->profile, info->metric_id, SUBJECT_PERCENT_BASE));
}

static const char *name_of_run(const struct rule_context *context)
{
    if (context->main_thread_alone)
        return "main thread";
    if (!context->is_time)
        return "whole";
    if (context->settings.by == BY_RANK && context->threads_matter)
        return "time of all threads";
    return covers_the_run(context->analysis) ? "run" : "measured time";
}

bool rule_context_use(struct rule_context *context, const struct analysis_settings *settings)
{
    context->settings = *settings;
    context->analysis = context->analyses->under(context->analyses->context, settings);
    context->flat = context->analysis ? analysis_flat(context->analysis, GROUP_BY_FUNCTION) : NULL;
    if (!context->flat)
        return false;
    context->metric = analysis_info_of(context->analysis)->metric;
    context->is_time = is_time_metric(context->metric);
    for (size_t i = 0; i < context->flat->entries.count && !context->has_openmp; i++)
        context->has_openmp =
            is_openmp(&context->profile->functions.items[context->flat->entries.items[i].function]);
    context->run = context->flat->percent_base_mean;
    if (!settings->focus && !settings->focus_path)
        context->run = fmax(context->run, analysis_reported_run(context->analysis).total);
    context->run_name = name_of_run(context);
    if (!known(context->run) && context->metric->groups_overlap)
        take_largest_group(context);
    return true;
}

double sample_weight(const struct metric *metric)
{
    return metric->sample_weight > 0 ? metric->sample_weight : same_text(metric->name, "samples");
}

static bool contains_any(const char *text, const char *const *parts)
{
    for (; text && *parts; parts++)
        if (strcasestr(text, *parts))
            return true;
    return false;
}

static bool is_openmp_runtime(const struct function *function)
{
    static const char *const modules[] = {"libgomp", "libomp", "libiomp", "libcraymp", NULL};
    return contains_any(function->module, modules) || starts_with(function->name, "__kmp") ||
           starts_with(function->name, "gomp_");
}

bool is_openmp(const struct function *function)
{
    return is_openmp_runtime(function) || same_text(function->group, "OMP") ||
           starts_with(function->name, "!$omp");
}

static bool is_waiting_call(const struct function *function)
{
    static const char *const waits[] = {"pthread_cond_", "pthread_barrier", "pthread_join",
                                        "futex_wait",    "sched_yield",     "nanosleep",
                                        "epoll_wait",    "COMPUTE IDLE",    NULL};
    return contains_any(function->name, waits) ||
           (strstr(function->name, "futex") && !same_text(function->group, "USER"));
}

/* Stripped runtimes name their spin loops after any nearby symbol, so all of a runtime counts. */
bool is_idling(const struct function *function)
{
    return !function->is_mpi && (is_openmp_runtime(function) || is_waiting_call(function) ||
                                 (is_openmp(function) && strcasestr(function->name, "barrier")));
}

/* A rank that reads or writes on its own is working, not waiting for others. */
static bool is_independent_io(const struct function *function)
{
    static const char *const calls[] = {"MPI_File_write", "MPI_File_read", NULL};
    static const char *const collective[] = {"_all", "_ordered", "(sync)", NULL};
    return contains_any(function->name, calls) && !contains_any(function->name, collective);
}

bool does_work(const struct rule_context *context, uint32_t id)
{
    const struct function *function = &context->profile->functions.items[id];
    /* Where groups overlap, the host's calls mostly wait for the device's work. */
    if (context->metric->groups_overlap)
        return function->group &&
               (starts_with(function->group, "GPU") || same_text(function->group, "NVTX"));
    return function->is_mpi ? is_independent_io(function) : !is_idling(function);
}

struct finding *add_finding(struct rule_context *context, enum finding_kind kind, uint32_t function,
                            double cost)
{
    struct findings *findings = context->findings;
    uint32_t order = (uint32_t)findings->list.count;
    vec_push(&findings->list,
             (struct finding){
                 .kind = kind, .function = function, .cost = cost, .cause = NO_ID, .order = order});
    return &findings->list.items[order];
}

const char *keep_text(struct rule_context *context, struct buffer *text)
{
    const char *kept = arena_copy(&context->findings->arena, buffer_text(text), text->length);
    free(text->data);
    *text = (struct buffer){0};
    return kept;
}

void add_name(const struct rule_context *context, uint32_t function, struct buffer *text)
{
    enum { LONGEST_NAME = 40 };
    const char *name = context->profile->functions.items[function].name;
    if (strlen(name) > LONGEST_NAME)
        plain_name(name, text);
    else
        buffer_add(text, name);
}

void add_amount(const struct rule_context *context, double value, struct buffer *text)
{
    const struct metric *metric = context->metric;
    buffer_add(text, format_amount(value, metric->unit).text);
    if (!same_text(metric->unit, "s") && !same_text(metric->unit, "bytes"))
        buffer_format(text, " %s", metric->name);
}

void add_cost(const struct rule_context *context, double cost, struct buffer *text)
{
    double percent = 100 * cost / context->run;
    add_amount(context, cost, text);
    buffer_format(text, ", %.*f%% of the %s%s", percent < 9.95, percent, context->run_name,
                  context->metric->groups_overlap ? " time" : "");
}

bool add_line(struct rule_context *context, struct finding *finding, bool by_imbalance,
              struct buffer *text)
{
    if (finding->function == NO_ID || !analysis_info_of(context->analysis)->evidence.lines)
        return true;
    const struct line_costs *lines = analysis_lines(context->analysis);
    const struct line_entry *best = NULL;
    double most = 0, all = 0;
    for (size_t i = 0; lines && i < lines->entries.count; i++) {
        const struct line_entry *entry = &lines->entries.items[i];
        double value = by_imbalance ? entry->cost.imb : entry->cost.self_mean;
        if (entry->place.function != finding->function || !(value > 0))
            continue;
        all += value;
        best = value > most ? entry : best;
        most = fmax(most, value);
    }
    if (best && best->place.file && most >= all / 3) {
        finding->file = best->place.file;
        finding->line = best->place.line;
        buffer_format(text, " (%s:%d)", base_name(finding->file), finding->line);
    }
    return lines != NULL;
}
