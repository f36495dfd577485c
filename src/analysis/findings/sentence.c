#include "analysis/findings/sentence.h"

#include "prentice/compare.h"

#include <stdlib.h>
#include <string.h>

/* A line is named if it has at least one part in this many of its function's figure. */
enum { LINE_PARTS = 3 };

const char *keep_text(struct rule_context *context, struct buffer *text)
{
    const char *kept = arena_copy(&context->findings->arena, buffer_text(text), text->length);
    free(text->data);
    *text = (struct buffer){0};
    return kept;
}

void add_name(const struct rule_context *context, uint32_t function, struct buffer *text)
{
    enum { LONGEST_NAME = 40 };
    struct shown_name name = context->profile->functions.items[function].shown;
    if (strlen(name.full) <= LONGEST_NAME)
        buffer_add(text, name.full);
    else if (name.distinct)
        buffer_add(text, name.distinct);
    else
        plain_name(name.full, text);
}

void add_amount(const struct rule_context *context, double value, struct buffer *text)
{
    const struct metric *metric = context->metric;
    buffer_add(text, format_amount(value, metric->unit).text);
    if (!same_text(metric->unit, "s") && !same_text(metric->unit, "bytes"))
        buffer_format(text, " %s", metric->name);
}

static void add_share(const struct rule_context *context, double cost, struct buffer *text)
{
    double percent = 100 * cost / context->run;
    buffer_format(text, "%.*f%% of the %s%s", percent < 9.95, percent, context->run_name,
                  context->metric->groups_overlap ? " time" : "");
}

void add_cost(const struct rule_context *context, double cost, struct buffer *text)
{
    add_amount(context, cost, text);
    buffer_add(text, ", ");
    add_share(context, cost, text);
}

void finish_with_saving(struct rule_context *context, struct finding *finding, const char *ending,
                        struct buffer *text)
{
    struct buffer brief = {0};
    buffer_format(&brief, "%s: up to ", buffer_text(text));
    add_share(context, finding->cost, &brief);
    buffer_add(&brief, ending);
    finding->headline = keep_text(context, &brief);

    buffer_add(text, ": balancing could save up to ");
    add_cost(context, finding->cost, text);
    buffer_add(text, ending);
    finding->text = keep_text(context, text);
}

bool add_line(struct rule_context *context, struct finding *finding, bool by_imbalance,
              struct buffer *text)
{
    if (finding->function == NO_ID || !analysis_info_of(context->analysis)->evidence.lines)
        return true;
    const struct line_costs *lines = analysis_lines(context->analysis);
    const struct line_entry *best = NULL;
    double most = 0, all = 0;
    for (size_t i = 0; lines && i < lines->entries.count; i++) {
        const struct line_entry *entry = &lines->entries.items[i];
        double value = by_imbalance ? entry->cost.imb : entry->cost.self_mean;
        if (entry->place.function != finding->function || !(value > 0))
            continue;
        all += value;
        best = value > most ? entry : best;
        most = fmax(most, value);
    }
    if (best && best->place.file && most >= all / LINE_PARTS) {
        finding->file = best->place.file;
        finding->line = best->place.line;
        buffer_format(text, " (%s:%d)", base_name(finding->file), finding->line);
    }
    return lines != NULL;
}
