/* Lines that other threads have read ahead must be the lines that one thread would give. */
#include "prentice/input.h"
#include "support/harness.h"
#include "support/rewrite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_BYTES = 2500000 };

static struct error error;

/* The note on a line is its number, which the line starts with. */
static void note_numbers(void *context, struct noted_line *lines, size_t count, struct arena *arena)
{
    (void)context;
    for (size_t i = 0; i < count; i++) {
        uint64_t *number = arena_alloc(arena, sizeof *number);
        *number = strtoull(lines[i].text, NULL, 10);
        lines[i].note = number;
    }
}

/* Every line whose number is a multiple of `period` has the odd ending. */
static const char *write_numbered_lines(int period, const char *odd_ending, const char *last)
{
    struct buffer text = {0};
    for (int line = 1; text.length < TEXT_BYTES; line++)
        buffer_format(&text, "%*d%s", line % 53, line, line % period ? " x \n" : odd_ending);
    buffer_add(&text, last);
    return scratch_write_buffer("lines", text);
}

/* Returns the share of lines that had a note. */
static double compare_with_plain_reading(const char *path)
{
    struct progress progress = {0};
    struct input *plain = input_open(path, NULL, &error),
                 *noted = input_open(path, &progress, &error);
    input_start_notes(noted, note_numbers, NULL);
    double notes = 0;
    for (const char *wanted; (wanted = input_line(plain));) {
        const char *line = input_line(noted);
        const uint64_t *note = input_line_note(noted);
        uint64_t number = input_line_number(plain);
        /* Criterion is slow to pass a hundred thousand assertions. */
        if (!same_text(line, wanted) || input_line_number(noted) != number ||
            input_line_length(noted) != input_line_length(plain) ||
            input_line_unterminated(noted) != input_line_unterminated(plain) ||
            (note && *note != number))
            cr_assert_fail("line %llu differs", (unsigned long long)number);
        notes += note != NULL;
    }
    cr_expect_null(input_line(noted));
    cr_expect_eq(error.kind, ERROR_NONE, "%s", error.message);
    cr_expect(same_text(input_warning(noted), input_warning(plain)));
    cr_expect_geq(progress.bytes_done, TEXT_BYTES);
    double share = notes / (double)input_line_number(plain);
    input_close(noted);
    input_close(plain);
    return share;
}

Test(pieces, most_lines_of_a_plain_file_have_their_own_note)
{
    setenv("PRENTICE_THREADS", "4", 1);
    cr_expect_gt(compare_with_plain_reading(write_numbered_lines(7, "\n", "no ending")), 0.8);
    setenv("PRENTICE_THREADS", "1", 1);
    cr_expect_gt(compare_with_plain_reading(write_numbered_lines(7, "\n", "")), 0.8);
}

Test(pieces, lines_that_need_cleaning_are_cleaned)
{
    static const char *const endings[] = {"\r\n", "\r", "\r\r\n", " größe\n", "\033[0m\n"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        compare_with_plain_reading(write_numbered_lines(1, endings[i], ""));
        cr_expect_gt(compare_with_plain_reading(write_numbered_lines(9001, endings[i], "")), 0);
    }
}

Test(pieces, a_line_may_span_several_pieces)
{
    char *long_ending = xformat("%*s\n", 600000, "x");
    cr_expect_gt(compare_with_plain_reading(write_numbered_lines(20000, long_ending, "")), 0);
    free(long_ending);
}

Test(pieces, a_kill_message_at_the_end_is_seen)
{
    const char *path = write_numbered_lines(7, "\n", "12slurmstepd: error: *** JOB 7 CANCELLED\n");
    compare_with_plain_reading(path);
    struct input *input = input_open(path, NULL, &error);
    input_start_notes(input, note_numbers, NULL);
    while (input_line(input))
        continue;
    cr_expect(strstr(input_warning(input), "the job was killed"));
    input_close(input);
}

Test(pieces, reading_ends_when_cancelled_or_the_file_shrinks)
{
    const char *path = write_numbered_lines(7, "\n", "");
    for (int shrinks = 0; shrinks <= 1; shrinks++) {
        struct progress progress = {0};
        error = (struct error){0};
        setenv("PRENTICE_THREADS", "2", 1);
        struct input *input = input_open(path, &progress, &error);
        input_start_notes(input, note_numbers, NULL);
        if (shrinks)
            cr_assert(truncate(path, TEXT_BYTES / 2) == 0);
        else
            progress.cancel = true;
        while (input_line(input))
            continue;
        cr_expect_eq(error.kind, shrinks ? ERROR_INPUT : ERROR_CANCELLED);
        cr_expect(!shrinks || strstr(error.message, "changed while it was being read"));
        input_close(input);
    }
}
