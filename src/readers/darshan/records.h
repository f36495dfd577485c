/* The records of a Darshan log's modules, and the names of their files. */
#ifndef READERS_DARSHAN_RECORDS_H
#define READERS_DARSHAN_RECORDS_H

#include "darshan.h"
#include "region.h"

/* Records name their file by an id. A zeroed struct is empty. */
struct file_names {
    struct map index_by_id;
    VEC(const char *) paths;
    struct arena arena;
};

/* `with_lengths`: each name follows its length, as in log version 3.00, and has no NUL. */
void read_file_names(struct file_names *names, const struct log_file *file, struct region *region,
                     bool with_lengths);
void file_names_free(struct file_names *names);

struct module_reading {
    const struct log_file *file;
    struct region *region;
    const struct file_names *names;
    struct darshan_emitter *emitter;
    enum darshan_module module;
    uint32_t version;
};

bool is_known_module_version(enum darshan_module module, uint32_t version);
/* Emits the records of a module whose version is known. */
void read_module_records(const struct module_reading *module);

#endif
