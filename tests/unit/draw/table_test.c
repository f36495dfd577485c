#include "support/made_tables.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct canvas drawn(const struct table *table, int width, bool ascii, size_t first,
                           int shift)
{
    struct table_layout *layout = table_layout_new(table, width, ascii, false);
    struct canvas canvas;
    canvas_init(&canvas, table_layout_width(layout), (int)(table->row_count - first) + 1, ascii);
    draw_headings(&canvas, 0, 0, layout);
    for (size_t row = first; row < table->row_count; row++)
        draw_row(&canvas, 0, (int)(row - first) + 1, layout, row, shift);
    table_layout_free(layout);
    return canvas;
}

static const char *screen_from(const struct table *table, int width, bool ascii, size_t first,
                               int shift)
{
    struct canvas canvas = drawn(table, width, ascii, first, shift);
    return canvas_lines(&canvas);
}

static const char *screen(const struct table *table, int width, bool ascii)
{
    return screen_from(table, width, ascii, 0, 0);
}

static struct table *flat_table(void)
{
    struct table *table =
        made_table(VIEW_FLAT, "self_pct bar self total calls imb_pct strip group name");
    table->sort = "self";
    table->descending = true;
    struct made_row *row = made_frame(table, 0, "relax", 49.7, 52);
    row->calls = 12000;
    row->imb_pct = 25;
    row->strip = (struct strip){4, 149, {170, 170, 1, 255}, {170, 170, 1, 255}};
    made_frame(table, 0, "mesh::Grid<double, std::allocator<double>>::flux", 0.08, UNKNOWN);
    return table;
}

Test(table_drawing, columns_without_a_value_are_left_out)
{
    expect_screen(screen(flat_table(), 0, false),
                  " Self%               Self▼   Total   Calls   Imb%  Ranks  Function\n"
                  " 49.7% █████        49.7 s  52.0 s  12,000  25.0%  ▅▅▁▇   relax\n"
                  "  0.1%             80.0 ms       -       -      -         mesh::Grid<double, "
                  "std::allocator<double>>::flux\n");
}

Test(table_drawing, templates_fold_first_then_columns_go_and_last_the_name_is_cut)
{
    expect_screen(screen(flat_table(), 80, false),
                  " Self%           Self▼   Total   Calls   Imb%  Ranks  Function\n"
                  " 49.7% ███      49.7 s  52.0 s  12,000  25.0%  ▅▅▁▇   relax\n"
                  "  0.1%         80.0 ms       -       -      -         mesh::Grid<…>::flux\n");
    expect_screen(screen(flat_table(), 50, true),
                  " Self%   Self v   Imb%  Function\n"
                  " 49.7%   49.7 s  25.0%  relax\n"
                  "  0.1%  80.0 ms      -  mesh::Grid<...>::flux\n");
    expect_screen(screen(flat_table(), 30, false), " Self%    Self▼  Function\n"
                                                   " 49.7%   49.7 s  relax\n"
                                                   "  0.1%  80.0 ms  …flux\n");
}

Test(table_drawing, the_sorted_column_stays)
{
    struct table *table = flat_table();
    table->sort = "calls";
    table->descending = false;
    expect_screen(screen(table, 50, true), " Self%     Self  Calls ^  Function\n"
                                           " 49.7%   49.7 s   12,000  relax\n"
                                           "  0.1%  80.0 ms        -  mesh::Grid<...>::flux\n");
}

Test(table_drawing, scrolling_sideways_shows_the_whole_name)
{
    expect_screen(screen_from(flat_table(), 45, false, 1, 23),
                  " Self%    Self▼  Function\n"
                  "  0.1%  80.0 ms  :allocator<double>>::flux\n");
}

Test(table_drawing, only_template_arguments_fold)
{
    const char *cases[][2] = {
        {"a<b<c>, d>::f<int, int>(x)", "a<…>::f<…>(x)"},
        {"operator<<(ostream&, v<int>)", "operator<<(ostream&, v<…>)"},
        {"operator<(a, b) -> c", "operator<(a, b) -> c"},
        {"<module>", "<module>"},
        {"f.<locals>.g", "f.<locals>.g"},
        {"cut<short, na", "cut<short, na"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer folded = {0};
        fold_templates((struct shown_name){cases[i][0]}, false, &folded);
        cr_expect_str_eq(folded.data, cases[i][1]);
        free(folded.data);
    }
}

Test(table_drawing, a_signature_loses_its_least_telling_parts_first)
{
    struct table *table = made_table(VIEW_FLAT, "name");
    made_row(table, "mesh::Halo::ready(const Grid&) const");
    cr_expect_str_eq(strchr(screen(table, 52, false), '\n'),
                     "\n mesh::Halo::ready(const Grid&) const\n");
    cr_expect_str_eq(strchr(screen(table, 30, false), '\n'), "\n mesh::Halo::ready(…) const\n");
    cr_expect_str_eq(strchr(screen(table, 24, false), '\n'), "\n …Halo::ready(…) const\n");
    made_row_at(table, 0)->row.name = "!$omp parallel @relax.f90:120 (sync)";
    cr_expect_str_eq(strchr(screen(table, 24, false), '\n'), "\n !$omp parallel @relax.…\n");
}

Test(table_drawing, a_path_loses_whole_directories)
{
    struct table *table = made_table(VIEW_FLAT, "file");
    made_row(table, NULL)->row.file = "/project/ocean/src/relax.f90";
    cr_expect_str_eq(strchr(screen(table, 20, false), '\n'), "\n …/src/relax.f90\n");
}

Test(table_drawing, a_tree_has_fold_marks_and_a_comparison_has_signs_and_marks)
{
    struct table *table = made_table(VIEW_TREE, "total delta name");
    made_frame(table, 0, "main", 1, 10)->delta = 0;
    made_frame(table, 1, "solve", 1, 6)->row.flags |= ROW_FOLDED | ROW_HAS_CHILDREN;
    made_row_at(table, 1)->delta = -0.5;
    made_frame(table, 1, "write_a_checkpoint_file", 3, 3)->row.flags |= ROW_NEW;
    made_row_at(table, 2)->delta = 3;
    expect_screen(screen(table, 60, false),
                  "  Total   Change  Function\n"
                  " 10.0 s      0 s  ▾ main\n"
                  " 6.00 s  -500 ms    ▸ solve\n"
                  " 3.00 s  +3.00 s      write_a_checkpoint_file (new)\n");
    expect_screen(screen(table, 34, true), "  Change  Function\n"
                                           "     0 s  - main\n"
                                           " -500 ms    + solve\n"
                                           " +3.00 s      write_a_check~ (new)\n");
}

Test(table_drawing, names_stay_readable_at_depth_200)
{
    struct table *table = made_table(VIEW_TREE, "total_pct name");
    for (int depth = 0; depth <= 200; depth++)
        made_frame(table, depth, "descend_one_level", 0, 100);
    expect_screen(screen_from(table, 60, false, 198, 0),
                  " Total%  Function\n"
                  " 100.0%  189>         ▾ descend_one_level\n"
                  " 100.0%  189>          ▾ descend_one_level\n"
                  " 100.0%  189>             descend_one_level\n");
    const char *all = screen(table, 60, false);
    cr_expect_null(strstr(all, "…"), "%s", all);
}

Test(table_drawing, wide_combining_and_control_characters_keep_the_columns_straight)
{
    struct table *table = made_table(VIEW_FLAT, "name self");
    made_row(table, "計算計算計算計算")->self = 1;
    made_row(table, "cafe\xcc\x81\033[2J")->self = 2;
    expect_screen(screen(table, 23, false), " Function          Self\n"
                                            " 計算計算計算 …  1.00 s\n"
                                            " café^[[2J       2.00 s\n");
    expect_screen(screen(table, 23, true), " Function          Self\n"
                                           " ?\?\?\?\?\?\?\?\?\?\?\?\?~  1.00 s\n"
                                           " cafe^[[2J       2.00 s\n");
}

Test(table_drawing, a_number_outside_the_measured_sample_is_not_cut)
{
    struct table *table = made_table(VIEW_FLAT, "calls name");
    for (int i = 0; i < 20000; i++)
        made_row(table, "f")->calls = 1;
    made_row_at(table, 0)->calls = 5e9;
    made_row_at(table, 19999)->calls = 999999;
    expect_screen(screen_from(table, 40, false, 19999, 0), "    Calls  Function\n"
                                                           "  999,999  f\n");
}

static struct table *listing(const char *file, const char *const *lines)
{
    struct table *table = made_table(VIEW_SOURCE, "line self text");
    for (int i = 0; lines[i]; i++) {
        struct made_row *row = made_row(table, NULL);
        row->row.file = file;
        row->row.line = i + 1;
        row->text = lines[i];
    }
    return table;
}

/* A letter for each character's role: keyword, comment, string, directive; or a dot. */
static const char *colours(const char *file, const char *const *lines)
{
    static const char letters[ROLE_COUNT] = {
        [ROLE_KEYWORD] = 'k', [ROLE_COMMENT] = 'c', [ROLE_STRING] = 's', [ROLE_DIRECTIVE] = 'd'};
    static struct buffer out;
    struct canvas canvas = drawn(listing(file, lines), 0, false, 0, 0);
    buffer_clear(&out);
    for (int y = 0; lines[y]; y++) {
        for (int x = 0; lines[y][x]; x++) {
            char letter = letters[canvas_at(&canvas, x + (int)strlen(" Line  "), y + 1)->role];
            buffer_add_char(&out, letter ? letter : '.');
        }
        buffer_add_char(&out, '\n');
    }
    canvas_free(&canvas);
    return out.data;
}

Test(table_drawing, source_keeps_its_indentation_and_lines_without_cost_stay_blank)
{
    struct table *table = listing("a.c", (const char *[]){"{", "\tx++;\t// y", "}", NULL});
    made_row_at(table, 1)->self = 1.5;
    expect_screen(screen(table, 50, false), " Line    Self  Source\n"
                                            "    1          {\n"
                                            "    2  1.50 s          x++;    // y\n"
                                            "    3          }\n");
}

Test(table_drawing, c_is_coloured_across_lines)
{
    cr_expect_str_eq(colours("a.cpp", (const char *[]){"#if A // b", "int i; /* a",
                                                       "if */ iffy(\"\\\"/*\");", NULL}),
                     "ddddddcccc\n"
                     "kkk....cccc\n"
                     "ccccc......ssssss..\n");
}

Test(table_drawing, fortran_is_coloured_in_either_form_and_any_case)
{
    cr_expect_str_eq(colours("a.F90", (const char *[]){"!$omp do", "CALL f('!\\') ! c", NULL}),
                     "dddddddd\n"
                     "kkkk...ssss..ccc\n");
    cr_expect_str_eq(colours("a.f", (const char *[]){"C do it", "  do i", NULL}), "ccccccc\n"
                                                                                  "..kk..\n");
}

Test(table_drawing, python_is_coloured_and_other_files_are_not)
{
    cr_expect_str_eq(colours("a.py", (const char *[]){"def f(): '''a", "if''' # c", NULL}),
                     "kkk......ssss\n"
                     "sssss.ccc\n");
    cr_expect_str_eq(colours("a.txt", (const char *[]){"if # c", NULL}), "......\n");
}

Test(table_drawing, nothing_is_drawn_outside_the_width)
{
    struct table *table = flat_table();
    for (int width = 1; width < 100; width++) {
        struct table_layout *layout = table_layout_new(table, width, false, false);
        struct canvas canvas;
        canvas_init(&canvas, 120, 3, false);
        draw_headings(&canvas, 0, 0, layout);
        draw_row(&canvas, 0, 1, layout, 0, 0);
        draw_row(&canvas, 0, 2, layout, 1, 0);
        for (int i = 0; i < 120 * 3; i++)
            if (i % 120 >= width)
                cr_assert_eq(canvas.cells[i].code_point, ' ', "at width %d", width);
        canvas_free(&canvas);
        table_layout_free(layout);
    }
}
