#include "analysis/reduce.h"

#include "prentice/bounds.h"
#include "prentice/parallel.h"

#include <stdlib.h>
#include <string.h>

/* Below this many values, starting threads costs more than it saves. */
enum { WORTH_THREADS = 1 << 20 };

void row_reader_init(struct row_reader *reader, const struct metric_rows *metric_rows)
{
    *reader = (struct row_reader){
        .metric_rows = metric_rows,
        .width = metric_rows->rank_selection->width,
        .spare = xcalloc(metric_rows->rank_selection->width, sizeof(double)),
        .scratch = xmalloc(metric_rows->source ? metric_rows->source->scratch_size : 0),
    };
}

void row_reader_free(struct row_reader *reader)
{
    free(reader->spare);
    free(reader->scratch);
}

/* Leaves the key's own row in reader->spare. */
static bool add_through_spare(struct row_reader *reader, uint32_t key, double *sums,
                              struct error *error)
{
    const struct row_source *rows = reader->metric_rows->source;
    memset(reader->spare, 0, reader->width * sizeof *reader->spare);
    if (!rows->add(rows, key, reader->spare, reader->scratch, error))
        return false;
    if (sums)
        row_combine(reader->metric_rows->combine, sums, reader->spare, reader->width);
    return true;
}

bool row_reader_add(struct row_reader *reader, uint32_t key, double *sums, struct error *error)
{
    const struct row_source *rows = reader->metric_rows->source;
    if (!metric_rows_has(reader->metric_rows, key))
        return true;
    return reader->metric_rows->combine == COMBINE_SUM
               ? rows->add(rows, key, sums, reader->scratch, error)
               : add_through_spare(reader, key, sums, error);
}

struct lane {
    struct row_reader reader;
    double *sums;
    struct keys keys;
    struct error error;
};

struct team {
    const struct watch *watch;
    struct lane lanes[MAX_THREADS_USED];
    size_t lane_count;
    atomic_bool failed;
    const struct reduction *reduction;
    const struct keys *keys;
    double *parts[MAX_THREADS_USED];
};

static void team_init(struct team *team, const struct watch *watch,
                      const struct metric_rows *metric_rows, size_t rows)
{
    team->watch = watch;
    team->lane_count =
        rows * metric_rows->rank_selection->width < WORTH_THREADS ? 1 : parallel_width();
    for (size_t i = 0; i < team->lane_count; i++) {
        row_reader_init(&team->lanes[i].reader, metric_rows);
        team->lanes[i].sums = xcalloc(metric_rows->rank_selection->width, sizeof(double));
    }
}

static bool team_finish(struct team *team)
{
    for (size_t i = 0; i < team->lane_count; i++) {
        struct lane *lane = &team->lanes[i];
        if (lane->error.kind != ERROR_NONE && team->watch->error->kind == ERROR_NONE)
            *team->watch->error = lane->error;
        row_reader_free(&lane->reader);
        free(lane->sums);
        free(lane->keys.list.items);
    }
    return !team->failed;
}

static bool may_go_on(struct team *team, struct lane *lane)
{
    if (!progress_continue(team->watch->progress, &lane->error))
        team->failed = true;
    return !team->failed;
}

static void reduce_group(void *context, size_t lane_index, size_t group)
{
    struct team *team = context;
    struct lane *lane = &team->lanes[lane_index];
    const struct reduction *job = team->reduction;
    if (!may_go_on(team, lane))
        return;
    lane->keys.list.count = 0;
    job->gather(job->context, group, &lane->keys);

    double *sums = job->stats_list ? lane->sums : NULL;
    bool any = false;
    for (size_t i = 0; i < lane->keys.list.count && may_go_on(team, lane); i++) {
        uint32_t key = lane->keys.list.items[i];
        if (!metric_rows_has(job->metric_rows, key))
            continue;
        if (!any && sums)
            memset(sums, 0, lane->reader.width * sizeof *sums);
        bool direct = sums && (!any || !job->key_sums);
        if (!(direct ? row_reader_add(&lane->reader, key, sums, &lane->error)
                     : add_through_spare(&lane->reader, key, sums, &lane->error)))
            team->failed = true;
        if (job->key_sums)
            job->key_sums[key] = row_sum(job->metric_rows, direct ? sums : lane->reader.spare);
        any = true;
    }
    if (!sums)
        return;
    if (!any)
        memset(sums, 0, lane->reader.width * sizeof *sums);
    job->stats_list[group] = rank_stats_of_row(job->metric_rows, sums, lane->reader.spare);
}

bool reduce_groups(const struct watch *watch, const struct reduction *reduction)
{
    struct team team = {.reduction = reduction};
    team_init(&team, watch, reduction->metric_rows, reduction->group_count * 4);
    parallel_run(team.lane_count, reduction->group_count, reduce_group, &team);
    return team_finish(&team);
}

static void reduce_part(void *context, size_t lane_index, size_t part)
{
    struct team *team = context;
    struct lane *lane = &team->lanes[lane_index];
    size_t count = team->keys->list.count, end = count * (part + 1) / MAX_THREADS_USED;
    for (size_t i = count * part / MAX_THREADS_USED; i < end && may_go_on(team, lane); i++)
        if (!row_reader_add(&lane->reader, team->keys->list.items[i], team->parts[part],
                            &lane->error))
            team->failed = true;
}

double *reduce_keys(const struct watch *watch, const struct metric_rows *metric_rows,
                    const struct keys *keys)
{
    struct team team = {.keys = keys};
    team_init(&team, watch, metric_rows, keys->list.count);
    for (size_t part = 0; part < MAX_THREADS_USED; part++)
        team.parts[part] = xcalloc(metric_rows->rank_selection->width, sizeof(double));
    parallel_run(team.lane_count, MAX_THREADS_USED, reduce_part, &team);
    for (size_t part = 1; part < MAX_THREADS_USED; part++) {
        row_combine(metric_rows->combine, team.parts[0], team.parts[part],
                    metric_rows->rank_selection->width);
        free(team.parts[part]);
    }
    if (team_finish(&team))
        return team.parts[0];
    free(team.parts[0]);
    return NULL;
}
