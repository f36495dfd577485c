/* Going through an archive's files with libotf2, location by location. The library's merged reader
 * would hold a file and a chunk of memory for every location at once.
 *
 * The library never ends on a file that is cut after its first chunk, but delivers old records
 * again. So each file's ending is checked first, and none may give more records than it has bytes.
 */
#include "readers/otf2/archive.h"

#include "prentice/file.h"
#include "prentice/rank_set.h"
#include "readers/otf2/events.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EVENTS_BETWEEN_CHECKS = 1 << 18, RANGES_NAMED = 8 };

struct archive {
    struct reading *reading;
    const char *anchor;
    char *stem; /* the anchor's path without ".otf2" */
    OTF2_Reader *reader;
    bool is_scorep;
    struct otf2_definitions definitions;
    struct events events;

    /* The ranks whose files have faults. */
    struct rank_set without_events, without_definitions, cut, damaged;
    size_t locations_without_rank;
};

struct file_state {
    uint64_t size; /* 0 if it cannot be read */
    bool is_whole;
};

/* A whole file ends in 02 01. Version 2.0 adds a newline. */
static struct file_state look_at(const char *path)
{
    struct file_state file = {0};
    struct stat status;
    char ending[3];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return file;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        file_read_at(fd, ending, sizeof ending, (uint64_t)status.st_size - sizeof ending)) {
        file.size = (uint64_t)status.st_size;
        file.is_whole = memcmp(ending + 1, "\2\1", 2) == 0 || memcmp(ending, "\2\1\n", 3) == 0;
    }
    close(fd);
    return file;
}

static struct file_state look_at_location(const struct archive *archive, OTF2_LocationRef id,
                                          const char *ending)
{
    char *path = xformat("%s/%" PRIu64 "%s", archive->stem, id, ending);
    struct file_state file = look_at(path);
    if (file.size)
        profile_keep_file(archive->reading->profile, path);
    free(path);
    return file;
}

/* Otherwise the library prints several lines for every fault. */
static OTF2_ErrorCode keep_quiet(void *data, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    return code;
}

static bool open_archive(struct archive *archive)
{
    struct reading *reading = archive->reading;
    OTF2_Error_RegisterCallback(keep_quiet, NULL);
    archive->reader = OTF2_Reader_Open(archive->anchor);
    if (!archive->reader)
        return fail(reading->error,
                    "%s: this OTF2 anchor is damaged, or of a newer version than "
                    "libotf2 " OTF2_VERSION " reads",
                    archive->anchor);
    OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
    OTF2_Reader_GetFileSubstrate(archive->reader, &substrate);
    if (substrate != OTF2_SUBSTRATE_POSIX)
        return fail(reading->error,
                    "%s: the trace is not in plain files. Record it with "
                    "SCOREP_TRACING_USE_SION=false",
                    archive->anchor);
    OTF2_Reader_SetSerialCollectiveCallbacks(archive->reader);
    char *creator = NULL;
    if (OTF2_Reader_GetCreator(archive->reader, &creator) == OTF2_SUCCESS && creator) {
        profile_fact(reading->profile, "profiler", "version", "%s", creator);
        archive->is_scorep = starts_with(creator, "Score-P");
    }
    free(creator);
    return true;
}

static bool read_global_definitions(struct archive *archive)
{
    struct error *error = archive->reading->error;
    char *path = xformat("%s.def", archive->stem);
    struct file_state file = look_at(path);
    profile_keep_file(archive->reading->profile, path);
    if (!file.size)
        fail(error,
             "%s: the trace's definitions are missing or cannot be read. Copy the whole "
             "directory, and keep the names of its files",
             path);
    else if (!file.is_whole)
        fail(error, "%s: the trace's definitions are cut short; copy them again", path);
    else if (otf2_read_definitions(&archive->definitions, archive->reader, file.size) !=
                 OTF2_SUCCESS ||
             !archive->definitions.ticks_per_second)
        fail(error, "%s: the trace's definitions are damaged", path);
    free(path);
    return error->kind == ERROR_NONE;
}

/* They need no callbacks: the library itself then maps the location's ids and corrects its clock.
 */
static bool read_local_definitions(struct archive *archive, OTF2_LocationRef id)
{
    struct file_state file = look_at_location(archive, id, ".def");
    OTF2_DefReader *local = file.is_whole ? OTF2_Reader_GetDefReader(archive->reader, id) : NULL;
    if (!local)
        return false;
    uint64_t count = 0;
    OTF2_ErrorCode code =
        OTF2_Reader_ReadLocalDefinitions(archive->reader, local, file.size, &count);
    OTF2_Reader_CloseDefReader(archive->reader, local);
    return code == OTF2_SUCCESS && count < file.size;
}

/* There are no checksums, and one changed byte can turn a time into years. Score-P states the
 * run's length, and twice that leaves room for the correction of clocks. Other tracers' figure may
 * be too short, so it is heeded only in a file that is known to be cut. */
static OTF2_TimeStamp last_credible_tick(const struct archive *archive, struct file_state file)
{
    const struct otf2_definitions *definitions = &archive->definitions;
    OTF2_TimeStamp last = definitions->first_tick + 2 * definitions->length_in_ticks;
    bool applies = (archive->is_scorep || !file.is_whole) && last > definitions->first_tick;
    return applies ? last : UINT64_MAX;
}

/* False if they end at damage. */
static bool read_events(struct archive *archive, OTF2_EvtReader *local, uint64_t most)
{
    struct reading *reading = archive->reading;
    uint64_t count = EVENTS_BETWEEN_CHECKS;
    for (uint64_t total = 0; count == EVENTS_BETWEEN_CHECKS; total += count) {
        if (!progress_continue(reading->progress, reading->error) || total > most ||
            OTF2_Reader_ReadLocalEvents(archive->reader, local, EVENTS_BETWEEN_CHECKS, &count) !=
                OTF2_SUCCESS)
            return false;
    }
    return true;
}

static void note_fault(struct rank_set *ranks, const struct otf2_location *location)
{
    if (location->rank != NO_RANK)
        rank_set_add(ranks, location->rank, location->rank);
}

static void read_location(struct archive *archive, const struct otf2_location *location,
                          const OTF2_EvtReaderCallbacks *callbacks)
{
    if (location->rank == NO_RANK && location->kind != LOCATION_OF_METRICS) {
        archive->locations_without_rank++;
        return;
    }
    struct file_state file = look_at_location(archive, location->id, ".evt");
    bool has_definitions = read_local_definitions(archive, location->id);
    OTF2_EvtReader *local =
        file.size ? OTF2_Reader_GetEvtReader(archive->reader, location->id) : NULL;
    if (!local) {
        if (location->kind != LOCATION_OF_METRICS)
            note_fault(&archive->without_events, location);
        return;
    }
    if (!has_definitions)
        note_fault(&archive->without_definitions, location);
    OTF2_Reader_RegisterEvtCallbacks(archive->reader, local, callbacks, &archive->events);
    events_begin_location(&archive->events, location, last_credible_tick(archive, file));
    bool is_sound = read_events(archive, local, file.size);
    events_end_location(&archive->events);
    OTF2_Reader_CloseEvtReader(archive->reader, local);
    if (!file.is_whole)
        note_fault(&archive->cut, location);
    else if (!is_sound)
        note_fault(&archive->damaged, location);
}

static void read_locations(struct archive *archive)
{
    struct reading *reading = archive->reading;
    const struct otf2_location *locations = archive->definitions.locations.items;
    size_t count = archive->definitions.locations.count;
    for (size_t i = 0; i < count; i++)
        OTF2_Reader_SelectLocation(archive->reader, locations[i].id);
    OTF2_Reader_OpenDefFiles(archive->reader);
    OTF2_Reader_OpenEvtFiles(archive->reader);
    OTF2_EvtReaderCallbacks *callbacks = events_new_callbacks();
    if (reading->progress) {
        reading->progress->bytes_total = 0;
        reading->progress->files_total = count + 1; /* the loader counts the anchor */
    }
    for (size_t i = 0; i < count && !profile_failed(reading->profile); i++) {
        if (reading->error->kind != ERROR_NONE)
            break;
        read_location(archive, &locations[i], callbacks);
        if (reading->progress)
            reading->progress->files_done++;
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
}

/* Frees the set. */
static void warn_of_ranks(const struct archive *archive, struct rank_set *ranks, const char *fault)
{
    if (ranks->ranges.count) {
        struct buffer list = {0};
        rank_set_format(ranks, RANGES_NAMED, &list);
        int32_t only;
        profile_warn(archive->reading->profile, "%s: rank%s %s: %s", archive->stem,
                     parse_index(buffer_text(&list), &only) ? "" : "s", buffer_text(&list), fault);
        free(list.data);
    }
    rank_set_free(ranks);
}

static void warn_of_faults(struct archive *archive)
{
    struct profile *profile = archive->reading->profile;
    warn_of_ranks(archive, &archive->without_events,
                  "a file of events (.evt) is missing or empty, and its thread is left out");
    warn_of_ranks(archive, &archive->cut,
                  "a file of events is cut short, and only the time before the cut counts");
    warn_of_ranks(archive, &archive->damaged,
                  "a file of events is damaged, and only the time before the damage counts");
    warn_of_ranks(archive, &archive->without_definitions,
                  "a file of definitions (.def) is missing or damaged, so times, names and the "
                  "partners of messages may be wrong");
    if (archive->locations_without_rank)
        profile_warn(profile,
                     "left out %zu threads or GPU streams whose process is not known (for streams, "
                     "that takes libotf2 3)",
                     archive->locations_without_rank);
    if (archive->definitions.is_eztrace && archive->definitions.rank_count > 1 &&
        profile_times(profile).loaded)
        profile_warn(profile, "EZTrace starts each rank's clock when its own MPI_Init ends, so the "
                              "ranks' times are shifted against each other, and waits are unsure");
}

static void read_trace(struct archive *archive)
{
    struct reading *reading = archive->reading;
    struct profile *profile = reading->profile;
    struct otf2_definitions *definitions = &archive->definitions;
    if (archive->is_scorep || definitions->is_eztrace)
        profile->tool = archive->is_scorep ? "Score-P trace" : "EZTrace";
    profile_offer_times(profile, definitions->main_threads ? ALL_TIMES_PARTS : TIMES_OF_PATHS);
    profile_set_time_zero(profile, 0);
    otf2_number_ranks(definitions, profile);
    events_init(&archive->events, reading, definitions);
    read_locations(archive);
    warn_of_faults(archive);
    events_finish(&archive->events, reading);
    if (!profile->nodes.count && !profile->counters.count && !profile_failed(profile))
        fail(reading->error,
             "%s: the trace holds no calls. Its events belong in the directory %s; was that copied "
             "too?",
             archive->anchor, archive->stem);
}

bool otf2_read_archive(struct reading *reading, const char *anchor)
{
    struct archive archive = {.reading = reading,
                              .anchor = anchor,
                              .stem = xstrndup(anchor, strlen(anchor) - strlen(".otf2"))};
    profile_keep_file(reading->profile, anchor);
    if (open_archive(&archive) && read_global_definitions(&archive))
        read_trace(&archive);
    if (archive.reader)
        OTF2_Reader_Close(archive.reader);
    otf2_definitions_free(&archive.definitions);
    free(archive.stem);
    return reading->error->kind == ERROR_NONE;
}
