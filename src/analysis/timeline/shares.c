/* Each rank's share of MPI, of waiting or of a function in each slice.
 *
 * Reading all records for every key would be too slow, so one pass sums the whole run up in bins,
 * and wide slices are added up from those. Their edges move to the nearest edge of a bin, so that
 * the figures stay exact. Narrow slices come from the records, of which a narrow span has few.
 *
 * Example: with 256 ranks there are 8,192 bins. A picture of 150 slices comes from them until it
 * shows less than 300 bins, a 27th of the run. */
#include "analysis/timeline/timeline_private.h"

#include <stdlib.h>

enum {
    BINS_OF_ALL_RANKS = 2 << 20, /* 24 MiB, and 8 MiB more for each further shade */
    MOST_BINS = 8192,
    LEAST_BINS = 256,
    /* With fewer, slices would visibly differ in length once their edges have moved. */
    LEAST_BINS_IN_SLICE = 2,
};

/* One pass over the ranks. Each of its outputs may be null, and has a value for each rank and
 * slice. */
struct pass {
    const struct timeline *timeline;
    struct slicing slicing;
    struct slice_sums *sums;
    float *waiting, *in_function;
    const uint32_t *outermost; /* the function's frames */
    bool is_on_gpu;            /* so it is looked for in all of a rank's tracks */
};

/* Adds up in doubles, since a float would stop growing by short calls. */
struct adder {
    const struct pass *pass;
    size_t first_cell, slice;
    double all, mpi, in_function;
    uint32_t sole_function;
};

static void store_slice(struct adder *adder)
{
    size_t cell = adder->first_cell + adder->slice;
    if (adder->pass->sums)
        adder->pass->sums[cell] =
            (struct slice_sums){(float)adder->all, (float)adder->mpi, adder->sole_function};
    if (adder->pass->in_function)
        adder->pass->in_function[cell] += (float)adder->in_function;
    adder->all = adder->mpi = adder->in_function = 0;
}

static void add_weights(struct adder *adder, double all, double mpi, uint32_t function)
{
    if (!(all > 0))
        return;
    adder->sole_function = adder->all == 0 || function == adder->sole_function ? function : NO_ID;
    adder->all += all;
    adder->mpi += mpi;
}

static void add_piece(void *context, const struct piece *piece)
{
    struct adder *adder = context;
    if (piece->slice != adder->slice)
        store_slice(adder);
    adder->slice = piece->slice;
    if (piece->node == NO_ID) {
        add_weights(adder, piece->weight, 0, NO_ID);
        return;
    }
    const struct stack_frame *frame = &adder->pass->timeline->frames[piece->node];
    add_weights(adder, piece->weight, frame->in_mpi ? piece->weight : 0, frame->function);
    if (adder->pass->outermost && adder->pass->outermost[piece->node] != NO_ID)
        adder->in_function += piece->weight;
}

static void add_wait(void *context, const struct wait *wait)
{
    const struct adder *adder = context;
    const struct pass *pass = adder->pass;
    const nanoseconds *edges = pass->slicing.edges;
    if (pass->timeline->recorded[wait->node].self_of == NO_ID)
        return;
    size_t slice = 0;
    for (size_t end = pass->slicing.count; end - slice > 1;) {
        size_t middle = slice + (end - slice) / 2;
        if (edges[middle] <= wait->start)
            slice = middle;
        else
            end = middle;
    }
    for (; slice < pass->slicing.count && edges[slice] < wait->end; slice++)
        pass->waiting[adder->first_cell + slice] += (float)time_span_overlap(
            (struct time_span){edges[slice], edges[slice + 1]}, wait->start, wait->end);
}

static bool read_further_tracks(const struct pass *pass, size_t rank, struct error *error)
{
    struct pass only_function = *pass;
    only_function.sums = NULL;
    const size_t *first = &pass->timeline->info.first_track[rank];
    for (size_t track = first[0] + 1; track < first[1]; track++) {
        struct adder adder = {.pass = &only_function, .first_cell = rank * pass->slicing.count};
        if (!walk_pieces(pass->timeline,
                         &(struct walk){track, pass->slicing, true, add_piece, &adder}, error))
            return false;
        store_slice(&adder);
    }
    return true;
}

static bool read_rank(void *context, size_t slot, size_t rank, struct error *error)
{
    (void)slot;
    const struct pass *pass = context;
    const struct timeline *timeline = pass->timeline;
    struct adder adder = {.pass = pass, .first_cell = rank * pass->slicing.count};
    struct walk walk = {timeline->info.first_track[rank], pass->slicing, true, add_piece, &adder};
    if ((pass->sums || pass->in_function) && !walk_pieces(timeline, &walk, error))
        return false;
    store_slice(&adder);
    if (pass->is_on_gpu && !read_further_tracks(pass, rank, error))
        return false;
    struct time_span span = {pass->slicing.edges[0], pass->slicing.edges[pass->slicing.count]};
    return !pass->waiting ||
           profile_visit_waits(timeline->profile, timeline->info.tracks[walk.track].location, span,
                               add_wait, &adder, error);
}

/* Reads what the request needs and the summary lacks. On failure the summary gains nothing. */
static bool complete_summary(const struct timeline *timeline, struct summary *summary,
                             const struct shares_request *request)
{
    size_t cells = timeline->info.rank_count * summary->bins.count;
    struct pass pass = {.timeline = timeline, .slicing = summary->bins};
    uint32_t *outermost = NULL;
    if (!summary->sums)
        pass.sums = xcalloc(cells, sizeof *pass.sums);
    if (request->shade == SHADE_WAITING && !summary->waiting)
        pass.waiting = xcalloc(cells, sizeof *pass.waiting);
    if (request->shade == SHADE_FUNCTION &&
        (!summary->in_function || summary->function != request->function)) {
        free(summary->in_function);
        summary->in_function = NULL;
        summary->function = request->function;
        pass.in_function = xcalloc(cells, sizeof *pass.in_function);
        pass.outermost = outermost = outermost_frames_of(timeline, request->function);
        pass.is_on_gpu =
            function_is(&timeline->profile->functions.items[request->function], KIND_ON_GPU);
    }
    struct pass shared = pass;
    bool done = (!pass.sums && !pass.waiting && !pass.in_function) ||
                work_on_tracks(timeline, timeline->info.rank_count, read_rank, &shared);
    free(outermost);
    if (!done) {
        free(pass.sums);
        free(pass.waiting);
        free(pass.in_function);
        return false;
    }
    if (!summary->sums)
        summary->sums = pass.sums;
    if (pass.waiting)
        summary->waiting = pass.waiting;
    if (pass.in_function)
        summary->in_function = pass.in_function;
    return true;
}

static struct shares shares_of_bins(const struct timeline *timeline, const struct summary *summary,
                                    const float *shaded, size_t first, size_t end,
                                    nanoseconds length)
{
    struct adder adder = {.sole_function = NO_ID};
    double part = 0;
    for (size_t i = first; i < end; i++) {
        const struct slice_sums *sums = &summary->sums[i];
        add_weights(&adder, sums->all, sums->mpi, sums->sole_function);
        part += shaded ? shaded[i] : sums->mpi;
    }
    struct shares shares = {(float)share_of_slice(timeline, adder.mpi, adder.all, length),
                            (float)share_of_slice(timeline, part, adder.all, length),
                            adder.sole_function};
    /* Waits are times, also where the rest is samples. */
    if (shaded && shaded == summary->waiting && adder.all > 0)
        shares.shade = (float)fmin(1, part / (double)length);
    return shares;
}

/* Slice i is made of the bins from first_bin[i] up to first_bin[i + 1]. */
static struct share_grid grid_of_bins(const struct timeline *timeline,
                                      const struct summary *summary, enum shade shade,
                                      const nanoseconds *first_bin, size_t count)
{
    const float *const shades[] = {NULL, summary->waiting, summary->in_function};
    struct share_grid grid = {{xcalloc(count + 1, sizeof *grid.slicing.edges), count},
                              xcalloc(timeline->info.rank_count * count, sizeof *grid.cells)};
    nanoseconds *edges = grid.slicing.edges;
    for (size_t i = 0; i <= count; i++)
        edges[i] = summary->bins.edges[first_bin[i]];
    for (size_t rank = 0; rank < timeline->info.rank_count; rank++) {
        size_t row = rank * summary->bins.count;
        for (size_t i = 0; i < count; i++)
            grid.cells[rank * count + i] =
                shares_of_bins(timeline, summary, shades[shade], row + (size_t)first_bin[i],
                               row + (size_t)first_bin[i + 1], edges[i + 1] - edges[i]);
    }
    return grid;
}

/* `bins` are the numbers of the summary's bins that the grid is to cover. */
static bool make_grid(struct timeline *timeline, struct summary *summary,
                      const struct shares_request *request, struct time_span bins)
{
    if (!complete_summary(timeline, summary, request))
        return false;
    struct slicing first_bins = slice_evenly(bins, request->slice_count);
    free(timeline->grid.slicing.edges);
    free(timeline->grid.cells);
    timeline->grid =
        grid_of_bins(timeline, summary, request->shade, first_bins.edges, first_bins.count);
    timeline->grid_request = *request;
    free(first_bins.edges);
    return true;
}

/* As if from a summary of only this span, with one bin for each slice. */
static bool make_grid_from_records(struct timeline *timeline, const struct shares_request *request)
{
    struct summary slices = {.bins = slice_evenly(request->span, request->slice_count)};
    bool done = make_grid(timeline, &slices, request,
                          (struct time_span){0, (nanoseconds)slices.bins.count});
    free(slices.bins.edges);
    free(slices.sums);
    free(slices.waiting);
    free(slices.in_function);
    return done;
}

static size_t bins_of_a_rank(size_t rank_count)
{
    size_t bins = BINS_OF_ALL_RANKS / rank_count;
    if (bins > MOST_BINS)
        return MOST_BINS;
    return bins < LEAST_BINS ? LEAST_BINS : bins;
}

static bool is_same_request(const struct shares_request *a, const struct shares_request *b)
{
    return a->span.from == b->span.from && a->span.to == b->span.to &&
           a->slice_count == b->slice_count && a->shade == b->shade && a->function == b->function &&
           a->keeps_summary == b->keeps_summary;
}

const struct share_grid *timeline_shares(struct timeline *timeline,
                                         const struct shares_request *request)
{
    if (timeline->grid.cells && is_same_request(request, &timeline->grid_request))
        return &timeline->grid;
    struct summary *summary = &timeline->summary;
    if (!summary->bins.edges)
        summary->bins = slice_evenly((struct time_span){0, timeline->info.end},
                                     bins_of_a_rank(timeline->info.rank_count));
    double bin_length = (double)timeline->info.end / (double)summary->bins.count;
    struct time_span bins = {llround((double)request->span.from / bin_length),
                             llround((double)request->span.to / bin_length)};
    bool is_wide = bins.to - bins.from >= LEAST_BINS_IN_SLICE * (nanoseconds)request->slice_count;
    bool done = request->keeps_summary && is_wide ? make_grid(timeline, summary, request, bins)
                                                  : make_grid_from_records(timeline, request);
    return done ? &timeline->grid : NULL;
}
