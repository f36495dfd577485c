/* Turns the frame lines of `perf script` samples into call paths.
 *
 * A recording repeats a few thousand lines millions of times, so each distinct line is parsed once,
 * and each distinct sequence of lines is walked into the tree once. */
#ifndef READERS_PERF_SCRIPT_STACKS_H
#define READERS_PERF_SCRIPT_STACKS_H

#include "prentice/builder.h"
#include "prentice/text.h"
#include "readers/common/shared_cache.h"
#include "readers/perf/mappings.h"
#include "readers/perf/script_syntax.h"
#include "readers/perf/source_lines.h"

/* What a frame's line, or the source position under it, says. Its strings are the profile's. */
struct stack_line {
    const char *symbol; /* null for a position */
    const char *module, *file;
    const char *path; /* of the module, if its lines can be looked up */
    uint64_t address;
    int32_t line;
    uint32_t function; /* NO_ID until it is needed */
    bool inlined;
};

/* Consecutive lines that had been met before, as another thread found them in the caches. */
struct known_lines {
    const uint32_t *ids;
    uint32_t count;
    uint32_t node; /* of a sample that has just these lines; NO_ID if none was known */
    uint32_t line_clearings, node_clearings; /* of the two caches, at that time */
};

struct stacks {
    struct profile *profile;
    struct source_lines *source_lines;
    struct mappings mappings; /* of the current file */
    bool unwound_by_dwarf;    /* see stacks_set_unwinding() */
    struct shared_cache line_by_text, node_by_lines;
    VEC(struct stack_line) lines;
    VEC(uint32_t) sample;            /* the lines of the current sample, innermost first */
    struct known_lines sample_ahead; /* what it began with; `count` is 0 if nothing was known */
    VEC(struct stack_line) frames;
    struct buffer scratch;
};

/* `source_lines` is null unless the frames' lines are to be looked up. */
void stacks_init(struct stacks *stacks, struct profile *profile, struct source_lines *source_lines);
/* Says whether the stacks that follow were recorded with --call-graph dwarf. */
void stacks_set_unwinding(struct stacks *stacks, bool by_dwarf);

/* Each adds a line to the current sample. The first does so only if it has met the line before. */
bool stacks_add_known(struct stacks *stacks, struct span line);
void stacks_add_frame(struct stacks *stacks, struct span line, const struct frame_text *frame);
/* Passes over a line that is not a source position. */
void stacks_add_position(struct stacks *stacks, struct span line);
/* For any thread. `lines` has a key for each line of a piece, which is zeroed for a line that is no
 * part of a stack. Fills in `after[i]`, where that is not null, with the known lines that follow
 * line i. */
void stacks_find_known(struct stacks *stacks, const struct text_key *lines, size_t count,
                       struct known_lines *const *after, struct arena *arena);
/* Adds all of them, or none if their ids have been forgotten since. Returns how many. */
size_t stacks_add_all_known(struct stacks *stacks, const struct known_lines *known);
/* Drops the sample's first `count` lines if a frame follows them. */
void stacks_drop_before_frame(struct stacks *stacks, size_t count);
/* The node of the current sample's innermost frame. The sample is then empty. `is_chain` is
 * false for a lone frame on the header's line. */
uint32_t stacks_end_sample(struct stacks *stacks, int32_t process, bool is_chain);
/* Empties the current sample without counting it. */
void stacks_drop_sample(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

#endif
