#include "tui/explorer.h"

enum { WHEEL_ROWS = 3 };

static void click_header(struct explorer *explorer, struct press press)
{
    const struct layout *layout = &explorer->layout;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (rect_has(layout->tabs[view], press.x, press.y))
            state_switch_view(explorer, (int)view);
    if (press.y == layout->finding_y)
        state_switch_view(explorer, (int)findings_pane_of(explorer)->view);
    else if (press.y == layout->warning_y)
        page_warnings(explorer);
}

static void press_in_pane(struct explorer *explorer, struct pane *pane, struct press press)
{
    layout_focus(explorer, pane->view);
    if (!pane_is_fresh(explorer, pane) || !pane_row(explorer, pane))
        return;
    if (press.key == PRESS_CLICK) {
        pane_click(explorer, pane, press.x - pane->area.x, press.y - pane->area.y);
        return;
    }
    for (int i = 0; i < WHEEL_ROWS; i++)
        pane_act(explorer, press.key == PRESS_WHEEL_UP ? VERB_UP : VERB_DOWN);
}

void mouse_press(struct explorer *explorer, struct press press)
{
    for (size_t i = 0; i < explorer->layout.shown_count; i++) {
        struct pane *pane = &explorer->panes[explorer->layout.shown[i]];
        if (rect_has(pane->area, press.x, press.y)) {
            press_in_pane(explorer, pane, press);
            return;
        }
    }
    if (press.key == PRESS_CLICK)
        click_header(explorer, press);
}
