/* What all rows of the benchmark share: their form, and printing their figures. */
#ifndef TESTS_BENCH_ROWS_H
#define TESTS_BENCH_ROWS_H

#include "bench/inputs.h"
#include "bench/timing.h"

enum { QUICK_ROUNDS = 20, ROUNDS = 5, SLOW_ROUNDS = 3, MOST_INPUTS = 8 };

#define ANSWER "answer.csv"
#define OTHER_ANSWER "other-answer.csv"

struct bench_row {
    const char *name;
    bool (*measure)(const char *prentice, const struct bench_row *row,
                    const struct bench_input *input);
    const char *inputs[MOST_INPUTS]; /* each is measured by itself; none if the row makes its own */
    const struct rival *rival;
    const char *smaller; /* the input that it is compared with */
    double time_bound;   /* 0: none */
    double memory_bound; /* MiB, or a ratio for growth; 0: the rival's */
};

/* Each returns whether the figure is within its bound, or the check holds. */
bool print_figure(const char *what, double figure, const char *unit, double bound);
bool print_least(const char *what, double figure, const char *unit, double least);
bool print_ratio(const struct timing timings[2], const char *against, double bound);
bool print_check(const char *what, bool holds);
/* Writes the figures printed since the last call to figures.md, as a line of the table in
 * docs/performance.md. */
void record_figures(const char *row, const char *input);

struct command export_of(const char *prentice, const struct bench_input *input, const char *view,
                         const char *output);
/* For run_apart(), with a struct bench_input. The second checks the flat profile in ANSWER. */
bool provide(const void *input);
bool has_right_means(const void *input);

#endif
