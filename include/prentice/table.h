/* A Table is what a view yields, and all that the screen and the exports see.
 *
 * It never changes once built. It owns its rows and borrows only from the profiles. Columns are
 * data: each says where in a row its value lies and what kind of value it is. */
#ifndef PRENTICE_TABLE_H
#define PRENTICE_TABLE_H

#include "prentice/cost.h"
#include "prentice/pattern.h"
#include "prentice/profile.h"
#include "prentice/query.h"

enum row_flag {
    ROW_HAS_CHILDREN = 1,
    ROW_FOLDED = 2,
    ROW_REMAINDER = 4, /* what a threshold hid: for people, so not in CSV or JSON */
    ROW_NEW = 8,       /* against the baseline */
    ROW_VANISHED = 16,
    ROW_MPI = 32,
    ROW_VERBATIM = 64, /* its printed cells stay text, however they read */
    ROW_NOISE = 128,   /* its change against the baseline is within the noise of sampling */
    ROW_MINOR = 256,   /* too cheap for its ratios to matter; or only shown for a row beneath it */
};

/* Every row starts with this: what it is about, so that one selection can link the panes. */
struct row {
    const char *name;               /* or null */
    const char *file;               /* or null */
    const struct shown_name *shown; /* how people see `name`; null for as it is */
    path_id path;                   /* or NO_PATH */
    uint32_t function;              /* index in profile.functions, or NO_ID */
    uint32_t parent;                /* index of the parent row in a tree, or NO_ID */
    int32_t depth;
    int32_t line;         /* 0 if none */
    int32_t rank, thread; /* -1 if none */
    uint32_t flags;
};

enum cell_kind {
    CELL_TEXT,    /* const char *, null if unknown */
    CELL_NAME,    /* the same, for a function: indented in trees, templates may be folded */
    CELL_FILE,    /* the same, for a path: cut from the left */
    CELL_CODE,    /* the same, for a line of source */
    CELL_PRINTED, /* the same, from a report's table: a number in CSV and JSON if it reads as one */
    CELL_INDEX,   /* int32_t, negative if unknown */
    CELL_LINE,    /* int32_t, 0 if unknown */
    CELL_AMOUNT,  /* double, in the column's unit; NAN if unknown, as in all that follow */
    CELL_CHANGE,  /* the same, shown with its sign */
    CELL_COUNT,
    CELL_NUMBER,
    CELL_PERCENT,
    CELL_PERCENT_CHANGE,
    CELL_BAR,   /* a percentage, drawn */
    CELL_STRIP, /* struct strip */
    CELL_PATH,  /* no value of its own: the names along `parent`, root first */
};

enum column_use { FOR_ALL, FOR_DATA /* CSV and JSON */, FOR_PEOPLE /* screen, text, Markdown */ };

struct column {
    const char *key, *title, *help;
    size_t offset; /* of the value in a row */
    enum cell_kind kind;
    enum column_use use;
    /* Where room is short, columns go in falling order of this; those with 0 stay. */
    int drop_order;
    bool is_ratio; /* in its order, rows with ROW_MINOR come last */
    /* Of amounts and changes: "s", "bytes", ... A view may leave it null for the table's unit. */
    const char *unit;
};

/* Which run a table is of. */
struct run_line {
    const char *title; /* "cfd+4711-12t"; may be null */
    const char *tool;  /* "CrayPat" */
    const char *size;  /* "512 ranks on 4 hosts" */
    const char *load;  /* "90.5 s  USER 71%  MPI 26%"; may be null */
};

/* Appends the parts, with two blanks between them. */
void run_line_add(const struct run_line *run, struct buffer *out);

struct table {
    enum view view;
    const char *format;         /* of the profile */
    int32_t rank_count;         /* 0 if unknown */
    const char *metric, *unit;  /* null if the report has no metric */
    const char *title;          /* "Flat profile", "Ranks of relax" */
    const char *title_function; /* the part of the title that is a function's name, or null */
    const char *headline;       /* what the table shows, in a sentence; may be null */
    struct run_line run;
    const char *choices;        /* "time, mean of ranks 0-63, focus /solve/ (12.1 s = 100%)" */
    VEC(const char *) notes;    /* what a reader must know: "estimated from arcs" */
    VEC(const char *) warnings; /* the reports', then the view's own */
    size_t report_warning_count;
    const char *implausible; /* the warning about impossible figures, or null */

    /* In the order for people. CSV and JSON take those not FOR_PEOPLE, in `data_order` if given. */
    VEC(struct column) columns;
    const char *const *data_order; /* null-terminated keys */
    const char *sort;              /* key of the column that orders the rows, or null */
    bool descending;
    bool is_tree;
    bool is_abridged;            /* as the query allowed */
    const char *minor_rows_note; /* becomes a note if the rows are ordered by a ratio */
    const char *nameless_row;    /* what people see for a row without a name; null for "-" */
    const char *subject; /* of callers, callees and call sites: the function; paths start there */

    char *rows;
    size_t row_size, row_count, row_capacity;
    size_t unlimited_count; /* rows before --limit */
    double percent_base;    /* the base of percentages, under the chosen statistic */

    /* `ranks`: the key of the column that is charted, and that column's spread. */
    const char *charted;
    double min, mean, max;
    bool is_excerpt; /* of a few ranks; `mean` is then the report's own, or unknown */
    /* `source`: where the file was found, or null; then `notes` say where it was looked for. */
    const char *source_path;
    VEC(const char *) quoted_files; /* all whose text is in the rows */

    /* What CSV and JSON hold, where people see other rows than scripts get; else null. */
    struct table *for_data;
    /* What the view's picture needs besides the rows, in the arena; its header names the type. */
    const void *figure;

    struct table *next; /* `tables`: the report's next table, with columns of its own */
    struct arena arena;
};

void table_free(struct table *table); /* and those that follow it */

static inline const struct row *table_row(const struct table *table, size_t index)
{
    return (const struct row *)(const void *)(table->rows + index * table->row_size);
}

const struct column *table_column(const struct table *table, const char *key); /* or null */
bool column_is_text(const struct column *column);
/* Null or NAN if the value is unknown, or if `column` is null or of the other sort. */
const char *cell_text(const struct row *row, const struct column *column);
double cell_number(const struct row *row, const struct column *column);
/* A text cell as people see it, which differs only for the name of the row's function. */
struct shown_name cell_shown_name(const struct row *row, const struct column *column);
struct shown_name row_shown_name(const struct row *row);
/* Whether its name matches, as the report has it or as people see it. */
bool row_name_matches(const struct row *row, const struct pattern *pattern);
const struct strip *cell_strip(const struct row *row, const struct column *column);

/* For the views, while they build a table. */

/* A new row's numbers are unknown. Adding a row moves the others. */
struct table *table_new(size_t row_size, const struct column *columns, size_t column_count);
void table_add_columns(struct table *table, const struct column *columns, size_t count);
/* Adds the column after the one with that key. Its cells in the rows so far must be set. */
void table_insert_column(struct table *table, const char *after, const struct column *column);
/* Hides columns (null-terminated keys) from people, to whom they would only repeat others. */
void table_keep_for_data(struct table *table, const char *const *keys);
void *table_add_row(struct table *table);
void *table_edit_row(struct table *table, size_t index);
const char *table_keep(struct table *table, const char *text);
bool table_has_values(const struct table *table, const char *key);
bool column_is_real(const struct column *column); /* its values are doubles */
void cell_set_text(struct row *row, const struct column *column, const char *text);
void cell_set_number(struct row *row, const struct column *column, double value);

#define table_note(table, ...) vec_push(&(table)->notes, arena_format(&(table)->arena, __VA_ARGS__))

#endif
