/* Using other programs' work: converters such as `perf script`, and the C++ demangler. */
#ifndef PRENTICE_CONVERT_H
#define PRENTICE_CONVERT_H

#include "prentice/input.h"

/* Whether PATH has the program. If not, tell the user the command to run elsewhere. */
bool convert_available(const char *program);
/* An absolute form of `path`, which no program takes for an option. The caller frees it. */
char *convert_path_argument(const char *path);

/* Runs `arguments` (null-terminated; no shell; C locale; in a temporary directory) and reads its
 * standard output as the file `name`. If the program fails, so does the input at its end, with the
 * program's last words. Closing the input or cancelling ends the program. */
struct input *convert_stream(const char *const *arguments, const char *name,
                             struct progress *progress, struct error *error);
/* Runs the program to its end and opens the file `output`, a relative name that it is to write in
 * its temporary directory. Closing the input removes the directory. */
struct input *convert_to_file(const char *const *arguments, const char *output, const char *name,
                              struct progress *progress, struct error *error);

/* The allocated readable form of a mangled C++ name, or null if it is not one. */
char *demangle(const char *name);

#endif
