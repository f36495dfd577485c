#include "analysis/findings/imbalance_search.h"

#include <stdlib.h>
#include <string.h>

/* Each function that is examined takes a pass over its rows. */
enum { MOST_CANDIDATES = 24, MOST_WAITS = 8 };
/* Of the run: an idle function that stays below this everywhere is left in the work. */
static const double LEAST_IDLE_COST = LEAST_COST / 10;

struct candidate {
    uint32_t function;
    double size;
};

static int compare_candidates(const void *a, const void *b, void *context)
{
    (void)context;
    const struct candidate *x = a, *y = b;
    return x->size != y->size ? (x->size < y->size) - (x->size > y->size)
                              : (x->function > y->function) - (x->function < y->function);
}

static bool may_wait(const struct imbalance_search *search, uint32_t id)
{
    const struct function *function = &search->context->profile->functions.items[id];
    return function_is(function, KIND_IDLE) ||
           (function_is(function, KIND_MPI) && !search->by_thread &&
            !does_work(search->context, id) && !function_is(function, KIND_MPI_INIT));
}

/* Leaves one entry for each thread number; none at all if the ranks have different threads. */
static void average_over_ranks(struct rank_values *rank_values)
{
    struct rank_value *entries = rank_values->entries.items;
    size_t count = rank_values->entries.count, threads = 0;
    while (threads < count && entries[threads].rank == entries[0].rank)
        threads++;
    bool alike = threads && count % threads == 0;
    for (size_t i = threads; alike && i < count; i++) {
        struct rank_value *sum = &entries[i % threads];
        alike = entries[i].thread == sum->thread;
        sum->self += entries[i].self;
        sum->total += entries[i].total;
        sum->mpi += entries[i].mpi;
    }
    rank_values->entries.count = alike ? threads : 0;
    for (size_t i = 0; i < rank_values->entries.count; i++) {
        double share = (double)threads / (double)count;
        entries[i].self *= share;
        entries[i].total *= share;
        entries[i].mpi *= share;
    }
}

static bool rank_values_of(const struct imbalance_search *search, uint32_t function,
                           struct rank_values *rank_values)
{
    struct target target = {.kind = function == NO_ID ? TARGET_PROGRAM : TARGET_FUNCTION,
                            .function = function,
                            .self_only = true};
    bool done = analysis_rank_values(search->context->analysis, &target, rank_values);
    if (search->by_thread)
        average_over_ranks(rank_values);
    return done;
}

static void take_rank_values(struct imbalance_search *search, const struct rank_values *rank_values)
{
    free(search->numbers);
    search->numbers = xcalloc(rank_values->entries.count, sizeof *search->numbers);
    for (size_t i = 0; i < rank_values->entries.count; i++) {
        const struct rank_value *rank_value = &rank_values->entries.items[i];
        vec_push(&search->program.entries, *rank_value);
        search->numbers[i] = search->by_thread ? rank_value->thread : rank_value->rank;
    }
}

/* Sets `values` to the function's allocated self on each participant, or to null if it lacks
 * some. If the program as a whole has no values by rank, the first function's ranks become the
 * participants. */
static bool values_of(struct imbalance_search *search, uint32_t function, double **values)
{
    struct rank_values rank_values = {0};
    bool done = rank_values_of(search, function, &rank_values);
    if (!search->program.entries.count)
        take_rank_values(search, &rank_values);
    bool is_complete = done && rank_values.entries.count == search->program.entries.count;
    *values = xcalloc(rank_values.entries.count, sizeof **values);
    for (size_t i = 0; is_complete && i < rank_values.entries.count; i++)
        is_complete = known((*values)[i] = rank_values.entries.items[i].self);
    if (!is_complete) {
        free(*values);
        *values = NULL;
    }
    free(rank_values.entries.items);
    return done;
}

static bool subtract_idling(struct imbalance_search *search)
{
    const struct rule_context *context = search->context;
    bool done = true;
    for (size_t i = 0; done && i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        double *idle = NULL;
        if (entry->cost.max > LEAST_IDLE_COST * context->run &&
            function_is(&context->profile->functions.items[entry->function], KIND_IDLE))
            done = values_of(search, entry->function, &idle);
        for (size_t participant = 0; idle && participant < search->program.entries.count;
             participant++)
            search->work[participant] -= idle[participant];
        free(idle);
    }
    return done;
}

bool imbalance_search_start(struct imbalance_search *search, struct rule_context *context)
{
    *search = (struct imbalance_search){.context = context,
                                        .by_thread = context->settings.by == BY_THREAD};
    struct rank_values rank_values = {0};
    bool done = rank_values_of(search, NO_ID, &rank_values);
    take_rank_values(search, &rank_values);
    free(rank_values.entries.items);
    size_t count = search->program.entries.count;
    bool is_complete = done && count > 1 && !context->metric->groups_overlap;
    search->work = xcalloc(count, sizeof *search->work);
    for (size_t i = 0; i < count; i++) {
        const struct rank_value *rank_value = &search->program.entries.items[i];
        /* Without a figure for MPI, a reported run time would include the waiting. */
        search->work[i] =
            known(rank_value->mpi) ? rank_value->total - rank_value->mpi : rank_value->self;
        is_complete = is_complete && known(search->work[i]);
        context->run = fmax(search->by_thread && !i ? 0 : context->run, rank_value->total);
    }
    if (is_complete)
        return subtract_idling(search);
    free(search->work);
    search->work = NULL;
    return done;
}

bool imbalance_search_visit(struct imbalance_search *search, bool waits,
                            void (*look)(struct imbalance_search *search, uint32_t function,
                                         const double *values))
{
    const struct rule_context *context = search->context;
    VEC(struct candidate) found = {0};
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        /* Work that is high somewhere, or waiting that is low somewhere. */
        const struct flat_entry *entry = &context->flat->entries.items[i];
        double size = waits ? entry->cost.max - entry->cost.imb - entry->cost.min : entry->cost.imb;
        if (entry->cost.strip.count &&
            size >= (waits ? LEAST_WAIT_COST : LEAST_COST) * context->run &&
            (waits ? may_wait(search, entry->function) : does_work(context, entry->function)))
            vec_push(&found, (struct candidate){entry->function, size});
    }
    sort_items(found.items, found.count, sizeof *found.items, compare_candidates, NULL);
    bool done = true;
    for (size_t i = 0; done && i < found.count && i < (waits ? MOST_WAITS : MOST_CANDIDATES); i++) {
        double *values;
        done = values_of(search, found.items[i].function, &values);
        if (values)
            look(search, found.items[i].function, values);
        free(values);
    }
    free(found.items);
    return done;
}

void cause_free(struct cause *cause)
{
    free(cause->values);
    free(cause->outliers.slow);
}

void imbalance_search_free(struct imbalance_search *search)
{
    for (size_t i = 0; i < search->causes.count; i++)
        cause_free(&search->causes.items[i]);
    free(search->causes.items);
    free(search->program.entries.items);
    free(search->numbers);
    free(search->work);
}
