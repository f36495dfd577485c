/* The start and end of one call of view_build(). */
#include "views/viewer.h"

#include <stdlib.h>

struct request request_of(struct viewer *viewer, const struct query *query,
                          struct progress *progress, struct error *error)
{
    struct request request = {
        .viewer = viewer,
        .profile = viewer_profile(viewer, 0),
        .query = query,
        .progress = progress,
        .error = error,
        .selected = NO_ID,
    };
    for (size_t i = 0; i < query->toggled.count; i++)
        map_put(&request.toggled, query->toggled.items[i], 0);
    return request;
}

void request_free(struct request *request)
{
    map_free(&request->toggled);
    free(request->warning.data);
    viewer_trim(request->viewer);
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
