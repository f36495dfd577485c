#include "support/harness.h"
#include "support/made_tables.h"

#include <stdlib.h>
#include <string.h>

/* The text holds until the next call. */
static const char *exported_with(const struct table *table, struct export_options options)
{
    static char *text;
    size_t size;
    struct error error = {0};
    free(text);
    FILE *out = open_memstream(&text, &size);
    cr_assert(export_table(table, &options, out, &error), "%s", error.message);
    fclose(out);
    return text;
}

static const char *exported(const struct table *table, enum export_format format)
{
    return exported_with(table, (struct export_options){.format = format, .drawing.width = 40});
}

static const cJSON *as_json(const struct table *table)
{
    return parse_outcome((struct outcome){.out = exported(table, EXPORT_JSON), .err = ""});
}

static struct table *tree(void)
{
    struct table *table = made_table(VIEW_TREE, "self bar total name path");
    made_frame(table, 0, "main", 0.1 + 0.2, 10);
    made_frame(table, 1, "a;b", UNKNOWN, 4);
    made_frame(table, 2, "leaf", 0.00000025, 3);
    made_frame(table, 1, "shut", 1, 5)->row.flags |= ROW_FOLDED;
    made_frame(table, 1, "(2 more)", UNKNOWN, 0.7)->row.flags |= ROW_REMAINDER;
    return table;
}

Test(formats, json_has_full_precision_nulls_and_paths_but_no_remainder)
{
    struct table *table = tree();
    vec_push(&table->notes, "estimated");
    expect_screen(
        exported(table, EXPORT_JSON),
        "{\n"
        " \"view\": \"tree\",\n"
        " \"format\": \"folded\",\n"
        " \"ranks\": null,\n"
        " \"metric\": \"time\",\n"
        " \"unit\": \"s\",\n"
        " \"warnings\": [],\n"
        " \"notes\": [\"estimated\"],\n"
        " \"rows\": [\n"
        "  {\"self\":0.30000000000000004,\"total\":10,\"name\":\"main\",\"path\":[\"main\"]},\n"
        "  {\"self\":null,\"total\":4,\"name\":\"a;b\",\"path\":[\"main\",\"a;b\"]},\n"
        "  "
        "{\"self\":0.00000025,\"total\":3,\"name\":\"leaf\",\"path\":[\"main\",\"a;b\",\"leaf\"]},"
        "\n"
        "  {\"self\":1,\"total\":5,\"name\":\"shut\",\"path\":[\"main\",\"shut\"]}\n"
        " ]\n"
        "}\n");
}

Test(formats, json_is_valid_utf8_without_terminal_codes)
{
    struct table *table = made_table(VIEW_FLAT, "name self");
    made_row(table, "caf\xe9 \"\\\033[2J\xc2\x9b\t\xed\xa0\x80")->self = HUGE_VAL;
    const cJSON *row = row_at(as_json(table), 0);
    expect_text(row, "name", "café \"\\^[[2J<U+009B>\tí\xc2\xa0<U+0080>");
    expect_null(row, "self");
}

Test(formats, csv_joins_paths_and_leaves_the_unknown_empty)
{
    struct table *table = tree();
    table->data_order = (const char *[]){"name", "path", NULL};
    expect_screen(exported(table, EXPORT_CSV), "name,path,self,total\n"
                                               "main,main,0.30000000000000004,10\n"
                                               "\"a;b\",\"main;a;b\",,4\n"
                                               "leaf,\"main;a;b;leaf\",0.00000025,3\n"
                                               "shut,\"main;shut\",1,5\n");
}

Test(formats, csv_neutralises_formulas_but_not_numbers)
{
    struct table *table = made_table(VIEW_FLAT, "name delta");
    const char *names[] = {"=SUM(A1)", "+x", " -x", "@x", "\tx", "a,\"b\"\r", "-5"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        made_row(table, names[i])->delta = -1.5;
    expect_screen(exported(table, EXPORT_CSV), "name,delta\n"
                                               "'=SUM(A1),-1.5\n"
                                               "'+x,-1.5\n"
                                               "' -x,-1.5\n"
                                               "'@x,-1.5\n"
                                               "\"'\tx\",-1.5\n"
                                               "\"a,\"\"b\"\"^M\",-1.5\n"
                                               "-5,-1.5\n");
}

Test(formats, csv_neutralises_formulas_after_a_semicolon)
{
    struct table *table = made_table(VIEW_FLAT, "name delta");
    made_row(table, "main;=1+1;@plt;+f(x);")->delta = 1;
    expect_screen(exported(table, EXPORT_CSV), "name,delta\n\"main;'=1+1;@plt;'+f(x);\",1\n");
}

static struct table *two_tables(void)
{
    struct table *first = made_table(VIEW_TABLES, "name printed");
    made_row(first, "a")->text = "1,234.5";
    made_row(first, "b")->text = "12 MB";
    made_row(first, "c")->text = "18446744073709551615";
    first->title = "Files";
    first->next = made_table(VIEW_TABLES, "host name");
    first->next->title = "Energy";
    made_row(first->next, "d")->host = "n1";
    return first;
}

Test(formats, chained_tables_keep_their_own_columns)
{
    expect_screen(exported(two_tables(), EXPORT_CSV), "name,printed,host\n"
                                                      "a,1234.5,\n"
                                                      "b,12 MB,\n"
                                                      "c,18446744073709551615,\n"
                                                      "d,,n1\n");
    expect_screen(exported(two_tables(), EXPORT_TEXT), "Tables\n"
                                                       "A run\n"
                                                       "time, mean\n"
                                                       "\n"
                                                       "Files\n"
                                                       " Function               Printed\n"
                                                       " a                      1,234.5\n"
                                                       " b                        12 MB\n"
                                                       " c         18446744073709551615\n"
                                                       "\n"
                                                       "Energy\n"
                                                       " Host  Function\n"
                                                       " n1    d\n");
    const cJSON *json = as_json(two_tables());
    expect_number(row_at(json, 0), "printed", 1234.5);
    expect_text(row_at(json, 2), "printed", "18446744073709551615");
    cr_expect_eq(cJSON_GetArraySize(row_at(json, 3)), 2);
}

Test(formats, folded_stacks_carry_folds_remainders_and_small_values)
{
    expect_screen(exported(tree(), EXPORT_FOLDED), "main 0.3\n"
                                                   "main;a:b 1\n"
                                                   "main;a:b;leaf 0.00000025\n"
                                                   "main;shut 5\n"
                                                   "main;(2 more) 0.7\n");
    struct error error = {0};
    cr_expect_not(export_table(two_tables(), &(struct export_options){.format = EXPORT_FOLDED},
                               stdout, &error));
}

Test(formats, text_says_what_it_is)
{
    struct table *table = tree();
    vec_push(&table->notes, "the tree is estimated from arcs, as the report has no paths");
    vec_push(&table->warnings, "cut\033short");
    expect_screen(exported(table, EXPORT_TEXT), "Title\n"
                                                "A run\n"
                                                "time, mean\n"
                                                "Note: the tree is estimated from arcs,\n"
                                                "      as the report has no paths\n"
                                                "Warning: cut^[short\n"
                                                "\n"
                                                "   Self              Total  Function\n"
                                                " 300 ms             10.0 s  ▾ main\n"
                                                "      -             4.00 s    ▾ a;b\n"
                                                " 250 ns             3.00 s        leaf\n"
                                                " 1.00 s ▏           5.00 s    ▸ shut\n"
                                                "      -             700 ms      (2 more)\n");
}

Test(formats, a_note_keeps_its_lines_and_its_small_table)
{
    struct table *table = made_table(VIEW_FLAT, "name");
    vec_push(&table->notes, "another order of ranks may cut the traffic\n\n  Order   Bytes on node "
                            "  Share of all bytes\n");
    expect_screen(exported(table, EXPORT_TEXT),
                  "Title\nA run\ntime, mean\n"
                  "Note: another order of ranks may cut the\n"
                  "      traffic\n"
                  "\n"
                  "        Order   Bytes on node   Share of all bytes\n"
                  "\n"
                  "No rows.\n");
}

Test(formats, markdown_escapes_markup)
{
    struct table *table = made_table(VIEW_TREE, "self bar name");
    made_frame(table, 0, "MPI_Wait", 1, 1);
    made_frame(table, 1, "__f<a|b>(*p, [x](y)) & `z`", 2, 2);
    expect_screen(exported(table, EXPORT_MARKDOWN),
                  "## Title\n"
                  "\n"
                  "- Run: A run\n"
                  "- Shown: time, mean\n"
                  "\n"
                  "| Self | Function |\n"
                  "| ---: | --- |\n"
                  "| 1.00 s | MPI_Wait |\n"
                  "| 2.00 s | &emsp;\\_\\_f&lt;a\\|b&gt;(\\*p, \\[x\\](y)) &amp; \\`z\\` |\n");
}

Test(formats, markdown_makes_no_link_of_a_web_address)
{
    struct table *table = made_table(VIEW_FLAT, "name");
    made_row(table, "WWW.example.org http://example.org");
    cr_expect(strstr(exported(table, EXPORT_MARKDOWN), "WWW\\.example.org http\\://example.org"));
}

Test(formats, markdown_holds_a_picture_as_code)
{
    struct table *table = made_table(VIEW_FLAME, "total name");
    made_frame(table, 0, "```", 1, 1);
    expect_screen(exported(table, EXPORT_MARKDOWN),
                  "## Title\n"
                  "\n"
                  "- Run: A run\n"
                  "- Shown: time, mean\n"
                  "\n"
                  "Flame graph:\n"
                  "\n"
                  "    [```                                   ]\n");
}

Test(formats, the_text_of_a_deep_flame_graph_has_every_line)
{
    struct table *table = made_table(VIEW_FLAME, "total name");
    for (int depth = 0; depth < 600; depth++)
        made_frame(table, depth, arena_format(&table->arena, "f%d", depth), 0, 1);
    const char *text = exported(table, EXPORT_TEXT);
    for (int depth = 0; depth < 600; depth++) {
        text = strstr(text, "\n[f");
        cr_assert(text && atoi(text += 3) == depth, "at depth %d", depth);
    }
}

Test(formats, a_file_name_picks_the_format)
{
    cr_expect_eq(export_format_of_file("a.JSON"), EXPORT_JSON);
    cr_expect_eq(export_format_of_file("a.md"), EXPORT_MARKDOWN);
    cr_expect_eq(export_format_of_file("a.folded"), EXPORT_FOLDED);
    cr_expect_eq(export_format_of_file("a.csv/b"), EXPORT_TEXT);
}
