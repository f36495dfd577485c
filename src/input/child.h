/* A converter's process, with a temporary directory of its own to work in. */
#ifndef INPUT_CHILD_H
#define INPUT_CHILD_H

#include "prentice/convert.h"

/* The absolute path of a program on PATH, which the caller frees; null if there is none. */
char *find_program(const char *program);
/* Sleeps until a read would not block. False if cancelled. */
bool wait_readable(int fd, const struct progress *progress, struct error *error);

/* `name` is the file that messages are about. Null on failure. */
struct child *child_new(const struct converter *converter, const char *name, struct error *error);
/* Starts the program. If it is still running from an earlier start, that one is ended first. */
bool child_start(struct child *child, struct error *error);
/* Fewer than `size` bytes only at the end, where the error is set if the program failed. */
size_t child_read(struct child *child, void *bytes, size_t size, const struct progress *progress,
                  struct error *error);
const char *child_name(const struct child *child);
const char *child_directory(const struct child *child);
/* Fails with what the program last wrote to standard error. */
bool child_fail(const struct child *child, const char *what_happened, struct error *error);
/* Ends the program and removes its directory. Accepts null. */
void child_free(struct child *child);

#endif
