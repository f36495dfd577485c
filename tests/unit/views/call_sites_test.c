/* Call sites, the lines of callers, and advice where a view has nothing to show. */
#include "support/harness.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

#define FRAME(name, place) "\t 40 " name "+0x1 (/app)\n  " place "\n"
#define LIBRARY(name) "\t 50 " name "+0x1 (/lib/libmpi.so)\n"

static void add_samples(struct buffer *text, int count, const char *stack)
{
    while (count--)
        buffer_format(text, "app 7 1.000000: 1 cycles:\n%s\n", stack);
}

/* MPI_Send has 20 samples: 9 from halo.c:3, 4 from halo.c:2, 5 from main.c:8 through a frame
 * without lines, and 2 on stacks that break off. */
static void write_samples(void)
{
    struct buffer text = {0};
    add_samples(&text, 9, LIBRARY("MPI_Send") FRAME("halo", "halo.c:3") FRAME("main", "main.c:7"));
    add_samples(&text, 4,
                LIBRARY("progress") LIBRARY("MPI_Send") FRAME("halo", "halo.c:2")
                    FRAME("main", "main.c:7"));
    add_samples(&text, 5, LIBRARY("MPI_Send") LIBRARY("wrapper") FRAME("main", "main.c:8"));
    add_samples(&text, 2, LIBRARY("MPI_Send"));
    add_samples(&text, 1, LIBRARY("MPI_Init"));
    add_samples(&text, 30, FRAME("halo", "/usr/include/c++/12/bits/stl_vector.h:1124"));
    scratch_write("run.txt", text.data);
    scratch_write("halo.c", "void halo() {\n    MPI_Send(left);\n    MPI_Send(right);\n}\n");
    free(text.data);
}

Test(call_sites, a_function_without_lines_lists_the_lines_that_call_it)
{
    write_samples();
    const cJSON *sites = export_json("--view", "source", "--function", "MPI_Send", "run.txt");
    cr_expect_eq(row_count(sites), 3);
    expect_text(row_at(sites, 0), "name", "halo");
    expect_text(row_at(sites, 0), "text", "    MPI_Send(right);");
    expect_number(row_where(sites, "line", "3"), "total", 9);
    expect_number(row_where(sites, "line", "8"), "total", 5);
    expect_number(row_where(sites, "line", "2"), "total", 4);
    expect_null(row_at(sites, 0), "self");
    const char *text = run_prentice("--view", "source", "--function", "MPI_Send", "run.txt").out;
    cr_expect(strstr(text, "Call sites of MPI_Send") && strstr(text, "(no recorded line)"), "%s",
              text);
}

Test(call_sites, callers_have_their_costliest_line)
{
    write_samples();
    const cJSON *callers = export_json("--view", "callers", "--function", "MPI_Send", "run.txt");
    cr_expect_eq(row_count(callers), 4);
    expect_number(row_where(callers, "path", "MPI_Send;halo"), "call_line", 3);
    expect_number(row_where(callers, "path", "MPI_Send;halo;main"), "call_line", 7);
    expect_null(row_where(callers, "path", "MPI_Send;wrapper"), "call_line");
    expect_number(row_where(callers, "path", "MPI_Send;wrapper;main"), "call_line", 8);
    const char *text = run_prentice("--view", "callers", "--function", "MPI_Send", "run.txt").out;
    cr_expect(strstr(text, "halo.c:3 +1") && strstr(text, " 10.0% ") &&
                  strstr(text, "(no recorded caller)"),
              "%s", text);
}

Test(call_sites, a_printed_table_of_callers_keeps_two_lines_of_one_caller_apart)
{
    scratch_write("report.txt", "Table 1:  Profile by Function and Callers, with Line Numbers\n\n"
                                "  Samp% | Samp | Group\n"
                                "        |      |  Function\n"
                                "        |      |   Caller\n"
                                "        |      |    PE=HIDE\n\n"
                                " 100.0% | 10.0 | Total\n"
                                "|----------------------------------------\n"
                                "| 100.0% | 10.0 | MPI\n"
                                "||---------------------------------------\n"
                                "|| 100.0% | 10.0 | MPI_Send\n"
                                "|||--------------------------------------\n"
                                "3||  70.0% |  7.0 | halo:halo.c:line.3\n"
                                "4||        |      |  main:main.c:line.7\n"
                                "3||  30.0% |  3.0 | halo:halo.c:line.2\n"
                                "4||        |      |  main:main.c:line.7\n"
                                "|========================================\n");
    const cJSON *sites = export_json("--view", "source", "--function", "MPI_Send", "report.txt");
    cr_expect_eq(row_count(sites), 2);
    expect_number(row_where(sites, "line", "3"), "total", 7);
    expect_number(row_where(sites, "line", "2"), "total", 3);
    const cJSON *callers = export_json("--view", "callers", "--function", "MPI_Send", "report.txt");
    cr_expect_eq(row_count(callers), 2);
    expect_number(row_at(callers, 0), "total", 10);
    expect_number(row_at(callers, 0), "call_line", 3);
    expect_number(row_at(callers, 1), "call_line", 7);
    expect_refusal(run_prentice("--view", "source", "report.txt"), "only call sites");
}

Test(call_sites, inlined_header_lines_leave_the_listing_its_indentation_and_columns)
{
    write_samples();
    const char *text =
        run_prentice("--view", "source", "--function", "halo", "--whole-file", "run.txt").out;
    cr_expect(strstr(text, "Source of halo in halo.c") && strstr(text, "1  void halo() {") &&
                  strstr(text, "2      MPI_Send(left);") && strstr(text, "1124  [stl_vector.h]"),
              "%s", text);
}

Test(call_sites, no_advice_to_record_what_the_report_has)
{
    write_samples();
    struct outcome lines = run_prentice("--view", "source", "--function", "MPI_Init", "run.txt");
    expect_refusal(lines, "has source lines, but none in MPI_Init of libmpi.so");
    cr_expect_null(strstr(lines.err, "compile with"));
    expect_refusal(run_prentice("--view", "counters", "run.txt"), "counters as metrics");
}
