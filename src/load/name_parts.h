/* A file's name as a pattern and the numbers in it. */
#ifndef LOAD_NAME_PARTS_H
#define LOAD_NAME_PARTS_H

#include "prentice/text.h"

/* What may differ between names of one pattern. */
enum looseness {
    LOOSE_HOSTS,       /* numbers, and the words between the first and the last */
    LOOSE_DIRECTORIES, /* numbers, in the directories too */
    LOOSE_NUMBERS,     /* numbers in the file's own name */
};

/* What the text before a number suggests. */
enum number_role {
    NUMBER_PLAIN,      /* prof.3, rank3 */
    NUMBER_WORDED,     /* nid001234, c12-3, halo3: of a host, unless it looks like a rank */
    NUMBER_HOST,       /* node3 */
    NUMBER_MAYBE_RUN,  /* run_3: a run if they count from 1 */
    NUMBER_LIKELY_RUN, /* report3, v2, np16: a run unless they count from 0 */
    NUMBER_RUN,        /* slurm-123, 2031-04-05 */
};

struct name_number {
    uint64_t value;
    enum number_role role;
};

struct name_parts {
    struct buffer pattern;
    VEC(struct name_number) numbers; /* of all names so far */
};

/* Replaces the pattern and appends the numbers. Equal patterns have equally many. */
void name_parts_add(struct name_parts *parts, const char *path, enum looseness looseness);

#endif
