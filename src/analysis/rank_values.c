/* The values of the program, a function, a call path or a line on each rank or thread. */
#include "analysis/state.h"

#include <stddef.h>
#include <stdlib.h>

/* The rows that make up each field of a point. A field without keys is unknown. */
struct recipe {
    struct keys self, total, calls, mpi;
    bool has_self, has_total;
};

static void recipe_free(struct recipe *recipe)
{
    free(recipe->self.list.items);
    free(recipe->total.list.items);
    free(recipe->calls.list.items);
    free(recipe->mpi.list.items);
}

static bool fill(struct analysis *analysis, const struct metric_rows *metric_rows,
                 const struct keys *keys, size_t offset, struct rank_values *rank_values)
{
    const struct participants *participants = selected_participants(&analysis->rank_selection);
    double *row = reduce_keys(&analysis->watch, metric_rows, keys);
    if (!row)
        return false;
    double *room = xcalloc(metric_rows->rank_selection->width, sizeof *room);
    const double *values = row_by_participant(metric_rows, participants, row, room);
    for (size_t i = 0; i < participants->list.count; i++) {
        double value = values[i] / metric_rows->divisor;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each unit has a point */
        *(double *)(void *)((char *)&rank_values->entries.items[i] + offset) = value;
    }
    free(room);
    free(row);
    return true;
}

/* Fills the field only if one of the keys has a row. */
static bool fill_if_any(struct analysis *analysis, struct metric_rows metric_rows,
                        const struct keys *keys, size_t offset, struct rank_values *rank_values)
{
    for (size_t i = 0; i < keys->list.count; i++)
        if (metric_rows_has(&metric_rows, keys->list.items[i]))
            return fill(analysis, &metric_rows, keys, offset, rank_values);
    return true;
}

static bool is_target_line(const struct target *target, struct source_line place)
{
    return place.line == target->line &&
           (target->function == NO_ID || place.function == target->function) &&
           (!target->file || (place.file && path_has_suffix(place.file, target->file)));
}

static bool is_target_node(const struct analysis *analysis, const struct target *target,
                           const struct calltree *tree, uint32_t node)
{
    if (target->kind == TARGET_LINE)
        return is_target_line(target, line_of_node(analysis, node));
    return target->kind == TARGET_PATH ? tree->nodes[node].id == target->path
                                       : tree->nodes[node].function == target->function;
}

static void gather_target(const struct analysis *analysis, const struct target *target,
                          const struct calltree *tree, struct recipe *recipe)
{
    const struct paths *paths = analysis->paths;
    for (uint32_t i = 0, covered = 0; i < tree->count; i++) {
        if (!is_target_node(analysis, target, tree, i))
            continue;
        recipe->has_self |= node_has_self(paths, tree, i);
        gather_members(paths, tree, i, USE_SELF, &recipe->self);
        if (target->self_only)
            continue;
        if (target->kind != TARGET_LINE)
            gather_members(paths, tree, i, USE_FRAME, &recipe->calls);
        if (i >= covered) {
            recipe->has_total = true;
            gather_subtree(paths, tree, i, &recipe->total);
            covered = tree->nodes[i].end;
        }
    }
}

static void gather_program(const struct analysis *analysis, const struct target *target,
                           struct recipe *recipe)
{
    const struct paths *paths = analysis->paths;
    recipe->has_self = !analysis->info.metric->groups_overlap;
    for (uint32_t i = 0; i < paths->count; i++) {
        if (paths->use[i] & USE_SELF && !(paths->use[i] & USE_BESIDE))
            vec_push(&recipe->self.list, i);
        if (paths->use[i] & USE_SELF && paths->use[i] & USE_IN_MPI)
            vec_push(&recipe->mpi.list, i);
        if (paths->use[i] & USE_FRAME && !target->self_only)
            vec_push(&recipe->calls.list, i);
    }
}

static bool fill_from_paths(struct analysis *analysis, const struct target *target,
                            struct rank_values *rank_values)
{
    const struct summed_tree *summed = analysis_calltree(analysis, target->kind == TARGET_LINE);
    if (!summed)
        return false;
    const struct paths *paths = analysis->paths;
    struct recipe recipe = {0};
    if (target->kind == TARGET_PROGRAM)
        gather_program(analysis, target, &recipe);
    else
        gather_target(analysis, target, &summed->tree, &recipe);
    bool with_mpi = target->kind == TARGET_PROGRAM && paths->self.combine == COMBINE_SUM &&
                    (recipe.mpi.list.count || recipe.has_self);
    bool done = (!recipe.has_self || fill(analysis, &paths->self, &recipe.self,
                                          offsetof(struct rank_value, self), rank_values)) &&
                (!recipe.has_total || fill(analysis, &paths->self, &recipe.total,
                                           offsetof(struct rank_value, total), rank_values)) &&
                (!with_mpi || fill(analysis, &paths->self, &recipe.mpi,
                                   offsetof(struct rank_value, mpi), rank_values)) &&
                fill_if_any(analysis, paths->calls, &recipe.calls,
                            offsetof(struct rank_value, calls), rank_values);
    recipe_free(&recipe);
    return done;
}

static bool fill_program_flat_values(struct analysis *analysis, struct rank_values *rank_values)
{
    const struct profile *profile = analysis->info.profile;
    struct metric_rows self = analysis_metric_rows(analysis, VALUES_FUNCTION_SELF);
    struct recipe recipe = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        vec_push(&recipe.self.list, i);
        if (profile->functions.items[i].is_mpi)
            vec_push(&recipe.mpi.list, i);
    }
    bool done =
        (analysis->info.metric->groups_overlap ||
         fill_if_any(analysis, self, &recipe.self, offsetof(struct rank_value, self),
                     rank_values)) &&
        fill_if_any(analysis, self, &recipe.mpi, offsetof(struct rank_value, mpi), rank_values) &&
        (!self.source ||
         fill_if_any(analysis, analysis_call_rows(analysis, CALLS_FUNCTION), &recipe.self,
                     offsetof(struct rank_value, calls), rank_values));
    recipe_free(&recipe);
    return done;
}

static bool fill_from_flat_values(struct analysis *analysis, const struct target *target,
                                  struct rank_values *rank_values)
{
    if (target->kind == TARGET_PROGRAM)
        return fill_program_flat_values(analysis, rank_values);
    const struct profile *profile = analysis->info.profile;
    bool of_line = target->kind == TARGET_LINE;
    struct keys keys = {0};
    if (target->kind == TARGET_FUNCTION)
        vec_push(&keys.list, target->function);
    for (uint32_t i = 0; of_line && i < profile->lines.count; i++)
        if (is_target_line(target, profile->lines.items[i]))
            vec_push(&keys.list, i);
    struct metric_rows self =
        analysis_metric_rows(analysis, of_line ? VALUES_LINE_SELF : VALUES_FUNCTION_SELF);
    struct metric_rows total =
        analysis_metric_rows(analysis, of_line ? VALUES_LINE_TOTAL : VALUES_FUNCTION_TOTAL);
    bool done =
        fill_if_any(analysis, self, &keys, offsetof(struct rank_value, self), rank_values) &&
        fill_if_any(analysis, total, &keys, offsetof(struct rank_value, total), rank_values) &&
        (of_line || (!self.source && !total.source) ||
         fill_if_any(analysis, analysis_call_rows(analysis, CALLS_FUNCTION), &keys,
                     offsetof(struct rank_value, calls), rank_values));
    free(keys.list.items);
    return done;
}

static int compare_rank_values(const void *a, const void *b, void *context)
{
    (void)context;
    const struct rank_value *x = a, *y = b;
    return x->rank != y->rank ? (x->rank > y->rank) - (x->rank < y->rank)
                              : (x->thread > y->thread) - (x->thread < y->thread);
}

static struct rank_value blank_rank_value(int32_t rank, int32_t thread, const char *host)
{
    return (struct rank_value){rank, thread, host, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}

/* Printed figures for one point: several statements (threads of a rank, functions) add up. */
struct printed {
    struct map index;
    struct rank_values sums;
};

static void add_printed(const struct analysis *analysis, struct printed *printed, int32_t rank,
                        int32_t thread, const struct figures *figures)
{
    uint64_t key = map_pair((uint32_t)rank, (uint32_t)thread);
    if (map_get(&printed->index, key) == NO_ID) {
        const struct rank *held = profile_find_rank(analysis->info.profile, rank);
        map_put(&printed->index, key, (uint32_t)printed->sums.entries.count);
        vec_push(&printed->sums.entries, blank_rank_value(rank, thread, held ? held->host : NULL));
    }
    struct rank_value *rank_value = &printed->sums.entries.items[map_get(&printed->index, key)];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): what the index holds was pushed */
    rank_value->self = add_known(rank_value->self, figures->self);
    rank_value->total = add_known(rank_value->total, figures->total);
    rank_value->calls = add_known(rank_value->calls, figures->calls);
    rank_value->mpi = add_known(rank_value->mpi, figures->mpi);
}

static void collect_printed(const struct analysis *analysis, struct subject subject,
                            struct printed *printed)
{
    const struct analysis_info *info = &analysis->info;
    enum across by = analysis->rank_selection.by;
    struct reported_entries reported_entries =
        profile_reported_entries(info->profile, info->metric_id, subject);
    bool named = false;
    for (size_t i = 0; i < reported_entries.count; i++) {
        const struct reported_entry *reported_entry = &reported_entries.items[i];
        if (!reported_entry_is_selected(analysis, reported_entry, by))
            continue;
        named = true;
        add_printed(analysis, printed, reported_entry->rank,
                    by == BY_THREAD ? reported_entry->thread : ALL_THREADS,
                    &reported_entry->figures);
    }
    /* What holds for all ranks of a serial run holds for its one. */
    if (!named && reported_entries.count && reported_entries.items[0].rank < 0 && by == BY_RANK &&
        info->profile->rank_count == 1 && !info->narrowed)
        add_printed(analysis, printed, 0, ALL_THREADS, &reported_entries.items[0].figures);
}

static void lay_printed(struct printed *printed, struct rank_values *rank_values)
{
    for (size_t i = 0; printed->sums.entries.count && i < rank_values->entries.count; i++) {
        struct rank_value *rank_value = &rank_values->entries.items[i];
        uint32_t index = map_get(
            &printed->index, map_pair((uint32_t)rank_value->rank, (uint32_t)rank_value->thread));
        if (index == NO_ID)
            continue;
        struct rank_value *reported = &printed->sums.entries.items[index];
        take_known(&rank_value->self, reported->self);
        take_known(&rank_value->total, reported->total);
        take_known(&rank_value->calls, reported->calls);
        take_known(&rank_value->mpi, reported->mpi);
        reported->rank = NO_RANK;
    }
    size_t measured = rank_values->entries.count;
    for (size_t i = 0; i < printed->sums.entries.count; i++)
        if (printed->sums.entries.items[i].rank != NO_RANK)
            vec_push(&rank_values->entries, printed->sums.entries.items[i]);
    if (rank_values->entries.count > measured)
        sort_items(rank_values->entries.items, rank_values->entries.count,
                   sizeof(struct rank_value), compare_rank_values, NULL);
    map_free(&printed->index);
    free(printed->sums.entries.items);
    *printed = (struct printed){0};
}

static void overlay_reported(struct analysis *analysis, const struct target *target,
                             struct rank_values *rank_values)
{
    const struct profile *profile = analysis->info.profile;
    struct printed printed = {0};
    if (target->kind == TARGET_PROGRAM) {
        collect_printed(analysis, (struct subject){SUBJECT_PERCENT_BASE, 0}, &printed);
        lay_printed(&printed, rank_values);
        collect_printed(analysis, (struct subject){SUBJECT_RUN, 0}, &printed);
    } else if (target->kind == TARGET_FUNCTION) {
        collect_printed(analysis, (struct subject){SUBJECT_FUNCTION, target->function}, &printed);
    } else if (target->kind == TARGET_LINE) {
        for (uint32_t i = 0; i < profile->lines.count; i++)
            if (is_target_line(target, profile->lines.items[i]))
                collect_printed(analysis, (struct subject){SUBJECT_LINE, i}, &printed);
    } else if (analysis->by_function) {
        uint32_t node = calltree_find(&analysis->by_function->tree, target->path);
        uint32_t reported = node == NO_ID ? NO_ID : reported_node(analysis, node);
        if (reported != NO_ID)
            collect_printed(analysis, (struct subject){SUBJECT_NODE, reported}, &printed);
    }
    lay_printed(&printed, rank_values);
}

bool analysis_rank_values(struct analysis *analysis, const struct target *target,
                          struct rank_values *rank_values)
{
    const struct analysis_info *info = &analysis->info;
    const struct participants *participants = selected_participants(&analysis->rank_selection);
    for (size_t i = 0; i < participants->list.count; i++) {
        const struct participant *unit = &participants->list.items[i];
        vec_push(&rank_values->entries, blank_rank_value(unit->rank, unit->thread, unit->host));
    }
    bool from_paths = has_usable_paths(analysis) && info->metric->rows[VALUES_PATH] &&
                      info->metric->pooling == POOLED_NOT;
    if (from_paths ? !fill_from_paths(analysis, target, rank_values)
                   : target->kind == TARGET_PATH && !analysis_calltree(analysis, false))
        return false;
    if (!(from_paths && info->reshaped) && !fill_from_flat_values(analysis, target, rank_values))
        return false;
    bool changed = from_paths && (target->kind == TARGET_PROGRAM
                                      ? analysis->focus || analysis->settings.focus_path
                                      : info->reshaped);
    if (!changed)
        overlay_reported(analysis, target, rank_values);

    size_t kept = 0;
    for (size_t i = 0; i < rank_values->entries.count; i++) {
        struct rank_value rank_value = rank_values->entries.items[i];
        if (target->kind == TARGET_PROGRAM && !known(rank_value.total))
            rank_value.total = rank_value.self;
        if (known(rank_value.self) || known(rank_value.total) || known(rank_value.calls) ||
            known(rank_value.mpi))
            rank_values->entries.items[kept++] = rank_value;
    }
    rank_values->entries.count = kept;
    return true;
}

bool analysis_run_time(struct analysis *analysis, double *time)
{
    struct rank_values rank_values = {0};
    bool done = !analysis->info.settings_reach_ranks ||
                analysis_rank_values(analysis, &(struct target){.self_only = true}, &rank_values);
    *time = UNKNOWN;
    for (size_t i = 0; done && i < rank_values.entries.count; i++)
        *time = fmax(*time, rank_values.entries.items[i].total);
    free(rank_values.entries.items);
    if (!done || known(*time))
        return done;
    struct figures reported = analysis_reported_run(analysis);
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    *time = known(reported.max) ? reported.max : reported.total;
    if (flat && (!known(*time) || analysis->info.reshaped))
        *time = flat->percent_base_mean;
    return flat != NULL;
}
