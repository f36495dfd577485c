#include "support/made_tables.h"

#include <criterion/criterion.h>
#include <string.h>

enum { MAIN = 1, SOLVE, RELAX, WAIT, TINY, OUTPUT }; /* ids of the paths */

static const struct rect area = {0, 0, 60, 3};

static struct table *frames(void)
{
    struct table *table =
        made_table(VIEW_FLAME, "self total total_pct imb_pct base delta group name");
    made_frame(table, 0, "main", 10, 100);
    made_frame(table, 1, "solve", 9.9, 70);
    struct made_row *relax = made_frame(table, 2, "relax", 40, 40);
    relax->imb_pct = 25;
    relax->base = 30;
    relax->delta = 10;
    made_frame(table, 2, "MPI_Waitall", 20, 20)->row.flags |= ROW_MPI;
    made_frame(table, 2, "tiny", 0.1, 0.1);
    made_frame(table, 1, "output<double, 3>", 20, 20);
    return table;
}

static struct canvas drawn(const struct table *table, struct flame_state state, bool ascii)
{
    struct canvas canvas;
    struct flame *flame = flame_new(table);
    canvas_init(&canvas, area.width, area.height, ascii);
    flame_draw(&canvas, area, flame, &state);
    flame_free(flame);
    return canvas;
}

static const char *screen(const struct table *table, struct flame_state state, bool ascii)
{
    struct canvas canvas = drawn(table, state, ascii);
    return canvas_lines(&canvas);
}

Test(flame, frames_are_as_wide_as_their_totals)
{
    expect_screen(screen(frames(), (struct flame_state){0}, false),
                  "[main 100.0%                                               ]\n"
                  "[solve 70.0%                             ][output<…> ]\n"
                  "[relax 40.0%           ][MPI_Waita…]\n");
}

Test(flame, zoom_cursor_and_matches_show_without_colour)
{
    expect_screen(screen(frames(),
                         (struct flame_state){.zoom = SOLVE, .cursor = RELAX, .highlight = "wait"},
                         true),
                  "[main 100.0%                                               ]\n"
                  "[solve 70.0%                                               ]\n"
                  ">relax 40.0%                     <[*MPI_Waitall   ]\n");
}

Test(flame, colours_go_by_group_imbalance_or_change_with_the_figure_beside)
{
    const enum role wanted[][2] = {[FLAME_BY_GROUP] = {ROLE_GROUP_USER, ROLE_GROUP_MPI},
                                   [FLAME_BY_IMBALANCE] = {ROLE_HEAT_4, ROLE_DIM},
                                   [FLAME_BY_CHANGE] = {ROLE_SLOWER, ROLE_DIM}};
    const char *figures[] = {"[relax 40.0% ", "[relax imb 25.0% ", "[relax +10.0 s "};
    for (enum flame_colours colours = 0; colours < COUNT_OF(wanted); colours++) {
        struct canvas canvas = drawn(frames(), (struct flame_state){.colours = colours}, false);
        cr_expect_eq(canvas_at(&canvas, 1, 2)->role, wanted[colours][0]);
        cr_expect_eq(canvas_at(&canvas, 25, 2)->role, wanted[colours][1]);
        cr_expect_not_null(strstr(canvas_lines(&canvas), figures[colours]));
    }
}

Test(flame, children_that_exceed_their_parent_share_its_width)
{
    struct table *table = made_table(VIEW_FLAME, "total name");
    made_frame(table, 0, "main", 0, 10);
    made_frame(table, 1, "a", 10, 10);
    made_frame(table, 1, "b", 5, 5);
    expect_screen(screen(table, (struct flame_state){0}, true),
                  "[main                                                      ]\n"
                  "[a                                     ][b                 ]\n"
                  "\n");
}

Test(flame, the_cursor_moves_among_the_frames_in_sight)
{
    struct flame *flame = flame_new(frames());
    struct flame_state state = {0};
    const struct {
        enum flame_move move;
        path_id reaches;
    } steps[] = {{FLAME_CHILD, MAIN},  {FLAME_PARENT, MAIN},  {FLAME_CHILD, SOLVE},
                 {FLAME_CHILD, RELAX}, {FLAME_LEFT, RELAX},   {FLAME_RIGHT, WAIT},
                 {FLAME_RIGHT, WAIT},  {FLAME_PARENT, SOLVE}, {FLAME_RIGHT, OUTPUT}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        flame_move(flame, &state, area, steps[i].move);
        cr_expect_eq(state.cursor, steps[i].reaches, "step %zu", i);
    }
    flame_click(flame, &state, area, 30, 2);
    cr_expect_eq(flame_cursor_row(flame, &state), WAIT - 1);
    state.cursor = TINY;
    flame_move(flame, &state, area, FLAME_PARENT);
    cr_expect_eq(state.cursor, SOLVE);
    flame_free(flame);
}

Test(flame, a_deep_graph_scrolls_to_the_cursor)
{
    struct table *table = made_table(VIEW_FLAME, "total name");
    for (int depth = 0; depth < 50000; depth++)
        made_frame(table, depth, depth == 40000 ? "here" : "f", 0, 1);
    expect_screen(screen(table, (struct flame_state){.cursor = 40001}, true),
                  "[f                                                         ]\n"
                  "[f                                                         ]\n"
                  ">here                                                      <\n");
}

Test(flame, it_keeps_within_any_area)
{
    struct flame *flame = flame_new(frames());
    for (int step = 0; step < 12 * 4 * 7; step++) {
        struct rect small = {1, 1, step / 28, step / 7 % 4};
        struct flame_state state = {
            .zoom = step % 7, .cursor = step % 5, .highlight = step % 2 ? "a" : "("};
        struct canvas canvas;
        canvas_init(&canvas, 14, 6, false);
        flame_move(flame, &state, small, (enum flame_move)(step % 4));
        flame_draw(&canvas, small, flame, &state);
        canvas_fill(&canvas, small, ' ', ROLE_TEXT);
        cr_assert_str_eq(canvas_lines(&canvas), "\n\n\n\n\n\n", "in %d by %d", small.width,
                         small.height);
    }
    flame_free(flame);
}
