/* Speed-up against ranks. Both axes are logarithmic, so that ideal scaling is a straight line. */
#include "draw/axes.h"
#include "prentice/draw.h"

#include <stdio.h>
#include <stdlib.h>

struct run {
    double ranks, speedup, ideal, efficiency;
};

struct scaling {
    VEC(struct run) runs; /* by ranks */
    double low, high;     /* of speed-ups, real and ideal */
    struct rect area, inner;
};

static int compare_runs(const void *left, const void *right, void *context)
{
    const struct run *a = left, *b = right;
    (void)context;
    return (a->ranks > b->ranks) - (a->ranks < b->ranks);
}

static bool is_positive(double value)
{
    return isfinite(value) && value > 0;
}

static void gather_runs(struct scaling *scaling, const struct table *table, const char *name)
{
    const struct column *ranks = table_column(table, "ranks");
    const struct column *speedup = table_column(table, "speedup");
    const struct column *efficiency = table_column(table, "efficiency");
    scaling->low = scaling->high = 1;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = table_row(table, i);
        struct run run = {.ranks = cell_number(row, ranks),
                          .speedup = cell_number(row, speedup),
                          .efficiency = cell_number(row, efficiency)};
        run.ideal = run.speedup / run.efficiency; /* holds for strong and weak scaling alike */
        if (!same_text(row->name, name) || !is_positive(run.ranks) || !is_positive(run.speedup) ||
            !is_positive(run.ideal))
            continue;
        vec_push(&scaling->runs, run);
        scaling->low = fmin(scaling->low, fmin(run.speedup, run.ideal));
        scaling->high = fmax(scaling->high, fmax(run.speedup, run.ideal));
    }
    sort_items(scaling->runs.items, scaling->runs.count, sizeof(struct run), compare_runs, NULL);
}

static struct number_text format_factor(double factor)
{
    struct number_text result;
    snprintf(result.text, sizeof result.text, factor >= 999.5 && factor < 1e9 ? "%.0fx" : "%.3gx",
             factor);
    return result;
}

/* Room is left on the right for the last run's labels. */
static int column_of(const struct scaling *scaling, double ranks)
{
    const struct run *runs = scaling->runs.items;
    double fewest = runs[0].ranks, most = runs[scaling->runs.count - 1].ranks;
    int width = scaling->inner.width - (scaling->inner.width > 24 ? 8 : 1);
    return scaling->inner.x + steps_of(log(ranks / fewest) / log(most / fewest), width);
}

static int line_of(const struct scaling *scaling, double speedup)
{
    int last = scaling->inner.height - 1;
    return scaling->inner.y + last -
           steps_of(log(speedup / scaling->low) / log(scaling->high / scaling->low), last);
}

static void draw_segment(struct canvas *canvas, const struct scaling *scaling, const struct run *to,
                         bool is_ideal)
{
    const struct run *from = to - 1;
    double start = is_ideal ? from->ideal : from->speedup, end = is_ideal ? to->ideal : to->speedup;
    int left = column_of(scaling, from->ranks), right = column_of(scaling, to->ranks);
    for (int x = left; x <= right && left < right; x++) {
        double speedup = start * pow(end / start, (double)(x - left) / (right - left));
        canvas_put(canvas, x, line_of(scaling, speedup),
                   glyph(canvas->ascii, is_ideal ? GLYPH_IDEAL : GLYPH_TRACE),
                   is_ideal ? ROLE_DIM : ROLE_BAR);
    }
}

static void draw_runs(struct canvas *canvas, const struct scaling *scaling)
{
    struct rect area = scaling->area, inner = scaling->inner;
    const struct run *runs = scaling->runs.items;
    for (size_t i = 1; i < scaling->runs.count; i++)
        draw_segment(canvas, scaling, &runs[i], true);
    for (size_t i = 1; i < scaling->runs.count; i++)
        draw_segment(canvas, scaling, &runs[i], false);
    axes_label_left(canvas, area, inner, inner.y + inner.height - 1,
                    format_factor(scaling->low).text, ROLE_DIM);
    axes_label_left(canvas, area, inner, inner.y, format_factor(scaling->high).text, ROLE_DIM);
    int free_from = 0;
    for (size_t i = 0; i < scaling->runs.count; i++) {
        int x = column_of(scaling, runs[i].ranks), y = line_of(scaling, runs[i].speedup);
        canvas_put(canvas, x, y, glyph(canvas->ascii, GLYPH_POINT), ROLE_TITLE);
        axes_label_left(canvas, area, inner, y, format_factor(runs[i].speedup).text, ROLE_TEXT);
        axes_label_below(canvas, area, inner, x, format_count(runs[i].ranks).text, &free_from);
    }
}

void scaling_draw(struct canvas *canvas, struct rect area, const struct table *table,
                  const char *name)
{
    if (area.width <= 0 || area.height <= 0)
        return;
    struct scaling scaling = {.area = area, .inner = axes_inner(area, columns_of("0.123x"), true)};
    gather_runs(&scaling, table->for_data ? table->for_data : table, name);
    if (scaling.runs.count < 2) {
        canvas_text(canvas, area.x, area.y, area.width, "Too few runs with a cost to chart",
                    ROLE_DIM);
    } else {
        struct pen pen = legend_pen(canvas, area, scaling.inner);
        legend_add(&pen, glyph(canvas->ascii, GLYPH_POINT), ROLE_TITLE, "speed-up by ranks");
        legend_add(&pen, glyph(canvas->ascii, GLYPH_IDEAL), ROLE_DIM, "ideal");
        legend_add(&pen, 0, ROLE_DIM, "(log scales)");
        axes_draw_line(canvas, area, scaling.inner);
        draw_runs(canvas, &scaling);
    }
    free(scaling.runs.items);
}
