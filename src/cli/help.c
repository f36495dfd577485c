/* --help. */
#include "cli/options.h"
#include "prentice/view.h"

#include <stdlib.h>
#include <string.h>

enum { HELP_WIDTH = 80, HELP_INDENT = 24 };

static void add_entry(struct buffer *out, const char *term, const char *help)
{
    buffer_format(out, "  %-*s ", HELP_INDENT - 3, term);
    for (int indent = 0; *help; indent = HELP_INDENT) {
        struct wrapped_line line = wrap_line(help, HELP_WIDTH - 1 - HELP_INDENT, KEEP_LONG_WORDS);
        buffer_format(out, "%*s%.*s\n", indent, "", (int)line.length, help);
        help = line.next;
    }
}

void cli_option_describe(const struct option_spec *option, struct buffer *term, struct buffer *help)
{
    if (option->letter)
        buffer_format(term, "-%c, ", option->letter);
    buffer_format(term, "--%s", option->name);
    buffer_add(help, option->help);
    if (option->choice) {
        buffer_add(help, ". One of: ");
        option_add_choices(option, ", ", help);
    }
    if (option->type->repeats)
        buffer_add(help, ". May be repeated");
}

static void add_option(struct buffer *out, const struct option_spec *option)
{
    struct buffer term = {0}, help = {0};
    cli_option_describe(option, &term, &help);
    if (option->argument)
        buffer_format(&term, " %s", option->argument);
    add_entry(out, buffer_text(&term), buffer_text(&help));
    free(term.data);
    free(help.data);
}

void cli_help(struct buffer *out)
{
    buffer_add(out, "Usage: prentice [OPTIONS] PATH...\n\n"
                    "Explore a profile. PATH is a report, a directory, or - for standard input;\n"
                    "all PATHs together are one run. On a terminal the explorer opens (? lists\n"
                    "its keys). Otherwise, or with --export, the view is printed.\n");
    const struct option_spec *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++) {
        if (cli_section_starting_at(i))
            buffer_format(out, "\n%s:\n", cli_section_starting_at(i));
        add_option(out, option);
    }
    buffer_add(out, "\nViews:\n");
    for (enum view view = 0; view < VIEW_COUNT; view++)
        add_entry(out, view_descriptor(view)->name, view_descriptor(view)->help);
    buffer_add(out, "\nExit status:\n");
    for (int status = 0; status < EXIT_STATUS_COUNT; status++)
        add_entry(out, format_exact(status).text, cli_exit_meaning(status));
    buffer_add(out, "\nEvery REGEX is POSIX extended. An ID comes from the command line that the\n"
                    "explorer shows for a view.\n");
}
