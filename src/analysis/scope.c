#include "analysis/scope.h"

#include <stdlib.h>

bool scope_has_rank(const struct scope *scope, int32_t rank)
{
    return !scope->chosen_ranks.ranges.count || rank_set_has(&scope->chosen_ranks, rank);
}

bool scope_has_thread(const struct scope *scope, int32_t thread)
{
    return !scope->chosen_threads.ranges.count || rank_set_has(&scope->chosen_threads, thread);
}

const struct units *scope_units(const struct scope *scope)
{
    return scope->by == BY_THREAD ? &scope->threads : &scope->ranks;
}

static uint64_t order_of(const struct profile *profile, uint32_t index)
{
    const struct location *location = &profile->locations.items[index];
    return map_pair((uint32_t)profile->ranks.items[location->rank].number,
                    (uint32_t)location->thread);
}

static int compare_locations(const void *a, const void *b, void *context)
{
    const struct profile *const *profile = context;
    uint64_t x = order_of(*profile, *(const uint32_t *)a);
    uint64_t y = order_of(*profile, *(const uint32_t *)b);
    return (x > y) - (x < y);
}

static uint32_t *locations_in_order(const struct profile *profile)
{
    uint32_t *order = xcalloc(profile->locations.count, sizeof *order);
    bool sorted = true;
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        order[i] = i;
        sorted = sorted && (i == 0 || order_of(profile, i - 1) < order_of(profile, i));
    }
    if (!sorted)
        sort_items(order, profile->locations.count, sizeof *order, compare_locations, &profile);
    return order;
}

static void list_units(struct units *units, const struct scope *scope,
                       const struct profile *profile, const uint32_t *order, enum across by)
{
    units->of_location = xcalloc(scope->width, sizeof *units->of_location);
    units->of_location[0] = NO_ID;
    units->direct = profile->locations.count > 0;
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[order[i]];
        const struct rank *rank = &profile->ranks.items[location->rank];
        bool has_rank = !rank->dropped && scope_has_rank(scope, rank->number);
        bool counts = has_rank && scope_has_thread(scope, location->thread);
        size_t count = units->list.count;
        if (by == BY_THREAD
                ? counts
                : has_rank && (!count || units->list.items[count - 1].rank != rank->number))
            vec_push(&units->list,
                     (struct unit){rank->number, by == BY_THREAD ? location->thread : ALL_THREADS,
                                   rank->host});
        units->of_location[order[i]] = counts ? (uint32_t)units->list.count - 1 : NO_ID;
        units->direct = units->direct && units->of_location[order[i]] == order[i];
    }
    units->direct = units->direct && units->list.count == profile->locations.count;
}

static bool choose_ranks(struct scope *scope, const struct profile *profile, const char *list,
                         struct error *error)
{
    struct rank_set *chosen = &scope->chosen_ranks;
    if (!list || same_text(list, "all"))
        return true;
    if (!rank_set_parse(chosen, list))
        return fail_usage(error, "'%s' is not a list of ranks, such as 0,4-7", list);
    struct rank_range first = chosen->ranges.items[0];
    if (profile->rank_count && first.first >= profile->rank_count)
        return fail(error, "there is no rank %s: the run has ranks 0 to %d", list,
                    profile->rank_count - 1);
    if (profile->rank_count && first.first == 0 && first.last >= profile->rank_count - 1)
        rank_set_free(chosen);
    return true;
}

static bool choose_threads(struct scope *scope, const struct profile *profile, const char *list,
                           struct error *error)
{
    if (!list || same_text(list, "all"))
        return true;
    if (!rank_set_parse(&scope->chosen_threads, same_text(list, "main") ? "0" : list))
        return fail_usage(error, "'%s' is not all, main or a list of threads, such as 0,4-7", list);
    size_t chosen = 0, all = profile->locations.count;
    for (size_t i = 0; i < profile->locations.count; i++)
        chosen += scope_has_thread(scope, profile->locations.items[i].thread);
    for (size_t i = 0; i < profile->statements.count; i++) {
        int32_t thread = profile->statements.items[i].thread;
        all += thread != ALL_THREADS;
        chosen += thread != ALL_THREADS && scope_has_thread(scope, thread);
    }
    if (!all)
        return fail(error, "this report does not tell threads apart, so none can be selected");
    if (!chosen)
        return fail(error, "no rank has a thread %s", list);
    if (chosen == all)
        rank_set_free(&scope->chosen_threads);
    return true;
}

static void mark_selected(struct scope *scope, size_t location_count)
{
    size_t selected = 0;
    for (size_t i = 0; i < location_count; i++)
        selected += scope->ranks.of_location[i] != NO_ID;
    if (selected == location_count)
        return;
    scope->selected = xcalloc(scope->width, sizeof *scope->selected);
    for (size_t i = 0; i < location_count; i++)
        scope->selected[i] = scope->ranks.of_location[i] != NO_ID;
}

bool scope_init(struct scope *scope, const struct profile *profile, const struct lens *lens,
                struct error *error)
{
    *scope = (struct scope){
        .statistic = lens->statistic,
        .by = lens->by,
        .width = profile->locations.count ? profile->locations.count : 1,
    };
    if (!choose_ranks(scope, profile, lens->ranks, error) ||
        !choose_threads(scope, profile, lens->threads, error))
        return false;
    scope->narrowed = scope->chosen_ranks.ranges.count || scope->chosen_threads.ranges.count;
    uint32_t *order = locations_in_order(profile);
    list_units(&scope->ranks, scope, profile, order, BY_RANK);
    if (scope->by == BY_THREAD)
        list_units(&scope->threads, scope, profile, order, BY_THREAD);
    free(order);
    mark_selected(scope, profile->locations.count);
    return true;
}

void scope_free(struct scope *scope)
{
    rank_set_free(&scope->chosen_ranks);
    rank_set_free(&scope->chosen_threads);
    free(scope->ranks.list.items);
    free(scope->ranks.of_location);
    free(scope->threads.list.items);
    free(scope->threads.of_location);
    free(scope->selected);
}
