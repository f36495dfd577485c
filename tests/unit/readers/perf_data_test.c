/* Most of these compile a program and record it, and are skipped where that cannot be done. */
#include "prentice/convert.h"
#include "readers/common/cpp_names.h"
#include "readers/perf/mappings.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* All the work is on line 4, inlined into line 7, called from line 10. */
#define PROGRAM                                                                                    \
    "#include <unistd.h>\n"                                                                        \
    "volatile double sum;\n"                                                                       \
    "static inline __attribute__((always_inline)) void add(void)\n"                                \
    "{ for (int i = 0; i < 15000000; i++) sum += i; }\n"                                           \
    "__attribute__((noinline)) void solve(void)\n"                                                 \
    "{\n"                                                                                          \
    "    add(); }\n"                                                                               \
    "int main(void)\n"                                                                             \
    "{\n"                                                                                          \
    "    solve();\n"                                                                               \
    "    return getppid() < 0; }\n"

#define CLOCK "-e cpu-clock:u -c 2000000 "

static struct outcome shell(const char *command)
{
    return run_program((const char *[]){"sh", "-c", command, NULL}, NULL);
}

/* perf keeps its copies of binaries, and looks for its settings, in the home directory. */
static void record(const char *compiler_options, const char *perf_options)
{
    setenv("HOME", scratch_path(""), 1);
    scratch_write("app.c", PROGRAM);
    char *command = xformat("cc -g -O0 %s -o app app.c && "
                            "perf record -q --no-bpf-event %s ./app",
                            compiler_options, perf_options);
    int status = shell(command).status;
    free(command);
    if (status != 0 || !convert_available("addr2line"))
        cr_skip_test("cc, addr2line or perf is missing, or perf may not record this here");
}

/* How often perf itself prints `solve` in the recording, which is once for each of its samples. */
static double samples_in_solve(const char *path)
{
    const char *const script[] = {"perf",   "script", "--no-inline", "-F",
                                  "ip,sym", "-i",     path,          NULL};
    double count = 0;
    for (const char *at = run_program(script, NULL).out; (at = strstr(at, " solve\n")); at++)
        count++;
    cr_assert_gt(count, 0);
    return count;
}

static void expect_lines(const char *path, double samples)
{
    const cJSON *solve =
        export_json("--view", "source", "--function", "solve", "--stat", "sum", path);
    expect_number(row_where(solve, "line", "4"), "self", samples);
    const cJSON *caller =
        export_json("--view", "source", "--function", "main", "--stat", "sum", path);
    expect_number(row_where(caller, "line", "10"), "total", samples);
}

Test(perf_data, says_what_to_run_where_perf_is_missing)
{
    const char *path = scratch_write("perf.data", "PERFILE2 and no more");
    setenv("PATH", scratch_path("nothing"), 1);
    expect_refusal(run_prentice(path), "perf script --header");
}

Test(perf_data, finds_lines_without_chains)
{
    record("", CLOCK "-o './-my run.data'");
    const char *path = scratch_path("-my run.data");
    const cJSON *source = export_json("--view", "source", "--function", "solve", path);
    expect_number(row_where(source, "line", "4"), "self", samples_in_solve(path));
}

Test(perf_data, a_caller_is_on_the_line_of_the_call)
{
    record("-no-pie", CLOCK "-g");
    expect_lines("perf.data", samples_in_solve("perf.data"));
}

Test(perf_data, dwarf_stacks_have_inlined_functions)
{
    record("", CLOCK "--call-graph dwarf");
    double samples = samples_in_solve("perf.data");
    const cJSON *source = export_json("--view", "source", "--function", "add", "perf.data");
    expect_number(row_where(source, "line", "4"), "self", samples);
    source = export_json("--view", "source", "--function", "solve", "perf.data");
    expect_number(row_where(source, "line", "7"), "total", samples);
}

Test(perf_data, many_ranks_keep_their_own_samples_and_lines)
{
    record("", CLOCK "-g -o even");
    record("", CLOCK "-g -c 500000 -o odd");
    cr_assert_eq(shell("mkdir run && for i in 0 2 4; do cp even run/perf.data.$i; "
                       "cp odd run/perf.data.$((i + 1)); done && gzip run/perf.data.3")
                     .status,
                 0);
    setenv("PRENTICE_THREADS", "4", 1);
    const double samples[] = {samples_in_solve("even"), samples_in_solve("odd")};
    const cJSON *ranks =
        export_json("--view", "ranks", "--function", "solve", "--metric", "samples", "run");
    for (int rank = 0; rank < 6; rank++)
        expect_number(row_at(ranks, rank), "self", samples[rank % 2]);
    const cJSON *source = export_json("--view", "source", "--function", "solve", "--stat", "sum",
                                      "--metric", "samples", "run");
    expect_number(row_where(source, "line", "4"), "self", 3 * (samples[0] + samples[1]));
}

Test(perf_data, a_rebuilt_program_has_the_lines_of_the_one_that_ran)
{
    record("-Wl,--build-id", CLOCK "-g");
    double samples = samples_in_solve("perf.data");
    scratch_write("app.c", "int moved(void) { return 1; }\n\n\n" PROGRAM);
    cr_assert_eq(shell("cc -g -O0 -Wl,--build-id -o app app.c").status, 0);
    expect_lines("perf.data", samples);
}

Test(perf_data, opens_when_the_program_is_gone)
{
    record("", CLOCK "-g -N");
    double samples = samples_in_solve("perf.data");
    unlink(scratch_path("app"));
    const cJSON *flat = export_json("perf.data");
    cr_expect_geq(number_of(row_where(flat, "module", "app"), "self"), samples);
}

Test(perf_data, the_users_settings_do_not_turn_the_stacks_over)
{
    record("", CLOCK "--call-graph dwarf");
    double samples = samples_in_solve("perf.data");
    scratch_write(".perfconfig", "[call-graph]\norder = caller\n");
    expect_number(row_where(export_json("perf.data"), "name", "add"), "self", samples);
}

Test(perf_data, opens_a_colleagues_file)
{
    record("", CLOCK "-g");
    double samples = samples_in_solve("perf.data");
    if (chown(scratch_path("perf.data"), geteuid() + 1, (gid_t)-1) != 0)
        cr_skip_test("only root can give a file away");
    expect_lines("perf.data", samples);
}

Test(perf_data, opens_the_directory_of_a_recording_by_threads)
{
    record("", CLOCK "-g --threads");
    expect_lines("perf.data", samples_in_solve("perf.data"));
}

Test(perf_data, a_tracepoint_has_its_stack)
{
    record("", "--call-graph dwarf -e syscalls:sys_enter_getppid");
    const cJSON *flat = export_json("--metric", "syscalls:sys_enter_getppid", "perf.data");
    expect_number(row_where(flat, "name", "main"), "total", 1);
}

Test(perf_data, an_address_that_could_be_an_offset_waits_for_one_that_cannot)
{
    for (int prints_offsets = 0; prints_offsets < 2; prints_offsets++) {
        struct strings paths = {0};
        struct mappings mappings = {0};
        mappings_add(
            &mappings, &paths,
            "PERF_RECORD_MMAP2 7/7: [0x401000(0x800000) @ 0x1000 fe:00 1 0]: r-xp /my app");
        struct printed_frame either = {strings_intern(&paths, "/my app"), 0x500000, 7, true};
        struct printed_frame telling = either;
        telling.address = prints_offsets ? 0x2000 : 0xc00000;
        uint64_t offset;
        cr_expect_eq(mappings_find_offset(&mappings, &either, &offset), OFFSET_UNDECIDED);
        cr_expect_eq(mappings_find_offset(&mappings, &telling, &offset), OFFSET_FOUND);
        cr_expect_eq(mappings_find_offset(&mappings, &either, &offset), OFFSET_FOUND);
        cr_expect_eq(offset, prints_offsets ? 0x500000 : 0x100000);
        mappings_clear(&mappings);
        strings_free(&paths);
    }
}

Test(perf_data, inlined_templates_are_named_without_their_return_type)
{
    static const char *const names[][2] = {
        {"unsigned int norm<3>", "norm<3>"},
        {"std::pair<int, int> (anonymous namespace)::f<long, 2>",
         "(anonymous namespace)::f<long, 2>"},
        {"bool Grid::operator< <int>", "Grid::operator< <int>"},
        {"Grid<int, 2>::operator new", "Grid<int, 2>::operator new"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_expect_str_eq(cpp_name_without_return_type(names[i][0]), names[i][1]);
}
