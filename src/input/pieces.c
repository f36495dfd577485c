#include "input/pieces.h"

#include "input/clean.h"
#include "prentice/bounds.h"
#include "prentice/file.h"
#include "prentice/parallel.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = BLOCK_BYTES,
    FEWEST_PIECES = 3, /* fewer do not pay for starting threads */
    SLOTS_PER_THREAD = 2,
    /* The stream reads a file's end itself, to check it for growth and for a kill message. */
    END_BYTES = 64 << 10,
};

struct pieces {
    struct stream *stream;
    int fd;
    uint64_t start;
    size_t left; /* not yet handed out */
    line_annotator *annotate;
    void *context;
    struct parallel_queue *queue;
    struct piece slots[MAX_THREADS_USED * SLOTS_PER_THREAD];
};

static void cut_into_lines(struct piece *piece)
{
    char *text = piece->text, *first_end = memchr(text, '\n', piece->size);
    piece->head_size = piece->tail_start = piece->size;
    if (!first_end)
        return;
    char *line = first_end + 1;
    const char *plain_end = line + plain_length(line, piece->size - (size_t)(line - text));
    for (char *end; (end = memchr(line, '\n', (size_t)(plain_end - line))); line = end + 1)
        vec_push(&piece->lines,
                 (struct noted_line){line, end_line(line, (size_t)(end - line)), NULL});
    if (piece->lines.count) {
        piece->head_size = (size_t)(first_end + 1 - text);
        piece->tail_start = (size_t)(line - text);
    }
}

static void prepare_piece(void *context, size_t slot, size_t number)
{
    struct pieces *pieces = context;
    struct piece piece = pieces->slots[slot]; /* a copy shares no cache line with the others */
    if (!piece.text)
        piece.text = xmalloc(PIECE_BYTES);
    piece.lines.count = 0;
    arena_free(&piece.notes);
    uint64_t offset = pieces->start + (uint64_t)number * PIECE_BYTES;
    piece.size = file_read_at(pieces->fd, piece.text, PIECE_BYTES, offset) ? PIECE_BYTES : 0;
    cut_into_lines(&piece);
    if (piece.lines.count)
        pieces->annotate(pieces->context, piece.lines.items, piece.lines.count, &piece.notes);
    pieces->slots[slot] = piece;
}

struct pieces *pieces_start(struct stream *stream, line_annotator *annotate, void *context)
{
    const struct byte_source *source = &stream->source;
    uint64_t rest = source->size - source->offset;
    if (source->fd < 0 || stream->inflater || rest < END_BYTES + FEWEST_PIECES * PIECE_BYTES)
        return NULL;
    struct pieces *pieces = xmalloc(sizeof *pieces);
    *pieces = (struct pieces){.stream = stream,
                              .fd = source->fd,
                              .start = source->offset,
                              .left = (size_t)((rest - END_BYTES) / PIECE_BYTES),
                              .annotate = annotate,
                              .context = context};
    size_t width = parallel_width();
    pieces->queue = parallel_queue_start(width > 1 ? width * SLOTS_PER_THREAD : 1, pieces->left,
                                         prepare_piece, pieces);
    return pieces;
}

const struct piece *pieces_next(struct pieces *pieces)
{
    if (!pieces->left)
        return NULL;
    pieces->left--;
    const struct piece *piece = &pieces->slots[parallel_queue_next(pieces->queue)];
    if (piece->size && stream_pass_over(pieces->stream, piece->size))
        return piece;
    pieces->left = 0;
    return NULL;
}

void pieces_stop(struct pieces *pieces)
{
    if (!pieces)
        return;
    parallel_queue_stop(pieces->queue);
    for (size_t i = 0; i < COUNT_OF(pieces->slots); i++) {
        free(pieces->slots[i].text);
        free(pieces->slots[i].lines.items);
        arena_free(&pieces->slots[i].notes);
    }
    free(pieces);
}
