/* Making, finishing and freeing a profile. */
#include "model/builder_private.h"

#include "model/function_kinds.h"
#include "model/shown_names.h"
#include "model/stand_ins.h"
#include "model/times_private.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <unistd.h>

struct profile *profile_new(char *(*demangle)(const char *name))
{
    struct profile *profile = xcalloc(1, sizeof *profile);
    profile->builder = xcalloc(1, sizeof *profile->builder);
    profile->builder->demangle = demangle;
    profile->builder->spill.fd = -1;
    profile->builder->times = times_new();
    return profile;
}

bool profile_failed(const struct profile *profile)
{
    return profile->builder->error.kind != ERROR_NONE;
}

void builder_free_indexes(struct builder *builder)
{
    index_free(&builder->functions);
    index_free(&builder->nodes);
    line_index_free(&builder->lines);
    index_free(&builder->reported_entries);
    map_free(&builder->demangled);
    index_free(&builder->arcs);
    map_free(&builder->chains);
    map_free(&builder->locations);
}

static int compare_reported(const void *a, const void *b, void *context)
{
    (void)context;
    const struct reported_entry *x = a, *y = b;
    const int64_t left[] = {x->metric, x->subject.kind, x->subject.id, x->rank, x->thread};
    const int64_t right[] = {y->metric, y->subject.kind, y->subject.id, y->rank, y->thread};
    for (size_t i = 0; i < COUNT_OF(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

bool builder_is_dropped(const struct profile *profile, int32_t rank_number)
{
    const struct rank *rank = profile_find_rank(profile, rank_number);
    return rank && rank->dropped;
}

static void forget_dropped_ranks(struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->reported_entries.count; i++)
        if (!builder_is_dropped(profile, profile->reported_entries.items[i].rank))
            profile->reported_entries.items[kept++] = profile->reported_entries.items[i];
    profile->reported_entries.count = kept;
    forget_counters_of_dropped_ranks(profile);
}

static void settle_rank_count(struct profile *profile)
{
    if (profile->rank_count < 0)
        profile->rank_count = 0;
    if (profile->rank_count)
        builder_has_room(profile, (size_t)profile->rank_count - 1, MAX_RANKS, "ranks");
    for (size_t i = 0; i < profile->locations.count; i++) {
        int32_t number = profile->ranks.items[profile->locations.items[i].rank].number;
        if (number >= profile->rank_count)
            profile->rank_count = number + 1;
    }
}

bool profile_finish(struct profile *profile, struct error *error)
{
    struct builder *builder = profile->builder;
    builder_free_indexes(builder);
    settle_rank_count(profile);
    if (profile_failed(profile))
        return fail(error, "%s", builder->error.message);

    for (size_t i = 0; i < builder->stores.count; i++)
        if (!store_seal(builder->stores.items[i], error))
            return false;
    times_finish(profile);
    classify_functions(profile);
    add_waiting_function(profile);
    choose_shown_names(profile);
    add_time_from_samples(profile);
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (!(profile->metrics.items[i].divisor > 0))
            return fail(error, "the report's clock rate for %s is not a positive number",
                        profile->metrics.items[i].name);
    if (profile->main_metric >= profile->metrics.count)
        profile->main_metric = 0;
    rank_columns_finish(profile);
    forget_dropped_ranks(profile);
    sort_items(profile->reported_entries.items, profile->reported_entries.count,
               sizeof(struct reported_entry), compare_reported, NULL);
    if (builder->unlisted_warnings)
        vec_push(&profile->warnings, arena_format(&profile->strings.arena, "and %zu more warnings",
                                                  builder->unlisted_warnings));
    return true;
}

static void destroy_source(struct row_source *source)
{
    if (source && source->destroy)
        source->destroy(source);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->metrics.count; i++)
        for (size_t kind = 0; !profile->metrics.items[i].borrows_rows && kind < VALUE_KIND_COUNT;
             kind++)
            destroy_source(profile->metrics.items[i].rows[kind]);
    for (size_t kind = 0; kind < CALLS_KIND_COUNT; kind++)
        destroy_source(profile->calls[kind]);
    for (size_t i = 0; i < profile->tables.count; i++) {
        free(profile->tables.items[i].columns.items);
        free(profile->tables.items[i].cells.items);
    }
    struct builder *builder = profile->builder;
    if (builder->spill.fd >= 0)
        close(builder->spill.fd);
    builder_free_indexes(builder);
    times_free(builder->times);
    rank_columns_free(&builder->rank_columns);
    packed_counters_free(&builder->packed_counters);
    map_free(&builder->facts);
    map_free(&profile->rank_by_number);
    roofline_free(profile->roofline);
    strings_free(&profile->strings);
    void *blocks[] = {
        builder->stores.items,
        builder,
        profile->metrics.items,
        profile->functions.items,
        profile->nodes.items,
        profile->arcs.items,
        profile->lines.items,
        profile->line_calls.items,
        profile->chains.items,
        profile->ranks.items,
        profile->locations.items,
        profile->reported_entries.items,
        profile->counters.items,
        profile->facts.items,
        profile->notes.items,
        profile->tables.items,
        profile->warnings.items,
        profile->inputs.items,
        profile->kept_files.items,
        profile->source_dirs.items,
        profile,
    };
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}
