#include "support/edit.h"
#include "support/harness.h"

#define GNU fixture_path("gprof/synthetic-gnu.txt")
#define LINES fixture_path("gprof/synthetic-lines.txt")
#define ROW "Row<int, 2>::operator[](int) [clone .part.0]"

Test(gprof, flat_profile_and_call_graph)
{
    const cJSON *flat = export_json(GNU);
    cr_expect_eq(row_count(flat), 5);
    expect_number(row_where(flat, "name", ROW), "calls", 5e9);
    expect_number(row_where(flat, "name", "split"), "self", 2);
    expect_number(row_where(flat, "name", "split"), "total", 6.8);
    expect_number(row_where(flat, "name", "split"), "calls", 40);
    expect_null(row_where(flat, "name", "main"), "calls");
    expect_number(row_where(flat, "name", "ebb"), "total", 1.8);
    cr_expect_not(has_warning(flat, ""));
}

Test(gprof, an_arc_is_printed_twice_and_counts_once)
{
    const cJSON *callers = export_json("--view", "callers", "--function", ROW, GNU);
    expect_number(row_where(callers, "path", ROW ";split"), "total", 4.8);
    expect_number(row_where(callers, "path", ROW ";split"), "calls", 4e9);
}

Test(gprof, either_table_alone)
{
    const cJSON *flat = export_json(scratch_cut("p.txt", GNU, "\n\f"));
    expect_number(row_where(flat, "name", "split"), "calls", 10);
    expect_null(row_where(flat, "name", "split"), "total");
    cr_expect_not(has_warning(flat, ""));
    const cJSON *graph = export_json(scratch_replace("q.txt", GNU, " time   seconds", ""));
    expect_number(row_where(graph, "name", "split"), "self", 2);
}

Test(gprof, bsd_layout)
{
    const cJSON *flat = export_json(fixture_path("gprof/synthetic-bsd.txt"));
    expect_number(row_where(flat, "name", "drift(double)"), "calls", 8);
    expect_number(row_where(flat, "name", "_main"), "total", 4);
    expect_number(row_where(flat, "name", "mcount"), "self", 1);
    cr_expect_not(has_warning(flat, ""));
}

Test(gprof, line_mode_gives_lines_and_whole_totals)
{
    const cJSON *flat = export_json(LINES);
    expect_number(row_where(flat, "name", "drift(double)"), "self", 3.5);
    expect_number(row_where(flat, "name", "drift(double)"), "line", 10);
    expect_number(row_where(flat, "name", "main"), "total", 4);
    expect_number(row_where(export_json("--view", "source", LINES), "line", "12"), "self", 3);
}

Test(gprof, cycles_are_not_seconds)
{
    const cJSON *flat =
        export_json(scratch_write("a", "  %   cycles  cycles  calls /call /call name\n"
                                       "       (K)     (K)            (K)   (K)\n"
                                       "100.00 2.50    2.50      1  2.50  2.50 f\n"));
    expect_text(flat, "metric", "cycles");
    expect_number(row_at(flat, 0), "self", 2500);
}

Test(gprof, damage_is_named)
{
    cr_expect(has_warning(export_json(scratch_cut("a", GNU, "[3]     60.0")), "cut short"));
    cr_expect(has_warning(export_json(scratch_cut("b", GNU, " 10.00      9.00")), "80%"));
    cr_expect(has_warning(export_json(scratch_replace("c", GNU, "8.00", "8.?0")), "c:7"));
}

static void run(const char *command)
{
    struct outcome outcome = run_program((const char *[]){"sh", "-c", command, NULL}, NULL);
    cr_assert_eq(outcome.status, 0, "%s: %s", command, outcome.err);
}

Test(gprof, raw_recordings_go_through_the_real_gprof)
{
    if (run_program((const char *[]){"sh", "-c", "command -v gprof && command -v cc", NULL}, NULL)
            .status)
        cr_skip_test("gprof or cc is not installed");
    scratch_write("app.c", "#include <stdlib.h>\n"
                           "void work(void) {}\n"
                           "#ifdef OTHER\nint pad(int x) { return x ? pad(x - 1) * rand() + "
                           "rand() * rand() / rand() + rand() % rand() : rand(); }\n#endif\n"
                           "int main(int n, char **v) { for (n = atoi(v[1]); n; n--) work(); }\n");
    run("cc -pg app.c -o ./-app && cc -pg -DOTHER app.c -o other && mkdir raw && "
        "for r in 0 1 2; do GMON_OUT_PREFIX=raw/gmon.$r ./-app $((r * 10 + 1)); done");
    const cJSON *ranks =
        export_json("--view", "ranks", "--function", "work", "--exe", "-app", "raw");
    cr_expect_eq(row_count(ranks), 3);
    expect_number(row_where(ranks, "rank", "2"), "calls", 21);
    cr_expect_not(has_warning(ranks, "build"));
    cr_expect(has_warning(export_json("--view", "overview", "--exe", "other", "raw"), "build"));
    expect_refusal(run_prentice("raw"), "--exe");
    expect_refusal(run_prentice("--exe", "absent", "raw"), "absent");
    expect_refusal(run_prentice("--exe", "app.c", "raw"), "gprof");
}

Test(gprof, sprof_has_no_total_per_call)
{
    const cJSON *flat = export_json(
        scratch_write("a", " time   seconds   seconds    calls  us/call  us/call  name\n"
                           "100.00      0.50     0.50      200  2500.00           flow\n"));
    expect_number(row_where(flat, "name", "flow"), "self", 0.5);
    expect_number(row_where(flat, "name", "flow"), "calls", 200);
}

Test(gprof, double_spaced_copy_with_inline_file_names)
{
    const cJSON *flat = export_json(
        scratch_write("a", " time   seconds   seconds    calls  ms/call  ms/call  name\n\n"
                           " 75.00  3.00  3.00  2  1.00  1.00  flow(int) (tide.cc:12)\n\n"
                           " 25.00  4.00  1.00                 main (main.cc:3)\n\n"
                           " %         the percentage of the time\n"));
    expect_text(row_where(flat, "name", "flow(int)"), "file", "tide.cc");
    expect_number(row_where(flat, "name", "main"), "line", 3);
    expect_number(row_where(flat, "name", "main"), "self_pct", 25);
    cr_expect_not(has_warning(flat, ""));
}
