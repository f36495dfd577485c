/* The roofline, from each kind of report that has one. */
#include "prentice/memory.h"
#include "support/database.h"
#include "support/reports.h"

#include <string.h>

#define MIX "[loop in mix at tide.c:42]"
#define PAGE fixture_path("advisor/synthetic-roofline.html")
#define roofline_of(...) export_json("--view", "roofline", __VA_ARGS__)

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

static const char *page_with(const char *data)
{
    return scratch_write("page.html",
                         arena_format(&kept,
                                      "<html><title>Roofline by Intel Advisor</title>\n"
                                      "<script>draw({\"rooflineData\":%s})</script>\n",
                                      data));
}

Test(roofline, a_page_gives_its_loops_and_the_roofs_of_its_thread_count)
{
    const cJSON *roofline = roofline_of(PAGE);
    cr_expect_eq(row_count(roofline), 3 + 5, "a compiled version is no point, a namesake is one");
    const cJSON *mix = row_at(roofline, 0);
    expect_text(mix, "name", MIX);
    expect_text(mix, "kind", "point");
    expect_number(mix, "intensity", 0.1);
    expect_number(mix, "gflops", 1);
    expect_number(mix, "self", 6);
    expect_number(mix, "bandwidth", 10);
    expect_number(mix, "line", 42);
    expect_number(named(roofline, "DRAM Bandwidth"), "bandwidth", 20);
    expect_null(named(roofline, "DRAM Bandwidth"), "gflops");
    expect_number(named(roofline, "DP Vector FMA Peak"), "gflops", 100);
    expect_text(named(roofline, "DP Vector FMA Peak"), "kind", "roof");
    expect_number(named(export_json(PAGE), MIX), "self_pct", 50);
}

Test(roofline, a_point_is_measured_against_the_nearest_roof_above)
{
    const cJSON *roofline = roofline_of(PAGE);
    expect_text(row_at(roofline, 0), "roof", "DRAM Bandwidth"); /* not the hidden Scalar L1 */
    expect_number(row_at(roofline, 0), "roof_pct", 50);
    expect_text(row_at(roofline, 1), "roof", "Scalar Add Peak");
}

Test(roofline, an_option_replaces_the_roofs_of_its_kind_and_a_broken_roof_shows)
{
    const cJSON *roofline = roofline_of("--peak-bandwidth", "5", PAGE);
    cr_expect_null(find_row(roofline, "name", "L1 Bandwidth"));
    expect_number(named(roofline, "DP Vector FMA Peak"), "gflops", 100);
    expect_text(named(roofline, MIX), "roof", "Peak bandwidth");
    expect_number(named(roofline, MIX), "roof_pct", 200);
    cr_expect_eq(run_prentice("--peak-gflops", "0", PAGE).status, 2);
    cr_expect_eq(run_prentice("--peak-bandwidth", "90GB", PAGE).status, 2);
}

Test(roofline, filters_and_limits_keep_the_roofs)
{
    cr_expect_eq(row_count(roofline_of("--filter", "flux", "--limit", "1", PAGE)), 1 + 5);
}

Test(roofline, the_text_has_the_chart_and_says_where_bytes_are_counted)
{
    const char *text = run_prentice("--view", "roofline", "--ascii", PAGE).out;
    cr_expect(strstr(text, "counted at L1"), "%s", text);
    cr_expect(strstr(text, "--- DP FMA\n"), "%s", text);
    const char *chart = strstr(text, "log scales");
    cr_assert(chart && strstr(chart, " a") && strstr(chart, " b") && strstr(chart, " c"));
    cr_expect(strstr(chart, " b") < strstr(chart, " a") &&
                  strstr(chart, " a") < strstr(chart, " c"),
              "faster points are higher: %s", chart);
}

Test(roofline, a_page_is_data_and_is_never_run)
{
    const char *command = "advisor --report=roofline";
    expect_refusal(run_prentice(page_with("{measureY:'GFLOPS',loops:[{name:f(),x:0,y:0}]}")),
                   command);
    expect_refusal(run_prentice(page_with("{measureY:'GFLOPS',withCallstacks:1}")), "call stacks");
    expect_refusal(run_prentice(page_with("{measureY:'GINTOPS',loops:[]}")), "floating-point");
    expect_refusal(run_prentice(page_with("{measureY:'GFLOPS',loops:[]}")), "no loops");
    expect_refusal(run_prentice(fixture_cut_before("advisor/synthetic-roofline.html", "first")),
                   "cut short");
    const cJSON *escaped = roofline_of(
        page_with("{measureY:'GFLOPS',loops:[{name:'a\\x3cb\\'s \"c\"',x:-.5e1,y:0}]}"));
    expect_number(named(escaped, "a<b's \"c\""), "intensity", 1e-5);
}

Test(roofline, a_project_has_the_roofs_of_one_thread_or_of_all)
{
    scratch_write("p/p.advixeproj", "<bag/>");
    scratch_database("p/e000/hs000/sqlite-db/dicer.db", "dicer.sql", "");
    expect_refusal(run_prentice("--view", "roofline", "p"), "advisor --collect=roofline");
    scratch_write(
        "p/e000/roofline.data",
        read_whole_file(fixture_path("advisor/synthetic-project/e000/roofline.data"), NULL));
    for (int threads = 1; threads <= 2; threads++) {
        scratch_write(
            "p/e000/hs000/metrics.advisum",
            arena_format(&kept,
                         "<bag><roofItem bandwidth='80' name='DRAM Bandwidth'/>"
                         "<roofItem bandwidth='9' name='DRAM Bandwidth (single-threaded)'/>"
                         "<roofItem bandwidth='50' name='Int32 Vector Add Peak'/>"
                         "<Metrics CPUThreads='%d'/></bag>",
                         threads));
        const cJSON *roofline = roofline_of("p");
        cr_expect_eq(row_count(roofline), 2);
        expect_number(named(roofline, MIX), "self", 2);
        expect_number(row_at(roofline, 1), "bandwidth", threads == 1 ? 9 : 80);
    }
}

#define SURVEY "ID,Function Call Sites and Loops,Self Time,Total Time,Type,Self GFLOPS,Self AI\n"

Test(roofline, a_survey_has_points_but_no_roofs)
{
    const char *path = scratch_write("survey.csv", SURVEY "1," MIX ",3s,3s,Scalar,2,0.25\n"
                                                          "2,[child]-" MIX ",3s,3s,Scalar,9,9\n"
                                                          "3,flux,2s,2s,Vectorized Versions,,\n"
                                                          "4,[child]-flux,1s,1s,Body,8,0.5\n");
    const cJSON *roofline = roofline_of(path);
    cr_expect_eq(row_count(roofline), 2);
    expect_number(named(roofline, MIX), "gflops", 2);
    expect_null(named(roofline, MIX), "roof");
    expect_number(named(roofline, "flux, Body"), "intensity", 0.5);
    cr_expect(strstr(run_prentice("--view", "roofline", path).out, "--peak-gflops"));
}

Test(roofline, ranks_with_roofs_of_their_own_are_averaged)
{
    scratch_write("run/survey.0.csv", SURVEY "1,mix,1s,1s,Function,2,1\n");
    scratch_write("run/survey.1.csv", SURVEY "1,mix,3s,3s,Function,6,0.5\n");
    const cJSON *mix = named(roofline_of("run"), "mix");
    expect_number(mix, "gflops", 4);
    expect_number(mix, "self", 2);
    expect_number(mix, "intensity", 8.0 / (2 + 12));
    expect_number(named(roofline_of("--ranks", "1", "run"), "mix"), "gflops", 6);
}

Test(roofline, likwid_divides_all_flop_by_the_traffic_of_the_socket)
{
    const char *path =
        scratch_write("likwid.txt", "Region: mix\nGroup: 1\n"
                                    "+---+\n| Metric | n1:0:0 | n1:1:1 |\n+---+\n"
                                    "| Runtime (RDTSC) [s] | 2 | 4 |\n"
                                    "| DP [MFLOP/s] | 3000 | 1000 |\n"
                                    "| AVX DP [MFLOP/s] | 50 | 50 |\n"
                                    "| Memory data volume [GBytes] | 20 | 0 |\n"
                                    "| Operational intensity | 0.3 | inf |\n+---+\n");
    const cJSON *mix = named(roofline_of(path), "mix");
    expect_number(mix, "gflops", 4);
    expect_number(mix, "intensity", (6 + 4) / 20.0);
    expect_number(mix, "self", 3);
    expect_null(named(roofline_of("--ranks", "1", path), "mix"), "intensity");
    cr_expect(strstr(run_prentice("--view", "roofline", "--ranks", "0", path).out, "whole socket"));
}

#define COUNTED_BLOCK(name, seconds, flop, misses)                                                 \
    "=======\n  " name "\n-------\n  Time   " seconds " secs\n  PAPI_FP_OPS   " flop               \
    "\n  PAPI_L3_TCM   " misses "\n"

Test(roofline, any_profile_with_flop_and_bytes_has_one)
{
    const char *path = scratch_write(
        "report.txt", "CrayPat/X:  Version 23.12.0\nTable 1:  Profile\nGroup / Function / "
                      "PE=HIDE\n" COUNTED_BLOCK("USER / mix", "2.0", "8,000,000,000", "250,000,000")
                          COUNTED_BLOCK("USER / copy", "1.0", "0", "5")
                              COUNTED_BLOCK("MPI / MPI_Allreduce", "3.0", "10", "5") "=======\n");
    expect_refusal(run_prentice("--view", "roofline", path), "memory_bandwidth");
    expect_refusal(run_prentice("--view", "roofline", "--derive", "x=time", path), "both FLOP");
    const char *formula = "memory_bandwidth=64*PAPI_L3_TCM/time";
    const cJSON *roofline = roofline_of("--derive", formula, path);
    cr_expect_eq(row_count(roofline), 1);
    expect_number(named(roofline, "mix"), "gflops", 4);
    expect_number(named(roofline, "mix"), "intensity", 0.5);
    expect_number(named(roofline, "mix"), "self", 2);
    cr_expect(strstr(run_prentice("--view", "roofline", "--derive", formula, path).out,
                     "your formula, 64*PAPI_L3_TCM/time"));
}

Test(roofline, a_report_without_the_counts_says_so)
{
    expect_refusal(run_prentice("--view", "roofline", scratch_write("a.folded", "main;f 3\n")),
                   "both FLOP and bytes");
}
