/* Intel Advisor: a project directory, or one of the directories within it.
 *
 *     P/P.advixeproj
 *     P/e000/hs000/      the survey, laid out like a VTune result; under MPI, P/rank.N/hs000/
 *         metrics.advisum, vectorization.advisum    XML: the roofs, totals and costliest loops
 *     P/e000/roofline.data    the loops of the roofline, in some projects that have counted FLOP
 *
 * Trip counts and the rest of each loop's figures are in closed files; a survey report has them. */
#include "advice.h"
#include "roofline.h"

#include "prentice/bounds.h"
#include "prentice/structured.h"
#include "prentice/text.h"
#include "readers/common/web_page.h"
#include "readers/vtune/result.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* Each roof is measured twice: for one thread, and for all cores. */
struct measured_roof {
    const char *name;
    double height;
    bool is_memory, is_of_one_thread;
};

struct digest {
    struct profile *profile;
    int32_t rank; /* NO_RANK for a serial run */
    double threads;
    VEC(struct measured_roof) roofs;
};

static bool claims_directory(const struct listing *listing)
{
    return listing_find_suffix(listing, ".advixeproj") ||
           listing_find_suffix(listing, ".advixeexp") || intel_has_description(listing, ".advixe");
}

/* Attributes carry their type as a prefix: "double:bandwidth". */
static double typed_number(const struct xml_element *element, const char *name)
{
    double value;
    for (const char *const *pair = element->attributes; *pair; pair += 2) {
        const char *colon = strchr(*pair, ':');
        if (same_text(colon ? colon + 1 : *pair, name) && parse_number(pair[1], &value))
            return value;
    }
    return UNKNOWN;
}

static void emit_totals(const struct digest *digest, const struct xml_element *element)
{
    static const struct {
        const char *attribute, *counter, *unit;
        bool needs_flops; /* it is 0 unless FLOPs were collected */
    } totals[] = {
        {"ElapsedTime", "Elapsed Time", "s", false},
        {"TotalCPUTime", "CPU Time", "s", false},
        {"TimeInVectorizedLoops", "Time in Vectorized Loops", "s", false},
        {"TimeInScalarLoops", "Time in Scalar Loops", "s", false},
        {"TotalGFLOPCount", "GFLOP", NULL, true},
        {"TotalGFLOPS", "GFLOPS", NULL, true},
        {"TotalFloatAI", "AI", "FLOP/byte", true},
    };
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        double value = typed_number(element, totals[i].attribute);
        if (totals[i].needs_flops ? value > 0 : known(value))
            profile_counter(digest->profile, NULL, digest->rank, totals[i].counter, value,
                            totals[i].unit);
    }
}

static void emit_loop(const struct digest *digest, const struct xml_element *element)
{
    static const char *const columns[] = {"Rank", "Function",  "File",
                                          "Line", "Self Time", "Total Time"};
    struct number_text rank = format_exact(digest->rank == NO_RANK ? 0 : digest->rank);
    double self = typed_number(element, "self_time"), total = typed_number(element, "total_time");
    struct number_text self_text = format_exact(self), total_text = format_exact(total);
    const char *const cells[] = {rank.text,
                                 xml_attribute(element, "routine"),
                                 xml_attribute(element, "filename"),
                                 xml_attribute(element, "line_no"),
                                 known(self) ? self_text.text : NULL,
                                 known(total) ? total_text.text : NULL};
    if (!digest->profile->tables.count)
        profile_table(digest->profile, "Costliest loops", columns, COUNT_OF(columns));
    profile_table_row(digest->profile, 0, cells, COUNT_OF(cells));
}

static void take_roof(struct digest *digest, const struct xml_element *element)
{
    const char *name = xml_attribute(element, "name");
    double height = typed_number(element, "bandwidth");
    if (!name || !known(height))
        return;
    bool is_memory = strstr(name, "Bandwidth") != NULL;
    const char *unit_of_peak = strstr(name, "Int") ? "GINTOPS" : "GFLOPS";
    profile_counter(digest->profile, NULL, digest->rank, name, height,
                    is_memory ? "GB/s" : unit_of_peak);
    vec_push(&digest->roofs,
             (struct measured_roof){profile_string(digest->profile, name), height, is_memory,
                                    strstr(name, "(single-threaded)") != NULL});
}

static bool take_element(void *context, const struct xml_element *element)
{
    struct digest *digest = context;
    if (same_text(element->name, "Metrics")) {
        emit_totals(digest, element);
        take_known(&digest->threads, typed_number(element, "CPUThreads"));
    } else if (same_text(element->name, "hotspot")) {
        emit_loop(digest, element);
    } else if (same_text(element->name, "roofItem")) {
        take_roof(digest, element);
    }
    return true;
}

static void emit_roofs(const struct digest *digest)
{
    for (size_t i = 0; i < digest->roofs.count; i++) {
        const struct measured_roof *roof = &digest->roofs.items[i];
        if (roof->is_of_one_thread == (digest->threads == 1))
            advisor_add_roof(digest->profile, roof->name, roof->is_memory, roof->height);
    }
}

static void read_xml(struct input *input, struct digest *digest)
{
    static const struct xml_handlers handlers = {.start = take_element};
    xml_parse(input, &handlers, digest);
}

static void read_points(struct input *input, struct digest *digest)
{
    cJSON *chart = parse_embedded_object(input, "{");
    const cJSON *loops = json_at(chart, "loops"), *loop;
    /* A project that has counted no FLOP may have the file too, without loops. */
    const char *obstacle =
        cJSON_GetArraySize(loops) ? advisor_open_chart(digest->profile, chart) : NULL;
    if (obstacle) {
        profile_warn(digest->profile, "%s: %s", input_name(input), obstacle);
        loops = NULL;
    }
    cJSON_ArrayForEach(loop, loops)
    {
        struct roofline_point point;
        if (!advisor_read_loop(digest->profile, loop, &point))
            continue;
        point.rank = digest->rank == NO_RANK ? 0 : digest->rank;
        point.function = advisor_enclosing_function(digest->profile, point.name);
        advisor_add_point(digest->profile, point);
    }
    cJSON_Delete(chart);
}

/* The project is of use without any of these files, so a damaged one gets only a warning. */
static void read_if_there(struct digest *digest, const char *directory, const char *name,
                          void (*read)(struct input *, struct digest *))
{
    struct error error = {0};
    struct reading aside = {.profile = digest->profile, .error = &error};
    struct input *input = intel_open_file(&aside, directory, name);
    if (input) {
        read(input, digest);
        input_close(input);
    }
    if (error.kind != ERROR_NONE)
        profile_warn(digest->profile, "%s", error.message);
}

static void read_digests(struct reading *reading, const char *survey, int32_t rank)
{
    struct digest digest = {.profile = reading->profile, .rank = rank, .threads = UNKNOWN};
    read_if_there(&digest, survey, "metrics.advisum", read_xml);
    read_if_there(&digest, survey, "vectorization.advisum", read_xml);
    read_if_there(&digest, survey, "../roofline.data", read_points);
    emit_roofs(&digest);
    free(digest.roofs.items);
}

/* The allocated path of the last entry that matches, or else of the directory itself. */
static char *descend(const char *directory, const char *pattern)
{
    char *name = intel_find_entry(directory, pattern);
    char *path = name ? xformat("%s/%s", directory, name) : xstrdup(directory);
    free(name);
    return path;
}

static bool read_experiment(struct reading *reading, const char *experiment, int32_t rank,
                            const char *remedy)
{
    char *survey = descend(experiment, "hs[0-9][0-9][0-9]");
    bool ok = intel_read_result(reading, &(struct intel_result){survey, rank, remedy, false});
    if (ok)
        read_digests(reading, survey, rank);
    free(survey);
    return ok;
}

static int compare_ranks(const void *a, const void *b, void *context)
{
    (void)context;
    return *(const int32_t *)a - *(const int32_t *)b;
}

struct rank_list {
    VEC(int32_t) numbers;
};

static struct rank_list list_ranks(const char *project)
{
    struct rank_list ranks = {0};
    DIR *stream = opendir(project);
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        const char *number = after_prefix(entry->d_name, "rank.");
        int32_t rank;
        if (number && parse_index(number, &rank) && rank < MAX_RANKS)
            vec_push(&ranks.numbers, rank);
    }
    if (stream)
        closedir(stream);
    sort_items(ranks.numbers.items, ranks.numbers.count, sizeof(int32_t), compare_ranks, NULL);
    return ranks;
}

/* Leaves out the ranks that cannot be read, and fails if none can be. */
static bool read_ranks(struct reading *reading, const struct rank_list *ranks, const char *remedy)
{
    bool any = false;
    for (size_t i = 0; i < ranks->numbers.count; i++) {
        int32_t rank = ranks->numbers.items[i];
        char *experiment = xformat("%s/rank.%d", reading->path, rank);
        bool ok = read_experiment(reading, experiment, rank, remedy);
        free(experiment);
        any |= ok;
        if (ok)
            continue;
        if (reading->error->kind == ERROR_CANCELLED || (!any && i + 1 == ranks->numbers.count))
            return false;
        profile_warn(reading->profile, "%s", reading->error->message);
        profile_drop_rank(reading->profile, rank);
        *reading->error = (struct error){0};
    }
    return true;
}

/* The export command to suggest. It names the project, even if the user opened a directory within
 * it. */
static char *remedy_for(const char *directory)
{
    char *experiment = intel_find_entry(directory, "*.advixeexp");
    char *analysis = intel_find_entry(directory, "*.advixe");
    char *remedy = xformat(ADVISOR_REPORT_BEFORE "%s%s" ADVISOR_REPORT_AFTER, directory,
                           analysis     ? "/../.."
                           : experiment ? "/.."
                                        : "");
    free(experiment);
    free(analysis);
    return remedy;
}

static bool read_project(struct reading *reading)
{
    char *remedy = remedy_for(reading->path);
    char *experiment = descend(reading->path, "e[0-9][0-9][0-9]");
    struct rank_list ranks = list_ranks(reading->path);
    bool ok = ranks.numbers.count ? read_ranks(reading, &ranks, remedy)
                                  : read_experiment(reading, experiment, NO_RANK, remedy);
    free(ranks.numbers.items);
    free(experiment);
    free(remedy);
    return ok;
}

const struct reader advisor_directory_reader = {
    .format = "advisor",
    .tool = "Advisor",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = {[LACK_RANKS] = "srun advisor --collect=survey --project-dir=P -- ./app",
               [LACK_LINES] =
                   "compile with -g, then: advisor --collect=survey --project-dir=P -- ./app",
               [LACK_COUNTERS] = (ADVISOR_REPORT_BEFORE "P" ADVISOR_REPORT_AFTER),
               [LACK_ROOFLINE] = (ADVISOR_ROOFLINE_COMMANDS)},
    .claims_directory = claims_directory,
    .read = read_project,
};
