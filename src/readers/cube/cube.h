/* The steps from an anchor to a Profile, which .cubex and CUBE 3 share. */
#ifndef READERS_CUBE_CUBE_H
#define READERS_CUBE_CUBE_H

#include "prentice/reader.h"
#include "readers/cube/anchor.h"

/* Adds ranks, hosts and locations, and returns the location of each column of the values: an
 * allocated array, or null on failure. Several columns may share a location. */
uint32_t *cube_emit_system(struct reading *reading, const struct anchor *anchor);
/* Adds functions and nodes, and returns the node of each cnode: an allocated array, or null on
 * failure. Sibling cnodes whose regions have one name share a node, and a task's stub (tasks.h)
 * has NO_ID. */
uint32_t *cube_emit_tree(struct reading *reading, const struct anchor *anchor);
/* Adds the anchor's metric `index` and returns its id. `ids` has the ids of the earlier ones, with
 * NO_ID for those left out. */
uint32_t cube_emit_metric(struct profile *profile, const struct anchor *anchor, size_t index,
                          const uint32_t *ids);
/* Whether the metric is one to offer: named, not a repeat, and applying to this run. */
bool cube_metric_applies(const struct profile *profile, const struct cube_metric *metric);
bool cube_is_visits(const struct cube_metric *metric);
/* Adds what the anchor and the files beside the report say about the run. */
void cube_emit_facts(struct reading *reading, const struct anchor *anchor);

bool cube_read_archive(struct reading *reading);
bool cube_read_xml(struct reading *reading);

#endif
