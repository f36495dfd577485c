/* VTune's text and CSV reports. All files of a run are parsed before anything is added, because
 * several reports cover the same time and only the best of each sort may count. */
#ifndef READERS_VTUNE_REPORT_H
#define READERS_VTUNE_REPORT_H

#include "prentice/fields.h"
#include "prentice/reader.h"
#include "prentice/text.h"

enum sheet_kind {
    SHEET_TOP_DOWN,
    SHEET_CALLSTACKS,
    SHEET_GPROF,
    SHEET_FUNCTIONS,
    SHEET_EVENTS, /* by function, with no time */
    SHEET_LINES,
    SHEET_TOP_HOTSPOTS, /* of a summary */
    SHEET_OTHER,
};

#define NO_COLUMN SIZE_MAX

/* One table, as printed. Blank rows are kept where they divide blocks. */
struct sheet {
    enum sheet_kind kind;
    const char *title, *path;
    VEC(const char *) headers;
    VEC(const char *) cells;
    VEC(uint32_t) indents; /* of each row's first cell */
    struct csv csv;
    bool cut_short;
    bool from_gui; /* exported or copied from the window, with only the rows that were unfolded */
};

struct summary {
    VEC(struct counter) counters;
    VEC(struct fact) facts;
    VEC(struct note) notes;
    bool repeated;       /* the file holds further summaries, which were passed over */
    bool ends_in_number; /* with no line ending, so digits may be missing */
};

/* Strings are in the pool that parsing was given. */
struct report {
    VEC(struct sheet) sheets;
    struct summary summary;
};

/* Without VTune's progress messages, to which a report's first line can be glued; null if nothing
 * else is on the line. */
const char *vtune_clean_line(const char *line);
/* Whether the line starts a report's table, in text or CSV. */
bool vtune_is_header(const char *line);
/* aps_counters.c: whether it is a summary that APS had VTune write for one of its ranks. */
bool vtune_is_part_of_aps(const struct probe *probe);
bool vtune_parse(struct report *report, struct strings *pool, struct input *input);
void vtune_free_report(struct report *report);

size_t sheet_column(const struct sheet *sheet, const char *header);
size_t sheet_time_column(const struct sheet *sheet);                          /* of self time */
const char *sheet_cell(const struct sheet *sheet, size_t row, size_t column); /* "" for NO_COLUMN */
/* Null for an empty cell, [Unknown] and N/A. */
const char *sheet_text(const struct sheet *sheet, size_t row, const char *header);
/* Without its unit. An empty cell is 0. */
double sheet_number(struct sheet *sheet, size_t row, size_t column);
void sheet_set_kind(struct sheet *sheet);
/* The metric that a column holds the self of, or NO_ID. */
uint32_t sheet_metric(struct profile *profile, const struct sheet *sheet, size_t column);
uint32_t sheet_function(struct profile *profile, const struct sheet *sheet, size_t row,
                        size_t name_column);

/* A summary is fed line by line, as label and value. `value` is null for a title. */
struct summary_parser {
    struct summary *summary;
    struct strings *pool;
    struct csv csv;
    bool has_metrics, has_platform, in_metrics, in_platform;
    VEC(struct summary_heading) headings;
    struct strings labels;
    struct buffer advice;
    const char *last_label;
};

void summary_line(struct summary_parser *parser, size_t depth, const char *label,
                  const char *value);
void summary_advice(struct summary_parser *parser, const char *text);
void summary_end(struct summary_parser *parser);
void summary_parser_free(struct summary_parser *parser);

/* Whether a top-down tree's printed totals disagree with the sums of its rows. */
bool vtune_tree_lacks_rows(struct sheet *sheet);
void vtune_emit_top_down(struct profile *profile, struct sheet *sheet);
void vtune_emit_callstacks(struct profile *profile, struct sheet *sheet);
void vtune_emit_gprof(struct profile *profile, struct sheet *sheet);
/* Passes over the metrics that an earlier table has given. */
void vtune_emit_functions(struct profile *profile, struct sheet *sheet);
void vtune_emit_lines(struct profile *profile, struct sheet *sheet);

#endif
