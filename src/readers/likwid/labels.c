/* What the labels of LIKWID's rows and columns mean. */
#include "block.h"

#include "prentice/text.h"

#include <string.h>

bool likwid_metric_adds_up(const char *label)
{
    static const char *const parts[] = {"/s]",   "[s]",    "[J]",    "[W]",      "Bytes]",
                                        "Byte]", "volume", "Total ", "Number of"};
    const char *unit = strrchr(label, '[');
    bool is_ratio = unit && strchr(unit, '/') && !ends_with(unit, "/s]"); /* [FLOP/Byte] */
    if (is_ratio || strstr(label, "[%]") || strstr(label, "Avg") || strstr(label, " per ") ||
        ends_with(label, " ratio"))
        return false;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(label, parts[i]))
            return true;
    return ends_with(label, "/s") || (strstr(label, "TLB") && ends_with(label, " misses"));
}

bool likwid_is_cpu_column(const char *column)
{
    return starts_with(column, "HWThread ") || starts_with(column, "Core ") ||
           starts_with(column, "core ") || starts_with(column, "GPU ");
}

const char *likwid_host_end(const char *column)
{
    const char *last = strrchr(column, ':');
    return last ? memrchr(column, ':', (size_t)(last - column)) : NULL;
}

int32_t likwid_column_rank(const char *column)
{
    const char *colon = likwid_host_end(column);
    uint64_t rank;
    const char *rest = colon ? scan_unsigned(colon + 1, &rank) : NULL;
    return rest && *rest == ':' ? capped_rank(rank) : NO_RANK;
}

void likwid_emit_machine(struct profile *profile, const char *key, const char *value)
{
    static const char *const keys[][2] = {
        {"CPU name", "cpu"}, {"CPU type", "cpu type"}, {"CPU clock", "clock"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (starts_with(key, keys[i][0]) && *value)
            profile_fact(profile, "machine", keys[i][1], "%s", value);
}
