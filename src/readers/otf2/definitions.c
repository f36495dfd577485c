#include "readers/otf2/definitions.h"

#include "readers/common/gpu_groups.h"
#include <stdlib.h>
#include <string.h>

/* The library's callbacks have many parameters that we have no use for. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

/* Version 3 gave three of the callbacks one more parameter. */
#if OTF2_VERSION_MAJOR >= 3
#define SINCE_VERSION_3(parameter) , parameter
#else
#define SINCE_VERSION_3(parameter)
#endif

/* An id that is defined again keeps its first definition. */
#define DEFINE(kind, id, ...)                                                                      \
    do {                                                                                           \
        if (map_get(&(kind).by_id, id) == NO_ID) {                                                 \
            map_put(&(kind).by_id, id, (uint32_t)(kind).count);                                    \
            vec_push(&(kind), __VA_ARGS__);                                                        \
        }                                                                                          \
    } while (0)

#define FREE_DEFINED(kind) (free((kind).items), map_free(&(kind).by_id))

void *otf2_find(void *items, size_t item_size, const struct map *by_id, uint64_t id)
{
    uint32_t place = map_get(by_id, id);
    return place == NO_ID ? NULL : (char *)items + place * item_size;
}

static void *keep(struct otf2_definitions *all, const void *items, size_t size)
{
    void *copy = arena_alloc(&all->arena, size + 1);
    return size ? memcpy(copy, items, size) : copy;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t ticks_per_second, uint64_t first_tick,
                                  uint64_t length SINCE_VERSION_3(uint64_t date))
{
    struct otf2_definitions *all = data;
    all->ticks_per_second = ticks_per_second;
    all->first_tick = first_tick;
    all->length_in_ticks = length;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text)
{
    struct otf2_definitions *all = data;
    DEFINE(all->strings, id, arena_strdup(&all->arena, text));
    /* EZTrace does not name itself as the archive's creator. */
    all->is_eztrace |= same_text(text, "EZTrace finalize");
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t end_line)
{
    struct otf2_definitions *all = data;
    DEFINE(all->regions, id, (struct otf2_region){name, file, paradigm, line, end_line});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    struct otf2_definitions *all = data;
    DEFINE(all->contexts, id, (struct otf2_context){region, source, parent});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_source(void *data, OTF2_SourceCodeLocationRef id, OTF2_StringRef file,
                                   uint32_t line)
{
    struct otf2_definitions *all = data;
    DEFINE(all->sources, id, (struct otf2_source){file, line});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_system_node(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                        OTF2_StringRef kind, OTF2_SystemTreeNodeRef parent)
{
    struct otf2_definitions *all = data;
    DEFINE(all->system_nodes, id, (struct otf2_system_node){name, kind, parent});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_location_group(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
                  OTF2_LocationGroupType type,
                  OTF2_SystemTreeNodeRef system_node SINCE_VERSION_3(OTF2_LocationGroupRef creator))
{
#if OTF2_VERSION_MAJOR < 3
    OTF2_LocationGroupRef creator = OTF2_UNDEFINED_LOCATION_GROUP;
#endif
    struct otf2_definitions *all = data;
    DEFINE(all->location_groups, id,
           (struct otf2_location_group){id, creator, system_node,
                                        type == OTF2_LOCATION_GROUP_TYPE_PROCESS, NO_RANK});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t event_count,
                                     OTF2_LocationGroupRef group)
{
    enum { TYPE_STREAM = 2 }; /* versions 2 and 3 have different names for it */
    struct otf2_definitions *all = data;
    struct otf2_location location = {id, group, LOCATION_THREAD, NO_RANK, 0};
    if (type == TYPE_STREAM)
        location.kind = LOCATION_STREAM;
    if (type == OTF2_LOCATION_TYPE_METRIC)
        location.kind = LOCATION_OF_METRICS;
    DEFINE(all->locations, id, location);
    return OTF2_CALLBACK_SUCCESS;
}

/* EZTrace gives the list of main threads the same id as the world's group. */
static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    struct otf2_definitions *all = data;
    if (paradigm != OTF2_PARADIGM_MPI)
        return OTF2_CALLBACK_SUCCESS;
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !all->main_threads) {
        all->main_threads = keep(all, members, count * sizeof *members);
        all->mpi_rank_count = count;
    } else if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF) {
        DEFINE(all->groups, id,
               (struct otf2_group){.ranks = keep(all, members, count * sizeof *members),
                                   .count = count,
                                   .is_self = type == OTF2_GROUP_TYPE_COMM_SELF,
                                   .events_name_ranks = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                                   .asked_rank = NO_RANK});
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                         OTF2_GroupRef group,
                                         OTF2_CommRef parent SINCE_VERSION_3(OTF2_CommFlag flags))
{
    struct otf2_definitions *all = data;
    DEFINE(all->communicators, id, (struct otf2_communicator){group, OTF2_UNDEFINED_GROUP});
    return OTF2_CALLBACK_SUCCESS;
}

#if OTF2_VERSION_MAJOR >= 3
static OTF2_CallbackCode on_intercommunicator(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                              OTF2_GroupRef group, OTF2_GroupRef other_group,
                                              OTF2_CommRef common, OTF2_CommFlag flags)
{
    struct otf2_definitions *all = data;
    DEFINE(all->communicators, id, (struct otf2_communicator){group, other_group});
    return OTF2_CALLBACK_SUCCESS;
}
#endif

static OTF2_CallbackCode on_metric_member(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                          OTF2_StringRef description, OTF2_MetricType type,
                                          OTF2_MetricMode mode, OTF2_Type value_type,
                                          OTF2_Base base, int64_t exponent, OTF2_StringRef unit)
{
    struct otf2_definitions *all = data;
    DEFINE(all->metric_members, id,
           (struct otf2_metric_member){name, description, unit,
                                       mode == OTF2_METRIC_ACCUMULATED_START,
                                       pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent)});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef id, uint8_t count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    struct otf2_definitions *all = data;
    DEFINE(all->metric_classes, id,
           (struct otf2_metric_class){keep(all, members, count * sizeof *members), count,
                                      occurrence == OTF2_METRIC_SYNCHRONOUS_STRICT,
                                      OTF2_UNDEFINED_METRIC});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_instance(void *data, OTF2_MetricRef id, OTF2_MetricRef class_id,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_kind,
                                            uint64_t scope)
{
    struct otf2_definitions *all = data;
    DEFINE(all->metric_classes, id, (struct otf2_metric_class){.instance_of = class_id});
    return OTF2_CALLBACK_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters) */

static OTF2_GlobalDefReaderCallbacks *new_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!callbacks)
        memory_exhausted();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(callbacks, on_source);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_system_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_location_group);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
#if OTF2_VERSION_MAJOR >= 3
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_intercommunicator);
#endif
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
    return callbacks;
}

OTF2_ErrorCode otf2_read_definitions(struct otf2_definitions *definitions, OTF2_Reader *reader,
                                     uint64_t most)
{
    OTF2_GlobalDefReader *global = OTF2_Reader_GetGlobalDefReader(reader);
    if (!global)
        return OTF2_ERROR_INVALID_DATA;
    OTF2_GlobalDefReaderCallbacks *callbacks = new_callbacks();
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, global, callbacks, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    OTF2_ErrorCode code = OTF2_Reader_ReadGlobalDefinitions(reader, global, most, &count);
    OTF2_Reader_CloseGlobalDefReader(reader, global);
    return count == most ? OTF2_ERROR_INVALID_DATA : code;
}

void otf2_definitions_free(struct otf2_definitions *definitions)
{
    FREE_DEFINED(definitions->strings);
    FREE_DEFINED(definitions->regions);
    FREE_DEFINED(definitions->contexts);
    FREE_DEFINED(definitions->sources);
    FREE_DEFINED(definitions->system_nodes);
    FREE_DEFINED(definitions->location_groups);
    FREE_DEFINED(definitions->locations);
    FREE_DEFINED(definitions->groups);
    FREE_DEFINED(definitions->communicators);
    FREE_DEFINED(definitions->metric_members);
    FREE_DEFINED(definitions->metric_classes);
    arena_free(&definitions->arena);
}

const char *otf2_string(const struct otf2_definitions *definitions, OTF2_StringRef id)
{
    const char *const *text = FIND_DEFINED(definitions->strings, id);
    return text && *text ? *text : "";
}

/* The same groups as in a Cube profile. Null where the name tells more. */
static const char *group_of_paradigm(OTF2_Paradigm paradigm)
{
    enum { PARADIGM_HIP = 23, PARADIGM_KOKKOS = 24 }; /* version 2 has no names for them */
    static const char *const groups[] = {
        [OTF2_PARADIGM_USER] = "USER",
        [OTF2_PARADIGM_OPENMP] = "OMP",
        [OTF2_PARADIGM_MPI] = "MPI",
        [OTF2_PARADIGM_CUDA] = "CUDA",
        [OTF2_PARADIGM_MEASUREMENT_SYSTEM] = "ETC",
        [OTF2_PARADIGM_PTHREAD] = "PTHREAD",
        [OTF2_PARADIGM_GASPI] = "GASPI",
        [OTF2_PARADIGM_UPC] = "UPC",
        [OTF2_PARADIGM_SHMEM] = "SHMEM",
        [OTF2_PARADIGM_OPENACC] = "OPENACC",
        [OTF2_PARADIGM_OPENCL] = "OPENCL",
        [PARADIGM_HIP] = "HIP",
        [PARADIGM_KOKKOS] = "KOKKOS",
    };
    return paradigm < COUNT_OF(groups) ? groups[paradigm] : NULL;
}

uint32_t otf2_function(const struct otf2_definitions *definitions, const struct otf2_region *region,
                       bool on_stream, struct profile *profile)
{
    struct function function = {.name = otf2_string(definitions, region->name),
                                .group = group_of_paradigm(region->paradigm)};
    /* EZTrace calls every region the user's, and gives the program's name for its file. */
    if (definitions->is_eztrace) {
        function.group = starts_with(function.name, "OpenMP ") ? "OMP" : NULL;
        return profile_function(profile, &function);
    }
    /* Score-P gives PARALLEL, which spans the whole run, the paradigm of MPI's calls. */
    if (same_text(function.name, "PARALLEL"))
        function.group = "ETC";
    /* In place of a file, a region may have the name of its library: "MPI". */
    const char *file = otf2_string(definitions, region->file);
    if (strpbrk(file, "./")) {
        function.file = file;
        function.line = (int32_t)region->line;
        function.end_line = region->line ? (int32_t)region->end_line : 0;
    }
    uint32_t id = profile_function(profile, &function);
    /* The host may come first, with the stub that launches the kernel and has its name. */
    if (on_stream && !same_text(function.name, "COMPUTE IDLE") && !profile_failed(profile))
        profile->functions.items[id].group = profile_string(profile, GROUP_GPU_KERNEL);
    return id;
}
