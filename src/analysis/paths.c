#include "analysis/paths.h"

#include "analysis/analysis_private.h"
#include "analysis/estimate.h"

#include <stdlib.h>
#include <string.h>

enum mark { MARK_HIDDEN = 1, MARK_FOCUSED = 2 };

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_mix(hash, hash_bytes(text, strlen(text))) : hash;
}

path_id function_path_id(const struct profile *profile, path_id parent, uint32_t function)
{
    uint64_t hash = hash_mix(parent, 1);
    if (function == NO_ID || profile->functions.items[function].is_remainder)
        return hash | 1;
    const struct function *named = &profile->functions.items[function];
    hash = hash_text(hash, named->name);
    hash = hash_text(hash, profile->identity & IDENTITY_MODULE ? named->module : NULL);
    hash = hash_text(hash, profile->identity & IDENTITY_FILE ? named->file : NULL);
    return hash_mix(hash, profile->identity & IDENTITY_LINE ? (uint64_t)named->line : 0) | 1;
}

static bool is_hidden(const struct analysis *analysis, const struct function *function)
{
    return !function->is_remainder && (pattern_matches(analysis->hide, function->name) ||
                                       pattern_matches(analysis->hide, function->module) ||
                                       pattern_matches(analysis->hide, function->group));
}

bool passes_focus_and_hide(const struct analysis *analysis, const struct function *function)
{
    return !is_hidden(analysis, function) &&
           (!analysis->focus || pattern_matches(analysis->focus, function->name));
}

static uint8_t *mark_functions(const struct analysis *analysis)
{
    const struct profile *profile = analysis->info.profile;
    uint8_t *marks = xcalloc(profile->functions.count, 1);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        if (is_hidden(analysis, function))
            marks[i] |= MARK_HIDDEN;
        if (!function->is_remainder && pattern_matches(analysis->focus, function->name))
            marks[i] |= MARK_FOCUSED;
    }
    return marks;
}

/* Sets each node's frame, and USE_SELF on the paths through the focus. Example: in main > solve
 * > pack > memcpy, with the focus on solve and pack hidden, the selves of solve, pack and memcpy
 * count, and the frame of pack is solve, which gets its self. */
static void mark_downwards(const struct analysis *analysis, struct paths *paths)
{
    enum { IN_PATTERN = 1, IN_SUBTREE = 2, APART = 4 };
    const struct profile *profile = analysis->info.profile;
    path_id wanted = analysis->settings.focus_path;
    uint8_t *marks = mark_functions(analysis), *inside = xcalloc(paths->count, 1);
    path_id *ids = xcalloc(wanted ? paths->count : 0, sizeof *ids);
    for (uint32_t i = 0; i < paths->count; i++) {
        const struct node *node = &paths->nodes[i];
        bool top = node->parent == NO_ID;
        bool under_mpi = !top && paths->use[node->parent] & USE_IN_MPI;
        bool remainder = node->function == NO_ID;
        unsigned mark = remainder ? 0 : marks[node->function];
        bool is_folded = (under_mpi && analysis->settings.fold_mpi) ||
                         (paths->runtime.is_folded && paths->runtime.is_folded[i]);
        bool shown = !(mark & MARK_HIDDEN) && !is_folded;
        paths->frame[i] = shown ? i : top ? NO_ID : paths->frame[node->parent];
        inside[i] = top ? 0 : inside[node->parent];
        if (!analysis->focus || mark & MARK_FOCUSED)
            inside[i] |= IN_PATTERN;
        if (wanted) {
            path_id above = top ? NO_PATH : ids[node->parent];
            ids[i] = shown ? function_path_id(profile, above, node->function) : above;
        }
        if (!wanted || ids[i] == wanted)
            inside[i] |= IN_SUBTREE;
        /* What ran beside its caller cannot be charged to it. */
        if (!shown && node->flags & NODE_CONCURRENT)
            inside[i] |= APART;
        if (inside[i] == (IN_PATTERN | IN_SUBTREE))
            paths->use[i] |= USE_SELF;
        if (under_mpi ||
            (!remainder && function_is(&profile->functions.items[node->function], KIND_MPI)))
            paths->use[i] |= USE_IN_MPI;
        if (!top && (node->flags & NODE_CONCURRENT || paths->use[node->parent] & USE_BESIDE))
            paths->use[i] |= USE_BESIDE;
    }
    free(marks);
    free(inside);
    free(ids);
}

/* Keeps only the nodes that have evidence in this metric, or lead to some. */
static bool mark_upwards(const struct analysis *analysis, struct paths *paths)
{
    bool reported = !paths->estimate && reports_any(&analysis->plan.data, SUBJECT_NODE);
    bool *needed = xcalloc(paths->count, sizeof *needed), any = false;
    for (uint32_t i = paths->count; i-- > 0;) {
        needed[i] |=
            paths->use[i] & USE_SELF &&
            (metric_rows_has(&paths->self, i) || metric_rows_has(&paths->calls, i) ||
             (reported && reports_on(&analysis->plan.data, (struct subject){SUBJECT_NODE, i})));
        if (!needed[i]) {
            paths->use[i] = 0;
            continue;
        }
        any = true;
        if (paths->frame[i] == i)
            paths->use[i] |= USE_FRAME;
        if (paths->nodes[i].parent != NO_ID)
            needed[paths->nodes[i].parent] = true;
    }
    free(needed);
    return any;
}

static bool take_estimated_paths(struct analysis *analysis, struct paths *paths)
{
    const struct graph *graph = analysis_graph(analysis);
    if (!graph)
        return false;
    paths->estimate = estimate_new(analysis->info.profile, graph);
    struct estimated_paths estimated = estimate_paths(paths->estimate);
    paths->nodes = estimated.nodes;
    paths->count = estimated.count;
    paths->self = paths->calls = (struct metric_rows){.rank_selection = &analysis->rank_selection,
                                                      .divisor = 1,
                                                      .pooling = POOLED_MEAN,
                                                      .ranks = analysis->info.ranks};
    paths->self.source = estimated.self;
    paths->calls.source = estimated.calls;
    return true;
}

static bool take_paths(struct analysis *analysis, struct paths *paths)
{
    const struct analysis_info *info = &analysis->info;
    if (analysis->plan.tree == TREE_FROM_ARCS)
        return take_estimated_paths(analysis, paths);
    if (analysis->plan.tree == TREE_NONE)
        return fail(analysis->watch.error,
                    info->evidence.paths
                        ? "this report's call tree holds no values of the selected ranks"
                        : "this report holds no call tree");
    if (analysis->plan.folds_runtime)
        paths->runtime = fold_runtime(info->profile);
    paths->nodes = paths->runtime.nodes ? paths->runtime.nodes : info->profile->nodes.items;
    paths->count = (uint32_t)info->profile->nodes.count;
    paths->self = analysis->plan.values[VALUES_PATH];
    paths->calls = analysis->plan.calls[CALLS_PATH];
    return true;
}

struct paths *analysis_paths(struct analysis *analysis)
{
    if (analysis->paths)
        return analysis->paths;
    struct paths *paths = xcalloc(1, sizeof *paths);
    if (!take_paths(analysis, paths)) {
        paths_free(paths);
        return NULL;
    }
    paths->flags_without_self = NODE_NO_SELF;
    if (analysis->info.metric->is_wait)
        paths->flags_without_self |= NODE_NO_WAITS;
    paths->use = xcalloc(paths->count, sizeof *paths->use);
    paths->frame = xcalloc(paths->count, sizeof *paths->frame);
    mark_downwards(analysis, paths);
    /* A column's metric may well be 0 throughout the focus. */
    bool may_be_empty =
        analysis->owner && analysis->info.metric_id != analysis->info.profile->main_metric;
    if (!mark_upwards(analysis, paths) && !may_be_empty &&
        (analysis->focus || analysis->settings.focus_path)) {
        if (analysis->focus)
            fail(analysis->watch.error, "no call path goes through a function that matches '%s'",
                 analysis->settings.focus);
        fail(analysis->watch.error, "the call path in focus is not in this tree");
        paths_free(paths);
        return NULL;
    }
    return analysis->paths = paths;
}

void paths_free(struct paths *paths)
{
    if (!paths)
        return;
    estimate_free(paths->estimate);
    free(paths->runtime.nodes);
    free(paths->runtime.is_folded);
    free(paths->use);
    free(paths->frame);
    free(paths->self_sums);
    free(paths->calls_sums);
    free(paths);
}
