#include "bench/inputs.h"

#include "prentice/text.h"
#include "writers/ap2_writer.h"
#include "writers/cube_writer.h"
#include "writers/graph_writer.h"
#include "writers/stack_writer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct bench_input inputs[] = {
    {"large.cubex", {16384, 5000, 1500, 0}, FORM_CUBE, 0},
    {"tenth.cubex", {1638, 500, 150, 0}, FORM_CUBE, 0},
    {"tenth-ranks.cubex", {1638, 5000, 1500, 0}, FORM_CUBE, 0},
    {"tenth-paths.cubex", {16384, 500, 150, 0}, FORM_CUBE, 0},
    {"wide.cubex", {131072, 500, 150, 0}, FORM_CUBE, 0},
    {"small.cubex", {64, 200, 100, 0}, FORM_CUBE, 0},
    {"counts.cubex", {4096, 500, 150, (uint64_t)1 << 36}, FORM_CUBE, 0},
    {"large-ap2", {16384, 2000, 600, 0}, FORM_AP2, 0},
    {"tenth-ranks-ap2", {1638, 2000, 600, 0}, FORM_AP2, 0},
    {"wide-ap2", {131072, 500, 150, 0}, FORM_AP2, 0},
    {"counts-ap2", {4096, 500, 150, (uint64_t)1 << 36}, FORM_AP2, 0},
    {"large.perf", {1, 50000, 5000, 0}, FORM_PERF, 5},
    {"large.folded", {1, 50000, 5000, 0}, FORM_FOLDED, 20},
    {"tenth.folded", {1, 50000, 5000, 0}, FORM_FOLDED, 2},
    {"million.folded", {1, 1000000, 20000, 0}, FORM_FOLDED, 1},
    {"large.callgrind", {1, 110000, 27500, 0}, FORM_CALLGRIND, 0},
    {"large.pstats", {1, 180000, 45000, 0}, FORM_PSTATS, 0},
    {"ranks-folded", {4096, 500, 150, 0}, FORM_FOLDED, 1},
    {"ranks-pstats", {4096, 500, 150, 0}, FORM_PSTATS, 0},
};

const struct bench_input *find_bench_input(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (same_text(inputs[i].name, name))
            return &inputs[i];
    abort();
}

static bool has_rank_files(const struct bench_input *input)
{
    return input->form != FORM_CUBE && input->form != FORM_AP2 && input->shape.ranks > 1;
}

static bool write_report(const struct bench_input *input, const struct synthetic_run *run,
                         uint32_t rank, const char *path)
{
    struct stack_options stacks = {.passes = input->passes};
    switch (input->form) {
    case FORM_CUBE:
        return write_cubex(run, path, NULL);
    case FORM_AP2:
        return write_ap2_directory(run, path);
    case FORM_PERF:
        return write_perf_script(run, rank, path, &stacks);
    case FORM_FOLDED:
        return write_folded(run, rank, path, &stacks);
    case FORM_CALLGRIND:
        return write_callgrind(run, rank, path);
    case FORM_PSTATS:
        return write_pstats(run, rank, path);
    }
    return false;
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

bool provide_input(const struct bench_input *input)
{
    if (access(input->name, F_OK) == 0)
        return true;
    struct generated *generated = generate(input->shape);
    char *unfinished = xformat("%s.unfinished", input->name);
    bool written = has_rank_files(input) ? write_rank_files(input, &generated->run, unfinished)
                                         : write_report(input, &generated->run, 0, unfinished);
    written = written && rename(unfinished, input->name) == 0;
    if (!written)
        perror(input->name);
    free(unfinished);
    generated_free(generated);
    sync(); /* or the write-back would run during the timing */
    return written;
}

char *input_files(const struct bench_input *input)
{
    const char *within = has_rank_files(input) ? "/*" : "";
    return xformat("%s%s", input->name, input->form == FORM_AP2 ? "/ap2-files/*" : within);
}
