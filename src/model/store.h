/* The row_source that holds the values which readers push.
 *
 * Values arrive in any order, mostly a rank or a block of ranks at a time, and are read back by
 * key. They wait in memory; when too many do, they are sorted by key and appended to the spill
 * file as a batch. A row is then one part of each batch. Where those parts are small, sealing the
 * store merges the batches into one, so that a row takes one read and memory does not grow with the
 * number of batches. Single values of the first location, which is all that the report of one
 * process has, are summed in a plain array instead. */
#ifndef MODEL_STORE_H
#define MODEL_STORE_H

#include "model/batch.h"

struct store;

struct store *store_new(struct spill *spill);
struct row_source *store_source(struct store *store);
/* Null if the source is of another kind. */
struct store *store_of(struct row_source *source);

void store_add(struct store *store, uint32_t key, uint32_t location, double value);
void store_add_run(struct store *store, const struct value_run *run);
size_t store_waiting(const struct store *store);
bool store_spill(struct store *store, struct error *error);
/* Makes the rows readable. Nothing may be added afterwards. */
bool store_seal(struct store *store, struct error *error);

#endif
