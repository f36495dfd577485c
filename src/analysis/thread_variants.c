#include "analysis/thread_variants.h"

#include "analysis/analysis_private.h"
#include "analysis/paths.h"

#include <stdlib.h>
#include <string.h>

static struct analysis_settings settings_of(const struct analysis *analysis,
                                            enum thread_variant variant)
{
    struct analysis_settings settings = analysis->settings;
    settings.by = variant == MAIN_BY_RANK ? BY_RANK : BY_THREAD;
    settings.threads = variant == ALL_BY_THREAD ? NULL : "main";
    return settings;
}

struct thread_variants *thread_variants_new(const struct analysis *analysis, size_t bucket_count)
{
    const struct paths *paths = analysis->paths;
    if (analysis->settings.by == BY_THREAD || analysis->settings.threads ||
        !analysis->info.evidence.threads || paths->self_sums || paths->calls_sums)
        return NULL;
    struct thread_variants *variants = xcalloc(1, sizeof *variants);
    variants->bucket_count = bucket_count;
    for (enum thread_variant variant = 0; variant < THREAD_VARIANT_COUNT; variant++) {
        struct analysis_settings settings = settings_of(analysis, variant);
        if (!rank_selection_init(&variants->selections[variant], analysis->info.profile,
                                 analysis->plan.data.reported, &settings, &(struct error){0})) {
            thread_variants_free(variants); /* no rank has a main thread */
            return NULL;
        }
        struct side_result *side = &variants->selves[variant];
        side->rows = paths->self;
        side->rows.rank_selection = &variants->selections[variant];
        side->stats = xcalloc(bucket_count, sizeof *side->stats);
    }
    variants->selves[MAIN_BY_RANK].key_sums = xcalloc(paths->count, sizeof(double));
    variants->main_calls.rows = paths->calls;
    variants->main_calls.rows.rank_selection = &variants->selections[MAIN_BY_RANK];
    variants->main_calls.key_sums = xcalloc(paths->count, sizeof(double));
    return variants;
}

void thread_variants_end_pass(struct thread_variants *variants)
{
    for (size_t i = 0; i < THREAD_VARIANT_COUNT; i++)
        rank_selection_free(&variants->selections[i]);
    memset(variants->selections, 0, sizeof variants->selections);
}

void thread_variants_free(struct thread_variants *variants)
{
    if (!variants)
        return;
    thread_variants_end_pass(variants);
    for (size_t i = 0; i < THREAD_VARIANT_COUNT; i++) {
        free(variants->selves[i].stats);
        free(variants->selves[i].key_sums);
    }
    free(variants->main_calls.key_sums);
    free(variants);
}

static void *copy_of(const void *items, size_t count, size_t item_size)
{
    return memcpy(xrealloc(NULL, count, item_size), items, count * item_size);
}

void analysis_learn_from(struct analysis *analysis, const struct analysis *other)
{
    const struct thread_variants *variants = other->thread_variants;
    if (!variants || analysis->paths)
        return;
    for (enum thread_variant variant = 0; variant < THREAD_VARIANT_COUNT; variant++) {
        struct analysis_settings settings = settings_of(other, variant);
        if (!analysis_has_settings(analysis, &settings) || !analysis_paths(analysis))
            continue;
        const double *self = other->paths->self_sums, *calls = other->paths->calls_sums;
        if (variant != ALL_BY_THREAD) {
            self = variants->selves[MAIN_BY_RANK].key_sums;
            calls = variants->main_calls.key_sums;
        }
        struct paths *paths = analysis->paths;
        paths->self_sums = copy_of(self, paths->count, sizeof *self);
        paths->calls_sums = copy_of(calls, paths->count, sizeof *calls);
        analysis->learnt_selves = copy_of(variants->selves[variant].stats, variants->bucket_count,
                                          sizeof(struct rank_stats));
    }
}
