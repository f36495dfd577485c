#include "support/edit.h"
#include "support/harness.h"

#define LABELS fixture_path("stat/synthetic-labels.dot")
#define TREE(path) export_json("--view", "tree", "--stat", "sum", path)

static void expect_hang(const char *path)
{
    const cJSON *tree = TREE(path);
    expect_number(tree, "ranks", 8);
    expect_number(row_where(tree, "path", "main"), "total", 8);
    const cJSON *barrier = row_where(tree, "path", "main;MPI_Barrier");
    expect_number(barrier, "self", 2);
    expect_text(barrier, "rank_set", "0-1,3-7");
    expect_null(barrier, "calls");
    expect_text(row_where(tree, "path", "main;Sea<int, 2>::lock"), "rank_set", "2");
    const cJSON *source = export_json("--view", "source", "--stat", "sum", path);
    expect_number(row_where(source, "line", "40"), "total", 7);
}

Test(stat, both_layouts_give_the_ranks_on_each_branch)
{
    expect_hang(LABELS);
    expect_hang(fixture_path("stat/synthetic-attributes.dot"));
}

Test(stat, a_rank_on_two_branches_has_two_stacks)
{
    const cJSON *tree = TREE(
        scratch_replace("3D.dot", LABELS, "0 -> 11 [label=\"[0-1,3-7]", "0 -> 11 [label=\"[0-7]"));
    expect_number(row_where(tree, "path", "main"), "total", 9);
    expect_number(row_where(tree, "path", "main"), "self", 1);
}

Test(stat, counts_give_no_ranks)
{
    const char *path = fixture_path("stat/synthetic-counts.dot");
    const cJSON *tree = TREE(path);
    expect_null(tree, "ranks");
    expect_number(row_where(tree, "path", "main;MPI_Barrier"), "total", 7);
    expect_number(row_where(tree, "path", "main;MPI_Barrier"), "self", 2);
}

Test(stat, what_depends_on_a_cut_list_is_unknown)
{
    const cJSON *flat = export_json("--stat", "sum", fixture_path("stat/synthetic-cut-lists.dot"));
    cr_expect(has_warning(flat, "cut 1 lists"));
    expect_number(row_where(flat, "name", "MPI_Barrier"), "total", 7);
    expect_null(row_where(flat, "name", "MPI_Barrier"), "self");
    cr_expect_null(find_row(flat, "name", "poll"));
}

Test(stat, a_quarter_of_a_million_ranks)
{
    const cJSON *tree = TREE(scratch_replace("big.dot", LABELS, "0 -> 11 [label=\"[0-1,3-7]",
                                             "0 -> 11 [label=\"[0-1,3-249999]"));
    expect_number(row_where(tree, "path", "main"), "total", 250000);
    expect_text(row_where(tree, "path", "main"), "rank_set", "0-249999");
}

Test(stat, damage_is_refused_or_named)
{
    expect_refusal(run_prentice(scratch_cut("a.dot", LABELS, "\t-12 -> -14")), "cut short");
    expect_refusal(run_prentice(scratch_replace("b.dot", LABELS, "[2]", "[2-2000000000]")),
                   "b.dot:11");
    const cJSON *tree =
        TREE(scratch_replace("c.dot", LABELS, "}", "\t15 -> 11 [label=\"[0]\"]\n}"));
    cr_expect(has_warning(tree, "not a proper tree"));
    expect_number(row_where(tree, "path", "main"), "total", 8);
}
