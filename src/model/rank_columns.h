/* Reported entries about one subject on each of many ranks, held as a column for each figure.
 *
 * A report of 200 functions on 16,384 ranks has 3.3 million entries, each with only two or three
 * known figures. As struct reported_entry they would take 340 MB, and as columns they take 56. A
 * subject's first entries stay in profile.reported_entries; once it has them for a fair share of
 * the ranks, the further ones come here. */
#ifndef MODEL_RANK_COLUMNS_H
#define MODEL_RANK_COLUMNS_H

#include "prentice/profile.h"

struct subject_columns;

/* A zeroed one is empty. */
struct rank_columns {
    VEC(struct subject_columns) subjects;
    struct map by_subject; /* its count of ordinary entries, or IN_COLUMNS + its index */
    /* The entry that the reader is filling in, which goes to its columns when it has finished. */
    struct figures open;
    uint32_t open_subject, open_slot;
    bool is_open;
    uint32_t *slots_by_number; /* of profile.ranks, once the profile is finished */
};

/* Orders reported entries by metric and subject. */
uint64_t reported_subject_key(uint32_t metric, struct subject subject);

/* For an entry about a whole rank that is not among the ordinary ones. Returns its figures, which
 * hold until the next call, or null if it is to become an ordinary one. */
struct figures *rank_columns_open(struct profile *profile, uint32_t metric, struct subject subject,
                                  uint32_t rank_slot);
void rank_columns_finish(struct profile *profile);
/* The subject's ordinary entries, with those in columns in their places among them. */
struct reported_entries rank_columns_complete(const struct profile *profile, uint32_t metric,
                                              struct subject subject,
                                              struct reported_entries ordinary);
void rank_columns_free(struct rank_columns *columns);

#endif
