#ifndef READERS_ADVISOR_ADVICE_H
#define READERS_ADVISOR_ADVICE_H

/* The command that exports a project's fullest report, in two halves. The project's path goes
 * between them. */
#define ADVISOR_REPORT_BEFORE "advisor --report=survey --project-dir="
#define ADVISOR_REPORT_AFTER                                                                       \
    " --format=csv --show-all-columns --show-functions --report-output=survey.csv"

#define ADVISOR_ROOFLINE_COMMANDS                                                                  \
    "advisor --collect=roofline --project-dir=P -- ./app; "                                        \
    "advisor --report=roofline --project-dir=P --report-output=roofline.html"

#endif
