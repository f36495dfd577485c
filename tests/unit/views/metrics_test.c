/* The metric tree, Score-P's breakdown, and counters that are metrics. In support/counted_run.h the
 * mean rank takes 7.8 s, of which 5.4 s are in MPI_Waitall. */
#include "support/counted_run.h"
#include "support/harness.h"

#include <string.h>

#define RUN write_counted_run(NULL)
#define named(export, name) row_where(export, "name", name)

Test(metrics, a_raw_profile_is_broken_down_by_paradigm_and_role)
{
    const cJSON *tree = export_json(RUN, "--view=metrics");
    const char *order[] = {
        "time",           "execution", "mpi", "mpi_request_handling", "mpi_request_completion",
        "mpi_latesender", "comp"};
    for (int i = 0; i < (int)(sizeof order / sizeof *order); i++)
        expect_text(row_at(tree, i), "name", order[i]);
    expect_number(named(tree, "mpi"), "value", 5.4);
    expect_number(named(tree, "mpi"), "value_pct", 100 * 5.4 / 7.8);
    expect_number(named(tree, "comp"), "value", 2.4);
    expect_text(named(tree, "mpi_latesender"), "parent", "mpi");
    expect_number(named(tree, "mpi_latesender"), "depth", 3);
    cr_expect_null(find_row(tree, "name", "omp_time"));

    const cJSON *flat = export_json(RUN, "--metric=comp");
    expect_number(named(flat, "main"), "total", 2.4);
    expect_number(named(flat, "MPI_Waitall"), "self", 0);
}

#define DERIVED(id, name, children)                                                                \
    "<metric id=\"" id "\" type=\"POSTDERIVED\"><disp_name>Own " name "</disp_name>"               \
    "<uniq_name>" name "</uniq_name><uom>sec</uom>" children "</metric>"

Test(metrics, a_files_own_derived_metrics_are_served_where_their_rule_is_known)
{
    const char *run = write_counted_run(
        DERIVED("20", "execution", DERIVED("21", "mpi", DERIVED("22", "mpi_io", "")))
            DERIVED("23", "home_made", ""));
    const cJSON *tree = export_json(run, "--view=metrics");
    expect_text(named(tree, "mpi"), "title", "Own mpi");
    expect_number(named(tree, "mpi"), "value", 5.4);
    expect_number(named(tree, "mpi_io"), "value", 0);
    cr_expect_null(find_row(tree, "name", "comp"));
    cr_expect_null(find_row(tree, "name", "home_made"));
    cr_expect(strstr(run_prentice(run, "--view=overview").out, "1 left out"));
}

Test(metrics, values_follow_the_selection)
{
    const cJSON *tree =
        export_json(RUN, "--view=metrics", "--ranks=0", "--function=flux", "--derive=cpi=1/ipc");
    expect_number(named(tree, "time"), "value", 3.9);
    expect_number(named(tree, "ipc"), "value", 610.0 / 115);
    expect_text(named(tree, "ipc"), "formula", "PAPI_TOT_INS/PAPI_TOT_CYC");
    expect_number(named(tree, "cpi"), "function_value", 1.0 / 6);
    expect_number(named(tree, "mpi"), "function_value", 1.2);
    expect_null(named(tree, "time_per_call"), "value");
    expect_number(named(export_json(RUN, "--view=metrics", "--stat=max"), "time"), "value", 11.7);
    tree = export_json(RUN, "--view=metrics", "--focus=flux");
    expect_number(named(tree, "PAPI_TOT_INS"), "value", 1200);
}

Test(metrics, zeros_are_left_out_on_request_but_a_filter_finds_them)
{
    expect_number(named(export_json(RUN, "--view=metrics"), "bytes_put"), "value", 0);
    cr_expect_null(
        find_row(export_json(RUN, "--view=metrics", "--skip-zero"), "name", "bytes_put"));
    cr_expect_eq(row_count(export_json(RUN, "--view=metrics", "--skip-zero", "--filter=_put")), 1);
    const cJSON *waits = export_json(RUN, "--view=metrics", "--filter=wait state");
    expect_text(row_at(waits, row_count(waits) - 1), "name", "mpi_latesender");
}

Test(metrics, the_overview_lists_the_wait_states_that_matter)
{
    const cJSON *wait = row_where(export_json(RUN, "--view=overview"), "section", "wait states");
    expect_text(wait, "key", "mpi_latesender");
    expect_number(wait, "value", 2.7);
}

Test(metrics, the_counters_view_lists_papi_metrics_by_function)
{
    const cJSON *counters = export_json(RUN, "--view=counters");
    expect_null(row_at(counters, 0), "name");
    expect_number(row_where(counters, "counter", "PAPI_TOT_INS"), "value", 1220);
    counters = export_json(RUN, "--view=counters", "--function=flux");
    expect_number(row_where(counters, "counter", "PAPI_TOT_CYC"), "value", 400);
    expect_number(row_where(counters, "counter", "ipc"), "value", 3);
    cr_expect_null(find_row(counters, "counter", "time_per_call"));
}
