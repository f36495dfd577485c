/* Markdown, as GitHub and GitLab read it. Pictures go in indented code blocks, which no name can
 * end. Tables leave out bars and strips, which need a font of fixed width. */
#include "export/writers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_INDENTED_LEVELS = 40 };

struct markdown_writer {
    const struct export_options *options;
    struct output *out;
    struct buffer words, safe;
};

/* An underscore inside a word is no markup, and MPI\_Allreduce is tiresome to read. */
static bool needs_escape(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (*at == '.') /* "www." starts a link */
        return at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    return strchr("\\`*[]|~$#!", *at) || (*at == ':' && at[1] == '/');
}

static void add_escaped(struct markdown_writer *writer, const char *text)
{
    struct buffer *out = &writer->out->text;
    buffer_clear(&writer->safe);
    add_data_text(&writer->safe, text);
    text = buffer_text(&writer->safe);
    for (const char *at = text; *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&') {
            buffer_add(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (*at == '\n') {
            buffer_add(out, "<br>");
            continue;
        }
        if (needs_escape(text, at))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *at == '\t' ? ' ' : *at);
    }
}

static void add_line(struct markdown_writer *writer, const char *markup, const char *text)
{
    if (!text || !*text)
        return;
    buffer_add(&writer->out->text, markup);
    add_escaped(writer, text);
    buffer_add_char(&writer->out->text, '\n');
}

static void add_header(struct markdown_writer *writer, const struct table *table)
{
    add_line(writer, "## ", export_title(table));
    buffer_add_char(&writer->out->text, '\n');
    struct buffer run = {0};
    run_line_add(&table->run, &run);
    add_line(writer, "- Run: ", run.data);
    free(run.data);
    add_line(writer, "- Shown: ", table->choices);
    add_line(writer, "- Result: ", table->headline);
    add_line(writer, "- File: ", table->source_path);
    for (size_t i = 0; i < table->notes.count; i++)
        add_line(writer, "- Note: ", table->notes.items[i]);
    for (size_t i = 0; i < table->warnings.count; i++)
        add_line(writer, "- Warning: ", table->warnings.items[i]);
}

static void add_indentation(struct buffer *out, const struct table *table, const struct row *row)
{
    int level = table->is_tree ? row->depth - table_row(table, 0)->depth : 0;
    for (int i = 0; i < level && i < MOST_INDENTED_LEVELS; i++)
        buffer_add(out, "&emsp;");
    if (level > MOST_INDENTED_LEVELS)
        buffer_format(out, "%d&gt; ", level);
    if (row->flags & ROW_FOLDED)
        buffer_add(out, "+ ");
}

static void add_cell(struct markdown_writer *writer, const struct table *table,
                     const struct row *row, const struct column *column)
{
    const char *name = column->kind == CELL_NAME ? cell_text(row, column) : NULL;
    buffer_clear(&writer->words);
    if (name && writer->options->drawing.short_names)
        fold_templates(cell_shown_name(row, column), writer->options->drawing.ascii,
                       &writer->words);
    else
        cell_words(table, row, column, &writer->words);
    if (name) {
        add_indentation(&writer->out->text, table, row);
        buffer_add(&writer->words, row_mark(row));
    }
    add_escaped(writer, skip_blanks(buffer_text(&writer->words)));
}

static bool is_drawn(const struct column *column)
{
    return column->kind == CELL_BAR || column->kind == CELL_STRIP;
}

static void add_headings(struct markdown_writer *writer, const struct table_layout *layout)
{
    struct buffer *out = &writer->out->text, rule = {0};
    const struct column *column;
    for (size_t i = 0; (column = table_layout_column(layout, i)); i++) {
        if (is_drawn(column))
            continue;
        buffer_add(out, "| ");
        add_escaped(writer, column->title ? column->title : "");
        buffer_add_char(out, ' ');
        buffer_add(&rule, table_layout_aligns_right(layout, i) ? "| ---: " : "| --- ");
    }
    buffer_format(out, "|\n%s|\n", buffer_text(&rule));
    free(rule.data);
}

static void add_table(struct markdown_writer *writer, const struct table *table)
{
    struct buffer *out = &writer->out->text;
    if (!table->row_count) {
        buffer_format(out, "%s\n", view_empty_text(table->view));
        return;
    }
    struct table_layout *layout = table_layout_new(table, 0, false, false);
    add_headings(writer, layout);
    for (size_t row = 0; row < table->row_count && output_continue(writer->out); row++) {
        const struct column *column;
        for (size_t i = 0; (column = table_layout_column(layout, i)); i++) {
            if (is_drawn(column))
                continue;
            buffer_add(out, "| ");
            add_cell(writer, table, table_row(table, row), column);
            buffer_add_char(out, ' ');
        }
        buffer_add(out, "|\n");
    }
    table_layout_free(layout);
}

/* The sentence keeps a code block from being taken for part of the header's list. */
static void add_picture(struct markdown_writer *writer, const struct table *table,
                        const struct picture *picture)
{
    struct output lines = {0};
    picture->write(table, &writer->options->drawing, &lines);
    buffer_format(&writer->out->text, "%s:\n\n", picture->caption);
    for (const char *line = buffer_text(&lines.text); *line; line = strchr(line, '\n') + 1)
        buffer_format(&writer->out->text, "%s%.*s\n", *line == '\n' ? "" : "    ",
                      (int)strcspn(line, "\n"), line);
    free(lines.text.data);
}

void write_markdown(const struct table *table, const struct export_options *options,
                    struct output *out)
{
    struct markdown_writer writer = {.options = options, .out = out};
    add_header(&writer, table);
    for (const struct table *part = table; part; part = part->next) {
        if (view_descriptor(part->view)->has_printed_tables)
            add_line(&writer, "\n### ", part->title);
        buffer_add_char(&out->text, '\n');
        if (picture_for_rows(part, options))
            add_picture(&writer, part, picture_for_rows(part, options));
        else
            add_table(&writer, part);
    }
    if (picture_after_rows(table)) {
        buffer_add_char(&out->text, '\n');
        add_picture(&writer, table, picture_after_rows(table));
    }
    free(writer.words.data);
    free(writer.safe.data);
}
