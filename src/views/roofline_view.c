/* The roofline: a row for each loop, region or kernel, and then one for each roof. */
#include "prentice/roofline_analysis.h"
#include "prentice/roofline_chart.h"
#include "views/request.h"

#include <stdlib.h>

#define AT(member) offsetof(struct roofline_row, member)

static const struct column columns[] = {
    {.key = "mark",
     .title = "",
     .help = "The point's letter in the chart",
     .kind = CELL_TEXT,
     .offset = AT(mark),
     .use = FOR_PEOPLE},
    {.key = "self",
     .title = "Self",
     .help = "Its time, summed over threads",
     .kind = CELL_AMOUNT,
     .offset = AT(self),
     .unit = "s"},
    {.key = "intensity",
     .title = "FLOP/B",
     .help = "Arithmetic intensity: floating-point operations for each byte moved",
     .kind = CELL_NUMBER,
     .offset = AT(intensity),
     .drop_order = 2},
    {.key = "gflops",
     .title = "GFLOP/s",
     .help = "What a point reached, or a roof allows",
     .kind = CELL_NUMBER,
     .offset = AT(gflops),
     .drop_order = 1},
    {.key = "bandwidth",
     .title = "GB/s",
     .help = "The data that a point moved in a second, or that a roof allows",
     .kind = CELL_NUMBER,
     .offset = AT(bandwidth),
     .drop_order = 5},
    {.key = "roof_pct",
     .title = "Roof%",
     .help = "The point's GFLOP/s, in percent of the roof above it",
     .kind = CELL_PERCENT,
     .offset = AT(roof_pct),
     .drop_order = 3},
    {.key = "roof_tag",
     .title = "Roof",
     .help = "The nearest roof above the point",
     .kind = CELL_TEXT,
     .offset = AT(roof_tag),
     .use = FOR_PEOPLE,
     .drop_order = 4},
    {.key = "label",
     .title = "Name",
     .help = "The loop, region, kernel or roof",
     .kind = CELL_NAME,
     .offset = AT(label),
     .use = FOR_PEOPLE},
    {.key = "name", .title = "Name", .kind = CELL_NAME, .offset = AT(row.name), .use = FOR_DATA},
    {.key = "kind", .title = "Kind", .kind = CELL_TEXT, .offset = AT(kind), .use = FOR_DATA},
    {.key = "roof", .title = "Roof", .kind = CELL_TEXT, .offset = AT(roof), .use = FOR_DATA},
    {.key = "file", .title = "File", .kind = CELL_FILE, .offset = AT(row.file), .use = FOR_DATA},
    {.key = "line", .title = "Line", .kind = CELL_LINE, .offset = AT(row.line), .use = FOR_DATA},
};

/* A roof from an option takes the place of the report's roofs of its kind. */
static void choose_roofs(const struct request *request, struct roofline *roofline)
{
    const struct roofline *reported = request->profile->roofline;
    double gflops = request->query->peak_gflops, bandwidth = request->query->peak_bandwidth;
    for (size_t i = 0; reported && i < reported->roofs.count; i++) {
        const struct roof *roof = &reported->roofs.items[i];
        bool is_replaced = known(roof->gflops) ? gflops > 0 : bandwidth > 0;
        if (!is_replaced)
            vec_push(&roofline->roofs, *roof);
    }
    if (gflops > 0)
        vec_push(&roofline->roofs, (struct roof){.name = "Peak GFLOP/s",
                                                 .label = "peak",
                                                 .gflops = gflops,
                                                 .bandwidth = UNKNOWN});
    if (bandwidth > 0)
        vec_push(&roofline->roofs, (struct roof){.name = "Peak bandwidth",
                                                 .label = "bandwidth",
                                                 .gflops = UNKNOWN,
                                                 .bandwidth = bandwidth,
                                                 .level = roofline->level});
}

static void note_level(struct table *table, enum memory_level level)
{
    static const char *const places[] = {
        [MEMORY_UNKNOWN] = "as the report's memory_bandwidth does",
        [MEMORY_L1] = "at L1 (all loads and stores)",
        [MEMORY_L2] = "at L2",
        [MEMORY_L3] = "at L3",
        [MEMORY_DRAM] = "at DRAM",
    };
    table_note(table, "Bytes are counted %s.", places[level]);
}

static bool take_reported_points(struct request *request, struct table *table,
                                 struct roofline *roofline)
{
    const struct roofline *reported = request->profile->roofline;
    const struct analysis_settings *settings = &request->query->settings;
    size_t ranks = roofline_combine_ranks(request->profile, settings->ranks, roofline);
    if (settings_have_window(settings))
        return fail(request->error, "the roofline's points are of the whole run, not of a window");
    if (!ranks)
        return fail(request->error, "this report holds no roofline points of the selected ranks");
    roofline->level = reported->level;
    note_level(table, roofline->level);
    if (ranks > 1)
        table_note(table, "GFLOP/s are the %s of %s ranks.",
                   reported->ranks_add_up ? "sum" : "mean", format_count((double)ranks).text);
    if (reported->caveat)
        table_note(table, "%s", reported->caveat);
    if (reported->caveat_for_some_ranks && settings->ranks)
        table_note(table, "%s", reported->caveat_for_some_ranks);
    bool some_threads = settings->threads && !same_text(settings->threads, "all");
    if (some_threads || settings->focus || settings->focus_path || settings->hide ||
        settings->statistic != STAT_MEAN)
        table_note(table, "Of the filters and statistics, only the choice of ranks applies here.");
    return true;
}

static bool take_points_of_metrics(struct request *request, struct table *table,
                                   struct roofline *roofline)
{
    struct analysis_settings settings = request->query->settings;
    settings.metric = "time";
    settings.statistic = STAT_MEAN;
    request->analysis = viewer_analysis(request, 0, &settings);
    if (!request->analysis || !roofline_of_metrics(request->analysis, roofline))
        return false;
    const char *formula = users_bandwidth_formula(settings.formulas);
    if (formula)
        table_note(table, "Bytes are counted by your formula, %s.", formula);
    else
        note_level(table, roofline->level);
    table_note(table, "GFLOP/s are of one thread; roofs must be too.");
    return true;
}

static bool has_reported_points(const struct profile *profile)
{
    return profile->roofline && profile->roofline->points.count;
}

static const char needed[] = "counts of both FLOP and bytes (if it has them under other names, "
                             "--derive flop_rate and memory_bandwidth)";

/* The report's own points win over the built-in formulas, and the user's formulas over both. */
static bool take_points(struct request *request, struct table *table, struct roofline *roofline)
{
    const struct profile *profile = request->profile;
    struct text_list formulas = request->query->settings.formulas;
    bool prefers_metrics = user_defines_roofline(formulas) || !has_reported_points(profile);
    if (prefers_metrics && metrics_give_roofline(profile, formulas))
        return take_points_of_metrics(request, table, roofline);
    if (has_reported_points(profile))
        return take_reported_points(request, table, roofline);
    return refuse_for_lack(request, LACK_ROOFLINE, needed);
}

static int costliest_first(const void *left, const void *right, void *context)
{
    (void)context;
    const struct roofline_point *a = left, *b = right;
    double first = add_known(0, a->seconds), second = add_known(0, b->seconds);
    if (first != second)
        return first > second ? -1 : 1;
    return compare_naturally(a->name, b->name);
}

/* The costliest points get letters, which then stay with them in any order and under any filter. */
static void add_points(struct table *table, struct roofline *roofline)
{
    sort_items(roofline->points.items, roofline->points.count, sizeof(struct roofline_point),
               costliest_first, NULL);
    char letter = 'a';
    for (size_t i = 0; i < roofline->points.count; i++) {
        const struct roofline_point *point = &roofline->points.items[i];
        struct roofline_row *row = table_add_row(table);
        row->row.name = point->name;
        row->row.function = point->function;
        row->row.file = point->file;
        row->row.line = point->line;
        row->kind = "point";
        row->label = point->label ? point->label : point->name;
        row->self = point->seconds;
        row->gflops = point->gflops;
        row->intensity = point->intensity;
        row->roof_gflops = UNKNOWN;
        if (!(point->intensity > 0 && point->gflops > 0))
            continue;
        row->bandwidth = point->gflops / point->intensity;
        if (letter <= 'z')
            row->mark = arena_format(&table->arena, "%c", letter++);
        const struct roof *roof = roofline_roof_for(roofline, point);
        if (roof) {
            row->roof = roof->name;
            row->roof_tag = roof->label;
            row->roof_gflops = roof_limit(roof, point->intensity);
            row->roof_pct = 100 * point->gflops / row->roof_gflops;
        }
    }
}

/* Bandwidths, then peaks, each from the highest down. */
static int compare_roofs(const void *left, const void *right, void *context)
{
    (void)context;
    const struct roof *a = left, *b = right;
    if (known(a->gflops) != known(b->gflops))
        return known(a->gflops) ? 1 : -1;
    double first = roof_limit(a, 1), second = roof_limit(b, 1);
    return first == second ? compare_naturally(a->name, b->name) : first > second ? -1 : 1;
}

/* After the points are arranged: no filter, order or limit takes a roof away. */
static void add_roofs(struct table *table, struct roofline *roofline)
{
    sort_items(roofline->roofs.items, roofline->roofs.count, sizeof(struct roof), compare_roofs,
               NULL);
    for (size_t i = 0; i < roofline->roofs.count; i++) {
        const struct roof *roof = &roofline->roofs.items[i];
        struct roofline_row *row = table_add_row(table);
        row->row.name = roof->name;
        row->kind = "roof";
        row->is_roof = true;
        row->label = arena_format(&table->arena, "%s roof", roof->label);
        row->tag = roof->is_minor ? NULL : roof->label;
        row->gflops = roof->gflops;
        row->bandwidth = roof->bandwidth;
        row->roof_gflops = UNKNOWN;
    }
    table->unlimited_count += roofline->roofs.count;
    if (!roofline->roofs.count)
        table_note(table, "The report has no roofs: give --peak-gflops and --peak-bandwidth.");
}

static struct table *build_roofline(struct request *request)
{
    static const char *const order[] = {"self", NULL};
    static const char *const data_order[] = {"name", "kind",      "intensity", "gflops",
                                             "self", "bandwidth", "roof",      "roof_pct",
                                             "file", "line",      NULL};
    struct table *table = table_new(sizeof(struct roofline_row), columns, COUNT_OF(columns));
    table->title = "Roofline";
    table->data_order = data_order;
    table->metric = "time";
    table->unit = "s";
    struct roofline roofline = {0};
    bool done = take_points(request, table, &roofline);
    if (done) {
        choose_roofs(request, &roofline);
        add_points(table, &roofline);
        done = arrange_rows(request, table, order);
    }
    if (done)
        add_roofs(table, &roofline);
    free(roofline.points.items);
    free(roofline.roofs.items);
    if (done)
        return table;
    table_free(table);
    return NULL;
}

static bool holds_points(const struct profile *profile, struct evidence evidence)
{
    (void)evidence;
    return has_reported_points(profile) || metrics_give_roofline(profile, (struct text_list){0});
}

const struct view_descriptor roofline_view = {
    .name = "roofline",
    .title = "Roofline",
    .help = "GFLOP/s against arithmetic intensity, under the machine's roofs",
    .keys = "^",
    .build = build_roofline,
    .need = {.is_met = holds_points,
             .what = needed,
             .lack = LACK_ROOFLINE,
             .formulas_may_meet_it = true},
    .options = (const char *const[]){"peak-gflops", "peak-bandwidth", NULL},
    .picture = &roofline_picture,
};
