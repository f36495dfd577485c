/* Intel Advisor: the survey report of one rank, as CSV or text.
 *
 * A row is a loop or function. One whose name starts with "[child]-" (text: "-") is a compiled
 * version of the loop above, whose time includes it; often only the versions have roofline figures.
 * In text, the rule does not show the columns: headers are centred and cells right-aligned. */
#include "advice.h"
#include "roofline.h"

#include "prentice/bounds.h"
#include "prentice/fields.h"
#include "prentice/reader.h"
#include "prentice/text.h"
#include "readers/common/line_parts.h"

#include <stdlib.h>
#include <string.h>

static const char name_header[] = "Function Call Sites and Loops";
static const char banner[] = "Intel(R) Advisor Command Line Tool";

struct survey {
    struct reading *reading;
    bool is_csv;
    struct csv csv;
    struct fields header, row, words;
    VEC(size_t) header_ends; /* in text, where each header ends */
    struct buffer scratch;
    size_t name_column, named_columns;
    /* The last loop or function, whose compiled versions may follow; NO_ID if it never ran. */
    uint32_t loop;
    bool *loop_has; /* for each column, whether that row gave a counter */
    bool loop_has_point;
    size_t rows;
    double self_sum, largest_total;
};

static enum match probe(const struct probe *probe)
{
    const char *text = probe->text;
    if (strstr(text, name_header) && strstr(text, "Self Time"))
        return MATCH_SURE;
    /* Advisor's other reports and its collector's messages have the banner too. They cannot be
     * read, but a weak match lets us say which report to export. */
    return strstr(text, banner) && strstr(text, " version=") ? MATCH_WEAK : MATCH_NONE;
}

/* Finds the header, and the rank that comes before it. */
static const char *skip_preamble(struct input *input, int32_t *rank)
{
    *rank = NO_RANK;
    for (const char *line; (line = input_line(input));) {
        const char *label = strstr(line, "MPI rank:");
        uint64_t number;
        if (label && scan_unsigned(skip_blanks(label + strlen("MPI rank:")), &number) &&
            number < MAX_RANKS)
            *rank = (int32_t)number;
        if (strstr(line, name_header))
            return line;
    }
    return NULL;
}

static int32_t reported_rank(struct input *input)
{
    int32_t rank;
    skip_preamble(input, &rank);
    return rank;
}

/* The offset just past a word of the line that follows `offset`. */
static size_t end_of_word(const char *line, size_t offset, const char *word)
{
    return (size_t)(skip_blanks(line + offset) - line) + strlen(word);
}

static void set_header(struct survey *survey, const char *line)
{
    survey->is_csv = !starts_with(strstr(line, name_header) + strlen(name_header), "  ");
    survey->csv = survey->is_csv ? csv_from_header(line) : (struct csv){.delimiter = ','};
    if (survey->is_csv) {
        split_csv(&survey->header, line, &survey->csv);
        csv_look_ahead(&survey->csv, survey->reading->input);
    } else {
        split_gaps(&survey->header, line);
    }
    for (size_t i = 0, end = 0; !survey->is_csv && i < survey->header.count; i++) {
        end = end_of_word(line, end, survey->header.items[i]);
        vec_push(&survey->header_ends, end);
    }
    for (size_t i = 0; i < survey->header.count; i++)
        if (*survey->header.items[i])
            survey->named_columns = i + 1;
    survey->name_column = fields_find(&survey->header, name_header);
    survey->loop_has = xcalloc(survey->header.count, sizeof(bool));
}

/* After the ID and the name, a cell belongs to the last header that ends no later than it does. */
static void split_text_row(struct survey *survey, const char *line)
{
    size_t count = split_gaps(&survey->words, line), columns = survey->header_ends.count;
    int32_t id;
    size_t name_word = survey->name_column > 0 && parse_index(fields_at(&survey->words, 0), &id);
    size_t column = 0, end = 0;
    buffer_clear(&survey->scratch);
    for (size_t i = 0; i < count; i++) {
        end = end_of_word(line, end, survey->words.items[i]);
        size_t wanted = i < name_word ? 0 : i == name_word ? survey->name_column : column + 1;
        while (i > name_word && wanted + 1 < columns &&
               survey->header_ends.items[wanted + 1] <= end)
            wanted++;
        for (; column < wanted; column++)
            buffer_add_char(&survey->scratch, '\n');
        buffer_add(&survey->scratch, survey->words.items[i]);
    }
    split_at(&survey->row, buffer_text(&survey->scratch), '\n', 0);
}

static bool next_row(struct survey *survey)
{
    struct input *input = survey->reading->input;
    if (survey->is_csv)
        return csv_row(&survey->row, input, &survey->csv);
    const char *line = input_line(input);
    if (line)
        split_text_row(survey, line);
    return line != NULL;
}

static const char *cell(const struct survey *survey, const char *header)
{
    return field_under(&survey->header, &survey->row, header);
}

/* "< 0.001s" is 0; "n/a" is a loop that was never run. */
static double seconds_in(struct survey *survey, const char *header)
{
    const char *text = cell(survey, header);
    double seconds = 0;
    const char *unit = *text == '<' ? "s" : csv_number(&survey->csv, text, &seconds);
    return same_text(unit, "s") || same_text(unit, "") ? seconds : UNKNOWN;
}

/* The table has no end mark, and the program's own output may follow it. So a line is a row only if
 * it has a time in the right column. */
static bool is_row(struct survey *survey)
{
    const char *name = fields_at(&survey->row, survey->name_column);
    const char *self = cell(survey, "Self Time"), *total = cell(survey, "Total Time");
    double number;
    if (parse_number(name, &number))
        return false;
    if (strstr(name, "[loop") || same_text(self, "n/a") ||
        (survey->is_csv && survey->row.count >= survey->named_columns))
        return true;
    bool has_time =
        known(seconds_in(survey, "Self Time")) || known(seconds_in(survey, "Total Time"));
    return has_time && (survey->is_csv || ends_with(self, "s") || ends_with(total, "s"));
}

/* Whether the row is cut short. In text, or with tabs as separators, empty last cells vanish with
 * the trailing blanks, so there a row is short only if both of its times are missing. */
static bool lacks_cells(const struct survey *survey)
{
    if (survey->is_csv && survey->csv.delimiter != '\t')
        return survey->row.count < survey->named_columns;
    return !*cell(survey, "Self Time") && !*cell(survey, "Total Time");
}

static const char *unit_of(const char *header, const char *suffix)
{
    if (*suffix)
        return suffix;
    if (same_text(header, "AI") || ends_with(header, " AI"))
        return "FLOP/byte";
    return ends_with(header, "Efficiency") || ends_with(header, "Utilization") ? "%" : NULL;
}

static void emit_counters(struct survey *survey, bool is_version)
{
    struct profile *profile = survey->reading->profile;
    const char *type = cell(survey, "Type");
    for (size_t column = 0; column < survey->header.count; column++) {
        const char *header = survey->header.items[column];
        double value;
        const char *suffix = csv_number(&survey->csv, fields_at(&survey->row, column), &value);
        bool given = suffix && (!*suffix || (!suffix[1] && strchr("sx%", *suffix))) && *header &&
                     column > survey->name_column && !same_text(header, "Self Time") &&
                     !same_text(header, "Total Time");
        if (!is_version)
            survey->loop_has[column] = given;
        if (!given || (is_version && survey->loop_has[column]))
            continue;
        buffer_clear(&survey->scratch);
        buffer_add(&survey->scratch, header);
        if (is_version)
            buffer_format(&survey->scratch, ", %s", type);
        profile_counter(profile, profile->functions.items[survey->loop].name,
                        survey->reading->count > 1 ? survey->reading->rank : NO_RANK,
                        buffer_text(&survey->scratch), value, unit_of(header, suffix));
    }
}

static void emit_remarks(struct survey *survey, const char *name)
{
    static const char *const columns[] = {"Loop", "Type", "Vector ISA", "Why No Vectorization",
                                          "Issues"};
    const char *why = cell(survey, "Why No Vectorization?"),
               *issues = cell(survey, "Vector Issues");
    const char *const cells[] = {name, cell(survey, "Type"), cell(survey, "Vector ISA"),
                                 *why ? why : cell(survey, "Why No Vectorization"),
                                 *issues ? issues : cell(survey, "Performance Issues")};
    struct profile *profile = survey->reading->profile;
    if (!profile->tables.count)
        profile_table(profile, "Vectorization", columns, COUNT_OF(columns));
    profile_table_row(profile, 0, cells, COUNT_OF(cells));
}

static uint32_t function_of_row(struct survey *survey, const char *name)
{
    struct function function = {
        .name = name, .module = cell(survey, "Module"), .group = cell(survey, "Type")};
    char *file = xstrdup(cell(survey, "Source Location")), *colon = strrchr(file, ':');
    if (colon && parse_index(colon + 1, &function.line))
        *colon = '\0';
    function.file = same_text(file, "?") ? NULL : file;
    uint32_t id = profile_function(survey->reading->profile, &function);
    free(file);
    return id;
}

/* Newer versions put "Self " before the header. */
static double figure_in(struct survey *survey, const char *header, const char *newer_header)
{
    const char *text =
        *cell(survey, newer_header) ? cell(survey, newer_header) : cell(survey, header);
    double value;
    return same_text(csv_number(&survey->csv, text, &value), "") ? value : UNKNOWN;
}

/* Where a loop has no figures of its own, each of its compiled versions is a point. */
static void emit_point(struct survey *survey, bool is_version)
{
    struct profile *profile = survey->reading->profile;
    if (is_version && survey->loop_has_point)
        return;
    const struct function *loop = &profile->functions.items[survey->loop];
    struct roofline_point point = unknown_roofline_point();
    point.intensity = figure_in(survey, "AI", "Self AI");
    point.gflops = figure_in(survey, "GFLOPS", "Self GFLOPS");
    point.seconds = seconds_in(survey, "Self Time");
    point.function = survey->loop;
    point.file = loop->file;
    point.line = loop->line;
    point.rank = survey->reading->rank;
    buffer_clear(&survey->scratch);
    buffer_add(&survey->scratch, loop->name);
    if (is_version)
        buffer_format(&survey->scratch, ", %s", cell(survey, "Type"));
    else
        survey->loop_has_point = point.intensity > 0 && point.gflops > 0;
    point.name = buffer_text(&survey->scratch);
    advisor_add_point(profile, point);
}

static void emit_row(struct survey *survey, uint32_t time, uint32_t location)
{
    struct profile *profile = survey->reading->profile;
    const char *name = fields_at(&survey->row, survey->name_column);
    double self = seconds_in(survey, "Self Time"), total = seconds_in(survey, "Total Time");
    bool was_run = *name && (known(self) || known(total));
    if (*name == '-' || starts_with(name, "[child]-")) {
        if (was_run && survey->loop != NO_ID) {
            emit_counters(survey, true);
            emit_point(survey, true);
        }
        return;
    }
    survey->loop = was_run ? function_of_row(survey, name) : NO_ID;
    if (!known(self) && *cell(survey, "Self Time") && !same_text(cell(survey, "Self Time"), "n/a"))
        profile_warn(profile, "%s: some rows have a self time that cannot be read",
                     input_name(survey->reading->input));
    if (!was_run)
        return;
    profile_add_flat(profile, time, VALUES_FUNCTION_SELF, survey->loop, location, self);
    profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, survey->loop, location, total);
    survey->self_sum = add_known(survey->self_sum, self);
    survey->largest_total = fmax(survey->largest_total, total);
    survey->rows++;
    emit_counters(survey, false);
    emit_point(survey, false);
    if (survey->reading->index == 0)
        emit_remarks(survey, name);
}

static bool read_rows(struct survey *survey)
{
    struct reading *reading = survey->reading;
    struct profile *profile = reading->profile;
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t location = profile_location(profile, reading->rank, 0);
    while (next_row(survey)) {
        if (same_text(fields_at(&survey->row, survey->name_column), name_header)) {
            profile_warn(profile, "%s holds several surveys; only the first is shown",
                         input_name(reading->input));
            break;
        }
        bool is_torn =
            survey->row.count < survey->header.count &&
            (survey->row.count > 1 || strchr("0123456789\"", *fields_at(&survey->row, 0))) &&
            reading_cut_line(reading);
        bool belongs = !is_torn && is_row(survey), is_short = belongs && lacks_cells(survey);
        if (is_short)
            profile_warn(profile, "%s is cut short", input_name(reading->input));
        survey->row.count -= is_short; /* its last cell may be cut too */
        if (belongs)
            emit_row(survey, time, location);
    }
    /* Percentages are of the sum of selves, or of the largest total if that is more. Without
     * --show-functions, a loop's total includes functions that have no row. */
    profile_report(profile, time, (struct subject){SUBJECT_PERCENT_BASE, 0}, reading->rank)->total =
        fmax(survey->self_sum, survey->largest_total);
    return survey->rows > 0;
}

static bool read_survey(struct reading *reading)
{
    struct survey survey = {.reading = reading, .loop = NO_ID};
    int32_t rank;
    const char *header = skip_preamble(reading->input, &rank);
    if (rank != NO_RANK)
        reading_set_rank(reading, rank);
    if (header)
        set_header(&survey, header);
    bool ok = header && survey.name_column != SIZE_MAX && read_rows(&survey);
    fields_free(&survey.header);
    fields_free(&survey.row);
    fields_free(&survey.words);
    free(survey.header_ends.items);
    free(survey.scratch.data);
    free(survey.loop_has);
    return ok || input_error(reading->input,
                             "no survey table with times. Make one with: " ADVISOR_REPORT_BEFORE
                             "P" ADVISOR_REPORT_AFTER);
}

const struct reader advisor_report_reader = {
    .format = "advisor",
    .tool = "Advisor",
    .file_role = FILE_IS_PROCESS,
    .richness = 50,
    .advice = {[LACK_TREE] = "advisor --collect=survey --project-dir=P -- ./app (open P itself)",
               [LACK_LINES] = "advisor --collect=survey --project-dir=P -- ./app (open P itself)",
               [LACK_RANKS] = "srun advisor --collect=survey --project-dir=P -- ./app",
               [LACK_COUNTERS] = "advisor --collect=tripcounts --flop --project-dir=P -- ./app",
               [LACK_ROOFLINE] = (ADVISOR_ROOFLINE_COMMANDS)},
    .probe = probe,
    .reported_rank = reported_rank,
    .read = read_survey,
};
