/* Cube's system tree as ranks, threads and hosts.
 *
 * A location's Id is its column in the values, whatever its place in the tree. Only groups of type
 * "process" are ranks: GPU streams in other groups become further threads of the process that they
 * belong to. A column that is neither one thread nor one stream is added to its rank's thread 0,
 * except the workers' sum of key_threads, which would spoil the main thread beside it. */
#include "prentice/text.h"
#include "readers/common/text_cache.h"
#include "readers/cube/cube.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HOST_LEVELS = 6 };

struct group_place {
    uint32_t owner; /* the process that the group is, or belongs to */
    /* Of a process: */
    int32_t rank;
    int32_t first_thread; /* the file's number for its main thread */
    int32_t next_thread;  /* in the file's numbering, the first that none of its threads has */
};

struct placing {
    struct reading *reading;
    const struct anchor *anchor;
    struct group_place *groups;
    uint32_t *by_column;
};

static bool damaged(const struct placing *placing, const char *what)
{
    return fail(placing->reading->error, "%s: damaged: %s", input_name(placing->reading->input),
                what);
}

static bool is_process(const struct cube_group *group)
{
    return same_text(group->kind, "process");
}

static struct text_key name_key(const char *name)
{
    return text_key(name, strlen(name));
}

/* A group that names no creator goes to the first process on its host, or else of the run. */
static void adopt_groups(struct placing *placing, uint32_t first_process)
{
    const struct anchor *anchor = placing->anchor;
    struct text_cache by_name = {0};
    struct map by_host = {0};
    for (uint32_t i = 0; i < anchor->groups.count; i++) {
        const struct cube_group *group = &anchor->groups.items[i];
        if (!is_process(group))
            continue;
        if (*group->name && text_cache_get(&by_name, name_key(group->name)) == NO_ID)
            text_cache_put(&by_name, name_key(group->name), i);
        if (map_get(&by_host, group->system_node) == NO_ID)
            map_put(&by_host, group->system_node, i);
    }
    for (uint32_t i = 0; i < anchor->groups.count; i++) {
        const struct cube_group *group = &anchor->groups.items[i];
        if (is_process(group))
            continue;
        uint32_t owner = text_cache_get(&by_name, name_key(group->creator));
        if (owner == NO_ID) {
            profile_warn(placing->reading->profile,
                         "%s locations that name no process count towards the first rank on their "
                         "host",
                         group->kind);
            owner = map_get(&by_host, group->system_node);
        }
        placing->groups[i].owner = owner == NO_ID ? first_process : owner;
    }
    text_cache_clear(&by_name);
    map_free(&by_host);
}

/* The N of "MPI Rank N", or NO_RANK. */
static int32_t rank_in_name(const struct cube_group *process)
{
    const char *last_word = strrchr(process->name, ' ');
    int32_t rank;
    if (last_word && parse_index(last_word + 1, &rank) && rank <= process->rank)
        return rank;
    return NO_RANK;
}

/* Score-P 8 numbers processes and GPU contexts with one counter, so with a GPU each, the processes
 * have the <rank> 0, 2, 4. Their names have the real ranks. */
static void take_ranks_from_names(struct placing *placing)
{
    const struct anchor *anchor = placing->anchor;
    for (size_t i = 0; i < anchor->groups.count; i++)
        if (is_process(&anchor->groups.items[i]) &&
            rank_in_name(&anchor->groups.items[i]) == NO_RANK)
            return;
    for (size_t i = 0; i < anchor->groups.count; i++)
        placing->groups[i].rank = rank_in_name(&anchor->groups.items[i]);
}

static bool find_owners(struct placing *placing)
{
    const struct anchor *anchor = placing->anchor;
    uint32_t first_process = NO_ID;
    bool others = false;
    for (uint32_t i = 0; i < anchor->groups.count; i++) {
        placing->groups[i] = (struct group_place){.owner = i, .rank = anchor->groups.items[i].rank};
        if (!is_process(&anchor->groups.items[i]))
            others = true;
        else if (anchor->groups.items[i].rank < 0)
            return damaged(placing, "a process has no rank number");
        else if (first_process == NO_ID)
            first_process = i;
    }
    if (first_process == NO_ID || !anchor->locations.count)
        return damaged(placing, "the system tree has no process with a thread");
    if (others) {
        adopt_groups(placing, first_process);
        take_ranks_from_names(placing);
    }
    return true;
}

static bool order_columns(struct placing *placing)
{
    const struct anchor *anchor = placing->anchor;
    size_t count = anchor->locations.count;
    memset(placing->by_column, 0xff, count * sizeof *placing->by_column);
    for (uint32_t i = 0; i < count; i++) {
        const struct cube_location *location = &anchor->locations.items[i];
        if (location->column >= count || placing->by_column[location->column] != NO_ID)
            return damaged(placing, "the locations' ids have gaps or repeats");
        placing->by_column[location->column] = i;
    }
    return true;
}

static bool has_own_location(const struct cube_location *location)
{
    return location->kind != LOCATION_METRIC && location->kind != LOCATION_MERGED_THREADS;
}

/* Some writers number threads on across ranks: 0-3 on rank 0, then 4-7 on rank 1. A process's
 * lowest number is therefore its main thread. */
static void find_thread_numbers(struct placing *placing)
{
    const struct anchor *anchor = placing->anchor;
    for (size_t i = 0; i < anchor->locations.count; i++) {
        const struct cube_location *location = &anchor->locations.items[i];
        struct group_place *group = &placing->groups[location->group];
        if (!has_own_location(location))
            continue;
        if (!group->next_thread || location->thread < group->first_thread)
            group->first_thread = location->thread;
        if (location->thread >= group->next_thread)
            group->next_thread = location->thread + 1;
    }
}

static bool emit_locations(struct placing *placing, uint32_t *location_of_column)
{
    const struct anchor *anchor = placing->anchor;
    struct profile *profile = placing->reading->profile;
    find_thread_numbers(placing);
    for (uint32_t column = 0; column < anchor->locations.count; column++) {
        const struct cube_location *location = &anchor->locations.items[placing->by_column[column]];
        if (!has_own_location(location))
            continue;
        uint32_t owner = placing->groups[location->group].owner;
        struct group_place *process = &placing->groups[owner];
        int32_t thread = owner == location->group ? location->thread : process->next_thread++;
        uint32_t id = (uint32_t)profile->locations.count;
        profile_location(profile, process->rank, thread - process->first_thread);
        if (profile->locations.count == id)
            return profile_failed(profile) ||
                   damaged(placing, "two locations have the same rank and thread");
        profile->locations.items[id].is_sum = location->kind == LOCATION_OTHER_WORKERS;
        location_of_column[column] = id;
    }
    for (size_t i = 0; i < anchor->locations.count; i++) {
        const struct cube_location *location = &anchor->locations.items[i];
        int32_t rank = placing->groups[placing->groups[location->group].owner].rank;
        if (!has_own_location(location))
            location_of_column[location->column] = profile_location(profile, rank, 0);
    }
    return true;
}

static size_t count_locations(const struct anchor *anchor, enum cube_location_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < anchor->locations.count; i++)
        count += anchor->locations.items[i].kind == kind;
    return count;
}

static void explain_locations(struct profile *profile, const struct anchor *anchor)
{
    size_t streams = count_locations(anchor, LOCATION_STREAM);
    if (streams) {
        profile_fact(profile, "run", "gpu streams", "%zu", streams);
        profile_warn(profile, "GPU streams count as threads, so their time (with COMPUTE IDLE) is "
                              "in each rank's sum; --threads main leaves them out");
    }
    if (count_locations(anchor, LOCATION_OTHER_WORKERS))
        profile_warn(profile, "Score-P kept only key threads: 0 is the main one, 1 the fastest and "
                              "2 the slowest. The others count only in each rank's sum");
    if (count_locations(anchor, LOCATION_MERGED_THREADS))
        profile_warn(profile, "Score-P merged threads, so only each rank's sum is shown, even with "
                              "--threads main; unset SCOREP_PROFILING_FORMAT to keep them apart");
}

/* Score-P writes a node's class before its name. */
static const char *plain_name(const struct cube_system_node *node)
{
    const char *rest = after_prefix(node->name, "node ");
    return rest ? rest : node->name;
}

/* "rack 2/midplane 1/nodecard 2", without the machine. */
static const char *qualified_name(struct profile *profile, const struct anchor *anchor,
                                  uint32_t host)
{
    const struct cube_system_node *nodes = anchor->system_nodes.items;
    uint32_t levels[MOST_HOST_LEVELS] = {host};
    size_t count = 1;
    for (uint32_t at = nodes[host].parent;
         at != NO_ID && nodes[at].parent != NO_ID && count < MOST_HOST_LEVELS;
         at = nodes[at].parent)
        levels[count++] = at;
    struct buffer path = {0};
    while (count--)
        buffer_format(&path, "%.200s%s", plain_name(&nodes[levels[count]]), count ? "/" : "");
    const char *name = profile_string(profile, path.data);
    free(path.data);
    return name;
}

static bool host_names_repeat(const struct anchor *anchor)
{
    struct text_cache by_name = {0};
    bool repeat = false;
    for (size_t i = 0; i < anchor->groups.count && !repeat; i++) {
        uint32_t host = anchor->groups.items[i].system_node;
        if (host == NO_ID || (i && host == anchor->groups.items[i - 1].system_node))
            continue;
        struct text_key key = name_key(anchor->system_nodes.items[host].name);
        uint32_t holder = text_cache_get(&by_name, key);
        if (holder == NO_ID)
            text_cache_put(&by_name, key, host);
        repeat = holder != NO_ID && holder != host;
    }
    text_cache_clear(&by_name);
    return repeat;
}

static void emit_hosts(const struct placing *placing)
{
    struct profile *profile = placing->reading->profile;
    const struct anchor *anchor = placing->anchor;
    bool qualify = host_names_repeat(anchor);
    uint32_t host = NO_ID;
    const char *name = NULL;
    for (size_t i = 0; i < anchor->groups.count; i++) {
        const struct cube_group *group = &anchor->groups.items[i];
        if (!is_process(group) || group->system_node == NO_ID)
            continue;
        if (group->system_node != host) {
            host = group->system_node;
            name = qualify ? qualified_name(profile, anchor, host)
                           : plain_name(&anchor->system_nodes.items[host]);
        }
        profile_set_host(profile, placing->groups[i].rank, name);
    }
}

uint32_t *cube_emit_system(struct reading *reading, const struct anchor *anchor)
{
    struct placing placing = {
        .reading = reading,
        .anchor = anchor,
        .groups = xcalloc(anchor->groups.count, sizeof(struct group_place)),
        .by_column = xcalloc(anchor->locations.count, sizeof(uint32_t)),
    };
    uint32_t *location_of_column = xcalloc(anchor->locations.count, sizeof(uint32_t));
    if (find_owners(&placing) && order_columns(&placing) &&
        emit_locations(&placing, location_of_column)) {
        explain_locations(reading->profile, anchor);
        emit_hosts(&placing);
    } else {
        free(location_of_column);
        location_of_column = NULL;
    }
    free(placing.groups);
    free(placing.by_column);
    return location_of_column;
}
