/* The metric tree and the formula prompt, by keyboard. */
#include "screen/screen.h"
#include "support/counted_run.h"

static void open_tree(void)
{
    explore(write_counted_run(NULL));
    see("MPI_Waitall");
    type("m");
    see("[m Metrics]");
}

Test(metric_tree, typing_finds_a_metric_and_enter_shows_it_where_one_was)
{
    explore(write_counted_run(NULL), "--view", "tree");
    see("[3 Tree]");
    type("m");
    see_cursor_on("Time");
    type("late");
    see_cursor_on("mpi_latesender");
    see_no("Computation");
    type("\r");
    see("[3 Tree]");
    see("mpi_latesender, mean");
    type("\177");
    see("time, mean");
}

Test(metric_tree, space_adds_columns_and_escape_keeps_them)
{
    open_tree();
    type("ipc ");
    see_line("Instructions per cycle", "column");
    type("\033");
    see("[2 Flat]");
    see_line("Self", "ipc");
    type("m");
    see("[m Metrics]");
    type("ipc ");
    see("Removed the column ipc");
}

Test(metric_tree, commands_work_until_something_is_typed)
{
    open_tree();
    see_cursor_on("Time");
    type("j");
    see_cursor_on("Execution");
    type("req3"); /* the q of "request" does not quit */
    see("No row matches");
    type("\177\177\177\177");
    see_no("filter /");
    type("3");
    see("[3 Tree]");
}

Test(metric_tree, a_metric_that_is_0_shows_only_when_it_is_typed)
{
    open_tree();
    see("(1 more is 0)");
    see_no("bytes_put");
    type("s_put");
    see_cursor_on("bytes_put");
}

Test(metric_tree, the_prompt_names_a_mistake_and_then_adds_the_column)
{
    explore(write_counted_run(NULL));
    see("MPI_Waitall");
    type("#cpi=PAPI_TOT_CY/PAPI_TOT_INS\r");
    see("did you mean 'PAPI_TOT_CYC'?");
    type("\025\013cpi=1/ipc\r"); /* Ctrl-U and Ctrl-K clear the line */
    see_line("Self", "cpi");
    see_line("flux", "0.333");
}
