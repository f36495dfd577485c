#include "prentice/job_log.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static void expect_split(const char *text, const char *want)
{
    struct error error = {0};
    struct input *input = input_from_memory("log", text, strlen(text), &error);
    struct job_log log = {.style = label_style_of(text)};
    cr_assert(job_log_read(&log, input));
    struct buffer got = {0};
    for (size_t i = 0; i < log.ranks.count; i++) {
        const struct rank_output *output = &log.ranks.items[i];
        buffer_format(&got, "<%d%s>%s", output->rank, output->host ? output->host : "",
                      buffer_text(&output->text));
    }
    cr_expect_str_eq(buffer_text(&got), want);
    free(got.data);
    job_log_free(&log);
    input_close(input);
}

Test(job_log, each_launchers_labels_are_taken_off)
{
    expect_split("10:   a\n 2: b\nsrun: done\n10: \n12:30:00 late\n10: c", "<2>b\n<10>  a\n\nc");
    expect_split("[1]  a\n[0] b\n[1]\n[INFO] c\n", "<0>b\n<1> a\n\n");
    expect_split("nid7 1: a\nx1c0s2.site.org 0: b\nnid7 1: c\n",
                 "<0x1c0s2.site.org>b\n<1nid7>a\nc\n");
}

Test(job_log, open_mpi_chunks_are_joined_again)
{
    expect_split("[1,1]<stderr>:12[1,0]<stderr>:a[i]\n[1,1]<stdout>:out\n[1,1]<stderr>:34 x\n",
                 "<0>a[i]\n<1>out\n1234 x\n");
    expect_split("[prterun-n1-77@1,3]<stdout>:a\nMon Jan  1[prterun-n1-77@1,3]<stdout>:b\n",
                 "<3>a\nb\n");
}

Test(job_log, open_mpi_labels_may_hold_a_time_and_a_host)
{
    expect_split(
        "Mon Jan  5 09:30:00 2026[1,1]<stdout>:12Mon Jan  5 09:30:01 2026[1,1]<stdout>:34\n",
        "<1>1234\n");
    expect_split("[Mon Jan 12 09:30:00 2026][1,2]<stdout>: 12"
                 "[Mon Jan 12 09:30:01 2026][1,2]<stdout>: 34\n",
                 "<2>1234\n");
    expect_split("[1,0][n7.site:4711]<stderr>:  a\n[1,1][n8:unknown]<stderr>:\n",
                 "<0n7.site> a\n<1n8>\n");
    expect_split("[5]<stdout>:a\n", "<5>a\n");
}

Test(job_log, hydra_pieces_are_joined_again)
{
    expect_split("[0] 12[0] 34 ms[0] \n", "<0>1234 ms\n");
    expect_split("[0] 7.8 msec [1] \n[1] a[0] task-clock\n[1] b",
                 "<0>7.8 msec task-clock\n<1>\nab");
    expect_split("[1] [1] own rank\n[1] a[1] b\n", "<1>[1] own rank\nab\n");
}

Test(job_log, brackets_in_the_text_are_not_hydras)
{
    expect_split("[0] x[1] = 2, y[7] is 3\n[1] a\n", "<0>x[1] = 2, y[7] is 3\n<1>a\n");
    expect_split("[1] a\n[0]   1/1 main [1]\n[0] [2]  50.0 relax [2]\n",
                 "<0>  1/1 main [1]\n[2]  50.0 relax [2]\n<1>a\n");
}

Test(job_log, other_lines_have_no_label)
{
    const char *lines[] = {"12:30",       "Table 1: Profile", "[3/8] stats",
                           "99999999: x", "[1,2] a",          ""};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        cr_expect_eq(label_style_of(lines[i]), LABEL_NONE, "%s", lines[i]);
}
