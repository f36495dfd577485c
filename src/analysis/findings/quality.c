/* What is wrong with the recording itself, so that its figures may mislead. */
#include "analysis/findings/rules.h"

/* On all ranks together. With 100 samples, a share of 25% is uncertain by 9 points either way. */
static const double FEWEST_SAMPLES = 100;
/* Of the run. */
static const double MOST_START_UP = 1.0 / 3;
static const double MOST_UNRESOLVED = 0.25;
/* Launching ranks and making their first connections disturbs a run for about this long. */
static const double SHORTEST_MPI_SECONDS = 0.1;
/* Of the run: what the average rank may lack in samples. */
static const double MOST_UNSAMPLED = 0.25;

static void report(struct rule_context *context, const char *headline, const char *text,
                   const char *advice)
{
    struct finding *finding = add_finding(context, FINDING_QUALITY, NO_ID, UNKNOWN);
    finding->headline = one_line(context, headline, "", "");
    finding->text = text;
    finding->advice = advice;
}

static void check_sample_count(struct rule_context *context)
{
    double samples = sample_count(context);
    if (!(samples < FEWEST_SAMPLES))
        return;
    const char *count =
        phrase(context, "%s sample%s", count_of(context, samples), round(samples) == 1 ? "" : "s");
    report(
        context, phrase(context, "Only %s: too few to rely on", count),
        phrase(context,
               "These figures rest on only %s, so chance can move a share by ten points or more.",
               count),
        "Record a longer run, or sample more often.");
}

/* The last rank to reach MPI_Finalize waits for no other, so its time there is the call's own. */
static double time_to_end_mpi(const struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    if (!has_rank_totals(context))
        return 0;
    double least = INFINITY;
    for (size_t rank = 0; rank < breakdown->ranks.entries.count; rank++)
        least =
            fmin(least, breakdown->by_thread[ACTIVITY_MPI_FINALIZE][breakdown->first_thread[rank]]);
    return least;
}

static void check_start_up(struct rule_context *context)
{
    double ending = time_to_end_mpi(context), gpu = gpu_set_up_time(context);
    bool counts_end = ending >= LEAST_COST * context->run;
    double mpi = context->breakdown.mean[ACTIVITY_MPI_INIT] + (counts_end ? ending : 0);
    if (mpi + gpu < MOST_START_UP * context->run)
        return;
    const char *what = counts_end ? "Starting and ending MPI" : "Starting MPI";
    if (fmin(mpi, gpu) > LEAST_COST * context->run)
        what = phrase(context, "%s and setting the GPU up", what);
    else if (gpu > mpi)
        what = "Setting the GPU up";
    report(context,
           phrase(context, "%s %s of the %s: profile a longer run",
                  counts_end ? "Start-up and shutdown take" : "Start-up takes",
                  percent_of(context, mpi + gpu), context->run_name),
           phrase(context, "%s takes %s, which a longer run would pay only once.", what,
                  cost_of(context, mpi + gpu)),
           "Profile a longer run, or only its main loop.");
}

static void check_length(struct rule_context *context)
{
    const struct analysis_settings *settings = &context->settings;
    bool is_part = settings->focus || settings->focus_path || settings_have_window(settings);
    if (is_part || !context->is_whole_program || !context->breakdown.charging.has_mpi ||
        !same_text(context->metric->unit, "s") || context->run >= SHORTEST_MPI_SECONDS ||
        costliest_finding(context, FINDING_QUALITY))
        return;
    const char *length = amount_of(context, context->run);
    report(context, phrase(context, "Only %s were measured: profile a longer run", length),
           phrase(context,
                  "These figures cover only %s, in which ranks that start late and MPI's first "
                  "connections weigh far more than in a real job.",
                  length),
           "Profile a longer run.");
}

static void check_symbols(struct rule_context *context)
{
    double unresolved = 0;
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        uint32_t function = context->flat->entries.items[i].function;
        if (has_kind(context, function, KIND_UNRESOLVED) && !has_kind(context, function, KIND_OS))
            unresolved += context->breakdown.busy_self[function];
    }
    double percent = 100 * unresolved / context->breakdown.percent_base;
    if (percent >= 100 * MOST_UNRESOLVED)
        report(context, phrase(context, "%.0f%% of the time is in code without a name", percent),
               phrase(context,
                      "%s (%.0f%%) is at addresses for which the profiler found no symbol.",
                      amount_of(context, unresolved), percent),
               "Build with -g, do not strip, and make the report where the program and its "
               "libraries are at hand.");
}

/* The ranks of a run last about equally long. A sampler that counts CPU time sees less of those
 * that sleep while they wait. */
static void check_unsampled_waiting(struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    if (!has_rank_totals(context) || !(sample_weight(context->metric) > 0) ||
        context->settings.focus || context->settings.focus_path)
        return;
    double mean = 0;
    for (size_t rank = 0; rank < breakdown->ranks.entries.count; rank++) {
        double longest = 0;
        for (size_t i = breakdown->first_thread[rank]; i < breakdown->first_thread[rank + 1]; i++)
            longest = fmax(longest, thread_time(breakdown, i, NULL));
        mean += longest / (double)breakdown->ranks.entries.count;
    }
    if (context->run - mean >= MOST_UNSAMPLED * context->run &&
        mean >= FEWEST_SAMPLES * sample_weight(context->metric))
        report(context, "Some waiting was not sampled",
               phrase(context,
                      "The average rank has samples for %s, and the slowest for %s. The others "
                      "were off the CPU for the rest, so their waiting is missing from the tables.",
                      amount_of(context, mean), amount_of(context, context->run)),
               "Give each rank a core of its own, or use a profiler that samples wall-clock time.");
}

void find_poor_recording(struct rule_context *context)
{
    check_sample_count(context);
    check_start_up(context);
    check_length(context);
    check_symbols(context);
    check_unsampled_waiting(context);
}
