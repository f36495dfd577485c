#include "analysis/reduce.h"

#include "prentice/bounds.h"
#include "prentice/parallel.h"

#include <stdlib.h>
#include <string.h>

/* Below this many values, starting threads costs more than it saves. */
enum { WORTH_THREADS = 1 << 20 };
/* A guess, since a group's keys are not known before it is gathered. It only decides on threads. */
enum { ROWS_PER_GROUP = 4 };

/* For the rows of groups that are summed at once. */
enum { MOST_OPEN_BYTES = 48 << 20 };
/* Past this many sweeps over a source, reading each row by itself is cheaper. */
enum { MOST_SWEEPS = 8 };
/* Reading ahead pays if a block holds several wanted rows, as it does when one key in this many is
 * wanted, and there are more than a few. */
enum { SPARSEST_KEYS = 16, FEWEST_KEYS_IN_ORDER = 64 };

void row_reader_init(struct row_reader *reader, const struct metric_rows *rows,
                     enum row_order order)
{
    const struct row_source *source = rows->source;
    *reader = (struct row_reader){
        .rows = rows,
        .access = {.wanted = rows->rank_selection->span,
                   .scratch = xmalloc(source ? source->scratch_size : 0)},
        .spare = summed_row_new(rows),
        .room = xcalloc(rows->rank_selection->width, sizeof(double)),
    };
    if (rows->pooling != POOLED_NOT)
        reader->access.wanted = (struct index_span){0, 1};
    if (source && source->read_ahead_size && order == ROWS_IN_ORDER)
        reader->access.read_ahead = xcalloc(1, source->read_ahead_size);
}

void row_reader_free(struct row_reader *reader)
{
    free(reader->access.scratch);
    free(reader->access.read_ahead);
    free(reader->spare.values);
    free(reader->room);
}

static bool add_from_source(struct row_reader *reader, uint32_t key, struct summed_row *sums,
                            struct error *error)
{
    const struct row_source *source = reader->rows->source;
    if (!source->add_within) {
        sums->span = (struct index_span){0, (uint32_t)reader->rows->rank_selection->width};
        return source->add(source, key, sums->values, reader->access.scratch, error);
    }
    reader->access.changed = sums->span;
    bool done = source->add_within(source, key, sums->values, &reader->access, error);
    sums->span = reader->access.changed;
    return done;
}

/* Leaves the key's own row in reader->spare. `sums` may be null. */
static bool add_through_spare(struct row_reader *reader, uint32_t key, struct summed_row *sums,
                              struct error *error)
{
    summed_row_clear(&reader->spare);
    if (!add_from_source(reader, key, &reader->spare, error))
        return false;
    if (sums)
        row_combine(reader->rows->combine, sums, &reader->spare);
    return true;
}

bool row_reader_add(struct row_reader *reader, uint32_t key, struct summed_row *sums,
                    struct error *error)
{
    if (!metric_rows_has(reader->rows, key))
        return true;
    return reader->rows->combine == COMBINE_SUM ? add_from_source(reader, key, sums, error)
                                                : add_through_spare(reader, key, sums, error);
}

size_t most_open_rows(const struct metric_rows *rows)
{
    return 1 + MOST_OPEN_BYTES / (rows->rank_selection->width * sizeof(double));
}

/* What one thread works with. */
struct slot {
    struct row_reader reader;
    struct summed_row sums;
    struct keys keys;
    struct error error;
};

/* What reduce_groups_with_sides() is asked for. */
struct group_job {
    const struct reduction *reduction;
    const struct side_result *sides;
    size_t side_count;
};

/* The threads of one reduction. When one fails, all stop. */
struct team {
    const struct watch *watch;
    struct slot slots[MAX_THREADS_USED];
    size_t slot_count;
    atomic_bool failed;
    struct group_job groups; /* for reduce_groups() */
    const struct keys *keys; /* for reduce_keys(), as are the sums of its parts */
    struct summed_row parts[MAX_THREADS_USED];
};

static size_t slots_for(const struct metric_rows *rows, size_t row_count)
{
    return row_count * span_size(rows->rank_selection->span) < WORTH_THREADS ? 1 : parallel_width();
}

static void team_init(struct team *team, const struct watch *watch, const struct metric_rows *rows,
                      size_t slot_count, enum row_order order)
{
    team->watch = watch;
    team->slot_count = slot_count;
    for (size_t i = 0; i < slot_count; i++) {
        row_reader_init(&team->slots[i].reader, rows, order);
        team->slots[i].sums = summed_row_new(rows);
    }
}

static bool team_finish(struct team *team)
{
    for (size_t i = 0; i < team->slot_count; i++) {
        struct slot *slot = &team->slots[i];
        if (slot->error.kind != ERROR_NONE && team->watch->error->kind == ERROR_NONE)
            *team->watch->error = slot->error;
        row_reader_free(&slot->reader);
        free(slot->sums.values);
        free(slot->keys.list.items);
    }
    return !team->failed;
}

static bool may_go_on(struct team *team, struct slot *slot)
{
    if (!progress_continue(team->watch->progress, &slot->error))
        team->failed = true;
    return !team->failed;
}

/* Whether the sums of single rows are wanted, and are plain sums that the source can tell. */
static bool source_gives_sums(const struct group_job *groups)
{
    const struct metric_rows *rows = groups->reduction->rows;
    return groups->reduction->key_sums && rows->source->can_sum && rows->combine == COMBINE_SUM &&
           !rows->rank_selection->selected && !groups->side_count;
}

/* `sums` may be null. */
static bool add_and_sum(struct row_reader *reader, uint32_t key, struct summed_row *sums,
                        double *sum, struct error *error)
{
    *sum = 0;
    reader->access.sum = sum;
    bool done = add_from_source(reader, key, sums ? sums : &(struct summed_row){0}, error);
    reader->access.sum = NULL;
    return done;
}

/* Combines a row into its group's sums, which may be null, and notes its own sum if that is wanted.
 * The row goes straight into the sums where that loses nothing. */
static void add_key(struct team *team, struct slot *slot, uint32_t key, struct summed_row *sums)
{
    const struct reduction *job = team->groups.reduction;
    if (!metric_rows_has(job->rows, key))
        return;
    if (source_gives_sums(&team->groups)) {
        if (!add_and_sum(&slot->reader, key, sums, &job->key_sums[key], &slot->error))
            team->failed = true;
        return;
    }
    bool direct = sums && (!span_size(sums->span) || !job->key_sums);
    if (!(direct ? row_reader_add(&slot->reader, key, sums, &slot->error)
                 : add_through_spare(&slot->reader, key, sums, &slot->error)))
        team->failed = true;
    if (!job->key_sums)
        return;
    const struct summed_row *own = direct ? sums : &slot->reader.spare;
    job->key_sums[key] = row_sum(job->rows, own);
    for (size_t i = 0; i < team->groups.side_count; i++) {
        const struct side_result *side = &team->groups.sides[i];
        if (side->key_sums)
            side->key_sums[key] = row_sum(&side->rows, own);
    }
}

static void finish_group(struct team *team, struct slot *slot, size_t group,
                         const struct summed_row *sums)
{
    const struct reduction *job = team->groups.reduction;
    job->stats[group] = rank_stats_of_row(job->rows, sums, slot->reader.room);
    for (size_t i = 0; i < team->groups.side_count; i++) {
        const struct side_result *side = &team->groups.sides[i];
        if (side->stats)
            side->stats[group] = rank_stats_of_row(&side->rows, sums, slot->reader.room);
    }
}

/* Combines one group's rows, rank by rank, and takes the statistics of the result. Statistics of
 * single rows could not be combined: if f costs {3, 1} on two ranks along one path and {1, 3}
 * along another, each path has a maximum of 3, yet f is {4, 4}: its maximum is 4, and it is
 * balanced. */
static void reduce_group(void *context, size_t slot_index, size_t group)
{
    struct team *team = context;
    struct slot *slot = &team->slots[slot_index];
    const struct reduction *job = team->groups.reduction;
    if (!may_go_on(team, slot))
        return;
    slot->keys.list.count = 0;
    job->gather(job->context, group, &slot->keys);
    summed_row_clear(&slot->sums);
    for (size_t i = 0; i < slot->keys.list.count && may_go_on(team, slot); i++)
        add_key(team, slot, slot->keys.list.items[i], job->stats ? &slot->sums : NULL);
    if (job->stats)
        finish_group(team, slot, group, &slot->sums);
}

/* Where rows are narrow, going from group to group would take a small read for each. A sweep goes
 * through the keys in order instead, and adds each row to its group's. A group's row is open from
 * its first key to its last. Example: with the keys f g f h g, the row of f is open for the first
 * three and can then serve h, so two rows are enough. If too many rows are needed, the groups are
 * shared among several sweeps. */
struct sweep_plan {
    VEC(uint32_t) group_of;     /* by key; NO_ID for none */
    struct index_span *keys_of; /* by group: from its first key to its last */
    size_t wanted_keys, sweep_count;
};

/* False if some key is in several groups. */
static bool assign_keys(struct sweep_plan *plan, const struct reduction *job)
{
    struct keys keys = {0};
    bool is_apart = true;
    for (uint32_t group = 0; is_apart && group < job->group_count; group++) {
        keys.list.count = 0;
        job->gather(job->context, group, &keys);
        plan->wanted_keys += keys.list.count;
        for (size_t i = 0; i < keys.list.count; i++) {
            uint32_t key = keys.list.items[i];
            while (plan->group_of.count <= key)
                vec_push(&plan->group_of, NO_ID);
            is_apart &= plan->group_of.items[key] == NO_ID;
            plan->group_of.items[key] = group;
            plan->keys_of[group] =
                span_around(plan->keys_of[group], (struct index_span){key, key + 1});
        }
    }
    free(keys.list.items);
    return is_apart;
}

static size_t count_open_rows(const struct sweep_plan *plan)
{
    size_t open = 0, most = 0;
    for (uint32_t key = 0; key < plan->group_of.count; key++) {
        if (plan->group_of.items[key] == NO_ID)
            continue;
        struct index_span keys = plan->keys_of[plan->group_of.items[key]];
        open += key == keys.first;
        most = open > most ? open : most;
        open -= key + 1 == keys.end;
    }
    return most;
}

static bool is_worth_reading_ahead(size_t wanted_keys, size_t key_range)
{
    return wanted_keys >= FEWEST_KEYS_IN_ORDER && wanted_keys * SPARSEST_KEYS >= key_range;
}

/* False if sweeping does not pay. */
static bool plan_sweeps(struct sweep_plan *plan, const struct reduction *job)
{
    if (!job->rows->source || !job->rows->source->read_ahead_size)
        return false;
    plan->keys_of = xcalloc(job->group_count, sizeof *plan->keys_of);
    if (!assign_keys(plan, job))
        return false;
    plan->sweep_count = job->stats ? 1 + count_open_rows(plan) / most_open_rows(job->rows) : 1;
    return plan->sweep_count <= MOST_SWEEPS &&
           is_worth_reading_ahead(plan->wanted_keys, plan->group_of.count);
}

/* Rows that are used again and again. */
struct row_pool {
    VEC(struct summed_row) rows;
    VEC(uint32_t) unused;
};

/* The index of a row of zeros. */
static uint32_t take_row(struct row_pool *pool, const struct metric_rows *rows)
{
    if (pool->unused.count)
        return pool->unused.items[--pool->unused.count];
    vec_push(&pool->rows, summed_row_new(rows));
    return (uint32_t)pool->rows.count - 1;
}

static void give_row_back(struct row_pool *pool, uint32_t index)
{
    summed_row_clear(&pool->rows.items[index]);
    vec_push(&pool->unused, index);
}

static void row_pool_free(struct row_pool *pool)
{
    for (size_t i = 0; i < pool->rows.count; i++)
        free(pool->rows.items[i].values);
    free(pool->rows.items);
    free(pool->unused.items);
}

static void run_sweep(struct team *team, const struct sweep_plan *plan, size_t sweep)
{
    const struct reduction *job = team->groups.reduction;
    struct slot *slot = &team->slots[0];
    struct row_pool pool = {0};
    uint32_t *row_of = xcalloc(job->group_count, sizeof *row_of);
    for (uint32_t key = 0; key < plan->group_of.count && may_go_on(team, slot); key++) {
        uint32_t group = plan->group_of.items[key];
        if (group == NO_ID || group % plan->sweep_count != sweep)
            continue;
        if (!job->stats) {
            add_key(team, slot, key, NULL);
            continue;
        }
        if (key == plan->keys_of[group].first)
            row_of[group] = take_row(&pool, job->rows);
        add_key(team, slot, key, &pool.rows.items[row_of[group]]);
        if (key + 1 == plan->keys_of[group].end) {
            finish_group(team, slot, group, &pool.rows.items[row_of[group]]);
            give_row_back(&pool, row_of[group]);
        }
    }
    free(row_of);
    row_pool_free(&pool);
}

static bool reduce_in_sweeps(const struct watch *watch, struct group_job groups,
                             const struct sweep_plan *plan)
{
    const struct reduction *job = groups.reduction;
    bool done = true;
    for (size_t sweep = 0; done && sweep < plan->sweep_count; sweep++) {
        struct team team = {.groups = groups};
        team_init(&team, watch, job->rows, 1, ROWS_IN_ORDER);
        for (size_t group = 0; job->stats && sweep == 0 && group < job->group_count; group++)
            if (!span_size(plan->keys_of[group]))
                finish_group(&team, &team.slots[0], group, &team.slots[0].sums);
        run_sweep(&team, plan, sweep);
        done = team_finish(&team);
    }
    return done;
}

static bool reduce_group_by_group(const struct watch *watch, struct group_job groups)
{
    const struct reduction *job = groups.reduction;
    struct team team = {.groups = groups};
    team_init(&team, watch, job->rows, slots_for(job->rows, job->group_count * ROWS_PER_GROUP),
              ROWS_SCATTERED);
    parallel_run(team.slot_count, job->group_count, reduce_group, &team);
    return team_finish(&team);
}

bool reduce_groups_with_sides(const struct watch *watch, const struct reduction *reduction,
                              const struct side_result *sides, size_t side_count)
{
    struct group_job groups = {reduction, sides, side_count};
    struct sweep_plan plan = {0};
    bool done = plan_sweeps(&plan, reduction) ? reduce_in_sweeps(watch, groups, &plan)
                                              : reduce_group_by_group(watch, groups);
    free(plan.group_of.items);
    free(plan.keys_of);
    return done;
}

bool reduce_groups(const struct watch *watch, const struct reduction *reduction)
{
    return reduce_groups_with_sides(watch, reduction, NULL, 0);
}

/* `listed` is null if a key's place is the key itself. */
static uint32_t key_at(const struct keys *listed, size_t place)
{
    return listed ? listed->list.items[place] : (uint32_t)place;
}

static void gather_one(const void *listed, size_t place, struct keys *keys)
{
    vec_push(&keys->list, key_at(listed, place));
}

static struct rank_stats *stats_of_single_keys(const struct watch *watch,
                                               const struct metric_rows *rows,
                                               const struct keys *listed, size_t count)
{
    struct rank_stats *stats = xcalloc(count, sizeof *stats);
    struct reduction reduction = {.rows = rows,
                                  .group_count = count,
                                  .gather = gather_one,
                                  .context = listed,
                                  .stats = stats};
    if (rows->source && !reduce_groups(watch, &reduction)) {
        free(stats);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (!metric_rows_has(rows, key_at(listed, i)))
            stats[i] = unknown_rank_stats();
    return stats;
}

struct rank_stats *rank_stats_of_each_key(const struct watch *watch, const struct metric_rows *rows,
                                          size_t count)
{
    return stats_of_single_keys(watch, rows, NULL, count);
}

struct rank_stats *rank_stats_of_keys(const struct watch *watch, const struct metric_rows *rows,
                                      const struct keys *keys)
{
    return stats_of_single_keys(watch, rows, keys, keys->list.count);
}

static void reduce_part(void *context, size_t slot_index, size_t part)
{
    struct team *team = context;
    struct slot *slot = &team->slots[slot_index];
    size_t count = team->keys->list.count, end = count * (part + 1) / MAX_THREADS_USED;
    for (size_t i = count * part / MAX_THREADS_USED; i < end && may_go_on(team, slot); i++)
        if (!row_reader_add(&slot->reader, team->keys->list.items[i], &team->parts[part],
                            &slot->error))
            team->failed = true;
}

static int compare_keys(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static struct keys sorted_copy(const struct keys *keys)
{
    struct keys sorted = {0};
    bool is_sorted = true;
    for (size_t i = 0; i < keys->list.count; i++) {
        is_sorted &= i == 0 || keys->list.items[i - 1] <= keys->list.items[i];
        vec_push(&sorted.list, keys->list.items[i]);
    }
    if (!is_sorted)
        sort_items(sorted.list.items, sorted.list.count, sizeof(uint32_t), compare_keys, NULL);
    return sorted;
}

/* The keys are always cut into MAX_THREADS_USED parts, which are combined in order, however many
 * threads run. Rounding depends on the order of additions, and must be the same on every
 * machine. */
double *reduce_keys(const struct watch *watch, const struct metric_rows *rows,
                    const struct keys *keys)
{
    struct keys sorted = sorted_copy(keys);
    size_t count = sorted.list.count;
    bool in_order =
        count && is_worth_reading_ahead(count, sorted.list.items[count - 1] - sorted.list.items[0]);
    struct team team = {.keys = &sorted};
    team_init(&team, watch, rows, slots_for(rows, count),
              in_order ? ROWS_IN_ORDER : ROWS_SCATTERED);
    for (size_t part = 0; part < MAX_THREADS_USED; part++)
        team.parts[part] = summed_row_new(rows);
    parallel_run(team.slot_count, MAX_THREADS_USED, reduce_part, &team);
    for (size_t part = 1; part < MAX_THREADS_USED; part++) {
        row_combine(rows->combine, &team.parts[0], &team.parts[part]);
        free(team.parts[part].values);
    }
    free(sorted.list.items);
    if (team_finish(&team))
        return team.parts[0].values;
    free(team.parts[0].values);
    return NULL;
}

/* The total so far of a node of which some children are finished. */
struct open_node {
    uint32_t node, row;
};

/* One backward walk, in which a finished node hands its row of totals to its parent. */
struct subtree_walk {
    const struct subtree_reduction *job;
    struct row_reader reader;
    struct row_pool pool;
    VEC(struct open_node) open; /* ancestors of the next node, the innermost last */
    struct keys keys;
};

static bool is_innermost_open(const struct subtree_walk *walk, uint32_t node)
{
    return walk->open.count && walk->open.items[walk->open.count - 1].node == node;
}

static bool finish_node(struct subtree_walk *walk, uint32_t node, struct error *error)
{
    const struct subtree_reduction *job = walk->job;
    uint32_t row = is_innermost_open(walk, node) ? walk->open.items[--walk->open.count].row
                                                 : take_row(&walk->pool, job->rows);
    struct summed_row *rows = walk->pool.rows.items;
    walk->keys.list.count = 0;
    job->gather(job->context, node, &walk->keys);
    for (size_t i = 0; i < walk->keys.list.count; i++)
        if (!row_reader_add(&walk->reader, walk->keys.list.items[i], &rows[row], error))
            return false;
    job->take(job->context, node, &rows[row], walk->reader.room);

    uint32_t parent = job->nodes[node].concurrent ? NO_ID : job->nodes[node].parent;
    if (parent != NO_ID && !is_innermost_open(walk, parent)) {
        vec_push(&walk->open, (struct open_node){parent, row});
        return true;
    }
    if (parent != NO_ID)
        row_combine(job->rows->combine, &rows[walk->open.items[walk->open.count - 1].row],
                    &rows[row]);
    give_row_back(&walk->pool, row);
    return true;
}

bool reduce_subtrees(const struct watch *watch, const struct subtree_reduction *reduction)
{
    struct subtree_walk walk = {.job = reduction};
    row_reader_init(&walk.reader, reduction->rows, reduction->order);
    bool done = true;
    for (uint32_t node = reduction->count; done && node-- > 0;)
        done = finish_node(&walk, node, watch->error) &&
               progress_continue(watch->progress, watch->error);
    row_pool_free(&walk.pool);
    free(walk.open.items);
    free(walk.keys.list.items);
    row_reader_free(&walk.reader);
    return done;
}
