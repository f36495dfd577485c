/* HPCToolkit's tree of calling contexts, as the Profile's call paths. */
#ifndef READERS_HPCTOOLKIT_CONTEXTS_H
#define READERS_HPCTOOLKIT_CONTEXTS_H

#include "readers/hpctoolkit/database.h"

/* A context's values include those of contexts inside it, so a node's self is a sum of terms. */
enum term_kind {
    TERM_OWN,    /* a context that the node stands for: added */
    TERM_LINE,   /* a line inside such a context, which is another node: subtracted */
    TERM_CALLEE, /* a call from it: subtracted if the values include calls */
};

struct term {
    uint32_t node, context;
    enum term_kind kind;
};

struct terms {
    VEC(struct term) list; /* by node */
};

/* Adds the functions and nodes of meta.db. Returns what is wrong with the tree, or null. */
const char *contexts_read(struct terms *terms, struct extract *meta, struct profile *profile);

#endif
