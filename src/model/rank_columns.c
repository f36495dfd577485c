#include "model/rank_columns.h"

#include "model/builder_private.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Columns start when a subject has this many entries, and has them for one in so many of the ranks.
 * With fewer, as in a table of each function's three extreme ranks, columns would be the larger. */
enum { FEWEST_ENTRIES = 16, SPARSEST_RANKS = 32 };
/* Above any count of entries. */
enum { IN_COLUMNS = 1 << 30 };

static const size_t figure_offsets[] = {
    offsetof(struct figures, self),     offsetof(struct figures, total),
    offsetof(struct figures, calls),    offsetof(struct figures, mpi),
    offsetof(struct figures, self_pct), offsetof(struct figures, total_pct),
    offsetof(struct figures, min),      offsetof(struct figures, max),
    offsetof(struct figures, imb),      offsetof(struct figures, imb_pct),
};

/* The last column is for `max_rank`. */
enum { MAX_RANK_COLUMN = COUNT_OF(figure_offsets), COLUMN_COUNT };

/* By index in profile.ranks. Each reaches only as far as its last known value. */
struct subject_columns {
    VEC(bool) has_entry;
    VEC(double) columns[COLUMN_COUNT];
};

uint64_t reported_subject_key(uint32_t metric, struct subject subject)
{
    return map_pair(metric << 8 | subject.kind, subject.id);
}

static double value_at(const struct subject_columns *subject, size_t column, uint32_t slot)
{
    return slot < subject->columns[column].count ? subject->columns[column].items[slot] : UNKNOWN;
}

static void set_value(struct subject_columns *subject, size_t column, uint32_t slot, double value)
{
    if (!known(value) && slot >= subject->columns[column].count)
        return;
    while (subject->columns[column].count <= slot)
        vec_push(&subject->columns[column], UNKNOWN);
    subject->columns[column].items[slot] = value;
}

static struct figures figures_at(const struct subject_columns *subject, uint32_t slot)
{
    struct figures figures = unknown_figures();
    for (size_t i = 0; i < COUNT_OF(figure_offsets); i++) {
        double value = value_at(subject, i, slot);
        memcpy((char *)&figures + figure_offsets[i], &value, sizeof value);
    }
    if (known(value_at(subject, MAX_RANK_COLUMN, slot)))
        figures.max_rank = (int32_t)value_at(subject, MAX_RANK_COLUMN, slot);
    return figures;
}

static void close_entry(struct rank_columns *columns)
{
    if (!columns->is_open)
        return;
    columns->is_open = false;
    struct subject_columns *subject = &columns->subjects.items[columns->open_subject];
    uint32_t slot = columns->open_slot;
    while (subject->has_entry.count <= slot)
        vec_push(&subject->has_entry, false);
    subject->has_entry.items[slot] = true;
    for (size_t i = 0; i < COUNT_OF(figure_offsets); i++) {
        double value;
        memcpy(&value, (const char *)&columns->open + figure_offsets[i], sizeof value);
        set_value(subject, i, slot, value);
    }
    int32_t max_rank = columns->open.max_rank;
    set_value(subject, MAX_RANK_COLUMN, slot, max_rank == NO_RANK ? UNKNOWN : max_rank);
}

/* The other kinds have few subjects, and are looked for among the ordinary entries. */
static bool may_have_columns(enum subject_kind kind)
{
    return kind == SUBJECT_FUNCTION || kind == SUBJECT_NODE || kind == SUBJECT_LINE ||
           kind == SUBJECT_CHAIN;
}

struct figures *rank_columns_open(struct profile *profile, uint32_t metric, struct subject subject,
                                  uint32_t rank_slot)
{
    struct rank_columns *columns = &profile->builder->rank_columns;
    if (!may_have_columns(subject.kind) || profile->ranks.count <= FEWEST_ENTRIES)
        return NULL;
    uint64_t key = reported_subject_key(metric, subject);
    uint32_t held = map_get(&columns->by_subject, key);
    if (held == NO_ID)
        held = 0;
    if (held < FEWEST_ENTRIES || held < profile->ranks.count / SPARSEST_RANKS) {
        map_put(&columns->by_subject, key, held + 1);
        return NULL;
    }
    if (held < IN_COLUMNS) {
        held = IN_COLUMNS + (uint32_t)columns->subjects.count;
        map_put(&columns->by_subject, key, held);
        vec_push(&columns->subjects, (struct subject_columns){0});
    }
    close_entry(columns);
    columns->is_open = true;
    columns->open_subject = held - IN_COLUMNS;
    columns->open_slot = rank_slot;
    columns->open = figures_at(&columns->subjects.items[columns->open_subject], rank_slot);
    return &columns->open;
}

static int compare_rank_numbers(const void *a, const void *b, void *context)
{
    const struct rank *ranks = context;
    int32_t x = ranks[*(const uint32_t *)a].number, y = ranks[*(const uint32_t *)b].number;
    return (x > y) - (x < y);
}

void rank_columns_finish(struct profile *profile)
{
    struct rank_columns *columns = &profile->builder->rank_columns;
    close_entry(columns);
    if (!columns->subjects.count) {
        map_free(&columns->by_subject);
        return;
    }
    uint32_t *slots = xrealloc(columns->slots_by_number, profile->ranks.count, sizeof *slots);
    for (uint32_t slot = 0; slot < profile->ranks.count; slot++)
        slots[slot] = slot;
    sort_items(slots, profile->ranks.count, sizeof *slots, compare_rank_numbers,
               profile->ranks.items);
    columns->slots_by_number = slots;
}

static bool has_entry(const struct profile *profile, const struct subject_columns *subject,
                      uint32_t slot)
{
    return slot < subject->has_entry.count && subject->has_entry.items[slot] &&
           !profile->ranks.items[slot].dropped;
}

struct reported_entries rank_columns_complete(const struct profile *profile, uint32_t metric,
                                              struct subject subject,
                                              struct reported_entries ordinary)
{
    const struct rank_columns *columns = &profile->builder->rank_columns;
    uint32_t held = map_get(&columns->by_subject, reported_subject_key(metric, subject));
    if (held == NO_ID || held < IN_COLUMNS)
        return ordinary;
    const struct subject_columns *own = &columns->subjects.items[held - IN_COLUMNS];
    struct reported_entry *all = xrealloc(NULL, ordinary.count + own->has_entry.count, sizeof *all);
    size_t count = 0, next = 0;
    for (size_t i = 0; i < profile->ranks.count; i++) {
        uint32_t slot = columns->slots_by_number[i];
        int32_t rank = profile->ranks.items[slot].number;
        if (!has_entry(profile, own, slot))
            continue;
        while (next < ordinary.count && ordinary.items[next].rank < rank)
            all[count++] = ordinary.items[next++];
        all[count++] =
            (struct reported_entry){metric, subject, rank, ALL_THREADS, figures_at(own, slot)};
    }
    while (next < ordinary.count)
        all[count++] = ordinary.items[next++];
    return (struct reported_entries){all, count, all};
}

bool profile_has_rank_columns(const struct profile *profile, uint32_t rank_slot)
{
    const struct rank_columns *columns = &profile->builder->rank_columns;
    for (size_t i = 0; i < columns->subjects.count; i++)
        if (has_entry(profile, &columns->subjects.items[i], rank_slot))
            return true;
    return false;
}

void rank_columns_free(struct rank_columns *columns)
{
    for (size_t i = 0; i < columns->subjects.count; i++) {
        free(columns->subjects.items[i].has_entry.items);
        for (size_t column = 0; column < COLUMN_COUNT; column++)
            free(columns->subjects.items[i].columns[column].items);
    }
    free(columns->subjects.items);
    free(columns->slots_by_number);
    map_free(&columns->by_subject);
}
