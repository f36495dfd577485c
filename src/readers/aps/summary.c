/* APS's summary text: header items, then figures that are means over ranks or nodes.
 *
 *       MPI Time:                   15.00 s            10.00% of Elapsed Time
 *     | Advice, which may come anywhere.
 *         Top 5 MPI functions (avg time):
 *             MPI_Waitall:           9.00 s             6.00% of Elapsed Time
 *
 * A label without a value heads the deeper lines after it. Labels like "Peak" mean nothing alone,
 * and others repeat, so the headings stand in the place of a counter's region. */
#include "aps.h"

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
    if (!strcasecmp(label, "MPI Time") && same_text(unit, "s"))
        summary->run->mpi = value;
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

void aps_read_summary(struct reading *reading, struct aps_run *run)
{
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
        } else if (*text != '|' && !input_line_unterminated(reading->input)) {
            end_advice(&summary);
            read_line(&summary, line);
        }
    }
    end_advice(&summary);
    if (!summary.is_complete)
        profile_warn(reading->profile,
                     "%s: the summary lacks its closing line; it may be cut short",
                     input_name(reading->input));
    free(summary.advice.data);
}
