#include "analysis/rank_selection.h"

#include <stdlib.h>

bool is_rank_selected(const struct rank_selection *selection, int32_t rank)
{
    return !selection->chosen_ranks.ranges.count || rank_set_has(&selection->chosen_ranks, rank);
}

bool is_thread_selected(const struct rank_selection *selection, int32_t thread)
{
    return !selection->chosen_threads.ranges.count ||
           rank_set_has(&selection->chosen_threads, thread);
}

const struct participants *selected_participants(const struct rank_selection *selection)
{
    return selection->by == BY_THREAD ? &selection->threads : &selection->ranks;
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

/* `order` has the locations by rank and thread. A selected rank is listed even if none of its
 * threads is selected, and then counts as 0. */
static void list_participants(struct participants *participants,
                              const struct rank_selection *selection, const struct profile *profile,
                              const uint32_t *order, enum across by)
{
    participants->of_location = xcalloc(selection->width, sizeof *participants->of_location);
    participants->of_location[0] = NO_ID;
    participants->direct = profile->locations.count > 0;
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[order[i]];
        const struct rank *rank = &profile->ranks.items[location->rank];
        bool has_rank = !rank->dropped && is_rank_selected(selection, rank->number);
        bool counts = has_rank && is_thread_selected(selection, location->thread) &&
                      !(by == BY_THREAD && location->is_sum);
        bool is_listed = by == BY_THREAD ? counts : has_rank;
        int32_t thread = by == BY_THREAD ? location->thread : ALL_THREADS;
        size_t count = participants->list.count;
        bool is_new = !count || participants->list.items[count - 1].rank != rank->number ||
                      participants->list.items[count - 1].thread != thread;
        if (is_listed && is_new)
            vec_push(&participants->list, (struct participant){rank->number, thread, rank->host});
        participants->of_location[order[i]] =
            counts ? (uint32_t)participants->list.count - 1 : NO_ID;
        participants->direct =
            participants->direct && participants->of_location[order[i]] == order[i];
    }
    participants->direct =
        participants->direct && participants->list.count == profile->locations.count;
}

static bool choose_ranks(struct rank_selection *selection, const struct profile *profile,
                         const char *list, struct error *error)
{
    struct rank_set *chosen = &selection->chosen_ranks;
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

static bool choose_threads(struct rank_selection *selection, const struct profile *profile,
                           struct reported_entries reported, const char *list, struct error *error)
{
    if (!list || same_text(list, "all"))
        return true;
    if (!rank_set_parse(&selection->chosen_threads, same_text(list, "main") ? "0" : list))
        return fail_usage(error, "'%s' is not all, main or a list of threads, such as 0,4-7", list);
    size_t chosen = 0, all = profile->locations.count;
    for (size_t i = 0; i < profile->locations.count; i++)
        chosen += is_thread_selected(selection, profile->locations.items[i].thread);
    for (size_t i = 0; i < reported.count; i++) {
        int32_t thread = reported.items[i].thread;
        all += thread != ALL_THREADS;
        chosen += thread != ALL_THREADS && is_thread_selected(selection, thread);
    }
    if (!all)
        return fail(error, "this report does not tell threads apart, so none can be selected");
    if (!chosen)
        return fail(error, "no rank has a thread %s", list);
    if (chosen == all)
        rank_set_free(&selection->chosen_threads);
    return true;
}

static void mark_selected(struct rank_selection *selection, size_t location_count)
{
    size_t selected = 0;
    for (uint32_t i = 0; i < location_count; i++)
        if (selection->ranks.of_location[i] != NO_ID) {
            selected++;
            selection->span = span_around(selection->span, (struct index_span){i, i + 1});
        }
    if (!selected)
        selection->span = (struct index_span){0, 1};
    if (selected == location_count)
        return;
    selection->selected = xcalloc(selection->width, sizeof *selection->selected);
    for (size_t i = 0; i < location_count; i++)
        selection->selected[i] = selection->ranks.of_location[i] != NO_ID;
}

bool rank_selection_init(struct rank_selection *selection, const struct profile *profile,
                         struct reported_entries reported, const struct analysis_settings *settings,
                         struct error *error)
{
    *selection = (struct rank_selection){
        .statistic = settings->statistic,
        .by = settings->by,
        .width = profile->locations.count ? profile->locations.count : 1,
    };
    if (!choose_ranks(selection, profile, settings->ranks, error) ||
        !choose_threads(selection, profile, reported, settings->threads, error))
        return false;
    selection->narrowed =
        selection->chosen_ranks.ranges.count || selection->chosen_threads.ranges.count;
    uint32_t *order = locations_in_order(profile);
    list_participants(&selection->ranks, selection, profile, order, BY_RANK);
    if (selection->by == BY_THREAD)
        list_participants(&selection->threads, selection, profile, order, BY_THREAD);
    free(order);
    mark_selected(selection, profile->locations.count);
    return true;
}

void rank_selection_free(struct rank_selection *selection)
{
    rank_set_free(&selection->chosen_ranks);
    rank_set_free(&selection->chosen_threads);
    free(selection->ranks.list.items);
    free(selection->ranks.of_location);
    free(selection->threads.list.items);
    free(selection->threads.of_location);
    free(selection->selected);
}
