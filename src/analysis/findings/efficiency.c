/* With u a rank's time outside MPI and T the run time: load balance = mean(u) / max(u),
 * communication = max(u) / T, and parallel efficiency is their product. */
#include "analysis/findings/inquiry.h"

#include <stdlib.h>

static void from_ranks(const struct series *series, struct efficiency *efficiency)
{
    double sum = 0, most = 0, run = 0, mpi = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        const struct point *point = &series->points.items[i];
        double useful = known(point->mpi) ? fmax(point->total - point->mpi, 0) : point->self;
        sum += useful;
        most = fmax(most, useful);
        run = fmax(run, point->total);
        mpi += point->mpi;
    }
    if (!(most > 0) || !known(sum))
        return;
    efficiency->load_balance = sum / (double)series->points.count / most;
    /* A profile that never saw MPI does not show that the run spent no time there. */
    if (mpi > 0) {
        efficiency->communication = most / run;
        efficiency->parallel = efficiency->load_balance * efficiency->communication;
    }
}

bool find_efficiency(const struct analyses *analyses, const struct lens *asked,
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
    efficiency->of_main_thread = has.threads && profile->locations.count > profile->ranks.count;
    struct lens lens = {
        .metric = profile->metrics.items[id].name,
        .ranks = has.ranks ? asked->ranks : NULL,
        .threads = efficiency->of_main_thread ? "main" : NULL,
    };
    struct analysis *analysis = analyses->under(analyses->context, &lens);
    struct series series = {0};
    bool done = analysis && analysis_series(analysis, &(struct target){.self_only = true}, &series);
    size_t count = series.points.count;
    if (done && count > 1 && covers_the_run(analysis) &&
        (count == analysis_basis(analysis)->ranks || count == (size_t)profile->rank_count))
        from_ranks(&series, efficiency);
    free(series.points.items);
    if (done && !known(efficiency->parallel)) {
        struct figures run = analysis_stated_run(analysis);
        if (run.mpi > 0 && run.total >= run.mpi)
            efficiency->parallel = (run.total - run.mpi) / fmax(run.total, run.max);
    }
    return done;
}
