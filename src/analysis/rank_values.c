/* The values of the program, a function, a call path or a line on each rank or thread. */
#include "analysis/analysis_private.h"
#include "analysis/lines.h"
#include "analysis/metrics/derived.h"
#include "analysis/reported.h"
#include "analysis/tree_costs.h"

#include <stddef.h>
#include <stdlib.h>

/* The rows that make up each field of a struct rank_value. */
struct field_keys {
    struct keys self, total, calls, mpi;
    bool has_self, has_total;
};

static void field_keys_free(struct field_keys *fields)
{
    free(fields->self.list.items);
    free(fields->total.list.items);
    free(fields->calls.list.items);
    free(fields->mpi.list.items);
}

static bool fill(struct analysis *analysis, const struct metric_rows *rows, const struct keys *keys,
                 size_t offset, struct rank_values *rank_values)
{
    const struct participants *participants = selected_participants(&analysis->rank_selection);
    double *row = reduce_keys(&analysis->watch, rows, keys);
    if (!row)
        return false;
    double *room = xcalloc(rows->rank_selection->width, sizeof *room);
    const double *values = row_by_participant(rows, participants, row, room);
    for (size_t i = 0; i < participants->list.count; i++) {
        double value = values[i] / rows->divisor;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each participant has an entry */
        *(double *)(void *)((char *)&rank_values->entries.items[i] + offset) = value;
    }
    free(room);
    free(row);
    return true;
}

/* Fills the field only if one of the keys has a row. */
static bool fill_if_any(struct analysis *analysis, struct metric_rows rows, const struct keys *keys,
                        size_t offset, struct rank_values *rank_values)
{
    for (size_t i = 0; i < keys->list.count; i++)
        if (metric_rows_has(&rows, keys->list.items[i]))
            return fill(analysis, &rows, keys, offset, rank_values);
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
                          const struct calltree *tree, struct field_keys *fields)
{
    const struct paths *paths = analysis->paths;
    for (uint32_t i = 0, covered = 0; i < tree->count; i++) {
        if (!is_target_node(analysis, target, tree, i))
            continue;
        fields->has_self |= node_has_self(paths, tree, i);
        gather_members(paths, tree, i, USE_SELF, &fields->self);
        if (target->self_only)
            continue;
        if (target->kind != TARGET_LINE)
            gather_members(paths, tree, i, USE_FRAME, &fields->calls);
        if (i >= covered) {
            fields->has_total = true;
            gather_subtree(paths, tree, i, &fields->total);
            covered = tree->nodes[i].end;
        }
    }
}

static void gather_program(const struct analysis *analysis, const struct target *target,
                           struct field_keys *fields)
{
    const struct paths *paths = analysis->paths;
    fields->has_self = !analysis->info.metric->groups_overlap;
    for (uint32_t i = 0; i < paths->count; i++) {
        if (paths->use[i] & USE_SELF && !(paths->use[i] & USE_BESIDE))
            vec_push(&fields->self.list, i);
        if (paths->use[i] & USE_SELF && paths->use[i] & USE_IN_MPI)
            vec_push(&fields->mpi.list, i);
        if (paths->use[i] & USE_FRAME && !target->self_only)
            vec_push(&fields->calls.list, i);
    }
}

static bool fill_from_paths(struct analysis *analysis, const struct target *target,
                            struct rank_values *rank_values)
{
    const struct summed_tree *summed = analysis_calltree(analysis, target->kind == TARGET_LINE);
    if (!summed)
        return false;
    const struct paths *paths = analysis->paths;
    struct field_keys fields = {0};
    if (target->kind == TARGET_PROGRAM)
        gather_program(analysis, target, &fields);
    else
        gather_target(analysis, target, &summed->tree, &fields);
    bool with_mpi = target->kind == TARGET_PROGRAM && paths->self.combine == COMBINE_SUM &&
                    (fields.mpi.list.count || fields.has_self);
    bool done = (!fields.has_self || fill(analysis, &paths->self, &fields.self,
                                          offsetof(struct rank_value, self), rank_values)) &&
                (!fields.has_total || fill(analysis, &paths->self, &fields.total,
                                           offsetof(struct rank_value, total), rank_values)) &&
                (!with_mpi || fill(analysis, &paths->self, &fields.mpi,
                                   offsetof(struct rank_value, mpi), rank_values)) &&
                fill_if_any(analysis, paths->calls, &fields.calls,
                            offsetof(struct rank_value, calls), rank_values);
    field_keys_free(&fields);
    return done;
}

static bool fill_program_flat_values(struct analysis *analysis, struct rank_values *rank_values)
{
    const struct profile *profile = analysis->info.profile;
    struct metric_rows self = analysis->plan.values[VALUES_FUNCTION_SELF];
    struct field_keys fields = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        vec_push(&fields.self.list, i);
        if (function_is(&profile->functions.items[i], KIND_MPI))
            vec_push(&fields.mpi.list, i);
    }
    /* Where groups overlap, one call may be counted in several of them. */
    bool adds_up = self.source && !analysis->info.metric->groups_overlap;
    bool done =
        fill_if_any(analysis, self, &fields.mpi, offsetof(struct rank_value, mpi), rank_values);
    if (done && adds_up)
        done = fill_if_any(analysis, self, &fields.self, offsetof(struct rank_value, self),
                           rank_values) &&
               fill_if_any(analysis, analysis->plan.calls[CALLS_FUNCTION], &fields.self,
                           offsetof(struct rank_value, calls), rank_values);
    field_keys_free(&fields);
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
        analysis->plan.values[of_line ? VALUES_LINE_SELF : VALUES_FUNCTION_SELF];
    struct metric_rows total =
        analysis->plan.values[of_line ? VALUES_LINE_TOTAL : VALUES_FUNCTION_TOTAL];
    bool done =
        fill_if_any(analysis, self, &keys, offsetof(struct rank_value, self), rank_values) &&
        fill_if_any(analysis, total, &keys, offsetof(struct rank_value, total), rank_values) &&
        (of_line || fill_if_any(analysis, analysis->plan.calls[CALLS_FUNCTION], &keys,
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

/* Reported figures by participant. Several entries for one, such as its threads, add up. */
struct reported_sums {
    struct map index;
    struct rank_values sums;
};

static void add_reported(const struct analysis *analysis, struct reported_sums *collected,
                         int32_t rank, int32_t thread, const struct figures *figures)
{
    uint64_t key = map_pair((uint32_t)rank, (uint32_t)thread);
    if (map_get(&collected->index, key) == NO_ID) {
        const struct rank *held = profile_find_rank(analysis->info.profile, rank);
        map_put(&collected->index, key, (uint32_t)collected->sums.entries.count);
        vec_push(&collected->sums.entries,
                 blank_rank_value(rank, thread, held ? held->host : NULL));
    }
    struct rank_value *rank_value = &collected->sums.entries.items[map_get(&collected->index, key)];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): what the index holds was pushed */
    rank_value->self = add_known(rank_value->self, figures->self);
    rank_value->total = add_known(rank_value->total, figures->total);
    rank_value->calls = add_known(rank_value->calls, figures->calls);
    rank_value->mpi = add_known(rank_value->mpi, figures->mpi);
}

static void collect_reported(const struct analysis *analysis, struct subject subject,
                             struct reported_sums *collected)
{
    const struct analysis_info *info = &analysis->info;
    enum across by = analysis->rank_selection.by;
    struct reported_entries entries = reported_about(&analysis->plan.data, subject);
    bool named = false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct reported_entry *entry = &entries.items[i];
        if (!reported_entry_is_selected(analysis, entry, by))
            continue;
        named = true;
        add_reported(analysis, collected, entry->rank,
                     by == BY_THREAD ? entry->thread : ALL_THREADS, &entry->figures);
    }
    /* What holds for all ranks of a serial run holds for its one. */
    if (!named && entries.count && entries.items[0].rank < 0 && by == BY_RANK &&
        info->profile->rank_count == 1 && !info->narrowed)
        add_reported(analysis, collected, 0, ALL_THREADS, &entries.items[0].figures);
    free(entries.allocated);
}

static void lay_reported_over(struct reported_sums *collected, struct rank_values *rank_values)
{
    for (size_t i = 0; collected->sums.entries.count && i < rank_values->entries.count; i++) {
        struct rank_value *rank_value = &rank_values->entries.items[i];
        uint32_t index = map_get(
            &collected->index, map_pair((uint32_t)rank_value->rank, (uint32_t)rank_value->thread));
        if (index == NO_ID)
            continue;
        struct rank_value *reported = &collected->sums.entries.items[index];
        take_known(&rank_value->self, reported->self);
        take_known(&rank_value->total, reported->total);
        take_known(&rank_value->calls, reported->calls);
        take_known(&rank_value->mpi, reported->mpi);
        reported->rank = NO_RANK;
    }
    size_t measured = rank_values->entries.count;
    for (size_t i = 0; i < collected->sums.entries.count; i++)
        if (collected->sums.entries.items[i].rank != NO_RANK)
            vec_push(&rank_values->entries, collected->sums.entries.items[i]);
    if (rank_values->entries.count > measured)
        sort_items(rank_values->entries.items, rank_values->entries.count,
                   sizeof(struct rank_value), compare_rank_values, NULL);
    map_free(&collected->index);
    free(collected->sums.entries.items);
    *collected = (struct reported_sums){0};
}

static void overlay_reported(struct analysis *analysis, const struct target *target,
                             struct rank_values *rank_values)
{
    const struct profile *profile = analysis->info.profile;
    struct reported_sums collected = {0};
    if (target->kind == TARGET_PROGRAM) {
        collect_reported(analysis, (struct subject){SUBJECT_PERCENT_BASE, 0}, &collected);
        lay_reported_over(&collected, rank_values);
        collect_reported(analysis, (struct subject){SUBJECT_RUN, 0}, &collected);
    } else if (target->kind == TARGET_FUNCTION) {
        collect_reported(analysis, (struct subject){SUBJECT_FUNCTION, target->function},
                         &collected);
    } else if (target->kind == TARGET_LINE) {
        for (uint32_t i = 0; i < profile->lines.count; i++)
            if (is_target_line(target, profile->lines.items[i]))
                collect_reported(analysis, (struct subject){SUBJECT_LINE, i}, &collected);
    } else if (analysis->by_function) {
        uint32_t node = calltree_find(&analysis->by_function->tree, target->path);
        uint32_t reported = node == NO_ID ? NO_ID : reported_node(analysis, node);
        if (reported != NO_ID)
            collect_reported(analysis, (struct subject){SUBJECT_NODE, reported}, &collected);
    }
    lay_reported_over(&collected, rank_values);
}

bool analysis_rank_values(struct analysis *analysis, const struct target *target,
                          struct rank_values *rank_values)
{
    if (is_joined(analysis))
        return joined_rank_values(analysis, target, rank_values);
    const struct participants *participants = selected_participants(&analysis->rank_selection);
    for (size_t i = 0; i < participants->list.count; i++) {
        const struct participant *participant = &participants->list.items[i];
        vec_push(&rank_values->entries,
                 blank_rank_value(participant->rank, participant->thread, participant->host));
    }
    struct layers layers = target->kind == TARGET_PROGRAM ? analysis->plan.program_by_rank
                                                          : analysis->plan.part_by_rank;
    if (layers.tree && !fill_from_paths(analysis, target, rank_values))
        return false;
    /* A path's reported figures are found through the tree. */
    if (target->kind == TARGET_PATH && !analysis_calltree(analysis, false))
        return false;
    if (layers.flat_values && !fill_from_flat_values(analysis, target, rank_values))
        return false;
    if (layers.reported)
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
