#include "stack_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_PROCESS_ID = 4000, CODE_START = 0x401000, FUNCTION_SIZE = 0x100, CALL_OFFSET = 0x4c };

struct stack_file {
    const struct synthetic_run *run;
    uint32_t rank;
    struct stack_options options;
    FILE *out;
    VEC(uint32_t) chain; /* the paths from the sampled one outwards */
    uint64_t clock_ns;
};

static const struct synthetic_function *function_at(const struct stack_file *file, size_t level)
{
    return &file->run->functions[file->run->paths[file->chain.items[level]].function];
}

/* A caller's frame is put at the start of its function, as the run does not say where calls are. */
static int32_t line_at(const struct stack_file *file, size_t level)
{
    const struct synthetic_function *function = function_at(file, level);
    if (!file->options.with_lines || !function->file)
        return 0;
    return level ? function->line : file->run->paths[file->chain.items[0]].line;
}

static void put_folded_line(struct stack_file *file, uint32_t thread, uint64_t ns)
{
    (void)thread;
    for (size_t level = file->chain.count; level-- > 0;) {
        fputs(function_at(file, level)->name, file->out);
        if (file->options.with_lines && function_at(file, level)->file)
            fprintf(file->out, " (%s:%d)", function_at(file, level)->file, line_at(file, level));
        fputc(level ? ';' : ' ', file->out);
    }
    fprintf(file->out, "%" PRIu64 "\n", ns);
}

static void put_perf_sample(struct stack_file *file, uint32_t thread, uint64_t ns)
{
    const struct synthetic_run *run = file->run;
    uint32_t process = FIRST_PROCESS_ID + file->rank % run->ranks_per_host * run->threads;
    file->clock_ns += ns;
    fprintf(file->out, "%.15s %u/%u %5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " cpu-clock: \n",
            run->program, process, process + thread, file->clock_ns / 1000000000,
            file->clock_ns / 1000 % 1000000, ns);
    for (size_t level = 0; level < file->chain.count; level++) {
        const struct synthetic_function *function = function_at(file, level);
        unsigned offset = level ? CALL_OFFSET : 0x10;
        uint64_t address = CODE_START + (uint64_t)(function - run->functions) * FUNCTION_SIZE;
        fprintf(file->out, "\t%16" PRIx64 " %s+0x%x (/opt/synthetic/%s)\n", address + offset,
                function->name, offset, function->is_mpi ? "libmpi.so.40" : run->program);
        if (line_at(file, level))
            fprintf(file->out, "  %s:%d\n", function->file, line_at(file, level));
    }
    fputc('\n', file->out);
}

static void put_pass(struct stack_file *file, uint32_t pass,
                     void (*put)(struct stack_file *, uint32_t, uint64_t))
{
    const struct synthetic_run *run = file->run;
    uint32_t passes = file->options.passes;
    for (uint32_t path = 0; path < run->path_count; path++) {
        file->chain.count = 0;
        for (uint32_t at = path; at != NO_ID; at = run->paths[at].parent)
            vec_push(&file->chain, at);
        for (uint32_t thread = 0; thread < run->threads; thread++) {
            uint64_t ns = run->self_ns(run, path, file->rank, thread);
            uint64_t share = ns / passes + (pass < ns % passes);
            if (share)
                put(file, thread, share);
        }
    }
}

static bool open_stacks(struct stack_file *file, const char *path,
                        const struct stack_options *options)
{
    if (options)
        file->options = *options;
    if (!file->options.passes)
        file->options.passes = 1;
    file->out = fopen(path, "w");
    return file->out != NULL;
}

static bool put_stacks(struct stack_file *file,
                       void (*put)(struct stack_file *, uint32_t, uint64_t))
{
    for (uint32_t pass = 0; pass < file->options.passes; pass++)
        put_pass(file, pass, put);
    free(file->chain.items);
    bool written = !ferror(file->out);
    return fclose(file->out) == 0 && written;
}

bool write_folded(const struct synthetic_run *run, uint32_t rank, const char *path,
                  const struct stack_options *options)
{
    struct stack_file file = {.run = run, .rank = rank};
    return open_stacks(&file, path, options) && put_stacks(&file, put_folded_line);
}

bool write_perf_script(const struct synthetic_run *run, uint32_t rank, const char *path,
                       const struct stack_options *options)
{
    struct stack_file file = {.run = run, .rank = rank};
    if (!open_stacks(&file, path, options))
        return false;
    fprintf(file.out,
            "# ========\n# hostname : " SYNTHETIC_HOST_FORMAT "\n# cmdline : %s (synthetic)\n"
            "# ========\n#\n",
            rank / run->ranks_per_host, run->program);
    return put_stacks(&file, put_perf_sample);
}
