/* Where the time went, as the rules see it: in parts, each one activity of one function.
 *
 * The means follow from the flat profile's pass over the rows. One more pass, which reads each row
 * once, gives the threads' values of the largest parts and of every activity. No rule reads the
 * rows again. */
#ifndef ANALYSIS_FINDINGS_BREAKDOWN_H
#define ANALYSIS_FINDINGS_BREAKDOWN_H

#include "analysis/findings/activity.h"

/* Loading a program, a GPU's driver and a tracer takes about this long, and is not traced. */
#define UNTRACED_START_SECONDS 1.0

struct part {
    struct charge charge; /* of its costliest node */
    uint32_t node;        /* that node; NO_ID without a tree */
    uint32_t callee;      /* the library function that most of it lies beneath, or NO_ID */
    double sum;           /* of a rank's threads, as in the tables; the mean over ranks */
    double mean;          /* the same for a rank's busiest thread, which is wall time */
    double calls;         /* of its function, by the average rank; may be unknown */
    double peak;          /* about its highest value on any thread */
    double *by_thread;    /* null for a small part, or where the report does not tell */
};

struct breakdown {
    struct charging charging;
    const struct calltree *tree; /* null if the parts come from the flat profile */
    VEC(struct part) parts;      /* by `peak`, the highest first */
    double mean[ACTIVITY_COUNT]; /* as a part's */
    double *busy_self;           /* by function: how much of its self is not waiting */
    double percent_base;         /* of the flat profile; may be unknown */
    bool only_percentages;       /* the report gives no amounts, so these are out of 100 */

    /* The threads, or the ranks where threads are not told apart; none unless all are known. */
    struct rank_values threads;
    double *by_thread[ACTIVITY_COUNT];
    bool has_totals;  /* each thread's activities add up to its time */
    bool is_cpu_time; /* the threads' values are CPU time, since the report has no functions */

    /* A rank's team is its main thread and those that share its work. The rest are helpers. */
    struct rank_values ranks;
    size_t *first_thread; /* by rank, and one more for the end */
    bool *is_helper;      /* by thread */
    size_t largest_team;
};

bool breakdown_make(struct breakdown *breakdown, struct analysis *analysis);
void breakdown_free(struct breakdown *breakdown);

/* The part of that activity with the highest mean, or null. */
const struct part *largest_part(const struct breakdown *breakdown, enum activity activity);
/* For a part that lies mostly in a library: the costliest call path of its function, whose total
 * shows it. Otherwise NO_PATH. */
path_id path_of_part(const struct breakdown *breakdown, const struct part *part);
/* The sum of the means of the activities that pass the test. */
double mean_of_activities(const struct breakdown *breakdown, bool (*test)(enum activity));

/* thread_values.c. `part_of_node` is null without a tree. */
bool read_thread_values(struct breakdown *breakdown, struct analysis *analysis,
                        const uint32_t *part_of_node);

/* teams.c */
void find_teams(struct breakdown *breakdown);
/* A thread's time in the activities that pass the test; with none, all its time. */
double thread_time(const struct breakdown *breakdown, size_t thread, bool (*test)(enum activity));
/* Allocated: each rank's highest value in its team. A GPU's work counts on any thread. */
double *values_by_rank(const struct breakdown *breakdown, const double *by_thread,
                       enum activity activity);
/* Allocated: the first, second, ... thread of a team, averaged over the ranks. The teams must be of
 * one size. */
double *values_by_member(const struct breakdown *breakdown, const double *by_thread);
size_t team_size(const struct breakdown *breakdown, size_t rank);

#endif
