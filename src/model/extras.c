/* What a report says besides costs: counters, facts, notes and other tables; and our warnings. */
#include "model/builder_private.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 40, MOST_NOTES = 1000 };

PRINTF_LIKE(2, 0)
static const char *format_string(struct profile *profile, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    const char *interned = profile_string(profile, text);
    free(text);
    return interned;
}

void profile_thread_counter(struct profile *profile, const struct counter *counter)
{
    if (!builder_has_room(profile, profile->counters.count, MAX_NODES, "counters") ||
        (counter->rank != NO_RANK && builder_rank(profile, counter->rank) == NO_ID))
        return;
    struct counter copy = *counter;
    copy.name = profile_string(profile, counter->name);
    copy.counter = profile_string(profile, counter->counter);
    copy.unit = counter->unit && *counter->unit ? profile_string(profile, counter->unit) : NULL;
    copy.value = isfinite(counter->value) ? counter->value : UNKNOWN;
    if (!pack_counter(profile, &copy))
        vec_push(&profile->counters, copy);
}

void profile_counter(struct profile *profile, const char *name, int32_t rank, const char *counter,
                     double value, const char *unit)
{
    profile_thread_counter(profile,
                           &(struct counter){name, rank, ALL_THREADS, counter, value, unit});
}

void profile_fact(struct profile *profile, const char *section, const char *key, const char *format,
                  ...)
{
    uint32_t section_id = strings_id(&profile->strings, section, strlen(section));
    uint64_t pair = map_pair(section_id, strings_id(&profile->strings, key, strlen(key)));
    if (map_get(&profile->builder->facts, pair) != NO_ID)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *value = format_string(profile, format, arguments);
    va_end(arguments);
    if (!*value)
        return;
    map_put(&profile->builder->facts, pair, 0);
    struct fact fact = {profile_string(profile, section), profile_string(profile, key), value};
    vec_push(&profile->facts, fact);
}

void profile_note(struct profile *profile, const char *title, const char *text)
{
    struct note note = {profile_string(profile, title), profile_string(profile, text)};
    for (size_t i = 0; i < profile->notes.count; i++)
        if (profile->notes.items[i].title == note.title &&
            profile->notes.items[i].text == note.text)
            return;
    if (profile->notes.count < MOST_NOTES)
        vec_push(&profile->notes, note);
    else
        profile_warn(profile, "only the profiler's first %d observations are kept", MOST_NOTES);
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = format_string(profile, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < profile->warnings.count; i++)
        if (profile->warnings.items[i] == warning)
            return;
    if (profile->warnings.count < MOST_WARNINGS)
        vec_push(&profile->warnings, warning);
    else
        profile->builder->unlisted_warnings++;
}

void profile_source_dir(struct profile *profile, const char *directory)
{
    if (!directory || !*directory)
        return;
    directory = profile_string(profile, directory);
    for (size_t i = 0; i < profile->source_dirs.count; i++)
        if (profile->source_dirs.items[i] == directory)
            return;
    vec_push(&profile->source_dirs, directory);
}

void profile_keep_file(struct profile *profile, const char *path)
{
    vec_push(&profile->kept_files, profile_string(profile, path));
}

uint32_t profile_table(struct profile *profile, const char *title, const char *const *columns,
                       size_t column_count)
{
    struct report_table table = {.title = profile_string(profile, title ? title : "")};
    for (size_t i = 0; i < column_count; i++)
        vec_push(&table.columns, profile_string(profile, columns[i] ? columns[i] : ""));
    vec_push(&profile->tables, table);
    return (uint32_t)profile->tables.count - 1;
}

void profile_table_row(struct profile *profile, uint32_t table, const char *const *cells,
                       size_t cell_count)
{
    struct report_table *into = &profile->tables.items[table];
    if (!builder_has_room(profile, into->cells.count, MAX_NODES, "cells in one table"))
        return;
    for (size_t i = 0; i < into->columns.count; i++)
        vec_push(&into->cells, i < cell_count ? profile_string(profile, cells[i]) : NULL);
}

void profile_duration(struct profile *profile, double seconds)
{
    profile_fact(profile, "run", "duration", "%s", format_amount(seconds, "s").text);
    if (seconds <= profile->duration || !isfinite(seconds))
        return;
    /* With a report for each rank, the run lasts as long as the longest. */
    profile->duration = seconds;
    for (size_t i = 0; i < profile->facts.count; i++) {
        struct fact *fact = &profile->facts.items[i];
        if (same_text(fact->section, "run") && same_text(fact->key, "duration"))
            fact->value = profile_string(profile, format_amount(seconds, "s").text);
    }
}
