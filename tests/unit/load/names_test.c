#include "load/catalog.h"
#include "prentice/fields.h"
#include "support/harness.h"

#include <stdlib.h>

/* `want` has each family in brackets, and "=RANK" after a name that gives one. A file is newer
 * than those before it. */
static void expect_families(const char *names, const char *want)
{
    struct fields words = {0};
    struct file *all = xcalloc(split_words(&words, names, 0), sizeof *all);
    struct files files = {0};
    for (size_t i = 0; i < words.count; i++) {
        all[i] = (struct file){.plain_path = words.items[i], .modified.tv_sec = (time_t)i};
        vec_push(&files, &all[i]);
    }
    names_find_families(&files);

    struct buffer got = {0};
    for (size_t first = 0, count; first < files.count; first += count) {
        count = names_family_size(&files, first);
        for (size_t i = first; i < first + count; i++) {
            buffer_format(&got, "%c%s", i == first ? '[' : ' ', files.items[i]->plain_path);
            if (files.items[i]->named_rank != NO_RANK)
                buffer_format(&got, "=%d", files.items[i]->named_rank);
        }
        buffer_add_char(&got, ']');
    }
    cr_expect_str_eq(buffer_text(&got), want);
    free(got.data);
    free(files.items);
    free(all);
    fields_free(&words);
}

Test(names, small_numbers_are_ranks_and_may_have_gaps)
{
    expect_families("p_003.txt p_000.txt p_001.txt", "[p_000.txt=0 p_001.txt=1 p_003.txt=3]");
    expect_families("rank2.gdb rank1.gdb", "[rank1.gdb=1 rank2.gdb=2]");
    expect_families("gmon.1.9000 gmon.0.9100", "[gmon.0.9100=0 gmon.1.9000=1]");
    expect_families("report1.db report0.db", "[report0.db=0 report1.db=1]");
    expect_families("p.7", "[p.7]");
}

Test(names, process_ids_and_hosts_only_give_an_order)
{
    expect_families("out.1000 out.999 out.1001", "[out.999 out.1000 out.1001]");
    expect_families("p.0 p.4", "[p.0 p.4]");
    expect_families("p.node2 p.node1", "[p.node1 p.node2]");
    expect_families("p.nid8.500 p.nid7.501 p.nid7.500 p.nid8.501",
                    "[p.nid7.500 p.nid7.501 p.nid8.500 p.nid8.501]");
    expect_families("p.c21-8.0 p.c21-7.1 p.c21-7.0 p.c21-8.1",
                    "[p.c21-7.0 p.c21-7.1 p.c21-8.0 p.c21-8.1]");
}

Test(names, hosts_and_directories_may_differ_if_a_number_counts_from_0)
{
    expect_families("p.ash.0.txt p.elm.2.txt p.ash.1.txt",
                    "[p.ash.0.txt=0 p.ash.1.txt=1 p.elm.2.txt=2]");
    expect_families("rank1/gmon.out rank0/gmon.out", "[rank0/gmon.out=0 rank1/gmon.out=1]");
    expect_families("nid8/p.1 nid7/p.0", "[nid7/p.0=0 nid8/p.1=1]");
    expect_families("out0/perf.data out1/perf.data", "[out0/perf.data][out1/perf.data]");
    expect_families("a1/p.0 a1/p.1 a2/p.0 a2/p.1", "[a1/p.0=0 a1/p.1=1][a2/p.0=0 a2/p.1=1]");
}

Test(names, separate_runs_stay_apart)
{
    expect_families("before.prof after.prof", "[before.prof][after.prof]");
    expect_families("perf.data perf.data.old", "[perf.data][perf.data.old]");
    expect_families("report1.sqlite report2.sqlite", "[report1.sqlite][report2.sqlite]");
    expect_families("run_1.prof run_2.prof", "[run_1.prof][run_2.prof]");
    expect_families("slurm-1.out slurm-2.out", "[slurm-1.out][slurm-2.out]");
    expect_families("job.o511 job.o512", "[job.o511][job.o512]");
    expect_families("p.2031-04-01 p.2031-04-02", "[p.2031-04-01][p.2031-04-02]");
    expect_families("p.20310401120000 p.20310401130000", "[p.20310401120000][p.20310401130000]");
    expect_families("0_base.prof 1_simd.prof", "[0_base.prof][1_simd.prof]");
    expect_families("/dev/fd/62 /dev/fd/63", "[/dev/fd/62][/dev/fd/63]");
}

Test(names, the_ranks_of_two_runs_in_one_directory_stay_apart)
{
    expect_families("p.old.0 p.old.1 p.new.0 p.new.1",
                    "[p.old.0=0 p.old.1=1][p.new.0=0 p.new.1=1]");
    expect_families("p.811.0 p.812.0 p.811.1 p.812.1",
                    "[p.811.0=0 p.811.1=1][p.812.0=0 p.812.1=1]");
    expect_families("g.0.700 g.1.701 g.0.300 g.1.301",
                    "[g.0.300=0 g.1.301=1][g.0.700=0 g.1.701=1]");
}
