/* Each rule of the findings, on small made-up runs: one where it holds, and one where it must not.
 */
#include "prentice/builder.h"
#include "prentice/view.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLACES = 4 };

/* A call path, as "main;solve". A frame may name its group: "GPU kernel:triad". */
struct cost_line {
    const char *path;
    double seconds[MOST_PLACES]; /* by rank and then thread */
    double calls;
};

struct made_run {
    int ranks, threads; /* 0 counts as 1 */
    bool groups_overlap;
    double duration;
    struct cost_line lines[8];
};

static uint32_t node_of(struct profile *profile, const char *path)
{
    char *copy = xstrdup(path), *rest = copy;
    uint32_t node = NO_ID;
    for (char *frame; (frame = strsep(&rest, ";"));) {
        struct function function = {.name = frame};
        char *colon = strchr(frame, ':');
        if (colon) {
            *colon = '\0';
            function = (struct function){.name = colon + 1, .group = frame};
        }
        node = profile_node(profile, node, profile_function(profile, &function), NULL, 0);
    }
    free(copy);
    return node;
}

static struct profile *new_profile(void)
{
    struct profile *profile = profile_new(NULL);
    profile->tool = profile->format = "synthetic";
    profile_metric(profile, "time", "s");
    return profile;
}

static struct profile *profile_of(struct made_run run)
{
    struct profile *profile = new_profile();
    int threads = run.threads ? run.threads : 1, places = (run.ranks ? run.ranks : 1) * threads;
    profile->metrics.items[0].groups_overlap = run.groups_overlap;
    profile->duration = run.duration;
    for (int i = 0; i < places; i++) {
        uint32_t location = profile_location(profile, i / threads, i % threads);
        for (const struct cost_line *line = run.lines; line->path; line++) {
            uint32_t node = node_of(profile, line->path);
            profile_add(profile, 0, node, location, line->seconds[i]);
            if (line->calls > 0)
                profile_add_calls(profile, CALLS_PATH, node, location, line->calls);
        }
    }
    return profile;
}

/* The latest of each; a test has a process of its own. */
static struct table *findings, *overview;
static struct viewer *viewer;
static struct profile *viewed;

static void forget(void)
{
    if (!viewed)
        return;
    table_free(findings);
    table_free(overview);
    viewer_free(viewer);
    profile_free(viewed);
    viewed = NULL;
}

TestSuite(rules, .fini = forget);

static void examine(struct profile *profile)
{
    forget();
    struct error error = {0};
    cr_assert(profile_finish(profile, &error), "%s", error.message);
    viewed = profile;
    viewer = viewer_new(profile, NULL, 0);
    struct query query = query_default();
    query.view = VIEW_FINDINGS;
    findings = view_build(viewer, &query, NULL, &error);
    query.view = VIEW_OVERVIEW;
    overview = view_build(viewer, &query, NULL, &error);
    cr_assert(findings && overview, "%s", error.message);
}

#define EXAMINE(...) examine(profile_of((struct made_run){__VA_ARGS__}))

static const char *said(size_t row, const char *key)
{
    const char *text = NULL;
    if (row < findings->row_count)
        text = cell_text(table_row(findings, row), table_column(findings, key));
    return text ? text : "";
}

static void expect_finding(size_t row, const char *kind, const char *name, double cost)
{
    cr_assert_str_eq(said(row, "kind"), kind, "%s: %s", said(row, "kind"), said(row, "text"));
    cr_expect_str_eq(said(row, "name"), name, "%s", said(row, "text"));
    double found = cell_number(table_row(findings, row), table_column(findings, "cost"));
    cr_expect(known(cost) ? fabs(found - cost) < 1e-6 : !known(found), "%g: %s", found,
              said(row, "text"));
    cr_expect_leq(text_width(said(row, "headline")), 78);
}

static void expect_words(size_t row, const char *key, const char *words)
{
    cr_expect(strstr(said(row, key), words), "%s", said(row, key));
}

static double efficiency(const char *key)
{
    for (size_t i = 0; i < overview->row_count; i++)
        if (same_text(cell_text(table_row(overview, i), table_column(overview, "key")), key) &&
            same_text(cell_text(table_row(overview, i), table_column(overview, "section")),
                      "efficiency"))
            return strtod(cell_text(table_row(overview, i), table_column(overview, "value")), NULL);
    return UNKNOWN;
}

Test(rules, a_healthy_run_is_told_so_and_starting_mpi_is_no_communication)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {19, 19}, 0},
                                  {"main;MPI_Init", {8, 8}, 0},
                                  {"main;MPI_Waitall", {1, 1}, 0}});
    expect_finding(0, "hotspot", "solve", UNKNOWN);
    cr_expect_str_eq(said(0, "headline"), "No large loss (efficiency 0.95); solve takes 68%");
}

Test(rules, a_share_that_differs_from_the_tables_says_why)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {6, 2}, 0}, {"main;MPI_Waitall", {4, 6}, 0}});
    expect_words(0, "text", "slowest rank's 10.0 s, and those in tables of the mean, 9.00 s");
}

Test(rules, without_mpi_there_is_no_efficiency)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {19, 19}, 0}});
    cr_expect(!known(efficiency("load_balance")));
}

Test(rules, communication_is_what_every_rank_has)
{
    EXAMINE(.ranks = 4, .lines = {{"main;solve", {5, 5, 7, 5}, 0},
                                  {"main;dot;MPI_Allreduce", {5, 5, 3, 5}, 5000}});
    expect_finding(0, "communication", "MPI_Allreduce", 3);
    expect_words(0, "advice", "Combine the reductions");
    expect_words(0, "text", "caller is dot");
    expect_finding(1, "imbalance", "solve", 1.5);
}

Test(rules, many_short_calls_ask_for_larger_messages)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {7, 7}, 0}, {"main;MPI_Isend", {3, 3}, 1e6}});
    expect_words(0, "advice", "fewer and larger messages");
}

Test(rules, a_library_s_excess_is_charged_to_its_caller)
{
    EXAMINE(.ranks = 4, .lines = {{"main;eos;pow", {4, 4, 4, 4}, 0},
                                  {"main;radiate;pow", {1, 5, 1, 1}, 0},
                                  {"main;MPI_Barrier", {4, 0, 4, 4}, 0}});
    expect_finding(0, "imbalance", "radiate", 3);
    cr_expect_str_eq(said(0, "headline"), "33% lost: radiate is 5.0x slower on rank 1");
}

Test(rules, causes_on_the_same_ranks_are_one_finding)
{
    EXAMINE(.ranks = 4, .lines = {{"main;solve", {2, 2, 6, 2}, 0},
                                  {"main;pack", {1, 1, 3, 1}, 0},
                                  {"main;MPI_Barrier", {6, 6, 0, 6}, 0}});
    expect_finding(0, "imbalance", "solve", 4.5);
    expect_words(0, "text", "solve and pack together");
    expect_finding(1, "wait", "MPI_Barrier", 4.5);
}

Test(rules, an_even_scatter_counts_if_it_costs_a_tenth)
{
    EXAMINE(.ranks = 4, .lines = {{"main;solve", {8.6, 10, 8.3, 8.7}, 0},
                                  {"main;MPI_Barrier", {1.4, 0, 1.7, 1.3}, 0}});
    expect_finding(0, "imbalance", "solve", 1.1);
}

Test(rules, yielding_and_polling_are_waiting)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {4, 10}, 0},
                                  {"main;MPI_Send", {0, 0}, 0},
                                  {"[unknown];sched_yield;KERNEL:do_syscall", {6, 0}, 0}});
    expect_finding(0, "imbalance", "solve", 3);
    cr_expect_float_eq(efficiency("load_balance"), 0.7, 1e-9);

    EXAMINE(.ranks = 2, .lines = {{"main;solve", {4, 10}, 10},
                                  {"main;sweep", {1, 0}, 10},
                                  {"main;sweep;is_done", {2, 0}, 1e6},
                                  {"main;sweep;MPI_Testany", {3, 0}, 1e6}});
    expect_finding(0, "imbalance", "solve", 3);
    expect_finding(1, "wait", "MPI_Testany", 3);
    cr_expect_float_eq(efficiency("load_balance"), 0.7, 1e-9);
}

Test(rules, one_rank_that_works_alone_is_serial)
{
    EXAMINE(.ranks = 4, .lines = {{"main;solve", {6, 6, 6, 6}, 0},
                                  {"main;mesh", {4, 0, 0, 0}, 0},
                                  {"main;MPI_Bcast", {0, 4, 4, 4}, 0}});
    expect_finding(0, "serial", "mesh", 3);
}

Test(rules, barriers_on_every_thread_are_idle_time)
{
    EXAMINE(.threads = 4, .lines = {{"main;OMP:!$omp do @a.c:3", {7, 7, 7, 7}, 0},
                                    {"main;OMP:!$omp barrier @a.c:9", {3, 3, 3, 3}, 0}});
    expect_finding(0, "idle", "!$omp barrier @a.c:9", 3);
    cr_expect_float_eq(efficiency("thread_efficiency"), 0.7, 1e-9);
}

Test(rules, helper_threads_never_count)
{
    EXAMINE(.threads = 4, .lines = {{"main;solve", {10}, 0},
                                    {"progress;epoll_wait", {0, 10, 10}, 0},
                                    {"reader;pthread_cond_wait", {0, 0, 0, 10}, 0}});
    expect_finding(0, "hotspot", "solve", UNKNOWN);
}

Test(rules, io_and_memory_name_the_caller)
{
    EXAMINE(.lines = {{"main;solve", {4}, 0},
                      {"main;dump;fwrite;KERNEL:vfs_write", {3.5}, 0},
                      {"main;grow;malloc", {1.5}, 0},
                      {"main;grow;memcpy", {1}, 0}});
    expect_finding(0, "io", "dump", 3.5);
    expect_finding(1, "memory", "grow", 2.5);
}

Test(rules, tiny_instrumented_functions_are_overhead)
{
    EXAMINE(.lines = {{"main;solve", {7}, 10}, {"main;solve;norm", {3}, 3e7}});
    expect_finding(0, "overhead", "norm", 3);
    EXAMINE(.lines = {{"main;solve", {7}, 10}, {"main;solve;norm", {3}, 3e5}});
    expect_finding(0, "hotspot", "solve", UNKNOWN);
}

Test(rules, copies_that_outlast_the_kernels)
{
    EXAMINE(.groups_overlap = true, .lines = {{"GPU kernel:triad", {1}, 5},
                                              {"GPU memory:[memcpy HtoD]", {26}, 5},
                                              {"CUDA API:cudaMemcpy", {27}, 5}});
    expect_finding(0, "gpu", "[memcpy HtoD]", 26);
}

Test(rules, a_blocking_copy_that_waits_for_kernels_is_no_copy_time)
{
    EXAMINE(.groups_overlap = true,
            .lines = {{"GPU kernel:triad", {9}, 5}, {"HIP API:hipMemcpy", {10}, 5}});
    expect_finding(0, "hotspot", "triad", UNKNOWN);
}

Test(rules, tiny_kernels_are_bound_by_their_launches)
{
    EXAMINE(.groups_overlap = true,
            .lines = {{"GPU kernel:axpy", {2}, 1e6}, {"CUDA API:cudaLaunchKernel", {5}, 1e6}});
    expect_finding(0, "gpu", "axpy", 5);
    expect_words(0, "advice", "Fuse");
}

Test(rules, a_gpu_that_the_host_leaves_idle)
{
    EXAMINE(.groups_overlap = true, .duration = 101,
            .lines = {{"GPU kernel:triad", {10}, 5}, {"CUDA API:cudaDeviceSynchronize", {10}, 5}});
    expect_finding(0, "gpu", "", 90);
}

Test(rules, a_kernel_s_share_is_of_all_that_the_gpu_does)
{
    EXAMINE(.groups_overlap = true,
            .lines = {{"GPU kernel:triad", {8}, 5}, {"GPU memory:[memcpy HtoD]", {2}, 5}});
    cr_expect_str_eq(said(0, "headline"), "Hot spot: triad takes 80% of the GPU's time");
}

Test(rules, nccl_s_kernels_are_communication_and_never_a_cause)
{
    EXAMINE(.ranks = 2, .groups_overlap = true,
            .lines = {{"GPU kernel:triad", {2, 2}, 5},
                      {"GPU kernel:ncclDevKernel_AllReduce", {9, 3}, 5}});
    expect_finding(0, "communication", "ncclDevKernel_AllReduce", 6);
    cr_expect_eq(findings->row_count, 1, "%s", said(1, "text"));
    EXAMINE(.groups_overlap = true, .lines = {{"GPU kernel:triad", {5}, 5},
                                              {"GPU kernel:norm", {4}, 5},
                                              {"GPU kernel:ncclDevKernel_AllReduce", {6}, 5}});
    expect_finding(0, "hotspot", "triad", UNKNOWN);
}

Test(rules, kernels_that_copy_are_copies_but_do_not_hide_the_host_s)
{
    EXAMINE(.groups_overlap = true, .lines = {{"GPU kernel:triad", {1}, 5},
                                              {"GPU kernel:__amd_rocclr_copyBuffer", {3}, 5}});
    expect_finding(0, "gpu", "__amd_rocclr_copyBuffer", 3);
    EXAMINE(.groups_overlap = true, .lines = {{"GPU kernel:triad", {1}, 5},
                                              {"GPU kernel:__amd_rocclr_copyBuffer", {0.1}, 5},
                                              {"HIP API:hipMemcpy", {9}, 5}});
    expect_finding(0, "gpu", "hipMemcpy", 8);
}

Test(rules, a_row_for_a_whole_group_is_not_named_as_a_function)
{
    EXAMINE(.ranks = 4, .lines = {{"USER:USER", {4, 4, 10, 4}, 0}, {"MPI:MPI", {6, 6, 0, 6}, 0}});
    expect_finding(0, "imbalance", "", 4.5);
    expect_words(0, "headline", "computation");
}

Test(rules, waiting_for_a_thread_that_communicates_cancels_no_imbalance)
{
    EXAMINE(.ranks = 2, .threads = 2,
            .lines = {{"step", {9, 0, 1, 0}, 0},
                      {"step;load", {1, 0, 9, 0}, 0},
                      {"gloo:all_reduce", {0, 8.5, 0, 0.5}, 0}});
    expect_finding(0, "imbalance", "load", 4);
}

Test(rules, mpi_that_no_slow_rank_explains_counts_by_its_mean)
{
    EXAMINE(.ranks = 4, .lines = {{"main;solve", {4, 4, 4, 4}, 0},
                                  {"main;MPI_Reduce", {6, 6, 0, 6}, 0},
                                  {"main;MPI_Finalize", {0, 0, 6, 0}, 0}});
    expect_finding(0, "communication", "MPI_Reduce", 4.5);
}

Test(rules, a_short_run_is_mostly_the_start_and_end_of_mpi)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {0.1, 0.1}, 0},
                                  {"main;MPI_Init", {2, 2}, 0},
                                  {"main;MPI_Finalize", {7.9, 7.9}, 0}});
    expect_words(0, "headline", "Start-up and shutdown take 99%");
    cr_expect_eq(findings->row_count, 1, "%s", said(1, "text"));
    EXAMINE(.ranks = 2,
            .lines = {{"main;solve", {0.04, 0.04}, 0}, {"main;MPI_Bcast", {0.001, 0.001}, 0}});
    expect_words(0, "headline", "Only 41.0 ms");
}

Test(rules, a_pool_s_wait_is_the_workers_and_not_the_join)
{
    EXAMINE(.threads = 4, .lines = {{"main;pthread_join", {10, 0, 0, 0}, 0},
                                    {"worker", {0, 6, 6, 6}, 0},
                                    {"worker;pthread_cond_wait", {0, 4, 4, 4}, 0}});
    expect_finding(0, "idle", "pthread_cond_wait", 4);
}

Test(rules, the_overview_s_key_communication_is_only_the_efficiency)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {6, 6}, 0}, {"main;MPI_Bcast", {4, 4}, 0}});
    expect_finding(0, "communication", "MPI_Bcast", 4);
    size_t rows = 0;
    for (size_t i = 0; i < overview->row_count; i++)
        rows += same_text(cell_text(table_row(overview, i), table_column(overview, "key")),
                          "communication");
    cr_expect_eq(rows, 1);
}

Test(rules, a_poor_recording_says_how_to_record_again)
{
    EXAMINE(.ranks = 2, .lines = {{"main;solve", {1, 1}, 0}, {"main;MPI_Init", {2, 2}, 0}});
    expect_finding(0, "quality", "", UNKNOWN);
    expect_words(0, "advice", "longer run");
    EXAMINE(.lines = {{"main;solve", {1}, 0}, {"[unknown]", {2}, 0}});
    expect_words(0, "advice", "-g");
    struct profile *sampled = profile_of((struct made_run){.lines = {{"main;solve", {0.4}, 0}}});
    sampled->metrics.items[0].sample_weight = 0.01;
    examine(sampled);
    expect_words(0, "headline", "Only 40 samples");
}

/* A function of a summary of 8 ranks and 100 s. */
struct printed {
    const char *name;
    double mean, min, max;
};

static void examine_summary(const struct printed *rows, size_t count)
{
    struct profile *profile = new_profile();
    profile_set_rank_count(profile, 8);
    profile_report(profile, 0, (struct subject){.kind = SUBJECT_PERCENT_BASE}, RANK_MEAN)->total =
        100;
    for (size_t i = 0; i < count; i++) {
        uint32_t function = profile_function(profile, &(struct function){.name = rows[i].name});
        struct figures *figures =
            profile_report(profile, 0, (struct subject){SUBJECT_FUNCTION, function}, RANK_MEAN);
        figures->self = rows[i].mean;
        figures->min = rows[i].min;
        figures->max = rows[i].max;
        figures->imb = rows[i].max - rows[i].mean;
    }
    examine(profile);
}

Test(rules, in_a_summary_no_saving_passes_the_time_in_mpi)
{
    examine_summary((struct printed[]){{"solve", 90, 70, 105}, {"MPI_Waitall", 10, 1, 20}}, 2);
    expect_finding(0, "imbalance", "solve", 10);
}

Test(rules, ranks_with_different_roles_are_not_out_of_balance)
{
    examine_summary(
        (struct printed[]){{"forces", 72, 0, 96}, {"fft", 22, 0, 88}, {"MPI_Waitall", 6, 4, 12}},
        3);
    expect_finding(0, "hotspot", "forces", UNKNOWN);
}

Test(rules, waits_alone_show_an_imbalance)
{
    examine_summary(
        (struct printed[]){{"render", 70, UNKNOWN, UNKNOWN}, {"MPI_Barrier", 30, 1, 40}}, 2);
    expect_finding(0, "imbalance", "MPI_Barrier", 29);
    expect_words(0, "text", "in render");
}

/* One file of a run of 4 ranks and 100 s, with 1,000 accesses on each rank. */
static void examine_file(const double seconds[4], double meta_share, double small_accesses)
{
    struct profile *profile = new_profile();
    uint32_t meta = profile_metric(profile, "meta_time", "s");
    uint32_t small = profile_metric(profile, "small_accesses", "count");
    uint32_t file =
        profile_function(profile, &(struct function){.name = "/out/a.h5", .group = "POSIX"});
    for (size_t i = 0; i < profile->metrics.count; i++)
        profile->metrics.items[i].groups_overlap = true;
    for (int rank = 0; rank < 4; rank++) {
        uint32_t at = profile_location(profile, rank, 0);
        profile_report(profile, 0, (struct subject){.kind = SUBJECT_RUN}, rank)->total = 100;
        profile_add_flat(profile, 0, VALUES_FUNCTION_SELF, file, at, seconds[rank]);
        profile_add_flat(profile, meta, VALUES_FUNCTION_SELF, file, at, meta_share * seconds[rank]);
        profile_add_flat(profile, small, VALUES_FUNCTION_SELF, file, at, small_accesses);
        profile_add_calls(profile, CALLS_FUNCTION, file, at, 1000);
    }
    examine(profile);
}

Test(rules, a_slow_file_is_named_with_its_reason)
{
    examine_file((double[]){20, 20, 20, 20}, 0.8, 0);
    expect_finding(0, "io", "/out/a.h5", 20);
    cr_expect_str_eq(said(0, "headline"), "20% lost: opening and closing a.h5");
    examine_file((double[]){20, 20, 20, 20}, 0, 900);
    cr_expect_str_eq(said(0, "headline"), "20% lost: small accesses to a.h5");
    examine_file((double[]){8, 0, 0, 0}, 0, 0);
    cr_expect_str_eq(said(0, "headline"), "8.0% lost: one rank's I/O to a.h5");
    examine_file((double[]){8, 8, 8, 8}, 0, 900);
    expect_finding(0, "hotspot", "/out/a.h5", UNKNOWN);
}

Test(rules, the_profiler_s_errors_come_first_and_an_all_clear_is_no_headline)
{
    struct profile *profile = new_profile();
    profile_note(profile, "Threads", "Thread usage appears to be well-optimized.");
    profile_note(profile, "Caches", "Many loads miss.");
    profile_note(profile, "Error", "The driver is not loaded.");
    examine(profile);
    expect_words(0, "headline", "driver");
    expect_words(1, "headline", "loads miss");
    expect_words(2, "text", "well-optimized");
    cr_expect_str_eq(said(2, "headline"), "");
}

enum { SMALL_FUNCTIONS = 400 };

/* Four ranks wait for each other. main calls `chemistry` and `transport`, each with many small
 * functions, and on rank 2 those are slower by these factors. */
static struct profile *small_functions(double chemistry_factor, double transport_factor)
{
    const double chemistry = 6, transport = 4;
    double slow = chemistry * chemistry_factor + transport * transport_factor;
    struct profile *profile = new_profile();
    for (int rank = 0; rank < 4; rank++) {
        uint32_t location = profile_location(profile, rank, 0);
        for (int i = 0; i < SMALL_FUNCTIONS; i++) {
            char path[64];
            snprintf(path, sizeof path, "main;chemistry;react_%d", i);
            profile_add(profile, 0, node_of(profile, path), location,
                        chemistry * (rank == 2 ? chemistry_factor : 1) / SMALL_FUNCTIONS);
            snprintf(path, sizeof path, "main;transport;advect_%d", i);
            profile_add(profile, 0, node_of(profile, path), location,
                        transport * (rank == 2 ? transport_factor : 1) / SMALL_FUNCTIONS);
        }
        profile_add(profile, 0, node_of(profile, "main;MPI_Barrier"), location,
                    rank == 2 ? 0 : slow - chemistry - transport);
    }
    return profile;
}

Test(rules, an_excess_in_many_small_functions_is_charged_to_their_caller)
{
    examine(small_functions(1.5, 1));
    expect_finding(0, "imbalance", "chemistry", 2.25);
    expect_words(0, "headline", "work is 1.3x slower on rank 2, mostly in chemistry");
}

Test(rules, a_function_that_waits_longer_on_the_slow_rank_is_not_blamed_for_its_work)
{
    struct profile *profile = small_functions(1.5, 1);
    for (int rank = 0; rank < 4; rank++)
        profile_add(profile, 0,
                    node_of(profile, rank == 2 ? "main;step;halo;MPI_Recv" : "main;MPI_Barrier"),
                    profile_location(profile, rank, 0), 3);
    examine(profile);
    expect_finding(1, "imbalance", "chemistry", 2.25); /* after the 3 s of MPI on every rank */
}

Test(rules, a_rank_that_is_slow_throughout_has_no_function_to_blame)
{
    examine(small_functions(1.5, 1.5));
    expect_finding(0, "imbalance", "", 3.75);
}
