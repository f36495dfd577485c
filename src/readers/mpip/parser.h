/* What parse.c, which finds a report's sections, shares with sections.c, which reads their rows. */
#ifndef READERS_MPIP_PARSER_H
#define READERS_MPIP_PARSER_H

#include "mpip.h"
#include "prentice/fields.h"
#include "prentice/reader.h"

struct parser {
    struct reading *reading;
    struct mpip_report report;
    struct map site_by_id;
    struct fields words;
    const struct section *section;
    bool wants_columns;
    size_t count_column;
    uint32_t table, time;
    bool has_run_times; /* the table of ranks has reached its closing row */
    double mean_run_time;
    double listed_tasks, listed_run_time, whole_run_time;
};

struct section {
    const char *title;
    bool (*read_row)(struct parser *parser, const char *line);
    enum quantity quantity;
};

const struct section *mpip_find_section(const char *title); /* or null */
void mpip_count_rank(struct profile *profile, int32_t rank);
/* After the last row. */
void mpip_check_rank_count(const struct parser *parser);

#endif
