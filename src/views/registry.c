/* The views, and what each needs of a report. */
#include "views/request.h"

struct view_kind {
    struct view_info info;
    struct table *(*build)(struct request *request);
};

static const struct view_kind views[VIEW_COUNT] = {
    [VIEW_OVERVIEW] = {{"overview", "Overview", "The run on one page"}, build_overview},
    [VIEW_FLAT] = {{"flat", "Flat", "Cost and imbalance of each function"}, build_flat},
    [VIEW_TREE] = {{"tree", "Tree", "Cost and imbalance of each call path"}, build_tree},
    [VIEW_RANKS] = {{"ranks", "Ranks", "A function, or the whole program, on each rank"},
                    build_ranks},
    [VIEW_SOURCE] = {{"source", "Source", "A function's lines, or the program's hot lines"},
                     build_source},
    [VIEW_CALLERS] = {{"callers", "Callers", "Who calls a function"}, build_callers},
    [VIEW_FLAME] = {{"flame", "Flame", "The call tree as a flame graph"}, build_tree},
    [VIEW_COUNTERS] = {{"counters", "Counters", "Counters and derived figures"}, build_counters},
    [VIEW_TABLES] = {{"tables", "Tables", "The report's other tables"}, build_tables},
    [VIEW_FINDINGS] = {{"findings", "Findings", "Why the run is slow"}, build_findings},
    [VIEW_DIFF] = {{"diff", "Diff", "Each function against the baseline"}, build_diff},
    [VIEW_SCALING] = {{"scaling", "Scaling", "Speed-up over runs of several sizes"}, build_scaling},
    [VIEW_CALLEES] = {{"callees", "Callees", "What a function calls"}, build_callers},
};

const struct view_info *view_info(enum view view)
{
    return &views[view].info;
}

bool refuse_for_lack(const struct request *request, enum lack lack, const char *what)
{
    const struct profile *profile = request->profile;
    const char *advice = lack < LACK_COUNT ? profile->advice[lack] : NULL;
    return fail(request->error, "this %s report holds no %s%s%s", profile->tool, what,
                advice ? ". To record that: " : "", advice ? advice : "");
}

static bool has_declared_lines(const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].line)
            return true;
    return false;
}

static bool has_counters_per_rank(const struct profile *profile)
{
    for (size_t i = 0; i < profile->counters.count; i++)
        if (profile->counters.items[i].rank != NO_RANK)
            return true;
    return false;
}

/* What the view needs and the report lacks, or null. */
static const char *missing(const struct profile *profile, const char *metric, enum view view,
                           enum lack *lack)
{
    uint32_t id = metric ? profile_find_metric(profile, metric) : NO_ID;
    struct evidence has = evidence_of(profile, id == NO_ID ? profile->main_metric : id);
    bool tree = has.paths || has.arcs;
    switch (view) {
    case VIEW_FLAT:
    case VIEW_DIFF:
        *lack = LACK_FUNCTIONS;
        return has.functions ? NULL : "costs of functions";
    case VIEW_TREE:
    case VIEW_FLAME:
    case VIEW_CALLEES:
        *lack = LACK_TREE;
        return tree ? NULL : "call tree";
    case VIEW_CALLERS:
        *lack = LACK_TREE;
        return tree || has.chains ? NULL : "callers";
    case VIEW_RANKS:
        *lack = LACK_RANKS;
        return has.ranks || has_counters_per_rank(profile) ||
                       (profile->rank_count == 1 && has.functions)
                   ? NULL
                   : "values of single ranks";
    case VIEW_SOURCE:
        *lack = LACK_LINES;
        return has.lines || (has.functions && has_declared_lines(profile)) ? NULL : "source lines";
    case VIEW_COUNTERS:
        *lack = LACK_COUNTERS;
        return profile->counters.count ? NULL : "counters";
    case VIEW_TABLES:
        *lack = LACK_COUNT;
        return profile->tables.count ? NULL : "tables besides those in the other views";
    default:
        return NULL;
    }
}

bool view_is_filled(const struct profile *profile, const char *metric, enum view view)
{
    enum lack lack;
    return !missing(profile, metric, view, &lack);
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
    struct request request = request_of(viewer, query, progress, error);
    enum lack lack = LACK_COUNT;
    const char *what = missing(request.profile, query->settings.metric, query->view, &lack);
    struct table *table = NULL;
    if (what)
        refuse_for_lack(&request, lack, what);
    else
        table = views[query->view].build(&request);
    if (table && !progress_continue(progress, error)) {
        table_free(table);
        table = NULL;
    }
    for (struct table *part = table; part; part = part->next)
        describe_table(&request, part);
    request_free(&request);
    return table;
}
