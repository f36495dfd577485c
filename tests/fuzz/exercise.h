/* What the fuzzer does with a report that loads. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include "prentice/profile.h"

/* Builds and exports every view. The seed picks the options and the formats. */
void exercise_profile(const struct profile *profile, uint64_t seed);
/* Aborts, so that the fuzzer keeps the input, unless `holds`. */
void require(bool holds, const char *fault);

/* formula.c: takes each line for a formula, and shows the last in the views that can. */
void exercise_formulas(const char *bytes, size_t size);

#endif
