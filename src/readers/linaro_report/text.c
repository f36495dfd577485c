/* The text form: header items, the Summary line, then sections. After an empty line come a title,
 * a line of description, figures and advice.
 *
 *     Time in reads:          86.9%    (22.1s) |========|
 *
 * Advice has colons too, so a line is a figure only if its value looks like one. The report may end
 * with any section from Memory on, and other output may follow it directly. */
#include "forms.h"
#include "readers/common/web_page.h"

#include "prentice/fields.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

struct page {
    struct profile *profile;
    const char *section; /* null before the Summary line */
    size_t lines;        /* in the section, after its title */
    const char *awaited; /* the label of the section's last figure, until that has come */
    bool after_blank, has_memory, has_load;
    bool in_other_output; /* until a further section proves otherwise */
};

static bool emit_figure(struct page *page, const char *label, char *text)
{
    double value = UNKNOWN, seconds = UNKNOWN;
    text[strcspn(text, "|")] = '\0';
    char *bracket = strchr(text, '(');
    if (bracket) {
        const char *rest = scan_number(bracket + 1, &seconds);
        if (!rest || !starts_with(rest, "s)"))
            seconds = UNKNOWN;
        *bracket = '\0';
    }
    text = trim(text);
    const char *unit =
        same_text(text, "not supported") ? "" : scan_grouped(text + (*text == '<'), &value);
    if (!unit || strchr(skip_blanks(unit), ' '))
        return false;
    unit = skip_blanks(unit);
    if (same_text(label, "System load") && page->has_load)
        return true;
    page->has_load = page->has_load || same_text(label, "System load");
    if (same_text(label, page->awaited))
        page->awaited = NULL;
    page->has_memory = page->has_memory || same_text(label, "Peak node memory usage");
    profile_counter(page->profile, NULL, NO_RANK, label, *text == '<' ? 0 : value,
                    *unit ? unit : NULL);
    if (known(seconds)) {
        char *name = xformat(starts_with(label, "Time ") ? "%s (seconds)" : "%s time", label);
        profile_counter(page->profile, NULL, NO_RANK, name, seconds, "s");
        free(name);
    }
    return true;
}

/* `text` is "EXE is KIND-bound in this configuration". */
static void read_summary(struct page *page, char *text)
{
    char *is = strstr(text, " is "), *end = strstr(text, " in this configuration");
    if (is && end && end >= is + strlen(" is ")) {
        *is = *end = '\0';
        linaro_emit_header(page->profile, "Executable", text);
        linaro_emit_header(page->profile, "Bound", is + strlen(" is "));
    }
    page->section = "Summary";
    page->lines = 1;
}

static void start_section(struct page *page, const char *title)
{
    page->section = profile_string(page->profile, title);
    page->lines = 0;
    page->in_other_output = false;
    page->awaited = same_text(title, "Energy")            ? "Peak node power"
                    : same_text(title, "Thread Affinity") ? "Migration opportunity"
                                                          : NULL;
}

/* Whether the value stands far from its label, as the report's aligned figures do. */
static bool is_aligned(const char *line)
{
    const char *colon = strchr(line, ':');
    return colon && (starts_with(colon, ":  ") || starts_with(colon, ":\t"));
}

/* In the last sections, advice must be told from other output that follows the report. It is a
 * finding such as "[ERROR] ...", or mentions what those sections are about. */
static bool looks_like_advice(const char *line)
{
    static const char *const findings[] = {"[ERROR] ", "[WARNING] ", "[INFO] "};
    static const char *const subjects[] = {"memory", "energy",      "power", "affinity",
                                           "GPU",    "accelerator", "Lustre"};
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        if (starts_with(line, findings[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        if (strcasestr(line, subjects[i]) && (ends_with(line, ".") || ends_with(line, "!")))
            return true;
    return strstr(line, " metrics:") != NULL;
}

/* False once the report has ended and other output follows. */
static bool read_line(struct page *page, const char *line, char *copy)
{
    char *label = NULL, *value = NULL;
    bool is_pair = split_key_value(copy, &label, &value);
    bool may_be_over = page->has_memory && !page->awaited;
    if (!page->section) {
        if (is_pair && same_text(label, "Summary") && ends_with(value, " in this configuration"))
            read_summary(page, value);
        else if (is_pair)
            linaro_emit_header(page->profile, label, value);
        return true;
    }
    if (page->after_blank) {
        if (!is_pair || *value)
            return !page->has_memory;
        start_section(page, label);
        return true;
    }
    if (page->in_other_output)
        return true;
    if (is_pair && (!may_be_over || is_aligned(line)) && emit_figure(page, label, value))
        return true;
    if (page->lines++ == 0) /* the description */
        return true;
    page->in_other_output = may_be_over && !looks_like_advice(line);
    if (!page->in_other_output && !ends_with(line, ":"))
        profile_note(page->profile, page->section, line);
    return true;
}

/* Whether a last line without a line ending may have lost digits or its unit. */
static bool may_be_cut(const char *line)
{
    return is_aligned(line) && !strchr(line, '|') && !ends_with(line, " W") &&
           !ends_with(line, " supported");
}

bool linaro_read_text(struct reading *reading)
{
    struct page page = {.profile = reading->profile};
    bool more = true;
    for (char *line; more && (line = input_line(reading->input));) {
        line = trim(line);
        bool lacks_unit = strstr(line, " memory usage:") && is_digit(line[strlen(line) - 1]);
        bool cut = may_be_cut(line) && (lacks_unit || reading_cut_line(reading));
        if (*line && !cut) {
            char *plain = without_markup(line), *copy = xstrdup(plain);
            more = read_line(&page, plain, copy);
            free(plain);
            free(copy);
        }
        page.after_blank = !*line;
    }
    if (!page.has_memory)
        profile_warn(page.profile, "%s: the report lacks its Memory section; it may be cut short",
                     input_name(reading->input));
    else if (page.awaited)
        profile_warn(page.profile, "%s: the section %s is cut short", input_name(reading->input),
                     page.section);
    return true;
}
