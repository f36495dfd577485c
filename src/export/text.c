/* Text: a header that says what this is, then the view as the explorer draws it. */
#include "export/prose.h"

#include <stdlib.h>

static void write_header(const struct table *table, const struct export_options *options,
                         struct output *out)
{
    const char *const lines[] = {table->view == VIEW_TABLES ? "Tables" : table->title, table->run,
                                 table->choices};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i] && *lines[i])
            write_paragraph(out, options, "", lines[i]);
    if (table->source_path)
        write_paragraph(out, options, "File: ", table->source_path);
    for (size_t i = 0; i < table->notes.count; i++)
        write_paragraph(out, options, "Note: ", table->notes.items[i]);
    for (size_t i = 0; i < table->warnings.count && !options->without_warnings; i++)
        write_paragraph(out, options, "Warning: ", table->warnings.items[i]);
}

static void write_columns(const struct table *table, const struct export_options *options,
                          struct output *out)
{
    if (!table->row_count) {
        buffer_add(&out->text, "No rows.\n");
        return;
    }
    /* A report's own table has no columns that matter less, so none is dropped to fit. */
    int width = table->view == VIEW_TABLES ? 0 : options->table_width;
    struct table_layout *layout =
        table_layout_new(table, width, options->ascii, options->short_names);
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
    if (table->view == VIEW_OVERVIEW) {
        write_overview(table, options, out);
    } else if (table->view == VIEW_FINDINGS) {
        write_findings(table, options, out);
    } else {
        buffer_add_char(&out->text, '\n');
        if (table->view == VIEW_TABLES && table->title)
            write_paragraph(out, options, "", table->title);
        if (is_picture(table, options))
            write_picture(table, options, out);
        else
            write_columns(table, options, out);
    }
}

void write_text(const struct table *table, const struct export_options *options, struct output *out)
{
    bool has_chart = table->view == VIEW_SCALING;
    write_header(table, options, out);
    for (const struct table *part = table; part; part = part->next)
        write_body(part, options, out);
    if (has_chart) {
        buffer_add_char(&out->text, '\n');
        write_picture(table, options, out);
    }
}
