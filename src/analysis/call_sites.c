/* Call sites come from a report's printed table of callers, else from call paths with lines, else
 * from the costliest callee of each line. */
#include "prentice/call_sites.h"

#include "analysis/aggregate.h"
#include "analysis/analysis_private.h"
#include "analysis/lines.h"
#include "analysis/percent_base.h"
#include "analysis/reported.h"
#include "analysis/tree_costs.h"

#include <stdlib.h>

/* Callers further out than this get no line. Following every call up through a deep recursion
 * would take the number of calls times the depth. */
enum { MOST_LEVELS_WITH_LINES = 100 };

/* False if the chain is no call site, or has no figures in this metric. */
static bool reported_site(const struct analysis *analysis, uint32_t chain, struct call_site *site)
{
    const struct chain *listed = &analysis->info.profile->chains.items[chain];
    struct subject subject = {SUBJECT_CHAIN, chain};
    if (!listed->line || !reports_on(&analysis->plan.data, subject))
        return false;
    *site = (struct call_site){{listed->function, listed->line, listed->file}, unknown_cost()};
    apply_reported(analysis, subject, &site->cost);
    return true;
}

static void list_reported_sites(const struct analysis *analysis, uint32_t function,
                                struct call_sites *sites)
{
    const struct profile *profile = analysis->info.profile;
    const struct chain *chains = profile->chains.items;
    /* By chain: whether it starts at the function, and no caller in it so far has a site. */
    bool *is_siteless = xcalloc(profile->chains.count, sizeof *is_siteless);
    bool *has_site = xcalloc(profile->chains.count, sizeof *has_site);
    for (uint32_t i = 0; i < profile->chains.count; i++)
        if (chains[i].line)
            has_site[chains[i].inner] = true;
    for (uint32_t i = 0; i < profile->chains.count; i++) {
        uint32_t inner = chains[i].inner;
        struct call_site site;
        if (inner == NO_ID)
            is_siteless[i] = chains[i].function == function;
        else if (!chains[i].line)
            is_siteless[i] = is_siteless[inner] && !has_site[i];
        else if (is_siteless[chains[inner].inner] && reported_site(analysis, i, &site))
            vec_push(&sites->list, site);
    }
    free(has_site);
    free(is_siteless);
}

static uint32_t site_for(struct call_sites *sites, struct map *by_place, struct source_line place)
{
    uint64_t key = hash_mix(map_pair(place.function, (uint32_t)place.line), (uintptr_t)place.file);
    uint32_t site = map_get(by_place, key);
    if (site == NO_ID) {
        site = (uint32_t)sites->list.count;
        map_put(by_place, key, site);
        vec_push(&sites->list, (struct call_site){place, unknown_cost()});
    }
    return site;
}

/* Returns the allocated site of each node; NO_ID unless it is an outermost call of the function. */
static uint32_t *assign_sites(const struct analysis *analysis, const struct calltree *tree,
                              uint32_t function, struct call_sites *sites)
{
    const struct source_line nowhere = {NO_ID, 0, NULL};
    uint32_t *site_of = xcalloc(tree->count, sizeof *site_of);
    uint32_t *line_above = xcalloc(tree->count, sizeof *line_above); /* the nearest such node */
    struct map by_place = {0};
    for (uint32_t i = 0, covered = 0; i < tree->count; i++) {
        uint32_t parent = tree->nodes[i].parent;
        if (parent == NO_ID || line_of_node(analysis, parent).line)
            line_above[i] = parent;
        else
            line_above[i] = line_above[parent];
        site_of[i] = NO_ID;
        if (tree->nodes[i].function != function || i < covered)
            continue;
        covered = tree->nodes[i].end;
        site_of[i] =
            site_for(sites, &by_place,
                     line_above[i] == NO_ID ? nowhere : line_of_node(analysis, line_above[i]));
    }
    map_free(&by_place);
    free(line_above);
    return site_of;
}

/* The spread is of self. It describes the site only if nothing is recorded beneath the call. */
static struct cost cost_of_calls(struct cost cost)
{
    struct cost total = cost.self_mean == cost.total_mean ? cost : unknown_cost();
    total.self = total.self_mean = UNKNOWN;
    total.total = cost.total;
    total.total_mean = cost.total_mean;
    total.calls = cost.calls;
    return total;
}

static bool list_sites_on_paths(struct analysis *analysis, uint32_t function,
                                struct call_sites *sites)
{
    struct summed_tree *summed = analysis_calltree(analysis, true);
    if (!summed)
        return false;
    uint32_t *site_of = assign_sites(analysis, &summed->tree, function, sites);
    if (sites->list.count == 1 && !sites->list.items[0].place.line)
        sites->list.count = 0;
    size_t count = sites->list.count;
    struct cost *costs = count ? aggregate_tree(analysis, summed, site_of, count) : NULL;
    for (size_t i = 0; costs && i < count; i++)
        sites->list.items[i].cost = cost_of_calls(costs[i]);
    bool done = costs || !count;
    free(costs);
    free(site_of);
    return done;
}

static bool list_lines_that_call(struct analysis *analysis, uint32_t function,
                                 struct call_sites *sites)
{
    const struct line_costs *lines = analysis_lines(analysis);
    for (size_t i = 0; lines && i < lines->entries.count; i++) {
        const struct line_entry *entry = &lines->entries.items[i];
        if (entry->callee == function && entry->place.function != NO_ID)
            vec_push(&sites->list, (struct call_site){entry->place, cost_of_calls(entry->cost)});
    }
    sites->of_whole_lines = true;
    return lines != NULL;
}

bool analysis_call_sites(struct analysis *analysis, uint32_t function, struct call_sites *sites)
{
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    if (!flat)
        return false;
    if (analysis->plan.reported_callers)
        list_reported_sites(analysis, function, sites);
    bool done = true;
    if (!sites->list.count && analysis->info.evidence.lines)
        done = analysis->plan.lines_from_tree ? list_sites_on_paths(analysis, function, sites)
                                              : list_lines_that_call(analysis, function, sites);
    double base = percent_base_for(analysis, function, flat->percent_base_mean);
    for (size_t i = 0; done && i < sites->list.count; i++)
        cost_set_percentages(&sites->list.items[i].cost, base);
    return done;
}

/* What each line of each caller's row has cost so far. */
struct line_weight {
    uint32_t row;
    struct source_line place;
    double weight;
};

struct weighing {
    const struct analysis *analysis;
    struct map row_by_id;
    struct map weight_by_line; /* from a row and a line, to an index in `weights` */
    VEC(struct line_weight) weights;
};

/* False if the callers have no row with this id. */
static bool weigh(struct weighing *work, path_id id, struct source_line place, double weight)
{
    uint32_t row = map_get(&work->row_by_id, id);
    if (row == NO_ID || !place.line)
        return row != NO_ID;
    uint64_t key = hash_mix(map_pair(row, (uint32_t)place.line), (uintptr_t)place.file);
    uint32_t index = map_get(&work->weight_by_line, key);
    if (index == NO_ID) {
        map_put(&work->weight_by_line, key, (uint32_t)work->weights.count);
        vec_push(&work->weights, (struct line_weight){row, place, add_known(0, weight)});
        return true;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the map only has those pushed above */
    work->weights.items[index].weight = add_known(work->weights.items[index].weight, weight);
    return true;
}

static void weigh_reported_sites(struct weighing *work, uint32_t function)
{
    const struct profile *profile = work->analysis->info.profile;
    /* By chain: whether it starts at the function, and the id of its row among the callers. */
    bool *is_wanted = xcalloc(profile->chains.count, sizeof *is_wanted);
    path_id *ids = xcalloc(profile->chains.count, sizeof *ids);
    for (uint32_t i = 0; i < profile->chains.count; i++) {
        const struct chain *chain = &profile->chains.items[i];
        struct call_site site;
        is_wanted[i] =
            chain->inner == NO_ID ? chain->function == function : is_wanted[chain->inner];
        if (chain->inner == NO_ID || !is_wanted[i])
            ids[i] = NO_PATH;
        else if (!chain->line)
            ids[i] = function_path_id(profile, ids[chain->inner], chain->function);
        else if (reported_site(work->analysis, i, &site))
            weigh(work, ids[chain->inner], site.place,
                  known(site.cost.total_mean) ? site.cost.total_mean : site.cost.total_pct);
    }
    free(ids);
    free(is_wanted);
}

static double total_of_node(const struct paths *paths, const struct calltree *tree, uint32_t node,
                            struct keys *scratch)
{
    double total = 0;
    scratch->list.count = 0;
    gather_subtree(paths, tree, node, scratch);
    for (size_t i = 0; i < scratch->list.count; i++)
        total += paths->self_sums[scratch->list.items[i]];
    return total;
}

/* From each outermost call of the function, goes up the path for as long as it has rows. */
static bool weigh_paths(struct weighing *work, struct analysis *analysis, uint32_t function)
{
    /* The tree by function leaves the sum of each path behind. */
    const struct summed_tree *by_line =
        analysis_summed_tree(analysis) ? analysis_calltree(analysis, true) : NULL;
    if (!by_line)
        return false;
    const struct calltree *tree = &by_line->tree;
    struct keys scratch = {0};
    for (uint32_t i = 0, covered = 0; i < tree->count; i++) {
        if (tree->nodes[i].function != function || i < covered)
            continue;
        covered = tree->nodes[i].end;
        double total = total_of_node(analysis->paths, tree, i, &scratch);
        path_id id = NO_PATH;
        uint32_t at = tree->nodes[i].parent;
        for (int level = 0; at != NO_ID && level < MOST_LEVELS_WITH_LINES; level++) {
            id = function_path_id(analysis->info.profile, id, tree->nodes[at].function);
            if (!weigh(work, id, line_of_node(analysis, at), total))
                break;
            at = tree->nodes[at].parent;
        }
    }
    free(scratch.list.items);
    return true;
}

/* Arcs tell only the lines of direct callers. */
static bool weigh_lines_that_call(struct weighing *work, struct analysis *analysis,
                                  uint32_t function)
{
    struct call_sites sites = {0};
    bool done = list_lines_that_call(analysis, function, &sites);
    for (size_t i = 0; i < sites.list.count; i++) {
        const struct call_site *site = &sites.list.items[i];
        weigh(work, function_path_id(analysis->info.profile, NO_PATH, site->place.function),
              site->place, site->cost.total_mean);
    }
    free(sites.list.items);
    return done;
}

static struct calling_line *heaviest_lines(const struct weighing *work, size_t row_count)
{
    struct calling_line *lines = xcalloc(row_count, sizeof *lines);
    double *heaviest = xcalloc(row_count, sizeof *heaviest);
    for (size_t i = 0; i < work->weights.count; i++) {
        const struct line_weight *weighed = &work->weights.items[i];
        struct calling_line *line = &lines[weighed->row];
        line->other_lines += line->line != 0;
        if (!line->line || weighed->weight > heaviest[weighed->row]) {
            heaviest[weighed->row] = weighed->weight;
            line->file = weighed->place.file;
            line->line = weighed->place.line;
        }
    }
    free(heaviest);
    return lines;
}

struct calling_line *analysis_calling_lines(struct analysis *analysis, uint32_t function,
                                            const struct callers *callers)
{
    struct weighing work = {.analysis = analysis};
    for (uint32_t i = 0; i < callers->rows.count; i++)
        map_put(&work.row_by_id, callers->rows.items[i].id, i);
    if (analysis->plan.reported_callers)
        weigh_reported_sites(&work, function);
    bool done = true;
    if (!work.weights.count && analysis->info.evidence.lines)
        done = analysis->plan.lines_from_tree ? weigh_paths(&work, analysis, function)
                                              : weigh_lines_that_call(&work, analysis, function);
    struct calling_line *lines = done ? heaviest_lines(&work, callers->rows.count) : NULL;
    map_free(&work.row_by_id);
    map_free(&work.weight_by_line);
    free(work.weights.items);
    return lines;
}
