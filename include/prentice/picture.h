/* The parts of a text export that are not columns: pictures, and pages of sentences. A view's
 * descriptor names its picture or its page. */
#ifndef PRENTICE_PICTURE_H
#define PRENTICE_PICTURE_H

#include "prentice/draw.h"
#include "prentice/output.h"

/* How an export is to look. The explorer passes on the state of its pane. */
struct drawing_options {
    bool ascii, short_names;
    int width;                /* of pictures and sentences; 0 for a default */
    struct chart_state chart; /* its kind is CHART_NONE unless a chart of ranks is asked for */
    struct flame_state flame;
    struct matrix_state matrix;
};

int drawing_width(const struct drawing_options *options);

enum picture_place {
    PICTURE_FOR_ROWS,   /* in place of the rows */
    PICTURE_AFTER_ROWS, /* as well as the rows */
    PICTURE_ON_REQUEST, /* in place of the rows, if the options name a kind of chart */
};

struct picture {
    const char *caption; /* what Markdown says before it */
    enum picture_place place;
    void (*write)(const struct table *table, const struct drawing_options *options,
                  struct output *out);
};

extern const struct picture flame_picture, rank_chart_picture, scaling_picture;

/* Writes `label`, then the text wrapped at blanks, hanging under its own start. Its own line
 * breaks stay, and a word that is too long is never split. Both are made safe. */
void write_paragraph(struct output *out, const struct drawing_options *options, const char *label,
                     const char *text);

/* A profiler's note may hold a small table, which wrapping would ruin. This tells its lines, which
 * are indented or have gaps, from prose. The line ends at a newline. */
bool is_table_line(const char *line);

/* A table that is set as a page, by the keys of its columns:
 *
 *     Section
 *       label  The text, wrapped and hanging
 *              under its own start.
 *
 * A page without sections is a list, with a gap between its entries. */
struct page_form {
    const char *section; /* may be null */
    const char *label, *text;
};

/* What becomes of a label that is wider than `most_label_width`. */
enum long_labels { CUT_LONG_LABELS, LONG_LABELS_ON_OWN_LINE };

struct page {
    const struct table *table;
    const struct column *section, *label, *text;
    int most_label_width;
    enum long_labels long_labels;
    /* The section that was measured last: its rows, and the width of its labels. */
    size_t first, end;
    int label_width;
};

struct page_entry {
    const char *section; /* "" in a list */
    bool starts_section;
    const char *label, *text;
    int label_width; /* the same throughout a section */
};

enum { PAGE_INDENT = 2, PAGE_LABEL_GAP = 2 };

struct page page_of(const struct table *table, const struct page_form *form, int most_label_width,
                    enum long_labels long_labels);
struct page_entry page_entry(struct page *page, size_t row);
/* The section's name as a heading. The caller frees it. */
char *page_heading(const struct page_entry *entry);
void page_write(const struct table *table, const struct page_form *form,
                const struct drawing_options *options, struct output *out);

#endif
