/* With u a rank's time outside MPI and T the run time: load balance = mean(u) / max(u),
 * communication = max(u) / T, and parallel efficiency is their product. */
#include "analysis/findings/rule_context.h"

#include <stdlib.h>

static void from_ranks(const struct rank_values *rank_values, struct efficiency *efficiency)
{
    double sum = 0, most = 0, run = 0, mpi = 0;
    for (size_t i = 0; i < rank_values->entries.count; i++) {
        const struct rank_value *rank_value = &rank_values->entries.items[i];
        double useful = known(rank_value->mpi) ? fmax(rank_value->total - rank_value->mpi, 0)
                                               : rank_value->self;
        sum += useful;
        most = fmax(most, useful);
        run = fmax(run, rank_value->total);
        mpi += rank_value->mpi;
    }
    if (!(most > 0) || !known(sum))
        return;
    efficiency->load_balance = sum / (double)rank_values->entries.count / most;
    /* A profile that never saw MPI does not show that the run spent no time there. */
    if (mpi > 0) {
        efficiency->communication = most / run;
        efficiency->parallel = efficiency->load_balance * efficiency->communication;
    }
}

bool find_efficiency(const struct analyses *analyses, const struct analysis_settings *asked,
                     struct efficiency *efficiency)
{
    const struct profile *profile = analyses->profile;
    *efficiency = (struct efficiency){UNKNOWN, UNKNOWN, UNKNOWN, false};
    uint32_t id = profile_find_metric(profile, "time");
    id = id == NO_ID ? profile->main_metric : id;
    if (!profile->metrics.count || profile->stopped_job || profile->rank_count == 1 ||
        !is_time_metric(&profile->metrics.items[id]) || profile->metrics.items[id].groups_overlap)
        return true;
    struct evidence has = evidence_of(profile, id);
    efficiency->of_main_thread =
        has.threads && profile_thread_count(profile) > profile->ranks.count;
    struct analysis_settings settings = {
        .metric = profile->metrics.items[id].name,
        .ranks = has.ranks ? asked->ranks : NULL,
        .threads = efficiency->of_main_thread ? "main" : NULL,
    };
    struct analysis *analysis = analyses->under(analyses->context, &settings);
    struct rank_values rank_values = {0};
    bool done = analysis &&
                analysis_rank_values(analysis, &(struct target){.self_only = true}, &rank_values);
    size_t count = rank_values.entries.count;
    if (done && count > 1 && analysis_info_of(analysis)->covers_the_run &&
        (count == analysis_info_of(analysis)->ranks || count == (size_t)profile->rank_count))
        from_ranks(&rank_values, efficiency);
    free(rank_values.entries.items);
    if (done && !known(efficiency->parallel)) {
        struct figures run = analysis_reported_run(analysis);
        if (run.mpi > 0 && run.total >= run.mpi)
            efficiency->parallel = (run.total - run.mpi) / fmax(run.total, run.max);
    }
    return done;
}
