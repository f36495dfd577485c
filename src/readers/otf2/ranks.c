/* Which rank and thread each location is, and which ranks a communicator's positions stand for. */
#include "prentice/bounds.h"
#include "readers/common/sorter.h"
#include "readers/otf2/definitions.h"

#include <stdlib.h>

static int compare_group_ids(const void *a, const void *b, void *context)
{
    (void)context;
    return ORDER_OF((*(struct otf2_location_group *const *)a)->id,
                    (*(struct otf2_location_group *const *)b)->id);
}

/* A rank is a place in MPI's list of main threads. Other processes follow, in order of their ids.
 */
static void number_processes(struct otf2_definitions *all)
{
    all->rank_count = capped_rank(all->mpi_rank_count);
    for (int32_t rank = 0; rank < all->rank_count; rank++) {
        const struct otf2_location *thread = FIND_DEFINED(all->locations, all->main_threads[rank]);
        struct otf2_location_group *process =
            thread ? FIND_DEFINED(all->location_groups, thread->group) : NULL;
        if (process && process->rank == NO_RANK)
            process->rank = rank;
    }
    VEC(struct otf2_location_group *) others = {0};
    for (size_t i = 0; i < all->locations.count; i++) {
        const struct otf2_location *thread = &all->locations.items[i];
        struct otf2_location_group *process = FIND_DEFINED(all->location_groups, thread->group);
        if (thread->kind == LOCATION_THREAD && process && process->rank == NO_RANK)
            vec_push(&others, process);
    }
    sort_items(others.items, others.count, sizeof *others.items, compare_group_ids, NULL);
    for (size_t i = 0; i < others.count && all->rank_count < MAX_RANKS; i++)
        if (others.items[i]->rank == NO_RANK)
            others.items[i]->rank = all->rank_count++;
    free(others.items);
}

/* A device's context belongs to the process that created it. */
static int32_t rank_of(const struct otf2_definitions *all, const struct otf2_location *location)
{
    const struct otf2_location_group *group = FIND_DEFINED(all->location_groups, location->group);
    if (group && group->rank == NO_RANK)
        group = FIND_DEFINED(all->location_groups, group->creator);
    if (group)
        return group->rank;
    return all->rank_count == 1 ? 0 : NO_RANK;
}

/* The process's place in the system tree, or the node that this lies in. */
static const char *host_of(const struct otf2_definitions *all,
                           const struct otf2_location_group *process)
{
    enum { MOST_LEVELS = 8 }; /* and so no circle is followed for ever */
    const struct otf2_system_node *own = FIND_DEFINED(all->system_nodes, process->system_node);
    const struct otf2_system_node *above = own;
    for (int level = 0; above && level < MOST_LEVELS; level++) {
        if (same_text(otf2_string(all, above->kind), "node"))
            return otf2_string(all, above->name);
        above = FIND_DEFINED(all->system_nodes, above->parent);
    }
    /* EZTrace puts the program's name there. */
    return own && !all->is_eztrace ? otf2_string(all, own->name) : NULL;
}

static int compare_locations(const void *left, const void *right, void *context)
{
    (void)context;
    const struct otf2_location *a = left, *b = right;
    if (a->rank != b->rank)
        return ORDER_OF(a->rank, b->rank);
    return a->kind != b->kind ? ORDER_OF(a->kind, b->kind) : ORDER_OF(a->id, b->id);
}

void otf2_number_ranks(struct otf2_definitions *definitions, struct profile *profile)
{
    number_processes(definitions);
    profile_set_rank_count(profile, definitions->rank_count);
    for (size_t i = 0; i < definitions->location_groups.count; i++) {
        const struct otf2_location_group *group = &definitions->location_groups.items[i];
        if (group->rank != NO_RANK && group->is_process)
            profile_set_host(profile, group->rank, host_of(definitions, group));
    }
    struct otf2_location *locations = definitions->locations.items;
    size_t count = definitions->locations.count;
    for (size_t i = 0; i < count; i++)
        locations[i].rank = rank_of(definitions, &locations[i]);
    sort_items(locations, count, sizeof *locations, compare_locations, NULL);
    for (size_t i = 1; i < count; i++)
        if (locations[i].rank == locations[i - 1].rank)
            locations[i].thread = locations[i - 1].thread + 1;
}

/* The events of one rank come together, so the group remembers its latest answer. */
static bool is_member(struct otf2_group *group, int32_t rank)
{
    if (group->asked_rank != rank) {
        group->asked_rank = rank;
        group->has_asked_rank = group->is_self;
        for (uint32_t i = 0; i < group->count; i++)
            group->has_asked_rank |= group->ranks[i] == (uint64_t)rank;
    }
    return group->has_asked_rank;
}

int32_t otf2_world_rank(struct otf2_definitions *definitions, OTF2_CommRef communicator,
                        uint32_t position, int32_t rank)
{
    const struct otf2_communicator *named = FIND_DEFINED(definitions->communicators, communicator);
    struct otf2_group *group = named ? FIND_DEFINED(definitions->groups, named->group) : NULL;
    /* On an intercommunicator, the position is in the group that the rank is not in. */
    if (group && named->other_group != OTF2_UNDEFINED_GROUP && is_member(group, rank))
        group = FIND_DEFINED(definitions->groups, named->other_group);
    if (!group)
        return NO_RANK;
    if (group->is_self)
        return rank;
    if (!group->events_name_ranks && position >= group->count)
        return NO_RANK;
    uint64_t world_rank = group->events_name_ranks ? position : group->ranks[position];
    return world_rank < (uint64_t)definitions->rank_count ? (int32_t)world_rank : NO_RANK;
}

static uint64_t group_size(const struct otf2_definitions *definitions, OTF2_GroupRef id)
{
    const struct otf2_group *group = FIND_DEFINED(definitions->groups, id);
    if (!group)
        return 0;
    return group->is_self ? 1 : group->count;
}

uint64_t otf2_communicator_size(const struct otf2_definitions *definitions,
                                OTF2_CommRef communicator)
{
    const struct otf2_communicator *named = FIND_DEFINED(definitions->communicators, communicator);
    if (!named)
        return 0;
    return group_size(definitions, named->group) + group_size(definitions, named->other_group);
}
