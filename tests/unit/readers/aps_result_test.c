#include "support/reports.h"
#include "writers/aps_writer.h"

#include "prentice/text.h"

#include <stdio.h>
#include <string.h>

static const char COMMAND[] = "aps-report -s -f -t";

/* Places in the unpacked data. */
enum { VERSION_DIGIT_AT = 46, RANK_AT = 0x84, NAME_COUNT_AT = 0x88, LEVEL_AT = 0x8c };

static void write_rank(const char *ending, struct aps_rank rank)
{
    char name[64];
    snprintf(name, sizeof name, "result/stat-%u%s", (unsigned)rank.rank, ending);
    cr_assert(write_aps_rank(&rank, scratch_path(name)));
}

/* Taken alone, this is a VTune summary. */
static void write_hardware_metrics(void)
{
    const char *path = scratch_write("result/hwmetrics/aps_summary.node0,0.txt",
                                     "Hierarchy Level;Metric Name;Metric Value\n"
                                     "0;Elapsed Time;10.5\n1;CPU Time;9.5\n");
    expect_text(counters_in(path), "format", "vtune");
}

Test(aps_result, an_unreadable_result_never_opens_as_vtune)
{
    write_hardware_metrics();
    expect_refusal(run_prentice("result"), COMMAND);
    expect_refusal(run_prentice("result/hwmetrics"), COMMAND);
    write_rank(".bin", (struct aps_rank){0, 1, LEVEL_AT, 2});
    expect_refusal(run_prentice("result"), COMMAND);
    scratch_write("result/notes.txt", "a first try\n");
    expect_refusal(run_prentice("result"), COMMAND);
    expect_refusal(run_prentice("."), COMMAND);
}

Test(aps_result, an_export_in_an_unreadable_result_opens)
{
    write_hardware_metrics();
    write_rank(".bin", (struct aps_rank){0, 4, LEVEL_AT, 2});
    scratch_write("result/aps.txt",
                  read_whole_file(fixture_path("aps/synthetic-charts.txt"), NULL));
    expect_number(row_where(export_json("--view", "flat", "result"), "name", "MPI_Wait"), "self",
                  6.1);
}

#ifndef PRENTICE_HAVE_ZSTD

Test(aps_result, a_build_without_libzstd_says_so)
{
    write_rank(".bin", (struct aps_rank){0, 1});
    expect_refusal(run_prentice("result"), "without libzstd");
    expect_refusal(run_prentice("result"), COMMAND);
}

#else

static void write_result(const char *ending, uint32_t ranks)
{
    for (uint32_t rank = 0; rank < ranks; rank++)
        write_rank(ending, (struct aps_rank){rank, ranks});
}

Test(aps_result, every_rank)
{
    write_result(".bin", 4);
    write_hardware_metrics();
    const cJSON *flat = export_json("--view", "flat", "result");
    expect_text(flat, "format", "aps");
    expect_number(flat, "ranks", 4);
    cr_expect(!has_warning(flat, ""));
    const cJSON *wait = row_where(flat, "name", "MPI_Wait");
    expect_number(wait, "self", 2.5);
    expect_number(wait, "self_pct", 25);
    expect_number(wait, "max", 4);
    expect_number(wait, "max_rank", 3);
    expect_number(row_where(flat, "name", "MPI_Send"), "calls", 20); /* from C and from Fortran */
    const cJSON *waiting = export_json("--view", "flat", "--metric", "wait", "result");
    expect_number(row_where(waiting, "name", "MPI_Wait"), "self", 1.25);

    const cJSON *rank = row_where(export_json("--view", "ranks", "result"), "rank", "2");
    expect_number(rank, "total", 10);
    expect_number(rank, "mpi", 3.5);
    expect_text(rank, "host", "node1");
    expect_counter(counters_in("result"), "MPI Imbalance", 2, 1.5);
    expect_counter(counters_in("result"), "Peak resident memory", 2, 120);
}

Test(aps_result, the_fixture_is_a_written_result)
{
    write_result("._bin", 2);
    const char *compare[] = {"diff", "-r", "result", fixture_path("aps/synthetic-result"), NULL};
    cr_expect_eq(run_program(compare, NULL).status, 0);
    expect_number(row_where(export_json("--view", "flat", "result"), "name", "MPI_Wait"), "self",
                  1.5);
}

Test(aps_result, a_rank_without_a_whole_file_is_unknown)
{
    size_t size;
    write_result(".bin", 4);
    const char *bytes = read_whole_file(scratch_path("result/stat-0.bin"), &size);
    scratch_write_bytes("result/stat-0.bin", bytes, size - 1);
    cr_assert(remove(scratch_path("result/stat-1.bin")) == 0);
    scratch_write("result/notes.txt", "the job was killed\n");
    const cJSON *flat = export_json("--view", "flat", "result");
    expect_number(flat, "ranks", 4);
    expect_number(row_where(flat, "name", "MPI_Wait"), "self", 3.5);
    cr_expect(has_warning(flat, "stat-0.bin: cut short") && has_warning(flat, "ranks 0-1"));
}

Test(aps_result, files_of_an_earlier_run_are_left_out)
{
    write_result("._bin", 4);
    write_result(".bin", 2);
    const cJSON *flat = export_json("--view", "flat", "result");
    expect_number(flat, "ranks", 2);
    expect_number(row_where(flat, "name", "MPI_Wait"), "self", 1.5);
    cr_expect(has_warning(flat, "4 files left out"));
}

Test(aps_result, versions_offsets_and_counts_are_checked)
{
    static const struct {
        size_t offset;
        uint32_t value;
        const char *cause;
    } faults[] = {
        {VERSION_DIGIT_AT, '3', "not version 1.2"},
        {LEVEL_AT, 2, "--stat-level=1"},
        {RANK_AT, 1, "damaged"},
        {NAME_COUNT_AT, 2, "damaged"}, /* MPI_Wait's index is then too high */
        {NAME_COUNT_AT, UINT32_MAX, "damaged"},
        {0xd0, UINT32_MAX, "damaged"},  /* the offset of the host */
        {0xd8, 2, "damaged"},           /* its length */
        {0x10c, UINT32_MAX, "damaged"}, /* the offsets of the names, functions and totals */
        {0x114, UINT32_MAX, "damaged"},
        {0x124, UINT32_MAX, "damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_rank(".bin", (struct aps_rank){0, 1, faults[i].offset, faults[i].value});
        struct outcome outcome = run_prentice("result");
        expect_refusal(outcome, faults[i].cause);
        expect_refusal(outcome, COMMAND);
    }
}

Test(aps_result, no_export_replaces_a_file_of_the_result)
{
    write_result(".bin", 2);
    cr_expect_neq(run_prentice("--export", "csv", "-o", "result/stat-1.bin", "result").status, 0);
    cr_expect(!has_warning(export_json("result"), ""));
}

#endif
