#include "analysis/reduce.h"

#include "prentice/bounds.h"
#include "prentice/parallel.h"

#include <stdlib.h>
#include <string.h>

/* Below this many values, starting threads costs more than it saves. */
enum { WORTH_THREADS = 1 << 20 };
/* A guess, since a group's keys are not known before it is gathered. It only decides on threads. */
enum { ROWS_PER_GROUP = 4 };

void row_reader_init(struct row_reader *reader, const struct metric_rows *rows)
{
    *reader = (struct row_reader){
        .rows = rows,
        .width = rows->rank_selection->width,
        .spare = xcalloc(rows->rank_selection->width, sizeof(double)),
        .scratch = xmalloc(rows->source ? rows->source->scratch_size : 0),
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
    const struct row_source *source = reader->rows->source;
    memset(reader->spare, 0, reader->width * sizeof *reader->spare);
    if (!source->add(source, key, reader->spare, reader->scratch, error))
        return false;
    if (sums)
        row_combine(reader->rows->combine, sums, reader->spare, reader->width);
    return true;
}

bool row_reader_add(struct row_reader *reader, uint32_t key, double *sums, struct error *error)
{
    const struct row_source *source = reader->rows->source;
    if (!metric_rows_has(reader->rows, key))
        return true;
    return reader->rows->combine == COMBINE_SUM
               ? source->add(source, key, sums, reader->scratch, error)
               : add_through_spare(reader, key, sums, error);
}

/* What one thread works with. */
struct lane {
    struct row_reader reader;
    double *sums;
    struct keys keys;
    struct error error;
};

/* The threads of one reduction. When one fails, all stop. */
struct team {
    const struct watch *watch;
    struct lane lanes[MAX_THREADS_USED];
    size_t lane_count;
    atomic_bool failed;
    const struct reduction *reduction; /* for reduce_groups() */
    const struct keys *keys;           /* for reduce_keys(), as are the sums of its parts */
    double *parts[MAX_THREADS_USED];
};

static void team_init(struct team *team, const struct watch *watch, const struct metric_rows *rows,
                      size_t row_count)
{
    team->watch = watch;
    team->lane_count =
        row_count * rows->rank_selection->width < WORTH_THREADS ? 1 : parallel_width();
    for (size_t i = 0; i < team->lane_count; i++) {
        row_reader_init(&team->lanes[i].reader, rows);
        team->lanes[i].sums = xcalloc(rows->rank_selection->width, sizeof(double));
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

/* Combines one group's rows, rank by rank, and takes the statistics of the result. Statistics of
 * single rows could not be combined: if f costs {3, 1} on two ranks along one path and {1, 3}
 * along another, each path has a maximum of 3, yet f is {4, 4}: its maximum is 4, and it is
 * balanced.
 *
 * A row is added straight into the group's sums where that loses nothing. If the row's own sum
 * is wanted too, that holds only for the first row; later ones are read into the spare row
 * first. */
static void reduce_group(void *context, size_t lane_index, size_t group)
{
    struct team *team = context;
    struct lane *lane = &team->lanes[lane_index];
    const struct reduction *job = team->reduction;
    if (!may_go_on(team, lane))
        return;
    lane->keys.list.count = 0;
    job->gather(job->context, group, &lane->keys);

    double *sums = job->stats ? lane->sums : NULL;
    bool any = false;
    for (size_t i = 0; i < lane->keys.list.count && may_go_on(team, lane); i++) {
        uint32_t key = lane->keys.list.items[i];
        if (!metric_rows_has(job->rows, key))
            continue;
        if (!any && sums)
            memset(sums, 0, lane->reader.width * sizeof *sums);
        bool direct = sums && (!any || !job->key_sums);
        if (!(direct ? row_reader_add(&lane->reader, key, sums, &lane->error)
                     : add_through_spare(&lane->reader, key, sums, &lane->error)))
            team->failed = true;
        if (job->key_sums)
            job->key_sums[key] = row_sum(job->rows, direct ? sums : lane->reader.spare);
        any = true;
    }
    if (!sums)
        return;
    if (!any)
        memset(sums, 0, lane->reader.width * sizeof *sums);
    job->stats[group] = rank_stats_of_row(job->rows, sums, lane->reader.spare);
}

bool reduce_groups(const struct watch *watch, const struct reduction *reduction)
{
    struct team team = {.reduction = reduction};
    team_init(&team, watch, reduction->rows, reduction->group_count * ROWS_PER_GROUP);
    parallel_run(team.lane_count, reduction->group_count, reduce_group, &team);
    return team_finish(&team);
}

static void gather_one(const void *context, size_t key, struct keys *keys)
{
    (void)context;
    vec_push(&keys->list, (uint32_t)key);
}

struct rank_stats *rank_stats_of_each_key(const struct watch *watch, const struct metric_rows *rows,
                                          size_t count)
{
    struct rank_stats *stats = xcalloc(count, sizeof *stats);
    struct reduction reduction = {
        .rows = rows, .group_count = count, .gather = gather_one, .stats = stats};
    if (rows->source && !reduce_groups(watch, &reduction)) {
        free(stats);
        return NULL;
    }
    for (size_t key = 0; key < count; key++)
        if (!metric_rows_has(rows, (uint32_t)key))
            stats[key] = unknown_rank_stats();
    return stats;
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

/* The keys are always cut into MAX_THREADS_USED parts, which are combined in order, however many
 * threads run. Rounding depends on the order of additions, and must be the same on every
 * machine. */
double *reduce_keys(const struct watch *watch, const struct metric_rows *rows,
                    const struct keys *keys)
{
    struct team team = {.keys = keys};
    team_init(&team, watch, rows, keys->list.count);
    for (size_t part = 0; part < MAX_THREADS_USED; part++)
        team.parts[part] = xcalloc(rows->rank_selection->width, sizeof(double));
    parallel_run(team.lane_count, MAX_THREADS_USED, reduce_part, &team);
    for (size_t part = 1; part < MAX_THREADS_USED; part++) {
        row_combine(rows->combine, team.parts[0], team.parts[part], rows->rank_selection->width);
        free(team.parts[part]);
    }
    if (team_finish(&team))
        return team.parts[0];
    free(team.parts[0]);
    return NULL;
}
