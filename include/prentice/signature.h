/* The lists in a C++ function's name: template arguments in <> and parameters in (). */
#ifndef PRENTICE_SIGNATURE_H
#define PRENTICE_SIGNATURE_H

#include <stdbool.h>

struct name_list_span {
    const char *open, *close; /* its brackets */
};

/* Finds the first list at or after `from` whose opening bracket is among `brackets`. False if there
 * is none, or if it never closes, as in a name that a report has cut. */
bool signature_next_list(const char *name, const char *from, const char *brackets,
                         struct name_list_span *list);

#endif
