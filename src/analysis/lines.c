#include "analysis/lines.h"

#include "analysis/aggregate.h"
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"
#include "analysis/percent_base.h"
#include "analysis/reported.h"

#include <stdlib.h>

struct listing {
    struct line_costs *lines;
    uint32_t function; /* the only one that is listed, or NO_ID for all */
    struct index index;
    bool tree_has_lines;
};

static bool is_listed(const struct listing *listing, struct source_line place)
{
    return place.line && (listing->function == NO_ID || place.function == listing->function);
}

static uint32_t entry_for(struct listing *listing, struct source_line place)
{
    uint64_t hash = hash_mix(map_pair(place.function, (uint32_t)place.line), (uintptr_t)place.file);
    struct index_search search = index_search(&listing->index, hash);
    for (uint32_t id; (id = index_next(&listing->index, &search)) != NO_ID;) {
        const struct source_line *held = &listing->lines->entries.items[id].place;
        if (held->function == place.function && held->line == place.line &&
            held->file == place.file)
            return id;
    }
    uint32_t id = (uint32_t)listing->lines->entries.count;
    index_insert(&listing->index, hash, id);
    vec_push(&listing->lines->entries, (struct line_entry){place, NO_ID, unknown_cost()});
    return id;
}

struct source_line line_of_node(const struct analysis *analysis, uint32_t node)
{
    const struct calltree *tree = &analysis->by_line->tree;
    const struct node *frame =
        &analysis->paths->nodes[tree->members[tree->nodes[node].first_member]];
    uint32_t function = tree->nodes[node].function;
    if (function == NO_ID)
        return (struct source_line){NO_ID, 0, NULL};
    const char *own_file = analysis->info.profile->functions.items[function].file;
    return (struct source_line){function, frame->line, frame->file ? frame->file : own_file};
}

static void name_callees(struct listing *listing, const struct summed_tree *summed,
                         const uint32_t *entry_of)
{
    double *costliest = xcalloc(listing->lines->entries.count, sizeof *costliest);
    for (uint32_t i = 0; i < summed->tree.count; i++) {
        const struct tree_node *node = &summed->tree.nodes[i];
        uint32_t id = node->parent == NO_ID ? NO_ID : entry_of[node->parent];
        if (id == NO_ID || node->function == NO_ID)
            continue;
        struct line_entry *entry = &listing->lines->entries.items[id];
        if (entry->callee == NO_ID || summed->total[i] > costliest[id]) {
            entry->callee = node->function;
            costliest[id] = summed->total[i];
        }
    }
    free(costliest);
}

static bool list_from_paths(struct analysis *analysis, struct listing *listing)
{
    struct summed_tree *summed = analysis_calltree(analysis, true);
    if (!summed)
        return false;
    uint32_t *entry_of = xcalloc(summed->tree.count, sizeof *entry_of);
    for (uint32_t i = 0; i < summed->tree.count; i++) {
        struct source_line place = line_of_node(analysis, i);
        listing->tree_has_lines |= place.line != 0;
        entry_of[i] = is_listed(listing, place) ? entry_for(listing, place) : NO_ID;
    }
    size_t count = listing->lines->entries.count;
    struct cost *costs = count ? aggregate_tree(analysis, summed, entry_of, count) : NULL;
    for (size_t i = 0; costs && i < count; i++) {
        listing->lines->entries.items[i].cost = costs[i];
        listing->lines->entries.items[i].cost.calls = UNKNOWN;
    }
    bool done = costs || !count;
    if (costs)
        name_callees(listing, summed, entry_of);
    free(costs);
    free(entry_of);
    return done;
}

static bool is_wanted(const struct analysis *analysis, const struct source_line *place)
{
    if (place->function == NO_ID)
        return !analysis->focus;
    const struct function *function = &analysis->info.profile->functions.items[place->function];
    return passes_focus_and_hide(analysis, function);
}

static void overlay_line(struct analysis *analysis, struct listing *listing, uint32_t line,
                         const struct rank_stats *self, const struct rank_stats *total)
{
    const struct profile *profile = analysis->info.profile;
    struct subject subject = {SUBJECT_LINE, line};
    struct cost reported = unknown_cost();
    apply_reported(analysis, subject, &reported);
    if (!(known(self->mean) || known(total->mean) || cost_is_known(&reported)))
        return;
    uint32_t id = entry_for(listing, profile->lines.items[line]);
    struct line_entry *entry = &listing->lines->entries.items[id];
    if (line < profile->line_calls.count)
        entry->callee = profile->line_calls.items[line].callee;
    if (known(self->mean)) {
        cost_set_self(&entry->cost, self);
        cost_set_spread(&entry->cost, self);
    }
    if (known(total->mean))
        cost_set_total(&entry->cost, total);
    apply_reported(analysis, subject, &entry->cost);
}

static bool overlay_flat_and_reported(struct analysis *analysis, struct listing *listing)
{
    const struct profile *profile = analysis->info.profile;
    struct keys lines = {0};
    for (uint32_t i = 0; i < profile->lines.count; i++)
        if (is_listed(listing, profile->lines.items[i]) &&
            is_wanted(analysis, &profile->lines.items[i]))
            vec_push(&lines.list, i);
    struct rank_stats *self =
        rank_stats_of_keys(&analysis->watch, &analysis->plan.values[VALUES_LINE_SELF], &lines);
    struct rank_stats *total =
        rank_stats_of_keys(&analysis->watch, &analysis->plan.values[VALUES_LINE_TOTAL], &lines);
    bool done = self && total;
    for (size_t i = 0; done && i < lines.list.count; i++)
        overlay_line(analysis, listing, lines.list.items[i], &self[i], &total[i]);
    free(self);
    free(total);
    free(lines.list.items);
    return done;
}

/* Allocated; null on failure. */
static struct line_costs *list_lines(struct analysis *analysis, uint32_t function)
{
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    if (!flat)
        return NULL;
    struct listing listing = {.lines = xcalloc(1, sizeof *listing.lines), .function = function};
    bool done = !analysis->plan.lines_from_tree || list_from_paths(analysis, &listing);
    if (done && !(analysis->plan.tree_lines_alone && listing.tree_has_lines))
        done = overlay_flat_and_reported(analysis, &listing);
    index_free(&listing.index);
    if (!done) {
        line_costs_free(listing.lines);
        return NULL;
    }
    for (size_t i = 0; i < listing.lines->entries.count; i++) {
        struct line_entry *entry = &listing.lines->entries.items[i];
        cost_set_percentages(&entry->cost, percent_base_for(analysis, entry->place.function,
                                                            flat->percent_base_mean));
    }
    return listing.lines;
}

const struct line_costs *analysis_lines(struct analysis *analysis)
{
    if (analysis->lines)
        return analysis->lines;
    return is_joined(analysis) ? joined_lines(analysis)
                               : (analysis->lines = list_lines(analysis, NO_ID));
}

struct line_costs *lines_of_function(struct analysis *analysis, uint32_t function)
{
    if (!is_joined(analysis))
        return list_lines(analysis, function);
    const struct line_costs *all = analysis_lines(analysis);
    if (!all)
        return NULL;
    struct line_costs *own = xcalloc(1, sizeof *own);
    for (size_t i = 0; i < all->entries.count; i++)
        if (all->entries.items[i].place.function == function)
            vec_push(&own->entries, all->entries.items[i]);
    return own;
}

void line_costs_free(struct line_costs *lines)
{
    if (lines)
        free(lines->entries.items);
    free(lines);
}
