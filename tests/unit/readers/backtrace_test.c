#include "support/edit.h"
#include "support/harness.h"
#include "support/rewrite.h"

#define GDB fixture_path("backtrace/synthetic-gdb.txt")
#define GDB4HPC fixture_path("backtrace/synthetic-gdb4hpc.txt")
#define DDT fixture_path("backtrace/synthetic-ddt.html")
#define DDT_TEXT fixture_path("backtrace/synthetic-ddt.txt")
#define TREE(path) export_json("--view", "tree", "--stat", "sum", path)

Test(backtrace, gdb_frames_with_awkward_names_arguments_and_wrapping)
{
    const cJSON *tree = TREE(GDB);
    cr_expect_eq(row_count(tree), 8);
    cr_expect_not(has_warning(tree, ""));
    const cJSON *leaf = row_where(tree, "path",
                                  "main;std::function<void ()>::operator()() const;split;split;"
                                  "<signal handler called>;raise");
    expect_number(leaf, "self", 1);
    expect_text(leaf, "module", "/lib/libc.so.6");
    expect_number(row_where(export_json(GDB), "name", "split"), "total", 1);
    const cJSON *source = export_json("--view", "source", "--function", "split", GDB);
    expect_text(row_where(source, "line", "21"), "file", "tide.cpp");
    expect_number(row_where(source, "line", "22"), "total", 1);
}

Test(backtrace, gdb_thread_1_is_the_main_thread)
{
    const cJSON *ranks =
        export_json("--view", "ranks", "--threads", "main", "--function", "main", GDB);
    expect_number(row_at(ranks, 0), "total", 1);
    expect_number(row_at(export_json("--view", "ranks", "--threads", "main", GDB), 0), "self", 1);
}

Test(backtrace, gdb_files_are_ranks)
{
    scratch_write("hang/bt.0.txt", "#0  wait_all () at a.c:3\n#1  0x0040 in main () at a.c:9\n");
    scratch_write("hang/bt.1.txt",
                  "(gdb) bt\n#0  main () at a.c:8\n(gdb) frame 0\n#0  main () at a.c:8\n");
    scratch_write("hang/bt.2.txt", "#0  wait_all () at a.c:3\n#1  0x0040 in main () at a.c:9\n");
    const cJSON *tree = TREE("hang");
    expect_text(row_where(tree, "path", "main;wait_all"), "rank_set", "0,2");
    expect_number(row_where(tree, "path", "main"), "total", 3);
}

Test(backtrace, gdb_damage_is_named)
{
    cr_expect(has_warning(TREE(scratch_cut("a", GDB, "Thread 1 ")), "main thread"));
    cr_expect(has_warning(TREE(scratch_cut("b", GDB, "ain () at")), "cut short"));
    expect_refusal(run_prentice(scratch_write("asan.log", "#0 0x4f1 in main /src/a.c:3\n")),
                   "asan.log");
}

Test(backtrace, gdb4hpc_shows_the_last_listing_in_either_direction)
{
    const cJSON *tree = TREE(GDB4HPC);
    expect_number(tree, "ranks", 8);
    expect_number(row_where(tree, "path", "main"), "total", 6);
    expect_number(row_where(tree, "path", "main"), "self", 0);
    expect_text(row_where(tree, "path", "main;MPI_Barrier"), "rank_set", "0-1,3-5");
    expect_text(row_where(tree, "path", "main;Sea<int, 2>::lock"), "rank_set", "2");
    cr_expect(has_warning(tree, "2 times"));
}

Test(backtrace, gdb4hpc_draws_shared_frames_once)
{
    const char *path = fixture_path("backtrace/synthetic-gdb4hpc-tree.txt");
    const cJSON *tree = TREE(path);
    cr_expect_not(has_warning(tree, ""));
    expect_number(row_where(tree, "path", "main"), "total", 8);
    expect_number(row_where(tree, "path", "main;step"), "self", 0);
    expect_number(row_where(tree, "path", "main;step;MPI_Recv;progress"), "self", 2);
    expect_text(row_where(tree, "path", "main;step;MPI_Recv;progress;poll"), "rank_set", "0-1");
    expect_text(row_where(tree, "path", "main;step;MPI_Recv;progress;yield"), "rank_set", "4");
    expect_text(row_where(tree, "path", "main;step;lock_sea;spin"), "rank_set", "5-7");
    cr_expect(has_warning(TREE(scratch_cut("a", path, "\\_ tide{5")), "cut short"));
}

Test(backtrace, gdb4hpc_applications_do_not_mix)
{
    const cJSON *tree = TREE(scratch_write("a", "a{0}: #0  main\nb{0..3}: #0  main\n"));
    expect_number(row_at(tree, 0), "total", 1);
    cr_expect(has_warning(tree, "several applications"));
}

static void expect_last_stop(const char *path)
{
    const cJSON *tree = TREE(path);
    expect_number(tree, "ranks", 8);
    expect_number(row_where(tree, "path", "main"), "total", 6);
    expect_number(row_where(tree, "path", "main"), "self", 2);
    expect_text(row_where(tree, "path", "main;Sea<int, 2>::lock;raise"), "rank_set", "2");
}

Test(backtrace, ddt_shows_the_last_stop)
{
    expect_last_stop(DDT);
    expect_last_stop(DDT_TEXT);
    cr_expect(has_warning(TREE(DDT), "2 stops"));
    expect_refusal(run_prentice(scratch_cut("a.html", DDT, "</logbook>")), "cut short");
    expect_refusal(run_prentice(scratch_replace("b.txt", DDT_TEXT, "0-5       ", "0-5 ")),
                   "aligned");
}

Test(backtrace, totalview_says_that_it_is_untested)
{
    const cJSON *tree = TREE(fixture_path("backtrace/synthetic-totalview.txt"));
    expect_number(row_where(tree, "path", "main"), "total", 2);
    expect_text(row_where(tree, "path", "main;lock_sea"), "rank_set", "1");
    expect_text(row_where(tree, "path", "main;lock_sea"), "file", "sea.h");
    cr_expect(has_warning(tree, "untested"));
}

Test(backtrace, gdb_is_recognised_when_its_only_frame_is_wrapped)
{
    const cJSON *tree = TREE(scratch_write("bt", "#0  wait_all (\n    count=3) at a.c:3\n"));
    expect_text(row_where(tree, "path", "wait_all"), "file", "a.c");
}

Test(backtrace, a_text_that_only_quotes_a_backtrace_is_not_claimed)
{
    const char *path = scratch_write("changes", "Version 2\n\n  Mend a crash\n  in the solver:\n\n"
                                                "    (gdb) bt\n    #0  main () at a.c:8\n");
    expect_refusal(run_prentice(path), "changes");
    expect_number(row_at(export_json("--format", "backtrace", path), 0), "self", 1);
}

Test(backtrace, bt_beside_thread_apply_counts_once)
{
#define WAITING "#0  wait_all () at a.c:3\n#1  0x0040 in main () at a.c:9\n"
    const cJSON *tree = TREE(scratch_write("bt", WAITING "\nThread 2 (LWP 8):\n#0  poll ()\n"
                                                         "\nThread 1 (LWP 7):\n" WAITING WAITING));
    expect_number(row_where(tree, "path", "main"), "total", 1);
    expect_number(row_where(tree, "path", "poll"), "total", 1);
    cr_expect_not(has_warning(tree, ""));
}

Test(backtrace, frames_from_a_web_page_have_lost_their_blanks)
{
    const cJSON *tree =
        TREE(scratch_write("bt", "#0 0x0030 in poll ()\nfrom /lib/libc.so.6\n"
                                 "#1 0x0040 in main (argc=1,\nargv=0x70) at a.c:9\n"));
    expect_text(row_where(tree, "path", "main;poll"), "module", "/lib/libc.so.6");
    expect_text(row_where(tree, "path", "main"), "file", "a.c");
}

Test(backtrace, a_structure_among_the_arguments_takes_several_lines)
{
    const cJSON *tree =
        TREE(scratch_write("bt", "#0  mix (sea={\n  depth = 3,\n  name = 0x40 \"a) at b:1\"\n"
                                 "}, step=2) at mix.c:7\n#1  0x0040 in main () at a.c:9\n"));
    expect_text(row_where(tree, "path", "main;mix"), "file", "mix.c");
}

Test(backtrace, gdb_output_may_be_indented_within_a_mail)
{
    struct buffer mail = rewrite_lines(read_whole_file(GDB, NULL), "    ", "\n");
    buffer_add(&mail, "Regards\n");
    cr_expect_eq(row_count(TREE(scratch_write_buffer("mail.txt", mail))), row_count(TREE(GDB)));
}

#define GFORTRAN fixture_path("backtrace/recorded-gfortran.txt")

Test(backtrace, gfortran_prints_places_on_lines_of_their_own)
{
    const cJSON *tree = TREE(GFORTRAN);
    expect_number(row_where(tree, "path", "main;wave;__fluxes_MOD_flux"), "total", 1);
    cr_expect_eq(row_count(tree), 6);
    cr_expect_not(has_warning(tree, ""));
    const cJSON *source = export_json("--view", "source", "--function", "wave", GFORTRAN);
    expect_number(row_where(source, "line", "17"), "total", 1);
    expect_text(row_where(export_json("--view", "overview", GFORTRAN), "key", "signal"), "value",
                "SIGSEGV");
}

Test(backtrace, gfortran_before_version_6)
{
    const char *path =
        scratch_write("job.out", "Backtrace for this error:\n#0  0x7F3A10C2E777\n"
                                 "#1  0x400A32 in flux_ at flux.f90:38 (discriminator 2)\n#2  "
                                 "0x400F10 in wave at wave.f90:12\n");
    expect_number(row_where(TREE(path), "path", "wave;flux_"), "total", 1);
    const cJSON *source = export_json("--view", "source", "--function", "flux_", path);
    expect_number(row_where(source, "line", "38"), "total", 1);
}

Test(backtrace, gfortran_ranks_in_one_log)
{
    const cJSON *tree = TREE(scratch_write(
        "mixed.out",
        "Error termination. Backtrace:\n#0  0x41 in flux_\nError termination. Backtrace:\n"
        "#0  0x41 in flux_\n#1  0x52 in wave\n#1  0x52 in wave\n"));
    expect_number(row_where(tree, "path", "wave;flux_"), "total", 2);
    cr_expect(has_warning(tree, "are mixed"));

    const char *labelled = scratch_write(
        "labelled.out",
        "0: Error termination. Backtrace:\n1: Error termination. Backtrace:\n0: #0  0x41 in flux_\n"
        "1: #0  0x63 in halo_\n0: #1  0x52 in wave\n1: #1  0x55 in step_\n");
    tree = TREE(labelled);
    expect_number(row_where(tree, "path", "wave;flux_"), "total", 1);
    expect_number(row_where(tree, "path", "step_;halo_"), "total", 1);
    cr_expect_not(has_warning(tree, ""));
}

Test(backtrace, a_profile_opens_before_the_log_of_a_crash)
{
    const char *stacks = "main;flux 3\nmain;halo 1\n";
    scratch_write("beside/slurm-7.out", read_whole_file(GFORTRAN, NULL));
    scratch_write("beside/stacks.folded", stacks);
    expect_text(export_json("beside"), "format", "folded");
    scratch_write("above/slurm-7.out", read_whole_file(GFORTRAN, NULL));
    scratch_write("above/profile/stacks.folded", stacks);
    expect_text(export_json("above"), "format", "folded");
}
