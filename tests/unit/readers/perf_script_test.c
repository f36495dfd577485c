#include "prentice/text.h"
#include "readers/perf/script_syntax.h"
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
    const cJSON *flat = export_json("--metric", "samples", SCRIPT);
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
    const cJSON *source =
        export_json("--view", "source", "--function", MESH, "--metric", "samples", SCRIPT);
    expect_number(row_where(source, "line", "33"), "self", 2);
    source =
        export_json("--view", "source", "--function", "advance", "--metric", "samples", SCRIPT);
    expect_number(row_where(source, "line", "61"), "total", 4);
}

Test(perf_script, the_main_thread_need_not_come_first)
{
    const cJSON *threads =
        export_json("--view", "ranks", "--by", "thread", "--metric", "samples", SCRIPT);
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
    cr_expect(has_warning(flat, "script.txt:7: the line is cut short"));
    flat = view_of("flat", WHOLE_SAMPLE "app 7 1.000002: 5 cycles:\n");
    cr_expect_eq(row_count(flat), 2);
    cr_expect(has_warning(flat, "may be cut short"));
}

Test(perf_script, chains_of_nothing_but_addresses_and_symbols)
{
    const cJSON *flat = view_of("flat", "app \n\t            1160 work\n\t            1230 main\n\n"
                                        "app \n\t            1234 main\n\n");
    expect_number(row_where(flat, "name", "work"), "self", 1);
    expect_number(row_where(flat, "name", "main"), "total", 2);
}

/* Appends `count` samples. `origin` is "COMM PID/TID", and `event` is "PERIOD EVENT". */
static void add_samples(struct buffer *text, int count, const char *origin, const char *event,
                        const char *frames)
{
    for (int i = 0; i < count; i++)
        buffer_format(text, "%s 1.000001: %s:\n%s\n", origin, event, frames);
}

#define IN_MAIN(name) "\t10 " name " (/app)\n\t20 main (/app)\n"

Test(perf_script, unequal_periods_weigh_the_samples)
{
    struct buffer text = {0};
    add_samples(&text, 8, "app 7", "1 cycles:u", IN_MAIN("start_up"));
    add_samples(&text, 2, "app 7", "496 cycles:u", IN_MAIN("solve"));
    const cJSON *flat = view_of("flat", text.data);
    expect_text(flat, "metric", "cycles:u");
    expect_number(row_where(flat, "name", "solve"), "self_pct", 99.2);

    buffer_clear(&text);
    add_samples(&text, 1, "app 7", "1000 cpu-clock", IN_MAIN("start_up"));
    add_samples(&text, 1, "app 7", "3000 cpu-clock", IN_MAIN("solve"));
    flat = view_of("flat", text.data);
    expect_text(flat, "metric", "time");
    expect_number(row_where(flat, "name", "solve"), "self_pct", 75);
    free(text.data);
}

Test(perf_script, the_main_event_is_chosen_over_all_ranks_and_named_in_the_heading)
{
    struct buffer text = {0};
    add_samples(&text, 2, "app 7", "1 page-faults", IN_MAIN("allocate"));
    scratch_write("run/perf.0", text.data);
    add_samples(&text, 20, "app 7", "5 cycles", IN_MAIN("solve"));
    scratch_write("run/perf.1", text.data);
    cr_expect(strstr(run_prentice("--export", "text", "run").out, "\nsamples of page-faults,"),
              "a fifth is enough");

    add_samples(&text, 1, "app 7", "5 cycles", IN_MAIN("solve"));
    scratch_write("run/perf.1", text.data);
    cr_expect(strstr(run_prentice("--export", "text", "run").out, "\nsamples of cycles,"));
    expect_number(row_where(export_json("--stat", "sum", "run"), "name", "solve"), "self", 21);
    const cJSON *faults = export_json("--stat", "sum", "--metric", "samples:page-faults", "run");
    expect_number(row_where(faults, "name", "allocate"), "self", 4);
    free(text.data);
}

Test(perf_script, both_kinds_of_core_are_one_event)
{
    struct buffer text = {0};
    add_samples(&text, 1, "app 7", "10 cpu_atom/cycles/u", IN_MAIN("solve"));
    add_samples(&text, 2, "app 7", "30 cpu_core/cycles/u", IN_MAIN("solve"));
    const char *path = scratch_write("script.txt", text.data);
    expect_text(export_json(path), "metric", "cycles:u");
    expect_number(row_at(export_json(path), 0), "self", 70);
    expect_number(row_at(export_json("--metric", "samples", path), 0), "self", 3);
    expect_number(row_at(export_json("--metric", "cpu_atom/cycles/u", path), 0), "self", 10);
    free(text.data);
}

Test(perf_script, samples_without_time_module_or_chain)
{
    const cJSON *flat = view_of("flat", "   app  30 cycles:u:      4011aa lex\n"
                                        "   app  30 cycles:u:      4011ab lex\n");
    expect_number(row_where(flat, "name", "lex"), "self", 2);
}

Test(perf_script, helpers_come_after_the_threads_that_work)
{
    struct buffer text = {0};
    add_samples(&text, 2, "sh 5/5", "5 cycles", "\t10 parse (/bin/dash)\n");
    add_samples(&text, 50, "app 7/7", "5 cycles", IN_MAIN("solve"));
    add_samples(&text, 1, "app 7/8", "5 cycles", "\t10 epoll_wait (/lib/libc.so.6)\n");
    add_samples(&text, 45, "app 7/9", "5 cycles", "\t10 poll_queue (/lib/libfabric.so.1)\n");
    add_samples(&text, 40, "app 7/10", "5 cycles", "\t10 dgemm (/lib/libblas.so)\n");
    add_samples(&text, 1, "app 7/11", "5 cycles", "\t10 [unknown] (/lib/libgomp.so.1)\n");
    add_samples(&text, 2, "app 7/12", "5 cycles", "\t10 solve (/app)\n");
    const char *path = scratch_write("script.txt", text.data);
    const cJSON *threads = export_json("--view", "ranks", "--by", "thread", path);
    static const double samples[] = {50, 40, 1, 2, 2, 1, 45};
    for (int i = 0; i < (int)COUNT_OF(samples); i++)
        expect_number(row_at(threads, i), "self", samples[i]);
    free(text.data);
}

static const cJSON *flat_with_share_of(int percent, const char *frames)
{
    struct buffer text = {0};
    add_samples(&text, percent, "app 7", "5 cycles", frames);
    add_samples(&text, 100 - percent, "app 7", "5 cycles", IN_MAIN("solve"));
    const cJSON *flat = view_of("flat", text.data);
    free(text.data);
    return flat;
}

Test(perf_script, warns_when_much_has_no_symbols)
{
    const char *frames = "\t10 [unknown] (/lib/libfft.so)\n\t20 main (/app)\n";
    const cJSON *flat = flat_with_share_of(40, frames);
    cr_expect(has_warning(flat, "40% of the cost has no symbols"));
    cr_expect(has_warning(flat, "above all in libfft.so"));
    cr_expect(!has_warning(flat, "break off"));
    cr_expect(!has_warning(flat_with_share_of(10, frames), "no symbols"));
}

Test(perf_script, warns_when_many_stacks_are_broken)
{
    const char *broken = "\t10 flux (/app)\n\t7f [unknown] ([unknown])\n";
    const cJSON *flat = flat_with_share_of(60, broken);
    cr_expect(has_warning(flat, "60% of the cost has call stacks that break off"));
    cr_expect(has_warning(flat, "--call-graph dwarf"));
    cr_expect(!has_warning(flat_with_share_of(10, broken), "break off"));
    const char *from_stripped_libc = "\t10 flux (/app)\n\t7f [unknown] (/lib/libc.so.6)\n";
    cr_expect(!has_warning(flat_with_share_of(60, from_stripped_libc), "break off"));
}

Test(perf_script, lost_samples_get_one_warning_for_the_run)
{
    scratch_write("run/perf.0", WHOLE_SAMPLE "app 7 1.000002: PERF_RECORD_LOST lost 12\n");
    scratch_write("run/perf.1", WHOLE_SAMPLE "app 7 1.000002: PERF_RECORD_LOST lost 30\n");
    cr_expect(has_warning(export_json("run"), "perf.0 and 1 more: perf lost 42 samples"));
}

Test(perf_script, a_header_gives_its_time_exactly_and_its_cpu)
{
    const char *line = "app 7/8 [013] 31536000.123456789: 5 cycles:";
    struct sample_header header;
    cr_assert(parse_sample_header((struct span){line, strlen(line)}, &header));
    cr_expect_eq(header.time_ns, UINT64_C(31536000123456789));
    cr_expect_eq(header.cpu, 13);
    line = "app 8 2.000250: 5 cycles:";
    cr_assert(parse_sample_header((struct span){line, strlen(line)}, &header));
    cr_expect_eq(header.time_ns, UINT64_C(2000250000));
    cr_expect_eq(header.cpu, -1);
}
