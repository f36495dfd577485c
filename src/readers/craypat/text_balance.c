/* Each rank's whole cost and its part in MPI, from a table of groups that lists the ranks. */
#include "prentice/text.h"
#include "text.h"

#include <stdlib.h>

/* Of the total. Below the first the groups do not stand for the whole; below the second, say so. */
static const double least_share = 0.99, complete_share = 0.9995;

struct rank_sum {
    int32_t rank;
    size_t groups;
    double total, mpi;
};

struct balance {
    VEC(struct rank_sum) sums;
    struct map by_rank;
    size_t groups;
    double listed;
};

static void add_rank(struct balance *balance, int32_t rank, const char *group, double value)
{
    uint32_t id = map_get(&balance->by_rank, (uint64_t)rank);
    vec_reserve(&balance->sums, balance->sums.count + 1);
    if (id == NO_ID) {
        id = (uint32_t)balance->sums.count++;
        balance->sums.items[id] = (struct rank_sum){.rank = rank};
        map_put(&balance->by_rank, (uint64_t)rank, id);
    }
    struct rank_sum *sum = &balance->sums.items[id];
    sum->groups++;
    sum->total += value;
    sum->mpi += starts_with(group, "MPI") ? value : 0;
}

/* A rank that some group leaves out stays unknown. Returns how many were emitted. */
static size_t emit_ranks(struct profile *profile, uint32_t metric, const struct balance *balance)
{
    size_t reported = 0;
    for (size_t i = 0; i < balance->sums.count; i++) {
        const struct rank_sum *sum = &balance->sums.items[i];
        if (sum->groups != balance->groups)
            continue;
        profile_report(profile, metric, (struct subject){SUBJECT_RUN, 0}, sum->rank)->mpi =
            sum->mpi;
        struct figures *whole =
            profile_report(profile, metric, (struct subject){SUBJECT_PERCENT_BASE, 0}, sum->rank);
        if (!known(whole->total)) {
            whole->total = sum->total;
            reported++;
        }
    }
    return reported;
}

void pat_emit_balance(struct profile *profile, const struct pat_costs *costs)
{
    const struct pat_table *table = costs->table;
    if (!pat_total(table) || table->selects_ranks || table->cut_short)
        return;
    struct balance balance = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct pat_row *row = &table->rows.items[i];
        double value = pat_value(row, costs->value);
        if (row->level == LEVEL_GROUP && row->depth == 1) {
            balance.groups++;
            balance.listed += value;
        } else if (row->level == LEVEL_PE && row->depth == 2 && row->thread == ALL_THREADS)
            add_rank(&balance, row->rank, table->rows.items[row->parent].name, value);
    }
    double share = balance.listed / pat_value(pat_total(table), costs->value);
    if (share >= least_share && emit_ranks(profile, costs->metric, &balance) &&
        share < complete_share)
        profile_warn(profile,
                     "each rank's total lacks the groups under the report's threshold, %.1f%% on "
                     "average",
                     100 * (1 - share));
    free(balance.sums.items);
    map_free(&balance.by_rank);
}
