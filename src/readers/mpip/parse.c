/* mpiP: one text file per run, with "@ key : value" headers and sections under "@--- title ---".
 *
 * Sections come in any order, and empty ones are left out. The top twenty are a small part of the
 * whole when address randomisation gives every rank its own sites, so they are only used for what
 * the per-site sections lack. Times are in seconds per task, and in milliseconds per site. */
#include "parser.h"
#include "prentice/fields.h"
#include "prentice/reader.h"
#include "prentice/text.h"
#include "readers/common/process_reports.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* An excerpt may lack the header. */
static bool opens_excerpt(const char *text)
{
    return starts_with(text, "@--- MPI Time (seconds) --") ||
           starts_with(text, "@--- Task Time Statistics (seconds) --") ||
           starts_with(text, "@--- Callsites: ") ||
           starts_with(text, "@--- Aggregate Time (top twenty, descending, milliseconds) --");
}

static enum match probe_mpip(const struct probe *probe)
{
    for (const char *at = probe->text; (at = strstr(at, "-----\n")); at += strlen("-----"))
        if (opens_excerpt(at + strlen("-----\n") + strspn(at + strlen("-----\n"), " \t")))
            return MATCH_SURE;
    const char *at = strstr(probe->text, "@ mpiP\n");
    return at && starts_with(skip_blanks(at + strlen("@ mpiP\n")), "@ Command") ? MATCH_SURE
                                                                                : MATCH_NONE;
}

/* -v writes one run twice, and only the verbose report lists the ranks. */
static int prefer_verbose(const char *path)
{
    enum { HEADER_LINES = 20 };
    struct stat status;
    struct error error = {0};
    bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    struct input *input = is_file ? input_open(path, NULL, &error) : NULL;
    if (!input)
        return 0;
    const char *line;
    bool verbose = false;
    while (!verbose && input_line_number(input) < HEADER_LINES && (line = input_line(input)))
        verbose = strstr(line, "@ MPI Task Assignment") != NULL;
    input_close(input);
    return verbose;
}

static void open_section(struct parser *parser, const char *title)
{
    parser->section = mpip_find_section(title);
    parser->wants_columns = true;
    parser->table = NO_ID;
    parser->report.ended = starts_with(title, "End of Report");
}

static void read_header(struct parser *parser, char *line)
{
    static const struct {
        const char *printed, *section, *key;
    } facts[] = {
        {"Command", "run", "command"},           {"Start time", "run", "started"},
        {"Stop time", "run", "ended"},           {"Version", "profiler", "version"},
        {"MPIP env var", "profiler", "options"}, {"Timer Used", "profiler", "timer"},
    };
    struct profile *profile = parser->report.profile;
    char *key, *value;
    int32_t rank;
    if (!split_key_value(line, &key, &value) || !*value || !strcmp(value, "[null]"))
        return;
    size_t words = split_words(&parser->words, value, 0);
    if (ends_with(key, " time") && words == 4 && strspn(value, "0123456789 ") > 10 &&
        value[4] == ' ' && value[7] == ' ')
        value[4] = value[7] = '-';
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (!strcmp(key, facts[i].printed))
            profile_fact(profile, facts[i].section, facts[i].key, "%s", value);
    if (!strcmp(key, "Command"))
        profile->title = profile_string(profile, base_name(fields_at(&parser->words, 0)));
    if (!strcmp(key, "MPI Task Assignment") && parse_rank(fields_at(&parser->words, 0), &rank)) {
        mpip_count_rank(profile, rank);
        if (words > 1)
            profile_set_host(profile, rank, fields_at(&parser->words, 1));
    }
}

static void read_line(struct parser *parser, char *text)
{
    if (starts_with(text, "@--- ")) {
        open_section(parser, text + strlen("@--- "));
    } else if (starts_with(text, "@ ")) {
        read_header(parser, text + strlen("@ "));
    } else if (starts_with(text, "-----")) {
        /* Patched versions add sections of their own, under other rules. */
        parser->section = parser->wants_columns ? parser->section : NULL;
    } else if (!parser->section || !*text || starts_with(text, "Total send/collective") ||
               reading_cut_line(parser->reading)) {
        return;
    } else if (parser->wants_columns) {
        split_words(&parser->words, text, 0);
        parser->count_column = fields_find(&parser->words, "Count");
        parser->wants_columns = false;
    } else if (!parser->section->read_row(parser, text)) {
        reading_bad_line(parser->reading);
    }
}

/* Steps to the next report's first line that has content. */
static bool find_report(struct input *input)
{
    for (const char *line; (line = input_line(input));) {
        if (ends_with(line, "@ mpiP"))
            return true;
        if (opens_excerpt(skip_blanks(line)) || starts_with(skip_blanks(line), "@ Version  ")) {
            input_unread(input);
            return true;
        }
    }
    return false;
}

static void warn_of_damage(const struct parser *parser)
{
    struct profile *profile = parser->report.profile;
    struct input *input = parser->reading->input;
    if (!parser->report.ended)
        profile_warn(profile, "%s is cut short (it has no 'End of Report')", input_name(input));
    if (find_report(input))
        warn_of_another_report(parser->reading, NULL);
}

/* A section that comes again belongs to another run. */
static void read_lines(struct parser *parser)
{
    struct input *input = parser->reading->input;
    struct map seen = {0};
    for (char *line; !parser->report.ended && (line = input_line(input));) {
        const char *title = after_prefix(skip_blanks(line), "@--- ");
        const struct section *section = title ? mpip_find_section(title) : NULL;
        if (ends_with(line, "@ mpiP") || (section && map_get(&seen, (uintptr_t)section) != NO_ID)) {
            input_unread(input);
            break;
        }
        if (section)
            map_put(&seen, (uintptr_t)section, 0);
        read_line(parser, trim(line));
    }
    map_free(&seen);
}

static bool read_mpip(struct reading *reading)
{
    if (!find_report(reading->input))
        return input_error(reading->input, "found no line '@ mpiP', which starts an mpiP report");
    struct parser parser = {.reading = reading,
                            .report.profile = reading->profile,
                            .time = profile_metric(reading->profile, "time", "s")};
    read_lines(&parser);
    mpip_check_rank_count(&parser);
    bool usable = parser.report.ended || parser.report.sites.count || parser.has_run_times;
    warn_of_damage(&parser);
    mpip_emit(&parser.report);
    free(parser.report.sites.items);
    free(parser.report.frames.items);
    free(parser.report.rows.items);
    map_free(&parser.site_by_id);
    fields_free(&parser.words);
    return usable ||
           input_error(reading->input, "the report is cut short before the end of its first table");
}

const struct reader mpip_reader = {
    .format = "mpip",
    .tool = "mpiP",
    .file_role = FILE_IS_RUN,
    .richness = 70,
    .advice = {[LACK_TREE] = "MPIP='-k 4' srun ./app",
               [LACK_RANKS] = "MPIP='-k 4' srun ./app, without -c, -d or -t",
               [LACK_LINES] = "compile with -g -no-pie, then MPIP='-k 4' srun ./app"},
    .probe = probe_mpip,
    .preference = prefer_verbose,
    .read = read_mpip,
};
