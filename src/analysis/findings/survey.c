/* Getting the values that a survey looks at. */
#include "analysis/findings/survey.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CANDIDATES = 24, MOST_WAITS = 8 };

struct candidate {
    uint32_t function;
    double size;
};

static int compare_candidates(const void *a, const void *b, void *context)
{
    (void)context;
    const struct candidate *x = a, *y = b;
    return x->size != y->size ? (x->size < y->size) - (x->size > y->size)
                              : (x->function > y->function) - (x->function < y->function);
}

static bool may_wait(const struct survey *survey, uint32_t id)
{
    const struct function *function = &survey->inquiry->profile->functions.items[id];
    return is_idling(function) ||
           (function->is_mpi && !survey->by_thread && !does_work(survey->inquiry, id) &&
            !strcasestr(function->name, "MPI_Init"));
}

/* Leaves one point for each thread number. With ranks of different sizes there is none. */
static void average_over_ranks(struct series *series)
{
    struct point *points = series->points.items;
    size_t count = series->points.count, threads = 0;
    while (threads < count && points[threads].rank == points[0].rank)
        threads++;
    bool alike = threads && count % threads == 0;
    for (size_t i = threads; alike && i < count; i++) {
        struct point *sum = &points[i % threads];
        alike = points[i].thread == sum->thread;
        sum->self += points[i].self;
        sum->total += points[i].total;
        sum->mpi += points[i].mpi;
    }
    series->points.count = alike ? threads : 0;
    for (size_t i = 0; i < series->points.count; i++) {
        double share = (double)threads / (double)count;
        points[i].self *= share;
        points[i].total *= share;
        points[i].mpi *= share;
    }
}

static bool series_of(const struct survey *survey, uint32_t function, struct series *series)
{
    struct target target = {.kind = function == NO_ID ? TARGET_PROGRAM : TARGET_FUNCTION,
                            .function = function,
                            .self_only = true};
    bool done = analysis_series(survey->inquiry->analysis, &target, series);
    if (survey->by_thread)
        average_over_ranks(series);
    return done;
}

static void take_points(struct survey *survey, const struct series *series)
{
    free(survey->numbers);
    survey->numbers = xcalloc(series->points.count, sizeof *survey->numbers);
    for (size_t i = 0; i < series->points.count; i++) {
        const struct point *point = &series->points.items[i];
        vec_push(&survey->program.points, *point);
        survey->numbers[i] = survey->by_thread ? point->thread : point->rank;
    }
}

/* The function's allocated self on each of the survey's points; null if it lacks some. Where the
 * whole program has no points, the first function's are taken. */
static bool values_of(struct survey *survey, uint32_t function, double **values)
{
    struct series series = {0};
    bool done = series_of(survey, function, &series);
    if (!survey->program.points.count)
        take_points(survey, &series);
    bool whole = done && series.points.count == survey->program.points.count;
    *values = xcalloc(series.points.count, sizeof **values);
    for (size_t i = 0; whole && i < series.points.count; i++)
        whole = known((*values)[i] = series.points.items[i].self);
    if (!whole) {
        free(*values);
        *values = NULL;
    }
    free(series.points.items);
    return done;
}

static bool subtract_idling(struct survey *survey)
{
    const struct inquiry *inquiry = survey->inquiry;
    bool done = true;
    for (size_t i = 0; done && i < inquiry->flat->entries.count; i++) {
        const struct flat_entry *entry = &inquiry->flat->entries.items[i];
        double *idle = NULL;
        if (entry->cost.max > LEAST_COST * inquiry->run / 10 &&
            is_idling(&inquiry->profile->functions.items[entry->function]))
            done = values_of(survey, entry->function, &idle);
        for (size_t unit = 0; idle && unit < survey->program.points.count; unit++)
            survey->work[unit] -= idle[unit];
        free(idle);
    }
    return done;
}

bool survey_start(struct survey *survey, struct inquiry *inquiry)
{
    *survey = (struct survey){.inquiry = inquiry, .by_thread = inquiry->lens.by == BY_THREAD};
    struct series series = {0};
    bool done = series_of(survey, NO_ID, &series);
    take_points(survey, &series);
    free(series.points.items);
    size_t count = survey->program.points.count;
    bool whole = done && count > 1 && !inquiry->metric->groups_overlap;
    survey->work = xcalloc(count, sizeof *survey->work);
    for (size_t i = 0; i < count; i++) {
        const struct point *point = &survey->program.points.items[i];
        /* Without a figure for MPI, a stated run time would include the waiting. */
        survey->work[i] = known(point->mpi) ? point->total - point->mpi : point->self;
        whole = whole && known(survey->work[i]);
        inquiry->run = fmax(survey->by_thread && !i ? 0 : inquiry->run, point->total);
    }
    if (whole)
        return subtract_idling(survey);
    free(survey->work);
    survey->work = NULL;
    return done;
}

bool survey_visit(struct survey *survey, bool waits,
                  void (*look)(struct survey *survey, uint32_t function, const double *values))
{
    const struct inquiry *inquiry = survey->inquiry;
    VEC(struct candidate) found = {0};
    for (size_t i = 0; i < inquiry->flat->entries.count; i++) {
        /* Work that is high somewhere, or waiting that is low somewhere. */
        const struct flat_entry *entry = &inquiry->flat->entries.items[i];
        double size = waits ? entry->cost.max - entry->cost.imb - entry->cost.min : entry->cost.imb;
        if (entry->cost.strip.count && size >= (waits ? 0.5 : 1) * LEAST_COST * inquiry->run &&
            (waits ? may_wait(survey, entry->function) : does_work(inquiry, entry->function)))
            vec_push(&found, (struct candidate){entry->function, size});
    }
    sort_items(found.items, found.count, sizeof *found.items, compare_candidates, NULL);
    bool done = true;
    for (size_t i = 0; done && i < found.count && i < (waits ? MOST_WAITS : MOST_CANDIDATES); i++) {
        double *values;
        done = values_of(survey, found.items[i].function, &values);
        if (values)
            look(survey, found.items[i].function, values);
        free(values);
    }
    free(found.items);
    return done;
}

void cause_free(struct cause *cause)
{
    free(cause->values);
    free(cause->shape.slow);
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->causes.count; i++)
        cause_free(&survey->causes.items[i]);
    free(survey->causes.items);
    free(survey->program.points.items);
    free(survey->numbers);
    free(survey->work);
}
