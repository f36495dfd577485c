#include "fuzz/exercise.h"

#include "prentice/export.h"
#include "prentice/view.h"
#include "unit/properties/random_run.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS_EXPORTED = 10000 };

void require(bool holds, const char *fault)
{
    if (holds)
        return;
    fprintf(stderr, "SUMMARY: %s\n", fault);
    abort();
}

static void check_text(const char *text, size_t size)
{
    for (const char *at = text; at < text + size;) {
        const char *start = at;
        require(*at != '\0', "an export holds a NUL");
        uint32_t code_point = text_next(&at);
        require(code_point < 0x80 || at - start > 1, "an export is not UTF-8");
        bool is_control = code_point < ' ' || (code_point >= 0x7f && code_point < 0xa0);
        require(!is_control || code_point == '\n' || code_point == '\t',
                "an export holds a control character");
    }
}

static void export_and_check(const struct table *table, const struct query *query, uint64_t *random)
{
    struct export_options options = {
        .format = random_below(random, EXPORT_FORMAT_COUNT - (table->view != VIEW_TREE)),
        .drawing.ascii = random_below(random, 2),
        .drawing.short_names = query->short_names,
        .drawing.width = (int)random_below(random, 3) * 50,
        .drawing.chart = {.kind = query->chart},
    };
    options.table_width = options.drawing.width;
    struct error error = {0};
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool exported = export_table(table, &options, out, &error);
    fclose(out);
    check_text(text, size);
    if (exported && options.format == EXPORT_JSON) {
        cJSON *parsed = cJSON_Parse(text);
        require(parsed != NULL, "an export is not JSON");
        cJSON_Delete(parsed);
    }
    free(text);
}

static struct analysis_settings random_settings(const struct profile *profile, uint64_t *random)
{
    struct analysis_settings settings = query_default().settings;
    if (random_below(random, 2))
        return settings;
    if (profile->metrics.count)
        settings.metric = profile->metrics.items[random_below(random, profile->metrics.count)].name;
    if (!random_below(random, 4))
        settings.metric = "time_per_call";
    settings.statistic = random_below(random, STAT_MAX + 1);
    settings.by = random_below(random, 4) ? BY_RANK : BY_THREAD;
    settings.ranks = random_below(random, 4) ? NULL : "0";
    settings.threads = random_below(random, 4) ? NULL : "main";
    settings.focus = random_below(random, 4) ? NULL : "[el]";
    settings.hide = random_below(random, 4) ? NULL : "[mM]";
    settings.fold_mpi = random_below(random, 2);
    return settings;
}

static struct query random_query(const struct profile *profile, enum view view, uint64_t *random)
{
    struct query query = query_default();
    query.view = view;
    query.short_names = random_below(random, 2);
    bool needs_function = view == VIEW_CALLERS || view == VIEW_CALLEES;
    if (profile->functions.count && (needs_function || random_below(random, 2)))
        query.selection.function_id = random_below(random, profile->functions.count);
    if (profile->metrics.count && !random_below(random, 4))
        query.columns = (struct text_list){
            &profile->metrics.items[random_below(random, profile->metrics.count)].name, 1};
    if (view == VIEW_RANKS)
        query.chart = random_below(random, CHART_HEAT_MAP + 1);
    /* A few bytes can state a million ranks, whose export would pass for a hang. */
    if (profile->rank_count > MOST_RANKS_EXPORTED)
        query.limit = MOST_RANKS_EXPORTED;
    if (view == VIEW_FLAT && !random_below(random, 4))
        query.grouping = random_below(random, GROUP_BY_FILE + 1);
    return query;
}

void exercise_profile(const struct profile *profile, uint64_t seed)
{
    struct viewer *viewer = viewer_new(profile, &profile, 1);
    struct analysis_settings settings = random_settings(profile, &seed);
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        struct error error = {0};
        struct query query = random_query(profile, view, &seed);
        query.settings = settings;
        struct table *table = view_build(viewer, &query, NULL, &error);
        require(table || error.message[0], "a view fails with no message");
        if (!table)
            continue;
        export_and_check(table, &query, &seed);
        table_free(table);
    }
    viewer_free(viewer);
}
