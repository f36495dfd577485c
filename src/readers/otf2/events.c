#include "readers/otf2/events.h"

/* The library's callbacks have many parameters that we have no use for. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

/* What every event has. */
#define EVENT                                                                                      \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *data,                 \
        OTF2_AttributeList *attributes

static OTF2_CallbackCode go_on_if(bool is_sound)
{
    return is_sound ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

/* Ticks come near 2^53, so the origin is subtracted before they become doubles. */
static nanoseconds time_of(const struct events *events, OTF2_TimeStamp tick)
{
    const double most = 0x1p61;
    double time =
        (double)(int64_t)(tick - events->definitions->first_tick) * events->nanoseconds_per_tick;
    if (fabs(time) > most)
        time = copysign(most, time);
    return (nanoseconds)(time + copysign(0.5, time));
}

/* False if the time cannot be true. In a file that is cut short, the library goes on to deliver
 * whatever its buffer held before. */
static inline bool advance(struct events *events, OTF2_TimeStamp tick)
{
    if (tick < events->latest_tick || tick > events->last_credible_tick)
        return false;
    events->latest_tick = tick;
    events->now = time_of(events, tick);
    return true;
}

/* The same for an event that only a thread or a stream can have. */
static inline bool advance_thread(struct events *events, OTF2_TimeStamp tick)
{
    return events->location->kind != LOCATION_OF_METRICS && advance(events, tick);
}

static void end_calls(struct events *events, size_t count)
{
    for (; count > 0; count--) {
        if (events->mpi)
            mpi_call_ends(events->mpi, events->now);
        calls_leave_innermost(&events->calls, events->now);
    }
}

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef region)
{
    struct events *events = data;
    return go_on_if(advance_thread(events, tick) &&
                    calls_enter(&events->calls, events->now, region));
}

static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef region)
{
    struct events *events = data;
    if (!advance_thread(events, tick))
        return OTF2_CALLBACK_INTERRUPT;
    end_calls(events, calls_ended_by(&events->calls, region));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context_enter(EVENT, OTF2_CallingContextRef context, uint32_t distance)
{
    struct events *events = data;
    return go_on_if(advance_thread(events, tick) &&
                    calls_enter_context(&events->calls, events->now, context));
}

static OTF2_CallbackCode on_context_leave(EVENT, OTF2_CallingContextRef id)
{
    const struct events *events = data;
    const struct otf2_context *context = FIND_DEFINED(events->definitions->contexts, id);
    if (!context)
        return OTF2_CALLBACK_INTERRUPT;
    return on_leave(location, tick, position, data, attributes, context->region);
}

static OTF2_CallbackCode on_sample(EVENT, OTF2_CallingContextRef context, uint32_t distance,
                                   OTF2_InterruptGeneratorRef generator)
{
    struct events *events = data;
    /* A sample that could not be unwound has no context. */
    return go_on_if(advance_thread(events, tick) &&
                    (context == OTF2_UNDEFINED_CALLING_CONTEXT ||
                     calls_sample(&events->calls, events->now, context)));
}

static OTF2_CallbackCode on_thread_event(struct events *events, OTF2_TimeStamp tick,
                                         void (*handle)(struct calls *calls, nanoseconds time))
{
    if (!advance_thread(events, tick))
        return OTF2_CALLBACK_INTERRUPT;
    handle(&events->calls, events->now);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_fork(EVENT, OTF2_Paradigm paradigm, uint32_t threads)
{
    return on_thread_event(data, tick, calls_fork);
}

static OTF2_CallbackCode on_team_begin(EVENT, OTF2_CommRef team)
{
    return on_thread_event(data, tick, calls_join_team);
}

static OTF2_CallbackCode on_team_end(EVENT, OTF2_CommRef team)
{
    return on_thread_event(data, tick, calls_leave_team);
}

static bool is_in_wanted_mpi_call(const struct events *events)
{
    return events->mpi && events->calls.stack.count;
}

static OTF2_CallbackCode on_message(struct events *events, OTF2_TimeStamp tick,
                                    void (*handle)(struct mpi *, const struct message_record *),
                                    struct message_record record)
{
    if (!advance_thread(events, tick))
        return OTF2_CALLBACK_INTERRUPT;
    if (is_in_wanted_mpi_call(events))
        handle(events->mpi, &record);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send(EVENT, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag,
                                 uint64_t bytes)
{
    return on_message(data, tick, mpi_send,
                      (struct message_record){receiver, communicator, tag, bytes, true, 0});
}

static OTF2_CallbackCode on_isend(EVENT, uint32_t receiver, OTF2_CommRef communicator, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    return on_message(data, tick, mpi_send,
                      (struct message_record){receiver, communicator, tag, bytes, false, request});
}

static OTF2_CallbackCode on_recv(EVENT, uint32_t sender, OTF2_CommRef communicator, uint32_t tag,
                                 uint64_t bytes)
{
    return on_message(data, tick, mpi_receive,
                      (struct message_record){sender, communicator, tag, bytes, true, 0});
}

/* It comes in the call that completes the request. */
static OTF2_CallbackCode on_irecv(EVENT, uint32_t sender, OTF2_CommRef communicator, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    return on_message(data, tick, mpi_receive,
                      (struct message_record){sender, communicator, tag, bytes, false, request});
}

static OTF2_CallbackCode on_irecv_request(EVENT, uint64_t request)
{
    struct events *events = data;
    if (!advance_thread(events, tick))
        return OTF2_CALLBACK_INTERRUPT;
    if (is_in_wanted_mpi_call(events))
        mpi_post_receive(events->mpi, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_request_cancelled(EVENT, uint64_t request)
{
    struct events *events = data;
    if (!advance_thread(events, tick))
        return OTF2_CALLBACK_INTERRUPT;
    if (is_in_wanted_mpi_call(events))
        mpi_cancel(events->mpi, request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_end(EVENT, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    struct events *events = data;
    if (!advance_thread(events, tick))
        return OTF2_CALLBACK_INTERRUPT;
    if (is_in_wanted_mpi_call(events))
        mpi_collective(events->mpi, operation, communicator, received);
    return OTF2_CALLBACK_SUCCESS;
}

static double metric_value(OTF2_Type type, OTF2_MetricValue value)
{
    switch (type) {
    case OTF2_TYPE_UINT64:
        return (double)value.unsigned_int;
    case OTF2_TYPE_INT64:
        return (double)value.signed_int;
    case OTF2_TYPE_DOUBLE:
        return value.floating_point;
    default:
        return UNKNOWN;
    }
}

static OTF2_CallbackCode on_metric(EVENT, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    struct events *events = data;
    const struct otf2_definitions *definitions = events->definitions;
    const struct otf2_metric_class *class = FIND_DEFINED(definitions->metric_classes, id);
    if (class && class->instance_of != OTF2_UNDEFINED_METRIC)
        class = FIND_DEFINED(definitions->metric_classes, class->instance_of);
    if (!advance(events, tick))
        return OTF2_CALLBACK_INTERRUPT;
    for (size_t i = 0; class && i < count && i < class->count; i++) {
        struct counter_reading reading = {
            .recorder = events->location,
            .member = FIND_DEFINED(definitions->metric_members, class->members[i]),
            .comes_with_every_call = class->comes_with_every_call,
            .time = events->now,
            .value = metric_value(types[i], values[i])};
        if (reading.member)
            counters_read(&events->counters, &reading);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_flush(EVENT, OTF2_TimeStamp last_tick)
{
    struct events *events = data;
    nanoseconds length = time_of(events, last_tick) - time_of(events, tick);
    events->flush_count++;
    if (length > events->longest_flush)
        events->longest_flush = length;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_begin(EVENT, OTF2_StringRef name, uint32_t argument_count,
                                          const OTF2_StringRef *arguments)
{
    struct events *events = data;
    if (!events->program)
        events->program = otf2_string(events->definitions, name);
    return go_on_if(advance(events, tick));
}

static OTF2_CallbackCode on_program_end(EVENT, int64_t exit_status)
{
    return go_on_if(advance(data, tick));
}

/* NOLINTEND(misc-unused-parameters) */

OTF2_EvtReaderCallbacks *events_new_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        memory_exhausted();
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(callbacks, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(callbacks, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(callbacks, on_team_end);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_recv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_irecv_request);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_request_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
    return callbacks;
}

void events_init(struct events *events, struct reading *reading,
                 struct otf2_definitions *definitions)
{
    *events = (struct events){.definitions = definitions,
                              .nanoseconds_per_tick =
                                  NANOSECONDS_PER_SECOND / (double)definitions->ticks_per_second};
    calls_init(&events->calls, definitions, reading->profile);
    counters_init(&events->counters, &events->calls);
    events->mpi = mpi_new(reading, definitions, &events->calls);
}

void events_begin_location(struct events *events, const struct otf2_location *location,
                           OTF2_TimeStamp last_credible_tick)
{
    events->location = location;
    events->latest_tick = 0;
    events->last_credible_tick = last_credible_tick;
    events->now = 0;
    if (location->kind != LOCATION_OF_METRICS)
        calls_begin_location(&events->calls, location);
}

void events_end_location(struct events *events)
{
    if (events->location->kind == LOCATION_OF_METRICS)
        return;
    end_calls(events, events->calls.stack.count);
    calls_end_location(&events->calls, events->now);
}

void events_finish(struct events *events, const struct reading *reading)
{
    struct profile *profile = reading->profile;
    if (events->mpi && reading->error->kind == ERROR_NONE && profile->nodes.count)
        mpi_finish(events->mpi);
    if (events->program && *events->program)
        profile->title = profile_string(profile, base_name(events->program));
    if (events->flush_count)
        profile_warn(profile,
                     "the tracer stopped the program to write its buffer (%s times, for up to %s), "
                     "which other ranks had to wait for. Raise SCOREP_TOTAL_MEMORY, or filter out "
                     "small functions",
                     format_count((double)events->flush_count).text,
                     format_amount(to_seconds(events->longest_flush), "s").text);
    mpi_free(events->mpi);
    counters_finish(&events->counters);
    calls_free(&events->calls);
}
