/* The lines above the panes: the run, the choices, the tabs, the first finding and warning. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

const struct pane *header_pane(const struct explorer *explorer)
{
    const struct state *state = &explorer->state;
    return &explorer->panes[state->maximised ? state->focus : state->query.view];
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

static struct run_line run_line_of(const struct explorer *explorer)
{
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (explorer->panes[i].content.table)
            return explorer->panes[i].content.table->run;
    const struct profile *profile = run_profile(&explorer->run);
    return (struct run_line){.title = profile ? profile->title : NULL};
}

/* The end of the run's line tells more than its start (a job's number, the tool, the size, the
 * load), so the
 * line is cut from the left. A part of which only a stump would be left goes whole. */
static void draw_run_line(struct canvas *canvas, struct rect area, struct run_line run)
{
    enum { LONGEST_STUMP = 8 };
    const char **parts[] = {&run.title, &run.tool, &run.size, &run.load};
    struct buffer line = {0};
    run_line_add(&run, &line);
    int excess = columns(buffer_text(&line)) - area.width;
    if (excess <= -columns("prentice  "))
        area.x += canvas_text(canvas, area.x, area.y, area.width, "prentice", ROLE_TITLE) + 2;
    for (size_t i = 0; excess > 0 && i < COUNT_OF(parts); i++) {
        if (!*parts[i])
            continue;
        int width = columns(*parts[i]);
        if (width - excess - 1 <= LONGEST_STUMP && i + 1 < COUNT_OF(parts) && *parts[i + 1]) {
            *parts[i] = NULL;
            excess -= width + 2;
            continue;
        }
        for (excess++; excess > 0 && **parts[i];)
            excess -= code_point_width(text_next(parts[i]));
        area.x +=
            canvas_text(canvas, area.x, area.y, area.width, canvas->ascii ? "~" : "…", ROLE_TEXT);
    }
    buffer_clear(&line);
    run_line_add(&run, &line);
    canvas_text(canvas, area.x, area.y, area.width - area.x, buffer_text(&line), ROLE_TEXT);
    free(line.data);
}

static int run_line_width(const struct explorer *explorer)
{
    struct run_line run = run_line_of(explorer);
    struct buffer line = {0};
    run_line_add(&run, &line);
    int width = columns(buffer_text(&line));
    free(line.data);
    return width;
}

bool header_needs_choices_line(const struct explorer *explorer)
{
    const char *choices = header_choices(explorer);
    return choices && run_line_width(explorer) + 2 + columns(choices) > explorer->layout.width;
}

static void draw_title(const struct explorer *explorer, struct canvas *canvas)
{
    const struct layout *layout = &explorer->layout;
    const char *choices = header_choices(explorer);
    int end = canvas->width;
    if (choices && layout->choices_y >= 0)
        canvas_text(canvas, 0, layout->choices_y, end, choices, ROLE_TITLE);
    else if (choices)
        end = paint_right(canvas, end, layout->header_y, choices, ROLE_TITLE) - 2;
    draw_run_line(canvas, (struct rect){0, layout->header_y, end, 1}, run_line_of(explorer));
}

struct tab {
    const char *key, *title;
    enum view view;
    bool active;
};

struct tab_bar {
    struct tab tabs[VIEW_COUNT + 1];
    size_t count;
};

static int tab_width(const struct tab *tab)
{
    return columns(tab->key) + 1 + columns(tab->title) + (tab->active ? 2 : 0);
}

static int bar_width(const struct tab_bar *bar, int gap)
{
    int width = -gap;
    for (size_t i = 0; i < bar->count; i++)
        width += tab_width(&bar->tabs[i]) + gap;
    return width;
}

/* Tabs that do not fit go from the right, the minor ones first. The last says where they are. */
static void fit_tabs(struct explorer *explorer, struct tab_bar *bar, int width)
{
    if (bar_width(bar, 1) <= width)
        return;
    bar->tabs[bar->count++] =
        (struct tab){explorer_key(explorer, "palette"), "more", NO_VIEW, false};
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = bar->count - 1; i-- && bar_width(bar, 1) > width;)
            if (!bar->tabs[i].active &&
                (pass || pane_kind_of(bar->tabs[i].view)->tab == TAB_IF_ROOM))
                memmove(&bar->tabs[i], &bar->tabs[i + 1], (--bar->count - i) * sizeof *bar->tabs);
}

static void draw_tab(struct canvas *canvas, struct rect area, const struct tab *tab)
{
    char *text = xformat(tab->active ? "[%s %s]" : "%s %s", tab->key, tab->title);
    canvas_text(canvas, area.x, area.y, area.width, text, tab->active ? ROLE_ACTIVE_TAB : ROLE_TAB);
    if (!tab->active)
        canvas_text(canvas, area.x, area.y, area.width, tab->key, ROLE_KEY);
    free(text);
}

static void draw_tabs(struct explorer *explorer, struct canvas *canvas)
{
    struct tab_bar bar = {0};
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        const struct view_descriptor *described = view_descriptor(view);
        bool active = view == explorer->state.query.view;
        if (active || (pane_kind_of(view)->tab != TAB_IF_OPEN && explorer_has(explorer, view)))
            bar.tabs[bar.count++] = (struct tab){explorer_key(explorer, view_action_name(view)),
                                                 described->title, view, active};
    }
    fit_tabs(explorer, &bar, canvas->width);
    int x = 0, gap = bar_width(&bar, 2) <= canvas->width ? 2 : 1;
    for (const struct tab *tab = bar.tabs; tab < bar.tabs + bar.count; tab++) {
        struct rect area = {x, explorer->layout.tabs_y, tab_width(tab), 1};
        draw_tab(canvas, area, tab);
        if (tab->view != NO_VIEW)
            explorer->layout.tabs[tab->view] = area;
        x += area.width + gap;
    }
}

/* The key that leads to the whole text comes first. */
static void draw_notice(struct canvas *canvas, int y, const char *key, const char *text,
                        enum role role)
{
    int x = canvas_text(canvas, 0, y, canvas->width, key, ROLE_KEY) + 1;
    canvas_text(canvas, x, y, canvas->width - x, text, role);
}

static void draw_finding(struct explorer *explorer, struct canvas *canvas)
{
    const struct table *shown = header_pane(explorer)->content.table;
    if (shown && shown->headline) {
        canvas_text(canvas, 0, explorer->layout.finding_y, canvas->width, shown->headline,
                    ROLE_WARNING);
        return;
    }
    const struct pane *pane = findings_pane_of(explorer);
    if (!pane->content.table || !pane_is_fresh(explorer, pane))
        return;
    const char *key = explorer_key(explorer, view_descriptor(pane->view)->name);
    const char *text = findings_headline(pane->content.table);
    draw_notice(canvas, explorer->layout.finding_y, key, text ? text : "No findings",
                text ? ROLE_WARNING : ROLE_DIM);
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
    draw_notice(canvas, explorer->layout.warning_y, explorer_key(explorer, "warnings"), text,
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
