#include "analysis/findings/outliers.h"

#include <stdlib.h>
#include <string.h>

static const double CLEAR_RATIO = 1.2;  /* slow to other ranks: enough with little other evidence */
static const double LEAST_RATIO = 1.03; /* enough only where the groups are sharply apart */
static const double WIDE_SPREAD = 0.06; /* standard deviation over mean: too much to call noise */
static const double LONG_TAIL = 0.1;    /* of the median, up to the slowest rank */
static const double SAMPLING_MARGIN = 9; /* chance passes this about once in 10,000 */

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

/* A few slow ranks among thousands add little variance, so they are looked for first, as outliers
 * from the middle half. Values above the result are slow. */
static double find_cut(const struct observations *observed, struct tail *tail)
{
    size_t n = observed->count;
    double *sorted = memcpy(xcalloc(n, sizeof *sorted), observed->values, n * sizeof *sorted);
    sort_items(sorted, n, sizeof *sorted, compare_doubles, NULL);
    double median = sorted[(n - 1) / 2], sigma = (sorted[n * 3 / 4] - sorted[n / 4]) / 1.35;
    sigma = fmax(sigma, sqrt(fmax(median, observed->weight) * observed->weight));
    double fence = fmax(median + (expected_extreme(n) + 2) * sigma, median * LEAST_RATIO);
    size_t first = n;
    while (first > 0 && sorted[first - 1] > fence)
        first--;
    double cut = best_cut(sorted, n);
    double above = sorted[n - 1] - median, below = fmax(median - sorted[0], sigma);
    tail->is_long =
        n >= 8 && above > LONG_TAIL * median && above > (1.5 + 10 / sqrt((double)n)) * below;
    tail->has_outliers = n >= 8 && first < n;
    if (tail->has_outliers && cut < fence)
        cut = (median + sorted[(first + n) / 2]) / 2;
    free(sorted);
    return cut;
}

struct trend {
    double explained; /* share of the variance that a straight line accounts for */
    double slope, mean, variance;
};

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

static double explained_by(const struct contrast *contrast, const struct trend *trend, size_t count)
{
    double share = (double)contrast->count / (double)count;
    return share * (1 - share) * pow(contrast->in - contrast->out, 2) / trend->variance;
}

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
    return of_groups > choices + SAMPLING_MARGIN ||
           of_each > 0.6 * n + 3 * sqrt(n) + SAMPLING_MARGIN;
}

/* Every bar rises for small n, where chance alone makes sharp groups. */
static bool exceeds_noise(const struct observations *observed, const struct outliers *outliers,
                          const struct trend *trend, struct tail tail)
{
    size_t count = observed->count;
    double n = (double)count, few = 24 / sqrt(n);
    const struct contrast *contrast = &outliers->contrast;
    double ratio = contrast->out > 0 ? contrast->in / contrast->out : (double)INFINITY;
    double gap = (contrast->in - contrast->out) / contrast->sigma;
    double strength = outliers->pattern == PATTERN_RAMP
                          ? sqrt((n - 2) * trend->explained / fmax(1 - trend->explained, 1e-12))
                          : contrast_strength(contrast, count);
    bool regular = outliers->pattern != PATTERN_SCATTERED && outliers->pattern != PATTERN_RANK;
    bool sharp = regular             ? strength > 8 + few
                 : tail.has_outliers ? gap > expected_extreme(count) + 1 + few
                                     : gap > 4 + few;
    double spread = sqrt(fmax(trend->variance - trend->mean * observed->weight, 0)) / trend->mean;
    return tail.is_long || (ratio >= CLEAR_RATIO && (count <= 4 || strength > 5.5)) ||
           (count >= 8 ? ratio >= LEAST_RATIO && sharp
                       : ratio >= (count == 2 ? 1.15 : 1.1) && strength > 20) ||
           spread * (1 - 2.5 / sqrt(2 * n)) > WIDE_SPREAD;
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

    bool blurred =
        count >= 64 && outliers.contrast.in - outliers.contrast.out < 5 * outliers.contrast.sigma;
    double by_groups = explained_by(&outliers.contrast, &trend, count);
    match_pattern(observed, &outliers, blurred ? 0.3 : 0.1);
    outliers.contrast = contrast_of(observed->values, outliers.slow, count);
    if (outliers.pattern != PATTERN_SCATTERED)
        by_groups = explained_by(&outliers.contrast, &trend, count);
    else if (count >= 8)
        by_groups *= 0.85; /* a free choice of ranks always fits somewhat */
    if (count >= 4 && trend.explained > 0.6 && trend.explained > by_groups) {
        outliers.pattern = PATTERN_RAMP;
        for (size_t i = 0; i < count; i++)
            outliers.slow[i] = trend.slope > 0 ? i >= count - count / 2 : i < count / 2;
        outliers.contrast = contrast_of(observed->values, outliers.slow, count);
    }
    outliers.significant = exceeds_noise(observed, &outliers, &trend, tail) &&
                           exceeds_sampling_noise(observed, &outliers, trend.mean);
    return outliers;
}
