/* What the charts of ranks share.
 *
 * Each kind puts the ranks in an order, and cuts the zoomed part of it into tiles: runs of
 * positions that share a place on the canvas. The cursor, zoom and clicks know only tiles. */
#ifndef DRAW_CHART_H
#define DRAW_CHART_H

#include "prentice/draw.h"

/* A rank, or a thread of one. */
struct point {
    double value, mpi, base; /* `mpi` is stacked on `value` */
    const char *host;
    int32_t rank, thread;
    uint32_t row;
    uint32_t line; /* of the heat map, before lines are shared or wrapped */
};

enum heat_lines { LINES_OF_HOSTS, LINES_OF_RANKS, LINES_UNNAMED };

struct chart {
    const struct table *table;
    const struct column *column;
    struct point *points; /* by rank and thread */
    size_t count, known_count;
    double least, mean, most;
    bool is_stacked, has_base, has_threads;
    enum heat_lines heat_lines;
    uint32_t *orders[CHART_HEAT_MAP + 1]; /* of points, by kind; made when first needed */
};

struct tile {
    size_t first, end; /* positions; a histogram's bin may be empty */
    struct rect place;
};

/* A chart as one state and area show it. */
struct plot {
    const struct chart *chart;
    enum chart_kind kind;
    const uint32_t *order;
    size_t total;      /* positions */
    size_t first, end; /* those in sight */
    size_t cursor;
    bool show_cursor;
    struct rect area, inner; /* `inner` is without labels and legend */
    double low, high;        /* the range of the vertical axis, or of a histogram's bins */
    VEC(struct tile) tiles;  /* in order of position */
};

/* The known values of some positions. */
struct summary {
    size_t known_count;
    double least, mean, most;
    double mean_mpi, most_stacked, mean_base;
    size_t largest; /* the position of `most`; SIZE_MAX if nothing is known */
};

void plot_init(struct plot *plot, struct chart *chart, const struct chart_state *state,
               struct rect area);
void plot_free(struct plot *plot);

static inline const struct point *plot_point(const struct plot *plot, size_t position)
{
    return &plot->chart->points[plot->order[position]];
}

struct summary plot_summary(const struct plot *plot, size_t first, size_t end);
const struct tile *plot_tile_of(const struct plot *plot, size_t position); /* or null */
/* Adds tiles side by side for the positions, `share` of them to each. */
void plot_add_tiles(struct plot *plot, size_t first, size_t end, size_t share, struct rect start,
                    int pitch);

struct number_text chart_amount(const struct chart *chart, double value);
struct number_text point_label(const struct point *point);       /* "12", or "12:3" for a thread */
const char *chart_noun(const struct chart *chart, size_t count); /* "rank", "threads" */

static inline size_t divide_up(size_t count, size_t share)
{
    return (count + share - 1) / share;
}

/* Each kind sets the plot's `inner`, range and tiles, and draws them. */
void bars_arrange(struct plot *plot);
void bars_draw(struct canvas *canvas, const struct plot *plot);
void histogram_arrange(struct plot *plot);
void histogram_draw(struct canvas *canvas, const struct plot *plot);
void heat_map_arrange(struct plot *plot);
void heat_map_draw(struct canvas *canvas, const struct plot *plot);

#endif
