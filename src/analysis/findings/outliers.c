/* The search has three steps: split the ranks into slow ones and the rest; see whether the slow
 * ones form a pattern; and ask whether noise could have made that split. The last is needed
 * because any values can be split, and among thousands of ranks one is always well above the
 * mean.
 *
 * Example: 64 ranks take 10 s, give or take 0.1 s. If the slowest takes 10.25 s, nothing stands
 * out: the largest of 64 such values is expected at up to 2.9 standard deviations, or 10.29 s.
 * If it takes 13 s, it is cut off as an outlier, and at 1.3 times the others that is a clear
 * step.
 *
 * Thresholds without a derivation are judgements. docs/findings.md lists the tests, and
 * tests/unit/analysis/planted_test.c measures how often they are right. */
#include "analysis/findings/outliers.h"

#include "analysis/findings/patterns.h"

#include <stdlib.h>
#include <string.h>

enum {
    HANDFUL = 4,    /* up to this many ranks give no estimate of the noise */
    MANY = 8,       /* from this many on, quartiles and tails mean something */
    VERY_MANY = 64, /* from this many on, a pattern shows even through misplaced ranks */
    FEWEST_FOR_RAMP = 4,
};

/* Of the slow ranks to the others: a smaller step never counts as one. */
static const double LEAST_RATIO = 1.03;
/* The middle half of a normal distribution is this many standard deviations wide. */
static const double QUARTILE_RANGE = 1.35;
/* Standard deviations by which an outlier exceeds the largest value that noise would give. */
static const double OUTLIER_MARGIN = 2;
/* In units of surprise(): chance passes e^-9 about once in 10,000. */
static const double SAMPLING_MARGIN = 9;

struct contrast contrast_of(const double *values, const bool *group, size_t count)
{
    struct contrast contrast = {0};
    for (size_t i = 0; i < count; i++) {
        contrast.count += group[i];
        *(group[i] ? &contrast.in : &contrast.out) += values[i];
    }
    contrast.in /= fmax((double)contrast.count, 1);
    contrast.out /= fmax((double)(count - contrast.count), 1);
    for (size_t i = 0; i < count; i++)
        contrast.sigma += pow(values[i] - (group[i] ? contrast.in : contrast.out), 2);
    contrast.sigma = sqrt(contrast.sigma / fmax((double)count - 2, 1));
    return contrast;
}

double contrast_strength(const struct contrast *contrast, size_t count)
{
    double in = (double)contrast->count, out = (double)count - in;
    double error = contrast->sigma * sqrt(1 / in + 1 / out), step = contrast->in - contrast->out;
    return error > 0 ? step / error : step * (step != 0 ? (double)INFINITY : 0);
}

double surprise(double samples, double expected)
{
    return (samples > 0 ? samples * log(samples / expected) : 0) - samples + expected;
}

static int compare_doubles(const void *a, const void *b, void *context)
{
    (void)context;
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* How far the largest of n noisy values lies above their middle, in standard deviations. */
static double expected_extreme(size_t n)
{
    return sqrt(2 * log((double)n));
}

/* The cut that leaves the least variance within the two groups. */
static double best_cut(const double *sorted, size_t n)
{
    double all = 0, below = 0, best = -1, cut = sorted[0];
    for (size_t i = 0; i < n; i++)
        all += sorted[i];
    for (size_t i = 1; i < n; i++) {
        below += sorted[i - 1];
        double low = (double)i, high = (double)(n - i);
        double between = low * high * pow((all - below) / high - below / low, 2);
        if (sorted[i] > sorted[i - 1] && between > best) {
            best = between;
            cut = sorted[i - 1];
        }
    }
    return cut;
}

struct tail {
    bool has_outliers;
    bool is_long; /* far above the middle, and much further than the other end is below it */
};

/* Noise reaches about as far below the median as above it, the more exactly the more ranks there
 * are. */
static bool has_long_tail(const double *sorted, size_t n, double median, double sigma)
{
    const double least_length = 0.1; /* of the median */
    const double least_skew = 1.5 + 10 / sqrt((double)n);
    double above = sorted[n - 1] - median, below = fmax(median - sorted[0], sigma);
    return n >= MANY && above > least_length * median && above > least_skew * below;
}

/* A few slow ranks among thousands add little variance, so they are looked for first, as outliers
 * from the middle half. Values above the result are slow. */
static double find_cut(const struct observations *observed, struct tail *tail)
{
    size_t n = observed->count;
    double *sorted = memcpy(xcalloc(n, sizeof *sorted), observed->values, n * sizeof *sorted);
    sort_items(sorted, n, sizeof *sorted, compare_doubles, NULL);
    double median = sorted[(n - 1) / 2],
           sigma = (sorted[n * 3 / 4] - sorted[n / 4]) / QUARTILE_RANGE;
    /* Counts of samples vary at least by their square root. */
    sigma = fmax(sigma, sqrt(fmax(median, observed->weight) * observed->weight));
    double fence =
        fmax(median + (expected_extreme(n) + OUTLIER_MARGIN) * sigma, median * LEAST_RATIO);
    size_t first = n;
    while (first > 0 && sorted[first - 1] > fence)
        first--;
    double cut = best_cut(sorted, n);
    tail->is_long = has_long_tail(sorted, n, median, sigma);
    tail->has_outliers = n >= MANY && first < n;
    if (tail->has_outliers && cut < fence)
        cut = (median + sorted[(first + n) / 2]) / 2;
    free(sorted);
    return cut;
}

struct trend {
    double explained; /* share of the variance that a straight line accounts for */
    double slope, mean, variance;
};

/* Fits a straight line to the values over the rank numbers, by least squares. */
static struct trend trend_of(const struct observations *observed)
{
    double n = (double)observed->count, middle = 0, across = 0, along = 0;
    struct trend trend = {0};
    for (size_t i = 0; i < observed->count; i++) {
        middle += observed->numbers[i] / n;
        trend.mean += observed->values[i] / n;
    }
    for (size_t i = 0; i < observed->count; i++) {
        double x = observed->numbers[i] - middle, y = observed->values[i] - trend.mean;
        along += x * x;
        across += x * y;
        trend.variance += y * y / n;
    }
    trend.slope = across / along;
    trend.explained = trend.variance > 0 ? across * trend.slope / (trend.variance * n) : 0;
    return trend;
}

/* The share of the variance that the step between two groups accounts for. */
static double explained_by(const struct contrast *contrast, const struct trend *trend, size_t count)
{
    double share = (double)contrast->count / (double)count;
    return share * (1 - share) * pow(contrast->in - contrast->out, 2) / trend->variance;
}

/* Counts of samples vary by chance, as a Poisson distribution does: 120 samples against a mean
 * of 100 are only two standard deviations. Either the two groups must differ by more than that,
 * or the ranks as a whole must. */
static bool exceeds_sampling_noise(const struct observations *observed,
                                   const struct outliers *outliers, double mean)
{
    double w = observed->weight, n = (double)observed->count, k = (double)outliers->contrast.count;
    if (!(w > 0))
        return true;
    /* A set that was picked from many must be the more surprising. */
    double choices = outliers->pattern == PATTERN_SCATTERED ? k * (log(n / k) + 1) : 2 * log(n);
    double of_groups = k * surprise(outliers->contrast.in / w, mean / w) +
                       (n - k) * surprise(outliers->contrast.out / w, mean / w);
    double of_each = 0;
    for (size_t i = 0; i < observed->count; i++)
        of_each += surprise(fmax(observed->values[i], 0) / w, mean / w);
    /* Chance gives each rank a surprise of 0.5 on average, and nearly 0.6 where counts are small.
     */
    double by_chance = 0.6 * n + 3 * sqrt(n);
    return of_groups > choices + SAMPLING_MARGIN || of_each > by_chance + SAMPLING_MARGIN;
}

/* How the slow ranks differ from the others. */
struct step {
    double ratio;    /* of their means */
    double gap;      /* in standard deviations within the groups */
    double strength; /* in standard errors; of a ramp, that of its slope */
};

static struct step step_of(const struct outliers *outliers, const struct trend *trend, size_t count)
{
    const struct contrast *contrast = &outliers->contrast;
    struct step step = {
        .ratio = contrast->out > 0 ? contrast->in / contrast->out : (double)INFINITY,
        .gap = (contrast->in - contrast->out) / contrast->sigma,
        .strength = contrast_strength(contrast, count),
    };
    if (outliers->pattern == PATTERN_RAMP) {
        double unexplained = fmax(1 - trend->explained, 1e-12); /* never 0 */
        step.strength = sqrt(((double)count - 2) * trend->explained / unexplained);
    }
    return step;
}

/* A large step needs little other evidence. */
static bool is_clear_step(struct step step, size_t count)
{
    const double least_ratio = 1.2, least_strength = 5.5;
    return step.ratio >= least_ratio && (count <= HANDFUL || step.strength > least_strength);
}

/* Among a few ranks, a smaller step counts only if each group's values are nearly equal. */
static bool is_sharp_step_of_few(struct step step, size_t count)
{
    const double least_ratio = count == 2 ? 1.15 : 1.1, least_strength = 20;
    return step.ratio >= least_ratio && step.strength > least_strength;
}

/* A small step counts if the groups are sharply apart. Noise seldom follows a regular pattern, so
 * there the means need only differ. Groups that were picked by their values always differ, so those
 * need a gap: pure noise, cut at its mean, has one of 2.7. */
static bool is_sharp_step(struct step step, size_t count, enum rank_pattern pattern,
                          struct tail tail)
{
    const double least_regular_strength = 8, least_gap = 4;
    /* The fewer the ranks, the more often chance makes sharp groups: 6 for 16, 0.75 for 1,024. */
    const double margin = 24 / sqrt((double)count);
    if (count < MANY)
        return is_sharp_step_of_few(step, count);
    if (!(step.ratio >= LEAST_RATIO))
        return false;
    if (pattern != PATTERN_SCATTERED && pattern != PATTERN_RANK)
        return step.strength > least_regular_strength + margin;
    if (tail.has_outliers)
        return step.gap > expected_extreme(count) + 1 + margin;
    return step.gap > least_gap + margin;
}

/* Values may form no groups, and still vary too much to call it noise. The spread is the standard
 * deviation over the mean, without what sampling adds, and less a margin for its own error. */
static bool is_wide_spread(const struct observations *observed, const struct trend *trend)
{
    const double most_noise = 0.06, standard_errors = 2.5;
    double spread = sqrt(fmax(trend->variance - trend->mean * observed->weight, 0)) / trend->mean;
    return spread * (1 - standard_errors / sqrt(2 * (double)observed->count)) > most_noise;
}

static bool exceeds_noise(const struct observations *observed, const struct outliers *outliers,
                          const struct trend *trend, struct tail tail)
{
    struct step step = step_of(outliers, trend, observed->count);
    return tail.is_long || is_clear_step(step, observed->count) ||
           is_sharp_step(step, observed->count, outliers->pattern, tail) ||
           is_wide_spread(observed, trend);
}

/* Replaces the slow ranks by a regular set or by the slower half of a ramp, if one fits. */
static void choose_pattern(const struct observations *observed, const struct trend *trend,
                           struct outliers *outliers)
{
    /* Groups that are fewer standard deviations apart overlap, so the cut misplaces more ranks. */
    const double blurred_gap = 5, tolerance = 0.1, blurred_tolerance = 0.3;
    /* A free choice of ranks always fits somewhat, so against a ramp it counts for less. */
    const double scattered_discount = 0.85;
    const double least_explained_by_ramp = 0.6;

    size_t count = observed->count;
    struct contrast *contrast = &outliers->contrast;
    bool blurred =
        count >= VERY_MANY && contrast->in - contrast->out < blurred_gap * contrast->sigma;
    match_pattern(observed, outliers, blurred ? blurred_tolerance : tolerance);
    *contrast = contrast_of(observed->values, outliers->slow, count);
    double by_groups = explained_by(contrast, trend, count);
    if (outliers->pattern == PATTERN_SCATTERED && count >= MANY)
        by_groups *= scattered_discount;
    if (count >= FEWEST_FOR_RAMP && trend->explained > least_explained_by_ramp &&
        trend->explained > by_groups) {
        outliers->pattern = PATTERN_RAMP;
        for (size_t i = 0; i < count; i++)
            outliers->slow[i] = trend->slope > 0 ? i >= count - count / 2 : i < count / 2;
        *contrast = contrast_of(observed->values, outliers->slow, count);
    }
}

struct outliers find_outliers(const struct observations *observed)
{
    size_t count = observed->count;
    struct outliers outliers = {.pattern = PATTERN_SCATTERED, .slow = xcalloc(count, sizeof(bool))};
    struct trend trend = count > 1 ? trend_of(observed) : (struct trend){0};
    if (!(trend.variance > 0 && trend.mean > 0 && isfinite(trend.variance)))
        return outliers;
    struct tail tail;
    double cut = find_cut(observed, &tail);
    for (size_t i = 0; i < count; i++)
        outliers.slow[i] = observed->values[i] > cut;
    outliers.contrast = contrast_of(observed->values, outliers.slow, count);
    if (!outliers.contrast.count || outliers.contrast.count == count)
        return outliers;
    choose_pattern(observed, &trend, &outliers);
    outliers.beyond_sampling_noise = exceeds_sampling_noise(observed, &outliers, trend.mean);
    outliers.significant =
        outliers.beyond_sampling_noise && exceeds_noise(observed, &outliers, &trend, tail);
    return outliers;
}
