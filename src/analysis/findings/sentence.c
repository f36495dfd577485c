#include "analysis/findings/sentence.h"

#include "analysis/lines.h"
#include "prentice/compare.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A line is named if it has at least one part in this many of its function's figure. */
enum { LINE_PARTS = 3 };
/* The explorer puts a key and a blank before a headline, on a screen of 80 columns. */
enum { HEADLINE_WIDTH = 78, SHORTEST_NAME = 12 };

const char *keep_text(struct rule_context *context, struct buffer *text)
{
    const char *kept = arena_copy(&context->findings->arena, buffer_text(text), text->length);
    free(text->data);
    *text = (struct buffer){0};
    return kept;
}

static void add_name(const struct rule_context *context, uint32_t function, struct buffer *text)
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

const char *phrase(struct rule_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    va_end(arguments);
    const char *kept = arena_strdup(&context->findings->arena, text);
    free(text);
    return kept;
}

const char *name_of(struct rule_context *context, uint32_t function)
{
    struct buffer text = {0};
    add_name(context, function, &text);
    return keep_text(context, &text);
}

const char *name_of_part(struct rule_context *context, const struct part *part)
{
    if (part->charge.function != NO_ID)
        return name_of(context, part->charge.function);
    return is_in_mpi(part->charge.activity) ? "the MPI library" : "code that the report leaves out";
}

const char *amount_of(struct rule_context *context, double value)
{
    const struct metric *metric = context->metric;
    if (context->breakdown.only_percentages)
        return percent_of(context, value);
    struct number_text amount = format_amount(value, metric->unit);
    if (same_text(metric->unit, "s") || same_text(metric->unit, "bytes"))
        return phrase(context, "%s", amount.text);
    return phrase(context, "%s %s", amount.text, metric->name);
}

const char *percent_of(struct rule_context *context, double cost)
{
    double percent = 100 * fmin(cost / context->run, 1);
    return phrase(context, "%.*f%%", percent < 9.95, percent);
}

const char *cost_of(struct rule_context *context, double cost)
{
    const char *share =
        phrase(context, "%s of the %s", percent_of(context, cost), context->run_name);
    if (context->breakdown.only_percentages)
        return share;
    return phrase(context, "%s (%s)", amount_of(context, cost), share);
}

const char *times_of(struct rule_context *context, double ratio)
{
    return phrase(context, "%.*fx", ratio < 1.15 ? 2 : ratio < 9.95, ratio);
}

const char *count_of(struct rule_context *context, double count)
{
    return phrase(context, "%s", format_count(round(count)).text);
}

const char *thread_remark(const struct rule_context *context)
{
    if (context->breakdown.largest_team < 2)
        return "";
    return " These are the figures of a rank's busiest thread, not sums over threads.";
}

/* Cuts at a character's boundary, and marks the cut. */
static const char *cut_to(struct rule_context *context, const char *text, size_t width)
{
    static const char mark[] = "...";
    if (text_width(text) <= width)
        return text;
    const char *end = text;
    for (size_t used = strlen(mark); *end;) {
        const char *next = end;
        used += (size_t)code_point_width(text_next(&next));
        if (used > width)
            break;
        end = next;
    }
    return phrase(context, "%.*s%s", (int)(end - text), text, mark);
}

const char *one_line(struct rule_context *context, const char *before, const char *name,
                     const char *after)
{
    size_t taken = text_width(before) + text_width(after);
    size_t room = taken + SHORTEST_NAME < HEADLINE_WIDTH ? HEADLINE_WIDTH - taken : SHORTEST_NAME;
    return cut_to(context, phrase(context, "%s%s%s", before, cut_to(context, name, room), after),
                  HEADLINE_WIDTH);
}

void set_loss_headline(struct rule_context *context, struct finding *finding, const char *before,
                       const char *name, const char *after)
{
    const char *percent = percent_of(context, finding->cost);
    const char *loss = phrase(context, "%s lost: %s", percent, before);
    if (!context->is_whole_program) {
        loss = phrase(context, "%s of the %s: %s", percent, context->run_name, before);
        /* The text names the base too, so it gives way first. */
        if (text_width(loss) + text_width(name) + text_width(after) > HEADLINE_WIDTH)
            loss = phrase(context, "%s: %s", percent, before);
    }
    finding->headline = one_line(context, loss, name, after);
}

const char *place_of(struct rule_context *context, struct finding *finding, enum line_figure figure)
{
    if (finding->function == NO_ID || !analysis_info_of(context->analysis)->evidence.lines)
        return "";
    struct line_costs *lines = lines_of_function(context->analysis, finding->function);
    context->has_failed |= !lines;
    struct source_line best = {0};
    double most = 0, all = 0;
    for (size_t i = 0; lines && i < lines->entries.count; i++) {
        const struct line_entry *entry = &lines->entries.items[i];
        const double figures[] = {[LINE_SELF] = entry->cost.self_mean,
                                  [LINE_TOTAL] = entry->cost.total_mean,
                                  [LINE_IMBALANCE] = entry->cost.imb};
        double value = figures[figure];
        if (!(value > 0))
            continue;
        all += value;
        best = value > most ? entry->place : best;
        most = fmax(most, value);
    }
    line_costs_free(lines);
    if (!best.file || most < all / LINE_PARTS)
        return "";
    finding->file = best.file;
    finding->line = best.line;
    return phrase(context, " (%s:%d)", base_name(finding->file), finding->line);
}
