/* Whether some ranks (or threads) stand out from the rest by more than noise, and which. */
#ifndef ANALYSIS_FINDINGS_OUTLIERS_H
#define ANALYSIS_FINDINGS_OUTLIERS_H

#include "prentice/findings.h"

struct observations {
    const struct rank_value *entries; /* for their hosts */
    const int32_t *numbers;           /* of the ranks or threads, ascending */
    const double *values;
    size_t count;
    double weight; /* of one sample, if the values come from sampling; else 0 */
};

/* Two groups of values. */
struct contrast {
    size_t count;   /* of the first group */
    double in, out; /* the groups' means */
    double sigma;   /* the standard deviation within them */
};

struct outliers {
    bool significant;           /* they stand out by more than any noise */
    bool beyond_sampling_noise; /* at least by more than the chance in counting samples */
    enum rank_pattern pattern;
    int32_t stride;
    bool *slow; /* allocated, by value */
    struct contrast contrast;
};

struct outliers find_outliers(const struct observations *observed);
struct contrast contrast_of(const double *values, const bool *group, size_t count);
/* The difference of the means, in standard errors. */
double contrast_strength(const struct contrast *contrast, size_t count);
/* The log-likelihood ratio by which a count of samples departs from its expectation. */
double surprise(double samples, double expected);

#endif
