#include "readers/otf2/waits.h"

#include "readers/common/sorter.h"

#include <stdlib.h>

/* From the start of `call` until `until`. A call may have several, of which the longest of each
 * kind counts. */
struct found_wait {
    nanoseconds start, until;
    uint32_t location, node;
    int32_t for_rank;
    enum traced_wait kind;
};

/* Something that must not happen, how often it did, and the first case. */
struct oddity {
    uint64_t count;
    int32_t rank;
};

struct waits {
    struct reading *reading;
    struct sorter *sends, *receives, *collectives, *found;
    uint32_t metrics[TRACED_WAIT_COUNT];
    uint64_t steps;
    struct oddity lone_sends, lone_receives, incomplete_collectives, early_ends;
    nanoseconds most_early; /* by how much a call ended before what it needs had begun */
};

static int compare_channels(const struct channel *a, const struct channel *b)
{
    uint64_t left = map_pair((uint32_t)a->from, (uint32_t)a->to);
    uint64_t right = map_pair((uint32_t)b->from, (uint32_t)b->to);
    if (left != right)
        return ORDER_OF(left, right);
    return ORDER_OF(map_pair(a->communicator, a->tag), map_pair(b->communicator, b->tag));
}

static int compare_message_ends(const void *left, const void *right, void *context)
{
    (void)context;
    const struct message_end *a = left, *b = right;
    int order = compare_channels(&a->channel, &b->channel);
    if (order)
        return order;
    return a->posted_at != b->posted_at ? ORDER_OF(a->posted_at, b->posted_at)
                                        : ORDER_OF(a->order, b->order);
}

static int compare_collectives(const void *left, const void *right, void *context)
{
    (void)context;
    const struct collective_part *a = left, *b = right;
    return ORDER_OF(map_pair(a->communicator, a->number), map_pair(b->communicator, b->number));
}

static int compare_found(const void *left, const void *right, void *context)
{
    (void)context;
    const struct found_wait *a = left, *b = right;
    if (a->location != b->location)
        return ORDER_OF(a->location, b->location);
    if (a->start != b->start)
        return ORDER_OF(a->start, b->start);
    if (a->kind != b->kind)
        return ORDER_OF(a->kind, b->kind);
    return a->until != b->until ? ORDER_OF(b->until, a->until) : ORDER_OF(a->for_rank, b->for_rank);
}

struct waits *waits_new(struct reading *reading)
{
    struct error *error = reading->error;
    struct waits *waits = xmalloc(sizeof *waits);
    *waits = (struct waits){
        .reading = reading,
        .sends = sorter_new(sizeof(struct message_end), compare_message_ends, error),
        .receives = sorter_new(sizeof(struct message_end), compare_message_ends, error),
        .collectives = sorter_new(sizeof(struct collective_part), compare_collectives, error),
        .found = sorter_new(sizeof(struct found_wait), compare_found, error),
    };
    return waits;
}

void waits_free(struct waits *waits)
{
    if (!waits)
        return;
    sorter_free(waits->sends);
    sorter_free(waits->receives);
    sorter_free(waits->collectives);
    sorter_free(waits->found);
    free(waits);
}

void waits_add_send(struct waits *waits, const struct message_end *send)
{
    sorter_add(waits->sends, send);
}

void waits_add_receive(struct waits *waits, const struct message_end *receive)
{
    sorter_add(waits->receives, receive);
}

void waits_add_collective(struct waits *waits, const struct collective_part *part)
{
    sorter_add(waits->collectives, part);
}

/* False at the end, on failure and when cancelled. */
static bool take_next(struct waits *waits, struct sorter *sorter, void *item)
{
    enum { STEPS_BETWEEN_CHECKS = 1 << 16 };
    if (++waits->steps % STEPS_BETWEEN_CHECKS == 0)
        progress_continue(waits->reading->progress, waits->reading->error);
    return sorter_next(sorter, item);
}

static void count_oddity(struct oddity *oddity, int32_t rank)
{
    if (oddity->count++ == 0)
        oddity->rank = rank;
}

static void add_wait(struct waits *waits, enum traced_wait kind, const struct mpi_call *call,
                     nanoseconds until, int32_t for_rank)
{
    if (until > call->end)
        until = call->end;
    if (until > call->start)
        sorter_add(waits->found, &(struct found_wait){call->start, until, call->location,
                                                      call->node, for_rank, kind});
}

/* The call of `rank` cannot have ended before `needed`. If it seems to, the clocks disagree. */
static void check_clocks(struct waits *waits, const struct mpi_call *call, int32_t rank,
                         nanoseconds needed)
{
    if (call->end >= needed)
        return;
    count_oddity(&waits->early_ends, rank);
    if (needed - call->end > waits->most_early)
        waits->most_early = needed - call->end;
}

static void judge_message(struct waits *waits, const struct message_end *send,
                          const struct message_end *receive)
{
    check_clocks(waits, &receive->call, send->channel.to, send->posted_at);
    if (receive->can_wait)
        add_wait(waits, WAIT_LATE_SENDER, &receive->call, send->posted_at, send->channel.from);
    /* A send that ended before the receive was posted had been buffered, and did not wait. */
    if (send->can_wait && receive->posted_at < send->call.end)
        add_wait(waits, WAIT_LATE_RECEIVER, &send->call, receive->posted_at, send->channel.to);
}

static void match_messages(struct waits *waits)
{
    struct message_end send, receive;
    bool has_send = take_next(waits, waits->sends, &send);
    bool has_receive = take_next(waits, waits->receives, &receive);
    while (has_send || has_receive) {
        int order = has_send && has_receive ? compare_channels(&send.channel, &receive.channel)
                                            : has_receive - has_send;
        if (order == 0)
            judge_message(waits, &send, &receive);
        else if (order < 0)
            count_oddity(&waits->lone_sends, send.channel.to);
        else
            count_oddity(&waits->lone_receives, receive.channel.from);
        if (order <= 0)
            has_send = take_next(waits, waits->sends, &send);
        if (order >= 0)
            has_receive = take_next(waits, waits->receives, &receive);
    }
}

static void judge_collective(struct waits *waits, const struct collective_part *parts, size_t count)
{
    const struct collective_part *last = &parts[0];
    bool is_whole = count == parts[0].members;
    for (size_t i = 1; i < count; i++) {
        is_whole &= parts[i].operation == parts[0].operation;
        if (parts[i].call.start > last->call.start)
            last = &parts[i];
    }
    if (!is_whole) {
        count_oddity(&waits->incomplete_collectives, parts[0].rank);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (parts[i].can_wait) {
            check_clocks(waits, &parts[i].call, parts[i].rank, last->call.start);
            add_wait(waits, WAIT_COLLECTIVE, &parts[i].call, last->call.start, last->rank);
        }
}

static void match_collectives(struct waits *waits)
{
    VEC(struct collective_part) parts = {0};
    struct collective_part part;
    while (take_next(waits, waits->collectives, &part)) {
        if (parts.count && compare_collectives(&parts.items[0], &part, NULL) != 0) {
            judge_collective(waits, parts.items, parts.count);
            parts.count = 0;
        }
        vec_push(&parts, part);
    }
    if (parts.count)
        judge_collective(waits, parts.items, parts.count);
    free(parts.items);
}

static void add_metrics(struct waits *waits)
{
    static const struct {
        const char *title, *description;
    } texts[TRACED_WAIT_COUNT] = {
        [WAIT_LATE_SENDER] = {"Late sender", "Time in a receive before the send began"},
        [WAIT_LATE_RECEIVER] = {"Late receiver",
                                "Time in a blocking send before the receive was posted"},
        [WAIT_COLLECTIVE] = {"Wait in collectives",
                             "Time in a barrier or all-to-all call before the last rank entered"},
    };
    struct profile *profile = waits->reading->profile;
    for (enum traced_wait kind = 0; kind < TRACED_WAIT_COUNT; kind++) {
        uint32_t id = waits->metrics[kind] = profile_metric(profile, traced_wait_name(kind), "s");
        struct metric *metric = &profile->metrics.items[id];
        metric->title = profile_string(profile, texts[kind].title);
        metric->description = profile_string(profile, texts[kind].description);
        metric->parent = profile_find_metric(profile, "time");
        metric->divisor = NANOSECONDS_PER_SECOND;
        metric->is_wait = true;
        profile_time_metric(profile, id, TIMING_WAITS);
        for (uint32_t node = 0; node < profile->nodes.count; node++)
            profile_add(profile, id, node, 0, 0); /* so that it is known where nobody waited */
    }
}

/* The waits of one call come together, the longest of each kind first. Each counts only for what
 * those before it leave. Example: an MPI_Waitall from 0 to 9 ms whose messages were sent at 7 and
 * 3 ms waited 7 ms. An MPI_Sendrecv whose message was sent at 3 ms, and whose own was asked for at
 * 5 ms, waited 3 ms for the sender and then 2 ms for the receiver. */
static void add_found_waits(struct waits *waits)
{
    struct profile *profile = waits->reading->profile;
    struct wait wait = {.location = NO_ID};
    struct found_wait found;
    while (take_next(waits, waits->found, &found)) {
        nanoseconds start = found.start;
        if (found.location == wait.location && wait.end > start)
            start = wait.end;
        if (start >= found.until)
            continue;
        wait = (struct wait){start,          found.until, waits->metrics[found.kind],
                             found.location, found.node,  found.for_rank};
        profile_add(profile, wait.metric, wait.node, wait.location, (double)(wait.end - start));
        profile_wait(profile, &wait);
    }
}

static void warn(const struct waits *waits)
{
    struct profile *profile = waits->reading->profile;
    if (waits->early_ends.count)
        profile_warn(
            profile,
            "the ranks' clocks disagree, so waits may be wrong by %s or more: %s calls end "
            "before the call of another rank that they need begins (the first on rank %d)",
            format_amount(to_seconds(waits->most_early), "s").text,
            format_count((double)waits->early_ends.count).text, waits->early_ends.rank);
    if (waits->lone_sends.count)
        profile_warn(profile,
                     "waits leave out %s messages whose receive is not in the trace (the first to "
                     "rank %d)",
                     format_count((double)waits->lone_sends.count).text, waits->lone_sends.rank);
    if (waits->lone_receives.count)
        profile_warn(profile,
                     "waits leave out %s messages whose send is not in the trace (the first from "
                     "rank %d)",
                     format_count((double)waits->lone_receives.count).text,
                     waits->lone_receives.rank);
    if (waits->incomplete_collectives.count)
        profile_warn(profile,
                     "waits leave out %s collective calls that the trace does not hold for every "
                     "rank that took part",
                     format_count((double)waits->incomplete_collectives.count).text);
}

void waits_find(struct waits *waits)
{
    add_metrics(waits);
    match_messages(waits);
    match_collectives(waits);
    add_found_waits(waits);
    profile_set_clock_error(waits->reading->profile, waits->most_early);
    warn(waits);
}
