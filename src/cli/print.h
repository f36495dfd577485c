/* Running a command without the explorer. */
#ifndef CLI_PRINT_H
#define CLI_PRINT_H

#include "cli/options.h"

/* Loads, and exports the view. Returns the exit status. */
int print_view(const struct command *command);

/* Puts the error on standard error, and returns its exit status. */
int print_error(const struct error *error);

#endif
