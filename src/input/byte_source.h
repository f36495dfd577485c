/* An input's bytes as they are stored: in a file, in memory, or coming from a converter.
 *
 * A file is read up to the size that it had when opened. A pipe is first copied to a temporary
 * file, so that every input can be read twice. */
#ifndef INPUT_BYTE_SOURCE_H
#define INPUT_BYTE_SOURCE_H

#include "input/diagnostics.h"

#include <time.h>

enum { BLOCK_BYTES = 256 << 10 }; /* the usual size of one read */

struct byte_source {
    int fd;                /* -1 unless the bytes are in a file */
    unsigned char *memory; /* null unless they are in memory */
    /* The converter whose output is read. If `fd` is set too, the converter has ended, and is kept
     * only because the file lies in its temporary directory. */
    struct child *child;
    bool is_nameless; /* a pipe or standard input: opening its path again would not work */
    uint64_t size, offset;
    uint64_t counted; /* bytes already added to the progress, which a second reading leaves out */
    struct timespec modified;
};

/* "-" is standard input. Close the source even after a failure. */
bool byte_source_open(struct byte_source *byte_source, const char *path, const char *name,
                      struct progress *progress, struct error *error);
/* Fewer than `size` bytes only at the end or on failure. */
size_t byte_source_read(struct byte_source *byte_source, void *bytes, size_t size,
                        struct diagnostics *diagnostics);
/* Moves on as a read of `size` bytes would. */
void byte_source_advance(struct byte_source *byte_source, size_t size, struct progress *progress);
/* A converter is run again. */
bool byte_source_rewind(struct byte_source *byte_source, struct error *error);
void byte_source_close(struct byte_source *byte_source);

#endif
