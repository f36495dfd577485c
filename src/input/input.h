/* What the parsers and converters of this folder need of an input, beyond prentice/input.h. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "input/byte_source.h"
#include "prentice/input.h"

/* Takes ownership of `byte_source`, even on failure. `path` names a file with those bytes, or is
 * null. */
struct input *input_from_byte_source(const char *name, const char *path,
                                     struct byte_source byte_source, struct progress *progress,
                                     struct error *error);
/* For a failure or warning that is about no line in particular. */
struct diagnostics *input_diagnostics(struct input *input);
/* Sets the line that input_error() names, for a parser that works behind the lines it has read. */
void input_set_line_number(struct input *input, uint64_t number);
/* The text after the latest line, as far as it happens to have been read. It is not yet cleaned. */
const char *input_text_ahead(const struct input *input);

#endif
