#include "headings.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <string.h>

static const struct nsys_report reports[] = {
    {"cuda_gpu_kern_sum", "gpukernsum", "CUDA Kernel Statistics", NSYS_KERNEL, NSYS_TIMES},
    {"cuda_api_sum", "cudaapisum", "CUDA API Statistics", NSYS_CUDA_API, NSYS_TIMES},
    {"cuda_gpu_mem_time_sum", "gpumemtimesum", "CUDA Memory Operation", NSYS_MEMORY, NSYS_TIMES},
    {"cuda_gpu_mem_size_sum", "gpumemsizesum", NULL, NSYS_MEMORY, NSYS_SIZES},
    {"osrt_sum", "osrtsum", "Operating System Runtime API", NSYS_OS_RUNTIME, NSYS_TIMES},
    {"nvtx_sum", "nvtxsum", "NVTX Range Statistics", NSYS_RANGE, NSYS_TIMES},
    {"nvtx_pushpop_sum", "nvtxppsum", "NVTX Push-Pop Range", NSYS_RANGE, NSYS_TIMES_AGAIN},
    {"nvtx_startend_sum", "nvtxsesum", "NVTX Start-End Range", NSYS_FREE_RANGE, NSYS_TIMES_AGAIN},
    {"mpi_event_sum", "mpieventsum", NULL, NSYS_MPI, NSYS_TIMES},
    {"openmp_sum", "openmpevtsum", "OpenMP Statistics", NSYS_OPENMP, NSYS_TIMES},
    {"openacc_sum", "openaccsum", NULL, NSYS_OPENACC, NSYS_TIMES},
    {"syscall_sum", "syscallsum", NULL, NSYS_SYSCALL, NSYS_TIMES},
    {"cuda_gpu_kern_gb_sum", "gpukerngbsum", NULL, NSYS_KERNEL, NSYS_TIMES_AGAIN},
    {"cuda_api_gpu_sum", "apigpusum", NULL, NSYS_KERNEL, NSYS_TIMES_AGAIN},
    {"cuda_gpu_sum", "gpusum", NULL, NSYS_KERNEL, NSYS_TIMES_AGAIN},
};

const struct nsys_report *nsys_report_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (same_text(name, reports[i].name) || same_text(name, reports[i].old_name) ||
            (reports[i].title && starts_with(name, reports[i].title)))
            return &reports[i];
    return NULL;
}

static const char *keep(struct nsys_heading *heading, const char *text, size_t length)
{
    uint32_t id = strings_id(heading->pool, text, length);
    return heading->pool->all.items[id].text;
}

static const char *keep_stem(struct nsys_heading *heading, const char *start, const char *end)
{
    const char *name = base_name(keep(heading, start, (size_t)(end - start)));
    const char *dot = strrchr(name, '.');
    return keep(heading, name, dot ? (size_t)(dot - name) : strlen(name));
}

void nsys_heading_from_path(struct nsys_heading *heading, const char *path)
{
    const char *end = ends_with(path, ".gz") ? strrchr(path, '.') : path + strlen(path);
    const char *stem = keep_stem(heading, path, end);
    for (const char *at = strchr(stem, '_'); at; at = strchr(at + 1, '_'))
        if (nsys_report_named(at + 1)) {
            heading->source = keep(heading, stem, (size_t)(at - stem));
            heading->report = at + 1;
            return;
        }
}

/* "Processing [X.sqlite] with [/path/REPORT.py]..." */
static bool take_processing(struct nsys_heading *heading, const char *line)
{
    const char *start = after_prefix(line, "Processing [");
    const char *end = start ? strstr(start, "] with [") : NULL;
    if (!end)
        return false;
    heading->source = keep_stem(heading, start, end);
    start = end + strlen("] with [");
    heading->report = keep_stem(heading, start, start + strcspn(start, "]"));
    return true;
}

/* Up to 2022.1: "Running [/path/reports/REPORT.py X.sqlite]..."; in 2020, "Exporting [..." */
static bool take_running(struct nsys_heading *heading, const char *line)
{
    bool runs = starts_with(line, "Running [") || starts_with(line, "Exporting [");
    const char *script = runs ? strstr(line, "reports") : NULL;
    const char *gap = script ? strchr(script, ' ') : NULL;
    const char *end = gap ? strstr(gap, ".sqlite") : NULL;
    if (!end)
        return false;
    heading->report = keep_stem(heading, script, gap);
    heading->source = keep_stem(heading, gap + 1, end + strlen(".sqlite"));
    return true;
}

/* "[6/8] Executing 'REPORT' stats report" */
static bool take_step(struct nsys_heading *heading, const char *line)
{
    if (!ends_with(line, "' stats report"))
        return false;
    const char *name = strchr(line, '\'') + 1;
    heading->report = keep(heading, name, strcspn(name, "':"));
    uint64_t step, steps;
    const char *slash = *line == '[' ? scan_unsigned(line + 1, &step) : NULL;
    if (slash && *slash == '/' && scan_unsigned(slash + 1, &steps) && step > heading->step) {
        heading->step = step;
        heading->steps = steps;
    }
    return true;
}

/* "** CUDA GPU Kernel Summary (REPORT):", or up to 2022 "CUDA Kernel Statistics:" */
static bool take_title(struct nsys_heading *heading, const char *line)
{
    const char *open =
        starts_with(line, "** ") && ends_with(line, "):") ? strrchr(line, '(') : NULL;
    if (open)
        heading->report = keep(heading, open + 1, strcspn(open + 1, "):"));
    else if (strstr(line, " Statistics") && nsys_report_named(line))
        heading->report = keep(heading, line, strlen(line));
    else
        return false;
    return true;
}

bool nsys_heading_from_line(struct nsys_heading *heading, const char *line)
{
    bool is_title = take_title(heading, line);
    if (!is_title && !take_processing(heading, line) && !take_running(heading, line) &&
        !take_step(heading, line))
        return false;
    heading->has_data = is_title;
    return true;
}
