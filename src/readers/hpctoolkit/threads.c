/* A profile is a thread or a GPU stream. A tuple such as NODE 0, RANK 3, THREAD 1 says which, with
 * kinds that meta.db names. The first profile is a summary of the others. */
#include "readers/hpctoolkit/threads.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { META_SECTION_KINDS = 1, SECTION_PROFILES = 0, SECTION_TUPLES = 1 };
enum { TUPLE_AT = 32, PROFILE_FLAGS_AT = 40, PROFILE_SIZE = 44, IS_SUMMARY = 1 };
enum { ELEMENTS_AT = 8, LOGICAL_ID_AT = 4, PHYSICAL_ID_AT = 8, ELEMENT_SIZE = 16 };

struct identity_tuple {
    uint32_t profile;
    int32_t rank, thread;
    bool has_host, is_stream;
    uint32_t host;
};

struct identity_tuples {
    VEC(struct identity_tuple) list;
};

static struct identity_tuple read_tuple(struct extract *tuples, uint64_t at, struct extract *meta)
{
    uint64_t section = extract_section_start(meta, META_SECTION_KINDS);
    struct record_array kinds = {extract_pointer(meta, section),
                                 extract_number(meta, section + 8, 1), sizeof(uint64_t)};
    struct record_array elements = extract_array(
        tuples,
        (struct record_array){at + ELEMENTS_AT, extract_number(tuples, at, 2), ELEMENT_SIZE},
        ELEMENT_SIZE);
    struct identity_tuple tuple = {0};
    for (uint64_t i = 0; i < elements.count; i++) {
        uint64_t element = record_at(elements, i), kind = extract_number(tuples, element, 1);
        uint64_t id = extract_number(tuples, element + LOGICAL_ID_AT, 4);
        tuples->overrun |= kind >= kinds.count;
        const char *name = extract_string(meta, record_at(kinds, kind));
        if (same_text(name, "RANK")) {
            tuple.rank = capped_rank(id);
        } else if (same_text(name, "THREAD")) {
            tuple.thread = id < MAX_LOCATIONS ? (int32_t)id : MAX_LOCATIONS;
        } else if (same_text(name, "NODE")) {
            tuple.has_host = true;
            tuple.host = (uint32_t)extract_number(tuples, element + PHYSICAL_ID_AT, 4);
        } else if (starts_with(name, "GPU")) {
            tuple.is_stream = true;
        }
    }
    return tuple;
}

static int compare_tuples(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct identity_tuple *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    if (a->is_stream != b->is_stream)
        return a->is_stream - b->is_stream;
    if (a->thread != b->thread)
        return a->thread - b->thread;
    return (a->profile > b->profile) - (a->profile < b->profile);
}

/* A rank's GPU streams are numbered after its threads. The database has no host names, only what
 * `hostid` prints. */
static void add_locations(struct thread_columns *columns, struct identity_tuples *tuples,
                          struct profile *profile)
{
    struct identity_tuple *list = tuples->list.items;
    sort_items(list, tuples->list.count, sizeof *list, compare_tuples, NULL);
    for (size_t i = 0; i < tuples->list.count && !profile_failed(profile); i++) {
        bool starts_rank = i == 0 || list[i - 1].rank != list[i].rank;
        if (list[i].is_stream)
            list[i].thread = starts_rank ? 0 : list[i - 1].thread + 1;
        if (!starts_rank && list[i].thread == list[i - 1].thread)
            profile_warn(profile, "several processes have the same rank, or none; their threads of "
                                  "equal number are added up");
        columns->by_profile.items[list[i].profile] =
            profile_location(profile, list[i].rank, list[i].thread);
        if (starts_rank && list[i].has_host) {
            char host[32];
            snprintf(host, sizeof host, "hostid-%08" PRIx32, list[i].host);
            profile_set_host(profile, list[i].rank, host);
        }
    }
}

bool threads_read(struct thread_columns *columns, const struct database_file *file,
                  struct extract *meta, struct reading *reading)
{
    struct extract list = {0}, tuples = {0};
    struct identity_tuples found = {0};
    bool ok = extract_section(&list, file, SECTION_PROFILES, reading->error) &&
              extract_section(&tuples, file, SECTION_TUPLES, reading->error);
    struct record_array profiles = {0};
    if (ok)
        profiles = extract_array(&list,
                                 (struct record_array){extract_pointer(&list, list.start),
                                                       extract_number(&list, list.start + 8, 4),
                                                       extract_number(&list, list.start + 12, 1)},
                                 PROFILE_SIZE);
    for (uint32_t i = 0; i < profiles.count && !tuples.overrun; i++) {
        uint64_t at = record_at(profiles, i);
        vec_push(&columns->by_profile, NO_ID);
        if (i == 0 || extract_number(&list, at + PROFILE_FLAGS_AT, 4) & IS_SUMMARY)
            continue;
        struct identity_tuple tuple =
            read_tuple(&tuples, extract_pointer(&list, at + TUPLE_AT), meta);
        tuple.profile = i;
        bool has_values = extract_number(&list, at, 8) > 0;
        if (has_values || !tuple.is_stream)
            vec_push(&found.list, tuple);
    }
    if (ok && (list.overrun || tuples.overrun || meta->overrun || !found.list.count))
        ok = database_damaged(file, "its list of threads does not check out", reading->error);
    if (ok)
        add_locations(columns, &found, reading->profile);
    free(found.list.items);
    free(list.bytes);
    free(tuples.bytes);
    return ok;
}
