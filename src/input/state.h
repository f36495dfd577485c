/* The stages of an input: stored bytes -> inflated bytes -> UTF-8 text -> clean lines. */
#ifndef INPUT_STATE_H
#define INPUT_STATE_H

#include "prentice/input.h"
#include "prentice/text.h"

#include <time.h>

enum { HEAD_BYTES = 64 << 10, BLOCK_BYTES = 256 << 10 };

/* Bytes as they are kept: in a file, in memory, or on their way from a converter. */
struct byte_source {
    int fd; /* or -1 */
    unsigned char *memory;
    struct child *child; /* with `fd` set, it has ended and only holds the file's directory */
    bool is_nameless;    /* a pipe or standard input, whose path would not give the bytes again */
    uint64_t size, offset;
    uint64_t counted; /* towards progress, so that reading again does not count twice */
    struct timespec modified;
};

enum encoding { ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG };

struct lines {
    struct buffer text; /* decoded, but not yet cleaned */
    size_t next;        /* where the next line starts */
    size_t plain_end;   /* from `next` up to here, nothing needs cleaning */
    bool at_end;
    bool job_was_killed; /* the text ends with a batch system's message, so every line needs care */
    uint32_t surrogate;  /* the first half of a UTF-16 pair, or 0 */
    struct buffer cleaned;

    char *line;
    size_t length;
    uint64_t number;
    bool unterminated, unread;
};

struct input {
    char *name;
    char *plain_path; /* a named file with the inflated bytes, if there is one yet */
    bool plain_is_temporary;
    struct progress *progress;
    struct error *error;
    char *warning;

    struct byte_source byte_source;
    struct inflater *inflater; /* null unless gzipped */
    /* The first inflated bytes are kept, so that a small file is read only once. */
    unsigned char *head;
    size_t head_size;
    uint64_t position; /* in the inflated bytes */

    enum encoding encoding;
    struct lines lines;
    struct buffer all;
};

/* Takes over `byte_source`, even on failure. `path` names a file with those bytes, or is null. */
struct input *input_from_byte_source(const char *name, const char *path,
                                     struct byte_source byte_source, struct progress *progress,
                                     struct error *error);
/* Fails with "NAME: message". */
bool input_fail(struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes over the text. The first warning stays. */
void input_warn(struct input *input, char *text);

bool byte_source_open(struct byte_source *byte_source, const char *path, const char *name,
                      struct progress *progress, struct error *error);
size_t byte_source_read(struct input *input, void *bytes, size_t size);
bool byte_source_rewind(struct input *input);
void byte_source_close(struct byte_source *byte_source);

bool is_gzip(const unsigned char *bytes, size_t size);
/* `bytes` are the stored bytes that have been read already: HEAD_BYTES at most. */
struct inflater *inflater_new(const unsigned char *bytes, size_t size);
size_t inflater_read(struct input *input, void *bytes, size_t size);
void inflater_free(struct inflater *inflater);

enum encoding encoding_of(const unsigned char *bytes, size_t size);
/* Appends about a block of text to the lines' buffer. False at the end. */
bool decode_block(struct input *input);
bool is_in_number(char byte);
/* Drops escape sequences, byte order marks and NULs, makes no-break spaces plain, and takes what
 * is not UTF-8 as Latin-1. False if so many NULs follow each other that data must be lost. */
bool clean_line(struct buffer *out, const char *line, size_t length);
void lines_reset(struct lines *lines);

/* Whether the text read so far is the input's end, and says that the job was killed. */
bool ends_with_kill_message(const struct input *input);
/* Takes off a kill message that broke into the line, with a warning. Returns the new length. */
size_t without_kill_message(struct input *input, char *line, size_t length);

#endif
