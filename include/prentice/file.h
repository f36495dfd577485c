/* Reading and writing all of a buffer, and temporary files. */
#ifndef PRENTICE_FILE_H
#define PRENTICE_FILE_H

#include "prentice/error.h"

/* Both retry until all is done. On failure errno says why, or is 0 if the file ended first. */
bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset);
bool file_write(int fd, const void *bytes, size_t size);

/* Follows links. A pipe is none: opening one that nobody writes to would never return. */
bool is_regular_file(const char *path);

/* $TMPDIR, or /tmp. */
const char *file_temporary_directory(void);
/* Opens a file in that directory and unlinks it, so that it vanishes when closed; -1 on failure. */
int file_temporary(struct error *error);

#endif
