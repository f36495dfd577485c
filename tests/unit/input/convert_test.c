#include "prentice/convert.h"
#include "prentice/text.h"
#include "support/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct error error;

#define ARGUMENTS(...) ((const char *[]){__VA_ARGS__, NULL})

/* Prints its process id and enough for the input to open, and then hangs. */
#define HANGING ARGUMENTS("sh", "-c", "echo $$; seq 20000; exec sleep 100")

Test(convert, arguments_reach_the_program_untouched)
{
    struct input *input =
        convert_stream(ARGUMENTS("printf", "%s\\n", "$HOME; `x` *", "-n"), "raw", NULL, &error);
    cr_expect_str_eq(input_all_text(input, 100, NULL), "$HOME; `x` *\n-n\n");
    input_close(input);

    cr_assert(chdir("/usr") == 0);
    char *path = convert_path_argument("-o.data");
    cr_expect_str_eq(path, "/usr/-o.data");
    free(path);
}

Test(convert, the_program_works_in_the_c_locale_and_a_directory_that_goes_afterwards)
{
    setenv("LC_ALL", "de_DE.UTF-8", 1);
    struct input *input = convert_to_file(
        ARGUMENTS("sh", "-c", "mkdir a; (echo $LC_ALL; pwd) >a/out"), "a/out", "raw", NULL, &error);
    cr_assert(input, "%s", error.message);
    cr_expect_str_eq(input_line(input), "C");
    char *directory = xstrdup(input_line(input));
    cr_expect(access(directory, F_OK) == 0);
    input_close(input);
    cr_expect(access(directory, F_OK) != 0);
    free(directory);

    cr_expect_null(convert_to_file(ARGUMENTS("true"), "out", "raw", NULL, &error));
    cr_expect_str_eq(error.message, "raw: `true` wrote no output");
}

Test(convert, long_output_can_be_read_again)
{
    struct input *input = convert_stream(ARGUMENTS("seq", "100000"), "raw", NULL, &error);
    for (int pass = 0; pass < 2; pass++) {
        while (input_line(input))
            continue;
        cr_expect_eq(input_line_number(input), 100000);
        cr_expect(input_rewind(input));
    }
    input_close(input);
}

Test(convert, a_failure_at_the_end_fails_the_input_with_the_programs_words)
{
    struct input *input = convert_stream(
        ARGUMENTS("sh", "-c", "seq 100000; echo bad header >&2; exit 3"), "raw", NULL, &error);
    cr_assert(input);
    while (input_line(input))
        continue;
    cr_expect_str_eq(error.message, "raw: `sh` failed with status 3: bad header");
    input_close(input);
}

Test(convert, a_missing_program_is_named)
{
    cr_expect(convert_available("sh"));
    cr_expect_not(convert_available("no-such-converter"));
    cr_expect_null(convert_stream(ARGUMENTS("no-such-converter"), "raw", NULL, &error));
    cr_expect(strstr(error.message, "`no-such-converter`, which is not on PATH"));
}

Test(convert, closing_or_cancelling_ends_the_program, .timeout = 60)
{
    struct progress progress = {0};
    for (int cancel = 0; cancel < 2; cancel++) {
        struct input *input = convert_stream(HANGING, "raw", &progress, &error);
        pid_t pid = (pid_t)strtol(input_line(input), NULL, 10);
        cr_expect(kill(pid, 0) == 0);
        progress.cancel = cancel;
        while (cancel && input_line(input))
            continue;
        input_close(input);
        cr_expect(kill(pid, 0) != 0);
    }
    cr_expect_eq(error.kind, ERROR_CANCELLED);
}

Test(convert, the_program_dies_with_us, .timeout = 60)
{
    setenv("TMPDIR", scratch_path(""), 1);
    cr_assert(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    pid_t middle = fork();
    if (middle == 0)
        _exit(convert_stream(HANGING, "raw", NULL, &error) == NULL);
    int status = 0;
    cr_assert(waitpid(middle, &status, 0) == middle && status == 0);
    cr_expect(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) int
__gcclibcxx_demangle_callback(const char *, void (*)(const char *, size_t, void *), void *);
/* NOLINTEND(bugprone-reserved-identifier) */

/* f(A<int, int>, A<A<int, int>, A<int, int>>, ...): each parameter is twice the one before. */
static char *demangle_doubling(const char *steps)
{
    struct buffer name = {0};
    buffer_add(&name, "_Z1f1AIiiE");
    for (; *steps; steps++)
        buffer_format(&name, "S_IS%c_S%c_E", *steps, *steps);
    char *readable = demangle(name.data);
    free(name.data);
    return readable;
}

Test(convert, a_name_whose_readable_form_is_huge_stays_mangled)
{
    char *name = demangle_doubling("0");
    cr_expect_str_eq(name, "f(A<int, int>, A<A<int, int>, A<int, int> >)");
    free(name);
    if (!__gcclibcxx_demangle_callback)
        cr_skip_test("the shared C++ runtime cannot be stopped");
    cr_expect_null(demangle_doubling("0123456789ABCDEFGH"));
}

Test(convert, only_mangled_names_are_demangled)
{
    char *name = demangle("_ZN4Grid4fluxEid@plt");
    cr_expect_str_eq(name, "Grid::flux(int, double)@plt");
    free(name);
    cr_expect_null(demangle("i"));
    cr_expect_null(demangle("_Zebra"));
    cr_expect_null(demangle("__solver_MOD_relax"));
}

/* The first program ends only after the second has written far more than a pipe holds. */
Test(convert, a_program_goes_on_while_another_is_read, .timeout = 60)
{
    const char *signal_path = scratch_path("written");
    const char *const waiter[] = {"sh", "-c", "mkfifo \"$0\" 2>&-; cat \"$0\"", signal_path, NULL};
    const char *const writer[] = {"sh", "-c", "seq 200000; mkfifo \"$0\" 2>&-; echo done >\"$0\"",
                                  signal_path, NULL};
    struct error error = {0};
    struct child *first = convert_start(&(struct converter){.arguments = waiter}, "a", &error);
    struct child *second = convert_start(&(struct converter){.arguments = writer}, "b", &error);
    convert_keep_busy(first, second);
    struct input *input = convert_output(first, NULL, &error);
    cr_expect_str_eq(input_line(input), "done");
    input_close(input);
    input = convert_output(second, NULL, &error);
    while (input_line(input))
        continue;
    cr_expect_eq(input_line_number(input), 200000);
    cr_expect_eq(error.kind, ERROR_NONE);
    input_close(input);
}

Test(convert, questions_are_answered_until_the_program_dies)
{
    const char *const arguments[] = {
        "sh", "-c", "read word; echo $GREETING $word; printf 'noise\\ntired\\n' >&2; exit 3", NULL};
    const struct converter converter = {.arguments = arguments,
                                        .variable = "GREETING=hello",
                                        .harmless_message = "noise",
                                        .takes_questions = true};
    struct error error = {0};
    struct child *child = convert_start(&converter, "a", &error);
    convert_tell(child, "there\n");
    cr_expect_str_eq(convert_next_line(child, NULL, &error), "hello there");
    cr_expect_null(convert_next_line(child, NULL, &error));
    convert_tell(child, "again\n");
    cr_expect_str_eq(error.message, "a: `sh` failed with status 3: tired");
    convert_stop(child);
}
