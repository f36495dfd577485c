/* Scalasca's breakdown of time and bytes, worked out from the regions' paradigm and role. */
#ifndef READERS_CUBE_BREAKDOWN_H
#define READERS_CUBE_BREAKDOWN_H

#include "prentice/reader.h"
#include "readers/cube/anchor.h"

/* Once the stored metrics are in the profile. `nodes` has the node of each cnode. Returns how many
 * of the file's own derived metrics it has served. */
size_t cube_emit_breakdown(struct profile *profile, const struct anchor *anchor,
                           const uint32_t *nodes);

#endif
