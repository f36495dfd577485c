/* A .cubex: a tar archive of anchor.xml, which may be gzipped, and of ID.index and ID.data for each
 * metric that has values. A metric without members is 0 throughout, unless the archive is cut
 * short. Derived metrics are programs in Cube's own language and have no values:
 * breakdown.c serves those that it knows. */
#include "prentice/file.h"
#include "prentice/text.h"
#include "readers/cube/breakdown.h"
#include "readers/cube/cube.h"
#include "readers/cube/rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MOST_ANCHOR_BYTES ((uint64_t)2 << 30)

struct archive {
    struct reading *reading;
    const char *name;
    struct tar tar;
    struct anchor anchor;
    struct cube_file *file;
    size_t derived_count;
    struct buffer lost; /* names of the metrics that a cut took */
};

static bool read_anchor(struct archive *archive, int fd)
{
    struct error *error = archive->reading->error;
    const struct tar_member *member = tar_find(&archive->tar, "anchor.xml");
    if (!member && archive->tar.incomplete)
        return fail(error,
                    "%s: cut short or damaged after byte %" PRIu64 ", before the end of its "
                    "anchor.xml, without which the values mean nothing; copy or record it again",
                    archive->name, archive->tar.good_bytes);
    if (!member)
        return fail(error, "%s: the archive has no anchor.xml, so it is not a Cube file",
                    archive->name);
    if (member->size > MOST_ANCHOR_BYTES)
        return fail(error, "%s: anchor.xml is larger than the limit of 2 GiB", archive->name);

    archive->reading->profile->recorded_at = member->modified_at;
    char *name = xformat("%s: anchor.xml", archive->name), *bytes = xmalloc(member->size);
    struct input *input = NULL;
    if (file_read_at(fd, bytes, member->size, member->offset))
        input = input_from_memory(name, bytes, member->size, error);
    free(bytes);
    bool parsed = input ? anchor_parse(&archive->anchor, input, NULL)
                        : fail(error, "%s: cannot be read", name);
    if (input)
        input_close(input);
    free(name);
    return parsed;
}

static const struct tar_member *metric_member(const struct archive *archive,
                                              const struct cube_metric *metric, const char *ending)
{
    char name[40];
    snprintf(name, sizeof name, "%s%" PRIu32 ".%s", metric->is_ghost ? "ghost_" : "", metric->id,
             ending);
    return tar_find(&archive->tar, name);
}

/* False, with a warning where it is a loss, if the metric has no values to offer. */
static bool find_stored(struct archive *archive, const struct cube_metric *metric,
                        struct stored_metric *stored)
{
    struct profile *profile = archive->reading->profile;
    if (strstr(metric->storage, "DERIVED")) {
        archive->derived_count += !metric->is_ghost;
        return false;
    }
    *stored = (struct stored_metric){
        .name = profile_string(profile, metric->name),
        .type = find_value_type(metric->value_type),
        .index = metric_member(archive, metric, "index"),
        .data = metric_member(archive, metric, "data"),
        .inclusive = same_text(metric->storage, "INCLUSIVE"),
        .is_visits = cube_is_visits(metric),
    };
    if (metric->is_ghost && !stored->index)
        return false;
    if (archive->tar.incomplete && (!stored->index || !stored->data)) {
        buffer_format(&archive->lost, "%s%s", archive->lost.length ? ", " : "", metric->name);
        return false;
    }
    bool ordered =
        stored->inclusive || !*metric->storage || same_text(metric->storage, "EXCLUSIVE");
    if (!stored->type || !ordered)
        profile_warn(profile, "%s: the metric %s is left out: prentice does not read its type, %s",
                     archive->name, metric->name, ordered ? metric->value_type : metric->storage);
    return stored->type && ordered;
}

static uint32_t emit_metric(struct archive *archive, size_t index, const uint32_t *ids)
{
    struct profile *profile = archive->reading->profile;
    const struct cube_metric *metric = &archive->anchor.metrics.items[index];
    struct stored_metric stored;
    if (!cube_metric_applies(profile, metric) || !find_stored(archive, metric, &stored))
        return NO_ID;
    const char *problem;
    struct row_source *rows = cube_rows_open(archive->file, &stored, &problem);
    if (!rows) {
        profile_warn(profile, "%s: damaged: the metric %s is left out, as %s", archive->name,
                     metric->name, problem);
        return NO_ID;
    }
    uint32_t id = cube_emit_metric(profile, &archive->anchor, index, ids);
    profile->metrics.items[id].combine = stored.type->combine;
    profile->metrics.items[id].rows[VALUES_PATH] = rows;
    if (cube_is_visits(metric))
        profile->calls[CALLS_PATH] = cube_rows_open(archive->file, &stored, &problem);
    return id;
}

static bool emit_metrics(struct archive *archive, const uint32_t *nodes)
{
    struct profile *profile = archive->reading->profile;
    uint32_t *ids = xcalloc(archive->anchor.metrics.count, sizeof *ids);
    for (size_t i = 0; i < archive->anchor.metrics.count; i++)
        ids[i] = emit_metric(archive, i, ids);
    free(ids);
    size_t served = cube_emit_breakdown(profile, &archive->anchor, nodes);
    if (archive->derived_count > served)
        profile_fact(profile, "profiler", "derived metrics",
                     "%zu left out; cube_remap2 -d stores their values",
                     archive->derived_count - served);
    if (archive->tar.incomplete)
        profile_warn(profile, "%s: cut short or damaged after byte %" PRIu64 "%s%.1000s",
                     archive->name, archive->tar.good_bytes,
                     archive->lost.length ? "; these metrics are left out: " : "",
                     buffer_text(&archive->lost));
    return profile->metrics.count ||
           fail(archive->reading->error, "%s: none of its metrics can be read%s", archive->name,
                archive->tar.incomplete ? ": the file is cut short or damaged" : "");
}

static void emit_date(struct profile *profile)
{
    time_t seconds = (time_t)profile->recorded_at;
    struct tm date;
    char text[64];
    if (seconds && gmtime_r(&seconds, &date) &&
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &date))
        profile_fact(profile, "run", "written", "%s", text);
}

/* Takes over `fd`. */
static bool emit_archive(struct archive *archive, int fd)
{
    struct reading *reading = archive->reading;
    uint32_t *location_of_column = NULL, *nodes = NULL;
    if (read_anchor(archive, fd) && progress_continue(reading->progress, reading->error))
        location_of_column = cube_emit_system(reading, &archive->anchor);
    if (location_of_column)
        nodes = cube_emit_tree(reading, &archive->anchor);
    if (!nodes) {
        free(location_of_column);
        close(fd);
        return false;
    }
    archive->file = cube_file_new(fd, archive->name, &archive->anchor, nodes, location_of_column);
    bool reported = profile_failed(reading->profile) || emit_metrics(archive, nodes);
    free(nodes);
    cube_file_release(archive->file);
    cube_emit_facts(reading, &archive->anchor);
    emit_date(reading->profile);
    return reported;
}

bool cube_read_archive(struct reading *reading)
{
    struct archive archive = {.reading = reading, .name = input_name(reading->input)};
    uint64_t size;
    int fd = input_take_descriptor(reading->input, &size);
    if (fd < 0)
        return false;
    tar_scan(&archive.tar, fd, size);
    bool reported = emit_archive(&archive, fd);
    tar_free(&archive.tar);
    anchor_free(&archive.anchor);
    free(archive.lost.data);
    return reported;
}
