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

static bool fill(struct analysis *analysis, const struct feed *feed, const struct keys *keys,
                 size_t offset, struct series *series)
{
    const struct units *units = scope_units(&analysis->scope);
    double *row = reduce_keys(&analysis->watch, feed, keys);
    if (!row)
        return false;
    double *room = xcalloc(feed->scope->width, sizeof *room);
    const double *values = row_by_unit(feed, units, row, room);
    for (size_t i = 0; i < units->list.count; i++) {
        double value = values[i] / feed->divisor;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each unit has a point */
        *(double *)(void *)((char *)&series->points.items[i] + offset) = value;
    }
    free(room);
    free(row);
    return true;
}

/* Fills the field only if one of the keys has a row. */
static bool fill_if_any(struct analysis *analysis, struct feed feed, const struct keys *keys,
                        size_t offset, struct series *series)
{
    for (size_t i = 0; i < keys->list.count; i++)
        if (feed_has(&feed, keys->list.items[i]))
            return fill(analysis, &feed, keys, offset, series);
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
    recipe->has_self = !analysis->basis.metric->groups_overlap;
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
                            struct series *series)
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
    bool done =
        (!recipe.has_self ||
         fill(analysis, &paths->self, &recipe.self, offsetof(struct point, self), series)) &&
        (!recipe.has_total ||
         fill(analysis, &paths->self, &recipe.total, offsetof(struct point, total), series)) &&
        (!with_mpi ||
         fill(analysis, &paths->self, &recipe.mpi, offsetof(struct point, mpi), series)) &&
        fill_if_any(analysis, paths->calls, &recipe.calls, offsetof(struct point, calls), series);
    recipe_free(&recipe);
    return done;
}

static bool fill_program_tallies(struct analysis *analysis, struct series *series)
{
    const struct profile *profile = analysis->basis.profile;
    struct feed self = metric_feed(analysis, CHANNEL_FUNCTION_SELF);
    struct recipe recipe = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        vec_push(&recipe.self.list, i);
        if (profile->functions.items[i].is_mpi)
            vec_push(&recipe.mpi.list, i);
    }
    bool done = (analysis->basis.metric->groups_overlap ||
                 fill_if_any(analysis, self, &recipe.self, offsetof(struct point, self), series)) &&
                fill_if_any(analysis, self, &recipe.mpi, offsetof(struct point, mpi), series) &&
                (!self.rows || fill_if_any(analysis, calls_feed(analysis, CALLS_FUNCTION),
                                           &recipe.self, offsetof(struct point, calls), series));
    recipe_free(&recipe);
    return done;
}

static bool fill_from_tallies(struct analysis *analysis, const struct target *target,
                              struct series *series)
{
    if (target->kind == TARGET_PROGRAM)
        return fill_program_tallies(analysis, series);
    const struct profile *profile = analysis->basis.profile;
    bool of_line = target->kind == TARGET_LINE;
    struct keys keys = {0};
    if (target->kind == TARGET_FUNCTION)
        vec_push(&keys.list, target->function);
    for (uint32_t i = 0; of_line && i < profile->lines.count; i++)
        if (is_target_line(target, profile->lines.items[i]))
            vec_push(&keys.list, i);
    struct feed self = metric_feed(analysis, of_line ? CHANNEL_LINE_SELF : CHANNEL_FUNCTION_SELF);
    struct feed total =
        metric_feed(analysis, of_line ? CHANNEL_LINE_TOTAL : CHANNEL_FUNCTION_TOTAL);
    bool done = fill_if_any(analysis, self, &keys, offsetof(struct point, self), series) &&
                fill_if_any(analysis, total, &keys, offsetof(struct point, total), series) &&
                (of_line || (!self.rows && !total.rows) ||
                 fill_if_any(analysis, calls_feed(analysis, CALLS_FUNCTION), &keys,
                             offsetof(struct point, calls), series));
    free(keys.list.items);
    return done;
}

static int compare_points(const void *a, const void *b, void *context)
{
    (void)context;
    const struct point *x = a, *y = b;
    return x->rank != y->rank ? (x->rank > y->rank) - (x->rank < y->rank)
                              : (x->thread > y->thread) - (x->thread < y->thread);
}

static struct point blank_point(int32_t rank, int32_t thread, const char *host)
{
    return (struct point){rank, thread, host, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}

/* Printed figures for one point: several statements (threads of a rank, functions) add up. */
struct printed {
    struct map index;
    struct series sums;
};

static void add_printed(const struct analysis *analysis, struct printed *printed, int32_t rank,
                        int32_t thread, const struct figures *figures)
{
    uint64_t key = map_pair((uint32_t)rank, (uint32_t)thread);
    if (map_get(&printed->index, key) == NO_ID) {
        const struct rank *held = profile_find_rank(analysis->basis.profile, rank);
        map_put(&printed->index, key, (uint32_t)printed->sums.points.count);
        vec_push(&printed->sums.points, blank_point(rank, thread, held ? held->host : NULL));
    }
    struct point *point = &printed->sums.points.items[map_get(&printed->index, key)];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): what the index holds was pushed */
    point->self = add_known(point->self, figures->self);
    point->total = add_known(point->total, figures->total);
    point->calls = add_known(point->calls, figures->calls);
    point->mpi = add_known(point->mpi, figures->mpi);
}

static void collect_printed(const struct analysis *analysis, struct subject subject,
                            struct printed *printed)
{
    const struct basis *basis = &analysis->basis;
    enum across by = analysis->scope.by;
    struct statements statements = profile_statements(basis->profile, basis->metric_id, subject);
    bool named = false;
    for (size_t i = 0; i < statements.count; i++) {
        const struct statement *statement = &statements.items[i];
        if (!statement_is_selected(analysis, statement, by))
            continue;
        named = true;
        add_printed(analysis, printed, statement->rank,
                    by == BY_THREAD ? statement->thread : ALL_THREADS, &statement->figures);
    }
    /* What holds for all ranks of a serial run holds for its one. */
    if (!named && statements.count && statements.items[0].rank < 0 && by == BY_RANK &&
        basis->profile->rank_count == 1 && !basis->narrowed)
        add_printed(analysis, printed, 0, ALL_THREADS, &statements.items[0].figures);
}

static void lay_printed(struct printed *printed, struct series *series)
{
    for (size_t i = 0; printed->sums.points.count && i < series->points.count; i++) {
        struct point *point = &series->points.items[i];
        uint32_t index =
            map_get(&printed->index, map_pair((uint32_t)point->rank, (uint32_t)point->thread));
        if (index == NO_ID)
            continue;
        struct point *stated = &printed->sums.points.items[index];
        take_known(&point->self, stated->self);
        take_known(&point->total, stated->total);
        take_known(&point->calls, stated->calls);
        take_known(&point->mpi, stated->mpi);
        stated->rank = NO_RANK;
    }
    size_t measured = series->points.count;
    for (size_t i = 0; i < printed->sums.points.count; i++)
        if (printed->sums.points.items[i].rank != NO_RANK)
            vec_push(&series->points, printed->sums.points.items[i]);
    if (series->points.count > measured)
        sort_items(series->points.items, series->points.count, sizeof(struct point), compare_points,
                   NULL);
    map_free(&printed->index);
    free(printed->sums.points.items);
    *printed = (struct printed){0};
}

static void lay_statements(struct analysis *analysis, const struct target *target,
                           struct series *series)
{
    const struct profile *profile = analysis->basis.profile;
    struct printed printed = {0};
    if (target->kind == TARGET_PROGRAM) {
        collect_printed(analysis, (struct subject){SUBJECT_WHOLE, 0}, &printed);
        lay_printed(&printed, series);
        collect_printed(analysis, (struct subject){SUBJECT_RUN, 0}, &printed);
    } else if (target->kind == TARGET_FUNCTION) {
        collect_printed(analysis, (struct subject){SUBJECT_FUNCTION, target->function}, &printed);
    } else if (target->kind == TARGET_LINE) {
        for (uint32_t i = 0; i < profile->lines.count; i++)
            if (is_target_line(target, profile->lines.items[i]))
                collect_printed(analysis, (struct subject){SUBJECT_LINE, i}, &printed);
    } else if (analysis->by_function) {
        uint32_t node = calltree_find(&analysis->by_function->tree, target->path);
        uint32_t stated = node == NO_ID ? NO_ID : stated_node(analysis, node);
        if (stated != NO_ID)
            collect_printed(analysis, (struct subject){SUBJECT_NODE, stated}, &printed);
    }
    lay_printed(&printed, series);
}

bool analysis_series(struct analysis *analysis, const struct target *target, struct series *series)
{
    const struct basis *basis = &analysis->basis;
    const struct units *units = scope_units(&analysis->scope);
    for (size_t i = 0; i < units->list.count; i++) {
        const struct unit *unit = &units->list.items[i];
        vec_push(&series->points, blank_point(unit->rank, unit->thread, unit->host));
    }
    bool from_paths = has_usable_paths(analysis) && basis->metric->rows[CHANNEL_PATH] &&
                      basis->metric->pooling == POOLED_NOT;
    if (from_paths ? !fill_from_paths(analysis, target, series)
                   : target->kind == TARGET_PATH && !analysis_calltree(analysis, false))
        return false;
    if (!(from_paths && basis->reshaped) && !fill_from_tallies(analysis, target, series))
        return false;
    bool changed =
        from_paths && (target->kind == TARGET_PROGRAM ? analysis->focus || analysis->lens.focus_path
                                                      : basis->reshaped);
    if (!changed)
        lay_statements(analysis, target, series);

    size_t kept = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        struct point point = series->points.items[i];
        if (target->kind == TARGET_PROGRAM && !known(point.total))
            point.total = point.self;
        if (known(point.self) || known(point.total) || known(point.calls) || known(point.mpi))
            series->points.items[kept++] = point;
    }
    series->points.count = kept;
    return true;
}

bool analysis_run_time(struct analysis *analysis, double *time)
{
    struct series series = {0};
    bool done = !analysis->basis.lens_reaches_ranks ||
                analysis_series(analysis, &(struct target){.self_only = true}, &series);
    *time = UNKNOWN;
    for (size_t i = 0; done && i < series.points.count; i++)
        *time = fmax(*time, series.points.items[i].total);
    free(series.points.items);
    if (!done || known(*time))
        return done;
    struct figures stated = analysis_stated_run(analysis);
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    *time = known(stated.max) ? stated.max : stated.total;
    if (flat && (!known(*time) || analysis->basis.reshaped))
        *time = flat->whole_mean;
    return flat != NULL;
}
