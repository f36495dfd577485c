/* Finds the reports in each file, and merges those of one run. See text.h. */
#include "craypat.h"
#include "prentice/text.h"
#include "readers/common/seen.h"
#include "readers/common/start_time.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES_TO_HEADER = 8, LONGEST_PROBED_LINE = 512 };

struct run {
    struct pat_report report;
    const char *started, *system;
    struct arena arena;
};

static bool is_table_header(const char *line)
{
    static const char *const signs[] = {
        "Samp% |",     "Time% |",  "Samp % |", "Time % |",        "PE=HIDE",
        "Thread=HIDE", "PE=[",     "PE[",      "| Group",         "| Function",
        "File Name",   "Numanode", "Node Id",  "Object Location", "Group / Function"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(line, signs[i]) && (strstr(line, " |") || strpbrk(signs[i], "=/")))
            return *line != '|';
    return pat_is_csv_header(line) || same_text(line, "Total");
}

static bool has_titled_table(const char *text)
{
    for (const char *at = text; (at = strstr(at, "Table ")); at++) {
        if (!pat_after_table_number(at))
            continue;
        const char *end = strchr(at, '\n');
        for (int i = 0; end && i < MOST_LINES_TO_HEADER; i++, end = strchr(end + 1, '\n')) {
            char line[LONGEST_PROBED_LINE] = {0};
            size_t length = strcspn(end + 1, "\n");
            memcpy(line, end + 1, length < sizeof line ? length : sizeof line - 1);
            if (is_table_header(skip_blanks(line)))
                return true;
        }
        if (!(at = strchr(at, '\n')))
            break;
    }
    return false;
}

static bool has_bare_table(const char *text)
{
    for (const char *start = text; *start;) {
        size_t length = strcspn(start, "\n");
        char line[LONGEST_PROBED_LINE];
        if (length < sizeof line && memchr(start, '%', length)) {
            memcpy(line, start, length);
            line[length] = '\0';
            if (pat_starts_bare_table(line))
                return true;
        }
        start += length + (start[length] != '\0');
    }
    return false;
}

static enum match probe_text(const struct probe *probe)
{
    const char *text = probe->text;
    bool has_version = strstr(text, PAT_VERSION_MARK);
    if ((has_version && strstr(text, "Number of PEs (MPI ranks):")) || has_titled_table(text) ||
        ((strstr(text, "Samp%") || strstr(text, "Time%")) && has_bare_table(text)))
        return MATCH_SURE;
    /* An instrumented program prints the version when it starts, whatever follows. */
    return has_version ? MATCH_WEAK : MATCH_NONE;
}

static bool differ(const char *a, const char *b)
{
    return a && b && !same_text(a, b);
}

static bool is_other_run(const struct run *run, const struct pat_report *report)
{
    int32_t ranks = run->report.rank_count;
    return differ(run->started, pat_fact(report, "started")) ||
           differ(run->system, pat_fact(report, "system")) ||
           (ranks && report->rank_count && ranks != report->rank_count);
}

static void warn_about(const struct reading *reading, const struct pat_report *report)
{
    const char *name = input_name(reading->input);
    if (report->rank_count && !report->is_complete)
        profile_warn(reading->profile, "%s: the report's end is missing: it may be cut short",
                     name);
    if (report->filters_ranks)
        profile_warn(reading->profile, "%s: made with filter_input, so it covers only some ranks",
                     name);
    if (report->has_other_aggregate)
        profile_warn(reading->profile,
                     "%s: made with `-s aggr`, so its figures are not means; they are shown as "
                     "printed",
                     name);
    if (report->threads_per_rank > 1 && !report->sums_threads)
        profile_warn(reading->profile,
                     "ranks have %d threads, but pat_report shows only the main one; open the "
                     "experiment directory for all, or add `-s aggr_th=sum`",
                     report->threads_per_rank);
}

/* Takes the report's tables. */
static void merge(struct run *run, struct pat_report *report)
{
    struct pat_report *all = &run->report;
    run->started = run->started ? run->started : pat_fact(report, "started");
    run->system = run->system ? run->system : pat_fact(report, "system");
    all->rank_count = all->rank_count ? all->rank_count : report->rank_count;
    if (report->threads_per_rank > all->threads_per_rank)
        all->threads_per_rank = report->threads_per_rank;
    for (size_t i = 0; i < report->facts.count; i++)
        vec_push(&all->facts, report->facts.items[i]);
    for (size_t i = 0; i < report->notes.count; i++)
        vec_push(&all->notes, report->notes.items[i]);
    for (size_t i = 0; i < report->tables.count; i++) {
        struct pat_table *table = &report->tables.items[i];
        const char *total = pat_total(table) ? pat_total(table)->name : "";
        table->is_summed = report->sums_ranks || starts_with(total, "Sum of PE ");
        table->is_unusual = report->has_other_aggregate || report->filters_ranks;
        vec_push(&all->tables, *table);
    }
    report->tables.count = 0;
}

static bool merge_file(struct reading *reading, struct run *run, struct pat_reports *reports)
{
    size_t merged = 0, others = 0;
    for (size_t i = 0; i < reports->all.count; i++) {
        struct pat_report *report = &reports->all.items[i];
        if (!report->tables.count)
            continue;
        if (is_other_run(run, report)) {
            others++;
            continue;
        }
        warn_about(reading, report);
        merge(run, report);
        merged++;
    }
    if (!merged && !others)
        return fail(reading->error,
                    "%s: CrayPat output without any table. Open the experiment directory, or the "
                    "text of `pat_report DIR`",
                    input_name(reading->input));
    reading->other_run = !merged;
    if (merged && others)
        profile_warn(reading->profile,
                     "%s also holds %zu report%s of other runs; only the run started %s is shown",
                     input_name(reading->input), others, others > 1 ? "s" : "",
                     run->started ? run->started : "first");
    return true;
}

static bool read_text(struct reading *reading)
{
    if (!reading->state)
        reading->state = xcalloc(1, sizeof(struct run));
    struct run *run = reading->state;
    struct pat_parser parser = {.reading = reading,
                                .input = reading->input,
                                .profile = reading->profile,
                                .arena = &run->arena};
    struct pat_reports reports = {0};
    pat_parse_file(&parser, &reports);
    bool read = !input_failed(reading->input) && merge_file(reading, run, &reports);
    for (size_t i = 0; i < reports.all.count; i++)
        pat_free_report(&reports.all.items[i]);
    free(reports.all.items);
    free(parser.open_rows.items);
    return read;
}

static void emit_title(struct profile *profile, const struct pat_report *report)
{
    const char *data = pat_fact(report, "data"), *named = data ? data : pat_fact(report, "command");
    if (!named)
        return;
    char *path = xstrndup(named, strcspn(named, " "));
    craypat_set_title(profile, path);
    free(path);
}

static void emit_header(struct profile *profile, const struct run *run)
{
    const struct pat_report *report = &run->report;
    profile->rank_count = report->rank_count;
    profile->thresholded = true;
    emit_title(profile, report);
    if (run->started)
        set_start_time(profile, run->started);

    for (size_t i = 0; i < report->facts.count; i++) {
        const struct fact *fact = &report->facts.items[i];
        profile_fact(profile, fact->section, fact->key, "%s", fact->value);
    }
    struct strings seen = {0};
    for (size_t i = 0; i < report->notes.count; i++) {
        const struct note *note = &report->notes.items[i];
        if (is_new_text(&seen, note->text))
            profile_note(profile, note->title, note->text);
    }
    strings_free(&seen);
}

static bool finish_text(struct reading *reading)
{
    struct run *run = reading->state;
    if (!run)
        return true;
    emit_header(reading->profile, run);
    pat_emit_costs(reading->profile, &run->report);
    pat_emit_extras(reading->profile, &run->report);
    bool is_whole = true;
    for (size_t i = 0; i < run->report.tables.count; i++)
        is_whole &= pat_check_spill(&run->report.tables.items[i], reading->error);
    pat_free_report(&run->report);
    arena_free(&run->arena);
    free(run);
    reading->state = NULL;
    return is_whole;
}

const struct reader craypat_text_reader = {
    .format = "craypat",
    .tool = "CrayPat",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 60,
    .advice = CRAYPAT_ADVICE,
    .probe = probe_text,
    .read = read_text,
    .finish = finish_text,
};
