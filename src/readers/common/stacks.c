#include "readers/common/stacks.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>

uint32_t stacks_begin(struct profile *profile)
{
    profile->stopped_job = true;
    return profile_metric(profile, "samples", "samples");
}

struct stack_frame stacks_frame(struct profile *profile, const char *name, char *place,
                                const char *module)
{
    struct stack_frame frame = {0};
    char *colon = place ? strrchr(place, ':') : NULL;
    if (colon) {
        *colon = '\0';
        frame.file = *place && *place != '?' ? profile_string(profile, place) : NULL;
        if (!frame.file || !parse_index(colon + 1, &frame.line))
            frame.line = 0;
    }
    /* All frames without a name share one function, which lies in no single module. */
    struct function function = {.name = *name ? name : "??"};
    if (!starts_with(function.name, "??")) {
        function.file = frame.file;
        function.module = module;
    }
    frame.function = profile_function(profile, &function);
    return frame;
}

uint32_t stacks_node(struct profile *profile, uint32_t parent, const struct stack_frame *frame)
{
    return profile_node_interned(profile, parent, frame->function, frame->file, frame->line);
}

static int by_first_rank(const void *left, const void *right, void *context)
{
    const struct rank_range *a = left, *b = right;
    (void)context;
    return (a->first > b->first) - (a->first < b->first);
}

/* Makes a proper set of ranges that were appended in any order. Adding them to a set one by one
 * would take quadratic time. */
static void settle(struct rank_set *set)
{
    struct rank_set settled = {0};
    sort_items(set->ranges.items, set->ranges.count, sizeof *set->ranges.items, by_first_rank,
               NULL);
    for (size_t i = 0; i < set->ranges.count; i++)
        rank_set_add(&settled, set->ranges.items[i].first, set->ranges.items[i].last);
    rank_set_free(set);
    *set = settled;
}

static void append(struct rank_set *set, const struct rank_set *more)
{
    for (size_t i = 0; i < more->ranges.count; i++)
        vec_push(&set->ranges, more->ranges.items[i]);
}

bool stacks_parse_ranks(struct rank_set *ranks, const char *list)
{
    const char *at = list;
    do {
        uint64_t first = 0, last;
        at = scan_unsigned(skip_blanks(at + (at != list)), &first);
        last = first;
        if (at && (*at == '-' || starts_with(at, "..")))
            at = scan_unsigned(at + (*at == '-' ? 1 : 2), &last);
        if (!at || last < first || last >= MAX_RANKS) {
            rank_set_free(ranks);
            return false;
        }
        vec_push(&ranks->ranges, (struct rank_range){(int32_t)first, (int32_t)last});
    } while (*at == ',');
    settle(ranks);
    if (*at)
        rank_set_free(ranks);
    return !*at;
}

static struct rank_set without(const struct rank_set *set, const struct rank_set *taken)
{
    struct rank_set rest = {0};
    size_t next = 0;
    for (size_t i = 0; i < set->ranges.count; i++) {
        struct rank_range range = set->ranges.items[i];
        for (; next < taken->ranges.count && taken->ranges.items[next].first <= range.last;
             next++) {
            struct rank_range gap = taken->ranges.items[next];
            if (gap.first > range.first)
                rank_set_add(&rest, range.first, gap.first - 1);
            if (gap.last >= range.first)
                range.first = gap.last + 1;
            if (gap.last > range.last)
                break;
        }
        if (range.first <= range.last)
            rank_set_add(&rest, range.first, range.last);
    }
    return rest;
}

struct rank_set *stack_tree_ends(const struct stack_tree *tree)
{
    struct rank_set *sets = xcalloc(tree->branches.count, sizeof *sets);
    for (size_t i = tree->branches.count; i-- > 0;) {
        const struct branch *branch = &tree->branches.items[i];
        struct rank_set children = sets[i];
        settle(&children);
        sets[i] = without(&branch->ranks, &children);
        rank_set_free(&children);
        if (branch->parent != NO_ID)
            append(&sets[branch->parent], &branch->ranks);
    }
    return sets;
}

void stack_tree_free_ends(const struct stack_tree *tree, struct rank_set *ends)
{
    for (size_t i = 0; i < tree->branches.count; i++)
        rank_set_free(&ends[i]);
    free(ends);
}

/* Locations are added in order of rank, so that a range of ranks can be given its values in one
 * call. */
static void add_locations(const struct stack_tree *tree, const struct rank_set *ends,
                          struct profile *profile)
{
    struct rank_set all = {0};
    for (size_t i = 0; i < tree->branches.count; i++)
        append(&all, &ends[i]);
    settle(&all);
    for (size_t i = 0; i < all.ranges.count; i++)
        for (int32_t rank = all.ranges.items[i].first; rank <= all.ranges.items[i].last; rank++)
            profile_location(profile, rank, 0);
    rank_set_free(&all);
}

void stack_tree_emit(const struct stack_tree *tree, struct profile *profile)
{
    uint32_t metric = stacks_begin(profile);
    struct rank_set *ends = stack_tree_ends(tree);
    uint32_t *nodes = xcalloc(tree->branches.count, sizeof *nodes);
    add_locations(tree, ends, profile);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        uint32_t parent = branch->parent == NO_ID ? NO_ID : nodes[branch->parent];
        nodes[i] = stacks_node(profile, parent, &branch->frame);
        for (size_t j = 0; j < ends[i].ranges.count; j++) {
            struct rank_range range = ends[i].ranges.items[j];
            struct value_run run = {.node = nodes[i],
                                    .first_location = profile_location(profile, range.first, 0),
                                    .count = (uint32_t)(range.last - range.first) + 1,
                                    .each = 1};
            profile_add_run(profile, metric, &run);
        }
    }
    free(nodes);
    stack_tree_free_ends(tree, ends);
}

void stack_tree_free(struct stack_tree *tree)
{
    for (size_t i = 0; i < tree->branches.count; i++)
        rank_set_free(&tree->branches.items[i].ranks);
    free(tree->branches.items);
    *tree = (struct stack_tree){0};
}
