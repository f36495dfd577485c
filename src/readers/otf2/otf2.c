/* OTF2 event traces, as Score-P, Scalasca and EZTrace write them. One archive is a whole run:
 *
 *     NAME.otf2      the anchor, from which the other names derive
 *     NAME.def       global definitions: regions, locations, communicators
 *     NAME/ID.evt    the events of one location
 *     NAME/ID.def    how that location's ids and clock map to the global ones
 *
 * This file finds the anchor. The others of this folder need libotf2, and are built only with it.
 */
#include "prentice/reader.h"
#include "prentice/text.h"
#include "readers/otf2/archive.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Every file of an archive starts with a chunk's header and a mark of its byte order. */
static bool starts_with_chunk(const struct probe *probe)
{
    return probe->size >= 2 && probe->bytes[0] == 3 &&
           (probe->bytes[1] == 0x42 || probe->bytes[1] == 0x23);
}

static bool is_location_file(const char *path)
{
    const char *name = base_name(path), *ending = name + strspn(name, "0123456789");
    return ending > name && (same_text(ending, ".evt") || same_text(ending, ".def"));
}

/* The anchor that a file belongs to, judging by its name; null if it is no such file. */
static char *anchor_by_name(const char *path)
{
    if (is_location_file(path)) {
        int directory_length = (int)(base_name(path) - path);
        return xformat("%.*s.otf2", directory_length ? directory_length - 1 : 0, path);
    }
    if (ends_with(path, ".def"))
        return xformat("%.*s.otf2", (int)(strlen(path) - strlen(".def")), path);
    return NULL;
}

static enum match probe_otf2(const struct probe *probe)
{
    static const char signature[] = "OTF2";
    if (!starts_with_chunk(probe))
        return MATCH_NONE;
    bool is_anchor = probe->size >= 2 + sizeof signature &&
                     memcmp(probe->bytes + 2, signature, sizeof signature) == 0;
    return is_anchor || is_location_file(probe->path) || ends_with(probe->path, ".def")
               ? MATCH_SURE
               : MATCH_NONE;
}

/* A profile of the same run opens much faster, so it goes first. */
static int prefer_anchor(const char *path)
{
    return ends_with(path, ".otf2") ? -1 : -2;
}

static bool is_view(const char *path)
{
    return same_text(base_name(path), "traces.otf2");
}

/* Null on failure. */
static char *find_anchor(struct reading *reading)
{
    if (ends_with(reading->path, ".otf2"))
        return xstrdup(reading->path);
    char *whole_path = is_location_file(reading->path) ? realpath(reading->path, NULL) : NULL;
    char *anchor = anchor_by_name(whole_path ? whole_path : reading->path);
    free(whole_path);
    if (!anchor) {
        fail(reading->error,
             "%s: this is only the anchor of an OTF2 trace, and its name leads to the other files, "
             "so it cannot be piped, packed or renamed. Name NAME.otf2 where it lies beside "
             "NAME.def and the directory NAME",
             input_name(reading->input));
    } else if (stat(anchor, &(struct stat){0}) != 0) {
        fail(
            reading->error,
            "%s: part of an OTF2 trace whose anchor, %s, is missing. A tracer writes that last, so "
            "the program probably did not reach its end",
            reading->path, anchor);
        free(anchor);
        return NULL;
    }
    return anchor;
}

static bool read_otf2(struct reading *reading)
{
    char *anchor = find_anchor(reading);
    if (!anchor)
        return false;
#ifdef PRENTICE_HAVE_OTF2
    bool ok = otf2_read_archive(reading, anchor);
#else
    bool ok = fail(reading->error,
                   "%s: an OTF2 trace, and this prentice was built without libotf2. Install that "
                   "library and build again, or use the static package",
                   anchor);
#endif
    free(anchor);
    return ok;
}

const struct reader otf2_reader = {
    .format = "otf2",
    .tool = "OTF2",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = {[LACK_LINES] = "SCOREP_ENABLE_UNWINDING=true SCOREP_ENABLE_TRACING=true srun ./app",
               [LACK_COUNTERS] = ("SCOREP_METRIC_PAPI=PAPI_TOT_INS,PAPI_TOT_CYC srun ./app, then "
                                  "--metric PAPI_TOT_INS")},
    .probe = probe_otf2,
    .preference = prefer_anchor,
    .is_view = is_view,
    .readable_twin = anchor_by_name,
    .is_trace_of = "cube",
    .read = read_otf2,
};
