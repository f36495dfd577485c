/* In a report whose rows are files: the costliest one, and what makes it slow. The reasons come
 * from the metrics meta_time, bytes, small_accesses and collective_accesses, as far as the
 * report has them. */
#include "analysis/findings/rules.h"

/* Of the run: all I/O on the average rank, or one file on the rank that does most of its I/O. */
static const double LEAST_IO = 0.15;
static const double LEAST_ON_ONE_RANK = 0.05;
/* A rank that makes fewer accesses gains nothing by combining them. */
static const double MANY_ACCESSES = 100;

bool rows_are_files(const struct rule_context *context)
{
    for (size_t i = 0; i < context->flat->entries.count; i++)
        if (!(kinds_of_group(
                  context->profile->functions.items[context->flat->entries.items[i].function]
                      .group) &
              KIND_IO))
            return false;
    return context->metric->groups_overlap && context->flat->entries.count;
}

/* A file has a row for each interface. The one nearest the file system has the least time. */
static const struct flat_entry *lowest_row(const struct rule_context *context,
                                           const struct flat_entry *file)
{
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        if (entry->name == file->name && entry->cost.self_mean < file->cost.self_mean)
            file = entry;
    }
    return file;
}

/* A row's figures in another metric; unknown without it. */
static struct cost figures_in(struct rule_context *context, const char *metric,
                              const struct flat_entry *file)
{
    if (profile_find_metric(context->profile, metric) == NO_ID)
        return unknown_cost();
    struct analysis_settings settings = context->settings;
    settings.metric = metric;
    struct analysis *analysis = context->analyses->under(context->analyses->context, &settings);
    const struct flat *flat = analysis ? analysis_flat(analysis, GROUP_BY_FUNCTION) : NULL;
    context->has_failed |= !flat;
    for (size_t i = 0; flat && i < flat->entries.count; i++)
        if (flat->entries.items[i].function == file->function)
            return flat->entries.items[i].cost;
    return unknown_cost();
}

struct reason {
    const char *brief, *text, *advice;
    const char *metric;           /* that shows it */
    const struct flat_entry *row; /* likewise */
};

static bool is_on_one_rank(const struct rule_context *context, const struct cost *cost)
{
    double ranks = (double)analysis_info_of(context->analysis)->ranks;
    return ranks > 2 && cost->max > 0 && cost->max > cost->self_mean * ranks / 2;
}

static struct reason reason_for(struct rule_context *context, const struct flat_entry *file)
{
    struct cost meta = figures_in(context, "meta_time", file);
    if (meta.self_mean > file->cost.self_mean / 2)
        return (struct reason){
            "opening and closing ",
            phrase(context, " %s of that is metadata: opening, closing, seeking and stat.",
                   amount_of(context, meta.self_mean)),
            "Open fewer files, and keep them open.", "meta_time", file};
    const struct flat_entry *lowest = lowest_row(context, file);
    if (is_on_one_rank(context, &lowest->cost))
        return (struct reason){
            "one rank's I/O to ",
            phrase(context, " One rank makes most of the calls to the file system, for %s.",
                   amount_of(context, lowest->cost.max)),
            "Let all ranks share the I/O. If MPI-IO gathers it on one, stripe the file more "
            "widely.",
            NULL, lowest};
    struct cost small = figures_in(context, "small_accesses", lowest);
    if (small.self_mean > small.calls / 2 && fmax(small.max, small.self_mean) >= MANY_ACCESSES)
        return (struct reason){
            "small accesses to ",
            phrase(context, " Of the average rank's %s reads and writes, %s are small.",
                   count_of(context, small.calls), count_of(context, small.self_mean)),
            "Read and write in larger pieces: buffer them, or use collective MPI-IO.",
            "small_accesses", lowest};
    struct cost bytes = figures_in(context, "bytes", lowest);
    struct reason reason = {"reading and writing ", "",
                            "Write less or less often, and check the file's striping.", NULL, file};
    if (known(bytes.self_mean))
        reason.text = phrase(context, " The average rank moves %s of it.",
                             format_amount(bytes.self_mean, "bytes").text);
    if (figures_in(context, "collective_accesses", file).self_mean == 0)
        reason.advice =
            "Write less or less often, try collective calls, and check the file's striping.";
    return reason;
}

/* Of the interface that has the most; one's calls may be made of another's. */
static double time_of_all_files(struct rule_context *context)
{
    const struct flat *groups = analysis_flat(context->analysis, GROUP_BY_GROUP);
    context->has_failed |= !groups;
    double most = 0;
    for (size_t i = 0; groups && i < groups->entries.count; i++)
        most = fmax(most, groups->entries.items[i].cost.self_mean);
    return most;
}

void find_slow_file(struct rule_context *context)
{
    if (!context->is_whole_program || !same_text(context->metric->name, "time") ||
        !(context->run > 0))
        return;
    double cost = time_of_all_files(context);
    bool on_all_ranks = cost >= LEAST_IO * context->run;
    const struct flat_entry *file = NULL;
    double most = 0;
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        double time = on_all_ranks ? entry->cost.self_mean : entry->cost.max;
        if (time > most && (on_all_ranks || is_on_one_rank(context, &entry->cost))) {
            file = entry;
            most = time;
        }
    }
    if (!file || (!on_all_ranks && most < LEAST_ON_ONE_RANK * context->run))
        return;
    struct reason reason = reason_for(context, file);
    struct finding *finding =
        add_finding(context, FINDING_IO, reason.row->function, on_all_ranks ? cost : most);
    bool is_most = !on_all_ranks || most > 0.9 * cost;
    set_loss_headline(context, finding,
                      is_most ? reason.brief
                              : phrase(context, "file I/O, above all %s", reason.brief),
                      base_name(file->name), "");
    if (on_all_ranks && is_most)
        finding->text =
            phrase(context, "File I/O takes %s on the average rank, nearly all for %s.%s",
                   cost_of(context, cost), file->name, reason.text);
    else if (on_all_ranks)
        finding->text =
            phrase(context, "File I/O takes %s on the average rank, and %s of it is for %s.%s",
                   cost_of(context, cost), amount_of(context, most), file->name, reason.text);
    else
        finding->text = phrase(context, "%s takes %s on one rank.%s", file->name,
                               cost_of(context, most), reason.text);
    finding->advice = reason.advice;
    finding->metric = reason.metric;
}
