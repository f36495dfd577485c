/* Inflating gzip data of any number of members, as `cat a.gz b.gz` and bgzip write them. */
#ifndef INPUT_GZIP_H
#define INPUT_GZIP_H

#include "input/byte_source.h"

struct inflater;

bool is_gzip(const unsigned char *bytes, size_t size);
/* `bytes` are those that have been read from `source` already. `source` and `diagnostics` must
 * outlive the inflater. */
struct inflater *inflater_new(const unsigned char *bytes, size_t size, struct byte_source *source,
                              struct diagnostics *diagnostics);
/* Fewer than `size` bytes only at the end; none on failure. */
size_t inflater_read(struct inflater *inflater, void *bytes, size_t size);
void inflater_free(struct inflater *inflater); /* accepts null */

#endif
