/* Which files are named like the ranks of one run, and which number in the names is the rank.
 *
 * Names that differ in more than numbers (in a host, or a directory) belong together only if one
 * of their numbers counts up from 0. Names that differ only in numbers belong together unless a
 * number tells runs apart: report1 and report2, or two job ids. */
#include "load/catalog.h"
#include "load/name_parts.h"
#include "prentice/bounds.h"

#include <stdlib.h>
#include <string.h>

/* Process ids end at 2^22, so a larger number is a job id or a time. */
enum { LARGEST_PROCESS_ID = 1 << 22 };
#define NO_COLUMN SIZE_MAX

struct name {
    struct file *file;
    size_t first_number, number_count;
    uint64_t key; /* what the current step groups or sorts by */
    size_t position;
};

struct group {
    struct name *names;
    size_t count;
};

/* One of the numbers, over all names of a group. */
struct column {
    uint64_t least, most;
    size_t distinct;
    enum number_role role;
};

struct grouping {
    struct name_parts parts;
    VEC(struct column) columns;
    VEC(struct group) pending;
    struct files sorted;
    uint32_t families;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_keys(const void *left, const void *right, void *context)
{
    (void)context;
    const struct name *a = left, *b = right;
    int order = compare_numbers(a->key, b->key);
    return order ? order : compare_numbers(a->position, b->position);
}

static int compare_names(const void *left, const void *right, void *context)
{
    (void)context;
    const struct name *a = left, *b = right;
    return compare_naturally(a->file->plain_path, b->file->plain_path);
}

static int compare_keys_then_newest(const void *left, const void *right, void *context)
{
    const struct name *a = left, *b = right;
    int order = a->key == b->key ? compare_times(b->file->modified, a->file->modified) : 0;
    return order ? order : compare_keys(left, right, context);
}

static void sort_group(struct group group, int (*compare)(const void *, const void *, void *))
{
    sort_items(group.names, group.count, sizeof *group.names, compare, NULL);
}

static struct name_number number_at(const struct grouping *grouping, const struct name *name,
                                    size_t column)
{
    return grouping->parts.numbers.items[name->first_number + column];
}

static void key_by_column(const struct grouping *grouping, struct group group, size_t column)
{
    for (size_t i = 0; i < group.count; i++)
        group.names[i].key = number_at(grouping, &group.names[i], column).value;
}

static void measure_columns(struct grouping *grouping, struct group group)
{
    grouping->columns.count = 0;
    for (size_t index = 0; index < group.names[0].number_count; index++) {
        struct column column = {.least = UINT64_MAX};
        struct map values = {0};
        for (size_t i = 0; i < group.count; i++) {
            struct name_number number = number_at(grouping, &group.names[i], index);
            map_put(&values, number.value, 0);
            column.least = number.value < column.least ? number.value : column.least;
            column.most = number.value > column.most ? number.value : column.most;
            column.role = number.role > column.role ? number.role : column.role;
        }
        column.distinct = values.entries.count;
        map_free(&values);
        vec_push(&grouping->columns, column);
    }
}

static bool is_dense(const struct column *column)
{
    return column->most < 2 * (uint64_t)column->distinct && column->most < MAX_RANKS;
}

static bool counts_runs(const struct column *column, size_t names)
{
    (void)names;
    return column->role == NUMBER_RUN || (column->role == NUMBER_LIKELY_RUN && column->least > 0) ||
           (column->role == NUMBER_MAYBE_RUN && column->least == 1) ||
           (column->role == NUMBER_PLAIN && column->least > LARGEST_PROCESS_ID);
}

static bool counts_ranks(const struct column *column, size_t names)
{
    return column->distinct == names && is_dense(column) && column->role != NUMBER_HOST &&
           !counts_runs(column, names);
}

static bool counts_ranks_from_0(const struct column *column, size_t names)
{
    return column->least == 0 && counts_ranks(column, names);
}

static bool repeats_ranks(const struct column *column, size_t names)
{
    return column->role == NUMBER_PLAIN && column->least == 0 && is_dense(column) &&
           column->distinct < names;
}

static bool counts_jobs(const struct column *column, size_t names)
{
    return column->role == NUMBER_PLAIN && !is_dense(column) && column->distinct * 2 <= names;
}

static bool counts_processes(const struct column *column, size_t names)
{
    return column->role == NUMBER_PLAIN && !is_dense(column) && column->distinct == names;
}

static bool counts_hosts(const struct column *column, size_t names)
{
    (void)names;
    return column->role == NUMBER_HOST || column->role == NUMBER_WORDED;
}

/* The first number that differs between the names and passes the test. */
static size_t find_column(const struct grouping *grouping, struct group group,
                          bool (*test)(const struct column *column, size_t names))
{
    for (size_t i = 0; i < grouping->columns.count; i++)
        if (grouping->columns.items[i].distinct > 1 &&
            test(&grouping->columns.items[i], group.count))
            return i;
    return NO_COLUMN;
}

static void add_family(struct grouping *grouping, struct group group, size_t rank_column)
{
    if (rank_column != NO_COLUMN)
        key_by_column(grouping, group, rank_column);
    sort_group(group, rank_column != NO_COLUMN ? compare_keys : compare_names);
    for (size_t i = 0; i < group.count; i++) {
        struct file *file = group.names[i].file;
        file->family = grouping->families;
        file->named_rank = rank_column != NO_COLUMN ? (int32_t)group.names[i].key : NO_RANK;
        vec_push(&grouping->sorted, file);
    }
    grouping->families++;
}

static void split_by_key(struct grouping *grouping, struct group group)
{
    sort_group(group, compare_keys);
    for (size_t first = 0, end = 0; first < group.count; first = end) {
        while (end < group.count && group.names[end].key == group.names[first].key)
            end++;
        vec_push(&grouping->pending, (struct group){group.names + first, end - first});
    }
}

/* gmon.RANK.PID, run twice: the newest file of each rank is of one run, the next of another. */
static void split_by_age(struct grouping *grouping, struct group group, size_t rank_column)
{
    key_by_column(grouping, group, rank_column);
    sort_group(group, compare_keys_then_newest);
    uint64_t rank = UINT64_MAX, age = 0;
    for (size_t i = 0; i < group.count; i++) {
        age = group.names[i].key == rank ? age + 1 : 0;
        rank = group.names[i].key;
        group.names[i].key = age;
    }
    split_by_key(grouping, group);
}

/* Makes a family of names that differ only in numbers, or splits them into pending groups. */
static void settle(struct grouping *grouping, struct group group)
{
    size_t ranks = find_column(grouping, group, counts_ranks_from_0);
    if (ranks != NO_COLUMN) {
        add_family(grouping, group, ranks);
        return;
    }
    size_t runs = find_column(grouping, group, counts_runs);
    size_t repeated = find_column(grouping, group, repeats_ranks);
    bool has_hosts = find_column(grouping, group, counts_hosts) != NO_COLUMN;
    ranks = find_column(grouping, group, counts_ranks);
    /* Process ids repeat from host to host, and would look like job ids. */
    if (runs == NO_COLUMN && ranks == NO_COLUMN && (repeated != NO_COLUMN || !has_hosts))
        runs = find_column(grouping, group, counts_jobs);

    if (runs != NO_COLUMN) {
        key_by_column(grouping, group, runs);
        split_by_key(grouping, group);
    } else if (ranks == NO_COLUMN && repeated != NO_COLUMN && !has_hosts &&
               find_column(grouping, group, counts_processes) != NO_COLUMN) {
        split_by_age(grouping, group, repeated);
    } else {
        add_family(grouping, group, ranks);
    }
}

static void split_by_pattern(struct grouping *grouping, struct group all, enum looseness looseness)
{
    struct name_parts *parts = &grouping->parts;
    struct strings patterns = {0};
    parts->numbers.count = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct name *name = &all.names[i];
        name->first_number = parts->numbers.count;
        name_parts_add(parts, name->file->plain_path, looseness);
        name->number_count = parts->numbers.count - name->first_number;
        buffer_add_bytes(&parts->pattern, &name->number_count, sizeof name->number_count);
        name->key = strings_id(&patterns, parts->pattern.data, parts->pattern.length);
    }
    strings_free(&patterns);
    split_by_key(grouping, all);
}

/* Returns the names that are still without a family. */
static struct group take_families(struct grouping *grouping, struct group all,
                                  enum looseness looseness)
{
    struct group rest = {all.names, 0};
    grouping->pending.count = 0;
    split_by_pattern(grouping, all, looseness);
    for (size_t i = 0; i < grouping->pending.count; i++) {
        struct group group = grouping->pending.items[i];
        measure_columns(grouping, group);
        if (looseness == LOOSE_NUMBERS ||
            find_column(grouping, group, counts_ranks_from_0) != NO_COLUMN) {
            settle(grouping, group);
        } else {
            memmove(rest.names + rest.count, group.names, group.count * sizeof *group.names);
            rest.count += group.count;
        }
    }
    return rest;
}

void names_find_families(struct files *files)
{
    struct name *names = xcalloc(files->count + 1, sizeof *names);
    for (size_t i = 0; i < files->count; i++)
        names[i] = (struct name){.file = files->items[i], .position = i};

    struct grouping grouping = {0};
    struct group rest = {names, files->count};
    for (enum looseness looseness = LOOSE_HOSTS; looseness <= LOOSE_NUMBERS; looseness++)
        rest = take_families(&grouping, rest, looseness);

    free(files->items);
    *files = grouping.sorted;
    free(grouping.parts.pattern.data);
    free(grouping.parts.numbers.items);
    free(grouping.columns.items);
    free(grouping.pending.items);
    free(names);
}

size_t names_family_size(const struct files *files, size_t first)
{
    size_t end = first;
    while (end < files->count && files->items[end]->family == files->items[first]->family)
        end++;
    return end - first;
}
