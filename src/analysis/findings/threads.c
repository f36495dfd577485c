/* Threads that have nothing to do: in barriers, or while the main thread works alone. */
#include "analysis/findings/rules.h"

#include <stdlib.h>

/* Of the run, in OpenMP's barriers and runtime. Healthy runs were seen to have up to 7%. */
static const double LEAST_IDLE = 0.15;
/* Of the run. Every program has serial phases, so they must cost more before they are reported. */
static const double LEAST_SERIAL = 0.25;
/* Without OpenMP or values by thread, waiting may be that of helper threads. It must then be this
 * share of all threads' time. */
static const double LEAST_WAITING_OF_UNKNOWN_THREADS = 0.75;
/* Without OpenMP, threads are taken to share work only from this many on. */
static const double SMALLEST_POOL = 3;

static const char *next_step(const struct rule_context *context)
{
    if (!context->breakdown.charging.has_openmp)
        return "Use fewer threads, or give them more work at a time.";
    return "Make the parallel regions larger and their barriers fewer, replace a critical section "
           "by a reduction, or use fewer threads.";
}

/* Where threads are told apart, the part in which the workers are idle longest, or null. A main
 * thread that waits for them to end does not count. */
static const struct part *longest_wait_of_workers(const struct breakdown *breakdown)
{
    const struct part *longest = NULL;
    double most = 0;
    for (size_t p = 0; p < breakdown->parts.count; p++) {
        const struct part *part = &breakdown->parts.items[p];
        if (!part->by_thread || !is_idle(part->charge.activity))
            continue;
        double waited = 0;
        for (size_t i = 0; i < breakdown->threads.entries.count; i++)
            if (breakdown->threads.entries.items[i].thread > 0 && !breakdown->is_helper[i])
                waited += part->by_thread[i];
        if (waited > most) {
            most = waited;
            longest = part;
        }
    }
    return longest;
}

/* The call in which most of the waiting is, unless it has no name. */
static uint32_t waiting_call(const struct rule_context *context, enum activity activity)
{
    const struct part *largest = largest_part(&context->breakdown, activity);
    if (activity != ACTIVITY_OPENMP && context->breakdown.largest_team > 1)
        largest = longest_wait_of_workers(&context->breakdown);
    if (!largest || has_kind(context, largest->charge.function, KIND_UNRESOLVED))
        return NO_ID;
    return largest->charge.function;
}

static struct finding *add_idle_finding(struct rule_context *context, double cost)
{
    bool in_openmp = context->breakdown.mean[ACTIVITY_OPENMP] > 0;
    uint32_t call = waiting_call(context, in_openmp ? ACTIVITY_OPENMP : ACTIVITY_THREAD_WAIT);
    struct finding *finding = add_finding(context, FINDING_IDLE, call, cost);
    if (in_openmp)
        set_loss_headline(context, finding, "threads wait in OpenMP's barriers and runtime", "",
                          "");
    else if (call != NO_ID)
        set_loss_headline(context, finding, "threads wait in ", name_of(context, call), "");
    else
        set_loss_headline(context, finding, "threads have nothing to do", "", "");
    finding->advice = next_step(context);
    return finding;
}

static const char *largest_call(struct rule_context *context, const struct finding *finding)
{
    if (finding->function == NO_ID)
        return "";
    return phrase(context, " The largest part is in %s.", name_of(context, finding->function));
}

static void find_in_summary(struct rule_context *context)
{
    const double *mean = context->breakdown.mean;
    double idle = mean[ACTIVITY_OPENMP];
    if (mean[ACTIVITY_THREAD_WAIT] >= LEAST_WAITING_OF_UNKNOWN_THREADS * context->run)
        idle += mean[ACTIVITY_THREAD_WAIT];
    double cost = idle - cost_of_uneven_work(context, true);
    if (cost < LEAST_IDLE * context->run)
        return;
    struct finding *finding = add_idle_finding(context, cost);
    finding->text = phrase(
        context,
        "Waiting for work or for other threads takes %s, which is %s of the threads' time.%s",
        amount_of(context, idle), percent_of(context, idle), largest_call(context, finding));
}

/* The part in which the main thread has most time beyond the average other thread's. */
static const struct part *largest_serial_part(const struct breakdown *breakdown, double *alone)
{
    const struct part *largest = NULL;
    *alone = 0;
    for (size_t p = 0; p < breakdown->parts.count; p++) {
        const struct part *part = &breakdown->parts.items[p];
        if (!part->by_thread || !is_busy(part->charge.activity) || part->charge.function == NO_ID)
            continue;
        double on_main = 0;
        for (size_t rank = 0; rank < breakdown->ranks.entries.count; rank++)
            on_main += part->by_thread[breakdown->first_thread[rank]];
        on_main /= (double)breakdown->ranks.entries.count;
        double excess = on_main - (part->sum - on_main) / (double)(breakdown->largest_team - 1);
        if (excess > *alone) {
            *alone = excess;
            largest = part;
        }
    }
    return largest;
}

static void report_serial(struct rule_context *context, const struct team_time *team, double cost)
{
    double alone;
    const struct part *part = largest_serial_part(&context->breakdown, &alone);
    bool is_named = part && alone >= (team->main_busy - team->others_busy) / 3;
    struct finding *finding =
        add_finding(context, FINDING_SERIAL, is_named ? part->charge.function : NO_ID, cost);
    finding->by_thread = true;
    finding->path = is_named ? path_of_part(&context->breakdown, part) : NO_PATH;
    const char *name = is_named ? name_of(context, finding->function) : "", *where = "";
    set_loss_headline(context, finding,
                      is_named ? "the main thread works alone, led by "
                               : "the main thread works alone",
                      name, "");
    if (is_named)
        where = phrase(context, " It runs alone for %s in %s%s.", amount_of(context, alone), name,
                       place_of(context, finding, part->callee != NO_ID ? LINE_TOTAL : LINE_SELF));
    finding->text = phrase(context,
                           "The main thread is busy for %s, and the average other thread for %s.%s "
                           "Sharing that work would save up to %s.",
                           amount_of(context, team->main_busy),
                           amount_of(context, team->others_busy), where, cost_of(context, cost));
    finding->advice =
        "Share the serial work among the threads, or use fewer threads and more ranks.";
}

static void report_idle(struct rule_context *context, const struct team_time *team, double busy,
                        double cost)
{
    struct finding *finding = add_idle_finding(context, cost);
    finding->by_thread = true;
    finding->text = phrase(
        context,
        "The average thread is busy for only %s of the %s%s. Keeping all %s busy would save up to "
        "%s.%s",
        amount_of(context, busy), amount_of(context, team->span),
        context->breakdown.charging.has_mpi ? " that its rank spends outside MPI" : " that it runs",
        count_of(context, team->size), cost_of(context, cost), largest_call(context, finding));
}

/* Example: of 10 s outside MPI, the main thread of four is busy for 8 s and the others for 4 s. The
 * average thread is busy for 5 s, so 5 s are lost. 3 s of them are serial: the main thread's extra
 * 4 s would take 1 s on four threads. The other 2 s are spent idle by all. */
static void find_in_teams(struct rule_context *context)
{
    struct team_time team = team_time_of(&context->breakdown);
    bool has_openmp = context->breakdown.charging.has_openmp;
    /* A trace may record a GPU's streams as threads, which share no work with the host's. */
    if (!has_openmp && context->breakdown.mean[ACTIVITY_GPU_CALL] > 0)
        return;
    /* A main thread that only waits for a pool of workers is meant to. */
    if (!has_openmp && (team.size < SMALLEST_POOL || team.main_busy < team.others_busy / 2)) {
        if (team.size < SMALLEST_POOL)
            return;
        team.main_busy = team.others_busy;
        team.size--;
    }
    double busy = (team.main_busy + (team.size - 1) * team.others_busy) / team.size;
    /* What is not waited for in MPI, a slow rank's cost included, is waited for by threads. */
    double of_slow_ranks =
        cost_of_uneven_work(context, false) - mean_of_activities(&context->breakdown, is_in_mpi);
    double loss = team.span - busy - cost_of_uneven_work(context, true) - fmax(of_slow_ranks, 0);
    double serial = fmin(fmax(team.main_busy - busy, 0), loss), idle = loss - serial;
    bool is_serial = serial >= LEAST_SERIAL * context->run;
    if (is_serial)
        report_serial(context, &team, serial);
    if (idle >= LEAST_IDLE * context->run && team.main_idle + team.others_idle > 0)
        report_idle(context, &team, busy, is_serial ? idle : loss);
}

void find_idle_threads(struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    if (!context->is_whole_program || context->metric->groups_overlap)
        return;
    if (breakdown->has_totals && breakdown->largest_team > 1)
        find_in_teams(context);
    else if (context->settings.by == BY_RANK || breakdown->mean[ACTIVITY_OPENMP] > 0)
        find_in_summary(context);
}
