/* What only large inputs reach: merged batches, sweeps, columns of reported entries, abridged
 * views. */
#include "prentice/analysis.h"
#include "prentice/builder.h"
#include "prentice/text.h"
#include "support/harness.h"
#include "writers/cube_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct cost *cost_named(struct analysis *analysis, const char *name)
{
    const struct flat *flat = analysis_flat(analysis, GROUP_BY_FUNCTION);
    cr_assert(flat);
    size_t i = 0;
    while (i < flat->entries.count && !same_text(flat->entries.items[i].name, name))
        i++;
    cr_assert_lt(i, flat->entries.count);
    return &flat->entries.items[i].cost;
}

static uint32_t function_named(struct profile *profile, const char *name)
{
    return profile_function(profile, &(struct function){.name = name});
}

/* Path P, of the function "even" or "odd", takes P + 0.1 R on rank R. Fractions keep the merged
 * batch too large to stay in memory. */
Test(scale, values_come_back_from_merged_batches)
{
    enum { PATHS = 50000, RANKS = 128 };
    struct profile *profile = profile_new(NULL);
    struct error error = {0};
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t functions[] = {function_named(profile, "even"), function_named(profile, "odd")};
    for (int32_t path = 0; path < PATHS; path++)
        profile_node(profile, NO_ID, functions[path % 2], NULL, path + 1);
    for (int32_t rank = 0; rank < RANKS; rank++) {
        uint32_t location = profile_location(profile, rank, 0);
        for (uint32_t path = 0; path < PATHS; path++)
            profile_add(profile, time, path, location, path + 0.1 * rank);
    }
    cr_assert(profile_finish(profile, &error));
    cr_assert(profile->metrics.items[time].rows[VALUES_PATH]->read_ahead_size);

    double half = PATHS / 2.0, odd_paths = half * half;
    struct analysis *all = analysis_new(profile, &(struct analysis_settings){0}, &error);
    cr_expect(is_close(cost_named(all, "odd")->min, odd_paths));
    cr_expect(is_close(cost_named(all, "odd")->max, odd_paths + half * 12.7));
    cr_expect(is_close(cost_named(all, "even")->self, odd_paths - half + half * 6.35));
    struct analysis *few =
        analysis_new(profile, &(struct analysis_settings){.ranks = "10-12"}, &error);
    cr_expect(is_close(cost_named(few, "odd")->self, odd_paths + half * 1.1));
    cr_expect_eq(cost_named(few, "odd")->max_rank, 12);
    analysis_free(few);
    analysis_free(all);
    profile_free(profile);
}

/* Function F takes F + R on rank R, in two rows that add up. The ranks come in falling order. */
Test(scale, reported_entries_of_many_ranks_are_all_kept)
{
    enum { RANKS = 100 };
    struct profile *profile = profile_new(NULL);
    struct error error = {0};
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t functions[] = {function_named(profile, "f0"), function_named(profile, "f1")};
    profile_set_rank_count(profile, RANKS);
    for (int row = 0; row < 2; row++)
        for (int32_t rank = RANKS; rank-- > 0;)
            for (uint32_t f = 0; f < COUNT_OF(functions); f++) {
                struct figures *figures = profile_report(
                    profile, time, (struct subject){SUBJECT_FUNCTION, functions[f]}, rank);
                figures->self = add_known(figures->self, (f + rank) / 2.0);
            }
    profile_drop_rank(profile, 0);
    cr_assert(profile_finish(profile, &error));
    cr_expect_lt(profile->reported_entries.count, RANKS);

    struct reported_entries entries =
        profile_reported_entries(profile, time, (struct subject){SUBJECT_FUNCTION, functions[1]});
    cr_assert_eq(entries.count, RANKS - 1);
    for (size_t i = 0; i < entries.count; i++) {
        cr_expect_eq(entries.items[i].rank, (int32_t)i + 1);
        cr_expect_eq(entries.items[i].figures.self, (double)i + 2);
        cr_expect(!known(entries.items[i].figures.total));
    }
    free(entries.allocated);
    struct analysis *one = analysis_new(profile, &(struct analysis_settings){.ranks = "7"}, &error);
    cr_assert(one, "%s", error.message);
    cr_expect_eq(cost_named(one, "f1")->self, 8);
    analysis_free(one);
    profile_free(profile);
}

Test(scale, a_huge_table_of_pat_report_keeps_every_rank)
{
    enum { FUNCTIONS = 60, RANKS = 1000 };
    struct buffer text = {0};
    buffer_add(&text, "CrayPat/X:  Version 23.12.0 Revision 0000000  01/01/24 00:00:00\n\n"
                      "Number of PEs (MPI ranks):   1,000\n\nTable 1:  Profile by Function\n\n"
                      "  Time% |     Time | Calls | Function\n"
                      "        |          |       |  PE\n\n"
                      " 100.0% | 29,970.0 |    -- | Total\n|------------------------\n");
    for (int function = 0; function < FUNCTIONS; function++) {
        buffer_format(&text, "|   1.7%% |    499.5 |    -- | f%d\n||-----------------------\n",
                      function);
        for (int rank = RANKS; rank-- > 0;)
            buffer_format(&text, "||   1.7%% | %6d.0 | %5s | pe.%d\n", rank, rank ? "3.0" : "--",
                          rank);
        buffer_add(&text, "||=======================\n");
    }
    buffer_add(&text, "|========================\n");
    const char *report = scratch_write("report.txt", text.data);
    free(text.data);
    const cJSON *ranks = export_json("--view", "ranks", "--function", "f59", report);
    cr_expect_eq(row_count(ranks), RANKS);
    expect_number(row_where(ranks, "rank", "321"), "self", 321);
    expect_number(row_where(ranks, "rank", "321"), "calls", 3);
    expect_null(row_where(ranks, "rank", "0"), "calls");
    expect_number(row_where(export_json(report), "name", "f59"), "min", 0);
}

Test(scale, a_huge_table_in_pat_report_s_csv_layout_keeps_every_rank)
{
    enum { FUNCTIONS = 60, RANKS = 1000 };
    struct buffer text = {0};
    buffer_add(&text, "CrayPat/X:  Version 23.12.0 Revision 0000000  01/01/24 00:00:00\n\n"
                      "Number of PEs (MPI ranks):   1,000\n\nTable 1:  Profile by Function\n\n"
                      "Level;Time%;Time;Calls;Function/PE\n0;100,0%;30000,0;--;Total\n");
    for (int function = 0; function < FUNCTIONS; function++) {
        buffer_format(&text, "1;1,7%%;500,0;--;f%d\n", function);
        for (int rank = RANKS; rank-- > 0;)
            buffer_format(&text, "2;1,7%%;%d,5;%s;f%d/pe.%d\n", rank, rank ? "3,0" : "--", function,
                          rank);
    }
    const char *report = scratch_write("report.csv", text.data);
    free(text.data);
    const cJSON *ranks = export_json("--view", "ranks", "--function", "f59", report);
    cr_expect_eq(row_count(ranks), RANKS);
    expect_number(row_where(ranks, "rank", "321"), "self", 321.5);
    expect_number(row_where(ranks, "rank", "321"), "calls", 3);
    expect_null(row_where(ranks, "rank", "0"), "calls");
}

/* Rank R has the counter R + F / 1000 for each function F, except F = R % 100. */
Test(scale, counters_of_many_ranks_are_all_kept_in_their_order)
{
    enum { FUNCTIONS = 100, RANKS = 1500, DROPPED = 1400, DROPPED_EARLY = 3 };
    struct profile *profile = profile_new(NULL);
    char name[16];
    for (int32_t rank = 0; rank < RANKS; rank++)
        for (int function = 0; function < FUNCTIONS; function++) {
            snprintf(name, sizeof name, "f%d", function);
            if (function != rank % FUNCTIONS) /* function 0 stands for the whole run */
                profile_counter(profile, function ? name : NULL, rank, "MFlops",
                                rank + function / 1000.0, NULL);
        }
    profile_drop_rank(profile, DROPPED);
    profile_drop_rank(profile, DROPPED_EARLY);
    cr_assert(profile_finish(profile, &(struct error){0}));
    size_t count = 0, wrong = 0;
    double previous = -1;
    struct counter_cursor cursor = {0};
    for (struct counter counter; profile_next_counter(profile, &cursor, &counter); count++) {
        long function = counter.name ? strtol(counter.name + 1, NULL, 10) : 0;
        wrong += counter.value != counter.rank + (double)function / 1000 ||
                 counter.rank == DROPPED || counter.rank == DROPPED_EARLY ||
                 function == counter.rank % FUNCTIONS || counter.value <= previous;
        previous = counter.value;
    }
    cr_expect_eq(wrong, 0);
    cr_expect_eq(count, (size_t)(RANKS - 2) * (FUNCTIONS - 1));
    cr_expect_lt(profile->counters.count, count);
    profile_free(profile);
}

/* A perflib report with 201 counters for each rank. Its inclusive MFlops are the rank's number. */
static const char *many_counters(int ranks)
{
    enum { FUNCTIONS = 100 };
    struct buffer text = {0};
    for (int rank = 0; rank < ranks; rank++) {
        buffer_add(&text,
                   "Inclusive Exclusive\nSubroutine #calls Time(s) % MFlops Time(s) % MFlops\n");
        for (int function = 0; function < FUNCTIONS; function++)
            buffer_format(&text, "f%d 1 1.0 1.0 %d 1.0 1.0 %d\n", function, rank, function);
        buffer_add(&text, "Size of data segment used by the program: 1.0 MB\n");
    }
    const char *report = scratch_write("timers.txt", text.data);
    free(text.data);
    return report;
}

Test(scale, counters_are_filtered_and_sorted_before_they_are_abridged)
{
    const char *report = many_counters(2100);
    const char *sorted = run_prentice("--view=counters", "--sort=value", "--limit=1", report).out;
    cr_expect(strstr(sorted, "2,099") && strstr(sorted, "222,100 more are left out"), "%s", sorted);
    const char *filtered = run_prentice("--view=counters", "--filter=^f5$", report).out;
    cr_expect(strstr(filtered, "2,099") && !strstr(filtered, "left out"));
}

Test(scale, a_function_is_found_though_the_first_rank_with_its_counters_was_cut_short)
{
    enum { FUNCTIONS = 100, RANKS = 510, CUT = 505 };
    struct buffer text = {0};
    for (int rank = 0; rank < RANKS; rank++) {
        buffer_format(&text, "%d: Inclusive Exclusive\n", rank);
        buffer_format(&text, "%d: Subroutine #calls Time(s) %% MFlops Time(s) %% MFlops\n", rank);
        for (int function = 0; function < FUNCTIONS + (rank >= CUT); function++)
            buffer_format(&text, "%d: f%d 1 1.0 1.0 1 1.0 1.0 1\n", rank, function);
        if (rank != CUT)
            buffer_format(&text, "%d: Size of data segment used by the program: 1.0 MB\n", rank);
    }
    const char *report = scratch_write("timers.txt", text.data);
    free(text.data);
    cr_expect_eq(row_count(export_json("--view", "counters", "--function", "f100", report)), 8);
}

Test(scale, a_long_list_of_counters_is_abridged_only_for_people)
{
    const char *report = many_counters(1010);
    cr_expect(strstr(run_prentice("--view", "counters", "--limit", "1", report).out,
                     "3,010 more are left out"));
    const char *csv = run_prentice("--view", "counters", "--export", "csv", report).out;
    cr_expect(strstr(csv, "f99,1009,inclusive MFlops,1009,"));
    const cJSON *ranks =
        export_json("--view", "ranks", "--function", "f7", "--metric", "inclusive MFlops", report);
    expect_number(row_where(ranks, "rank", "1009"), "self", 1009);
}

/* Short and long functions are searched in different ways. */
Test(scale, a_source_line_has_one_id_however_long_its_function)
{
    enum { LINES = 100 };
    struct profile *profile = profile_new(NULL);
    const uint32_t functions[] = {function_named(profile, "a"), function_named(profile, "b"),
                                  NO_ID};
    for (uint32_t count = 1; count <= LINES; count++)
        for (uint32_t line = 0; line < count; line++)
            for (uint32_t i = 0; i < COUNT_OF(functions); i++)
                if (profile_line(profile, functions[i], line % 2 ? "a.c" : "a.h",
                                 1 + (int32_t)line / 2) != 3 * line + i)
                    cr_assert_fail("line %u of %u", line, count);
    cr_expect_eq(profile->lines.count, COUNT_OF(functions) * LINES);
    profile_free(profile);
}

/* main > a > a > ..., 40 deep, and each a calls f. Rank 0 has 1 at every depth; rank 1 has 30, at
 * the bottom alone. So from depth 11 on, the maximum is rank 1's. */
static const char *write_recursion(void)
{
    struct buffer stack = {0}, text = {0};
    buffer_add(&stack, "main");
    for (int depth = 1; depth <= 40; depth++) {
        buffer_add(&stack, ";a");
        buffer_format(&text, "%s;f 1\n", stack.data);
    }
    scratch_write("run/rank.0", text.data);
    buffer_add(&stack, ";f 30\n");
    scratch_write("run/rank.1", stack.data);
    free(stack.data);
    free(text.data);
    return scratch_path("run");
}

Test(scale, the_maximum_is_of_each_chain_as_a_whole)
{
    const char *run = write_recursion();
    const cJSON *callers =
        export_json("--view", "callers", "--function", "f", "--stat", "max", run);
    expect_number(row_where(callers, "path", "f;a"), "total", 40);
    expect_number(row_where(callers, "path", "f;a;a;a"), "total", 38);
    expect_number(row_where(callers, "path", "f;a;a;main"), "total", 1);
    expect_number(row_where(callers, "depth", "20"), "total", 30);
    const cJSON *callees = export_json("--view", "callees", "--function", "main", "--stat", "max",
                                       "--depth", "3", run);
    expect_number(row_where(callees, "path", "main;a;a;a"), "total", 38);
    expect_number(row_where(callees, "path", "main;a;f"), "total", 1);
}

/* d0 > d1 > ... d39, each with a self of 1 on rank 0, and again beneath "other" with 2 on rank 1.
 */
Test(scale, totals_in_a_deep_stack_have_their_maximum)
{
    for (int rank = 0; rank < 2; rank++) {
        struct buffer stack = {0}, text = {0};
        buffer_add(&stack, rank ? "other" : "main");
        for (int depth = 0; depth < 40; depth++) {
            buffer_format(&stack, ";d%d", depth);
            buffer_format(&text, "%s %d\n", stack.data, rank + 1);
        }
        scratch_write(rank ? "run/rank.1" : "run/rank.0", text.data);
        free(stack.data);
        free(text.data);
    }
    expect_number(row_where(export_json("--stat", "max", "run"), "name", "d10"), "total", 60);
    expect_number(row_where(export_json("--stat", "min", "run"), "name", "d10"), "total", 30);
    const cJSON *lone = row_where(export_json("--view", "tree", "run"), "path", "other;d0");
    expect_number(lone, "max", 80);
    expect_number(lone, "min", 0);
    expect_number(lone, "max_rank", 1);
}

/* 120,000 callers of f, each called by main. */
Test(scale, only_views_for_people_are_abridged)
{
    enum { CALLERS = 120000 };
    struct buffer text = {0};
    buffer_add(&text, "main;large;f 10000000\n");
    for (int i = 0; i < CALLERS; i++)
        buffer_format(&text, "main;c%d;f 1\n", i);
    const char *stacks = scratch_write("stacks.folded", text.data);
    free(text.data);
    const char *flame = run_prentice("--view", "flame", stacks).out;
    cr_expect(strstr(flame, "Frames below 0.001% are left out") && strstr(flame, "large"));
    cr_expect(strstr(run_prentice("--view", "flame", "--export", "csv", stacks).out, "main;c77;f"));
    const char *callers =
        run_prentice("--view", "callers", "--function", "f", "--limit", "3", stacks).out;
    cr_expect(strstr(callers, "too many to list") && strstr(callers, "main"));
    cr_expect(
        strstr(run_prentice("--view", "callers", "--function", "f", "--export", "csv", stacks).out,
               "f;c77;main"));
}

enum { CUBE_PATHS = 600, CUBE_RANKS = 1024 };

static uint64_t cube_self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                             uint32_t thread)
{
    (void)run;
    return (uint64_t)(path + 1) * (rank + 1) * (thread + 1) * 1000;
}

/* Its 10 MB of each metric pass through the blocks that are kept, and go to the inflated copy. */
Test(scale, a_cube_of_many_blocks_reads_the_same_in_every_form)
{
    static const struct synthetic_function functions[] = {
        {"main", NULL, 0, false}, {"odd", NULL, 0, false}, {"even", NULL, 0, false}};
    static struct synthetic_path paths[CUBE_PATHS] = {{NO_ID, 0, 0}};
    for (uint32_t path = 1; path < CUBE_PATHS; path++)
        paths[path] = (struct synthetic_path){(path - 1) / 2, 2 - path % 2, 0};
    const struct synthetic_run run = {"tide",       CUBE_RANKS,          2,     128,
                                      functions,    COUNT_OF(functions), paths, CUBE_PATHS,
                                      cube_self_ns, cube_self_ns,        NULL};
    const struct cube_options forms[] = {{0}, {.compressed = true, .big_endian = true}};
    double odd = 300 * 301 * 1e-6; /* on thread 0 of rank 0 */
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *cube = scratch_path("profile.cubex");
        cr_assert(write_cubex(&run, cube, &forms[i]));
        const cJSON *row = row_where(export_json("--stat", "max", cube), "name", "odd");
        expect_number(row, "self", odd * 3 * CUBE_RANKS);
        expect_number(row, "min", odd * 3);
        row = row_where(export_json("--ranks", "9-11", "--threads", "1", cube), "name", "odd");
        expect_number(row, "self", odd * 2 * 11);
    }
}

/* Thread T of rank R takes 10 R + T. */
Test(scale, an_analysis_by_thread_learns_from_one_by_rank)
{
    struct profile *profile = profile_new(NULL);
    struct error error = {0};
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t node = profile_node(profile, NO_ID, function_named(profile, "f"), NULL, 0);
    for (int32_t rank = 0; rank < 3; rank++)
        for (int32_t thread = 0; thread < 2; thread++)
            profile_add(profile, time, node, profile_location(profile, rank, thread),
                        10 * rank + thread);
    cr_assert(profile_finish(profile, &error));
    struct analysis *by_rank = analysis_new(profile, &(struct analysis_settings){0}, &error);
    cr_expect_eq(cost_named(by_rank, "f")->max, 41);
    const struct analysis_settings settings[] = {{.by = BY_THREAD},
                                                 {.by = BY_THREAD, .ranks = "0-1"},
                                                 {.threads = "main"},
                                                 {.by = BY_THREAD, .threads = "main"}};
    const double maxima[] = {21, 11, 20, 20}, means[] = {21, 11, 10, 10};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct analysis *by_thread = analysis_new(profile, &settings[i], &error);
        analysis_learn_from(by_thread, by_rank);
        cr_expect_eq(cost_named(by_thread, "f")->max, maxima[i]);
        cr_expect_eq(cost_named(by_thread, "f")->min, 0);
        cr_expect_eq(cost_named(by_thread, "f")->total, means[i]);
        analysis_free(by_thread);
    }
    analysis_free(by_rank);
    profile_free(profile);
}
