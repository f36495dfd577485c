/* Why a run is slow. docs/findings.md gives each rule and threshold. */
#ifndef PRENTICE_FINDINGS_H
#define PRENTICE_FINDINGS_H

#include "prentice/analysis.h"

enum finding_kind {
    /* These name a loss, and have a cost. */
    FINDING_IMBALANCE,
    FINDING_WAIT,
    FINDING_IDLE,
    FINDING_COMMUNICATION,
    FINDING_SERIAL,
    FINDING_GPU,
    FINDING_IO,
    FINDING_MEMORY,
    FINDING_OVERHEAD,
    /* These have none. */
    FINDING_QUALITY,
    FINDING_HOTSPOT,
    FINDING_NOTE,
};

static inline bool is_loss(enum finding_kind kind)
{
    return kind < FINDING_QUALITY;
}

enum rank_pattern {
    PATTERN_UNKNOWN,
    PATTERN_RANK,
    PATTERN_HOST,
    PATTERN_STRIDE,
    PATTERN_BLOCK,
    PATTERN_RAMP,
    PATTERN_SCATTERED,
};

struct finding {
    enum finding_kind kind;
    uint32_t function; /* or NO_ID */
    const char *file;  /* with `line`, where the cost is; may be null */
    int32_t line;
    path_id path;      /* where a call path shows it better than the function's self; or NO_PATH */
    double cost;       /* the most that a fix would save; a wait's is part of its cause's */
    double share;      /* the cost as a part of the run, from 0 to 1; may be unknown */
    double start, end; /* in seconds, where it holds for only a part of the run; else unknown */
    enum rank_pattern pattern;
    const char *rank_set, *thread_set, *host; /* may be null */

    const char
        *headline; /* for one line of 80 columns; it leads with the loss. Null for an all-clear */
    const char *text;   /* plain sentences, with the numbers */
    const char *advice; /* the next step; may be null */

    /* The settings under which a view bears the finding out. */
    const char *metric; /* null for the one that is shown */
    bool by_thread;
    bool shows_in_timeline; /* and in no sum over the run */

    uint32_t cause; /* of a wait: the order of the finding that it is part of; or NO_ID */
    uint32_t order;
};

/* As the POP centre defines them, from 0 to 1; unknown where the report does not tell. */
struct efficiency {
    double load_balance, communication, parallel;
    double threads;      /* how much of the time outside MPI a rank's threads are busy */
    bool of_main_thread; /* the run has other threads, which the first three leave out */
};

struct findings {
    VEC(struct finding) list; /* in the order in which to show them */
    struct efficiency efficiency;
    bool has_efficiency; /* the settings were such that find_efficiency() would give the same */
    struct arena arena;
};

/* Hands out an analysis of the run under any settings; null on failure. */
struct analyses {
    struct analysis *(*under)(void *context, const struct analysis_settings *settings);
    void *context;
    const struct profile *profile;
};

bool find_problems(const struct analyses *analyses, const struct analysis_settings *settings,
                   struct findings *findings);
void findings_free(struct findings *findings);

/* Of the selected ranks, whatever the other settings. */
bool find_efficiency(const struct analyses *analyses, const struct analysis_settings *settings,
                     struct efficiency *efficiency);

#endif
