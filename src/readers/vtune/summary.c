/* The summary: nested "Label: value" lines, from "Elapsed Time" on, and the section "Collection and
 * Platform Info", which old versions put first. Around them lies the program's own output. */
#include "readers/common/seen.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_HEADING = 16 };

struct summary_heading {
    size_t depth;
    const char *label;
};

static void end_advice(struct summary_parser *parser)
{
    if (parser->advice.length && parser->last_label)
        vec_push(
            &parser->summary->notes,
            (struct note){parser->last_label, strings_intern(parser->pool, parser->advice.data)});
    buffer_clear(&parser->advice);
}

void summary_advice(struct summary_parser *parser, const char *text)
{
    if (parser->in_metrics && *text)
        buffer_format(&parser->advice, "%s%s", parser->advice.length ? " " : "", text);
}

/* A label that comes again is told apart by its heading: "DP FLOPs: Packed". */
static const char *unique_label(struct summary_parser *parser, const char *label)
{
    size_t depth = parser->headings.count;
    if (is_new_text(&parser->labels, label) || depth == 0)
        return strings_intern(parser->pool, label);
    char *name = xformat("%s: %s", parser->headings.items[depth - 1].label, label);
    const char *unique = strings_intern(parser->pool, name);
    free(name);
    return unique;
}

static void add_metric(struct summary_parser *parser, const char *label, const char *text)
{
    struct counter counter = {.rank = NO_RANK, .thread = ALL_THREADS};
    const char *rest = csv_number(&parser->csv, text, &counter.value);
    if (!rest)
        return;
    rest = skip_blanks(rest);
    char *unit = xstrndup(rest, strcspn(rest, "("));
    counter.unit = *trim(unit)                 ? strings_intern(parser->pool, unit)
                   : ends_with(label, " Time") ? "s"
                                               : NULL;
    free(unit);
    counter.counter = parser->last_label = unique_label(parser, label);
    vec_push(&parser->summary->counters, counter);
}

static void add_fact(struct summary_parser *parser, const char *label, const char *value)
{
    static const char *const facts[][3] = {
        {"Application Command Line", "run", "command"},
        {"Collection start time", "run", "started"},
        {"Collection stop time", "run", "ended"},
        {"MPI Process Rank", "run", "rank"},
        {"Computer Name", "machine", "host"},
        {"Operating System", "machine", "system"},
        {"Frequency", "machine", "frequency"},
        {"Logical CPU Count", "machine", "logical cpus"},
        {"Collector Type", "profiler", "collector"},
        {"Name", "machine", "cpu"},
    };
    size_t depth = parser->headings.count;
    bool of_gpu = depth && same_text(parser->headings.items[depth - 1].label, "GPU");
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (same_text(label, facts[i][0]) && *value && (!of_gpu || same_text(label, "Name")))
            vec_push(&parser->summary->facts,
                     (struct fact){facts[i][1], of_gpu ? "gpu" : facts[i][2],
                                   strings_intern(parser->pool, value)});
}

/* A program may print an "Elapsed Time" of its own, before VTune does. */
static void start_metrics(struct summary_parser *parser)
{
    struct summary *summary = parser->summary;
    summary->repeated |= parser->has_metrics && parser->has_platform;
    parser->in_platform = false;
    parser->in_metrics = !summary->repeated;
    parser->has_metrics = true;
    if (parser->in_metrics) {
        summary->counters.count = summary->notes.count = 0;
        strings_free(&parser->labels);
        parser->labels = (struct strings){0};
    }
}

void summary_line(struct summary_parser *parser, size_t depth, const char *label, const char *value)
{
    end_advice(parser);
    while (parser->headings.count &&
           parser->headings.items[parser->headings.count - 1].depth >= depth)
        parser->headings.count--;
    if (same_text(label, "Collection and Platform Info")) {
        parser->summary->repeated |= parser->has_platform;
        parser->in_platform = !parser->summary->repeated;
        parser->has_platform = true;
        parser->in_metrics = false;
    } else if (value && same_text(label, "Elapsed Time") &&
               !(parser->in_metrics && parser->headings.count)) {
        start_metrics(parser);
    }
    if (!parser->in_metrics && !parser->in_platform)
        return;
    parser->last_label = strings_intern(parser->pool, label);
    if (value && parser->in_metrics)
        add_metric(parser, label, value);
    else if (value)
        add_fact(parser, label, value);
    if (parser->headings.count < DEEPEST_HEADING)
        vec_push(&parser->headings, (struct summary_heading){depth, parser->last_label});
}

void summary_end(struct summary_parser *parser)
{
    end_advice(parser);
    parser->in_metrics = parser->in_platform = false;
}

void summary_parser_free(struct summary_parser *parser)
{
    free(parser->headings.items);
    free(parser->advice.data);
    strings_free(&parser->labels);
}
