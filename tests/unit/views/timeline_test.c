/* The time line and the traffic matrix, on a trace with a known slow phase. */
#include "prentice/builder.h"
#include "prentice/export.h"
#include "prentice/matrix.h"
#include "prentice/time_picture.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

enum { RANKS = 64, RANKS_ON_HOST = 32, STEPS = 100, SLOW_RANK = 37, LONGEST_STEP = 50 };
static const nanoseconds ms = 1000000;

static uint32_t node_of(struct profile *profile, uint32_t parent, const char *name)
{
    return profile_node(profile, parent,
                        profile_function(profile, &(struct function){.name = name}), NULL, 0);
}

static void add_call(struct profile *profile, uint32_t node, uint32_t where, struct time_span span)
{
    profile_enter(profile, where, span.from, node);
    profile_return(profile, where, span.to, profile->nodes.items[node].parent);
    profile_add(profile, 0, node, where, to_seconds(span.to - span.from));
}

/* A step takes 10 ms: relax for 8, then MPI_Allreduce. From 0.4 to 0.6 s, relax takes 2 ms, but 9
 * on the slow rank (once 9.5), and the others wait for it. In each step a rank sends 1,000 bytes
 * to the next, and rank 0 also 1 byte to rank 40. */
static void add_rank(struct profile *profile, int32_t rank)
{
    uint32_t where = profile_location(profile, rank, 0), root = node_of(profile, NO_ID, "main");
    uint32_t relax = node_of(profile, root, "relax"), mpi = node_of(profile, root, "MPI_Allreduce");
    profile_set_host(profile, rank, rank < RANKS_ON_HOST ? "alder" : "birch");
    profile_enter(profile, where, 0, root);
    for (nanoseconds step = 0; step < STEPS; step++) {
        bool is_slow = step >= 40 && step < 60;
        nanoseconds start = step * 10 * ms, middle = start + (is_slow ? 2 : 8) * ms;
        if (is_slow && rank == SLOW_RANK)
            middle = start + 9 * ms + (step == LONGEST_STEP) * ms / 2;
        add_call(profile, relax, where, (struct time_span){start, middle});
        add_call(profile, mpi, where, (struct time_span){middle, start + 10 * ms});
        if (is_slow && rank != SLOW_RANK)
            profile_wait(profile, &(struct wait){middle, start + 9 * ms, 1, where, mpi, SLOW_RANK});
        profile_message(profile, &(struct message){start, rank, (rank + 1) % RANKS, 1, 1000});
        if (rank == 0)
            profile_message(profile, &(struct message){start, 0, 40, 1, 1});
    }
    profile_return(profile, where, STEPS * (10 * ms), NO_ID);
}

static struct profile *profile;
static struct viewer *viewer;
static struct table *table;

static void begin(void)
{
    unsigned parts = TIMES_OF_PATHS | TIMES_OF_MESSAGES | TIMES_OF_WAITS;
    profile = profile_new(NULL);
    profile->tool = profile->format = "test";
    profile_want_times(profile, parts);
    profile_offer_times(profile, parts);
    profile_set_time_zero(profile, 0);
    profile_metric(profile, "time", "s");
}

static void finish(void)
{
    struct error error = {0};
    cr_assert(profile_finish(profile, &error), "%s", error.message);
    viewer = viewer_new(profile, NULL, 0);
}

static void make_trace(void)
{
    begin();
    profile_metric(profile, "wait_collective", "s");
    for (int32_t rank = 0; rank < RANKS; rank++)
        add_rank(profile, rank);
    finish();
}

static void free_all(void)
{
    table_free(table);
    viewer_free(viewer);
    profile_free(profile);
}

TestSuite(timeline, .init = make_trace, .fini = free_all);
TestSuite(traffic, .init = make_trace, .fini = free_all);
TestSuite(timeline_records, .init = begin, .fini = free_all);

static struct query query_of(enum view view, struct viewport viewport)
{
    struct query query = query_default();
    query.view = view;
    query.viewport = viewport;
    return query;
}

/* 100 slices, and room for 16 lines. */
static struct query on_screen(void)
{
    return query_of(VIEW_TIMELINE,
                    (struct viewport){.use = FOR_EXPLORER, .width = 111, .height = 20});
}

static const void *build(struct query query)
{
    struct error error = {0};
    table_free(table);
    table = view_build(viewer, &query, NULL, &error);
    cr_assert(table, "%s", error.message);
    return table->figure;
}

static const char *exported(enum export_format format)
{
    struct error error = {0};
    struct export_options options = {.format = format, .drawing = {.ascii = true}};
    const char *path = scratch_path("export");
    cr_assert(export_to_file(table, &options, path, NULL, 0, &error), "%s", error.message);
    return read_whole_file(path, NULL);
}

static const cJSON *json_of(struct query query)
{
    build(query);
    return parse_outcome((struct outcome){.out = exported(EXPORT_JSON)});
}

#define expect_share(got, want) cr_expect_float_eq(got, want, 0.015, "%g", (double)(got))
#define expect_holds(text, part) cr_expect(strstr(text, part), "no '%s' in\n%s", part, text)

Test(timeline, rows_name_the_busiest_function_and_the_share_of_mpi)
{
    const cJSON *rows = json_of(query_of(VIEW_TIMELINE, (struct viewport){.use = FOR_ROWS}));
    cr_assert_eq(row_count(rows), RANKS * 100);
    const cJSON *usual = row_at(rows, 10), *waiting = row_at(rows, 45);
    const cJSON *slow = row_at(rows, SLOW_RANK * 100 + 45);
    expect_text(usual, "name", "relax");
    expect_number(usual, "mpi", 0.2);
    expect_text(waiting, "name", "MPI_Allreduce");
    expect_number(waiting, "mpi", 0.8);
    expect_number(slow, "rank", SLOW_RANK);
    expect_number(slow, "start", 0.45);
    expect_number(slow, "end", 0.46);
    expect_number(slow, "mpi", 0.1);
}

Test(timeline, rows_follow_window_ranks_width_and_hiding)
{
    struct query query = query_of(VIEW_TIMELINE, (struct viewport){.use = FOR_ROWS, .width = 20});
    query.settings.ranks = "3";
    query.settings.window = (struct time_span){401 * ms, 441 * ms};
    const cJSON *rows = json_of(query);
    cr_assert_eq(row_count(rows), 20);
    expect_number(row_at(rows, 0), "start", 0.401);
    expect_number(row_at(rows, 0), "mpi", 0.5);
    query.settings.hide = "MPI_Allreduce";
    expect_text(row_at(json_of(query), 1), "name", "main");
}

Test(timeline, a_band_shows_the_one_rank_that_does_not_wait)
{
    const struct time_picture *picture = build(on_screen());
    cr_assert_eq(picture->line_count, 16);
    cr_assert_eq(picture->slice_count, 100);
    const struct time_line *odd = &picture->lines[SLOW_RANK / 4];
    cr_expect_str_eq(odd->label, "36-39");
    cr_expect_eq(odd->cells[45].rank, SLOW_RANK);
    expect_share(odd->cells[45].share, 0.1);
    expect_share(picture->lines[0].cells[45].share, 0.8);
    expect_share(picture->mpi[45], (63 * 0.8 + 0.1) / 64);
}

Test(timeline, waiting_and_a_function_shade_it_too)
{
    struct query query = on_screen();
    query.waiting = true;
    const struct time_picture *picture = build(query);
    expect_share(picture->lines[0].cells[45].share, 0.7);
    expect_share(picture->lines[0].cells[10].share, 0);
    expect_share(picture->lines[SLOW_RANK / 4].cells[45].share, 0);
    query.waiting = false;
    query.selection.function = "relax";
    picture = build(query);
    expect_share(picture->lines[0].cells[45].share, 0.2);
    expect_share(picture->lines[SLOW_RANK / 4].cells[45].share, 0.9);
    query.selection.function = "main";
    expect_share(((const struct time_picture *)build(query))->lines[0].cells[45].share, 1);
}

/* Before the slow phase, the last 2 ms of every 10 are in MPI. */
static double mpi_until(nanoseconds time)
{
    nanoseconds steps = time / (10 * ms), rest = time % (10 * ms);
    return (double)(steps * 2 * ms + (rest > 8 * ms ? rest - 8 * ms : 0));
}

Test(timeline, every_zoom_is_exact_for_its_edges_whether_from_summary_or_records)
{
    for (nanoseconds length = 390 * ms; length > 1000; length /= 3) {
        struct query query = on_screen();
        query.viewport.zoom = (struct time_span){8 * ms - 333, 8 * ms - 333 + length};
        const struct time_picture *picture = build(query);
        const nanoseconds *edges = picture->edges;
        for (size_t i = 0; i < picture->slice_count; i++)
            cr_assert_float_eq(picture->lines[3].cells[i].share,
                               (mpi_until(edges[i + 1]) - mpi_until(edges[i])) /
                                   (double)(edges[i + 1] - edges[i]),
                               1e-5);
    }
}

Test(timeline, the_cursor_names_the_call_and_whom_it_waits_for)
{
    struct query query = on_screen();
    query.viewport.time = 455 * ms;
    const struct time_focus *focus = &((const struct time_picture *)build(query))->focus;
    expect_holds(focus->place, "rank 0");
    cr_assert_eq(focus->name_count, 2);
    cr_expect_str_eq(focus->names[1], "MPI_Allreduce");
    cr_expect_str_eq(focus->figures, ", a call of 8.00 ms, waiting for rank 37");
}

static struct found_call find(enum call_goal goal, struct time_span span, int32_t last_rank)
{
    struct query query = on_screen();
    struct error error = {0};
    struct found_call found;
    struct wanted_call wanted = {goal, span, 0, last_rank};
    query.selection.function = "relax";
    cr_assert(view_find_call(viewer, &query, &wanted, &found, NULL, &error), "%s", error.message);
    return found;
}

Test(timeline, finds_the_longest_the_next_and_the_prior_call)
{
    struct time_span run = {0, 1000 * ms};
    struct found_call longest = find(CALL_LONGEST, run, RANKS);
    cr_expect_eq(longest.rank, SLOW_RANK);
    cr_expect_eq(longest.span.from, 500 * ms);
    cr_expect_eq(longest.span.to, 509 * ms + ms / 2);
    cr_expect_eq(find(CALL_FIRST, run, 0).span.to, 8 * ms);
    cr_expect_eq(find(CALL_FIRST, (struct time_span){1, run.to}, 0).span.from, 10 * ms);
    cr_expect_eq(find(CALL_LAST, (struct time_span){0, 700 * ms}, 0).span.from, 690 * ms);
    cr_expect_eq(find(CALL_FIRST, (struct time_span){991 * ms, run.to}, 0).path, NO_PATH);
}

Test(timeline, text_shows_single_calls_by_name_and_one_rank_as_its_stack)
{
    struct query query = query_of(VIEW_TIMELINE, (struct viewport){.width = 51});
    query.settings.window = (struct time_span){400 * ms, 410 * ms};
    query.settings.ranks = "36-37";
    build(query);
    expect_holds(exported(EXPORT_TEXT), "  rank 36 |.relax..#MPI_Allreduce##################\n");
    query.settings.ranks = "36";
    build(query);
    expect_holds(exported(EXPORT_TEXT), " thread 0 |[main                                  ]\n"
                                        "          |[relax ][MPI_Allreduce                 ]\n");
}

Test(timeline, a_window_past_the_end_is_refused)
{
    struct query query = on_screen();
    struct error error = {0};
    query.settings.window = (struct time_span){2000 * ms, 3000 * ms};
    cr_expect_null(view_build(viewer, &query, NULL, &error));
    expect_holds(error.message, "outside the run");
}

Test(timeline, a_cancelled_picture_leaves_no_half_made_summary)
{
    struct query query = on_screen();
    struct error error = {0};
    struct progress cancelled = {.cancel = true};
    cr_expect_null(view_build(viewer, &query, &cancelled, &error));
    expect_share(((const struct time_picture *)build(query))->mpi[10], 0.2);
}

Test(timeline_records, time_between_calls_is_not_mpi_and_time_outside_a_rank_is_unknown)
{
    uint32_t send = node_of(profile, NO_ID, "MPI_Send");
    add_call(profile, send, profile_location(profile, 0, 0), (struct time_span){0, 5 * ms});
    add_call(profile, send, profile_location(profile, 0, 0), (struct time_span){20 * ms, 30 * ms});
    add_call(profile, send, profile_location(profile, 1, 0), (struct time_span){0, 10 * ms});
    finish();
    const cJSON *rows =
        json_of(query_of(VIEW_TIMELINE, (struct viewport){.use = FOR_ROWS, .width = 3}));
    expect_number(row_at(rows, 0), "mpi", 0.5);
    expect_number(row_at(rows, 1), "mpi", 0);
    expect_null(row_at(rows, 1), "name");
    expect_null(row_at(rows, 5), "mpi");
}

Test(timeline_records, a_sample_counts_whole_in_rows_and_lasts_until_the_next_in_the_picture)
{
    uint32_t where = profile_location(profile, 0, 0);
    uint32_t nodes[] = {node_of(profile, NO_ID, "relax"), node_of(profile, NO_ID, "MPI_Wait")};
    static const int times[] = {0, 10, 20, 30, 90};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        profile_sample(profile, where, times[i] * ms, nodes[i % 2], 0, 0.01);
        profile_add(profile, 0, nodes[i % 2], where, 0.01);
    }
    finish();
    const cJSON *rows =
        json_of(query_of(VIEW_TIMELINE, (struct viewport){.use = FOR_ROWS, .width = 20}));
    expect_number(row_at(rows, 2), "mpi", 1);
    expect_null(row_at(rows, 3), "mpi");
    const struct time_cell *cells = ((const struct time_picture *)build(on_screen()))->lines->cells;
    cr_expect_eq(cells[18].share, 1);
    cr_expect_eq(cells[21].share, 0);
    cr_expect(!known(cells[60].share), "the thread sleeps there");
}

Test(timeline_records, a_stream_starts_its_own_stack_and_a_gauge_gets_a_line)
{
    uint32_t where = profile_location(profile, 0, 0), root = node_of(profile, NO_ID, "main");
    uint32_t kernel = node_of(profile, root, "stencil");
    uint32_t stream = profile_track(profile, where, "stream 7");
    profile->nodes.items[kernel].flags |= NODE_CONCURRENT;
    add_call(profile, root, where, (struct time_span){0, 20 * ms});
    profile_enter(profile, stream, 10 * ms, kernel);
    profile_return(profile, stream, 20 * ms, NO_ID);
    profile_add(profile, 0, kernel, stream, 0.01);
    struct gauge *power = profile_gauge(profile, "power", "W");
    vec_push(&power->readings, (struct gauge_reading){0, 100, 100, 100, NO_RANK});
    vec_push(&power->readings, (struct gauge_reading){10 * ms, 200, 200, 200, NO_RANK});
    finish();
    build(query_of(VIEW_TIMELINE, (struct viewport){.width = 31}));
    expect_holds(exported(EXPORT_TEXT), " thread 0 |[main              ]\n"
                                        " stream 7 |          [stencil ]\n"
                                        "    power |..........##########\n");
}

Test(timeline_records, a_kernel_shades_its_rank_and_a_stream_stands_for_an_empty_thread)
{
    uint32_t root = node_of(profile, NO_ID, "main");
    uint32_t function =
        profile_function(profile, &(struct function){.name = "stencil", .group = "GPU"});
    uint32_t kernel = profile_node(profile, NO_ID, function, NULL, 0);
    add_call(profile, root, profile_location(profile, 0, 0), (struct time_span){0, 20 * ms});
    for (int32_t rank = 0; rank < 2; rank++)
        add_call(profile, kernel, profile_track(profile, profile_location(profile, rank, 0), "s"),
                 (struct time_span){10 * ms, 20 * ms});
    finish();
    struct query query = on_screen();
    query.selection.function = "stencil";
    const struct time_line *lines = ((const struct time_picture *)build(query))->lines;
    expect_share(lines[0].cells[25].share, 0);
    expect_share(lines[0].cells[75].share, 1);
    expect_share(lines[1].cells[75].share, 1);
}

Test(traffic, sums_pairs_in_the_window_for_the_selected_senders)
{
    struct query query = query_of(VIEW_TRAFFIC, (struct viewport){0});
    cr_expect_eq(row_count(json_of(query)), RANKS + 1);
    query.settings.ranks = "0";
    query.settings.window = (struct time_span){10 * ms, 40 * ms};
    const cJSON *rows = json_of(query);
    cr_assert_eq(row_count(rows), 2);
    expect_number(row_at(rows, 0), "to", 1);
    expect_number(row_at(rows, 0), "bytes", 3000);
    expect_number(row_at(rows, 1), "messages", 3);
    expect_text(row_at(rows, 1), "to_host", "birch");
}

Test(traffic, sums_hosts_and_says_what_leaves_them)
{
    struct query query = query_of(VIEW_TRAFFIC, (struct viewport){0});
    query.by_host = true;
    const cJSON *rows = json_of(query);
    cr_assert_eq(row_count(rows), 4);
    expect_text(row_at(rows, 2), "from_host", "alder");
    expect_text(row_at(rows, 2), "to_host", "birch");
    expect_number(row_at(rows, 2), "bytes", 100100);
    expect_holds(table->notes.items[0], "3.1% of the bytes leave their host");
}

Test(traffic, the_matrix_bins_ranks_and_tells_small_from_empty)
{
    build(query_of(VIEW_TRAFFIC, (struct viewport){0}));
    const char *text = exported(EXPORT_TEXT);
    expect_holds(text, "a cell is 2 by 2");
    expect_holds(text, "\n   0 |####                                    ..    ");
}

Test(traffic, zooming_reaches_a_single_pair)
{
    build(query_of(VIEW_TRAFFIC, (struct viewport){0}));
    struct rect area = {0, 0, 80, 19};
    struct matrix_state state = {0};
    matrix_go_to_row(table, &state, area, RANKS);
    int zooms = 0;
    while (matrix_zoom_in(table, &state, area))
        zooms++;
    cr_expect_eq(zooms, 2);
    cr_expect_eq(matrix_cursor_row(table, &state, area), RANKS);
    matrix_move(table, &state, area, 0, 1);
    cr_expect_eq(matrix_cursor_row(table, &state, area), SIZE_MAX);
}
