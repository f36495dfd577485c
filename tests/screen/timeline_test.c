/* The time line and the traffic matrix, by keyboard. */
#include "screen/screen.h"

#include "prentice/text.h"

#include <stdlib.h>

#define PAGE_RIGHT "\006"
#define BACK "\177"

enum { RANKS = 32, SLOW_RANK = 21 };

static void add_event(struct buffer *text, const char *name, int start, int length)
{
    buffer_format(text,
                  "%s{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d}\n",
                  text->length ? "," : "[", name, start, length);
}

/* Chrome traces of 100 steps of 10 ms: relax for 9, then MPI_Allreduce. From 0.4 to 0.6 s, relax
 * takes 1 ms, but one rank spends 9 ms (once 9.5) in refine instead. */
static const char *write_traces(void)
{
    for (int rank = 0; rank < RANKS; rank++) {
        struct buffer text = {0};
        add_event(&text, "main", 0, 1000000);
        for (int step = 0; step < 100; step++) {
            bool is_slow = step >= 40 && step < 60, refines = is_slow && rank == SLOW_RANK;
            int work = is_slow && !refines ? 1000 : 9000;
            work += refines && step == 55 ? 500 : 0;
            add_event(&text, refines ? "refine" : "relax", step * 10000, work);
            add_event(&text, "MPI_Allreduce", step * 10000 + work, 10000 - work);
        }
        buffer_add(&text, "]\n");
        char *name = xformat("run/trace.%d.json", rank);
        scratch_write(name, text.data);
        free(name);
        free(text.data);
    }
    return "run";
}

Test(timeline_screen, from_a_slow_phase_to_its_rank_and_function)
{
    explore(write_traces());
    see("relax");
    type("A");
    see("band's least MPI");
    type(PAGE_RIGHT PAGE_RIGHT PAGE_RIGHT);
    see_line("rank 0  main > MPI_Allreduce", "a call of 9.00 ms");
    type("jjjjjjjjjj");
    see("rank 21  main > refine");
    type("\r");
    see("rank 20");
    type("\r");
    see_line("thread 0", "[main");
    type("2");
    see_cursor_on("refine");
    type(BACK BACK BACK);
    see("20-21");
}

Test(timeline_screen, a_marked_range_narrows_every_view_until_back)
{
    explore("--view", "timeline", write_traces());
    see("band's least MPI");
    type(PAGE_RIGHT PAGE_RIGHT PAGE_RIGHT " " PAGE_RIGHT);
    see("range: 0.435 to 0.594 s");
    type("\r");
    see("window 0.435 to 0.594 s");
    type("c");
    see("--time 0.43");
    type(BACK "2");
    see_line("MPI_Allreduce", "87.");
    type(BACK BACK);
    see_no("window");
}

Test(timeline_screen, goes_to_the_longest_and_the_next_call_and_exports_what_shows)
{
    explore("--view", "timeline", "--function", "refine", write_traces());
    see("band's most refine");
    type("H");
    see_line("0.5500 s  rank 21", "a call of 9.50 ms");
    type("]");
    see_line("0.5600 s  rank 21", "a call of 9.00 ms");
    type("[[");
    see("0.5400 s  rank 21");
    type("\re\025part.json\r");
    see("Wrote part.json");
    const cJSON *rows =
        parse_outcome((struct outcome){.out = read_whole_file(scratch_path("part.json"), NULL)});
    cr_expect_eq(row_count(rows), 2 * 100);
    expect_number(row_at(rows, 0), "rank", 20);
    cr_expect_gt(number_of(row_at(rows, 0), "start"), 0.5);
    type("v");
    see("MPI: 0");
}

Test(timeline_screen, reads_in_ascii_and_survives_any_size)
{
    explore_at(160, 50, "--ascii", "--view", "timeline", write_traces());
    see_line("rank 20 |.:", "#**#");
    screen_resize(12, 5);
    type("+l\r");
    screen_resize(80, 24);
    see("MPI: 0 .:+*# 100%");
}

/* Each of 64 ranks sends 1 MB to the next in 10 messages, and rank 40 sends 9 MB to rank 7 in 2. */
static const char *write_pairs(void)
{
    struct buffer text = {0};
    buffer_add(&text, "| Data Transfers per Rank-to-Rank Communication for all Ranks\n"
                      "|-------------------------------------------------------\n"
                      "| Rank --> Rank     Volume(MB)    Volume(%)    Transfers\n"
                      "|-------------------------------------------------------\n"
                      "  0040 --> 0007           9.00        12.33            2\n");
    for (int rank = 0; rank < 64; rank++)
        buffer_format(&text, "  %04d --> %04d           1.00         1.37           10\n", rank,
                      (rank + 1) % 64);
    buffer_add(&text, "|=======================================================\n"
                      "| TOTAL                  73.00       100.00          642\n");
    const char *path = scratch_write("aps.txt", text.data);
    free(text.data);
    return path;
}

Test(traffic_screen, from_a_bin_to_its_heaviest_pair)
{
    explore("--view", "traffic", write_pairs());
    see("a cell is 4 by 4");
    see("from ranks 40-43 to ranks 4-7");
    type("\r");
    see_line("from rank 40 to rank 7", "in 2 messages");
    type("l");
    see("from rank 40 to rank 8: no messages");
    type("]");
    see("from rank 0 to rank 1");
    type("vH");
    see("10 messages");
    see_line("log scale", "messages");
    type("--");
    see("a cell is 4 by 4");
}
