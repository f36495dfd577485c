/* Writes the synthetic samples into the directory given: made-up runs of a made-up flow solver. */
#include "writers/ap2_writer.h"
#include "writers/cube_writer.h"
#include "writers/ring_trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAIN, STEP, RELAX, FLUX, HALO, PACK, OUTPUT, WAITALL, ALLREDUCE, FUNCTION_COUNT };

static const struct synthetic_function functions[FUNCTION_COUNT] = {
    [MAIN] = {"main", "flow.c", 12, false},
    [STEP] = {"time_step", "flow.c", 48, false},
    [RELAX] = {"relax", "pressure.c", 20, false},
    [FLUX] = {"flux", "advect.c", 31, false},
    [HALO] = {"exchange_halo", "halo.c", 55, false},
    [PACK] = {"halo_pack", "halo.c", 9, false},
    [OUTPUT] = {"write_fields", "output.c", 17, false},
    [WAITALL] = {"MPI_Waitall", NULL, 0, true},
    [ALLREDUCE] = {"MPI_Allreduce", NULL, 0, true},
};

static const struct synthetic_path paths[] = {
    {NO_ID, MAIN, 12}, {0, STEP, 48},   {1, RELAX, 20},    {2, HALO, 55},
    {3, PACK, 9},      {3, WAITALL, 0}, {2, ALLREDUCE, 0}, {1, FLUX, 31},
    {7, HALO, 55},     {8, PACK, 9},    {8, WAITALL, 0},   {0, OUTPUT, 17},
};

static double work(const struct synthetic_run *run, uint32_t path, uint32_t rank)
{
    static const double seconds[FUNCTION_COUNT] = {0.2, 0.4, 40, 18, 0.3, 4, 2.5, 1.5, 0};
    uint32_t function = paths[path].function;
    double jitter = (double)(hash_mix(hash_mix(path, rank), 1) % 1000) / 50000;
    /* The CrayPat run has a slow host; in the Cube run every fourth rank has more to advect. */
    bool slow = run->context ? function == FLUX && rank % 4 == 0
                             : function == RELAX && rank / run->ranks_per_host == 3;
    return seconds[function] * (1 + jitter) * (slow ? 1.5 : 1);
}

static uint64_t self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    (void)thread;
    if (paths[path].function != ALLREDUCE)
        return (uint64_t)(1e9 * work(run, path, rank));
    double left = run->context ? 85 : 96;
    for (uint32_t other = 0; other < run->path_count; other++)
        left -= work(run, other, rank);
    return (uint64_t)(1e9 * left);
}

static uint64_t calls(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread)
{
    static const uint64_t counts[] = {1,     500, 500, 20000, 120000, 20000,
                                      20000, 500, 500, 3000,  500,    10};
    (void)run, (void)rank, (void)thread;
    return counts[path];
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: make_samples DIRECTORY\n", stderr);
        return 2;
    }
    struct synthetic_run run = {
        "synthetic-flow", 64,      1,     16,  functions, FUNCTION_COUNT, paths,
        COUNT_OF(paths),  self_ns, calls, NULL};
    char *craypat = xformat("%s/synthetic-craypat", argv[1]);
    char *cube = xformat("%s/synthetic-cube", argv[1]), *cubex = xformat("%s/profile.cubex", cube);
    bool written = write_ap2_directory(&run, craypat);
    run.context = &run;
    mkdir(cube, 0777);
    written = written && write_cubex(&run, cubex, NULL);
#ifdef PRENTICE_HAVE_OTF2
    const struct ring ring = {
        .ranks = 12, .steps = 30, .slow_rank = 7, .first_slow_step = 12, .slow_steps = 8};
    char *trace = xformat("%s/synthetic-trace", argv[1]);
    write_ring_trace(&ring, trace);
    free(trace);
#endif
    free(craypat);
    free(cube);
    free(cubex);
    return !written;
}
