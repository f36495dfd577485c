/* The figures of a synthetic run, worked out in the plainest way and with none of the analysis. */
#ifndef TESTS_NAIVE_H
#define TESTS_NAIVE_H

#include "prentice/query.h"
#include "writers/synthetic_run.h"

enum { NAIVE_MOST_FRAMES = 64 };

struct naive_settings {
    enum statistic statistic;
    uint32_t ranks, threads; /* a bit for each that is selected */
    bool by_thread;
    const char *focus, *hide; /* a function's name, or null */
};

struct frames {
    const char *names[NAIVE_MOST_FRAMES];
    int count;
};

/* Which paths count towards a figure. `frames` is a function, a call path (outermost first), or a
 * function and then its callers. */
enum rule {
    EVERY_PATH,
    ENDS_IN_FUNCTION,
    ENDS_ON_LINE,
    HOLDS_FUNCTION,
    IS_PATH,
    IS_UNDER_PATH,
    IS_REACHED_THROUGH,
};

struct question {
    enum rule rule;
    struct frames frames;
    int32_t line;
    bool calls;
};

struct answer {
    double value;          /* the lens's statistic over ranks */
    double rank_sum;       /* over the selected ranks */
    double min, mean, max; /* over ranks, or over threads */
};

struct answer naive_answer(const struct synthetic_run *run, const struct naive_settings *settings,
                           struct question question);

#endif
