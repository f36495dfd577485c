/* The flat tables. perflib's rows are
 *
 *     NAME  CALLS  inclusive: SECONDS % MFLOPS  exclusive: SECONDS % MFLOPS
 *
 * and a rank's tables, one for each context, end with "Size of data segment". Rows of GENE's FR
 * timers are NAME CALLS SECONDS %, inclusive only. Names may hold blanks. */
#include "timers.h"

#include "prentice/text.h"
#include "readers/common/process_reports.h"

#include <stdlib.h>
#include <string.h>

enum { CALLS, TOTAL, TOTAL_PERCENT, TOTAL_MFLOPS, SELF, SELF_PERCENT, SELF_MFLOPS, FIGURES };
enum { GENE_FIGURES = TOTAL_PERCENT + 1 };

struct flat_table {
    struct timer_file *file;
    const char *context; /* null for the global one */
    double run_time;     /* of the longest region at 100% */
    size_t rows;
};

static void emit_row(struct flat_table *table, const char *name, const double *figures)
{
    struct profile *profile = table->file->reports.reading->profile;
    int32_t rank = table->file->reports.rank;
    uint32_t time = profile_metric(profile, "time", "s"),
             where = profile_location(profile, rank, 0);
    uint32_t region = profile_function(
        profile,
        &(struct function){.name = name, .module = table->context, .group = table->context});
    profile_add_calls(profile, CALLS_FUNCTION, region, where, figures[CALLS]);
    profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, region, where, figures[TOTAL]);
    profile_add_flat(profile, time, VALUES_FUNCTION_SELF, region, where, figures[SELF]);
    if (fabs(figures[TOTAL_PERCENT] - 100) < 0.01)
        table->run_time = fmax(table->run_time, figures[TOTAL]);
    table->rows++;
}

static void emit_rates(const struct flat_table *table, const char *name, const double *figures)
{
    struct profile *profile = table->file->reports.reading->profile;
    char *region = table->context ? xformat("%s (%s)", name, table->context) : xstrdup(name);
    int32_t rank = table->file->reports.rank;
    profile_counter(profile, region, rank, "inclusive MFlops", figures[TOTAL_MFLOPS], "MFlop/s");
    profile_counter(profile, region, rank, "exclusive MFlops", figures[SELF_MFLOPS], "MFlop/s");
    if (!known(figures[TOTAL]) || !known(figures[SELF]) || !known(figures[CALLS]))
        profile_warn(profile, "rank %d printed no number for a time or the calls of %s", rank,
                     region);
    free(region);
}

static void emit_run_time(const struct flat_table *table, enum subject_kind kind)
{
    struct profile *profile = table->file->reports.reading->profile;
    if (known(table->run_time) && !table->context)
        profile_report(profile, profile_metric(profile, "time", "s"),
                       (struct subject){.kind = kind}, table->file->reports.rank)
            ->total = table->run_time;
}

static bool ends_table(const char *line)
{
    return starts_with(line, "Size of data segment") || starts_with(line, "=== Context:") ||
           starts_with(line, "Inclusive") || starts_with(line, "Subroutine ");
}

/* Joins the open rank if the table is of another context, or else begins the next rank. */
static bool find_rank(struct timer_file *file, const char *context)
{
    if (file->rank_is_open && timer_is_new(file, context))
        return file->reports.rank != NO_RANK;
    if (file->rank_is_open)
        process_reports_cut_short(&file->reports);
    file->rank_is_open = true;
    bool wanted = timer_next_rank(file);
    timer_is_new(file, context);
    return wanted;
}

void perflib_read_table(struct timer_file *file)
{
    struct reading *reading = file->reports.reading;
    const char *context = file->context ? file->context : "global context";
    struct flat_table table = {.file = file,
                               .context = same_text(context, "global context") ? NULL : context,
                               .run_time = UNKNOWN};
    file->context = NULL;
    if (!find_rank(file, context))
        return;
    if (table.context) /* its regions are timed in the global context too */
        reading->profile->metrics.items[profile_metric(reading->profile, "time", "s")]
            .groups_overlap = true;
    for (char *line; (line = input_line(reading->input));) {
        double figures[FIGURES];
        if (ends_table(skip_blanks(line))) {
            input_unread(reading->input);
            break;
        }
        if (is_blank(line) || is_rule(line, "-", 3) || reading_cut_line(reading))
            continue;
        const char *name = timer_split_row(line, figures, FIGURES);
        /* A name that comes again is another rank's, printing at the same time. */
        if (name && timer_is_new(file, arena_format(&file->seen.arena, "%s\n%s", context, name))) {
            emit_row(&table, name, figures);
            emit_rates(&table, name, figures);
        } else {
            reading_bad_line(file->reports.reading);
        }
    }
    emit_run_time(&table, SUBJECT_RUN);
}

void gene_read_flat(struct timer_file *file)
{
    struct input *input = file->reports.reading->input;
    struct flat_table table = {.file = file, .run_time = UNKNOWN};
    if (!timer_next_rank(file))
        return;
    for (char *line; (line = input_line(input));) {
        double figures[FIGURES] = {[SELF] = UNKNOWN};
        if (!table.rows && is_rule(line, "-", 3))
            continue;
        char *copy = xstrdup(line);
        const char *name = timer_split_row(copy, figures, GENE_FIGURES);
        if (name)
            emit_row(&table, name, figures);
        free(copy);
        if (!name) {
            input_unread(input);
            break;
        }
    }
    emit_run_time(&table, SUBJECT_RUN);
    emit_run_time(&table, SUBJECT_PERCENT_BASE);
}
