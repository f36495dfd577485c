/* The derived metrics that a report has unasked, wherever it has their operands. Each lists its
 * formula in the names of PAPI, perf, VTune, LIKWID, CrayPat and cachegrind. */
#include "analysis/metrics/formula.h"

#define FORMULAS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct built_in metrics[] = {
    {"ipc", "Instructions per cycle", "ratio",
     FORMULAS("PAPI_TOT_INS/PAPI_TOT_CYC", "instructions/cycles", "{instructions:u}/{cycles:u}",
              "instructions/{cpu-cycles}", "{INST_RETIRED.ANY}/{CPU_CLK_UNHALTED.THREAD}",
              "INSTR_RETIRED_ANY/CPU_CLK_UNHALTED_CORE", "RETIRED_INSTRUCTIONS/CPU_CLOCKS_UNHALTED",
              "INST_RETIRED/CPU_CYCLES")},
    {"cycle_rate", "Cycles per second", "1/s",
     FORMULAS("PAPI_TOT_CYC/time", "CPU_CLK_UNHALTED_CORE/time", "CPU_CLOCKS_UNHALTED/time",
              "{CPU_CLK_THREAD_UNHALTED:THREAD_P}/time")},
    {"l1_miss_ratio", "L1 data misses per access", "ratio",
     FORMULAS("PAPI_L1_DCM/PAPI_L1_DCA", "PAPI_L1_DCM/PAPI_LST_INS",
              "PAPI_L1_DCM/(PAPI_LD_INS+PAPI_SR_INS)", "(D1mr+D1mw)/(Dr+Dw)",
              "{L1-dcache-load-misses}/{L1-dcache-loads}",
              "{L1D:REPLACEMENT}/{MEM_UOPS_RETIRED:ALL_LOADS}")},
    /* What misses one level is an access to the next. */
    {"l2_miss_ratio", "L2 misses per access", "ratio",
     FORMULAS("PAPI_L2_DCM/PAPI_L2_DCA", "PAPI_L2_TCM/PAPI_L2_TCA", "PAPI_L2_DCM/PAPI_L1_DCM",
              "PAPI_L2_TCM/PAPI_L1_TCM",
              "({L2_RQSTS:ALL_DEMAND_DATA_RD}-{L2_RQSTS:DEMAND_DATA_RD_HIT})/{L1D:REPLACEMENT}")},
    {"llc_miss_ratio", "Last-level misses per access", "ratio",
     FORMULAS("PAPI_L3_TCM/PAPI_L3_TCA", "PAPI_L3_TCM/PAPI_L2_TCM", "(DLmr+DLmw)/(D1mr+D1mw)",
              "(D2mr+D2mw)/(D1mr+D1mw)", "{cache-misses}/{cache-references}",
              "{cache-misses:u}/{cache-references:u}", "{LLC-load-misses}/{LLC-loads}")},
    {"tlb_miss_ratio", "Data TLB misses per access", "ratio",
     FORMULAS("PAPI_TLB_DM/PAPI_L1_DCA", "PAPI_TLB_DM/PAPI_LST_INS",
              "{dTLB-load-misses}/{dTLB-loads}",
              ("({DTLB_LOAD_MISSES:MISS_CAUSES_A_WALK}+{DTLB_STORE_MISSES:MISS_CAUSES_A_WALK})"
               "/{MEM_UOPS_RETIRED:ALL_LOADS}"))},
    {"branch_miss_ratio", "Mispredictions per branch", "ratio",
     FORMULAS("PAPI_BR_MSP/PAPI_BR_CN", "PAPI_BR_MSP/PAPI_BR_INS", "{branch-misses}/branches",
              "{branch-misses:u}/{branches:u}", "(Bcm+Bim)/(Bc+Bi)")},
    {"flop_rate", "FLOP per second", "FLOP/s",
     FORMULAS("PAPI_FP_OPS/time", "(PAPI_DP_OPS+PAPI_SP_OPS)/time", "PAPI_DP_OPS/time",
              "PAPI_SP_OPS/time")},
    /* Only for events that tell the processor, and so the size of a cache line. PAPI's presets do
     * not: a line is 64 bytes on x86, 128 on POWER and 256 on A64FX. */
    {"memory_bandwidth", "Memory bandwidth", "bytes/s",
     FORMULAS("128*(PEVT_L2_FETCH_LINE+PEVT_L2_STORE_LINE)/time",
              "64*(CAS_COUNT_RD+CAS_COUNT_WR)/time")},
    {"l2_bandwidth", "L2 to L1 bandwidth", "bytes/s",
     FORMULAS("64*{L2_RQSTS:ALL_DEMAND_DATA_RD}/time")},
    {"time_per_call", "Time per call", "s", FORMULAS("time/calls")},
    {"bytes_per_message", "Bytes per message", "bytes",
     FORMULAS("{MPI Msg Bytes}/{MPI Msg Count}", "bytes_sent/calls")},
    {"send_rate", "Bytes sent per second", "bytes/s",
     FORMULAS("{MPI Msg Bytes}/time", "bytes_sent/time")},
};

const struct built_in *built_in_at(size_t index)
{
    return index < COUNT_OF(metrics) ? &metrics[index] : NULL;
}

const struct built_in *built_in_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (same_text(metrics[i].name, name))
            return &metrics[i];
    return NULL;
}

bool is_hardware_counter(const struct metric *metric)
{
    /* PAPI's presets, Blue Gene's, POWER's, and PAPI's names for the events of its components. */
    static const char *const prefixes[] = {"PAPI_", "PEVT_", "PM_", "perf::"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(metric->name, prefixes[i]))
            return metric->combine == COMBINE_SUM && !same_text(metric->unit, "s");
    return false;
}

bool metric_reports_calls(const struct profile *profile, uint32_t metric)
{
    for (size_t i = 0; i < profile->reported_entries.count; i++)
        if (profile->reported_entries.items[i].metric == metric &&
            known(profile->reported_entries.items[i].figures.calls))
            return true;
    return false;
}

bool metric_has_calls(const struct profile *profile, uint32_t metric)
{
    bool counted = profile->calls[CALLS_PATH] || profile->calls[CALLS_FUNCTION];
    return (counted && !profile->metrics.items[metric].without_calls) ||
           metric_reports_calls(profile, metric);
}

const char *built_in_formula(const struct built_in *metric, const struct profile *profile)
{
    for (const char *const *text = metric->formulas; *text; text++) {
        struct formula formula;
        struct error unfit = {0};
        size_t offset;
        if (parse_formula((struct formula_scope){.profile = profile}, *text, &formula, &offset,
                          &unfit) &&
            (!formula.uses_calls || metric_has_calls(profile, formula.operands[0])))
            return *text;
    }
    return NULL;
}
