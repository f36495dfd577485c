/* Sets of rank or thread numbers, written as "0,3-7". A zeroed set is empty. */
#ifndef PRENTICE_RANK_SET_H
#define PRENTICE_RANK_SET_H

#include "prentice/text.h"

struct rank_range {
    int32_t first, last;
};

struct rank_set {
    VEC(struct rank_range) ranges; /* ascending; they neither overlap nor touch */
};

/* Adds `first` to `last`, both included. Adding in ascending order is fastest. */
void rank_set_add(struct rank_set *set, int32_t first, int32_t last);
/* Adds the list's members; false if it is not a list. */
bool rank_set_parse(struct rank_set *set, const char *list);
bool is_rank_list(const char *text); /* whether rank_set_parse() takes it */
bool rank_set_has(const struct rank_set *set, int32_t rank);
size_t rank_set_size(const struct rank_set *set);
/* Appends at most `most_ranges` ranges (0: all), then ",..." if there are more. */
void rank_set_format(const struct rank_set *set, size_t most_ranges, struct buffer *out);
void rank_set_free(struct rank_set *set);

#endif
