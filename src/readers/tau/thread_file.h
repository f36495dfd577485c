/* One file of a TAU profile: one metric on one thread. */
#ifndef READERS_TAU_THREAD_FILE_H
#define READERS_TAU_THREAD_FILE_H

#include "prentice/input.h"
#include "readers/tau/timers.h"

struct timer_row {
    uint32_t timer;
    double calls, self, total;
};

struct user_event {
    const char *name;
    double count, max, mean;
};

struct metadata_entry {
    const char *name, *value;
};

/* Zeroed before use. */
struct thread_file {
    const char *metric; /* as TAU spells it */
    uint64_t timer_count;
    VEC(struct metadata_entry) metadata;
    VEC(struct timer_row) rows;
    VEC(struct user_event) events;
    struct arena arena;
};

bool tau_is_first_line(const char *line);

/* Adds only names to the profile, so that a file that fails half way leaves no values. */
bool thread_file_read(struct thread_file *file, struct input *input, struct timers *timers,
                      struct profile *profile);

const char *thread_file_metadata(const struct thread_file *file, const char *name); /* or null */
void thread_file_free(struct thread_file *file);

#endif
