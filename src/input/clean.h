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

/* How many bytes from the start need no cleaning: ASCII, with no NUL, CR or escape. */
size_t plain_length(const char *text, size_t length);

/* Puts a NUL in place of the line's trailing blanks or its ending, and returns the length left. */
static inline size_t end_line(char *line, size_t length)
{
    while (length && is_space_or_tab(line[length - 1]))
        length--;
    line[length] = '\0';
    return length;
}

#endif
