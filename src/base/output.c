#include "prentice/output.h"

#include <errno.h>

enum { OUTPUT_BLOCK = 64 << 10 };

void output_flush(struct output *out)
{
    size_t length = out->text.length;
    errno = 0;
    if (!out->failure &&
        (fwrite(buffer_text(&out->text), 1, length, out->file) < length || fflush(out->file) != 0))
        out->failure = errno ? errno : EIO;
    buffer_clear(&out->text);
}

bool output_continue(struct output *out)
{
    if (out->file && out->text.length >= OUTPUT_BLOCK)
        output_flush(out);
    return !out->failure;
}
