/* MPCDF's perflib, its ftimings, and the two timer libraries of GENE. Each prints a table into the
 * job's output for every rank that asks, without the rank's number. */
#include "timers.h"

#include "prentice/text.h"
#include "readers/common/numbers.h"
#include "readers/common/probe_lines.h"
#include "readers/common/process_reports.h"
#include "readers/common/seen.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_perflib_header(char *line)
{
    return starts_with(line, "Subroutine") && strstr(line, "#calls") && strstr(line, "Time(s)");
}

static bool is_ftimings_header(char *line)
{
    return starts_with(line, "/= Group") && strstr(line, "[s]") && strstr(line, "fraction");
}

static bool is_gene_tree_header(char *line)
{
    return starts_with(line, "*** timer name ***") && strstr(line, "ncalls");
}

static bool is_gene_table_header(char *line)
{
    return starts_with(line, "Timer name") && strstr(line, "#calls") && strstr(line, "Time(s)");
}

static enum match probe(const struct probe *probe)
{
    return probe_has_line(probe, "#calls", is_perflib_header) ||
                   probe_has_line(probe, "#calls", is_gene_table_header) ||
                   probe_has_line(probe, "/= Group", is_ftimings_header) ||
                   probe_has_line(probe, "*** timer name", is_gene_tree_header)
               ? MATCH_SURE
               : MATCH_NONE;
}

bool timer_is_new(struct timer_file *file, const char *name)
{
    return is_new_text(&file->seen, name);
}

bool timer_next_rank(struct timer_file *file)
{
    strings_free(&file->seen);
    file->seen = (struct strings){0};
    return process_reports_next(&file->reports);
}

static bool parse_figure(const char *word, double *value)
{
    const char *bare = word + (*word == '-' || *word == '+');
    *value = ungrouped_number(word);
    return known(*value) || is_rule(word, "*", 2) || !strcasecmp(bare, "nan") ||
           !strcasecmp(bare, "inf") || !strcasecmp(bare, "infinity");
}

char *timer_split_row(char *line, double *numbers, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        line = trim(line);
        char *word = line + strlen(line);
        while (word > line && word[-1] != ' ' && word[-1] != '\t')
            word--;
        if (word == line && i == 0) /* a long name touches the first number */
            for (word += strlen(word); word > line && word[-1] >= '0' && word[-1] <= '9';)
                word--;
        if (word == line || !parse_figure(word, &numbers[i]))
            return NULL;
        *word = '\0';
    }
    line = trim(line);
    return *line ? line : NULL;
}

static void read_context(struct timer_file *file, char *name)
{
    for (size_t length = strlen(name); length && name[length - 1] == '=';)
        name[--length] = '\0';
    file->context = profile_string(file->reports.reading->profile, trim(name));
}

static void read_data_size(struct timer_file *file, char *line)
{
    struct profile *profile = file->reports.reading->profile;
    char *key, *value;
    double size;
    if (file->rank_is_open && file->reports.rank != NO_RANK &&
        split_key_value(line, &key, &value)) {
        const char *unit = scan_number(value, &size);
        bool is_whole = unit && *unit;
        if (is_whole)
            profile_counter(profile, NULL, file->reports.rank, "data segment", size,
                            skip_blanks(unit));
        else
            reading_bad_line(file->reports.reading);
        if (is_whole && file->reports.rank == 0)
            profile_fact(profile, "run", "data segment", "%s on rank 0", value);
    }
    file->rank_is_open = false;
}

static void read_line(struct timer_file *file, char *line)
{
    const char *tasks = after_prefix(line, "We have ");
    if (is_perflib_header(line))
        perflib_read_table(file);
    else if (is_ftimings_header(line))
        ftimings_read_tree(file, line);
    else if (is_gene_tree_header(line))
        gene_read_tree(file);
    else if (is_gene_table_header(line) && strstr(line, "Parent id"))
        gene_read_list(file);
    else if (is_gene_table_header(line))
        gene_read_flat(file);
    else if (starts_with(line, "=== Context:"))
        read_context(file, line + strlen("=== Context:"));
    else if (starts_with(line, "Size of data segment"))
        read_data_size(file, line);
    else if (tasks && ends_with(tasks, " MPI tasks."))
        profile_fact(file->reports.reading->profile, "run", "job size", "%.*s",
                     (int)strcspn(skip_blanks(tasks), "."), skip_blanks(tasks));
}

static bool read_timers(struct reading *reading)
{
    struct timer_file file = {.reports = {.reading = reading}};
    reading->profile->identity = IDENTITY_MODULE;
    profile_metric(reading->profile, "time", "s");
    for (char *line; (line = input_line(reading->input));)
        read_line(&file, trim(line));
    if (file.rank_is_open)
        process_reports_cut_short(&file.reports);
    fields_free(&file.words);
    strings_free(&file.seen);
    if (!process_reports_end(&file.reports, "table of timers"))
        return false;
    return reading->profile->functions.count > 0 ||
           input_error(reading->input, "the table of timers has no rows");
}

const struct reader perflib_reader = {
    .format = "perflib",
    .tool = "perflib",
    .file_role = FILE_IS_PROCESS,
    .richness = 50,
    .advice = PERFLIB_ADVICE,
    .probe = probe,
    .read = read_timers,
};
