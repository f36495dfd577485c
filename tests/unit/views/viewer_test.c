/* What the viewer keeps, and for how long. */
#include "views/viewer.h"

#include "prentice/load.h"
#include "support/harness.h"

Test(viewer, every_analysis_of_a_request_stays_alive_until_it_ends)
{
    enum { ASKED = 20 };
    const char *path = scratch_write("stacks.folded", "main;solve 10\nmain;io 2\n");
    struct error error = {0};
    struct profile *profile =
        load_profile(&(struct load_request){.paths = &path, .path_count = 1}, NULL, &error);
    cr_assert(profile, "%s", error.message);
    struct viewer *viewer = viewer_new(profile, NULL, 0);
    struct query query = query_default();
    struct request request = request_of(viewer, &query, NULL, &error);

    struct analysis *analyses[ASKED];
    for (size_t i = 0; i < ASKED; i++)
        analyses[i] = viewer_analysis(&request, 0, &(struct analysis_settings){.focus_path = i});
    cr_assert_eq(viewer->runs[0].analyses.count, ASKED);
    cr_expect_eq(analysis_flat(analyses[0], GROUP_BY_FUNCTION)->percent_base, 12);

    request_free(&request);
    cr_expect_lt(viewer->runs[0].analyses.count, ASKED);
    viewer_free(viewer);
    profile_free(profile);
}
