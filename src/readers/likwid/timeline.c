/* likwid-perfctr -t: a header on standard output, and samples on standard error, so that a batch
 * job has them in two files.
 *
 *     # HWThreads: 0|1
 *     # GID|MetricsCount|CpuCount|Total runtime [s]|LABEL|LABEL
 *     GID LABELS CPUS TIME VALUE...      for each label, a value per CPU, of that interval alone
 *
 * With -O or -o the separator is a comma. The samples become one table for each group. */
#include "block.h"

#include "prentice/fields.h"
#include "prentice/text.h"
#include "readers/common/numbers.h"
#include "readers/common/probe_lines.h"

#include <stdlib.h>
#include <string.h>

enum { LEADING_FIELDS = 4 };

/* The lines wait here, since the samples may come before their header. */
struct timeline {
    struct arena arena;
    VEC(const char *) headers;
    VEC(const char *) samples;
    const char *cpus;
};

struct sample {
    int32_t group, labels, cpus;
};

static bool is_header(char *line)
{
    return starts_with(line, "# GID") && strstr(line, "CpuCount");
}

static void split_line(struct fields *fields, const char *line)
{
    if (strchr(line, '|'))
        split_at(fields, line, '|', 0);
    else if (strchr(line, ','))
        split_at(fields, line, ',', 0);
    else
        split_words(fields, line, 0);
}

/* Whether the line starts like a sample; it may still lack values. */
static bool parse_sample(struct fields *fields, const char *line, struct sample *sample)
{
    if (*line < '0' || *line > '9')
        return false;
    split_line(fields, line);
    return parse_index(fields_at(fields, 0), &sample->group) &&
           parse_index(fields_at(fields, 1), &sample->labels) && sample->labels > 0 &&
           parse_index(fields_at(fields, 2), &sample->cpus) && sample->cpus > 0 &&
           strchr(fields_at(fields, 3), '.') && known(ungrouped_number(fields_at(fields, 3)));
}

static bool is_whole(const struct fields *fields, const struct sample *sample)
{
    return fields->count == LEADING_FIELDS + (size_t)sample->labels * (size_t)sample->cpus;
}

static bool is_first_group_sample(char *line)
{
    struct fields fields = {0};
    struct sample sample;
    bool found = (starts_with(line, "1 ") || starts_with(line, "1,")) &&
                 parse_sample(&fields, line, &sample) && is_whole(&fields, &sample) &&
                 sample.labels > 2;
    fields_free(&fields);
    return found;
}

static enum match probe(const struct probe *probe)
{
    if (probe_has_line(probe, "# GID", is_header))
        return strstr(probe->text, " Counter |") ? MATCH_NONE : MATCH_SURE;
    return probe->at_start && probe_has_line(probe, "1", is_first_group_sample) ? MATCH_WEAK
                                                                                : MATCH_NONE;
}

/* What follows "# HWThreads: ", or in a file "# HWThreads,"; else null. */
static const char *cpu_list(const char *line)
{
    static const char *const titles[] = {"# HWThreads", "# Cores", "# CORES"};
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        const char *rest = after_prefix(line, titles[i]);
        if (rest && (*rest == ':' || *rest == ','))
            return skip_blanks(rest + 1);
    }
    return NULL;
}

static void gather_line(struct timeline *timeline, struct fields *fields, struct reading *reading,
                        char *line)
{
    struct sample sample;
    const char *cpus = cpu_list(line);
    char *key, *value;
    if (is_header(line)) {
        vec_push(&timeline->headers, arena_strdup(&timeline->arena, line));
    } else if (parse_sample(fields, line, &sample)) {
        if (is_whole(fields, &sample))
            vec_push(&timeline->samples, arena_strdup(&timeline->arena, line));
        else
            reading_bad_line(reading);
    } else if (cpus && !timeline->cpus) {
        timeline->cpus = arena_strdup(&timeline->arena, cpus);
    } else if (split_key_value(line, &key, &value)) {
        likwid_emit_machine(reading->profile, key, value);
    }
}

static bool read_lines(struct reading *reading)
{
    if (!reading->state)
        reading->state = xcalloc(1, sizeof(struct timeline));
    struct timeline *timeline = reading->state;
    struct fields fields = {0};
    size_t headers = timeline->headers.count, samples = timeline->samples.count;
    for (char *line; (line = input_line(reading->input));)
        gather_line(timeline, &fields, reading, trim(line));
    fields_free(&fields);
    reading->other_run = (headers && timeline->headers.count > headers) ||
                         (samples && timeline->samples.count > samples);
    if (reading->other_run) {
        timeline->headers.count = headers;
        timeline->samples.count = samples;
    }
    return true;
}

static uint32_t add_table(struct profile *profile, size_t group, const char *header)
{
    struct fields labels = {0};
    VEC(const char *) columns = {0};
    split_line(&labels, header);
    vec_push(&columns, "time [s]");
    vec_push(&columns, "CPU");
    for (size_t i = LEADING_FIELDS; i < labels.count; i++)
        vec_push(&columns, labels.items[i]);
    char *title = xformat("Timeline of group %zu", group);
    uint32_t table = profile_table(profile, title, columns.items, columns.count);
    free(title);
    free(columns.items);
    fields_free(&labels);
    return table;
}

static void add_rows(struct profile *profile, uint32_t table, const struct fields *fields,
                     const struct sample *sample, const struct fields *cpus)
{
    size_t labels = (size_t)sample->labels, cpu_count = (size_t)sample->cpus;
    const char **cells = xcalloc(labels + 2, sizeof *cells);
    cells[0] = fields->items[LEADING_FIELDS - 1];
    for (size_t cpu = 0; cpu < cpu_count; cpu++) {
        cells[1] = cpus->count == cpu_count ? cpus->items[cpu] : NULL;
        for (size_t label = 0; label < labels; label++) {
            const char *value = fields->items[LEADING_FIELDS + label * cpu_count + cpu];
            cells[2 + label] = known(ungrouped_number(value)) ? value : NULL;
        }
        profile_table_row(profile, table, cells, labels + 2);
    }
    free(cells);
}

static void emit_timeline(struct profile *profile, const struct timeline *timeline)
{
    struct fields fields = {0}, cpus = {0};
    uint32_t *tables = xcalloc(timeline->headers.count, sizeof *tables);
    profile_location(profile, 0, 0);
    split_line(&cpus, timeline->cpus ? timeline->cpus : "");
    for (size_t i = 0; i < timeline->headers.count; i++)
        tables[i] = add_table(profile, i + 1, timeline->headers.items[i]);
    for (size_t i = 0; i < timeline->samples.count && !profile_failed(profile); i++) {
        struct sample sample;
        if (parse_sample(&fields, timeline->samples.items[i], &sample) && sample.group > 0 &&
            (size_t)sample.group <= timeline->headers.count &&
            profile->tables.items[tables[sample.group - 1]].columns.count ==
                (size_t)sample.labels + 2)
            add_rows(profile, tables[sample.group - 1], &fields, &sample, &cpus);
        else
            profile_warn(profile, "skipped samples that match no '# GID' header of the timeline");
    }
    if (!timeline->samples.count)
        profile_warn(profile, "the timeline has no samples: LIKWID writes them to standard error, "
                              "so name that file as well");
    free(tables);
    fields_free(&fields);
    fields_free(&cpus);
}

static bool finish(struct reading *reading)
{
    struct timeline *timeline = reading->state;
    if (!timeline)
        return true;
    bool has_header = timeline->headers.count > 0;
    if (has_header)
        emit_timeline(reading->profile, timeline);
    arena_free(&timeline->arena);
    free(timeline->headers.items);
    free(timeline->samples.items);
    free(timeline);
    return has_header ||
           fail(reading->error, "these look like samples of a LIKWID timeline, but their '# GID' "
                                "header is missing: name the job's standard output as well");
}

const struct reader likwid_timeline_reader = {
    .format = "likwid",
    .tool = "LIKWID",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 20,
    .advice = LIKWID_ADVICE,
    .probe = probe,
    .read = read_lines,
    .finish = finish,
};
