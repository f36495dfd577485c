#include "prentice/load.h"
#include "prentice/text.h"
#include "support/harness.h"
#include "writers/hpctoolkit_writer.h"
#include "writers/small_run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGE_FILE_BYTES = 17 << 20 };

static const char *write_database(const struct hpctoolkit_options *options)
{
    const char *directory = scratch_path("db");
    cr_assert(write_hpctoolkit(&small_run, directory, options));
    return directory;
}

static void expect_small_run(const char *path)
{
    const cJSON *flat = export_json(path);
    expect_text(flat, "format", "hpctoolkit");
    expect_text(flat, "metric", "time");
    expect_number(flat, "ranks", 3);
    const cJSON *flux = row_where(flat, "name", "flux");
    expect_number(flux, "self", 1.8);
    expect_number(flux, "total", 4.2);
    expect_number(flux, "max", 2.7);
    expect_number(flux, "max_rank", 2);
    expect_number(flux, "line", 30);
    expect_null(flux, "calls");
    cr_expect_eq(number_of(row_where(flat, "name", "advance"), "self"), 0);
    expect_number(row_where(flat, "name", "main thread"), "total", 7.8);
    expect_number(row_where(flat, "name", "MPI_Waitall"), "self", 5.4);
    expect_null(row_where(flat, "name", "MPI_Waitall"), "file");

    const cJSON *lines = export_json("--view", "source", path);
    expect_number(row_where(lines, "line", "33"), "self", 1.8);
    expect_number(row_where(lines, "line", "33"), "total", 4.2);
    cr_expect_null(find_row(lines, "line", "32"), "a loop is no line");
}

Test(hpctoolkit, a_directory_or_one_of_its_files)
{
    expect_small_run(fixture_path("hpctoolkit/synthetic-database"));
    expect_small_run(fixture_path("hpctoolkit/synthetic-database/profile.db"));
}

Test(hpctoolkit, inclusive_values_alone)
{
    expect_small_run(write_database(&(struct hpctoolkit_options){.without_function_scope = true}));
}

Test(hpctoolkit, a_large_file_is_read_in_place)
{
    const char *path = write_database(&(struct hpctoolkit_options){.padding = LARGE_FILE_BYTES});
    expect_small_run(path);

    struct error error = {0};
    struct profile *profile =
        load_profile(&(struct load_request){.paths = &path, .path_count = 1}, NULL, &error);
    cr_assert(profile, "%s", error.message);
    const struct row_source *rows = profile->metrics.items[0].rows[VALUES_PATH];
    cr_assert(truncate(scratch_path("db/cct.db"), 2 * (off_t)LARGE_FILE_BYTES) == 0);
    double sums[6] = {0};
    void *scratch = xmalloc(rows->scratch_size);
    cr_expect_not(rows->add(rows, 0, sums, scratch, &error));
    cr_expect(strstr(error.message, "has changed"));
    free(scratch);
    profile_free(profile);
}

Test(hpctoolkit, ranks_threads_and_hosts)
{
    const char *path = write_database(NULL);
    const cJSON *ranks = export_json("--view", "ranks", "--threads", "main", path);
    expect_number(row_where(ranks, "rank", "1"), "total", 2.6);
    expect_text(row_where(ranks, "rank", "1"), "host", "hostid-00000000");
    expect_text(row_where(ranks, "rank", "2"), "host", "hostid-00000001");
}

Test(hpctoolkit, an_empty_metric_is_left_out)
{
    struct outcome outcome =
        run_prentice("--export", "json", "--metric", "GKER", write_database(NULL));
    cr_expect_neq(outcome.status, 0);
    cr_expect(strstr(outcome.err, "time"), "%s", outcome.err);
}

/* Changes one byte of a file of a fresh database. A negative offset counts from the end. */
static struct outcome open_with_byte(const char *name, long offset, char byte)
{
    const char *path = write_database(NULL);
    size_t size;
    char *bytes = (char *)read_whole_file(scratch_path(name), &size);
    bytes[offset < 0 ? (long)size + offset : offset] = byte;
    scratch_write_bytes(name, bytes, size);
    return run_prentice("--export", "json", path);
}

Test(hpctoolkit, other_versions_and_cut_files_are_refused)
{
    expect_refusal(open_with_byte("db/meta.db", 14, 5), "format 5.0");
    expect_refusal(open_with_byte("db/cct.db", -1, 0), "cut short");
    expect_refusal(open_with_byte("db/profile.db", 0, 'X'), "hpcprof");
    cr_assert(unlink(scratch_path("db/cct.db")) == 0);
    cr_assert(unlink(scratch_path("db/meta.db")) == 0);
    scratch_write("db/meta.db", "");
    expect_refusal(run_prentice(scratch_path("db")), "meta.db");
}

Test(hpctoolkit, wild_offsets_and_counts_are_refused)
{
    /* The top bytes of: the tree's and the metrics' offsets, the size of the list of threads, and
     * the last context's count of values and offset of its index. */
    expect_refusal(open_with_byte("db/meta.db", 79, 1), "context tree points outside");
    expect_refusal(open_with_byte("db/meta.db", 63, 1), "metrics point outside");
    expect_refusal(open_with_byte("db/profile.db", 23, 1), "section lies outside");
    expect_refusal(open_with_byte("db/cct.db", -33, 1), "values lie outside");
    cr_expect_eq(open_with_byte("db/cct.db", -10 - 64, 1).status, 1);
}

/* Under the sanitizers this also shows that nothing outside the files' bytes is touched. */
Test(hpctoolkit, a_damaged_byte_gives_a_message_or_a_profile)
{
    static const char *const names[] = {"db/meta.db", "db/profile.db", "db/cct.db"};
    enum { STEP = 5 };
    const char *path = write_database(NULL);
    size_t refused = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t size;
        char *bytes = (char *)read_whole_file(scratch_path(names[i]), &size);
        for (size_t at = 0; at < size; at += STEP) {
            bytes[at] = (char)~bytes[at];
            scratch_write_bytes(names[i], bytes, size);
            bytes[at] = (char)~bytes[at];
            struct error error = {0};
            struct profile *profile =
                load_profile(&(struct load_request){.paths = &path, .path_count = 1}, NULL, &error);
            cr_assert(profile || *error.message);
            refused += !profile;
            profile_free(profile);
        }
        scratch_write_bytes(names[i], bytes, size);
    }
    cr_expect_gt(refused, 100);
}

Test(hpctoolkit, measurements_and_old_databases_get_advice)
{
    scratch_write("raw/tide-000000-000-a8c00270-4711-0.hpcrun", "HPCRUN-profile____");
    expect_refusal(run_prentice(scratch_path("raw")), "hpcstruct");
    scratch_write("old/experiment.xml", "<?xml version=\"1.0\"?>\n");
    scratch_write("old/1.tide-000000-000.metric-db", "HPCPROF-metricdb__");
    expect_refusal(run_prentice(scratch_path("old")), "2023 or later");
}
