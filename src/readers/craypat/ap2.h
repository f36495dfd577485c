/* The .ap2 files of an experiment: SQLite databases, each with its own header and symbols, and with
 * the measurements of some ranks. The schema is not documented by HPE.
 *
 *     function, source <- fsl (a line) <- pgmloc (an address) <- callstack <- calltree <- Data_*
 *
 * A row of a Data_* table holds one value for each of a span of ranks, for one thread number. */
#ifndef PRENTICE_CRAYPAT_AP2_H
#define PRENTICE_CRAYPAT_AP2_H

#include "prentice/builder.h"
#include "prentice/structured.h"

/* Values outside the call tree, which are combined once all files are read. */
enum ap2_extra_kind {
    EXTRA_OF_RANK, /* emitted for each rank, and as the mean */
    EXTRA_OF_HOST, /* summed over hosts */
    EXTRA_MEAN,    /* emitted only as the mean over ranks */
    EXTRA_IO,
};

/* The `n` of Data_IO. */
enum { IO_READS, IO_READ_BYTES, IO_READ_NS, IO_WRITES, IO_WRITE_BYTES, IO_WRITE_NS, IO_COLUMNS };

struct ap2_extra {
    enum ap2_extra_kind kind;
    uint32_t subject; /* the host, function or file; like `label`, an id in ap2_run.words */
    uint32_t label;   /* for EXTRA_IO, the row's `n` */
    int32_t rank;
    const char *unit;
    double value;
};

struct ap2_run {
    struct profile *profile;
    VEC(struct ap2_extra) extras;
    struct strings words;
    double ticks_per_second;
    struct map node_by_hash; /* of a call path's content */
    bool hashes_clash;
    size_t files_read, ranks_read;
    bool has_costs;
};

/* The ranks that a row's values belong to, and their locations for the row's thread. */
struct ap2_span {
    int32_t thread;
    uint32_t count;
    const int32_t *ranks;
    uint32_t *locations; /* null until asked for */
    bool consecutive;    /* of the locations */
};

struct ap2_file {
    struct ap2_run *run;
    struct profile *profile;
    struct input *input;
    struct sql *sql;
    struct arena arena;

    int32_t rank_count; /* of the run; 0 if not printed */
    bool is_trace, has_costs;
    double ticks_per_second, sample_seconds;
    VEC(const char *) events; /* hardware counters, by `n` */
    VEC(double) bin_limits;   /* of message sizes, by `n`; 0 is no limit */

    VEC(int32_t) listed_ranks; /* in the order of the values */
    struct map list_position;  /* by rank */
    VEC(struct ap2_span) spans;
    struct map span_by_start;
    uint32_t latest_span;        /* most rows have the span of the row before */
    struct map measured;         /* its keys are the ranks that have a location */
    VEC(double) values;          /* of the current row */
    struct map io_paths;         /* from iofiles.idx to an id in ap2_run.words */
    struct ap2_symbols *symbols; /* null until needed */
};

/* One row of a Data_* table. The values hold until the next row is decoded. */
struct ap2_row {
    struct ap2_span *span;
    uint32_t count;       /* at most the span's */
    const double *values; /* if null, they are `each` plus an offset, as in struct value_run */
    double each;
    const int32_t *offsets;
};

/* That row as the file has it. */
struct ap2_stored {
    int64_t first_rank, thread;
    const unsigned char *bytes;
    size_t size;
    bool is_narrowed; /* by ap2_move_blob() */
};

struct ap2_path {
    int64_t id; /* in calltree */
    uint64_t hash;
    bool has_hash;
};

struct ap2_cost_row {
    struct ap2_stored stored;
    struct ap2_path path;
};

/* A cost table: its rows `next` to `end` of the backlog, and then those left in the statement. */
struct ap2_scan {
    bool has_table;
    size_t next, end;
    size_t next_word; /* where the blob of row `next` starts */
    struct sqlite3_stmt *statement;
};

enum { AP2_COST_TABLES = 7 };

/* The cost rows of one file that were read ahead. It starts zeroed and serves file after file. */
struct ap2_backlog {
    struct ap2_scan scans[AP2_COST_TABLES];
    VEC(struct ap2_cost_row) rows;
    VEC(uint64_t) words; /* the rows' blobs, one after another */
};

/* What ap2_stored_row() needs, as the first three columns of a query. */
#define AP2_ROW_COLUMNS "first_pe, th, data"
enum { AP2_FIRST_OWN_COLUMN = 3 };

static inline double ap2_value(const struct ap2_row *row, uint32_t index)
{
    if (row->values)
        return row->values[index];
    return row->offsets ? row->each + row->offsets[index] : row->each;
}

/* Functions that return bool or a pointer report failure through the file's input. */

/* ap2_file.c. Reading ahead comes first, and touches nothing that files share. */
void ap2_read_ahead(struct ap2_backlog *backlog, struct sql *sql);
/* On failure none of the file's ranks count. */
bool ap2_read_data(struct ap2_run *run, struct input *input, struct sql *sql,
                   struct ap2_backlog *backlog);
void ap2_finish_run(struct ap2_run *run);
void ap2_free_run(struct ap2_run *run);

/* ap2_header.c */
bool ap2_read_header(struct ap2_file *file);

/* ap2_rows.c */
bool ap2_read_rank_list(struct ap2_file *file);
struct ap2_stored ap2_stored_row(struct sqlite3_stmt *statement); /* holds until the next step */
/* Moves the row's blob to `room`, which is aligned and as large. It is narrowed to half the size if
 * its values are close together. */
void ap2_move_blob(struct ap2_stored *stored, void *room);
bool ap2_decode(struct ap2_file *file, struct ap2_stored stored, struct ap2_row *row);
void ap2_locate(struct ap2_file *file, struct ap2_span *span);

/* ap2_scan.c */
void ap2_start_backlog(struct ap2_backlog *backlog, struct sql *sql);
struct ap2_scan ap2_start_scan(struct ap2_backlog *backlog, struct sql *sql, const char *table);
bool ap2_scan_row(struct ap2_backlog *backlog, struct sql *sql, struct ap2_scan *scan,
                  struct ap2_cost_row *row);
void ap2_free_backlog(struct ap2_backlog *backlog);

/* ap2_symbols.c */
/* What ap2_path_of() needs, as two columns of a query on `table`. */
const char *ap2_path_columns(struct sql *sql, const char *table);
struct ap2_path ap2_path_of(struct sqlite3_value *id, struct sqlite3_value *hash);
/* The node that bears a row's cost; NO_ID on failure. */
uint32_t ap2_node(struct ap2_file *file, struct ap2_path path);
void ap2_free_symbols(struct ap2_symbols *symbols);

/* ap2_extras.c */
bool ap2_read_rank_facts(struct ap2_file *file);
bool ap2_read_extras(struct ap2_file *file);

/* ap2_summary.c */
void ap2_emit_extras(struct ap2_run *run);

/* ap2_derived.c: adds what follows from the whole run's counters. */
void ap2_emit_derived(struct profile *profile);

#endif
