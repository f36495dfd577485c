/* Each function against the baseline. */
#include "tui/explorer.h"

const struct pane_kind diff_pane = {
    .follow = list_follow,
    .select = list_select,
    .act = act_on_function,
    .hints = (const struct hint[]){{"open", "open"},
                                   {"group", "group"},
                                   {"baseline", "baseline"},
                                   {"search", "search"},
                                   {"sort", "sort"},
                                   {"metric", "metric"},
                                   {"filter", "filter"},
                                   {0}},
    .needs_title = true,
    .linked_view = usual_linked_view,
};
