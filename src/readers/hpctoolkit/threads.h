/* The list of profiles in profile.db, as ranks, threads and hosts. */
#ifndef READERS_HPCTOOLKIT_THREADS_H
#define READERS_HPCTOOLKIT_THREADS_H

#include "readers/hpctoolkit/database.h"

struct thread_columns {
    VEC(uint32_t) by_profile; /* its location; NO_ID for a summary or an empty GPU stream */
};

bool threads_read(struct thread_columns *columns, const struct database_file *file,
                  struct extract *meta, struct reading *reading);

#endif
