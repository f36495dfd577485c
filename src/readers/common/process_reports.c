#include "readers/common/process_reports.h"

#include "prentice/bounds.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_one_of_the_ranks(const struct reading *reading)
{
    return reading->count > 1 || reading->rank > 0;
}

bool process_reports_next(struct process_reports *reports)
{
    size_t index = reports->count++;
    if (is_one_of_the_ranks(reports->reading))
        reports->rank = index == 0 ? reports->reading->rank : NO_RANK;
    else
        reports->rank = index <= MAX_RANKS ? (int32_t)index : NO_RANK;
    return reports->rank != NO_RANK;
}

void process_reports_cut_short(struct process_reports *reports)
{
    size_t count = reports->cut_ranks.count;
    if (reports->rank != NO_RANK &&
        (count == 0 || reports->cut_ranks.items[count - 1] != reports->rank))
        vec_push(&reports->cut_ranks, reports->rank);
}

static void settle_cut_ranks(const struct process_reports *reports, const char *name)
{
    struct profile *profile = reports->reading->profile;
    bool among_others = reports->reading->count > 1 || reports->cut_ranks.count < reports->count;
    for (size_t i = 0; i < reports->cut_ranks.count; i++) {
        int32_t rank = reports->cut_ranks.items[i];
        if (among_others) {
            profile_warn(profile, "%s: the report of rank %d is cut short; that rank is left out",
                         name, rank);
            profile_drop_rank(profile, rank);
        } else {
            profile_warn(profile, "%s: the report is cut short; rows may be missing", name);
            profile->thresholded = true;
        }
    }
}

static void explain_ranks(const struct process_reports *reports, const char *name)
{
    struct profile *profile = reports->reading->profile;
    if (is_one_of_the_ranks(reports->reading))
        profile_warn(profile, "%s holds %zu reports for one rank; only the first is read", name,
                     reports->count);
    else
        profile_warn(profile,
                     "%s holds %zu reports without rank numbers. They are shown as ranks in order "
                     "of appearance, which need not be the true ranks; srun --label keeps those",
                     name, reports->count);
}

bool process_reports_end(struct process_reports *reports, const char *wanted)
{
    struct profile *profile = reports->reading->profile;
    const char *name = input_name(reports->reading->input);
    settle_cut_ranks(reports, name);
    free(reports->cut_ranks.items);
    if (reports->count == 0)
        return fail(reports->reading->error, "%s: no %s found; the file may be cut short", name,
                    wanted);
    if (reports->count > 1)
        explain_ranks(reports, name);
    else if (!is_one_of_the_ranks(reports->reading) && !reports->names_ranks)
        for (size_t i = 0; i < profile->counters.count; i++)
            profile->counters.items[i].rank = NO_RANK;
    return true;
}

void warn_of_another_report(struct reading *reading, const char *remedy)
{
    profile_warn(reading->profile,
                 "%s:%" PRIu64 ": another report starts here, and only the first is shown%s%s",
                 input_name(reading->input), input_line_number(reading->input), remedy ? "; " : "",
                 remedy ? remedy : "");
}
