#include "unit/properties/random_run.h"

#include <stdlib.h>

/* Few, so that most paths of any length hold one of them twice. */
static const struct synthetic_function functions[] = {
    {"main", "main.c", 10, false},     {"solve", "solver.c", 100, false},
    {"relax", "solver.c", 200, false}, {"refine", "grid.c", 300, false},
    {"halo", "grid.c", 400, false},    {"pack", "grid.c", 500, false},
    {"MPI_Allreduce", NULL, 0, true},  {"MPI_Wait", NULL, 0, true},
};

static uint64_t seed_of_cell(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                             uint32_t thread)
{
    const struct random_run *made = run->context;
    return ((made->seed * run->path_count + path) * run->ranks + rank) * run->threads + thread;
}

/* Some threads never enter some leaves and inner paths. All enter the root, and the first thread
 * of the first rank enters every path. */
static uint64_t calls(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread)
{
    uint64_t random = seed_of_cell(run, path, rank, thread);
    return random_below(&random, 5) + (path == 0 || rank + thread == 0);
}

static uint64_t self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    uint64_t random = ~seed_of_cell(run, path, rank, thread);
    return calls(run, path, rank, thread) ? 1000 * (1 + (uint64_t)random_below(&random, 999999))
                                          : 0;
}

static bool can_add(const struct synthetic_path *paths, size_t count, struct synthetic_path path)
{
    for (size_t i = 0; i < count; i++)
        if (paths[i].parent == path.parent && paths[i].function == path.function)
            return false;
    return !functions[paths[path.parent].function].is_mpi;
}

void random_run_make(struct random_run *made, uint64_t seed, struct run_size size)
{
    struct synthetic_path *paths = xcalloc(size.paths, sizeof *paths);
    uint64_t random = seed;
    paths[0] = (struct synthetic_path){.parent = NO_ID, .line = functions[0].line + 1};
    for (uint32_t count = 1; count < size.paths;) {
        struct synthetic_path path = {.parent = random_below(&random, count)};
        path.function = 1 + random_below(&random, COUNT_OF(functions) - 1);
        if (functions[path.function].file)
            path.line = functions[path.function].line + 1 + (int32_t)random_below(&random, 3);
        if (can_add(paths, count, path))
            paths[count++] = path;
    }
    *made = (struct random_run){
        .run = {.program = "tide",
                .ranks = size.ranks,
                .threads = size.threads,
                .ranks_per_host = 1 + random_below(&random, size.ranks),
                .functions = functions,
                .function_count = COUNT_OF(functions),
                .paths = paths,
                .path_count = size.paths,
                .self_ns = self_ns,
                .calls = calls,
                .context = made},
        .paths = paths,
        .seed = seed,
    };
}

void random_run_free(struct random_run *made)
{
    free(made->paths);
}
