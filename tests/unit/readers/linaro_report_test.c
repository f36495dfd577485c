#include "support/edit.h"
#include "support/reports.h"

#include <math.h>
#include <string.h>

Test(linaro_report, text)
{
    const char *path = fixture_path("perf-report/synthetic-report.txt");
    const cJSON *all = counters_in(path);
    expect_text(all, "format", "perf-report");
    expect_number(all, "ranks", 16);
    expect_counter(all, "Compute", WHOLE_RUN, 75);
    expect_counter(all, "Compute time", WHOLE_RUN, 30);
    expect_counter(all, "I/O", WHOLE_RUN, 0);
    expect_counter(all, "Effective process collective rate", WHOLE_RUN, 2.5e6);
    expect_text(row_where(all, "counter", "Peak process memory usage"), "unit", "MiB");
    cr_expect(isnan(counter_of(all, "Mean node power", WHOLE_RUN)));
    cr_expect_null(find_row(all, "counter", "CPU metrics"));
    cr_expect(strstr(run_prentice("--view", "overview", path).out, "Made-up advice on the whole"));
}

Test(linaro_report, html_json_and_csv_agree)
{
    static const char *const names[] = {"perf-report/synthetic-report.html",
                                        "perf-report/synthetic-report.json",
                                        "perf-report/synthetic-report.csv"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const cJSON *all = counters_in(fixture_path(names[i]));
        expect_number(all, "ranks", 16);
        expect_counter(all, "Compute", WHOLE_RUN, 75.125);
    }
}

Test(linaro_report, page_chooses_its_sections)
{
    const cJSON *all = counters_in(fixture_path("perf-report/synthetic-report.html"));
    expect_counter(all, "Computation", WHOLE_RUN, 90);
    expect_counter(all, "Max load", WHOLE_RUN, 2);
    cr_expect_null(find_row(all, "value", "0"));
}

Test(linaro_report, cut_reports)
{
    const cJSON *all = counters_in(fixture_cut_before("perf-report/synthetic-report.txt", "e+06"));
    cr_expect(has_warning(all, "cut short"));
    cr_expect_null(find_row(all, "counter", "Effective process collective rate"));
    expect_refusal(run_prentice(fixture_cut_before("perf-report/synthetic-report.html", "memory")),
                   "cut short");
}

Test(linaro_report, templates_in_the_page_are_not_its_data)
{
    const char *page =
        "<html>\n<script>\nName,Value\nSummary: {{a}} is {{b}} in this configuration\n"
        "</script>\n<script id=\"jsonData\" type=\"application/json\">\n<![CDATA[\n"
        "{\"applicationDetails\": {}, \"overview\": {\"mpi\": {\"percent\": 5}}}\n]]>\n";
    expect_counter(counters_in(scratch_write("page.html", page)), "MPI", WHOLE_RUN, 5);
}

Test(linaro_report, output_right_after_the_report_is_no_part_of_it)
{
    const char *path =
        scratch_replace("job.log", fixture_path("perf-report/synthetic-report.txt"), "was found\n",
                        "was found\nThe job has ended.\nResidual:   0.25\n");
    cr_expect_null(find_row(counters_in(path), "counter", "Residual"));
    const char *overview = run_prentice("--view", "overview", path).out;
    cr_expect(strstr(overview, "no sensor"));
    cr_expect_null(strstr(overview, "Residual"));
    cr_expect_null(strstr(overview, "has ended"));
}

Test(linaro_report, a_cut_after_the_memory_section_leaves_no_part_of_a_number)
{
    const cJSON *all = counters_in(fixture_cut_before("perf-report/synthetic-report.txt", "0 W"));
    cr_expect(has_warning(all, "Energy is cut short"));
    cr_expect_null(find_row(all, "counter", "Peak node power"));
}

Test(linaro_report, unfamiliar_advice_does_not_hide_later_sections)
{
    const char *path = scratch_replace("job.log", fixture_path("perf-report/synthetic-report.txt"),
                                       "12.0% ||\n", "12.0% ||\nTry fewer nodes.\n");
    expect_counter(counters_in(path), "Peak node power", WHOLE_RUN, 250);
}
