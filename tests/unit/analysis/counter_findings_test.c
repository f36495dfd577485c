/* What hardware counters add to a finding. In each run, rank 5 of 8 takes twice as long in solve,
 * and the others wait for it. */
#include "support/harness.h"
#include "writers/cube_writer.h"

#include <string.h>

enum { SLOW_RANK = 5, SOLVE = 1, WAIT = 2 };

#define BILLION UINT64_C(1000000000)

static uint64_t self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    (void)run, (void)thread;
    if (path == SOLVE)
        return (rank == SLOW_RANK ? 20 : 10) * BILLION;
    return path == WAIT && rank != SLOW_RANK ? 10 * BILLION : 0;
}

static uint64_t once(const struct synthetic_run *run, uint32_t path, uint32_t rank, uint32_t thread)
{
    (void)run, (void)path, (void)rank, (void)thread;
    return 1;
}

/* These give a counter in solve, which is the same on all ranks or higher on the slow one. */

static uint64_t even(const struct synthetic_run *run, uint32_t path, uint32_t rank, uint32_t thread)
{
    (void)run, (void)rank, (void)thread;
    return path == SOLVE ? BILLION : 0;
}

static uint64_t doubled(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    return even(run, path, rank, thread) * (rank == SLOW_RANK ? 2 : 1);
}

static uint64_t eightfold(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                          uint32_t thread)
{
    return even(run, path, rank, thread) * (rank == SLOW_RANK ? 8 : 1);
}

static uint64_t few_eightfold(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                              uint32_t thread)
{
    return eightfold(run, path, rank, thread) / 1000000;
}

static const char *finding_with(const struct cube_extra_metric *counters, uint32_t count)
{
    static const struct synthetic_function functions[] = {
        {"main", "a.c", 1, false}, {"solve", "a.c", 9, false}, {"MPI_Allreduce", NULL, 0, true}};
    static const struct synthetic_path paths[] = {{NO_ID, 0, 0}, {0, 1, 0}, {0, 2, 0}};
    static const struct synthetic_run run = {"app", 8, 1,       8,    functions, 3,
                                             paths, 3, self_ns, once, NULL};
    const char *path = scratch_path("profile.cubex");
    cr_assert(write_cubex(
        &run, path,
        &(struct cube_options){.extra_metrics = counters, .extra_metric_count = count}));
    return text_of(row_where(export_json(path, "--view=findings"), "kind", "imbalance"), "text");
}

Test(counter_findings, more_instructions_are_more_work)
{
    const struct cube_extra_metric counters[] = {{"PAPI_TOT_INS", doubled, false},
                                                 {"PAPI_L2_DCM", eightfold, false}};
    const char *text = finding_with(counters, 2);
    cr_expect(strstr(text, "2.0x the instructions there: they have more work"), "%s", text);
}

Test(counter_findings, the_same_instructions_with_more_misses_are_memory)
{
    const struct cube_extra_metric counters[] = {{"PAPI_TOT_INS", even, false},
                                                 {"PAPI_TOT_CYC", doubled, false},
                                                 {"PAPI_L2_DCM", eightfold, false}};
    const char *text = finding_with(counters, 3);
    cr_expect(strstr(text, "8.0x the misses (PAPI_L2_DCM): they wait for memory"), "%s", text);
}

Test(counter_findings, fewer_cycles_a_second_are_a_slow_core)
{
    const struct cube_extra_metric counters[] = {{"PAPI_TOT_INS", even, false},
                                                 {"PAPI_TOT_CYC", even, false}};
    const char *text = finding_with(counters, 2);
    cr_expect(strstr(text, "only 50% as many cycles a second"), "%s", text);
}

Test(counter_findings, misses_alone_must_outgrow_the_time_and_be_enough_to_matter)
{
    const char *text =
        finding_with(&(struct cube_extra_metric){"PAPI_L2_DCM", eightfold, false}, 1);
    cr_expect(strstr(text, "points to memory"), "%s", text);
    text = finding_with(&(struct cube_extra_metric){"PAPI_L2_DCM", doubled, false}, 1);
    cr_expect_not(strstr(text, "misses"), "%s", text);
    text = finding_with(&(struct cube_extra_metric){"PAPI_L2_DCM", few_eightfold, false}, 1);
    cr_expect_not(strstr(text, "misses"), "%s", text);
}
