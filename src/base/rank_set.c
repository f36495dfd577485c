#include "prentice/rank_set.h"
#include "prentice/number.h"

#include <stdlib.h>
#include <string.h>

/* The first range that ends at or after `rank`. */
static size_t first_reaching(const struct rank_set *set, int64_t rank)
{
    size_t low = 0, high = set->ranges.count;
    if (high && set->ranges.items[high - 1].last < rank)
        return high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->ranges.items[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void rank_set_add(struct rank_set *set, int32_t first, int32_t last)
{
    vec_reserve(&set->ranges, set->ranges.count + 1);
    struct rank_range *ranges = set->ranges.items;
    size_t from = first_reaching(set, (int64_t)first - 1), to = from;
    for (; to < set->ranges.count && ranges[to].first <= (int64_t)last + 1; to++) {
        first = ranges[to].first < first ? ranges[to].first : first;
        last = ranges[to].last > last ? ranges[to].last : last;
    }
    memmove(ranges + from + 1, ranges + to, (set->ranges.count - to) * sizeof *ranges);
    ranges[from] = (struct rank_range){first, last};
    set->ranges.count = set->ranges.count + 1 - (to - from);
}

bool rank_set_parse(struct rank_set *set, const char *list)
{
    for (const char *at = list;; at++) {
        uint64_t first, last;
        if (!(at = scan_unsigned(skip_blanks(at), &first)))
            return false;
        last = first;
        if (*at == '-' && !(at = scan_unsigned(at + 1, &last)))
            return false;
        if (last < first || last > INT32_MAX)
            return false;
        rank_set_add(set, (int32_t)first, (int32_t)last);
        at = skip_blanks(at);
        if (*at != ',')
            return *at == '\0';
    }
}

bool rank_set_has(const struct rank_set *set, int32_t rank)
{
    size_t at = first_reaching(set, rank);
    return at < set->ranges.count && set->ranges.items[at].first <= rank;
}

size_t rank_set_size(const struct rank_set *set)
{
    size_t size = 0;
    for (size_t i = 0; i < set->ranges.count; i++)
        size += (size_t)(set->ranges.items[i].last - set->ranges.items[i].first) + 1;
    return size;
}

void rank_set_format(const struct rank_set *set, size_t most_ranges, struct buffer *out)
{
    for (size_t i = 0; i < set->ranges.count; i++) {
        const struct rank_range *range = &set->ranges.items[i];
        if (most_ranges && i == most_ranges) {
            buffer_add(out, ",...");
            return;
        }
        buffer_format(out, "%s%d", i ? "," : "", range->first);
        if (range->last > range->first)
            buffer_format(out, "-%d", range->last);
    }
}

void rank_set_free(struct rank_set *set)
{
    free(set->ranges.items);
    *set = (struct rank_set){0};
}

bool is_rank_list(const char *text)
{
    struct rank_set set = {0};
    bool ok = rank_set_parse(&set, text);
    rank_set_free(&set);
    return ok;
}
