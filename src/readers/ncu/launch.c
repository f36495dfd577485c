/* A launch's time, FLOP and bytes. Two sets of metrics give them:
 *
 *   - counts, as NERSC's roofline recipe asks for them with --metrics;
 *   - rates, as ncu's own roofline section records them, along with the GPU's peaks.
 *
 * A metric counts only in the unit that is expected, so an unknown unit gives no figure rather than
 * a wrong one. */
#include "ncu.h"
#include "prentice/text.h"

#include <stdio.h>

static double value_of(const struct ncu_launch *launch, const char *name, const char *unit)
{
    for (size_t i = 0; i < launch->values.count; i++) {
        const struct ncu_value *value = &launch->values.items[i];
        if (same_text(value->name, name) && same_text(value->unit, unit))
            return value->value;
    }
    return UNKNOWN;
}

static double either(double preferred, double other)
{
    return known(preferred) ? preferred : other;
}

static double clock_rate(const struct ncu_launch *launch)
{
    return either(value_of(launch, "sm__cycles_elapsed.avg.per_second", "cycle/s"),
                  value_of(launch, "smsp__cycles_elapsed.avg.per_second", "cycle/s"));
}

static double seconds_of(const struct ncu_launch *launch)
{
    double duration =
        either(value_of(launch, "gpu__time_duration.sum", "s"), value_of(launch, "Duration", "s"));
    double from_cycles = value_of(launch, "sm__cycles_elapsed.avg", "cycle") / clock_rate(launch);
    return either(duration, isfinite(from_cycles) ? from_cycles : UNKNOWN);
}

/* `ending` follows ".sum". The counts of an SM and of its sub-partitions have the same sum. */
static double instruction_metric(const struct ncu_launch *launch, const char *operation,
                                 const char *ending, const char *unit)
{
    static const char *const counted_by[] = {"sm", "smsp"};
    double value = UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(counted_by) && !known(value); i++) {
        char name[128];
        snprintf(name, sizeof name, "%s__sass_thread_inst_executed_op_%s_pred_on.sum%s",
                 counted_by[i], operation, ending);
        value = value_of(launch, name, unit);
    }
    return value;
}

static double instructions(const struct ncu_launch *launch, const char *operation, double seconds)
{
    double count = instruction_metric(launch, operation, "", "inst");
    if (known(count))
        return count;
    return instruction_metric(launch, operation, ".per_cycle_elapsed", "inst/cycle") *
           clock_rate(launch) * seconds;
}

/* In double, single and half precision alike, an FMA is two operations. */
static void count_flop(const struct ncu_launch *launch, struct ncu_work *work)
{
    static const char *const operations[][3] = {
        {"dadd", "dmul", "dfma"}, {"fadd", "fmul", "ffma"}, {"hadd", "hmul", "hfma"}};
    work->flop = UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        double sums = instructions(launch, operations[i][0], work->seconds);
        double products = instructions(launch, operations[i][1], work->seconds);
        double fused = instructions(launch, operations[i][2], work->seconds);
        double flop = add_known(add_known(sums, products), 2 * fused);
        work->lacks_operations |= known(flop) && !known(sums + products + fused);
        work->flop = add_known(work->flop, flop);
    }
}

static double dram_bytes(const struct ncu_launch *launch, double seconds)
{
    double both_ways = value_of(launch, "dram__bytes_read.sum", "byte") +
                       value_of(launch, "dram__bytes_write.sum", "byte");
    double from_rate = value_of(launch, "dram__bytes.sum.per_second", "byte/s") * seconds;
    return either(value_of(launch, "dram__bytes.sum", "byte"), either(both_ways, from_rate));
}

struct ncu_work ncu_work_of(const struct ncu_launch *launch)
{
    struct ncu_work work = {.seconds = seconds_of(launch)};
    count_flop(launch, &work);
    work.bytes[MEMORY_UNKNOWN] = work.bytes[MEMORY_L3] = UNKNOWN;
    work.bytes[MEMORY_L1] = value_of(launch, "l1tex__t_bytes.sum", "byte");
    work.bytes[MEMORY_L2] = value_of(launch, "lts__t_bytes.sum", "byte");
    work.bytes[MEMORY_DRAM] = dram_bytes(launch, work.seconds);
    for (size_t i = 0; i < launch->values.count; i++) {
        const struct ncu_value *value = &launch->values.items[i];
        work.uses_tensor_cores |=
            value->value > 0 &&
            (starts_with(value->name, "sm__inst_executed_pipe_tensor") ||
             starts_with(value->name, "sm__pipe_tensor_cycles_active.avg.pct")) &&
            !ends_with(value->name, ".peak_sustained");
    }
    return work;
}

void ncu_emit_roofs(struct profile *profile, const struct ncu_launch *launch)
{
    static const struct {
        const char *operation, *name, *label;
    } peaks[] = {{"dfma", "DP FMA Peak", "DP FMA"}, {"ffma", "SP FMA Peak", "SP FMA"}};
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        double per_cycle =
            instruction_metric(launch, peaks[i].operation, ".peak_sustained", "inst/cycle");
        profile_roof(profile, &(struct roof){.name = peaks[i].name,
                                             .label = peaks[i].label,
                                             .gflops = 2 * per_cycle * clock_rate(launch) / 1e9,
                                             .bandwidth = UNKNOWN});
    }
    double bytes_per_second = value_of(launch, "dram__bytes.sum.peak_sustained", "byte/cycle") *
                              value_of(launch, "dram__cycles_elapsed.avg.per_second", "cycle/s");
    profile_roof(profile, &(struct roof){.name = "DRAM Bandwidth",
                                         .label = "DRAM",
                                         .gflops = UNKNOWN,
                                         .bandwidth = bytes_per_second / 1e9,
                                         .level = MEMORY_DRAM});
}
