/* The rows of one metric as they lie in its ID.data member, plain or compressed. A slot is a row's
 * place there. */
#ifndef READERS_CUBE_STORED_ROWS_H
#define READERS_CUBE_STORED_ROWS_H

#include "readers/cube/tar.h"
#include "readers/cube/values.h"

#include <pthread.h>
#include <sys/stat.h>

/* An open .cubex. */
struct cube_archive_file {
    int fd;
    char *name;
    struct stat opened;
    /* Compressed rows are kept in a temporary file once they have been inflated. */
    pthread_mutex_t lock;
    int copy_fd; /* -1 until it is needed */
    uint64_t copy_size;
};

/* Takes over `fd`. */
void cube_archive_file_init(struct cube_archive_file *file, int fd, const char *name);
void cube_archive_file_close(struct cube_archive_file *file);

struct stored_rows {
    struct cube_archive_file *file;
    const char *metric;
    const struct value_type *type;
    bool swapped;
    size_t count, columns;
    /* stored_rows_open() sets the rest. */
    size_t row_size;
    uint64_t table_at, rows_at, end_at;
    struct inflated_copy *copy; /* null unless the rows are compressed */
};

/* `data` may be null if there are no rows. Returns what is wrong, or null. */
const char *stored_rows_open(struct stored_rows *rows, const struct tar_member *data);
void stored_rows_close(struct stored_rows *rows);
/* As in struct row_source. */
size_t stored_rows_read_ahead_size(const struct stored_rows *rows);
/* Adds the wanted columns of a row to the same columns of `sums`. The access's scratch has room for
 * one stored row; its `changed` is left alone. */
bool stored_rows_add(const struct stored_rows *rows, size_t slot, double *sums,
                     const struct row_access *access, struct error *error);

#endif
