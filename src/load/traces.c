/* A directory may hold both a profile and a trace of one run. The profile opens, being much
 * quicker to read, and the trace takes its place when times are needed. */
#include "load/catalog.h"
#include "prentice/times.h"

size_t catalog_trace_of(const struct catalog *catalog, size_t index)
{
    for (size_t i = 0; i < catalog->runs.count; i++)
        if (run_is_trace_of(catalog->runs.items[i], catalog->runs.items[index]))
            return i;
    return index;
}

void catalog_want_times(struct catalog *catalog, struct times_request times)
{
    catalog->times = times;
}

void offer_times_of_trace(const struct catalog *catalog, size_t index, struct profile *profile)
{
    size_t trace = catalog_trace_of(catalog, index);
    if (trace == index)
        return;
    profile_offer_times_of_trace(profile);
    profile_keep_file(profile, catalog->runs.items[trace]->summary.label);
    profile_fact(profile, "run", "trace", "%s, for the time line, traffic, windows and waits",
                 catalog->runs.items[trace]->summary.label);
}
