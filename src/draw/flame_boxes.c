/* Drawing a flame graph. Brackets, marks and figures say all that colour does, so it also reads as
 * plain text: [a frame 12.0%], [*a match], >the cursor<. */
#include "draw/flame.h"
#include "draw/labels.h"
#include "draw/pen.h"
#include "prentice/pattern.h"

#include "prentice/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A smaller change, in percent of the baseline, is not coloured. */
#define NOTABLE_CHANGE 2.0

struct painter {
    struct canvas *canvas;
    const struct flame *flame;
    const struct flame_state *state;
    const struct box *cursor;
    struct pattern *highlight; /* or null */
    struct buffer scratch;
};

struct look {
    enum role role;
    struct number_text figure; /* after the name; may be empty */
};

static double figure_of(const struct table *table, const struct row *row, const char *key)
{
    return cell_number(row, table_column(table, key));
}

enum role role_of_group(const char *group, bool in_mpi)
{
    unsigned kinds = kinds_of_group(group);
    if (in_mpi || kinds & KIND_COMMUNICATION)
        return ROLE_GROUP_MPI;
    if (!group || kinds & KIND_USER)
        return ROLE_GROUP_USER;
    if (kinds & KIND_THREADING)
        return ROLE_GROUP_THREADS;
    return kinds & KIND_GPU ? ROLE_GROUP_GPU : ROLE_GROUP_OTHER;
}

static struct look imbalance_look(double percent)
{
    static const double steps[] = {5, 10, 20, 40};
    struct look look = {.role = known(percent) ? ROLE_HEAT_1 : ROLE_DIM};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (percent >= steps[i])
            look.role++;
    if (known(percent))
        snprintf(look.figure.text, sizeof look.figure.text, "imb %.40s",
                 format_percent(percent).text);
    return look;
}

static struct look change_look(const struct table *table, const struct row *row)
{
    double delta = figure_of(table, row, "delta");
    if (row->flags & ROW_NEW)
        return (struct look){ROLE_SLOWER, {"new"}};
    if (!known(delta))
        return (struct look){.role = ROLE_DIM};
    bool is_notable = 100 * fabs(delta) > NOTABLE_CHANGE * figure_of(table, row, "base");
    return (struct look){!is_notable ? ROLE_GROUP_OTHER
                         : delta > 0 ? ROLE_SLOWER
                                     : ROLE_FASTER,
                         format_cell(delta, CELL_CHANGE, table->unit)};
}

static struct look look_of(const struct painter *painter, const struct row *row)
{
    const struct table *table = painter->flame->table;
    if (painter->state->colours == FLAME_BY_IMBALANCE)
        return imbalance_look(figure_of(table, row, "imb_pct"));
    if (painter->state->colours == FLAME_BY_CHANGE)
        return change_look(table, row);
    const struct column *share = table_column(table, "total_pct");
    double percent = share && share->use != FOR_DATA ? cell_number(row, share) : UNKNOWN;
    return (struct look){
        role_of_group(cell_text(row, table_column(table, "group")), row->flags & ROW_MPI),
        known(percent) ? format_percent(percent) : (struct number_text){""}};
}

static void draw_label(struct painter *painter, struct pen *pen, const struct row *row,
                       struct look look)
{
    struct shown_name shown = row->name ? row_shown_name(row) : (struct shown_name){.full = ""};
    const char *name =
        fit_name(shown, at_least(1, pen->width - pen->column), painter->canvas->ascii,
                 painter->state->short_names, &painter->scratch);
    pen_text(pen, name, look.role);
    if (*look.figure.text && pen->column + 1 + columns_of(look.figure.text) <= pen->width) {
        pen_put(pen, ' ', look.role);
        pen_text(pen, look.figure.text, look.role);
    }
    pen_finish(pen);
}

static void draw_box(struct painter *painter, const struct box *box, struct rect place)
{
    struct canvas *canvas = painter->canvas;
    const struct row *row = table_row(painter->flame->table, box->row);
    bool is_cursor = box == painter->cursor;
    bool is_match = !(row->flags & ROW_REMAINDER) && row_name_matches(row, painter->highlight);
    bool is_faint = row->flags & ROW_REMAINDER || box->line < painter->flame->zoom_line;
    struct look look = look_of(painter, row);
    look.role = is_cursor ? ROLE_CURSOR : is_match ? ROLE_MATCH : is_faint ? ROLE_DIM : look.role;

    canvas_fill(canvas, place, ' ', look.role);
    struct pen pen = pen_at(canvas, place.x + 1, place.y, place.width - 2);
    if (is_match)
        pen_put(&pen, '*', look.role);
    draw_label(painter, &pen, row, look);
    canvas_put(canvas, place.x + place.width - 1, place.y, is_cursor ? '<' : ']', look.role);
    uint32_t start = is_match && place.width <= 3 ? '*' : place.width == 1 ? '|' : '[';
    canvas_put(canvas, place.x, place.y, is_cursor ? '>' : start, look.role);
    if (!is_cursor && !is_faint)
        canvas_reverse(canvas, place);
}

void flame_draw(struct canvas *canvas, struct rect area, struct flame *flame,
                const struct flame_state *state)
{
    if (area.width <= 0 || area.height <= 0)
        return;
    flame_arrange(flame, state, area.width);
    if (!flame->boxes.count)
        canvas_text(canvas, area.x, area.y, area.width, "No frame is wide enough to draw",
                    ROLE_DIM);
    struct painter painter = {
        .canvas = canvas, .flame = flame, .state = state, .cursor = flame_cursor_box(flame, state)};
    if (state->highlight && *state->highlight)
        painter.highlight = pattern_new(state->highlight, CASE_SMART, &(struct error){0});
    int top = flame_top_line(flame, state, area.height);
    for (size_t i = 0; i < flame->boxes.count; i++) {
        const struct box *box = &flame->boxes.items[i];
        if (box->line >= top && box->line - top < area.height &&
            canvas_at(canvas, 0, area.y + box->line - top))
            draw_box(&painter, box,
                     (struct rect){area.x + box->x, area.y + box->line - top, box->width, 1});
    }
    pattern_free(painter.highlight);
    free(painter.scratch.data);
}
