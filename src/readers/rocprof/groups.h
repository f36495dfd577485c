/* The kinds of thing that rocprof times, and one spelling for their names in all its versions. */
#ifndef READERS_ROCPROF_GROUPS_H
#define READERS_ROCPROF_GROUPS_H

#include "prentice/builder.h"

/* Of two events with the same times, the one of the earlier group encloses the other. */
enum rocprof_group {
    ROCPROF_RANGE,
    ROCPROF_RCCL,
    ROCPROF_OTHER_API,
    ROCPROF_HIP,
    ROCPROF_HSA,
    ROCPROF_KERNEL,
    ROCPROF_MEMORY,
    ROCPROF_GROUP_COUNT,
    ROCPROF_REPEATED = ROCPROF_GROUP_COUNT, /* a table that only repeats others */
    ROCPROF_UNKNOWN,
};

const char *rocprof_group_name(enum rocprof_group group);
/* Of a call or a range, from a domain such as HIP_RUNTIME_API. */
enum rocprof_group rocprof_group_of_domain(const char *domain);
/* For a row of a summary whose file's name does not tell. */
enum rocprof_group rocprof_group_of_name(const char *name);

uint32_t rocprof_function(struct profile *profile, enum rocprof_group group, const char *name);

#endif
