#include "prentice/source.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct source_finder *finder;

static void free_finder(void)
{
    source_finder_free(finder);
}

TestSuite(source, .fini = free_finder);

/* Either may be null. */
static void look_in(const char *chosen, const char *nearby)
{
    const char *chosen_path = chosen ? scratch_path(chosen) : NULL;
    const char *nearby_path = nearby ? scratch_path(nearby) : NULL;
    source_finder_free(finder);
    finder = source_finder_new(&chosen_path, chosen != NULL, &nearby_path, nearby != NULL);
}

static const char *first_line(const char *recorded_path)
{
    const struct source_file *file = source_find(finder, recorded_path);
    return file ? file->lines[0] : "(not found)";
}

static bool search_mentions(const char *recorded_path, const char *part)
{
    struct buffer places = {0};
    source_describe_search(finder, recorded_path, &places);
    bool mentions = strstr(places.data, part) != NULL;
    free(places.data);
    return mentions;
}

Test(source, lines_lose_their_endings_and_the_byte_order_mark)
{
    const char *path = scratch_write("a.c", "\xef\xbb\xbfone\r\n\n\tthree");
    look_in(NULL, NULL);
    const struct source_file *file = source_find(finder, path);
    cr_assert(file && file->line_count == 3);
    cr_expect_str_eq(file->lines[0], "one");
    cr_expect_str_eq(file->lines[1], "");
    cr_expect_str_eq(file->lines[2], "\tthree");
    cr_expect_eq(source_find(finder, path), file);
}

Test(source, the_longest_suffix_wins)
{
    scratch_write("src/util.c", "top");
    scratch_write("src/v2/ocean/util.c", "ocean");
    scratch_write("src/v2/ice/util.c", "ice");
    look_in("src", NULL);
    cr_expect_str_eq(first_line("/build/model/ocean/util.c"), "ocean");
    cr_expect_str_eq(first_line("../ice/./x/../util.c"), "ice");
    cr_expect_str_eq(first_line("C:\\model\\ice\\util.c"), "ice");
    cr_expect_str_eq(first_line("util.c"), "top");
    cr_expect_str_eq(first_line("/build/model/ocean/til.c"), "(not found)");
}

Test(source, a_guess_among_namesakes_is_refused_and_explained)
{
    scratch_write("src/ocean/util.c", "ocean");
    scratch_write("src/ice/util.c", "ice");
    scratch_write("src/ice/melt.c", "melt");
    look_in("src", NULL);
    cr_expect_str_eq(first_line("/build/land/util.c"), "(not found)");
    cr_expect(search_mentions("/build/land/util.c", "fit equally well"));
    cr_expect_str_eq(first_line("/build/melt.c"), "melt");
}

Test(source, a_chosen_directory_comes_before_the_recorded_path_and_that_before_the_report)
{
    const char *recorded = scratch_write("old/main.c", "recorded");
    scratch_write("new/main.c", "chosen");
    scratch_write("job/run/main.c", "nearby");
    scratch_write("job/run/report.txt", "report");
    scratch_write("job/lib/io.c", "beside");
    look_in("new", "job/run/report.txt");
    cr_expect_str_eq(first_line(recorded), "chosen");
    look_in(NULL, "job/run/report.txt");
    cr_expect_str_eq(first_line(recorded), "recorded");
    cr_expect_str_eq(first_line("/gone/main.c"), "nearby");
    cr_expect_str_eq(first_line("/gone/lib/io.c"), "beside");
    cr_expect(search_mentions("/gone/other.c", scratch_path("job/run")));
}

Test(source, pipes_binaries_huge_files_and_link_loops_are_passed_over)
{
    scratch_write_bytes("src/binary.c", "a\0b", 3);
    cr_assert_eq(truncate(scratch_write("src/huge.c", "x"), 1L << 32), 0);
    cr_assert_eq(mkfifo(scratch_path("src/pipe.c"), 0600), 0);
    cr_assert_eq(symlink(".", scratch_path("src/loop")), 0);
    look_in("src", NULL);
    const char *names[] = {"src/binary.c", "src/huge.c", "src/pipe.c", "src/loop", "src/absent.c"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_expect_null(source_find(finder, scratch_path(names[i])), "%s", names[i]);
    cr_expect_null(source_find(finder, ""));
    cr_expect(search_mentions(scratch_path("src/huge.c"), "at most 16 MiB"));
}
