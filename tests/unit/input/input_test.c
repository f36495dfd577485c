#include "prentice/bounds.h"
#include "prentice/file.h"
#include "prentice/input.h"
#include "support/harness.h"
#include "support/rewrite.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct error error;

static void expect_rest(struct input *input, const char *want)
{
    cr_assert(input, "%s", error.message);
    struct buffer got = {0};
    for (const char *line; (line = input_line(input));) {
        cr_assert_eq(strlen(line), input_line_length(input));
        buffer_add(&got, line);
        buffer_add(&got, input_line_unterminated(input) ? "" : "\n");
    }
    cr_expect_not(input_failed(input), "%s", error.message);
    cr_expect(strcmp(buffer_text(&got), want) == 0, "got \"%.200s\"", buffer_text(&got));
    free(got.data);
}

/* Reads the bytes twice, and frees them. */
static void expect_lines(struct buffer bytes, const char *want)
{
    struct input *input = input_open(scratch_write_buffer("file", bytes), NULL, &error);
    expect_rest(input, want);
    cr_expect(input_rewind(input));
    expect_rest(input, want);
    input_close(input);
}

static struct buffer bytes_of(const char *bytes, size_t size)
{
    struct buffer buffer = {0};
    buffer_add_bytes(&buffer, bytes, size);
    return buffer;
}

#define BYTES(literal) bytes_of(literal, sizeof(literal) - 1)

/* Lines of every length up to 60, so that block boundaries fall at many places within them. */
static struct buffer long_text(void)
{
    struct buffer text = {0};
    for (int i = 0; text.length < 700000; i++)
        buffer_format(&text, "%*d%s\n", i % 53, i, i % 7 ? "" : " größe 𝛑");
    return text;
}

static void expect_failure(struct input *input, const char *part)
{
    while (input && input_line(input))
        continue;
    input_close(input);
    cr_expect(error.kind == ERROR_INPUT && strstr(error.message, part), "%s", error.message);
    error = (struct error){0};
}

Test(input, every_line_ending_gives_the_same_lines)
{
    expect_lines(BYTES("a\r\n\r\nb\r\r\nc\rd\n"), "a\n\nb\nc\nd\n");
    expect_lines(BYTES("a\r\rb\r"), "a\n\nb\n");
    expect_lines(BYTES("  a \t\n\n\f\nlast "), "  a\n\n\f\nlast");
    expect_lines(BYTES(""), "");
}

Test(input, variants_survive_block_boundaries)
{
    struct buffer text = long_text();
    expect_lines(bytes_of(text.data, text.length), text.data);
    expect_lines(rewrite_lines(text.data, "", "\r\n"), text.data);
    expect_lines(rewrite_lines(text.data, "", "\r"), text.data);
    expect_lines(rewrite_lines(text.data, "\033[1;31m", "  \033[0m\n"), text.data);
    expect_lines(rewrite_gzip(text.data, text.length), text.data);
    for (int form = 0; form < 4; form++)
        expect_lines(rewrite_utf16(text.data, form & 1, form & 2), text.data);
    free(text.data);
}

Test(input, a_utf_16_pair_may_straddle_a_block_and_half_a_pair_is_replaced)
{
    for (int length = 32765; length <= 32768; length++) {
        char *text = xformat("%0*d𝛑\n", length, 0);
        expect_lines(rewrite_utf16(text, false, false), text);
        expect_lines(rewrite_utf16(text, true, true), text);
        free(text);
    }
    expect_lines(BYTES("\xff\xfe\x35\xd8x\0\xd1\xdey\0\n\0z"), "\xef\xbf\xbdx\xef\xbf\xbdy\n");
}

Test(input, a_line_ending_may_straddle_the_first_block)
{
    for (int length = 65533; length <= 65537; length++) {
        char *text = xformat("%0*d\nnext\n", length, 0);
        expect_lines(rewrite_lines(text, "", "\r\n"), text);
        expect_lines(bytes_of(text, strlen(text)), text);
        free(text);
    }
}

Test(input, marks_and_terminal_sequences_go_and_latin_1_becomes_utf_8)
{
    expect_lines(BYTES("\xef\xbb\xbf"
                       "a\n\xef\xbb\xbf"
                       "b\n"),
                 "a\nb\n");
    expect_lines(BYTES("gr\xf6\xdf"
                       "e größe\n"),
                 "größe größe\n");
    expect_lines(BYTES("\033[01;34ma\033(B\033[m\033[K \033]0;title\ab\n\033[0m"), "a b\n");
    expect_lines(BYTES("1\xc2\xa0x\xa0\n"), "1 x\n");
    expect_lines(BYTES("\033]8;;link\033\\a\n\033[12\n\033\n"), "a\n\033[12\n\033\n");
}

Test(input, nul_bytes_never_join_two_numbers_and_a_lost_block_is_a_warning)
{
    expect_lines(BYTES("solve 12\0\0\0"
                       "34\n"),
                 "solve 12\xef\xbf\xbd"
                 "34\n");

    expect_lines(BYTES("solve\0\0 12\0\n\0"), "solve 12\n");

    char bytes[600] = "first line of the log\nsecond";
    struct input *input = input_from_memory("log", bytes, sizeof bytes, &error);
    cr_expect_not(input_is_binary(input));
    expect_rest(input, "first line of the log\nsecond\xef\xbf\xbd");
    cr_expect(strstr(input_warning(input), "log:2: a stretch of NUL bytes"));
    input_close(input);
}

Test(input, unread_and_errors_keep_to_the_current_line)
{
    struct input *input = input_from_memory("job.out", "one\ntwo\n", 8, &error);
    input_line(input);
    input_line(input)[0] = 'T';
    input_unread(input);
    cr_expect_str_eq(input_line(input), "Two");
    cr_expect_null(input_line(input));
    cr_expect_not(input_error(input, "expected %d", 3));
    cr_expect_str_eq(error.message, "job.out:2: expected 3");
    input_close(input);
}

Test(input, a_line_past_the_limit_is_refused)
{
    const char *path = scratch_write("file", "first\n");
    cr_assert(truncate(path, MAX_LINE_BYTES + (1 << 20)) == 0);
    expect_failure(input_open(path, NULL, &error),
                   ":2: the line is longer than the limit of 64 MiB");
}

Test(input, gzip_members_follow_each_other)
{
    struct buffer both = rewrite_gzip("one\nt", 5), second = rewrite_gzip("wo\n", 3);
    buffer_add_bytes(&both, second.data, second.length);
    buffer_add_bytes(&both, "\0\0\0", 3);
    free(second.data);
    expect_lines(both, "one\ntwo\n");
}

Test(input, what_follows_zeros_in_gzip_is_a_warning)
{
    struct buffer both = rewrite_gzip("one\n", 4), second = rewrite_gzip("two\n", 4);
    for (int i = 0; i < 100000; i++)
        buffer_add_char(&both, '\0');
    buffer_add_bytes(&both, second.data, second.length);
    free(second.data);
    struct input *input = input_open(scratch_write_buffer("file", both), NULL, &error);
    expect_rest(input, "one\n");
    cr_expect(input_warning(input) && strstr(input_warning(input), "was not read"));
    input_close(input);
}

Test(input, gzip_may_be_packed_once_more)
{
    struct buffer text = long_text(), once = rewrite_gzip(text.data, text.length);
    expect_lines(rewrite_gzip(once.data, once.length), text.data);
    free(once.data);
    free(text.data);
}

#define KILLED "slurmstepd: error: *** JOB 7 ON n1 CANCELLED ***\n"

Test(input, a_line_ends_where_a_killed_job_broke_it_off)
{
    expect_lines(BYTES("a 1\r\nb" KILLED "next\n"), "a 1\nbnext\n");
    struct buffer text = long_text(), want = long_text();
    buffer_add(&text, "solve 12" KILLED);
    buffer_add(&want, "solve 12\xef\xbf\xbd");
    struct input *input = input_open(scratch_write_buffer("job.out", text), NULL, &error);
    expect_rest(input, want.data);
    cr_expect(input_warning(input) && strstr(input_warning(input), "the job was killed"));
    input_close(input);
    free(want.data);
}

Test(input, every_form_of_slurms_kill_message_cuts_a_line)
{
    static const char *const messages[] = {
        "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED ***\n",
        "slurmstepd-n1: error: *** JOB 7 ON n1 CANCELLED ***\n",
        "[2026-01-05T09:30:00.123] error: *** JOB 7 ON n1 CANCELLED ***\n",
        "[2026-01-05T09:30:00.123] error: *** STEP 7.0 ON n1 CANCELLED ***\n"};
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        char *glued = xformat("x[3] 12%s", messages[i]);
        char *apart = xformat("%s 0: %s", messages[i], messages[i]);
        expect_lines(bytes_of(glued, strlen(glued)), "x[3] 12\xef\xbf\xbd");
        expect_lines(bytes_of(apart, strlen(apart)), apart);
        free(glued);
        free(apart);
    }
}

Test(input, a_kill_message_on_its_own_line_cuts_nothing)
{
    static const char text[] = "a 1\n" KILLED "  " KILLED " 0: " KILLED "[12:00] " KILLED;
    struct input *input = input_from_memory("log", text, strlen(text), &error);
    expect_rest(input, text);
    cr_expect_null(input_warning(input));
    input_close(input);
}

Test(input, gzip_that_is_cut_or_damaged_is_an_error)
{
    struct buffer text = long_text(), packed = rewrite_gzip(text.data, text.length);
    const size_t cuts[] = {2, 12, packed.length / 2, packed.length - 8, packed.length - 1};
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        expect_failure(input_from_memory("a.gz", packed.data, cuts[i], &error), "cut short");
    packed.data[packed.length - 6] ^= 1;
    expect_failure(input_from_memory("a.gz", packed.data, packed.length, &error), "damaged");
    free(text.data);
    free(packed.data);
}

Test(input, random_access_gets_the_inflated_bytes)
{
    struct buffer text = long_text();
    const char *path = scratch_write_buffer("a.gz", rewrite_gzip(text.data, text.length));
    struct input *input = input_open(path, NULL, &error);
    size_t size = 0;
    const unsigned char *bytes = input_all_bytes(input, SIZE_MAX, &size);
    cr_expect(size == text.length && memcmp(bytes, text.data, size + 1) == 0);

    uint64_t file_size = 0;
    char end[10];
    int fd = input_take_descriptor(input, &file_size);
    cr_expect(file_size == size && file_read_at(fd, end, sizeof end, size - sizeof end));
    cr_expect_arr_eq(end, text.data + size - sizeof end, sizeof end);
    close(fd);

    char *copy = xstrdup(input_plain_path(input));
    cr_expect(strcmp(read_whole_file(copy, NULL), text.data) == 0);
    cr_expect_null(input_all_text(input, 1000, &size));
    cr_expect(strstr(error.message, "larger than"));
    input_close(input);
    cr_expect(access(copy, F_OK) != 0, "the temporary copy is left behind");
    free(copy);
    free(text.data);
}

Test(input, a_file_that_changes_is_noticed_and_one_that_vanishes_is_still_read)
{
    struct buffer text = long_text();
    const char *path = scratch_write("file", text.data);
    struct input *input = input_open(path, NULL, &error);
    cr_assert(truncate(path, 100000) == 0);
    expect_failure(input, "changed while it was being read");

    input = input_open(scratch_write("file", text.data), NULL, &error);
    int fd = open(path, O_WRONLY | O_APPEND);
    cr_assert(file_write(fd, "more\n", 5));
    close(fd);
    unlink(path);
    expect_rest(input, text.data);
    cr_expect(strstr(input_warning(input), "still being written"));
    input_close(input);
    free(text.data);
}

Test(input, what_is_no_file_gets_its_reason)
{
    expect_failure(input_open(scratch_path("absent"), NULL, &error), "No such file");
    expect_failure(input_open(scratch_path(""), NULL, &error), "is a directory");
    expect_failure(input_open("/dev/zero", NULL, &error), "is a device");
}

Test(input, a_named_pipe_can_be_read_twice)
{
    const char *path = scratch_path("pipe");
    cr_assert(mkfifo(path, 0600) == 0);
    pid_t writer = fork();
    if (writer == 0)
        _exit(!file_write(open(path, O_WRONLY), "one\ntwo\n", 8));
    struct input *input = input_open(path, NULL, &error);
    expect_rest(input, "one\ntwo\n");
    cr_expect_str_eq(read_whole_file(input_plain_path(input), NULL), "one\ntwo\n");
    input_close(input);
    waitpid(writer, NULL, 0);
}

Test(input, progress_counts_each_byte_once_and_cancelling_ends_the_lines)
{
    struct buffer text = long_text();
    struct progress progress = {0};
    struct input *input = input_open(scratch_write("file", text.data), &progress, &error);
    expect_rest(input, text.data);
    input_rewind(input);
    cr_expect_eq(progress.bytes_done, text.length);

    progress.cancel = true;
    size_t bytes = 0;
    while (input_line(input))
        bytes += input_line_length(input);
    cr_expect(error.kind == ERROR_CANCELLED && bytes < text.length / 2);
    input_close(input);
    free(text.data);

    cr_assert(mkfifo(scratch_path("pipe"), 0600) == 0);
    error = (struct error){0};
    cr_expect_null(input_open(scratch_path("pipe"), &progress, &error));
    cr_expect_eq(error.kind, ERROR_CANCELLED);
}
