#include "otf2_writer.h"

#ifdef PRENTICE_HAVE_OTF2

#include "prentice/hash.h"
#include "prentice/text.h"
#include "synthetic_run.h"

#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if OTF2_VERSION_MAJOR >= 3
#define SINCE_VERSION_3(argument) , argument
#else
#define SINCE_VERSION_3(argument)
#endif

enum { TICKS_PER_NANOSECOND = 2, EVENT_CHUNK = 1 << 20, DEFINITION_CHUNK = 4 << 20 };
enum { METRIC_CYCLES, METRIC_POWER };
static const uint64_t first_tick = 5000000000000;

struct context {
    int parent;
    OTF2_RegionRef region;
    uint32_t line;
};

struct trace {
    OTF2_Archive *archive;
    uint32_t ranks, threads;
    OTF2_EvtWriter *events; /* of the current location */
    uint64_t end;
    struct strings regions; /* their names, by id */
    VEC(struct context) contexts;
    OTF2_GlobalDefWriter *definitions;
    OTF2_StringRef string_count;
};

/* The library has already said what went wrong. */
static void must(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS)
        exit(EXIT_FAILURE);
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

struct trace *trace_open(const char *directory, uint32_t ranks, uint32_t threads)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    struct trace *trace = xcalloc(1, sizeof *trace);
    trace->ranks = ranks;
    trace->threads = threads;
    trace->archive =
        OTF2_Archive_Open(directory, "traces", OTF2_FILEMODE_WRITE, EVENT_CHUNK, DEFINITION_CHUNK,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    must(OTF2_Archive_SetFlushCallbacks(trace->archive, &flushing, NULL));
    must(OTF2_Archive_SetSerialCollectiveCallbacks(trace->archive));
    must(OTF2_Archive_SetCreator(trace->archive, "synthetic: prentice's test writer"));
    must(OTF2_Archive_OpenEvtFiles(trace->archive));
    must(OTF2_Archive_OpenDefFiles(trace->archive));
    return trace;
}

static OTF2_LocationRef location_id(uint32_t rank, uint32_t thread)
{
    return map_pair(thread, rank);
}

static void end_location(struct trace *trace)
{
    if (trace->events)
        must(OTF2_Archive_CloseEvtWriter(trace->archive, trace->events));
    trace->events = NULL;
}

void trace_location(struct trace *trace, uint32_t rank, uint32_t thread)
{
    end_location(trace);
    OTF2_LocationRef id = location_id(rank, thread);
    must(
        OTF2_Archive_CloseDefWriter(trace->archive, OTF2_Archive_GetDefWriter(trace->archive, id)));
    trace->events = OTF2_Archive_GetEvtWriter(trace->archive, id);
}

static OTF2_TimeStamp tick(struct trace *trace, uint64_t time)
{
    if (time > trace->end)
        trace->end = time;
    return first_tick + time * TICKS_PER_NANOSECOND;
}

static OTF2_RegionRef region(struct trace *trace, const char *name)
{
    return strings_id(&trace->regions, name, strlen(name));
}

void trace_enter(struct trace *trace, const char *name, uint64_t time)
{
    must(OTF2_EvtWriter_Enter(trace->events, NULL, tick(trace, time), region(trace, name)));
}

void trace_leave(struct trace *trace, const char *name, uint64_t time)
{
    must(OTF2_EvtWriter_Leave(trace->events, NULL, tick(trace, time), region(trace, name)));
}

void trace_call(struct trace *trace, const char *name, uint64_t start, uint64_t end)
{
    trace_enter(trace, name, start);
    trace_leave(trace, name, end);
}

void trace_send(struct trace *trace, uint64_t time, struct traced_message message)
{
    if (message.request == NO_REQUEST)
        must(OTF2_EvtWriter_MpiSend(trace->events, NULL, tick(trace, time), message.partner,
                                    message.communicator, message.tag, message.bytes));
    else
        must(OTF2_EvtWriter_MpiIsend(trace->events, NULL, tick(trace, time), message.partner,
                                     message.communicator, message.tag, message.bytes,
                                     message.request));
}

void trace_receive(struct trace *trace, uint64_t time, struct traced_message message)
{
    if (message.request == NO_REQUEST)
        must(OTF2_EvtWriter_MpiRecv(trace->events, NULL, tick(trace, time), message.partner,
                                    message.communicator, message.tag, message.bytes));
    else
        must(OTF2_EvtWriter_MpiIrecv(trace->events, NULL, tick(trace, time), message.partner,
                                     message.communicator, message.tag, message.bytes,
                                     message.request));
}

void trace_irecv(struct trace *trace, uint64_t start, uint64_t end, uint64_t request)
{
    trace_enter(trace, "MPI_Irecv", start);
    must(OTF2_EvtWriter_MpiIrecvRequest(trace->events, NULL, tick(trace, end), request));
    trace_leave(trace, "MPI_Irecv", end);
}

void trace_collective(struct trace *trace, enum traced_collective operation, uint64_t start,
                      uint64_t end)
{
    static const struct {
        const char *name;
        OTF2_CollectiveOp code;
        uint64_t bytes;
    } kinds[] = {[TRACED_BARRIER] = {"MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER, 0},
                 [TRACED_ALLREDUCE] = {"MPI_Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, 8},
                 [TRACED_BCAST] = {"MPI_Bcast", OTF2_COLLECTIVE_OP_BCAST, 8}};
    trace_enter(trace, kinds[operation].name, start);
    must(OTF2_EvtWriter_MpiCollectiveBegin(trace->events, NULL, tick(trace, start)));
    must(OTF2_EvtWriter_MpiCollectiveEnd(trace->events, NULL, tick(trace, end),
                                         kinds[operation].code, COMM_WORLD, 0,
                                         kinds[operation].bytes, kinds[operation].bytes));
    trace_leave(trace, kinds[operation].name, end);
}

void trace_fork(struct trace *trace, uint64_t time)
{
    must(OTF2_EvtWriter_ThreadFork(trace->events, NULL, tick(trace, time), OTF2_PARADIGM_OPENMP,
                                   trace->threads));
}

void trace_team_begin(struct trace *trace, uint64_t time)
{
    must(OTF2_EvtWriter_ThreadTeamBegin(trace->events, NULL, tick(trace, time),
                                        OTF2_UNDEFINED_COMM));
}

void trace_team_end(struct trace *trace, uint64_t time)
{
    must(OTF2_EvtWriter_ThreadTeamEnd(trace->events, NULL, tick(trace, time), OTF2_UNDEFINED_COMM));
}

static void write_metric(struct trace *trace, OTF2_MetricRef metric, uint64_t time, uint64_t value)
{
    must(OTF2_EvtWriter_Metric(trace->events, NULL, tick(trace, time), metric, 1,
                               &(OTF2_Type){OTF2_TYPE_UINT64},
                               &(OTF2_MetricValue){.unsigned_int = value}));
}

void trace_cycles(struct trace *trace, uint64_t time, uint64_t total)
{
    write_metric(trace, METRIC_CYCLES, time, total);
}

void trace_power(struct trace *trace, uint64_t time, uint64_t watts)
{
    write_metric(trace, METRIC_POWER, time, watts);
}

int trace_context(struct trace *trace, int parent, const char *name, uint32_t line)
{
    vec_push(&trace->contexts, (struct context){parent, region(trace, name), line});
    return (int)trace->contexts.count - 1;
}

void trace_sample(struct trace *trace, int context, uint64_t time)
{
    must(OTF2_EvtWriter_CallingContextSample(trace->events, NULL, tick(trace, time), context, 1,
                                             OTF2_UNDEFINED_INTERRUPT_GENERATOR));
}

void trace_context_call(struct trace *trace, int context, uint64_t start, uint64_t end)
{
    must(OTF2_EvtWriter_CallingContextEnter(trace->events, NULL, tick(trace, start), context, 1));
    must(OTF2_EvtWriter_CallingContextLeave(trace->events, NULL, tick(trace, end), context));
}

static OTF2_StringRef string(struct trace *trace, const char *text)
{
    must(OTF2_GlobalDefWriter_WriteString(trace->definitions, trace->string_count, text));
    return trace->string_count++;
}

static void define_code(struct trace *trace)
{
    OTF2_StringRef file = string(trace, "flow.c"), library = string(trace, "MPI");
    for (OTF2_RegionRef id = 0; id < trace->regions.all.count; id++) {
        const char *text = trace->regions.all.items[id].text;
        bool is_mpi = starts_with(text, "MPI_");
        OTF2_StringRef name = string(trace, text);
        must(OTF2_GlobalDefWriter_WriteRegion(
            trace->definitions, id, name, name, name, OTF2_REGION_ROLE_FUNCTION,
            is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER, OTF2_REGION_FLAG_NONE,
            is_mpi ? library : file, 0, 0));
    }
    for (uint32_t id = 0; id < trace->contexts.count; id++) {
        const struct context *context = &trace->contexts.items[id];
        must(OTF2_GlobalDefWriter_WriteSourceCodeLocation(trace->definitions, id, file,
                                                          context->line));
        must(OTF2_GlobalDefWriter_WriteCallingContext(trace->definitions, id, context->region, id,
                                                      (OTF2_CallingContextRef)context->parent));
    }
}

static void define_locations(struct trace *trace)
{
    OTF2_StringRef node = string(trace, "node"), unnamed = string(trace, "");
    for (uint32_t rank = 0; rank < trace->ranks; rank++) {
        uint32_t host = rank / RANKS_PER_TRACED_HOST;
        char name[32];
        snprintf(name, sizeof name, SYNTHETIC_HOST_FORMAT, host);
        if (rank % RANKS_PER_TRACED_HOST == 0)
            must(OTF2_GlobalDefWriter_WriteSystemTreeNode(trace->definitions, host,
                                                          string(trace, name), node,
                                                          OTF2_UNDEFINED_SYSTEM_TREE_NODE));
        must(OTF2_GlobalDefWriter_WriteLocationGroup(
            trace->definitions, rank, unnamed, OTF2_LOCATION_GROUP_TYPE_PROCESS,
            host SINCE_VERSION_3(OTF2_UNDEFINED_LOCATION_GROUP)));
        for (uint32_t thread = 0; thread < trace->threads; thread++)
            must(OTF2_GlobalDefWriter_WriteLocation(trace->definitions, location_id(rank, thread),
                                                    unnamed, OTF2_LOCATION_TYPE_CPU_THREAD, 0,
                                                    rank));
    }
}

static void define_group(struct trace *trace, OTF2_GroupRef id, OTF2_GroupType type, uint32_t count,
                         const uint64_t *members)
{
    must(OTF2_GlobalDefWriter_WriteGroup(trace->definitions, id, string(trace, ""), type,
                                         OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, count, members));
}

/* Group 0 lists the main threads, and communicator n has group n + 1. */
static void define_communicators(struct trace *trace)
{
    uint64_t *members = xcalloc(trace->ranks, sizeof *members);
    for (uint32_t rank = 0; rank < trace->ranks; rank++)
        members[rank] = rank;
    define_group(trace, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, trace->ranks, members);
    define_group(trace, 1 + COMM_WORLD, OTF2_GROUP_TYPE_COMM_GROUP, trace->ranks, members);
    for (uint32_t rank = 0; rank < trace->ranks; rank++)
        members[rank] = trace->ranks - 1 - rank;
    define_group(trace, 1 + COMM_BACKWARDS, OTF2_GROUP_TYPE_COMM_GROUP, trace->ranks, members);
    define_group(trace, 1 + COMM_SELF, OTF2_GROUP_TYPE_COMM_SELF, 0, members);
    for (OTF2_CommRef id = COMM_WORLD; id <= COMM_SELF; id++)
        must(OTF2_GlobalDefWriter_WriteComm(trace->definitions, id, string(trace, ""), 1 + id,
                                            OTF2_UNDEFINED_COMM SINCE_VERSION_3(0)));
    free(members);
}

/* Both are declared as accumulated, as real plug-ins do. */
static void define_metric(struct trace *trace, OTF2_MetricRef id, const char *name,
                          const char *unit, OTF2_MetricOccurrence occurrence)
{
    OTF2_StringRef name_id = string(trace, name), unit_id = string(trace, unit);
    must(OTF2_GlobalDefWriter_WriteMetricMember(
        trace->definitions, id, name_id, name_id, OTF2_METRIC_TYPE_OTHER,
        OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, unit_id));
    must(OTF2_GlobalDefWriter_WriteMetricClass(trace->definitions, id, 1, &id, occurrence,
                                               OTF2_RECORDER_KIND_CPU));
}

void trace_close(struct trace *trace)
{
    end_location(trace);
    must(OTF2_Archive_CloseEvtFiles(trace->archive));
    must(OTF2_Archive_CloseDefFiles(trace->archive));
    trace->definitions = OTF2_Archive_GetGlobalDefWriter(trace->archive);
    must(OTF2_GlobalDefWriter_WriteClockProperties(
        trace->definitions, TICKS_PER_NANOSECOND * UINT64_C(1000000000), first_tick,
        trace->end * TICKS_PER_NANOSECOND SINCE_VERSION_3(OTF2_UNDEFINED_TIMESTAMP)));
    define_code(trace);
    define_locations(trace);
    define_communicators(trace);
    define_metric(trace, METRIC_CYCLES, "PAPI_TOT_CYC", "#", OTF2_METRIC_SYNCHRONOUS_STRICT);
    define_metric(trace, METRIC_POWER, "power", "W", OTF2_METRIC_ASYNCHRONOUS);
    must(OTF2_Archive_Close(trace->archive));
    strings_free(&trace->regions);
    free(trace->contexts.items);
    free(trace);
}

#endif
