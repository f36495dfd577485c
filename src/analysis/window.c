/* Intervals are clipped to the window; a call or a sample counts if it starts inside. Example: with
 * the window from 2 to 5 s, a call from 1 to 3 s has a self of 1 s and no call, and one from 4 to
 * 9 s has 1 s and one call. */
#include "analysis/window.h"

#include "prentice/builder.h"
#include "prentice/parallel.h"
#include "prentice/times.h"

#include <stdlib.h>

/* The rows of the paths that occur in the window. */
struct window_rows {
    struct row_source source;
    const struct row_source *whole_run; /* says which paths have a known value */
    const struct row_source *sums;      /* null if all are 0 */
    const bool *occurs;
};

struct window {
    struct profile *sums; /* has the profile's locations, and keeps the values in bounded memory */
    bool *occurs;         /* by node: it, or a path beneath it, was seen in the window */
    struct window_rows self, calls;
};

/* What one location did in the window. */
struct location_sums {
    struct node_sums {
        double self, calls;
        bool seen;
    } * by_node;
    VEC(uint32_t) seen_nodes;
    struct error error;
};

struct summing {
    const struct profile *profile;
    uint32_t metric;
    enum metric_timing timing;
    struct time_span span;
    const struct progress *progress;
    struct location_sums *slots;
    struct window *window;
};

static struct node_sums *see(struct location_sums *sums, uint32_t node)
{
    struct node_sums *held = &sums->by_node[node];
    if (!held->seen)
        vec_push(&sums->seen_nodes, node);
    held->seen = true;
    return held;
}

static void sum_records(const struct summing *summing, uint32_t location,
                        struct location_sums *sums)
{
    const struct time_span span = summing->span;
    struct time_cursor *cursor = time_cursor_open(summing->profile, location, span.from);
    struct time_record record, place = {.node = NO_ID};
    while (time_cursor_next(cursor, &record, &sums->error)) {
        bool is_inside = record.node != NO_ID && time_span_holds(span, record.time);
        if (record.event == TIME_SAMPLE) {
            if (is_inside && record.metric == summing->metric)
                see(sums, record.node)->self += record.value;
            /* The record that ends the present interval may be far off. Any later one shows that
             * the interval reaches the window's end. */
            if (record.time < span.to)
                continue;
        }
        nanoseconds spent = time_span_overlap(span, place.time, record.time);
        if (spent && place.node != NO_ID) {
            struct node_sums *held = see(sums, place.node);
            if (summing->timing == TIMING_INTERVALS)
                held->self += (double)spent;
        }
        if (record.time >= span.to)
            break;
        if (is_inside && record.event == TIME_ENTER)
            see(sums, record.node)->calls++;
        place = record;
    }
    time_cursor_close(cursor);
}

struct wait_summing {
    const struct summing *summing;
    struct location_sums *sums;
};

static void sum_wait(void *context, const struct wait *wait)
{
    const struct wait_summing *to = context;
    if (wait->metric == to->summing->metric)
        see(to->sums, wait->node)->self +=
            (double)time_span_overlap(to->summing->span, wait->start, wait->end);
}

static void sum_location(void *context, size_t slot, size_t location)
{
    const struct summing *summing = context;
    struct location_sums *sums = &summing->slots[slot];
    if (sums->error.kind != ERROR_NONE || !progress_continue(summing->progress, &sums->error))
        return;
    sum_records(summing, (uint32_t)location, sums);
    if (summing->timing == TIMING_WAITS)
        profile_visit_waits(summing->profile, (uint32_t)location, summing->span, sum_wait,
                            &(struct wait_summing){summing, sums}, &sums->error);
}

static void keep_location(void *context, size_t slot, size_t location)
{
    const struct summing *summing = context;
    struct location_sums *sums = &summing->slots[slot];
    double divisor = summing->profile->metrics.items[summing->metric].divisor;
    for (size_t i = 0; i < sums->seen_nodes.count; i++) {
        uint32_t node = sums->seen_nodes.items[i];
        struct node_sums held = sums->by_node[node];
        if (summing->timing != TIMING_SAMPLES)
            held.self /= NANOSECONDS_PER_SECOND / divisor;
        if (held.self != 0)
            profile_add(summing->window->sums, 0, node, (uint32_t)location, held.self);
        if (held.calls != 0)
            profile_add_calls(summing->window->sums, CALLS_PATH, node, (uint32_t)location,
                              held.calls);
        summing->window->occurs[node] = true;
        sums->by_node[node] = (struct node_sums){0};
    }
    sums->seen_nodes.count = 0;
}

static bool sum_locations(struct summing *summing, struct error *error)
{
    const struct profile *profile = summing->profile;
    /* A pooled tree has one column, and no location. */
    size_t columns = profile->locations.count ? profile->locations.count : 1;
    size_t slots = parallel_width();
    summing->slots = xcalloc(slots, sizeof *summing->slots);
    for (size_t i = 0; i < slots; i++)
        summing->slots[i].by_node = xcalloc(profile->nodes.count, sizeof(struct node_sums));
    parallel_run_in_order(slots, columns, sum_location, keep_location, summing);
    bool summed = true;
    for (size_t i = 0; i < slots; i++) {
        if (summed && summing->slots[i].error.kind != ERROR_NONE) {
            *error = summing->slots[i].error;
            summed = false;
        }
        free(summing->slots[i].by_node);
        free(summing->slots[i].seen_nodes.items);
    }
    free(summing->slots);
    return summed && profile_finish(summing->window->sums, error);
}

static bool has_row(const struct row_source *source, uint32_t node)
{
    const struct window_rows *rows = (const struct window_rows *)source;
    return rows->occurs[node] && rows->whole_run->has(rows->whole_run, node);
}

static bool add_row(const struct row_source *source, uint32_t node, double *sums, void *scratch,
                    struct error *error)
{
    const struct window_rows *rows = (const struct window_rows *)source;
    return !rows->sums || !has_row(source, node) || !rows->sums->has(rows->sums, node) ||
           rows->sums->add(rows->sums, node, sums, scratch, error);
}

static const struct row_source *serve(struct window_rows *rows, const struct row_source *whole_run,
                                      const struct row_source *sums, const bool *occurs)
{
    *rows = (struct window_rows){
        .source = {.has = has_row, .add = add_row, .scratch_size = sums ? sums->scratch_size : 0},
        .whole_run = whole_run,
        .sums = sums,
        .occurs = occurs};
    return whole_run ? &rows->source : NULL;
}

/* False if no path occurs. */
static bool mark_callers(const struct profile *profile, bool *occurs)
{
    bool any = false;
    for (size_t node = profile->nodes.count; node-- > 0;) {
        uint32_t parent = profile->nodes.items[node].parent;
        if (occurs[node] && parent != NO_ID)
            occurs[parent] = true;
        any |= occurs[node];
    }
    return any;
}

static bool refuse_empty_window(const struct profile *profile, struct time_span span,
                                struct error *error)
{
    struct buffer window = {0};
    time_span_describe(span, &window);
    fail(error, "nothing was recorded in the window (%s); the report's times end at %s",
         buffer_text(&window), format_amount(to_seconds(profile_times(profile).end), "s").text);
    free(window.data);
    return false;
}

static struct profile *profile_with_locations_of(const struct profile *profile)
{
    struct profile *sums = profile_new(NULL);
    profile_metric(sums, "self", NULL);
    /* Only the count of locations matters. The real ranks and threads would give too few, since a
     * lane has the same as its thread. */
    for (size_t i = 0; i < profile->locations.count; i++)
        profile_location(sums, 0, (int32_t)i);
    return sums;
}

struct window *window_apply(struct metric_data *data, struct time_span span,
                            const struct progress *progress, struct error *error)
{
    const struct profile *profile = data->profile;
    struct summing summing = {.profile = profile,
                              .metric = data->metric_id,
                              .timing = profile_metric_timing(profile, data->metric_id),
                              .span = span,
                              .progress = progress};
    if (summing.timing == TIMING_NONE) {
        fail(error, "this report holds %s only for the whole run, and not for a window of time",
             profile->metrics.items[data->metric_id].name);
        return NULL;
    }
    struct window *window = summing.window = xcalloc(1, sizeof *window);
    window->sums = profile_with_locations_of(profile);
    window->occurs = xcalloc(profile->nodes.count, sizeof *window->occurs);
    if (!sum_locations(&summing, error) ||
        !(mark_callers(profile, window->occurs) || refuse_empty_window(profile, span, error))) {
        window_free(window);
        return NULL;
    }
    /* Flat values and printed figures are of the whole run, and are left behind. */
    *data = (struct metric_data){
        .profile = profile,
        .metric_id = data->metric_id,
        .values[VALUES_PATH] =
            serve(&window->self, data->values[VALUES_PATH],
                  window->sums->metrics.items[0].rows[VALUES_PATH], window->occurs),
        .calls[CALLS_PATH] = serve(&window->calls, data->calls[CALLS_PATH],
                                   window->sums->calls[CALLS_PATH], window->occurs),
    };
    return window;
}

void window_free(struct window *window)
{
    if (!window)
        return;
    profile_free(window->sums);
    free(window->occurs);
    free(window);
}
