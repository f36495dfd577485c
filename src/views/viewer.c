/* Keeping analyses and findings from one request to the next. Nothing is freed while a request is
 * under way, however many analyses it asks for. */
#include "views/viewer.h"

#include "prentice/plausibility.h"
#include "prentice/source.h"

#include <stdlib.h>
#include <string.h>

/* Between requests. One screen of the explorer uses up to six analyses: under the user's settings,
 * under those without the choice of ranks, and under those of the findings. A few screens' worth
 * are kept, unless the profile is so large that they would take too much memory. */
enum { MOST_KEPT_ANALYSES = 18, FEWEST_KEPT_ANALYSES = 2, KEPT_FINDINGS = 16 };
enum { KEPT_ANALYSIS_BYTES = 192 << 20 };

/* The sizes are roughly those of an analysis whose flat profile and tree have been worked out. */
static size_t analyses_to_keep(const struct profile *profile)
{
    size_t bytes = 160 * (profile->nodes.count + profile->arcs.count + profile->lines.count) +
                   128 * profile->functions.count + 48 * profile->locations.count;
    size_t count = KEPT_ANALYSIS_BYTES / (bytes + 1);
    if (count < FEWEST_KEPT_ANALYSES)
        return FEWEST_KEPT_ANALYSES;
    return count < MOST_KEPT_ANALYSES ? count : MOST_KEPT_ANALYSES;
}

struct viewer *viewer_new(const struct profile *profile, const struct profile *const *baselines,
                          size_t baseline_count)
{
    struct viewer *viewer = xcalloc(1, sizeof *viewer);
    viewer->run_count = baseline_count + 1;
    viewer->runs = xcalloc(viewer->run_count, sizeof *viewer->runs);
    for (size_t i = 0; i < viewer->run_count; i++)
        viewer->runs[i].profile = i ? baselines[i - 1] : profile;
    return viewer;
}

static void kept_findings_free(struct kept_findings *kept)
{
    findings_free(&kept->findings);
    free(kept);
}

static void keep_at_most(struct viewer *viewer, size_t analyses, size_t findings)
{
    for (struct viewed_run *run = viewer->runs; run < viewer->runs + viewer->run_count; run++)
        while (run->analyses.count > analyses)
            analysis_free(run->analyses.items[--run->analyses.count]);
    while (viewer->findings.count > findings) {
        kept_findings_free(viewer->findings.items[0]);
        memmove(viewer->findings.items, viewer->findings.items + 1,
                --viewer->findings.count * sizeof *viewer->findings.items);
    }
}

void viewer_trim(struct viewer *viewer)
{
    keep_at_most(viewer, analyses_to_keep(viewer->runs[0].profile), KEPT_FINDINGS);
}

void viewer_free(struct viewer *viewer)
{
    if (!viewer)
        return;
    keep_at_most(viewer, 0, 0);
    for (size_t run = 0; run < viewer->run_count; run++)
        free(viewer->runs[run].analyses.items);
    timeline_free(viewer->timeline);
    if (viewer->sources)
        source_finder_free(viewer->sources);
    free(viewer->load);
    free(viewer->findings.items);
    free(viewer->source_dirs.data);
    free(viewer->runs);
    free(viewer);
}

size_t viewer_run_count(const struct viewer *viewer)
{
    return viewer->run_count;
}

const struct profile *viewer_profile(const struct viewer *viewer, size_t run)
{
    return viewer->runs[run].profile;
}

static struct analysis *mark_as_latest(struct viewed_run *run, size_t index)
{
    struct analysis **kept = run->analyses.items, *analysis = kept[index];
    memmove(kept + 1, kept, index * sizeof *kept);
    return kept[0] = analysis;
}

struct analysis *viewer_analysis(struct request *request, size_t run,
                                 const struct analysis_settings *settings)
{
    struct viewed_run *viewed = &request->viewer->runs[run];
    size_t at = 0;
    while (at < viewed->analyses.count &&
           !analysis_has_settings(viewed->analyses.items[at], settings))
        at++;
    if (at == viewed->analyses.count) {
        struct analysis *made =
            analysis_new_watched(viewed->profile, settings, request->progress, request->error);
        if (!made)
            return NULL;
        for (size_t i = 0; i < viewed->analyses.count; i++)
            analysis_learn_from(made, viewed->analyses.items[i]);
        vec_push(&viewed->analyses, made);
    }
    struct analysis *analysis = mark_as_latest(viewed, at);
    analysis_watch(analysis, request->progress, request->error);
    return analysis;
}

void warn_of_implausible_figures(const struct viewer *viewer, struct table *table)
{
    for (size_t run = 0; run < viewer->run_count; run++) {
        struct analysis *const *kept = viewer->runs[run].analyses.items;
        for (size_t i = 0; i < viewer->runs[run].analyses.count; i++) {
            char *warning = find_implausible_figures(kept[i]);
            if (!warning)
                continue;
            table->implausible =
                arena_format(&table->arena, "%s%s", run ? "baseline: " : "", warning);
            vec_push(&table->warnings, table->implausible);
            free(warning);
            return;
        }
    }
}

/* What is wrong with a run does not depend on how it happens to open. */
struct analysis_settings settings_for_findings(const struct query *query)
{
    struct analysis_settings settings = query->settings;
    settings.fold_runtime = false;
    if (query->main_thread_chosen && same_text(settings.threads, "main"))
        settings.threads = NULL;
    return settings;
}

const char *viewer_load(const struct viewer *viewer)
{
    return viewer->load;
}

const struct findings *viewer_findings(struct request *request)
{
    struct viewer *viewer = request->viewer;
    struct analysis_settings own = settings_for_findings(request->query), *settings = &own;
    for (size_t i = 0; i < viewer->findings.count; i++)
        if (settings_equal(&viewer->findings.items[i]->settings, settings))
            return &viewer->findings.items[i]->findings;

    struct kept_findings *kept = xcalloc(1, sizeof *kept);
    struct analyses analyses = request_analyses(request);
    if (!find_problems(&analyses, settings, &kept->findings)) {
        kept_findings_free(kept);
        return NULL;
    }
    kept->settings = settings_copy(settings, &kept->findings.arena);
    vec_push(&viewer->findings, kept);
    /* The panes' own analysis is to outlast those that only the findings needed. */
    struct viewed_run *run = &viewer->runs[0];
    for (size_t i = 0; i < run->analyses.count; i++)
        if (analysis_has_settings(run->analyses.items[i], settings))
            mark_as_latest(run, i);
    return &kept->findings;
}
