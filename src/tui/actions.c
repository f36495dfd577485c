/* Every action, with its default keys. docs/explorer.md lists the same. */
#include "tui/explorer.h"

#include <string.h>

static const struct action move_actions[] = {
    {"Move", "up", "k Up", "Up a row; in the flame graph, to the caller", .run_with = pane_act,
     .argument = VERB_UP},
    {"Move", "down", "j Down", "Down a row; in the flame graph, to a callee", .run_with = pane_act,
     .argument = VERB_DOWN},
    {"Move", "left", "h Left", "Fold; move left in a chart; scroll long names back",
     .run_with = pane_act, .argument = VERB_LEFT},
    {"Move", "right", "l Right", "Unfold; move right in a chart; scroll long names",
     .run_with = pane_act, .argument = VERB_RIGHT},
    {"Move", "page-up", "PgUp Ctrl-B", "Up a page", .run_with = pane_act, .argument = VERB_PAGE_UP},
    {"Move", "page-down", "PgDn Ctrl-F", "Down a page", .run_with = pane_act,
     .argument = VERB_PAGE_DOWN},
    {"Move", "first", "g Home", "To the first row", .run_with = pane_act, .argument = VERB_FIRST},
    {"Move", "last", "G End", "To the last row", .run_with = pane_act, .argument = VERB_LAST},
    {"Move", "open", "Enter",
     "Go in: to the evidence, the source, a callee, or the ranks under the cursor",
     .run_with = pane_act, .argument = VERB_OPEN},
    {"Move", "back", "Esc Backspace", "Undo the latest step", .run = state_back, .at_once = true},
    {"Move", "hottest", "H",
     "To the hot path, the slowest rank, the hottest line, the longest call or the heaviest pair",
     .run_with = pane_act, .argument = VERB_HOTTEST},
    {"Move", "next", "]",
     "To the next hot line, table, call, pair of ranks, or odd group of stopped ranks",
     .run_with = pane_act, .argument = VERB_NEXT},
    {"Move", "prior", "[", "To the prior hot line, table, call or pair of ranks",
     .run_with = pane_act, .argument = VERB_PRIOR},
    {"Move", "search", "/", "Search as you type, also in folded rows", .run = search_ask},
    {"Move", "search-next", "n", "To the next match", .run_with = search_again, .argument = 1},
    {"Move", "search-prior", "N", "To the prior match", .run_with = search_again, .argument = -1},

};

/* The actions that open views come between, from the views' descriptors. */

static const struct action other_actions[] = {
    {"Views", "whole-program", "w", "Ranks, or hot lines, of the whole program",
     .run = open_whole_program},
    {"Views", "details", "i", "The row in full: its whole name, and what each column means",
     .run = page_details},
    {"Views", "warnings", "W", "Warnings and notes", .run = page_warnings, .at_once = true},

    {"Panes", "next-pane", "Tab", "To the next pane", .run_with = layout_next_pane, .argument = 1,
     .at_once = true},
    {"Panes", "prior-pane", "Shift-Tab", "To the prior pane", .run_with = layout_next_pane,
     .argument = -1, .at_once = true},
    {"Panes", "maximise", "z", "Let the pane fill the screen, or stop that", .run = layout_maximise,
     .at_once = true},
    {"Panes", "linked-pane", "o", "Put another pane under this one", .run = layout_next_linked,
     .at_once = true},
    {"Panes", "variant", "v",
     "Next kind of chart, colours or shading; GPU or host work; strong or weak scaling",
     .run_with = pane_act, .argument = VERB_VARIANT},
    {"Panes", "toggle", "Space",
     "Fold or unfold; in ranks and the time line, mark the start of a range", .run_with = pane_act,
     .argument = VERB_TOGGLE},
    {"Panes", "unfold-all", "*", "Unfold the whole tree, or fold it again", .run_with = pane_act,
     .argument = VERB_UNFOLD_ALL},
    {"Panes", "more", "+", "Zoom in; open a level of the tree", .run_with = pane_act,
     .argument = VERB_MORE},
    {"Panes", "less", "-", "Zoom out; fold a level of the tree", .run_with = pane_act,
     .argument = VERB_LESS},
    {"Panes", "host", "@",
     "Ranks: narrow to the cursor's host. Traffic: sum by host. Time line: to the rank that is "
     "waited for",
     .run_with = pane_act, .argument = VERB_HOST},
    {"Panes", "rank-threads", "T", "In ranks: open the rank into its threads", .run_with = pane_act,
     .argument = VERB_THREADS},

    {"Sort", "sort", "s", "Choose the column to sort by", .run = menu_sort},
    {"Sort", "sort-left", "<", "Sort by the column to the left", .run_with = sort_step,
     .argument = -1},
    {"Sort", "sort-right", ">", "Sort by the column to the right", .run_with = sort_step,
     .argument = 1},
    {"Sort", "sort-reverse", "S", "Reverse the order", .run = sort_reverse},
    {"Choose what is shown", "formula", "#", "Define a metric by a formula, and add it as a column",
     .run = formula_ask},
    {"Choose what is shown", "statistic", "a", "Choose mean, sum, min or max over the ranks",
     .run = menu_statistic, .at_once = true},
    {"Choose what is shown", "across", "B", "Compare across threads, or across ranks",
     .run = filters_across},
    {"Choose what is shown", "group", "b",
     "Group the flat profile or the diff by function, group, module or file", .run = menu_grouping,
     .at_once = true},
    {"Choose what is shown", "short-names", "L", "Fold template arguments, or show long names",
     .run = filters_short_names},
    {"Filter", "filter", "& \\", "Show only the rows that match", .run = filters_filter},
    {"Filter", "select-ranks", "r", "Select ranks, by list or by host", .run = filters_ranks},
    {"Filter", "select-threads", "t", "Select threads", .run = filters_threads},
    {"Filter", "window", "I", "Type a window of time, for every view", .run = filters_window},
    {"Filter", "focus", "f", "Focus on the subtree or function under the cursor",
     .run = filters_focus},
    {"Filter", "focus-pattern", "F", "Focus on the call paths through functions that match",
     .run = filters_focus_pattern},
    {"Filter", "hide", "x", "Hide a library, group or function, and charge its callers",
     .run = filters_hide},
    {"Filter", "fold-mpi", "M", "Fold MPI's internals into the MPI call, or stop that",
     .run = filters_fold_mpi},
    {"Filter", "threshold", "%", "Hide what stays below a percentage on every rank",
     .run = filters_threshold},
    {"Filter", "reset", "=", "Drop all filters, focus, hiding and narrowing", .run = filters_reset,
     .at_once = true},

    {"Files", "export", "e", "Export the view to a file", .run = export_to_chosen_file},
    {"Files", "copy", "y", "Copy the view to the local clipboard", .run = export_to_clipboard},
    {"Files", "command-line", "c", "Show the command line that gives this view",
     .run = page_command_line},
    {"Files", "edit", "E", "Open $EDITOR at the line", .run = editor_open},
    {"Files", "source-dir", "D", "Add a directory to look for sources in",
     .run = ask_source_directory},
    {"Files", "reload", "R", "Read the reports again", .run = run_reload},
    {"Files", "pick", "P", "Pick another run", .run = run_pick},
    {"Files", "baseline", "V", "Pick a run to compare with", .run = baselines_pick},

    {"Program", "palette", ":", "Find any view, action, metric or function by typing",
     .run = palette_open, .at_once = true},
    {"Program", "help", "? F1", "The keys", .run = page_help, .at_once = true},
    {"Program", "redraw", "Ctrl-L", "Draw the screen afresh", .run = explorer_redraw,
     .at_once = true},
    {"Program", "quit", "q", "Quit", .run = explorer_quit, .at_once = true},

};

static struct action actions[COUNT_OF(move_actions) + VIEW_COUNT + COUNT_OF(other_actions) + 1];

static void list_actions(void)
{
    struct action *next = mempcpy(actions, move_actions, sizeof move_actions);
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        const struct view_descriptor *described = view_descriptor(view);
        if (described->keys)
            *next++ = (struct action){
                "Views",         view_action_name(view),        described->keys,
                described->help, .run_with = state_switch_view, .argument = (int)view,
                .at_once = true};
    }
    memcpy(next, other_actions, sizeof other_actions);
}

const struct action *all_actions(void)
{
    if (!actions[0].name)
        list_actions();
    return actions;
}
