#include "bench/generator.h"

#include <stdlib.h>

enum { RANKS_PER_HOST = 128, SLOW_HOST = 3, FUNCTIONS_PER_FILE = 20 };
enum draw { DRAW_TREE, DRAW_SIZE, DRAW_NOISE, DRAW_CALLS, DRAW_CALLS_NOISE };

/* They follow main in the list of functions. */
static const char *const mpi_names[] = {"MPI_Allreduce", "MPI_Waitall", "MPI_Isend", "MPI_Irecv",
                                        "MPI_Bcast"};

static uint64_t draw(enum draw purpose, uint32_t first, uint32_t second)
{
    return hash_mix(hash_mix(hash_mix(0, purpose), map_pair(first, second)), 0);
}

static uint64_t self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    uint32_t stride = rank_stride_of(run->context);
    if (path % stride != rank % stride)
        return 0;
    uint64_t size = draw(DRAW_SIZE, path, 0);
    uint64_t usual = (1024 + size % 1024) << (2 + (size >> 32) % 20);
    uint64_t ns =
        usual + (usual / 8 * (draw(DRAW_NOISE, path, rank + thread * run->ranks) >> 40) >> 24);
    bool slow = rank / RANKS_PER_HOST == SLOW_HOST && run->paths[path].function % 3 == 0;
    return slow ? ns + ns / 2 : ns;
}

static uint64_t calls(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread)
{
    (void)thread;
    const struct shape *shape = run->context;
    uint64_t usual = shape->least_calls + 1 + draw(DRAW_CALLS, path, 0) % 10000;
    return path % 32 == 3 ? usual + draw(DRAW_CALLS_NOISE, path, rank) % 100 : usual;
}

static struct synthetic_function make_function(struct arena *names, uint32_t id)
{
    static const char *const verbs[] = {"update", "pack", "interpolate", "solve", "exchange"};
    static const char *const nouns[] = {"halo",           "pressure", "flux",
                                        "boundary_layer", "mesh",     "rhs"};
    if (id && id <= COUNT_OF(mpi_names))
        return (struct synthetic_function){.name = mpi_names[id - 1], .is_mpi = true};
    return (struct synthetic_function){
        .name = id ? arena_format(names, "%s_%s_%u", verbs[id % COUNT_OF(verbs)],
                                  nouns[id % COUNT_OF(nouns)], id)
                   : "main",
        .file = arena_format(names, "/opt/synthetic/src/part_%u.c", id / FUNCTIONS_PER_FILE),
        .line = (int32_t)(1 + id % FUNCTIONS_PER_FILE * 100),
    };
}

static bool may_call(const struct generated *generated, uint32_t parent, uint32_t function)
{
    for (uint32_t at = parent; at != NO_ID; at = generated->paths[at].parent)
        if (generated->paths[at].function == function)
            return false;
    return !generated->functions[generated->paths[parent].function].is_mpi;
}

/* Each new path extends a random earlier one. Functions with low numbers are the most popular. */
static void grow_tree(struct generated *generated)
{
    struct map taken = {0};
    generated->paths[0] = (struct synthetic_path){NO_ID, 0, generated->functions[0].line};
    for (uint32_t count = 1, attempt = 0; count < generated->shape.paths; attempt++) {
        uint32_t callers = generated->shape.fan_out ? 1 + count / generated->shape.fan_out : count;
        uint32_t parent = (uint32_t)(draw(DRAW_TREE, attempt, 0) % callers);
        uint64_t among = 1 + draw(DRAW_TREE, attempt, 1) % generated->shape.functions;
        uint32_t function = (uint32_t)(draw(DRAW_TREE, attempt, 2) % among);
        if (map_get(&taken, map_pair(parent, function)) != NO_ID ||
            !may_call(generated, parent, function))
            continue;
        map_put(&taken, map_pair(parent, function), count);
        generated->paths[count++] =
            (struct synthetic_path){parent, function, generated->functions[function].line};
    }
    map_free(&taken);
}

/* After main, paths come in pairs: a step of a chain, and the MPI call that it makes. */
static void grow_chains(struct generated *generated)
{
    enum { FIRST_OWN = COUNT_OF(mpi_names) + 1, RECURRING = 3, MPI_ALLREDUCE = 1 };
    generated->paths[0] = (struct synthetic_path){NO_ID, 0, generated->functions[0].line};
    for (uint32_t path = 1; path < generated->shape.paths; path++) {
        uint32_t chain = (path - 1) / 2 / generated->shape.depth;
        uint32_t step = (path - 1) / 2 % generated->shape.depth;
        uint32_t parent = path - 2;
        uint32_t function = FIRST_OWN + (uint32_t)(draw(DRAW_TREE, path, 0) % RECURRING);
        if (path % 2 == 0) {
            parent = path - 1;
            function = MPI_ALLREDUCE;
        } else if (step == 0) {
            parent = 0;
            function = FIRST_OWN + RECURRING + chain;
        }
        generated->paths[path] =
            (struct synthetic_path){parent, function, generated->functions[function].line};
    }
}

struct generated *generate(struct shape shape)
{
    if (shape.functions <= COUNT_OF(mpi_names) + 1)
        abort(); /* the tree could not grow */
    struct generated *generated = xcalloc(1, sizeof *generated);
    generated->shape = shape;
    generated->functions = xcalloc(shape.functions, sizeof *generated->functions);
    generated->paths = xcalloc(shape.paths, sizeof *generated->paths);
    for (uint32_t id = 0; id < shape.functions; id++)
        generated->functions[id] = make_function(&generated->names, id);
    if (shape.depth)
        grow_chains(generated);
    else
        grow_tree(generated);
    generated->run = (struct synthetic_run){
        .program = "synthetic",
        .ranks = shape.ranks,
        .threads = shape.threads ? shape.threads : 1,
        .ranks_per_host = RANKS_PER_HOST,
        .functions = generated->functions,
        .function_count = shape.functions,
        .paths = generated->paths,
        .path_count = shape.paths,
        .self_ns = self_ns,
        .calls = calls,
        .context = &generated->shape,
    };
    return generated;
}

void generated_free(struct generated *generated)
{
    arena_free(&generated->names);
    free(generated->functions);
    free(generated->paths);
    free(generated);
}
