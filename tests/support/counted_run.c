#include "support/counted_run.h"

#include "support/harness.h"
#include "writers/cube_writer.h"
#include "writers/small_run.h"

#include <string.h>

static bool is_in(const struct synthetic_run *run, uint32_t path, const char *function)
{
    return strstr(run->functions[run->paths[path].function].name, function) != NULL;
}

static uint64_t instructions(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                             uint32_t thread)
{
    (void)rank, (void)thread;
    if (is_in(run, path, "flux"))
        return 600;
    return is_in(run, path, "main") ? 10 : 0;
}

static uint64_t cycles(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                       uint32_t thread)
{
    (void)thread;
    uint64_t factor = rank + 1;
    if (is_in(run, path, "flux"))
        return 100 * factor;
    if (is_in(run, path, "main"))
        return 10 * factor * factor;
    return is_in(run, path, "advance") ? 5 : 0;
}

static uint64_t nothing(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    (void)run, (void)path, (void)rank, (void)thread;
    return 0;
}

static uint64_t late_sender(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                            uint32_t thread)
{
    return is_in(run, path, "MPI_Waitall") ? run->self_ns(run, path, rank, thread) / 2 : 0;
}

const char *write_counted_run(const char *more_definitions)
{
    static const struct cube_extra_metric metrics[] = {
        {"PAPI_TOT_INS", instructions, false},
        {"PAPI_TOT_CYC", cycles, false},
        {"bytes_put", nothing, false},
        {"mpi_latesender", late_sender, true},
    };
    struct cube_options options = {.omit_zero_rows = true,
                                   .extra_metrics = metrics,
                                   .extra_metric_count = COUNT_OF(metrics),
                                   .more_definitions = more_definitions};
    const char *path = scratch_path("counted.cubex");
    cr_assert(write_cubex(&small_run, path, &options));
    return path;
}
