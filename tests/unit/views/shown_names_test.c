/* The names that people see, and the strip of ranks. */
#include "support/harness.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static const char *text_of_run(const char *stacks, const char *width)
{
    const char *path = scratch_write("stacks.folded", stacks);
    return run_prentice("--export", "text", "--width", width, path).out;
}

#define expect_shown(text, name) cr_expect(strstr(text, " " name "\n"), "no %s in:\n%s", name, text)

Test(shown_names, decorations_go_on_screen_and_stay_in_data)
{
    const char *text = text_of_run("PMPI_Send 9\n__advec_MOD_advec_mom_kernel._omp_fn.0 8\n"
                                   "grid_mp_refine_ 7\nunsigned int *ns::f<int, 3>(int) const 6\n"
                                   "Pair::compute(int) [clone ._omp_fn.2] 5\n"
                                   "bool operator<(A, B) 4\n!$omp critical(lock) @a.c:3 3\n",
                                   "200");
    expect_shown(text, "MPI_Send");
    expect_shown(text, "advec_mom_kernel [omp]");
    expect_shown(text, "refine");
    expect_shown(text, " ns::f<int, 3>(int) const");
    expect_shown(text, "Pair::compute(int) [omp]");
    expect_shown(text, " operator<(A, B)");
    expect_shown(text, "!$omp critical(lock) @a.c:3");
    expect_number(row_where(export_json("stacks.folded"), "name", "PMPI_Send"), "self", 9);
}

Test(shown_names, two_functions_never_read_alike)
{
    const char *text = text_of_run("PMPI_Send 9\nMPI_Send 8\n__a_MOD_init 7\n__b_MOD_init 6\n"
                                   "solve._omp_fn.0 5\nsolve._omp_fn.1 4\n",
                                   "200");
    expect_shown(text, "PMPI_Send");
    expect_shown(text, "MPI_Send");
    expect_shown(text, "a::init");
    expect_shown(text, "b::init");
    expect_shown(text, "solve [omp 0]");
    expect_shown(text, "solve [omp 1]");
}

#define ARGUMENTS "(int, app::Buffer<double> &, app::Buffer<double> &, app::Buffer<double> &)"
static const char kernels[] =
    "void app::launch<pressure" ARGUMENTS "::[lambda(int) (instance 1)]>(app::Range) 9\n"
    "void app::launch<pressure" ARGUMENTS "::[lambda(int) (instance 2)]>(app::Range) 8\n"
    "void app::launch<app::advect" ARGUMENTS "::[lambda(int) (instance 1)]>(app::Range) 7\n"
    "void app::Grid<double, app::Layout<app::RowMajor, 3>>::flux" ARGUMENTS " 6\n";

Test(shown_names, folded_names_keep_the_part_that_differs)
{
    const char *text = text_of_run(kernels, "80");
    expect_shown(text, "app::launch<pressure 1>");
    expect_shown(text, "app::launch<pressure 2>");
    expect_shown(text, "app::launch<advect>");
}

Test(shown_names, a_short_list_is_never_thinned_out)
{
    const char *text = text_of_run("Pair::eval<0, 0, 1>" ARGUMENTS " 9\n"
                                   "Pair::eval<0, 1, 1>" ARGUMENTS " 8\n"
                                   "Pair::eval<1, 1, 1>" ARGUMENTS " 7\n",
                                   "80");
    expect_shown(text, "Pair::eval<0, 0, 1>");
    expect_shown(text, "Pair::eval<1, 1, 1>");
}

static double self_of(const char *name)
{
    return number_of(row_at(export_json("--view", "ranks", "--function", name, "stacks.folded"), 0),
                     "self");
}

Test(shown_names, any_name_on_the_screen_selects_its_function_if_it_is_unique)
{
    scratch_write("stacks.folded", kernels);
    cr_expect_eq(self_of("app::launch<pressure 2>"), 8);
    cr_expect_eq(self_of("…launch<advect>"), 7);
    cr_expect_eq(self_of("app::Grid<…>::flux(…)"), 6);
    cr_expect_eq(self_of("..flux(...)"), 6);
    cr_expect_eq(self_of("app::Grid::flux"), 6);
    expect_refusal(run_prentice("--view", "ranks", "--function", "app::launch", "stacks.folded"),
                   "give the whole name");
}

/* The strip of 64 ranks, of which those that `is_odd` picks have `odd` samples and the rest 100. */
static const char *strip_of(bool (*is_odd)(int rank), int odd)
{
    for (int rank = 0; rank < 64; rank++) {
        char *name = xformat("run/rank%d.folded", rank);
        char *stack = xformat("work %d\n", is_odd(rank) ? odd : 100);
        scratch_write(name, stack);
        free(name);
        free(stack);
    }
    return run_prentice("--export", "text", "--width", "80", "--ascii", "run").out;
}

static bool is_rank_19(int rank)
{
    return rank == 19;
}

static bool is_every_fourth(int rank)
{
    return rank % 4 == 0;
}

Test(strip, shows_a_dip_a_peak_and_a_stride)
{
    cr_expect(strstr(strip_of(is_rank_19, 1), " ##_##### "));
    cr_expect(strstr(strip_of(is_rank_19, 1000), " __#_____ "));
    cr_expect(strstr(strip_of(is_every_fourth, 300), " %%%%%%%% "));
}
