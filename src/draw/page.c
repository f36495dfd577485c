/* Setting a table as a page. The screen and the text export both take its entries from here. */
#include "prentice/picture.h"

#include <ctype.h>
#include <stdlib.h>

enum { WIDEST_LABEL_IN_TEXT = 32, LIST_LABEL_WIDTH = 13 };

/* Two columns may share a key: one for people, and a plain one for CSV and JSON. */
static const struct column *column_for_people(const struct table *table, const char *key)
{
    for (size_t i = 0; key && i < table->columns.count; i++)
        if (table->columns.items[i].use != FOR_DATA && same_text(table->columns.items[i].key, key))
            return &table->columns.items[i];
    return NULL;
}

struct page page_of(const struct table *table, const struct page_form *form, int most_label_width,
                    enum long_labels long_labels)
{
    return (struct page){.table = table,
                         .section = column_for_people(table, form->section),
                         .label = column_for_people(table, form->label),
                         .text = column_for_people(table, form->text),
                         .most_label_width = most_label_width,
                         .long_labels = long_labels};
}

static const char *text_at(const struct page *page, size_t row, const struct column *column)
{
    const char *text = cell_text(table_row(page->table, row), column);
    return text ? text : "";
}

static bool same_section(const struct page *page, size_t a, size_t b)
{
    return same_text(text_at(page, a, page->section), text_at(page, b, page->section));
}

static void measure_section(struct page *page, size_t row)
{
    page->first = page->end = row;
    while (page->first > 0 && same_section(page, page->first - 1, row))
        page->first--;
    while (page->end < page->table->row_count && same_section(page, page->end, row))
        page->end++;

    size_t widest = 0, most = (size_t)page->most_label_width;
    for (size_t i = page->first; i < page->end; i++) {
        size_t width = text_width(text_at(page, i, page->label));
        if (width > most)
            width = page->long_labels == CUT_LONG_LABELS ? most : 0;
        if (width > widest)
            widest = width;
    }
    page->label_width = (int)widest;
}

struct page_entry page_entry(struct page *page, size_t row)
{
    if (row < page->first || row >= page->end)
        measure_section(page, row);
    return (struct page_entry){.section = text_at(page, row, page->section),
                               .starts_section = row == page->first,
                               .label = text_at(page, row, page->label),
                               .text = text_at(page, row, page->text),
                               .label_width = page->label_width};
}

char *page_heading(const struct page_entry *entry)
{
    char *heading = xstrdup(entry->section);
    if (*heading >= 'a' && *heading <= 'z')
        *heading = (char)toupper(*heading);
    return heading;
}

static void write_in_section(struct page_entry entry, const struct drawing_options *options,
                             struct output *out)
{
    if (entry.starts_section) {
        char *heading = page_heading(&entry);
        buffer_add_char(&out->text, '\n');
        write_paragraph(out, options, "", heading);
        free(heading);
    }
    if (text_width(entry.label) > (size_t)entry.label_width) {
        write_paragraph(out, options, "  ", entry.label);
        entry.label = "";
    }
    int gap = entry.label_width - (int)text_width(entry.label) + PAGE_LABEL_GAP;
    char *label = xformat("%*s%s%*s", PAGE_INDENT, "", entry.label, gap, "");
    write_paragraph(out, options, label, is_blank(entry.text) ? "-" : entry.text);
    free(label);
}

/* Text has no cursor to point with, so the entries of a list are numbered. */
static void write_in_list(struct page_entry entry, size_t row,
                          const struct drawing_options *options, struct output *out)
{
    char *label =
        xformat("%2zu. %-*s%*s", row + 1, LIST_LABEL_WIDTH, entry.label, PAGE_LABEL_GAP, "");
    buffer_add_char(&out->text, '\n');
    write_paragraph(out, options, label, entry.text);
    free(label);
}

void page_write(const struct table *table, const struct page_form *form,
                const struct drawing_options *options, struct output *out)
{
    struct page page = page_of(table, form, WIDEST_LABEL_IN_TEXT, LONG_LABELS_ON_OWN_LINE);
    for (size_t row = 0; row < table->row_count && output_continue(out); row++) {
        if (page.section)
            write_in_section(page_entry(&page, row), options, out);
        else
            write_in_list(page_entry(&page, row), row, options, out);
    }
}
