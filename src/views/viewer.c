/* What is kept from one table to the next. */
#include "views/request.h"

#include "prentice/plausibility.h"
#include "prentice/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The explorer's panes use the lens, the lens without its choice of ranks, and those of findings.
 */
enum { KEPT_ANALYSES = 6 };

struct run {
    const struct profile *profile;
    struct analysis *analyses[KEPT_ANALYSES]; /* the latest first */
};

struct viewer {
    struct run *runs;
    size_t run_count;
    struct findings findings;
    struct analysis *findings_settings; /* never computes: it only remembers their lens */
    struct source_finder *sources;
    struct buffer source_dirs; /* those that `sources` was made for, joined */
};

struct query query_default(void)
{
    return (struct query){.view = VIEW_FLAT, .selection = {.function_id = NO_ID}};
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

void viewer_free(struct viewer *viewer)
{
    if (!viewer)
        return;
    for (size_t run = 0; run < viewer->run_count; run++)
        for (size_t i = 0; i < KEPT_ANALYSES; i++)
            analysis_free(viewer->runs[run].analyses[i]);
    if (viewer->sources)
        source_finder_free(viewer->sources);
    findings_free(&viewer->findings);
    analysis_free(viewer->findings_settings);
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

struct analysis *viewer_analysis(struct request *request, size_t run,
                                 const struct analysis_settings *settings)
{
    struct analysis **kept = request->viewer->runs[run].analyses;
    size_t at = 0;
    while (at < KEPT_ANALYSES && !(kept[at] && analysis_has_settings(kept[at], settings)))
        at++;
    struct analysis *analysis =
        at < KEPT_ANALYSES
            ? kept[at]
            : analysis_new(viewer_profile(request->viewer, run), settings, request->error);
    if (!analysis)
        return NULL;
    if (at == KEPT_ANALYSES)
        analysis_free(kept[--at]);
    memmove(kept + 1, kept, at * sizeof *kept);
    kept[0] = analysis;
    analysis_watch(analysis, request->progress, request->error);
    return analysis;
}

void warn_of_implausible_figures(const struct viewer *viewer, struct table *table)
{
    for (size_t run = 0; run < viewer->run_count; run++) {
        struct analysis *const *kept = viewer->runs[run].analyses;
        for (size_t i = 0; i < KEPT_ANALYSES && kept[i]; i++) {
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

struct analysis *request_analysis(struct request *request)
{
    return request->analysis = viewer_analysis(request, 0, &request->query->settings);
}

static struct analysis *analysis_under(void *request, const struct analysis_settings *settings)
{
    return viewer_analysis(request, 0, settings);
}

struct analyses request_analyses(struct request *request)
{
    return (struct analyses){analysis_under, request, request->profile};
}

const struct findings *viewer_findings(struct request *request)
{
    struct viewer *viewer = request->viewer;
    const struct analysis_settings *settings = &request->query->settings;
    if (viewer->findings_settings && analysis_has_settings(viewer->findings_settings, settings))
        return &viewer->findings;
    findings_free(&viewer->findings);
    analysis_free(viewer->findings_settings);
    viewer->findings = (struct findings){0};
    viewer->findings_settings = NULL;
    struct analyses analyses = request_analyses(request);
    if (!find_problems(&analyses, settings, &viewer->findings))
        return NULL;
    if (request->profile->metrics.count)
        viewer->findings_settings = analysis_new(request->profile, settings, request->error);
    return &viewer->findings;
}

static const char *directory_of(struct strings *pool, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return strings_intern(pool, path);
    const char *slash = strrchr(path, '/');
    uint32_t id = slash ? strings_id(pool, path, slash == path ? 1 : (size_t)(slash - path))
                        : strings_id(pool, ".", 1);
    return pool->all.items[id].text;
}

struct source_finder *viewer_sources(struct request *request)
{
    enum { INPUTS_TRIED = 4 };
    struct viewer *viewer = request->viewer;
    const struct query *query = request->query;
    struct buffer joined = {0};
    for (size_t i = 0; i < query->source_dir_count; i++)
        buffer_format(&joined, "%s\n", query->source_dirs[i]);
    bool same = same_text(buffer_text(&joined), buffer_text(&viewer->source_dirs));
    free(viewer->source_dirs.data);
    viewer->source_dirs = joined;
    if (viewer->sources && same)
        return viewer->sources;
    if (viewer->sources)
        source_finder_free(viewer->sources);

    struct strings pool = {0};
    for (size_t i = 0; i < request->profile->inputs.count && i < INPUTS_TRIED; i++)
        directory_of(&pool, request->profile->inputs.items[i]);
    for (size_t i = 0; i < request->profile->source_dirs.count; i++)
        strings_intern(&pool, request->profile->source_dirs.items[i]);
    const char **nearby = xcalloc(pool.all.count, sizeof *nearby);
    for (size_t i = 0; i < pool.all.count; i++)
        nearby[i] = pool.all.items[i].text;
    viewer->sources =
        source_finder_new(query->source_dirs, query->source_dir_count, nearby, pool.all.count);
    free(nearby);
    strings_free(&pool);
    return viewer->sources;
}

struct request request_of(struct viewer *viewer, const struct query *query,
                          struct progress *progress, struct error *error)
{
    struct request request = {
        .viewer = viewer,
        .profile = viewer_profile(viewer, 0),
        .query = query,
        .progress = progress,
        .error = error,
    };
    for (size_t i = 0; i < query->toggled_count; i++)
        map_put(&request.toggled, query->toggled[i], 0);
    return request;
}

void request_free(struct request *request)
{
    map_free(&request->toggled);
    free(request->warning.data);
}
