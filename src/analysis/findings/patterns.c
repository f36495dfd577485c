#include "analysis/findings/patterns.h"

#include <stdlib.h>
#include <string.h>

/* With fewer slow ranks on each, several slow hosts may be chance. */
enum { FEWEST_PER_SLOW_HOST = 4 };

struct trial {
    const struct observations *observed;
    const bool *slow;
    size_t slow_count;
    bool *set; /* the regular set that is being tried */
    int32_t stride;
};

struct host_ranks {
    size_t ranks, slow;
};

/* Returns how many hosts are mostly slow, having put their ranks in the set; 0 where hosts cannot
 * tell anything, as with one host or one rank on each. */
static size_t try_hosts(struct trial *trial, size_t *host_count)
{
    const struct observations *observed = trial->observed;
    struct map index = {0};
    struct host_ranks *hosts = xcalloc(observed->count, sizeof *hosts);
    bool all_known = true;
    for (size_t i = 0; i < observed->count; i++) {
        uintptr_t host = (uintptr_t)observed->entries[i].host;
        all_known = all_known && host;
        if (map_get(&index, host) == NO_ID)
            map_put(&index, host, (uint32_t)index.entries.count);
        hosts[map_get(&index, host)].ranks++;
        hosts[map_get(&index, host)].slow += trial->slow[i];
    }
    size_t slow_hosts = 0;
    *host_count = index.entries.count;
    for (size_t i = 0; i < *host_count; i++)
        slow_hosts += 2 * hosts[i].slow > hosts[i].ranks;
    for (size_t i = 0; i < observed->count; i++) {
        const struct host_ranks *host =
            &hosts[map_get(&index, (uintptr_t)observed->entries[i].host)];
        trial->set[i] = 2 * host->slow > host->ranks;
    }
    map_free(&index);
    free(hosts);
    return all_known && *host_count > 1 && 2 * *host_count <= observed->count ? slow_hosts : 0;
}

static bool try_one_host(struct trial *trial)
{
    size_t host_count;
    return try_hosts(trial, &host_count) == 1;
}

static bool try_few_hosts(struct trial *trial)
{
    size_t host_count, slow_hosts = try_hosts(trial, &host_count);
    return slow_hosts && 2 * slow_hosts <= host_count &&
           trial->slow_count >= FEWEST_PER_SLOW_HOST * slow_hosts;
}

static uint32_t commonest(const struct map *counts)
{
    const struct map_entry *best = NULL;
    for (size_t i = 0; i < counts->entries.count; i++)
        if (!best || counts->entries.items[i].value > best->value)
            best = &counts->entries.items[i];
    return best ? (uint32_t)best->key : 0;
}

static void count_in(struct map *counts, int32_t key)
{
    uint32_t count = map_get(counts, (uint64_t)key);
    map_put(counts, (uint64_t)key, count == NO_ID ? 1 : count + 1);
}

static bool try_stride(struct trial *trial)
{
    const struct observations *observed = trial->observed;
    struct map gaps = {0}, offsets = {0};
    for (size_t i = 0, previous = SIZE_MAX; i < observed->count; i++) {
        if (trial->slow[i] && previous != SIZE_MAX)
            count_in(&gaps, observed->numbers[i] - observed->numbers[previous]);
        previous = trial->slow[i] ? i : previous;
    }
    int32_t stride = trial->stride = (int32_t)commonest(&gaps);
    for (size_t i = 0; stride > 1 && i < observed->count; i++)
        if (trial->slow[i])
            count_in(&offsets, observed->numbers[i] % stride);
    int32_t offset = (int32_t)commonest(&offsets);
    for (size_t i = 0; stride > 1 && i < observed->count; i++)
        trial->set[i] = observed->numbers[i] % stride == offset;
    map_free(&gaps);
    map_free(&offsets);
    /* Any two ranks far enough apart look like a stride. */
    return stride > 1 && (trial->slow_count > 2 || 2 * (size_t)stride == observed->count);
}

/* The run of ranks in which the slow ones outnumber the others by most. */
static bool try_block(struct trial *trial)
{
    size_t first = 0, end = 0, start = 0;
    long best = 0, score = 0;
    for (size_t i = 0; i < trial->observed->count; i++) {
        if (score <= 0)
            score = 0, start = i;
        score += trial->slow[i] ? 1 : -1;
        if (score > best)
            best = score, first = start, end = i + 1;
    }
    for (size_t i = 0; i < trial->observed->count; i++)
        trial->set[i] = i >= first && i < end;
    return end - first > 1;
}

void match_pattern(const struct observations *observed, struct outliers *outliers, double tolerance)
{
    /* Whole hosts in a row are more likely a block of the program's domain than faulty machines. */
    static const struct {
        enum rank_pattern pattern;
        bool (*fill)(struct trial *trial);
    } trials[] = {
        {PATTERN_HOST, try_one_host},
        {PATTERN_BLOCK, try_block},
        {PATTERN_STRIDE, try_stride},
        {PATTERN_HOST, try_few_hosts},
    };
    size_t slow = outliers->contrast.count, others = observed->count - slow;
    if (slow == 1) {
        outliers->pattern = PATTERN_RANK;
        return;
    }
    struct trial trial = {observed, outliers->slow, slow, xcalloc(observed->count, sizeof(bool)),
                          0};
    size_t slowest = 0;
    for (size_t i = 0; i < observed->count; i++)
        slowest = observed->values[i] > observed->values[slowest] ? i : slowest;
    bool *best = xcalloc(observed->count, sizeof *best);
    double allowed = floor(tolerance * (double)(slow < others ? slow : others)) + 1;
    for (size_t t = 0; t < COUNT_OF(trials); t++) {
        if (!trials[t].fill(&trial))
            continue;
        double misfits = 0;
        for (size_t i = 0; i < observed->count; i++)
            misfits += trial.set[i] != outliers->slow[i];
        if (misfits >= allowed || !trial.set[slowest])
            continue;
        allowed = misfits / 2; /* a later pattern must fit twice as well */
        outliers->pattern = trials[t].pattern;
        outliers->stride = trial.stride;
        memcpy(best, trial.set, observed->count * sizeof *best);
    }
    if (outliers->pattern != PATTERN_SCATTERED)
        memcpy(outliers->slow, best, observed->count * sizeof *best);
    free(best);
    free(trial.set);
}
