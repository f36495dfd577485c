#include "support/made_tables.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static const struct rect area = {0, 0, 72, 8};

static double last_host_is_slow(int rank)
{
    return rank >= 48 ? 60 : 40 - rank % 4;
}

static double one_is_slow(int rank)
{
    return rank == 123457 ? 3 : 1;
}

static double ramp(int rank)
{
    return rank == 2 ? UNKNOWN : rank + 1;
}

static const char *screen_of(const struct table *table, struct chart_state state, bool ascii)
{
    struct canvas canvas;
    struct chart *chart = chart_new(table);
    canvas_init(&canvas, area.width, area.height, ascii);
    chart_draw(&canvas, area, chart, &state);
    chart_free(chart);
    return canvas_lines(&canvas);
}

static const char *screen(const struct table *table, enum chart_kind kind, bool ascii)
{
    return screen_of(table, (struct chart_state){.kind = kind}, ascii);
}

static const char *cursor_words(struct chart *chart, const struct chart_state *state)
{
    static struct buffer words;
    buffer_clear(&words);
    chart_describe_cursor(chart, state, area, &words);
    return buffer_text(&words);
}

static const char *cursor_ranks(struct chart *chart, const struct chart_state *state)
{
    static struct buffer ranks;
    buffer_clear(&ranks);
    chart_cursor_ranks(chart, state, area, &ranks);
    return buffer_text(&ranks);
}

Test(chart, by_rank_has_a_mean_line_and_names_the_hosts)
{
    struct table *table = made_ranks(64, 16, last_host_is_slow);
    expect_screen(screen(table, CHART_BY_RANK, false),
                  "          ■ self  ▒ max of 2 ranks  ╌ mean 43.9 s\n"
                  "  60.0 s ┤                                              ████████████████\n"
                  "  43.9 s ┤╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌████████████████\n"
                  "         │█▆▆██▆▆██▆▆██▆▆██▆▆██▆▆██▆▆██▆▆█▆▆██▆▆██▆▆██▆▆████████████████\n"
                  "         │██████████████████████████████████████████████████████████████\n"
                  "         │██████████████████████████████████████████████████████████████\n"
                  "       0 ┤██████████████████████████████████████████████████████████████\n"
                  "          0 n0           16 n1           32 n2          48 n3\n");
    expect_screen(screen(table, CHART_BY_RANK, true),
                  "          # self  | max of 2 ranks  - mean 43.9 s\n"
                  "  60.0 s |                                              ################\n"
                  "  43.9 s |----------------------------------------------################\n"
                  "         |#==##==##==##==##==##==##==##==#==##==##==##==################\n"
                  "         |##############################################################\n"
                  "         |##############################################################\n"
                  "       0 |##############################################################\n"
                  "          0 n0           16 n1           32 n2          48 n3\n");
}

Test(chart, sorted_histogram_and_heat_map)
{
    struct table *table = made_ranks(64, 16, last_host_is_slow);
    expect_screen(screen(table, CHART_SORTED, false),
                  "          ■ self  ▒ max of 2 ranks  ╌ mean 43.9 s  sorted\n"
                  "  60.0 s ┤███████████████\n"
                  "  43.9 s ┤███████████████╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌\n"
                  "         │███████████████████████████▇▇▇▇▇▇▇▇▇▇▇▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆▆\n"
                  "         │██████████████████████████████████████████████████████████████\n"
                  "         │██████████████████████████████████████████████████████████████\n"
                  "       0 ┤██████████████████████████████████████████████████████████████\n"
                  "          rank 48                                                rank 47\n");
    expect_screen(screen(table, CHART_HISTOGRAM, false),
                  "     ■ ranks by self, mean 43.9 s\n"
                  " 24 ┤████ ████\n"
                  "    │████ ████                                               16\n"
                  "    │████ ████                                              ████\n"
                  "    │████ ████                                              ████\n"
                  "    │████ ████                                              ████\n"
                  "  0 ┤████ ████                                              ████\n"
                  "     37.0 s         42.8 s         48.5 s         54.2 s  60.0 s\n");
    expect_screen(screen(table, CHART_HEAT_MAP, false),
                  "     self 37.0 s ·░▒▓█ 60.0 s  a cell is a rank\n"
                  " n0 ┤··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ···\n"
                  " n1 ┤··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ···\n"
                  " n2 ┤··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ··· ···\n"
                  " n3 ┤███ ███ ███ ███ ███ ███ ███ ███ ███ ███ ███ ███ ███ ███ ███ ███\n"
                  "\n"
                  "\n"
                  "\n");
}

Test(chart, one_slow_rank_in_200000_stays_visible)
{
    struct table *table = made_ranks(200000, 128, one_is_slow);
    expect_screen(screen(table, CHART_BY_RANK, false),
                  "          ■ self  ▒ max of 3226 ranks  ╌ mean 1.00 s\n"
                  "  3.00 s ┤                                      ▒\n"
                  "         │                                      ▒\n"
                  "         │                                      ▒\n"
                  "         │                                      ▒\n"
                  "  1.00 s ┤██████████████████████████████████████████████████████████████\n"
                  "       0 ┤██████████████████████████████████████████████████████████████\n"
                  "          0 n0  19456 n152  58112 n454  96896 n757  135552 n1059  180736\n");
    expect_screen(screen(table, CHART_HISTOGRAM, true),
                  "          # ranks by self, mean 1.00 s\n"
                  " 199,999 |##\n"
                  "         |##\n"
                  "         |##\n"
                  "         |##\n"
                  "         |##                                                          1\n"
                  "       0 |##                                                          __\n"
                  "          1.00 s      1.39 s      1.77 s      2.16 s      2.55 s  3.00 s\n");
    expect_screen(screen(table, CHART_HEAT_MAP, true),
                  "         self 1.00 s .:+*# 3.00 s  a cell is the max of 456 ranks\n"
                  "    n0+ |...............................................................\n"
                  "  n224+ |...............................................................\n"
                  "  n448+ |...............................................................\n"
                  "  n672+ |...............................................................\n"
                  "  n896+ |...................#...........................................\n"
                  " n1120+ |...............................................................\n"
                  " n1344+ |..............................................................\n");
}

Test(chart, zoom_goes_from_200000_ranks_down_to_one_and_back)
{
    struct chart *chart = chart_new(made_ranks(200000, 128, one_is_slow));
    struct chart_state state = {.kind = CHART_BY_RANK};
    chart_move(chart, &state, area, CHART_SLOWEST);
    cr_expect_str_eq(cursor_words(chart, &state),
                     "ranks 122588-125813  mean 1.00 s, max 3.00 s (rank 123457 on n964)");
    for (int i = 0; i < 18; i++)
        chart_move(chart, &state, area, CHART_ZOOM_IN);
    cr_expect_eq(state.count, 1);
    cr_expect_str_eq(cursor_words(chart, &state), "rank 123457 on n964: 3.00 s (3.00x the mean)");
    chart_move(chart, &state, area, CHART_RIGHT);
    cr_expect_str_eq(cursor_ranks(chart, &state), "123458");
    for (int i = 0; i < 18; i++)
        chart_move(chart, &state, area, CHART_ZOOM_OUT);
    cr_expect(state.first == 0 && state.count == 0);
    chart_free(chart);
}

Test(chart, an_unknown_rank_is_not_zero_and_a_baseline_is_marked)
{
    struct table *table = made_ranks(5, 0, ramp);
    for (size_t i = 0; i < 5; i++)
        made_row_at(table, i)->base = 2;
    expect_screen(
        screen_of(table,
                  (struct chart_state){.kind = CHART_BY_RANK, .cursor = 3, .show_cursor = true},
                  true),
        "          # self  o baseline  - mean 3.00 s  ? unknown\n"
        "  5.00 s |                                                ###########\n"
        "         |                                    =========== ###########\n"
        "  3.00 s |------------------------------------###########-###########--\n"
        "         |ooooooooooo ooooooooooo ooooooooooo ooooooooooo ooooooooooo\n"
        "         |___________ ###########             ########### ###########\n"
        "       0 |########### ########### ?           ########### ###########\n"
        "          0           1           2           3    ^      4\n");
    struct chart *chart = chart_new(table);
    cr_expect_str_eq(cursor_words(chart, &(struct chart_state){.cursor = 2}), "rank 2: unknown");
    cr_expect_str_eq(cursor_words(chart, &(struct chart_state){.cursor = 4}),
                     "rank 4: 5.00 s (1.67x the mean), baseline 2.00 s");
    chart_free(chart);
}

Test(chart, the_whole_program_stacks_mpi_on_compute)
{
    struct table *table = made_ranks(4, 0, ramp);
    for (size_t i = 0; i < 4; i++) {
        struct made_row *row = made_row_at(table, i);
        row->self = 6;
        row->compute = i == 1 ? 5 : 2;
        row->mpi = 6 - row->compute;
    }
    expect_screen(screen(table, CHART_BY_RANK, false),
                  "          ■ compute  ░ MPI  ╌ mean compute 2.75 s\n"
                  "  6.00 s ┤░░░░░░░░░░░ ░░░░░░░░░░░ ░░░░░░░░░░░ ░░░░░░░░░░░\n"
                  "         │░░░░░░░░░░░ ███████████ ░░░░░░░░░░░ ░░░░░░░░░░░\n"
                  "         │░░░░░░░░░░░ ███████████ ░░░░░░░░░░░ ░░░░░░░░░░░\n"
                  "  2.75 s ┤░░░░░░░░░░░╌███████████╌░░░░░░░░░░░╌░░░░░░░░░░░╌╌\n"
                  "         │███████████ ███████████ ███████████ ███████████\n"
                  "       0 ┤███████████ ███████████ ███████████ ███████████\n"
                  "          0           1           2           3\n");
}

Test(chart, the_cursor_picks_bins_cells_and_clicks)
{
    struct chart *chart = chart_new(made_ranks(64, 16, last_host_is_slow));
    struct chart_state state = {.kind = CHART_HISTOGRAM};
    chart_move(chart, &state, area, CHART_LAST);
    cr_expect_str_eq(cursor_ranks(chart, &state), "48-63");
    chart_move(chart, &state, area, CHART_LEFT);
    cr_expect(starts_with(cursor_ranks(chart, &state), "0-1,4-5,8-9,"));

    state = (struct chart_state){.kind = CHART_HEAT_MAP};
    chart_move(chart, &state, area, CHART_RIGHT);
    chart_move(chart, &state, area, CHART_DOWN);
    cr_expect_eq(chart_cursor_row(chart, &state, area), 17);
    chart_click(chart, &state, area, 13, 4);
    cr_expect_eq(chart_cursor_row(chart, &state, area), 50);

    state = (struct chart_state){.kind = CHART_SORTED, .count = 4};
    chart_go_to_row(chart, &state, area, 3);
    cr_expect(state.cursor == 52 && state.first == 50 && state.count == 4);
    chart_free(chart);
}

static void expect_blank_outside(const struct canvas *canvas, struct rect inside)
{
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++)
            if ((x < inside.x || x >= inside.x + inside.width || y < inside.y ||
                 y >= inside.y + inside.height) &&
                canvas_at(canvas, x, y)->code_point != ' ')
                cr_assert_fail("drawn at %d,%d, outside %d by %d", x, y, inside.width,
                               inside.height);
}

static double nothing(int rank)
{
    return rank * 0.0;
}

static double extreme(int rank)
{
    const double values[] = {-1e308, 1e308, 1e308, HUGE_VAL, 5e-324, UNKNOWN};
    return values[rank % 6];
}

Test(chart, every_kind_keeps_within_any_area_whatever_the_values)
{
    const struct table *tables[] = {made_ranks(0, 0, ramp), made_ranks(1, 1, ramp),
                                    made_ranks(7, 0, nothing), made_ranks(12, 5, extreme),
                                    made_ranks(300, 7, ramp)};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        struct chart *chart = chart_new(tables[t]);
        for (int step = 0; step < 4 * 9 * 31; step++) {
            struct rect small = {2, 2, step / 36, step / 4 % 9};
            struct chart_state state = {CHART_BY_RANK + step % 4, step % 13, step % 5 * 40UL,
                                        step % 350, true};
            struct canvas canvas;
            canvas_init(&canvas, 40, 12, false);
            chart_move(chart, &state, small, (enum chart_move)(step % 11 % 9));
            chart_click(chart, &state, small, step % 17, step % 7);
            chart_draw(&canvas, small, chart, &state);
            expect_blank_outside(&canvas, small);
            canvas_free(&canvas);
        }
        chart_free(chart);
    }
}

Test(chart, scaling_shows_the_speed_up_falling_from_the_ideal)
{
    struct table *table = made_table(VIEW_SCALING, "name ranks speedup efficiency");
    const double runs[][3] = {{8, 1, 1}, {16, 2, 1}, {32, 3.2, 0.8}, {64, 4, 0.5}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        struct made_row *row = made_row(table, NULL);
        row->ranks = runs[i][0];
        row->speedup = runs[i][1];
        row->efficiency = runs[i][2];
    }
    struct canvas canvas;
    canvas_init(&canvas, 60, 12, true);
    scaling_draw(&canvas, (struct rect){0, 0, 60, 12}, table, NULL);
    expect_screen(canvas_lines(&canvas),
                  "         O speed-up by ranks  . ideal  (log scales)\n"
                  "     8x |                                         ...\n"
                  "        |                                    .....\n"
                  "        |                                ....\n"
                  "     4x |                           .....    *******O\n"
                  "   3.2x |                      ....***O******\n"
                  "        |                 .********\n"
                  "     2x |            **O***\n"
                  "        |       *****\n"
                  "        |   ****\n"
                  "     1x |O**\n"
                  "         8             16             32            64\n");
    for (int step = 0; step < 30 * 8; step++) {
        struct rect small = {2, 2, step / 8, step % 8};
        canvas_init(&canvas, 40, 12, false);
        scaling_draw(&canvas, small, table, step % 3 ? NULL : "absent");
        expect_blank_outside(&canvas, small);
        canvas_free(&canvas);
    }
}
