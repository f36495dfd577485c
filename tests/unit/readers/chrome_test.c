#include "prentice/profile.h"
#include "prentice/text.h"
#include "support/edit.h"
#include "support/reports.h"

#include <stdlib.h>
#include <string.h>

#define PYTORCH fixture_path("chrome/synthetic-pytorch.json")
#define EVENT(name, ts, dur)                                                                       \
    "{\"ph\": \"X\", \"name\": \"" name "\", \"pid\": 1, \"ts\": " #ts ", \"dur\": " #dur "}"

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

static const cJSON *at_path(const cJSON *export, const char *path)
{
    return row_where(export, "path", path);
}

Test(chrome, pytorch_events_nest_and_kernels_lie_under_their_operator)
{
    const cJSON *tree = export_json("--view", "tree", PYTORCH);
    expect_text(tree, "format", "chrome");
    expect_number(at_path(tree, "ProfilerStep*"), "total", 0.07);
    expect_number(at_path(tree, "ProfilerStep*"), "calls", 2);
    expect_number(at_path(tree, "ProfilerStep*;aten::mm"), "self", 0.006);
    expect_number(at_path(tree, "ProfilerStep*;aten::mm"), "total", 0.008);
    expect_number(at_path(tree, "ProfilerStep*;aten::mm;gemm_tile"), "self", 0.05);
    expect_text(at_path(tree, "Memcpy DtoH"), "group", "GPU memory");
    cr_expect_null(find_row(tree, "name", "PyTorch Profiler (0)"));
    expect_number(named(export_json(PYTORCH), "gemm_tile"), "self_pct", 100);
}

Test(chrome, python_frames_are_a_tree_of_their_own)
{
    const cJSON *tree = export_json("--view", "tree", PYTORCH);
    expect_number(at_path(tree, "step"), "self", 0.036);
    expect_text(at_path(tree, "step"), "file", "train.py");
    expect_number(at_path(tree, "step"), "line", 17);
    expect_number(at_path(tree, "step;<built-in method mm of type object>"), "self", 0.009);
}

Test(chrome, threads_hosts_and_launch_sizes)
{
    const cJSON *threads =
        export_json("--view", "ranks", "--by", "thread", "--function", "MmBackward0", PYTORCH);
    cr_expect_eq(row_count(threads), 2);
    expect_number(row_where(threads, "thread", "1"), "self", 0.005);
    expect_text(row_at(threads, 0), "host", "gpu17");
    expect_counter(counters_in(PYTORCH), "blocks, largest launch", WHOLE_RUN, 32);
    expect_counter(counters_in(PYTORCH), "bytes, all ranks", WHOLE_RUN, 4096);
}

/* Time zero is the span of the recording, 5 ms before the first step. */
Test(chrome, a_window_clips_gpu_work_by_its_own_time_and_keeps_it_with_its_thread)
{
    const cJSON *flat = export_json("--time", "0.041:0.051", "--threads", "main", PYTORCH);
    expect_number(named(flat, "gemm_tile"), "self", 0.01);
    expect_number(named(flat, "gemm_tile"), "calls", 0);
    expect_number(named(flat, "ProfilerStep*"), "calls", 1);
    expect_number(named(flat, "step"), "self", 0.01);
    const cJSON *threads = export_json("--view", "ranks", "--by", "thread", "--function",
                                       "gemm_tile", "--time", "0:", PYTORCH);
    cr_expect_eq(row_count(threads), 2);
    expect_number(row_where(threads, "thread", "0"), "self", 0.05);
}

Test(chrome, begins_and_ends_nest_by_their_order_even_without_length)
{
    const char *path = fixture_path("chrome/synthetic-begin-end.json");
    const cJSON *tree = export_json("--view", "tree", path);
    expect_number(at_path(tree, "main"), "self", 0.004);
    expect_number(at_path(tree, "main;check"), "calls", 1);
    expect_number(at_path(tree, "main;solve;check"), "calls", 1);
    expect_number(at_path(tree, "worker"), "total", 0.0085);
    cr_expect(!has_warning(tree, ""));
    const cJSON *flat = export_json(path);
    expect_number(named(flat, "solve"), "total", 0.006);
    expect_number(named(flat, "solve"), "self_pct", 100 * 6 / 18.5);
}

#define BEGIN(name, ts) "{\"ph\": \"B\", \"name\": \"" name "\", \"ts\": " #ts "},"
#define END(ts) "{\"ph\": \"E\", \"ts\": " #ts "},"

Test(chrome, a_clock_that_steps_back_gives_no_negative_time)
{
    const char *path = scratch_write("t.json", "[" BEGIN("main", 0) BEGIN("a", 1) END(9)
                                                   BEGIN("b", 2) END(10) END(8) "]");
    const cJSON *tree = export_json("--view", "tree", path);
    expect_number(at_path(tree, "main"), "self", 1e-6);
    expect_number(at_path(tree, "main;b"), "self", 1e-6);
}

Test(chrome, rocprof_has_exact_times_and_one_stack_for_both_apis)
{
    const cJSON *tree =
        export_json("--view", "tree", fixture_path("chrome/synthetic-rocprof.json"));
    expect_number(at_path(tree, "hipLaunchKernel"), "self", 2500e-9);
    expect_text(at_path(tree, "hipLaunchKernel;hsa_queue_create"), "group", "HSA API");
    expect_number(at_path(tree, "mix(float*)"), "self", 7750e-9);
    expect_text(at_path(tree, "mix(float*)"), "group", "GPU kernel");
}

/* As doubles, both would start at .25, and the inner one would end after the outer. */
Test(chrome, microseconds_since_1970_keep_their_nanoseconds)
{
    const char *path =
        scratch_write("t.json", "[" EVENT("outer", 1700000000000000.370,
                                          1) "," EVENT("inner", 1700000000000000.380, 0.99) "]");
    expect_number(at_path(export_json("--view", "tree", path), "outer"), "self", 10e-9);
}

Test(chrome, a_cut_trace_gives_its_whole_events)
{
    const cJSON *flat = export_json(scratch_cut("cut.json", PYTORCH, "\"tid\": 9"));
    cr_expect(has_warning(flat, "rank 0 is cut short"));
    expect_number(named(flat, "gemm_tile"), "self", 0.05);
    cr_expect_null(find_row(flat, "name", "Memcpy DtoH"));
    expect_refusal(run_prentice(scratch_cut("early.json", PYTORCH, "\"ts\": 12000")),
                   "early.json:7: the trace is cut short");
}

Test(chrome, a_malformed_event_costs_only_itself)
{
    const cJSON *flat = export_json(scratch_write(
        "t.json",
        "[" EVENT(
            "before", 0,
            5) ",\n"
               "{\"ph\": \"X\", \"name\": \"bad\", \"args\": {\"GB/s\": inf, \"a\": {}}},\n" EVENT(
                   "backwards", 9, -1) ",\n" EVENT("after", 10, 7) "]\n"));
    cr_expect(has_warning(flat, "t.json:2: skipped an event"));
    cr_expect(has_warning(flat, "(2 in all)"));
    cr_expect(!has_warning(flat, "cut short"));
    cr_expect_eq(row_count(flat), 2);
    expect_number(named(flat, "after"), "self", 7e-6);
}

Test(chrome, one_line_may_be_longer_than_the_limit_on_lines)
{
    enum { EVENTS = 1100, PADDING = 64 << 10 };
    struct buffer text = {0};
    buffer_add(&text, "{\"traceEvents\":[");
    for (int i = 0; i < EVENTS; i++)
        buffer_format(&text,
                      "{\"ph\":\"X\",\"name\":\"f\",\"ts\":%d,\"dur\":1,\"args\":{\"a\":\"%*s\"}},",
                      2 * i, i == 5 ? 10 * PADDING : PADDING, "");
    buffer_add(&text, "{}]}");
    const cJSON *flat = export_json(scratch_write("t.json", text.data));
    expect_number(named(flat, "f"), "calls", EVENTS);
    cr_expect(!has_warning(flat, ""));
    free(text.data);
}

static void write_rank(const char *name, int rank, const char *base_time)
{
    char *text = xformat("{\"distributedInfo\": {\"rank\": %d, \"world_size\": 4},\n"
                         "\"traceEvents\": [" EVENT("f", 0, 1000) "], \"baseTimeNanoseconds\": %s}",
                         rank, base_time);
    scratch_write(name, text);
    free(text);
}

Test(chrome, ranks_come_from_the_content_and_share_the_wall_clock)
{
    write_rank("a_71.1700000001.pt.trace.json", 2, "1700000000000000000");
    write_rank("b_95.1700000002.pt.trace.json", 1, "1700000000005000001");
    const cJSON *ranks =
        export_json("--view", "ranks", "--function", "f", "--time", "0.0055:", ".");
    expect_number(ranks, "ranks", 4);
    expect_number(row_where(ranks, "rank", "1"), "self", 500001e-9);
    expect_number(row_where(ranks, "rank", "2"), "self", 0);
    cr_expect(has_warning(ranks, "ranks 0,3"));
}

Test(chrome, what_cannot_be_shown_is_refused)
{
    expect_refusal(run_prentice(scratch_write("empty.json", "{\"traceEvents\": []}\n")),
                   "no event with a duration");
    expect_refusal(
        run_prentice(scratch_write(
            "new.json", "{\"schemaVersion\": 2, \"traceEvents\": [" EVENT("f", 0, 1) "]}")),
        "key_averages");
}

Test(chrome, annotations_are_the_users_ranges_and_gloo_is_communication)
{
    const cJSON *flat = export_json(scratch_write(
        "t.json", "[{\"ph\": \"X\", \"cat\": \"user_annotation\", \"name\": \"gloo:all_reduce\", "
                  "\"ts\": 0, \"dur\": 1}]"));
    cr_expect(kinds_of_group(text_of(row_at(flat, 0), "group")) & KIND_COMMUNICATION);
    const cJSON *step = named(export_json(PYTORCH), "ProfilerStep*");
    cr_expect(kinds_of_group(text_of(step, "group")) & KIND_USER_RANGE);
}

#define TORCH_EVENT(category, name, pid, tid, ts, dur)                                             \
    "{\"ph\": \"X\", \"cat\": \"" category "\", \"name\": \"" name "\", \"pid\": " #pid            \
    ", \"tid\": " #tid ", \"ts\": " #ts ", \"dur\": " #dur "}"

Test(chrome, threads_that_overlap_do_not_make_the_run_longer)
{
    const char *events[] = {TORCH_EVENT("user_annotation", "step", 1, 1, 0, 10000),
                            TORCH_EVENT("cuda_runtime", "cudaLaunchKernel", 1, 2, 1000, 6000),
                            TORCH_EVENT("kernel", "gemm", 0, 7, 8000, 100)};
    char *trace = xformat("{\"traceEvents\": [%s, %s, %s]}", events[0], events[1], events[2]);
    const char *found =
        run_prentice("--view", "findings", "--export", "csv", scratch_write("t.json", trace)).out;
    cr_expect(strstr(found, "of the 10.0 ms"), "%s", found);
    free(trace);
}
