/* One table of `perf report --stdio`, between parsing it and emitting it. */
#ifndef READERS_PERF_REPORT_H
#define READERS_PERF_REPORT_H

#include "prentice/reader.h"
#include "readers/common/text_cache.h"

/* What a row prints for one event. Whatever it leaves out is unknown. */
struct report_row {
    uint32_t event;          /* index in the section's events */
    uint32_t function, line; /* the profile's ids, or NO_ID */
    double self_percent, total_percent, samples, period;
    double repeated_percent; /* the part of `total_percent` that another row has too */
};

/* A frame in the call graph under a row. A parent comes before its children. */
struct branch {
    uint32_t row, parent; /* `parent` is NO_ID at the top of the graph */
    const char *name;     /* as graph_name() gives it */
    double percent;       /* unknown where it has all of its parent's */
};

/* The last frame of a run of frames that the next lines may continue or branch from. */
struct open_branch {
    size_t column;
    uint32_t branch;
};

struct call_graphs {
    VEC(struct branch) branches;
    VEC(struct open_branch) open;
    struct map function_by_name; /* by the address that graph_name() gives */
};

struct section {
    VEC(const char *) events;    /* several under --group */
    double samples, event_count; /* perf rounds the first; either may be unknown */
    bool is_by_line;             /* a function has a row for each of its lines */
    VEC(struct report_row) rows;
    struct call_graphs graphs;
};

/* The interned form of a symbol that is the same in rows and in graphs. */
const char *graph_name(struct profile *profile, const char *symbol);
/* Reads "12.34%", with a point or a comma, and returns what follows; null if it is none. */
const char *scan_percent(const char *text, double *percent);

/* Takes a line under the section's last row; passes over it unless it is part of a graph. */
void graphs_add_line(struct section *section, struct profile *profile, const char *line);

/* A call path, and its self cost as a percentage of the event count. */
struct path_share {
    uint32_t node;
    double percent;
};

struct path_shares {
    VEC(struct path_share) all;
    double without_callers; /* the percentage for which the graphs show none */
};

/* Spreads each row's self over the chains that its graph shows. Empty if none shows a caller. */
struct path_shares graphs_to_paths(const struct section *section, struct profile *profile);

/* For a table by line: sets the rows' `repeated_percent`. */
void section_find_repeated_frames(struct section *section, const struct profile *profile);

/* Adds the tables of a file, each of which has rows, to the profile. */
void sections_emit(const struct section *sections, size_t count, struct reading *reading);

#endif
