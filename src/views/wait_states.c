#include "views/wait_states.h"

#include "prentice/metric_values.h"

/* Of the time. A trace analysis has dozens of wait states, nearly all of them negligible. */
static const double LEAST_PERCENT = 1;

static int compare_states(const void *a, const void *b, void *context)
{
    (void)context;
    const struct wait_state *x = a, *y = b;
    if (x->seconds != y->seconds)
        return x->seconds > y->seconds ? -1 : 1;
    return (x->metric > y->metric) - (x->metric < y->metric);
}

bool list_wait_states(struct request *request, struct wait_states *states)
{
    const struct profile *profile = request->profile;
    if (profile_find_metric(profile, "time") == NO_ID)
        return true;
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        struct metric_total time, wait;
        if (!metric->is_wait)
            continue;
        if (!analysis_metric_total(request->analysis, "time", NO_ID, &time) ||
            !analysis_metric_total(request->analysis, metric->name, NO_ID, &wait))
            return false;
        double percent = 100 * wait.program / time.program;
        if (time.program > 0 && percent >= LEAST_PERCENT)
            vec_push(&states->list, (struct wait_state){metric, wait.program, percent});
    }
    sort_items(states->list.items, states->list.count, sizeof(struct wait_state), compare_states,
               NULL);
    return true;
}
