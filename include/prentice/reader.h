/* A reader recognises one form of one format (a binary file, a printed table, a directory) and adds
 * its content to the profile, through builder.h. */
#ifndef PRENTICE_READER_H
#define PRENTICE_READER_H

#include "prentice/builder.h"
#include "prentice/input.h"

/* A piece of a file, which readers look at to recognise their format. The loader shows them the
 * start first. If none is sure of that, it shows later pieces, since a report may follow other
 * output in a job log. The pieces overlap. */
struct probe {
    const char *path;
    bool at_start;
    const unsigned char *bytes; /* not decoded; size 0 unless `at_start` */
    size_t size;
    const char *text; /* whole lines as input_line() gives them, each ending in \n; "" if binary */
};

enum match {
    MATCH_NONE,
    MATCH_WEAK, /* a likeness, without a signature: any sure match wins */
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

/* What it means when a reader is given several files. */
enum file_role {
    FILE_IS_RUN,       /* each is a whole run: one is opened */
    FILE_IS_PROCESS,   /* each covers one process: they are the ranks */
    FILE_HOLDS_TABLES, /* each holds other tables of one run: they are merged */
};

enum { MOST_FILES_AHEAD = 3 };

/* What a reader gets for each file. The profile and `state` carry over from file to file of a
 * run. */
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

    /* FILE_IS_PROCESS: the rank that the file's name or its label in a job log gives it. If the
     * report itself prints its rank, the reader calls reading_set_rank() before it adds values. */
    int32_t rank;
    bool rank_reported;
    bool more_parts; /* further files of this process follow */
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
    /* How much the format can show. Of several reports, the richest opens. 90: call paths for each
     * rank. 70: call paths or arcs. 50: a list of functions. 30: counters. 20: a crashed program's
     * own backtrace. 10: a closed file, one that only the vendor's tool can read, for which we can
     * just say how to export it. */
    int richness;
    const char *advice[LACK_COUNT]; /* how to record what the report may lack */

    /* A reader of files has `probe`, and a reader of directories `claims_directory`. They must be
     * quick, since every file is shown to every reader. */
    enum match (*probe)(const struct probe *probe);
    bool (*claims_directory)(const struct listing *listing);
    /* Optional: added to `richness`, to choose among files that a tool writes for one run. */
    int (*preference)(const char *path);
    /* Optional: whether the tool gives this name to one of several views of a run, which it writes
     * into one directory. The explorer then opens the preferred one without asking. */
    bool (*is_view)(const char *path);
    /* Optional: the format whose views, in the same directory as a view of this reader, are
     * profiles of the run that this one traces. */
    const char *is_trace_of;
    /* Optional: the rank that the file prints, or NO_RANK. Asked only when file names give no
     * ranks. */
    int32_t (*reported_rank)(struct input *input);
    /* Optional: for a closed file, the allocated path that its readable export would have, judging
     * by the name alone; else null. If that export exists, it is offered in place of the closed
     * file. */
    char *(*readable_twin)(const char *path);
    /* Optional, for FILE_IS_PROCESS: the length of the ending (".2", "-01") by which the name marks
     * the file as one part of a process's report, else 0. All parts are read with the same rank. */
    size_t (*part_suffix)(const char *path, struct input *input);
    /* Optional, for FILE_IS_PROCESS, where a process has files of several kinds: gives each path
     * the allocated name of its process. Ranks follow from those names as from the names of files.
     * A process's files are read as its parts, in order of `preference`. */
    void (*name_processes)(const char *const *paths, size_t count, char **names);

    bool (*read)(struct reading *reading);
    /* Optional: called once after the last file, even after a failure. It adds whatever needed all
     * the files, and frees `state`. */
    bool (*finish)(struct reading *reading);
};

/* Null-terminated. Among equally good matches the earlier reader wins. Readers with the same `read`
 * function (a file form and a directory form) may share a run. */
const struct reader *const *all_readers(void);

#endif
