#include "support/edit.h"
#include "support/reports.h"
#include "writers/darshan_writer.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

#define LOG "darshan/synthetic-unpacked.darshan"
#define TEXT "darshan/synthetic-parser.txt"

/* Places in the header of version 3.41. */
enum {
    PACKING_AT = 16,
    POSIX_EXTENT_AT = 48 + 16 * 1,
    LUSTRE_EXTENT_AT = 48 + 16 * 8,
    DXT_EXTENT_AT = 48 + 16 * 10,
    POSIX_VERSION_AT = 1072 + 4 * 1,
    RANKS_AT = 1328 + 8 * 5,
};

static const char *written(struct synthetic_darshan log)
{
    const char *path = scratch_path("job.darshan");
    cr_assert(write_darshan(&log, path));
    return path;
}

/* A copy of a log with `count` bytes replaced. */
static const char *patched(const char *path, size_t offset, const char *bytes, size_t count)
{
    size_t size;
    char *copy = (char *)read_whole_file(path, &size);
    cr_assert(offset + count <= size);
    memcpy(copy + offset, bytes, count);
    return scratch_write_bytes("patched.darshan", copy, size);
}

static size_t region_offset(const char *path, size_t extent_at)
{
    const unsigned char *bytes = (const unsigned char *)read_whole_file(path, NULL);
    return bytes[extent_at] + 256 * (size_t)bytes[extent_at + 1];
}

static const cJSON *file_row(const cJSON *flat, const char *name, const char *group)
{
    for (int i = 0; i < row_count(flat); i++)
        if (same_text(text_of(row_at(flat, i), "name"), name) &&
            same_text(text_of(row_at(flat, i), "group"), group))
            return row_at(flat, i);
    cr_assert_fail("no row for %s in %s", name, group);
    return NULL;
}

static double sum_of(const char *path, const char *metric, const char *name, const char *group)
{
    const cJSON *flat = export_json("--view", "flat", "--metric", metric, "--stat", "sum", path);
    return number_of(file_row(flat, name, group), "self");
}

static void expect_times_of_small_job(const char *path)
{
    const cJSON *flat = export_json("--view", "flat", path);
    expect_number(flat, "ranks", 4);
    cr_expect_eq(row_count(flat), 4);
    cr_expect(!has_warning(flat, ""));

    const cJSON *shared = file_row(flat, "/scratch/out.h5", "POSIX");
    expect_number(shared, "self", 3);
    expect_number(shared, "self_pct", 75); /* of POSIX alone */
    expect_number(shared, "calls", 2.5);
    expect_number(shared, "min", 0.25);
    expect_number(shared, "max", 11.25);
    expect_number(shared, "max_rank", 0);
    expect_number(file_row(flat, "/scratch/out.h5", "MPI-IO"), "total", 10);
    expect_number(file_row(flat, "/scratch/out.h5", "MPI-IO"), "calls", 10);

    const cJSON *of_two_ranks = file_row(flat, "/scratch/in.dat", "POSIX");
    expect_number(of_two_ranks, "self", 1);
    expect_number(of_two_ranks, "min", 0);
    expect_number(of_two_ranks, "max", 3);
    expect_number(of_two_ranks, "max_rank", 2);
    expect_number(file_row(flat, "<STDOUT>", "STDIO"), "self", 0.125);
    expect_counter(counters_in(path), "run time", WHOLE_RUN, 100);
}

static void expect_small_job(const char *path)
{
    expect_times_of_small_job(path);
    cr_expect_eq(sum_of(path, "meta_time", "/scratch/in.dat", "POSIX"), 0.5);
    cr_expect_eq(sum_of(path, "bytes_written", "<STDOUT>", "STDIO"), 400);
    cr_expect_eq(sum_of(path, "bytes_read", "/scratch/in.dat", "POSIX"), 256000);
    cr_expect_eq(sum_of(path, "opens", "/scratch/out.h5", "MPI-IO"), 4);
    cr_expect_eq(sum_of(path, "small_accesses", "/scratch/in.dat", "POSIX"), 4000);
    cr_expect_eq(sum_of(path, "small_accesses", "/scratch/out.h5", "MPI-IO"), 0);
    cr_expect_eq(sum_of(path, "collective_accesses", "/scratch/out.h5", "MPI-IO"), 40);

    const cJSON *tables = export_json("--view", "tables", path);
    cr_expect_eq(row_count(tables), 2 + 2 * 10); /* each file's stripes once, and the size bins */
    expect_number(row_where(tables, "File", "/scratch/in.dat"), "Stripe count", 4);
    expect_number(row_where(tables, "Bytes", "0-100"), "Reads", 4000);
}

Test(darshan, log)
{
    expect_small_job(written(darshan_small_job()));
}

Test(darshan, old_big_endian_log)
{
    struct synthetic_darshan log = darshan_small_job();
    log.old = log.big_endian = true;
    expect_small_job(written(log));
}

Test(darshan, the_fixture_is_the_unpacked_log)
{
    struct synthetic_darshan log = darshan_small_job();
    log.unpacked = true;
    const char *compare[] = {"cmp", written(log), fixture_path(LOG), NULL};
    cr_expect_eq(run_program(compare, NULL).status, 0);
    expect_times_of_small_job(fixture_path(LOG));
}

Test(darshan, text)
{
    expect_small_job(fixture_path(TEXT));
}

Test(darshan, a_shared_file_knows_only_its_fastest_and_slowest_rank)
{
    const char *path = fixture_path(LOG);
    const cJSON *bytes = export_json("--view", "flat", "--metric", "bytes", path);
    expect_null(file_row(bytes, "/scratch/out.h5", "POSIX"), "max");
    const cJSON *of_rank_0 =
        export_json("--view", "flat", "--metric", "bytes", "--ranks", "0", path);
    expect_number(file_row(of_rank_0, "/scratch/out.h5", "POSIX"), "self", 40 << 20);
    const cJSON *of_rank_1 = export_json("--view", "flat", "--ranks", "1", path);
    cr_expect(!find_row(of_rank_1, "name", "/scratch/out.h5"));
}

static struct synthetic_io odd_record(const struct synthetic_darshan *log, size_t index)
{
    (void)log;
    (void)index;
    return (struct synthetic_io){IO_MPI,      "/a b",         -1,
                                 .writes = 1, .read_time = 2, .write_time = -900};
}

Test(darshan, one_rank_with_a_negative_time)
{
    const char *path = written((struct synthetic_darshan){1, 1, odd_record});
    const cJSON *flat = export_json("--view", "flat", "--ranks", "0", path);
    expect_number(row_where(flat, "name", "/a b"), "self", 2);
    cr_expect(has_warning(flat, "a time of -900 s"));
    /* The log does not know the rank's other MPI calls. */
    const cJSON *rank = row_at(export_json("--view", "ranks", path), 0);
    expect_number(rank, "total", 100);
    expect_null(rank, "mpi");
}

Test(darshan, a_log_without_files_has_an_overview)
{
    struct outcome outcome =
        run_prentice("--view", "overview", written((struct synthetic_darshan){.ranks = 2}));
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    cr_expect(strstr(outcome.out, "./solver -n 5") && strstr(outcome.err, "records no file"));
}

Test(darshan, an_incomplete_module_warns)
{
    struct synthetic_darshan log = darshan_small_job();
    log.posix_is_incomplete = true;
    cr_expect(has_warning(export_json(written(log)), "ran out of room for POSIX"));
    const char *text = scratch_replace("job.txt", fixture_path(TEXT), "# POSIX module data",
                                       "# *WARNING*: The POSIX module contains incomplete data!");
    cr_expect(has_warning(export_json(text), "ran out of room for POSIX"));
}

Test(darshan, what_is_not_known_gets_the_command)
{
    const char *path = fixture_path(LOG), *command = "darshan-parser --show-incomplete";
    expect_refusal(run_prentice(patched(path, 0, "3.50", 4)), command);
    expect_refusal(run_prentice(patched(path, 0, "2.06", 4)), "version 2.06");
    expect_refusal(run_prentice(patched(path, PACKING_AT, "\1", 1)), "bzip2");
    const cJSON *flat = export_json("--view", "flat", patched(path, POSIX_VERSION_AT, "\11", 1));
    cr_expect_eq(row_count(flat), 2);
    cr_expect(has_warning(flat, "the POSIX records are left out"));
    expect_refusal(run_prentice(patched(written(darshan_large_job(2)), POSIX_VERSION_AT, "\11", 1)),
                   command);
}

Test(darshan, offsets_and_counts_are_checked)
{
    const char *path = fixture_path(LOG), *huge = "\377\377\377\377\377\377\377\177";
    size_t posix = region_offset(path, POSIX_EXTENT_AT);
    size_t lustre = region_offset(path, LUSTRE_EXTENT_AT);
    expect_refusal(run_prentice(patched(path, POSIX_EXTENT_AT, huge, 8)), "cut short");
    expect_refusal(run_prentice(patched(path, POSIX_EXTENT_AT + 8, huge, 8)), "cut short");
    expect_refusal(run_prentice(patched(path, POSIX_EXTENT_AT, "\1\0", 2)), "header is damaged");
    expect_refusal(run_prentice(patched(path, RANKS_AT, huge, 8)), "ranks");
    expect_refusal(run_prentice(patched(path, posix + 8, "\4\0\0\0\0\0\0", 8)), "POSIX region");
    expect_refusal(run_prentice(patched(path, lustre + 16, huge, 8)), "LUSTRE region");
    expect_refusal(run_prentice(patched(path, lustre + 24, huge, 8)), "LUSTRE region");
    path = written(darshan_small_job());
    expect_refusal(run_prentice(patched(path, region_offset(path, POSIX_EXTENT_AT) + 9, huge, 8)),
                   "POSIX region is damaged");
}

Test(darshan, a_cut_log)
{
    size_t size;
    const char *bytes = read_whole_file(written(darshan_small_job()), &size);
    const size_t lengths[] = {100, 1340, size - 1};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        expect_refusal(run_prentice(scratch_write_bytes("cut.darshan", bytes, lengths[i])),
                       "cut short");
    const char *lacks_trace = patched(fixture_path(LOG), DXT_EXTENT_AT, "\0\0\1\0\0\0\0\0\1", 9);
    cr_expect(has_warning(export_json(lacks_trace), "only in modules that prentice does not show"));
    expect_refusal(run_prentice(scratch_write_bytes("a.darshan_partial", "\0\0\0\0", 4)),
                   "never finished");
}

Test(darshan, text_that_lacks_rows)
{
    const cJSON *flat = export_json("--view", "flat",
                                    fixture_cut_before(TEXT, "MPI-IO\t-1\t11\tMPIIO_F_META_TIME"));
    cr_expect_eq(row_count(flat), 2);
    cr_expect(has_warning(flat, "cut short") && has_warning(flat, "lacks the log's STDIO records"));
    expect_refusal(run_prentice(fixture_cut_before(TEXT, "POSIX\t")), "--show-incomplete");
    const char *bad = scratch_replace("bad.txt", fixture_path(TEXT), "POSIX\t1\t12\tPOSIX_OPENS",
                                      "POSIX\t9\t12\tPOSIX_OPENS");
    cr_expect(has_warning(export_json(bad), "bad.txt:43"));
}

Test(darshan, a_path_in_the_text_may_hold_blanks)
{
    const char *path = scratch_replace("job.txt", fixture_path(TEXT), "<STDOUT>", "/my runs/a b");
    cr_expect(find_row(export_json("--view", "flat", path), "name", "/my runs/a b"));
}

#ifndef __SANITIZE_ADDRESS__ /* which needs terabytes of addresses */
/* A value for every file and rank would take 2 GiB, for each metric. */
Test(darshan, a_file_for_each_of_16384_ranks_fits_in_little_memory, .timeout = 120)
{
    const char *arguments[] = {
        "sh",
        "-c",
        "ulimit -d 150000; exec \"$0\" --view flat --export json --limit 2 \"$1\"",
        PRENTICE_BINARY,
        written(darshan_large_job(16384)),
        NULL};
    const cJSON *flat = parse_outcome(run_program(arguments, NULL));
    expect_number(row_where(flat, "name", "/scratch/mesh"), "self", 1);
    expect_number(row_where(flat, "name", "/scratch/part.16383"), "max", 6);
}
#endif
