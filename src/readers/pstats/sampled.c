#include "sampled.h"
#include "pstats.h"

#include <stdlib.h>

/* In samples. */
struct function_sums {
    bool is_listed;
    double all_lines, largest_line; /* of its lines' totals */
    double entered;                 /* from another function, or as the outermost frame */
};

uint32_t sampled_add_place(struct sampled_profile *sampled, const char *file, int32_t line,
                           const char *name)
{
    struct profile *profile = sampled->profile;
    struct sampled_place place = {pstats_function(profile, file, 0, name), NO_ID};
    if (line > 0 && profile->functions.items[place.function].file)
        place.line = profile_line(profile, place.function, file, line);
    vec_push(&sampled->places, place);
    return (uint32_t)sampled->places.count - 1;
}

void sampled_add_caller(struct sampled_profile *sampled, uint32_t caller, double samples)
{
    struct sampled_entry *callee = &sampled->entries.items[sampled->entries.count - 1];
    callee->samples_from_callers += samples;
    vec_push(&sampled->arcs, (struct sampled_arc){caller, callee->place, samples});
}

static uint32_t function_at(const struct sampled_profile *sampled, uint32_t place)
{
    return sampled->places.items[place].function;
}

static void add_value(const struct sampled_profile *sampled, enum value_kind kind, uint32_t key,
                      double seconds)
{
    profile_add_flat(sampled->profile, sampled->metric, kind, key, sampled->location, seconds);
}

static struct function_sums *sum_by_function(const struct sampled_profile *sampled)
{
    struct function_sums *all = xcalloc(sampled->profile->functions.count, sizeof *all);
    for (size_t i = 0; i < sampled->entries.count; i++) {
        const struct sampled_entry *entry = &sampled->entries.items[i];
        struct function_sums *sums = &all[function_at(sampled, entry->place)];
        sums->is_listed = true;
        sums->all_lines += entry->total_samples;
        sums->largest_line = fmax(sums->largest_line, entry->total_samples);
        sums->entered += fmax(entry->total_samples - entry->samples_from_callers, 0);
    }
    for (size_t i = 0; i < sampled->arcs.count; i++) {
        const struct sampled_arc *arc = &sampled->arcs.items[i];
        if (function_at(sampled, arc->caller) != function_at(sampled, arc->callee))
            all[function_at(sampled, arc->callee)].entered += arc->samples;
    }
    return all;
}

/* The samples with the function on the stack. The sum of its lines would be wrong in a recursion,
 * where several of them are on one stack: f's line 12 calls f in 200 of 300 samples, and line 13 is
 * innermost in all 300. That sums to 500, but f was entered from outside in 300.
 *
 * A recursion through other functions enters several times on one stack. The file does not say how
 * often, so the result is then an upper bound. */
static double total_samples(const struct function_sums *sums, double all_samples)
{
    double total = fmin(sums->all_lines, fmin(sums->entered, all_samples));
    return fmax(total, sums->largest_line);
}

static void emit_arcs(const struct sampled_profile *sampled, double interval)
{
    for (size_t i = 0; i < sampled->arcs.count; i++) {
        const struct sampled_arc *arc = &sampled->arcs.items[i];
        struct sampled_place caller = sampled->places.items[arc->caller];
        uint32_t callee = function_at(sampled, arc->callee);
        if (caller.function == callee) /* the outer call already holds these samples */
            continue;
        double seconds = arc->samples * interval;
        add_value(sampled, VALUES_ARC, profile_arc(sampled->profile, caller.function, callee),
                  seconds);
        if (caller.line != NO_ID)
            profile_line_call(sampled->profile, caller.line, callee, seconds);
    }
}

void sampled_emit(const struct sampled_profile *sampled)
{
    struct profile *profile = sampled->profile;
    double interval = 0, all_samples = 0;
    for (size_t i = 0; i < sampled->entries.count; i++) {
        const struct sampled_entry *entry = &sampled->entries.items[i];
        struct sampled_place place = sampled->places.items[entry->place];
        all_samples += entry->self_samples;
        if (entry->total_samples > 0)
            interval = entry->total_seconds / entry->total_samples;
        add_value(sampled, VALUES_FUNCTION_SELF, place.function, entry->self_seconds);
        if (place.line != NO_ID) {
            add_value(sampled, VALUES_LINE_SELF, place.line, entry->self_seconds);
            add_value(sampled, VALUES_LINE_TOTAL, place.line, entry->total_seconds);
        }
    }
    struct function_sums *sums = sum_by_function(sampled);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (sums[i].is_listed)
            add_value(sampled, VALUES_FUNCTION_TOTAL, i,
                      total_samples(&sums[i], all_samples) * interval);
    free(sums);
    emit_arcs(sampled, interval);
    profile->tool = "Python sampling profiler";
    if (interval > 0) {
        profile->metrics.items[sampled->metric].sample_weight = interval;
        profile_fact(profile, "profiler", "sample interval", "%s",
                     format_amount(interval, "s").text);
    }
}

void sampled_free(struct sampled_profile *sampled)
{
    free(sampled->places.items);
    free(sampled->entries.items);
    free(sampled->arcs.items);
}
