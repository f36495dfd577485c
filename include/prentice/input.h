/* One file as a reader sees it: inflated, decoded and cleaned.
 *
 * Lines come as UTF-8 without byte order mark, line ending, trailing blanks or colour codes, from
 * UTF-8, Latin-1 or UTF-16, gzipped or not. Leading blanks stay; no-break spaces become blanks. */
#ifndef PRENTICE_INPUT_H
#define PRENTICE_INPUT_H

#include "prentice/error.h"

struct input;

/* "-" is standard input. Later failures land in `error` too; it and `progress` (which may be null)
 * must outlive the input. Null on failure. */
struct input *input_open(const char *path, struct progress *progress, struct error *error);
/* Reads a copy of the bytes, as if they were the file `name`. */
struct input *input_from_memory(const char *name, const void *bytes, size_t size,
                                struct error *error);
void input_close(struct input *input);

const char *input_name(const struct input *input); /* for messages */
int64_t input_modified_at(const struct input *input);

/* The next line, which the caller may change and which holds until the next call. Null at the end,
 * and also on failure or cancellation: the loader checks for those, so readers need not. */
char *input_line(struct input *input);
size_t input_line_length(const struct input *input);
uint64_t input_line_number(const struct input *input);
/* Whether the latest line may be cut short: it had no line ending, or a kill message broke it off.
 */
bool input_line_unterminated(const struct input *input);
/* The next call gives the last line again, with any changes made to it. */
void input_unread(struct input *input);

/* Parsing a large file on several threads. The reader still takes every line in order, but other
 * threads have gone over the coming lines and left notes of what they could work out. Any line may
 * lack a note, so a note must only save work, and never change the result. */
struct noted_line {
    char *text; /* as input_line() will give it; not to be changed here */
    size_t length;
    void *note; /* null at first */
};

/* Gets consecutive lines, on any thread. Its notes go into `arena`. */
typedef void line_annotator(void *context, struct noted_line *lines, size_t count,
                            struct arena *arena);

/* Has no effect on a small, gzipped or UTF-16 file, or a converter's output. */
void input_start_notes(struct input *input, line_annotator *annotate, void *context);
/* Of the latest line; null if it has none. */
const void *input_line_note(const struct input *input);
/* Passes over lines that the latest note stands for. The annotator must have had them with it. */
void input_skip_noted_lines(struct input *input, size_t count);
/* Waits for the other threads. After this, the input may only be rewound or closed. */
void input_stop_notes(struct input *input);

/* Inflated but otherwise raw bytes; fewer than `size` only at the end. Do not mix with lines. */
size_t input_read(struct input *input, void *bytes, size_t size);
/* All of the file, NUL-terminated and owned by the input; null on failure or past `most` bytes. */
const unsigned char *input_all_bytes(struct input *input, size_t most, size_t *size);
const char *input_all_text(struct input *input, size_t most, size_t *size);
bool input_rewind(struct input *input);

/* For random access: a plain, seekable file with the inflated bytes, spooled to a temporary file
 * if need be. The caller owns the descriptor (-1 on failure); the input owns the path. */
int input_take_descriptor(struct input *input, uint64_t *size);
const char *input_plain_path(struct input *input);

bool input_failed(const struct input *input);
/* Fails with "NAME:LINE: message", or "NAME: message" if no line has been read. */
bool input_error(struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);

/* The rest is for the loader, not for readers. */

/* Replaces the `progress` and `error` that the input was opened with. */
void input_attach(struct input *input, struct progress *progress, struct error *error);
/* The first inflated bytes (up to 64 KiB), wherever reading has got to. */
const unsigned char *input_head(const struct input *input, size_t *size);
bool input_is_binary(const struct input *input);
/* Skips ahead to the first whole line of the file's last `size` bytes, unless reading is already
 * past there. Line numbers are then wrong. False for gzip and converters, which cannot skip. */
bool input_skip_to_tail(struct input *input, uint64_t size);
/* The first warning about the bytes read so far, such as a file that is still growing; or null. */
const char *input_warning(const struct input *input);

#endif
