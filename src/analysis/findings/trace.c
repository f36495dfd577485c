#include "analysis/findings/trace.h"

#include "analysis/analysis_private.h"
#include "analysis/findings/sentence.h"

#include <stdlib.h>

/* A slice's length is a power of ten, so there are at least a tenth as many. */
enum { MOST_SLICES = 1500 };
/* A phase holds at least this much of a figure, in at most that much of the running time, and the
 * figure grows so many times as fast in it as outside. Anything less clear is better described as
 * the whole run. The length is generous because a slow phase stretches itself. */
static const double LEAST_SHARE_IN_PHASE = 0.75;
static const double LONGEST_PHASE = 0.75;
static const double LEAST_RATE_RATIO = 4;

static struct charge *charges_by_recorded_node(const struct rule_context *context)
{
    const struct analysis *analysis = context->analysis;
    const struct calltree *tree = context->breakdown.tree;
    struct charge *of_tree = charges_of_tree(&context->breakdown.charging, analysis->by_function);
    struct charge *charges = xcalloc(context->profile->nodes.count, sizeof *charges);
    for (size_t i = 0; i < context->profile->nodes.count; i++)
        charges[i] = (struct charge){.activity = ACTIVITY_OTHER, .function = NO_ID, .owner = NO_ID};
    for (uint32_t node = 0; node < tree->count; node++)
        for (uint32_t i = tree->nodes[node].first_member; i < tree->nodes[node + 1].first_member;
             i++)
            if (analysis->paths->use[tree->members[i]] & USE_SELF)
                charges[tree->members[i]] = of_tree[node];
    free(of_tree);
    return charges;
}

static enum metric_timing timing_of(const struct rule_context *context)
{
    return profile_metric_timing(context->profile, analysis_info_of(context->analysis)->metric_id);
}

bool trace_start(struct trace *trace, struct rule_context *context)
{
    struct times_info times = profile_times(context->profile);
    if (!(times.loaded & TIMES_OF_PATHS) || !context->is_time || !context->breakdown.tree ||
        context->breakdown.ranks.entries.count < 2 ||
        (timing_of(context) != TIMING_INTERVALS && timing_of(context) != TIMING_SAMPLES))
        return false;
    struct time_span span =
        time_span_clip(settings_span(&context->settings), (struct time_span){0, times.end});
    if (span.to <= span.from)
        return false;
    nanoseconds length = 1;
    while ((span.to - span.from) / length > MOST_SLICES)
        length *= 10;
    nanoseconds origin = span.from - span.from % length;
    *trace = (struct trace){.context = context,
                            .span = span,
                            .origin = origin,
                            .slice_length = length,
                            .slice_count = (size_t)((span.to - 1 - origin) / length) + 1,
                            .charges = charges_by_recorded_node(context),
                            .error = context->analysis->watch.error};
    return true;
}

void trace_free(struct trace *trace)
{
    free(trace->charges);
}

static int compare_rank_to_entry(const void *rank, const void *entry)
{
    int32_t x = *(const int32_t *)rank, y = ((const struct rank_value *)entry)->rank;
    return (x > y) - (x < y);
}

uint32_t selected_rank_of(const struct trace *trace, uint32_t location)
{
    const struct rule_context *context = trace->context;
    const struct profile *profile = context->profile;
    if (context->analysis->rank_selection.ranks.of_location[location] == NO_ID)
        return NO_ID;
    const struct rank_value *ranks = context->breakdown.ranks.entries.items;
    const struct rank_value *found =
        bsearch(&profile->ranks.items[profile->locations.items[location].rank].number, ranks,
                context->breakdown.ranks.entries.count, sizeof *ranks, compare_rank_to_entry);
    return found ? (uint32_t)(found - ranks) : NO_ID;
}

struct charge charge_of_record(const struct trace *trace, uint32_t node)
{
    if (node == NO_ID)
        return (struct charge){.activity = ACTIVITY_WORK, .function = NO_ID, .owner = NO_ID};
    return trace->charges[node];
}

void visit_stretches(struct trace *trace, uint32_t location,
                     void (*visit)(void *context, const struct stretch *stretch), void *context)
{
    struct rule_context *rules = trace->context;
    rules->has_failed |= !progress_continue(rules->analysis->watch.progress, trace->error);
    if (rules->has_failed)
        return;
    uint32_t metric = analysis_info_of(rules->analysis)->metric_id;
    bool is_sampled = timing_of(rules) == TIMING_SAMPLES;
    struct time_cursor *cursor = time_cursor_open(rules->profile, location, trace->span.from);
    struct time_record record, place = {.time = NO_TIME};
    struct error error = {0};
    while (place.time < trace->span.to && time_cursor_next(cursor, &record, &error)) {
        if (is_sampled != (record.event == TIME_SAMPLE) || (is_sampled && record.metric != metric))
            continue;
        struct stretch stretch = {.span = {place.time, record.time}, .node = place.node};
        if (is_sampled)
            stretch = (struct stretch){{record.time, record.time + 1}, record.node, record.value};
        bool is_recorded = stretch.span.from != NO_TIME;
        stretch.span = time_span_clip(stretch.span, trace->span);
        if (is_recorded && stretch.span.from < stretch.span.to) {
            if (!is_sampled)
                stretch.weight = (double)(stretch.span.to - stretch.span.from);
            visit(context, &stretch);
        }
        place = record;
    }
    time_cursor_close(cursor);
    if (error.kind != ERROR_NONE) {
        *trace->error = error;
        rules->has_failed = true;
    }
}

static struct time_span span_of_slices(const struct trace *trace, size_t first, size_t end)
{
    return (struct time_span){trace->origin + (nanoseconds)first * trace->slice_length,
                              trace->origin + (nanoseconds)end * trace->slice_length};
}

void add_to_slices(const struct trace *trace, double *slices, struct time_span span, double weight)
{
    double density = weight / (double)(span.to - span.from);
    for (size_t i = (size_t)((span.from - trace->origin) / trace->slice_length);
         i < trace->slice_count; i++) {
        struct time_span slice = span_of_slices(trace, i, i + 1);
        slices[i] += density * (double)time_span_overlap(slice, span.from, span.to);
        if (slice.to >= span.to)
            break;
    }
}

static double sum_of(const double *values, size_t first, size_t end)
{
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += values[i];
    return sum;
}

/* The least-squares fit of a figure that is constant in one range of slices and 0 outside it is the
 * range with the highest sum^2 / length. Example: for 0 1 5 4 5 0, the range 5 4 5 scores 196 / 3 =
 * 65, and 1 5 4 5 only 225 / 4 = 56. */
bool find_phase(const struct trace *trace, const double *figure, const double *running,
                struct phase *phase)
{
    size_t count = trace->slice_count, best_first = 0, best_end = 0;
    double best_score = 0, all = sum_of(figure, 0, count);
    for (size_t first = 0; first < count; first++) {
        double sum = 0;
        for (size_t end = first + 1; figure[first] > 0 && end <= count; end++) {
            sum += figure[end - 1];
            if (sum > 0 && sum * sum > best_score * (double)(end - first)) {
                best_score = sum * sum / (double)(end - first);
                best_first = first;
                best_end = end;
            }
        }
    }
    if (!(all > 0))
        return false;
    phase->span = time_span_clip(span_of_slices(trace, best_first, best_end),
                                 settings_span(&trace->context->settings));
    phase->share = sum_of(figure, best_first, best_end) / all;
    double length = sum_of(running, best_first, best_end) / sum_of(running, 0, count);
    return phase->share >= LEAST_SHARE_IN_PHASE && length <= LONGEST_PHASE &&
           phase->share * (1 - length) >= LEAST_RATE_RATIO * (1 - phase->share) * length;
}

const char *phase_in_words(const struct trace *trace, struct phase phase)
{
    return phrase(trace->context, "from %.9g to %.9g s", to_seconds(phase.span.from),
                  to_seconds(phase.span.to));
}

void set_phase(const struct trace *trace, struct finding *finding, struct phase phase)
{
    finding->start = to_seconds(phase.span.from);
    finding->end = to_seconds(phase.span.to);
    const char *longer =
        phrase(trace->context, "%s, %s", finding->headline, phase_in_words(trace, phase));
    if (same_text(one_line(trace->context, longer, "", ""), longer))
        finding->headline = longer;
}
