/* The log of Linaro DDT's offline mode. Each stop has a block "Stacks": a merged tree of the ranks
 * that stopped, nested by indentation. The last block is shown.
 *
 * The HTML page repeats the whole log as XML in a comment, which is the part that is read. */
#include "backtrace.h"
#include "prentice/structured.h"
#include "readers/common/line_parts.h"

#include <stdlib.h>
#include <string.h>

struct open_branch {
    size_t indent;
    uint32_t branch;
};

struct log {
    struct profile *profile;
    struct input *input;
    struct stack_tree tree;
    VEC(struct open_branch) path;
    size_t stops;
    bool starts_stop;

    bool in_stacks;
    size_t row, column, function_column;
    struct buffer ranks; /* of the current row or event */
};

/* "* NAME (FILE:LINE)", where the star marks a signal, and the place is optional. */
static struct stack_frame parse_frame(struct profile *profile, char *text)
{
    char *name = starts_with(text, "* ") ? text + 2 : text;
    char *open = last_occurrence(name, " (");
    const char *colon = open ? strrchr(open, ':') : NULL;
    uint64_t line;
    const char *after = colon ? scan_unsigned(colon + 1, &line) : NULL;
    if (!after || strcmp(after, ")") != 0)
        return stacks_frame(profile, name, NULL, NULL);
    name[after - name] = '\0';
    *open = '\0';
    return stacks_frame(profile, name, open + 2, NULL);
}

static bool add_row(struct log *log, const char *ranks, size_t indent, char *text)
{
    if (log->starts_stop) {
        stack_tree_free(&log->tree);
        log->path.count = 0;
        log->stops++;
        log->starts_stop = false;
    }
    while (log->path.count && log->path.items[log->path.count - 1].indent >= indent)
        log->path.count--;
    struct branch branch = {.parent = log->path.count ? log->path.items[log->path.count - 1].branch
                                                      : NO_ID,
                            .frame = parse_frame(log->profile, text)};
    if (!stacks_parse_ranks(&branch.ranks, ranks))
        return input_error(log->input, "expected ranks within the limit, found '%.60s'", ranks);
    vec_push(&log->path, (struct open_branch){indent, (uint32_t)log->tree.branches.count});
    vec_push(&log->tree.branches, branch);
    return true;
}

static void note_startup(const struct log *log, const char *list)
{
    struct rank_set ranks = {0};
    if (stacks_parse_ranks(&ranks, list))
        log->profile->rank_count = ranks.ranges.items[ranks.ranges.count - 1].last + 1;
    rank_set_free(&ranks);
}

static bool finish_log(struct log *log, struct input *input, bool ok)
{
    if (ok && !log->stops)
        ok = input_error(input, "the log holds no stacks, as the job never stopped; for a hang, "
                                "add --snapshot-interval=MINUTES to ddt --offline");
    if (ok)
        stack_tree_emit(&log->tree, log->profile);
    if (ok && log->stops > 1)
        profile_warn(log->profile, "%s has the stacks of %zu stops: the last is shown",
                     input_name(input), log->stops);
    stack_tree_free(&log->tree);
    free(log->path.items);
    free(log->ranks.data);
    return ok;
}

static void keep_ranks(struct log *log, const char *ranks)
{
    buffer_clear(&log->ranks);
    buffer_add(&log->ranks, ranks ? ranks : "");
}

static bool start_element(void *context, const struct xml_element *element)
{
    struct log *log = context;
    if (!strcmp(element->name, "message-event")) {
        keep_ranks(log, xml_attribute(element, "ranks"));
    } else if (!strcmp(element->name, "Stacks")) {
        log->in_stacks = log->starts_stop = true;
        log->row = log->column = 0;
        log->function_column = SIZE_MAX;
    }
    return true;
}

static bool read_cell(struct log *log, const char *text)
{
    size_t column = log->column++;
    if (log->row == 0 && !strcmp(text, "Function"))
        log->function_column = column;
    if (column == 0)
        keep_ranks(log, text);
    if (log->row == 0 || column != log->function_column)
        return true;
    char *copy = xstrdup(text);
    bool ok = add_row(log, buffer_text(&log->ranks), strspn(text, " "), trim(copy));
    free(copy);
    return ok;
}

static bool end_element(void *context, const char *name, const char *text)
{
    struct log *log = context;
    if (!strcmp(name, "text") && !strcmp(text, "Startup complete.")) {
        note_startup(log, buffer_text(&log->ranks));
    } else if (!strcmp(name, "Stacks")) {
        log->in_stacks = false;
    } else if (log->in_stacks && !strcmp(name, "list")) {
        log->row++;
        log->column = 0;
    } else if (log->in_stacks && !strcmp(name, "string")) {
        return read_cell(log, text);
    }
    return true;
}

static bool is_logbook(const char *line)
{
    const char *title = after_prefix(line, "<title>");
    const char *end = title ? title + strcspn(title, "<\n") : NULL;
    return starts_with(line, "<logbook>") ||
           (title && end - title > 8 && starts_with(end - 8, " logbook</title>"));
}

/* Lines before the XML are kept empty, so that its errors have the file's line numbers. */
static bool extract_logbook(struct input *input, struct buffer *xml)
{
    bool inside = false;
    for (const char *line; (line = input_line(input));) {
        inside = inside || starts_with(skip_blanks(line), "<logbook>");
        buffer_format(xml, "%s\n", inside ? line : "");
        if (inside && ends_with(line, "</logbook>"))
            return true;
    }
    return input_error(input, "DDT's log is cut short: its closing <logbook> is incomplete");
}

static bool read_html(struct reading *reading)
{
    static const struct xml_handlers handlers = {start_element, end_element};
    struct buffer xml = {0};
    struct log log = {.profile = reading->profile};
    if (extract_logbook(reading->input, &xml))
        log.input = input_from_memory(input_name(reading->input), buffer_text(&xml), xml.length,
                                      reading->error);
    free(xml.data);
    if (!log.input)
        return false;
    bool ok = xml_parse(log.input, &handlers, &log);
    input_close(log.input);
    return finish_log(&log, reading->input, ok);
}

/* What follows "message:" or "message (RANKS):", or null. */
static const char *message_of(const char *line)
{
    const char *rest = after_prefix(line, "message");
    if (rest && starts_with(rest, " ("))
        rest = after_prefix(rest + strcspn(rest, ")\n"), ")");
    return rest ? after_prefix(rest, ":") : NULL;
}

static bool is_stacks_header(const char *line)
{
    const char *rest = message_of(line);
    rest = rest ? after_prefix(skip_blanks(rest), "Processes ") : NULL;
    rest = rest ? skip_blanks(rest) : "";
    return starts_with(rest, "Function") || starts_with(rest, "Threads ");
}

static char *after_word(char *text)
{
    text += strcspn(text, " ");
    if (*text)
        *text++ = '\0';
    return text + strspn(text, " ");
}

/* Two or more blanks separate the function from further columns. */
static bool read_text_row(struct log *log, char *message, bool has_threads)
{
    char *ranks = message + strspn(message, " "), *function = after_word(ranks);
    if (has_threads)
        function = after_word(function);
    char *gap = strstr(function, "  ");
    if (gap)
        *gap = '\0';
    size_t indent = (size_t)(function - message);
    if (log->starts_stop && indent != log->function_column)
        return input_error(log->input, "the columns are not aligned, so the nesting is lost; use "
                                       "ddt --offline -o log.html");
    return add_row(log, ranks, indent, function);
}

static bool read_text(struct reading *reading)
{
    struct log log = {.profile = reading->profile, .input = reading->input};
    bool ok = true, has_threads = false;
    for (char *line; ok && (line = input_line(reading->input));) {
        line = trim(line);
        const char *found = message_of(line);
        char *message = line + (found ? (size_t)(found - line) : strlen(line));
        const char *text = skip_blanks(message), *function = strstr(message, "Function");
        if (function && is_stacks_header(line)) {
            log.in_stacks = log.starts_stop = true;
            log.function_column = (size_t)(function - message);
            has_threads = strstr(message, "Threads") != NULL;
        } else if (log.in_stacks && *text >= '0' && *text <= '9') {
            ok = read_text_row(&log, message, has_threads);
        } else if (!strcmp(text, "Startup complete.") && starts_with(line, "message (")) {
            line[strcspn(line, ")")] = '\0';
            note_startup(&log, line + strlen("message ("));
        } else {
            log.in_stacks = false;
        }
    }
    profile_warn(reading->profile, "reading DDT's text log is untested on real files; its HTML log "
                                   "is the safer form");
    return finish_log(&log, reading->input, ok);
}

const struct dialect ddt_html_dialect = {"DDT", is_logbook, read_html};
const struct dialect ddt_text_dialect = {"DDT", is_stacks_header, read_text};
