#include "tau_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct timer_figures {
    uint64_t calls, self_ns, total_ns;
};

struct tau_file {
    const struct synthetic_run *run;
    const struct tau_options *options;
    uint32_t rank, thread;
    struct timer_figures *paths, *functions;
    FILE *out;
};

static bool is_within_same_function(const struct synthetic_run *run, uint32_t path)
{
    for (uint32_t at = run->paths[path].parent; at != NO_ID; at = run->paths[at].parent)
        if (run->paths[at].function == run->paths[path].function)
            return true;
    return false;
}

/* Returns the number of timer lines. */
static size_t add_up(struct tau_file *file)
{
    const struct synthetic_run *run = file->run;
    memset(file->paths, 0, run->path_count * sizeof *file->paths);
    memset(file->functions, 0, run->function_count * sizeof *file->functions);
    size_t lines = 0;
    for (uint32_t i = (uint32_t)run->path_count; i-- > 0;) {
        struct timer_figures *path = &file->paths[i];
        struct timer_figures *function = &file->functions[run->paths[i].function];
        uint64_t calls = run->calls(run, i, file->rank, file->thread);
        path->calls = calls ? calls : 1;
        path->self_ns = run->self_ns(run, i, file->rank, file->thread);
        path->total_ns += path->self_ns;
        if (run->paths[i].parent != NO_ID) {
            file->paths[run->paths[i].parent].total_ns += path->total_ns;
            lines += file->options->callpath_depth > 1;
        }
        lines += !function->calls;
        function->calls += path->calls;
        function->self_ns += path->self_ns;
        if (!is_within_same_function(run, i))
            function->total_ns += path->total_ns;
    }
    return lines;
}

static void put_name(const struct tau_file *file, uint32_t id)
{
    const struct synthetic_function *function = &file->run->functions[id];
    if (function->file)
        fprintf(file->out, "%s [{%s} {%d,0}]", function->name, function->file, function->line);
    else
        fprintf(file->out, "%s()  ", function->name);
}

/* The innermost `depth` frames. */
static void put_path(const struct tau_file *file, uint32_t path, uint32_t depth)
{
    VEC(uint32_t) functions = {0};
    for (; path != NO_ID && functions.count < depth; path = file->run->paths[path].parent)
        vec_push(&functions, file->run->paths[path].function);
    while (functions.count) {
        put_name(file, functions.items[--functions.count]);
        fputs(functions.count ? " => " : "", file->out);
    }
    free(functions.items);
}

static void put_figures(const struct tau_file *file, struct timer_figures figures,
                        const char *first_group, uint32_t function)
{
    fprintf(file->out, "\" %" PRIu64 " 0 %.16G %.16G 0 GROUP=\"%s%s\" \n", figures.calls,
            (double)figures.self_ns / 1e3, (double)figures.total_ns / 1e3, first_group,
            file->run->functions[function].is_mpi ? "MPI" : "TAU_DEFAULT");
}

#define ATTRIBUTE(name, value)                                                                     \
    "<attribute><name>" name "</name><value>" value "</value></attribute>"

/* As TAU does, leaves out what equals rank 0's. */
static void put_metadata(const struct tau_file *file, const char *metric)
{
    unsigned host = file->rank / file->run->ranks_per_host;
    fprintf(file->out, "<metadata>" ATTRIBUTE("Metric Name", "%s"), metric);
    if (file->thread == 0) {
        fprintf(file->out, ATTRIBUTE("Starting Timestamp", "%" PRIu64),
                file->options->started * 1000000 + file->rank);
        if (file->rank == 0 || host > 0)
            fprintf(file->out, ATTRIBUTE("Hostname", SYNTHETIC_HOST_FORMAT), host);
        if (file->rank == 0)
            fprintf(file->out, ATTRIBUTE("Executable", "/opt/synthetic/%s"), file->run->program);
    }
    fputs("</metadata>\n", file->out);
}

static bool write_thread(struct tau_file *file, const char *directory)
{
    const struct synthetic_run *run = file->run;
    const char *metric = file->options->metric ? file->options->metric : "TIME";
    char *path = xformat("%s/profile.%u.0.%u", directory, file->rank, file->thread);
    file->out = fopen(path, "w");
    free(path);
    if (!file->out)
        return false;
    fprintf(file->out, "%zu templated_functions_MULTI_%s\n", add_up(file), metric);
    fputs("# Name Calls Subrs Excl Incl ProfileCalls # ", file->out);
    put_metadata(file, metric);
    for (uint32_t i = 0; i < run->function_count; i++) {
        if (!file->functions[i].calls)
            continue;
        fputc('"', file->out);
        put_name(file, i);
        put_figures(file, file->functions[i], "", i);
    }
    for (uint32_t i = 0; file->options->callpath_depth > 1 && i < run->path_count; i++) {
        if (run->paths[i].parent == NO_ID)
            continue;
        fputc('"', file->out);
        put_path(file, i, file->options->callpath_depth);
        put_figures(file, file->paths[i], "TAU_CALLPATH|", run->paths[i].function);
    }
    fputs("0 aggregates\n", file->out);
    bool failed = ferror(file->out);
    return fclose(file->out) == 0 && !failed;
}

bool write_tau(const struct synthetic_run *run, const char *directory,
               const struct tau_options *options)
{
    struct tau_file file = {.run = run,
                            .options = options,
                            .paths = xcalloc(run->path_count, sizeof *file.paths),
                            .functions = xcalloc(run->function_count, sizeof *file.functions)};
    mkdir(directory, 0777);
    bool written = true;
    for (file.rank = 0; written && file.rank < run->ranks; file.rank++)
        for (file.thread = 0; written && file.thread < run->threads; file.thread++)
            written = write_thread(&file, directory);
    free(file.paths);
    free(file.functions);
    return written;
}
