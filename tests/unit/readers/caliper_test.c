#include "prentice/text.h"
#include "support/edit.h"
#include "support/harness.h"

#include <stdlib.h>

#define REGIONS fixture_path("caliper/synthetic-regions.cali")
#define SPOT fixture_path("caliper/synthetic-spot.cali")
#define SAMPLES fixture_path("caliper/synthetic-samples.json")
#define ASSIGNMENT "Mesh<3,2>::operator="

Test(caliper, regions_by_rank)
{
    const cJSON *flat = export_json(REGIONS);
    expect_text(flat, "format", "caliper");
    expect_number(flat, "ranks", 2);
    cr_expect_eq(row_count(flat), 4);
    expect_number(row_where(flat, "name", "main"), "total", 7.5);
    expect_number(row_where(flat, "name", "main"), "calls", 1);
    expect_number(row_where(flat, "name", ASSIGNMENT), "self", 4);
    expect_number(row_where(flat, "name", ASSIGNMENT), "max_rank", 1);
    expect_text(row_where(flat, "name", "MPI_Barrier"), "group", "MPI");
    expect_number(row_where(flat, "name", "(outside all regions)"), "self", 0.05);
    cr_expect_not(has_warning(flat, ""));
    flat = export_json("--metric", "Bytes written", "--stat", "sum", REGIONS);
    expect_number(row_where(flat, "name", "main"), "self", 4096);
}

Test(caliper, a_path_may_continue_in_a_second_reference)
{
    const char *path =
        scratch_replace("two.cali", REGIONS, "__rec=ctx,ref=43,",
                        "__rec=node,id=44,attr=32,data=MPI_Wait\n__rec=ctx,ref=42=44,");
    cr_expect(
        find_row(export_json("--view", "tree", path), "path", "main;" ASSIGNMENT ";MPI_Wait"));
}

Test(caliper, spot_counts_a_rank_that_skips_a_region_as_0)
{
    const cJSON *tree = export_json("--view", "tree", SPOT);
    expect_number(tree, "ranks", 4);
    const cJSON *main_region = row_where(tree, "path", "main");
    expect_number(main_region, "total", 10);
    expect_number(main_region, "self", 3);
    expect_number(main_region, "max", 10.1);
    expect_null(main_region, "max_rank");
    expect_number(row_where(tree, "path", "main;write"), "total", 2);
    expect_number(row_where(tree, "path", "main;write"), "min", 0);

    const cJSON *flat = export_json(SPOT);
    expect_number(row_where(flat, "name", "flux"), "self", 5);
    expect_number(row_where(flat, "name", "flux"), "imb", 3);
    expect_null(row_where(flat, "name", "main"), "max");
    expect_refusal(run_prentice("--export", "json", "--view", "ranks", SPOT), "CALI_CONFIG");
}

Test(caliper, sampled_stacks_with_lines)
{
    const cJSON *flat = export_json(SAMPLES);
    expect_number(row_where(flat, "name", "flux"), "self", 0.5);
    expect_number(row_where(flat, "name", "main"), "total", 0.6);
    expect_text(row_where(flat, "name", "progress"), "group", "MPI");
    expect_null(row_where(flat, "name", "flux"), "calls");
    cr_expect(has_warning(flat, "microseconds"));
    expect_number(row_where(export_json("--view", "source", SAMPLES), "line", "33"), "self", 0.45);
    expect_number(row_where(export_json("--metric", "samples", SAMPLES), "name", "flux"), "self",
                  50);
}

Test(caliper, a_sample_goes_by_its_stack_or_else_by_its_region)
{
    const char *path = scratch_write(
        "samples.cali", "__rec=node,id=20,attr=8,data=source.function#callpath.address,parent=3\n"
                        "__rec=node,id=21,attr=8,data=source.function#cali.sampler.pc,parent=3\n"
                        "__rec=node,id=22,attr=8,data=scount,parent=5\n"
                        "__rec=node,id=23,attr=10,data=276,parent=3\n"
                        "__rec=node,id=24,attr=8,data=region,parent=23\n"
                        "__rec=node,id=30,attr=21,data=flux\n"
                        "__rec=node,id=31,attr=24,data=step,parent=30\n"
                        "__rec=node,id=32,attr=20,data=main,parent=31\n"
                        "__rec=node,id=33,attr=20,data=flux,parent=32\n"
                        "__rec=ctx,ref=33,attr=22,data=2\n"
                        "__rec=ctx,ref=31,attr=22,data=0.5\n"
                        "__rec=globals\n");
    const cJSON *tree = export_json("--view", "tree", path);
    cr_expect_eq(row_count(tree), 4);
    expect_number(row_where(tree, "path", "main;flux"), "self", 2);
    expect_number(row_where(tree, "path", "step;flux"), "self", 0.5);
}

/* A table with one column of values, on the path main > flux. */
static const char *write_table(const char *column, const char *metadata, const char *data)
{
    char *text =
        xformat("{\"data\": [%s], \"columns\": [\"%s\", \"path\"],\n\"column_metadata\": "
                "[{\"is_value\": true%s}, {\"is_value\": false}],\n\"nodes\": [{\"label\": "
                "\"main\"}, {\"label\": \"flux\", \"parent\": 0}]}\n",
                data, column, metadata);
    const char *path = scratch_write("table.json", text);
    free(text);
    return path;
}

Test(caliper, units_and_inclusive_columns)
{
    static const struct {
        const char *column, *metadata, *data;
        double main_self;
    } tables[] = {
        {"time", ", \"attribute.unit\": \"sec\"", "[5, 0], [2, 1]", 5},
        {"sum#time.duration", "", "[5.5, 0], [2, 1]", 5.5},
        {"sum#time.duration", ", \"time.unit\": \"usec\"", "[5.5, 0], [2, 1]", 5.5e-6},
        {"scale#sum#time.duration.ns", "", "[5, 0], [2, 1]", 5},
        {"inclusive#sum#time.duration", "", "[2.5, 1], [5.5, 0]", 3},
        {"sum#time.inclusive.duration", "", "[5000000, 0], [2000000, 1]", 3},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *path = write_table(tables[i].column, tables[i].metadata, tables[i].data);
        expect_number(row_where(export_json(path), "name", "main"), "self", tables[i].main_self);
    }
    expect_refusal(run_prentice(write_table("time", ", \"attribute.unit\": \"ticks\"", "[5, 0]")),
                   "'ticks'");
}

Test(caliper, the_signature_may_follow_a_long_table)
{
    struct buffer data = {0};
    for (int i = 0; i < 30000; i++)
        buffer_add(&data, "\n    [ 0.5, 1 ],");
    buffer_add(&data, "[1, 0]");
    expect_number(row_where(export_json(write_table("time", "", data.data)), "name", "flux"),
                  "self", 15000);
    free(data.data);
}

Test(caliper, a_cut_file_is_noticed)
{
    const cJSON *flat = export_json(scratch_cut("cut.cali", REGIONS, "000000\n__rec=ctx,ref=43"));
    cr_expect(has_warning(flat, "lacks the globals"));
    cr_expect_null(find_row(flat, "name", ASSIGNMENT), "half a number is no value");
    expect_refusal(run_prentice(scratch_cut("cut.json", SAMPLES, "progress")), "cut short");
}

Test(caliper, damage_is_refused)
{
    expect_refusal(run_prentice(scratch_replace("a.cali", REGIONS, "ref=43", "ref=99")),
                   "a.cali:24: this Caliper record refers to a node");
    expect_refusal(run_prentice(scratch_replace("b.cali", REGIONS, "=4096", "")), "fewer values");
    expect_refusal(
        run_prentice(scratch_replace("c.json", SAMPLES, "\"parent\": 0", "\"parent\": 1")),
        "cali-query");
    expect_refusal(run_prentice(write_table("time", "", "[5, 2]")), "does not suit");
    expect_refusal(run_prentice(write_table("max#time.duration", "", "[5, 0]")), "no times");
}
