#include "bench/traces.h"

#include <stdio.h>

#ifndef PRENTICE_HAVE_OTF2

bool bench_trace(const char *prentice, const struct bench_row *row, const struct bench_input *input)
{
    (void)prentice, (void)input;
    printf("%s: skipped, as this build has no libotf2\n", row->name);
    return true;
}

bool bench_trace_growth(const char *prentice, const struct bench_row *row,
                        const struct bench_input *input)
{
    return bench_trace(prentice, row, input);
}

#else

#include "prentice/number.h"
#include "prentice/text.h"
#include "writers/ring_trace.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RANKS = 256, STEPS = 20000000 / RANKS / RING_EVENTS_PER_STEP, TRACE_ROUNDS = 2 };

struct trace_input {
    const char *directory, *anchor;
    struct ring ring;
};

static const struct trace_input large = {
    "trace", "trace/traces.otf2", {RANKS, STEPS, 77, 900, 600}};
static const struct trace_input tenfold = {
    "tenfold-trace", "tenfold-trace/traces.otf2", {RANKS, 10 * STEPS, 77, 9000, 6000}};
static const struct trace_input wide = {
    "wide-trace", "wide-trace/traces.otf2", {4096, 20, 77, 5, 5}};

static const struct task {
    const char *name, *option;
    double time_bound, memory_bound; /* times otf2-print's; MiB */
} tasks[] = {
    {"flat profile", "--view=flat", 1, 100},
    {"time line", "--view=timeline", 1.5, 150},
    {"wait states", "--columns=late_sender,wait_collective", 2, 200}, /* last, for its answer */
};

static bool write_if_absent(const void *context)
{
    const struct trace_input *input = context;
    if (access(input->anchor, F_OK) != 0)
        write_ring_trace(&input->ring, input->directory);
    return true;
}

static bool provide_trace(const struct bench_row *row, const struct trace_input *input)
{
    printf("%s: %s (ranks %u, events %.1f million)\n", row->name, input->directory,
           input->ring.ranks,
           (double)input->ring.ranks * input->ring.steps * RING_EVENTS_PER_STEP / 1e6);
    return run_apart(write_if_absent, input);
}

static struct command command_for(const char *prentice, const struct task *task,
                                  const struct trace_input *input)
{
    return (struct command){
        .words = {prentice, "--export=csv", "--stat=sum", task->option, input->anchor},
        .output = ANSWER};
}

/* Whether the function's row in the answer has the figure in one of its columns. */
static bool answer_holds(const char *function, double figure)
{
    FILE *answer = fopen(ANSWER, "r");
    bool found = false;
    for (char line[1024]; answer && fgets(line, sizeof line, answer);)
        for (const char *comma = starts_with(line, function) ? strchr(line, ',') : NULL; comma;
             comma = strchr(comma + 1, ','))
            found |= fabs(strtod(comma + 1, NULL) - figure) <= 1e-9 * figure;
    if (answer)
        fclose(answer);
    return found;
}

static bool has_right_waits(const struct trace_input *input)
{
    struct ring_sums sums = ring_sums(&input->ring);
    return print_check("time, late senders and waits in collectives are the generator's",
                       answer_holds("relax,", sums.relax) &&
                           answer_holds("MPI_Waitall,", sums.late_sender) &&
                           answer_holds("MPI_Allreduce,", sums.wait_collective));
}

static bool print_cpu_ratio(const struct task *task, struct timing timing, struct timing other,
                            const char *against, double bound)
{
    char what[96];
    snprintf(what, sizeof what, "%s: %.2f s against %.2f s for %s", task->name, timing.cpu_seconds,
             other.cpu_seconds, against);
    return print_figure(what, timing.cpu_seconds / other.cpu_seconds, "x", bound);
}

static bool opens_with_few_files(const char *prentice, const struct bench_row *row)
{
    struct command command = {
        .words = {"sh", "-c", "ulimit -n 256 && exec \"$0\" \"$@\"", prentice, "--export=csv",
                  "--stat=sum", "--time=0:", tasks[COUNT_OF(tasks) - 1].option, wide.anchor},
        .output = ANSWER};
    struct timing timing;
    return provide_trace(row, &wide) && time_in_turn(&command, &timing, 1, 1) &&
           print_figure("peak memory, with at most 256 open files", timing.mebibytes, "MiB", 200) &&
           has_right_waits(&wide);
}

bool bench_trace(const char *prentice, const struct bench_row *row, const struct bench_input *input)
{
    (void)input;
    struct command commands[1 + COUNT_OF(tasks)] = {
        {.words = {"otf2-print", "--silent", large.anchor}}};
    struct timing timings[COUNT_OF(commands)];
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        commands[1 + i] = command_for(prentice, &tasks[i], &large);
    if (!provide_trace(row, &large) ||
        !time_in_turn(commands, timings, COUNT_OF(commands), TRACE_ROUNDS))
        return false;
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        ok &= print_cpu_ratio(&tasks[i], timings[1 + i], timings[0], "otf2-print",
                              tasks[i].time_bound);
        ok &= print_figure("peak memory", timings[1 + i].mebibytes, "MiB", tasks[i].memory_bound);
    }
    ok &= has_right_waits(&large);
    return opens_with_few_files(prentice, row) && ok;
}

bool bench_trace_growth(const char *prentice, const struct bench_row *row,
                        const struct bench_input *input)
{
    (void)input;
    if (!run_apart(write_if_absent, &large) || !provide_trace(row, &tenfold))
        return false;
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        const struct command commands[] = {command_for(prentice, &tasks[i], &large),
                                           command_for(prentice, &tasks[i], &tenfold)};
        struct timing timings[2];
        if (!time_in_turn(commands, timings, 2, 1))
            return false;
        ok &= print_cpu_ratio(&tasks[i], timings[1], timings[0], "a tenth", row->time_bound);
        ok &= print_figure("peak memory", timings[1].mebibytes, "MiB", row->memory_bound);
    }
    return has_right_waits(&tenfold) && ok;
}

#endif
