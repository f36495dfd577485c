/* The whole program, a function, a call path, a line or a counter on each rank or thread. */
#include "views/baseline.h"
#include "views/metric_columns.h"

#include "prentice/rank_set.h"

#include <stdlib.h>

struct rank_row {
    struct row row;
    const char *host;
    double self, total, calls, mpi, compute, base, bar;
};

#define AT(member) offsetof(struct rank_row, member)

static const struct column columns[] = {
    {.key = "rank",
     .title = "Rank",
     .help = "The rank (PE)",
     .kind = CELL_INDEX,
     .offset = AT(row.rank)},
    {.key = "thread",
     .title = "Thread",
     .help = "0 is the main thread",
     .kind = CELL_INDEX,
     .offset = AT(row.thread)},
    {.key = "host",
     .title = "Host",
     .help = "Where it ran",
     .kind = CELL_TEXT,
     .offset = AT(host),
     .drop_order = 2},
    {.key = "self",
     .title = "Self",
     .help = "Cost without callees",
     .kind = CELL_AMOUNT,
     .offset = AT(self),
     .drop_order = 1},
    {.key = "total",
     .title = "Total",
     .help = "Cost with callees, or the run time",
     .kind = CELL_AMOUNT,
     .offset = AT(total)},
    {.key = "calls",
     .title = "Calls",
     .help = "Times entered",
     .kind = CELL_COUNT,
     .offset = AT(calls),
     .drop_order = 4},
};

static const struct column program_columns[] = {
    {.key = "mpi",
     .title = "MPI",
     .help = "In MPI calls and beneath them",
     .kind = CELL_AMOUNT,
     .offset = AT(mpi),
     .drop_order = 1},
    {.key = "compute",
     .title = "Compute",
     .help = "The rest",
     .kind = CELL_AMOUNT,
     .offset = AT(compute),
     .drop_order = 1},
};

static const struct column bar_column = {.key = "bar",
                                         .title = "",
                                         .help = "Against the largest",
                                         .kind = CELL_BAR,
                                         .offset = AT(bar),
                                         .use = FOR_PEOPLE,
                                         .drop_order = 3};

/* A name that is no counter takes a pass over all of them, which may be millions: ask this last. */
static bool is_counter_named(const struct profile *profile, const char *name)
{
    struct counter_cursor cursor = {0};
    for (struct counter counter; profile_next_counter(profile, &cursor, &counter);)
        if (counter.rank != NO_RANK && same_text(counter.counter, name))
            return true;
    return false;
}

static bool is_function_named(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        if (same_text(profile->functions.items[i].name, name))
            return true;
    return false;
}

/* A counter can be asked for as such, as a metric or as a function. A report that has nothing else
 * per rank shows its first. */
static struct counter wanted_counter(const struct request *request)
{
    const struct profile *profile = request->profile;
    const struct selection *selection = &request->query->selection;
    const char *metric = request->query->settings.metric;
    if (selection->counter)
        return (struct counter){.counter = selection->counter, .name = selection->function};
    if (metric && profile_find_metric(profile, metric) == NO_ID &&
        is_counter_named(profile, metric))
        return (struct counter){.counter = metric, .name = selection->function};
    if (selection->function && !is_function_named(profile, selection->function) &&
        is_counter_named(profile, selection->function))
        return (struct counter){.counter = selection->function};
    struct evidence has = evidence_of(profile, profile->main_metric);
    for (size_t i = 0; !has.ranks && !has.functions && i < profile->counters.count; i++)
        if (profile->counters.items[i].rank != NO_RANK && !selection->function && !metric)
            return profile->counters.items[i];
    return (struct counter){0};
}

static struct rank_row *add_rank_value(struct table *table, const struct rank_value *rank_value)
{
    struct rank_row *row = table_add_row(table);
    row->row.rank = rank_value->rank;
    row->row.thread = rank_value->thread;
    row->host = rank_value->host;
    row->self = rank_value->self;
    row->total = rank_value->total;
    row->calls = rank_value->calls;
    row->mpi = rank_value->mpi;
    row->compute = rank_value->total - rank_value->mpi;
    return row;
}

static struct rank_value unknown_rank_value(const struct profile *profile, int32_t rank,
                                            int32_t thread)
{
    const struct rank *held = profile_find_rank(profile, rank);
    return (struct rank_value){rank,    thread, held ? held->host : NULL, UNKNOWN, UNKNOWN,
                               UNKNOWN, UNKNOWN};
}

static void measure_charted(struct table *table)
{
    const struct column *charted = table_column(table, table->charted);
    double sum = 0, count = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        double value = cell_number(table_row(table, i), charted);
        table->min = fmin(table->min, value);
        table->max = fmax(table->max, value);
        sum = add_known(sum, value);
        count += known(value);
    }
    table->mean = count > 0 ? sum / count : UNKNOWN;
    /* Waiting makes all totals alike, so the whole program's bar is of the rest. */
    const struct column *drawn =
        table_has_values(table, "compute") ? table_column(table, "compute") : charted;
    for (size_t i = 0; i < table->row_count; i++) {
        struct rank_row *row = table_edit_row(table, i);
        row->bar = table->max > 0 ? 100 * (cell_number(&row->row, drawn) / table->max) : UNKNOWN;
    }
    table_add_columns(table, &bar_column, 1);
}

static bool list_counter(struct request *request, struct table *table, struct counter wanted)
{
    if (settings_have_window(&request->query->settings))
        return fail(request->error,
                    "this report holds %s only for the whole run, and not for a window of time",
                    wanted.counter);
    struct counter_choice choice = choose_counters(&request->query->settings);
    bool by_thread = request->query->settings.by == BY_THREAD;
    struct map seen = {0};
    struct counter_cursor cursor = {0};
    for (struct counter counter; profile_next_counter(request->profile, &cursor, &counter);) {
        uint64_t key = map_pair((uint32_t)counter.rank, (uint32_t)counter.thread);
        if (counter.rank == NO_RANK || (counter.thread != ALL_THREADS) != by_thread ||
            !same_text(counter.counter, wanted.counter) || !same_text(counter.name, wanted.name) ||
            !is_counter_selected(&choice, &counter))
            continue;
        if (map_get(&seen, key) != NO_ID) {
            if (!table->notes.count)
                table_note(table,
                           "The report gives this counter several times; this is the first.");
            continue;
        }
        map_put(&seen, key, 0);
        struct rank_value rank_value =
            unknown_rank_value(request->profile, counter.rank, counter.thread);
        rank_value.self = rank_value.total = counter.value;
        add_rank_value(table, &rank_value);
        table->metric = counter.counter;
        table->unit = counter.unit ? counter.unit : "count";
    }
    map_free(&seen);
    counter_choice_free(&choice);
    table->title = arena_format(&table->arena, "%s%s%s by rank", wanted.name ? wanted.name : "",
                                wanted.name ? ": " : "", wanted.counter);
    table_keep_for_data(table, (const char *[]){"self", NULL});
    table->charted = "total";
    measure_charted(table);
    return table->row_count ||
           fail(request->error, "this report has no counter '%s' for the selected %s",
                wanted.counter, by_thread ? "threads" : "ranks");
}

static bool choose_target(struct request *request, struct target *target, struct buffer *name)
{
    const struct selection *selection = &request->query->selection;
    *target = (struct target){.file = selection->line.file, .line = selection->line.number};
    if (!select_function(request, &target->function) || !select_path(request, &target->path))
        return false;
    const char *function =
        target->function == NO_ID ? NULL : function_label(request->profile, target->function);
    if (selection->line.number > 0 && analysis_info_of(request->analysis)->evidence.lines) {
        target->kind = TARGET_LINE;
        buffer_format(name, "%s:%d", target->file ? base_name(target->file) : "line", target->line);
    } else if (target->path != NO_PATH && analysis_info_of(request->analysis)->evidence.paths) {
        target->kind = TARGET_PATH;
        buffer_add(name, function                ? function
                         : selection->path_names ? selection->path_names
                                                 : "a frame");
    } else {
        target->kind = function ? TARGET_FUNCTION : TARGET_PROGRAM;
        buffer_add(name, function ? function : "the whole program");
    }
    return true;
}

static bool has_nonzero(const struct table *table, const char *key)
{
    const struct column *column = table_column(table, key);
    for (size_t i = 0; i < table->row_count; i++)
        if (fabs(cell_number(table_row(table, i), column)) > 0)
            return true;
    return false;
}

static const char *key_to_chart(const struct table *table, enum target_kind kind)
{
    bool self_first = kind == TARGET_FUNCTION || kind == TARGET_LINE;
    const char *keys[] = {self_first ? "self" : "total", self_first ? "total" : "self", "mpi"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (has_nonzero(table, keys[i]))
            return keys[i];
    return table_has_values(table, keys[0]) ? keys[0] : keys[1];
}

static void add_base(struct request *request, struct table *table, const struct target *target)
{
    static const struct column base_column = {.key = "base",
                                              .title = "Base",
                                              .help = "The charted value in the baseline",
                                              .kind = CELL_AMOUNT,
                                              .offset = AT(base),
                                              .drop_order = 1};
    struct rank_values rank_values = {0};
    baseline_rank_values(request, target, &rank_values);
    table_add_columns(table, &base_column, 1);
    for (size_t i = 0, at = 0; i < table->row_count; i++) {
        struct rank_row *row = table_edit_row(table, i);
        const struct rank_value *entries = rank_values.entries.items;
        while (at < rank_values.entries.count &&
               (entries[at].rank < row->row.rank ||
                (entries[at].rank == row->row.rank && entries[at].thread < row->row.thread)))
            at++;
        if (at == rank_values.entries.count || entries[at].rank != row->row.rank ||
            entries[at].thread != row->row.thread)
            row->base = UNKNOWN;
        else
            row->base = same_text(table->charted, "self")    ? entries[at].self
                        : same_text(table->charted, "total") ? entries[at].total
                                                             : entries[at].mpi;
    }
    free(rank_values.entries.items);
}

/* The few ranks that a summary names are its extremes, and their mean is not the run's. */
static double printed_mean(const struct request *request, const struct table *table,
                           const struct target *target)
{
    const struct flat *flat = analysis_flat(request->analysis, GROUP_BY_FUNCTION);
    bool of_self = same_text(table->charted, "self");
    if (target->kind == TARGET_PROGRAM && same_text(table->charted, "total"))
        return analysis_reported_run(request->analysis).total;
    for (size_t i = 0; flat && target->kind == TARGET_FUNCTION && i < flat->entries.count; i++)
        if (flat->entries.items[i].function == target->function)
            return of_self ? flat->entries.items[i].cost.self_mean
                           : flat->entries.items[i].cost.total_mean;
    return UNKNOWN;
}

static bool list_costs(struct request *request, struct table *table)
{
    struct target target;
    struct rank_values rank_values = {0};
    struct buffer name = {0};
    bool done = request_analysis(request) && choose_target(request, &target, &name) &&
                analysis_rank_values(request->analysis, &target, &rank_values);
    const struct analysis_settings *settings = &request->query->settings;
    if (done && !rank_values.entries.count &&
        (settings->focus || settings->focus_path || settings->hide))
        done = fail(request->error, "nothing of %s is left under this focus and hiding", name.data);
    if (done && !analysis_info_of(request->analysis)->settings_reach_ranks)
        table_note(table, "This report has no call paths per rank, so focus and hiding do not "
                          "change these values.");
    if (done && !rank_values.entries.count) {
        char *what =
            xformat("values of single %s for %s",
                    request->query->settings.by == BY_THREAD ? "threads" : "ranks", name.data);
        done = refuse_for_lack(request, LACK_RANKS, what);
        free(what);
    }
    if (done) {
        if (target.kind == TARGET_PROGRAM) {
            table_add_columns(table, program_columns, COUNT_OF(program_columns));
            table_keep_for_data(table, (const char *[]){"self", NULL});
        }
        for (size_t i = 0; i < rank_values.entries.count; i++)
            add_rank_value(table, &rank_values.entries.items[i]);
        table->charted = key_to_chart(table, target.kind);
        measure_charted(table);
        const struct analysis_info *info = analysis_info_of(request->analysis);
        table->is_excerpt = !info->ranks && !info->narrowed &&
                            table->row_count < (size_t)request->profile->rank_count;
        if (table->is_excerpt)
            table->mean = printed_mean(request, table, &target);
        if (viewer_run_count(request->viewer) > 1)
            add_base(request, table, &target);
        table->title = arena_format(&table->arena, "%s by %s%s: %s",
                                    table_column(table, table->charted)->title,
                                    request->query->settings.by == BY_THREAD ? "thread" : "rank",
                                    target.kind == TARGET_PATH ? ", one call path" : "", name.data);
        done = add_metric_columns(request, table,
                                  &(struct result_request){RESULT_RANKS, .target = &target});
    }
    free(rank_values.entries.items);
    free(name.data);
    return done;
}

/* A few missing ranks get an empty row each; where most are missing, a note says so. */
static void mark_unknown_ranks(const struct request *request, struct table *table,
                               const struct rank_set *chosen)
{
    const struct profile *profile = request->profile;
    struct rank_set listed = {0};
    for (size_t i = 0; i < table->row_count; i++)
        rank_set_add(&listed, table_row(table, i)->rank, table_row(table, i)->rank);
    VEC(int32_t) missing = {0};
    for (int32_t rank = 0; rank < profile->rank_count; rank++)
        if ((!chosen->ranges.count || rank_set_has(chosen, rank)) && !rank_set_has(&listed, rank))
            vec_push(&missing, rank);
    size_t present = rank_set_size(&listed);
    if (missing.count && request->query->settings.by == BY_RANK) {
        table_note(table, "The report gives %zu of these %zu ranks; the others are unknown.",
                   present, present + missing.count);
        for (size_t i = 0; missing.count <= present && i < missing.count; i++) {
            struct rank_value rank_value =
                unknown_rank_value(profile, missing.items[i], ALL_THREADS);
            add_rank_value(table, &rank_value);
        }
    }
    free(missing.items);
    rank_set_free(&listed);
}

static struct table *build_ranks(struct request *request)
{
    static const char *const order[] = {"rank", "thread", NULL};
    struct table *table = table_new(sizeof(struct rank_row), columns, COUNT_OF(columns));
    struct rank_set chosen = {0};
    if (request->query->settings.ranks)
        rank_set_parse(&chosen, request->query->settings.ranks);
    struct counter counter = wanted_counter(request);
    bool done =
        counter.counter ? list_counter(request, table, counter) : list_costs(request, table);
    if (done)
        mark_unknown_ranks(request, table, &chosen);
    rank_set_free(&chosen);
    if (done)
        return arranged(request, table, order);
    table_free(table);
    return NULL;
}

static bool has_counters_per_rank(const struct profile *profile)
{
    for (size_t i = 0; i < profile->counters.count; i++)
        if (profile->counters.items[i].rank != NO_RANK)
            return true;
    return false;
}

static bool holds_ranks(const struct profile *profile, struct evidence evidence)
{
    return evidence.ranks || has_counters_per_rank(profile) ||
           (profile->rank_count == 1 && evidence.functions);
}

const struct view_descriptor ranks_view = {
    .name = "ranks",
    .title = "Ranks",
    .help = "A function, or the whole program, on each rank",
    .keys = "4",
    .build = build_ranks,
    .need = {.is_met = holds_ranks, .what = "values of single ranks", .lack = LACK_RANKS},
    .options = (const char *const[]){"chart", "columns", NULL},
    .formulas = SHOWS_ANY_FORMULA,
    .lists_ranks = true,
    .picture = &rank_chart_picture,
};
