/* Formulas and columns. The figures follow from support/counted_run.h: over its 3 ranks of 2
 * threads, flux has 3,600 instructions in 1,200 cycles, main 60 in 280, and advance 0 in 30. */
#include "prentice/number.h"
#include "prentice/text.h"
#include "support/counted_run.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

#define RUN write_counted_run(NULL)
#define named(export, name) row_where(export, "name", name)

Test(formulas, a_ratio_is_of_the_sums_whatever_the_statistic)
{
    const char *statistics[] = {"mean", "sum"};
    for (size_t i = 0; i < COUNT_OF(statistics); i++) {
        const cJSON *flat = export_json(RUN, "--metric", "ipc", "--stat", statistics[i]);
        const cJSON *flux = named(flat, "flux");
        expect_number(flux, "self", 3); /* the mean of the ranks' 6, 3 and 2 is more */
        expect_null(flux, "self_pct");
        expect_null(flux, "imb");
        expect_null(flux, "imb_pct");
        expect_number(named(flat, "main"), "total", 3660.0 / 1510);
        expect_number(named(flat, "advance"), "self", 0);
        expect_null(named(flat, "MPI_Waitall"), "self");
    }
}

Test(formulas, the_extremes_of_a_ratio_are_those_of_single_ranks)
{
    expect_number(named(export_json(RUN, "--metric=ipc", "--stat=max"), "flux"), "self", 6);
    expect_number(named(export_json(RUN, "--metric=ipc", "--stat=min"), "flux"), "self", 2);
    const cJSON *tree = export_json(RUN, "--metric=ipc", "--stat=max", "--view=tree");
    expect_number(row_where(tree, "path", "main"), "total", 610.0 / 115);
}

Test(formulas, a_ratio_follows_ranks_threads_focus_and_hiding)
{
    expect_number(named(export_json(RUN, "--metric=ipc", "--ranks=1-2"), "flux"), "self", 2.4);
    const cJSON *flat = export_json(RUN, "--metric=time_per_call", "--threads=main");
    expect_number(named(flat, "flux"), "self", 0.2);
    flat = export_json(RUN, "--metric=ipc", "--focus=flux");
    expect_number(named(flat, "main"), "total", 3);
    flat = export_json(RUN, "--metric=ipc", "--hide=flux");
    expect_number(named(flat, "advance"), "self", 3600.0 / 1230);
}

Test(formulas, a_ratio_follows_a_window)
{
    const char *script =
        scratch_write("run.txt", "app 1 10.000000: 100 cycles:\n\t1 f (app)\n\n"
                                 "app 1 10.100000: 300 instructions:\n\t1 f (app)\n\n"
                                 "app 1 12.000000: 100 cycles:\n\t1 f (app)\n\n"
                                 "app 1 12.100000: 100 instructions:\n\t1 f (app)\n\n");
    expect_number(named(export_json(script, "--metric=ipc"), "f"), "self", 2);
    expect_number(named(export_json(script, "--metric=ipc", "--time=:1"), "f"), "self", 3);
    const cJSON *flat = export_json(script, "--derive=both=cycles+instructions", "--metric=both",
                                    "--columns=ipc,cycles", "--time=1:");
    expect_number(named(flat, "f"), "self", 200);
    expect_number(named(flat, "f"), "ipc", 1);
    expect_number(named(flat, "f"), "cycles", 100);
}

Test(formulas, every_view_of_costs_shows_a_ratio)
{
    const cJSON *ranks = export_json(RUN, "--metric=ipc", "--view=ranks", "--function=flux");
    expect_number(row_where(ranks, "rank", "0"), "self", 6);
    expect_number(row_where(ranks, "rank", "2"), "self", 2);
    const cJSON *tree = export_json(RUN, "--metric=ipc", "--view=tree");
    expect_number(row_where(tree, "path", "main;advance"), "total", 3600.0 / 1230);
    const cJSON *callers = export_json(RUN, "--metric=ipc", "--view=callers", "--function=flux");
    expect_number(named(callers, "advance"), "total", 3);
    expect_null(named(callers, "advance"), "total_pct");
    expect_number(named(export_json(RUN, "--metric=ipc", "--view=source"), "flux"), "self", 3);
}

Test(formulas, a_sum_behaves_like_a_stored_metric)
{
    const cJSON *flat =
        export_json(RUN, "--derive", "gap = PAPI_TOT_INS - 2*PAPI_TOT_CYC", "--metric", "gap");
    const cJSON *flux = named(flat, "flux");
    expect_number(flux, "self", 400);
    expect_number(flux, "max", 800);
    expect_number(flux, "max_rank", 0);
    expect_number(flux, "self_pct", 100 * 1200.0 / (3660 - 2 * 1510));
    expect_number(named(flat, "advance"), "self", -20);
    cr_expect_not(has_warning(flat, "impossible"));
}

static double value_of(const char *formula)
{
    return number_of(named(export_json(RUN, "--derive", formula, "--metric=x"), "flux"), "self");
}

Test(formulas, operators_bind_as_in_arithmetic)
{
    cr_expect(is_close(value_of("x=1+ipc*2"), 7));
    cr_expect(is_close(value_of("x=(1+ipc)*2"), 8));
    cr_expect(is_close(value_of("x=12/ipc/2"), 2));
    cr_expect(is_close(value_of("x=10-ipc-1"), 6));
    cr_expect(is_close(value_of("x=-{ipc}*-1e1"), 30));
    cr_expect(!known(value_of("x=time/0")));
}

Test(formulas, a_formula_wins_over_other_metrics_and_may_use_earlier_ones)
{
    const cJSON *flat = export_json(RUN, "--derive=ipc=1/ipc", "--derive=time=2*time",
                                    "--derive=x=6*ipc", "--metric=time", "--columns=x");
    expect_number(named(flat, "flux"), "self", 3.6);
    expect_number(named(flat, "flux"), "x", 2);
}

Test(formulas, the_unit_follows_from_the_operands)
{
    const char *cases[][2] = {{"x=time/calls", "s"},
                              {"x=PAPI_TOT_INS/time", "1/s"},
                              {"x=mpi/time", "ratio"},
                              {"x=1000*time", "number"},
                              {"x=time+PAPI_TOT_INS", "number"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(export_json(RUN, "--derive", cases[i][0], "--metric=x"), "unit", cases[i][1]);
}

Test(formulas, a_mistake_is_shown_in_its_place)
{
    const char *cases[][2] = {
        {"x=time/", "at its end: expected a metric"},
        {"x=(time calls)", "at 'calls)': expected + - * / or )"},
        {"x=time)", "at ')': this ) has no ("},
        {"x=2*{time", "at '{time': this { has no }"},
        {"x=time/cycles:u", "at 'cycles:u': a name with ':' in it goes in braces"},
        {"x=1+2", "must name a metric"},
        {"time/calls", "starts with a name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = run_prentice(RUN, "--derive", cases[i][0]);
        cr_expect_eq(outcome.status, 2, "%s", cases[i][0]);
        cr_expect(strstr(outcome.err, cases[i][1]), "%s", outcome.err);
    }
    expect_refusal(run_prentice(RUN, "--derive=x=time/papi_tot_cic", "--metric=x"),
                   "at 'papi_tot_cic': this report has no metric 'papi_tot_cic' (did you mean "
                   "'PAPI_TOT_CYC'?)");
    expect_refusal(run_prentice(RUN, "--derive=x=x+1", "--metric=x"), "no metric 'x'");
    expect_refusal(run_prentice(RUN, "--columns=l2_miss_ratio"), "lacks the operands");
}

Test(formulas, nesting_and_length_are_bounded)
{
    struct buffer deep = {0};
    buffer_add(&deep, "x=");
    for (int i = 0; i < 50000; i++)
        buffer_add_char(&deep, '(');
    cr_expect(strstr(run_prentice(RUN, "--derive", deep.data).err, "nested 64 deep"));
    const char *doubling = "--derive=time=time+time+time+time";
    cr_expect(strstr(run_prentice(RUN, doubling, doubling, doubling, doubling, doubling).err,
                     "may have 256"));
    free(deep.data);
}

Test(formulas, a_view_that_adds_up_shows_the_main_metric_in_place_of_a_ratio)
{
    const cJSON *flame = export_json(RUN, "--metric=ipc", "--view=flame");
    expect_text(flame, "metric", "time");
    cr_expect(has_warning(flame, "cannot show the formula ipc"));
}

Test(formulas, sorting_by_a_ratio_puts_negligible_rows_last)
{
    const char *script =
        scratch_write("run.txt", "app 1 1.000000: 1000 cycles:\n\t1 hot (app)\n\n"
                                 "app 1 1.100000: 1 cycles:\n\t2 tiny (app)\n\n"
                                 "app 1 1.200000: 500 instructions:\n\t1 hot (app)\n\n"
                                 "app 1 1.300000: 4 instructions:\n\t2 tiny (app)\n\n");
    const cJSON *flat = export_json(script, "--metric=ipc");
    expect_text(row_at(flat, 0), "name", "hot");
    expect_number(row_at(flat, 1), "self", 4);
    const char *text = run_prentice(script, "--metric=ipc").out;
    cr_expect(strstr(text, " cycles  ") && strstr(text, "under 0.5% of the cycles"), "%s", text);
}

Test(formulas, a_ratio_of_sample_counts_says_so)
{
    const char *script = scratch_write("run.txt", "app 1 1.000000: cycles:\n\t1 f (app)\n\n"
                                                  "app 1 1.200000: instructions:\n\t1 f (app)\n\n");
    cr_expect(strstr(run_prentice(script, "--metric=ipc").out, "counts of samples"));
}

Test(columns, they_are_self_in_lists_and_total_in_trees)
{
    const char *columns = "--columns=PAPI_TOT_CYC,ipc";
    const cJSON *flat = export_json(RUN, columns);
    expect_number(named(flat, "advance"), "PAPI_TOT_CYC", 10);
    expect_number(named(flat, "MPI_Waitall"), "PAPI_TOT_CYC", 0);
    expect_null(named(flat, "MPI_Waitall"), "ipc");
    expect_number(row_where(export_json(RUN, columns, "--view=tree"), "path", "main;advance"),
                  "PAPI_TOT_CYC", 410);
    expect_number(named(export_json(RUN, columns, "--view=callers", "--function=flux"), "main"),
                  "PAPI_TOT_CYC", 400);
    expect_number(named(export_json(RUN, columns, "--view=source"), "flux"), "ipc", 3);
    expect_number(named(export_json(RUN, columns, "--group-by=group"), "USER"), "ipc",
                  3660.0 / 1510);
    const cJSON *ranks = export_json(RUN, columns, "--view=ranks", "--function=flux");
    expect_number(row_where(ranks, "rank", "1"), "PAPI_TOT_CYC", 400);
}

Test(columns, they_come_last_in_csv_and_can_be_sorted_by)
{
    const char *csv =
        run_prentice(RUN, "--export=csv", "--columns=ipc", "--columns=mpi", "--sort=ipc").out;
    cr_expect(strstr(csv, ",imb_pct,ipc,mpi\nflux,"), "%s", csv);
    csv = run_prentice(RUN, "--export=csv", "--columns=mpi", "--view=ranks").out;
    cr_expect(strstr(csv, ",mpi,compute,metric:mpi\n"), "%s", csv);
}

Test(columns, a_metric_that_is_0_under_the_focus_is_no_error)
{
    const cJSON *flat = export_json(RUN, "--focus=MPI_Waitall", "--columns=PAPI_TOT_INS");
    expect_number(named(flat, "MPI_Waitall"), "PAPI_TOT_INS", 0);
}

Test(columns, a_source_line_has_the_values_of_each_event)
{
    const char *file = scratch_write("cachegrind.out.1", "cmd: app\nevents: Ir Dr Dw D1mr D1mw\n"
                                                         "fl=a.c\nfn=f\n3 100 30 10 8 2\n"
                                                         "4 50 0 0 0 0\nsummary: 150 30 10 8 2\n");
    const cJSON *source = export_json(file, "--view=source", "--columns=Dr,l1_miss_ratio");
    expect_number(row_where(source, "line", "3"), "l1_miss_ratio", 0.25);
    expect_number(row_where(source, "line", "4"), "Dr", 0);
    expect_null(row_where(source, "line", "4"), "l1_miss_ratio");
}
