/* Cutting a stream's text into clean lines. */
#ifndef INPUT_LINES_H
#define INPUT_LINES_H

#include "input/decode.h"
#include "input/pieces.h"

struct lines {
    struct stream *stream;
    enum encoding encoding;
    struct buffer text; /* read ahead and decoded, but not yet cleaned */
    size_t next;        /* where in `text` the next line starts */
    size_t plain_end;   /* from `next` up to here, nothing needs cleaning */
    bool at_end;
    struct buffer cleaned; /* holds the latest line if that needed cleaning */

    /* Null unless other threads read ahead. */
    struct pieces *pieces;
    const struct piece *piece; /* the latest, until its tail is in `text` */
    const struct noted_line *next_noted,
        *noted_end; /* its lines, which follow all that is in `text` */

    /* The latest line. */
    char *line;
    size_t length;
    uint64_t number;
    bool unterminated;
    const void *note;
};

/* Forgets all that was read, and goes on at the stream's position. `lines` may be zeroed. */
void lines_start(struct lines *lines, struct stream *stream);
/* The next line, without its ending or trailing blanks. Null at the end or on failure. */
char *lines_next(struct lines *lines);
/* Keeps only the first `length` bytes of the latest line, which then counts as unterminated. */
void lines_cut(struct lines *lines, size_t length);
void lines_stop_pieces(struct lines *lines);
void lines_free(struct lines *lines);

#endif
