#include "bench/inputs.h"

#include "bench/columns.h"
#include "bench/printed.h"
#include "prentice/text.h"
#include "writers/ap2_writer.h"
#include "writers/cube_writer.h"
#include "writers/darshan_writer.h"
#include "writers/graph_writer.h"
#include "writers/stack_writer.h"
#include "writers/tau_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct bench_input inputs[] = {
    {"large.cubex", {.ranks = 16384, .paths = 5000, .functions = 1500}, FORM_CUBE, 0},
    {"tenth.cubex", {.ranks = 1638, .paths = 500, .functions = 150}, FORM_CUBE, 0},
    {"tenth-ranks.cubex", {.ranks = 1638, .paths = 5000, .functions = 1500}, FORM_CUBE, 0},
    {"tenth-paths.cubex", {.ranks = 16384, .paths = 500, .functions = 150}, FORM_CUBE, 0},
    {"wide.cubex", {.ranks = 131072, .paths = 500, .functions = 150}, FORM_CUBE, 0},
    {"small.cubex", {.ranks = 64, .paths = 200, .functions = 100}, FORM_CUBE, 0},
    {"counts.cubex",
     {.ranks = 4096, .paths = 500, .functions = 150, .least_calls = (uint64_t)1 << 36},
     FORM_CUBE,
     0},
    {"counters.cubex",
     {.ranks = 32768, .paths = 200, .functions = 100},
     FORM_CUBE_WITH_COUNTERS,
     0},
    {"large-ap2", {.ranks = 16384, .paths = 2000, .functions = 600}, FORM_AP2, 0},
    {"tenth-ranks-ap2", {.ranks = 1638, .paths = 2000, .functions = 600}, FORM_AP2, 0},
    {"wide-ap2", {.ranks = 131072, .paths = 500, .functions = 150}, FORM_AP2, 0},
    {"counts-ap2",
     {.ranks = 4096, .paths = 500, .functions = 150, .least_calls = (uint64_t)1 << 36},
     FORM_AP2,
     0},
    {"large.perf", {.ranks = 1, .paths = 50000, .functions = 5000}, FORM_PERF, 5},
    {"large.folded", {.ranks = 1, .paths = 50000, .functions = 5000}, FORM_FOLDED, 20},
    {"tenth.folded", {.ranks = 1, .paths = 50000, .functions = 5000}, FORM_FOLDED, 2},
    {"million.folded", {.ranks = 1, .paths = 1000000, .functions = 20000}, FORM_FOLDED, 1},
    {"large.callgrind", {.ranks = 1, .paths = 110000, .functions = 27500}, FORM_CALLGRIND, 0},
    {"large.pstats", {.ranks = 1, .paths = 180000, .functions = 45000}, FORM_PSTATS, 0},
    {"ranks-folded", {.ranks = 4096, .paths = 500, .functions = 150}, FORM_FOLDED, 1},
    {"ranks-pstats", {.ranks = 4096, .paths = 500, .functions = 150}, FORM_PSTATS, 0},
    {"ranks-tau", {.ranks = 4096, .paths = 500, .functions = 150}, FORM_TAU, 0},
    {"large.darshan", {.ranks = 16384, .functions = 16385}, FORM_DARSHAN, 0},
    {"hybrid-6.cubex",
     {.ranks = 2048, .paths = 1500, .functions = 500, .threads = 6},
     FORM_CUBE,
     0},
    {"hybrid-64.cubex",
     {.ranks = 2048, .paths = 200, .functions = 100, .threads = 64},
     FORM_CUBE,
     0},
    {"narrow.cubex", {.ranks = 256, .paths = 50000, .functions = 5000}, FORM_CUBE, 0},
    {"plain.cubex", {.ranks = 4096, .paths = 1000, .functions = 300}, FORM_CUBE, 0},
    {"compressed.cubex", {.ranks = 4096, .paths = 1000, .functions = 300}, FORM_COMPRESSED_CUBE, 0},
    {"ranks-perf", {.ranks = 1024, .paths = 200, .functions = 100, .threads = 4}, FORM_PERF, 1},
    {"paths-128",
     {.ranks = 128, .paths = 500000, .functions = 5000, .rank_stride = 32, .fan_out = 100},
     FORM_FOLDED,
     1},
    {"paths-1024",
     {.ranks = 1024, .paths = 500000, .functions = 5000, .rank_stride = 32, .fan_out = 100},
     FORM_FOLDED,
     1},
    {"differing-trees",
     {.ranks = 1024, .paths = 2000000, .functions = 5000, .rank_stride = 1024, .fan_out = 100},
     FORM_FOLDED,
     1},
    {"deep-500.cubex", {.ranks = 16, .paths = 50001, .functions = 60, .depth = 500}, FORM_CUBE, 0},
    {"deep-50.cubex", {.ranks = 16, .paths = 5001, .functions = 60, .depth = 50}, FORM_CUBE, 0},
    {"pat_report.txt", {.ranks = 16384, .functions = 200}, FORM_PAT_REPORT, 0},
    {"pat_report.csv", {.ranks = 16384, .functions = 200}, FORM_PAT_REPORT_CSV, 0},
    {"large.mpiP", {.ranks = 16384, .functions = 200}, FORM_MPIP, 0},
    {"ftimings.txt", {.ranks = 16384, .functions = 200}, FORM_FTIMINGS, 0},
    {"perflib.txt", {.ranks = 16384, .functions = 200}, FORM_PERFLIB, 0},
    {"labelled.log", {.ranks = 1024, .functions = 1}, FORM_LABELLED_LOG, 0},
    {"old-logs", {.ranks = 64, .paths = 200, .functions = 100}, FORM_CUBE_AMONG_LOGS, 0},
};

const struct bench_input *bench_input_at(size_t index)
{
    return index < COUNT_OF(inputs) ? &inputs[index] : NULL;
}

const struct bench_input *find_bench_input(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (same_text(inputs[i].name, name))
            return &inputs[i];
    abort();
}

static bool has_rank_files(const struct bench_input *input)
{
    enum form form = input->form;
    return (form == FORM_PERF || form == FORM_FOLDED || form == FORM_PSTATS) &&
           input->shape.ranks > 1;
}

static void put_stack(FILE *out, const struct synthetic_run *run, uint32_t path)
{
    if (run->paths[path].parent != NO_ID) {
        put_stack(out, run, run->paths[path].parent);
        fputc(';', out);
    }
    fputs(run->functions[run->paths[path].function].name, out);
}

/* Like write_folded(), without going through the millions of paths that the rank lacks. */
static bool write_own_stacks(const struct synthetic_run *run, uint32_t rank, uint32_t stride,
                             const char *file)
{
    FILE *out = fopen(file, "w");
    if (!out)
        return false;
    for (uint32_t path = rank % stride; path < run->path_count; path += stride) {
        put_stack(out, run, path);
        fprintf(out, " %" PRIu64 "\n", run->self_ns(run, path, rank, 0));
    }
    bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

static bool write_cube_among_logs(const struct synthetic_run *run, const char *directory)
{
    char *cube = xformat("%s/profile.cubex", directory);
    bool written = (mkdir(directory, 0777) == 0 || errno == EEXIST) && write_old_logs(directory) &&
                   write_cubex(run, cube, NULL);
    free(cube);
    return written;
}

static bool write_report(const struct bench_input *input, const struct synthetic_run *run,
                         uint32_t rank, const char *path)
{
    struct stack_options stacks = {.passes = input->passes};
    switch (input->form) {
    case FORM_CUBE:
        return write_cubex(run, path, NULL);
    case FORM_COMPRESSED_CUBE:
        return write_cubex(run, path, &(struct cube_options){.compressed = true});
    case FORM_CUBE_AMONG_LOGS:
        return write_cube_among_logs(run, path);
    case FORM_TAU:
        return write_tau(run, path, &(struct tau_options){.callpath_depth = 2});
    case FORM_CUBE_WITH_COUNTERS:
        return write_cubex_with_counters(run, path);
    case FORM_AP2:
        return write_ap2_directory(run, path);
    case FORM_PERF:
        return write_perf_script(run, rank, path, &stacks);
    case FORM_FOLDED:
        if (input->shape.rank_stride)
            return write_own_stacks(run, rank, input->shape.rank_stride, path);
        return write_folded(run, rank, path, &stacks);
    case FORM_CALLGRIND:
        return write_callgrind(run, rank, path);
    case FORM_PSTATS:
        return write_pstats(run, rank, path);
    default:
        return false;
    }
}

static bool write_rank_files(const struct bench_input *input, const struct synthetic_run *run,
                             const char *directory)
{
    bool written = mkdir(directory, 0777) == 0 || errno == EEXIST;
    for (uint32_t rank = 0; written && rank < run->ranks; rank++) {
        char *path = xformat("%s/rank.%u", directory, rank);
        written = write_report(input, run, rank, path);
        free(path);
    }
    return written;
}

static bool write_input(const struct bench_input *input, const char *path)
{
    if (input->form == FORM_DARSHAN) {
        struct synthetic_darshan log = darshan_large_job(input->shape.ranks);
        return write_darshan(&log, path);
    }
    if (is_printed_form(input->form))
        return write_printed(input, path);
    struct generated *generated = generate(input->shape);
    bool written = has_rank_files(input) ? write_rank_files(input, &generated->run, path)
                                         : write_report(input, &generated->run, 0, path);
    generated_free(generated);
    return written;
}

bool provide_input(const struct bench_input *input)
{
    if (access(input->name, F_OK) == 0)
        return true;
    char *unfinished = xformat("%s.unfinished", input->name);
    bool written = write_input(input, unfinished);
    written = written && rename(unfinished, input->name) == 0;
    if (!written)
        perror(input->name);
    free(unfinished);
    sync(); /* or the write-back would run during the timing */
    return written;
}

char *input_files(const struct bench_input *input)
{
    bool is_directory =
        has_rank_files(input) || input->form == FORM_TAU || input->form == FORM_CUBE_AMONG_LOGS;
    const char *within = is_directory ? "/*" : "";
    return xformat("%s%s", input->name, input->form == FORM_AP2 ? "/ap2-files/*" : within);
}
