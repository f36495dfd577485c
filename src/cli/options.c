#include "cli/values.h"
#include "prentice/reader.h"
#include "prentice/view.h"

static const char *view_name(size_t index)
{
    return index < VIEW_COUNT ? view_info((enum view)index)->name : NULL;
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

static const struct cli_option options[] = {
    {.section = "Output",
     .name = "view",
     .argument = "NAME",
     .help =
         "The view to show. Default: flat, or the fullest view where the report has no functions",
     .choice = view_name,
     .set = set_choice,
     .offset = offsetof(struct command, query.view)},
    {.name = "export",
     .argument = "FORMAT",
     .help = "Print the view and exit; folded prints the call tree as collapsed stacks",
     .choice = export_name,
     .set = set_choice,
     .offset = offsetof(struct command, format)},
    {.name = "output",
     .letter = 'o',
     .argument = "FILE",
     .help = "Write the export to FILE. Without --export, its ending picks the format",
     .set = set_text,
     .offset = offsetof(struct command, output)},
    {.name = "chart",
     .argument = "KIND",
     .help = "Print the text of the ranks view as a chart in place of the list",
     .choice = export_chart_word,
     .set = set_choice,
     .offset = offsetof(struct command, query.chart)},
    {.name = "width",
     .argument = "N",
     .help = "Columns of text. Default: the terminal's; elsewhere 100 for pictures, and tables are "
             "not cut",
     .set = set_width,
     .offset = offsetof(struct command, width)},
    {.name = "short-names",
     .help = "Fold template arguments in text and on the screen",
     .set = set_flag,
     .offset = offsetof(struct command, query.short_names)},

    {.section = "Numbers",
     .name = "metric",
     .argument = "NAME",
     .help = "The metric shown. Default: the report's main one",
     .set = set_text,
     .offset = offsetof(struct command, query.settings.metric)},
    {.name = "stat",
     .argument = "NAME",
     .help = "How self, total and calls combine the selected ranks. Default: mean",
     .choice = export_statistic_word,
     .set = set_choice,
     .offset = offsetof(struct command, query.settings.statistic)},
    {.name = "ranks",
     .argument = "LIST",
     .help = "Select ranks: 0, 0-63 or 0,4-7",
     .set = set_rank_list,
     .offset = offsetof(struct command, query.settings.ranks)},
    {.name = "threads",
     .argument = "LIST",
     .help = "Which threads of each rank count: all, main or a list. Default: all",
     .set = set_threads,
     .offset = offsetof(struct command, query.settings.threads)},
    {.name = "by",
     .argument = "UNIT",
     .help = "What the ranks view lists, and what imbalance runs across. Default: rank",
     .choice = export_across_word,
     .set = set_choice,
     .offset = offsetof(struct command, query.settings.by)},
    {.name = "focus",
     .argument = "REGEX",
     .help = "Keep only the call paths through a matching function",
     .set = set_pattern,
     .offset = offsetof(struct command, query.settings.focus)},
    {.name = "focus-path",
     .argument = "ID",
     .help = "Keep only the subtree of one call path",
     .set = set_path_id,
     .offset = offsetof(struct command, query.settings.focus_path)},
    {.name = "hide",
     .argument = "REGEX",
     .help = "Drop matching functions, modules or groups, and charge their cost to the caller",
     .set = set_pattern,
     .offset = offsetof(struct command, query.settings.hide)},
    {.name = "fold-mpi",
     .help = "Charge all that is beneath an MPI call to the call",
     .set = set_flag,
     .offset = offsetof(struct command, query.settings.fold_mpi)},

    {.section = "Selection",
     .name = "function",
     .argument = "NAME",
     .help = "The function that ranks, source, callers and callees are about (exact name)",
     .set = set_text,
     .offset = offsetof(struct command, query.selection.function)},
    {.name = "file",
     .argument = "SUFFIX",
     .help = "Tell functions of one name apart by the end of their file's path",
     .set = set_text,
     .offset = offsetof(struct command, query.selection.file)},
    {.name = "path",
     .argument = "NAMES",
     .help = "Show the ranks of one call path, such as 'main;solve'",
     .set = set_text,
     .offset = offsetof(struct command, query.selection.path_names)},
    {.name = "path-id",
     .argument = "ID",
     .help = "The same, by the call path's ID",
     .set = set_path_id,
     .offset = offsetof(struct command, query.selection.path)},
    {.name = "line",
     .argument = "FILE:LINE",
     .help = "Show the ranks of one source line",
     .set = set_line},
    {.name = "counter",
     .argument = "NAME",
     .help = "Show the ranks of a counter that is given per rank",
     .set = set_text,
     .offset = offsetof(struct command, query.selection.counter)},

    {.section = "Rows",
     .name = "sort",
     .argument = "KEY",
     .help = "Sort by a column; -KEY reverses its usual direction",
     .set = set_text,
     .offset = offsetof(struct command, query.sort)},
    {.name = "filter",
     .argument = "REGEX",
     .help = "Keep only matching rows",
     .set = set_pattern,
     .offset = offsetof(struct command, query.filter)},
    {.name = "limit",
     .argument = "N",
     .help = "Keep only the first N rows",
     .set = set_limit,
     .offset = offsetof(struct command, query.limit)},
    {.name = "depth",
     .argument = "N",
     .help = "Open only N levels of a tree",
     .set = set_depth,
     .offset = offsetof(struct command, query.depth)},
    {.name = "toggle",
     .argument = "IDS",
     .help = "Fold call paths that --depth opens, and open those that it folds",
     .repeats = true,
     .set = add_toggles},
    {.name = "threshold",
     .argument = "PERCENT",
     .help = "Put rows whose maximum over ranks is below this share into a remainder",
     .set = set_percent,
     .offset = offsetof(struct command, query.threshold)},
    {.name = "group-by",
     .argument = "UNIT",
     .help = "What a row of the flat view is. Default: function",
     .choice = export_grouping_word,
     .set = set_choice,
     .offset = offsetof(struct command, query.grouping)},
    {.name = "whole-file",
     .help = "Show every line of the source file, not only those with a cost",
     .set = set_flag,
     .offset = offsetof(struct command, query.whole_file)},

    {.section = "Comparing",
     .name = "baseline",
     .argument = "PATH",
     .help = "Another run to compare with",
     .repeats = true,
     .set = add_word,
     .offset = offsetof(struct command, baselines)},
    {.name = "fail-over",
     .argument = "PERCENT",
     .help = "Exit with status 3 if the run is that much slower than the first baseline",
     .set = set_percent,
     .offset = offsetof(struct command, fail_over)},
    {.name = "weak",
     .help = "Judge scaling as weak: the problem grows with the ranks",
     .set = set_flag,
     .offset = offsetof(struct command, query.weak_scaling)},

    {.section = "Input",
     .name = "source-dir",
     .argument = "DIR",
     .help = "Where to look for source files",
     .repeats = true,
     .set = add_word,
     .offset = offsetof(struct command, source_dirs)},
    {.name = "exe",
     .argument = "FILE",
     .help = "The executable, for gmon.out",
     .set = set_text,
     .offset = offsetof(struct command, run.executable)},
    {.name = "format",
     .argument = "NAME",
     .help = "Skip detection",
     .choice = format_name,
     .set = set_chosen_word,
     .offset = offsetof(struct command, run.format)},
    {.name = "as-ranks",
     .help = "Take files of one process each as the ranks of one run, whatever their names",
     .set = set_flag,
     .offset = offsetof(struct command, run.as_ranks)},

    {.section = "General",
     .name = "theme",
     .argument = "NAME|FILE",
     .help = "The explorer's colours: a theme's name or its JSON file",
     .set = set_text,
     .offset = offsetof(struct command, theme)},
    {.name = "ascii",
     .help = "Draw with ASCII only",
     .set = set_flag,
     .offset = offsetof(struct command, ascii)},
    {.name = "mouse",
     .help = "Let the explorer use the mouse",
     .set = set_flag,
     .offset = offsetof(struct command, mouse)},
    {.name = "help",
     .letter = 'h',
     .help = "Print the options and exit",
     .set = set_flag,
     .offset = offsetof(struct command, help)},
    {.name = "version",
     .help = "Print the version and exit",
     .set = set_flag,
     .offset = offsetof(struct command, version)},
};

const struct cli_option *cli_option_at(size_t index)
{
    return index < COUNT_OF(options) ? &options[index] : NULL;
}

void cli_option_choices(const struct cli_option *option, const char *separator, struct buffer *out)
{
    for (size_t i = 0; option->choice(i); i++)
        buffer_format(out, "%s%s", i ? separator : "", option->choice(i));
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
