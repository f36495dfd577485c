#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/common/start_time.h"
#include "readers/perf/perf.h"

#include <string.h>

static const struct {
    const char *printed, *section, *key;
} header_facts[] = {
    {"cmdline", "run", "command"},         {"captured on", "run", "recorded"},
    {"os release", "machine", "kernel"},   {"arch", "machine", "architecture"},
    {"cpudesc", "machine", "processor"},   {"nrcpus online", "machine", "cpus"},
    {"total memory", "machine", "memory"}, {"perf version", "profiler", "version"},
};

void perf_header_line(struct reading *reading, char *line)
{
    struct profile *profile = reading->profile;
    char *key, *value;
    if (!split_key_value(line, &key, &value) || !*value)
        return;
    for (size_t i = 0; i < COUNT_OF(header_facts); i++)
        if (same_text(key, header_facts[i].printed))
            profile_fact(profile, header_facts[i].section, header_facts[i].key, "%s", value);

    if (same_text(key, "hostname"))
        profile_set_host(profile, reading->rank, value);
    else if (same_text(key, "captured on"))
        set_start_time(profile, value);
    else if (same_text(key, "Total Lost Samples") && !same_text(value, "0"))
        profile_warn(profile, "%s: perf lost %s samples while recording; lower its -F or raise -m",
                     reading->input ? input_name(reading->input) : reading->path, value);
}

const char *perf_module_name(char *printed)
{
    if (ends_with(printed, " (deleted)"))
        printed[strlen(printed) - strlen(" (deleted)")] = '\0';
    const char *name = base_name(printed);
    if (!*name || same_text(name, PERF_UNKNOWN) || same_text(name, "unknown"))
        return NULL;
    if ((starts_with(name, "perf-") && ends_with(name, ".map")) || starts_with(name, "jitted-") ||
        starts_with(name, "[JIT]"))
        return "[JIT]";
    return starts_with(name, "vmlinux") ? "[kernel.kallsyms]" : name;
}

bool perf_source_position(char *text, const char **file, int32_t *line)
{
    char *remark = strstr(text, " (discriminator ");
    if (remark)
        *remark = '\0';
    char *colon = strrchr(text, ':');
    int32_t number;
    if (!colon || colon == text || starts_with(text, "??") || colon[1] == ' ' ||
        !parse_index(colon + 1, &number) || !number)
        return false;
    *colon = '\0';
    *file = text;
    *line = number;
    return true;
}
