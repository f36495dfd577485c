#include "support/reports.h"

#define HEAD "Inclusive Exclusive\nSubroutine #calls Time(s) % MFlops Time(s) % MFlops\n--------\n"
#define END "Size of data segment used by the program: 1.00 MB\n"

Test(perflib, tables_are_ranks)
{
    const char *path = fixture_path("perflib/synthetic-two-ranks.txt");
    const cJSON *solve = row_where(export_json(path), "name", "solve system");
    expect_number(solve, "self", 5);
    expect_number(solve, "calls", 20);
    expect_number(solve, "max_rank", 1);
    expect_number(row_at(export_json("--view", "ranks", path), 1), "total", 8);
}

Test(perflib, contexts_are_groups_of_one_rank)
{
    const cJSON *all = export_json(scratch_write(
        "log", "=== Context: global context ===\n" HEAD "longname1200 4.0 100.0 nan 4.0 100.0 0\n"
               "=== Context: setup ===\n" HEAD "longname 200 1.0 100.0 0 1.0 100.0 0\n" END));
    expect_number(all, "ranks", 1);
    expect_number(row_where(all, "calls", "1200"), "self_pct", 100);
    expect_number(row_where(all, "group", "setup"), "self", 1);
}

Test(perflib, ftimings_tree)
{
    const cJSON *all =
        export_json("--view", "tree", fixture_path("perflib/synthetic-ftimings.txt"));
    const cJSON *step = row_where(all, "path", "[Root];step");
    expect_number(step, "total", 9);
    expect_number(step, "self", 2.5);
    expect_number(step, "calls", 4);
    expect_number(row_where(all, "path", "[Root];step;fft 2d"), "self", 6);
    cr_expect(!has_warning(all, ""));
}

Test(perflib, cut_tree_keeps_its_totals)
{
    const cJSON *all = export_json(fixture_cut_before("perflib/synthetic-gene.txt", "    field"));
    expect_number(row_where(all, "name", "t_loop"), "total", 8);
    expect_number(row_where(all, "name", "t_loop"), "self", 3);
    cr_expect(has_warning(all, "cut short"));
}

Test(perflib, gene_list_is_not_counted_twice)
{
    const cJSON *all = export_json(fixture_path("perflib/synthetic-gene.txt"));
    expect_number(all, "ranks", 1);
    expect_number(row_where(all, "name", "field solve"), "self", 5);
}

Test(perflib, gene_list_alone_makes_the_tree)
{
    const cJSON *all = export_json(
        "--view", "tree",
        scratch_write("log", "Timer name  Parent id  Id  #calls  Time(s)  %(inc)\n-----\n"
                             "inner 7 2 4 1.000 25.0\nouter 0 7 1 4.000 100.0\n"));
    expect_number(row_where(all, "path", "outer"), "self", 3);
    expect_number(row_where(all, "path", "outer;inner"), "calls", 4);
}

Test(perflib, gene_flat_table_has_no_self)
{
    const cJSON *all =
        export_json(scratch_write("log", "Timer name  #calls  Time(s)  %\n-----\n"
                                         "outer 1 4.000 100.0\ninner 4 1.000 25.0\n"));
    expect_number(row_where(all, "name", "inner"), "total_pct", 25);
    expect_null(row_where(all, "name", "inner"), "self");
}

Test(perflib, xml_says_what_it_guessed)
{
    const cJSON *all = export_json(fixture_path("perflib/synthetic-guess.xml"));
    expect_number(row_where(all, "name", "main"), "self", 1);
    cr_expect(has_warning(all, "'inc_time' for inclusive seconds"));
    all = export_json(scratch_write("perf.12.xml",
                                    "<p><r><name>a</name><inclusive><time>2</time></inclusive>"
                                    "<exclusive time='1.5' percent='9'/></r></p>"));
    expect_number(row_where(all, "name", "a"), "total", 2);
    expect_number(row_where(all, "name", "a"), "self", 1.5);
}

Test(perflib, unclear_xml_is_refused)
{
    static const char *const documents[] = {
        "<p><r name='a' time='1'/></p>",
        "<p><r name='a' inc_time='1' inc_cpu_time='2'/></p>",
        "<p time_unit='ms'><r name='a' inc_time='1'/></p>",
        "<p><r name='a' inc_time='1' exc_time='2'/></p>",
    };
    for (size_t i = 0; i < sizeof documents / sizeof *documents; i++)
        expect_refusal(run_prentice(scratch_write("perf.12.xml", documents[i])), "cannot tell");
}
