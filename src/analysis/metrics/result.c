/* Any result of an analysis in one form, so that those of several metrics can be joined. */
#include "analysis/analysis_private.h"
#include "analysis/metrics/derived.h"

#include "prentice/times.h"

#include <stdlib.h>
#include <string.h>

uint64_t key_of_flat_entry(uint32_t function, const char *name)
{
    return function != NO_ID ? function : hash_bytes(name, strlen(name));
}

/* The profile's strings are interned, so their addresses will do. */
uint64_t key_of_line(const char *function_name, const char *file, int32_t line)
{
    return hash_mix(hash_mix(hash_mix(0, (uintptr_t)function_name), (uintptr_t)file),
                    (uint64_t)line);
}

uint64_t key_of_rank(int32_t rank, int32_t thread)
{
    return map_pair((uint32_t)rank, (uint32_t)thread);
}

void result_add(struct result *result, struct result_entry entry)
{
    if (map_get(&result->index, entry.key) != NO_ID)
        return;
    map_put(&result->index, entry.key, (uint32_t)result->entries.count);
    vec_push(&result->entries, entry);
}

struct result_entry result_find(const struct result *result, uint64_t key)
{
    uint32_t index = map_get(&result->index, key);
    if (index != NO_ID)
        return result->entries.items[index];
    double none = result->absent_is_zero ? 0 : UNKNOWN;
    return (struct result_entry){key, none, none, UNKNOWN, none, none, .function = NO_ID};
}

void result_free(struct result *result)
{
    free(result->entries.items);
    map_free(&result->index);
}

static struct result_entry entry_of_cost(uint64_t key, uint32_t function, const struct cost *cost)
{
    return (struct result_entry){key,
                                 cost->self,
                                 cost->total,
                                 cost->calls,
                                 cost->self_mean,
                                 cost->total_mean,
                                 .function = function};
}

static bool list_flat(struct analysis *analysis, enum grouping grouping, struct result *result)
{
    const struct flat *flat = analysis_flat(analysis, grouping);
    for (size_t i = 0; flat && i < flat->entries.count; i++) {
        const struct flat_entry *listed = &flat->entries.items[i];
        struct result_entry entry = entry_of_cost(key_of_flat_entry(listed->function, listed->name),
                                                  listed->function, &listed->cost);
        entry.name = listed->name;
        result_add(result, entry);
    }
    return flat != NULL;
}

static bool list_tree(struct analysis *analysis, struct result *result)
{
    const struct calltree *tree = analysis_tree(analysis);
    if (!tree)
        return false;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct tree_node *node = &tree->nodes[i];
        struct cost cost = analysis_node_cost(analysis, i);
        struct result_entry entry = entry_of_cost(node->id, node->function, &cost);
        entry.parent_key = node->parent == NO_ID ? NO_PATH : tree->nodes[node->parent].id;
        entry.depth = node->depth;
        entry.concurrent = node->concurrent;
        result_add(result, entry);
    }
    result->estimated = tree->estimated;
    return true;
}

static bool list_lines(struct analysis *analysis, struct result *result)
{
    const struct function *functions = analysis->info.profile->functions.items;
    const struct line_costs *lines = analysis_lines(analysis);
    for (size_t i = 0; lines && i < lines->entries.count; i++) {
        const struct line_entry *listed = &lines->entries.items[i];
        struct source_line place = listed->place;
        const char *name = place.function == NO_ID ? NULL : functions[place.function].name;
        struct result_entry entry =
            entry_of_cost(key_of_line(name, place.file, place.line), place.function, &listed->cost);
        entry.file = place.file;
        entry.line = place.line;
        entry.callee = listed->callee;
        result_add(result, entry);
    }
    return lines != NULL;
}

static bool list_callers(struct analysis *analysis, const struct callers_request *request,
                         struct result *result)
{
    struct callers callers = {0};
    bool done = analysis_callers(analysis, request, &callers);
    for (size_t i = 0; done && i < callers.rows.count; i++) {
        const struct caller_entry *row = &callers.rows.items[i];
        path_id parent = row->parent == NO_ID ? NO_PATH : callers.rows.items[row->parent].id;
        result_add(result, (struct result_entry){row->id, UNKNOWN, row->total, row->calls, UNKNOWN,
                                                 row->total_mean, .parent_key = parent,
                                                 .function = row->function, .depth = row->depth,
                                                 .has_more = row->has_more});
    }
    result->estimated = callers.estimated;
    free(callers.rows.items);
    return done;
}

static bool list_ranks(struct analysis *analysis, const struct target *target,
                       struct result *result)
{
    struct rank_values values = {0};
    bool done = analysis_rank_values(analysis, target, &values);
    for (size_t i = 0; done && i < values.entries.count; i++) {
        const struct rank_value *value = &values.entries.items[i];
        result_add(result, (struct result_entry){key_of_rank(value->rank, value->thread),
                                                 value->self, value->total, value->calls,
                                                 value->self, value->total, .host = value->host,
                                                 .rank = value->rank, .thread = value->thread});
    }
    free(values.entries.items);
    return done;
}

/* Paths and the flat values of lines leave out what is 0. Elsewhere, what is missing is unknown. */
static bool lists_all_values(const struct analysis *analysis, enum result_kind kind)
{
    const struct evidence_plan *plan = &analysis->plan;
    if (analysis->info.profile->thresholded)
        return false;
    if (kind == RESULT_LINES && plan->values[VALUES_LINE_SELF].source)
        return true;
    if (kind == RESULT_RANKS)
        return plan->part_by_rank.tree;
    return plan->tree == TREE_FROM_PATHS;
}

bool analysis_result(struct analysis *analysis, const struct result_request *request,
                     struct result *result)
{
    if (is_joined(analysis))
        return joined_result(analysis, request, result);
    /* A trace gives every path its waits, even 0, unless it lacks the records for them. */
    result->absent_is_zero =
        lists_all_values(analysis, request->kind) && !is_traced_wait(analysis->info.metric->name);
    switch (request->kind) {
    case RESULT_FLAT:
        return list_flat(analysis, request->grouping, result);
    case RESULT_TREE:
        return list_tree(analysis, result);
    case RESULT_LINES:
        return list_lines(analysis, result);
    case RESULT_CALLERS:
        return list_callers(analysis, request->callers, result);
    default:
        return list_ranks(analysis, request->target, result);
    }
}
