/* Building a binary file in memory. */
#ifndef PRENTICE_TESTS_BYTES_H
#define PRENTICE_TESTS_BYTES_H

#include "prentice/text.h"

struct bytes {
    struct buffer buffer;
    bool big_endian;
};

/* Sets `size` bytes, at most 8. Any gap before `offset` is filled with zeros. */
void bytes_set(struct bytes *bytes, size_t offset, uint64_t value, size_t size);
void bytes_add(struct bytes *bytes, uint64_t value, size_t size);
void bytes_add_double(struct bytes *bytes, double value);
/* The text, padded with zeros to `size` bytes. */
void bytes_add_padded(struct bytes *bytes, const char *text, size_t size);
/* Writes the file and frees the bytes. False if it cannot be written. */
bool bytes_save(struct bytes *bytes, const char *path);

#endif
