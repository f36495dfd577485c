/* TAU packs a timer's source position and state into its name:
 *
 *     MPI_Send()                                                   MPI_Send
 *     double flux(int) C [{tide.c} {9,1}-{30,1}] [THROTTLED]       flux, at tide.c:9
 *     [SAMPLE] flux [{/src/tide.c} {12}]                           flux, sampled on line 12
 *     for (loop body) [OpenMP location: file:/src/tide.c <3, 8>]   for (loop body) @tide.c:3
 *     OpenMP_Parallel_Region main [{/bin/tide} {0, 0}]             the same, in the module tide */
#include "readers/tau/timers.h"

#include "prentice/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ARROW " => "

static bool cut_suffix(char *name, const char *suffix)
{
    if (!ends_with(name, suffix))
        return false;
    name[strlen(name) - strlen(suffix)] = '\0';
    trim(name);
    return true;
}

/* Cuts "OPENING path SEPARATOR line..." off the name. False if the name has no such part. */
static bool cut_position(char *name, const char *opening, const char *separator,
                         struct function *function)
{
    char *start = strstr(name, opening);
    char *end = start ? strstr(start + strlen(opening), separator) : NULL;
    uint64_t line;
    if (!end || !scan_unsigned(end + strlen(separator), &line) || line > INT32_MAX)
        return false;
    *start = *end = '\0';
    trim(name);
    const char *path = start + strlen(opening);
    function->line = (int32_t)line;
    if (line)
        function->file = path;
    else if (!same_text(path, "(null)") && !same_text(path, "UNKNOWN"))
        function->module = path;
    return true;
}

/* "double **grid(int, int)" gives "grid". */
static char *identifier_before_parameters(char *signature)
{
    char *end = strchr(signature, '(');
    if (!end)
        return signature;
    char *start = end;
    while (start > signature && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    if (start == end)
        return signature;
    *end = '\0';
    return start;
}

/* Null leaves the group to the builder, which goes by name and module. A timer that has a source
 * position is the user's own, even if it is called MPI_SETUP. */
static const char *group_of(const struct function *function, const char *groups)
{
    if (strstr(groups, "OpenMP") || strstr(groups, "TAU_OPENMP") ||
        starts_with(function->name, "OpenMP_"))
        return "OMP";
    if (same_text(function->name, "MPI Collective Sync"))
        return "MPI";
    if (strstr(groups, "TAU_IO"))
        return "IO";
    return function->file && *groups ? "USER" : NULL;
}

/* Changes `text`. `groups` is empty for a caller: its own line gives its group. */
static uint32_t timer_function(struct timers *timers, struct profile *profile, char *text,
                               const char *groups)
{
    char *name = trim(text), *construct = NULL;
    struct function function = {.name = name};
    bool throttled = cut_suffix(name, "[THROTTLED]");
    if (cut_position(name, "[OpenMP location: file:", " <", &function) && function.file) {
        construct = xformat("%s @%s:%d", name, base_name(function.file), function.line);
        function.name = construct;
        groups = "OpenMP";
    } else {
        bool has_position = cut_position(name, "[{", "} {", &function);
        if (cut_suffix(name, " C"))
            function.name = identifier_before_parameters(name);
        else if (!has_position && !strchr(name, ' '))
            cut_suffix(name, "()");
    }
    function.group = group_of(&function, groups);
    uint32_t id = profile_function(profile, &function);
    if (throttled)
        map_put(&timers->throttled, id, 0);
    free(construct);
    return id;
}

/* `text` is what follows "[SAMPLE] ". Code without symbols is "UNRESOLVED /path/of/module". */
static void describe_sample(struct timer *timer, struct profile *profile, char *text)
{
    struct function function = {.name = trim(text), .module = NULL};
    cut_position(text, "[{", "} {", &function);
    const char *module = after_prefix(function.name, "UNRESOLVED ");
    if (module && *module == '/')
        function.module = module;
    int32_t line = function.line;
    function.line = 0;
    timer->kind = TIMER_SAMPLE;
    timer->sampled_function = profile_function(profile, &function);
    if (line)
        timer->sampled_line = profile_line(profile, timer->sampled_function, function.file, line);
}

/* Cuts the first frame off a path. `*rest` becomes null after the last. */
static char *next_frame(char **rest)
{
    char *frame = *rest, *arrow = strstr(frame, ARROW);
    *rest = arrow ? arrow + strlen(ARROW) : NULL;
    if (arrow)
        *arrow = '\0';
    return trim(frame);
}

static bool repeats_another_line(const char *name, const char *groups)
{
    if (strstr(groups, "TAU_PARAM") || strstr(name, "[CALLSITE]") || strstr(name, "[SUMMARY]"))
        return true;
    /* Of the lines that sampling adds, only the whole path down to a sample counts. */
    bool has_context = strstr(name, "[CONTEXT] "), has_sample = strstr(name, "[SAMPLE] ");
    if (has_context)
        return !has_sample;
    return has_sample || strstr(name, "[UNWIND] ");
}

static void describe_frames(struct timers *timers, struct profile *profile, struct timer *timer,
                            char *name, const char *groups)
{
    bool below_timer = false;
    for (char *rest = name; rest;) {
        char *frame = next_frame(&rest);
        if (!below_timer && starts_with(frame, "[CONTEXT] ")) {
            below_timer = true;
            timer->kind = TIMER_REPEATED; /* until its sample is found */
            if (!timer->frame_count) {
                vec_push(&timers->frames,
                         timer_function(timers, profile, frame + strlen("[CONTEXT] "), ""));
                timer->frame_count++;
            }
        } else if (!below_timer) {
            vec_push(&timers->frames, timer_function(timers, profile, frame, rest ? "" : groups));
            timer->kind = timer->frame_count++ ? TIMER_PATH : TIMER_FLAT;
        } else if (!rest && starts_with(frame, "[SAMPLE] ")) {
            describe_sample(timer, profile, frame + strlen("[SAMPLE] "));
        }
    }
}

uint32_t timers_find(struct timers *timers, struct profile *profile, const char *name,
                     const char *groups)
{
    struct text_key key = text_key(name, strlen(name));
    uint32_t id = text_cache_get(&timers->by_name, key);
    if (id != NO_ID)
        return id;
    struct timer timer = {.kind = TIMER_REPEATED,
                          .first_frame = (uint32_t)timers->frames.count,
                          .sampled_line = NO_ID,
                          .node = NO_ID};
    if (!repeats_another_line(name, groups)) {
        char *copy = xstrdup(name);
        describe_frames(timers, profile, &timer, copy, groups);
        free(copy);
    }
    id = (uint32_t)timers->list.count;
    vec_push(&timers->list, timer);
    text_cache_put(&timers->by_name, key, id);
    return id;
}

uint32_t timer_frame(const struct timers *timers, const struct timer *timer, uint32_t outwards)
{
    return timers->frames.items[timer->first_frame + timer->frame_count - 1 - outwards];
}

void timers_free(struct timers *timers)
{
    free(timers->list.items);
    free(timers->frames.items);
    text_cache_clear(&timers->by_name);
    map_free(&timers->throttled);
}
