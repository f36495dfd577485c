#include "readers/common/printout.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *line_start(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

bool probe_has_line(const struct probe *probe, const char *part, bool (*test)(char *line))
{
    for (const char *at = probe->text; (at = strstr(at, part));) {
        const char *start = line_start(probe->text, at);
        at += strcspn(at, "\n");
        char *line = xstrndup(start, (size_t)(at - start));
        bool accepted = test(trim(line));
        free(line);
        if (accepted)
            return true;
    }
    return false;
}

bool probe_has_line_starting(const struct probe *probe, const char *prefix)
{
    for (const char *at = probe->text; (at = strstr(at, prefix)); at += strcspn(at, "\n"))
        if (skip_blanks(line_start(probe->text, at)) == at)
            return true;
    return false;
}

static bool is_one_of_the_ranks(const struct reading *reading)
{
    return reading->count > 1 || reading->rank > 0;
}

bool printout_next(struct printout *log)
{
    size_t index = log->reports++;
    if (is_one_of_the_ranks(log->reading))
        log->rank = index == 0 ? log->reading->rank : NO_RANK;
    else
        log->rank = index <= MAX_RANKS ? (int32_t)index : NO_RANK;
    return log->rank != NO_RANK;
}

void printout_cut_short(struct printout *log)
{
    size_t count = log->cut_ranks.count;
    if (log->rank != NO_RANK && (count == 0 || log->cut_ranks.items[count - 1] != log->rank))
        vec_push(&log->cut_ranks, log->rank);
}

void printout_bad_line(struct printout *log)
{
    if (log->bad_lines++ == 0)
        log->first_bad_line = input_line_number(log->reading->input);
}

static void settle_cut_ranks(const struct printout *log, const char *name)
{
    struct profile *profile = log->reading->profile;
    bool among_others = log->reading->count > 1 || log->cut_ranks.count < log->reports;
    for (size_t i = 0; i < log->cut_ranks.count; i++) {
        int32_t rank = log->cut_ranks.items[i];
        if (among_others) {
            profile_warn(profile, "%s: the report of rank %d is cut short; that rank is left out",
                         name, rank);
            profile_drop_rank(profile, rank);
        } else {
            profile_warn(profile, "%s: the report is cut short; rows may be missing", name);
            profile->thresholded = true;
        }
    }
}

static void explain_ranks(const struct printout *log, const char *name)
{
    struct profile *profile = log->reading->profile;
    if (is_one_of_the_ranks(log->reading))
        profile_warn(profile, "%s holds %zu reports for one rank; only the first is read", name,
                     log->reports);
    else
        profile_warn(profile,
                     "%s holds %zu reports without rank numbers. They are shown as ranks in order "
                     "of appearance, which need not be the true ranks; srun --label keeps those",
                     name, log->reports);
}

bool printout_end(struct printout *log, const char *wanted)
{
    struct profile *profile = log->reading->profile;
    const char *name = input_name(log->reading->input);
    settle_cut_ranks(log, name);
    free(log->cut_ranks.items);
    if (log->reports == 0)
        return fail(log->reading->error, "%s: no %s found; the file may be cut short", name,
                    wanted);
    if (log->bad_lines)
        profile_warn(profile,
                     "%s:%" PRIu64 ": skipped a line inside the report that is not one of its rows "
                     "(%" PRIu64 " in all)",
                     name, log->first_bad_line, log->bad_lines);
    if (log->reports > 1)
        explain_ranks(log, name);
    else if (!is_one_of_the_ranks(log->reading) && !log->names_ranks)
        for (size_t i = 0; i < profile->counters.count; i++)
            profile->counters.items[i].rank = NO_RANK;
    return true;
}

static bool is_table(const struct report_table *table, const char *title,
                     const char *const *columns, size_t count)
{
    bool same = same_text(table->title, title) && table->columns.count == count;
    for (size_t i = 0; same && i < count; i++)
        same = same_text(table->columns.items[i], columns[i]);
    return same;
}

void add_table_row(struct profile *profile, const char *title, const char *const *columns,
                   const char *const *cells, size_t count)
{
    enum { MOST_SEARCHED = 32 };
    uint32_t table = NO_ID, tables = (uint32_t)profile->tables.count;
    for (uint32_t back = 1; back <= tables && back <= MOST_SEARCHED && table == NO_ID; back++)
        if (is_table(&profile->tables.items[tables - back], title, columns, count))
            table = tables - back;
    if (table == NO_ID)
        table = profile_table(profile, title, columns, count);
    profile_table_row(profile, table, cells, count);
}

double ungrouped_number(const char *text)
{
    char copy[64];
    size_t length = strlen(text);
    if (length >= sizeof copy)
        return UNKNOWN;
    memcpy(copy, text, length + 1);
    char *comma = strchr(copy, ',');
    if (comma)
        *comma = '.';
    double value;
    const char *rest = scan_number(skip_blanks(copy), &value);
    return rest && is_blank(rest) ? value : UNKNOWN;
}

void emit_start_time(struct profile *profile, const char *text)
{
    static const char *const layouts[] = {"%a %b %d %H:%M:%S %Y", "%a %b %d %Y %H:%M:%S",
                                          "%Y-%m-%d %H:%M:%S"};
    profile_fact(profile, "run", "started", "%s", text);
    for (size_t i = 0; i < COUNT_OF(layouts) && !profile->recorded_at; i++) {
        struct tm parts = {.tm_isdst = -1};
        if (strptime(text, layouts[i], &parts))
            profile->recorded_at = mktime(&parts);
    }
}
