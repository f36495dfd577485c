/* Adds an mpiP report to the profile. If every rank's row is there, the call sites become paths for
 * each rank. Otherwise (-c, -d, -t, a cut file) they become paths summed over the ranks, with
 * reported entries for the ranks whose figures are fully known. */
#include "mpip.h"

#include <stdlib.h>

/* What the report tells of one MPI function, for one quantity. */
struct coverage {
    uint32_t sites, incomplete_sites;
    bool lacks_calls;
    const struct site_sum *last_sum;
};

static uint32_t metric_of(struct profile *profile, enum quantity quantity)
{
    static const char *const names[] = {"time", "bytes_sent", "io_bytes", "rma_bytes"};
    return profile_metric(profile, names[quantity], quantity == QUANTITY_TIME ? "s" : "bytes");
}

static bool is_complete(const struct site_sum *sum)
{
    return sum->has_closing_row && sum->listed_calls == sum->calls;
}

/* Every site has a time, but not every site moves bytes. */
static bool has_quantity(const struct site *site, enum quantity quantity)
{
    const struct site_sum *sum = &site->sums[quantity];
    return site->function != NO_ID &&
           (quantity == QUANTITY_TIME || known(sum->value) || sum->listed_calls > 0);
}

static bool has_every_row(const struct mpip_report *report)
{
    for (size_t i = 0; i < report->sites.count; i++)
        for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
            if (has_quantity(&report->sites.items[i], quantity) &&
                !is_complete(&report->sites.items[i].sums[quantity]))
                return false;
    return true;
}

static uint32_t add_path(const struct mpip_report *report, const struct site *site)
{
    struct profile *profile = report->profile;
    uint32_t node = NO_ID;
    for (size_t i = site->frame_count; i-- > 0;) {
        const struct site_frame *frame = &report->frames.items[site->first_frame + i];
        uint32_t function = profile_function(
            profile, &(struct function){.name = frame->function, .file = frame->file});
        node = profile_node_interned(profile, node, function, frame->file, frame->line);
        profile->nodes.items[node].flags |= NODE_NO_SELF;
    }
    return profile_node(profile, node, site->function, NULL, 0);
}

static void emit_rank_paths(const struct mpip_report *report)
{
    struct profile *profile = report->profile;
    /* A rank that is listed and has no row made no such call. One that is not listed is unknown. */
    for (size_t i = 0; i < profile->ranks.count; i++)
        profile_location(profile, profile->ranks.items[i].number, 0);
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct site_row *row = &report->rows.items[i];
        uint32_t node = report->sites.items[row->site].node;
        uint32_t where = profile_location(profile, row->rank, 0);
        profile_add(profile, metric_of(profile, row->quantity), node, where, row->value);
        if (row->quantity == QUANTITY_TIME)
            profile_add_calls(profile, CALLS_PATH, node, where, row->calls);
    }
}

static struct coverage *measure_coverage(const struct mpip_report *report, enum quantity quantity)
{
    struct coverage *coverage = xcalloc(report->profile->functions.count, sizeof *coverage);
    for (size_t i = 0; i < report->sites.count; i++) {
        const struct site *site = &report->sites.items[i];
        if (!has_quantity(site, quantity))
            continue;
        struct coverage *function = &coverage[site->function];
        function->last_sum = &site->sums[quantity];
        function->sites++;
        function->incomplete_sites += !is_complete(function->last_sum);
        function->lacks_calls |= !known(function->last_sum->calls);
    }
    return coverage;
}

static void emit_pooled_paths(const struct mpip_report *report, enum quantity quantity,
                              const struct coverage *coverage)
{
    struct profile *profile = report->profile;
    for (size_t i = 0; i < report->sites.count; i++) {
        const struct site *site = &report->sites.items[i];
        const struct site_sum *sum = &site->sums[quantity];
        if (site->node == NO_ID || !known(sum->value))
            continue;
        uint32_t metric = metric_of(profile, quantity);
        profile->metrics.items[metric].pooling = POOLED_SUM;
        profile_add(profile, metric, site->node, POOLED_LOCATION, sum->value);
        /* If some of a function's sites lack their calls, the sum of the others would look like all
         * of its calls, so none are given. */
        if (quantity == QUANTITY_TIME && !coverage[site->function].lacks_calls)
            profile_add_calls(profile, CALLS_PATH, site->node, POOLED_LOCATION, sum->calls);
    }
}

static struct figures *function_figures(struct profile *profile, enum quantity quantity,
                                        uint32_t function, int32_t rank)
{
    return profile_report(profile, metric_of(profile, quantity),
                          (struct subject){SUBJECT_FUNCTION, function}, rank);
}

static void emit_rank(struct profile *profile, enum quantity quantity, uint32_t function,
                      int32_t rank, double value, double calls)
{
    struct figures *figures = function_figures(profile, quantity, function, rank);
    figures->self = figures->total = value;
    figures->calls = quantity == QUANTITY_TIME ? calls : UNKNOWN;
}

static void emit_concise_spread(struct profile *profile, enum quantity quantity, uint32_t function,
                                const struct site_sum *sum)
{
    emit_rank(profile, quantity, function, sum->max_rank, sum->max, UNKNOWN);
    emit_rank(profile, quantity, function, sum->min_rank, sum->min, UNKNOWN);
    double ranks = profile->rank_count;
    struct figures *all = function_figures(profile, quantity, function, RANK_SUM);
    all->min = sum->tasks < ranks ? 0 : sum->min;
    all->max = sum->max;
    all->max_rank = sum->max_rank;
    all->imb = fmax(sum->max - sum->value / ranks, 0);
    if (ranks > 1 && sum->max > 0)
        all->imb_pct = 100 * all->imb / sum->max * ranks / (ranks - 1);
}

static int by_function_and_rank(const void *left, const void *right, void *context)
{
    const struct mpip_report *report = context;
    const struct site_row *a = left, *b = right;
    uint64_t first = map_pair(report->sites.items[a->site].function, (uint32_t)a->rank);
    uint64_t second = map_pair(report->sites.items[b->site].function, (uint32_t)b->rank);
    return first != second ? (first > second) - (first < second)
                           : (a->site > b->site) - (a->site < b->site);
}

/* Adds each rank's cost in each MPI function, where that is known. At a site that lists all its
 * ranks, a missing row means 0. At a site that hides some (-t), it means unknown. So a rank needs a
 * row at every site of the function that hides rows. */
static void emit_known_ranks(struct mpip_report *report, enum quantity quantity,
                             const struct coverage *coverage)
{
    const struct site_row *rows = report->rows.items;
    for (size_t first = 0, end; first < report->rows.count; first = end) {
        uint32_t function = report->sites.items[rows[first].site].function, covered = 0;
        double value = UNKNOWN, calls = 0;
        for (end = first; end < report->rows.count && rows[end].rank == rows[first].rank; end++) {
            const struct site *site = &report->sites.items[rows[end].site];
            if (site->function != function)
                break;
            if (rows[end].quantity != quantity)
                continue;
            value = add_known(value, rows[end].value);
            calls += rows[end].calls;
            covered += !is_complete(&site->sums[quantity]);
        }
        if (known(value) && covered == coverage[function].incomplete_sites)
            emit_rank(report->profile, quantity, function, rows[first].rank, value, calls);
    }
}

static void emit_pooled(struct mpip_report *report, enum quantity quantity)
{
    struct profile *profile = report->profile;
    struct coverage *coverage = measure_coverage(report, quantity);
    emit_pooled_paths(report, quantity, coverage);
    emit_known_ranks(report, quantity, coverage);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (coverage[i].sites == 1 && coverage[i].last_sum->tasks > 0 && profile->rank_count)
            emit_concise_spread(profile, quantity, i, coverage[i].last_sum);
    free(coverage);
}

void mpip_emit(struct mpip_report *report)
{
    struct profile *profile = report->profile;
    bool lacks_sites = !report->has_site_section && report->sites.count;
    for (size_t i = 0; i < report->sites.count; i++) {
        struct site *site = &report->sites.items[i];
        bool timed = site->function != NO_ID && known(site->sums[QUANTITY_TIME].value);
        site->node = timed ? add_path(report, site) : NO_ID;
        lacks_sites = lacks_sites || !timed;
    }
    if (lacks_sites) {
        profile->thresholded = true;
        profile_warn(profile,
                     "not every call site is timed (-d keeps the top twenty): the sums are "
                     "lower bounds");
    }
    if (has_every_row(report)) {
        emit_rank_paths(report);
        return;
    }
    if (report->has_site_section && !report->concise && report->ended)
        profile_warn(profile, "the report leaves out some ranks' rows (-t): the means are whole, "
                              "but those ranks' values are unknown");
    sort_items(report->rows.items, report->rows.count, sizeof *report->rows.items,
               by_function_and_rank, report);
    for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        emit_pooled(report, quantity);
}
