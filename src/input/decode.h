/* Telling a text's encoding, and turning UTF-16 into UTF-8. */
#ifndef INPUT_DECODE_H
#define INPUT_DECODE_H

#include "input/stream.h"
#include "prentice/text.h"

/* U+FFFD, which marks a place where text is lost or cannot be decoded. */
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* ENCODING_BYTES is UTF-8, Latin-1 or binary data, which all pass through unchanged. */
enum encoding { ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG };

/* Both judge by the first bytes of a file. */
enum encoding encoding_of(const unsigned char *bytes, size_t size);
bool looks_binary(const unsigned char *bytes, size_t size);

/* Appends about a block of the stream's text to `text`. False at the end. */
bool decode_block(enum encoding encoding, struct stream *stream, struct buffer *text);

#endif
