#include "prentice/reader.h"
#include "prentice/text.h"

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
