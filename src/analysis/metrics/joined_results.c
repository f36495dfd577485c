/* A joined formula's results, in the forms that the views take. */
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"

#include <stdlib.h>

static struct cost cost_of(const struct result_entry *entry, double percent_base_mean)
{
    struct cost cost = unknown_cost();
    cost.self = entry->self;
    cost.total = entry->total;
    cost.calls = entry->calls;
    cost.self_mean = entry->self_mean;
    cost.total_mean = entry->total_mean;
    cost_set_percentages(&cost, percent_base_mean);
    return cost;
}

/* The base of a sum is the sum of its operands' bases. A ratio has none. */
static bool find_percent_bases(struct analysis *analysis, struct flat *flat)
{
    const struct formula *formula = &analysis->derived->formula;
    double means[MOST_OPERANDS], bases[MOST_OPERANDS];
    flat->percent_base_mean = flat->percent_base = UNKNOWN;
    if (analysis->info.is_ratio)
        return true;
    for (size_t i = 0; i < formula->operand_count; i++) {
        struct analysis *operand = stored_companion(analysis, formula->operands[i]);
        const struct flat *own = operand ? analysis_flat(operand, GROUP_BY_FUNCTION) : NULL;
        if (!own)
            return false;
        means[i] = own->percent_base_mean;
        bases[i] = own->percent_base;
    }
    flat->percent_base_mean = formula_value(formula, means, UNKNOWN);
    flat->percent_base = formula_value(formula, bases, UNKNOWN);
    return true;
}

const struct flat *joined_flat(struct analysis *analysis, enum grouping grouping)
{
    struct result result = {0};
    struct flat flat = {.remainder = unknown_cost()};
    if (joined_result(analysis, &(struct result_request){RESULT_FLAT, .grouping = grouping},
                      &result) &&
        find_percent_bases(analysis, &flat)) {
        for (size_t i = 0; i < result.entries.count; i++) {
            const struct result_entry *entry = &result.entries.items[i];
            vec_push(&flat.entries, (struct flat_entry){entry->name, entry->function,
                                                        cost_of(entry, flat.percent_base_mean)});
        }
        analysis->flats[grouping] = xmalloc(sizeof flat);
        *analysis->flats[grouping] = flat;
    }
    result_free(&result);
    return analysis->flats[grouping];
}

static uint32_t parent_index(const struct result *result, const struct result_entry *entry)
{
    return entry->parent_key == NO_PATH ? NO_ID : map_get(&result->index, entry->parent_key);
}

/* The entries have parents first, but a path that only a later operand has comes long after its
 * siblings. So each subtree is measured, and then given its place in depth-first order. */
static void lay_out_tree(struct derived *derived, const struct result *result,
                         double percent_base_mean)
{
    uint32_t count = (uint32_t)result->entries.count;
    const struct result_entry *entries = result->entries.items;
    struct placing {
        uint32_t parent, size, place, next_child_place;
    } *placings = xcalloc(count, sizeof *placings);
    for (uint32_t i = count; i-- > 0;) {
        placings[i].parent = parent_index(result, &entries[i]);
        placings[i].size++;
        if (placings[i].parent != NO_ID)
            placings[placings[i].parent].size += placings[i].size;
    }
    derived->tree = (struct calltree){.nodes = xcalloc((size_t)count + 1, sizeof(struct tree_node)),
                                      .count = count,
                                      .estimated = result->estimated};
    derived->node_costs = xcalloc(count, sizeof *derived->node_costs);
    for (uint32_t i = 0, next_top_place = 0; i < count; i++) {
        struct placing *own = &placings[i];
        struct placing *parent = own->parent == NO_ID ? NULL : &placings[own->parent];
        uint32_t *next_place = parent ? &parent->next_child_place : &next_top_place;
        own->place = *next_place;
        own->next_child_place = own->place + 1;
        *next_place += own->size;
        derived->tree.nodes[own->place] = (struct tree_node){
            .id = entries[i].key,
            .parent = parent ? parent->place : NO_ID,
            .function = entries[i].function,
            .end = own->place + own->size,
            .depth = entries[i].depth,
            .concurrent = entries[i].concurrent,
        };
        derived->node_costs[own->place] = cost_of(&entries[i], percent_base_mean);
    }
    free(placings);
}

const struct calltree *joined_tree(struct analysis *analysis)
{
    struct derived *derived = analysis->derived;
    if (derived->tree.nodes)
        return &derived->tree;
    struct result result = {0};
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    if (flat && joined_result(analysis, &(struct result_request){.kind = RESULT_TREE}, &result))
        lay_out_tree(derived, &result, flat->percent_base_mean);
    result_free(&result);
    return derived->tree.nodes ? &derived->tree : NULL;
}

const struct line_costs *joined_lines(struct analysis *analysis)
{
    struct result result = {0};
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    if (flat && joined_result(analysis, &(struct result_request){.kind = RESULT_LINES}, &result)) {
        analysis->lines = xcalloc(1, sizeof *analysis->lines);
        for (size_t i = 0; i < result.entries.count; i++) {
            const struct result_entry *entry = &result.entries.items[i];
            vec_push(&analysis->lines->entries,
                     (struct line_entry){{entry->function, entry->line, entry->file},
                                         entry->callee,
                                         cost_of(entry, flat->percent_base_mean)});
        }
    }
    result_free(&result);
    return analysis->lines;
}

bool joined_callers(struct analysis *analysis, const struct callers_request *request,
                    struct callers *callers)
{
    /* Each operand would leave out other rows, which would then count as 0. */
    struct callers_request whole = *request;
    whole.may_abridge = false;
    struct result result = {0};
    bool done = joined_result(analysis, &(struct result_request){RESULT_CALLERS, .callers = &whole},
                              &result);
    for (size_t i = 0; done && i < result.entries.count; i++) {
        const struct result_entry *entry = &result.entries.items[i];
        vec_push(&callers->rows,
                 (struct caller_entry){
                     .id = entry->key,
                     .function = entry->function,
                     .parent = parent_index(&result, entry),
                     .depth = entry->depth,
                     .has_more = entry->has_more,
                     .total = entry->total,
                     /* Shares come from the mean. */
                     .total_mean = analysis->info.is_ratio ? UNKNOWN : entry->total_mean,
                     .calls = entry->calls,
                 });
    }
    callers->estimated = result.estimated;
    result_free(&result);
    return done;
}

static int compare_ranks(const void *a, const void *b, void *context)
{
    (void)context;
    const struct result_entry *x = a, *y = b;
    return (x->key > y->key) - (x->key < y->key);
}

bool joined_rank_values(struct analysis *analysis, const struct target *target,
                        struct rank_values *rank_values)
{
    struct target with_calls = *target;
    with_calls.self_only &= !analysis->derived->formula.uses_calls;
    struct result result = {0};
    bool done = joined_result(
        analysis, &(struct result_request){RESULT_RANKS, .target = &with_calls}, &result);
    sort_items(result.entries.items, result.entries.count, sizeof(struct result_entry),
               compare_ranks, NULL);
    for (size_t i = 0; done && i < result.entries.count; i++) {
        const struct result_entry *entry = &result.entries.items[i];
        vec_push(&rank_values->entries,
                 (struct rank_value){entry->rank, entry->thread, entry->host, entry->self,
                                     entry->total, entry->calls, UNKNOWN});
    }
    result_free(&result);
    return done;
}
