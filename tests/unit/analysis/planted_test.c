/* Plants each pattern of imbalance in noisy runs of 16 to 16,384 ranks, and counts how often the
 * first finding names the right function, ranks and pattern. */
#include "prentice/builder.h"
#include "prentice/rank_set.h"
#include "prentice/view.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 100, FUNCTIONS = 4 };

enum plant { BALANCED, SAMPLED, CANCELLING, RANK, HOST, STRIDE, BLOCK, RAMP, SCATTERED };

static const char *const names[FUNCTIONS] = {"solve", "smooth", "pack", "update"};
static const double seconds[FUNCTIONS] = {40, 25, 15, 10};

struct trial {
    uint64_t seed;
    int ranks, per_host, culprit;
    double noise, factor;
    double *excess; /* by rank, from 0 to 1 */
    struct rank_set slow;
};

static double uniform(struct trial *trial)
{
    trial->seed = trial->seed * 6364136223846793005U + 1442695040888963407U;
    return ((double)(hash_mix(0, trial->seed) >> 11) + 0.5) / 9007199254740992.0;
}

static int below(struct trial *trial, int limit)
{
    return (int)(uniform(trial) * limit);
}

static double gaussian(struct trial *trial)
{
    double radius = sqrt(-2 * log(uniform(trial)));
    return radius * cos(2 * M_PI * uniform(trial));
}

static void plant(struct trial *trial, enum plant kind)
{
    int n = trial->ranks, one = below(trial, n), stride = 2 + below(trial, n == 16 ? 3 : 7);
    int length = n / 8 + 1 + below(trial, n / 4), first = below(trial, n - length);
    /* A block that is exactly one host is rightly called a host. */
    length += length == trial->per_host;
    double density = n < 64 ? 0.35 : 0.05 + 0.3 * uniform(trial);
    for (int rank = 0; rank < n; rank++) {
        bool slow[] = {
            [CANCELLING] = rank % 2,
            [RANK] = rank == one,
            [HOST] = rank / trial->per_host == one / trial->per_host,
            [STRIDE] = rank % stride == one % stride,
            [BLOCK] = rank >= first && rank < first + length,
            [RAMP] = rank >= n / 2,
            [SCATTERED] = uniform(trial) < density,
        };
        trial->excess[rank] = kind == RAMP ? (double)rank / (n - 1) : slow[kind];
        if (slow[kind])
            rank_set_add(&trial->slow, rank, rank);
    }
}

static double cost_of(struct trial *trial, enum plant kind, int rank, int function)
{
    double extra = seconds[trial->culprit] * (trial->factor - 1), cost = seconds[function];
    if (kind == SAMPLED)
        return round(cost + sqrt(cost) * gaussian(trial));
    if (function == trial->culprit)
        cost += extra * trial->excess[rank];
    else if (kind == CANCELLING && function == (trial->culprit + 1) % FUNCTIONS)
        cost += extra * (1 - trial->excess[rank]);
    return cost * (1 + trial->noise * gaussian(trial));
}

/* Every rank waits in MPI_Allreduce for the slowest. */
static struct profile *run_of(struct trial *trial, enum plant kind)
{
    struct profile *profile = profile_new(NULL);
    profile->tool = profile->format = "synthetic";
    uint32_t metric = kind == SAMPLED ? profile_metric(profile, "samples", "samples")
                                      : profile_metric(profile, "time", "s");
    uint32_t nodes[FUNCTIONS + 1];
    for (int i = 0; i <= FUNCTIONS; i++) {
        struct function function = {.name = i < FUNCTIONS ? names[i] : "MPI_Allreduce"};
        nodes[i] = profile_node(profile, NO_ID, profile_function(profile, &function), NULL, 0);
    }
    double *work = xcalloc((size_t)trial->ranks, sizeof *work), longest = 0;
    for (int rank = 0; rank < trial->ranks; rank++) {
        char host[32];
        snprintf(host, sizeof host, "nid%d", rank / trial->per_host);
        profile_set_host(profile, rank, host);
        uint32_t location = profile_location(profile, rank, 0);
        for (int i = 0; i < FUNCTIONS; i++) {
            double cost = fmax(cost_of(trial, kind, rank, i), 0);
            profile_add(profile, metric, nodes[i], location, cost);
            work[rank] += cost;
        }
        longest = fmax(longest, work[rank]);
    }
    for (int rank = 0; rank < trial->ranks; rank++)
        profile_add(profile, metric, nodes[FUNCTIONS], (uint32_t)rank, longest + 2 - work[rank]);
    free(work);
    struct error error = {0};
    cr_assert(profile_finish(profile, &error));
    return profile;
}

static bool cell_is(const struct table *table, size_t row, const char *key, const char *want)
{
    return row < table->row_count &&
           same_text(cell_text(table_row(table, row), table_column(table, key)), want);
}

static bool is_right(const struct table *table, const struct trial *trial, const char *pattern)
{
    if (!pattern)
        return !cell_is(table, 0, "kind", "imbalance");
    struct buffer ranks = {0};
    rank_set_format(&trial->slow, 0, &ranks);
    bool right = cell_is(table, 0, "kind", "imbalance") &&
                 cell_is(table, 0, "name", names[trial->culprit]) &&
                 cell_is(table, 0, "pattern", pattern) && cell_is(table, 0, "rank_set", ranks.data);
    free(ranks.data);
    return right;
}

static int count_right(enum plant kind, const char *pattern)
{
    int right = 0;
    for (int i = 0; i < TRIALS; i++) {
        struct trial trial = {.seed = (uint64_t)kind * 1000 + (uint64_t)i, .ranks = 16 << i % 11};
        trial.per_host = trial.ranks <= 32 ? 4 : trial.ranks <= 512 ? 16 : 128;
        trial.culprit = below(&trial, FUNCTIONS);
        trial.noise = 0.005 + 0.035 * uniform(&trial);
        trial.factor = 1.5 + uniform(&trial);
        trial.excess = xcalloc((size_t)trial.ranks, sizeof *trial.excess);
        plant(&trial, kind);
        struct profile *profile = run_of(&trial, kind);
        struct viewer *viewer = viewer_new(profile, NULL, 0);
        struct query query = query_default();
        struct error error = {0};
        query.view = VIEW_FINDINGS;
        struct table *table = view_build(viewer, &query, NULL, &error);
        cr_assert(table, "%s", error.message);
        right += is_right(table, &trial, pattern);
        if (!is_right(table, &trial, pattern))
            cr_log_info("trial %d, %d ranks: %s", i, trial.ranks,
                        table->row_count
                            ? cell_text(table_row(table, 0), table_column(table, "text"))
                            : "nothing");
        table_free(table);
        viewer_free(viewer);
        profile_free(profile);
        rank_set_free(&trial.slow);
        free(trial.excess);
    }
    cr_log_info("%s: %d of %d", pattern ? pattern : "quiet", right, TRIALS);
    return right;
}

Test(planted, one_rank)
{
    cr_expect_geq(count_right(RANK, "rank"), 95);
}

Test(planted, one_host)
{
    cr_expect_geq(count_right(HOST, "host"), 95);
}

Test(planted, stride)
{
    cr_expect_geq(count_right(STRIDE, "stride"), 95);
}

Test(planted, block)
{
    cr_expect_geq(count_right(BLOCK, "block"), 95);
}

Test(planted, ramp)
{
    cr_expect_geq(count_right(RAMP, "ramp"), 95);
}

Test(planted, scattered)
{
    cr_expect_geq(count_right(SCATTERED, "scattered"), 95);
}

Test(planted, balanced_runs_are_quiet)
{
    cr_expect_eq(count_right(BALANCED, NULL), TRIALS);
}

Test(planted, sampling_noise_is_quiet)
{
    cr_expect_eq(count_right(SAMPLED, NULL), TRIALS);
}

Test(planted, imbalances_that_cancel_are_quiet)
{
    cr_expect_eq(count_right(CANCELLING, NULL), TRIALS);
}
