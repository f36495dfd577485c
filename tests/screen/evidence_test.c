/* From what the explorer says to the evidence for it, on reports that hold more than stacks. */
#include "screen/screen.h"

#include <stdlib.h>
#include <string.h>

Test(evidence, from_opening_the_sample_to_its_slow_line_and_ranks)
{
    explore(SAMPLE);
    see("! 51% lost: radiate runs only on ranks 3-5");
    type("!\r");
    see_line("by rank", "radiate");
    see("x the mean)");
    type("5");
    see_cursor_on("t -= (t + k");
    type("\r");
    see("[4 Ranks]");
    see_line("by rank", "heat.c:");
    type("e\025line.json\r");
    see("Wrote line.json");
    const cJSON *ranks =
        parse_outcome((struct outcome){.out = read_whole_file(scratch_path("line.json"), NULL)});
    cr_expect_eq(row_count(ranks), 8);
    cr_expect_gt(number_of(row_at(ranks, 4), "self"), 10 * number_of(row_at(ranks, 6), "self"));
}

Test(evidence, a_thread_imbalance_opens_the_threads)
{
    struct buffer text = {0};
    for (int rank = 0; rank < 2; rank++) {
        text.length = 0;
        for (int thread = 0; thread < 4; thread++)
            for (int sample = 0; sample < (thread == 2 ? 300 : 100); sample++)
                buffer_format(&text, "app 100/%d 1.000000: 1 cycles:\n\t 40 work+0x1 (/app)\n\n",
                              100 + thread);
        scratch_write(rank ? "run/rank1.txt" : "run/rank0.txt", text.data);
    }
    free(text.data);
    explore("run");
    see("work is 3.0x slower on thread 2");
    type("!\r");
    see_line("by thread: work", "max 300");
    see_line("thread 2", "300 (2.00x the mean)");
}

Test(evidence, a_wait_state_opens_in_its_metric)
{
    explore((PROJECT_ROOT "/tests/fixtures/cube/synthetic-version3.cube"));
    see("flux is 3.0x slower on rank 1");
    type("!");
    see("Late");
    type("j\r");
    see_line("by rank: MPI_Recv", "max 4.00 s"); /* the call's time is 4.25 s */
    see("mpi_latesender");
}

Test(evidence, a_finding_about_the_host_leaves_the_gpu_s_rows)
{
    scratch_write("trace.json",
                  "{\"traceEvents\":["
                  "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaMemcpy\",\"pid\":9,"
                  "\"tid\":9,\"ts\":0,\"dur\":900000},"
                  "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"triad\",\"pid\":0,\"tid\":7,"
                  "\"ts\":900000,\"dur\":100000,\"args\":{\"device\":0,\"stream\":7}}]}");
    explore("trace.json");
    see_cursor_on("triad");
    see("GPU copies take");
    type("!\r");
    see("host work only");
    see_cursor_on("cudaMemcpy");
}

Test(evidence, a_function_without_source_lines_opens_its_callers)
{
    explore("--function", "opal_progress", SAMPLE);
    see_cursor_on("opal_progress");
    type("\r");
    see("Callers of opal_progress");
}

Test(evidence, a_hot_line_has_the_callers_of_its_function)
{
    explore("--view", "source", SAMPLE);
    see("Hot lines");
    see_cursor_on("t -= (t");
    see_no("no file");
    type("6");
    see("Callers of radiate");
}

Test(evidence, namesakes_are_told_apart_by_module)
{
    explore_at(120, 24, "--raw", SAMPLE);
    see_cursor_on("radiate");
    type("jjj");
    see_cursor_on("[unknown] in libopen-pal");
    type("i");
    cr_expect_null(strstr(see("Module"), "Function  [unknown]\n"));
    type("i6c");
    see("--function '[unknown]' --file libopen-pal");
}

Test(evidence, narrow_source_gives_up_half_of_its_indentation)
{
    explore("--view", "source", "--function", "radiate", SAMPLE);
    see("58          t -= (t");
    screen_resize(136, 24);
    see("58                  t -= (t");
}

Test(evidence, the_overview_leads_to_it_and_back)
{
    explore("--view", "overview", SAMPLE);
    see_cursor_on("radiate");
    see("load balance");
    type("\r");
    see_line("by rank", "radiate");
    type("\033");
    see("[1 Overview]");
    type("\033");
    see("Nothing to go back to");
}

Test(evidence, a_baseline_gives_the_change)
{
    scratch_write("before.folded", "main;solve 40\nmain;gone 10\n");
    scratch_write("after.folded", "main;solve 100\nmain;fresh 5\n");
    explore("--baseline", "before.folded", "after.folded");
    see("d Diff");
    type("d");
    see_line("+60", "solve");
    see("fresh (new)");
    type("7");
    see("coloured by change");
    see_line("solve", "change +60");
}

/* Rank r is on host node(r / 2). Its main thread has 1 sample, and its other thread r + 1. */
static void explore_hybrid_run(void)
{
    for (int rank = 0; rank < 4; rank++) {
        struct buffer text = {0};
        buffer_format(&text, "# ========\n# hostname : node%d\n# ========\n", rank / 2);
        for (int i = 0; i < rank + 2; i++)
            buffer_format(&text, "app 100/%d 1.000000: 1 cycles:\n\t 40 work+0x1 (/app)\n\n",
                          i ? 101 : 100);
        char *name = xformat("run/rank%d.txt", rank);
        scratch_write(name, text.data);
        free(name);
        free(text.data);
    }
    explore("run");
    see_line("3.5", "work");
}

Test(evidence, a_host_narrows_the_other_panes)
{
    explore_hybrid_run();
    type("4");
    see("rank 3 on node1");
    type("@2");
    see("ranks 2-3");
    see_line("4.5", "work");
    type("r\025node0\r");
    see("ranks 0-1");
    see_line("2.5", "work");
}

Test(evidence, a_rank_opens_into_its_threads)
{
    explore_hybrid_run();
    type("4T");
    see_line("rank 3 thread 1", ": 4");
    see_line("Flat profile", "all ranks");
    type("h\r2");
    see_line("rank 3", "thread 0");
    see_line(" 1 ", "work");
}

Test(evidence, a_counter_is_charted_over_the_ranks)
{
    struct buffer text = {0};
    for (int rank = 0; rank < 3; rank++)
        buffer_format(
            &text,
            "%d:  Performance counter stats for './app':\n%d: \n"
            "%d:          %d      page-faults\n%d: \n%d:        1.0 seconds time elapsed\n",
            rank, rank, rank, rank == 1 ? 900 : 300, rank, rank);
    scratch_write("stat.log", text.data);
    free(text.data);
    explore("stat.log");
    see_cursor_on("page-faults");
    type("\r");
    see_line("page-faults", "max 900 (#1)");
}

Test(evidence, a_wide_table_never_shows_part_of_a_number)
{
    scratch_write("report.txt",
                  "CrayPat/X:  Version 23.12.0 Revision 0\n\nTable 1:  Made-up Figures\n\n"
                  "      First |      Second |       Third | Thing\n"
                  "            |             |             |\n"
                  " 111,111.25 |  222,222.25 |  333,333.25 | Total\n"
                  "|-----------------------------------------------\n"
                  "| 444,444.25 | 555,555.25 |  666,666.25 | part\n"
                  "|===============================================\n");
    explore_at(38, 12, "--view", "tables", "report.txt");
    cr_expect_null(strstr(see("222,222.25"), "333"));
    type("l");
    cr_expect_null(strstr(see_line("Total", "333,333.25"), "111"));
}

Test(evidence, a_stopped_job_opens_on_its_tree_and_leads_to_the_odd_rank)
{
    for (int rank = 0; rank < 4; rank++) {
        char *name = xformat("job/bt.%d.txt", rank);
        char *text = xformat("#0  0x0000000000401000 in %s () at a.c:9\n"
                             "#1  0x0000000000402000 in main () at a.c:3\n",
                             rank == 2 ? "stuck" : "MPI_Barrier");
        scratch_write(name, text);
        free(text);
        free(name);
    }
    explore("job");
    see("[3 Tree]");
    see("] odd ranks");
    type("]");
    see_cursor_on("stuck");
}

Test(evidence, impossible_figures_are_named_in_the_header)
{
    explore_at(120, 30,
               scratch_write("f.csv", "depth,Self,Total,Child,Function\n"
                                      "0,90%,90%,,advect\n0,40%,40%,,mix\n"));
    see_line("warning: impossible figures", "130% of the whole");
    type("W");
    see("The figures");
}
