#include "analysis/findings/threads.h"

#include "analysis/findings/sentence.h"

#include <stdlib.h>

/* Threads that work for less than this share of the main thread's time are mostly idle. */
static const double LEAST_UTILISATION = 0.5;
/* Without OpenMP, waiting must also be this share of all threads' cost. */
static const double LEAST_IDLE_SHARE = 0.1;
/* Smaller idle functions are not worth reading the values of. */
static const double LEAST_IDLE_PERCENT = 0.1;

/* Sums over all ranks. */
struct split {
    double main, others;
    double main_count, other_count, busiest_other;
};

static bool split_of(struct analysis *analysis, const struct target *target, struct split *split)
{
    struct rank_values rank_values = {0};
    bool done = analysis_rank_values(analysis, target, &rank_values);
    *split = (struct split){0};
    double busiest = 0;
    for (size_t i = 0; i < rank_values.entries.count; i++) {
        const struct rank_value *rank_value = &rank_values.entries.items[i];
        double value = known(rank_value->self)    ? rank_value->self
                       : known(rank_value->total) ? rank_value->total
                                                  : 0;
        *(rank_value->thread ? &split->others : &split->main) += value;
        *(rank_value->thread ? &split->other_count : &split->main_count) += 1;
        busiest = rank_value->thread ? fmax(busiest, value) : busiest;
        if (i + 1 == rank_values.entries.count ||
            rank_values.entries.items[i + 1].rank != rank_value->rank) {
            split->busiest_other += busiest;
            busiest = 0;
        }
    }
    free(rank_values.entries.items);
    return done;
}

bool measure_threads(struct rule_context *context, const struct analysis_settings *settings,
                     struct thread_use *use)
{
    const struct profile *profile = context->profile;
    struct analysis_settings by_thread = *settings;
    by_thread.by = BY_THREAD;
    struct split all, part;
    *use = (struct thread_use){0};
    if (!rule_context_use(context, &by_thread) ||
        !split_of(context->analysis, &(struct target){.self_only = true}, &all))
        return false;
    if (!(all.main > 0 && all.other_count > 0) || context->metric->groups_overlap)
        return true;
    double idle = 0;

    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        const struct function *function = &profile->functions.items[entry->function];
        struct target target = {TARGET_FUNCTION, entry->function, .self_only = true};

        if (!function_is(function, KIND_IDLE) || !(entry->cost.self_pct > LEAST_IDLE_PERCENT))
            continue;
        if (!split_of(context->analysis, &target, &part))
            return false;
        idle += part.others;
    }
    use->main_leads = all.main >= all.busiest_other / 2;
    use->others_matter = all.others > LEAST_COST * all.main;
    use->threads = 1 + all.other_count / all.main_count;
    use->run = all.main / all.main_count;
    use->utilisation = fmax(all.others - idle, 0) / all.other_count / use->run;
    /* Helper threads that sleep are meant to, and add nothing to the figures. */
    use->mostly_idle = use->main_leads && all.others > 0 && context->is_time &&
                       use->utilisation < LEAST_UTILISATION &&
                       (context->has_openmp || idle > LEAST_IDLE_SHARE * (all.main + all.others));
    return true;
}

void report_idle_threads(struct rule_context *context, const struct thread_use *use)
{
    double cost = use->run * (1 - use->utilisation) * (use->threads - 1) / use->threads;
    struct buffer text = {0};
    buffer_format(&text, "The %s thread%s beside the main one%s %s idle %.0f%% of the time: ",
                  format_count(use->threads - 1).text, use->threads == 2 ? "" : "s",
                  context->profile->rank_count > 1 ? " of each rank" : "",
                  use->threads == 2 ? "is" : "are", fmin(100 * (1 - use->utilisation), 99));
    buffer_add(&text, "keeping all busy could save up to ");
    add_amount(context, cost, &text);
    buffer_add(&text, ". --threads main shows the main thread alone.");
    add_finding(context, FINDING_IDLE, NO_ID, cost)->text = keep_text(context, &text);
}
