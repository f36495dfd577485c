#include "input/stream.h"

#include "input/gzip.h"

#include <stdlib.h>
#include <string.h>

static size_t read_past_head(struct stream *stream, void *bytes, size_t size)
{
    if (stream->inflater)
        return inflater_read(stream->inflater, bytes, size);
    return byte_source_read(&stream->source, bytes, size, stream->diagnostics);
}

bool stream_read_head(struct stream *stream)
{
    if (!stream->head)
        stream->head = xmalloc(HEAD_BYTES + 1);
    inflater_free(stream->inflater);
    stream->inflater = NULL;
    stream->head_size =
        byte_source_read(&stream->source, stream->head, HEAD_BYTES, stream->diagnostics);
    if (is_gzip(stream->head, stream->head_size)) {
        stream->inflater =
            inflater_new(stream->head, stream->head_size, &stream->source, stream->diagnostics);
        stream->head_size = inflater_read(stream->inflater, stream->head, HEAD_BYTES);
    }
    stream->head[stream->head_size] = '\0';
    return !diagnostics_failed(stream->diagnostics);
}

size_t stream_read(struct stream *stream, void *bytes, size_t size)
{
    size_t got = 0;
    if (stream->position < stream->head_size && size) {
        size_t left = stream->head_size - (size_t)stream->position;
        got = size < left ? size : left;
        memcpy(bytes, stream->head + stream->position, got);
    }
    if (got < size && stream->head_size == HEAD_BYTES)
        got += read_past_head(stream, (char *)bytes + got, size - got);
    stream->position += got;
    return got;
}

bool stream_pass_over(struct stream *stream, size_t size)
{
    stream->position += size;
    byte_source_advance(&stream->source, size, stream->diagnostics->progress);
    return progress_continue(stream->diagnostics->progress, stream->diagnostics->error);
}

bool stream_rewind(struct stream *stream)
{
    bool past_head = stream->position > stream->head_size;
    stream->position = 0;
    if (past_head)
        return byte_source_rewind(&stream->source, stream->diagnostics->error) &&
               stream_read_head(stream);
    return !diagnostics_failed(stream->diagnostics);
}

void stream_close(struct stream *stream)
{
    byte_source_close(&stream->source);
    inflater_free(stream->inflater);
    free(stream->head);
}
