#include "prentice/memory.h"
#include "support/harness.h"
#include "writers/ap2_writer.h"

#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char samples[] = "craypat/synthetic-samples.ap2";

static const struct synthetic_function functions[] = {
    {"main", "tide.c", 3, false}, {"advect", "tide.c", 20, false}, {"MPI_Wait", NULL, 0, true}};
static const struct synthetic_path paths[] = {{NO_ID, 0, 5}, {0, 1, 24}, {1, 2, 0}};

/* Rank r spends 1 s in main, r + 1 s in advect and 2 s in MPI_Wait. */
static uint64_t self_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    (void)run, (void)thread;
    return UINT64_C(1000000000) * (path == 0 ? 1 : path == 1 ? rank + 1 : 2);
}

static uint64_t calls(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                      uint32_t thread)
{
    (void)run, (void)rank, (void)thread;
    return path ? 10 : 1;
}

/* Five ranks on three hosts. */
static const char *write_experiment(void)
{
    struct synthetic_run run = {
        "tide",          5,       1,     2,   functions, COUNT_OF(functions), paths,
        COUNT_OF(paths), self_ns, calls, NULL};
    cr_assert(write_ap2_directory(&run, scratch_path("run")));
    return scratch_path("run");
}

static const char *edit(const char *name, const char *sql)
{
    sqlite3 *database;
    cr_assert_eq(sqlite3_open(scratch_path(name), &database), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK, "%s", sql);
    sqlite3_close(database);
    return scratch_path(name);
}

static const char *edited_samples(const char *sql)
{
    size_t size;
    const char *bytes = read_whole_file(fixture_path(samples), &size);
    scratch_write_bytes("edited.ap2", bytes, size);
    return edit("edited.ap2", sql);
}

Test(craypat_ap2, merges_the_files_of_a_directory)
{
    const char *directory = write_experiment();
    const char *ways[] = {directory, scratch_path("run/index.ap2"), scratch_path("run/ap2-files")};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const cJSON *flat = export_json(ways[i]), *advect = row_where(flat, "name", "advect");
        expect_number(flat, "ranks", 5);
        expect_number(advect, "self", 3);
        expect_number(advect, "total", 5);
        expect_number(advect, "calls", 10);
        expect_number(advect, "max_rank", 4);
        expect_number(advect, "line", 20);
        expect_text(row_where(flat, "name", "MPI_Wait"), "group", "MPI");
    }
    const cJSON *ranks = export_json("--view", "ranks", directory);
    expect_text(row_where(ranks, "rank", "3"), "host", "nid000001");
    expect_number(row_where(ranks, "rank", "3"), "mpi", 2);
}

/* Rank r spends p s and r ns on path p. */
static uint64_t rising_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                          uint32_t thread)
{
    (void)run, (void)thread;
    return UINT64_C(1000000000) * path + rank;
}

/* 10 MB of times in one file, which is more than is read ahead. */
Test(craypat_ap2, reads_on_past_the_backlog)
{
    enum { RANKS = 4096, PATHS = 300 };
    static struct synthetic_path chain[PATHS] = {{NO_ID, 0, 5}};
    for (uint32_t i = 1; i < PATHS; i++)
        chain[i] = (struct synthetic_path){i - 1, 1, 24};
    struct synthetic_run run = {"tide", RANKS, 1,         RANKS, functions, 2,
                                chain,  PATHS, rising_ns, calls, NULL};
    cr_assert(write_ap2_directory(&run, scratch_path("run")));
    const cJSON *advect = row_where(export_json(scratch_path("run")), "name", "advect");
    expect_number(advect, "self", (PATHS - 1) * (PATHS / 2.0 + (RANKS - 1) / 2e9));
    expect_number(advect, "calls", (PATHS - 1) * 10);
    expect_number(advect, "max_rank", RANKS - 1);
}

Test(craypat_ap2, a_lone_data_file_says_that_ranks_are_missing)
{
    write_experiment();
    const cJSON *flat = export_json(scratch_path("run/ap2-files/000001.ap2"));
    expect_number(row_where(flat, "name", "advect"), "self", 3.5);
    cr_expect(has_warning(flat, "only 2 of the run's 5 ranks"));
}

Test(craypat_ap2, a_damaged_file_costs_only_its_own_ranks)
{
    const char *directory = write_experiment();
    edit("run/ap2-files/000000.ap2", "UPDATE Data_Calls SET data = x'0200' WHERE ctidx = 3");
    cr_assert_eq(unlink(scratch_path("run/ap2-files/000002.ap2")), 0);
    const cJSON *flat = export_json(directory);
    expect_number(row_where(flat, "name", "advect"), "self", 3.5);
    cr_expect(has_warning(flat, "000000.ap2"));
    cr_expect(has_warning(flat, "000002.ap2"));
    const cJSON *counters = export_json("--view", "counters", directory);
    expect_number(row_where(counters, "counter", "Process Time"), "value", 6.5);
}

Test(craypat_ap2, follows_the_list_of_ranks)
{
    const char *directory = write_experiment();
    edit("run/ap2-files/000000.ap2", "UPDATE Data_ByName SET data = x'0200000000000000"
                                     "00000000000000000200000000000000' WHERE name = 'pe_no'");
    edit("run/ap2-files/000001.ap2",
         "UPDATE Data_ByName SET data = x'0200000000000000"
         "01000000000000000300000000000000' WHERE name = 'pe_no';"
         "UPDATE Data_ByName SET first_pe = 1; UPDATE Data_Time SET first_pe = 1;"
         "UPDATE Data_Calls SET first_pe = 1");
    const cJSON *ranks = export_json("--view", "ranks", "--function", "advect", directory);
    expect_number(row_where(ranks, "rank", "1"), "self", 3);
    expect_number(row_where(ranks, "rank", "2"), "self", 2);
    expect_text(row_where(ranks, "rank", "2"), "host", "nid000000");
}

Test(craypat_ap2, hashes_of_paths_are_used_only_if_they_prove_right)
{
    const char *directory = write_experiment();
    edit("run/ap2-files/000002.ap2", "UPDATE function SET name = 'MPI_Test' WHERE idx = 3;"
                                     "UPDATE Data_Time SET ct_hv = zeroblob(16) WHERE ctidx = 3");
    expect_number(row_where(export_json(directory), "name", "MPI_Test"), "self", 0.4);

    write_experiment();
    for (int i = 0; i < 3; i++) {
        char name[32];
        snprintf(name, sizeof name, "run/ap2-files/%06d.ap2", i);
        edit(name, "UPDATE Data_Time SET ct_hv = zeroblob(16)");
    }
    expect_number(row_where(export_json(directory), "name", "advect"), "self", 3);
}

Test(craypat_ap2, falls_back_to_the_text_report)
{
    const char *report = read_whole_file(fixture_path("craypat/synthetic-job-log.txt"), NULL);
    scratch_write("run/rpt-files/RUNTIME.rpt", report);
    scratch_write("run/ap2-files/000000.ap2", "not a database");
    const cJSON *flat = export_json(scratch_path("run"));
    expect_number(row_where(flat, "name", "advect"), "self", 1000);
    cr_expect(has_warning(flat, "RUNTIME.rpt"));

    flat = export_json(write_experiment());
    expect_number(row_where(flat, "name", "advect"), "self", 3);
}

Test(craypat_ap2, closed_files_get_advice)
{
    static const char xf[] = "\0h\0\0\xd0\xa0\xe0\xb0"
                             "0123456789abcdefCrayPat/X:  Version 23.12.0";
    const char *file = scratch_write_bytes("raw/xf-files/000000.xf", xf, sizeof xf);
    expect_refusal(run_prentice(file), "/raw` once");
    expect_refusal(run_prentice(scratch_path("raw")), "/raw` once");
    expect_refusal(run_prentice(scratch_write_bytes("old.ap2", "\1\0\2", 3)), "pat_report -O");
}

Test(craypat_ap2, prunes_stacks_as_pat_report_does)
{
    const cJSON *tree = export_json("--view", "tree", fixture_path(samples));
    cr_expect_eq(row_count(tree), 4);
    expect_text(tree, "metric", "samples");
    expect_number(row_where(tree, "path", "main;Flux::operator()"), "self", 27.5);
    expect_text(row_where(tree, "path", "main;Flux::operator()"), "file", "/scratch/demo/tide.cpp");
    expect_number(row_where(tree, "path", "main;MPI_Send"), "self", 7.5);
    expect_text(row_where(tree, "path", "main;MPI_Send"), "module", "libmpi.so.12");
    expect_number(row_where(tree, "path", "spin"), "self", 8);

    const cJSON *source =
        export_json("--view", "source", "--metric", "time", fixture_path(samples));
    expect_number(row_where(source, "line", "30"), "self", 0.05);
}

Test(craypat_ap2, a_trace_keeps_the_function_that_was_timed)
{
    const char *path = edited_samples("UPDATE header SET value = 'trace' WHERE idx = 2");
    const cJSON *tree = export_json("--view", "tree", path);
    expect_number(row_where(tree, "path", "main;MPI_Send;poll_queue"), "self", 7.5);

    edit("edited.ap2", "UPDATE function SET name = 'MPI_Send' WHERE name = 'poll_queue'");
    expect_number(row_where(export_json("--view", "tree", path), "path", "main;MPI_Send"), "self",
                  7.5);
}

Test(craypat_ap2, counters_and_file_traffic)
{
    const cJSON *counters = export_json("--view", "counters", fixture_path(samples));
    expect_number(row_where(counters, "counter", "MADE_UP_MISSES"), "value", 260);
    expect_number(row_where(counters, "counter", "PM Energy Node"), "value", 120);
    const cJSON *bin = row_where(counters, "counter", "16<= MsgSz <256 Count");
    expect_text(bin, "name", "MPI_Send");
    expect_number(bin, "value", 2);
    const cJSON *io = row_at(export_json("--view", "tables", fixture_path(samples)), 0);
    expect_number(io, "Write Bytes", 2048);
    expect_number(io, "Write Time", 1);
}

/* Each of the four ranks has 1e8 demand reads, 2e8 writes and 1e9 prefetches, of which 4e8 hit L2.
 * `l3_hits` is a number in eight little-endian bytes. */
static const cJSON *amd_counters(const char *l3_hits)
{
    return export_json(
        "--view", "counters",
        edited_samples(arena_format(
            &kept,
            "DELETE FROM header WHERE record = 'xf_hwpc_read'; DELETE FROM Data_THWPC;"
            "CREATE TEMP TABLE event (n, name, value); INSERT INTO event VALUES"
            " (0, 'CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C', x'00E1F50500000000'),"
            " (1, 'REQUESTS_TO_L2_GROUP1:RD_BLK_X', x'00C2EB0B00000000'),"
            " (2, 'REQUESTS_TO_L2_GROUP1:L2_HW_PF', x'00CA9A3B00000000'),"
            " (3, 'L2_PREFETCH_HIT_L2', x'0084D71700000000'),"
            " (4, 'L2_PREFETCH_HIT_L3:L2_HW_PREFETCHER', x'%s');"
            "INSERT INTO header SELECT 100 + n, 'xf_hwpc_read', 'event', name FROM event;"
            "INSERT INTO Data_THWPC SELECT n + 1, 0, 0, 0, n,"
            " CAST(x'04000000000000000400000000000080' || value AS BLOB) FROM event",
            l3_hits)));
}

Test(craypat_ap2, power_and_memory_traffic_are_worked_out_as_by_pat_report)
{
    const cJSON *counters = amd_counters("00A3E11100000000"); /* 3e8 */
    expect_number(row_where(counters, "counter", "PM Power Node"), "value", 120 / 0.4);
    expect_number(row_where(counters, "counter", "Read Memory Traffic GBytes"), "value", 0.35 * 64);
    expect_number(row_where(counters, "counter", "Write Memory Traffic GBytes"), "value",
                  0.06 * 64);
    counters = amd_counters("00CA9A3B00000000"); /* 1e9: more hits than lines left the core */
    cr_expect_null(find_row(counters, "counter", "Read Memory Traffic GBytes"));
}

Test(craypat_ap2, the_overview_keeps_the_environment_out)
{
    struct outcome overview = run_prentice("--view", "overview", fixture_path(samples));
    cr_expect(strstr(overview.out, "./tide -v"));
    cr_expect(strstr(overview.out, "2024-03-04 10:00:00 UTC"));
    cr_expect(!strstr(overview.out, "secret"));
}

Test(craypat_ap2, warns_of_measurements_that_it_cannot_read)
{
    cr_expect(
        has_warning(export_json(edited_samples("CREATE TABLE Data_Novel (idx)")), "Data_Novel"));
}

Test(craypat_ap2, refuses_damage)
{
    static const struct {
        const char *sql, *message;
    } cases[] = {
        {"UPDATE callstack SET prefix = 3 WHERE idx = 1", "call path 1 is damaged"},
        {"DELETE FROM fsl WHERE idx = 3", "call path 1 is damaged"},
        {"UPDATE Data_Samples SET ctidx = 99", "call path 99 is damaged"},
        {"UPDATE Data_Samples SET data = substr(data, 1, 24)", "damaged"},
        {"UPDATE Data_Samples SET data = x'0400000000000000ffffffffffffffff0100000000000000'",
         "damaged"},
        {"UPDATE Data_Samples SET first_pe = 2", "ranks that the file does not hold"},
        {"UPDATE Data_Samples SET th = -1", "ranks that the file does not hold"},
        {"UPDATE header SET value = '999999999' WHERE field = 'pes'", "number of ranks"},
        {"DELETE FROM header WHERE field = 'tsc_per_sec'", "clock tick"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(run_prentice(edited_samples(cases[i].sql)), cases[i].message);

    size_t size;
    const char *bytes = read_whole_file(fixture_path(samples), &size);
    expect_refusal(run_prentice(scratch_write_bytes("cut.ap2", bytes, size / 2)), "cut.ap2");
}

/* By path and rank: values that fit an offset from the first, ones that just do not, and repeats.
 */
static uint64_t edge_ns(const struct synthetic_run *run, uint32_t path, uint32_t rank,
                        uint32_t thread)
{
    (void)run, (void)thread;
    const uint64_t middle = UINT64_C(1) << 40, half = UINT64_C(1) << 31;
    const uint64_t values[3][5] = {
        {middle, middle - half, middle + half - 1, middle + 1, middle - 1},
        {middle, middle + half, middle + 2, middle + 1, middle - 1},
        {5, 7, 7, 6, 8}};
    return values[path][rank];
}

Test(craypat_ap2, values_stay_exact_whether_or_not_they_are_close)
{
    struct synthetic_run run = {
        "tide",          5,       1,     5,   functions, COUNT_OF(functions), paths,
        COUNT_OF(paths), edge_ns, calls, NULL};
    cr_assert(write_ap2_directory(&run, scratch_path("run")));
    for (uint32_t path = 0; path < COUNT_OF(paths); path++) {
        const cJSON *ranks =
            export_json("--view", "ranks", "--function", functions[path].name, "run");
        for (uint32_t rank = 0; rank < run.ranks; rank++) {
            char number[] = {(char)('0' + rank), '\0'};
            double seconds = number_of(row_where(ranks, "rank", number), "self");
            cr_expect_eq(llround(seconds * 1e9), (long long)edge_ns(&run, path, rank, 0));
        }
    }
}
