#include "analysis/findings/activity.h"

#include <stdlib.h>

/* A call is made in a polling loop if it is made this many times as often as all other MPI calls
 * together. A program that tests now and then between its work stays far below. */
static const double LEAST_POLLS_PER_CALL = 100;
/* A function of that loop that costs more than this many times the poll itself does real work. */
static const double MOST_LOOP_COST = 2;

static const struct charge no_caller = {
    .activity = ACTIVITY_WORK, .function = NO_ID, .owner = NO_ID};

struct charging charging_of(const struct profile *profile, const struct metric *metric)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        kinds |= profile->functions.items[i].kinds;
    return (struct charging){.profile = profile,
                             .groups_overlap = metric->groups_overlap,
                             .has_mpi = kinds & KIND_MPI && profile->rank_count != 1,
                             .has_openmp = kinds & KIND_OPENMP,
                             .has_constructs = kinds & KIND_OPENMP_CONSTRUCT};
}

static enum activity mpi_activity(const struct function *function)
{
    if (function_is(function, KIND_MPI_INIT))
        return ACTIVITY_MPI_INIT;
    if (function_is(function, KIND_MPI_FINALIZE))
        return ACTIVITY_MPI_FINALIZE;
    /* A rank that reads or writes on its own is working, not waiting for others. */
    if (function_is(function, KIND_INDEPENDENT_MPI_IO))
        return ACTIVITY_IO;
    return function_is(function, KIND_IO) ? ACTIVITY_MPI_IO : ACTIVITY_MPI;
}

static enum activity activity_on_device(const struct function *function)
{
    if (function_is(function, KIND_COMMUNICATION))
        return ACTIVITY_DEVICE_COMMUNICATION;
    return function_is(function, KIND_IDLE) ? ACTIVITY_OTHER : ACTIVITY_DEVICE;
}

static enum activity activity_of(const struct charging *charging, const struct function *function)
{
    if (function_is(function, KIND_ON_GPU))
        return activity_on_device(function);
    if (function_is(function, KIND_MPI))
        return mpi_activity(function);
    if (function_is(function, KIND_COMMUNICATION))
        return ACTIVITY_MPI;
    if (function_is(function, KIND_GPU))
        return function_is(function, KIND_IDLE) ? ACTIVITY_OTHER : ACTIVITY_GPU_CALL;
    if (function_is(function, KIND_IDLE) && function_is(function, KIND_OPENMP))
        return ACTIVITY_OPENMP;
    /* Without frame pointers, the stack of an MPI library that yields seldom reaches the call. */
    if (function_is(function, KIND_YIELD) && charging->has_mpi)
        return ACTIVITY_MPI;
    if (function_is(function, KIND_IDLE))
        return function_is(function, KIND_SLEEP) ? ACTIVITY_SLEEP : ACTIVITY_THREAD_WAIT;
    if (function_is(function, KIND_IO))
        return ACTIVITY_IO;
    if (function_is(function, KIND_MEMORY))
        return ACTIVITY_MEMORY;
    if (charging->groups_overlap && !function_is(function, KIND_OWN_CODE))
        return ACTIVITY_OTHER;
    return ACTIVITY_WORK;
}

/* Whether a function only goes on with what its caller began. Two runtimes also call back:
 * OpenMP's runs the program's loops, and a region for a GPU may enclose any code. */
static bool continues(enum activity begun, const struct function *function)
{
    if (function_is(function, KIND_OS))
        return true;
    switch (begun) {
    case ACTIVITY_WORK:
    case ACTIVITY_OTHER:
    case ACTIVITY_DEVICE:
        return false;
    case ACTIVITY_OPENMP:
        return function_is(function, KIND_IDLE) && !function_is(function, KIND_OPENMP);
    case ACTIVITY_GPU_CALL:
        return !function_is(function, KIND_OWN_CODE | KIND_MPI | KIND_GPU_KERNEL | KIND_GPU_COPY |
                                          KIND_GPU_WAIT | KIND_GPU_SET_UP);
    default:
        return true;
    }
}

static struct charge charge_beneath(const struct charging *charging, struct charge caller,
                                    uint32_t id, bool is_concurrent)
{
    const struct function *function = &charging->profile->functions.items[id];
    struct charge charge = caller;
    charge.function = id;
    if (is_concurrent || caller.activity == ACTIVITY_DEVICE) {
        charge.activity = activity_on_device(function);
        return charge;
    }
    bool has_caller = caller.function != NO_ID || caller.activity != ACTIVITY_WORK;
    if (has_caller && continues(caller.activity, function))
        return caller;

    /* Score-P has one function for a kernel and for the host's stub that launches it. */
    bool is_stub = has_caller && function_is(function, KIND_ON_GPU);
    charge.activity = is_stub ? ACTIVITY_WORK : activity_of(charging, function);
    if (function_is(function, KIND_OWN_CODE))
        charge.owner = id;
    if (function_is(function, KIND_OPENMP))
        charge.is_serial = false;
    if (charge.activity <= ACTIVITY_IO && charge.owner != NO_ID)
        charge.function = charge.owner;
    bool is_inside_mpi =
        function_is(function, KIND_MPI | KIND_YIELD) && !function_is(function, KIND_MPI_CALL);
    if (charge.activity == ACTIVITY_MPI && is_inside_mpi)
        charge.function = NO_ID;
    return charge;
}

struct charge charge_of_function(const struct charging *charging, uint32_t function)
{
    return charge_beneath(charging, no_caller, function, false);
}

static bool is_function(const struct charging *charging, uint32_t function, enum function_kind kind)
{
    return function != NO_ID && function_is(&charging->profile->functions.items[function], kind);
}

/* An instrumented profile shows a polling loop as small functions that are called about as often
 * as the poll, beneath one that is called seldom. All their time is waiting:
 *
 *     sweep                     10 calls    the loop
 *         work_remaining   1,000,000
 *         ready_cells      1,000,000
 *             MPI_Testany  1,000,000        the poll
 *         solve_cell             500        work */
static void charge_polling_loop(const struct summed_tree *summed, uint32_t poll,
                                struct charge *charges)
{
    const struct tree_node *nodes = summed->tree.nodes;
    double often = summed->calls[poll] / 2;
    uint32_t loop = poll;
    while (nodes[loop].parent != NO_ID && summed->calls[loop] >= often)
        loop = nodes[loop].parent;
    charges[poll].is_polling = true;
    for (uint32_t node = loop; node < nodes[loop].end; node++)
        if (charges[node].activity == ACTIVITY_WORK &&
            (node == loop || summed->calls[node] >= often) &&
            summed->self[node] <= MOST_LOOP_COST * summed->total[poll])
            charges[node] = charges[poll];
}

static void charge_polling(const struct charging *charging, const struct summed_tree *summed,
                           struct charge *charges)
{
    const struct calltree *tree = &summed->tree;
    double other_calls = 0;
    for (uint32_t node = 0; node < tree->count; node++)
        if (is_function(charging, tree->nodes[node].function, KIND_MPI_CALL) &&
            !is_function(charging, tree->nodes[node].function, KIND_MPI_POLL))
            other_calls = add_known(other_calls, summed->calls[node]);
    for (uint32_t node = 0; node < tree->count; node++)
        if (is_function(charging, tree->nodes[node].function, KIND_MPI_POLL) &&
            summed->calls[node] > LEAST_POLLS_PER_CALL * fmax(other_calls, 1))
            charge_polling_loop(summed, node, charges);
}

struct charge *charges_of_tree(const struct charging *charging, const struct summed_tree *summed)
{
    const struct calltree *tree = &summed->tree;
    struct charge *charges = xcalloc(tree->count, sizeof *charges), top = no_caller;
    top.is_serial = charging->has_constructs;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct tree_node *node = &tree->nodes[i];
        charges[i] = node->parent == NO_ID ? top : charges[node->parent];
        if (node->function != NO_ID)
            charges[i] = charge_beneath(charging, charges[i], node->function, node->concurrent);
    }
    charge_polling(charging, summed, charges);
    return charges;
}
