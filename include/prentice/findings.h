/* Why a run is slow. docs/findings.md gives each rule and threshold. */
#ifndef PRENTICE_FINDINGS_H
#define PRENTICE_FINDINGS_H

#include "prentice/analysis.h"

enum finding_kind { FINDING_IMBALANCE, FINDING_IDLE, FINDING_WAIT, FINDING_HOTSPOT, FINDING_NOTE };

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
    path_id path; /* of a stopped job's odd ranks; else NO_PATH */
    double cost;  /* the most that a fix would save; a wait's is part of its cause's */
    enum rank_pattern pattern;
    const char *rank_set, *thread_set, *host; /* may be null */
    const char *text;
    const char *brief; /* the same in fewer words, for a narrow screen; may be null */
    uint32_t cause;    /* of a wait: the order in which its cause was found; else NO_ID */
    uint32_t order;
};

struct findings {
    VEC(struct finding) list; /* in the order in which to show them */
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

/* As the POP centre defines them, from 0 to 1; unknown where the report does not tell. */
struct efficiency {
    double load_balance, communication, parallel;
    bool of_main_thread; /* the run has other threads, which are left out */
};

bool find_efficiency(const struct analyses *analyses, const struct analysis_settings *settings,
                     struct efficiency *efficiency);

#endif
