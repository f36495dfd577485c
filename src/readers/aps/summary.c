/* APS's summary text: header items, then figures that are means over ranks or nodes.
 *
 *       MPI Time:                   15.00 s            10.00% of Elapsed Time
 *     | Advice, which may come anywhere.
 *         Top 5 MPI functions (avg time):
 *             MPI_Waitall:           9.00 s             6.00% of Elapsed Time
 *
 * A label without a value heads the deeper lines after it. Labels like "Peak" mean nothing alone,
 * and others repeat, so the headings stand in the place of a counter's region.
 *
 * Under --format csv nothing is indented, and each value has its own line, with the unit last:
 *
 *     MPI Time, % of Elapsed Time;10.00
 *     MPI Hotspot 1 - MPI_Waitall, s;9.00
 */
#include "aps.h"
#include "readers/common/numbers.h"

#include "prentice/fields.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_HEADINGS = 8 };

struct heading {
    const char *label;
    size_t indent;
};

struct summary {
    struct profile *profile;
    struct aps_run *run;
    struct heading headings[MOST_HEADINGS];
    size_t depth;
    struct buffer advice;
    const char *subject; /* of advice: the latest label */
    bool is_complete;
};

static void end_advice(struct summary *summary)
{
    const char *text = buffer_text(&summary->advice);
    if (*text)
        profile_note(summary->profile, summary->subject, text);
    buffer_clear(&summary->advice);
}

static void emit_counter(const struct summary *summary, const char *label, double value,
                         const char *unit)
{
    struct buffer headings = {0};
    for (size_t i = 0; i < summary->depth; i++)
        buffer_format(&headings, i ? ", %s" : "%s", summary->headings[i].label);
    profile_counter(summary->profile, headings.data, NO_RANK, label, value, unit);
    free(headings.data);
}

static void emit_figure(struct summary *summary, const char *label, const char *text)
{
    double value = UNKNOWN, percent = UNKNOWN;
    const char *rest = starts_with(text, "N/A") ? "" : scan_grouped(text, &value);
    if (!rest)
        return;
    rest = skip_blanks(rest);
    size_t length = starts_with(rest, "out of") || *rest == '(' ? 0 : strcspn(rest, " \t");
    char *unit = length ? xstrndup(rest, length) : NULL;
    const char *sign = scan_number(skip_blanks(rest + length), &percent);
    if (!sign || *sign != '%')
        percent = UNKNOWN;
    const char *heading = summary->depth ? summary->headings[summary->depth - 1].label : "";
    if (starts_with(heading, "Top 5 MPI")) {
        uint32_t function = aps_function(summary->profile, label);
        vec_push(&summary->run->hotspots,
                 (struct aps_hotspot){function, same_text(unit, "s") ? value : UNKNOWN, percent});
    } else {
        char *share = xformat("%s (%% of Elapsed Time)", label);
        emit_counter(summary, label, value, unit);
        if (known(percent))
            emit_counter(summary, share, percent, "%");
        free(share);
    }
    if (!strcasecmp(label, "Elapsed Time"))
        summary->run->elapsed = value;
    if (!strcasecmp(label, "MPI Time") && same_text(unit, "s")) {
        summary->run->mpi = value;
        summary->run->mpi_percent = percent;
    }
    free(unit);
}

static void read_line(struct summary *summary, char *line)
{
    size_t indent = (size_t)(skip_blanks(line) - line);
    char *label = trim(line), *value = label + strlen(label);
    split_key_value(label, &label, &value);
    if (!*label || aps_emit_header(summary->profile, label, value))
        return;
    while (summary->depth && summary->headings[summary->depth - 1].indent >= indent)
        summary->depth--;
    summary->subject = profile_string(summary->profile, label);
    if (*value)
        emit_figure(summary, label, value);
    else if (summary->depth < MOST_HEADINGS)
        summary->headings[summary->depth++] = (struct heading){summary->subject, indent};
}

/* Only the memory footprint has headings that matter, on three levels. */
static void read_csv_heading(struct summary *summary, const char *label)
{
    size_t level = 0;
    if (same_text(label, "Resident") || same_text(label, "Virtual"))
        level = 1;
    else if (starts_with(label, "Per "))
        level = 2;
    if (level < summary->depth)
        summary->depth = level;
    if (!starts_with(label, "Top 5"))
        summary->headings[summary->depth++].label = profile_string(summary->profile, label);
}

/* A function's seconds come first, and its percentage on the next line. */
static void read_csv_hotspot(const struct summary *summary, const char *name, double value,
                             const char *unit)
{
    struct aps_run *run = summary->run;
    uint32_t function = aps_function(summary->profile, name);
    size_t count = run->hotspots.count;
    if (same_text(unit, "s"))
        vec_push(&run->hotspots, (struct aps_hotspot){function, value, UNKNOWN});
    else if (count && run->hotspots.items[count - 1].function == function)
        run->hotspots.items[count - 1].percent = value;
}

static void read_csv_figure(const struct summary *summary, const char *label, double value,
                            const char *unit)
{
    const char *function = starts_with(label, "MPI Hotspot ") ? strstr(label, " - ") : NULL;
    bool is_mpi_time = same_text(label, "MPI Time");
    if (function) {
        read_csv_hotspot(summary, function + strlen(" - "), value, unit);
    } else if (same_text(unit, "% of Elapsed Time")) {
        char *share = xformat("%s (%s)", label, unit);
        emit_counter(summary, share, value, "%");
        free(share);
        if (is_mpi_time)
            summary->run->mpi_percent = value;
    } else {
        emit_counter(summary, label, value, unit && *unit == '%' ? "%" : unit);
        if (is_mpi_time)
            summary->run->mpi = value;
        if (same_text(label, "Elapsed Time"))
            summary->run->elapsed = value;
    }
}

static void read_csv_line(struct summary *summary, const char *line)
{
    struct fields cells = {0};
    split_at(&cells, line, ';', 0);
    const char *label = fields_at(&cells, 0), *text = fields_at(&cells, 1);
    double value = ungrouped_number(text);
    if (*label && !aps_emit_header(summary->profile, label, text)) {
        char *comma = strrchr(cells.items[0], ',');
        if (comma)
            *comma = '\0';
        if (!*text)
            read_csv_heading(summary, label);
        else if (known(value) || starts_with(text, "N/A"))
            read_csv_figure(summary, label, value, comma ? skip_blanks(comma + 1) : NULL);
    }
    fields_free(&cells);
}

void aps_read_summary(struct reading *reading, struct aps_run *run, const char *title_line)
{
    bool is_csv = *skip_blanks(title_line) != '|';
    struct summary summary = {.profile = reading->profile, .run = run, .subject = "Summary"};
    for (char *line; !summary.is_complete && (line = input_line(reading->input));) {
        const char *text = skip_blanks(line);
        if (aps_part_of(line) != APS_NO_PART) {
            input_unread(reading->input);
            summary.is_complete = true;
        } else if (starts_with(text, "| ")) {
            buffer_format(&summary.advice, summary.advice.length ? " %s" : "%s", text + 2);
        } else if (starts_with(text, "Graphical representation")) {
            summary.is_complete = true;
        } else if (*text != '|' && !reading_cut_line(reading)) {
            end_advice(&summary);
            if (is_csv)
                read_csv_line(&summary, line);
            else
                read_line(&summary, line);
        }
    }
    end_advice(&summary);
    /* The CSV has no closing line; its last heading is the third level of the memory footprint. */
    if (!summary.is_complete && !(is_csv && summary.depth == 3))
        profile_warn(reading->profile, "%s: the summary lacks its end; it may be cut short",
                     input_name(reading->input));
    free(summary.advice.data);
}
