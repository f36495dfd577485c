/* A long labelled log does not fit in memory, so it is sorted into ranks a portion at a time. Each
 * portion goes to one temporary file, rank after rank, and each rank remembers where its pieces
 * are:
 *
 *     | rank 0 | rank 1 | rank 2 | rank 0 | rank 2 | ...
 *     '------ portion 1 ---------'--- portion 2 ---'
 *
 * When a rank is read, its pieces are joined in a second temporary file. */
#include "input/job_log_spill.h"

#include "input/input.h"
#include "prentice/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fail_to_sort(struct error *error, const char *name)
{
    return fail(error,
                "%s: cannot sort its lines into ranks in %s: %s; set TMPDIR to a directory "
                "with room",
                name, file_temporary_directory(), strerror(errno));
}

static void spill_text(struct job_log *log, struct buffer *text, struct spilled_pieces *pieces)
{
    if (text->length) {
        vec_push(pieces, (struct spilled_piece){log->spilled_bytes, text->length});
        log->spilled_bytes += fwrite(text->data, 1, text->length, log->spill);
    }
    free(text->data);
    *text = (struct buffer){0};
}

bool job_log_spill(struct job_log *log, struct input *input)
{
    if (!log->spill) {
        int fd = file_temporary(input_diagnostics(input)->error);
        if (fd < 0)
            return false;
        log->spill = fdopen(fd, "w");
        if (!log->spill)
            memory_exhausted();
    }
    for (size_t i = 0; i < log->ranks.count; i++) {
        struct rank_output *output = &log->ranks.items[i];
        spill_text(log, &output->text, &output->spilled_text);
        spill_text(log, &output->errors, &output->spilled_errors);
    }
    log->size = 0;
    return (fflush(log->spill) == 0 && !ferror(log->spill)) ||
           fail_to_sort(input_diagnostics(input)->error, input_name(input));
}

/* Appends the pieces to `joined`, and keeps the last byte that it has. */
static bool append_pieces(const struct job_log *log, const struct spilled_pieces *pieces,
                          struct byte_source *joined, char *last_byte)
{
    bool ok = true;
    for (size_t i = 0; ok && i < pieces->count; i++) {
        struct spilled_piece piece = pieces->items[i];
        char *bytes = xmalloc(piece.size);
        ok = file_read_at(fileno(log->spill), bytes, piece.size, piece.offset) &&
             file_write(joined->fd, bytes, piece.size);
        if (ok)
            *last_byte = bytes[piece.size - 1];
        joined->size += piece.size;
        free(bytes);
    }
    return ok;
}

/* As in memory, standard error follows standard output, on a line of its own. */
static bool join_pieces(const struct job_log *log, const struct rank_output *output,
                        struct byte_source *joined)
{
    char last_byte = '\n';
    if (!append_pieces(log, &output->spilled_text, joined, &last_byte))
        return false;
    if (output->spilled_errors.count && last_byte != '\n') {
        if (!file_write(joined->fd, "\n", 1))
            return false;
        joined->size++;
    }
    return append_pieces(log, &output->spilled_errors, joined, &last_byte);
}

struct input *job_log_open_rank(const struct job_log *log, const struct rank_output *output,
                                const char *name, struct progress *progress, struct error *error)
{
    if (!log->spill) {
        struct input *input =
            input_from_memory(name, output->text.data, output->text.length, error);
        if (input)
            input_attach(input, progress, error);
        return input;
    }
    struct byte_source joined = {.fd = file_temporary(error), .is_nameless = true};
    if (joined.fd < 0)
        return NULL;
    if (!join_pieces(log, output, &joined)) {
        fail_to_sort(error, name);
        close(joined.fd);
        return NULL;
    }
    joined.counted = joined.size; /* progress has counted these bytes in the log itself */
    return input_from_byte_source(name, NULL, joined, progress, error);
}
