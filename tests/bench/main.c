/* The benchmark: prentice_bench PRENTICE [ROW...], in the directory of its inputs. */
#include "bench/answers.h"
#include "bench/columns.h"
#include "bench/recordings.h"
#include "bench/rows.h"
#include "bench/shapes.h"
#include "bench/terminal.h"
#include "bench/traces.h"
#include "prentice/text.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct rival {
    const char *name;
    struct command command;
    int rounds;
};

static const struct rival cat = {"cat", {.words = {"cat"}}, QUICK_ROUNDS};
static const struct rival md5sum = {"md5sum", {.words = {"md5sum"}}, QUICK_ROUNDS};
static const struct rival annotate = {
    "callgrind_annotate",
    {.words = {"callgrind_annotate", "--threshold=100", "--auto=no"}},
    SLOW_ROUNDS};
static const struct rival python = {
    "Python's pstats",
    {.words =
         {"python3", "-c",
          "import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats('tottime').print_stats()"}},
    ROUNDS};

/* Allocated. */
static char *describe_input(const struct bench_input *input)
{
    char *pattern = input_files(input);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    double bytes = 0;
    struct stat status;
    for (size_t i = 0; i < files.gl_pathc; i++)
        bytes += stat(files.gl_pathv[i], &status) == 0 ? (double)status.st_size : 0;
    char *text = xformat("%s (ranks %u, paths %u, files %zu, %.1f MB)", input->name,
                         input->shape.ranks, input->shape.paths, files.gl_pathc, bytes / 1e6);
    globfree(&files);
    free(pattern);
    return text;
}

static bool has_right_sums(const void *input)
{
    return print_check("sums of up to 16 digits are exact", check_call_sums(input, ANSWER));
}

static bool against_rival(const char *prentice, const struct bench_row *row,
                          const struct bench_input *input)
{
    char *files = input_files(input);
    struct command commands[] = {export_of(prentice, input, "flat", ANSWER), row->rival->command};
    struct timing timings[2];
    commands[1].files = files;
    bool ran = time_in_turn(commands, timings, 2, row->rival->rounds);
    free(files);
    if (!ran)
        return false;
    bool ok = print_ratio(timings, row->rival->name, row->time_bound);
    ok &= print_figure("peak memory", timings[0].mebibytes, "MiB",
                       row->memory_bound ? row->memory_bound : floor(timings[1].mebibytes));
    return run_apart(has_right_means, input) && ok;
}

static bool growth(const char *prentice, const struct bench_row *row,
                   const struct bench_input *input)
{
    const struct bench_input *smaller = find_bench_input(row->smaller);
    struct command commands[] = {export_of(prentice, input, "flat", ANSWER),
                                 export_of(prentice, smaller, "flat", NULL)};
    struct timing timings[2];
    if (!run_apart(provide, smaller) || !time_in_turn(commands, timings, 2, ROUNDS))
        return false;
    char what[96];
    snprintf(what, sizeof what, "%.0f MiB against %.0f MiB", timings[0].mebibytes,
             timings[1].mebibytes);
    bool ok = print_ratio(timings, smaller->name, row->time_bound);
    ok &= print_figure(what, timings[0].mebibytes / timings[1].mebibytes, "x", row->memory_bound);
    return run_apart(has_right_means, input) && ok;
}

static bool under_limit(const char *prentice, const struct bench_row *row,
                        const struct bench_input *input)
{
    struct command command = export_of(prentice, input, "flat", ANSWER);
    command.address_space = (size_t)row->memory_bound << 20;
    command.threads = "4"; /* as on a login node */
    struct timing timing;
    if (!time_in_turn(&command, &timing, 1, SLOW_ROUNDS))
        return false;
    char what[96];
    snprintf(what, sizeof what, "peak memory in %.0f ms under ulimit -v", timing.seconds * 1000);
    bool ok = print_figure(what, timing.mebibytes, "MiB", row->memory_bound);
    return run_apart(has_right_means, input) && ok;
}

/* The explorer folds and abridges, but an export has a row for every call path or counter. */
static bool longest_export(const char *prentice, const struct bench_row *row,
                           const struct bench_input *input)
{
    const char *view = input->form == FORM_PERFLIB ? "counters" : "tree";
    struct command command = export_of(prentice, input, view, NULL);
    command.address_space = (size_t)row->memory_bound << 20;
    command.threads = "4";
    struct timing timing;
    char what[96];
    snprintf(what, sizeof what, "peak memory for %s as CSV, under ulimit -v", view);
    return time_in_turn(&command, &timing, 1, 1) &&
           print_figure(what, timing.mebibytes, "MiB", row->memory_bound);
}

static bool small_report(const char *prentice, const struct bench_row *row,
                         const struct bench_input *input)
{
    struct command commands[] = {{.words = {prentice, input->name}},
                                 export_of(prentice, input, "flat", ANSWER)};
    struct timing timings[2];
    return time_in_turn(commands, timings, 2, ROUNDS) && run_apart(has_right_means, input) &&
           print_figure("printed as text", timings[0].seconds * 1000, "ms", row->time_bound);
}

/* Both commands load the report and work out its flat profile; the difference is the findings. */
static bool findings(const char *prentice, const struct bench_row *row,
                     const struct bench_input *input)
{
    struct command commands[] = {export_of(prentice, input, "findings", NULL),
                                 export_of(prentice, input, "flat", NULL)};
    struct timing timings[2];
    if (!time_in_turn(commands, timings, 2, SLOW_ROUNDS))
        return false;
    timings[0].seconds = fmax(timings[0].seconds - timings[1].seconds, 0);
    return print_ratio(timings, "the load", row->time_bound);
}

static bool threads(const char *prentice, const struct bench_row *row,
                    const struct bench_input *input)
{
    static const char *const views[] = {"flat", "tree", "ranks", "findings"};
    bool ok = true;
    (void)row;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct command commands[] = {export_of(prentice, input, views[i], ANSWER),
                                     export_of(prentice, input, views[i], OTHER_ANSWER),
                                     {.words = {"cmp", ANSWER, OTHER_ANSWER}}};
        commands[0].threads = "1";
        commands[1].threads = "4";
        struct timing timings[3];
        bool same = time_in_turn(commands, timings, 3, 1);
        char what[96];
        snprintf(what, sizeof what,
                 "%s: the same bytes from one thread (%.0f ms) and four (%.0f ms)", views[i],
                 timings[0].seconds * 1000, timings[1].seconds * 1000);
        ok &= print_check(what, same);
    }
    return ok;
}

static bool sums(const char *prentice, const struct bench_row *row, const struct bench_input *input)
{
    struct command command = {.words = {prentice, "--export", "csv", "--stat", "sum", input->name},
                              .output = ANSWER};
    struct timing timing;
    (void)row;
    return time_in_turn(&command, &timing, 1, 1) && run_apart(has_right_sums, input);
}

static bool explorer(const char *prentice, const struct bench_row *row,
                     const struct bench_input *input)
{
    (void)row;
    return bench_terminal_latency(prentice, input->name);
}

static bool bytes_sent(const char *prentice, const struct bench_row *row,
                       const struct bench_input *input)
{
    (void)row;
    return bench_terminal_bytes(prentice, input->name);
}

static bool has_right_lines(const void *script)
{
    return print_check("the hot lines have the samples that perf script prints",
                       check_recorded_lines(ANSWER, script));
}

static bool recordings(const char *prentice, const struct bench_row *row,
                       const struct bench_input *input)
{
    (void)input;
    printf("%s: perf.data with source lines (ranks %d)\n", row->name, RECORDING_COUNT);
    if (!provide_recordings())
        return true;
    const struct command commands[] = {
        {.words = {prentice, "--export=csv", "--view=source", "--stat=sum", "--metric=samples",
                   RECORDINGS},
         .output = ANSWER},
        {.words = {"sh", "-c", "for file; do perf script -i \"$file\" || exit; done", "sh"},
         .files = RECORDINGS "/*",
         .output = "script.txt"}};
    struct timing timings[2];
    if (!time_in_turn(commands, timings, 2, SLOW_ROUNDS))
        return false;
    char what[96];
    snprintf(what, sizeof what, "%.1f s of CPU against %.1f s for perf script",
             timings[0].cpu_seconds, timings[1].cpu_seconds);
    bool ok =
        print_figure(what, timings[0].cpu_seconds / timings[1].cpu_seconds, "x", row->time_bound);
    return run_apart(has_right_lines, commands[1].output) && ok;
}

#define LARGE_INPUTS                                                                               \
    "large.cubex", "large-ap2", "large.perf", "large.folded", "large.callgrind", "large.pstats",   \
        "ranks-folded"

static const struct bench_row rows[] = {
    {"cube", against_rival, {"large.cubex"}, &cat, NULL, 4, 100},
    {"ap2", against_rival, {"large-ap2"}, &cat, NULL, 5, 200},
    {"perf", against_rival, {"large.perf"}, &md5sum, NULL, 0.6, 100},
    {"folded", against_rival, {"large.folded"}, &md5sum, NULL, 0.6, 100},
    {"callgrind", against_rival, {"large.callgrind"}, &annotate, NULL, 0.05, 0},
    {"pstats", against_rival, {"large.pstats"}, &python, NULL, 0.2, 0},
    {"files", against_rival, {"ranks-folded", "ranks-pstats", "ranks-tau"}, &md5sum, NULL, 3, 200},
    {"darshan", peak_memory, {"large.darshan"}, NULL, NULL, 0, 200},
    {"hybrid", passes_in_explorer, {"hybrid-6.cubex", "hybrid-64.cubex"}, NULL, NULL, 0, 0},
    {"reads", size_of_reads, {"narrow.cubex"}, NULL, NULL, 0, 0},
    {"compressed", inflations, {"compressed.cubex"}, NULL, "plain.cubex", 0, 0},
    {"spill", reads_in_explorer, {"ranks-perf"}, NULL, NULL, 0, 0},
    {"paths", level_memory, {"paths-1024"}, NULL, "paths-128", 0, 150},
    {"flame", flame_memory, {"differing-trees"}, NULL, NULL, 0, 350},
    {"printed",
     peak_memory,
     {"pat_report.txt", "pat_report.csv", "large.mpiP", "ftimings.txt", "perflib.txt"},
     NULL,
     NULL,
     0,
     150},
    {"recursion", deep_recursion, {"deep-500.cubex"}, NULL, "deep-50.cubex", 20, 200},
    {"log", peak_memory, {"labelled.log"}, NULL, NULL, 0, 50},
    {"old-logs", first_screen, {"old-logs"}, NULL, NULL, 0, 0},
    {"recordings", recordings, {NULL}, NULL, NULL, 1.5, 0},
    {"trace", bench_trace, {NULL}, NULL, NULL, 0, 0},
    /* Ten times the events may take twelve times as long, for the deeper merge in sorting. */
    {"trace-growth", bench_trace_growth, {NULL}, NULL, NULL, 12, 300},
    /* Ten times the ranks or the paths; both, where the values are a hundred times as many; and
     * ten times the bytes for the same paths. */
    {"growth", growth, {"tenth-paths.cubex", "tenth-ranks.cubex"}, NULL, "tenth.cubex", 10, 10},
    {"growth", growth, {"large.cubex"}, NULL, "tenth.cubex", 100, 10},
    {"growth", growth, {"large-ap2"}, NULL, "tenth-ranks-ap2", 10, 10},
    {"growth", growth, {"large.folded"}, NULL, "tenth.folded", 10, 1.5},
    {"limit", under_limit, {"wide.cubex", "wide-ap2"}, NULL, NULL, 0, 1024},
    /* Twelve metrics are read in place of two. */
    {"columns", ten_columns, {"counters.cubex"}, NULL, NULL, 6, 1.25},
    {"small", small_report, {"small.cubex"}, NULL, NULL, 20, 0},
    {"findings", findings, {LARGE_INPUTS}, NULL, NULL, 1, 0},
    {"threads", threads, {LARGE_INPUTS}, NULL, NULL, 0, 0},
    {"sums", sums, {"counts.cubex", "counts-ap2"}, NULL, NULL, 0, 0},
    {"explorer", explorer, {LARGE_INPUTS, "million.folded"}, NULL, NULL, 0, 0},
    {"views", every_view, {NULL}, NULL, NULL, 0, 1024},
    {"exports", longest_export, {"differing-trees", "perflib.txt"}, NULL, NULL, 0, 1024},
    {"bytes", bytes_sent, {"tenth.cubex"}, NULL, NULL, 0, 0},
};

static bool measure_row(const char *prentice, const struct bench_row *row)
{
    bool ok = true;
    if (!row->inputs[0]) {
        ok = row->measure(prentice, row, NULL);
        record_figures(row->name, "its own");
    }
    for (size_t i = 0; i < MOST_INPUTS && row->inputs[i]; i++) {
        const struct bench_input *input = find_bench_input(row->inputs[i]);
        if (!run_apart(provide, input))
            return false;
        char *described = describe_input(input);
        printf("%s: %s\n", row->name, described);
        ok &= row->measure(prentice, row, input);
        record_figures(row->name, described);
        free(described);
    }
    return ok;
}

static bool is_row(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (same_text(rows[i].name, name))
            return true;
    return false;
}

static bool is_among(const char *name, char **names)
{
    while (*names && !same_text(*names, name))
        names++;
    return *names != NULL;
}

static int usage(void)
{
    fputs("usage: tests/bench/run [--inputs DIRECTORY] [ROW...]\nrows:", stderr);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!i || !same_text(rows[i].name, rows[i - 1].name))
            fprintf(stderr, " %s", rows[i].name);
    fputc('\n', stderr);
    return 2;
}

int main(int count, char **arguments)
{
    if (count < 2)
        return usage();
    char **chosen = arguments + 2;
    for (char **name = chosen; *name; name++)
        if (!is_row(*name))
            return usage();
    remove("figures.md");
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!*chosen || is_among(rows[i].name, chosen))
            ok &= measure_row(arguments[1], &rows[i]);
    puts(ok ? "Every row is within its bounds." : "Some rows failed, or are past their bounds.");
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
