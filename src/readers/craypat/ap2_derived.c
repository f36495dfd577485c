/* The figures that pat_report works out from a run's counters: power, and the memory traffic of
 * AMD processors. An .ap2 file holds neither them nor their formulas. The formulas here reproduce
 * the lines that pat_report prints, under its own labels. */
#include "ap2.h"
#include "prentice/text.h"

enum { CACHE_LINE_BYTES = 64 };

/* The whole run's value of the counter of that name, whatever qualifiers follow it after a colon.
 * Unknown if there is none. */
static double run_counter(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        const char *rest = after_prefix(counter->counter, name);
        if (rest && (!*rest || *rest == ':') && !counter->name && counter->rank == NO_RANK)
            return counter->value;
    }
    return UNKNOWN;
}

static void emit_power(struct profile *profile)
{
    static const struct {
        const char *energy, *power;
    } meters[] = {
        {"PM Energy Node", "PM Power Node"},
        {"PM Energy Cpu", "PM Power Cpu"},
        {"PM Energy Memory", "PM Power Memory"},
    };
    double seconds = run_counter(profile, "Process Time");
    for (size_t i = 0; i < COUNT_OF(meters) && seconds > 0; i++) {
        double joules = run_counter(profile, meters[i].energy);
        if (known(joules))
            profile_counter(profile, NULL, NO_RANK, meters[i].power, joules / seconds, "W");
    }
}

static void emit_traffic(struct profile *profile, const char *label, double lines)
{
    profile_counter(profile, NULL, NO_RANK, label, lines * CACHE_LINE_BYTES / 1e9, "GB");
}

/* A core does not count its memory traffic, so this is an estimate. The counters tell where the L2
 * prefetcher's lines came from, and demand reads and writes are taken to reach memory as often.
 *
 * Example: of 100 prefetches 40 hit L2 and 30 hit L3, so 60 left the core and 30 reached memory. Of
 * 10 demand reads that left the core, half are then from memory: 35 lines are read in all. */
static void emit_memory_traffic(struct profile *profile)
{
    double prefetches = run_counter(profile, "REQUESTS_TO_L2_GROUP1:L2_HW_PF");
    double off_core = prefetches - run_counter(profile, "L2_PREFETCH_HIT_L2");
    double from_memory = off_core - run_counter(profile, "L2_PREFETCH_HIT_L3");
    double demand_reads =
        run_counter(profile, "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C");
    double writes = run_counter(profile, "REQUESTS_TO_L2_GROUP1:RD_BLK_X");

    /* Where the hits include the L1 prefetcher's, they can outnumber the L2 prefetches. pat_report
     * then prints no traffic. */
    if (!(from_memory > 0) || !known(demand_reads) || !known(writes))
        return;
    double lines_read = from_memory + demand_reads * from_memory / off_core;
    double lines_written = writes * from_memory / prefetches;
    emit_traffic(profile, "Read Memory Traffic GBytes", lines_read);
    emit_traffic(profile, "Write Memory Traffic GBytes", lines_written);
    emit_traffic(profile, "Memory Traffic GBytes", lines_read + lines_written);
    double seconds = run_counter(profile, "Thread Time");
    if (seconds > 0)
        profile_counter(profile, NULL, NO_RANK, "Memory Traffic GBytes / Sec",
                        (lines_read + lines_written) * CACHE_LINE_BYTES / 1e9 / seconds, "GB/s");
}

void ap2_emit_derived(struct profile *profile)
{
    emit_power(profile);
    emit_memory_traffic(profile);
}
