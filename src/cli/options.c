/* The options that are no part of a query: what to read, and how to show it. */
#include "cli/options.h"
#include "prentice/reader.h"
#include "prentice/view.h"

static const char *view_name(size_t index)
{
    return index < VIEW_COUNT ? view_descriptor((enum view)index)->name : NULL;
}

static const char *export_name(size_t index)
{
    return index < EXPORT_FORMAT_COUNT ? export_format_name((enum export_format)index) : NULL;
}

/* Several readers may serve one format. */
static bool is_first_of_format(const struct reader *const *readers, size_t reader)
{
    for (size_t i = 0; i < reader; i++)
        if (same_text(readers[i]->format, readers[reader]->format))
            return false;
    return true;
}

static const char *format_name(size_t index)
{
    const struct reader *const *readers = all_readers();
    for (size_t i = 0; readers[i]; i++)
        if (is_first_of_format(readers, i) && index-- == 0)
            return readers[i]->format;
    return NULL;
}

static bool parse_width(const struct given_option *given, void *field)
{
    enum { LEAST_WIDTH = 20, MOST_WIDTH = 10000 };
    int32_t width;
    if (!parse_index(given->text, &width) || width < LEAST_WIDTH || width > MOST_WIDTH)
        return fail_usage(given->error, "--%s takes %d to %d columns, not '%s'", given->spec->name,
                          LEAST_WIDTH, MOST_WIDTH, given->text);
    *(uint32_t *)field = (uint32_t)width;
    return true;
}

static const struct value_type width_value = {.size = sizeof(uint32_t), .parse = parse_width};

#define AT(member) offsetof(struct command, member)

static const struct option_spec program_options[] = {
    {.name = "view",
     .section = SECTION_OUTPUT,
     .argument = "NAME",
     .help =
         "The view to show. Default: flat, or the fullest view where the report has no functions",
     .choice = view_name,
     .type = &choice_value,
     .offset = AT(query.view)},
    {.name = "export",
     .section = SECTION_OUTPUT,
     .argument = "FORMAT",
     .help = "Print the view and exit; folded prints the call tree as collapsed stacks",
     .choice = export_name,
     .type = &choice_value,
     .offset = AT(format)},
    {.name = "output",
     .section = SECTION_OUTPUT,
     .letter = 'o',
     .argument = "FILE",
     .help = "Write the export to FILE. Without --export, its ending picks the format",
     .type = &text_value,
     .offset = AT(output)},
    {.name = "width",
     .section = SECTION_OUTPUT,
     .argument = "N",
     .help = "Columns of text. Default: the terminal's; elsewhere 100 for pictures, and tables are "
             "not cut",
     .type = &width_value,
     .offset = AT(width)},
    {.name = "baseline",
     .section = SECTION_COMPARING,
     .argument = "PATH",
     .help = "Another run to compare with",
     .type = &text_list_value,
     .offset = AT(baselines)},
    {.name = "fail-over",
     .section = SECTION_COMPARING,
     .argument = "PERCENT",
     .help = "Exit with status 3 if the run is that much slower than the first baseline",
     .type = &percent_value,
     .offset = AT(fail_over)},
    {.name = "exe",
     .section = SECTION_INPUT,
     .argument = "FILE",
     .help = "The executable, for gmon.out",
     .type = &text_value,
     .offset = AT(run.executable)},
    {.name = "format",
     .section = SECTION_INPUT,
     .argument = "NAME",
     .help = "Skip detection",
     .choice = format_name,
     .type = &chosen_word_value,
     .offset = AT(run.format)},
    {.name = "as-ranks",
     .section = SECTION_INPUT,
     .help = "Take files of one process each as the ranks of one run, whatever their names",
     .type = &flag_value,
     .offset = AT(run.as_ranks)},
    {.name = "theme",
     .section = SECTION_GENERAL,
     .argument = "NAME|FILE",
     .help = "The explorer's colours: a theme's name or its JSON file",
     .type = &text_value,
     .offset = AT(theme)},
    {.name = "ascii",
     .section = SECTION_GENERAL,
     .help = "Draw with ASCII only",
     .type = &flag_value,
     .offset = AT(ascii)},
    {.name = "mouse",
     .section = SECTION_GENERAL,
     .help = "Let the explorer use the mouse",
     .type = &flag_value,
     .offset = AT(mouse)},
    {.name = "help",
     .section = SECTION_GENERAL,
     .letter = 'h',
     .help = "Print the options and exit",
     .type = &flag_value,
     .offset = AT(help)},
    {.name = "version",
     .section = SECTION_GENERAL,
     .help = "Print the version and exit",
     .type = &flag_value,
     .offset = AT(version)},
};

static bool is_program_option(size_t position)
{
    return position < COUNT_OF(program_options);
}

/* The program's options, then the query's fields; null past the last. */
static const struct option_spec *unsorted_option_at(size_t position)
{
    if (is_program_option(position))
        return &program_options[position];
    return query_field_at(position - COUNT_OF(program_options));
}

const struct option_spec *cli_option_at(size_t index)
{
    const struct option_spec *option;
    for (enum option_section section = 0; section < SECTION_COUNT; section++)
        for (size_t i = 0; (option = unsorted_option_at(i)); i++)
            if (option->name && option->section == section && index-- == 0)
                return option;
    return NULL;
}

const char *cli_section_starting_at(size_t index)
{
    static const char *const titles[SECTION_COUNT] = {"Output",    "Numbers", "Selection", "Rows",
                                                      "Comparing", "Input",   "General"};
    enum option_section section = cli_option_at(index)->section;
    return index == 0 || cli_option_at(index - 1)->section != section ? titles[section] : NULL;
}

void *cli_option_field(struct command *command, const struct option_spec *option)
{
    for (size_t i = 0; is_program_option(i); i++)
        if (option == &program_options[i])
            return (char *)command + option->offset;
    return (char *)&command->query + option->offset;
}

const char *cli_exit_meaning(int status)
{
    static const char *const meanings[EXIT_STATUS_COUNT] = {
        [EXIT_DONE] = "Done; any warnings are on standard error",
        [EXIT_BAD_INPUT] =
            "The input cannot be read or lacks what was asked for, or the export cannot be written",
        [EXIT_USAGE] = "Wrong usage",
        [EXIT_SLOWER] = "Slower than --fail-over allows",
    };
    return meanings[status];
}
