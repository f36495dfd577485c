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

/* The same in steps, for a reader that runs several programs at once or puts questions to one. */

struct child; /* a program that has been started */

struct converter {
    const char *const *arguments;
    const char *variable;         /* "NAME=VALUE" for its environment; may be null */
    const char *harmless_message; /* errors leave out its messages that start so; may be null */
    bool takes_questions;         /* on its standard input, through convert_tell() */
};

/* Returns at once; null on failure. */
struct child *convert_start(const struct converter *converter, const char *name,
                            struct error *error);
/* While `child` is being read, collects the output of `other` in memory, up to a limit, so that a
 * full pipe does not hold it up. `other` must outlive the reading of `child`. */
void convert_keep_busy(struct child *child, struct child *other);
/* Its output, as convert_stream() gives it. Takes over `child`, even on failure. */
struct input *convert_output(struct child *child, struct progress *progress, struct error *error);
/* Writes a few lines to its standard input. If it has died, convert_next_line() says so. */
void convert_tell(struct child *child, const char *text);
/* Waits for a line of its output, which holds until the next call. Null at the end or on failure.
 */
char *convert_next_line(struct child *child, const struct progress *progress, struct error *error);
/* Ends and frees a program that convert_output() has not taken over. Accepts null. */
void convert_stop(struct child *child);

/* The allocated readable form of a mangled C++ name, or null if it is not one. */
char *demangle(const char *name);

#endif
