/* The picture of a `timeline` table: a column for each slice of time, and a line for each band of
 * ranks, depth of a stack, or gauge. The view makes it for the size that the query names.
 *
 *     run  ──────[════]────────── 90.5 s      MPI 0 ·░▒▓█ 100%
 *  mean MPI  ▁▁▁▂▁▁▆▇▇▇▆▇▇▇▁▁▂▁▁▁▁▂▁▁▁▁▂▁▁▁▁▂▁▁▁▁▂▁▁▁▁▂▁▁▁▁▂▁▁
 *     0-127 │···░··▓██▓███▓··░····░····░····░····░····░····░··
 *   128-255 │···░············░····░····░····░····░····░····░··
 *            22 s     ▲   26 s         30 s         34 s
 *     25.1 s  rank 40  step > halo > MPI_Waitall, a call of 310 ms, waiting for rank 200 */
#ifndef PRENTICE_TIME_PICTURE_H
#define PRENTICE_TIME_PICTURE_H

#include "prentice/picture.h"
#include "prentice/profile.h"

enum time_line_kind {
    LINE_OF_RANKS,  /* shaded */
    LINE_OF_FRAMES, /* boxes */
    LINE_OF_GAUGE,  /* bars */
};

struct time_cell {
    /* Ranks: the share that shades it. Gauge: the reading, as a share of the run's highest. */
    float share;
    int32_t rank; /* the one of a band that the cell shows */
    /* Ranks: the function that fills all of the slice, on all of the ranks. Frames: the one on the
     * hot path. Null if there is none. */
    const struct function *function;
    uint32_t node; /* frames: tells call paths apart; NO_ID in an empty cell */
    bool in_mpi, begins_call;
};

struct time_line {
    enum time_line_kind kind;
    const char *label; /* may be null */
    int32_t first_rank, last_rank;
    uint32_t track; /* frames: which of the rank's tracks */
    uint32_t depth; /* frames: NO_ID where the line has the innermost frames of a closed track */
    size_t gauge;
    struct time_cell *cells;
};

/* What the cursor is on. */
struct time_focus {
    size_t slice, line;
    int32_t rank, awaited_rank; /* or NO_RANK */
    uint32_t function;          /* or NO_ID */
    path_id path;
    nanoseconds time, call_start; /* an instant of the slice on that path; when its call began */
    nanoseconds wait_time;        /* an instant at which it waits for `awaited_rank` */
    /* In words: where it is, the names on the call path, and figures. */
    const char *place, *figures;
    const char **names;
    size_t name_count;
};

struct time_picture {
    struct time_span run, window, shown; /* each within the one before */
    bool has_window;
    nanoseconds *edges; /* of the slices */
    size_t slice_count;
    nanoseconds least_span; /* that is worth zooming to */
    int label_width;

    float *mpi;             /* the mean share of all ranks; null without MPI, or with one rank */
    const char *shade_name; /* "MPI", "waiting" or a function */
    bool shades_function, has_bands, shows_stack;
    struct time_line *lines;
    size_t line_count;
    struct time_focus focus; /* only if the viewport has a cursor */
};

/* The columns between the labels and the cells, and the lines around those of the picture. */
enum { TIME_PICTURE_MARGIN = 2, TIME_PICTURE_FRAME_LINES = 4 };

struct time_look {
    bool has_cursor, short_names;
    size_t top_line;
    nanoseconds marked; /* where a range starts; negative if none does */
};

/* How many of the picture's lines fit the area. */
int time_picture_room(const struct time_picture *picture, struct rect area);
void time_picture_draw(struct canvas *canvas, struct rect area, const struct time_picture *picture,
                       const struct time_look *look);
/* False if no cell is there. */
bool time_picture_cell_at(const struct time_picture *picture, struct rect area,
                          const struct time_look *look, int x, int y, size_t *line, size_t *slice);
size_t time_picture_slice_at(const struct time_picture *picture,
                             nanoseconds time); /* the nearest */
/* From the start of one time's slice to the end of the other's, in either order. */
struct time_span time_picture_range(const struct time_picture *picture, nanoseconds a,
                                    nanoseconds b);
/* In seconds, with the decimals that tell times `step` apart. */
struct number_text format_time(nanoseconds time, nanoseconds step);

extern const struct picture timeline_picture;

#endif
