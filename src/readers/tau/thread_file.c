/*     2 templated_functions_MULTI_TIME
 *     # Name Calls Subrs Excl Incl ProfileCalls # <metadata>...</metadata>
 *     ".TAU application" 1 1 400 1000 0 GROUP="TAU_DEFAULT"
 *     "MPI_Init()  " 1 0 600 600 0 GROUP="MPI"
 *     0 aggregates
 *     1 userevents
 *     # eventname numevents max min mean sumsqr
 *     "Message size for broadcast" 2 8 4 6 80
 *
 * Nothing in a name is escaped, so rows are taken apart from the right. */
#include "readers/tau/thread_file.h"

#include "prentice/structured.h"
#include "prentice/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define GROUP_MARK " GROUP=\""

enum { ROW_NUMBERS = 5 };
enum { TIMER_CALLS, TIMER_CHILD_CALLS, TIMER_SELF, TIMER_TOTAL };
enum { EVENT_COUNT, EVENT_MAX, EVENT_MIN, EVENT_MEAN };

/* What follows "COUNT word" on the line, or null if it does not start so. */
static const char *after_count_of(const char *line, const char *word, uint64_t *count)
{
    const char *rest = scan_unsigned(skip_blanks(line), count);
    return rest && *rest == ' ' ? after_prefix(rest + 1, word) : NULL;
}

bool tau_is_first_line(const char *line)
{
    uint64_t count;
    return after_count_of(line, "templated_functions", &count) != NULL;
}

static char *next_filled_line(struct input *input)
{
    char *line = input_line(input);
    while (line && is_blank(line))
        line = input_line(input);
    return line ? trim(line) : NULL;
}

static bool end_metadata_element(void *context, const char *name, const char *text)
{
    struct thread_file *file = context;
    if (same_text(name, "name"))
        vec_push(&file->metadata, (struct metadata_entry){arena_strdup(&file->arena, text), NULL});
    else if (same_text(name, "value") && file->metadata.count)
        file->metadata.items[file->metadata.count - 1].value = arena_strdup(&file->arena, text);
    return true;
}

/* The values do not depend on the metadata, so malformed XML only ends it early. */
static void read_metadata(struct thread_file *file, const char *xml)
{
    struct error ignored = {0};
    struct input *input = input_from_memory("metadata", xml, strlen(xml), &ignored);
    if (input)
        xml_parse(input, &(struct xml_handlers){.end = end_metadata_element}, file);
    input_close(input);
}

static bool read_header(struct thread_file *file, struct input *input)
{
    const char *line, *metric = NULL;
    while (!metric && (line = input_line(input)))
        metric = after_count_of(line, "templated_functions", &file->timer_count);
    if (!metric)
        return input_error(input, "no TAU profile: no line says \"N templated_functions\"");
    if (!*metric)
        metric = "TIME";
    else if (starts_with(metric, "_MULTI_"))
        metric += strlen("_MULTI_");
    else
        metric++; /* _hw_counters */
    file->metric = arena_strdup(&file->arena, metric);

    line = next_filled_line(input);
    if (!line)
        return input_error(input, "the TAU profile is cut short after its first line");
    if (!starts_with(line, "# Name Calls Subrs Excl Incl ProfileCalls"))
        return input_error(input, "a TAU profile with unknown columns; `paraprof --pack all.ppk` "
                                  "and then `paraprof --dump all.ppk` write the usual ones");
    const char *xml = strstr(line, "<metadata>");
    if (xml)
        read_metadata(file, xml);
    return true;
}

/* Takes apart a quoted name with numbers after it, and returns the name; null if it is none. */
static const char *split_row(char *line, double numbers[ROW_NUMBERS])
{
    char *quote = strrchr(line, '"');
    if (*line != '"' || quote == line)
        return NULL;
    *quote = '\0';
    const char *rest = quote + 1;
    for (size_t i = 0; rest && i < ROW_NUMBERS; i++)
        rest = scan_number(skip_blanks(rest), &numbers[i]);
    return rest && is_blank(rest) ? line + 1 : NULL;
}

/* Cuts GROUP="..." off the line, and returns what it holds; null if it is not there. */
static const char *cut_groups(char *line)
{
    char *last = NULL;
    for (char *at = line; (at = strstr(at, GROUP_MARK)); at++)
        last = at;
    if (!last || !ends_with(last + strlen(GROUP_MARK), "\""))
        return NULL;
    *last = '\0';
    return last + strlen(GROUP_MARK);
}

/* "EVENT : a => b" and the markers of new extremes repeat parts of a plain event. */
static void read_events(struct thread_file *file, struct input *input, struct profile *profile)
{
    uint64_t count;
    char *line = next_filled_line(input);
    if (!line || !after_count_of(line, "userevents", &count) || !count)
        return;
    next_filled_line(input); /* the names of the columns */
    for (; count && (line = next_filled_line(input)); count--) {
        double numbers[ROW_NUMBERS];
        const char *name = split_row(line, numbers);
        if (name && !strstr(name, " : ") && !starts_with(name, "[GROUP=") &&
            numbers[EVENT_COUNT] > 0)
            vec_push(&file->events,
                     (struct user_event){arena_strdup(&file->arena, name), numbers[EVENT_COUNT],
                                         numbers[EVENT_MAX], numbers[EVENT_MEAN]});
    }
    if (count)
        profile_warn(profile, "%s is cut short among its user events", input_name(input));
}

bool thread_file_read(struct thread_file *file, struct input *input, struct timers *timers,
                      struct profile *profile)
{
    if (!read_header(file, input))
        return false;
    while (file->rows.count < file->timer_count) {
        char *line = next_filled_line(input);
        const char *groups = line ? cut_groups(line) : NULL;
        double numbers[ROW_NUMBERS];
        const char *name = groups ? split_row(line, numbers) : NULL;
        if (!name)
            return input_error(input,
                               "the TAU profile is cut short or damaged after %zu of its %" PRIu64
                               " timers",
                               file->rows.count, file->timer_count);
        vec_push(&file->rows, (struct timer_row){timers_find(timers, profile, name, groups),
                                                 numbers[TIMER_CALLS], numbers[TIMER_SELF],
                                                 numbers[TIMER_TOTAL]});
    }
    uint64_t aggregates;
    const char *line = next_filled_line(input);
    if (line && *line == '"')
        return input_error(input, "the TAU profile has more timers than its first line says");
    if (line && after_count_of(line, "aggregates", &aggregates))
        read_events(file, input, profile);
    return !input_failed(input);
}

const char *thread_file_metadata(const struct thread_file *file, const char *name)
{
    for (size_t i = 0; i < file->metadata.count; i++)
        if (same_text(file->metadata.items[i].name, name))
            return file->metadata.items[i].value;
    return NULL;
}

void thread_file_free(struct thread_file *file)
{
    free(file->metadata.items);
    free(file->rows.items);
    free(file->events.items);
    arena_free(&file->arena);
}
