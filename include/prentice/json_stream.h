/* A JSON document that is too large to hold, read one value at a time. The caller steps over the
 * brackets and commas of the outer levels, and cJSON parses each value within them:
 *
 *     json_stream_take(stream, '[');
 *     for (cJSON *item; (item = json_stream_value(stream)); json_stream_take(stream, ','))
 *         ...use and delete the item...
 */
#ifndef PRENTICE_JSON_STREAM_H
#define PRENTICE_JSON_STREAM_H

#include "prentice/input.h"

enum { MAX_JSON_VALUE_MIB = 8 };

struct json_stream;

/* At the file's first object or array that starts a line. */
struct json_stream *json_stream_open(struct input *input);
void json_stream_close(struct json_stream *stream);

/* The next byte that is not white space; NUL at the end. */
char json_stream_peek(struct json_stream *stream);
/* Steps over that byte if it is `byte`. */
bool json_stream_take(struct json_stream *stream, char byte);
/* The next value, which the caller deletes. Null if it is malformed, cut short or above the limit;
 * the stream then stays where it is. */
struct cJSON *json_stream_value(struct json_stream *stream);
/* The text of that value, for digits that a double cannot hold. It is not terminated, and holds
 * until the stream moves on. */
const char *json_stream_text(const struct json_stream *stream, size_t *length);
/* Goes on to the next `byte` after the current one. False if there is none. */
bool json_stream_skip_to(struct json_stream *stream, char byte);
uint64_t json_stream_line_number(const struct json_stream *stream);

/* Whether the file is JSON without line breaks. That may be too long for input_line(). */
bool json_is_one_line(const struct input *input);

#endif
