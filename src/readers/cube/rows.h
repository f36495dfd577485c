/* A metric's rows, read in place from the ID.index and ID.data members of a .cubex. */
#ifndef READERS_CUBE_ROWS_H
#define READERS_CUBE_ROWS_H

#include "readers/cube/anchor.h"
#include "readers/cube/tar.h"
#include "readers/cube/values.h"

/* The open file and the shape of its call tree, which all its metrics share. */
struct cube_file;

/* Takes over `fd` and `location_of_column`. `nodes` has the Profile's node for each cnode. */
struct cube_file *cube_file_new(int fd, const char *name, const struct anchor *anchor,
                                const uint32_t *nodes, uint32_t *location_of_column);
/* The file closes once its maker and all its row sources have let go. */
void cube_file_release(struct cube_file *file);

struct stored_metric {
    const char *name; /* must outlive the rows */
    const struct value_type *type;
    const struct tar_member *index, *data; /* either may be null */
    bool inclusive;
    bool is_visits;
};

/* Null, with the reason in `problem`, if the members do not fit the anchor. */
struct row_source *cube_rows_open(struct cube_file *file, const struct stored_metric *metric,
                                  const char **problem);

#endif
