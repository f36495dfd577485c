/* Tables and charts, drawn on a canvas. The cost is that of what is visible. */
#ifndef PRENTICE_DRAW_H
#define PRENTICE_DRAW_H

#include "prentice/canvas.h"
#include "prentice/table.h"

/* Which columns fit, and where. Columns without any value are left out. */
struct table_layout;

/* With `width` 0 every column stays, and row_line() cuts nothing. The table must outlive the
 * layout. */
struct table_layout *table_layout_new(const struct table *table, int width, bool ascii,
                                      bool short_names);
void table_layout_free(struct table_layout *layout);
int table_layout_width(const struct table_layout *layout);
/* The columns shown, left to right; null past the last. */
const struct column *table_layout_column(const struct table_layout *layout, size_t index);
const struct column *table_layout_column_at(const struct table_layout *layout, int x);
void draw_headings(struct canvas *canvas, int x, int y, const struct table_layout *layout);
/* `shift` scrolls the name or the source text sideways. */
void draw_row(struct canvas *canvas, int x, int y, const struct table_layout *layout, size_t index,
              int shift);

/* Append a line as it is drawn, without trailing blanks or a newline. */
void headings_line(const struct table_layout *layout, struct buffer *out);
void row_line(const struct table_layout *layout, size_t row, struct buffer *out);
bool table_layout_aligns_right(const struct table_layout *layout, size_t index);

/* Appends a cell as people read it ("80.0 ms", "-"), uncut and not yet made safe. Bars, strips and
 * paths give nothing. */
void cell_words(const struct table *table, const struct row *row, const struct column *column,
                struct buffer *out);
/* " (new)", " (vanished)", " (noise)" and the like, or "". */
const char *row_mark(const struct row *row);
/* Appends the name with its template arguments folded: "Grid<…>::flux". */
void fold_templates(struct shown_name name, bool ascii, struct buffer *out);
/* The full name if it fits `room`. Else, in `scratch`: its distinct form if it has one, or it with
 * its template arguments folded and then its parameters; and then, unless `room` is 0, without its
 * outer scopes. It may still be too long. */
const char *fit_name(struct shown_name name, int room, bool ascii, bool short_names,
                     struct buffer *scratch);

/* A chart of a `ranks` table. A zeroed state with a kind shows every rank, without a cursor. */
struct chart_state {
    enum chart_kind kind;
    size_t first, count; /* zoom, in positions of the chart's own order; count 0: all */
    size_t cursor;       /* a position */
    bool show_cursor;
};

/* Holds the order and the bins of one table. The table must outlive it. */
struct chart;

enum chart_move {
    CHART_LEFT,
    CHART_RIGHT,
    CHART_UP,
    CHART_DOWN,
    CHART_FIRST,
    CHART_LAST,
    CHART_SLOWEST,
    CHART_ZOOM_IN,
    CHART_ZOOM_OUT,
};

struct chart *chart_new(const struct table *table);
void chart_free(struct chart *chart);
void chart_draw(struct canvas *canvas, struct rect area, struct chart *chart,
                const struct chart_state *state);
void chart_move(struct chart *chart, struct chart_state *state, struct rect area,
                enum chart_move move);
/* Puts the cursor on a row of the table, if the chart has it. */
void chart_go_to_row(struct chart *chart, struct chart_state *state, struct rect area, size_t row);
void chart_click(struct chart *chart, struct chart_state *state, struct rect area, int x, int y);
/* The table's row with the largest value under the cursor; SIZE_MAX if there is none. */
size_t chart_cursor_row(struct chart *chart, const struct chart_state *state, struct rect area);
/* Appends all ranks under the cursor, as a list for --ranks. */
void chart_cursor_ranks(struct chart *chart, const struct chart_state *state, struct rect area,
                        struct buffer *out);
/* Appends what the cursor is on: ranks, host and value. */
void chart_describe_cursor(struct chart *chart, const struct chart_state *state, struct rect area,
                           struct buffer *out);

/* Of what is charted: for the whole program that is `compute`. `key` is null if nothing is known.
 */
struct chart_spread {
    const char *key;
    double min, mean, max;
    int32_t rank, thread; /* that have the maximum; `thread` may be -1 */
    const char *host;     /* or null */
};

struct chart_spread chart_spread(const struct chart *chart);

/* A `scaling` table's speed-up against the ideal, for one function or (null) the whole program. */
void scaling_draw(struct canvas *canvas, struct rect area, const struct table *table,
                  const char *name);

/* Of the matrix of a `traffic` table (matrix.h). A zeroed state shows all of it. */
struct matrix_state {
    int32_t first_from, first_to, count; /* the square that is zoomed to; count 0: all */
    int32_t from, to;                    /* the cursor */
    bool show_cursor;
};

/* A flame graph of a `flame` table, outermost frames at the top. */
enum flame_colours { FLAME_BY_GROUP, FLAME_BY_IMBALANCE, FLAME_BY_CHANGE };

struct flame_state {
    path_id zoom;   /* the frame that takes the full width, or NO_PATH */
    path_id cursor; /* or NO_PATH */
    enum flame_colours colours;
    const char *highlight; /* regular expression, or null */
    bool short_names;
};

/* Holds the children of each row of one table. The table must outlive it. */
struct flame;

enum flame_move { FLAME_LEFT, FLAME_RIGHT, FLAME_PARENT, FLAME_CHILD };

struct flame *flame_new(const struct table *table);
void flame_free(struct flame *flame);
/* Lines that the graph needs at that width. A lower area scrolls to keep the cursor in sight. */
int flame_height(struct flame *flame, const struct flame_state *state, int width);
void flame_draw(struct canvas *canvas, struct rect area, struct flame *flame,
                const struct flame_state *state);
void flame_move(struct flame *flame, struct flame_state *state, struct rect area,
                enum flame_move move);
void flame_click(struct flame *flame, struct flame_state *state, struct rect area, int x, int y);
/* False if the cursor's frame is too narrow to draw, so that a caller bears its mark. */
bool flame_shows_cursor(struct flame *flame, const struct flame_state *state, int width);
size_t flame_cursor_row(struct flame *flame, const struct flame_state *state); /* or SIZE_MAX */

#endif
