/* Whatever a report holds, text stays text and no file of the report is lost. */
#include "prentice/export.h"
#include "prentice/load.h"
#include "prentice/view.h"
#include "unit/properties/random_run.h"
#include "unit/properties/written_run.h"

#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* Sets the window's title, rings the bell, and clears the screen by an eight-bit code. */
#define CODES "\033]0;x\a\302\2332J\033c\b"

static void expect_only_text(const char *text, const char *view, const char *format)
{
    for (const char *at = text; *at;) {
        uint32_t code = text_next(&at);
        bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
        cr_assert(!is_control || code == '\n', "%s as %s holds U+%04X", view, format, code);
    }
}

Test(harmless, names_hosts_and_source_lines_send_no_codes_in_any_view_or_format)
{
    scratch_write("tide.c", "int a;\nint sourcemark" CODES ";\n");
    scratch_write("perf" CODES ".txt", "# ========\n# hostname : hostmark" CODES "\n"
                                       "# cmdline : perf record ./tide" CODES "\n# ========\n#\n"
                                       "tide 500 100.002000: 2000000 cpu-clock: \n"
                                       "\t1321 namemark" CODES "+0x21 (/opt/lib" CODES ".so)\n"
                                       "  tide.c:2\n"
                                       "\t1130 main+0x30 (/opt/tide)\n"
                                       "  main" CODES ".c:90\n\n");
    bool name_seen = false, host_seen = false, source_seen = false;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        for (enum export_format format = 0; format < EXPORT_FORMAT_COUNT; format++) {
            const char *view_name = view_descriptor(view)->name,
                       *export = export_format_name(format);
            struct outcome outcome =
                run_words("--view %s --export %s --source-dir . %s perf" CODES ".txt missing" CODES,
                          view_name, export, view == VIEW_CALLEES ? "--function main" : "");
            cr_assert(outcome.status <= 2, "%s", outcome.err);
            expect_only_text(outcome.out, view_name, export);
            expect_only_text(outcome.err, view_name, export);
            name_seen |= strstr(outcome.out, "namemark") != NULL;
            host_seen |= strstr(outcome.out, "hostmark") != NULL;
            source_seen |= strstr(outcome.out, "sourcemark") != NULL;
        }
    cr_expect(name_seen && host_seen && source_seen);
}

static void copy_fixture(const char *name, const char *copy)
{
    const char *arguments[] = {"cp", "-R", fixture_path(name), copy, NULL};
    cr_assert_eq(run_program(arguments, NULL).status, 0);
}

static void expect_kept(const char *arguments, const char *file)
{
    cr_assert(access(scratch_path(file), F_OK) == 0, "there is no %s", file);
    expect_refusal(run_words("%s -o %s", arguments, file), "is an input");
}

Test(harmless, an_export_replaces_no_part_of_a_report)
{
    struct arena arena = {0};
    struct random_run made;
    random_run_make(&made, 1, (struct run_size){2, 1, 8});
    expect_kept(write_in_form(&made.run, FORM_AP2, 1, &arena), "run1-ap2/index.ap2");
    expect_kept("run1-ap2", "run1-ap2/ap2-files/000000.ap2");
    scratch_write("scorep.cfg", "SCOREP_TIMER=tsc\n");
    expect_kept(write_in_form(&made.run, FORM_CUBE, 1, &arena), "scorep.cfg");

    copy_fixture("advisor/synthetic-project", "project");
    expect_kept("project", "project/e000/hs000/metrics.advisum");
    copy_fixture("vtune/synthetic-r000hs", "result");
    expect_kept("result", "result/sqlite-db/dicer.db");
    for (int i = 0; i < 2; i++)
        cr_expect_eq(run_words("result -o result/flat.md").status, 0);

    scratch_write("poorer.folded", "main;a 1\nmain;b 2\n");
    expect_kept("run1.cubex poorer.folded", "poorer.folded");
    expect_kept("run1.cubex --exe poorer.folded", "poorer.folded");
    random_run_free(&made);
    arena_free(&arena);
}

Test(harmless, an_export_replaces_no_copy_of_a_report_that_was_passed_over)
{
    scratch_write("run/p.folded", "main;a 1\nmain;b 2\n");
    scratch_write("run/p.folded.gz", "unread");
    expect_kept("run", "run/p.folded.gz");
    expect_kept("run/p.folded run/p.folded.gz", "run/p.folded.gz");
    for (int i = 0; i < 2; i++)
        cr_expect_eq(run_words("run/p.folded -o run/export.folded").status, 0);
}

Test(harmless, an_export_replaces_no_source_file_that_it_quotes)
{
    scratch_write("tide.c", "int a;\n");
    scratch_write("wave.h", "int b;\n");
    scratch_write("calls.out", "# callgrind format\nevents: Ir\nfl=tide.c\nfn=split\n1 90\n"
                               "fi=wave.h\n1 10\ntotals: 100\n");
    expect_kept("calls.out --view source --function split", "tide.c");
    expect_kept("calls.out --view source --function split", "wave.h");
}

static double total_now(const struct profile *profile, struct error *error)
{
    struct viewer *viewer = viewer_new(profile, NULL, 0);
    struct query query = query_default();
    struct table *table = view_build(viewer, &query, NULL, error);
    double whole = table ? table->percent_base : UNKNOWN;
    if (table)
        table_free(table);
    viewer_free(viewer);
    return whole;
}

/* Cube's values stay in the file until a view asks for them. */
Test(harmless, an_open_cube_file_may_vanish_but_is_not_read_once_rewritten)
{
    struct arena arena = {0};
    struct random_run made;
    struct error error = {0};
    random_run_make(&made, 1, (struct run_size){4, 2, 20});
    const char *path = scratch_path(write_in_form(&made.run, FORM_CUBE, 0, &arena));
    struct load_request request = {.paths = &path, .path_count = 1};

    struct profile *vanishing = load_profile(&request, NULL, &error);
    double whole = total_now(vanishing, &error);
    cr_assert(whole > 0 && unlink(path) == 0);
    write_in_form(&made.run, FORM_CUBE, 0, &arena);
    cr_expect_eq(total_now(vanishing, &error), whole);

    /* The same size, with other values. */
    cr_assert(utimes(path, (struct timeval[]){{1000, 0}, {1000, 0}}) == 0);
    struct profile *changing = load_profile(&request, NULL, &error);
    made.seed++;
    write_in_form(&made.run, FORM_CUBE, 0, &arena);
    cr_expect(!known(total_now(changing, &error)));
    cr_expect(strstr(error.message, "has changed since it was opened"), "%s", error.message);

    profile_free(vanishing);
    profile_free(changing);
    random_run_free(&made);
    arena_free(&arena);
}
