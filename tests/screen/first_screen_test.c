/* What each kind of run shows before any key is pressed. */
#include "screen/screen.h"

Test(first_screen, an_mpi_run_has_its_load_its_problem_and_its_calls)
{
    explore(SAMPLE);
    see_line("42.1 s (CPU 4.53 s)", "MPI 55%  USER 45%");
    see_line("! ", "radiate");
    see_line("52.2%", " MPI_Allreduce");
    see_no("[unknown] in mca_btl_vader");
    see_no("warning");
    see_no("Counters");
    type("Mg");
    see("[unknown] in mca_btl_vader");
}

Test(first_screen, a_gpu_run_lists_the_device_and_one_key_turns_to_the_host)
{
    explore(fixture_path("nsys/synthetic-run.sqlite"));
    see("GPU busy");
    see_line("Calls", "Per call");
    see("Callers of advect");
    see_no("CUDA API");
    type("v");
    see("host work only");
    see("CUDA API");
}

Test(first_screen, kernels_without_callers_get_no_pane_for_them)
{
    explore(fixture_path("rocprof/synthetic-tide_kernel_trace.csv"));
    see_cursor_on("advect");
    see_no("Callers of");
}

Test(first_screen, a_summary_gives_no_room_to_the_few_ranks_that_it_names)
{
    explore(fixture_path("craypat/synthetic-job-log.txt"));
    see("[2 Flat]");
    see_line("! ", "");
    see_no("by rank");
    see_no("Flame");
}

Test(first_screen, tabs_that_do_not_fit_give_way_to_the_palette)
{
    explore_at(50, 24, SAMPLE);
    see_line("[2 Flat] 3 Tree", ": more");
}
