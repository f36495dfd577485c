/* Choosing a format, and writing it to a stream. */
#include "export/writers.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { OUTPUT_BLOCK = 64 << 10 };

const char *export_format_name(enum export_format format)
{
    static const char *const names[EXPORT_FORMAT_COUNT] = {"text", "csv", "json", "markdown",
                                                           "folded"};
    return names[format];
}

enum export_format export_format_of_file(const char *path)
{
    const char *dot = strrchr(base_name(path), '.');
    if (!dot)
        return EXPORT_TEXT;
    for (enum export_format format = 0; format < EXPORT_FORMAT_COUNT; format++)
        if (strcasecmp(dot + 1, export_format_name(format)) == 0)
            return format;
    return strcasecmp(dot, ".md") == 0 ? EXPORT_MARKDOWN : EXPORT_TEXT;
}

static void output_flush(struct output *out)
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

static void write_format(const struct table *table, const struct export_options *options,
                         struct output *out)
{
    switch (options->format) {
    case EXPORT_CSV:
        write_csv(table, out);
        break;
    case EXPORT_JSON:
        write_json(table, out);
        break;
    case EXPORT_FOLDED:
        write_collapsed_stacks(table, out);
        break;
    case EXPORT_MARKDOWN:
        write_markdown(table, options, out);
        break;
    default:
        write_text(table, options, out);
    }
    output_flush(out);
}

bool export_table(const struct table *table, const struct export_options *options, FILE *file,
                  struct error *error)
{
    if (options->format == EXPORT_FOLDED && table->view != VIEW_TREE && table->view != VIEW_FLAME)
        return fail(error, "collapsed stacks need call paths: export the tree or the flame graph");

    /* A closed pipe and a limit on file size are to come back as errors, not as signals. */
    struct sigaction ignore = {.sa_handler = SIG_IGN}, on_pipe, on_size;
    sigaction(SIGPIPE, &ignore, &on_pipe);
    sigaction(SIGXFSZ, &ignore, &on_size);
    struct output out = {.file = file};
    write_format(table, options, &out);
    free(out.text.data);
    sigaction(SIGPIPE, &on_pipe, NULL);
    sigaction(SIGXFSZ, &on_size, NULL);

    if (out.failure && out.failure != EPIPE)
        return fail(error, "cannot write the export: %s", strerror(out.failure));
    return true;
}
