/* Finds the id of a source line.
 *
 * Reports give a function's lines together, and most functions have few. Going through those is
 * quicker than a hash table of all lines, which is too large for the processor's cache. So only
 * the lines of long functions are hashed. */
#ifndef MODEL_LINE_INDEX_H
#define MODEL_LINE_INDEX_H

#include "prentice/profile.h"

struct function_lines {
    uint32_t latest, count;
};

/* A zeroed one is empty. */
struct line_index {
    VEC(struct function_lines) of_function; /* lines without a function come first */
    VEC(uint32_t) earlier; /* by line: the one before it in its function, or NO_ID */
    struct index hashed;
};

/* `lines` are the profile's. NO_ID if none is the same. */
uint32_t line_index_find(const struct line_index *index, const struct source_line *lines,
                         struct source_line line);
/* Adds the first of `lines` that it does not yet have. */
void line_index_add_next(struct line_index *index, const struct source_line *lines);
void line_index_free(struct line_index *index);

#endif
