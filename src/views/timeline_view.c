/* The time line: a picture for people, and for CSV and JSON a row for each rank and slice. */
#include "views/timeline_view.h"

#include "views/viewer.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_SLICES = 100,
    LEAST_SAMPLES_SHOWN = 8, /* zooming further would show one sample as a long call */
};

struct slice_row {
    struct row row;
    double start, end, mpi;
};

#define AT(member) offsetof(struct slice_row, member)

static const struct column columns[] = {
    {.key = "rank",
     .title = "Rank",
     .help = "Its main thread, or the first that is selected",
     .kind = CELL_INDEX,
     .offset = AT(row.rank)},
    {.key = "start",
     .title = "Start",
     .help = "Of the slice, from time zero",
     .kind = CELL_AMOUNT,
     .offset = AT(start),
     .unit = "s"},
    {.key = "end",
     .title = "End",
     .help = "Of the slice",
     .kind = CELL_AMOUNT,
     .offset = AT(end),
     .unit = "s"},
    {.key = "name",
     .title = "Function",
     .help = "The one that takes the most time there",
     .kind = CELL_NAME,
     .offset = AT(row.name)},
    {.key = "mpi",
     .title = "MPI",
     .help = "The share of the slice that is in MPI, from 0 to 1",
     .kind = CELL_NUMBER,
     .offset = AT(mpi)},
};

static bool can_be_drawn(const struct profile *profile, uint32_t metric)
{
    if (metric >= profile->metrics.count || !is_time_metric(&profile->metrics.items[metric]))
        return false;
    enum metric_timing timing = profile_metric_timing(profile, metric);
    return timing == TIMING_INTERVALS || timing == TIMING_SAMPLES;
}

/* The chosen metric if it stands for time; else the main one, or the first that does. */
static const char *metric_of_time(const struct profile *profile, const char *name)
{
    if (name && can_be_drawn(profile, profile_find_metric(profile, name)))
        return name;
    for (uint32_t i = 0; !can_be_drawn(profile, profile->main_metric) && i < profile->metrics.count;
         i++)
        if (can_be_drawn(profile, i))
            return profile->metrics.items[i].name;
    return NULL;
}

/* The viewer keeps one, since its summary is large. It serves every window. */
struct timeline *request_timeline(struct request *request)
{
    struct viewer *viewer = request->viewer;
    struct analysis_settings settings = request->query->settings;
    settings.window = (struct time_span){0};
    /* A name that is neither the report's nor a formula's is refused, as in other views. */
    if (settings.metric && profile_find_metric(request->profile, settings.metric) == NO_ID &&
        !viewer_analysis(request, 0, &settings))
        return NULL;
    settings.metric = metric_of_time(request->profile, settings.metric);
    settings.statistic = STAT_MEAN;
    settings.by = BY_RANK;
    if (!viewer->timeline ||
        !analysis_has_settings(timeline_analysis(viewer->timeline), &settings)) {
        timeline_free(viewer->timeline);
        viewer->timeline = timeline_new(request->profile, &settings, request->error);
    }
    if (viewer->timeline)
        analysis_watch(timeline_analysis(viewer->timeline), request->progress, request->error);
    return viewer->timeline;
}

size_t rank_index(const struct timeline_info *info, int32_t number)
{
    size_t first = 0;
    for (size_t end = info->rank_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (info->tracks[info->first_track[middle]].rank < number)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* A zoom that lies outside the window, or ranks that are not selected, give way to all of them. */
static bool choose_part(const struct request *request, struct sketch *sketch)
{
    const struct viewport *viewport = sketch->viewport;
    struct time_picture *picture = sketch->picture;
    picture->run = (struct time_span){0, sketch->info->end};
    picture->has_window = settings_have_window(&request->query->settings);
    picture->window = time_span_clip(settings_span(&request->query->settings), picture->run);
    if (picture->window.from >= picture->window.to)
        return fail(request->error, "the window is outside the run, which lasts %s",
                    format_amount(to_seconds(picture->run.to), "s").text);
    picture->shown = time_span_clip(viewport->zoom, picture->window);
    if (picture->shown.from >= picture->shown.to)
        picture->shown = picture->window;
    sketch->first_rank = rank_index(sketch->info, viewport->first_rank);
    sketch->end_rank = rank_index(sketch->info, viewport->end_rank);
    if (sketch->first_rank >= sketch->end_rank) {
        sketch->first_rank = 0;
        sketch->end_rank = sketch->info->rank_count;
    }
    return true;
}

static bool choose_shade(struct request *request, struct sketch *sketch,
                         struct shares_request *shares)
{
    struct time_picture *picture = sketch->picture;
    request->analysis = timeline_analysis(sketch->timeline);
    if (!select_function(request, &shares->function))
        return false;
    picture->shade_name = "MPI";
    if (request->query->waiting) {
        if (!(profile_times(request->profile).loaded & TIMES_OF_WAITS))
            return refuse_for_lack(request, LACK_COUNT,
                                   "waiting times. An OTF2 trace of Score-P has them");
        shares->shade = SHADE_WAITING;
        picture->shade_name = "waiting";
    } else if (shares->function != NO_ID) {
        shares->shade = SHADE_FUNCTION;
        picture->shade_name = request->profile->functions.items[shares->function].shown.full;
        picture->shades_function = true;
    }
    return true;
}

static void add_mpi_strip(struct sketch *sketch)
{
    struct time_picture *picture = sketch->picture;
    picture->mpi = arena_alloc(sketch->arena, picture->slice_count * sizeof *picture->mpi);
    for (size_t slice = 0; slice < picture->slice_count; slice++) {
        double sum = UNKNOWN, ranks = 0;
        for (size_t rank = 0; rank < sketch->info->rank_count; rank++) {
            double share = sketch->grid->cells[rank * picture->slice_count + slice].mpi;
            sum = add_known(sum, share);
            ranks += known(share);
        }
        picture->mpi[slice] = (float)(sum / ranks);
    }
}

static bool make_picture(struct request *request, struct sketch *sketch)
{
    const struct viewport *viewport = sketch->viewport;
    struct time_picture *picture = sketch->picture;
    measure_time_labels(sketch);
    int cells = drawing_width(&(struct drawing_options){.width = (int)viewport->width}) -
                picture->label_width - TIME_PICTURE_MARGIN;
    struct shares_request shares = {.span = picture->shown,
                                    .slice_count = cells > 0 ? (size_t)cells : 1,
                                    .keeps_summary = viewport->use == FOR_EXPLORER};
    if (!choose_shade(request, sketch, &shares))
        return false;
    sketch->grid = timeline_shares(sketch->timeline, &shares);
    if (!sketch->grid)
        return false;
    size_t count = sketch->grid->slicing.count, size = (count + 1) * sizeof *picture->edges;
    picture->edges = memcpy(arena_alloc(sketch->arena, size), sketch->grid->slicing.edges, size);
    picture->slice_count = count;
    picture->least_span = LEAST_SAMPLES_SHOWN * sketch->info->sample_interval;
    if (picture->least_span < (nanoseconds)shares.slice_count)
        picture->least_span = (nanoseconds)shares.slice_count;
    if (sketch->info->has_mpi && sketch->info->rank_count > 1)
        add_mpi_strip(sketch);
    return add_time_lines(sketch) && (viewport->use != FOR_EXPLORER || find_time_focus(sketch));
}

static void add_row(struct table *table, const struct profile *profile, int32_t rank,
                    const nanoseconds *edge, struct busiest busiest)
{
    struct slice_row *row = table_add_row(table);
    if (busiest.function != NO_ID)
        describe_function(&row->row, profile, busiest.function);
    row->row.rank = rank;
    row->start = to_seconds(edge[0]);
    row->end = to_seconds(edge[1]);
    row->mpi = busiest.mpi;
}

static bool add_rows_of_slices(struct request *request, const struct sketch *sketch,
                               struct table *table)
{
    const struct timeline_info *info = sketch->info;
    uint32_t width = sketch->viewport->width;
    struct slicing slicing = slice_evenly(sketch->picture->shown, width ? width : DEFAULT_SLICES);
    struct busiest *busiest = timeline_busiest(sketch->timeline, slicing);
    bool done = busiest != NULL;
    for (size_t rank = sketch->first_rank; done && rank < sketch->end_rank; rank++)
        for (size_t i = 0; i < slicing.count; i++)
            add_row(table, request->profile, info->tracks[info->first_track[rank]].rank,
                    &slicing.edges[i], busiest[rank * slicing.count + i]);
    free(busiest);
    free(slicing.edges);
    const struct query *query = request->query;
    bool is_rearranged = query->sort || query->filter || query->limit;
    return done && (!is_rearranged || arrange_rows(request, table, NULL));
}

/* A picture's rows are its lines, at the cursor's slice. */
static void add_rows_of_lines(const struct request *request, const struct sketch *sketch,
                              struct table *table)
{
    const struct time_picture *picture = sketch->picture;
    const struct time_focus *focus = &picture->focus;
    for (size_t i = 0; i < picture->line_count; i++) {
        bool has_focus = sketch->viewport->use == FOR_EXPLORER && i == focus->line;
        int32_t rank = has_focus ? focus->rank : picture->lines[i].cells[focus->slice].rank;
        struct busiest busiest = {has_focus ? focus->function : NO_ID, UNKNOWN};
        if (rank != NO_RANK)
            busiest.mpi =
                sketch->grid
                    ->cells[rank_index(sketch->info, rank) * picture->slice_count + focus->slice]
                    .mpi;
        add_row(table, request->profile, rank, &picture->edges[focus->slice], busiest);
    }
    const struct query *query = request->query;
    if (!sketch->info->has_mpi && !picture->shows_stack && !picture->shades_function)
        table_note(table, "The run has no MPI calls to shade by; choose a function for that.");
    if (query->sort || query->filter || query->limit)
        table_note(table, "Order, filter and limit apply to CSV and JSON, and not to the picture.");
}

static struct table *build_timeline(struct request *request)
{
    struct timeline *timeline = request_timeline(request);
    if (!timeline)
        return NULL;
    struct table *table = table_new(sizeof(struct slice_row), columns, COUNT_OF(columns));
    struct sketch sketch = {.profile = request->profile,
                            .viewport = &request->query->viewport,
                            .timeline = timeline,
                            .info = timeline_info_of(timeline),
                            .arena = &table->arena,
                            .picture = arena_alloc(&table->arena, sizeof *sketch.picture)};
    table->title = "Time line";
    table->metric = sketch.info->metric->name;
    table->unit = sketch.info->metric->unit;
    bool done = choose_part(request, &sketch);
    if (done && sketch.viewport->use == FOR_ROWS) {
        done = add_rows_of_slices(request, &sketch, table);
    } else if (done && (done = make_picture(request, &sketch))) {
        table->figure = sketch.picture;
        add_rows_of_lines(request, &sketch, table);
    }
    request->analysis = NULL; /* so the header names no statistic over ranks */
    if (done)
        return table;
    table_free(table);
    return NULL;
}

static bool holds_times(const struct profile *profile, struct evidence evidence)
{
    (void)evidence;
    return (profile_times(profile).offered & TIMES_OF_PATHS) != 0;
}

/* The explorer's cursor tells whom a call waits for. That takes reading the messages, and keeping
 * them spares the traffic view another load. */
static unsigned more_times(const struct query *query)
{
    if (query->viewport.use == FOR_EXPLORER)
        return TIMES_OF_WAITS | TIMES_OF_MESSAGES;
    return query->waiting ? TIMES_OF_WAITS : 0;
}

const struct view_descriptor timeline_view = {
    .name = "timeline",
    .title = "Time line",
    .help = "What each rank was doing when",
    .keys = "A",
    .need = {.is_met = holds_times,
             .what =
                 "times of calls or samples. Traces have them (Score-P, EZTrace, nsys, rocprof, "
                 "PyTorch), as have perf record and MAP",
             .lack = LACK_COUNT},
    .times = TIMES_OF_PATHS,
    .more_times = more_times,
    .options = (const char *const[]){"waiting", NULL},
    .build = build_timeline,
    .lists_ranks = true,
    .picture = &timeline_picture,
};
