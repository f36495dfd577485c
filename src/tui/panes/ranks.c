/* The selection over the ranks, as a chart or a list, and narrowing the other panes from it. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_HEIGHT_FOR_BOTH = 22,
    MOST_LINKED_HEIGHT = 9, /* each line of bars costs a slow link 300 bytes */
    MOST_LINKED_WIDTH = 90, /* it is sent anew at each step in the pane above */
};

static bool shows_chart(const struct explorer *explorer)
{
    return explorer->state.chart.kind != CHART_NONE;
}

static void adjust_query(const struct explorer *explorer, struct query *query)
{
    const struct state *state = &explorer->state;
    query->settings.ranks = state->chart_ranks.ranks;
    query->settings.threads = state->chart_ranks.threads;
    query->settings.by = state->chart_ranks.by;
    if (state->query.selection.line.file) {
        query->selection.line.file = state->query.selection.line.file;
        query->selection.line.number = state->query.selection.line.number;
    } else {
        query->selection = state->query.selection;
    }
    query->chart = state->chart.kind;
    if (shows_chart(explorer))
        query->sort = NULL;
}

static bool has_focus(const struct explorer *explorer)
{
    return explorer->state.focus == VIEW_RANKS;
}

/* Under the chart comes a line for the cursor, and in a tall pane the list too. */
static struct rect chart_area(const struct explorer *explorer, const struct pane *pane)
{
    struct rect area = pane->body;
    if (area.height >= LEAST_HEIGHT_FOR_BOTH)
        area.height = area.height * 3 / 5;
    if (!has_focus(explorer) && explorer->layout.shown_count == 2 &&
        explorer->state.query.view != VIEW_RANKS)
        area.width = smaller(area.width, MOST_LINKED_WIDTH);
    if (has_focus(explorer) && area.height > 3)
        area.height--;
    return area;
}

static size_t row_under_chart_cursor(struct explorer *explorer, struct pane *pane)
{
    return chart_cursor_row(pane->content.picture, &explorer->state.chart,
                            chart_area(explorer, pane));
}

/* The pane's cursor is a row, as in a list, so it stays on its rank from chart to chart. */
static void select_rank(struct explorer *explorer, struct pane *pane, const struct row *row)
{
    (void)row;
    size_t cursor = pane_place(explorer, pane)->cursor;
    size_t charted = shows_chart(explorer) ? row_under_chart_cursor(explorer, pane) : cursor;
    if (charted != cursor && charted != SIZE_MAX)
        chart_go_to_row(pane->content.picture, &explorer->state.chart, chart_area(explorer, pane),
                        cursor);
}

static void go_to_slowest(struct explorer *explorer, struct pane *pane)
{
    const struct table *table = pane->content.table;
    struct chart_spread spread = chart_spread(pane->content.picture);
    for (size_t i = 0; spread.key && i < table->row_count; i++)
        if (table_row(table, i)->rank == spread.rank &&
            table_row(table, i)->thread == spread.thread)
            pane_jump_to(explorer, pane, i);
}

static void follow(struct explorer *explorer, struct pane *pane)
{
    if (!explorer->state.chart.count)
        go_to_slowest(explorer, pane);
}

static void add_spread(const struct pane *pane, bool with_min, bool with_mean, struct buffer *out)
{
    const struct table *table = pane->content.table;
    struct chart_spread spread = chart_spread(pane->content.picture);
    if (!spread.key)
        return;
    if (!same_text(spread.key, table->charted))
        buffer_format(out, "%s: ", spread.key);
    if (with_min)
        buffer_format(out, "min %s  ", format_amount(spread.min, table->unit).text);
    if (with_mean)
        buffer_format(out, "mean %s  ", format_amount(spread.mean, table->unit).text);
    buffer_format(out, "max %s (#%d", format_amount(spread.max, table->unit).text, spread.rank);
    if (spread.thread >= 0)
        buffer_format(out, ".%d", spread.thread);
    buffer_add_char(out, ')');
}

/* One figure gives way to a long title: the mean where the legend has it too, else the minimum. */
static void summarise(struct explorer *explorer, const struct pane *pane, struct buffer *out)
{
    enum { RULE_MARGINS = 7 };
    enum chart_kind kind = explorer->state.chart.kind;
    bool legend_has_mean = kind != CHART_NONE && kind != CHART_HEAT_MAP;
    add_spread(pane, true, true, out);
    if (columns(pane->content.table->title) + (int)out->length + RULE_MARGINS > pane->area.width) {
        buffer_clear(out);
        add_spread(pane, legend_has_mean, !legend_has_mean, out);
    }
}

static void draw_cursor_line(struct explorer *explorer, struct pane *pane, struct canvas *canvas,
                             struct rect chart)
{
    struct buffer text = {0};
    if (explorer->state.range_start >= 0)
        buffer_format(&text, "from rank %d to ", explorer->state.range_start);
    chart_describe_cursor(pane->content.picture, &explorer->state.chart, chart, &text);
    canvas_text(canvas, 1, chart.y + chart.height, chart.width - 1, buffer_text(&text),
                ROLE_HEADING);
    free(text.data);
}

static void draw(struct explorer *explorer, struct pane *pane, struct canvas *canvas)
{
    struct rect list = pane->body;
    if (shows_chart(explorer)) {
        struct rect area = chart_area(explorer, pane);
        struct chart_state chart = explorer->state.chart;
        chart.show_cursor = has_focus(explorer);
        chart_draw(canvas, area, pane->content.picture, &chart);
        if (has_focus(explorer) && area.height < list.height) {
            draw_cursor_line(explorer, pane, canvas, area);
            area.height++;
        }
        list.y += area.height;
        list.height -= area.height;
    }
    if (list.height > 0)
        list_draw_in(explorer, pane, canvas, list);
}

static const char *keep_rank_set(struct explorer *explorer, int32_t a, int32_t b)
{
    char text[32];
    if (a == b)
        snprintf(text, sizeof text, "%d", a);
    else
        snprintf(text, sizeof text, "%d-%d", smaller(a, b), larger(a, b));
    return explorer_keep(explorer, text);
}

static const char *ranks_under_cursor(struct explorer *explorer, struct pane *pane)
{
    int32_t rank = pane_row(explorer, pane)->rank, start = explorer->state.range_start;
    if (start >= 0 || !shows_chart(explorer))
        return keep_rank_set(explorer, start >= 0 ? start : rank, rank);
    struct buffer list = {0};
    chart_cursor_ranks(pane->content.picture, &explorer->state.chart, chart_area(explorer, pane),
                       &list);
    const char *kept = list.length ? explorer_keep(explorer, list.data) : NULL;
    free(list.data);
    return kept;
}

static void narrow(struct explorer *explorer, const char *ranks, const char *threads)
{
    struct state *state = &explorer->state;
    if (!ranks) {
        explorer_say(explorer, "No rank is under the cursor");
        return;
    }
    state->range_start = -1;
    state_remember(explorer);
    state->query.settings.ranks = ranks;
    state->query.settings.threads = threads;
    if (explorer->layout.shown_count == 1 && explorer_has(explorer, VIEW_FLAT))
        state_show(explorer, VIEW_FLAT);
    explorer_say(explorer, "The other panes now show rank%s %.40s%s%s; %s goes back",
                 strpbrk(ranks, ",-") ? "s" : "", ranks, threads ? ", thread " : "",
                 threads ? threads : "", explorer_key(explorer, "back"));
}

static void narrow_to_cursor(struct explorer *explorer, struct pane *pane)
{
    const struct row *row = pane_row(explorer, pane);
    if (row->thread >= 0 && explorer->state.range_start < 0)
        narrow(explorer, keep_rank_set(explorer, row->rank, row->rank),
               keep_rank_set(explorer, row->thread, row->thread));
    else
        narrow(explorer, ranks_under_cursor(explorer, pane), explorer->state.chart_ranks.threads);
}

static void narrow_to_host(struct explorer *explorer, const struct row *row)
{
    const struct rank *rank = profile_find_rank(run_profile(&explorer->run), row->rank);
    if (rank && rank->host)
        narrow(explorer, ranks_of_host(explorer, rank->host), explorer->state.chart_ranks.threads);
    else
        explorer_say(explorer, "The report does not name this rank's host");
}

static void open_threads(struct explorer *explorer, struct pane *pane)
{
    const struct profile *profile = run_profile(&explorer->run);
    struct state *state = &explorer->state;
    int32_t rank = pane_row(explorer, pane)->rank;
    if (!profile_has_threads(profile)) {
        explorer_say(explorer, "The report has no values per thread");
        return;
    }
    state_remember(explorer);
    state->chart_ranks = (struct chart_ranks){keep_rank_set(explorer, rank, rank), NULL, BY_THREAD};
    state->chart = (struct chart_state){.kind = state->chart.kind};
    pane_place(explorer, pane)->behind = true;
}

static void mark_range(struct explorer *explorer, const struct row *row)
{
    struct state *state = &explorer->state;
    state->range_start = state->range_start < 0 ? row->rank : -1;
    if (state->range_start >= 0)
        explorer_say(explorer, "The range starts at rank %d; move to its end and press %s",
                     row->rank, explorer_key(explorer, "open"));
}

static void next_chart(struct chart_state *chart)
{
    *chart =
        (struct chart_state){.kind = chart->kind == CHART_HEAT_MAP ? CHART_NONE : chart->kind + 1};
}

static bool move_in_chart(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    enum { PAGE_STEPS = 10 };
    static const struct {
        enum verb verb;
        enum chart_move move;
        int times;
    } moves[] = {
        {VERB_LEFT, CHART_LEFT, 1},
        {VERB_RIGHT, CHART_RIGHT, 1},
        {VERB_UP, CHART_UP, 1},
        {VERB_DOWN, CHART_DOWN, 1},
        {VERB_PAGE_UP, CHART_LEFT, PAGE_STEPS},
        {VERB_PAGE_DOWN, CHART_RIGHT, PAGE_STEPS},
        {VERB_FIRST, CHART_FIRST, 1},
        {VERB_LAST, CHART_LAST, 1},
        {VERB_HOTTEST, CHART_SLOWEST, 1},
        {VERB_MORE, CHART_ZOOM_IN, 1},
        {VERB_LESS, CHART_ZOOM_OUT, 1},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        if (moves[i].verb != verb)
            continue;
        for (int step = 0; step < moves[i].times; step++)
            chart_move(pane->content.picture, &explorer->state.chart, chart_area(explorer, pane),
                       moves[i].move);
        pane_jump_to(explorer, pane, row_under_chart_cursor(explorer, pane));
        return true;
    }
    return false;
}

static bool act(struct explorer *explorer, struct pane *pane, enum verb verb)
{
    if (verb == VERB_OPEN)
        narrow_to_cursor(explorer, pane);
    else if (verb == VERB_HOST)
        narrow_to_host(explorer, pane_row(explorer, pane));
    else if (verb == VERB_THREADS)
        open_threads(explorer, pane);
    else if (verb == VERB_TOGGLE)
        mark_range(explorer, pane_row(explorer, pane));
    else if (verb == VERB_VARIANT)
        next_chart(&explorer->state.chart);
    else if (shows_chart(explorer))
        return move_in_chart(explorer, pane, verb);
    else if (verb == VERB_HOTTEST)
        go_to_slowest(explorer, pane);
    else
        return false;
    return true;
}

static void click(struct explorer *explorer, struct pane *pane, int x, int y)
{
    struct rect area = chart_area(explorer, pane);
    if (!shows_chart(explorer)) {
        list_click(explorer, pane, x, y);
    } else if (rect_has(area, x, y)) {
        chart_click(pane->content.picture, &explorer->state.chart, area, x, y);
        pane_jump_to(explorer, pane, row_under_chart_cursor(explorer, pane));
    }
}

static void start(struct explorer *explorer, struct place *place)
{
    (void)place;
    struct state *state = &explorer->state;
    const struct analysis_settings *settings = &state->query.settings;
    state->chart.kind = state->query.chart == CHART_NONE ? CHART_BY_RANK : state->query.chart;
    state->chart_ranks = (struct chart_ranks){settings->ranks, settings->threads, settings->by};
    state->range_start = -1;
}

static void *prepare(const struct table *table)
{
    return chart_new(table);
}

static void release(void *chart)
{
    chart_free(chart);
}

static void adjust_export(const struct explorer *explorer, struct drawing_options *drawing)
{
    drawing->chart = explorer->state.chart;
}

static enum view linked_view(const struct explorer *explorer)
{
    return explorer_has(explorer, VIEW_FLAT) ? VIEW_FLAT : NO_VIEW;
}

static bool is_worth_room(const struct explorer *explorer)
{
    bool has_spread =
        run_profile(&explorer->run)->ranks.count > 1 || explorer->state.chart_ranks.by == BY_THREAD;
    return has_spread && explorer->run.evidence.most_ranks;
}

const struct pane_kind ranks_pane = {
    .start = start,
    .adjust_query = adjust_query,
    .prepare = prepare,
    .release = release,
    .follow = follow,
    .select = select_rank,
    .act = act,
    .draw = draw,
    .click = click,
    .summarise = summarise,
    .hints = (const struct hint[]){{"open", "narrow"},
                                   {"hottest", "slowest"},
                                   {"variant", "chart"},
                                   {"more", "zoom"},
                                   {"host", "host"},
                                   {"rank-threads", "threads"},
                                   {"toggle", "range"},
                                   {"whole-program", "whole program"},
                                   {0}},
    .adjust_export = adjust_export,
    .needs_title = true,
    .linked_view = linked_view,
    .linked_percent = 35,
    .is_linkable = true,
    .is_worth_room = is_worth_room,
    .most_unfocused_height = MOST_LINKED_HEIGHT,
};
