#include "support/reports.h"

#include <math.h>

#define TITLE " Performance counter stats for './app':\n\n"
#define ELAPSED "\n   2.500000000 seconds time elapsed\n\n"

static const cJSON *counters(const char *text)
{
    return counters_in(scratch_write("log", text));
}

Test(perf_stat, recorded_repeats)
{
    const cJSON *all = counters_in(fixture_path("perf-stat/recorded-repeats.txt"));
    expect_text(all, "format", "perf-stat");
    expect_text(row_where(all, "counter", "task-clock"), "unit", "msec");
    expect_counter(all, "task-clock", WHOLE_RUN, 1.34);
    expect_counter(all, "task-clock (+-)", WHOLE_RUN, 6.67);
    expect_counter(all, "page-faults (rate)", WHOLE_RUN, 51015);
    expect_counter(all, "time elapsed", WHOLE_RUN, 0.052131);
    cr_expect(isnan(counter_of(all, "cycles", WHOLE_RUN)));
}

Test(perf_stat, recorded_intervals_add_up)
{
    const char *path = fixture_path("perf-stat/recorded-intervals.csv");
    expect_counter(counters_in(path), "task-clock", WHOLE_RUN, 1.43);
    cr_expect_null(find_row(counters_in(path), "counter", "task-clock (CPUs utilized)"));
    cr_expect_eq(row_count(export_json("--view", "tables", path)), 9);
}

Test(perf_stat, recorded_json)
{
    const cJSON *all = counters_in(fixture_path("perf-stat/recorded-lines.json"));
    expect_counter(all, "task-clock", WHOLE_RUN, 1.417354);
    expect_counter(all, "page-faults", WHOLE_RUN, 74);
}

Test(perf_stat, numbers_of_any_locale)
{
    const cJSON *all = counters(TITLE "  19.730,56 msec task-clock  #  0,999 CPUs utilized\n"
                                      "      2.909      german\n"
                                      "   1,28,056      indian\n"
                                      "  1'234'567      swiss\n"
                                      "  7 654 321      blank\n"
                                      "  5\xe2\x80\xaf"
                                      "000      narrow\n" ELAPSED);
    expect_counter(all, "task-clock", WHOLE_RUN, 19730.56);
    expect_counter(all, "task-clock (CPUs utilized)", WHOLE_RUN, 0.999);
    expect_counter(all, "german", WHOLE_RUN, 2909);
    expect_counter(all, "indian", WHOLE_RUN, 128056);
    expect_counter(all, "swiss", WHOLE_RUN, 1234567);
    expect_counter(all, "blank", WHOLE_RUN, 7654321);
    expect_counter(all, "narrow", WHOLE_RUN, 5000);
}

Test(perf_stat, sockets_add_up_but_a_repeated_event_does_not)
{
    const cJSON *all = counters(TITLE "S0    8    100   cycles   (50.00%)\n"
                                      "S0    8    110   cycles\n"
                                      "S1    8    200   cycles\n"
                                      "S1    8    210   cycles\n" ELAPSED);
    expect_counter(all, "cycles", WHOLE_RUN, 300);
    expect_counter(all, "cycles #2", WHOLE_RUN, 320);
    expect_counter(all, "cycles (time counted)", WHOLE_RUN, 50);
}

Test(perf_stat, csv_with_commas_in_numbers_and_events)
{
    const cJSON *all = counters("12,50,msec,task-clock,0,48%,12500000,100,00,1,CPUs utilized\n"
                                "83,,cpu/event=0x3c,umask=0/,1,00%,12500000,75,00,,\n");
    expect_counter(all, "task-clock", WHOLE_RUN, 12.5);
    expect_counter(all, "cpu/event=0x3c,umask=0/", WHOLE_RUN, 83);
    expect_counter(all, "cpu/event=0x3c,umask=0/ (time counted)", WHOLE_RUN, 75);
}

Test(perf_stat, old_csv_has_no_unit)
{
    expect_counter(counters("12.5,task-clock\n900,cycles\n"), "cycles", WHOLE_RUN, 900);
}

Test(perf_stat, summary_replaces_the_intervals)
{
    const cJSON *all = counters(" 1.000000001,5,,page-faults,10,100.00,,\n"
                                " 2.000000001,6,,page-faults,10,100.00,,\n"
                                "     summary,11,,page-faults,20,100.00,,\n");
    expect_counter(all, "page-faults", WHOLE_RUN, 11);
}

Test(perf_stat, unlabelled_reports_are_ranks_in_order)
{
    const cJSON *text = counters(TITLE "   10   cycles\n" ELAPSED "12 steps done\n" TITLE
                                       "   30   cycles\n" ELAPSED);
    expect_number(text, "ranks", 2);
    expect_counter(text, "cycles", 1, 30);
    cr_expect(has_warning(text, "order of appearance"));
    const cJSON *csv = counters("1,,page-faults,9,100.00,,\n2,,cs,9,100.00,,\n"
                                "3,,page-faults,9,100.00,,\n4,,cs,9,100.00,,\n");
    expect_counter(csv, "cs", 1, 4);
}

Test(perf_stat, files_are_ranks)
{
    scratch_write("run/stat.0", TITLE "   10   cycles\n" ELAPSED);
    scratch_write("run/stat.1", TITLE "   30   cycles\n" ELAPSED);
    expect_counter(counters_in(scratch_path("run")), "cycles", 1, 30);
    expect_number(row_at(export_json("--view", "ranks", scratch_path("run")), 1), "total", 2.5);
}

Test(perf_stat, cut_report_warns)
{
    const cJSON *all = counters_in(fixture_cut_before("perf-stat/recorded-repeats.txt", "faults"));
    cr_expect(has_warning(all, "cut short"));
    cr_expect_null(find_row(all, "counter", "page-"));
}

Test(perf_stat, csv_saved_by_a_spreadsheet)
{
    const cJSON *all = counters("1.234,50;msec;task-clock;1.234.500.000;100;1,875;CPUs utilized\n"
                                "2.909;;page-faults;1.234.500.000;100;;\n");
    expect_counter(all, "task-clock", WHOLE_RUN, 1234.5);
    expect_counter(all, "task-clock (CPUs utilized)", WHOLE_RUN, 1.875);
    expect_counter(all, "page-faults", WHOLE_RUN, 2909);
}

Test(perf_stat, topdown_figures_are_not_those_of_the_event_above)
{
    const cJSON *all =
        counters(TITLE "   500   cpu_core/branches/  #  2.5 M/sec  branch_frequency\n"
                       "         TopdownL1 (cpu_core)  #  40.0 %  tma_backend_bound\n"
                       "                               #  60.0 %  tma_retiring  (9.00%)\n"
                       " #  30.0 %  tma_frontend_bound\n" ELAPSED);
    expect_counter(all, "cpu_core/branches/ (branch_frequency)", WHOLE_RUN, 2.5);
    expect_counter(all, "TopdownL1 (cpu_core) (tma_retiring)", WHOLE_RUN, 60);
    expect_counter(all, "tma_frontend_bound", WHOLE_RUN, 30);
    cr_expect_null(find_row(all, "counter", "cpu_core/branches/ (time counted)"));
}

Test(perf_stat, table_of_runs_holds_no_counters)
{
    const cJSON *all =
        counters(TITLE "   10   cycles\n\n   # Table of individual measurements:\n"
                       "   2.4 (-0.1) #\n   2.6 (+0.1) ##\n\n   # Final result:\n" ELAPSED);
    cr_expect_eq(row_count(all), 2);
    cr_expect(!has_warning(all, ""));
}

Test(perf_stat, groups_of_figures_in_csv_and_json)
{
    const char *texts[] = {
        "500,,branch-misses,9000,100.00,0.70,of all branches\n,9000,100.00,,,,TopdownL1\n"
        ",,,,,61.5,%  tma_backend_bound\n,9000,100.00,,,20.5,%  tma_retiring\n",
        "{\"counter-value\" : \"500.000000\", \"unit\" : \"\", \"event\" : \"branch-misses\"}\n"
        "{\"event-runtime\" : 9000, \"pcnt-running\" : 100.00, \"metricgroup\" : \"TopdownL1\"}\n"
        "{\"metric-value\" : \"61.5\", \"metric-unit\" : \"%  tma_backend_bound\"}\n"
        "{\"metric-value\" : \"20.5\", \"metric-unit\" : \"%  tma_retiring\"}\n"};
    for (size_t i = 0; i < 2; i++) {
        const cJSON *all = counters(texts[i]);
        expect_counter(all, "branch-misses", WHOLE_RUN, 500);
        expect_counter(all, "TopdownL1 (tma_backend_bound)", WHOLE_RUN, 61.5);
        expect_counter(all, "TopdownL1 (tma_retiring)", WHOLE_RUN, 20.5);
        cr_expect(!has_warning(all, ""));
    }
}

Test(perf_stat, a_report_of_metrics_alone_says_that_they_are_left_out)
{
    scratch_write("metrics.txt", " Performance counter stats for './tide':\n\n"
                                 "   GHz   insn per cycle\n  2.91             1.37\n\n"
                                 "       4.250000000 seconds time elapsed\n\n");
    cr_expect(has_warning(export_json("metrics.txt"), "--metric-only"));
}

Test(perf_stat, a_report_whose_title_went_to_another_rank_is_read)
{
    const cJSON *all = counters("[1,0]<stderr>:  Performance counter stats for \n"
                                "[1,0]<stderr>:  Performance counter stats for './app':\n"
                                "[1,0]<stderr>:    11      page-faults\n"
                                "[1,0]<stderr>:    2.5 seconds time elapsed\n"
                                "[1,1]<stderr>: reading 'mesh':\n"
                                "[1,1]<stderr>:    64      blocks\n"
                                "[1,1]<stderr>: './app':\n"
                                "[1,1]<stderr>:    22      page-faults\n"
                                "[1,1]<stderr>:    2.5 seconds time elapsed\n");
    expect_counter(all, "page-faults", 0, 11);
    expect_counter(all, "page-faults", 1, 22);
    cr_expect_null(find_row(all, "counter", "blocks"));
}

Test(perf_stat, another_tools_table_of_counters_is_not_taken)
{
    const char *path = scratch_write("table.csv", "Step,Stage,Device,Queue,Slot,Process,Busy\n"
                                                  "0,smooth,0,1,3,4711,100.0000\n");
    expect_refusal(run_prentice("--export", "json", path), "not a report in any known format");
}
