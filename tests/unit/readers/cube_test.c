#include "prentice/load.h"
#include "prentice/text.h"
#include "support/harness.h"
#include "writers/cube_writer.h"
#include "writers/stack_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Files from the writer. */

static const struct synthetic_function functions[] = {
    {"main", "tide.cc", 90, false},
    {"advance", "tide.cc", 60, false},
    {"Mesh<3>::flux", "mesh.cc", 30, false},
    {"MPI_Waitall", NULL, 0, true},
};

static const struct synthetic_path paths[] = {
    {NO_ID, 0, 91}, {0, 1, 61}, {0, 3, 0}, {1, 2, 33}, {3, 3, 0}, {1, 2, 35}, {NO_ID, 3, 0},
};

static uint64_t self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    (void)run;
    return path == 1 ? 0 : (uint64_t)(path + 1) * (rank + 1) * (thread + 1) * 100000000;
}

static uint64_t calls(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread)
{
    (void)run;
    return thread || path == 2 ? 0 : path + rank + 1;
}

static const struct synthetic_run tide = {
    "tide", 3, 2, 2, functions, COUNT_OF(functions), paths, COUNT_OF(paths), self_ns, calls, NULL};

static const char *write_tide(const char *name, const struct cube_options *options)
{
    const char *path = scratch_path(name);
    cr_assert(write_cubex(&tide, path, options));
    return path;
}

static void expect_tide_times(const cJSON *flat, double per_second)
{
    const cJSON *flux = row_where(flat, "name", "Mesh<3>::flux");
    expect_number(flux, "self", 6 * per_second);
    expect_number(flux, "total", 9 * per_second);
    expect_number(flux, "max", 9 * per_second);
    expect_number(row_where(flat, "name", "MPI_Waitall"), "self", 9 * per_second);
    cr_expect_eq(number_of(row_where(flat, "name", "advance"), "max"), 0, "noise is left over");
}

Test(cube, every_form_of_storage_gives_the_same_figures)
{
    for (unsigned form = 0; form < 32; form++) {
        struct cube_options options = {form & 1, form & 2, form & 4, form & 8, form & 16};
        const cJSON *flat = export_json(write_tide("profile.cubex", &options));
        expect_tide_times(flat, 1);
        expect_number(row_where(flat, "name", "Mesh<3>::flux"), "calls", 12);
        expect_number(row_where(flat, "name", "Mesh<3>::flux"), "line", 30);
        expect_null(row_where(flat, "name", "MPI_Waitall"), "file");
    }
}

Test(cube, stacks_of_the_same_run_agree)
{
    const struct stack_options options = {.passes = 3, .with_lines = true};
    for (uint32_t rank = 0; rank < tide.ranks; rank++) {
        char name[32];
        snprintf(name, sizeof name, "perf/rank.%u", rank);
        cr_assert(write_perf_script(&tide, rank, scratch_path(name), &options));
        snprintf(name, sizeof name, "folded/rank.%u", rank);
        cr_assert(write_folded(&tide, rank, scratch_path(name), &options));
    }
    expect_tide_times(export_json("--metric", "time", scratch_path("perf")), 1);
    expect_tide_times(export_json(scratch_path("folded")), 1e9);
}

Test(cube, a_directory_opens_its_best_view_with_chosen_settings)
{
    write_tide("run/summary.cubex", NULL);
    write_tide("run/scout.cubex", NULL);
    write_tide("run/profile.cubex", NULL);
    scratch_write("run/scorep.cfg", "SCOREP_TIMER='tsc'\nSCOREP_PRIVATE='hunter2'\n");
    const cJSON *flat = export_json(scratch_path("run"));
    expect_tide_times(flat, 1);
    struct outcome overview = run_prentice("--view", "overview", scratch_path("run"));
    cr_expect(strstr(overview.out, "tsc") && !strstr(overview.out, "hunter2"));

    struct error error = {0};
    const char *directory = scratch_path("run");
    struct catalog *catalog =
        catalog_scan(&(struct load_request){.paths = &directory, .path_count = 1}, NULL, &error);
    cr_assert(catalog);
    cr_expect(ends_with(catalog_run(catalog, 0)->paths[0], "scout.cubex"));
    cr_expect(ends_with(catalog_run(catalog, 2)->paths[0], "summary.cubex"));
    catalog_free(catalog);
}

Test(cube, a_directory_without_a_profile_says_so)
{
    scratch_write("run/scorep.cfg", "SCOREP_TIMER='tsc'\n");
    expect_refusal(run_prentice(scratch_path("run")), "no profile");
}

Test(cube, a_file_that_shrinks_while_open_gives_a_message)
{
    const char *path = write_tide("profile.cubex", NULL);
    struct error error = {0};
    struct profile *profile =
        load_profile(&(struct load_request){.paths = &path, .path_count = 1}, NULL, &error);
    cr_assert(profile);
    const struct row_source *rows = profile->metrics.items[profile->main_metric].rows[VALUES_PATH];
    double sums[6] = {0};
    void *scratch = xmalloc(rows->scratch_size);
    cr_expect(rows->add(rows, 0, sums, scratch, &error));
    cr_expect(is_close(sums[5], 0.6));
    cr_assert_eq(truncate(path, 600), 0);
    cr_expect(!rows->add(rows, 0, sums, scratch, &error));
    cr_expect(strstr(error.message, "has changed since it was opened"));
    free(scratch);
    profile_free(profile);
}

Test(cube, a_file_cut_before_its_anchor_is_refused)
{
    const char *path = write_tide("profile.cubex", NULL);
    cr_assert_eq(truncate(path, 2000), 0);
    expect_refusal(run_prentice(path), "cut short");
}

Test(cube, reads_version_3)
{
    const char *path = fixture_path("cube/synthetic-version3.cube");
    const cJSON *flat = export_json(path);
    cr_expect_eq(row_count(flat), 3);
    expect_number(row_where(flat, "name", "tide"), "total", 6.75);
    expect_number(row_where(flat, "name", "flux"), "calls", 20);
    expect_number(row_where(flat, "name", "MPI_Recv"), "calls", 0);
    flat = export_json("--metric", "mpi_latesender", path);
    expect_number(row_where(flat, "name", "MPI_Recv"), "max", 4);
}

Test(cube, refuses_a_version_3_row_of_the_wrong_length)
{
    char *text = xstrdup(read_whole_file(fixture_path("cube/synthetic-version3.cube"), NULL));
    strstr(text, ">2 6<")[2] = '.';
    expect_refusal(run_prentice(scratch_write("short.cube", text)), "not 2 numbers");
    free(text);
}

/* Files put together member by member, for what the writer does not write. Numbers are in this
 * machine's byte order. */

#define METRIC(id, storage, name, type)                                                            \
    "<metric id='" #id "' type='" storage "'><uniq_name>" name "</uniq_name><dtype>" type          \
    "</dtype></metric>"
#define REGION(id, name) "<region id='" #id "'><name>" name "</name></region>"
#define LOCATION(id, thread) "<location Id='" #id "'><rank>" #thread "</rank></location>"
#define PROCESS(rank, locations)                                                                   \
    "<locationgroup Id='0'><name>Rank " #rank "</name><rank>" #rank "</rank>" locations            \
    "</locationgroup>"
#define HOST(name, inside) "<systemtreenode Id='0'><name>" name "</name>" inside "</systemtreenode>"
#define ONE_PATH REGION(0, "main") "<cnode id='0' calleeId='0'/>"
#define ONE_THREAD HOST("node n1", PROCESS(0, LOCATION(0, 0)))

static void add_member(struct buffer *tar, const char *name, const void *bytes, size_t size)
{
    char block[512] = {0};
    snprintf(block, 100, "%s", name);
    snprintf(block + 124, 12, "%011o", (unsigned)size);
    snprintf(block + 257, 6, "ustar");
    buffer_add_bytes(tar, block, sizeof block);
    buffer_add_bytes(tar, bytes, size);
    memset(block, 0, sizeof block);
    buffer_add_bytes(tar, block, sizeof block - size % sizeof block);
}

static struct buffer start_archive(const char *metrics, const char *program, const char *system)
{
    struct buffer tar = {0};
    char *anchor = xformat("<cube version='4.4'><metrics>%s</metrics><program>%s</program>"
                           "<system>%s</system></cube>",
                           metrics, program, system);
    add_member(&tar, "anchor.xml", anchor, strlen(anchor));
    free(anchor);
    return tar;
}

static void add_dense_metric(struct buffer *tar, int id, const void *values, size_t size)
{
    char name[16], index[18] = "CUBEX.INDEX";
    memcpy(index + 11, &(uint32_t){1}, sizeof(uint32_t));
    index[17] = 3;
    snprintf(name, sizeof name, "%d.index", id);
    add_member(tar, name, index, sizeof index);
    struct buffer data = {0};
    buffer_add(&data, "CUBEX.DATA");
    buffer_add_bytes(&data, values, size);
    snprintf(name, sizeof name, "%d.data", id);
    add_member(tar, name, data.data, data.length);
    free(data.data);
}

static const char *end_archive(struct buffer *tar, bool with_end_mark)
{
    static const char end_mark[1024];
    buffer_add_bytes(tar, end_mark, with_end_mark ? sizeof end_mark : 0);
    const char *path = scratch_write_bytes("built.cubex", tar->data, tar->length);
    free(tar->data);
    return path;
}

static double self_of_main(const char *path, const char *metric)
{
    return number_of(row_where(export_json("--metric", metric, path), "name", "main"), "self");
}

Test(cube, inclusive_rows_are_neither_in_pre_order_nor_breadth_first)
{
    struct buffer tar = start_archive(
        METRIC(0, "INCLUSIVE", "time", "DOUBLE"),
        REGION(0, "main") REGION(1, "a") REGION(2, "a1") REGION(3, "a11") REGION(4, "b") REGION(
            5, "b1") "<cnode id='5' calleeId='0'><cnode id='4' calleeId='1'>"
                     "<cnode id='3' calleeId='2'><cnode id='2' calleeId='3'/></cnode></cnode>"
                     "<cnode id='1' calleeId='4'><cnode id='0' calleeId='5'/></cnode></cnode>",
        ONE_THREAD);
    const double totals[] = {100, 60, 30, 40, 15, 7, 0}; /* with a spare row, as Scalasca writes */
    add_dense_metric(&tar, 0, totals, sizeof totals);
    const cJSON *flat = export_json(end_archive(&tar, true));
    expect_number(row_where(flat, "name", "main"), "self", 10);
    expect_number(row_where(flat, "name", "a1"), "self", 25);
    expect_number(row_where(flat, "name", "b"), "self", 23);
    expect_null(row_where(flat, "name", "b"), "calls");
}

Test(cube, the_region_around_the_whole_run_is_not_mpi)
{
    struct buffer tar =
        start_archive(METRIC(0, "EXCLUSIVE", "time", "DOUBLE"),
                      "<region id='0'><name>PARALLEL</name><paradigm>mpi</paradigm></region>"
                      "<region id='1'><name>MPI_Recv</name><paradigm>mpi</paradigm></region>"
                      "<cnode id='0' calleeId='0'><cnode id='1' calleeId='1'/></cnode>",
                      ONE_THREAD);
    add_dense_metric(&tar, 0, (double[]){7, 2}, 16);
    const cJSON *rank = row_at(export_json("--view", "ranks", end_archive(&tar, true)), 0);
    expect_number(rank, "mpi", 2);
    expect_number(rank, "compute", 7);
}

Test(cube, reads_each_type_of_value)
{
    struct buffer tar = start_archive(
        METRIC(0, "EXCLUSIVE", "small", "INT16") METRIC(1, "EXCLUSIVE", "counter", "UINT64")
            METRIC(2, "EXCLUSIVE", "least", "MINDOUBLE") METRIC(3, "EXCLUSIVE", "tau", "TAU_ATOMIC")
                METRIC(4, "EXCLUSIVE", "rate", "RATE") METRIC(5, "EXCLUSIVE", "none", "DOUBLE")
                    METRIC(6, "POSTDERIVED", "derived", "DOUBLE")
                        METRIC(7, "EXCLUSIVE", "broken", "DOUBLE"),
        ONE_PATH, HOST("n1", PROCESS(0, LOCATION(0, 0) LOCATION(1, 1))));
    unsigned char atomic[72] = {0};
    memcpy(atomic + 36 + 20, &(double){2.5}, sizeof(double));
    add_dense_metric(&tar, 0, (int16_t[]){-3, 300}, 4);
    add_dense_metric(&tar, 1, (uint64_t[]){UINT64_MAX - 116, ((uint64_t)1 << 52) + 1}, 16);
    add_dense_metric(&tar, 2, (double[]){4, 1.5}, 16);
    add_dense_metric(&tar, 3, atomic, sizeof atomic);
    add_dense_metric(&tar, 7, (double[]){1, UNKNOWN}, 16);
    const char *path = end_archive(&tar, true);
    cr_expect_eq(self_of_main(path, "small"), 297);
    cr_expect_eq(self_of_main(path, "counter"), 0x1p52 + 1);
    cr_expect_eq(self_of_main(path, "least"), 1.5);
    cr_expect_eq(self_of_main(path, "tau"), 2.5);
    cr_expect_eq(self_of_main(path, "none"), 0);
    cr_expect(has_warning(export_json(path), "the metric rate is left out"));
    expect_refusal(run_prentice("--metric", "derived", path), "derived");
    expect_refusal(run_prentice("--metric", "broken", path), "not a number");
}

Test(cube, columns_follow_ids_and_accelerators_are_not_ranks)
{
    struct buffer tar = start_archive(
        METRIC(0, "EXCLUSIVE", "time", "DOUBLE"), ONE_PATH,
        HOST(
            "machine m",
            HOST("rack 1", HOST("card 2", PROCESS(0, LOCATION(2, 0)))) HOST(
                "rack 2",
                HOST("card 2",
                     PROCESS(
                         1,
                         LOCATION(
                             0, 0)) "<locationgroup Id='2'>"
                                    "<rank>2</rank><type>accelerator</type>"
                                    "<attr key='Creating location group' value='Rank 0'/>" LOCATION(
                                        1, 0) "</locationgroup>"))));
    add_dense_metric(&tar, 0, (double[]){1, 20, 300}, 24);
    const cJSON *ranks = export_json("--view", "ranks", end_archive(&tar, true));
    cr_expect_eq(row_count(ranks), 2);
    expect_number(row_where(ranks, "rank", "0"), "self", 320);
    expect_text(row_where(ranks, "rank", "1"), "host", "rack 2/card 2");
}

Test(cube, a_metric_lost_to_a_cut_or_damage_is_not_zero)
{
    struct buffer tar = start_archive(METRIC(0, "EXCLUSIVE", "time", "DOUBLE")
                                          METRIC(1, "EXCLUSIVE", "bytes_sent", "UINT64")
                                              METRIC(2, "EXCLUSIVE", "visits", "UINT64"),
                                      ONE_PATH, ONE_THREAD);
    add_dense_metric(&tar, 0, (double[]){3}, 8);
    add_dense_metric(&tar, 1, (uint64_t[]){1}, 4);
    const cJSON *flat = export_json(end_archive(&tar, false));
    expect_number(row_at(flat, 0), "self", 3);
    expect_null(row_at(flat, 0), "calls");
    cr_expect(has_warning(flat, "these metrics are left out: visits"));
    cr_expect(has_warning(flat, "the metric bytes_sent is left out"));
}

#define NAMED_LOCATION(id, thread, name, type)                                                     \
    "<location Id='" #id "'><name>" name "</name><rank>" #thread "</rank><type>" type              \
    "</type></location>"

/* A file whose one call path has these times, one for each column. */
static const char *with_system(const char *system, const double *times, size_t count)
{
    char *host = xformat(HOST("node n1", "%s"), system);
    struct buffer tar = start_archive(METRIC(0, "EXCLUSIVE", "time", "DOUBLE")
                                          METRIC(1, "EXCLUSIVE", "max_time", "MAXDOUBLE"),
                                      ONE_PATH, host);
    free(host);
    add_dense_metric(&tar, 0, times, count * sizeof *times);
    add_dense_metric(&tar, 1, times, count * sizeof *times);
    return end_archive(&tar, true);
}

Test(cube, gpu_contexts_take_no_rank_numbers)
{
    const char *path = with_system(
        "<locationgroup Id='0'><name>MPI Rank 0</name><rank>0</rank>"
        "<location Id='0'/></locationgroup>"
        "<locationgroup Id='1'><name>CUDA Context 1</name><rank>1</rank><type>accelerator</type>"
        "<attr key='Creating location group' value='MPI Rank 0'/>"
        "<location Id='1'/></locationgroup>"
        "<locationgroup Id='2'><name>MPI Rank 1</name><rank>2</rank>"
        "<location Id='2'/></locationgroup>",
        (double[]){1, 20, 300}, 3);
    const cJSON *ranks = export_json("--view", "ranks", path);
    expect_number(ranks, "ranks", 2);
    expect_number(row_where(ranks, "rank", "0"), "self", 21);
    expect_number(row_where(ranks, "rank", "1"), "self", 300);
    expect_text(row_where(ranks, "rank", "1"), "host", "n1");
}

/* main > triad > cuLaunchKernel on the host; KERNELS > triad and COMPUTE IDLE on the GPU. */
Test(cube, kernels_are_the_gpu_s_work_though_the_host_has_a_stub_of_their_name)
{
    struct buffer tar = start_archive(
        "<metric id='0' type='EXCLUSIVE'><uniq_name>time</uniq_name><uom>sec</uom>"
        "<dtype>DOUBLE</dtype></metric>",
        REGION(0, "main") REGION(1, "triad") REGION(2, "cuLaunchKernel") REGION(
            3, "COMPUTE IDLE") "<region id='4'><name>KERNELS</name><role>artificial</role></region>"
                               "<cnode id='0' calleeId='0'><cnode id='1' calleeId='1'><cnode "
                               "id='2' calleeId='2'/></cnode>"
                               "<cnode id='3' calleeId='4'><cnode id='4' calleeId='1'/><cnode "
                               "id='5' calleeId='3'/>"
                               "</cnode></cnode>",
        HOST("node n1", PROCESS(0, LOCATION(0, 0) LOCATION(1, 1))));
    add_dense_metric(&tar, 0, (double[]){7, 0, 0, 0, 3, 0, 0, 0, 0, 1, 0, 9}, 12 * sizeof(double));
    const char *path = end_archive(&tar, true);
    const cJSON *flat = export_json(path);
    expect_text(row_where(flat, "name", "triad"), "group", "GPU kernel");
    expect_text(row_where(flat, "name", "COMPUTE IDLE"), "group", "USER");
    const cJSON *first = row_at(export_json("--view", "findings", path), 0);
    expect_text(first, "kind", "gpu");
    expect_number(first, "cost", 9);
}

Test(cube, each_rank_has_a_main_thread_where_thread_numbers_run_on)
{
    const char *path = with_system(PROCESS(0, LOCATION(0, 0) LOCATION(1, 1))
                                       PROCESS(1, LOCATION(2, 2) LOCATION(3, 3)),
                                   (double[]){10, 1, 12, 2}, 4);
    expect_number(row_at(export_json("--threads", "main", path), 0), "self", 11);
    expect_number(row_at(export_json("--threads", "1", path), 0), "self", 1.5);
}

Test(cube, a_metric_location_is_no_thread_but_keeps_its_values)
{
    const char *path = with_system(
        PROCESS(0, NAMED_LOCATION(0, 2, "energy", "metric") LOCATION(1, 0) LOCATION(2, 1)),
        (double[]){0.5, 10, 8}, 3);
    const cJSON *threads = export_json("--view", "ranks", "--by", "thread", path);
    cr_expect_eq(row_count(threads), 2);
    expect_number(row_where(threads, "thread", "0"), "self", 10.5);
    expect_number(row_where(threads, "thread", "1"), "self", 8);
}

Test(cube, the_workers_sum_of_key_threads_is_no_slow_thread)
{
    const char *path =
        with_system(PROCESS(0, LOCATION(0, 0) LOCATION(1, 1) LOCATION(2, 2)
                                   NAMED_LOCATION(3, 3, "aggregated worker threads", "thread")),
                    (double[]){10, 9, 11, 50}, 4);
    const cJSON *flat = export_json("--by", "thread", path);
    expect_number(row_at(flat, 0), "self", 80);
    expect_number(row_at(flat, 0), "max", 11);
    cr_expect(has_warning(flat, "key threads"));
    expect_number(row_at(export_json("--threads", "main", path), 0), "self", 10);
}

Test(cube, clusters_of_threads_are_not_compared)
{
    const char *path = with_system(PROCESS(0, NAMED_LOCATION(0, 0, "cluster 0", "thread")
                                                  NAMED_LOCATION(1, 1, "cluster 1", "thread")),
                                   (double[]){10, 70}, 2);
    const cJSON *threads = export_json("--view", "ranks", "--by", "thread", path);
    cr_expect_eq(row_count(threads), 1);
    cr_expect(has_warning(threads, "merged threads"));
    cr_expect_eq(self_of_main(path, "time"), 80);
    cr_expect_eq(self_of_main(path, "max_time"), 70);
}

#define TASKS_REGION "<region id='4'><name>TASKS</name><role>artificial</role></region>"
#define USER_REGIONS REGION(0, "app") REGION(1, "barrier") REGION(2, "task") REGION(3, "compute")
#define BARRIER_WITH_STUB "<cnode id='1' calleeId='1'><cnode id='2' calleeId='2'/></cnode>"
#define TASKS_TREE                                                                                 \
    "<cnode id='3' calleeId='4'><cnode id='4' calleeId='2'><cnode id='5' calleeId='3'/>"           \
    "</cnode></cnode>"

static void expect_tasks_once(const cJSON *flat)
{
    expect_number(row_where(flat, "name", "app"), "self", 1.5);
    expect_number(row_where(flat, "name", "barrier"), "self", 0.5);
    expect_number(row_where(flat, "name", "task"), "self", 1);
    expect_number(row_where(flat, "name", "task"), "total", 8);
    expect_number(row_where(flat, "name", "compute"), "self_pct", 70);
}

Test(cube, tasks_under_the_root_count_once)
{
    struct buffer tar = start_archive(
        METRIC(0, "INCLUSIVE", "time", "DOUBLE") METRIC(1, "EXCLUSIVE", "remapped", "DOUBLE")
            METRIC(2, "EXCLUSIVE", "visits", "DOUBLE"),
        USER_REGIONS TASKS_REGION "<cnode id='0' calleeId='0'>" BARRIER_WITH_STUB TASKS_TREE
                                  "</cnode>",
        ONE_THREAD);
    add_dense_metric(&tar, 0, (double[]){10, 8.5, 8, 8, 8, 7}, 48);
    add_dense_metric(&tar, 1, (double[]){-6.5, 0.5, 8, 0, 1, 7}, 48);
    add_dense_metric(&tar, 2, (double[]){1, 1, 9, 0, 4, 4}, 48);
    const char *path = end_archive(&tar, true);
    const cJSON *flat = export_json(path);
    expect_tasks_once(flat);
    expect_number(row_where(flat, "name", "app"), "calls", 1);
    expect_number(row_where(flat, "name", "task"), "calls", 4);
    expect_tasks_once(export_json("--metric", "remapped", path));
}

Test(cube, tasks_beside_the_root_count_once)
{
    struct buffer tar =
        start_archive(METRIC(0, "INCLUSIVE", "time", "DOUBLE"),
                      USER_REGIONS TASKS_REGION "<cnode id='0' calleeId='0'>" BARRIER_WITH_STUB
                                                "</cnode>" TASKS_TREE,
                      ONE_THREAD);
    add_dense_metric(&tar, 0, (double[]){10, 8.5, 8, 8, 8, 7}, 48);
    expect_tasks_once(export_json(end_archive(&tar, true)));
}

Test(cube, callees_that_outlast_their_caller_get_a_warning)
{
    const double callees[] = {10.001, 13};
    for (size_t i = 0; i < COUNT_OF(callees); i++) {
        struct buffer tar = start_archive(
            METRIC(0, "INCLUSIVE", "time", "DOUBLE"),
            REGION(0, "main")
                REGION(1, "flux") "<cnode id='0' calleeId='0'><cnode id='1' calleeId='1'/></cnode>",
            ONE_THREAD);
        add_dense_metric(&tar, 0, (double[]){10, callees[i]}, 16);
        const cJSON *flat = export_json(end_archive(&tar, true));
        cr_expect_eq(has_warning(flat, "the self time of main is negative"), i == 1);
    }
}
