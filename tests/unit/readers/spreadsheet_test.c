/* CSV reports whose numbers a spreadsheet has written in its own locale. */
#include "support/harness.h"

static const cJSON *view_of(const char *view, const char *text)
{
    return export_json("--view", view, scratch_write("report.csv", text));
}

Test(spreadsheet, later_rows_settle_what_the_first_number_means)
{
    const cJSON *commas = view_of("counters", "ID,Function Call Sites and Loops,Self Time,Gain\n"
                                              "1,mix,2s,\"3,125\"\n"
                                              "2,exp,1s,\"1,5\"\n");
    expect_number(row_where(commas, "name", "mix"), "value", 3.125);
    const cJSON *points = view_of("counters", "ID;Function Call Sites and Loops;Self Time;Gain\n"
                                              "1;mix;2s;21.981\n"
                                              "2;exp;1s;1,5\n");
    expect_number(row_where(points, "name", "mix"), "value", 21981);
}

Test(spreadsheet, a_list_does_not_outvote_the_decimal_points)
{
    const cJSON *flat = view_of("flat", "Function,CPU Time,Module,CPUs\n"
                                        "mix,\"1,250\",tide,\"0,1\"\n"
                                        "exp,0.5,tide,2\n"
                                        "log,0.25,tide,2\n");
    expect_number(row_where(flat, "name", "mix"), "self", 1250);
}

Test(spreadsheet, craypat_counts_may_be_grouped_by_points_or_have_quoted_commas)
{
    static const char *const tables[] = {
        "Table 1:  Profile by Function\n\nLevel;Samp%;Samp;Group/Function\n"
        "0;100,0%;2.000;Total\n1;100,0%;2.000;USER\n2;62,5%;1.250;USER/mix\n2;37,5%;750;USER/exp\n",
        "Table 1:  Profile by Function\n\nLevel,Samp%,Samp,Group/Function\n"
        "0,\"100,0%\",2000,Total\n1,\"100,0%\",2000,USER\n2,\"62,5%\",\"1250,0\",USER/mix\n"
        "2,\"37,5%\",750,USER/exp\n",
    };
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        const cJSON *mix = row_where(view_of("flat", tables[i]), "name", "mix");
        expect_number(mix, "self", 1250);
        expect_number(mix, "self_pct", 62.5);
    }
}

Test(spreadsheet, thousands_may_be_set_off_by_a_narrow_space)
{
    const cJSON *flat = view_of("flat", "Function;CPU Time;Module\n"
                                        "mix;1\u202f250,5;tide\n");
    expect_number(row_where(flat, "name", "mix"), "self", 1250.5);
}
