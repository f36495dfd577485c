/* A reader recognises one form of one format and states what it says. */
#ifndef PRENTICE_READER_H
#define PRENTICE_READER_H

#include "prentice/builder.h"
#include "prentice/input.h"

/* A piece of a file, for recognising it. The loader shows the start first. If no reader is sure of
 * that, it shows later pieces, which overlap, since a job log may hold much else. */
struct probe {
    const char *path;
    bool at_start;
    const unsigned char *bytes; /* inflated, otherwise raw; only at the start, else size 0 */
    size_t size;
    const char *text; /* whole lines as input_line() gives them, each ending in \n; "" if binary */
};

enum match {
    MATCH_NONE,
    MATCH_WEAK, /* looks like it, but there is no signature: any sure match wins */
    MATCH_SURE,
};

/* A directory's entries, sorted, for readers whose report is a directory. */
struct listing {
    const char *path;
    const char *const *names;
    size_t count;
};

bool listing_has(const struct listing *listing, const char *name);
const char *listing_find_suffix(const struct listing *listing, const char *suffix); /* or null */

/* What several files of one reader mean. */
enum file_role {
    FILE_IS_RUN,       /* each is a whole run: one is opened */
    FILE_IS_PROCESS,   /* each covers one process: they are the ranks */
    FILE_HOLDS_TABLES, /* each holds other tables of one run: they are merged */
};

enum { MOST_FILES_AHEAD = 3 };

/* One call of a reader. The profile and `state` carry over from file to file of a run. */
struct reading {
    struct profile *profile;
    const char *path;
    struct input *input;    /* at its start; null for a directory */
    size_t index, count;    /* of this file among the run's */
    const char *executable; /* --exe, or null */
    struct progress *progress;
    struct error *error;
    void *state; /* the reader's own; null at first */

    /* The paths that are likely to be read next, for a reader that starts slow work early. An entry
     * is null where there is none, and for a pipe, which can be read only once. */
    const char *next_paths[MOST_FILES_AHEAD];

    /* FILE_IS_PROCESS: the rank that the file's name or log label gives it. A reader whose file
     * states a rank calls reading_set_rank() before it adds values. */
    int32_t rank;
    bool rank_reported;
    /* FILE_HOLDS_TABLES: the reader sets this, and adds nothing, if the file's header shows another
     * run than the earlier files. The loader then offers it separately. */
    bool other_run;

    struct {
        const char *file;
        uint64_t first, count;
    } bad_lines; /* see reading_bad_line() */
};

void reading_set_rank(struct reading *reading, int32_t rank);

/* A reader that leaves out a line of a report says so through one of these two, which give the user
 * a warning with the file and the line. Both are about the line just read from `reading->input`. */

/* The line lies inside a report, but cannot be understood. A file gets one warning for all such
 * lines. Do not call it for other output that a job log has around the report. */
void reading_bad_line(struct reading *reading);
/* Whether the line may be cut short: it is the file's last and has no line ending, or a killed job
 * broke it off. If so, the user is told that it is left out. "12" may be what remains of "1234",
 * but an editor may also have dropped the ending of a whole line, so first look for signs of that:
 *
 *     if (!ends_with(line, ")") && reading_cut_line(reading))
 *         continue;
 */
bool reading_cut_line(struct reading *reading);
/* reading_bad_line(), for an earlier line that only later ones have shown to be bad. */
void reading_bad_line_at(struct reading *reading, uint64_t line_number);
/* For the loader: gives the warning about bad lines, once a file is read. */
void reading_warn_of_bad_lines(struct reading *reading);

struct reader {
    const char *format; /* as --format spells it; the forms of a format share it */
    const char *tool;   /* for people: "CrayPat" */
    enum file_role file_role;
    /* Which of several reports opens: 90 paths per rank, 70 paths or arcs, 50 functions,
     * 30 counters, 10 a closed file that only gets advice. */
    int richness;
    const char *advice[LACK_COUNT];

    /* A reader has one of these two. They must be quick: every file meets every probe. */
    enum match (*probe)(const struct probe *probe);
    bool (*claims_directory)(const struct listing *listing);
    /* Optional: added to `richness`, to order views of one run by their file names. */
    int (*preference)(const char *path);
    /* Optional: whether the tool gives this name to one of several views of a run, which it writes
     * into one directory. The explorer then opens the preferred one without asking. */
    bool (*is_view)(const char *path);
    /* Optional: the rank that the file states, or NO_RANK. Asked only when names do not tell. */
    int32_t (*reported_rank)(struct input *input);
    /* Optional: for a closed file, the allocated path that its readable export would have, judging
     * by the name alone; else null. If that is there too, it stands for both. */
    char *(*readable_twin)(const char *path);
    /* Optional, for FILE_IS_PROCESS: the length of the ending (".2", "-01") by which the name marks
     * the file as one part of a process's report, else 0. All parts are read with the same rank. */
    size_t (*part_suffix)(const char *path, struct input *input);

    bool (*read)(struct reading *reading);
    /* Optional: called once after the last file, even after a failure, to state what had to wait
     * and to free `state`. */
    bool (*finish)(struct reading *reading);
};

/* Null-terminated. Among equally good matches the earlier reader wins. Readers with the same `read`
 * function (a file form and a directory form) may share a run. */
const struct reader *const *all_readers(void);

#endif
