/* Intel Advisor: the web page of `advisor --report=roofline`. It is nearly all program text, which
 * is never run. The data is one JavaScript object in its midst:
 *
 *     {"rooflineData": {"loops": [...], "allRoofs": [{threadCount: 1, roofs: [...]}, ...]},
 *      "currentRoofs": {"roofs": [{"name": "L1 Bandwidth", "isMem": 1, "val": 2.54}, ...]},
 *      "threadsInfo": {...}, "summaryInfo": {...}}
 *
 * A roof's `val` is a base-10 logarithm, like the figures of the loops (roofline.c). */
#include "advice.h"
#include "roofline.h"

#include "prentice/text.h"
#include "readers/common/web_page.h"

#include <string.h>

static enum match probe(const struct probe *probe)
{
    static const char title[] = "<title>Roofline by Intel Advisor</title>";
    enum { HEAD_BYTES = 1024 };
    size_t size = probe->size < HEAD_BYTES ? probe->size : HEAD_BYTES;
    bool has_title = (size && memmem(probe->bytes, size, title, strlen(title))) ||
                     (probe->at_start && *probe->text == '<' && strstr(probe->text, title));
    return has_title ? MATCH_SURE : MATCH_NONE;
}

/* The page has a set of roofs for each number of threads. This is the one that it opens with. */
static const cJSON *roofs_in_use(const cJSON *page)
{
    const cJSON *current = json_at(page, "currentRoofs.roofs"), *set;
    if (cJSON_GetArraySize(current))
        return current;
    double threads = json_value(json_at(page, "threadsInfo.usedNumberOfThreads"));
    const cJSON *sets = json_at(page, "rooflineData.allRoofs");
    cJSON_ArrayForEach(set, sets)
    {
        if (same_text(json_text_at(set, "strategyId"), "rsiMultiThread") &&
            json_value(json_at(set, "threadCount")) == threads)
            return json_at(set, "roofs");
    }
    return NULL;
}

static void emit_roofs(struct profile *profile, const cJSON *page)
{
    const cJSON *roofs = roofs_in_use(page), *roof;
    cJSON_ArrayForEach(roof, roofs)
    {
        const cJSON *is_memory = json_at(roof, "isMem");
        if (json_text_at(roof, "name"))
            advisor_add_roof(profile, json_text_at(roof, "name"),
                             cJSON_IsTrue(is_memory) || json_value(is_memory) > 0,
                             pow(10, json_value(json_at(roof, "val"))));
    }
}

/* Returns how many there are. */
static size_t emit_loops(struct reading *reading, const cJSON *page)
{
    struct profile *profile = reading->profile;
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t location = profile_location(profile, reading->rank, 0);
    const cJSON *loops = json_at(page, "rooflineData.loops"), *loop;
    size_t count = 0;
    double seconds = 0;
    cJSON_ArrayForEach(loop, loops)
    {
        struct roofline_point point;
        if (!advisor_read_loop(profile, loop, &point))
            continue;
        point.rank = reading->rank;
        point.function = profile_function(
            profile,
            &(struct function){.name = point.name, .file = point.file, .line = point.line});
        advisor_add_point(profile, point);
        profile_add_flat(profile, time, VALUES_FUNCTION_SELF, point.function, location,
                         point.seconds);
        profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, point.function, location,
                         json_value(json_at(loop, "totalTime")));
        seconds = add_known(seconds, point.seconds);
        count++;
    }
    /* The page lists only what computes, which may be a small part of the program's time. */
    profile_report(profile, time, (struct subject){SUBJECT_PERCENT_BASE, 0}, reading->rank)->total =
        fmax(seconds, json_value(json_at(page, "summaryInfo.summaryMetrics.TotalCPUTime")));
    profile->thresholded = true;
    return count;
}

static void emit_facts(struct reading *reading, const cJSON *page)
{
    struct profile *profile = reading->profile;
    const cJSON *platform = json_at(page, "summaryInfo.platform"), *item;
    cJSON_ArrayForEach(item, platform)
    {
        const char *caption = json_text_at(item, "caption"), *value = json_text_at(item, "value");
        if (value && same_text(caption, "CPU Name"))
            profile_fact(profile, "machine", "cpu", "%s", value);
        else if (value && same_text(caption, "Computer Name"))
            profile_set_host(profile, reading->rank, value);
    }
    if (!profile->title)
        profile->title = profile_string(profile, json_text_at(page, "summaryInfo.project.name"));
    double threads = json_value(json_at(page, "threadsInfo.usedNumberOfThreads"));
    double elapsed = json_value(json_at(page, "summaryInfo.summaryMetrics.ElapsedTime"));
    if (known(threads))
        profile_fact(profile, "run", "threads used", "%s", format_count(threads).text);
    if (known(elapsed))
        profile_duration(profile, elapsed);
}

static bool read_data(struct reading *reading, const cJSON *page)
{
    const char *obstacle = advisor_open_chart(reading->profile, json_at(page, "rooflineData"));
    if (obstacle)
        return fail(reading->error, "%s: %s", input_name(reading->input), obstacle);
    if (!emit_loops(reading, page))
        return fail(reading->error, "%s: the chart has no loops", input_name(reading->input));
    profile_roofline(reading->profile)->is_the_report = true;
    emit_roofs(reading->profile, page);
    emit_facts(reading, page);
    return true;
}

static bool read_page(struct reading *reading)
{
    cJSON *page = parse_embedded_object(reading->input, "{\"rooflineData\":");
    bool ok = page && read_data(reading, page);
    cJSON_Delete(page);
    if (ok || reading->error->kind == ERROR_CANCELLED)
        return ok;
    struct error cause = *reading->error;
    *reading->error = (struct error){0};
    return fail(reading->error, "%s. Make the page with: " ADVISOR_ROOFLINE_COMMANDS,
                cause.message);
}

const struct reader advisor_page_reader = {
    .format = "advisor",
    .tool = "Advisor",
    .file_role = FILE_IS_RUN,
    .richness = 45,
    .advice = {[LACK_TREE] = "advisor --collect=survey --project-dir=P -- ./app (open P itself)",
               [LACK_COUNTERS] = (ADVISOR_REPORT_BEFORE "P" ADVISOR_REPORT_AFTER),
               [LACK_ROOFLINE] = (ADVISOR_ROOFLINE_COMMANDS)},
    .probe = probe,
    .read = read_page,
};
