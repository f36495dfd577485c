/* Several processes' reports in one file.
 *
 * Tools such as strace and perf stat print one report for each process, without its rank, and a job
 * log collects them all. If that log is the run's only file, its reports become ranks 0, 1, ... in
 * order of appearance. If the file is itself one rank of a run, only its first report is read.
 *
 *     struct process_reports reports = {.reading = reading};
 *     while (find_next_title(input))
 *         if (process_reports_next(&reports))
 *             read_table(input, reports.rank);
 *     return process_reports_end(&reports, "table of system calls");
 */
#ifndef READERS_COMMON_PROCESS_REPORTS_H
#define READERS_COMMON_PROCESS_REPORTS_H

#include "prentice/reader.h"

struct process_reports {
    struct reading *reading;
    size_t count;           /* of the reports met so far */
    int32_t rank;           /* of the current report; NO_RANK if it is to be skipped */
    VEC(int32_t) cut_ranks; /* ranks whose table lacks its end */
    bool names_ranks;       /* set by a reader whose report gives rank numbers itself */
};

/* Begins the next report. False if it is to be skipped. */
bool process_reports_next(struct process_reports *reports);
/* Notes that the current report's table of functions lacks its end. If the run has other ranks,
 * this one is dropped, since its missing rows would count as 0. */
void process_reports_cut_short(struct process_reports *reports);
/* Gives the warnings and frees `reports`. The counters of a lone report lose their rank, as nothing
 * says that the run was parallel. Fails with "no `wanted` found" if there was no report. */
bool process_reports_end(struct process_reports *reports, const char *wanted);

/* For readers that take only a file's first report: warns that the line just read starts another.
 * `remedy` may be null. */
void warn_of_another_report(struct reading *reading, const char *remedy);

#endif
