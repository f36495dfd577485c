/* Taking out of a line what terminals, editors and crashes have put into it. */
#ifndef INPUT_CLEAN_H
#define INPUT_CLEAN_H

#include "prentice/text.h"

/* Drops escape sequences, byte order marks and NULs, turns no-break spaces into blanks, and reads
 * bytes that are not UTF-8 as Latin-1. `line[length]` must be a NUL. False if the line has so long
 * a run of NULs that data must have been lost there. */
bool clean_line(struct buffer *out, const char *line, size_t length);
/* Whether the byte is a digit or a decimal point. */
bool is_in_number(char byte);

#endif
