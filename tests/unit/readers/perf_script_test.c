#include "prentice/convert.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

#define SCRIPT fixture_path("perf/synthetic-script.txt")
#define MESH "Mesh<double, 3>::operator()"
#define WHOLE_SAMPLE "app 7 1.000001: 5 cycles:\n\t10 work (/app)\n\t20 main (/app)\n\n"

static const cJSON *view_of(const char *view, const char *text)
{
    return export_json("--view", view, scratch_write("script.txt", text));
}

Test(perf_script, counts_samples_of_the_first_event)
{
    const cJSON *flat = export_json(SCRIPT);
    expect_text(flat, "metric", "samples");
    expect_number(row_where(flat, "name", MESH), "self", 3);
    expect_number(row_where(flat, "name", "advance"), "self", 0);
    expect_number(row_where(flat, "name", "advance"), "total", 4);
    expect_text(row_where(flat, "name", "PMPI_Waitall"), "module", "libmpi.so.40");
    expect_text(row_where(flat, "name", "PMPI_Waitall"), "group", "MPI");
}

Test(perf_script, sums_periods_for_each_event)
{
    const cJSON *time = export_json("--metric", "time", SCRIPT);
    expect_number(row_where(time, "name", "main"), "total", 0.009);
    expect_number(row_where(export_json("--metric", "cpu-clock", SCRIPT), "name", MESH), "self",
                  6e6);
    expect_number(row_where(export_json("--metric", "page-faults", SCRIPT), "name", "main"),
                  "total", 17);
}

Test(perf_script, puts_self_on_the_innermost_line)
{
    const cJSON *source = export_json("--view", "source", "--function", MESH, SCRIPT);
    expect_number(row_where(source, "line", "33"), "self", 2);
    source = export_json("--view", "source", "--function", "advance", SCRIPT);
    expect_number(row_where(source, "line", "61"), "total", 4);
}

Test(perf_script, the_main_thread_need_not_come_first)
{
    const cJSON *threads = export_json("--view", "ranks", "--by", "thread", SCRIPT);
    expect_number(row_where(threads, "thread", "0"), "self", 4);
    expect_number(row_where(threads, "thread", "1"), "self", 1);
    expect_text(row_at(threads, 0), "host", "nid000007");
}

Test(perf_script, reads_every_shape_of_header)
{
    static const char *const headers[] = {
        "dd 29 66.771979:   10 cpu-clock:",
        "app 27/28 [000] 44.133575: cycles:uppp:",
        "app 15 cycles:",
        "app 15 1000 cycles:",
        "a: b 2 10 1.857336123: 3 cpu-clock/freq=299/:",
        "app\t25 [007] 11.936601:\t\t1000000 task-clock:u:",
        ":-1 -1 [001] 5.000001: sched:sched_switch: prev_comm=app ==> next_comm=b",
        "app 15 5.000001:",
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        char *text = xformat("%s\nffe0 work (/app)\ndd main+0x1f (/app)\n\n", headers[i]);
        const cJSON *tree = view_of("tree", text);
        cr_expect_eq(row_count(tree), 2, "%s", headers[i]);
        expect_number(row_where(tree, "path", "main;work"), "self", 1);
        free(text);
    }
}

Test(perf_script, reads_samples_without_chains)
{
    const cJSON *flat = view_of("flat", "      cc1 7 1.000001: 5 cycles:  4011aa lex+0x2 (/cc1)\n"
                                        "  lex.c:4\n"
                                        "      cc1 7 1.000002: 0 PERF_RECORD_COMM: cc1:7/7\n"
                                        "      cc1 7 1.000003: 5 cycles:  4011aa lex+0x2 (/cc1)\n"
                                        "      cc1 7 1.000004: 5 cycles:  4022bb emit (/cc1)");
    cr_expect_eq(row_count(flat), 2);
    expect_number(row_where(flat, "name", "lex"), "self", 2);
    cr_expect(!has_warning(flat, "cut short"));
}

Test(perf_script, reads_chains_without_time_or_event)
{
    const cJSON *tree = view_of("tree", "dd 7\n\t10 work (/app)\n\t20 main (/app)\n\n"
                                        "dd 7\n\t10 work (/app)\n\t20 main (/app)\n\n");
    cr_expect_eq(row_count(tree), 2);
    expect_number(row_where(tree, "path", "main;work"), "self", 2);
}

Test(perf_script, frames_that_lost_their_header_are_left_out)
{
    const cJSON *flat = view_of("flat", "\t20 main (/app)\n\n" WHOLE_SAMPLE);
    expect_number(row_where(flat, "name", "main"), "total", 1);
    cr_expect(has_warning(flat, "script.txt:1: frames with no sample header"));
}

Test(perf_script, inlined_frames_join_their_host)
{
    const cJSON *tree = view_of("tree", "app 7 1.000001: 5 cycles:\n"
                                        "\t10 work+0x4 (/app)\n\t10 square+0x4 (inlined)\n"
                                        "\t10 work+0x4 (/app)\n\t20 main (/app)\n\n"
                                        "app 7 1.000002: 5 cycles:\n"
                                        "\t12 square+0x6\n  a.h:3 (inlined)\n"
                                        "\t12 work+0x6 (/app)\n  a.h:3\n\t20 main (/app)\n\n");
    cr_expect_eq(row_count(tree), 3);
    expect_number(row_where(tree, "path", "main;work;square"), "self", 2);
    expect_text(row_where(tree, "name", "square"), "module", "app");
}

Test(perf_script, code_of_a_jit_is_the_same_on_every_rank)
{
    scratch_write("run/perf.0", "py 7 1.000001: 5 cycles:\n\t10 py::fit (/tmp/perf-7.map)\n\n");
    scratch_write("run/perf.1", "py 9 1.000001: 5 cycles:\n\t50 py::fit (/tmp/perf-9.map)\n\n");
    const cJSON *flat = export_json(scratch_path("run"));
    cr_expect_eq(row_count(flat), 1);
    expect_number(row_at(flat, 0), "min", 1);
}

Test(perf_script, a_cut_file_does_not_pass_for_whole)
{
    const cJSON *flat =
        view_of("flat", WHOLE_SAMPLE "app 7 1.000002: 5 cycles:\n\t10 work (/app)\n\t20 ma");
    expect_number(row_where(flat, "name", "work"), "self", 1);
    cr_expect(has_warning(flat, "script.txt:7: cut short"));
    flat = view_of("flat", WHOLE_SAMPLE "app 7 1.000002: 5 cycles:\n");
    cr_expect_eq(row_count(flat), 2);
    cr_expect(has_warning(flat, "may be cut short"));
}

Test(perf_data, says_what_to_run_where_perf_is_missing)
{
    const char *path = scratch_write("perf.data", "PERFILE2 and no more");
    setenv("PATH", scratch_path("nothing"), 1);
    expect_refusal(run_prentice(path), "perf script --header");
}

Test(perf_data, opens_a_fresh_recording)
{
    const char *data = scratch_path("-my run.data");
    const char *const record[] = {
        "perf", "record", "-q", "-N", "-e", "cpu-clock",
        "-o",   data,     "--", "sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done",
        NULL};
    if (!convert_available("perf") || run_program(record, NULL).status != 0)
        cr_skip_test("perf is missing, or may not record here");
    const char *const script[] = {"perf", "script", "-i", data, "-F", "event", NULL};
    double printed = 0;
    for (const char *at = run_program(script, NULL).out; (at = strstr(at, "cpu-clock")); at++)
        printed++;
    cr_assert_gt(printed, 0);
    expect_number(row_at(export_json("--view", "ranks", data), 0), "self", printed);
}

Test(perf_script, chains_of_nothing_but_addresses_and_symbols)
{
    const cJSON *flat = view_of("flat", "app \n\t            1160 work\n\t            1230 main\n\n"
                                        "app \n\t            1234 main\n\n");
    expect_number(row_where(flat, "name", "work"), "self", 1);
    expect_number(row_where(flat, "name", "main"), "total", 2);
}
