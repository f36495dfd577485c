#include "prentice/memory.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

/* A CrayPat table of 10 s, in which `mix` takes 4 s. */
static const char *report(const char *name, const char *advect_seconds)
{
    char *text = xformat("Table 1:  Profile\n"
                         " Time%% | Time | Function\n"
                         " 100.0%% | 10.0 | Total\n"
                         "|-------\n"
                         "| 60.0%% | %s | advect\n"
                         "| 40.0%% | 4.0 | mix\n"
                         "|=======\n",
                         advect_seconds);
    const char *path = scratch_write(name, text);
    free(text);
    return path;
}

Test(plausibility, selves_beyond_the_whole_get_a_warning_in_each_view_of_them)
{
    static const char *const views[] = {"flat", "overview", "findings"};
    const char *path = report("report.txt", "9.0");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct outcome outcome = run_prentice("--export", "json", "--view", views[i], path);
        cr_expect(has_warning(parse_outcome(outcome), "130% of the whole"), "%s", views[i]);
        cr_expect(strstr(outcome.err, "130% of the whole"), "%s", views[i]);
    }
}

Test(plausibility, a_negative_self_gets_a_warning)
{
    cr_expect(has_warning(export_json(report("report.txt", "-1.0")), "of advect is negative"));
}

Test(plausibility, rounding_gets_no_warning)
{
    cr_expect(!has_warning(export_json(report("report.txt", "6.1")), "impossible"));
}

Test(plausibility, a_baseline_is_checked_too)
{
    const cJSON *diff = export_json("--view", "diff", "--baseline", report("old.txt", "9.0"),
                                    report("new.txt", "6.0"));
    cr_expect(has_warning(diff, "baseline: impossible figures"));
}
