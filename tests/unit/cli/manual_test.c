/* The man page, the completions and two pages of the manual have blocks that are made from the
 * option table and the key map. With PRENTICE_UPDATE_DOCS=1 these tests rewrite them. */
#include "cli/options.h"
#include "prentice/tui.h"
#include "prentice/view.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static void expect_block(const char *file, const char *name, void (*generate)(struct buffer *))
{
    char *path = xformat(PROJECT_ROOT "/%s", file);
    char *opening = xformat("BEGIN %s", name), *closing = xformat("END %s", name);
    const char *text = read_whole_file(path, NULL);
    const char *start = strstr(text, opening), *end = strstr(text, closing);
    cr_assert(start && end && start < end, "%s has no block '%s'", file, name);
    while (end[-1] != '\n')
        end--;

    struct buffer wanted = {0};
    buffer_add_bytes(&wanted, text, (size_t)(strchr(start, '\n') + 1 - text));
    generate(&wanted);
    buffer_add(&wanted, end);
    if (getenv("PRENTICE_UPDATE_DOCS")) {
        FILE *out = fopen(path, "w");
        cr_assert(out && fputs(wanted.data, out) >= 0 && fclose(out) == 0);
    }
    cr_expect(same_text(read_whole_file(path, NULL), wanted.data),
              "the %s in %s are out of step: run this test with PRENTICE_UPDATE_DOCS=1", name,
              file);
    free(wanted.data);
    free(closing);
    free(opening);
    free(path);
}

static void add_escaped(struct buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
}

static void add_roff(struct buffer *out, const char *text)
{
    for (buffer_add(out, *text == '.' ? "\\&" : ""); *text;) {
        uint32_t code_point = text_next(&text);
        if (code_point == '-')
            buffer_add(out, "\\-");
        else if (code_point == '\'')
            buffer_add(out, "\\(aq");
        else if (code_point == '\\')
            buffer_add(out, "\\e");
        else if (code_point > '~')
            buffer_format(out, "\\[u%04X]", (unsigned)code_point);
        else
            buffer_add_char(out, (char)code_point);
    }
}

static void add_man_entry(struct buffer *out, const char *term, const char *argument,
                          const char *help)
{
    buffer_add(out, ".TP\n\\fB");
    add_roff(out, term);
    buffer_format(out, argument ? "\\fR \\fI%s\\fR\n" : "\\fR\n", argument);
    add_roff(out, help);
    buffer_add(out, ".\n");
}

static void man_options(struct buffer *out)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++) {
        struct buffer term = {0}, help = {0};
        cli_option_describe(option, &term, &help);
        if (cli_section_starting_at(i))
            buffer_format(out, ".SS %s\n", cli_section_starting_at(i));
        add_man_entry(out, term.data, option->argument, help.data);
        free(term.data);
        free(help.data);
    }
}

static void man_views(struct buffer *out)
{
    for (enum view view = 0; view < VIEW_COUNT; view++)
        add_man_entry(out, view_descriptor(view)->name, NULL, view_descriptor(view)->help);
}

static void man_keys(struct buffer *out)
{
    struct key_help key;
    const char *section = NULL;
    for (size_t i = 0; tui_key_help(i, &key); i++) {
        if (key.section && !same_text(key.section, section)) {
            section = key.section;
            buffer_format(out, ".SS %s\n", section);
        }
        if (*key.keys)
            add_man_entry(out, key.keys, NULL, key.help);
    }
}

static void man_statuses(struct buffer *out)
{
    for (int status = 0; status < EXIT_STATUS_COUNT; status++)
        add_man_entry(out, format_exact(status).text, NULL, cli_exit_meaning(status));
}

Test(manual, the_man_page_is_in_step)
{
    expect_block("docs/prentice.1", "options", man_options);
    expect_block("docs/prentice.1", "views", man_views);
    expect_block("docs/prentice.1", "keys", man_keys);
    expect_block("docs/prentice.1", "statuses", man_statuses);
}

static void markdown_options(struct buffer *out)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++) {
        struct buffer term = {0}, help = {0};
        cli_option_describe(option, &term, &help);
        if (cli_section_starting_at(i))
            buffer_format(out, "\n### %s\n\n| option | meaning |\n| --- | --- |\n",
                          cli_section_starting_at(i));
        if (option->argument)
            buffer_format(&term, " %s", option->argument);
        buffer_add(out, "| `");
        add_escaped(out, term.data, "|");
        buffer_format(out, "` | %s |\n", help.data);
        free(term.data);
        free(help.data);
    }
    buffer_add_char(out, '\n');
}

static void markdown_statuses(struct buffer *out)
{
    buffer_add(out, "\n| status | meaning |\n| --- | --- |\n");
    for (int status = 0; status < EXIT_STATUS_COUNT; status++)
        buffer_format(out, "| %d | %s |\n", status, cli_exit_meaning(status));
    buffer_add_char(out, '\n');
}

Test(manual, the_command_line_page_is_in_step)
{
    expect_block("docs/command-line.md", "options", markdown_options);
    expect_block("docs/command-line.md", "statuses", markdown_statuses);
}

static void markdown_keys(struct buffer *out)
{
    struct key_help key;
    const char *section = NULL;
    for (size_t i = 0; tui_key_help(i, &key); i++) {
        if (!same_text(key.section, section))
            buffer_format(out,
                          "\n### %s\n\n| keys | action | what it does |\n| --- | --- | --- |\n",
                          section = key.section);
        buffer_add_char(out, '|');
        for (char *rest = key.keys, *name; (name = strsep(&rest, " "));)
            buffer_format(out, " `%s`", name);
        buffer_format(out, " | `%s` | %s |\n", key.action, key.help);
    }
    buffer_add_char(out, '\n');
}

Test(manual, the_explorer_page_lists_exactly_the_keys)
{
    expect_block("docs/explorer.md", "keys", markdown_keys);
}

/* The page's row for `listed` starts its keys with the CSV header of the outcome. */
static void expect_columns(const char *listed, struct outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "%s: %s", listed, outcome.err);
    char *start = xformat("\n| `%s` | ", listed);
    const char *row = strstr(read_whole_file(PROJECT_ROOT "/docs/command-line.md", NULL), start);
    cr_assert(row, "%s is not on the page", listed);
    struct buffer keys = {0};
    buffer_add(&keys, "| `");
    for (const char *at = outcome.out; *at != '\n'; at++)
        buffer_format(&keys, *at == ',' ? "`, `" : "%c", *at);
    buffer_add_char(&keys, '`');
    const char *rest = after_prefix(strchr(row + strlen(start), '|'), keys.data);
    cr_expect(rest && *rest != ',', "the keys of %s are %s", listed, keys.data);
    free(keys.data);
    free(start);
}

#define csv_of(view, ...) run_prentice("--export", "csv", "--view", view, __VA_ARGS__)

Test(manual, the_columns_of_each_view_are_as_listed)
{
    const char *files[] = {"1/rank0", "2/rank0", "2/rank1", "3/rank0", "3/rank1", "3/rank2"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_write(files[i], "main;solve;relax 60\nmain;output 20\n");
    const char *plain[] = {"overview", "flat", "tree", "ranks", "findings", "metrics"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        expect_columns(plain[i], csv_of(plain[i], "3"));
    expect_columns("tree", csv_of("flame", "3"));
    expect_columns("callers", csv_of("callers", "3", "--function", "solve"));
    expect_columns("callers", csv_of("callees", "3", "--function", "solve"));
    expect_columns("diff", csv_of("diff", "3", "--baseline", "2"));
    expect_columns("scaling", csv_of("scaling", "3", "--baseline", "2", "--baseline", "1"));
    expect_columns("source", csv_of("source", fixture_path("craypat/synthetic-samples.ap2")));
    expect_columns("roofline", csv_of("roofline", fixture_path("advisor/synthetic-roofline.html")));
    expect_columns("counters", csv_of("counters", fixture_path("perf-stat/recorded-repeats.txt")));
}

static bool takes_file(const struct option_spec *option)
{
    return ends_with(option->argument, "FILE") || same_text(option->argument, "PATH");
}

static void bash_options(struct buffer *out)
{
    const struct option_spec *option;
    buffer_add(out, "    local options=(\n");
    for (size_t i = 0; (option = cli_option_at(i)); i++)
        buffer_format(out, "%s--%s", !i ? "        " : i % 6 ? " " : "\n        ", option->name);
    buffer_add(out, "\n    )\n    case $option in\n");
    for (size_t i = 0; (option = cli_option_at(i)); i++) {
        if (!option->argument)
            continue;
        buffer_add(out, "    ");
        if (option->letter)
            buffer_format(out, "-%c | ", option->letter);
        buffer_format(out, "--%s) kind=", option->name);
        if (option->choice) {
            buffer_add(out, "word words='");
            option_add_choices(option, " ", out);
            buffer_add_char(out, '\'');
        } else {
            buffer_add(out, takes_file(option)                   ? "file"
                            : same_text(option->argument, "DIR") ? "directory"
                                                                 : "word");
        }
        buffer_add(out, " ;;\n");
    }
    buffer_add(out, "    esac\n");
}

static void add_zsh_option(struct buffer *out, const struct option_spec *option,
                           const char *spelling)
{
    struct buffer spec = {0};
    buffer_format(&spec, "%s%s[%.*s]", option->type->repeats ? "*" : "", spelling,
                  (int)(strstr(option->help, ". ")
                            ? (size_t)(strstr(option->help, ". ") - option->help)
                            : strlen(option->help)),
                  option->help);
    if (option->argument) {
        buffer_add_char(&spec, ':');
        add_escaped(&spec, option->argument, ":");
        buffer_add_char(&spec, ':');
        if (option->choice) {
            buffer_add_char(&spec, '(');
            option_add_choices(option, " ", &spec);
            buffer_add_char(&spec, ')');
        } else {
            buffer_add(&spec, takes_file(option)                   ? "_files"
                              : same_text(option->argument, "DIR") ? "_files -/"
                                                                   : " ");
        }
    }
    buffer_add(out, "    ");
    buffer_add_shell_word(out, spec.data);
    buffer_add_char(out, '\n');
    free(spec.data);
}

static void zsh_options(struct buffer *out)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++) {
        char *spelling = xformat("--%s%s", option->name, option->argument ? "=" : "");
        add_zsh_option(out, option, spelling);
        if (option->letter)
            add_zsh_option(out, option,
                           (char[]){'-', option->letter, option->argument ? '+' : '\0', '\0'});
        free(spelling);
    }
}

Test(manual, the_completions_are_in_step)
{
    expect_block("packaging/completions/prentice.bash", "options", bash_options);
    expect_block("packaging/completions/_prentice", "options", zsh_options);
}

/* `words` are the command line as bash splits it; the last is being completed. */
static const char *bash_completes(const char *words)
{
    char *script =
        xformat(". \"$0\"; COMP_WORDS=(prentice %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                "_prentice; echo \"${COMPREPLY[*]}\"",
                words);
    const char *completions = PROJECT_ROOT "/packaging/completions/prentice.bash";
    struct outcome outcome =
        run_program((const char *[]){"/bin/bash", "-c", script, completions, NULL}, NULL);
    free(script);
    return outcome.out;
}

Test(manual, bash_completes_options_choices_and_paths)
{
    scratch_write("run one/profile", "x");
    scratch_write("run.txt", "x");
    cr_expect_str_eq(bash_completes("--fo"),
                     "--focus --focus-path --fold-mpi --fold-runtime --format\n");
    cr_expect_str_eq(bash_completes("--view fl"), "flat flame\n");
    cr_expect_str_eq(bash_completes("--stat = m"), "mean min max\n");
    cr_expect_str_eq(bash_completes("--by ="), "rank thread\n");
    cr_expect_str_eq(bash_completes("--source-dir ru"), "run one\n");
    cr_expect_str_eq(bash_completes("--ascii run."), "run.txt\n");
    cr_expect_str_eq(bash_completes("--filter ru"), "\n");
}
