/* APS's HTML summary. Its data is a JavaScript object: INFO, SUGGESTION, and a member for each
 * figure, some of them twice. The top functions, MPI_HOTSPOT_1 to _5, are in percent of the mean
 * elapsed time. */
#include "aps.h"
#include "readers/common/seen.h"
#include "readers/common/table_rows.h"
#include "readers/common/web_page.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static const char data_marker[] = "var json=";

static enum match probe(const struct probe *probe)
{
    /* The page is one long line, which the probe's text may not hold. */
    static const char title[] = "<title>APS report</title>";
    const char *text = probe->text + strspn(probe->text, " \t\n");
    if (*text == '<' && strstr(text, title))
        return MATCH_SURE;
    return probe->size && probe->bytes[0] == '<' &&
                   memmem(probe->bytes, probe->size, title, strlen(title))
               ? MATCH_SURE
               : MATCH_NONE;
}

static void emit_header(struct profile *profile, const cJSON *info)
{
    static const char *const labels[][2] = {
        {"APPLICATION_NAME", "Application"},
        {"CREATION_DATETIME", "Report creation date"},
        {"NUM_RANKS", "Number of ranks"},
        {"RANKS_PER_NODE", "Ranks per node"},
        {"HW_PLATFORM", "HW Platform"},
        {"FREQUENCY", "Frequency"},
        {"NUM_LOGIC_CORE", "Logical core count per node"},
        {"COLLECTOR_TYPE", "Collector type"},
        {"STAT_FILES", "Used statistics"},
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *value = json_text_at(info, labels[i][0]);
        if (value)
            aps_emit_header(profile, labels[i][1], value);
    }
}

static void emit_note(struct profile *profile, const char *title, const char *html)
{
    if (!html)
        return;
    char *text = without_markup(html);
    profile_note(profile, title, text);
    free(text);
}

static void emit_hotspot(struct profile *profile, const cJSON *item, const char *name,
                         double elapsed)
{
    uint32_t function = aps_function(profile, name);
    struct figures *figures =
        profile_report(profile, profile_metric(profile, "time", "s"),
                       (struct subject){SUBJECT_FUNCTION, function}, RANK_MEAN);
    const char *source = json_text_at(item, "maxValueSource");
    const char *rank_text = source ? after_prefix(source, "Rank ") : NULL;
    double ranks = profile->rank_count;
    int32_t rank;
    figures->self_pct = figures->total_pct = json_value(json_at(item, "value"));
    figures->self = figures->total = figures->self_pct / 100 * elapsed;
    figures->min = json_value(json_at(item, "minValue")) / 100 * elapsed;
    figures->max = json_value(json_at(item, "maxValue")) / 100 * elapsed;
    figures->imb = figures->max - figures->self;
    if (ranks > 1 && figures->max > 0)
        figures->imb_pct = 100 * figures->imb / figures->max * ranks / (ranks - 1);
    if (rank_text && parse_index(rank_text, &rank) && rank < MAX_RANKS)
        figures->max_rank = rank;
}

static void list_range(struct profile *profile, const cJSON *item, const char *name)
{
    static const char *const columns[] = {"figure", "unit", "min", "min at", "max", "max at"};
    double min = json_value(json_at(item, "minValue")), max = json_value(json_at(item, "maxValue"));
    if (!known(min) || !known(max))
        return;
    struct number_text min_text = format_exact(min), max_text = format_exact(max);
    const char *cells[] = {name,          json_text_at(item, "unit"),
                           min_text.text, json_text_at(item, "minValueSource"),
                           max_text.text, json_text_at(item, "maxValueSource")};
    add_table_row(profile, "Range over ranks or nodes", columns, cells, COUNT_OF(cells));
}

static void emit_figure(struct profile *profile, const cJSON *item, const char *label)
{
    const char *formatted = json_text_at(item, "formattedValue"),
               *unit = json_text_at(item, "unit");
    const char *full = json_text_at(item, "fullName");
    double value = json_value(json_at(item, "value"));
    if (!known(value) && formatted && parse_number(formatted, &value))
        unit = json_text_at(item, "formattedUnit");
    bool is_share = same_text(json_text_at(item, "postfix"), "of Elapsed Time") &&
                    ends_with(item->string, "_PERC");
    char *name = xformat(is_share ? "%s (%% of Elapsed Time)" : "%s", label);
    /* A label of one word, like "Peak", means nothing without its full name. */
    bool is_vague = full && !strchr(label, ' ') && !same_text(full, label);
    profile_counter(profile, is_vague ? full : NULL, NO_RANK, name, value, unit);
    if (known(value))
        list_range(profile, item, full ? full : label);
    emit_note(profile, label, json_text_at(item, "issue"));
    free(name);
}

static void emit_run(struct profile *profile, double elapsed, double mpi)
{
    uint32_t time = profile_metric(profile, "time", "s");
    profile_report(profile, time, (struct subject){.kind = SUBJECT_PERCENT_BASE}, RANK_MEAN)
        ->total = elapsed;
    struct figures *run =
        profile_report(profile, time, (struct subject){.kind = SUBJECT_RUN}, RANK_MEAN);
    run->total = elapsed;
    run->mpi = mpi;
}

static bool read_page(struct reading *reading)
{
    struct profile *profile = reading->profile;
    cJSON *root = parse_embedded_object(reading->input, data_marker);
    if (!root)
        return false;
    struct strings seen = {0};
    double elapsed = json_value(json_at(root, "ELAPSED_TIME.avgValue"));
    if (!known(elapsed))
        elapsed = json_value(json_at(root, "ELAPSED_TIME.value"));
    emit_header(profile, json_at(root, "INFO"));
    emit_run(profile, elapsed, json_value(json_at(root, "MPI_TIME.value")));
    emit_note(profile, "Summary", json_text_at(root, "SUGGESTION.TEXT"));
    const cJSON *item;
    cJSON_ArrayForEach(item, root)
    {
        const char *label = json_text_at(item, "name");
        if (!label || !item->string || !is_new_text(&seen, item->string))
            continue;
        if (starts_with(item->string, "MPI_HOTSPOT_"))
            emit_hotspot(profile, item, label, elapsed);
        else
            emit_figure(profile, item, label);
    }
    strings_free(&seen);
    cJSON_Delete(root);
    return profile->counters.count > 0 ||
           fail(reading->error,
                "%s: this version of the page is not understood. Run "
                "`aps-report -s -f -t DIR > aps.txt` and open aps.txt",
                input_name(reading->input));
}

const struct reader aps_html_reader = {
    .format = "aps",
    .tool = "Intel APS",
    .file_role = FILE_IS_RUN,
    .richness = 45,
    .advice = APS_ADVICE,
    .probe = probe,
    .read = read_page,
};
