/* A trace's global definitions. Ids are sparse, and may be used before they are defined, so each
 * kind has a map from id to place, and references are followed only after all have been read. */
#ifndef READERS_OTF2_DEFINITIONS_H
#define READERS_OTF2_DEFINITIONS_H

#include "prentice/builder.h"
#include "prentice/time_span.h"

#include <otf2/otf2.h>

#define DEFINED(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
        struct map by_id;                                                                          \
    }

/* The definition with that id, or null. */
#define FIND_DEFINED(kind, id) otf2_find((kind).items, sizeof *(kind).items, &(kind).by_id, id)

void *otf2_find(void *items, size_t item_size, const struct map *by_id, uint64_t id);

struct otf2_region {
    OTF2_StringRef name, file;
    OTF2_Paradigm paradigm;
    uint32_t line, end_line;
};

/* A frame of a sampled call path. */
struct otf2_context {
    OTF2_RegionRef region;
    OTF2_SourceCodeLocationRef source;
    OTF2_CallingContextRef parent;
};

struct otf2_source {
    OTF2_StringRef file;
    uint32_t line;
};

/* A machine, a host or a device. */
struct otf2_system_node {
    OTF2_StringRef name, kind;
    OTF2_SystemTreeNodeRef parent;
};

/* A process, or a device's context. */
struct otf2_location_group {
    OTF2_LocationGroupRef id, creator;
    OTF2_SystemTreeNodeRef system_node;
    bool is_process;
    int32_t rank; /* set by otf2_number_ranks(); may be NO_RANK */
};

/* In the order in which a rank's locations are numbered. */
enum otf2_location_kind { LOCATION_THREAD, LOCATION_STREAM, LOCATION_OF_METRICS };

struct otf2_location {
    OTF2_LocationRef id;
    OTF2_LocationGroupRef group;
    enum otf2_location_kind kind;
    int32_t rank, thread; /* set by otf2_number_ranks(); the rank may be NO_RANK */
};

/* The members of a communicator. */
struct otf2_group {
    const uint64_t *ranks; /* in the world */
    uint32_t count;
    bool is_self;           /* as MPI_COMM_SELF: each rank is its only member */
    bool events_name_ranks; /* and not positions in this list */
    int32_t asked_rank;     /* the latest that was looked for among the members, */
    bool has_asked_rank;    /* and the answer */
};

struct otf2_communicator {
    OTF2_GroupRef group, other_group; /* only an intercommunicator has both */
};

struct otf2_metric_member {
    OTF2_StringRef name, description, unit;
    bool is_accumulated; /* since the start */
    double scale;
};

/* What one metric record holds. An instance only names the class that it is of. */
struct otf2_metric_class {
    const OTF2_MetricMemberRef *members;
    uint8_t count;
    bool comes_with_every_call;
    OTF2_MetricRef instance_of; /* OTF2_UNDEFINED_METRIC for a class */
};

struct otf2_definitions {
    struct arena arena;
    uint64_t ticks_per_second, first_tick, length_in_ticks;
    DEFINED(const char *) strings;
    DEFINED(struct otf2_region) regions;
    DEFINED(struct otf2_context) contexts;
    DEFINED(struct otf2_source) sources;
    DEFINED(struct otf2_system_node) system_nodes;
    DEFINED(struct otf2_location_group) location_groups;
    DEFINED(struct otf2_location) locations;
    DEFINED(struct otf2_group) groups;
    DEFINED(struct otf2_communicator) communicators;
    DEFINED(struct otf2_metric_member) metric_members;
    DEFINED(struct otf2_metric_class) metric_classes;
    const uint64_t *main_threads; /* the location of each MPI rank; null without MPI */
    uint32_t mpi_rank_count;
    int32_t rank_count; /* set by otf2_number_ranks() */
    bool is_eztrace;
};

/* Reads no more than `most` definitions. */
OTF2_ErrorCode otf2_read_definitions(struct otf2_definitions *definitions, OTF2_Reader *reader,
                                     uint64_t most);
void otf2_definitions_free(struct otf2_definitions *definitions);

const char *otf2_string(const struct otf2_definitions *definitions, OTF2_StringRef id); /* or "" */
/* Adds the region's function to the profile. `on_stream` says that a GPU runs it. */
uint32_t otf2_function(const struct otf2_definitions *definitions, const struct otf2_region *region,
                       bool on_stream, struct profile *profile);

/* ranks.c */

/* Gives each location its rank and thread, and sorts the locations by them, after which they can no
 * longer be found by id. Tells the profile of the ranks and their hosts. */
void otf2_number_ranks(struct otf2_definitions *definitions, struct profile *profile);
/* The world rank that an event of `rank` means by `position` in a communicator, or NO_RANK. */
int32_t otf2_world_rank(struct otf2_definitions *definitions, OTF2_CommRef communicator,
                        uint32_t position, int32_t rank);
/* How many ranks take part in its collective calls; 0 if it is not defined. */
uint64_t otf2_communicator_size(const struct otf2_definitions *definitions,
                                OTF2_CommRef communicator);

#endif
