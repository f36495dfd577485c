/* What PATHs mean. Folded stacks stand for any format with one file per process. */
#include "prentice/load.h"
#include "support/harness.h"
#include "support/rewrite.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *write_stacks(const char *name, int samples)
{
    char *text = xformat("main;solve %d\nmain;setup 1\nmain;write 2\n", samples);
    const char *path = scratch_write(name, text);
    free(text);
    return path;
}

static void set_time(const char *path, time_t seconds)
{
    const struct timespec times[] = {{seconds, 0}, {seconds, 0}};
    cr_assert(utimensat(AT_FDCWD, path, times, 0) == 0);
}

#define solve_by_rank(...) export_json("--view", "ranks", "--function", "solve", __VA_ARGS__)

/* `want` is like "0=10 2=30": the ranks whose value is known. */
static void expect_ranks(const cJSON *export, int rank_count, const char *want)
{
    struct buffer got = {0};
    for (int i = 0; i < row_count(export); i++)
        if (known(number_of(row_at(export, i), "self")))
            buffer_format(&got, "%s%g=%g", got.length ? " " : "",
                          number_of(row_at(export, i), "rank"),
                          number_of(row_at(export, i), "self"));
    cr_expect_str_eq(buffer_text(&got), want);
    expect_number(export, "ranks", rank_count);
    free(got.data);
}

static void expect_no_warning(const cJSON *export)
{
    const cJSON *first = cJSON_GetArrayItem(cJSON_GetObjectItem(export, "warnings"), 0);
    cr_expect_null(first, "%s", cJSON_GetStringValue(first));
}

static void expect_rank_origin(const char *path, const char *part)
{
    const cJSON *fact = row_where(export_json("--view", "overview", path), "key", "rank numbers");
    cr_expect(strstr(text_of(fact, "value"), part), "%s", text_of(fact, "value"));
}

Test(load, numbered_files_are_ranks_in_any_order_and_named_twice)
{
    write_stacks("run/p.0", 10);
    write_stacks("run/p.1", 20);
    scratch_write_buffer("run/p.2.gz", rewrite_gzip("main;solve 30\n", 14));
    expect_ranks(solve_by_rank("run"), 3, "0=10 1=20 2=30");
    expect_ranks(solve_by_rank("run/p.2.gz", "./run//p.0", "run/p.1", "run/p.0"), 3,
                 "0=10 1=20 2=30");
    const cJSON *export = solve_by_rank("run/p.1", "run/", "run");
    expect_ranks(export, 3, "0=10 1=20 2=30");
    expect_no_warning(export);
    expect_rank_origin("run", "numbers in the file names");
    expect_ranks(solve_by_rank("run/p.1"), 1, "0=20");
}

Test(load, process_ids_are_numbered_in_order_and_called_a_guess)
{
    write_stacks("run/p.1000", 20);
    const char *first = write_stacks("run/p.999", 10);
    expect_ranks(solve_by_rank("run"), 2, "0=10 1=20");
    expect_rank_origin("run", "a guess");
    set_time(first, 1000);
    cr_expect(has_warning(solve_by_rank("run"), "hours apart"));
}

Test(load, missing_empty_and_damaged_ranks_are_unknown)
{
    write_stacks("run/p.0", 10);
    write_stacks("run/p.2", 30);
    struct buffer cut = rewrite_gzip("main;solve 500\n", 15);
    cut.length -= 3;
    scratch_write_buffer("run/p.3.gz", cut);
    scratch_write("run/p.4", "");
    const cJSON *export = solve_by_rank("run");
    expect_ranks(export, 5, "0=10 2=30");
    cr_expect(has_warning(export, "ranks 1,3-4: unknown"));
    cr_expect(has_warning(export, "run/p.3.gz: the gzip data is cut short"));
    cr_expect(has_warning(export, "run/p.4: the file is empty"));
    expect_number(row_where(export_json("run"), "name", "solve"), "self", 20);
}

Test(load, a_large_family_is_opened_once_and_each_member_is_checked)
{
    enum { RANKS = 200 };
    for (int rank = 0; rank < RANKS; rank++) {
        char *name = xformat("run/p.%d", rank);
        if (rank == 150)
            scratch_write(name, "Segmentation fault\n");
        else
            write_stacks(name, 10);
        free(name);
    }
    int watch = inotify_init1(IN_NONBLOCK);
    cr_assert(inotify_add_watch(watch, scratch_path("run"), IN_OPEN | IN_CLOSE) >= 0);
    const cJSON *export = export_json("run");
    expect_number(export, "ranks", RANKS);
    expect_number(row_where(export, "name", "solve"), "min", 10);
    cr_expect(has_warning(export, "run/p.150: no folded report"));

    _Alignas(struct inotify_event) char events[1 << 16];
    ssize_t size = read(watch, events, sizeof events);
    int opens = 0;
    for (const char *at = events; at < events + size;) {
        const struct inotify_event *event = (const void *)at;
        opens += event->mask == IN_OPEN;
        at += sizeof *event + event->len;
    }
    cr_expect_eq(opens, RANKS);
    close(watch);
}

Test(load, separate_runs_are_never_added_up_unless_the_user_says_so)
{
    set_time(write_stacks("runs/after.txt", 10), 1000);
    set_time(write_stacks("runs/before.txt", 20), 2000);
    const cJSON *export = solve_by_rank("runs");
    expect_ranks(export, 1, "0=20");
    cr_expect(
        has_warning(export, "opened runs/before.txt; also found, but not added: runs/after.txt"));
    expect_ranks(solve_by_rank("runs/after.txt", "runs/before.txt"), 1, "0=20");
    expect_ranks(solve_by_rank("--as-ranks", "runs"), 2, "0=10 1=20");
}

Test(load, the_catalog_lists_runs_and_loads_each_again)
{
    set_time(write_stacks("runs/a/p.0", 1), 1000);
    set_time(write_stacks("runs/a/p.1", 1), 1000);
    write_stacks("runs/b/p.0", 1);
    write_stacks("runs/b/p.1", 1);
    write_stacks("runs/b/p.2", 1);
    cr_assert(chdir(scratch_path("")) == 0);
    struct error error = {0};
    struct progress progress = {0};
    struct load_request request = {.paths = (const char *[]){"runs"}, .path_count = 1};
    struct catalog *catalog = catalog_scan(&request, &progress, &error);
    cr_assert(catalog && catalog_count(catalog) == 2);
    cr_expect_str_eq(catalog_run(catalog, 0)->label, "runs/b/p.*");
    cr_expect_str_eq(catalog_run(catalog, 1)->paths[1], "runs/a/p.1");
    for (size_t turn = 0; turn < 4; turn++) {
        struct profile *profile = catalog_load(catalog, turn % 2, &progress, &error);
        cr_assert(profile, "%s", error.message);
        cr_expect_eq(profile->rank_count, turn % 2 ? 2 : 3);
        cr_expect_eq(profile->inputs.count, progress.files_done);
        cr_expect_eq(progress.bytes_done, progress.bytes_total);
        profile_free(profile);
    }
    progress.cancel = true;
    cr_expect_null(catalog_load(catalog, 0, &progress, &error));
    cr_expect_eq(error.kind, ERROR_CANCELLED);
    catalog_free(catalog);
}

Test(load, other_files_are_silent_in_a_directory_and_a_warning_when_named)
{
    write_stacks("run/stacks.txt", 10);
    scratch_write("run/notes.txt", "Remember to ask for more hours.\n");
    scratch_write("run/empty", "");
    scratch_write_bytes("run/app", "\177ELF\2\1\1\0\0a\0b\0c\0d\0e\0", 19);
    cr_assert(mkfifo(scratch_path("run/pipe"), 0600) == 0);
    cr_assert(symlink("loop", scratch_path("run/loop")) == 0);
    cr_assert(symlink("..", scratch_path("run/up")) == 0);
    cr_assert(chmod(write_stacks("run/.hidden", 99), 0) == 0);
    expect_no_warning(solve_by_rank("run"));

    const cJSON *export = solve_by_rank("run/notes.txt", "run/stacks.txt", "absent");
    expect_ranks(export, 1, "0=10");
    cr_expect(has_warning(export, "run/notes.txt: not a report"));
    cr_expect(has_warning(export, "absent: cannot open it"));
}

Test(load, a_directory_without_a_report_is_searched_two_levels_down)
{
    write_stacks("top/a/b/c/stacks.txt", 10);
    cr_assert(symlink("..", scratch_path("top/a/b/up")) == 0);
    const cJSON *export = solve_by_rank("top/a");
    expect_ranks(export, 1, "0=10");
    expect_no_warning(export);
    expect_refusal(run_prentice("top"), "top: no report in this directory or two levels down");

    write_stacks("top/a/own.txt", 20);
    export = solve_by_rank("top/a");
    expect_ranks(export, 1, "0=20");
    expect_no_warning(export);
}

static struct outcome run_without_access_to(const char *closed, const char *path)
{
    /* Programs that root starts from here on are bound by permissions. */
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
    prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH);
    cr_assert(chmod(scratch_path(closed), 0) == 0);
    bool is_open = run_program((const char *[]){"ls", closed, NULL}, NULL).status == 0;
    struct outcome outcome = run_prentice("--export", "json", path);
    cr_assert(chmod(scratch_path(closed), 0700) == 0);
    if (is_open)
        cr_skip_test("permissions do not bind this user");
    return outcome;
}

Test(load, a_directory_that_may_hold_a_rank_and_cannot_be_read_is_named)
{
    write_stacks("run/rank0/stacks.txt", 10);
    write_stacks("run/rank1/stacks.txt", 20);
    write_stacks("run/rank2/stacks.txt", 30);
    cr_expect(has_warning(parse_outcome(run_without_access_to("run/rank2", "run")),
                          "run/rank2: cannot open it: Permission denied"));

    write_stacks("run/own.txt", 40);
    expect_no_warning(parse_outcome(run_without_access_to("run/rank2", "run")));

    write_stacks("lone/sub/stacks.txt", 10);
    expect_refusal(run_without_access_to("lone/sub", "lone"), "lone/sub: cannot open it");

    const char *copy[] = {"cp", "-R", fixture_path("vtune/synthetic-r000hs"), "result", NULL};
    cr_assert_eq(run_program(copy, NULL).status, 0);
    expect_refusal(run_without_access_to("result/sqlite-db", "result"), "Permission denied");
}

Test(load, what_holds_no_report_gets_one_message)
{
    expect_refusal(run_prentice("absent"), "absent: cannot open it: No such file");
    expect_refusal(run_prentice(scratch_write("empty", "")), "the file is empty");
    expect_refusal(run_prentice("-"), "standard input: the file is empty");
    expect_refusal(run_prentice(scratch_write("notes", "Some notes.\n")), "not a report");
    expect_refusal(run_prentice(scratch_write("a.xz", "\3757zXZ")), "packed with xz");
    expect_refusal(run_prentice("/dev/null"), "is a device");
    struct outcome outcome = run_prentice("empty", "notes");
    expect_refusal(outcome, "no other path holds a report");
    cr_expect_eq(strchr(outcome.err, '\n')[1], '\0');
}

Test(load, a_named_format_skips_detection_and_an_unknown_one_is_wrong_usage)
{
    scratch_write("leaves", "solve 7\n");
    expect_refusal(run_prentice("leaves"), "not a report");
    expect_ranks(solve_by_rank("--format", "folded", "leaves"), 1, "0=7");
    struct outcome outcome = run_prentice("--format", "nonesuch", "leaves");
    cr_expect_eq(outcome.status, 2);
    cr_expect(strstr(outcome.err, "folded"));
}

Test(load, labelled_logs_are_split_into_ranks)
{
    const char *labels[][3] = {{"0: ", "1: ", "2: "},
                               {"[0] ", "[1] ", "[2] "},
                               {"[1,0]<stdout>:", "[1,1]<stdout>:", "[1,2]<stdout>:"},
                               {"nid7 0: ", "nid8 1: ", "nid8 2: "}};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *const *label = labels[i];
        char *text =
            xformat("job starts\n%smain;solve 20\n%smain;solve 10\n%skilled\n%smain;io 1\n",
                    label[1], label[0], label[2], label[1]);
        const cJSON *export = solve_by_rank(scratch_write("job.out", text));
        expect_ranks(export, 3, "0=10 1=20");
        cr_expect(has_warning(export, "rank 2: unknown"));
        free(text);
    }
    expect_text(row_at(solve_by_rank("job.out"), 1), "host", "nid8");
    expect_rank_origin("job.out", "labels");
}

static const char *write_kernels(const char *name, int nanoseconds)
{
    char *text = xformat("Time (%%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),"
                         "StdDev (ns),Name\n100.0,%d,1,1.0,1.0,1,1,0.0,sweep\n",
                         nanoseconds);
    const char *path = scratch_write(name, text);
    free(text);
    return path;
}

Test(load, of_the_tables_of_two_runs_the_newer_are_opened)
{
    const char *first = write_kernels("runs/a_cuda_gpu_kern_sum.csv", 1000000000);
    const char *second = write_kernels("runs/b_cuda_gpu_kern_sum.csv", 2000000000);
    set_time(first, 1000);
    const cJSON *export = export_json("runs");
    expect_number(row_where(export, "name", "sweep"), "self", 2);
    cr_expect(has_warning(export, "not added: runs/a_cuda_gpu_kern_sum.csv"));
    set_time(second, 500);
    expect_number(row_where(export_json("runs"), "name", "sweep"), "self", 1);
}

Test(load, the_next_run_opens_if_the_best_cannot_be_read)
{
    write_kernels("run/a_cuda_gpu_kern_sum.csv", 1000000000);
    scratch_write_bytes("run/perf.data", "PERFILE2\150\0\0\0\0\0\0\0", 16);
    const cJSON *export = export_json("run");
    expect_text(export, "format", "nsys");
    cr_expect(has_warning(export, "run/perf.data"));
}

Test(load, a_file_and_its_gzipped_copy_are_one)
{
    write_stacks("run/p.0", 10);
    write_stacks("run/p.1", 20);
    scratch_write_buffer("run/p.1.gz", rewrite_gzip("main;solve 20\n", 14));
    const cJSON *export = solve_by_rank("run");
    expect_ranks(export, 2, "0=10 1=20");
    expect_no_warning(export);
}

Test(load, a_name_like_that_of_an_intel_result_hides_nothing)
{
    write_stacks("run/stacks.txt", 10);
    scratch_write("run/job.vtune", "#!/bin/bash\nsrun vtune -collect hotspots ./app\n");
    scratch_write("run/job.amplxe", "");
    scratch_write("run/job.advixe", "#!/bin/bash\n");
    const cJSON *export = solve_by_rank("run");
    expect_ranks(export, 1, "0=10");
    expect_no_warning(export);

    const char *copy[] = {"cp", "-R", fixture_path("vtune/synthetic-r000hs"), "run/app.vtune",
                          NULL};
    cr_assert_eq(run_program(copy, NULL).status, 0);
    export = export_json("run");
    expect_text(export, "format", "vtune");
    cr_expect(has_warning(export, "opened run/app.vtune; also found, but not added: run/stacks"));
}
