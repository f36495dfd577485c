/* The text of pat_report and CrayPat-lite: a header, tables with observations between them, and
 * details. Users define tables freely, so a table is known by its columns and levels, not by its
 * title. All three layouts (columns, blocks, CSV) are parsed into one form, then emitted. */
#ifndef PRENTICE_CRAYPAT_TEXT_H
#define PRENTICE_CRAYPAT_TEXT_H

#include "prentice/fields.h"
#include "prentice/reader.h"

#define PAT_VERSION_MARK "CrayPat/X:  Version"

/* What the rows at one depth of a table are. */
enum level {
    LEVEL_OTHER, /* files, hosts, NUMA nodes, objects, ... */
    LEVEL_TOTAL,
    LEVEL_GROUP,
    LEVEL_FUNCTION,
    LEVEL_SOURCE,
    LEVEL_LINE,
    LEVEL_CALLER,
    LEVEL_CALLTREE,
    LEVEL_PE,
    LEVEL_THREAD,
};

struct pat_row {
    const char *name;
    const char *const *cells; /* one for each column, as printed; null for "--" */
    uint32_t parent;          /* NO_ID at depth 0 and 1 */
    uint32_t depth;           /* 0 for the total */
    enum level level;
    int32_t line;
    int32_t rank, thread;   /* this row's or an ancestor's; else NO_RANK, ALL_THREADS */
    uint32_t spilled_after; /* rows of further ranks that follow it, in the table's spill */
};

/* A line of a block. */
struct pat_counter {
    uint32_t row;
    const char *label, *unit;
    double value;
};

struct pat_table {
    const char *title;
    VEC(const char *) columns;     /* without the column of names */
    VEC(const char *) level_names; /* of the levels that have rows, without selectors */
    VEC(enum level) levels;
    VEC(struct pat_row) rows; /* a parent comes before its children */
    struct pat_spill *spill;  /* may be null; pat_next_row() gives its rows too */
    VEC(struct pat_counter) counters;
    bool in_blocks;
    bool cut_short;
    bool has_threads;    /* there is a Thread level, hidden or not */
    bool ranks_combined; /* there is a PE level, hidden or not, above any Thread level */
    bool lists_slowest;  /* the PE rows include the maximum */
    bool lists_fastest;  /* and the minimum */
    bool selects_ranks;  /* the PE level has a selector such as [mmm] */
    bool is_summed;      /* its rows are sums over ranks, not means */
    bool is_unusual;     /* its rows are neither, or cover only some ranks */
    bool is_tree;        /* the profile's paths are its rows */
    bool is_shown;       /* views show all of it */
};

enum { PAT_MOST_COLUMNS = 1024 };

/* One run of pat_report, or several on the same experiment. */
struct pat_report {
    int32_t rank_count, threads_per_rank;                              /* 0 if not printed */
    bool is_complete;                                                  /* its last part was seen */
    bool sums_threads, sums_ranks, filters_ranks, has_other_aggregate; /* by its options */
    VEC(struct fact) facts;
    VEC(struct note) notes;
    VEC(struct pat_table) tables;
};

struct pat_parser {
    struct reading *reading;
    struct input *input;
    struct profile *profile; /* for warnings */
    struct arena *arena;     /* owns the strings and cells of reports */
    VEC(uint32_t) open_rows; /* the latest row at each depth from 1 */
};

/* text_table.c */

const char *pat_copy(struct pat_parser *parser, const char *text);
/* The next line, with its indent; null at the end. Passes over blank lines, a spreadsheet's empty
 * rows and pat_report's progress. */
const char *pat_next_line(struct pat_parser *parser);
/* What follows "Table N:", or null if the line is no title. */
const char *pat_after_table_number(const char *line);
/* Whether the line belongs to what may follow a table. */
bool pat_starts_part(const char *line);
/* `text` names one level, perhaps with a selector: "PE=[mmm]". */
void pat_add_level(struct pat_parser *parser, struct pat_table *table, const char *text);
void pat_add_levels(struct pat_parser *parser, struct pat_table *table,
                    const char *text); /* A / B */
/* Cuts off what precedes " / ". Null after the last part. */
char *pat_next_part(char **rest);
bool pat_is_total(const char *name);
/* Null if the row has no parent one level up; a warning then says so. */
struct pat_row *pat_add_row(struct pat_parser *parser, struct pat_table *table, size_t depth,
                            const char *name, const char *const *cells);
const char *pat_cell(struct pat_parser *parser, const char *text);
void pat_warn_cut_short(struct pat_parser *parser, struct pat_table *table);
double pat_number(const char *cell); /* unknown unless all of it is a number or a percentage */
size_t pat_column(const struct pat_table *table, const char *name); /* SIZE_MAX if absent */
double pat_value(const struct pat_row *row, size_t column);         /* accepts that SIZE_MAX */
/* Whether a column or a block's line counts a hardware event, so that its rows add up. */
bool pat_is_event(const char *label);
bool pat_has_level(const struct pat_table *table, enum level level);
const struct pat_row *pat_total(const struct pat_table *table); /* or null */
void pat_free_table(struct pat_table *table);

/* text_spill.c */

/* Takes the row if it belongs in the table's temporary file. `cells` starts with its columns, and
 * has numbers in the form that pat_number() reads. */
bool pat_spill_row(struct pat_table *table, size_t depth, const char *name,
                   const struct fields *cells);
/* False if writing that file or reading it back has failed. */
bool pat_check_spill(const struct pat_table *table, struct error *error);
void pat_close_spill(struct pat_table *table);

/* Goes through all rows of a table. Set `table`, and zero the rest. */
struct pat_cursor {
    const struct pat_table *table;
    uint32_t index; /* of the latest row in `table->rows`; NO_ID for a spilled one */
    uint32_t next, spilled_left;
    struct pat_row spilled;
    const char **cells;
    char *line;
    size_t line_capacity;
};

/* The row holds until the next call. Call it until it returns null, which frees the cursor. */
const struct pat_row *pat_next_row(struct pat_cursor *cursor);

/* The layouts, each from the line that starts it. */
bool pat_is_column_header(const char *line);
void pat_parse_columns(struct pat_parser *parser, struct pat_table *table, const char *header);
bool pat_is_csv_header(const char *line);
void pat_parse_csv(struct pat_parser *parser, struct pat_table *table, const char *header);
/* The input is past the first rule. Hardware events become columns, after those of a profile. */
void pat_parse_blocks(struct pat_parser *parser, struct pat_table *table, const char *levels);

/* text_frame.c: the reports in one file, in order. */
struct pat_reports {
    VEC(struct pat_report) all;
};

void pat_parse_file(struct pat_parser *parser, struct pat_reports *reports);
/* Whether the line is the header of a profile that was pasted without its title. */
bool pat_starts_bare_table(const char *line);
const char *pat_fact(const struct pat_report *report, const char *key); /* or null */
void pat_free_report(struct pat_report *report);

/* A metric's columns in one table. Absent ones are SIZE_MAX. */
struct pat_costs {
    struct pat_table *table;
    uint32_t metric;
    size_t value, percent, imb, imb_pct, calls;
    double scale; /* from the printed value to the metric's unit */
    bool is_sampled;
    bool of_maxima;           /* its functions' rows are maxima over ranks, not means */
    bool groups_as_functions; /* no table lists functions */
};

/* A name of the form FUNCTION:FILE:line.N, or a plain one. Its strings belong to the profile. */
struct pat_place {
    const char *function, *file;
    int32_t line;
};

/* What has been emitted for one metric so far. */
struct pat_emitter {
    struct profile *profile;
    const struct pat_report *report;
    /* Which table gave each subject on each rank or thread. `pairs` numbers subjects and `places`
     * ranks and threads; a page of `owners` covers one subject on several consecutive places. */
    struct map pairs, places, pages;
    VEC(uint32_t) owners;
    struct map overloaded; /* functions with several rows, whose spread is unknown */
    bool has_groups;       /* a table has given the groups' figures */
};

/* text_metrics.c: emits every table that has costs. */
void pat_emit_costs(struct profile *profile, struct pat_report *report);

/* text_rows.c and text_tree.c. Each returns whether views can show all of the table's rows. */
bool pat_emit_rows(struct pat_emitter *emitter, const struct pat_costs *costs);
bool pat_emit_tree(struct profile *profile, const struct pat_report *report,
                   const struct pat_costs *costs);
void pat_free_emitter(struct pat_emitter *emitter);
struct pat_place pat_split_place(struct profile *profile, const char *name);
uint32_t pat_function(struct profile *profile, struct pat_place place, const char *group);

/* text_balance.c: for a table of groups and their ranks. */
void pat_emit_balance(struct profile *profile, const struct pat_costs *costs);

/* text_extras.c: counters, and the tables that no view shows. */
bool pat_has_counter_columns(const struct pat_table *table);
void pat_emit_extras(struct profile *profile, const struct pat_report *report);

#endif
