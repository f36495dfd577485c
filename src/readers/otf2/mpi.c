#include "readers/otf2/mpi.h"

#include <stdlib.h>

enum held_kind { HELD_SEND, HELD_RECEIVE, HELD_COLLECTIVE };

/* A record whose call has not ended yet. */
struct held_record {
    size_t depth; /* of that call */
    enum held_kind kind;
    union {
        struct message_end message;
        struct collective_part collective;
    };
};

/* A receive that MPI_Irecv has posted. */
struct posted_receive {
    uint64_t request;
    nanoseconds time;
    uint32_t order;
    bool is_pending;
};

/* A rank's collective calls on one communicator so far. */
struct collective_count {
    int32_t rank;
    uint32_t calls;
    nanoseconds latest_start;
};

struct mpi {
    struct profile *profile;
    struct otf2_definitions *definitions;
    const struct calls *calls;
    struct waits *waits; /* null if they are not wanted */
    VEC(struct held_record) held;
    uint32_t order;

    int32_t rank; /* whose requests these are */
    VEC(struct posted_receive) posted;
    struct map posted_by_request;
    size_t pending_count;
    struct collective_count *collective_counts; /* by communicator */

    VEC(bool) holds_messages; /* by function: some call of it has a record of one */
    bool has_posted_receives, has_completed_receives, has_shuffled_collectives;
    uint64_t unplaced_messages;
};

struct mpi *mpi_new(struct reading *reading, struct otf2_definitions *definitions,
                    const struct calls *calls)
{
    bool wants_waits = profile_wants_times(reading->profile, TIMES_OF_WAITS);
    if (!definitions->main_threads ||
        !(wants_waits || profile_wants_times(reading->profile, TIMES_OF_MESSAGES)))
        return NULL;
    struct mpi *mpi = xmalloc(sizeof *mpi);
    *mpi = (struct mpi){
        .profile = reading->profile,
        .definitions = definitions,
        .calls = calls,
        .waits = wants_waits ? waits_new(reading) : NULL,
        .collective_counts =
            xcalloc(definitions->communicators.count, sizeof(struct collective_count)),
    };
    return mpi;
}

void mpi_free(struct mpi *mpi)
{
    if (!mpi)
        return;
    waits_free(mpi->waits);
    map_free(&mpi->posted_by_request);
    free(mpi->held.items);
    free(mpi->posted.items);
    free(mpi->collective_counts);
    free(mpi->holds_messages.items);
    free(mpi);
}

/* Its end is not known yet. */
static struct mpi_call current_call(const struct mpi *mpi)
{
    const struct open_call *call = &mpi->calls->stack.items[mpi->calls->stack.count - 1];
    return (struct mpi_call){
        .start = call->start, .location = mpi->calls->location, .node = call->node};
}

static const char *function_name(const struct mpi *mpi, uint32_t node)
{
    return mpi->profile->functions.items[mpi->profile->nodes.items[node].function].name;
}

/* The world rank at the other end, or NO_RANK. */
static int32_t note_message(struct mpi *mpi, const struct message_record *record)
{
    uint32_t function = mpi->profile->nodes.items[current_call(mpi).node].function;
    while (mpi->holds_messages.count <= function)
        vec_push(&mpi->holds_messages, false);
    mpi->holds_messages.items[function] = true;
    int32_t partner = otf2_world_rank(mpi->definitions, record->communicator, record->partner,
                                      mpi->calls->traced->rank);
    mpi->unplaced_messages += partner == NO_RANK;
    return partner;
}

static void hold_message(struct mpi *mpi, enum held_kind kind, const struct message_end *message)
{
    vec_push(&mpi->held, (struct held_record){
                             .depth = mpi->calls->stack.count, .kind = kind, .message = *message});
}

void mpi_send(struct mpi *mpi, const struct message_record *record)
{
    int32_t from = mpi->calls->traced->rank, to = note_message(mpi, record);
    if (to == NO_RANK)
        return;
    struct mpi_call call = current_call(mpi);
    double bytes = record->bytes == OTF2_UNDEFINED_UINT64 ? UNKNOWN : (double)record->bytes;
    profile_message(mpi->profile, &(struct message){call.start, from, to, 1, bytes});
    if (mpi->waits)
        hold_message(mpi, HELD_SEND,
                     &(struct message_end){.channel = {from, to, record->communicator, record->tag},
                                           .posted_at = call.start,
                                           .call = call,
                                           .order = mpi->order++,
                                           .can_wait = record->is_blocking});
}

/* Score-P never uses a request's number again, so completed ones must be forgotten. */
static void keep_pending_receives(struct mpi *mpi)
{
    map_free(&mpi->posted_by_request);
    mpi->posted_by_request = (struct map){0};
    size_t kept = 0;
    for (size_t i = 0; i < mpi->posted.count; i++)
        if (mpi->posted.items[i].is_pending) {
            map_put(&mpi->posted_by_request, mpi->posted.items[i].request, (uint32_t)kept);
            mpi->posted.items[kept++] = mpi->posted.items[i];
        }
    mpi->posted.count = mpi->pending_count = kept;
}

/* Ends the request's wait for completion. Null if it was not pending. */
static const struct posted_receive *take_posted(struct mpi *mpi, uint64_t request)
{
    if (mpi->rank != mpi->calls->traced->rank) {
        mpi->rank = mpi->calls->traced->rank;
        mpi->posted.count = 0;
        keep_pending_receives(mpi);
    }
    uint32_t place = map_get(&mpi->posted_by_request, request);
    if (place == NO_ID || !mpi->posted.items[place].is_pending)
        return NULL;
    mpi->posted.items[place].is_pending = false;
    mpi->pending_count--;
    return &mpi->posted.items[place];
}

void mpi_post_receive(struct mpi *mpi, uint64_t request)
{
    enum { COMPLETED_TO_KEEP = 1024 };
    if (!mpi->waits)
        return;
    mpi->has_posted_receives = true;
    take_posted(mpi, request);
    if (mpi->posted.count > 2 * mpi->pending_count + COMPLETED_TO_KEEP)
        keep_pending_receives(mpi);
    map_put(&mpi->posted_by_request, request, (uint32_t)mpi->posted.count);
    vec_push(&mpi->posted,
             (struct posted_receive){request, current_call(mpi).start, mpi->order++, true});
    mpi->pending_count++;
}

void mpi_cancel(struct mpi *mpi, uint64_t request)
{
    take_posted(mpi, request);
}

void mpi_receive(struct mpi *mpi, const struct message_record *record)
{
    int32_t from = note_message(mpi, record), to = mpi->calls->traced->rank;
    if (!mpi->waits)
        return;
    struct mpi_call call = current_call(mpi);
    struct message_end receive = {.channel = {from, to, record->communicator, record->tag},
                                  .posted_at = call.start,
                                  .call = call,
                                  .order = mpi->order++,
                                  .can_wait =
                                      !starts_with(function_name(mpi, call.node), "MPI_Test")};
    mpi->has_completed_receives |= !record->is_blocking;
    const struct posted_receive *posted =
        record->is_blocking ? NULL : take_posted(mpi, record->request);
    if (posted) {
        receive.posted_at = posted->time;
        receive.order = posted->order;
    }
    if (from != NO_RANK)
        hold_message(mpi, HELD_RECEIVE, &receive);
}

/* In MPI_Alltoallv and MPI_Alltoallw a rank may need only some of the others. */
static bool makes_all_wait_for_all(OTF2_CollectiveOp operation)
{
    static const OTF2_CollectiveOp operations[] = {
        OTF2_COLLECTIVE_OP_BARRIER,
        OTF2_COLLECTIVE_OP_ALLREDUCE,
        OTF2_COLLECTIVE_OP_ALLGATHER,
        OTF2_COLLECTIVE_OP_ALLGATHERV,
        OTF2_COLLECTIVE_OP_ALLTOALL,
        OTF2_COLLECTIVE_OP_REDUCE_SCATTER,
        OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (operation == operations[i])
            return true;
    return false;
}

void mpi_collective(struct mpi *mpi, OTF2_CollectiveOp operation, OTF2_CommRef communicator,
                    uint64_t bytes_received)
{
    if (!mpi->waits || !makes_all_wait_for_all(operation))
        return;
    uint64_t members = otf2_communicator_size(mpi->definitions, communicator);
    if (members < 2)
        return;
    int32_t rank = mpi->calls->traced->rank;
    struct mpi_call call = current_call(mpi);
    struct collective_count *count =
        &mpi->collective_counts[map_get(&mpi->definitions->communicators.by_id, communicator)];
    if (count->rank != rank)
        *count = (struct collective_count){.rank = rank};
    /* Threads are read one after another, so the count is wrong if they took turns. */
    mpi->has_shuffled_collectives |= count->calls && call.start < count->latest_start;
    count->latest_start = call.start;
    struct collective_part part = {.communicator = communicator,
                                   .members = (uint32_t)members,
                                   .number = count->calls++,
                                   .rank = rank,
                                   .call = call,
                                   .operation = operation,
                                   .can_wait = bytes_received > 0 ||
                                               operation == OTF2_COLLECTIVE_OP_BARRIER};
    vec_push(&mpi->held, (struct held_record){.depth = mpi->calls->stack.count,
                                              .kind = HELD_COLLECTIVE,
                                              .collective = part});
}

void mpi_call_ends(struct mpi *mpi, nanoseconds time)
{
    size_t depth = mpi->calls->stack.count;
    while (mpi->held.count && mpi->held.items[mpi->held.count - 1].depth == depth) {
        struct held_record *record = &mpi->held.items[--mpi->held.count];
        if (record->kind == HELD_COLLECTIVE) {
            record->collective.call.end = time;
            waits_add_collective(mpi->waits, &record->collective);
            continue;
        }
        record->message.call.end = time;
        if (record->kind == HELD_SEND)
            waits_add_send(mpi->waits, &record->message);
        else
            waits_add_receive(mpi->waits, &record->message);
    }
}

/* EZTrace records neither the completion of requests, nor the messages of MPI_Sendrecv. */
static void mark_calls_without_records(struct mpi *mpi)
{
    struct profile *profile = mpi->profile;
    bool lacks_completions = mpi->has_posted_receives && !mpi->has_completed_receives;
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
        uint32_t function = profile->nodes.items[node].function;
        const char *name = function_name(mpi, node);
        if (function < mpi->holds_messages.count && mpi->holds_messages.items[function])
            continue;
        if (starts_with(name, "MPI_Sendrecv") && mpi->definitions->rank_count > 1)
            profile_warn(profile,
                         "the trace does not record the messages of %s, so traffic lacks them and "
                         "its waits are unknown",
                         name);
        else if (starts_with(name, "MPI_Wait") && lacks_completions)
            profile_warn(profile,
                         "the trace does not record which receives %s completed, so its "
                         "waits are unknown",
                         name);
        else
            continue;
        profile->nodes.items[node].flags |= NODE_NO_WAITS;
    }
}

void mpi_finish(struct mpi *mpi)
{
    mark_calls_without_records(mpi);
    if (mpi->unplaced_messages)
        profile_warn(mpi->profile,
                     "left out %s records of messages whose communicator or partner is not defined",
                     format_count((double)mpi->unplaced_messages).text);
    if (mpi->has_shuffled_collectives)
        profile_warn(mpi->profile,
                     "several threads of a rank take turns in collective calls on one "
                     "communicator, so wait_collective may pair the wrong calls");
    if (mpi->waits)
        waits_find(mpi->waits);
}
