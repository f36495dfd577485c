/* In a stopped job, the few ranks that are somewhere else than the rest. */
#include "analysis/findings/rules.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LIST = 40 };

static void report(struct rule_context *context, const struct calltree *tree,
                   const struct divergence *odd, double all)
{
    const struct tree_node *node = &tree->nodes[odd->node];
    const char *ranks = analysis_node_presence(context->analysis, odd->node).rank_set;
    struct finding *finding = add_finding(context, FINDING_NOTE, node->function, UNKNOWN);
    finding->path = node->id;
    finding->rank_set = arena_strdup(&context->findings->arena, ranks);
    bool is_one = odd->size == 1;
    const char *who = count_of(context, odd->size);
    if (ranks)
        who = phrase(context, "rank%s %.*s%s", is_one ? "" : "s", LONGEST_LIST, ranks,
                     strlen(ranks) > LONGEST_LIST ? "..." : "");
    const char *start = phrase(context, "Of %s %s, only %s %s in ", count_of(context, all),
                               ranks ? "ranks" : "stacks", who, is_one ? "is" : "are");
    const char *name = name_of(context, node->function), *caller = "";
    if (node->parent != NO_ID && tree->nodes[node->parent].function != NO_ID)
        caller = phrase(context, " under %s", name_of(context, tree->nodes[node->parent].function));
    finding->headline = one_line(context, start, name, "");
    finding->text = phrase(context, "%s%s%s.", start, name, caller);
    finding->advice = "Look there first: the others are likely waiting for the smallest group.";
}

void find_odd_ranks(struct rule_context *context)
{
    if (!analysis_info_of(context->analysis)->evidence.paths)
        return;
    const struct calltree *tree = analysis_tree(context->analysis);
    context->has_failed |= !tree;
    struct divergences divergences = {0};
    if (tree)
        find_divergences(context->analysis, tree, &divergences);
    if (tree && divergences.list.count)
        report(context, tree, &divergences.list.items[0], divergences.all);
    free(divergences.list.items);
}
