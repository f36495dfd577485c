/* Counters and derived figures, in the report's order, after the counters that are metrics. */
#include "prentice/times.h"
#include "views/counter_metrics.h"

#include <stdlib.h>

enum { MOST_UNABRIDGED_ROWS = 200000 };

struct counter_row {
    struct row row;
    const char *counter, *unit;
    double value;
};

#define AT(member) offsetof(struct counter_row, member)

static const struct column columns[] = {
    {.key = "name",
     .title = "Function",
     .help = "The function or region; none for the whole run",
     .kind = CELL_NAME,
     .offset = AT(row.name)},
    {.key = "rank",
     .title = "Rank",
     .help = "Where it is given per rank",
     .kind = CELL_INDEX,
     .offset = AT(row.rank)},
    {.key = "counter",
     .title = "Counter",
     .help = "As the report names it",
     .kind = CELL_TEXT,
     .offset = AT(counter)},
    {.key = "value",
     .title = "Value",
     .help = "As printed",
     .kind = CELL_NUMBER,
     .offset = AT(value)},
    {.key = "unit",
     .title = "Unit",
     .help = "As printed",
     .kind = CELL_TEXT,
     .offset = AT(unit),
     .drop_order = 1},
};

static const struct column thread_column = {.key = "thread",
                                            .title = "Thread",
                                            .help = "Where it is given per thread",
                                            .kind = CELL_INDEX,
                                            .offset = AT(row.thread)};

struct counter_choice choose_counters(const struct analysis_settings *settings)
{
    struct counter_choice choice = {0};
    if (settings->ranks)
        rank_set_parse(&choice.ranks, settings->ranks);
    if (settings->threads)
        rank_set_parse(&choice.threads,
                       same_text(settings->threads, "main") ? "0" : settings->threads);
    return choice;
}

static bool allows(const struct rank_set *set, int32_t number)
{
    return number < 0 || !set->ranges.count || rank_set_has(set, number);
}

bool is_counter_selected(const struct counter_choice *choice, const struct counter *counter)
{
    return allows(&choice->ranks, counter->rank) && allows(&choice->threads, counter->thread);
}

void counter_choice_free(struct counter_choice *choice)
{
    rank_set_free(&choice->ranks);
    rank_set_free(&choice->threads);
}

static bool has_counters_of(const struct profile *profile, const char *name)
{
    struct counter_cursor cursor = {0};
    for (struct counter counter; name && profile_next_counter(profile, &cursor, &counter);)
        if (same_text(counter.name, name))
            return true;
    return false;
}

/* The mean of its readings in the span, or what a running total gained there. Unknown if there is
 * no reading. */
static double gauge_over(const struct gauge *gauge, struct time_span span)
{
    double before = 0, last = UNKNOWN, sum = 0, count = 0;
    for (size_t i = 0; i < gauge->readings.count; i++) {
        const struct gauge_reading *reading = &gauge->readings.items[i];
        if (reading->time < span.from) {
            before = reading->mean;
        } else if (reading->time < span.to) {
            last = reading->mean;
            sum += last;
            count++;
        }
    }
    if (count == 0)
        return UNKNOWN;
    return gauge->is_running_total ? last - before : sum / count;
}

/* Counters are of the whole run, so a window has only what the report gives over time. */
static struct table *build_from_gauges(struct request *request)
{
    struct times_info times = profile_times(request->profile);
    if (!times.gauge_count) {
        fail(request->error,
             "this report holds counters only for the whole run, and not for a window of time");
        return NULL;
    }
    struct table *table = table_new(sizeof(struct counter_row), columns, COUNT_OF(columns));
    table->title = "Counters";
    table->nameless_row = "(window)";
    table_note(table, "Means over the window and all ranks; of a running total, what it gained.");
    for (size_t i = 0; i < times.gauge_count; i++) {
        struct counter_row *row = table_add_row(table);
        row->counter = times.gauges[i].name;
        row->value = gauge_over(&times.gauges[i], request->query->settings.window);
        row->unit = times.gauges[i].unit;
    }
    return arranged(request, table, NULL);
}

static void add_counter(struct table *table, const struct counter *counter)
{
    struct counter_row *row = table_add_row(table);
    row->row.name = counter->name;
    row->row.rank = counter->rank;
    row->row.thread = counter->thread;
    row->counter = counter->counter;
    row->value = counter->value;
    row->unit = counter->unit;
}

static bool add_counter_metrics(struct request *request, struct table *table)
{
    if (!has_counter_metrics(request->profile))
        return true;
    struct counter_list counters = {0};
    bool done = list_counter_metrics(request, table, &counters);
    for (size_t i = 0; i < counters.list.count; i++)
        add_counter(table, &counters.list.items[i]);
    free(counters.list.items);
    table_note(table, "A function's hardware counters are without its callees.");
    return done;
}

/* Keeps the rows that come first under the query's filter and order, and counts the others that
 * pass the filter. Doing so whenever the table is twice too long keeps the same rows as doing so
 * once at the end would, in less memory. */
static bool abridge(const struct request *request, struct table *table, size_t *left_out)
{
    if (!request->query->may_abridge || table->row_count <= MOST_UNABRIDGED_ROWS)
        return true;
    struct query query = *request->query;
    struct request shorter = *request;
    query.limit = MOST_UNABRIDGED_ROWS;
    shorter.query = &query;
    if (!arrange_rows(&shorter, table, NULL))
        return false;
    *left_out += table->unlimited_count - table->row_count;
    return true;
}

/* `name` is the only function to list, or null. */
static bool add_printed_counters(const struct request *request, struct table *table,
                                 const char *name)
{
    const struct query *query = request->query;
    struct counter_choice choice = choose_counters(&query->settings);
    struct counter_cursor cursor = {0};
    bool any_selected = table->row_count > 0, any_wider = false, done = true;
    bool keeps_the_first = query->may_abridge && !query->sort && !query->filter;
    size_t left_out = 0;
    for (struct counter counter;
         done && profile_next_counter(request->profile, &cursor, &counter);) {
        if ((counter.thread != ALL_THREADS && query->settings.by != BY_THREAD) ||
            (name && !same_text(counter.name, name)) || !is_counter_selected(&choice, &counter))
            continue;
        any_selected = true;
        any_wider |= (counter.rank == NO_RANK && choice.ranks.ranges.count) ||
                     (counter.thread == ALL_THREADS && choice.threads.ranges.count);
        if (keeps_the_first && table->row_count >= MOST_UNABRIDGED_ROWS)
            left_out++;
        else
            add_counter(table, &counter);
        if (table->row_count == (size_t)2 * MOST_UNABRIDGED_ROWS)
            done = abridge(request, table, &left_out);
    }
    counter_choice_free(&choice);
    if (!any_selected)
        return fail(request->error,
                    "this report holds no counters of the selected ranks and threads");
    if (!done || !abridge(request, table, &left_out))
        return false;
    if (any_wider)
        table_note(table,
                   "Rows without a rank or thread are of all of them, not of the selection.");
    table->is_abridged = left_out > 0;
    if (left_out)
        table_note(table,
                   "The counters are too many to list: %s more are left out. Select ranks or a "
                   "function; CSV and JSON have them all.",
                   format_count((double)left_out).text);
    return true;
}

static struct table *build_counters(struct request *request)
{
    bool has_only_metrics =
        !request->profile->counters.count && has_counter_metrics(request->profile);
    if (settings_have_window(&request->query->settings) && !has_only_metrics)
        return build_from_gauges(request);
    const struct profile *profile = request->profile;
    const struct query *query = request->query;
    bool by_thread = query->settings.by == BY_THREAD;
    const char *name =
        has_counters_of(profile, query->selection.function) ? query->selection.function : NULL;
    struct table *table = table_new(sizeof(struct counter_row), columns, 2);
    if (by_thread)
        table_add_columns(table, &thread_column, 1);
    table_add_columns(table, columns + 2, COUNT_OF(columns) - 2);
    table->title = name ? arena_format(&table->arena, "Counters of %s", name) : "Counters";
    table->nameless_row = "(whole run)";
    if (add_counter_metrics(request, table) && add_printed_counters(request, table, name))
        return arranged(request, table, NULL);
    table_free(table);
    return NULL;
}

static bool holds_counters(const struct profile *profile, struct evidence evidence)
{
    (void)evidence;
    return profile->counters.count > 0 || has_counter_metrics(profile);
}

const struct view_descriptor counters_view = {
    .name = "counters",
    .title = "Counters",
    .help = "Counters and derived figures",
    .keys = "8",
    .build = build_counters,
    .need = {.is_met = holds_counters, .what = "counters", .lack = LACK_COUNTERS},
};
