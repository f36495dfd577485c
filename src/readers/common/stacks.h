/* The stacks of a stopped job, shared by the readers of STAT and of debuggers. The metric is
 * "samples": one per rank and stack. */
#ifndef READERS_COMMON_STACKS_H
#define READERS_COMMON_STACKS_H

#include "prentice/builder.h"
#include "prentice/rank_set.h"

struct stack_frame {
    uint32_t function;
    const char *file; /* interned; null if unknown */
    int32_t line;
};

/* Sets up the profile and returns its metric. */
uint32_t stacks_begin(struct profile *profile);
/* `place` is "FILE:LINE" or null, and is changed. `module` may be null. */
struct stack_frame stacks_frame(struct profile *profile, const char *name, char *place,
                                const char *module);
uint32_t stacks_node(struct profile *profile, uint32_t parent, const struct stack_frame *frame);

/* A list such as "0,3-7", in any order. False if it is none, or passes the limit on ranks. */
bool stacks_parse_ranks(struct rank_set *ranks, const char *list);

/* Merged stacks. A rank's stack ends at a branch if it is on none of the branch's children. */
struct branch {
    uint32_t parent; /* an earlier branch, or NO_ID */
    struct stack_frame frame;
    struct rank_set ranks;
};

struct stack_tree {
    VEC(struct branch) branches;
};

/* For each branch, the ranks whose stack ends there; release with stack_tree_free_ends(). */
struct rank_set *stack_tree_ends(const struct stack_tree *tree);
void stack_tree_free_ends(const struct stack_tree *tree, struct rank_set *ends);
void stack_tree_emit(const struct stack_tree *tree, struct profile *profile);
/* Leaves the tree empty. */
void stack_tree_free(struct stack_tree *tree);

#endif
