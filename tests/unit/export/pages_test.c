/* The views whose text is not plain columns, through the real program. */
#include "prentice/memory.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

/* Ranks share 24,000 samples of work; `extra` more fall on rank 1. */
static void write_run(const char *directory, int ranks, int extra)
{
    for (int rank = 0; rank < ranks; rank++) {
        char *name = xformat("%s/rank%d", directory, rank);
        char *stacks = xformat("main;relax %d\nmain;MPI_Barrier %d\n",
                               24000 / ranks + (rank == 1 ? extra : 0), rank == 1 ? 0 : extra);
        scratch_write(name, stacks);
        free(stacks);
        free(name);
    }
}

static void expect_lines(struct outcome outcome, const char *lines)
{
    cr_expect(outcome.status == 0 && strstr(outcome.out, lines), "no\n%s\nin\n%s%s", lines,
              outcome.out, outcome.err);
}

Test(pages, the_overview_is_laid_out_by_section)
{
    write_run("run", 4, 4000);
    struct outcome overview = run_prentice("run", "--view", "overview");
    expect_lines(overview, "\n\nEfficiency\n  load_balance   0.70 ");
    expect_lines(overview, "\n\nTop functions\n  relax  ");
}

Test(pages, findings_are_numbered_sentences_wrapped_to_the_width)
{
    write_run("run", 4, 4000);
    struct outcome findings = run_prentice("run", "--view", "findings", "--width", "50");
    expect_lines(findings, "\n\n 1. imbalance      30% lost: relax ");
    for (const char *line = findings.out; *line; line = strchr(line, '\n') + 1)
        cr_expect_leq(strcspn(line, "\n"), 50, "%.60s", line);
}

Test(pages, a_chart_takes_the_place_of_the_list_and_names_the_slowest)
{
    write_run("run", 4, 4000);
    struct outcome chart = run_prentice("run", "--chart", "sorted", "--ascii");
    expect_lines(chart, "# compute  : MPI");
    expect_lines(chart, "\ncompute: min 6,000, mean 7,000, max 10,000 (rank 1)\n");
}

Test(pages, scaling_has_its_list_and_its_chart)
{
    write_run("two", 2, 0);
    write_run("four", 4, 0);
    write_run("eight", 8, 1000);
    struct outcome scaling = run_prentice("two", "--baseline", "four", "--baseline", "eight",
                                          "--view", "scaling", "--ascii");
    expect_lines(scaling, "(whole run)\n");
    expect_lines(scaling, "\n     3x |");
    expect_lines(scaling, "\n     1x |O");
}
