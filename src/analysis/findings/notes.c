/* The profiler's own observations: its errors first, and its all-clears last. */
#include "analysis/findings/rules.h"

#include <string.h>

enum tone { TONE_ERROR, TONE_OBSERVATION, TONE_ALL_CLEAR, TONE_COUNT };

static bool says_any(const struct note *note, const char *const *words)
{
    for (; *words; words++)
        if ((note->title && strcasestr(note->title, *words)) ||
            (note->text && strcasestr(note->text, *words)))
            return true;
    return false;
}

static enum tone tone_of(const struct note *note)
{
    static const char *const errors[] = {"error", "warning", "failed", "cannot", NULL};
    static const char *const all_clears[] = {
        "is good",          "looks good",     "well-optimized",    "well optimized",
        "no time is spent", "no significant", "no issues",         "nothing to optimize",
        "negligible",       "no suggestion",  "within guidelines", NULL};
    if (says_any(note, errors))
        return TONE_ERROR;
    return says_any(note, all_clears) ? TONE_ALL_CLEAR : TONE_OBSERVATION;
}

static void add_note(struct rule_context *context, const struct note *note, enum tone tone)
{
    struct finding *finding = add_finding(context, FINDING_NOTE, NO_ID, UNKNOWN);
    const char *title = note->title ? note->title : "", *text = note->text ? note->text : "";
    finding->text = phrase(context, "%s says: %s%s%s", context->profile->tool, title,
                           *title && *text ? ". " : "", text);
    if (tone != TONE_ALL_CLEAR)
        finding->headline = one_line(
            context, phrase(context, "%.*s", (int)strcspn(finding->text, "\n"), finding->text), "",
            "");
}

void add_profiler_notes(struct rule_context *context)
{
    for (enum tone tone = 0; tone < TONE_COUNT; tone++)
        for (size_t i = 0; i < context->profile->notes.count; i++)
            if (tone_of(&context->profile->notes.items[i]) == tone)
                add_note(context, &context->profile->notes.items[i], tone);
}
