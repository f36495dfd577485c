#include "prentice/load.h"
#include "support/harness.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

static int64_t start_of(const char *fixture, const char *zone)
{
    setenv("TZ", zone, 1);
    tzset();
    const char *path = fixture_path(fixture);
    struct error error = {0};
    struct profile *profile =
        load_profile(&(struct load_request){.paths = &path, .path_count = 1}, NULL, &error);
    cr_assert(profile, "%s", error.message);
    int64_t start = profile->recorded_at;
    profile_free(profile);
    return start;
}

/* Read as UTC, a run in California would seem eight hours older than it is, and a source file saved
 * just before it would be called newer. */
Test(start_time, a_time_without_a_zone_is_local)
{
    static const struct {
        const char *fixture;
        int64_t as_utc;
    } reports[] = {
        {"craypat/synthetic-job-log.txt", 1709546400}, /* 2024-03-04 10:00:00 */
        {"map/synthetic-tide_2p_1n.map", 1741064767},  /* 2025-03-04 05:06:07 */
        {"perf/synthetic-script.txt", 1709634030},     /* 2024-03-05 10:20:30 */
    };
    const int64_t eight_hours = INT64_C(8) * 3600;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *fixture = reports[i].fixture;
        cr_expect_eq(start_of(fixture, "UTC0"), reports[i].as_utc, "%s", fixture);
        cr_expect_eq(start_of(fixture, "PST8"), reports[i].as_utc + eight_hours, "%s", fixture);
    }
}
