/* Intel VTune: a result directory. Under MPI there is one for each node, DIR.HOST, whose processes
 * name their ranks; old versions wrote one for each rank, DIR.RANK. Other neighbours, such as
 * r000hs and r001hs, are separate runs. */
#include "result.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

static bool claims_directory(const struct listing *listing)
{
    return intel_has_description(listing, ".vtune") || intel_has_description(listing, ".amplxe");
}

static char *directory_name(const char *path)
{
    char *copy = xstrdup(path);
    for (size_t length = strlen(copy); length > 1 && copy[length - 1] == '/'; length--)
        copy[length - 1] = '\0';
    memmove(copy, base_name(copy), strlen(base_name(copy)) + 1);
    return copy;
}

/* Numbers far above the count of directories are not ranks, but perhaps counts of threads. */
static int32_t rank_after_dot(const char *name, size_t directories)
{
    const char *dot = strrchr(name, '.');
    int32_t rank;
    return directories > 1 && dot && parse_index(dot + 1, &rank) && rank < MAX_RANKS &&
                   (size_t)rank < 2 * directories
               ? rank
               : NO_RANK;
}

static bool read_directory(struct reading *reading)
{
    char *stem = directory_name(reading->path), *dot = strchr(stem, '.');
    int32_t rank = rank_after_dot(stem, reading->count);
    if (dot)
        dot[1] = '\0';
    bool joins_run = reading->state != NULL;
    reading->other_run = joins_run && (!dot || !same_text(stem, reading->state));
    char *remedy = xformat("vtune -report top-down -r %s -format csv -csv-delimiter comma "
                           "-report-output top-down.csv",
                           reading->path);
    bool ok =
        reading->other_run ||
        intel_read_result(reading, &(struct intel_result){reading->path, rank, remedy, joins_run});
    if (ok && !joins_run)
        reading->state = stem;
    else
        free(stem);
    free(remedy);
    return ok;
}

static bool finish(struct reading *reading)
{
    free(reading->state);
    return true;
}

const struct reader vtune_directory_reader = {
    .format = "vtune",
    .tool = "VTune",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 90,
    .advice = {[LACK_RANKS] = "srun vtune -collect hotspots -trace-mpi -r DIR -- ./app",
               [LACK_LINES] =
                   "compile with -g, then: srun vtune -collect hotspots -trace-mpi -r DIR -- ./app",
               [LACK_COUNTERS] = "vtune -report summary -r DIR -report-output summary.txt"},
    .claims_directory = claims_directory,
    .read = read_directory,
    .finish = finish,
};
