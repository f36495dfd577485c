/* An input's bytes in order, inflated if they are gzipped. The first ones, the head, are kept in
 * memory, so that a small file is read only once however many readers look at it. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "input/byte_source.h"

enum { HEAD_BYTES = 64 << 10 };

/* Set `source` and `diagnostics` in a zeroed struct, then call stream_read_head(). The struct must
 * not move after that. */
struct stream {
    struct byte_source source;
    struct diagnostics *diagnostics;
    struct inflater *inflater; /* null unless gzipped */
    unsigned char *head;       /* followed by a NUL */
    size_t head_size;          /* under HEAD_BYTES only if the head is all there is */
    uint64_t position;         /* in the inflated bytes */
};

/* The source must be at its start. */
bool stream_read_head(struct stream *stream);
/* Fewer than `size` bytes only at the end or on failure. */
size_t stream_read(struct stream *stream, void *bytes, size_t size);
/* For bytes past the head of a plain file that were read in another way. False if cancelled. */
bool stream_pass_over(struct stream *stream, size_t size);
bool stream_rewind(struct stream *stream);
void stream_close(struct stream *stream);

#endif
