#include "ring_trace.h"

#ifdef PRENTICE_HAVE_OTF2

#include "otf2_writer.h"
#include "prentice/hash.h"

#include <stdlib.h>

/* In nanoseconds. */
enum { FLUX = 4000000, RELAX = 10000000, JITTER = 400000, SHORT_CALL = 5000, TRANSFER = 300000 };
enum { HALO_BYTES = 65536 };

/* When one rank does what in one step, counted from the step's start. */
struct step_plan {
    uint64_t relax_end;
    uint64_t send_up, send_down; /* the starts of its two MPI_Isend */
    uint64_t wait_start, last_send_to_it, wait_end;
};

static uint32_t rank_above(const struct ring *ring, uint32_t rank)
{
    return (rank + 1) % ring->ranks;
}

static uint32_t rank_below(const struct ring *ring, uint32_t rank)
{
    return (rank + ring->ranks - 1) % ring->ranks;
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static struct step_plan plan_until_wait(const struct ring *ring, uint32_t rank, uint32_t step)
{
    bool is_slow = rank == ring->slow_rank && step - ring->first_slow_step < ring->slow_steps;
    uint64_t relax = RELAX + hash_mix(hash_mix(rank, step), 1) % JITTER;
    struct step_plan plan = {.relax_end = FLUX + relax * (is_slow ? 3 : 1)};
    plan.send_up = plan.relax_end + SHORT_CALL + SHORT_CALL; /* after the two MPI_Irecv */
    plan.send_down = plan.send_up + SHORT_CALL;
    plan.wait_start = plan.send_down + SHORT_CALL;
    return plan;
}

static struct step_plan plan_of(const struct ring *ring, uint32_t rank, uint32_t step)
{
    struct step_plan plan = plan_until_wait(ring, rank, step);
    plan.last_send_to_it = later(plan_until_wait(ring, rank_below(ring, rank), step).send_up,
                                 plan_until_wait(ring, rank_above(ring, rank), step).send_down);
    plan.wait_end = later(plan.wait_start, plan.last_send_to_it) + TRANSFER;
    return plan;
}

/* When the last rank enters the step's MPI_Allreduce. */
static uint64_t last_arrival(const struct ring *ring, uint32_t step)
{
    uint64_t last = 0;
    for (uint32_t rank = 0; rank < ring->ranks; rank++)
        last = later(last, plan_of(ring, rank, step).wait_end);
    return last;
}

struct ring_sums ring_sums(const struct ring *ring)
{
    uint64_t relax = 0, late_sender = 0, wait_collective = 0;
    for (uint32_t step = 0; step < ring->steps; step++) {
        uint64_t last = last_arrival(ring, step);
        for (uint32_t rank = 0; rank < ring->ranks; rank++) {
            struct step_plan plan = plan_of(ring, rank, step);
            relax += plan.relax_end - FLUX;
            late_sender += later(plan.wait_start, plan.last_send_to_it) - plan.wait_start;
            wait_collective += last - plan.wait_end;
        }
    }
    return (struct ring_sums){(double)relax / 1e9, (double)late_sender / 1e9,
                              (double)wait_collective / 1e9};
}

static void write_isend(struct trace *trace, uint64_t start, struct traced_message message)
{
    trace_enter(trace, "MPI_Isend", start);
    trace_send(trace, start + 1, message);
    trace_leave(trace, "MPI_Isend", start + SHORT_CALL);
}

static void write_step(struct trace *trace, const struct ring *ring, uint32_t rank, uint32_t step,
                       const uint64_t *step_starts)
{
    enum { TAG_UP, TAG_DOWN };
    struct step_plan plan = plan_of(ring, rank, step);
    uint64_t start = step_starts[step], request = UINT64_C(4) * step + 1;
    uint32_t above = rank_above(ring, rank), below = rank_below(ring, rank);
    trace_call(trace, "flux", start, start + FLUX);
    trace_call(trace, "relax", start + FLUX, start + plan.relax_end);
    trace_enter(trace, "exchange_halo", start + plan.relax_end);
    trace_irecv(trace, start + plan.relax_end, start + plan.relax_end + SHORT_CALL, request);
    trace_irecv(trace, start + plan.relax_end + SHORT_CALL, start + plan.send_up, request + 1);
    write_isend(trace, start + plan.send_up,
                (struct traced_message){above, TAG_UP, HALO_BYTES, request + 2, COMM_WORLD});
    write_isend(trace, start + plan.send_down,
                (struct traced_message){below, TAG_DOWN, HALO_BYTES, request + 3, COMM_WORLD});
    trace_enter(trace, "MPI_Waitall", start + plan.wait_start);
    trace_receive(trace, start + plan.wait_end - 2,
                  (struct traced_message){below, TAG_UP, HALO_BYTES, request, COMM_WORLD});
    trace_receive(trace, start + plan.wait_end - 1,
                  (struct traced_message){above, TAG_DOWN, HALO_BYTES, request + 1, COMM_WORLD});
    trace_leave(trace, "MPI_Waitall", start + plan.wait_end);
    trace_leave(trace, "exchange_halo", start + plan.wait_end);
    trace_enter(trace, "residual", start + plan.wait_end);
    trace_collective(trace, TRACED_ALLREDUCE, start + plan.wait_end, step_starts[step + 1]);
    trace_leave(trace, "residual", step_starts[step + 1]);
}

void write_ring_trace(const struct ring *ring, const char *directory)
{
    uint64_t *step_starts = xcalloc(ring->steps + 1, sizeof *step_starts);
    for (uint32_t step = 0; step < ring->steps; step++)
        step_starts[step + 1] = step_starts[step] + last_arrival(ring, step) + TRANSFER;
    struct trace *trace = trace_open(directory, ring->ranks, 1);
    for (uint32_t rank = 0; rank < ring->ranks; rank++) {
        trace_location(trace, rank, 0);
        trace_enter(trace, "main", 0);
        for (uint32_t step = 0; step < ring->steps; step++)
            write_step(trace, ring, rank, step, step_starts);
        trace_leave(trace, "main", step_starts[ring->steps]);
    }
    trace_close(trace);
    free(step_starts);
}

#endif
