/* The parts of the source finder. */
#ifndef SOURCE_FINDER_H
#define SOURCE_FINDER_H

#include "prentice/hash.h"
#include "prentice/source.h"

/* Null unless `path` is a regular file of text, of bounded size. The arena owns the result. */
const struct source_file *source_read(const char *path, struct arena *arena);

struct listed_file {
    const char *path;
    uint32_t namesake; /* another file of the same base name, or NO_ID */
};

/* The files under a directory. A zeroed listing is empty. */
struct listing {
    VEC(struct listed_file) files;
    struct map by_name; /* from the hash of a base name to a file */
    struct arena arena;
    bool is_partial; /* the walk stopped at its bound */
};

/* Nearest first; follows no link to a directory, and passes over hidden ones. */
void listing_walk(struct listing *listing, const char *root, int most_levels, size_t most_entries);
/* The start of the `namesake` chain that holds all files of this base name; NO_ID if empty. */
uint32_t listing_first(const struct listing *listing, const char *name);
void listing_free(struct listing *listing);

#endif
