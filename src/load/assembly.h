/* The state of reading one run. */
#ifndef LOAD_ASSEMBLY_H
#define LOAD_ASSEMBLY_H

#include "load/catalog.h"
#include "prentice/rank_set.h"

enum { FILES_NAMED = 8 }; /* in warnings; the rest are only counted */

/* What became of one file. */
struct outcome {
    int32_t rank;
    bool rank_reported;
    const char *failure; /* null if it was read */
};

/* One attempt at a run. If it shows that files belong to another run, a second one follows. */
struct assembly {
    struct catalog *catalog;
    struct run *run;
    struct reading reading;
    struct error error; /* of the current file */
    struct outcome *outcomes;
    bool *leaving;
    struct map file_by_rank;
    struct rank_set labelled_ranks; /* those that printed a report in a job log */
    int32_t highest_label;
    bool ranks_from_labels, must_repeat;
    size_t read_count;
};

static inline bool is_per_process(const struct assembly *assembly)
{
    return assembly->run->reader->file_role == FILE_IS_PROCESS;
}

/* False, with the reading's error set, if the reader or its input failed. */
bool assembly_call_reader(struct reading *reading, const struct reader *reader,
                          struct input *input);
/* Reads the reports behind the rank labels of a job log. */
void assembly_read_log(struct assembly *assembly, const struct file *file, struct input *input);
/* Says where the ranks' numbers came from, and which ranks are unknown. */
void assembly_account_for_ranks(struct assembly *assembly);

#endif
