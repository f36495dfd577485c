#include "support/reports.h"

#include <string.h>

#define COUNTS "ncu/synthetic-metrics.csv"
#define MIX "mix(double *, int)"
#define HEADER                                                                                     \
    "ID,Process ID,Kernel Name,Metric Name,Metric Unit,Metric Value,Rule Name,Rule Description\n"
#define FMA "sm__sass_thread_inst_executed_op_dfma_pred_on.sum"

static const cJSON *named(const cJSON *export, const char *name)
{
    return row_where(export, "name", name);
}

Test(ncu, launches_add_up_by_kernel_whatever_their_units)
{
    const char *path = fixture_path(COUNTS);
    const cJSON *flat = export_json(path);
    expect_text(flat, "format", "ncu");
    expect_number(named(flat, MIX), "self", 3);
    expect_number(named(flat, MIX), "calls", 2);
    expect_number(named(flat, "flux"), "self", 0.5);
    expect_number(named(export_json("--metric", "dram__bytes.sum", path), MIX), "self", 6e9);
    expect_number(named(export_json("--metric", "FLOP", path), MIX), "self", 18e9);
}

Test(ncu, a_percentage_is_averaged_and_is_no_metric)
{
    const char *name = "sm__warps_active.avg.pct_of_peak_sustained_active";
    const cJSON *counters = counters_in("--function", MIX, fixture_path(COUNTS));
    expect_number(row_where(counters, "counter", name), "value", 50.5);
    cr_expect_neq(run_prentice("--metric", name, fixture_path(COUNTS)).status, 0);
}

Test(ncu, counts_give_points_but_no_roofs)
{
    const cJSON *roofline = export_json("--view", "roofline", fixture_path(COUNTS));
    cr_expect_eq(row_count(roofline), 2);
    expect_number(named(roofline, MIX), "gflops", 6);
    expect_number(named(roofline, MIX), "intensity", 3);
    expect_number(named(roofline, "flux"), "intensity", 10);
}

Test(ncu, the_rates_of_the_raw_page_give_points_and_roofs)
{
    const cJSON *roofline =
        export_json("--view", "roofline", fixture_path("ncu/synthetic-raw-page.csv"));
    expect_number(named(roofline, "mix"), "self", 0.002);
    expect_number(named(roofline, "mix"), "gflops", 250);
    expect_number(named(roofline, "mix"), "intensity", 0.5);
    expect_number(named(roofline, "DP FMA Peak"), "gflops", 1800);
    expect_number(named(roofline, "DRAM Bandwidth"), "bandwidth", 1500);
}

Test(ncu, flop_that_are_too_low_get_a_warning_and_the_level_is_named)
{
    const char *path =
        scratch_write("ncu.csv", HEADER "0,7,gemm,Duration,usecond,4\n"
                                        "0,7,gemm," FMA ",inst,1000\n"
                                        "0,7,gemm,lts__t_bytes.sum,Kbyte,1\n"
                                        "0,7,gemm,sm__inst_executed_pipe_tensor.sum,inst,9\n");
    const cJSON *roofline = export_json("--view", "roofline", path);
    cr_expect(has_warning(roofline, "tensor cores"));
    cr_expect(has_warning(roofline, "only some of the add, mul and fma"));
    expect_number(named(roofline, "gemm"), "intensity", 2);
    cr_expect(strstr(run_prentice("--view", "roofline", path).out, "counted at L2"));
}

Test(ncu, processes_are_ranks_and_advice_is_kept_once)
{
    const char *path = scratch_write("ncu.csv", HEADER "0,7,mix,Duration,ms,1\n"
                                                       "0,7,mix,,,,Occupancy,Use larger blocks\n"
                                                       "1,8,mix,Duration,ms,3\n"
                                                       "1,8,mix,,,,Occupancy,Use larger blocks\n");
    const cJSON *mix = named(export_json(path), "mix");
    expect_number(mix, "self", 0.002);
    expect_number(mix, "max_rank", 1);
    cr_expect_eq(row_count(export_json("--view", "tables", path)), 1);
}

Test(ncu, columns_are_found_in_any_order)
{
    const char *path =
        scratch_write("ncu.csv", "Metric Value,Metric Unit,Metric Name,Kernel Name,Process ID,ID\n"
                                 "250,ms,Duration,mix,7,0\n");
    expect_number(named(export_json(path), "mix"), "self", 0.25);
}

Test(ncu, numbers_of_another_locale)
{
    const char *path =
        scratch_write("ncu.csv", HEADER "0,7,mix,Duration,ns,\"117.344\"\n"
                                        "0,7,mix,dram__bytes.sum,byte,\"27.595.520\"\n"
                                        "0,7,mix,Busy,%,\"41,20\"\n");
    expect_number(named(export_json(path), "mix"), "self", 117344e-9);
}

Test(ncu, a_launch_that_is_cut_short_is_left_out)
{
    const cJSON *flat = export_json(fixture_cut_before(COUNTS, "000.00"));
    expect_number(named(flat, MIX), "calls", 1);
    const char *text = read_whole_file(fixture_path(COUNTS), NULL),
               *end = strstr(text, "4,000,000,000\"\n");
    cr_assert(end);
    flat = export_json(
        scratch_write_bytes("cut.csv", text, (size_t)(end - text) + strlen("4,000,000,000\"\n")));
    expect_number(named(flat, MIX), "calls", 1);
    cr_expect(has_warning(flat, "cut short"));
}

Test(ncu, other_forms_are_refused_with_the_command_that_exports_launches)
{
    const char *command = "--csv --page raw";
    expect_refusal(
        run_prentice(scratch_write("summary.csv", "Process ID,Kernel Name,Invocations,Metric Name,"
                                                  "Metric Unit,Average\n7,mix,2,Duration,us,3\n")),
        command);
    expect_refusal(run_prentice(scratch_write(
                       "no-units.csv", "ID,Process ID,Kernel Name,dram__bytes.sum\n0,7,mix,3\n")),
                   "row of units");
    expect_refusal(run_prentice(scratch_write("empty.csv", HEADER)), command);
    expect_refusal(run_prentice(scratch_write_bytes("a.ncu-rep", "NVR\0\2\0\0\0", 8)), command);
}
