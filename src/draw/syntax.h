/* Light syntax colour: keywords, comments, strings and directives. */
#ifndef DRAW_SYNTAX_H
#define DRAW_SYNTAX_H

#include "draw/pen.h"

/* What a line leaves open for the next. */
enum syntax_state { SYNTAX_CODE, SYNTAX_COMMENT, SYNTAX_LONG_STRING, SYNTAX_LONG_QUOTE };

/* Writes a line of `file` (which may be null), with its tabs expanded. With a null pen it only
 * works out the state after the line. */
enum syntax_state syntax_write(struct pen *pen, const char *file, const char *line,
                               enum syntax_state state);
/* Columns that syntax_write() takes. */
int syntax_columns(const char *line);
/* Those of them before the first character that is not blank. */
int syntax_indentation(const char *line);

#endif
