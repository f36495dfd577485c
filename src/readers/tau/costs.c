/* The kinds of row in a file overlap, so each is used for one thing:
 *
 *     "main"                                       1 call,  self 10    flat values
 *     "solve"                                      5 calls, self 90    flat values
 *     "main => solve"                              5 calls, self 90    a path, or an arc
 *     "main => solve => [CONTEXT] solve => [SAMPLE] dot"    self 60    moves 60 from solve to dot
 *
 * A root has no row as a path. It is found as a timer with calls that no path accounts for: here
 * main, with its one call and its self of 10. */
#include "readers/tau/costs.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

/* A function or node on this thread. */
struct cost_sum {
    uint32_t key;
    double self, total, calls;
    double self_in_paths, calls_in_paths;
    double sampled; /* the part of `self` that samples move to other functions, or to lines */
};

struct cost_sums {
    VEC(struct cost_sum) list;
    struct map by_key;
};

struct thread_costs {
    const struct cost_target *target;
    struct profile *profile;
    struct timers *timers;
    enum call_record record;
    struct cost_sums functions, nodes;
};

/* The pointer holds until the next call. */
static struct cost_sum *sum_for(struct cost_sums *sums, uint32_t key)
{
    uint32_t index = map_get(&sums->by_key, key);
    if (index == NO_ID) {
        index = (uint32_t)sums->list.count;
        map_put(&sums->by_key, key, index);
        vec_push(&sums->list, (struct cost_sum){.key = key});
    }
    return &sums->list.items[index];
}

static void sums_free(struct cost_sums *sums)
{
    free(sums->list.items);
    map_free(&sums->by_key);
}

static bool is_root(const struct cost_sum *function)
{
    return function->calls > function->calls_in_paths;
}

static bool starts_at_root(struct thread_costs *costs, const struct timer *timer)
{
    return is_root(sum_for(&costs->functions, costs->timers->frames.items[timer->first_frame]));
}

static void sum_functions(struct thread_costs *costs, const struct thread_file *file)
{
    for (size_t i = 0; i < file->rows.count; i++) {
        const struct timer_row *row = &file->rows.items[i];
        const struct timer *timer = &costs->timers->list.items[row->timer];
        if (timer->kind != TIMER_FLAT && timer->kind != TIMER_PATH)
            continue;
        struct cost_sum *sum = sum_for(&costs->functions, timer_frame(costs->timers, timer, 0));
        if (timer->kind == TIMER_FLAT) {
            sum->self += row->self;
            sum->total += row->total;
            sum->calls += row->calls;
        } else {
            sum->self_in_paths += row->self;
            sum->calls_in_paths += row->calls;
        }
    }
}

static enum call_record find_call_record(struct thread_costs *costs, const struct thread_file *file)
{
    bool has_paths = false, has_samples = false;
    for (size_t i = 0; i < file->rows.count; i++) {
        const struct timer *timer = &costs->timers->list.items[file->rows.items[i].timer];
        if (timer->kind == TIMER_PATH && !starts_at_root(costs, timer))
            return CALLS_AS_ARCS;
        has_paths |= timer->kind == TIMER_PATH;
        has_samples |= timer->kind == TIMER_SAMPLE;
    }
    /* A lone timer with its samples is a whole tree too. */
    if (has_paths || (has_samples && costs->functions.list.count == 1))
        return CALLS_AS_PATHS;
    return CALLS_NOT_RECORDED;
}

static uint32_t add_frames(const struct thread_costs *costs, const struct timer *timer,
                           uint32_t node)
{
    for (uint32_t outwards = timer->frame_count; outwards-- > 0;)
        node = profile_node(costs->profile, node, timer_frame(costs->timers, timer, outwards), NULL,
                            0);
    return node;
}

/* A later thread may go deeper than TAU_CALLPATH_DEPTH where the first did not. */
static uint32_t node_of(struct thread_costs *costs, struct timer *timer)
{
    struct profile *profile = costs->profile;
    if (starts_at_root(costs, timer)) {
        if (timer->node == NO_ID)
            timer->node = add_frames(costs, timer, NO_ID);
        return timer->node;
    }
    profile->metrics.items[costs->target->metric].approximate = true;
    uint32_t callers =
        profile_function(profile, &(struct function){.name = "(callers not recorded)"});
    return add_frames(costs, timer, profile_node(profile, NO_ID, callers, NULL, 0));
}

static void add_value(const struct thread_costs *costs, enum value_kind kind, uint32_t key,
                      double value)
{
    profile_add_flat(costs->profile, costs->target->metric, kind, key, costs->target->location,
                     value);
}

static void add_calls(const struct thread_costs *costs, enum calls_kind kind, uint32_t key,
                      double calls)
{
    if (costs->target->with_calls)
        profile_add_calls(costs->profile, kind, key, costs->target->location, calls);
}

static void add_path(struct thread_costs *costs, struct timer *timer, const struct timer_row *row)
{
    if (costs->record == CALLS_AS_PATHS) {
        struct cost_sum *sum = sum_for(&costs->nodes, node_of(costs, timer));
        sum->self += row->self;
        sum->calls += row->calls;
    } else if (costs->record == CALLS_AS_ARCS) {
        uint32_t arc = profile_arc(costs->profile, timer_frame(costs->timers, timer, 1),
                                   timer_frame(costs->timers, timer, 0));
        add_value(costs, VALUES_ARC, arc, row->total);
        add_calls(costs, CALLS_ARC, arc, row->calls);
    }
}

/* A rank that waits in MPI_Recv is sampled in poll() or in a spin lock. Moving the time there would
 * make the wait look like work. */
static bool keeps_its_samples(const struct function *timer)
{
    if (same_text(timer->group, "OMP"))
        return strcasestr(timer->name, "barrier") != NULL;
    return !same_text(timer->group, "USER") && starts_with(timer->name, "MPI");
}

static void add_sample_to_path(struct thread_costs *costs, struct timer *timer, double self)
{
    struct profile *profile = costs->profile;
    uint32_t node = node_of(costs, timer), parent = node;
    sum_for(&costs->nodes, node)->sampled += self;
    if (timer->sampled_function == profile->nodes.items[node].function)
        parent = profile->nodes.items[node].parent;
    struct source_line place = {0};
    if (timer->sampled_line != NO_ID)
        place = profile->lines.items[timer->sampled_line];
    add_value(
        costs, VALUES_PATH,
        profile_node_interned(profile, parent, timer->sampled_function, place.file, place.line),
        self);
}

static void add_sample(struct thread_costs *costs, struct timer *timer, double self)
{
    uint32_t running = timer_frame(costs->timers, timer, 0), sampled = timer->sampled_function;
    if (keeps_its_samples(&costs->profile->functions.items[running]))
        return;
    if (timer->sampled_line != NO_ID)
        add_value(costs, VALUES_LINE_SELF, timer->sampled_line, self);
    if (costs->record == CALLS_AS_PATHS)
        add_sample_to_path(costs, timer, self);
    if (sampled == running)
        return;
    sum_for(&costs->functions, running)->sampled += self;
    add_value(costs, VALUES_FUNCTION_SELF, sampled, self);
    add_value(costs, VALUES_FUNCTION_TOTAL, sampled, self);
    if (costs->record == CALLS_AS_ARCS)
        add_value(costs, VALUES_ARC, profile_arc(costs->profile, running, sampled), self);
}

/* Samples come at intervals, so they may add up to a little more than the timer measured. */
static double unsampled_self(const struct cost_sum *sum)
{
    return sum->sampled > 0 ? fmax(sum->self - sum->sampled, 0) : sum->self;
}

static void add_functions(struct thread_costs *costs)
{
    size_t roots = 0;
    bool has_paths = false;
    for (size_t i = 0; i < costs->functions.list.count; i++) {
        const struct cost_sum *function = &costs->functions.list.items[i];
        add_value(costs, VALUES_FUNCTION_SELF, function->key, unsampled_self(function));
        add_value(costs, VALUES_FUNCTION_TOTAL, function->key, function->total);
        add_calls(costs, CALLS_FUNCTION, function->key, function->calls);
        has_paths |= function->calls_in_paths > 0;
        if (costs->record != CALLS_AS_PATHS || !is_root(function))
            continue;
        roots++;
        struct cost_sum *root =
            sum_for(&costs->nodes, profile_node(costs->profile, NO_ID, function->key, NULL, 0));
        root->self += function->self - function->self_in_paths;
        root->calls += function->calls - function->calls_in_paths;
    }
    if (roots > 1 && !has_paths)
        costs->profile->metrics.items[costs->target->metric].approximate = true;
}

void tau_add_costs(const struct thread_file *file, struct timers *timers, enum call_record *record,
                   const struct cost_target *target)
{
    struct thread_costs costs = {.target = target, .profile = target->profile, .timers = timers};
    sum_functions(&costs, file);
    if (*record == CALLS_UNDECIDED)
        *record = find_call_record(&costs, file);
    costs.record = *record;

    for (size_t i = 0; i < file->rows.count; i++) {
        const struct timer_row *row = &file->rows.items[i];
        struct timer *timer = &timers->list.items[row->timer];
        if (timer->kind == TIMER_PATH)
            add_path(&costs, timer, row);
        else if (timer->kind == TIMER_SAMPLE)
            add_sample(&costs, timer, row->self);
    }
    add_functions(&costs);
    for (size_t i = 0; i < costs.nodes.list.count; i++) {
        const struct cost_sum *node = &costs.nodes.list.items[i];
        add_value(&costs, VALUES_PATH, node->key, unsampled_self(node));
        add_calls(&costs, CALLS_PATH, node->key, node->calls);
    }
    sums_free(&costs.functions);
    sums_free(&costs.nodes);
}
