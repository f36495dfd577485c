/* Finding a source file, and giving its lines. */
#ifndef PRENTICE_SOURCE_H
#define PRENTICE_SOURCE_H

#include "prentice/text.h"

struct source_file {
    const char *path; /* where it was found */
    int64_t modified_at;
    const char *const *lines; /* lines[0] is line 1; as in the file, without line endings */
    size_t line_count;
};

/* Remembers the files it has read and the directories it has walked. */
struct source_finder;

/* Files are tried under `chosen` (--source-dir) by longest suffix, then at their recorded path,
 * then under and beside `nearby` (the reports, and directories that they name). Copies both. */
struct source_finder *source_finder_new(const char *const *chosen, size_t chosen_count,
                                        const char *const *nearby, size_t nearby_count);
void source_finder_free(struct source_finder *finder);
/* Null if it is nowhere. The finder owns the result. */
const struct source_file *source_find(struct source_finder *finder, const char *recorded_path);
/* Appends the places where source_find() looks, for a message. */
void source_describe_search(const struct source_finder *finder, const char *recorded_path,
                            struct buffer *out);

#endif
