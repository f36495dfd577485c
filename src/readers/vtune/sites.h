/* The call sites of a result's database, as call paths. */
#ifndef READERS_VTUNE_SITES_H
#define READERS_VTUNE_SITES_H

#include "prentice/builder.h"
#include "prentice/structured.h"

struct call_sites {
    struct profile *profile;
    VEC(struct call_site) list;
    struct map by_row;
    VEC(uint32_t) pending;
};

void call_sites_read(struct call_sites *sites, struct sql *sql);
/* The path that ends at the site in this row; NO_ID if its callers form a circle. */
uint32_t call_sites_node(struct call_sites *sites, int64_t row);
void call_sites_free(struct call_sites *sites);

#endif
