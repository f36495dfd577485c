/* The lines above the panes: the run, the choices, the tabs, the first finding and warning. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

const struct pane *header_pane(const struct explorer *explorer)
{
    const struct state *state = &explorer->state;
    return &explorer->panes[state->maximised ? state->focus : state->view];
}

/* The numbers on screen are those of a table, so it is the table that says what they mean. */
const char *header_choices(const struct explorer *explorer)
{
    const struct table *table = header_pane(explorer)->content.table;
    return table ? table->choices : NULL;
}

const char *header_implausible(const struct explorer *explorer)
{
    const struct table *table = header_pane(explorer)->content.table;
    return table ? table->implausible : NULL;
}

size_t header_warning_count(const struct explorer *explorer)
{
    size_t count = header_implausible(explorer) != NULL;
    for (size_t i = 0; i < explorer->run.profiles.count; i++)
        count += explorer->run.profiles.items[i]->warnings.count;
    return count;
}

static const char *run_line(const struct explorer *explorer)
{
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        const struct table *table = explorer->panes[i].content.table;
        if (table && table->run)
            return table->run;
    }
    const struct profile *profile = run_profile(&explorer->run);
    return profile && profile->title ? profile->title : "";
}

/* The end of the run's line tells more than its start: a job's number, the tool, the size. A field
 * of which only a stump would be left goes whole. */
static size_t bytes_to_drop(const char *run, int width)
{
    enum { LONGEST_STUMP = 8 };
    if (!*run || columns(run) <= width)
        return 0;
    const char *at = run;
    for (int excess = columns(run) - (width - 1); excess > 0 && *at;)
        excess -= code_point_width(text_next(&at));
    const char *gap = strstr(at - 1, "  ");
    return (size_t)((gap && gap - at <= LONGEST_STUMP ? gap + 2 : at) - run);
}

static void draw_title(const struct explorer *explorer, struct canvas *canvas)
{
    const struct layout *layout = &explorer->layout;
    const char *choices = header_choices(explorer), *run = run_line(explorer);
    int x = 0, end = canvas->width;
    if (choices && layout->choices_y >= 0)
        canvas_text(canvas, 0, layout->choices_y, end, choices, ROLE_TITLE);
    else if (choices)
        end = paint_right(canvas, end, layout->header_y, choices, ROLE_TITLE) - 2;
    if (columns("prentice  ") + columns(run) <= end)
        x = canvas_text(canvas, 0, layout->header_y, end, "prentice", ROLE_TITLE) + 2;
    size_t dropped = bytes_to_drop(run, end);
    if (dropped && run[dropped - 1] != ' ')
        x = canvas_text(canvas, 0, layout->header_y, end, canvas->ascii ? "~" : "…", ROLE_TEXT);
    canvas_text(canvas, x, layout->header_y, end - x, run + dropped, ROLE_TEXT);
}

static bool has_tab(const struct explorer *explorer, enum view view)
{
    if (view <= VIEW_TABLES || view == explorer->state.view)
        return true;
    return (view == VIEW_DIFF || view == VIEW_SCALING) && explorer_has(explorer, view);
}

struct tab {
    const char *key, *title; /* the title is null where there is no room for it */
    enum view view;
    bool active, filled;
};

static int tab_width(const struct tab *tab)
{
    return columns(tab->key) + (tab->title ? 1 + columns(tab->title) : 0) + (tab->active ? 2 : 0);
}

static int tabs_width(const struct tab *tabs, size_t count, int gap)
{
    int width = -gap;
    for (size_t i = 0; i < count; i++)
        width += tab_width(&tabs[i]) + gap;
    return width;
}

/* Titles go from the right: first those of views that the report cannot fill. */
static void shorten_tabs(struct tab *tabs, size_t count, int width)
{
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = VIEW_TABLES + 1; i-- && tabs_width(tabs, count, 1) > width;)
            if (!tabs[i].active && (pass || !tabs[i].filled))
                tabs[i].title = NULL;
}

static void draw_tab(struct canvas *canvas, struct rect area, const struct tab *tab)
{
    char *text = xformat("%s%s%s%s%s", tab->active ? "[" : "", tab->key, tab->title ? " " : "",
                         tab->title ? tab->title : "", tab->active ? "]" : "");
    canvas_text(canvas, area.x, area.y, area.width, text,
                tab->active   ? ROLE_ACTIVE_TAB
                : tab->filled ? ROLE_TAB
                              : ROLE_DIM);
    if (!tab->active && tab->filled)
        canvas_text(canvas, area.x, area.y, area.width, tab->key, ROLE_KEY);
    free(text);
}

static void draw_tabs(struct explorer *explorer, struct canvas *canvas)
{
    struct tab tabs[VIEW_COUNT];
    size_t count = 0;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (has_tab(explorer, view))
            tabs[count++] = (struct tab){.key = explorer_key(explorer, view_info(view)->name),
                                         .title = view_info(view)->title,
                                         .view = view,
                                         .active = view == explorer->state.view,
                                         .filled = explorer_has(explorer, view)};
    shorten_tabs(tabs, count, canvas->width);
    int x = 0, gap = tabs_width(tabs, count, 2) <= canvas->width ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        struct rect area = {x, explorer->layout.tabs_y, tab_width(&tabs[i]), 1};
        draw_tab(canvas, area, &tabs[i]);
        explorer->layout.tabs[tabs[i].view] = area;
        x += area.width + gap;
    }
}

/* The key that leads to the whole text comes first. */
static void draw_remark(struct canvas *canvas, int y, const char *key, const char *text,
                        enum role role)
{
    int x = canvas_text(canvas, 0, y, canvas->width, key, ROLE_KEY) + 1;
    canvas_text(canvas, x, y, canvas->width - x, text, role);
}

/* "WHAT: balancing could save up to AMOUNT, SHARE." ends with what matters most, so where it would
 * be cut it becomes "WHAT: up to SHARE." if that fits. */
static char *fitted_finding(const char *text, int width)
{
    const char *saving = strstr(text, ": balancing could save up to ");
    const char *share = saving ? strstr(saving, ", ") : NULL;
    if (columns(text) > width && share) {
        char *brief = xformat("%.*s: up to %s", (int)(saving - text), text, share + 2);
        if (columns(brief) <= width)
            return brief;
        free(brief);
    }
    return xstrdup(text);
}

static void draw_finding(struct explorer *explorer, struct canvas *canvas)
{
    const struct pane *pane = &explorer->panes[VIEW_FINDINGS];
    const struct table *table = pane->content.table;
    if (!table || !pane_is_fresh(explorer, pane))
        return;
    const char *text =
        table->row_count ? cell_text(table_row(table, 0), table_column(table, "text")) : NULL;
    const char *key = explorer_key(explorer, "findings");
    char *line = fitted_finding(text ? text : "No findings", canvas->width - columns(key) - 1);
    draw_remark(canvas, explorer->layout.finding_y, key, line, text ? ROLE_WARNING : ROLE_DIM);
    free(line);
}

static void draw_warning(struct explorer *explorer, struct canvas *canvas)
{
    size_t count = header_warning_count(explorer);
    const char *warning = header_implausible(explorer);
    for (size_t i = 0; !warning && i < explorer->run.profiles.count; i++)
        if (explorer->run.profiles.items[i]->warnings.count)
            warning = explorer->run.profiles.items[i]->warnings.items[0];
    if (!warning)
        return;
    char *text =
        count > 1 ? xformat("%zu warnings: %s", count, warning) : xformat("warning: %s", warning);
    draw_remark(canvas, explorer->layout.warning_y, explorer_key(explorer, "warnings"), text,
                ROLE_TEXT);
    free(text);
}

void header_draw(struct explorer *explorer, struct canvas *canvas)
{
    struct layout *layout = &explorer->layout;
    for (size_t i = 0; i < VIEW_COUNT; i++)
        layout->tabs[i] = (struct rect){0};
    if (layout->header_y >= 0)
        draw_title(explorer, canvas);
    if (layout->tabs_y >= 0)
        draw_tabs(explorer, canvas);
    if (layout->finding_y >= 0)
        draw_finding(explorer, canvas);
    if (layout->warning_y >= 0)
        draw_warning(explorer, canvas);
}
