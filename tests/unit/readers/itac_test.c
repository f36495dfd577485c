#include "support/reports.h"

Test(itac, processes_are_ranks_and_sums_are_not_added)
{
    const cJSON *all = export_json(fixture_path("itac/synthetic-functions.txt"));
    expect_number(all, "ranks", 2);
    expect_number(row_where(all, "name", "MPI"), "self", 3);
    expect_number(row_where(all, "name", "MPI"), "max_rank", 1);
    cr_expect(has_warning(all, "untested"));
}

Test(itac, sums_alone_in_seconds)
{
    const cJSON *all = export_json("--stat", "sum",
                                   scratch_write("log", "\"All_Processes\";\"solve\";4;1.5;2.5\n"));
    expect_number(row_where(all, "name", "solve"), "total", 2.5);
}

Test(itac, other_field_order_is_refused)
{
    expect_refusal(run_prentice(scratch_write("log", "\"Process 0\";\"MPI\";1.5;2.5;4\n")),
                   "TFNEIS");
}

Test(itac, trace_gets_the_command)
{
    expect_refusal(run_prentice(scratch_write_bytes("app.stf", "\0\1\2", 3)),
                   "traceanalyzer --cli --functionprofile");
}
