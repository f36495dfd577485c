/* The middle of a large file in pieces, which several threads read, cut into lines and annotate. */
#ifndef INPUT_PIECES_H
#define INPUT_PIECES_H

#include "input/stream.h"
#include "prentice/input.h"

/* A piece starts and ends anywhere, so only its inner lines are ready for use:
 *
 *     solve 12\n  main;halo 3\nmain;io 4\n  main;so
 *     head        lines                     tail
 *
 * The lines stop at the first one that needs cleaning. If there are none, all is in the head. */
struct piece {
    char *text;
    size_t head_size, tail_start, size; /* the size is 0 if it could not be read */
    VEC(struct noted_line) lines;
    struct arena notes;
};

struct pieces;

/* They start where the stream's source is. Null if there would be too few, or the stream is not
 * that of a plain file. */
struct pieces *pieces_start(struct stream *stream, line_annotator *annotate, void *context);
/* The next piece, which holds until the next call. The stream, which must be past its head, moves
 * on over it. Null where the stream itself is to be read again: near its end or after a
 * failure. */
const struct piece *pieces_next(struct pieces *pieces);
void pieces_stop(struct pieces *pieces); /* frees it; accepts null */

#endif
