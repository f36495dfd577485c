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
    return listing_find_suffix(listing, ".vtune") || listing_find_suffix(listing, ".amplxe");
}

static char *directory_name(const char *path)
{
    char *copy = xstrdup(path);
    for (size_t length = strlen(copy); length > 1 && copy[length - 1] == '/'; length--)
        copy[length - 1] = '\0';
    memmove(copy, base_name(copy), strlen(base_name(copy)) + 1);
    return copy;
}

static bool read_directory(struct reading *reading)
{
    char *stem = directory_name(reading->path);
    const char *last_dot = strrchr(stem, '.');
    int32_t rank = NO_RANK;
    if (reading->count == 1 || !last_dot || !parse_index(last_dot + 1, &rank) || rank >= MAX_RANKS)
        rank = NO_RANK;
    stem[strcspn(stem, ".")] = '\0';
    bool joins_run = reading->state != NULL;
    reading->other_run = joins_run && (!last_dot || !same_text(stem, reading->state));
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
    .scope = SCOPE_TABLES,
    .richness = 90,
    .advice = {[LACK_RANKS] = "srun vtune -collect hotspots -trace-mpi -r DIR -- ./app",
               [LACK_LINES] = "compile with -g, then: vtune -collect hotspots -- ./app",
               [LACK_COUNTERS] = "vtune -report summary -r DIR -report-output summary.txt"},
    .claims_directory = claims_directory,
    .read = read_directory,
    .finish = finish,
};
