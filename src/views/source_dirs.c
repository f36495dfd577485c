/* Where source files are looked for: the query's directories, then those near the report. */
#include "views/viewer.h"

#include "prentice/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    for (size_t i = 0; i < query->source_dirs.count; i++)
        buffer_format(&joined, "%s\n", query->source_dirs.items[i]);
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
    viewer->sources = source_finder_new(query->source_dirs.items, query->source_dirs.count, nearby,
                                        pool.all.count);
    free(nearby);
    strings_free(&pool);
    return viewer->sources;
}

bool view_finds_sources(struct viewer *viewer, const struct query *query)
{
    const struct profile *profile = viewer_profile(viewer, 0);
    const char *file = NULL;
    for (size_t i = 0; !file && i < profile->functions.count; i++)
        if (profile->functions.items[i].line &&
            function_is(&profile->functions.items[i], KIND_USER))
            file = profile->functions.items[i].file;
    struct request request = request_of(viewer, query, NULL, &(struct error){0});
    bool is_found = file && source_find(viewer_sources(&request), file);
    request_free(&request);
    return is_found;
}
