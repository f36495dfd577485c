/* For reports that a profiler prints into a job's output, once per process and without a rank. */
#ifndef READERS_COMMON_PRINTOUT_H
#define READERS_COMMON_PRINTOUT_H

#include "prentice/reader.h"

/* Whether `test` accepts a line of the probe that holds `part`. It gets a trimmed copy. */
bool probe_has_line(const struct probe *probe, const char *part, bool (*test)(char *line));
bool probe_has_line_starting(const struct probe *probe, const char *prefix);

/* The reports in one file. In a run's only file they are its ranks, in order of appearance. In a
 * file that is itself one of the ranks, only the first counts. Start with just `reading` set. */
struct printout {
    struct reading *reading;
    size_t reports;
    int32_t rank;           /* of the current report; NO_RANK if it is to be passed over */
    VEC(int32_t) cut_ranks; /* whose tables lack their end */
    bool names_ranks;       /* the report names its ranks itself */
    uint64_t bad_lines, first_bad_line;
};

/* Begins the next report. False if it is to be passed over. */
bool printout_next(struct printout *log);
/* The current report's table of functions lacks its end. Beside whole ranks its rank is dropped,
 * since the missing rows would count as 0. */
void printout_cut_short(struct printout *log);
/* The line just read lies inside a report and cannot be understood. */
void printout_bad_line(struct printout *log);
/* Gives the warnings, takes the rank off the counters of a lone report, and frees the log. Fails
 * with "no `wanted` found" if there was no report. */
bool printout_end(struct printout *log, const char *wanted);

/* Adds a row to the table of that title and those columns, which is made if need be. */
void add_table_row(struct profile *profile, const char *title, const char *const *columns,
                   const char *const *cells, size_t count);

/* A number without digit grouping whose decimal mark is a point or a comma; else unknown. */
double ungrouped_number(const char *text);
/* States when the run started, from "Mon Apr 14 12:53:58 2025" or "2025-04-14 12:53:58". */
void emit_start_time(struct profile *profile, const char *text);

#endif
