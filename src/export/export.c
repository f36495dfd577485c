/* Choosing a format, and writing it to a stream. */
#include "export/writers.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *export_format_name(enum export_format format)
{
    static const char *const names[EXPORT_FORMAT_COUNT] = {"text", "csv", "json", "markdown",
                                                           "folded"};
    return names[format];
}

bool export_is_for_people(enum export_format format)
{
    return format == EXPORT_TEXT || format == EXPORT_MARKDOWN;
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

static void write_format(const struct table *table, const struct export_options *options,
                         struct output *out)
{
    const struct table *data = table->for_data ? table->for_data : table;
    switch (options->format) {
    case EXPORT_CSV:
        write_csv(data, out);
        break;
    case EXPORT_JSON:
        write_json(data, out);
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
    if (options->format == EXPORT_FOLDED &&
        view_descriptor(table->view)->rows != ROWS_ARE_CALL_PATHS)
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

const char *export_title(const struct table *table)
{
    const struct view_descriptor *view = view_descriptor(table->view);
    return view->has_printed_tables ? view->title : table->title;
}

const struct picture *picture_for_rows(const struct table *table,
                                       const struct export_options *options)
{
    const struct picture *picture = view_descriptor(table->view)->picture;
    if (!picture || picture->place == PICTURE_AFTER_ROWS)
        return NULL;
    bool is_requested = options->drawing.chart.kind != CHART_NONE;
    return picture->place == PICTURE_FOR_ROWS || is_requested ? picture : NULL;
}

const struct picture *picture_after_rows(const struct table *table)
{
    const struct picture *picture = view_descriptor(table->view)->picture;
    return picture && picture->place == PICTURE_AFTER_ROWS ? picture : NULL;
}
