/* The data object of the HTML and JSON forms. In 2016 it is the page's whole JSON; later it is the
 * member "data", and "subsections" and "metricData" list further figures with their labels. */
#include "forms.h"
#include "readers/common/seen.h"
#include "readers/common/web_page.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

struct page {
    struct profile *profile;
    const cJSON *root, *data;
    struct strings reported; /* paths */
};

struct figure {
    const char *path, *label, *unit;
    const char *flag; /* the member of applicationDetails that says whether it applies, or null */
};

static const struct figure figures[] = {
    {"overview.cpu.percent", "Compute", "%", NULL},
    {"overview.mpi.percent", "MPI", "%", NULL},
    {"overview.io.percent", "I/O", "%", NULL},
    {"overview.python.percent", "Python Interpreter", "%", "isPython"},
    {"overview.cpu.absolute", "Compute time", "s", NULL},
    {"overview.mpi.absolute", "MPI time", "s", NULL},
    {"overview.io.absolute", "I/O time", "s", NULL},
    {"cpu.singleCorePercent", "Single-core code", "%", "isOpenMp"},
    {"cpu.openMpPercent", "OpenMP regions", "%", "isOpenMp"},
    {"cpu.scalarNumPercent", "Scalar numeric ops", "%", NULL},
    {"cpu.vectorNumPercent", "Vector numeric ops", "%", NULL},
    {"cpu.memPercent", "Memory accesses", "%", NULL},
    {"mpi.collectivePercent", "Time in collective calls", "%", NULL},
    {"mpi.p2pPercent", "Time in point-to-point calls", "%", NULL},
    {"mpi.collectiveRate", "Effective process collective rate", "bytes/s", NULL},
    {"mpi.p2pRate", "Effective process point-to-point rate", "bytes/s", NULL},
    {"io.readPercent", "Time in reads", "%", NULL},
    {"io.writePercent", "Time in writes", "%", NULL},
    {"io.readRate", "Effective process read rate", "bytes/s", NULL},
    {"io.writeRate", "Effective process write rate", "bytes/s", NULL},
    {"openmp.computePercent", "Computation", "%", NULL},
    {"openmp.overheadPercent", "Synchronization", "%", NULL},
    {"openmp.physicalCoreUtilizationPercent", "Physical core utilization", "%", NULL},
    {"threads.computePercent", "Computation", "%", NULL},
    {"threads.syncPercent", "Synchronization", "%", NULL},
    {"threads.physicalCoreUtilizationPercent", "Physical core utilization", "%", NULL},
    {"overview.systemLoadPercent", "System load", "%", NULL},
    {"memory.mean", "Mean process memory usage", "bytes", NULL},
    {"memory.peak", "Peak process memory usage", "bytes", NULL},
    {"memory.nodePeakPercent", "Peak node memory usage", "%", NULL},
    {"cuda.gpusInUsePercent", "GPU utilization", "%", "hasAcceleratorMetricsEnabled"},
    {"cuda.meanMemoryPercent", "Mean GPU memory usage", "%", "hasAcceleratorMetricsEnabled"},
    {"cuda.peakMemoryPercent", "Peak GPU memory usage", "%", "hasAcceleratorMetricsEnabled"},
    {"energy.cpuPercent", "CPU", "%", "hasEnergyMetricsEnabled"},
    {"energy.otherPercent", "System", "%", "hasEnergyMetricsEnabled"},
    {"energy.nodeMeanPower", "Mean node power", "W", "hasEnergyMetricsEnabled"},
    {"energy.nodePeakPower", "Peak node power", "W", "hasEnergyMetricsEnabled"},
};

static bool has_flag(const struct page *page, const char *flag)
{
    return cJSON_IsTrue(json_at(json_at(page->data, "applicationDetails"), flag));
}

/* The data has both sections on threads, but only one of them means anything. */
static bool applies(const struct page *page, const char *path)
{
    return !starts_with(path, has_flag(page, "isOpenMp") ? "threads" : "openmp");
}

static void emit_figure(struct page *page, const struct figure *figure)
{
    const cJSON *item = json_at(page->data, figure->path);
    if (!item || !applies(page, figure->path) || (figure->flag && !has_flag(page, figure->flag)) ||
        !is_new_text(&page->reported, figure->path))
        return;
    bool in_seconds = same_text(figure->unit, "s") && starts_with(figure->label, "Time ");
    char *label = xformat(in_seconds ? "%s (seconds)" : "%s", figure->label);
    profile_counter(page->profile, NULL, NO_RANK, label, json_value(item), figure->unit);
    free(label);
}

static bool is_visible(const struct page *page, const cJSON *item)
{
    const char *condition = json_text_at(item, "visible");
    return !condition || !cJSON_IsFalse(json_at(page->root, condition));
}

static void emit_listed_figures(struct page *page)
{
    enum { MOST_LISTED = 1000 }; /* each costs a search of the lists */
    const cJSON *section, *metric, *labels = json_at(page->root, "metricData");
    size_t listed = 0;
    cJSON_ArrayForEach(section, json_at(page->root, "subsections"))
        cJSON_ArrayForEach(metric, json_at(section, "metrics"))
    {
        const char *path = json_text_at(metric, "metricId");
        if (!path || listed++ >= MOST_LISTED || !is_visible(page, section) ||
            !is_visible(page, metric))
            continue;
        const cJSON *about = cJSON_GetObjectItemCaseSensitive(labels, path);
        struct figure figure = {.path = path,
                                .label = json_text_at(about, "displayName"),
                                .unit = json_text_at(about, "units")};
        if (figure.label)
            emit_figure(page, &figure);
    }
}

static void emit_header(const struct page *page)
{
    static const char *const items[][3] = {
        {"commandLine", "Command", ""},
        {"exeName", "Executable", ""},
        {"exePath", "Full path", ""},
        {"processes.plain", "Tasks", " processes"},
        {"ompNumThreads", "Number of OMP threads", ""},
        {"startDate", "Start time", ""},
        {"time.plain", "Total time", " seconds"},
        {"inputFile", "Input file", ""},
        {"notes", "Notes", ""},
        {"hostname", "Machine", ""},
        {"nodes.plain", "Nodes", ""},
        {"physicalCoresPerNode", "Physical cores per node", ""},
        {"logicalCoresPerNode", "Logical cores per node", ""},
        {"cpuArch", "Architecture", ""},
        {"cpuFamily", "CPU Family", ""},
    };
    const cJSON *details = json_at(page->data, "applicationDetails");
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        const char *text = json_text_at(details, items[i][0]);
        double number = json_value(json_at(details, items[i][0]));
        char *value = known(number) ? xformat("%s%s", format_exact(number).text, items[i][2])
                                    : xstrdup(text ? text : "");
        if (*value && !same_text(value, "0"))
            linaro_emit_header(page->profile, items[i][1], value);
        free(value);
    }
    double memory = json_value(json_at(details, "hostMemory.plain.value"));
    const char *bound = json_text_at(page->data, "overview.bound1.long");
    const char *version = json_text_at(page->data, "report.version.software");
    if (known(memory))
        profile_fact(page->profile, "machine", "memory", "%s per node",
                     format_amount(memory, "bytes").text);
    if (bound)
        linaro_emit_header(page->profile, "Bound", bound);
    if (version)
        profile_fact(page->profile, "profiler", "version", "%s", version);
}

static void emit_advice(const struct page *page)
{
    static const char *const sections[][2] = {{"overview", "Summary"},
                                              {"cpu", "CPU"},
                                              {"mpi", "MPI"},
                                              {"io", "I/O"},
                                              {"openmp", "OpenMP"},
                                              {"threads", "Threads"},
                                              {"memory", "Memory"},
                                              {"cuda", "Accelerators"},
                                              {"rocm", "Accelerators"},
                                              {"energy", "Energy"},
                                              {"taa", "Thread Affinity"}};
    const cJSON *item;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        cJSON_ArrayForEach(
            item, json_at(page->data,
                          sections[i][0])) if (applies(page, sections[i][0]) && item->string &&
                                               starts_with(item->string, "advice") &&
                                               cJSON_IsString(item) && *item->valuestring)
        {
            char *text = without_markup(item->valuestring);
            profile_note(page->profile, sections[i][1], text);
            free(text);
        }
}

bool linaro_read_data(struct reading *reading, const char *marker)
{
    cJSON *root = parse_embedded_object(reading->input, marker);
    if (!root)
        return false;
    const cJSON *data = json_at(root, "data");
    struct page page = {.profile = reading->profile, .root = root, .data = data ? data : root};
    emit_header(&page);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        emit_figure(&page, &figures[i]);
    emit_listed_figures(&page);
    emit_advice(&page);
    strings_free(&page.reported);
    cJSON_Delete(root);
    return true;
}
