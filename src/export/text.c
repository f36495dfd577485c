/* Text: a header that says what this is, then the view as the explorer draws it. */
#include "export/writers.h"

#include <stdlib.h>

#include <stdlib.h>

static void write_header(const struct table *table, const struct export_options *options,
                         struct output *out)
{
    struct buffer run = {0};
    run_line_add(&table->run, &run);
    const char *const lines[] = {export_title(table), run.data, table->choices};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i] && *lines[i])
            write_paragraph(out, &options->drawing, "", lines[i]);
    free(run.data);
    if (table->headline)
        write_paragraph(out, &options->drawing, "", table->headline);
    if (table->source_path)
        write_paragraph(out, &options->drawing, "File: ", table->source_path);
    for (size_t i = 0; i < table->notes.count; i++)
        write_paragraph(out, &options->drawing, "Note: ", table->notes.items[i]);
    for (size_t i = 0; i < table->warnings.count && !options->without_warnings; i++)
        write_paragraph(out, &options->drawing, "Warning: ", table->warnings.items[i]);
}

static void write_columns(const struct table *table, const struct export_options *options,
                          struct output *out)
{
    if (!table->row_count) {
        buffer_format(&out->text, "%s\n", view_empty_text(table->view));
        return;
    }
    /* A report's own table has no columns that matter less, so none is dropped to fit. */
    int width = view_descriptor(table->view)->has_printed_tables ? 0 : options->table_width;
    struct table_layout *layout =
        table_layout_new(table, width, options->drawing.ascii, options->drawing.short_names);
    headings_line(layout, &out->text);
    buffer_add_char(&out->text, '\n');
    for (size_t row = 0; row < table->row_count && output_continue(out); row++) {
        row_line(layout, row, &out->text);
        buffer_add_char(&out->text, '\n');
    }
    table_layout_free(layout);
}

static void write_body(const struct table *table, const struct export_options *options,
                       struct output *out)
{
    const struct view_descriptor *view = view_descriptor(table->view);
    if (view->page && table->row_count) {
        page_write(table, view->page, &options->drawing, out);
        return;
    }
    buffer_add_char(&out->text, '\n');
    if (view->has_printed_tables && table->title)
        write_paragraph(out, &options->drawing, "", table->title);
    const struct picture *picture = picture_for_rows(table, options);
    if (picture)
        picture->write(table, &options->drawing, out);
    else
        write_columns(table, options, out);
}

void write_text(const struct table *table, const struct export_options *options, struct output *out)
{
    const struct picture *picture = picture_after_rows(table);
    write_header(table, options, out);
    for (const struct table *part = table; part; part = part->next)
        write_body(part, options, out);
    if (picture) {
        buffer_add_char(&out->text, '\n');
        picture->write(table, &options->drawing, out);
    }
}
