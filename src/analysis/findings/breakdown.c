#include "analysis/findings/breakdown.h"

#include "analysis/analysis_private.h"
#include "analysis/tree_costs.h"

#include <stdlib.h>

/* A part while its nodes are collected. */
struct draft {
    struct part part;
    uint32_t found_as;
    double costliest_node, costliest_callee, in_callees;
};

struct drafts {
    VEC(struct draft) list;
    struct map index;
};

static struct draft *draft_for(struct drafts *drafts, struct charge charge)
{
    uint64_t key = map_pair(2 * charge.activity + charge.is_serial, charge.function);
    if (map_get(&drafts->index, key) == NO_ID) {
        uint32_t id = (uint32_t)drafts->list.count;
        struct part part = {.charge = charge, .node = NO_ID, .callee = NO_ID, .calls = UNKNOWN};
        map_put(&drafts->index, key, id);
        vec_push(&drafts->list, (struct draft){.part = part, .found_as = id});
    }
    return &drafts->list.items[map_get(&drafts->index, key)];
}

static void add_node(struct draft *draft, const struct analysis *analysis,
                     const struct charge *charges, uint32_t id, double self)
{
    const struct summed_tree *summed = analysis->by_function;
    const struct tree_node *node = &summed->tree.nodes[id];
    struct part *part = &draft->part;
    part->sum += self;
    if (self > draft->costliest_node || part->node == NO_ID) {
        draft->costliest_node = self;
        part->node = id;
        part->charge = charges[id];
    }
    if (node->function == part->charge.function) {
        double calls = rank_stats_of_sum(&analysis->paths->calls, summed->calls[id]).mean;
        part->calls = add_known(part->calls, calls);
        return;
    }
    draft->in_callees += self;
    if (node->parent != NO_ID && summed->total[id] > draft->costliest_callee &&
        summed->tree.nodes[node->parent].function == part->charge.function) {
        draft->costliest_callee = summed->total[id];
        part->callee = node->function;
    }
}

/* Returns, allocated, the draft of each node. */
static uint32_t *draft_from_tree(struct breakdown *breakdown, struct drafts *drafts,
                                 const struct analysis *analysis, const struct flat *flat)
{
    const struct summed_tree *summed = analysis->by_function;
    struct charge *charges = charges_of_tree(&breakdown->charging, summed);
    uint32_t *draft_of_node = xcalloc(summed->tree.count, sizeof *draft_of_node);
    double *peak_over_mean = xcalloc(analysis->info.profile->functions.count, sizeof(double));
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        peak_over_mean[entry->function] = entry->cost.max / entry->cost.self_mean;
    }
    for (uint32_t i = 0; i < summed->tree.count; i++) {
        uint32_t function = summed->tree.nodes[i].function;
        double self = add_known(0, mean_self_of_node(analysis, i));
        struct draft *draft = draft_for(drafts, charges[i]);
        draft_of_node[i] = draft->found_as;
        add_node(draft, analysis, charges, i, self);
        if (function == NO_ID)
            continue;
        draft->part.peak +=
            self * (isfinite(peak_over_mean[function]) ? peak_over_mean[function] : 1);
        if (is_busy(charges[i].activity) || charges[i].activity == ACTIVITY_DEVICE)
            breakdown->busy_self[function] += self;
    }
    free(peak_over_mean);
    free(charges);
    return draft_of_node;
}

static void draft_from_flat(struct breakdown *breakdown, struct drafts *drafts,
                            const struct flat *flat)
{
    for (size_t i = 0; i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        double self = breakdown->only_percentages ? entry->cost.self_pct : entry->cost.self_mean;
        if (!known(self))
            continue;
        struct charge charge = charge_of_function(&breakdown->charging, entry->function);
        if (is_busy(charge.activity) || charge.activity == ACTIVITY_DEVICE)
            breakdown->busy_self[entry->function] = self;
        struct part *part = &draft_for(drafts, charge)->part;
        part->sum += self;
        part->peak += fmax(entry->cost.max, self);
        part->calls = charge.function == NO_ID ? UNKNOWN : entry->cost.calls;
    }
}

static int compare_drafts(const void *a, const void *b, void *context)
{
    (void)context;
    const struct draft *x = a, *y = b;
    if (x->part.peak != y->part.peak)
        return (x->part.peak < y->part.peak) - (x->part.peak > y->part.peak);
    return (x->found_as > y->found_as) - (x->found_as < y->found_as);
}

/* Turns the drafts into parts, and the ids in `of_node` likewise. */
static void take_parts(struct breakdown *breakdown, struct drafts *drafts, uint32_t *of_node)
{
    uint32_t *place = xcalloc(drafts->list.count, sizeof *place);
    sort_items(drafts->list.items, drafts->list.count, sizeof(struct draft), compare_drafts, NULL);
    for (uint32_t i = 0; i < drafts->list.count; i++) {
        const struct draft *draft = &drafts->list.items[i];
        struct part part = draft->part;
        part.mean = part.sum;
        if (!(draft->in_callees > part.sum / 2) || part.charge.activity > ACTIVITY_IO)
            part.callee = NO_ID;
        place[draft->found_as] = i;
        vec_push(&breakdown->parts, part);
        breakdown->mean[part.charge.activity] += part.sum;
    }
    for (uint32_t i = 0; of_node && i < breakdown->tree->count; i++)
        of_node[i] = place[of_node[i]];
    free(place);
    free(drafts->list.items);
    map_free(&drafts->index);
}

/* A summary may give amounts and percentages without their base, or percentages alone. */
static void find_percent_base(struct breakdown *breakdown, const struct flat *flat)
{
    const struct cost *largest = NULL;
    for (size_t i = 0; i < flat->entries.count; i++)
        if (flat->entries.items[i].cost.self_pct > (largest ? largest->self_pct : 0))
            largest = &flat->entries.items[i].cost;
    breakdown->percent_base = flat->percent_base_mean;
    if (known(breakdown->percent_base) || !largest || breakdown->charging.groups_overlap)
        return;
    breakdown->only_percentages = !known(largest->self_mean);
    breakdown->percent_base =
        breakdown->only_percentages ? 100 : 100 * largest->self_mean / largest->self_pct;
}

/* A summary's figure for MPI or for a group includes the functions that it does not list. */
static void add_unlisted(struct breakdown *breakdown, struct analysis *analysis)
{
    const struct flat *groups =
        analysis->plan.reported_groups ? analysis_flat(analysis, GROUP_BY_GROUP) : NULL;
    double mpi = 0, io = 0;
    for (size_t i = 0; groups && i < groups->entries.count; i++) {
        const struct flat_entry *group = &groups->entries.items[i];
        if (kinds_of_group(group->name) & KIND_MPI)
            mpi = add_known(mpi, group->cost.self_mean);
        else if (kinds_of_group(group->name) & KIND_IO)
            io = add_known(io, group->cost.self_mean);
    }
    if (!analysis->info.reshaped)
        mpi = fmax(mpi, analysis_reported_run(analysis).mpi);
    double listed = mean_of_activities(breakdown, is_in_mpi);
    for (size_t i = 0; i < breakdown->parts.count; i++) {
        const struct part *part = &breakdown->parts.items[i];
        if (part->charge.activity == ACTIVITY_IO &&
            function_is(&analysis->info.profile->functions.items[part->charge.function], KIND_MPI))
            listed += part->sum;
    }
    breakdown->mean[ACTIVITY_MPI] += fmax(mpi - listed, 0);
    breakdown->mean[ACTIVITY_IO] = fmax(breakdown->mean[ACTIVITY_IO], io);
}

/* Not where the flat profile has figures that the tree lacks. */
static bool tree_holds_all(const struct analysis *analysis)
{
    const struct evidence_plan *plan = &analysis->plan;
    if (plan->tree != TREE_FROM_PATHS || !plan->flat.tree || !plan->data.values[VALUES_PATH])
        return false;
    return plan->tree_alone || !(plan->data.values[VALUES_FUNCTION_SELF] ||
                                 (plan->flat.reported && analysis->info.profile->thresholded));
}

bool breakdown_make(struct breakdown *breakdown, struct analysis *analysis)
{
    const struct profile *profile = analysis->info.profile;
    *breakdown = (struct breakdown){.charging = charging_of(profile, analysis->info.metric)};
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    if (!flat || (tree_holds_all(analysis) && !analysis_summed_tree(analysis)))
        return false;
    find_percent_base(breakdown, flat);
    breakdown->busy_self = xcalloc(profile->functions.count, sizeof(double));
    struct drafts drafts = {0};
    uint32_t *part_of_node = NULL;
    if (tree_holds_all(analysis)) {
        breakdown->tree = &analysis->by_function->tree;
        part_of_node = draft_from_tree(breakdown, &drafts, analysis, flat);
    } else {
        draft_from_flat(breakdown, &drafts, flat);
    }
    take_parts(breakdown, &drafts, part_of_node);
    if (!breakdown->tree && !breakdown->only_percentages)
        add_unlisted(breakdown, analysis);
    bool done = read_thread_values(breakdown, analysis, part_of_node);
    free(part_of_node);
    if (done)
        find_teams(breakdown);
    return done;
}

void breakdown_free(struct breakdown *breakdown)
{
    for (size_t i = 0; i < breakdown->parts.count; i++)
        free(breakdown->parts.items[i].by_thread);
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        free(breakdown->by_thread[i]);
    free(breakdown->parts.items);
    free(breakdown->busy_self);
    free(breakdown->threads.entries.items);
    free(breakdown->ranks.entries.items);
    free(breakdown->first_thread);
    free(breakdown->is_helper);
}

const struct part *largest_part(const struct breakdown *breakdown, enum activity activity)
{
    const struct part *largest = NULL;
    for (size_t i = 0; i < breakdown->parts.count; i++) {
        const struct part *part = &breakdown->parts.items[i];
        if (part->charge.activity == activity && part->mean > (largest ? largest->mean : 0))
            largest = part;
    }
    return largest;
}

path_id path_of_part(const struct breakdown *breakdown, const struct part *part)
{
    uint32_t node = part->callee == NO_ID ? NO_ID : part->node;
    while (node != NO_ID && breakdown->tree->nodes[node].function != part->charge.function)
        node = breakdown->tree->nodes[node].parent;
    return node == NO_ID ? NO_PATH : breakdown->tree->nodes[node].id;
}

double mean_of_activities(const struct breakdown *breakdown, bool (*test)(enum activity))
{
    double sum = 0;
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        sum += test(activity) ? breakdown->mean[activity] : 0;
    return sum;
}
