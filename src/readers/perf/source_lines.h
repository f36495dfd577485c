/* The source lines and inlined functions of a run's addresses.
 *
 * `perf script -F +srcline` would read each module's debug information anew for every rank, which
 * costs many times as much as all the rest. Here one addr2line for each module serves the whole
 * run, and is asked once about each distinct address. */
#ifndef READERS_PERF_SOURCE_LINES_H
#define READERS_PERF_SOURCE_LINES_H

#include "prentice/builder.h"

/* Its strings are the profile's, and null if unknown. */
struct source_position {
    const char *function, *file;
    int32_t line;
};

/* From the innermost inlined function out to the real one. Holds until the next look-up. */
struct source_positions {
    const struct source_position *items;
    size_t count;
};

struct source_lines;

/* `build_id_cache` is what perf_build_id_cache() gives, and is borrowed. */
struct source_lines *source_lines_new(struct profile *profile, struct progress *progress,
                                      const char *build_id_cache);
/* The recording whose addresses follow. */
void source_lines_set_recording(struct source_lines *lines, const char *path);
/* The path is interned in the profile. The result is empty if nothing is known. */
struct source_positions source_lines_find(struct source_lines *lines, const char *module_path,
                                          uint64_t offset);
/* Accepts null. */
void source_lines_free(struct source_lines *lines);

#endif
