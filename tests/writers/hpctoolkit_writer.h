/* A synthetic run as an HPCToolkit database: meta.db, profile.db and cct.db. */
#ifndef PRENTICE_TESTS_HPCTOOLKIT_WRITER_H
#define PRENTICE_TESTS_HPCTOOLKIT_WRITER_H

#include "synthetic_run.h"

struct hpctoolkit_options {
    bool without_function_scope; /* only inclusive values */
    size_t padding;              /* unused bytes in cct.db, to make it a large file */
};

/* The metrics are an empty "GKER (sec)" and then "CPUTIME (sec)". A path is a frame under the entry
 * "main thread"; its line, if it has one, is in a loop, and makes its calls. profile.db lists the
 * threads last to first, and has none of their values. The files are built in memory.
 *
 * Makes the directory if need be. `options` may be null. False if a file cannot be written. */
bool write_hpctoolkit(const struct synthetic_run *run, const char *directory,
                      const struct hpctoolkit_options *options);

#endif
