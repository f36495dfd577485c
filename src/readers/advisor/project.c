/* Intel Advisor: a project directory, or one of the directories within it.
 *
 *     P/P.advixeproj
 *     P/e000/hs000/      the survey, laid out like a VTune result; under MPI, P/rank.N/hs000/
 *         metrics.advisum, vectorization.advisum    XML: the roofs, totals and costliest loops
 *
 * Trip counts and each loop's FLOPs are in closed files; only a survey report has them. */
#include "advice.h"

#include "prentice/bounds.h"
#include "prentice/structured.h"
#include "prentice/text.h"
#include "readers/vtune/result.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

struct digest {
    struct profile *profile;
    int32_t rank; /* NO_RANK for a serial run */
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

static bool take_element(void *context, const struct xml_element *element)
{
    const struct digest *digest = context;
    const char *name = xml_attribute(element, "name");
    double roof = typed_number(element, "bandwidth");
    if (same_text(element->name, "Metrics"))
        emit_totals(digest, element);
    else if (same_text(element->name, "hotspot"))
        emit_loop(digest, element);
    else if (same_text(element->name, "roofItem") && name && known(roof))
        profile_counter(digest->profile, NULL, digest->rank, name, roof,
                        strstr(name, "Bandwidth") ? "GB/s"
                        : strstr(name, "Int")     ? "GINTOPS"
                                                  : "GFLOPS");
    return true;
}

static void read_digests(struct reading *reading, const char *survey, int32_t rank)
{
    static const char *const names[] = {"metrics.advisum", "vectorization.advisum"};
    static const struct xml_handlers handlers = {.start = take_element};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct error error = {0};
        struct reading aside = {.profile = reading->profile, .error = &error};
        struct input *input = intel_open_file(&aside, survey, names[i]);
        if (input) {
            xml_parse(input, &handlers, &(struct digest){reading->profile, rank});
            input_close(input);
        }
        if (error.kind != ERROR_NONE)
            profile_warn(reading->profile, "%s", error.message);
    }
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
               [LACK_COUNTERS] = (ADVISOR_REPORT_BEFORE "P" ADVISOR_REPORT_AFTER)},
    .claims_directory = claims_directory,
    .read = read_project,
};
