/* How readers state what a report says. profile.h explains the forms of evidence.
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
/* Fields that the function lacked so far are filled in. Empty strings count as unknown. */
uint32_t profile_function(struct profile *profile, const struct function *function);
/* The group (USER, MPI, OMP, KERNEL or ETC) that a function's name and module suggest. */
const char *function_likely_group(const struct function *function);
uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t function, const char *file,
                      int32_t line);
/* The same, faster, for a `file` that came from profile_string(). */
uint32_t profile_node_interned(struct profile *profile, uint32_t parent, uint32_t function,
                               const char *file, int32_t line);
/* The child of `parent` (or NO_ID) that takes the cost which a threshold hid beneath it. */
uint32_t profile_remainder(struct profile *profile, uint32_t parent);
uint32_t profile_arc(struct profile *profile, uint32_t caller, uint32_t callee);
uint32_t profile_line(struct profile *profile, uint32_t function, const char *file, int32_t line);
uint32_t profile_chain(struct profile *profile, uint32_t inner, uint32_t function);
/* Having a location makes a rank measured: it counts as 0 wherever it has no value. Locations are
 * numbered in order of first use. */
uint32_t profile_location(struct profile *profile, int32_t rank, int32_t thread);

/* For a count that the report states. One below 1, or unknown, changes nothing. */
void profile_set_rank_count(struct profile *profile, double count);
/* `rank_count` ends as at least the highest rank that has a location, plus 1. */
void profile_set_host(struct profile *profile, int32_t rank, const char *host);
void profile_drop_rank(struct profile *profile, int32_t rank);

/* Values add up when given again. Unknown values are passed over. Under a pooled metric, paths
 * and their calls take POOLED_LOCATION, and no location is needed. */
enum { POOLED_LOCATION = 0 };

void profile_add(struct profile *profile, uint32_t metric, uint32_t node, uint32_t location,
                 double self);
/* A key that never gets a value, not even 0, has unknown self, total or calls; only the self of a
 * path is then 0. */
void profile_add_flat(struct profile *profile, uint32_t metric, enum value_kind value_kind,
                      uint32_t key, uint32_t location, double value);
void profile_add_calls(struct profile *profile, enum calls_kind value_kind, uint32_t key,
                       uint32_t location, double calls);

/* Notes that the line calls the function, so that the source view can follow the call. */
void profile_line_call(struct profile *profile, uint32_t line, uint32_t callee, double cost);

/* Values of a path for `count` consecutive locations: `values`, or `each` if that is null. */
struct value_run {
    uint32_t node, first_location, count;
    const double *values;
    double each;
};

void profile_add_run(struct profile *profile, uint32_t metric, const struct value_run *run);
void profile_add_calls_run(struct profile *profile, const struct value_run *run);

/* A reader that serves rows from the report itself stores its own row_source in
 * metric.rows[VALUES_PATH] or profile.calls[CALLS_PATH]. The profile destroys each one. */

/* The figures printed for a subject, all unknown at first, to be filled in. `rank` is a number,
 * RANK_MEAN or RANK_SUM. The pointer holds until the next call. */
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
void profile_note(struct profile *profile, const char *title, const char *text);
/* Repeats are dropped, and past a few dozen only their number is kept. */
void profile_warn(struct profile *profile, const char *format, ...) PRINTF_LIKE(2, 3);
void profile_source_dir(struct profile *profile, const char *directory);
/* For a file of the report other than the one that the reader is given: no export replaces it. */
void profile_keep_file(struct profile *profile, const char *path);

/* Adds a table, even if another has that title. */
uint32_t profile_table(struct profile *profile, const char *title, const char *const *columns,
                       size_t column_count);
/* Missing cells are unknown; cells beyond the table's columns are dropped. */
void profile_table_row(struct profile *profile, uint32_t table, const char *const *cells,
                       size_t cell_count);

#endif
