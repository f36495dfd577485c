#include "prentice/text.h"
#include "support/edit.h"
#include "support/reports.h"
#include "writers/small_run.h"
#include "writers/tau_writer.h"

#include <unistd.h>

#define SAMPLED fixture_path("tau/synthetic-sampled.txt")
#define COLUMNS "# Name Calls Subrs Excl Incl ProfileCalls\n"

enum { STARTED = 1900000000, WHOLE_PATHS = 100 };

static const char *write_run(const char *name, const char *metric, uint32_t depth)
{
    const char *directory = scratch_path(name);
    cr_assert(write_tau(&small_run, directory, &(struct tau_options){metric, depth, STARTED}));
    return directory;
}

static void expect_small_run(const cJSON *flat)
{
    expect_text(flat, "format", "tau");
    expect_number(flat, "ranks", 3);
    const cJSON *flux = row_where(flat, "name", "flux");
    expect_number(flux, "self", 1.8);
    expect_number(flux, "total", 4.2);
    expect_number(flux, "calls", 6);
    expect_number(flux, "max", 2.7);
    expect_number(flux, "max_rank", 2);
    expect_text(flux, "file", "mesh.c");
    expect_number(row_where(flat, "name", "main"), "total", 7.8);
    expect_text(row_where(flat, "name", "MPI_Waitall"), "group", "MPI");
    cr_expect_not(has_warning(flat, ""));
}

Test(tau, a_flat_profile_has_no_tree)
{
    const char *run = write_run("run", NULL, 0);
    expect_small_run(export_json(run));
    expect_refusal(run_prentice("--export", "json", "--view", "tree", run), "TAU_CALLPATH=1");
}

Test(tau, whole_paths_are_the_tree)
{
    const char *run = write_run("run", NULL, WHOLE_PATHS);
    expect_small_run(export_json(run));
    const cJSON *tree = export_json("--view", "tree", run);
    cr_expect_eq(row_count(tree), 5);
    expect_number(row_where(tree, "path", "main"), "self", 0.6);
    expect_number(row_where(tree, "path", "main"), "calls", 2);
    expect_number(row_where(tree, "path", "main;advance;flux;MPI_Waitall"), "total", 2.4);
}

Test(tau, paths_of_two_frames_are_arcs)
{
    const char *run = write_run("run", NULL, 2);
    expect_small_run(export_json(run));
    const cJSON *callers = export_json("--view", "callers", "--function", "MPI_Waitall", run);
    expect_number(row_where(callers, "name", "flux"), "total", 2.4);
    expect_number(row_where(callers, "name", "flux"), "calls", 8);
    cr_expect(strstr(run_prentice("--export", "text", "--view", "tree", run).out, "stimate"));
}

Test(tau, a_path_that_only_a_later_rank_cuts_off_keeps_its_time)
{
    const char *run = write_run("run", NULL, 2);
    struct synthetic_run first = small_run;
    first.ranks = 1;
    cr_assert(write_tau(&first, run, &(struct tau_options){NULL, WHOLE_PATHS, STARTED}));
    expect_number(row_where(export_json(run), "name", "flux"), "total", 4.2);
    const cJSON *tree = export_json("--view", "tree", run);
    expect_number(row_where(tree, "path", "(callers not recorded);advance;flux"), "self", 1.5);
}

Test(tau, a_rank_without_a_host_is_on_that_of_rank_0)
{
    const cJSON *ranks = export_json("--view", "ranks", write_run("run", NULL, 0));
    expect_text(row_where(ranks, "rank", "1"), "host", "nid000000");
    expect_text(row_where(ranks, "rank", "2"), "host", "nid000001");
}

Test(tau, each_directory_is_a_metric)
{
    write_run("run/MULTI__PAPI_TOT_INS", "PAPI_TOT_INS", WHOLE_PATHS);
    const char *clock = write_run("run/MULTI__LINUX_TIMERS", "LINUX_TIMERS", WHOLE_PATHS);
    const cJSON *flat = export_json(scratch_path("run"));
    expect_text(flat, "metric", "time");
    expect_small_run(flat);
    expect_small_run(export_json(clock));
    flat = export_json("--metric", "PAPI_TOT_INS", scratch_path("run"));
    expect_number(row_where(flat, "name", "flux"), "self", 1.8e6);
    expect_number(row_where(export_json(fixture_path("tau/synthetic-metrics")), "name", "flux"),
                  "self", 0.45);
}

static void expect_rank_1_left_out(const cJSON *flat)
{
    expect_number(row_where(flat, "name", "flux"), "min", 0.9);
    expect_number(row_where(flat, "name", "flux"), "self", 1.8);
    cr_expect(has_warning(flat, "for rank 1: unknown"));
}

Test(tau, a_rank_with_a_cut_file_is_unknown)
{
    const char *run = write_run("run", NULL, WHOLE_PATHS);
    scratch_cut("run/profile.1.0.1", scratch_path("run/profile.1.0.1"), "MPI_Waitall");
    const cJSON *flat = export_json(run);
    expect_rank_1_left_out(flat);
    cr_expect(has_warning(flat, "profile.1.0.1:6: the TAU profile is cut short"));
}

Test(tau, a_rank_without_its_main_thread_is_unknown)
{
    const char *run = write_run("run", NULL, 0);
    scratch_write("run/profile.1.0.0", "");
    expect_rank_1_left_out(export_json(run));
}

Test(tau, a_rank_that_lacks_a_metric_is_unknown)
{
    write_run("run/MULTI__PAPI_TOT_INS", "PAPI_TOT_INS", 0);
    write_run("run/MULTI__TIME", NULL, 0);
    cr_assert(unlink(scratch_path("run/MULTI__TIME/profile.1.0.1")) == 0);
    expect_rank_1_left_out(export_json(scratch_path("run")));
}

Test(tau, ranks_left_from_an_earlier_run_are_not_added)
{
    const char *directories[] = {"plain", "several/MULTI__TIME"};
    struct synthetic_run smaller = small_run;
    smaller.ranks = 2;
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        const char *run = write_run(directories[i], NULL, 0);
        cr_assert(write_tau(&smaller, run, &(struct tau_options){.started = STARTED + 120}));
        const cJSON *flat = export_json(run);
        expect_number(flat, "ranks", 2);
        expect_number(row_where(flat, "name", "flux"), "self", 1.35);
        cr_expect(has_warning(flat, i ? "another run" : "not added"));
    }
}

Test(tau, a_dump_or_a_second_run_is_not_added)
{
    const char *run = write_run("run", NULL, 0);
    scratch_write("run/dump.1.0.0", read_whole_file(SAMPLED, NULL));
    const cJSON *flat = export_json(run, write_run("second", NULL, 0));
    expect_number(row_where(flat, "name", "flux"), "self", 1.8);
    cr_expect(has_warning(flat, "not added"));
}

Test(tau, samples_take_their_time_from_the_timer)
{
    const char *views[] = {"flat", "tree"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const cJSON *rows = export_json("--view", views[i], SAMPLED);
        cr_expect_eq(row_count(rows), 6);
        expect_number(row_where(rows, "name", ".TAU application"), "total", 10);
        expect_number(row_where(rows, "name", "main"), "self", 1);
        expect_number(row_where(rows, "name", "main"), "total", 9.9);
        expect_number(row_where(rows, "name", "flux"), "self", 5);
        expect_null(row_where(rows, "name", "flux"), "calls");
        expect_number(row_where(rows, "name", "MPI_Recv"), "self", 3);
    }
    const cJSON *lines = export_json("--view", "source", SAMPLED);
    expect_number(row_where(lines, "line", "33"), "self", 4);
    expect_number(row_where(lines, "line", "95"), "self", 0.5);
}

Test(tau, samples_without_call_paths)
{
    const char *path = scratch_write(
        "profile.0.0.0",
        "3 templated_functions\n" COLUMNS "\"top\" 1 1 900 1000 0 GROUP=\"A\"\n"
        "\"MPI_Init()\" 1 0 100 100 0 GROUP=\"MPI\"\n"
        "\"top => [CONTEXT] top => [SAMPLE] f [{a.c} {3}]\" 1 0 950 950 0 GROUP=\"B\"\n");
    const cJSON *flat = export_json(path);
    expect_number(row_where(flat, "name", "top"), "self", 0);
    expect_number(row_where(flat, "name", "top"), "total", 0.001);
    expect_number(row_where(export_json("--view", "source", path), "line", "3"), "self", 0.00095);
}

Test(tau, names_lose_their_decorations)
{
    const cJSON *flat = export_json(SAMPLED);
    expect_number(row_where(flat, "name", "main"), "line", 90);
    expect_text(row_where(flat, "name", "MPI_SETUP"), "group", "USER");
    expect_text(row_where(flat, "name", "for (loop body) @tide.c:101"), "group", "OMP");
    cr_expect(has_warning(flat, "stopped timing MPI_SETUP"));
    cr_expect(strstr(run_prentice("--export", "text", "--view", "overview", SAMPLED).out,
                     "./tide < coast.in"));
}

Test(tau, user_events_are_counters_over_a_ranks_threads)
{
    scratch_write("run/profile.0.0.0", read_whole_file(SAMPLED, NULL));
    scratch_replace("run/profile.0.0.1", SAMPLED, "received\" 4 96 32 64", "received\" 12 40 8 16");
    const cJSON *counters = counters_in(scratch_path("run"));
    expect_counter(counters, "Message size received, count", 0, 16);
    expect_counter(counters, "Message size received, mean", 0, 28);
    expect_counter(counters, "Message size received, max", 0, 96);
    cr_expect_eq(row_count(counters), 3);
}

Test(tau, other_layouts_are_refused)
{
    expect_refusal(run_prentice(scratch_replace("a", SAMPLED, "Excl Incl", "Incl Excl")),
                   "paraprof --dump");
    expect_refusal(run_prentice(scratch_replace("b", SAMPLED, "17 temp", "16 temp")),
                   "more timers");
    expect_refusal(run_prentice(scratch_replace("c", SAMPLED, "6.0E6", "6.0X6")), "c:4:");
    expect_refusal(run_prentice(scratch_write("tauprofile.xml", "<profile_xml>\n<thread/>\n")),
                   "paraprof --dump");
    expect_refusal(run_prentice(scratch_write_bytes("all.ppk", "\0P\0P\0K\0\0\0\2", 10)),
                   "paraprof --dump");
}

Test(tau, among_many_files_an_empty_one_is_named)
{
    struct synthetic_run wide = small_run;
    wide.ranks = 20;
    const char *run = scratch_path("run");
    cr_assert(write_tau(&wide, run, &(struct tau_options){.started = STARTED}));
    scratch_write("run/profile.19.0.0", "");
    const cJSON *flat = export_json(run);
    expect_number(row_where(flat, "name", "flux"), "self", 9);
    cr_expect(has_warning(flat, "profile.19.0.0: the file is empty"));
    cr_expect(has_warning(flat, "for rank 19: unknown"));
}
