#include "analysis/findings/wording.h"

#include "analysis/findings/sentence.h"
#include "prentice/rank_set.h"

#include <stdlib.h>
#include <string.h>

enum { RANGES_SHOWN = 4 };

static const char *participant_word(const struct imbalance_search *search)
{
    return search->by_thread ? "thread" : "rank";
}

static void describe_hosts(struct imbalance_search *search, const struct cause *cause,
                           struct finding *finding)
{
    struct map seen = {0};
    struct buffer hosts = {0};
    for (size_t i = 0; i < search->program.entries.count; i++) {
        const char *host = search->program.entries.items[i].host;
        if (!cause->outliers.slow[i] || !host || map_get(&seen, (uintptr_t)host) != NO_ID)
            continue;
        map_put(&seen, (uintptr_t)host, 0);
        buffer_format(&hosts, "%s%s", hosts.length ? "," : "", host);
    }
    finding->host = hosts.length ? keep_text(search->context, &hosts) : NULL;
    map_free(&seen);
}

static void describe_ranks(struct imbalance_search *search, const struct cause *cause,
                           struct finding *finding, struct buffer *text)
{
    const char *participant = participant_word(search);
    enum rank_pattern pattern = finding->pattern = cause->outliers.pattern;
    struct rank_set set = {0};
    for (size_t i = 0; i < search->program.entries.count; i++)
        if (cause->outliers.slow[i])
            rank_set_add(&set, search->numbers[i], search->numbers[i]);
    struct buffer list = {0};
    rank_set_format(&set, 0, &list);
    *(search->by_thread ? &finding->thread_set : &finding->rank_set) =
        keep_text(search->context, &list);
    if (!search->by_thread && (pattern == PATTERN_HOST || pattern == PATTERN_RANK))
        describe_hosts(search, cause, finding);

    bool in_brackets = pattern != PATTERN_RANK && pattern != PATTERN_BLOCK;
    if (pattern == PATTERN_HOST)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): this pattern has hosts */
        buffer_format(text, "%.60s%s", finding->host, strlen(finding->host) > 60 ? "..." : "");
    else if (pattern == PATTERN_STRIDE)
        buffer_format(text, "one %s in every %d", participant, cause->outliers.stride);
    else if (in_brackets)
        buffer_format(text, "%zu of %zu %ss", cause->outliers.contrast.count,
                      search->program.entries.count, participant);
    if (pattern == PATTERN_STRIDE || pattern == PATTERN_SCATTERED)
        buffer_add(text, " (");
    else
        buffer_format(text, "%s%s%s ", in_brackets ? " (" : "", participant,
                      pattern == PATTERN_RANK ? "" : "s");
    rank_set_format(&set, RANGES_SHOWN, text);
    buffer_add(text, in_brackets ? ")" : "");
    rank_set_free(&set);
}

static void describe_ramp(const struct imbalance_search *search, const struct cause *cause,
                          struct buffer *text)
{
    buffer_format(text, " %s with the %s, between %s and ",
                  cause->outliers.slow[0] ? "falls" : "grows", participant_word(search),
                  format_amount(cause->values[cause->lowest], search->context->metric->unit).text);
    add_amount(search->context, cause->values[cause->highest], text);
}

/* Where nearly all are slow, it is the others that stand out. */
static void describe_few_fast(const struct imbalance_search *search, const struct cause *cause,
                              struct buffer *text)
{
    struct rank_set fast = {0};
    for (size_t i = 0; i < search->program.entries.count; i++)
        if (!cause->outliers.slow[i])
            rank_set_add(&fast, search->numbers[i], search->numbers[i]);
    buffer_format(text, " has only %.0f%% of its usual cost on %s%s ",
                  100 * cause->outliers.contrast.out / cause->outliers.contrast.in,
                  participant_word(search), rank_set_size(&fast) == 1 ? "" : "s");
    rank_set_format(&fast, RANGES_SHOWN, text);
    rank_set_free(&fast);
}

static void add_ratio(double ratio, struct buffer *text)
{
    buffer_format(text, "%.*fx", ratio < 1.15 ? 2 : ratio < 10, ratio);
}

static void describe_step(const struct imbalance_search *search, const struct cause *cause,
                          const char *ranks, struct buffer *text)
{
    const struct contrast *contrast = &cause->outliers.contrast;
    double ratio = contrast->in / contrast->out,
           peak = cause->values[cause->highest] / contrast->out;
    if (contrast->out <= 0 || ratio >= 100) {
        buffer_format(text, " runs %sonly on %s", contrast->out > 0 ? "almost " : "", ranks);
        return;
    }
    buffer_add(text, " is ");
    add_ratio(ratio, text);
    buffer_format(text, " %s on %s", search->context->is_time ? "slower" : "higher", ranks);
    /* The saving comes from the slowest, which the group's mean may understate. */
    if (peak - 1 > 1.4 * (ratio - 1)) {
        buffer_add(text, ", and ");
        add_ratio(peak, text);
        buffer_format(text, " on %s %d", participant_word(search), search->numbers[cause->highest]);
    }
}

bool report_cause(struct imbalance_search *search, struct cause *cause)
{
    struct rule_context *context = search->context;
    struct finding *finding = add_finding(context, FINDING_IMBALANCE, cause->function, cause->cost);
    struct buffer text = {0}, ranks = {0};
    cause->order = finding->order;
    if (cause->function == NO_ID)
        buffer_add(&text, search->by_thread ? "The work" : "The work outside MPI");
    else
        add_name(context, cause->function, &text);
    bool done = add_line(context, finding, true, &text);
    describe_ranks(search, cause, finding, &ranks);
    if (cause->outliers.pattern == PATTERN_RAMP)
        describe_ramp(search, cause, &text);
    else if (5 * cause->outliers.contrast.count > 4 * search->program.entries.count)
        describe_few_fast(search, cause, &text);
    else
        describe_step(search, cause, buffer_text(&ranks), &text);
    if (search->by_thread && context->profile->rank_count > 1)
        buffer_add(&text, " of the average rank");
    finish_with_saving(context, finding,
                       cause->outliers.pattern == PATTERN_HOST
                           ? ". A whole host points at the machine rather than the code."
                           : ".",
                       &text);
    free(ranks.data);
    return done;
}

void report_wait(struct imbalance_search *search, uint32_t function, const struct cause *cause,
                 double waited, double cost)
{
    struct rule_context *context = search->context;
    struct finding *finding = add_finding(context, FINDING_WAIT, function, cost);
    struct buffer text = {0};
    finding->cause = cause->order;
    add_name(context, function, &text);
    buffer_format(&text, " is where the other %ss wait for ", participant_word(search));
    if (cause->function == NO_ID)
        buffer_add(&text, "that work");
    else
        add_name(context, cause->function, &text);
    buffer_add(&text, ", ");
    add_amount(context, waited, &text);
    buffer_add(&text, " longer than the slow ones: the same loss, not another.");
    finding->text = keep_text(context, &text);
}
