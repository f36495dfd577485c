#include "support/database.h"
#include "support/harness.h"

#define INNER "[loop in mix at tide.c:42]"
#define OUTER "[loop in main at tide.c:12]"
#define HEADER "\"ID\",\"Function Call Sites and Loops\",\"Self Time\",\"Total Time\",\"Module\"\n"

Test(advisor, a_project_gives_paths_roofs_and_loops)
{
    const char *path = fixture_path("advisor/synthetic-project");
    expect_number(row_where(export_json(path), "name", "mix"), "total", 3);
    const cJSON *counters = export_json("--view", "counters", path);
    expect_number(row_where(counters, "counter", "DRAM Bandwidth"), "value", 80.5);
    expect_number(row_where(counters, "counter", "GFLOPS"), "value", 6.25);
    cr_expect_null(find_row(counters, "counter", "AI"));
    expect_text(row_at(export_json("--view", "tables", path), 0), "Function", "mix");
}

Test(advisor, a_project_has_a_directory_for_each_rank)
{
    scratch_write("p/p.advixeproj", "<bag/>");
    scratch_database("p/rank.0/hs000/sqlite-db/dicer.db", "dicer.sql", "");
    scratch_write("p/rank.1/hs000/hs000.advixe", "<root/>");
    scratch_database("p/rank.2/hs000/sqlite-db/dicer.db", "dicer.sql",
                     "UPDATE cpu_data_agg_data SET duration = 2 * duration");
    const cJSON *flat = export_json(scratch_path("p"));
    expect_number(row_where(flat, "name", "mix"), "self", 3);
    expect_number(row_where(flat, "name", "mix"), "max_rank", 2);
    cr_expect(has_warning(flat, "rank.1"));
}

Test(advisor, what_cannot_be_read_names_the_report_command)
{
    scratch_write("p/p.advixeproj", "<bag/>");
    expect_refusal(run_prentice(scratch_path("p")), "advisor --report=survey --project-dir=");
    expect_refusal(
        run_prentice(scratch_write("roofs.csv", "\"Intel(R) Advisor Command Line Tool\"\n"
                                                "\"Roofs version=1.0\"\n")),
        "--format=csv");
}

Test(advisor, versions_of_a_loop_add_no_time_but_keep_their_roofline_figures)
{
    const char *path = fixture_path("advisor/synthetic-survey.csv");
    const cJSON *flat = export_json(path);
    cr_expect_eq(row_count(flat), 2);
    expect_number(row_where(flat, "name", INNER), "self", 2);
    expect_number(row_where(flat, "name", INNER), "line", 42);
    expect_number(row_where(flat, "name", OUTER), "self", 0);
    expect_number(row_where(flat, "name", OUTER), "total_pct", 100);
    const cJSON *counters = export_json("--view", "counters", path);
    cr_expect_eq(row_count(counters), 2);
    expect_number(row_where(counters, "counter", "AI"), "value", 0.25);
    expect_number(row_where(counters, "counter", "GFLOPS, Vectorized (Body)"), "value", 7.5);
}

Test(advisor, text_cells_find_their_centred_headers)
{
    const char *path = fixture_path("advisor/synthetic-survey.txt");
    const cJSON *outer = row_where(export_json(path), "name", OUTER);
    expect_number(outer, "self", 0.5);
    expect_number(outer, "total", 4);
    expect_text(outer, "group", "Scalar");
    expect_text(outer, "module", "tide");
    const cJSON *remarks = export_json("--view", "tables", path);
    expect_text(row_where(remarks, "Loop", INNER), "Vector ISA", "AVX2");
    expect_text(row_where(remarks, "Loop", OUTER), "Why No Vectorization",
                "a call in the loop prevents vectorization");
}

Test(advisor, surveys_state_their_rank)
{
    scratch_write("east.csv", "\"MPI rank:1\"\n" HEADER "1,f,3s,3s,tide\n");
    scratch_write("west.csv", "\"MPI rank:0\"\n" HEADER "1,f,1s,1s,tide\n");
    const cJSON *row = row_where(export_json(scratch_path("")), "name", "f");
    expect_number(row, "self", 2);
    expect_number(row, "max_rank", 1);
}

Test(advisor, a_row_that_is_cut_short_is_left_out)
{
    const cJSON *flat = export_json(scratch_write("cut.csv", HEADER "1,f,3s,3s,tide\n2,g,1"));
    cr_expect_eq(row_count(flat), 1);
    cr_expect(has_warning(flat, "cut short"));
}

Test(advisor, form_feeds_in_a_row_do_not_move_its_cells)
{
    const char *path = scratch_write(
        "survey.txt",
        "ID  Function Call Sites and Loops  Self Time  Total Time  Module\n"
        " 1  mix    \f\f\f\f\f\f\f\f\f\f\f\f\f\f\f\f\f\f\f\f       2.000s      3.000s    tide\n");
    const cJSON *mix = row_where(export_json(path), "name", "mix");
    expect_number(mix, "self", 2);
    expect_number(mix, "total", 3);
}
