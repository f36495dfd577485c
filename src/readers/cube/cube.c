/* Score-P and Scalasca reports. One file holds all ranks: a .cubex (archive.c) or a CUBE 3 document
 * (severity.c). Several files in one experiment directory are views of one run. */
#include "readers/cube/cube.h"

#include "prentice/text.h"
#include "readers/cube/tar.h"

#include <string.h>

enum { LONGEST_MEMBER_NAME = 100 };

static bool is_cube_member(const char *name)
{
    if (same_text(name, "anchor.xml") || same_text(name, "remapping.spec"))
        return true;
    const char *id = starts_with(name, "ghost_") ? name + strlen("ghost_") : name;
    const char *ending = id + strspn(id, "0123456789");
    return ending > id && (same_text(ending, ".data") || same_text(ending, ".index"));
}

/* anchor.xml is usually the last member, so any of Cube's names will do. The start is searched
 * block by block, as a directory or a pax header may come first. */
static enum match probe_archive(const struct probe *probe)
{
    for (size_t at = 0; at + TAR_BLOCK <= probe->size; at += TAR_BLOCK) {
        char name[LONGEST_MEMBER_NAME + 1] = {0};
        memcpy(name, probe->bytes + at, LONGEST_MEMBER_NAME);
        if (tar_has_magic(probe->bytes + at) && is_cube_member(base_name(name)) &&
            (!strchr(name, '/') || starts_with(name, "./") || strstr(probe->path, ".cubex")))
            return MATCH_SURE;
    }
    return strstr(base_name(probe->path), ".cubex") ? MATCH_WEAK : MATCH_NONE;
}

static enum match probe_cube(const struct probe *probe)
{
    if (probe->size >= TAR_BLOCK && tar_has_magic(probe->bytes))
        return probe_archive(probe);
    const char *root = probe->at_start ? strstr(probe->text, "<cube version=") : NULL;
    if (!root || !strstr(root, "<metrics"))
        return MATCH_NONE;
    root += strlen("<cube version=");
    return *root && root[1] == '3' ? MATCH_SURE : MATCH_NONE;
}

/* A trace analysis adds wait states. The summary comes last, as its time includes idle threads. */
static int prefer_view(const char *path)
{
    static const char *const worst_first[] = {"summary", "profile", "scout", "trace"};
    for (int i = 0; i < (int)COUNT_OF(worst_first); i++)
        if (starts_with(base_name(path), worst_first[i]))
            return i + 1;
    return 0;
}

/* Only the tools' own names count: profile_before.cubex is a run that a user has kept. */
static bool is_view(const char *path)
{
    static const char *const names[] = {"summary.cubex", "profile.cubex", "scout.cubex",
                                        "trace.cubex",   "summary.cube",  "epitome.cube",
                                        "scout.cube",    "trace.cube"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(base_name(path), names[i]))
            return true;
    return false;
}

static bool read_cube(struct reading *reading)
{
    unsigned char header[TAR_BLOCK];
    bool is_archive =
        input_read(reading->input, header, sizeof header) == sizeof header && tar_has_magic(header);
    if (!input_rewind(reading->input))
        return false;
    return is_archive ? cube_read_archive(reading) : cube_read_xml(reading);
}

const struct reader cube_reader = {
    .format = "cube",
    .tool = "Score-P",
    .file_role = FILE_IS_RUN,
    .richness = 90,
    .advice = {[LACK_RANKS] = "build with scorep mpicc, and run with srun",
               [LACK_LINES] = "perf record -g ./app (Score-P measures regions, not lines)",
               [LACK_COUNTERS] = ("SCOREP_METRIC_PAPI=PAPI_TOT_INS,PAPI_TOT_CYC srun ./app, then "
                                  "--metric PAPI_TOT_INS")},
    .probe = probe_cube,
    .preference = prefer_view,
    .is_view = is_view,
    .read = read_cube,
};

static bool lacks_report(const struct listing *listing)
{
    static const char *const endings[] = {".cubex", ".cubex.gz", ".cube", ".cube.gz", ".otf2"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (listing_find_suffix(listing, endings[i]))
            return false;
    return listing_has(listing, "scorep.cfg");
}

static bool explain_directory(struct reading *reading)
{
    return fail(reading->error,
                "%s: a Score-P experiment with no profile (.cubex) and no trace (.otf2). The run "
                "ended before Score-P could write them",
                reading->path);
}

const struct reader cube_directory_reader = {
    .format = "cube",
    .tool = "Score-P",
    .file_role = FILE_IS_RUN,
    .richness = 10,
    .claims_directory = lacks_report,
    .read = explain_directory,
};
