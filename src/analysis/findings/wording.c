/* Putting a cause, and the waiting that mirrors it, into a sentence. */
#include "analysis/findings/survey.h"

#include "prentice/rank_set.h"

#include <stdlib.h>
#include <string.h>

enum { RANGES_SHOWN = 4 };

static const char *unit_name(const struct survey *survey)
{
    return survey->by_thread ? "thread" : "rank";
}

static void describe_hosts(struct survey *survey, const struct cause *cause,
                           struct finding *finding)
{
    struct map seen = {0};
    struct buffer hosts = {0};
    for (size_t i = 0; i < survey->program.points.count; i++) {
        const char *host = survey->program.points.items[i].host;
        if (!cause->shape.slow[i] || !host || map_get(&seen, (uintptr_t)host) != NO_ID)
            continue;
        map_put(&seen, (uintptr_t)host, 0);
        buffer_format(&hosts, "%s%s", hosts.length ? "," : "", host);
    }
    finding->host = hosts.length ? keep_text(survey->inquiry, &hosts) : NULL;
    map_free(&seen);
}

static void describe_ranks(struct survey *survey, const struct cause *cause,
                           struct finding *finding, struct buffer *text)
{
    const char *unit = unit_name(survey);
    enum rank_pattern pattern = finding->pattern = cause->shape.pattern;
    struct rank_set set = {0};
    for (size_t i = 0; i < survey->program.points.count; i++)
        if (cause->shape.slow[i])
            rank_set_add(&set, survey->numbers[i], survey->numbers[i]);
    struct buffer list = {0};
    rank_set_format(&set, 0, &list);
    *(survey->by_thread ? &finding->thread_set : &finding->rank_set) =
        keep_text(survey->inquiry, &list);
    if (!survey->by_thread && (pattern == PATTERN_HOST || pattern == PATTERN_RANK))
        describe_hosts(survey, cause, finding);

    bool in_brackets = pattern != PATTERN_RANK && pattern != PATTERN_BLOCK;
    if (pattern == PATTERN_HOST)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): this pattern has hosts */
        buffer_format(text, "%.60s%s", finding->host, strlen(finding->host) > 60 ? "..." : "");
    else if (pattern == PATTERN_STRIDE)
        buffer_format(text, "one %s in every %d", unit, cause->shape.stride);
    else if (in_brackets)
        buffer_format(text, "%zu of %zu %ss", cause->shape.contrast.count,
                      survey->program.points.count, unit);
    if (pattern == PATTERN_STRIDE || pattern == PATTERN_SCATTERED)
        buffer_add(text, " (");
    else
        buffer_format(text, "%s%s%s ", in_brackets ? " (" : "", unit,
                      pattern == PATTERN_RANK ? "" : "s");
    rank_set_format(&set, RANGES_SHOWN, text);
    buffer_add(text, in_brackets ? ")" : "");
    rank_set_free(&set);
}

static void describe_ramp(const struct survey *survey, const struct cause *cause,
                          struct buffer *text)
{
    buffer_format(text, " %s with the %s, between %s and ",
                  cause->shape.slow[0] ? "falls" : "grows", unit_name(survey),
                  format_amount(cause->values[cause->lowest], survey->inquiry->metric->unit).text);
    add_amount(survey->inquiry, cause->values[cause->highest], text);
}

/* Where nearly all are slow, it is the others that stand out. */
static void describe_few_fast(const struct survey *survey, const struct cause *cause,
                              struct buffer *text)
{
    struct rank_set fast = {0};
    for (size_t i = 0; i < survey->program.points.count; i++)
        if (!cause->shape.slow[i])
            rank_set_add(&fast, survey->numbers[i], survey->numbers[i]);
    buffer_format(text, " has only %.0f%% of its usual cost on %s%s ",
                  100 * cause->shape.contrast.out / cause->shape.contrast.in, unit_name(survey),
                  rank_set_size(&fast) == 1 ? "" : "s");
    rank_set_format(&fast, RANGES_SHOWN, text);
    rank_set_free(&fast);
}

static void add_ratio(double ratio, struct buffer *text)
{
    buffer_format(text, "%.*fx", ratio < 1.15 ? 2 : ratio < 10, ratio);
}

static void describe_step(const struct survey *survey, const struct cause *cause, const char *ranks,
                          struct buffer *text)
{
    const struct contrast *contrast = &cause->shape.contrast;
    double ratio = contrast->in / contrast->out,
           peak = cause->values[cause->highest] / contrast->out;
    if (contrast->out <= 0 || ratio >= 100) {
        buffer_format(text, " runs %sonly on %s", contrast->out > 0 ? "almost " : "", ranks);
        return;
    }
    buffer_add(text, " is ");
    add_ratio(ratio, text);
    buffer_format(text, " %s on %s", survey->inquiry->is_time ? "slower" : "higher", ranks);
    /* The saving comes from the slowest, which the group's mean may understate. */
    if (peak - 1 > 1.4 * (ratio - 1)) {
        buffer_add(text, ", and ");
        add_ratio(peak, text);
        buffer_format(text, " on %s %d", unit_name(survey), survey->numbers[cause->highest]);
    }
}

bool report_cause(struct survey *survey, struct cause *cause)
{
    struct inquiry *inquiry = survey->inquiry;
    struct finding *finding = add_finding(inquiry, FINDING_IMBALANCE, cause->function, cause->cost);
    struct buffer text = {0}, ranks = {0};
    cause->order = finding->order;
    if (cause->function == NO_ID)
        buffer_add(&text, survey->by_thread ? "The work" : "The work outside MPI");
    else
        add_name(inquiry, cause->function, &text);
    bool done = add_line(inquiry, finding, true, &text);
    describe_ranks(survey, cause, finding, &ranks);
    if (cause->shape.pattern == PATTERN_RAMP)
        describe_ramp(survey, cause, &text);
    else if (5 * cause->shape.contrast.count > 4 * survey->program.points.count)
        describe_few_fast(survey, cause, &text);
    else
        describe_step(survey, cause, buffer_text(&ranks), &text);
    if (survey->by_thread && inquiry->profile->rank_count > 1)
        buffer_add(&text, " of the average rank");
    buffer_add(&text, ": balancing could save up to ");
    add_cost(inquiry, cause->cost, &text);
    buffer_add(&text, cause->shape.pattern == PATTERN_HOST
                          ? ". A whole host points at the machine rather than the code."
                          : ".");
    finding->text = keep_text(inquiry, &text);
    free(ranks.data);
    return done;
}

void report_wait(struct survey *survey, uint32_t function, const struct cause *cause, double waited,
                 double cost)
{
    struct inquiry *inquiry = survey->inquiry;
    struct finding *finding = add_finding(inquiry, FINDING_WAIT, function, cost);
    struct buffer text = {0};
    finding->cause = cause->order;
    add_name(inquiry, function, &text);
    buffer_format(&text, " is where the other %ss wait for ", unit_name(survey));
    if (cause->function == NO_ID)
        buffer_add(&text, "that work");
    else
        add_name(inquiry, cause->function, &text);
    buffer_add(&text, ", ");
    add_amount(inquiry, waited, &text);
    buffer_add(&text, " longer than the slow ones: the same loss, not another.");
    finding->text = keep_text(inquiry, &text);
}
