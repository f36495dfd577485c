/* How readers add what a report says to the profile. profile.h explains the forms that it takes.
 *
 *     uint32_t time = profile_metric(profile, "time", "s");
 *     uint32_t where = profile_location(profile, rank, 0);
 *     uint32_t main_id = profile_function(profile, &(struct function){.name = "main"});
 *     uint32_t node = profile_node(profile, NO_ID, main_id, "app.c", 12);
 *     profile_add(profile, time, node, where, 1.5);
 *
 * Strings are copied. No call fails: past a limit of bounds.h, or when the spill file cannot be
 * written, the builder remembers the error, hands out valid ids and drops further values. The
 * loader reports it; a reader in a long loop may stop early on profile_failed(). */
#ifndef PRENTICE_BUILDER_H
#define PRENTICE_BUILDER_H

#include "prentice/profile.h"

/* `demangle` (may be null) returns an allocated readable name, or null to keep the name. */
struct profile *profile_new(char *(*demangle)(const char *name));
bool profile_failed(const struct profile *profile);
/* Ends the building. False if the builder met an error. */
bool profile_finish(struct profile *profile, struct error *error);

const char *profile_string(struct profile *profile, const char *text); /* null stays null */

/* Each of these finds the thing or adds it, and returns its index in the profile's vector. */

/* The first metric is the main one unless `main_metric` is set. Set further fields directly. */
uint32_t profile_metric(struct profile *profile, const char *name, const char *unit);
/* `profile.identity` says which fields must match. If the function exists, its unknown fields are
 * filled in from this one. Empty strings count as unknown. */
uint32_t profile_function(struct profile *profile, const struct function *function);
/* The group (USER, MPI, OMP, KERNEL or ETC) that a function's name and module suggest. */
const char *function_likely_group(const struct function *function);
uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t function, const char *file,
                      int32_t line);
/* The same, faster, for a `file` that came from profile_string(). */
uint32_t profile_node_interned(struct profile *profile, uint32_t parent, uint32_t function,
                               const char *file, int32_t line);
/* A node under `parent` (which may be NO_ID) for the cost of the children that the report left out
 * as too small. */
uint32_t profile_remainder(struct profile *profile, uint32_t parent);
uint32_t profile_arc(struct profile *profile, uint32_t caller, uint32_t callee);
uint32_t profile_line(struct profile *profile, uint32_t function, const char *file, int32_t line);
uint32_t profile_chain(struct profile *profile, uint32_t inner, uint32_t function);
uint32_t profile_call_site(struct profile *profile, uint32_t chain, const char *file, int32_t line);
/* A location is one thread of one rank. Once a rank has a location it is taken as measured, and
 * counts as 0 wherever it has no value. Locations are numbered in order of first use. */
uint32_t profile_location(struct profile *profile, int32_t rank, int32_t thread);
/* Adds a track to the thread at `location`, even if it has one of that name. */
uint32_t profile_track(struct profile *profile, uint32_t location, const char *name);

/* Sets the number of ranks that the report prints. A count below 1, or unknown, changes nothing.
 * Either way, `rank_count` ends up above the highest rank that has a location. */
void profile_set_rank_count(struct profile *profile, double count);
void profile_set_host(struct profile *profile, int32_t rank, const char *host);
/* Leaves out all of the rank's values, also those already added. */
void profile_drop_rank(struct profile *profile, int32_t rank);

/* Values add up when given again, and unknown ones are ignored. A pooled metric has one value for
 * all ranks together: give its paths and their calls POOLED_LOCATION, without calling
 * profile_location(). */
enum { POOLED_LOCATION = 0 };

void profile_add(struct profile *profile, uint32_t metric, uint32_t node, uint32_t location,
                 double self);
/* Adds a flat value. `key` is the id of a function, arc or line, as `value_kind` says. If a key
 * never gets a value, not even 0, that figure is shown as unknown. (A call path without a value has
 * a self of 0.) */
void profile_add_flat(struct profile *profile, uint32_t metric, enum value_kind value_kind,
                      uint32_t key, uint32_t location, double value);
void profile_add_calls(struct profile *profile, enum calls_kind value_kind, uint32_t key,
                       uint32_t location, double calls);

/* Notes that the line calls the function, so that the source view can follow the call. */
void profile_line_call(struct profile *profile, uint32_t line, uint32_t callee, double cost);

/* Values of a path for `count` consecutive locations: `values`, or if that is null, `each` plus the
 * location's offset. */
struct value_run {
    uint32_t node, first_location, count;
    const double *values;
    double each;
    const int32_t *offsets; /* the first is 0; null if all are */
};

void profile_add_run(struct profile *profile, uint32_t metric, const struct value_run *run);
void profile_add_calls_run(struct profile *profile, const struct value_run *run);

/* A reader that serves rows from the report itself stores its own row_source in
 * metric.rows[VALUES_PATH] or profile.calls[CALLS_PATH]. The profile destroys each one. */

/* Finds or adds a reported entry: the figures that the profiler printed for a subject. They are all
 * unknown at first, and the reader fills in those it has. `rank` is a number, RANK_MEAN or
 * RANK_SUM. The pointer holds until the next call. */
struct figures *profile_report(struct profile *profile, uint32_t metric, struct subject subject,
                               int32_t rank);
struct figures *profile_report_thread(struct profile *profile, uint32_t metric,
                                      struct subject subject, int32_t rank, int32_t thread);

/* `name` and `unit` may be null, and `rank` NO_RANK. */
void profile_counter(struct profile *profile, const char *name, int32_t rank, const char *counter,
                     double value, const char *unit);
void profile_thread_counter(struct profile *profile, const struct counter *counter);
/* For the overview. The first value of a key stays, so every rank's file may give it. Never pass a
 * whole environment: it holds secrets. */
void profile_fact(struct profile *profile, const char *section, const char *key, const char *format,
                  ...) PRINTF_LIKE(4, 5);
/* How long the run took by the clock. It becomes a fact too; of several, the longest counts. */
void profile_duration(struct profile *profile, double seconds);
void profile_note(struct profile *profile, const char *title, const char *text);
/* Repeats are dropped, and past a few dozen only their number is kept. */
void profile_warn(struct profile *profile, const char *format, ...) PRINTF_LIKE(2, 3);
void profile_source_dir(struct profile *profile, const char *directory);
/* Protects a file of the report, other than the one that the reader is given, from being
 * overwritten by an export. */
void profile_keep_file(struct profile *profile, const char *path);

/* Adds a table, even if another has that title. */
uint32_t profile_table(struct profile *profile, const char *title, const char *const *columns,
                       size_t column_count);
/* Missing cells are unknown; cells beyond the table's columns are dropped. */
void profile_table_row(struct profile *profile, uint32_t table, const char *const *cells,
                       size_t cell_count);

#endif
