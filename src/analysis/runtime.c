#include "analysis/runtime.h"

#include "prentice/analysis.h"
#include "prentice/text.h"

#include <stdlib.h>

/* What a waiting thread goes on to call. Anything else beneath the runtime is work. */
static bool is_part_of_waiting(const struct function *function)
{
    return function_is(function, KIND_IDLE | KIND_OS) || same_text(function->name, "syscall");
}

/* The runtime both calls the program's parallel regions and waits between them, and in a stripped
 * library the two have the same name. So its frames all become the waiting function, which keeps
 * their self, and the work that they call moves up to their caller:
 *
 *     start_thread                       (folded away)
 *       gomp_thread_start                [OpenMP waiting]
 *         gomp_barrier_wait_end    ->    (folded into it)
 *           futex_wait                   (folded into it)
 *         solve._omp_fn.0                solve._omp_fn.0
 */
struct folded_runtime fold_runtime(const struct profile *profile)
{
    size_t count = profile->nodes.count;
    struct folded_runtime folded = {xcalloc(count, sizeof *folded.nodes),
                                    xcalloc(count, sizeof *folded.is_folded)};
    /* For a node that waits, the one that is shown for it; else NO_ID. */
    uint32_t *waits_in = xcalloc(count, sizeof *waits_in);
    for (uint32_t i = 0; i < count; i++) {
        struct node *node = &folded.nodes[i];
        *node = profile->nodes.items[i];
        const struct function *function = &profile->functions.items[node->function];
        waits_in[i] = node->parent == NO_ID ? NO_ID : waits_in[node->parent];
        if (waits_in[i] != NO_ID && is_part_of_waiting(function)) {
            folded.is_folded[i] = true;
        } else if (waits_in[i] != NO_ID) {
            node->parent = folded.nodes[waits_in[i]].parent;
            waits_in[i] = NO_ID;
        } else if (function_spins(function)) {
            *node = (struct node){.parent = node->parent, .function = profile->waiting_function};
            waits_in[i] = i;
        } else if (function_is(function, KIND_STARTER)) {
            folded.is_folded[i] = node->parent == NO_ID || folded.is_folded[node->parent];
        }
        node->depth =
            node->parent == NO_ID ? 0 : (folded.nodes[node->parent].depth + 1U) & 0xffffff;
    }
    free(waits_in);
    return folded;
}

bool *functions_in_runtime(const struct profile *profile)
{
    struct folded_runtime folded = fold_runtime(profile);
    bool *is_in_runtime = xcalloc(profile->functions.count, sizeof *is_in_runtime);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        uint32_t function = profile->nodes.items[i].function;
        if (folded.is_folded[i] || folded.nodes[i].function != function)
            is_in_runtime[function] = true;
    }
    free(folded.nodes);
    free(folded.is_folded);
    return is_in_runtime;
}

bool *functions_beneath_mpi(const struct profile *profile)
{
    bool *is_beneath = xcalloc(profile->functions.count, sizeof *is_beneath);
    bool *in_mpi = xcalloc(profile->nodes.count, sizeof *in_mpi);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        bool under_mpi = node->parent != NO_ID && in_mpi[node->parent];
        in_mpi[i] = under_mpi || function_is(&profile->functions.items[node->function], KIND_MPI);
        if (under_mpi)
            is_beneath[node->function] = true;
    }
    free(in_mpi);
    return is_beneath;
}
