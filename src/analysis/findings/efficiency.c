/* With u a rank's useful time and T the run time: load balance = mean(u) / max(u), communication =
 * max(u) / T, and parallel efficiency is their product. Useful time is what a main thread spends
 * outside MPI, and not yielding, polling or asleep. T leaves out the start and end of MPI. */
#include "analysis/findings/rules.h"

struct team_time team_time_of(const struct breakdown *breakdown)
{
    struct team_time time = {0};
    size_t ranks = breakdown->ranks.entries.count, others = 0;
    for (size_t rank = 0; rank < ranks; rank++) {
        size_t first = breakdown->first_thread[rank];
        double busy = thread_time(breakdown, first, is_busy);
        double idle = thread_time(breakdown, first, is_idle), span = busy + idle;
        time.main_busy += busy / (double)ranks;
        time.main_idle += idle / (double)ranks;
        for (size_t i = first + 1; i < breakdown->first_thread[rank + 1]; i++) {
            if (breakdown->is_helper[i])
                continue;
            others++;
            time.others_busy += thread_time(breakdown, i, is_busy);
            time.others_idle += thread_time(breakdown, i, is_idle);
            span = fmax(span, thread_time(breakdown, i, is_busy));
        }
        time.span += span / (double)ranks;
    }
    time.others_busy /= fmax((double)others, 1);
    time.others_idle /= fmax((double)others, 1);
    time.size = 1 + (double)others / (double)ranks;
    return time;
}

static void from_ranks(const struct breakdown *breakdown, struct efficiency *efficiency)
{
    size_t ranks = breakdown->ranks.entries.count;
    double sum = 0, most = 0, run = 0, shutting_down = INFINITY;
    for (size_t rank = 0; rank < ranks; rank++) {
        size_t thread = breakdown->first_thread[rank];
        double useful = thread_time(breakdown, thread, is_busy);
        /* Waiting for its own threads counts against their efficiency, not the ranks'. */
        if (team_size(breakdown, rank) > 1)
            useful += thread_time(breakdown, thread, is_idle);
        sum += useful;
        most = fmax(most, useful);
        run = fmax(run, thread_time(breakdown, thread, NULL) -
                            breakdown->by_thread[ACTIVITY_MPI_INIT][thread]);
        /* The last rank to reach MPI_Finalize waits for no other. */
        shutting_down = fmin(shutting_down, breakdown->by_thread[ACTIVITY_MPI_FINALIZE][thread]);
    }
    if (!(most > 0))
        return;
    efficiency->load_balance = sum / (double)ranks / most;
    efficiency->communication = fmin(most / (run - shutting_down), 1);
    efficiency->parallel = efficiency->load_balance * efficiency->communication;
}

static void from_summary(const struct rule_context *context, struct efficiency *efficiency)
{
    const struct breakdown *breakdown = &context->breakdown;
    struct figures reported = analysis_reported_run(context->analysis);
    double useful = context->run - mean_of_activities(breakdown, is_in_mpi), run = context->run;
    if (reported.mpi > 0 && reported.total >= reported.mpi) {
        useful = reported.total - reported.mpi;
        run = fmax(reported.total, reported.max);
    }
    run -= breakdown->mean[ACTIVITY_MPI_INIT];
    if (useful > 0 && run > 0)
        efficiency->parallel = fmin(useful / run, 1);
}

struct efficiency efficiency_of(const struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    struct efficiency efficiency = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false};
    if (!context->is_time || !context->is_whole_program)
        return efficiency;
    if (breakdown->has_totals && breakdown->largest_team > 1 && breakdown->charging.has_openmp &&
        !context->metric->groups_overlap) {
        struct team_time team = team_time_of(breakdown);
        if (team.span > 0)
            efficiency.threads =
                (team.main_busy + (team.size - 1) * team.others_busy) / (team.size * team.span);
    }
    /* A profile that never saw MPI does not show that the run spent no time there. */
    if (context->profile->rank_count == 1 || !(mean_of_activities(breakdown, is_in_mpi) > 0))
        return efficiency;
    efficiency.of_main_thread = breakdown->threads.entries.count > breakdown->ranks.entries.count;
    if (has_rank_totals(context))
        from_ranks(breakdown, &efficiency);
    else if (!breakdown->has_totals)
        from_summary(context, &efficiency);
    return efficiency;
}

struct analysis_settings settings_for_efficiency(const struct profile *profile,
                                                 const struct analysis_settings *asked)
{
    uint32_t id = profile_find_metric(profile, "time");
    if (id == NO_ID || !evidence_of(profile, id).functions)
        id = profile->main_metric;
    struct analysis_settings settings = {
        .metric = profile->metrics.items[id].name,
        .ranks = evidence_of(profile, id).ranks ? asked->ranks : NULL,
        .window = asked->window,
    };
    return settings_for_rules(profile, &settings);
}

bool find_efficiency(const struct analyses *analyses, const struct analysis_settings *asked,
                     struct efficiency *efficiency)
{
    const struct profile *profile = analyses->profile;
    *efficiency = (struct efficiency){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false};
    if (!profile->metrics.count || profile->stopped_job)
        return true;
    struct analysis_settings settings = settings_for_efficiency(profile, asked);
    struct rule_context context = {.analyses = analyses, .profile = profile};
    bool done = rule_context_start(&context, &settings);
    if (done)
        *efficiency = efficiency_of(&context);
    rule_context_free(&context);
    return done;
}
