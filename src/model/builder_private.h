/* What the builder's parts share while a profile is being filled. */
#ifndef MODEL_BUILDER_PRIVATE_H
#define MODEL_BUILDER_PRIVATE_H

#include "model/line_index.h"
#include "model/packed_counters.h"
#include "model/rank_columns.h"
#include "model/store.h"

struct builder {
    char *(*demangle)(const char *name);
    struct error error;
    struct spill spill;
    struct times *times;
    VEC(struct store *) stores; /* the profile owns them, as row sources */
    struct index functions, nodes, arcs, reported_entries;
    struct line_index lines;
    struct map demangled, chains, locations, facts;
    struct rank_columns rank_columns;
    struct packed_counters packed_counters;
    size_t unlisted_warnings;
};

/* False, with the error remembered, if one more of `what` would pass the limit. */
bool builder_has_room(struct profile *profile, size_t count, size_t limit, const char *what);
/* The index in profile.ranks, or NO_ID if the number is out of bounds. */
uint32_t builder_rank(struct profile *profile, int32_t number);
bool builder_is_dropped(const struct profile *profile, int32_t rank_number);
void builder_free_indexes(struct builder *builder);
void roofline_free(struct roofline *roofline);

#endif
