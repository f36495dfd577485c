/* What surrounds a pane's body: its title, its notes, and why it is empty. */
#include "tui/explorer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOTE_LINES = 3,
    LEAST_TITLE_WIDTH = 20,
    LEAST_NAME_WIDTH = 12,
    RULE_MARGINS = 5,
    MOST_FAILURE_WIDTH = 76
};

void pane_add_notes(const struct explorer *explorer, const struct pane *pane, const char *between,
                    struct buffer *out)
{
    const struct table *table = pane_table(explorer, pane);
    if (!table)
        return;
    /* The header shows the reports' warnings. */
    for (size_t i = table->report_warning_count; i < table->warnings.count; i++)
        buffer_format(out, "%s%s", out->length ? between : "", table->warnings.items[i]);
    for (size_t i = 0; i < table->notes.count; i++)
        buffer_format(out, "%s%s", out->length ? between : "", table->notes.items[i]);
}

/* Notes take a few lines, and any that a short list leaves empty. */
void pane_measure(struct explorer *explorer, struct pane *pane)
{
    struct buffer notes = {0};
    if (pane_row(explorer, pane))
        pane_add_notes(explorer, pane, " ", &notes);
    int most =
        smaller(MOST_NOTE_LINES, pane->area.height / (pane->view == explorer->state.focus ? 3 : 5));
    if (notes.length && !pane->kind->draw &&
        pane_table(explorer, pane)->row_count < (size_t)pane->area.height)
        most = larger(most, pane->area.height - pane->titled - 1 -
                                (int)pane_table(explorer, pane)->row_count);
    int note_lines = wrapped_height(buffer_text(&notes), pane->area.width, most);
    free(notes.data);
    pane->body = (struct rect){0, pane->titled, pane->area.width,
                               pane->area.height - pane->titled - note_lines};
}

/* Whether the pane's ranks, statistic or filter differ from those that the header names, so that
 * its title must name its own. A chart of all ranks needs no such words: its axis shows them. */
static bool has_own_choices(const struct explorer *explorer, const struct pane *pane)
{
    const struct query *own = &pane->content.query,
                       *in_header = &header_pane(explorer)->content.query;
    bool other_ranks = !same_text(own->settings.ranks, in_header->settings.ranks) ||
                       !same_text(own->settings.threads, in_header->settings.threads);
    if (view_descriptor(pane->view)->lists_ranks && !own->settings.ranks &&
        same_text(own->settings.threads, in_header->settings.threads))
        other_ranks = false;
    bool header_omits_statistic =
        view_descriptor(in_header->view)->lists_ranks && own->settings.statistic != STAT_MEAN;
    return own != in_header && (other_ranks || header_omits_statistic || own->filter ||
                                own->threshold > in_header->threshold);
}

/* The function in a title is shortened as in a row: its end tells more than its start. */
static char *fitted_title(const struct explorer *explorer, const struct pane *pane, int room)
{
    const struct table *table = pane_table(explorer, pane);
    const char *title = table && table->title ? table->title : view_descriptor(pane->view)->title;
    const char *name = table ? table->title_function : NULL;
    const char *at = name && columns(title) > room ? strstr(title, name) : NULL;
    if (!at)
        return xstrdup(title);
    struct buffer scratch = {0};
    const char *fitted = fit_name((struct shown_name){.full = name},
                                  larger(LEAST_NAME_WIDTH, room - columns(title) + columns(name)),
                                  explorer->ascii, explorer->state.query.short_names, &scratch);
    char *text = xformat("%.*s%s%s", (int)(at - title), title, fitted, at + strlen(name));
    free(scratch.data);
    return text;
}

static void draw_title(struct explorer *explorer, const struct pane *pane, struct canvas *canvas)
{
    const struct table *table = pane_table(explorer, pane);
    bool focused = pane->view == explorer->state.focus;
    struct buffer summary = {0};
    if (!pane_is_fresh(explorer, pane))
        buffer_add(&summary, "working...");
    else if (table && has_own_choices(explorer, pane))
        buffer_add(&summary, table->choices);
    else if (table && pane->kind->summarise)
        pane->kind->summarise(explorer, pane, &summary);
    struct rect rule = {0, 0, canvas->width, 1};
    paint_rule(canvas, rule, NULL, ROLE_TEXT);
    int width = smaller(columns(buffer_text(&summary)), canvas->width - LEAST_TITLE_WIDTH);
    if (width > 0) {
        rule.width -= width + 2;
        canvas_fill(canvas, (struct rect){rule.width, 0, width + 2, 1}, ' ', ROLE_TEXT);
        canvas_text(canvas, rule.width + 1, 0, width, summary.data, ROLE_TEXT);
    }
    char *title = fitted_title(explorer, pane, rule.width - RULE_MARGINS);
    int end = paint_rule(canvas, rule, title, focused ? ROLE_TITLE : ROLE_TEXT);
    if (focused && explorer->layout.shown_count > 1 && end > 2)
        canvas_reverse(canvas, (struct rect){2, 0, end - 2, 1});
    free(title);
    free(summary.data);
}

static void draw_notice(const struct pane *pane, struct canvas *canvas, const char *text,
                        enum role role)
{
    struct rect area = pane->body;
    if (area.height > 5 && area.width > 20)
        area = (struct rect){2, area.y + 1, smaller(MOST_FAILURE_WIDTH, area.width - 4),
                             area.height - 1};
    paint_wrapped(canvas, area, text, role);
}

/* Errors are worded to follow "prentice: ". */
static void draw_failure(const struct pane *pane, struct canvas *canvas)
{
    char *text = xstrdup(pane->content.failure);
    if (*text >= 'a' && *text <= 'z')
        *text = (char)toupper(*text);
    draw_notice(pane, canvas, text, ROLE_TEXT);
    free(text);
}

static const char *why_empty(const struct pane *pane, const struct table *table)
{
    if (pane->content.query.filter)
        return "No row matches the filter.";
    if (table->notes.count)
        return table->notes.items[table->notes.count - 1];
    return view_empty_text(pane->view);
}

static void draw_body(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    const struct table *table = pane_table(explorer, pane);
    bool lacks_function = pane->kind->needs_function && !explorer->state.query.selection.function &&
                          explorer_has(explorer, pane->view);
    if (!table && lacks_function)
        draw_notice(pane, canvas, "Select a function first, in the flat profile or the tree.",
                    ROLE_TEXT);
    else if (!table && pane_is_fresh(explorer, pane))
        draw_failure(pane, canvas);
    else if (!table)
        draw_notice(pane, canvas, "working...", ROLE_DIM);
    else if (!table->row_count)
        draw_notice(pane, canvas, why_empty(pane, table), ROLE_DIM);
    else if (pane->kind->draw)
        pane->kind->draw(explorer, pane, canvas);
    else
        list_draw_in(explorer, pane, canvas, pane->body);
}

void pane_draw(struct explorer *explorer, struct pane *pane, struct canvas *screen)
{
    struct canvas canvas;
    canvas_init(&canvas, pane->area.width, pane->area.height, screen->ascii);
    draw_body(explorer, pane, &canvas);
    if (pane->titled)
        draw_title(explorer, pane, &canvas);
    struct buffer notes = {0};
    pane_add_notes(explorer, pane, " ", &notes);
    int y = pane->body.y + pane->body.height;
    paint_wrapped(&canvas, (struct rect){0, y, canvas.width, canvas.height - y},
                  buffer_text(&notes), ROLE_DIM);
    free(notes.data);
    canvas_paste(screen, pane->area.x, pane->area.y, &canvas);
    canvas_free(&canvas);
}
