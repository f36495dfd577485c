/* The reports that list functions or source lines. A name or line can have several rows (overloads,
 * inlined copies, processes), which add up. */
#include "report.h"
#include "result.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void add_self(struct profile *profile, uint32_t metric, struct subject subject, double self)
{
    struct figures *figures = profile_report(profile, metric, subject, RANK_SUM);
    figures->self = add_known(figures->self, self);
}

static void add_to_whole(struct profile *profile, uint32_t metric, double cost)
{
    struct figures *whole =
        profile_report(profile, metric, (struct subject){SUBJECT_PERCENT_BASE, 0}, RANK_SUM);
    whole->total = add_known(whole->total, cost);
}

/* What a row is about. */
struct row_subject {
    uint32_t function; /* NO_ID for the summary's "[Others]" */
    int32_t rank;
};

static void emit_column(struct profile *profile, struct sheet *sheet, size_t column,
                        uint32_t metric, const struct row_subject *subjects, bool by_rank)
{
    for (size_t row = 0; row < sheet->indents.count; row++) {
        struct row_subject subject = subjects[row];
        double self = sheet_number(sheet, row, column);
        if (by_rank && subject.rank != NO_RANK && subject.function != NO_ID)
            profile_add_flat(profile, metric, VALUES_FUNCTION_SELF, subject.function,
                             profile_location(profile, subject.rank, 0), self);
        if (by_rank)
            continue;
        if (subject.function != NO_ID)
            add_self(profile, metric, (struct subject){SUBJECT_FUNCTION, subject.function}, self);
        add_to_whole(profile, metric, self);
    }
}

static const char *unit_of(const char *header, const char *cell)
{
    if (ends_with(cell, "%") || strchr(header, '%'))
        return "%";
    return ends_with(cell, "s") || strstr(header, " Time") ? "s" : NULL;
}

/* Ratios cannot be added, so each row gives its own. */
static void emit_counters(struct profile *profile, struct sheet *sheet, size_t column,
                          const struct row_subject *subjects)
{
    const char *header = sheet->headers.items[column];
    if (starts_with(header, "Source ") || starts_with(header, "Function") ||
        same_text(header, "Start Address") || same_text(header, "PID") || same_text(header, "TID"))
        return;
    for (size_t row = 0; row < sheet->indents.count; row++) {
        const char *cell = sheet_cell(sheet, row, column);
        double value = sheet_number(sheet, row, column);
        if (*cell && known(value) && subjects[row].function != NO_ID)
            profile_counter(profile, profile->functions.items[subjects[row].function].name,
                            subjects[row].rank, header, value, unit_of(header, cell));
    }
}

/* Somebody may have summed the rows in a spreadsheet, under any label. VTune sorts by falling time.
 */
static void drop_sum_row(struct sheet *sheet)
{
    size_t last = sheet->indents.count - 1, time = sheet_time_column(sheet);
    double others = 0;
    for (size_t row = 0; row < last; row++)
        others += sheet_number(sheet, row, time);
    bool is_sum = last > 1 && others > 0 && !sheet->title &&
                  !*sheet_cell(sheet, last, sheet_column(sheet, "Module")) &&
                  fabs(sheet_number(sheet, last, time) - others) <= 1e-4 * others;
    bool says_so = last > 0 && strcasecmp(sheet_cell(sheet, last, 0), "Total") == 0 &&
                   !sheet_text(sheet, last, "Module");
    sheet->indents.count -= is_sum || says_so;
}

void vtune_emit_functions(struct profile *profile, struct sheet *sheet)
{
    size_t name = sheet_column(sheet, "Function"), earlier_metrics = profile->metrics.count;
    if (sheet->kind != SHEET_FUNCTIONS && sheet->kind != SHEET_EVENTS &&
        profile_find_metric(profile, "time") != NO_ID)
        return;
    drop_sum_row(sheet);
    struct row_subject *subjects = xcalloc(sheet->indents.count, sizeof *subjects);
    bool by_rank = false;
    for (size_t row = 0; row < sheet->indents.count; row++) {
        bool is_rest = same_text(sheet_cell(sheet, row, name), "[Others]");
        subjects[row].function = is_rest ? NO_ID : sheet_function(profile, sheet, row, name);
        subjects[row].rank = intel_rank_in_name(sheet_text(sheet, row, "Process"));
        by_rank |= subjects[row].rank != NO_RANK;
        profile->thresholded |= is_rest;
    }
    for (size_t column = 0; column < sheet->headers.count; column++) {
        uint32_t metric = sheet_metric(profile, sheet, column);
        if (metric != NO_ID && metric >= earlier_metrics)
            emit_column(profile, sheet, column, metric, subjects, by_rank);
        else if (metric == NO_ID && sheet->kind <= SHEET_EVENTS)
            emit_counters(profile, sheet, column, subjects);
    }
    free(subjects);
}

/* The listing of one function's source names neither the function nor its file. */
static uint32_t line_of(struct profile *profile, struct sheet *sheet, size_t row)
{
    size_t name = sheet_column(sheet, "Function");
    double line = sheet_number(sheet, row, sheet_column(sheet, "Source Line"));
    const char *file = sheet_text(sheet, row, "Source File Path");
    if (!file)
        file = sheet_text(sheet, row, "Source File");
    if (!(line >= 1 && line <= INT32_MAX))
        return NO_ID;
    return profile_line(profile,
                        name == NO_COLUMN ? NO_ID : sheet_function(profile, sheet, row, name),
                        file ? file : "[Unknown]", (int32_t)line);
}

void vtune_emit_lines(struct profile *profile, struct sheet *sheet)
{
    size_t earlier_metrics = profile->metrics.count;
    bool is_whole = sheet_column(sheet, "Source") == NO_COLUMN;
    for (size_t column = 0; column < sheet->headers.count; column++) {
        uint32_t metric = sheet_metric(profile, sheet, column);
        for (size_t row = 0; metric != NO_ID && row < sheet->indents.count; row++) {
            if (!*sheet_cell(sheet, row, column))
                continue;
            double self = sheet_number(sheet, row, column);
            uint32_t line = line_of(profile, sheet, row);
            if (line != NO_ID)
                add_self(profile, metric, (struct subject){SUBJECT_LINE, line}, self);
            if (is_whole && metric >= earlier_metrics)
                add_to_whole(profile, metric, self);
        }
    }
}
