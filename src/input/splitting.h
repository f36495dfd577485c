/* Storage for fields, shared by the splitters in fields.c and csv.c. */
#ifndef INPUT_SPLITTING_H
#define INPUT_SPLITTING_H

#include "prentice/fields.h"

/* Forgets the earlier fields and returns room for `size` bytes of new ones. */
char *fields_begin(struct fields *fields, size_t size);

#endif
