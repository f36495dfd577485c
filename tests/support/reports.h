/* Shortcuts for the tests of readers. */
#ifndef TESTS_REPORTS_H
#define TESTS_REPORTS_H

#include "support/harness.h"

enum { WHOLE_RUN = -1 };

/* The value in an export of `counters` for a rank, or for WHOLE_RUN. Asserts that there is one. */
double counter_of(const cJSON *export, const char *counter, int rank);
/* A scratch copy of a fixture that ends just before `mark`. */
const char *fixture_cut_before(const char *name, const char *mark);

#define counters_in(...) export_json("--view", "counters", __VA_ARGS__)
#define expect_counter(export, counter, rank, want)                                                \
    cr_expect(is_close(counter_of(export, counter, rank), want), "%s is %.12g, not %.12g",         \
              counter, counter_of(export, counter, rank), (double)(want))

#endif
