/* Reports at and past the limits, as a user meets them. */
#include "prentice/bounds.h"
#include "prentice/text.h"
#include "support/edit.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* main;f0;f1;...;leaf costs 5, and two short paths cost 3 each. */
static void write_deep_run(int frames, int functions)
{
    struct buffer stacks = {0};
    buffer_add(&stacks, "main;x 3\nmain;y 3\nmain;");
    for (int i = 0; i < frames - 2; i++)
        buffer_format(&stacks, "f%d;", i % functions);
    buffer_add(&stacks, "leaf 5\n");
    scratch_write("deep.folded", stacks.data);
    free(stacks.data);
}

/* Recursion over the tree would overflow so small a stack. */
static struct outcome run_on_small_stack(const char *options)
{
    const char *arguments[] = {
        "sh", "-c", "ulimit -s 512; exec \"$0\" $1 deep.folded", PRENTICE_BINARY, options, NULL};
    return run_program(arguments, NULL);
}

Test(limits, a_very_deep_tree_opens_in_every_view)
{
    static const char *const views[][2] = {
        {"--view overview", "samples"},
        {"--view tree", "leaf"},
        {"--view tree --export markdown --stat max --hide f1", "leaf"},
        {"--view tree --export json --depth 3 --focus leaf", "\"total\":5"},
        {"--export folded", ";leaf 5"},
        {"--view flame", "leaf"},
        {"--view ranks --function leaf --export csv", "5,5"},
        {"--view callers --function leaf", "main"},
        {"--view callees --function main", "leaf"},
        {"--view findings", "Findings"},
        {"--view diff --baseline deep.folded", "leaf"},
    };
    write_deep_run(MAX_DEPTH / 4, 3);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct outcome outcome = run_on_small_stack(views[i][0]);
        cr_expect(outcome.status == 0 && strstr(outcome.out, views[i][1]), "%s: status %d: %s",
                  views[i][0], outcome.status, outcome.err);
    }
}

Test(limits, the_deepest_path_counts_recursion_once_and_one_frame_more_is_refused)
{
    write_deep_run(MAX_DEPTH, 3);
    expect_number(row_where(export_json("deep.folded"), "name", "f1"), "total", 5);
    write_deep_run(MAX_DEPTH + 1, 3);
    expect_refusal(run_prentice("deep.folded"), "prentice: deep.folded: more than 100000 frames");
}

Test(limits, a_range_of_ranks_past_the_limit_is_refused)
{
    static const char *const ranges[] = {"3-1048576]", "3-2147483648]", "3-99999999999999999999]"};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        scratch_replace("job.dot", fixture_path("stat/synthetic-labels.dot"), "3-7]", ranges[i]);
        expect_refusal(run_prentice("job.dot"), "within the limit");
    }
}

Test(limits, a_rank_or_a_count_past_the_limit_is_refused_and_not_passed_over)
{
    static const char *const cases[][3] = {
        {"itac/synthetic-functions.txt", "Process 1\"", "Process 2000000\""},
        {"itac/synthetic-functions.txt", "Process 1\"", "Process 99999999999\""},
        {"map/synthetic-export.json", "processes\": 4", "processes\": 1048577"},
        {"craypat/synthetic-job-log.txt", "pe.700", "pe.2000000"},
        {"mpip/synthetic-verbose.mpiP", "   1         10", "2000000 10 0 0\n   1         10"},
        {"aps/synthetic-summary.txt", "ranks               : 4", "ranks               : 2000000"},
        {"likwid/synthetic-mpirun.txt", "n02:1:0", "n02:2000000:0"},
        {"perf-report/synthetic-report.txt", "16 processes", "2000000 processes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path =
            scratch_replace(cases[i][0], fixture_path(cases[i][0]), cases[i][1], cases[i][2]);
        expect_refusal(run_prentice(path), "more than 1048576 ranks");
    }
}

#ifndef __SANITIZE_ADDRESS__ /* which needs terabytes of addresses */
Test(limits, a_lack_of_memory_in_a_library_is_not_blamed_on_the_file)
{
    struct buffer json = {0};
    buffer_add(&json, "\"number_of_processes\": 4, \"filler\": [");
    while (json.length < 12 << 20)
        buffer_add(&json, "0,0,0,0,0,0,0,0,\n");
    buffer_add(&json, "0]");
    scratch_replace("map.json", fixture_path("map/synthetic-export.json"),
                    "\"number_of_processes\": 4", json.data);
    free(json.data);
    const char *arguments[] = {"sh", "-c", "ulimit -v 200000; exec \"$0\" map.json",
                               PRENTICE_BINARY, NULL};
    expect_refusal(run_program(arguments, NULL), "prentice: out of memory");
}
#endif

Test(limits, a_few_lines_may_state_as_many_ranks_as_the_limit, .timeout = 120)
{
    scratch_write("job.txt", "dbg all> bt\n"
                             "tide{0..1048575}: #0  step at tide.c:20\n"
                             "tide{0..1048575}: #1  main at tide.c:40\n"
                             "dbg all>\n");
    expect_number(row_where(export_json("--stat", "sum", "job.txt"), "name", "step"), "self",
                  MAX_RANKS);
    const cJSON *ranks = export_json("--view", "ranks", "--limit", "3", "job.txt");
    expect_number(ranks, "ranks", MAX_RANKS);
    cr_expect_eq(row_count(ranks), 3);
}

Test(limits, a_huge_rank_number_does_not_make_up_the_ranks_before_it)
{
    const char *clean = fixture_path("mpip/synthetic-verbose.mpiP");
    scratch_replace("run.mpiP", clean, "   1         10", "1048575 10 0 0\n   1         10");
    const cJSON *ranks = export_json("--view", "ranks", "run.mpiP");
    cr_expect_eq(row_count(ranks), 3);
    expect_number(row_where(ranks, "rank", "1048575"), "mpi", 0);
    expect_number(row_at(export_json("run.mpiP"), 0), "self",
                  number_of(row_at(export_json(clean), 0), "self") * 2 / 3);
}

/* One gzip member for each mebibyte, which holds `text` over and over. */
static void write_repeating_gzip(const char *name, const char *text, int mebibytes)
{
    struct buffer plain = {0};
    while (plain.length < 1 << 20)
        buffer_add(&plain, text);
    gzFile file = gzopen(scratch_path("member.gz"), "wb");
    cr_assert(gzwrite(file, plain.data, (unsigned)plain.length) > 0 && gzclose(file) == Z_OK);
    free(plain.data);

    size_t size;
    const char *member = read_whole_file(scratch_path("member.gz"), &size);
    struct buffer packed = {0};
    for (int i = 0; i < mebibytes; i++)
        buffer_add_bytes(&packed, member, size);
    scratch_write_bytes(name, packed.data, packed.length);
    free(packed.data);
}

Test(limits, a_gzip_bomb_is_refused_at_the_longest_line)
{
    write_repeating_gzip("bomb.gz", "a", 4096);
    expect_refusal(run_prentice("bomb.gz"), "bomb.gz:1: the line is longer than the limit");
}

Test(limits, a_gzip_bomb_of_short_lines_is_refused_by_its_growth, .timeout = 120)
{
    write_repeating_gzip("bomb.gz", "0.00000\n", 1024);
    expect_refusal(run_prentice("bomb.gz"), "bomb.gz: inflates to more than 400 times its size");
}

Test(limits, a_large_report_that_packs_very_well_opens, .timeout = 120)
{
    enum { MEBIBYTES = (FREELY_INFLATED_BYTES >> 20) + 16, LINE_BYTES = 4096 };
    enum { LINES = MEBIBYTES * ((1 << 20) / LINE_BYTES) };
    struct buffer line = {0};
    for (int i = 0; line.length < LINE_BYTES - 64; i++)
        buffer_format(&line, "level_%d_of_the_solver;", i);
    while (line.length < LINE_BYTES - strlen(" 1\n"))
        buffer_add_char(&line, 'x');
    buffer_add(&line, " 1\n");
    write_repeating_gzip("spin.folded.gz", line.data, MEBIBYTES);
    free(line.data);
    expect_number(row_at(export_json("spin.folded.gz"), 0), "self", LINES);
}

Test(limits, a_name_of_megabytes_is_exported_whole)
{
    enum { LENGTH = 3 << 20 };
    char *name = memset(xcalloc(LENGTH + 1, 1), 'n', LENGTH);
    char *stacks = xformat("main;x 3\nmain;y 3\nmain;%s 5\n", name);
    scratch_write("long.folded", stacks);
    expect_number(row_where(export_json("long.folded"), "name", name), "self", 5);
    cr_expect_eq(run_prentice("--view", "flame", "long.folded").status, 0);
    free(stacks);
    free(name);
}

/* Each row of JSON spells out its path, so this export would take tens of gigabytes. */
Test(limits, a_signal_ends_a_huge_export_and_leaves_no_file, .timeout = 120)
{
    write_deep_run(MAX_DEPTH, MAX_DEPTH);
    const char *script = "ulimit -f 1000000; \"$0\" --view tree -o out.json deep.folded & "
                         "until ls -A | grep -q '^.prentice'; do sleep 0.05; done; "
                         "ln .prentice* partial; kill $!; wait $!; echo $?; "
                         "find partial -size -400000000c -delete; ls -A";
    const char *arguments[] = {"sh", "-c", script, PRENTICE_BINARY, NULL};
    cr_expect_str_eq(run_program(arguments, NULL).out, "143\ndeep.folded\n");
}
