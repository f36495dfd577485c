/* Imbalance from values per rank, and the waiting that mirrors it. */
#include "analysis/findings/inquiry.h"
#include "analysis/findings/shape.h"

#include "prentice/rank_set.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CANDIDATES = 24, MOST_CAUSES = 5, MOST_WAITS = 8, RANGES_SHOWN = 4 };

/* Differences below this come from the operating system. */
static const double LEAST_SECONDS = 1e-3;

struct cause {
    uint32_t function; /* NO_ID for all the work together */
    struct shape shape;
    double cost, low, high;
    uint32_t order; /* of its finding */
};

struct survey {
    struct inquiry *inquiry;
    struct series program;
    bool by_thread;
    int32_t *numbers;
    double *work; /* of each rank, without waiting; null if unknown */
    VEC(struct cause) causes;
};

struct candidate {
    uint32_t function;
    double size;
};

struct candidates {
    VEC(struct candidate) list;
};

static int compare_candidates(const void *a, const void *b, void *context)
{
    (void)context;
    const struct candidate *x = a, *y = b;
    return x->size != y->size ? (x->size < y->size) - (x->size > y->size)
                              : (x->function > y->function) - (x->function < y->function);
}

static bool may_wait(const struct survey *survey, uint32_t id)
{
    const struct function *function = &survey->inquiry->profile->functions.items[id];
    return (function->is_mpi && !strcasestr(function->name, "MPI_Init")) || is_idling(function);
}

/* Work that is high somewhere, or waiting that is low somewhere. */
static struct candidates list_candidates(const struct survey *survey, bool waits, size_t most)
{
    const struct inquiry *inquiry = survey->inquiry;
    struct candidates found = {0};
    for (size_t i = 0; i < inquiry->flat->entries.count; i++) {
        const struct flat_entry *entry = &inquiry->flat->entries.items[i];
        double size = waits ? entry->cost.max - entry->cost.imb - entry->cost.min : entry->cost.imb;
        if (entry->cost.strip.count && size >= (waits ? 0.5 : 1) * LEAST_COST * inquiry->run &&
            (waits ? may_wait(survey, entry->function) : does_work(inquiry, entry->function)))
            vec_push(&found.list, (struct candidate){entry->function, size});
    }
    sort_items(found.list.items, found.list.count, sizeof(struct candidate), compare_candidates,
               NULL);
    found.list.count = found.list.count < most ? found.list.count : most;
    return found;
}

/* The function's allocated self on each of the survey's points; null if it lacks some. Where the
 * whole program has no points, the first function's are taken. */
static bool values_of(struct survey *survey, uint32_t function, double **values)
{
    struct series series = {0};
    struct target target = {.kind = TARGET_FUNCTION, .function = function, .self_only = true};
    bool done = analysis_series(survey->inquiry->analysis, &target, &series);
    for (size_t i = 0, listed = survey->program.points.count; !listed && i < series.points.count;
         i++)
        vec_push(&survey->program.points, series.points.items[i]);
    bool whole = done && series.points.count == survey->program.points.count;
    *values = xcalloc(series.points.count, sizeof **values);
    for (size_t i = 0; whole && i < series.points.count; i++)
        whole = known((*values)[i] = series.points.items[i].self);
    if (!whole) {
        free(*values);
        *values = NULL;
    }
    free(series.points.items);
    return done;
}

static bool measure_work(struct survey *survey)
{
    struct inquiry *inquiry = survey->inquiry;
    if (!analysis_series(inquiry->analysis, &(struct target){.self_only = true}, &survey->program))
        return false;
    size_t count = survey->program.points.count;
    bool whole = count > 1 && !inquiry->metric->groups_overlap;
    survey->work = xcalloc(count, sizeof *survey->work);
    for (size_t i = 0; i < count; i++) {
        const struct point *point = &survey->program.points.items[i];
        /* Without a figure for MPI, a stated run time would include the waiting. */
        survey->work[i] = known(point->mpi) ? point->total - point->mpi : point->self;
        whole = whole && known(survey->work[i]);
        inquiry->run = fmax(survey->by_thread && !i ? 0 : inquiry->run, point->total);
    }
    bool done = true;
    for (size_t i = 0; done && whole && i < inquiry->flat->entries.count; i++) {
        const struct flat_entry *entry = &inquiry->flat->entries.items[i];
        double *idle = NULL;
        if (entry->cost.max > LEAST_COST * inquiry->run / 10 &&
            is_idling(&inquiry->profile->functions.items[entry->function]))
            done = values_of(survey, entry->function, &idle);
        for (size_t unit = 0; idle && unit < count; unit++)
            survey->work[unit] -= idle[unit];
        free(idle);
    }
    if (!whole) {
        free(survey->work);
        survey->work = NULL;
    }
    return done;
}

/* The share of a function's excess that the slow ranks do not make up for elsewhere. */
static double share_not_cancelled(const struct survey *survey, const struct shape *shape)
{
    size_t count = survey->program.points.count;
    if (!survey->work)
        return 1;
    struct contrast work = contrast_of(survey->work, shape->slow, count);
    double share = (work.in - work.out) / (shape->contrast.in - shape->contrast.out);
    double error = share / contrast_strength(&work, count);
    if (share >= 0.75 || (share >= 0.4 && share + 2 * error >= 1))
        return 1;
    return share >= 0.25 && share > 3 * error ? share : 0;
}

static void consider(struct survey *survey, uint32_t function, const double *values)
{
    const struct inquiry *inquiry = survey->inquiry;
    size_t count = survey->program.points.count;
    if (!survey->numbers) {
        survey->numbers = xcalloc(count, sizeof *survey->numbers);
        for (size_t i = 0; i < count; i++)
            survey->numbers[i] = survey->by_thread ? survey->program.points.items[i].thread
                                                   : survey->program.points.items[i].rank;
    }
    struct sample sample = {survey->program.points.items, survey->numbers, values, count,
                            sample_weight(inquiry->metric)};
    struct cause cause = {function, shape_of(&sample), 0, UNKNOWN, UNKNOWN, NO_ID};
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += values[i];
        cause.low = fmin(cause.low, values[i]);
        cause.high = fmax(cause.high, values[i]);
    }
    /* Outside OpenMP, threads often have different jobs: only shared work can be out of balance. */
    bool shared = !survey->by_thread || inquiry->has_openmp || (function != NO_ID && cause.low > 0);
    if (cause.shape.significant && shared)
        cause.cost =
            (cause.high - mean / (double)count) * share_not_cancelled(survey, &cause.shape);
    if (cause.cost >= LEAST_COST * inquiry->run &&
        cause.cost > (same_text(inquiry->metric->unit, "s") ? LEAST_SECONDS : 0))
        vec_push(&survey->causes, cause);
    else
        free(cause.shape.slow);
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
    const char *unit = survey->by_thread ? "thread" : "rank";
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

static bool report_cause(struct survey *survey, struct cause *cause)
{
    struct inquiry *inquiry = survey->inquiry;
    const struct contrast *contrast = &cause->shape.contrast;
    struct finding *finding = add_finding(inquiry, FINDING_IMBALANCE, cause->function, cause->cost);
    struct buffer text = {0}, ranks = {0};
    cause->order = finding->order;
    if (cause->function == NO_ID)
        buffer_add(&text, survey->by_thread ? "The work" : "The work outside MPI");
    else
        add_name(inquiry, cause->function, &text);
    bool done = add_line(inquiry, finding, true, &text);
    describe_ranks(survey, cause, finding, &ranks);
    double ratio = contrast->in / contrast->out;
    if (cause->shape.pattern == PATTERN_RAMP) {
        buffer_format(&text, " %s with the %s, between %s and ",
                      cause->shape.slow[0] ? "falls" : "grows",
                      survey->by_thread ? "thread" : "rank",
                      format_amount(cause->low, inquiry->metric->unit).text);
        add_amount(inquiry, cause->high, &text);
    } else if (contrast->out <= 0 || ratio >= 100) {
        buffer_format(&text, " runs %sonly on %s", contrast->out > 0 ? "almost " : "", ranks.data);
    } else {
        buffer_format(&text, " is %.*fx %s on %s", ratio < 1.15 ? 2 : ratio < 10, ratio,
                      inquiry->is_time ? "slower" : "higher", ranks.data);
    }
    buffer_add(&text, ": balancing could save up to ");
    add_cost(inquiry, cause->cost, &text);
    buffer_add(&text, cause->shape.pattern == PATTERN_HOST
                          ? ". A whole host points at the machine rather than the code."
                          : ".");
    finding->text = keep_text(inquiry, &text);
    free(ranks.data);
    return done;
}

/* The cause whose slow ranks wait least, most clearly; the costliest among equals. */
static const struct cause *mirrored_cause(const struct survey *survey, const double *values)
{
    size_t count = survey->program.points.count;
    const struct cause *best = NULL;
    double clearest = 0;
    for (size_t i = 0; i < survey->causes.count; i++) {
        const struct cause *cause = &survey->causes.items[i];
        struct contrast wait = contrast_of(values, cause->shape.slow, count);
        double share =
            (wait.out - wait.in) / (cause->shape.contrast.in - cause->shape.contrast.out);
        double clarity = -contrast_strength(&wait, count);
        if (clarity > (share > 0.5 ? 0 : share > 0.2 ? 1 : 4) && clarity > 1.5 * clearest) {
            best = cause;
            clearest = clarity;
        }
    }
    return best;
}

static void report_wait(struct survey *survey, uint32_t function, const double *values)
{
    struct inquiry *inquiry = survey->inquiry;
    const struct cause *cause = mirrored_cause(survey, values);
    if (!cause)
        return;
    size_t count = survey->program.points.count;
    struct contrast wait = contrast_of(values, cause->shape.slow, count);
    double waited = wait.out - wait.in, others = (double)(count - wait.count);
    double cost = fmin(waited * others / (double)count, cause->cost);
    if (cost < LEAST_COST * inquiry->run / 2)
        return;
    struct finding *finding = add_finding(inquiry, FINDING_WAIT, function, cost);
    struct buffer text = {0};
    finding->cause = cause->order;
    add_name(inquiry, function, &text);
    buffer_format(&text, " is where the other %ss wait for ",
                  survey->by_thread ? "thread" : "rank");
    if (cause->function == NO_ID)
        buffer_add(&text, "that work");
    else
        add_name(inquiry, cause->function, &text);
    buffer_add(&text, ", ");
    add_amount(inquiry, waited, &text);
    buffer_add(&text, " longer than the slow ones: the same loss, not another.");
    finding->text = keep_text(inquiry, &text);
}

static int compare_causes(const void *a, const void *b, void *context)
{
    (void)context;
    const struct cause *x = a, *y = b;
    return compare_candidates(&(struct candidate){x->function, x->cost},
                              &(struct candidate){y->function, y->cost}, NULL);
}

static bool visit(struct survey *survey, bool waits,
                  void (*look)(struct survey *survey, uint32_t function, const double *values))
{
    struct candidates candidates =
        list_candidates(survey, waits, waits ? MOST_WAITS : MOST_CANDIDATES);
    bool done = true;
    for (size_t i = 0; done && i < candidates.list.count; i++) {
        double *values;
        done = values_of(survey, candidates.list.items[i].function, &values);
        if (values)
            look(survey, candidates.list.items[i].function, values);
        free(values);
    }
    free(candidates.list.items);
    return done;
}

bool find_imbalance(struct inquiry *inquiry)
{
    struct survey survey = {.inquiry = inquiry, .by_thread = inquiry->lens.by == BY_THREAD};
    bool done = measure_work(&survey) && visit(&survey, false, consider);
    if (done && !survey.causes.count && survey.work)
        consider(&survey, NO_ID, survey.work);
    sort_items(survey.causes.items, survey.causes.count, sizeof(struct cause), compare_causes,
               NULL);
    while (survey.causes.count > MOST_CAUSES)
        free(survey.causes.items[--survey.causes.count].shape.slow);
    for (size_t i = 0; done && i < survey.causes.count; i++)
        done = report_cause(&survey, &survey.causes.items[i]);
    done = done && (!survey.causes.count || visit(&survey, true, report_wait));
    for (size_t i = 0; i < survey.causes.count; i++)
        free(survey.causes.items[i].shape.slow);
    free(survey.causes.items);
    free(survey.program.points.items);
    free(survey.numbers);
    free(survey.work);
    return done;
}
