#include "unit/properties/naive.h"

#include "prentice/text.h"

#include <math.h>
#include <string.h>

static const char *name_at(const struct synthetic_run *run, uint32_t path)
{
    return run->functions[run->paths[path].function].name;
}

static struct frames shown_frames(const struct synthetic_run *run, uint32_t path, const char *hide)
{
    struct frames frames = {0};
    for (; path != NO_ID; path = run->paths[path].parent) {
        if (same_text(name_at(run, path), hide))
            continue;
        memmove(frames.names + 1, frames.names, (size_t)frames.count++ * sizeof *frames.names);
        frames.names[0] = name_at(run, path);
    }
    return frames;
}

static int outermost(const struct frames *stack, const char *name)
{
    for (int i = 0; i < stack->count; i++)
        if (same_text(stack->names[i], name))
            return i;
    return -1;
}

/* Whether the stack, from `start` in steps of `step`, spells `wanted`. */
static bool spells(const struct frames *stack, int start, int step, const struct frames *wanted)
{
    for (int i = 0, at = start; i < wanted->count; i++, at += step)
        if (at < 0 || at >= stack->count || !same_text(stack->names[at], wanted->names[i]))
            return false;
    return true;
}

static bool counts(const struct synthetic_run *run, const struct naive_settings *settings,
                   const struct question *question, uint32_t path)
{
    struct frames stack = shown_frames(run, path, settings->hide);
    const struct frames *wanted = &question->frames;
    if (settings->focus && outermost(&stack, settings->focus) < 0)
        return false;
    if (question->calls && same_text(name_at(run, path), settings->hide))
        return false;
    switch (question->rule) {
    case ENDS_IN_FUNCTION:
        return spells(&stack, stack.count - 1, 1, wanted);
    case ENDS_ON_LINE:
        return spells(&stack, stack.count - 1, 1, wanted) &&
               run->paths[path].line == question->line;
    case HOLDS_FUNCTION:
        return outermost(&stack, wanted->names[0]) >= 0;
    case IS_PATH:
        return stack.count == wanted->count && spells(&stack, 0, 1, wanted);
    case IS_UNDER_PATH:
        return spells(&stack, 0, 1, wanted);
    case IS_REACHED_THROUGH:
        return spells(&stack, outermost(&stack, wanted->names[0]), -1, wanted);
    default:
        return true;
    }
}

static double on_thread(const struct synthetic_run *run, const struct naive_settings *settings,
                        const struct question *question, uint32_t rank, uint32_t thread)
{
    uint64_t sum = 0;
    for (uint32_t path = 0; path < run->path_count; path++)
        if (counts(run, settings, question, path))
            sum += (question->calls ? run->calls : run->self_ns)(run, path, rank, thread);
    return question->calls ? (double)sum : (double)sum / 1e9;
}

struct tally {
    double count, sum, min, max;
};

static void tally_add(struct tally *tally, double value)
{
    tally->min = tally->count ? fmin(tally->min, value) : value;
    tally->max = fmax(tally->max, value);
    tally->sum += value;
    tally->count++;
}

struct answer naive_answer(const struct synthetic_run *run, const struct naive_settings *settings,
                           struct question question)
{
    struct tally ranks = {0}, threads = {0};
    for (uint32_t rank = 0; rank < run->ranks; rank++) {
        if (!(settings->ranks >> rank & 1))
            continue;
        double sum = 0;
        for (uint32_t thread = 0; thread < run->threads; thread++) {
            if (!(settings->threads >> thread & 1))
                continue;
            double value = on_thread(run, settings, &question, rank, thread);
            tally_add(&threads, value);
            sum += value;
        }
        tally_add(&ranks, sum);
    }
    const double statistics[] = {[STAT_MEAN] = ranks.sum / ranks.count,
                                 [STAT_SUM] = ranks.sum,
                                 [STAT_MIN] = ranks.min,
                                 [STAT_MAX] = ranks.max};
    const struct tally *spread = settings->by_thread ? &threads : &ranks;
    return (struct answer){.value = statistics[settings->statistic],
                           .rank_sum = ranks.sum,
                           .min = spread->min,
                           .mean = spread->sum / spread->count,
                           .max = spread->max};
}
