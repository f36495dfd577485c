/* Text reports that are cut where only the shape of a row, or another file, shows it. */
#include "prentice/text.h"
#include "support/edit.h"
#include "support/harness.h"

#include <stdlib.h>

/* The fixture up to `find`, and then `ending`. */
static const char *cut_at(const char *fixture, const char *find, const char *ending)
{
    const char *kept = read_whole_file(scratch_cut("part", fixture_path(fixture), find), NULL);
    char *text = xformat("%s%s", kept, ending);
    const char *path = scratch_write(base_name(fixture), text);
    free(text);
    return path;
}

static const cJSON *expect_warning(const char *view, const char *path, const char *part)
{
    const cJSON *export = export_json("--view", view, path);
    cr_expect(has_warning(export, part), "%s has no warning with \"%s\"", path, part);
    return export;
}

Test(cut, a_short_row_is_noticed_whatever_follows_it)
{
    static const char *const endings[] = {"", "\n", "slurmstepd: error: *** JOB 7 CANCELLED ***\n"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *path = cut_at("vtune/synthetic-hotspots.csv", "0.0,1.25", endings[i]);
        cr_expect_null(find_row(expect_warning("flat", path, "rows are missing"), "name", "main"));

        path = cut_at("advisor/synthetic-survey.csv", "\"Scalar\",\"\",\"\",\"a call", endings[i]);
        expect_warning("flat", path, "is cut short");

        path = cut_at("perf-report/synthetic-report.txt", "2.0% ||", endings[i]);
        const cJSON *counters = expect_warning("counters", path, "cut short");
        cr_expect_null(find_row(counters, "counter", "Peak node memory usage"));

        path = cut_at("gprof/synthetic-gnu.txt", "33  flow", endings[i]);
        cr_expect_eq(row_count(expect_warning("flat", path, "cut short")), 4);
    }
}

Test(cut, half_a_last_line_is_no_data)
{
    const char *path = cut_at("vtune/synthetic-gprof-cc.txt", "0                  main   ", "");
    cr_expect_null(find_row(expect_warning("flat", path, "cut short"), "name", "[Unknown]"));
    path = scratch_write("summary.txt",
                         "Collection and Platform Info\n    Application Command Line: tide\n\n"
                         "Summary\n-------\nElapsed Time:       14.");
    expect_warning("counters", path, "last figure");
    expect_warning("flat", cut_at("perf/synthetic-report.txt", "vance", ""), "may be cut short");

    path = cut_at("perflib/synthetic-two-ranks.txt", "4.50 MB", "");
    cr_expect_null(
        find_row(expect_warning("counters", path, "left out"), "counter", "data segment"));
}

Test(cut, a_table_of_callers_must_list_every_function)
{
    const char *tables = fixture_path("pstats/recorded-tables.txt");
    cr_expect_not(has_warning(export_json(tables), "lists the"));
    const char *find = "{built-in method builtins.sum}                    <-";
    expect_warning("tree", scratch_cut("tables.txt", tables, find), "callers of only 5 of its 7");
}

Test(cut, a_gprof_rank_without_its_call_graph_does_not_lower_the_totals)
{
    const char *whole = fixture_path("gprof/synthetic-gnu.txt");
    scratch_write("run/gprof.0", read_whole_file(whole, NULL));
    scratch_cut("run/gprof.1", whole, "Call graph");
    const cJSON *flat = expect_warning("flat", "run", "1 of 2 files have no call graph");
    expect_number(row_where(flat, "name", "split"), "total", 6.8);

    scratch_cut("run/gprof.2", whole, "Call graph");
    expect_warning("flat", "run", "totals and callers are too low");
}

Test(cut, a_count_that_a_kill_message_breaks_into_is_left_out)
{
    const char *path = scratch_write("job.out", "main;a 100\nmain;b 200\nmain;c 300\n"
                                                "main;d 4=>> PBS: job killed: walltime\n");
    cr_expect_null(find_row(expect_warning("flat", path, "job was killed"), "name", "d"));
}
