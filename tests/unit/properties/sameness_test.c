/* What must make no difference: the format, the order of files, and the number of threads. */
#include "prentice/text.h"
#include "support/rewrite.h"
#include "unit/properties/random_run.h"
#include "unit/properties/written_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 6 };

static const char *const views[] = {
    "flat",
    "tree",
    "tree --stat max --hide relax",
    "ranks",
    "ranks --by thread --function solve",
    "callers --function halo --stat min",
    "callees --function solve",
};

static bool same_figure(const cJSON *a, const cJSON *b)
{
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b))
        return fabs(a->valuedouble - b->valuedouble) < 1e-8;
    return (!a && !b) || cJSON_Compare(a, b, true);
}

static bool same_figures(const cJSON *a, const cJSON *b)
{
    static const char *const keys[] = {
        "name",      "path", "rank", "thread",   "host", "self",    "total", "self_pct",
        "total_pct", "min",  "max",  "max_rank", "imb",  "imb_pct", "mpi",   "compute"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!same_figure(cJSON_GetObjectItem(a, keys[i]), cJSON_GetObjectItem(b, keys[i])))
            return false;
    return true;
}

/* A recursive caller brings only calls, so stacks, which have none, give it no row. */
static void require_rows_among(const cJSON *a, const cJSON *b, const char *report, const char *view)
{
    each_row(row, a) {
        bool found = starts_with(view, "callers") && number_of(row, "total") == 0;
        each_row(other, b)
            found |= same_figures(row, other);
        cr_assert(found, "%s --view %s differs in %s", report, view, cJSON_PrintUnformatted(row));
    }
}

/* Equal totals may differ in their last bit, so the order of rows is left open. */
static void require_same_rows(const cJSON *a, const cJSON *b, const char *report, const char *view)
{
    require_rows_among(a, b, report, view);
    require_rows_among(b, a, report, view);
}

Test(sameness, one_run_as_cube_ap2_and_stacks_gives_the_same_tables)
{
    struct arena arena = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct random_run made;
        random_run_make(&made, seed, (struct run_size){3 + seed, 1 + seed % 3, 50});
        const char *reports[FORM_COUNT];
        for (enum form form = 0; form < FORM_COUNT; form++)
            reports[form] = write_in_form(&made.run, form, seed, &arena);
        for (size_t i = 0; i < COUNT_OF(views); i++) {
            const cJSON *first = export_words("--metric time --view %s %s", views[i], reports[0]);
            for (enum form form = 1; form < FORM_COUNT; form++)
                require_same_rows(
                    first, export_words("--metric time --view %s %s", views[i], reports[form]),
                    reports[form], views[i]);
        }
        random_run_free(&made);
    }
    arena_free(&arena);
}

static void require_same_output(struct outcome a, struct outcome b, const char *view)
{
    cr_assert(a.status == 0 && b.status == 0, "%s: %s%s", view, a.err, b.err);
    cr_assert(strcmp(a.out, b.out) == 0, "--view %s differs", view);
}

Test(sameness, the_order_of_files_does_not_matter)
{
    enum { RANKS = 20 };
    struct arena arena = {0};
    struct random_run made;
    random_run_make(&made, 1, (struct run_size){RANKS, 2, 50});
    const char *directory = write_in_form(&made.run, FORM_STACKS, 1, &arena);
    uint32_t order[RANKS] = {0};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            uint32_t place = random_below(&random, rank + 1);
            order[rank] = order[place];
            order[place] = rank;
        }
        const char *paths = "";
        for (uint32_t place = 0; place < RANKS; place++)
            paths = arena_format(&arena, "%s %s/perf.%u.txt", paths, directory, order[place]);
        require_same_output(run_words("--export csv --view %s %s", views[i], directory),
                            run_words("--export csv --view %s %s", views[i], paths), views[i]);
    }
    random_run_free(&made);
    arena_free(&arena);
}

static void require_same_with_threads(const char *report, const char *view)
{
    setenv("PRENTICE_THREADS", "1", 1);
    struct outcome alone = run_words("--export csv --view %s %s", view, report);
    setenv("PRENTICE_THREADS", "4", 1);
    require_same_output(alone, run_words("--export csv --view %s %s", view, report), view);
}

/* Threads start at about a million values. */
Test(sameness, four_threads_give_the_same_bytes_as_one)
{
    static const struct run_size sizes[] = {{4, 2, 50}, {1024, 2, 600}};
    struct arena arena = {0};
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        struct random_run made;
        random_run_make(&made, size, sizes[size]);
        const char *report = write_in_form(&made.run, FORM_CUBE, 2 * size, &arena);
        for (size_t i = 0; i < COUNT_OF(views); i++)
            require_same_with_threads(report, views[i]);
        require_same_with_threads(report, "findings");
        random_run_free(&made);
    }
    arena_free(&arena);
}

/* A large text is parsed in pieces, on several threads. Gzipped, it is read line by line. */
static void require_same_as_gzipped(const char *name, struct buffer text)
{
    const char *gzipped = scratch_write_buffer("stacks", rewrite_gzip(text.data, text.length));

    struct outcome wanted = run_words("--export csv --view tree %s", gzipped);
    const char *plain = scratch_write_buffer("stacks", text);
    for (const char *const *threads = (const char *[]){"1", "4", NULL}; *threads; threads++) {
        setenv("PRENTICE_THREADS", *threads, 1);
        struct outcome got = run_words("--export csv --view tree %s", plain);
        require_same_output(wanted, got, name);
        cr_expect_str_eq(got.err, wanted.err);
    }
}

Test(sameness, four_threads_read_folded_stacks_as_one_does)
{
    static const char *const odd_lines[] = {"# a;b 5",       "",         "main 3", "my app 2",
                                            "no count;here", "größe;f 1"};
    struct buffer text = {0};
    uint64_t random = 1;
    for (uint32_t line = 1; text.length < 2000000; line++)
        if (line % 1500 == 0)
            buffer_format(&text, "%s\n", odd_lines[line / 1500 % COUNT_OF(odd_lines)]);
        else
            buffer_format(&text, "main;step_%u;solve_%u %u\n", random_below(&random, 40),
                          random_below(&random, 1 + line / 2000), line % 97);
    require_same_as_gzipped("folded", text);
}

Test(sameness, four_threads_read_perf_script_as_one_does)
{
    static const char *const odd_lines[] = {
        "# app 7 1.000000: 1 cpu-clock:", "app 7/7 2.000000: PERF_RECORD_LOST lost 3",
        "app 7/8 2.000000: 9 cpu-clock: 401000 lone (/bin/app)", "output of the program",
        "\t  401000 orphan (/bin/app)"};
    struct buffer text = {0};
    uint64_t random = 1;
    for (uint32_t sample = 1; text.length < 2000000; sample++) {
        buffer_format(&text, "  app 7/%u 3.%06u: %u cpu-clock:\n", 7 + sample % 3, sample,
                      1 + sample % 89);
        for (uint32_t depth = random_below(&random, 3); depth-- > 0;)
            buffer_format(&text, "\t  402000 solve_%u (/bin/app)\n%s",
                          random_below(&random, 1 + sample / 500),
                          sample % 5 ? "" : "  solve.c:12\n");
        buffer_add(&text, "\t  403000 main (/bin/app)\n\n");
        if (sample % 700 == 0)
            buffer_format(&text, "%s\n", odd_lines[sample / 700 % COUNT_OF(odd_lines)]);
    }
    require_same_as_gzipped("perf script", text);
}

Test(sameness, four_threads_read_the_files_of_an_experiment_as_one_does)
{
    struct arena arena = {0};
    struct random_run made;
    random_run_make(&made, 3, (struct run_size){64, 2, 50});
    made.run.ranks_per_host = 4;
    require_same_with_threads(write_in_form(&made.run, FORM_AP2, 0, &arena), "tree");
    random_run_free(&made);
    arena_free(&arena);
}

Test(sameness, a_run_that_spills_gives_the_figures_of_cube_with_any_threads)
{
    struct arena arena = {0};
    struct random_run made;
    random_run_make(&made, 7, (struct run_size){1024, 2, 1800});
    made.run.ranks_per_host = 128;
    const char *spilling = write_in_form(&made.run, FORM_AP2, 0, &arena);
    const char *cube = write_in_form(&made.run, FORM_CUBE, 0, &arena);
    require_same_with_threads(spilling, "tree");
    require_same_with_threads(spilling, "ranks");
    require_same_rows(export_words("%s", cube), export_words("%s", spilling), spilling, "flat");

    const char *without_room[] = {"env", "TMPDIR=missing", PRENTICE_BINARY, spilling, NULL};
    expect_refusal(run_program(without_room, NULL), "set TMPDIR");
    random_run_free(&made);
    arena_free(&arena);
}
