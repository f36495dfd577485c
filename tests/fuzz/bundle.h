/* A fuzzer's input: the files of one report, with their containers taken off, so that a changed
 * byte reaches the reader and is not stopped by a checksum or a broken page.
 *
 * Each section opens with a newline and the line "@@ KIND NAME":
 *
 *     file NAME          these bytes
 *     gzip NAME          these bytes, gzipped
 *     tar NAME           an archive of the `member` and `gzip-member` sections that follow
 *     database NAME      an SQLite file of the `table` sections that follow
 *     table DEFINITION   what follows CREATE TABLE; then a row per line, cells between tabs
 *
 * A cell is 'text, #blob, a number, or empty for NULL; \t, \n and \\ are escapes. Bytes before the
 * first section are the file "report", so any file is a bundle. */
#ifndef TESTS_FUZZ_BUNDLE_H
#define TESTS_FUZZ_BUNDLE_H

#include "prentice/text.h"

#define SECTION_MARK "\n@@ "

enum { TAR_BLOCK_BYTES = 512, TAR_NAME_BYTES = 100, TAR_SIZE_AT = 124, TAR_MAGIC_AT = 257 };

/* Appends a file as `name`: as it is if `raw`, else with its container taken off. */
void bundle_pack(struct buffer *bundle, const char *path, const char *name, bool raw);
/* Writes the files. Whatever their names, they stay within `directory`. */
void bundle_unpack(const char *bytes, size_t size, const char *directory);

#endif
