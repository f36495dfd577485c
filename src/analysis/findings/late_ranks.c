/* Whom the ranks of a trace wait for, and the waiting that a profile takes for communication.
 *
 * Each of these runs has the same work, and the same time in MPI, on every rank:
 *
 *              moving imbalance      a pipeline        transfer        # work
 *     rank 0   ####.#....#....       #..#..#..         #==#==#==       . waiting
 *     rank 1   #....####.#....       .#..#..#.         #==#==#==       = other MPI
 *     rank 2   #....#....####.       ..#..#..#         #==#==#==
 *
 * In the first two, the rank that is waited for is working: in the first for longer than usual. */
#include "analysis/findings/rules.h"
#include "analysis/findings/wait_samples.h"
#include "prentice/rank_set.h"

#include <stdlib.h>

/* Of the run. Every program waits a little, and the POP centre takes an efficiency of 0.9 as good.
 */
static const double LEAST_UNEXPLAINED_WAITING = 0.1;
/* A burst is the cause of a wait if its excess is this much of the wait. Where one of two ranks is
 * slow it is half, since the slow bursts raise the mean; with more ranks it is nearly all. */
static const double LEAST_EXCESS_OF_WAIT = 1.0 / 3;
/* In a pipeline, long bursts cause at most this much of the waiting for work. It is low because one
 * delay is handed on from neighbour to neighbour, through bursts of the usual length. */
static const double MOST_LONG_BURSTS_IN_PIPELINE = 0.2;
/* And at least this much is for messages. Up to half may be in a collective call after each sweep.
 */
static const double LEAST_MESSAGES_IN_PIPELINE = 0.25;
/* A rank that causes this much of the waiting does not take turns with others. */
static const double LEAST_SHARE_OF_SOLE_RANK = 0.75;
enum { RANKS_IN_TEXT = 3 };

/* How often each function or rank occurs among some samples. */
struct count {
    uint32_t key;
    double samples;
};

struct counts {
    VEC(struct count) list;
    struct map index;
};

static void count_in(struct counts *counts, uint32_t key)
{
    uint32_t place = map_get(&counts->index, key);
    if (place < counts->list.count) {
        counts->list.items[place].samples++;
        return;
    }
    map_put(&counts->index, key, (uint32_t)counts->list.count);
    vec_push(&counts->list, (struct count){key, 1});
}

static int compare_counts(const void *a, const void *b, void *context)
{
    (void)context;
    const struct count *x = a, *y = b;
    if (x->samples != y->samples)
        return x->samples < y->samples ? 1 : -1;
    return (x->key > y->key) - (x->key < y->key);
}

/* Gives the commonest, in order, and frees the counts. Places that are left over get no samples. */
static void take_commonest(struct counts *counts, struct count *commonest, size_t places)
{
    sort_items(counts->list.items, counts->list.count, sizeof *commonest, compare_counts, NULL);
    for (size_t i = 0; i < places; i++)
        commonest[i] = i < counts->list.count ? counts->list.items[i] : (struct count){NO_ID, 0};
    free(counts->list.items);
    map_free(&counts->index);
}

/* Which of the samples with a working late rank to take. */
struct choice {
    uint32_t call;                   /* NO_ID for any */
    int32_t late_rank;               /* NO_RANK for any */
    const struct rank_set *left_out; /* late ranks; may be null */
};

static bool is_chosen(const struct wait_sample *sample, struct choice choice)
{
    return sample->lateness == LATE_WORKING &&
           (choice.call == NO_ID || sample->call == choice.call) &&
           (choice.late_rank == NO_RANK || sample->late_rank == choice.late_rank) &&
           !(choice.left_out && rank_set_has(choice.left_out, sample->late_rank));
}

struct summary {
    double samples, for_messages, for_long_bursts;
    struct count call, work, late_ranks[RANKS_IN_TEXT];
};

static struct summary summarize(const struct wait_samples *samples, struct choice choice)
{
    struct summary summary = {0};
    struct counts calls = {0}, works = {0}, ranks = {0};
    for (size_t i = 0; i < samples->list.count; i++) {
        const struct wait_sample *sample = &samples->list.items[i];
        if (!is_chosen(sample, choice))
            continue;
        summary.samples++;
        summary.for_messages += !sample->is_collective;
        summary.for_long_bursts +=
            sample->burst_excess >= LEAST_EXCESS_OF_WAIT * (double)sample->wait_length;
        count_in(&calls, sample->call);
        count_in(&works, sample->work);
        count_in(&ranks, (uint32_t)sample->late_rank);
    }
    take_commonest(&calls, &summary.call, 1);
    take_commonest(&works, &summary.work, 1);
    take_commonest(&ranks, summary.late_ranks, RANKS_IN_TEXT);
    return summary;
}

static bool phase_of(const struct trace *trace, const struct wait_samples *samples,
                     struct choice choice, struct phase *phase)
{
    double *slices = xcalloc(trace->slice_count, sizeof *slices);
    for (size_t i = 0; i < samples->list.count; i++) {
        const struct wait_sample *sample = &samples->list.items[i];
        if (is_chosen(sample, choice))
            add_to_slices(trace, slices, (struct time_span){sample->time, sample->time + 1}, 1);
    }
    bool is_found = find_phase(trace, slices, samples->running, phase);
    free(slices);
    return is_found;
}

/* Seconds on the average rank. Where the late rank waits too, the chain is taken to end in work as
 * often as the other waits do. */
static double waiting_for_work(const struct wait_samples *samples)
{
    double working = 0, otherwise = 0;
    for (size_t i = 0; i < samples->list.count; i++) {
        working += samples->list.items[i].lateness == LATE_WORKING;
        otherwise += samples->list.items[i].lateness == LATE_OTHERWISE;
    }
    return (double)samples->list.count * samples->weight * working / fmax(working + otherwise, 1);
}

static const char *name_of_work(struct rule_context *context, uint32_t function)
{
    return function == NO_ID ? "untraced code" : name_of(context, function);
}

static const char *name_of_call(struct rule_context *context, uint32_t function)
{
    return function == NO_ID ? "MPI" : name_of(context, function);
}

/* Adds to a wait that mirrors an imbalance, if one rank's work is behind most of it. */
static void name_late_rank(struct rule_context *context, const struct wait_samples *samples,
                           struct finding *wait)
{
    struct choice choice = {.call = wait->function, .late_rank = NO_RANK};
    struct summary all = summarize(samples, choice);
    if (all.late_ranks[0].samples <= all.samples / 2 ||
        all.samples * samples->weight < LEAST_COST / 2 * context->run)
        return;
    choice.late_rank = (int32_t)all.late_ranks[0].key;
    struct summary of_rank = summarize(samples, choice);
    wait->text = phrase(context, "%s They wait most for rank %d, which is then in %s%s.",
                        wait->text, choice.late_rank, name_of_work(context, of_rank.work.key),
                        of_rank.work.samples > of_rank.samples / 2 ? "" : " or other work");
}

/* "rank 2 (26%, from 0.4 to 0.6 s), rank 0 (25%) and rank 1 (25%)" */
static const char *list_late_ranks(const struct trace *trace, const struct wait_samples *samples,
                                   const struct summary *summary)
{
    struct buffer text = {0};
    for (size_t i = 0; i < RANKS_IN_TEXT && summary->late_ranks[i].samples > 0; i++) {
        struct choice choice = {.call = NO_ID, .late_rank = (int32_t)summary->late_ranks[i].key};
        bool is_last = i + 1 == RANKS_IN_TEXT || !(summary->late_ranks[i + 1].samples > 0);
        if (i > 0)
            buffer_add(&text, is_last ? " and " : ", ");
        buffer_format(&text, "rank %d (%.0f%%", choice.late_rank,
                      100 * summary->late_ranks[i].samples / summary->samples);
        struct phase phase;
        if (phase_of(trace, samples, choice, &phase))
            buffer_format(&text, ", %s", phase_in_words(trace, phase));
        buffer_add(&text, ")");
    }
    return keep_text(trace->context, &text);
}

static struct finding *report_pipeline(struct rule_context *context, const struct summary *summary,
                                       double cost)
{
    struct finding *finding = add_finding(context, FINDING_WAIT, summary->call.key, cost);
    set_loss_headline(context, finding, "a pipeline: ranks wait for each other's ",
                      name_of_work(context, summary->work.key), "");
    finding->text =
        phrase(context, "The rank that is waited for takes no longer than usual: it could not "
                        "start before its own input came, so the ranks work one after another.");
    finding->advice = "Pass results on in smaller pieces, so that the next rank starts sooner, or "
                      "keep several items in the pipeline at once.";
    return finding;
}

static struct finding *report_late_ranks(const struct trace *trace,
                                         const struct wait_samples *samples,
                                         const struct summary *summary, double cost)
{
    struct rule_context *context = trace->context;
    struct finding *finding = add_finding(context, FINDING_IMBALANCE, summary->work.key, cost);
    const char *what = "ranks take turns being slow in ";
    finding->advice = "Balance the work within each step, not only over the whole run: divide it "
                      "again as it moves, or synchronise less often.";
    if (summary->late_ranks[0].samples >= LEAST_SHARE_OF_SOLE_RANK * summary->samples) {
        finding->pattern = PATTERN_RANK;
        finding->rank_set = phrase(context, "%d", (int32_t)summary->late_ranks[0].key);
        what = phrase(context, "ranks wait for rank %s in ", finding->rank_set);
        finding->advice = "Share this work among the ranks, or do it while the others compute.";
    }
    set_loss_headline(context, finding, what, name_of_work(context, summary->work.key), "");
    finding->text =
        phrase(context, "They wait most for %s.", list_late_ranks(trace, samples, summary));
    return finding;
}

static void add_ranks_of_causes(const struct findings *findings, struct rank_set *slow)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        struct rank_set set = {0};
        if (findings->list.items[i].rank_set &&
            rank_set_parse(&set, findings->list.items[i].rank_set))
            for (size_t j = 0; j < set.ranges.count; j++)
                rank_set_add(slow, set.ranges.items[j].first, set.ranges.items[j].last);
        rank_set_free(&set);
    }
}

/* An imbalance of max - mean makes the average rank wait for just that long. */
static void report_unexplained_waiting(const struct trace *trace,
                                       const struct wait_samples *samples)
{
    struct rule_context *context = trace->context;
    double explained = cost_of_uneven_work(context, false);
    double cost = context->traced_waiting - explained;
    if (cost < LEAST_UNEXPLAINED_WAITING * context->run)
        return;
    /* Ranks that are slow throughout would hide what the others do, unless no others are late. */
    struct rank_set slow = {0};
    add_ranks_of_causes(context->findings, &slow);
    struct choice choice = {.call = NO_ID, .late_rank = NO_RANK, .left_out = &slow};
    if (summarize(samples, choice).samples * samples->weight < LEAST_COST * context->run)
        choice.left_out = NULL;
    struct summary summary = summarize(samples, choice);

    bool is_pipeline = summary.for_long_bursts <= MOST_LONG_BURSTS_IN_PIPELINE * summary.samples &&
                       summary.for_messages >= LEAST_MESSAGES_IN_PIPELINE * summary.samples &&
                       summary.late_ranks[0].samples < LEAST_SHARE_OF_SOLE_RANK * summary.samples;
    struct finding *finding = is_pipeline ? report_pipeline(context, &summary, cost)
                                          : report_late_ranks(trace, samples, &summary, cost);
    finding->shows_in_timeline = true;
    finding->text = phrase(
        context,
        "%s average rank waits %s, most of all in %s, for ranks that are still in %s%s. That is "
        "not transfer time. %s",
        explained > 0 ? "Beyond what uneven totals explain, the" : "The", cost_of(context, cost),
        name_of_call(context, summary.call.key), name_of_work(context, summary.work.key),
        summary.work.samples > summary.samples / 2 ? "" : " or other work", finding->text);
    struct phase phase;
    if (phase_of(trace, samples, choice, &phase)) {
        set_phase(trace, finding, phase);
        finding->text = phrase(context, "%s %.0f%% of the waiting falls in one phase, %s.",
                               finding->text, 100 * phase.share, phase_in_words(trace, phase));
    }
    rank_set_free(&slow);
}

void find_late_ranks(struct rule_context *context)
{
    const struct analysis_settings *settings = &context->settings;
    struct trace trace;
    if (!(profile_times(context->profile).loaded & TIMES_OF_WAITS) || settings->focus ||
        settings->focus_path || settings->hide || !same_text(context->metric->unit, "s") ||
        !trace_start(&trace, context))
        return;
    struct wait_samples samples;
    sample_waits(&trace, &samples);
    context->has_traced_waiting = true;
    context->traced_waiting = waiting_for_work(&samples);
    for (size_t i = 0; i < context->findings->list.count; i++) {
        struct finding *finding = &context->findings->list.items[i];
        if (finding->kind == FINDING_WAIT && !finding->by_thread && finding->function != NO_ID)
            name_late_rank(context, &samples, finding);
    }
    if (context->is_whole_program && !context->has_failed)
        report_unexplained_waiting(&trace, &samples);
    wait_samples_free(&samples);
    trace_free(&trace);
}
