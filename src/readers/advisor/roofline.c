/* A chart's data is one object, in the web page and in a project's roofline.data:
 *
 *     {"measureY": "GFLOPS", "loops": [{"name": "[loop in mix at tide.c:42]", "locat": "tide.c:42",
 *                                       "x": -0.602, "y": 0.875, "selfTime": 2.0}]}
 *
 * `x` and `y` are the base-10 logarithms of the intensity and the GFLOP/s. */
#include "roofline.h"

#include "prentice/text.h"
#include "readers/common/web_page.h"

#include <stdlib.h>
#include <string.h>

/* The parts of "[loop in FUNCTION at FILE:LINE]REST". The name of a function has no other parts. */
struct loop_name {
    const char *function;
    size_t function_length;
    const char *line; /* ":42", or empty */
    size_t line_length;
    const char *rest;
};

static struct loop_name split_name(const char *name)
{
    const char *function = after_prefix(name, "[loop in "), *end = strrchr(name, ']');
    const char *place = function ? strstr(function, " at ") : NULL;
    if (!place || !end || end < place)
        return (struct loop_name){name, strlen(name), "", 0, ""};
    end = place + strcspn(place, "]");
    const char *colon = memrchr(place, ':', (size_t)(end - place));
    const char *line = colon ? colon : end;
    return (struct loop_name){function, (size_t)(place - function), line, (size_t)(end - line),
                              end + 1};
}

void advisor_add_point(struct profile *profile, struct roofline_point point)
{
    if (!isfinite(point.intensity) || !isfinite(point.gflops) || point.intensity <= 0 ||
        point.gflops <= 0)
        return;
    struct loop_name parts = split_name(point.name);
    char *label = xformat("%.*s%.*s%s", (int)parts.function_length, parts.function,
                          (int)parts.line_length, parts.line, parts.rest);
    point.label = label;
    /* Advisor counts all loads and stores, unless a chart names another level. */
    if (profile_roofline(profile)->level == MEMORY_UNKNOWN)
        profile_roofline(profile)->level = MEMORY_L1;
    profile_roofline_point(profile, &point);
    free(label);
}

uint32_t advisor_enclosing_function(const struct profile *profile, const char *name)
{
    struct loop_name parts = split_name(name);
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const char *function = profile->functions.items[i].name;
        if (strncmp(function, parts.function, parts.function_length) == 0 &&
            !function[parts.function_length])
            return i;
    }
    return NO_ID;
}

static enum memory_level level_of(const char *name)
{
    static const char *const words[] = {
        [MEMORY_L1] = "L1", [MEMORY_L2] = "L2", [MEMORY_L3] = "L3", [MEMORY_DRAM] = "DRAM"};
    for (int level = MEMORY_L1; level <= MEMORY_DRAM; level++)
        if (strstr(name, words[level]))
            return (enum memory_level)level;
    return MEMORY_UNKNOWN;
}

/* "DP Vector FMA Peak (single-threaded)" becomes "DP FMA". */
static char *label_of_roof(const char *name)
{
    static const char *const padding[] = {" (single-threaded)", " Bandwidth", " Vector", " Peak"};
    char *label = xstrdup(name);
    for (size_t i = 0; i < COUNT_OF(padding); i++) {
        char *word = strstr(label, padding[i]);
        if (word)
            memmove(word, word + strlen(padding[i]), strlen(word + strlen(padding[i])) + 1);
    }
    return label;
}

void advisor_add_roof(struct profile *profile, const char *name, bool is_memory, double height)
{
    if (starts_with(name, "Int"))
        return;
    char *label = label_of_roof(name);
    struct roof roof = {.name = name, .label = label, .gflops = UNKNOWN, .bandwidth = UNKNOWN};
    if (is_memory) {
        roof.bandwidth = height;
        roof.level = level_of(name);
        /* Advisor's own chart hides the bandwidths of scalar loads. */
        roof.is_minor = starts_with(name, "Scalar") || strstr(name, "(single node)");
    } else {
        roof.gflops = height;
    }
    profile_roof(profile, &roof);
    free(label);
}

const char *advisor_open_chart(struct profile *profile, const cJSON *chart)
{
    if (!same_text(json_text_at(chart, "measureY"), "GFLOPS"))
        return "the chart is not of floating-point operations";
    /* There, a loop's parent may be its caller, and its figures may include its callees. */
    const cJSON *with_stacks = json_at(chart, "withCallstacks");
    if (cJSON_IsTrue(with_stacks) || json_value(with_stacks) > 0)
        return "a chart with call stacks (--with-stack) cannot be read";
    const char *level = json_text_at(chart, "memoryLevelPref");
    if (level)
        profile_roofline(profile)->level = level_of(level);
    return NULL;
}

bool advisor_read_loop(struct profile *profile, const cJSON *loop, struct roofline_point *point)
{
    *point = unknown_roofline_point();
    point->name = json_text_at(loop, "name");
    /* An entry with a parent is a compiled version (body, remainder) of a loop that includes it. */
    if (!point->name || known(json_value(json_at(loop, "parent"))))
        return false;
    point->intensity = pow(10, json_value(json_at(loop, "x")));
    point->gflops = pow(10, json_value(json_at(loop, "y")));
    point->seconds = json_value(json_at(loop, "selfTime"));

    const char *place = json_text_at(loop, "locat"), *colon = place ? strrchr(place, ':') : NULL;
    if (colon && parse_index(colon + 1, &point->line)) {
        char *file = xstrndup(place, (size_t)(colon - place));
        point->file = profile_string(profile, file);
        free(file);
    }
    return true;
}
