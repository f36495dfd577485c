#include "small_run.h"

static const struct synthetic_function functions[] = {
    {"main", "tide.c", 90, false},
    {"advance", "tide.c", 60, false},
    {"flux", "mesh.c", 30, false},
    {"MPI_Waitall", NULL, 0, true},
};

static const struct synthetic_path paths[] = {
    {NO_ID, 0, 91}, {0, 1, 61}, {1, 2, 33}, {2, 3, 0}, {0, 3, 0}};

static uint64_t self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    static const uint64_t units[] = {1, 0, 3, 4, 5};
    (void)run;
    return units[path] * (rank + 1) * (thread + 1) * 100000000;
}

static uint64_t calls(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread)
{
    (void)run;
    (void)rank;
    (void)thread;
    return path + 1;
}

const struct synthetic_run small_run = {
    "tide", 3, 2, 2, functions, COUNT_OF(functions), paths, COUNT_OF(paths), self_ns, calls, NULL};
