/* A run with threads is looked at in several ways as it opens: by rank for the screen, on the main
 * thread to choose what it opens on, and by thread for the findings. All need the same rows, so the
 * pass for the first flat profile also serves the others. analysis_learn_from() hands it on. */
#ifndef ANALYSIS_THREAD_VARIANTS_H
#define ANALYSIS_THREAD_VARIANTS_H

#include "analysis/reduce.h"

enum thread_variant { ALL_BY_THREAD, MAIN_BY_RANK, MAIN_BY_THREAD, THREAD_VARIANT_COUNT };

struct thread_variants {
    size_t bucket_count;
    struct rank_selection selections[THREAD_VARIANT_COUNT]; /* only during the pass */
    /* Sums do not depend on `by`, so only MAIN_BY_RANK has any of its own. */
    struct side_result selves[THREAD_VARIANT_COUNT], main_calls;
};

/* Null unless the analysis is by rank, of all threads of a run that has several, and has read no
 * rows yet. */
struct thread_variants *thread_variants_new(const struct analysis *analysis, size_t bucket_count);
void thread_variants_end_pass(struct thread_variants *variants);
void thread_variants_free(struct thread_variants *variants); /* may be null */

#endif
