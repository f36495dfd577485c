/* Once a run's per-process reports are read: how many ranks it had, and which are unknown. */
#include "load/assembly.h"

#include <stdlib.h>

enum {
    RANGES_NAMED = 12,
    ONE_RUN_SECONDS = 6 * 3600, /* ranks write their files at about the same time */
};

static void raise_rank_count(struct profile *profile, int32_t rank)
{
    if (profile->rank_count <= rank)
        profile->rank_count = rank + 1;
}

static void drop_failed_ranks(struct assembly *assembly)
{
    struct profile *profile = assembly->reading.profile;
    for (size_t i = 0; i < assembly->run->files.count; i++) {
        const struct outcome *outcome = &assembly->outcomes[i];
        uint32_t holder = map_get(&assembly->file_by_rank, (uint64_t)outcome->rank);
        if (outcome->failure && (holder == NO_ID || holder == i))
            profile_drop_rank(profile, outcome->rank);
        if (assembly->run->files.count > 1 && !outcome->rank_reported)
            raise_rank_count(profile, outcome->rank);
    }
}

static void find_unknown_ranks(const struct assembly *assembly, struct rank_set *unknown)
{
    const struct profile *profile = assembly->reading.profile;
    for (int32_t number = 0; number < profile->rank_count; number++) {
        const struct rank *rank = profile_find_rank(profile, number);
        bool has_file = map_get(&assembly->file_by_rank, (uint64_t)number) != NO_ID ||
                        rank_set_has(&assembly->labelled_ranks, number);
        if (rank ? rank->dropped : !has_file)
            rank_set_add(unknown, number, number);
    }
}

static void warn_of_unknown_ranks(const struct assembly *assembly)
{
    struct rank_set unknown = {0};
    find_unknown_ranks(assembly, &unknown);
    size_t count = rank_set_size(&unknown);
    if (count) {
        struct buffer list = {0};
        rank_set_format(&unknown, RANGES_NAMED, &list);
        profile_warn(assembly->reading.profile,
                     "no readable report for %s %s: unknown, and left out of the statistics",
                     count == 1 ? "rank" : "ranks", buffer_text(&list));
        free(list.data);
    }
    rank_set_free(&unknown);
}

/* Process ids do not show that a program was run twice in one directory, but the times may. */
static void warn_of_spread_times(const struct assembly *assembly)
{
    const struct run *run = assembly->run;
    time_t oldest = run->modified.tv_sec;
    for (size_t i = 0; i < run->files.count; i++)
        if (!assembly->outcomes[i].failure && run->files.items[i]->modified.tv_sec < oldest)
            oldest = run->files.items[i]->modified.tv_sec;
    double seconds = difftime(run->modified.tv_sec, oldest);
    if (seconds > ONE_RUN_SECONDS && !assembly->catalog->as_ranks)
        profile_warn(assembly->reading.profile,
                     "%s were written %.0f hours apart; if they are not the ranks of one run, name "
                     "only that run's files",
                     run->summary.label, seconds / 3600);
}

void assembly_account_for_ranks(struct assembly *assembly)
{
    struct profile *profile = assembly->reading.profile;
    const struct run *run = assembly->run;
    drop_failed_ranks(assembly);
    if (run->files.count == 1 && !assembly->ranks_from_labels)
        return;

    size_t reported = 0;
    for (size_t i = 0; i < run->files.count; i++)
        reported += assembly->outcomes[i].rank_reported;
    for (size_t i = 0; i < profile->ranks.count; i++)
        raise_rank_count(profile, profile->ranks.items[i].number);
    const char *origin = "a guess, from the numeric order of the file names";
    if (assembly->ranks_from_labels)
        origin = "from the labels in the job log";
    else if (reported >= assembly->read_count)
        origin = "as the files state them";
    else if (run->ranks_from_names)
        origin = "from the numbers in the file names";
    else
        warn_of_spread_times(assembly);
    profile_fact(profile, "run", "rank numbers", "%s", origin);

    /* One rank that prints for all leaves nothing unknown. */
    if (assembly->highest_label > 0 &&
        profile->ranks.count <= rank_set_size(&assembly->labelled_ranks))
        raise_rank_count(profile, assembly->highest_label);
    warn_of_unknown_ranks(assembly);
}
