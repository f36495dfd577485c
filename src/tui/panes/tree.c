/* The call tree. */
#include "tui/explorer.h"

static bool act_on_tree(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    const struct row *row = pane_row(explorer, pane);
    if (verb == VERB_OPEN && (row->flags & ROW_FOLDED)) {
        state_remember(explorer);
        toggle_fold(explorer, pane_place(explorer, pane), row->path);
    } else if (verb == VERB_OPEN) {
        open_selection(explorer);
    } else if (verb == VERB_HOTTEST) {
        search_tree_position(explorer, pane, GOAL_HOT_PATH,
                             row->flags & ROW_HAS_CHILDREN ? row->path : NO_PATH);
    } else if (verb == VERB_NEXT && run_profile(&explorer->run)->stopped_job) {
        search_tree_position(explorer, pane, GOAL_ODD_RANKS, row->path);
    } else {
        return act_on_folds(explorer, pane, verb);
    }
    return true;
}

/* `--view tree` shows what its export would, unless that is too much to build for a first look. */
static bool opens_whole_tree(const struct tui_options *options, const struct profile *profile)
{
    enum { SMALL_TREE = 30, LARGE_TREE = 100000 };
    bool asked_for = options->view_given && options->query.view == VIEW_TREE;
    return profile->stopped_job ||
           (profile->nodes.count && profile->nodes.count <= (asked_for ? LARGE_TREE : SMALL_TREE));
}

static void start(struct explorer *explorer, struct place *place)
{
    enum { FIRST_DEPTH = 2 };
    place->depth =
        opens_whole_tree(explorer->options, run_profile(&explorer->run)) ? 0 : FIRST_DEPTH;
}

static const struct hint *first_hints(const struct explorer *explorer)
{
    static const struct hint odd_ranks[] = {{"next", "odd ranks"}, {0}};
    return run_profile(&explorer->run)->stopped_job ? odd_ranks : NULL;
}

const struct pane_kind tree_pane = {
    .start = start,
    .follow = list_follow,
    .select = list_select,
    .act = act_on_tree,
    .hints = (const struct hint[]){{"toggle", "fold"},
                                   {"hottest", "hot path"},
                                   {"focus", "focus"},
                                   {"search", "search"},
                                   {"open", "open"},
                                   {"unfold-all", "all"},
                                   {"hide", "hide"},
                                   {0}},
    .first_hints = first_hints,
    .follows_by_search = true,
    .linked_view = usual_linked_view,
    .is_linkable = true,
};
