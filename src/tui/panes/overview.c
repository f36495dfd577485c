/* The run on one page. */
#include "tui/explorer.h"

const struct pane_kind overview_pane = {
    .act = page_pane_act,
    .hints = page_pane_hints,
    .draw = page_pane_draw,
    .click = page_pane_click,
    .has_no_list = true,
    .shows_findings = true,
};
