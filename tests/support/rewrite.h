/* A text as it comes back from mail, editors, terminals and archivers. The caller frees `data`. */
#ifndef TESTS_REWRITE_H
#define TESTS_REWRITE_H

#include "prentice/text.h"

/* Every line gets `before` and `after` around it, and `after` takes the place of its newline. */
struct buffer rewrite_lines(const char *text, const char *before, const char *after);
struct buffer rewrite_utf16(const char *text, bool big_endian, bool with_mark);
struct buffer rewrite_gzip(const void *bytes, size_t size);

/* Writes the bytes to a scratch file, and frees them. */
const char *scratch_write_buffer(const char *name, struct buffer bytes);

#endif
