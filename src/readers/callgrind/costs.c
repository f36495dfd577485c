#include "costs.h"

#include <stdlib.h>
#include <string.h>

enum line_mark {
    LINE_RECURSES = 1,    /* it calls an inner level */
    LINE_OUTER_CALLS = 2, /* the outermost level calls from it */
};

static double *row_of(const struct costs *costs, const struct sums *sums, size_t row)
{
    return sums->values.items + row * costs->event_count;
}

static double *row_for(const struct costs *costs, struct sums *sums, uint32_t id)
{
    while (sums->row_by_id.count <= id)
        vec_push(&sums->row_by_id, NO_ID);
    uint32_t row = sums->row_by_id.items[id];
    if (row < sums->ids.count && sums->ids.items[row] == id)
        return row_of(costs, sums, row);
    row = sums->row_by_id.items[id] = (uint32_t)sums->ids.count;
    vec_push(&sums->ids, id);
    vec_reserve(&sums->values, sums->ids.count * costs->event_count);
    return memset(row_of(costs, sums, row), 0, costs->event_count * sizeof(double));
}

static void add_to(const struct costs *costs, struct sums *sums, uint32_t id, const double *values)
{
    double *row = row_for(costs, sums, id);
    for (size_t i = 0; i < costs->event_count; i++)
        row[i] += values[i];
}

static uint8_t *marks_of(struct costs *costs, uint32_t line)
{
    while (costs->line_marks.count <= line)
        vec_push(&costs->line_marks, 0);
    return &costs->line_marks.items[line];
}

static uint32_t line_at(const struct costs *costs, const struct place *place)
{
    if (!place->file || !place->line)
        return NO_ID;
    return profile_line(costs->profile, place->in.function, place->file, place->line);
}

static void emit_values(const struct costs *costs, enum value_kind value_kind, uint32_t key,
                        const double *values)
{
    for (size_t i = 0; i < costs->event_count; i++)
        profile_add_flat(costs->profile, costs->metrics[i], value_kind, key, costs->location,
                         values[i]);
}

/* Adds `values`, but only for the events whose `unless_zero` is not 0. Most lines have no cache
 * misses at all, and this keeps them out of those metrics. */
static void emit_line_values(const struct costs *costs, enum value_kind value_kind, uint32_t line,
                             const double *values, const double *unless_zero)
{
    for (size_t i = 0; i < costs->event_count; i++)
        if (unless_zero[i] != 0)
            profile_add_flat(costs->profile, costs->metrics[i], value_kind, line, costs->location,
                             values[i]);
}

static void add_line_total(struct costs *costs, bool inner, uint32_t line, const double *values)
{
    if (inner)
        add_to(costs, &costs->inner_lines, line, values);
    else
        emit_line_values(costs, VALUES_LINE_TOTAL, line, values, values);
}

static void add_file_cost(struct costs *costs, const struct place *place, const double *values)
{
    uint32_t file = strings_id(&costs->profile->strings, place->file, strlen(place->file));
    uint64_t pair = map_pair(place->in.function, file);
    if (map_get(&costs->file_ids, pair) == NO_ID)
        map_put(&costs->file_ids, pair, (uint32_t)costs->files.ids.count);
    add_to(costs, &costs->files, map_get(&costs->file_ids, pair), values);
}

static void flush_pending(struct costs *costs)
{
    if (!costs->has_pending)
        return;
    const struct place *place = &costs->place;
    const double *values = costs->pending;
    add_to(costs, &costs->self, place->in.function, values);
    if (costs->has_calls && !place->in.inner)
        add_to(costs, &costs->total, place->in.function, values);
    if (!costs->has_calls && place->file)
        add_file_cost(costs, place, values);
    uint32_t line = line_at(costs, place);
    if (line != NO_ID)
        emit_line_values(costs, VALUES_LINE_SELF, line, values, values);
    if (line != NO_ID && costs->has_calls)
        add_line_total(costs, place->in.inner, line, values);
    memset(costs->pending, 0, costs->event_count * sizeof(double));
    costs->has_pending = false;
}

void costs_add_self(struct costs *costs, const struct place *place, const double *values)
{
    const struct place *last = &costs->place;
    if (last->line != place->line || last->file != place->file ||
        last->in.function != place->in.function || last->in.inner != place->in.inner)
        flush_pending(costs);
    costs->place = *place;
    costs->has_pending = true;
    for (size_t i = 0; i < costs->event_count; i++) {
        costs->pending[i] += values[i];
        costs->whole[i] += values[i];
    }
}

void costs_add_call(struct costs *costs, const struct place *place, struct activation callee,
                    double calls, const double *values)
{
    static const double zeros[MAX_EVENTS];
    struct activation caller = place->in;
    uint32_t arc = profile_arc(costs->profile, caller.function, callee.function);
    profile_add_calls(costs->profile, CALLS_ARC, arc, costs->location, calls);
    profile_add_calls(costs->profile, CALLS_FUNCTION, callee.function, costs->location, calls);
    row_for(costs, &costs->self, caller.function);
    row_for(costs, &costs->self, callee.function);

    uint32_t line = line_at(costs, place);
    if (line != NO_ID)
        *marks_of(costs, line) |=
            (callee.inner ? LINE_RECURSES : 0) | (caller.inner ? 0 : LINE_OUTER_CALLS);
    /* In a recursion, the cost of an inner call is already part of the outer call's, and must not
     * be added again. That holds for calls from one inner level to another, and for a function that
     * calls itself in a file that marks no levels. */
    bool nested =
        caller.inner == callee.inner && (caller.inner || caller.function == callee.function);
    if (nested)
        return;
    add_to(costs, &costs->arcs, arc, values);
    if (!caller.inner)
        add_to(costs, &costs->total, caller.function, values);
    if (line != NO_ID) {
        profile_line_call(costs->profile, line, callee.function, values[0]);
        emit_line_values(costs, VALUES_LINE_SELF, line, zeros, values);
        add_line_total(costs, caller.inner, line, values);
    }
}

/* A function's total is kept between its self, over all levels, and the cost of the whole run. It
 * could exceed the run in a mutual recursion whose levels the file does not mark. */
static void emit_functions(struct costs *costs)
{
    for (size_t row = 0; row < costs->self.ids.count; row++) {
        uint32_t function = costs->self.ids.items[row];
        const double *self = row_of(costs, &costs->self, row);
        emit_values(costs, VALUES_FUNCTION_SELF, function, self);
        if (!costs->has_calls)
            continue;
        double *total = row_for(costs, &costs->total, function);
        for (size_t i = 0; i < costs->event_count; i++)
            total[i] = fmin(fmax(total[i], self[i]), costs->whole[i]);
        emit_values(costs, VALUES_FUNCTION_TOTAL, function, total);
    }
}

static void emit_arcs(const struct costs *costs)
{
    for (size_t row = 0; row < costs->arcs.ids.count; row++) {
        double *values = row_of(costs, &costs->arcs, row);
        for (size_t i = 0; i < costs->event_count; i++)
            values[i] = fmin(values[i], costs->whole[i]);
        emit_values(costs, VALUES_ARC, costs->arcs.ids.items[row], values);
    }
}

/* Adds what a recursion's inner levels spent on each line to that line's total. The exception is
 * the line of the recursive call, whose total already has the inner levels, through the outermost
 * call. */
static void emit_inner_lines(struct costs *costs)
{
    for (size_t row = 0; row < costs->inner_lines.ids.count; row++) {
        uint32_t line = costs->inner_lines.ids.items[row];
        const double *values = row_of(costs, &costs->inner_lines, row);
        if (*marks_of(costs, line) != (LINE_RECURSES | LINE_OUTER_CALLS))
            emit_line_values(costs, VALUES_LINE_TOTAL, line, values, values);
    }
}

/* cachegrind lists a function under every file inlined into it: show the costliest. */
static void choose_files(const struct costs *costs)
{
    struct profile *profile = costs->profile;
    double *best = xcalloc(profile->functions.count, sizeof *best);
    for (size_t row = 0; row < costs->files.ids.count; row++) {
        uint64_t key = costs->file_ids.entries.items[row].key;
        double cost = *row_of(costs, &costs->files, row);
        if (cost <= best[key >> 32])
            continue;
        best[key >> 32] = cost;
        profile->functions.items[key >> 32].file = profile->strings.all.items[(uint32_t)key].text;
    }
    free(best);
}

void costs_emit(struct costs *costs)
{
    flush_pending(costs);
    emit_functions(costs);
    emit_arcs(costs);
    emit_inner_lines(costs);
    if (!costs->has_calls && costs->profile->identity == IDENTITY_NAME)
        choose_files(costs);
    costs->self.ids.count = costs->total.ids.count = costs->arcs.ids.count = 0;
    costs->inner_lines.ids.count = costs->files.ids.count = costs->line_marks.count = 0;
    map_free(&costs->file_ids);
    memset(costs->whole, 0, sizeof costs->whole);
}

void costs_free(struct costs *costs)
{
    struct sums *all[] = {&costs->self, &costs->total, &costs->arcs, &costs->inner_lines,
                          &costs->files};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        free(all[i]->ids.items);
        free(all[i]->row_by_id.items);
        free(all[i]->values.items);
    }
    map_free(&costs->file_ids);
    free(costs->line_marks.items);
}
