#include "cli/options.h"
#include "prentice/view.h"
#include "support/harness.h"

#include <dirent.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_runs(void)
{
    scratch_write("run.folded", "main;solve;relax 60\nmain;solve;halo 30\nmain;output 20\n");
    scratch_write("old.folded", "main;solve;relax 50\nmain;solve;halo 30\nmain;output 20\n");
}

TestSuite(command, .init = write_runs);

/* In `script`, "$0" is the program. */
static struct outcome run_shell(const char *script)
{
    return run_program((const char *[]){"/bin/bash", "-c", script, PRENTICE_BINARY, NULL}, NULL);
}

static void expect_outcome(struct outcome outcome, int status, const char *part)
{
    cr_expect(outcome.status == status && strstr(outcome.err, part),
              "wanted %d and '%s', got %d: %s", status, part, outcome.status, outcome.err);
}

Test(command, wrong_usage_is_status_2_before_any_file_is_read)
{
    const char *cases[][3] = {
        {"--view", "flet", "one of overview, flat"},
        {"--export", "xml", "one of text, csv"},
        {"--stat", "median", "--stat"},
        {"--format", "nothing", "--format"},
        {"--ranks", "7-3", "0,4-7"},
        {"--ranks", "", "0,4-7"},
        {"--threads", "some", "all, main"},
        {"--filter", "a(", "regular expression"},
        {"--focus", "[", "regular expression"},
        {"--hide", "a{2,1}", "regular expression"},
        {"--limit", "-1", "whole number"},
        {"--depth", "1.5", "whole number"},
        {"--width", "3", "20 to 10000"},
        {"--threshold", "nan", "percentage"},
        {"--fail-over", "5", "--baseline"},
        {"--line", "a.c", "FILE:LINE"},
        {"--toggle", "1,,2", "IDs"},
        {"--source", "x", "did you mean --source-dir?"},
        {"-x.txt", "y", "put -- before"},
        {"--ascii=1", "y", "takes no value"},
        {"--ascii", "--limit", "must be followed by N"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_outcome(run_prentice("absent", cases[i][0], cases[i][1]), 2, cases[i][2]);
    expect_outcome(run_prentice("--export", "csv"), 2, "name a report");
}

Test(command, help_lists_every_option_within_80_columns)
{
    struct outcome help = run_prentice("--help");
    cr_assert_eq(help.status, 0);
    for (size_t i = 0; cli_option_at(i); i++)
        cr_expect(strstr(help.out, cli_option_at(i)->name));
    for (const char *line = help.out; *line; line = strchr(line, '\n') + 1)
        cr_expect_lt(strcspn(line, "\n"), 80, "%.100s", line);
    cr_expect_str_eq(run_prentice("--version").out, "prentice " PRENTICE_VERSION "\n");
}

Test(command, values_may_be_attached_and_paths_may_start_with_a_dash)
{
    scratch_write("-run", "main;solve 5\nmain;output 2\n");
    const cJSON *json =
        export_json("--limit=1", "--sort", "-self", "--filter=solve|output", "--", "-run");
    cr_assert_eq(row_count(json), 1);
    expect_text(row_at(json, 0), "name", "output");
}

Test(command, messages_cannot_send_escape_codes)
{
    struct outcome outcome = run_prentice("no\033[2Jsuch");
    expect_outcome(outcome, 1, "no^[[2Jsuch");
    cr_expect_null(strchr(outcome.err, '\033'));
}

Test(command, text_is_ascii_unless_the_codeset_is_utf8)
{
    cr_expect(strstr(run_shell("LC_ALL=C.UTF-8 \"$0\" run.folded").out, "█"));
    const char *scripts[] = {"LC_ALL=C \"$0\" run.folded", "LC_ALL=xx_XX.UTF-8 \"$0\" run.folded",
                             "LC_ALL=C.UTF-8 \"$0\" --ascii run.folded"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        const char *text = run_shell(scripts[i]).out;
        cr_expect(strstr(text, "54.5% #####") && !strchr(text, '\xe2'), "%s", text);
    }
}

Test(command, folded_export_reads_back_as_the_same_stacks)
{
    cr_expect_str_eq(run_prentice("--export", "folded", "run.folded").out,
                     read_whole_file(scratch_path("run.folded"), NULL));
    cr_expect_str_eq(run_prentice("--export", "folded", "--depth", "2", "run.folded").out,
                     "main;solve 90\nmain;output 20\n");
}

Test(command, fail_over_is_status_3_only_past_the_limit)
{
    struct outcome slower =
        run_prentice("run.folded", "--baseline", "old.folded", "--fail-over", "9.9");
    expect_outcome(slower, 3, "10.00% slower");
    cr_expect(strstr(slower.out, "relax"));
    expect_outcome(run_prentice("run.folded", "--baseline", "old.folded", "--fail-over", "10%"), 0,
                   "");
    expect_outcome(run_prentice("old.folded", "--baseline", "run.folded", "--fail-over", "0"), 0,
                   "");
}

static int count_hidden_files(void)
{
    int count = 0;
    DIR *directory = opendir(scratch_path(""));
    cr_assert(directory);
    for (struct dirent *entry; (entry = readdir(directory));)
        count += starts_with(entry->d_name, ".prentice");
    closedir(directory);
    return count;
}

Test(command, output_keeps_a_link_and_the_mode_and_takes_its_format_from_the_name)
{
    cr_assert_eq(chmod(scratch_write("kept", "old"), 0640), 0);
    cr_assert_eq(symlink("kept", scratch_path("link.csv")), 0);
    expect_outcome(run_prentice("run.folded", "-o", "link.csv"), 0, "");
    cr_expect(starts_with(read_whole_file(scratch_path("kept"), NULL), "name,group,"));
    struct stat status;
    cr_expect(stat(scratch_path("kept"), &status) == 0 && (status.st_mode & 0777) == 0640);
    cr_expect_eq(count_hidden_files(), 0);
}

Test(command, output_follows_a_link_to_a_file_that_is_not_there_yet)
{
    cr_assert_eq(symlink("../dated/out.csv", scratch_path("links/second")), 0);
    cr_assert_eq(symlink("links/second", scratch_path("latest.csv")), 0);
    const char *target = scratch_path("dated/out.csv");
    expect_outcome(run_prentice("run.folded", "-o", "latest.csv"), 0, "");
    cr_expect(starts_with(read_whole_file(target, NULL), "name,group,"));

    cr_assert_eq(symlink("loop", scratch_path("loop")), 0);
    expect_refusal(run_prentice("run.folded", "-o", "loop"), "loop: cannot write");
}

Test(command, output_never_replaces_an_input)
{
    cr_assert_eq(symlink("run.folded", scratch_path("alias")), 0);
    expect_refusal(run_prentice("run.folded", "-o", "alias"), "is an input");
    expect_refusal(run_prentice("run.folded", "--baseline", "old.folded", "-o", "./old.folded"),
                   "is an input");
    expect_refusal(run_shell("\"$0\" - -o run.folded < run.folded"), "is an input");
    cr_expect(
        starts_with(read_whole_file(scratch_path("run.folded"), NULL), "main;solve;relax 60"));
}

static void write_large_run(void)
{
    struct buffer stacks = {0};
    for (int i = 0; i < 5000; i++)
        buffer_format(&stacks, "main;f%d 1\n", i);
    scratch_write("large.folded", stacks.data);
    free(stacks.data);
}

Test(command, a_failed_write_is_status_1_and_leaves_the_old_file)
{
    write_large_run();
    scratch_write("out.txt", "old");
    expect_refusal(run_shell("ulimit -f 8; \"$0\" large.folded -o out.txt"),
                   "out.txt: cannot write");
    cr_expect_str_eq(read_whole_file(scratch_path("out.txt"), NULL), "old");
    cr_expect_eq(count_hidden_files(), 0);
    expect_refusal(run_shell("\"$0\" run.folded > /dev/full"), "No space left");
    expect_refusal(run_prentice("run.folded", "-o", "absent/out.txt"), "No such file");
}

Test(command, pipes_are_written_directly_and_a_closed_one_ends_quietly)
{
    write_large_run();
    struct outcome piped =
        run_shell("mkfifo p; cat p & \"$0\" run.folded --export csv -o p; wait; test -p p");
    cr_expect(piped.status == 0 && starts_with(piped.out, "name,"));
    struct outcome closed =
        run_shell("set -o pipefail; \"$0\" large.folded --export json | head -c 1");
    cr_expect(closed.status == 0 && !*closed.err, "%d: %s", closed.status, closed.err);
}

Test(command, a_slow_load_shows_progress_and_ends_by_ctrl_c, .timeout = 60)
{
    int silent_input[2], terminal, status;
    cr_assert_eq(pipe(silent_input), 0);
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    cr_assert_geq(child, 0);
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        dup2(silent_input[0], STDIN_FILENO);
        close(silent_input[1]);
        execl(PRENTICE_BINARY, "prentice", "--export", "text", "-", (char *)NULL);
        _exit(127);
    }
    char shown[20] = "";
    for (size_t length = 0; length + 1 < sizeof shown; length++)
        cr_assert_eq(read(terminal, shown + length, 1), 1);
    cr_expect_str_eq(shown, "\rprentice: working ");
    cr_assert_eq(write(terminal, "\003", 1), 1);
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT, "status %#x", status);
}

static const char *options_of(const struct query *query)
{
    static struct buffer options;
    buffer_clear(&options);
    option_add("view", view_descriptor(query->view)->name, &options);
    query_add_options(query, &options);
    return options.data;
}

Test(command, a_query_survives_the_shell_and_the_parser)
{
    struct query query = {
        .view = VIEW_CALLERS,
        .settings = {.metric = "PAPI_L2_DCM",
                     .statistic = STAT_MAX,
                     .ranks = "0,4-7",
                     .threads = "main",
                     .by = BY_THREAD,
                     .focus = "^a|b$",
                     .focus_path = 0xfedcba9876543210,
                     .hide = "lib*",
                     .fold_mpi = true},
        .selection =
            {"f<'x'>($HOME)", "a b.c", NO_ID, NO_PATH, "main;\033\xe9", {"c:d.c", 12}, "L2 miss"},
        .sort = "-calls",
        .filter = "\\.",
        .limit = 5,
        .depth = 3,
        .toggled = {(path_id[]){1, 0xab}, 2},
        .threshold = 0.25,
        .grouping = GROUP_BY_FILE,
        .whole_file = true,
        .short_names = true,
        .chart = CHART_HEAT_MAP,
        .weak_scaling = true,
        .source_dirs = {(const char *[]){"~x", "b"}, 2}};
    char *written = xstrdup(options_of(&query)),
         *script = xformat("printf '%%s\\n' prentice%s", written);
    char *words = xstrdup(run_shell(script).out), *arguments[100];
    int count = 0;
    for (char *word = strtok(words, "\n"); word; word = strtok(NULL, "\n"))
        arguments[count++] = word;

    struct command command;
    struct error error = {0};
    cr_assert(command_parse(&command, count, arguments, &error), "%s", error.message);
    cr_expect_str_eq(options_of(&command.query), written);
    cr_expect_str_eq(command.query.selection.function, query.selection.function);
    cr_expect_str_eq(command.query.selection.path_names, query.selection.path_names);
    cr_expect_str_eq(command.query.selection.line.file, "c:d.c");
    cr_expect_eq(command.query.settings.focus_path, query.settings.focus_path);
    cr_expect(query_same_table(&command.query, &query));
    cr_expect_eq(count, 1 + 2 * 24 + 4, "%d words", count);
    command_free(&command);
    free(words);
    free(script);
    free(written);
}
