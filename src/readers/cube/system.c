/* Cube's system tree as ranks, threads and hosts.
 *
 * A location's Id is its column in the values, whatever its place in the tree. Only groups of type
 * "process" are ranks: GPU streams and metric locations in other groups become further threads of
 * the process that they belong to. */
#include "prentice/text.h"
#include "readers/common/text_cache.h"
#include "readers/cube/cube.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HOST_LEVELS = 6 };

struct placing {
    struct reading *reading;
    const struct anchor *anchor;
    uint32_t *owners;      /* by group: the process that it is, or belongs to */
    int32_t *next_threads; /* by process: the first number that none of its own threads has */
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
        placing->owners[i] = owner == NO_ID ? first_process : owner;
    }
    text_cache_clear(&by_name);
    map_free(&by_host);
}

static bool find_owners(struct placing *placing)
{
    const struct anchor *anchor = placing->anchor;
    uint32_t first_process = NO_ID;
    bool others = false;
    for (uint32_t i = 0; i < anchor->groups.count; i++) {
        placing->owners[i] = i;
        if (!is_process(&anchor->groups.items[i]))
            others = true;
        else if (anchor->groups.items[i].rank < 0)
            return damaged(placing, "a process has no rank number");
        else if (first_process == NO_ID)
            first_process = i;
    }
    if (first_process == NO_ID || !anchor->locations.count)
        return damaged(placing, "the system tree has no process with a thread");
    if (others)
        adopt_groups(placing, first_process);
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
        if (location->thread >= placing->next_threads[location->group])
            placing->next_threads[location->group] = location->thread + 1;
    }
    return true;
}

static bool emit_locations(struct placing *placing)
{
    const struct anchor *anchor = placing->anchor;
    struct profile *profile = placing->reading->profile;
    size_t streams = 0;
    for (uint32_t column = 0; column < anchor->locations.count; column++) {
        const struct cube_location *location = &anchor->locations.items[placing->by_column[column]];
        uint32_t owner = placing->owners[location->group];
        int32_t thread =
            owner == location->group ? location->thread : placing->next_threads[owner]++;
        if (profile_location(profile, anchor->groups.items[owner].rank, thread) != column)
            return profile_failed(profile) ||
                   damaged(placing, "two locations have the same rank and thread");
        streams += location->is_stream;
    }
    if (streams) {
        profile_fact(profile, "run", "gpu streams", "%zu", streams);
        profile_warn(profile, "GPU streams count as threads, so their time (with COMPUTE IDLE) is "
                              "in each rank's sum; --threads main leaves them out");
    }
    return true;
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

static void emit_hosts(struct profile *profile, const struct anchor *anchor)
{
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
        profile_set_host(profile, group->rank, name);
    }
}

bool cube_emit_system(struct reading *reading, const struct anchor *anchor)
{
    struct placing placing = {
        .reading = reading,
        .anchor = anchor,
        .owners = xcalloc(anchor->groups.count, sizeof(uint32_t)),
        .next_threads = xcalloc(anchor->groups.count, sizeof(int32_t)),
        .by_column = xcalloc(anchor->locations.count, sizeof(uint32_t)),
    };
    bool reported = find_owners(&placing) && order_columns(&placing) && emit_locations(&placing);
    if (reported)
        emit_hosts(reading->profile, anchor);
    free(placing.owners);
    free(placing.next_threads);
    free(placing.by_column);
    return reported;
}
