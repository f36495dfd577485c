#include "support/edit.h"
#include "support/harness.h"

#define CALLGRIND fixture_path("callgrind/synthetic-callgrind.out")
#define CACHEGRIND fixture_path("callgrind/synthetic-cachegrind.out")

Test(callgrind, recursion_counts_once_in_a_total)
{
    const cJSON *flat = export_json(CALLGRIND);
    expect_text(flat, "metric", "Ir");
    cr_expect_eq(row_count(flat), 3);
    const cJSON *split = row_where(flat, "name", "split");
    expect_number(split, "self", 390);
    expect_number(split, "total", 890);
    expect_number(split, "calls", 7);
    expect_text(split, "file", "tide.c");
    expect_number(split, "line", 20);
    expect_number(row_where(flat, "name", "main"), "total", 1000);
    expect_text(row_where(flat, "name", "cos"), "module", "/lib/libm.so.6");
    cr_expect_not(has_warning(flat, ""));
}

Test(callgrind, ids_may_be_of_any_size)
{
    const cJSON *flat = export_json(scratch_write("callgrind.out", "events: Ir\nfn=(7) ebb\n1 1\n"
                                                                   "fn=(5000000000) flow\n1 20\n"
                                                                   "fn=(7)\n1 300\n"
                                                                   "fn=(5000000000)\n1 4000\n"));
    expect_number(row_where(flat, "name", "ebb"), "self", 301);
    expect_number(row_where(flat, "name", "flow"), "self", 4020);
}

Test(callgrind, missing_costs_are_zero)
{
    const cJSON *split = row_where(export_json("--metric", "D1mr", CALLGRIND), "name", "split");
    expect_number(split, "self", 9);
    expect_number(split, "total", 9);
}

Test(callgrind, callers_are_exact_from_inner_levels_too)
{
    const cJSON *callers = export_json("--view", "callers", "--function", "cos", CALLGRIND);
    expect_number(row_where(callers, "path", "cos;split"), "total", 500);
    expect_number(row_where(callers, "path", "cos;split"), "calls", 6);
    expect_number(row_where(callers, "path", "cos;main"), "total", 100);
}

Test(callgrind, lines_follow_relative_positions_and_inlined_files)
{
    const cJSON *source = export_json("--view", "source", "--function", "split", CALLGRIND);
    expect_number(row_where(source, "line", "20"), "self", 330);
    expect_text(row_where(source, "line", "5"), "file", "wave.h");
    expect_number(row_where(source, "line", "22"), "total", 800);
    expect_number(row_where(source, "line", "23"), "total", 500);
    expect_text(row_where(source, "line", "23"), "callee", "cos");
}

Test(callgrind, cachegrind_merges_inlined_files_and_knows_no_calls)
{
    const cJSON *split = row_where(export_json(CACHEGRIND), "name", "split");
    expect_number(split, "self", 390);
    expect_text(split, "file", "tide.c");
    expect_null(split, "calls");
    expect_null(split, "total");
}

Test(callgrind, a_converters_cycles_stay_within_the_whole)
{
    const char *path = scratch_write("py.out", "events: ns\nfi=a.py\nfn=ping\n1 10\n"
                                               "cfn=ping\ncalls=3 1\n2 50\n"
                                               "cfn=pong\ncfi=b.py\ncalls=2 1\n3 45\n"
                                               "fi=b.py\nfn=pong\n1 20\n"
                                               "cfn=ping\ncfi=a.py\ncalls=1 1\n2 25\n");
    const cJSON *flat = export_json(path);
    cr_expect_eq(row_count(flat), 2);
    expect_number(row_where(flat, "name", "ping"), "total", 30);
    expect_text(row_where(flat, "name", "pong"), "file", "b.py");
}

Test(callgrind, threads_and_caller_contexts_in_one_file)
{
    const char *path = scratch_write("cg", "creator: callgrind-3.22.0\nthread: 1\nevents: Ir\n"
                                           "fn=(1) f<'a>'main\n1 10\ntotals: 10\n"
                                           "thread: 2\nevents: Ir\n"
                                           "fn=(2) f<'a>'2'work\n1 5\ntotals: 5\n");
    const cJSON *flat = export_json(path);
    expect_number(row_where(flat, "name", "f<'a>"), "self", 15);
    cr_expect_not(has_warning(flat, ""));
    expect_number(row_at(export_json("--threads", "main", path), 0), "self", 10);
}

Test(callgrind, damage_is_named)
{
    cr_expect(has_warning(export_json(scratch_cut("a", CALLGRIND, "0 2\n\ntotals")), "cut short"));
    cr_expect(has_warning(export_json(scratch_cut("b", CACHEGRIND, "summary")), "cut short"));
    cr_expect(has_warning(export_json(scratch_replace("c", CALLGRIND, "20 200", "20 100")),
                          "add up to 900"));
    cr_expect(
        has_warning(export_json(scratch_replace("d", CALLGRIND, "20 200", "20 2x0")), "d:40"));
    expect_refusal(run_prentice(scratch_cut("e", CALLGRIND, "ob=")), "no costs");
}

#define DUMP(part, trigger, cost)                                                                  \
    "creator: callgrind-3.22.0\npart: " part "\ndesc: Trigger: " trigger "\nevents: Ir\n"          \
    "fn=f\n1 " cost "\ntotals: " cost "\n"

Test(callgrind, the_dumps_of_a_process_are_one_rank)
{
    scratch_write("run/callgrind.out.700.1", DUMP("1", "dump Client Request", "1"));
    scratch_write("run/callgrind.out.700", DUMP("2", "Program termination", "2"));
    scratch_write("run/callgrind.out.704.1", DUMP("1", "dump Client Request", "10"));
    scratch_write("run/callgrind.out.704", DUMP("2", "Program termination", "20"));
    const cJSON *flat = export_json("run");
    expect_number(flat, "ranks", 2);
    expect_number(row_at(flat, 0), "min", 3);
    expect_number(row_at(flat, 0), "max", 30);
}

Test(callgrind, a_callers_address_is_no_level_of_recursion)
{
    const char *path = scratch_write(
        "cg", "events: Ir\nfn=f'0x0000401000\n1 1\ncfn=g\ncalls=1 1\n1 9\nfn=g\n1 9\n");
    expect_number(row_where(export_json(path), "name", "f"), "total", 10);
}

Test(callgrind, a_sampler_has_no_call_counts)
{
    const cJSON *flat = export_json(scratch_write(
        "a", "events: cpu(ms)\nfl=a.go\nfn=flow\n12 50\nfn=main\ncfn=flow\ncalls=0 12\n30 50\n"));
    expect_null(row_where(flat, "name", "flow"), "calls");
    expect_number(row_where(flat, "name", "main"), "total", 50);
}

#define ANNOTATED fixture_path("callgrind/recorded-annotate.txt")

Test(callgrind, annotated_rows_of_one_function_add_up)
{
    const cJSON *flat = export_json(ANNOTATED);
    const cJSON *fill = row_where(flat, "name", "fill");
    expect_number(fill, "self", 2400000 + 800150);
    expect_number(fill, "self_pct", 100.0 * 3200150 / 9928142);
    expect_null(fill, "total");
    expect_text(fill, "file", "sorter.c");
    expect_number(row_where(flat, "name", "walk"), "self", 6597500);
    cr_expect_null(find_row(flat, "name", "main")); /* it is only in the annotated source */
    cr_expect_not(has_warning(flat, ""));
    expect_number(row_where(export_json("--metric", "D1mr", ANNOTATED), "name", "do_lookup_x"),
                  "self", 148);
}

Test(callgrind, annotated_inclusive_costs_are_totals)
{
    const cJSON *flat = export_json(fixture_path("callgrind/recorded-annotate-inclusive.txt"));
    expect_number(row_where(flat, "name", "main"), "total", 9799262);
    expect_number(row_where(flat, "name", "walk"), "total", 6598750);
    expect_number(row_where(flat, "name", "fill"), "total", 3200150);
    expect_null(row_where(flat, "name", "fill"), "self");
}

Test(callgrind, an_annotated_table_must_reach_its_threshold)
{
    const cJSON *flat = export_json(scratch_cut("part.txt", ANNOTATED, "ll\n  800,150"));
    cr_expect(has_warning(flat, "cover 66% of Ir"));
    cr_expect_null(find_row(flat, "name", "fi"));
}

Test(callgrind, the_newer_text_of_cg_annotate_is_refused_with_a_remedy)
{
    const char *path = scratch_write(
        "cg.txt", "90 (100.0%)  PROGRAM TOTALS\n\n-- File:function summary\n"
                  "  Ir__________________  file:function\n\n< 90 (100.0%, 100.0%)  tide.c:main\n");
    expect_refusal(run_prentice(path), "open the cachegrind.out file");
}
