#include "bench/shapes.h"

#include "prentice/view.h"
#include "support/pty.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Waiting for the explorer gives up after a time that suits small reports, so it is tried again. */
enum { MOST_WAITS = 8, ANSWER_MILLISECONDS = 500 };

static bool run_once(struct command command, struct timing *timing)
{
    return time_in_turn(&command, timing, 1, 1);
}

/* Measures the export of the flat profile, and checks it. */
static bool run_flat(const char *prentice, const struct bench_input *input, struct timing *timing)
{
    return run_once(export_of(prentice, input, "flat", ANSWER), timing) &&
           run_apart(has_right_means, input);
}

static bool has_right_flat(const char *prentice, const struct bench_input *input)
{
    return run_flat(prentice, input, &(struct timing){0});
}

static double size_of_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : UNKNOWN;
}

static bool print_memory(const char *of, const struct timing *timing, double bound)
{
    char what[96];
    snprintf(what, sizeof what, "peak memory%s, in %.2f s of CPU", of, timing->cpu_seconds);
    return print_figure(what, timing->mebibytes, "MiB", bound);
}

bool peak_memory(const char *prentice, const struct bench_row *row, const struct bench_input *input)
{
    struct timing timing;
    return run_flat(prentice, input, &timing) && print_memory("", &timing, row->memory_bound);
}

bool level_memory(const char *prentice, const struct bench_row *row,
                  const struct bench_input *input)
{
    const struct bench_input *smaller = find_bench_input(row->smaller);
    struct timing few, many;
    if (!run_apart(provide, smaller) || !run_flat(prentice, smaller, &few) ||
        !run_flat(prentice, input, &many))
        return false;
    bool ok = print_memory("", &many, row->memory_bound);
    return print_memory(" with an eighth of the ranks", &few, row->memory_bound) && ok;
}

bool size_of_reads(const char *prentice, const struct bench_row *row,
                   const struct bench_input *input)
{
    (void)row;
    struct timing timing;
    if (!run_flat(prentice, input, &timing))
        return false;
    bool ok =
        print_least("the average read", timing.io.bytes_read / timing.io.reads / 1024, "KiB", 256);
    return print_figure("bytes read", timing.io.bytes_read / size_of_file(input->name), "x file",
                        1.5) &&
           ok;
}

/* Whenever a row is inflated it is written to a temporary file, and the overview writes little
 * else. So the bytes written count the inflations; if there are none, the count is void. */
bool inflations(const char *prentice, const struct bench_row *row, const struct bench_input *input)
{
    const struct bench_input *plain = find_bench_input(row->smaller);
    struct timing timing;
    if (!run_apart(provide, plain) ||
        !run_once(export_of(prentice, input, "overview", NULL), &timing))
        return false;
    double each = timing.io.bytes_written / size_of_file(plain->name);
    char what[96];
    snprintf(what, sizeof what, "inflations of each row for the overview, in %.2f s",
             timing.cpu_seconds);
    return print_figure(what, each, "x", 2) &&
           print_check("the rows are kept once inflated", each > 0.9) &&
           has_right_flat(prentice, input);
}

static bool wait_until_idle(struct pty *pty)
{
    for (int wait = 0; wait < MOST_WAITS; wait++)
        if (pty_wait_until_idle(pty))
            return true;
    return false;
}

/* Opens the flat view under `ulimit -v` of 1 GiB, with as many threads as any machine would use. */
static bool start_explorer(struct pty *pty, const char *prentice, const struct bench_input *input,
                           const char *option)
{
    const char *const arguments[] = {"sh",        "-c",     "ulimit -v 1048576 && exec \"$@\"",
                                     "sh",        prentice, "--view=flat",
                                     input->name, option,   NULL};
    const char *const environment[] = {"PRENTICE_THREADS=4", NULL};
    return pty_start(
        pty, (struct pty_launch){
                 .arguments = arguments, .environment = environment, .width = 120, .height = 40});
}

static bool open_explorer(struct pty *pty, const char *prentice, const struct bench_input *input,
                          const char *option)
{
    return start_explorer(pty, prentice, input, option) && pty_wait_for(pty, "prentice") &&
           wait_until_idle(pty) && pty_has(pty, "Flat]");
}

/* Keys that change nothing on the screen get no answer. */
static bool press(struct pty *pty, const char *keys)
{
    return pty_send(pty, keys) && (!pty_read(pty, ANSWER_MILLISECONDS) || wait_until_idle(pty));
}

static bool close_explorer(struct pty *pty, bool ok)
{
    ok = ok && pty_send(pty, "q") && pty_wait_for_exit(pty) == 0;
    if (!ok)
        printf("the explorer did not answer as expected%s\n",
               pty_has(pty, "out of memory") ? ": it ran out of memory" : "");
    pty_close(pty);
    return ok;
}

static double peak_mebibytes(const struct pty *pty)
{
    return (double)pty_status_number(pty, "VmHWM") / 1024;
}

bool passes_in_explorer(const char *prentice, const struct bench_row *row,
                        const struct bench_input *input)
{
    (void)row;
    struct pty pty;
    bool ok = open_explorer(&pty, prentice, input, NULL);
    struct io_counts start = io_counts_of(pty.pid);
    ok = ok && press(&pty, "r0-63\r") && pty_has(&pty, "0-63");
    struct io_counts selecting = io_counts_since(pty.pid, start), before = io_counts_of(pty.pid);
    ok = ok && press(&pty, "\177") && pty_has(&pty, "all");
    struct io_counts back = io_counts_since(pty.pid, before);
    ok = ok && press(&pty, "3") && press(&pty, "4") && press(&pty, "2");
    before = io_counts_of(pty.pid);
    ok = ok && press(&pty, "3") && press(&pty, "4") && press(&pty, "2");
    struct io_counts returning = io_counts_since(pty.pid, before);
    if (!close_explorer(&pty, ok))
        return false;
    /* The keys themselves are read too. */
    enum { FEW_BYTES = 100 };
    double size = size_of_file(input->name);
    ok = print_figure("read at the start", start.bytes_read / size, "x file", 3);
    ok &= print_figure("to select 64 ranks", selecting.bytes_read / size, "x file", 1);
    ok &= print_figure("to go back", back.bytes_read, "bytes", FEW_BYTES);
    ok &= print_figure("to return to three views", returning.bytes_read, "bytes", FEW_BYTES);
    return has_right_flat(prentice, input) && ok;
}

bool reads_in_explorer(const char *prentice, const struct bench_row *row,
                       const struct bench_input *input)
{
    (void)row;
    struct pty pty;
    bool ok = open_explorer(&pty, prentice, input, NULL);
    double reads = io_counts_of(pty.pid).reads;
    return close_explorer(&pty, ok) && print_figure("reads at the start", reads, "calls", 30000) &&
           has_right_flat(prentice, input);
}

bool first_screen(const char *prentice, const struct bench_row *row,
                  const struct bench_input *input)
{
    (void)row;
    struct pty pty;
    bool ok = start_explorer(&pty, prentice, input, NULL) && pty_wait_for(&pty, "Flat]");
    double bytes = io_counts_of(pty.pid).bytes_read;
    return close_explorer(&pty, ok) &&
           print_figure("read until the Cube is on screen", bytes / 1e6, "MB", 70) &&
           has_right_flat(prentice, input);
}

static bool press_key_of(struct pty *pty, enum view view)
{
    const char *keys = view_descriptor(view)->keys;
    return !keys || press(pty, (char[]){keys[0], '\0'});
}

bool flame_memory(const char *prentice, const struct bench_row *row,
                  const struct bench_input *input)
{
    struct pty pty;
    struct timing timing;
    bool ok = open_explorer(&pty, prentice, input, NULL) && press_key_of(&pty, VIEW_FLAME) &&
              pty_has(&pty, "coloured by");
    double on_screen = peak_mebibytes(&pty);
    if (!close_explorer(&pty, ok) ||
        !run_once((struct command){.words = {prentice, "--view=flame", input->name}}, &timing))
        return false;
    ok = print_figure("peak memory on screen", on_screen, "MiB", row->memory_bound);
    ok &= print_memory(" as text", &timing, row->memory_bound);
    return has_right_flat(prentice, input) && ok;
}

static bool grows_in_step(const char *prentice, const struct bench_row *row,
                          const struct bench_input *input, const char *view, const char *function)
{
    struct command commands[] = {
        {.words = {prentice, "--stat=max", "--view", view, input->name, function}},
        {.words = {prentice, "--stat=max", "--view", view, row->smaller, function}}};
    struct timing timings[2];
    if (!time_in_turn(commands, timings, 2, SLOW_ROUNDS))
        return false;
    char what[96];
    snprintf(what, sizeof what, "CPU for %s --stat max, at 10 x the depth", view);
    return print_figure(what, timings[0].cpu_seconds / timings[1].cpu_seconds, "x",
                        row->time_bound);
}

bool deep_recursion(const char *prentice, const struct bench_row *row,
                    const struct bench_input *input)
{
    static const char leaf[] = "--function=MPI_Allreduce";
    struct pty pty;
    struct timing timing;
    bool ok = open_explorer(&pty, prentice, input, leaf) && press_key_of(&pty, VIEW_CALLERS) &&
              press(&pty, "*") && pty_has(&pty, "too many");
    double on_screen = peak_mebibytes(&pty);
    if (!close_explorer(&pty, ok) || !run_apart(provide, find_bench_input(row->smaller)) ||
        !run_once((struct command){.words = {prentice, "--view=callers", leaf, input->name}},
                  &timing))
        return false;
    ok = print_figure("peak memory for all callers on screen", on_screen, "MiB", row->memory_bound);
    ok &= print_memory(" as text", &timing, row->memory_bound);
    ok &= grows_in_step(prentice, row, input, "callers", leaf);
    ok &= grows_in_step(prentice, row, input, "callees", "--function=main");
    ok &= grows_in_step(prentice, row, input, "flat", NULL);
    return has_right_flat(prentice, input) && ok;
}

/* One session for each input, since loading it anew for each view would take many minutes. */
bool every_view(const char *prentice, const struct bench_row *row, const struct bench_input *input)
{
    printf("%s: each input in the explorer, under ulimit -v\n", row->name);
    bool all_ok = true;
    double most = 0;
    for (size_t i = 0; (input = bench_input_at(i)); i++) {
        if (!run_apart(provide, input))
            return false;
        struct pty pty;
        bool ok = open_explorer(&pty, prentice, input, NULL);
        /* A key to a view that the report lacks is answered with a message. Those that compare
         * would ask for a second run. */
        for (enum view view = 0; ok && view < VIEW_COUNT; view++)
            ok = view == VIEW_DIFF || view == VIEW_SCALING || press_key_of(&pty, view);
        most = fmax(most, peak_mebibytes(&pty));
        all_ok &= print_check(input->name, close_explorer(&pty, ok));
    }
    return print_figure("peak memory after all views, on the largest input", most, "MiB",
                        row->memory_bound) &&
           all_ok;
}
