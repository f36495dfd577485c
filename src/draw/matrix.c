/* The traffic matrix: a line for each sender and a column for each receiver. Where they do not all
 * fit, a cell sums a square bin of pairs. */
#include "prentice/matrix.h"

#include "draw/axes.h"

#include <stdlib.h>

enum {
    LINES_ABOVE = 1, /* the legend */
    LINES_BELOW = 2, /* the receivers' labels, and the cursor's line */
    AXIS_WIDTH = 2,
    WIDEST_HOST = 16,
    TALLEST_CELL = 3,
    CELL_ASPECT = 2, /* columns for each line, which makes a cell about square */
    LIST_GAP = 3,
    AMOUNT_WIDTH = 10,
    LEAST_LIST_LINES = 16, /* beside a low matrix */
};

/* The scale spans at least this ratio, so that each shade stands for at least a doubling, and
 * pairs that differ little do not look far apart. */
#define LEAST_SCALE_RATIO 32.0

struct grid {
    const struct table *table;
    const struct matrix_axes *axes;
    int32_t first_from, first_to, count; /* the places that show */
    int32_t bin;                         /* places in a cell, each way */
    int cells, cell_height;              /* each way */
    int name_width;                      /* of one place */
    struct rect area, inner;
};

struct cell {
    double messages, bytes;
    size_t pairs, heaviest; /* the latter is a row */
};

static const struct pair_row *pair_at(const struct grid *grid, size_t row)
{
    return (const struct pair_row *)table_row(grid->table, row);
}

static int clamped(int least, int value, int most)
{
    return at_least(least, at_most(most, value));
}

static void add_place(const struct grid *grid, int32_t place, struct buffer *out)
{
    if (grid->axes->hosts)
        buffer_add(out, grid->axes->hosts[place]);
    else
        buffer_format(out, "%d", place);
}

/* The places of the cell that starts at `first`. */
static void add_bin(const struct grid *grid, int32_t first, struct buffer *out)
{
    int32_t last = at_most(grid->axes->count, first + grid->bin) - 1;
    add_place(grid, first, out);
    if (last > first) {
        buffer_add(out, grid->axes->hosts ? " to " : "-");
        add_place(grid, last, out);
    }
}

static int widest_name(const struct matrix_axes *axes)
{
    int width = 1;
    for (int32_t i = 0; axes->hosts && i < axes->count; i++)
        width = at_least(width, columns_of(axes->hosts[i]));
    for (int32_t rest = axes->count - 1; !axes->hosts && rest >= 10; rest /= 10)
        width++;
    return at_most(WIDEST_HOST, width);
}

/* Bins are powers of two, as the sizes of nodes and process grids mostly are. The matrix leaves a
 * quarter of the width to the list. */
static struct grid arrange(const struct table *table, const struct matrix_state *state,
                           struct rect area)
{
    const struct matrix_axes *axes = table->figure;
    struct grid grid = {.table = table, .axes = axes, .area = area, .bin = 1};
    grid.name_width = widest_name(axes);
    int left = at_least(columns_of("from"), grid.name_width) + AXIS_WIDTH;
    int room = at_least(1, at_most(area.height - LINES_ABOVE - LINES_BELOW,
                                   (area.width * 3 / 4 - left) / CELL_ASPECT));
    grid.count = state->count ? at_most(axes->count, state->count) : axes->count;
    while (grid.count > room * grid.bin)
        grid.bin *= 2;
    grid.cells = (grid.count + grid.bin - 1) / grid.bin;
    grid.count = grid.cells * grid.bin;
    int last_start = ((axes->count + grid.bin - 1) / grid.bin - grid.cells) * grid.bin;
    grid.first_from = clamped(0, state->first_from / grid.bin * grid.bin, last_start);
    grid.first_to = clamped(0, state->first_to / grid.bin * grid.bin, last_start);
    grid.cell_height = at_most(TALLEST_CELL, room / grid.cells);
    grid.inner =
        (struct rect){area.x + left, area.y + LINES_ABOVE,
                      grid.cells * grid.cell_height * CELL_ASPECT, grid.cells * grid.cell_height};
    return grid;
}

/* The cell's index, line after line; -1 if the pair does not show. */
static int cell_of(const struct grid *grid, int32_t from, int32_t to)
{
    from -= grid->first_from;
    to -= grid->first_to;
    if (from < 0 || to < 0 || from >= grid->count || to >= grid->count)
        return -1;
    return from / grid->bin * grid->cells + to / grid->bin;
}

static struct rect place_of_cell(const struct grid *grid, int cell)
{
    int height = grid->cell_height, width = height * CELL_ASPECT;
    return (struct rect){grid->inner.x + cell % grid->cells * width,
                         grid->inner.y + cell / grid->cells * height, width, height};
}

static double weight_of(const struct grid *grid, double messages, double bytes)
{
    return grid->axes->by_messages ? messages : bytes;
}

static double weight_of_row(const struct grid *grid, size_t row)
{
    return weight_of(grid, pair_at(grid, row)->messages, pair_at(grid, row)->bytes);
}

/* The caller frees them. */
static struct cell *sum_cells(const struct grid *grid)
{
    struct cell *cells = xcalloc((size_t)grid->cells * (size_t)grid->cells, sizeof *cells);
    for (size_t row = 0; row < grid->table->row_count; row++) {
        const struct pair_row *pair = pair_at(grid, row);
        int index = cell_of(grid, pair->from, pair->to);
        if (index < 0)
            continue;
        struct cell *cell = &cells[index];
        if (!cell->pairs++ || weight_of_row(grid, row) > weight_of_row(grid, cell->heaviest))
            cell->heaviest = row;
        cell->messages += pair->messages;
        cell->bytes += pair->bytes;
    }
    return cells;
}

/* Keeps the cursor on the matrix, and scrolls as little as shows it. */
static void reveal_cursor(const struct table *table, struct matrix_state *state, struct rect area)
{
    struct grid grid = arrange(table, state, area);
    state->from = clamped(0, state->from, grid.axes->count - 1);
    state->to = clamped(0, state->to, grid.axes->count - 1);
    int32_t from = state->from / grid.bin * grid.bin, to = state->to / grid.bin * grid.bin;
    state->first_from = clamped(from + grid.bin - grid.count, grid.first_from, from);
    state->first_to = clamped(to + grid.bin - grid.count, grid.first_to, to);
}

void matrix_move(const struct table *table, struct matrix_state *state, struct rect area, int down,
                 int right)
{
    int32_t bin = arrange(table, state, area).bin;
    state->from += down * bin;
    state->to += right * bin;
    reveal_cursor(table, state, area);
}

void matrix_go_to_row(const struct table *table, struct matrix_state *state, struct rect area,
                      size_t row)
{
    const struct pair_row *pair = (const struct pair_row *)table_row(table, row);
    state->from = pair->from;
    state->to = pair->to;
    reveal_cursor(table, state, area);
}

void matrix_click(const struct table *table, struct matrix_state *state, struct rect area, int x,
                  int y)
{
    struct grid grid = arrange(table, state, area);
    x -= grid.inner.x;
    y -= grid.inner.y;
    if (x < 0 || y < 0 || x >= grid.inner.width || y >= grid.inner.height)
        return;
    state->from = grid.first_from + y / grid.cell_height * grid.bin;
    state->to = grid.first_to + x / (grid.cell_height * CELL_ASPECT) * grid.bin;
    reveal_cursor(table, state, area);
}

static void zoom_to(const struct table *table, struct matrix_state *state, struct rect area,
                    int32_t count)
{
    state->count = count;
    state->first_from = state->from - count / 2;
    state->first_to = state->to - count / 2;
    reveal_cursor(table, state, area);
}

bool matrix_zoom_in(const struct table *table, struct matrix_state *state, struct rect area)
{
    struct grid grid = arrange(table, state, area);
    if (grid.bin > 1)
        zoom_to(table, state, area, grid.count / 2);
    return grid.bin > 1;
}

void matrix_zoom_out(const struct table *table, struct matrix_state *state, struct rect area)
{
    struct grid grid = arrange(table, state, area);
    zoom_to(table, state, area, grid.count * 2 < grid.axes->count ? grid.count * 2 : 0);
}

size_t matrix_cursor_row(const struct table *table, const struct matrix_state *state,
                         struct rect area)
{
    struct grid grid = arrange(table, state, area);
    struct cell *cells = sum_cells(&grid);
    int index = cell_of(&grid, state->from, state->to);
    size_t row = index >= 0 && cells[index].pairs ? cells[index].heaviest : SIZE_MAX;
    free(cells);
    return row;
}

struct scale {
    double low, high;
};

static struct scale scale_of(const struct grid *grid, const struct cell *cells)
{
    struct scale scale = {INFINITY, 1};
    for (int i = 0; i < grid->cells * grid->cells; i++) {
        double weight = weight_of(grid, cells[i].messages, cells[i].bytes);
        if (weight > 0)
            scale = (struct scale){fmin(scale.low, weight), fmax(scale.high, weight)};
    }
    scale.low = fmax(1, fmin(scale.low, scale.high / LEAST_SCALE_RATIO));
    return scale;
}

static int level_of(struct scale scale, double weight)
{
    if (weight >= scale.high)
        return HEAT_LEVELS - 1;
    if (weight <= scale.low)
        return 0;
    return steps_of(log(weight / scale.low) / log(scale.high / scale.low), HEAT_LEVELS - 1);
}

/* A cell without messages stays blank. Large cells leave a gap, so that they can be counted. */
static void draw_cells(struct canvas *canvas, const struct grid *grid, const struct cell *cells,
                       struct scale scale)
{
    for (int i = 0; i < grid->cells * grid->cells; i++) {
        double weight = weight_of(grid, cells[i].messages, cells[i].bytes);
        int level = level_of(scale, weight);
        struct rect place = place_of_cell(grid, i);
        place.width -= grid->cell_height > 1;
        if (cells[i].pairs && known(weight))
            canvas_fill(canvas, place, glyph_heat(canvas->ascii, level),
                        (enum role)(ROLE_HEAT_1 + level));
        else if (cells[i].pairs)
            canvas_fill(canvas, place, '?', ROLE_DIM);
    }
}

static void draw_legend(struct canvas *canvas, const struct grid *grid, struct scale scale)
{
    const char *unit = grid->axes->by_messages ? "messages" : "bytes";
    draw_right_aligned(canvas, grid->inner.x - AXIS_WIDTH, grid->area.y, "from", ROLE_TEXT);
    struct buffer before = {0}, after = {0};
    if (grid->bin > 1)
        buffer_format(&before, "a cell is %d by %d; ", grid->bin, grid->bin);
    buffer_format(&before, "blank: none; log scale: %s ",
                  format_amount(round(scale.low), unit).text);
    buffer_format(&after, " %s%s", format_amount(scale.high, unit).text,
                  grid->axes->by_messages ? " messages" : "");
    int end = grid->area.x + grid->area.width;
    int x = at_least(grid->inner.x,
                     end - columns_of(before.data) - HEAT_LEVELS - columns_of(after.data));
    struct pen pen = pen_at(canvas, x, grid->area.y, end - x);
    pen_text(&pen, before.data, ROLE_DIM);
    for (int level = 0; level < HEAT_LEVELS; level++)
        pen_put(&pen, glyph_heat(canvas->ascii, level), (enum role)(ROLE_HEAT_1 + level));
    pen_text(&pen, after.data, ROLE_DIM);
    pen_finish(&pen);
    free(before.data);
    free(after.data);
}

/* Each is labelled with the first place of its bin. */
static void draw_axes(struct canvas *canvas, const struct grid *grid)
{
    struct rect inner = grid->inner, labelled = grid->area;
    labelled.width = inner.x + inner.width + LIST_GAP - 1 - labelled.x;
    axes_draw_line(canvas, grid->area, inner);
    canvas_fill(canvas, (struct rect){inner.x + inner.width, inner.y, 1, inner.height},
                glyph(canvas->ascii, GLYPH_AXIS), ROLE_BORDER);
    draw_right_aligned(canvas, inner.x - AXIS_WIDTH, inner.y + inner.height, "to", ROLE_TEXT);
    int every = 1, free_from = 0;
    while (every * grid->cell_height * CELL_ASPECT < grid->name_width + 2)
        every *= 2;
    struct buffer name = {0};
    for (int i = 0; i < grid->cells; i++) {
        struct rect place = place_of_cell(grid, i * grid->cells + i);
        buffer_clear(&name);
        add_place(grid, grid->first_from + i * grid->bin, &name);
        axes_label_left(canvas, grid->area, inner, place.y, buffer_text(&name), ROLE_DIM);
        buffer_clear(&name);
        add_place(grid, grid->first_to + i * grid->bin, &name);
        if (i % every == 0)
            axes_label_below(canvas, labelled, inner, place.x, buffer_text(&name), &free_from);
    }
    free(name.data);
}

struct list_line {
    const char *from, *to, *bytes, *messages;
};

/* If only one amount fits, it is the one that the matrix shows. */
static void draw_list_line(struct canvas *canvas, const struct grid *grid, struct rect place,
                           int name_width, struct list_line line, enum role role)
{
    const char *const names[] = {line.from, line.to};
    canvas_fill(canvas, place, ' ', role);
    int end = place.x;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int width = at_most(name_width, columns_of(names[i]));
        end += name_width + (i > 0);
        canvas_text(canvas, end - width, place.y, width, names[i], role);
    }
    bool both_fit = end + 2 * AMOUNT_WIDTH <= place.x + place.width;
    if (both_fit || !grid->axes->by_messages) {
        end += AMOUNT_WIDTH;
        draw_right_aligned(canvas, end, place.y, line.bytes, role);
    }
    if (both_fit || grid->axes->by_messages)
        draw_right_aligned(canvas, end + AMOUNT_WIDTH, place.y, line.messages, role);
}

/* The pairs that show, in the table's order. `marked` is a row, or SIZE_MAX. */
static void draw_list(struct canvas *canvas, const struct grid *grid, size_t marked)
{
    int name_width = at_least(columns_of("From"), grid->name_width);
    struct rect place = {grid->inner.x + grid->inner.width + LIST_GAP, grid->inner.y, 0, 1};
    int room = grid->area.x + grid->area.width - place.x;
    place.width = at_most(room, 2 * name_width + 1 + 2 * AMOUNT_WIDTH);
    name_width = at_most(name_width, (room - 1 - AMOUNT_WIDTH) / 2);
    if (name_width < columns_of("From"))
        return;
    draw_list_line(canvas, grid, place, name_width,
                   (struct list_line){"From", "To", "Bytes", "Messages"}, ROLE_HEADING);
    struct buffer from = {0}, to = {0};
    int last_y = at_most(grid->area.y + grid->area.height - LINES_BELOW,
                         place.y + at_least(LEAST_LIST_LINES, grid->inner.height));
    for (size_t row = 0; row < grid->table->row_count && place.y < last_y; row++) {
        const struct pair_row *pair = pair_at(grid, row);
        if (cell_of(grid, pair->from, pair->to) < 0)
            continue;
        buffer_clear(&from);
        buffer_clear(&to);
        add_place(grid, pair->from, &from);
        add_place(grid, pair->to, &to);
        place.y++;
        draw_list_line(canvas, grid, place, name_width,
                       (struct list_line){buffer_text(&from), buffer_text(&to),
                                          format_amount(pair->bytes, "bytes").text,
                                          format_amount(pair->messages, "messages").text},
                       row == marked ? ROLE_CURSOR : ROLE_TEXT);
    }
    free(from.data);
    free(to.data);
}

static void describe_cell(const struct grid *grid, int index, const struct cell *cell,
                          struct buffer *out)
{
    const char *ranks = grid->bin > 1 ? "ranks " : "rank ";
    buffer_format(out, "from %s", grid->axes->hosts ? "" : ranks);
    add_bin(grid, grid->first_from + index / grid->cells * grid->bin, out);
    buffer_format(out, " to %s", grid->axes->hosts ? "" : ranks);
    add_bin(grid, grid->first_to + index % grid->cells * grid->bin, out);
    if (!cell->pairs) {
        buffer_add(out, ": no messages");
        return;
    }
    buffer_add(out, ": ");
    if (known(cell->bytes))
        buffer_format(out, "%s in ", format_amount(cell->bytes, "bytes").text);
    buffer_format(out, "%s message%s", format_count(cell->messages).text,
                  cell->messages == 1 ? "" : "s");
    if (grid->bin > 1)
        buffer_format(out, ", %zu pair%s", cell->pairs, cell->pairs == 1 ? "" : "s");
    else if (known(cell->bytes) && cell->messages > 1)
        buffer_format(out, ", %s on average",
                      format_amount(round(cell->bytes / cell->messages), "bytes").text);
}

static void draw_cursor(struct canvas *canvas, const struct grid *grid, int index,
                        const struct cell *cell)
{
    struct rect place = place_of_cell(grid, index), column = {place.x, place.y, 1, 0};
    canvas_put(canvas, place.x, place.y, glyph(canvas->ascii, GLYPH_POINT), ROLE_HEADING);
    canvas_set_role(
        canvas, (struct rect){grid->area.x, place.y, grid->inner.x - AXIS_WIDTH - grid->area.x, 1},
        ROLE_CURSOR);
    struct rect labelled = grid->area;
    labelled.width = grid->inner.x + grid->inner.width + LIST_GAP - 1 - labelled.x;
    axes_mark_cursor(canvas, labelled, grid->inner, column);
    draw_right_aligned(canvas, grid->inner.x - AXIS_WIDTH, grid->inner.y + grid->inner.height, "to",
                       ROLE_TEXT);
    struct buffer text = {0};
    describe_cell(grid, index, cell, &text);
    canvas_text(canvas, grid->area.x, grid->area.y + grid->area.height - 1, grid->area.width,
                text.data, ROLE_HEADING);
    free(text.data);
}

void matrix_draw(struct canvas *canvas, struct rect area, const struct table *table,
                 const struct matrix_state *state)
{
    struct grid grid = arrange(table, state, area);
    struct cell *cells = sum_cells(&grid);
    struct scale scale = scale_of(&grid, cells);
    int cursor = state->show_cursor ? cell_of(&grid, state->from, state->to) : -1;
    draw_legend(canvas, &grid, scale);
    draw_axes(canvas, &grid);
    draw_cells(canvas, &grid, cells, scale);
    draw_list(canvas, &grid,
              cursor >= 0 && cells[cursor].pairs ? cells[cursor].heaviest : SIZE_MAX);
    if (cursor >= 0)
        draw_cursor(canvas, &grid, cursor, &cells[cursor]);
    free(cells);
}
