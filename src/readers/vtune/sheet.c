/* What the columns of a table mean. "A:B" is a part of A, so the two are never added. */
#include "report.h"

#include <stdlib.h>
#include <string.h>

static const char event_prefix[] = "Hardware Event Count:";

size_t sheet_column(const struct sheet *sheet, const char *header)
{
    for (size_t i = 0; i < sheet->headers.count; i++)
        if (same_text(sheet->headers.items[i], header))
            return i;
    return NO_COLUMN;
}

size_t sheet_time_column(const struct sheet *sheet)
{
    size_t column = sheet_column(sheet, "CPU Time:Self");
    return column == NO_COLUMN ? sheet_column(sheet, "CPU Time") : column;
}

const char *sheet_cell(const struct sheet *sheet, size_t row, size_t column)
{
    return column == NO_COLUMN ? "" : sheet->cells.items[row * sheet->headers.count + column];
}

const char *sheet_text(const struct sheet *sheet, size_t row, const char *header)
{
    const char *text = sheet_cell(sheet, row, sheet_column(sheet, header));
    return !*text || same_text(text, "[Unknown]") || starts_with(text, "N/A") ? NULL : text;
}

double sheet_number(struct sheet *sheet, size_t row, size_t column)
{
    if (column == NO_COLUMN)
        return UNKNOWN;
    const char *text = sheet_cell(sheet, row, column);
    double value = 0;
    const char *unit = *text ? csv_number(&sheet->csv, text, &value) : "";
    if (same_text(unit, "ms"))
        return value / 1e3;
    if (same_text(unit, "usec"))
        return value / 1e6;
    return same_text(unit, "") || same_text(unit, "s") || same_text(unit, "%") ? value : UNKNOWN;
}

static bool is_event(const char *header)
{
    return starts_with(header, event_prefix) && !ends_with(header, ":Total") &&
           !ends_with(header, ":Children");
}

void sheet_set_kind(struct sheet *sheet)
{
    bool has_time = sheet_time_column(sheet) != NO_COLUMN, has_events = false;
    for (size_t i = 0; i < sheet->headers.count; i++)
        has_events |= is_event(sheet->headers.items[i]);
    size_t function = sheet_column(sheet, "Function"),
           stack = sheet_column(sheet, "Function Stack");
    sheet->kind = SHEET_OTHER;
    if (!has_time && !has_events)
        return;
    if (stack != NO_COLUMN)
        sheet->kind = function == NO_COLUMN ? SHEET_TOP_DOWN : SHEET_CALLSTACKS;
    else if (sheet_column(sheet, "Index") == 0)
        sheet->kind = SHEET_GPROF;
    else if (sheet_column(sheet, "Source Line") != NO_COLUMN)
        sheet->kind = SHEET_LINES;
    else if (function != NO_COLUMN && same_text(sheet->title, "Top Hotspots"))
        sheet->kind = SHEET_TOP_HOTSPOTS;
    else if (function != NO_COLUMN && !sheet->title)
        sheet->kind = has_time ? SHEET_FUNCTIONS : SHEET_EVENTS;
}

uint32_t sheet_metric(struct profile *profile, const struct sheet *sheet, size_t column)
{
    const char *header = sheet->headers.items[column];
    if (is_event(header)) {
        header += strlen(event_prefix);
        char *event =
            xstrndup(header, strlen(header) - (ends_with(header, ":Self") ? strlen(":Self") : 0));
        uint32_t metric = profile_metric(profile, event, "count");
        free(event);
        return metric;
    }
    if (!starts_with(header, "CPU Time") || column != sheet_time_column(sheet))
        return NO_ID;
    return profile->main_metric = profile_metric(profile, "time", "s");
}

uint32_t sheet_function(struct profile *profile, const struct sheet *sheet, size_t row,
                        size_t name_column)
{
    const char *name = sheet_cell(sheet, row, name_column);
    return profile_function(profile,
                            &(struct function){.name = *name ? name : "[Unknown]",
                                               .module = sheet_text(sheet, row, "Module"),
                                               .file = sheet_text(sheet, row, "Source File")});
}
