/* Forms of numbers that several formats print. */
#ifndef READERS_COMMON_NUMBERS_H
#define READERS_COMMON_NUMBERS_H

#include "prentice/number.h"

/* A number without digit grouping, whose decimal mark is a point or a comma. Unknown if the text
 * is anything else. */
double ungrouped_number(const char *text);

#endif
