/* Finding a view's descriptor, and building the view if the report can fill it. */
#include "views/metric_columns.h"

#include "prentice/roofline.h"

#include <string.h>

#include <stdlib.h>

#define DECLARE(constant, descriptor, pane) extern const struct view_descriptor descriptor;
#define ADDRESS(constant, descriptor, pane) &(descriptor),

EACH_VIEW(DECLARE)

const struct view_descriptor *view_descriptor(enum view view)
{
    static const struct view_descriptor *const descriptors[VIEW_COUNT] = {EACH_VIEW(ADDRESS)};
    return descriptors[view];
}

const char *view_empty_text(enum view view)
{
    const char *text = view_descriptor(view)->empty_text;
    return text ? text : "No rows.";
}

static bool any_mentions(struct text_list texts, const char *name)
{
    for (size_t i = 0; i < texts.count; i++)
        if (strstr(texts.items[i], name))
            return true;
    return false;
}

static bool names_traced_wait(const struct query *query)
{
    for (enum traced_wait kind = 0; kind < TRACED_WAIT_COUNT; kind++)
        if (any_mentions(query->columns, traced_wait_name(kind)) ||
            any_mentions(query->settings.formulas, traced_wait_name(kind)))
            return true;
    return is_traced_wait(query->settings.metric);
}

struct times_request view_times_wanted(const struct query *query)
{
    const struct view_descriptor *view = view_descriptor(query->view);
    unsigned parts = view->times | (view->more_times ? view->more_times(query) : 0);
    unsigned needed = view->does_without_times ? 0 : parts;
    if (settings_have_window(&query->settings))
        needed |= TIMES_OF_PATHS;
    if (names_traced_wait(query))
        needed |= TIMES_OF_WAITS;
    return (struct times_request){.parts = needed | parts, .are_needed = needed != 0};
}

static bool has_needed_times(const struct request *request)
{
    struct times_info times = profile_times(request->profile);
    struct times_request wanted = view_times_wanted(request->query);
    if (settings_have_window(&request->query->settings) && !times.offered)
        return refuse_for_lack(request, LACK_COUNT, "times, so no window of time can be chosen");
    return !wanted.are_needed || !(wanted.parts & times.offered & ~times.loaded) ||
           fail(request->error, "this needs the report's times, which were not read");
}

const char *view_action_name(enum view view)
{
    const struct view_descriptor *described = view_descriptor(view);
    return described->action ? described->action : described->name;
}

bool refuse_for_lack(const struct request *request, enum lack lack, const char *what)
{
    const struct profile *profile = request->profile;
    const char *advice = lack < LACK_COUNT ? profile->advice[lack] : NULL;
    return fail(request->error, "this %s report holds no %s%s%s", profile->tool, what,
                advice ? ". To record that: " : "", advice ? advice : "");
}

bool view_is_filled(const struct profile *profile, const char *metric, enum view view)
{
    const struct view_need *need = &view_descriptor(view)->need;
    uint32_t id = metric ? profile_find_metric(profile, metric) : NO_ID;
    return !need->is_met ||
           need->is_met(profile, evidence_of(profile, id == NO_ID ? profile->main_metric : id));
}

/* Calls and samples are counted too, but nobody looks for them among the counters. */
static bool counts_events(const struct metric *metric)
{
    return same_text(metric->unit, "count") && !same_text(metric->name, "visits") &&
           !same_text(metric->name, "calls");
}

bool name_event_metrics(const struct profile *profile, struct buffer *out)
{
    enum { MOST_NAMED = 4 };
    size_t count = 0;
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (counts_events(&profile->metrics.items[i]) && ++count <= MOST_NAMED)
            buffer_format(out, "%s%s", count > 1 ? ", " : "", profile->metrics.items[i].name);
    if (count > MOST_NAMED)
        buffer_format(out, " and %zu more", count - MOST_NAMED);
    return count > 0;
}

static const char *metric_that_fills(const struct profile *profile, enum view view)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (view_is_filled(profile, profile->metrics.items[i].name, view))
            return profile->metrics.items[i].name;
    return NULL;
}

/* Advice on recording is only for what the report does not hold in any form. */
static void refuse_view(const struct request *request)
{
    const struct profile *profile = request->profile;
    const struct view_need *need = &view_descriptor(request->query->view)->need;
    const char *other_metric = metric_that_fills(profile, request->query->view);
    struct buffer events = {0};
    if (other_metric)
        fail(request->error,
             "this %s report holds no %s in this metric, but it does in %s; "
             "--metric, or the explorer's metric key, chooses that",
             profile->tool, need->what, other_metric);
    else if (need->lack == LACK_COUNTERS && name_event_metrics(profile, &events))
        fail(request->error,
             "this %s report has its counters as metrics, function by function: %s. "
             "--metric, or the explorer's metric key, shows one",
             profile->tool, events.data);
    else
        refuse_for_lack(request, need->lack, need->what);
    free(events.data);
}

static bool reports_mpi_per_rank(const struct profile *profile)
{
    for (size_t i = 0; i < profile->reported_entries.count; i++)
        if (profile->reported_entries.items[i].rank > 0 &&
            known(profile->reported_entries.items[i].figures.mpi))
            return true;
    return false;
}

enum view view_default(const struct profile *profile, bool in_explorer)
{
    struct evidence has = evidence_of(profile, profile->main_metric);
    if (in_explorer && profile->roofline && profile->roofline->is_the_report)
        return VIEW_ROOFLINE;
    if (has.functions)
        return in_explorer && profile->stopped_job && has.paths ? VIEW_TREE : VIEW_FLAT;
    if (has.lines)
        return VIEW_SOURCE;
    if (has.ranks && (!profile->counters.count || reports_mpi_per_rank(profile)))
        return VIEW_RANKS;
    if (profile->counters.count)
        return VIEW_COUNTERS;
    return profile->tables.count ? VIEW_TABLES : VIEW_OVERVIEW;
}

struct table *view_build(struct viewer *viewer, const struct query *query,
                         struct progress *progress, struct error *error)
{
    struct query settled = *query;
    struct request request = request_of(viewer, &settled, progress, error);
    const struct view_descriptor *view = view_descriptor(query->view);
    struct table *table = NULL;
    if (!has_needed_times(&request) || !settle_formulas(&request, &settled)) {
        request_free(&request);
        return NULL;
    }
    if (view_is_filled(request.profile, settled.settings.metric, query->view) ||
        (view->need.formulas_may_meet_it && query->settings.formulas.count))
        table = view->build(&request);
    else
        refuse_view(&request);
    if (table && !progress_continue(progress, error)) {
        table_free(table);
        table = NULL;
    }
    for (struct table *part = table; part; part = part->next)
        describe_table(&request, part);
    if (table && table->for_data)
        describe_table(&request, table->for_data);
    request_free(&request);
    return table;
}
