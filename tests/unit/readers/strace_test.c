#include "support/reports.h"

#define HEAD                                                                                       \
    "% time     seconds  usecs/call     calls    errors syscall\n"                                 \
    "------ ----------- ----------- --------- --------- ----------------\n"
#define READS " 75.00    0.300000         150      2000        12 read\n"
#define WRITES " 25.00    0.100000          50      2000           write\n"
#define TOTAL "100.00    0.400000                  4000        12 total\n"

static const cJSON *flat(const char *text)
{
    return export_json("--view", "flat", scratch_write("log", text));
}

Test(strace, recorded_summary)
{
    const cJSON *all = export_json(fixture_path("strace/recorded-summary.txt"));
    expect_text(all, "format", "strace");
    expect_number(row_where(all, "name", "write"), "self", 0.00527);
    expect_number(row_where(all, "name", "write"), "calls", 300);
    cr_expect_null(find_row(all, "name", "total"));
    cr_expect(!has_warning(all, ""));
}

Test(strace, errors_are_a_metric)
{
    const cJSON *all =
        export_json("--metric", "errors", scratch_write("log", HEAD READS WRITES TOTAL));
    expect_number(row_where(all, "name", "read"), "self", 12);
    expect_number(row_where(all, "name", "write"), "self", 0);
}

Test(strace, chosen_columns_and_decimal_commas)
{
    const cJSON *all = flat("syscall    errors     seconds\n------- --------- -----------\n"
                            "futex                0,250000\ntotal                0,250000\n");
    expect_number(row_where(all, "name", "futex"), "self", 0.25);
    expect_null(row_where(all, "name", "futex"), "calls");
}

Test(strace, missing_rows_keep_the_printed_whole)
{
    const cJSON *all = flat(HEAD READS "[...]\n" TOTAL);
    expect_number(row_where(all, "name", "read"), "self_pct", 75);
    cr_expect(has_warning(all, "missing"));
}

Test(strace, second_abi_is_the_same_rank)
{
    const cJSON *all = flat(HEAD READS WRITES TOTAL
                            "System call usage summary for 32 bit mode:\n" HEAD READS WRITES TOTAL);
    expect_number(all, "ranks", 1);
    expect_number(row_where(all, "name", "read"), "calls", 4000);
}

Test(strace, cut_rank_is_unknown_not_zero)
{
    const cJSON *all = flat(HEAD READS WRITES TOTAL HEAD READS);
    expect_number(row_where(all, "name", "write"), "self", 0.1);
    cr_expect(has_warning(all, "rank 1 is cut short"));
}

Test(strace, without_times_the_calls_are_the_cost)
{
    const cJSON *all = flat("calls syscall\n------ -------\n    7 read\n    7 total\n");
    expect_text(all, "metric", "calls");
    expect_number(row_where(all, "name", "read"), "self", 7);
}

Test(strace, a_header_after_an_unfinished_line_or_without_a_rule)
{
    expect_number(row_where(flat("^C" HEAD READS WRITES TOTAL), "name", "read"), "self", 0.3);
    const cJSON *all = flat("% time seconds usecs/call calls errors syscall\n" READS);
    expect_number(row_where(all, "name", "read"), "calls", 2000);
}
