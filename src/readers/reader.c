#include "prentice/reader.h"
#include "prentice/text.h"

#include <inttypes.h>

bool listing_has(const struct listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->count; i++)
        if (same_text(listing->names[i], name))
            return true;
    return false;
}

const char *listing_find_suffix(const struct listing *listing, const char *suffix)
{
    for (size_t i = 0; i < listing->count; i++)
        if (ends_with(listing->names[i], suffix))
            return listing->names[i];
    return NULL;
}

void reading_set_rank(struct reading *reading, int32_t rank)
{
    reading->rank = rank;
    reading->rank_reported = true;
}

bool reading_cut_line(struct reading *reading)
{
    if (!input_line_unterminated(reading->input))
        return false;
    profile_warn(reading->profile, "%s:%" PRIu64 ": the line is cut short, and was left out",
                 input_name(reading->input), input_line_number(reading->input));
    return true;
}

void reading_bad_line(struct reading *reading)
{
    if (!reading_cut_line(reading))
        reading_bad_line_at(reading, input_line_number(reading->input));
}

void reading_bad_line_at(struct reading *reading, uint64_t line_number)
{
    if (reading->bad_lines.count == 0 || line_number < reading->bad_lines.first) {
        reading->bad_lines.file = profile_string(reading->profile, input_name(reading->input));
        reading->bad_lines.first = line_number;
    }
    reading->bad_lines.count++;
}

void reading_warn_of_bad_lines(struct reading *reading)
{
    if (reading->bad_lines.count == 0)
        return;
    profile_warn(reading->profile,
                 "%s:%" PRIu64 ": skipped a line inside the report that is not one of its rows "
                 "(%" PRIu64 " in all)",
                 reading->bad_lines.file, reading->bad_lines.first, reading->bad_lines.count);
    reading->bad_lines.count = 0;
}
