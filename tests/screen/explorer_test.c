/* The explorer as it is used: keys in, screens and files out. */
#include "screen/screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

/* relax: (7 x 100 + 400) / 8; MPI_Allreduce: 7 x 300 / 8. */
static void open_run_at(int width, int height)
{
    write_run();
    explore_at(width, height, "run");
    see_cursor_on("MPI_Allreduce");
}

static void open_run(void)
{
    open_run_at(80, 24);
}

static const cJSON *export_from_screen(const char *name)
{
    char keys[64];
    snprintf(keys, sizeof keys, "e\025%s\r", name);
    type(keys);
    see_line("Wrote", name);
    return parse_outcome((struct outcome){.out = read_whole_file(scratch_path(name), NULL)});
}

Test(explorer, the_linked_pane_follows_the_cursor)
{
    open_run();
    see_line("55.9%", "MPI_Allreduce");
    see_line("MPI_Allreduce", "max 300");
    type("j");
    see_cursor_on("relax");
    see_line("relax", "max 400 (#5)");
    see("2 of ");
}

Test(explorer, four_panes_show_in_a_large_terminal)
{
    explore_at(140, 40, "--function", "radiate", SAMPLE);
    see("Flat profile");
    see_line("Call tree", "Source of radiate");
    see("by rank: radiate");
    type("\t");
    see("[3 Tree]");
    type("z");
    see_no("Source of ");
    type("z");
    see("Source of ");
}

Test(explorer, the_tree_opens_at_the_selection_and_folds)
{
    open_run();
    type("j3");
    see_cursor_on("relax");
    see_line("▾", "smooth");
    type("hh");
    see_line("▸", "smooth");
    type("g ");
    see_no("solve");
    type("H");
    see_cursor_on("MPI_Allreduce");
}

Test(explorer, search_finds_folded_rows_and_escape_returns)
{
    open_run();
    type("3g /rel");
    see_cursor_on("relax");
    type("\033");
    see_no("smooth");
    type("/^s\r");
    see_cursor_on("solve");
    type("n");
    see_cursor_on("smooth");
    type("n");
    see_cursor_on("setup");
    type("N");
    see_cursor_on("smooth");
    type("/nowhere(\r");
    see("Nothing matches");
}

Test(explorer, a_chosen_rank_narrows_the_other_panes_until_back)
{
    open_run();
    type("j4g");
    see("rank 0: 100");
    type("vvvvv");
    see("rank 0: 100");
    type("H");
    see("rank 5: 400");
    type("\r");
    see_line("Flat profile", "rank 5");
    type("2");
    see_line("Folded stacks", "rank 5");
    see_line("85.1%", "relax");
    type("\177\177\177");
    see("all ranks");
    see_line("29.3%", "relax");
}

Test(explorer, a_range_of_ranks_narrows_too)
{
    open_run();
    type("j4h l\r2");
    see("ranks 4-5");
    expect_number(row_where(export_from_screen("a.json"), "name", "relax"), "self", 250);
}

Test(explorer, callers_and_callees_share_the_screen)
{
    open_run();
    type("/smooth\r6");
    see("Callers of smooth");
    see("Callees of smooth");
    see_cursor_on("solve");
    type("\r");
    see("Callees of solve");
    type("\t\r");
    see("Callers of MPI_Allreduce");
}

Test(explorer, the_flame_graph_zooms_and_selects)
{
    open_run();
    type("j7");
    see_line("relax", "29.3%");
    see("pack");
    type("k\r");
    see("zoomed");
    see_no("pack");
    type("2");
    see_cursor_on("smooth");
}

Test(explorer, focus_and_hide_change_the_numbers)
{
    open_run();
    type("jf");
    see_line("100", "relax");
    see("focus /^relax$/");
    type("\177x\r");
    see("hiding /^relax$/");
    expect_number(row_where(export_from_screen("a.json"), "name", "smooth"), "self", 137.5);
    type("=");
    see_line("29.3%", "relax");
}

Test(explorer, the_threshold_goes_by_the_maximum_over_ranks)
{
    open_run();
    type("%70\r");
    see_no("MPI_Allreduce");
    see_line("29.3%", "relax");
}

Test(explorer, groups_open_into_their_functions)
{
    open_run();
    type("bj\r");
    see_no("MPI_Allreduce");
    see_cursor_on("MPI");
    type("\r");
    see_cursor_on("MPI_Allreduce");
    see("1 of 1");
}

Test(explorer, prompts_edit_and_refuse_what_is_wrong)
{
    open_run();
    type("&lax\001re\005x\177 x y\027\027\177");
    see("Filter: relax");
    type("(\r");
    see("Not a regular expression");
    type("\177\r");
    see("1 of 1");
    type("rnine\r");
    see("nine is neither a list");
    type("\003");
    see_no("Ranks: ");
    see_cursor_on("relax");
}

Test(explorer, export_asks_before_it_overwrites)
{
    const char *path = scratch_write("prentice-flat.txt", "mine");
    open_run();
    type("e\r");
    see("Overwrite it?");
    type("n");
    see("Kept prentice-flat.txt");
    cr_expect_str_eq(read_whole_file(path, NULL), "mine");
    type("e\ry");
    see("Wrote prentice-flat.txt");
    cr_expect(strstr(read_whole_file(path, NULL), "relax"));
    type("e\025run/stacks.0.folded\ry");
    see_line("stacks.0.folded", "input");
    type("e\025no/such.csv\r");
    see("No such file");
}

/* The command line that the explorer shows, run by a shell, must print what the explorer wrote. */
static void expect_same_export(const char *keys, const char *format)
{
    static int count;
    char *name = xformat("%d.%s", ++count, format), *all = xformat("%se\025%s\r", keys, name);
    type(all);
    see_line("Wrote", name);
    type("cy");
    see("clipboard");
    char *script = xformat("'%s' %s --width 80 --export %s", PRENTICE_BINARY,
                           after_prefix(clipboard(), "prentice"), format);
    struct outcome outcome =
        run_program((const char *[]){"env", "LC_ALL=C.UTF-8", "sh", "-c", script, NULL}, NULL);
    cr_expect_eq(outcome.status, 0, "%s: %s", script, outcome.err);
    cr_expect_str_eq(read_whole_file(scratch_path(name), NULL), outcome.out,
                     "%s gives\n%s\nnot\n%s", script, outcome.out,
                     read_whole_file(scratch_path(name), NULL));
    type("\177");
    free(script);
    free(all);
    free(name);
}

Test(explorer, exports_equal_those_of_the_command_line)
{
    open_run();
    expect_same_export("", "json");
    expect_same_export("r2-5\raj\r>S&a\r", "csv");
    expect_same_export("=/relax\r3", "markdown");
    expect_same_export("kf ", "json");
    expect_same_export("=4", "csv");
    expect_same_export("v", "text");
    expect_same_export("6", "json");
    expect_same_export("7", "folded");
    expect_same_export("1", "csv");
}

Test(explorer, stacks_from_another_view_equal_those_of_the_command_line)
{
    open_run();
    expect_same_export("&relax\r", "folded");
    expect_same_export("6", "folded");
}

Test(explorer, the_view_goes_to_the_clipboard)
{
    open_run();
    type("y");
    see("clipboard");
    cr_expect_str_eq(clipboard(),
                     run_program((const char *[]){"env", "LC_ALL=C.UTF-8", PRENTICE_BINARY,
                                                  "--width", "80", "run", NULL},
                                 NULL)
                         .out);
}

Test(explorer, reload_keeps_the_place)
{
    open_run();
    type("j");
    see_cursor_on("relax");
    scratch_write("run/stacks.5.folded", "main;early 1\nmain;solve;smooth;relax 900\n");
    type("R");
    see_line("relax", "max 900 (#5)");
    see_cursor_on("relax");
    for (int rank = 0; rank < 8; rank++) {
        char name[32];
        snprintf(name, sizeof name, "run/stacks.%d.folded", rank);
        unlink(scratch_path(name));
    }
    type("R");
    see("no report");
    see_cursor_on("relax");
}

Test(explorer, the_picker_offers_the_runs_here)
{
    scratch_write("before.folded", "main;slow_way 5\n");
    scratch_write("after.folded", "main;quick_way 3\n");
    screen_start(80, 24, (const char *[]){PRENTICE_BINARY, NULL});
    const char *screen = see("Pick a run");
    see("after.folded");
    bool before_is_first = strstr(screen, "before.folded") < strstr(screen, "after.folded");
    type("j\r");
    see_cursor_on(before_is_first ? "quick_way" : "slow_way");
    type("Pk\r");
    see_cursor_on(before_is_first ? "slow_way" : "quick_way");
}

Test(explorer, the_picker_shows_what_tells_runs_apart)
{
    scratch_write("a-directory-with-a-name-so-long-that-it-takes-most-of-a-line/one.folded",
                  "f 5\n");
    scratch_write("a-directory-with-a-name-so-long-that-it-takes-most-of-a-line/other.folded",
                  "g 3\n");
    explore("a-directory-with-a-name-so-long-that-it-takes-most-of-a-line");
    see("Pick a run in a-directory");
    see("\n one.folded");
    see("\n other.folded");
}

Test(explorer, the_flame_graph_owns_up_to_a_selection_that_it_cannot_draw)
{
    scratch_write("run.folded", "main;large 10000\nmain;tiny 1\n");
    explore("--view", "flame", "--function", "tiny", "run.folded");
    see("tiny (too narrow to draw)");
    type("\r");
    see(">tiny");
    see_no("too narrow");
}

Test(explorer, a_zoomed_chart_says_so_however_full_its_legend)
{
    scratch_write("stacks.dot",
                  "digraph G {\nnode [shape=record,style=filled,labeljust=c,height=0.2];\n"
                  "0 [pos=\"0,0\", label=\"/\"];\n1 [label=\"main\"];\n2 [label=\"stall\"];\n"
                  "0 -> 1 [label=\"[0-99999]\"];\n1 -> 2 [label=\"[7]\"];\n}\n");
    explore("--view", "ranks", "--function", "stall", "stacks.dot");
    see("max of");
    type("+");
    see("50000 of 100000 in sight");
    type("+++++++++++++++++");
    see("rank 7: 1 (100000x the mean)");
}

Test(explorer, the_key_bar_names_a_key_once)
{
    open_run_at(160, 50);
    type("6");
    cr_expect_null(strstr(see_line("Tab other side", "z maximise"), "Tab pane"));
}

Test(explorer, source_that_is_newer_than_the_run_gets_a_warning)
{
    const char *report = scratch_write(
        "run.txt", "app 100 1.000000: 1 cycles:\n\t 40 work+0x1 (/app)\n  work.c:1\n\n");
    scratch_write("work.c", "spin();\n");
    cr_assert(utime(report, &(struct utimbuf){.actime = 1000, .modtime = 1000}) == 0);
    explore("--view", "source", "--function", "work", "run.txt");
    see("spin();");
    see("work.c is newer than the run");
}

Test(explorer, a_long_name_in_a_title_keeps_its_end)
{
    const char *stack = "main;void simulation::kernels::Grid<double, 3>::scatter(Store&, int) 5\n";
    scratch_write("run/rank0.folded", stack);
    scratch_write("run/rank1.folded", stack);
    explore("--view", "tree", "run");
    type("G4");
    see_line("one call path", "scatter(");
    type("vvv");
    see("a cell is a rank");
    see_line("one call path", "scatter(");
}

Test(explorer, a_view_that_the_report_cannot_fill_says_why)
{
    open_run();
    type("5");
    see("no source lines");
    type("e");
    see("nothing to export");
}

static void open_profile_with_lines(const char *editor)
{
    static const char head[] = "app 7 1.000000: 1 cycles:\n",
                      main_at[] = "\t 40 main+0x1 (/app)\n  /gone/-my $(x).c:";
    struct buffer samples = {0};
    for (int i = 0; i < 9; i++)
        buffer_format(&samples, "%s%s%s%d\n\n", head,
                      i < 6 ? "\t 50 work+0x1 (/app)\n  /gone/-my $(x).c:7\n" : "", main_at,
                      i < 6   ? 3
                      : i < 8 ? 4
                              : 2);
    scratch_write("report/in/here/script.txt", samples.data);
    free(samples.data);
    scratch_write("deep/down/sources/-my $(x).c",
                  "int main() {\n  prepare;\n  work();\n  finish;\n}\nvoid work() {\n  toil;\n}\n");
    screen_start(80, 24,
                 (const char *[]){editor, PRENTICE_BINARY, "--function", "main", "--view", "source",
                                  "report/in/here/script.txt", NULL});
    see("D adds a directory");
    type("Dde\t\t\t\r");
    see_cursor_on("work();");
}

Test(explorer, source_takes_a_directory_and_follows_calls)
{
    open_profile_with_lines("EDITOR=true");
    type("]");
    see_cursor_on("finish;");
    type("[\r");
    see_cursor_on("toil;");
    type("\177");
    see_cursor_on("work();");
}

Test(explorer, the_editor_gets_the_line_and_the_name_untouched)
{
    chmod(scratch_write("editor", "#!/bin/sh\nprintf '<%s>' \"$@\"; read answer\n"), 0755);
    open_profile_with_lines("EDITOR=./editor -R");
    type("E");
    see("<-R><+3><");
    see("/-my $(x).c>");
    type("\r");
    see_cursor_on("work();");
}

Test(explorer, wide_and_combining_characters_keep_their_columns)
{
    scratch_write("a.folded",
                  "main;計算ループ 50\nmain;re\314\201sume\314\201 30\nmain;plain 20\n");
    explore_at(140, 40, "a.folded");
    see_cursor_on("計算ループ");
    const char *names[] = {"計算ループ", "re\314\201sume\314\201", "plain"};
    size_t columns[3];
    for (size_t i = 0; i < 3; i++) {
        char *line = xstrdup(see_line(names[i], "│"));
        *strstr(line, "│") = '\0';
        columns[i] = text_width(line);
        free(line);
    }
    cr_expect(columns[0] == columns[2] && columns[1] == columns[2]);
    type("G/計算x\177\r");
    see_cursor_on("計算ループ");
}

Test(explorer, resizing_redraws_even_in_a_prompt_and_through_one_cell)
{
    open_run();
    type("&rel");
    see("Filter: rel");
    screen_resize(1, 1);
    type("a");
    screen_resize(100, 30);
    cr_expect(strstr(see("Filter: rela"), "[2 Flat]"));
    type("\r");
    cr_expect_eq(text_width(see_line("help", "1 of 1")), 100);
}

Test(explorer, ctrl_z_gives_the_shell_back_and_a_resize_meanwhile_is_seen)
{
    write_run();
    screen_start(
        80, 24,
        (const char *[]){"PS1=ready>", ("program=" PRENTICE_BINARY), "ENV=", "sh", "-i", NULL});
    see("ready>");
    type("\"$program\" run\r");
    see_cursor_on("MPI_Allreduce");
    type("\032");
    see("Stopped");
    type("echo $((6 * 7))th\r");
    see("echo $((6 * 7))th");
    see("42th");
    screen_resize(100, 30);
    type("fg\r");
    see_cursor_on("MPI_Allreduce");
    type("\033OB");
    cr_expect_eq(text_width(see_line("help", "2 of ")), 100);
}

Test(explorer, the_mouse_picks_rows_and_sorts)
{
    write_run();
    explore("--mouse", "run");
    see_cursor_on("MPI_Allreduce");
    type("\033[M >)\033[M#>)"); /* press and release at column 30 of line 9 */
    see_cursor_on("setup");
    type("\033[M`>)");
    see_cursor_on("MPI_Allreduce");
    type("\033[M 2%\033[M#2%");
    see("▲");
}

static void explore_with_own_configuration(void)
{
    write_run();
    char *setting = xformat("XDG_CONFIG_HOME=%s", scratch_path("config"));
    screen_start(200, 24, (const char *[]){setting, PRENTICE_BINARY, "run", NULL});
    free(setting);
}

Test(explorer, own_keys_replace_the_defaults_in_help_and_key_bar)
{
    scratch_write(
        "config/prentice/keys.json",
        "{\"version\": 1, \"keys\": {\"down\": [\"q\", \"Ctrl-N\"], \"export\": [\"F2\"]}}");
    explore_with_own_configuration();
    see("F2 export");
    type("jq");
    see_cursor_on("relax");
    type("?");
    see_line("q Ctrl-N", "Down a row");
}

Test(explorer, a_mistake_in_the_configuration_is_named_and_the_defaults_work)
{
    scratch_write("config/prentice/keys.json", "{\"version\": 1, \"keys\": {\"dwon\": [\"x\"]}}");
    scratch_write("config/prentice/theme.json",
                  "{\"version\": 1, \"roles\": {\"bar\": {\"colour\": 300}}}");
    explore_with_own_configuration();
    see("Using the defaults");
    type("W");
    see("keys.json: unknown action \"dwon\"");
    see("theme.json: \"colour\" of \"bar\"");
    type("\177j");
    see_cursor_on("relax");
}
