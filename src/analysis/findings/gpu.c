/* What keeps a GPU from computing: copies, communication, tiny kernels, or a host that gives it no
 * work. */
#include "analysis/findings/rules.h"

/* Copies may outlast kernels by this factor. Healthy runs were seen to have up to 0.26. */
static const double MOST_COPIES_PER_KERNEL_TIME = 1;
/* A launch costs some microseconds, so a kernel this short is mostly launch. */
static const double TINY_KERNEL_SECONDS = 10e-6;
/* Launches also outlast long kernels, but only because they wait for room in a full queue. */
static const double SHORT_KERNEL_SECONDS = 100e-6;
static const double MANY_LAUNCHES = 100;
/* Of the time after set-up and outside MPI. Healthy runs were seen to have 48% and more. */
static const double LEAST_BUSY = 0.3;
/* Of the run, in NCCL's or RCCL's kernels: the same as for a mean time in MPI. */
static const double LEAST_COMMUNICATION = 0.2;
/* A runtime call that is made more often than this is part of the main loop, and not set-up. */
static const double MOST_SET_UP_CALLS = 200;

/* Each is the mean over ranks of the sum over threads and devices. */
struct gpu_time {
    double kernels, copies, launches; /* the last is the host's time in launching */
    double kernel_count, set_up, communication;
    const struct part *costliest_copy, *most_launched;
    bool has_device; /* the device's own work was measured */
};

static void add_copy(struct gpu_time *gpu, const struct part *part)
{
    gpu->copies += part->sum;
    if (!gpu->costliest_copy || part->sum > gpu->costliest_copy->sum)
        gpu->costliest_copy = part;
}

static void add_device_work(struct gpu_time *gpu, const struct part *part, bool is_copy)
{
    if (is_copy) {
        add_copy(gpu, part);
        return;
    }
    gpu->kernels += part->sum;
    gpu->kernel_count = add_known(gpu->kernel_count, part->calls);
    if (part->calls > (gpu->most_launched ? gpu->most_launched->calls : 0))
        gpu->most_launched = part;
}

static struct gpu_time gpu_time_of(const struct rule_context *context)
{
    const struct breakdown *breakdown = &context->breakdown;
    struct gpu_time device = {.has_device = true}, host = {0};
    double waits = 0, all_calls = 0;
    bool has_transfers = false; /* kernels that copy do not show that transfers were traced */
    for (size_t i = 0; i < breakdown->parts.count; i++) {
        const struct part *part = &breakdown->parts.items[i];
        uint32_t function = part->charge.function;
        if (part->charge.activity == ACTIVITY_DEVICE && part->sum > 0) {
            bool is_copy = has_kind(context, function, KIND_GPU_COPY);
            add_device_work(&device, part, is_copy);
            has_transfers |= is_copy && !has_kind(context, function, KIND_GPU_KERNEL);
        }
        if (part->charge.activity == ACTIVITY_DEVICE_COMMUNICATION)
            device.communication += part->sum;
        if (part->charge.activity != ACTIVITY_GPU_CALL)
            continue;
        all_calls += part->sum;
        if (has_kind(context, function, KIND_GPU_COPY))
            add_copy(&host, part);
        else if (has_kind(context, function, KIND_GPU_KERNEL))
            host.launches += part->sum;
        else if (has_kind(context, function, KIND_GPU_WAIT))
            waits += part->sum;
        else if (has_kind(context, function, KIND_GPU_SET_UP) && part->calls <= MOST_SET_UP_CALLS)
            host.set_up += part->sum;
    }
    if (!(device.kernels > 0)) {
        /* The host's launches and waits are then all that shows of the kernels. */
        host.kernels = host.launches + waits;
        host.copies -= host.kernels;
        return host;
    }
    device.launches = host.launches;
    /* Freeing memory waits for the kernels before it, and so does a blocking copy. */
    device.set_up = fmin(host.set_up, fmax(all_calls - device.kernels, 0));
    double copies_on_host = host.copies - fmax(device.kernels - waits, 0);
    if (!has_transfers && copies_on_host > device.copies) {
        device.costliest_copy = host.costliest_copy;
        device.copies = copies_on_host;
    }
    return device;
}

double gpu_set_up_time(const struct rule_context *context)
{
    return gpu_time_of(context).set_up;
}

static void report_copies(struct rule_context *context, const struct gpu_time *gpu)
{
    uint32_t copy = gpu->costliest_copy->charge.function;
    struct finding *finding = add_finding(context, FINDING_GPU, copy, gpu->copies);
    set_loss_headline(context, finding,
                      phrase(context, "GPU copies take %s as long as kernels",
                             times_of(context, gpu->copies / gpu->kernels)),
                      "", "");
    bool on_device = gpu->costliest_copy->charge.activity == ACTIVITY_DEVICE;
    finding->text =
        phrase(context, "Copies take %s%s, and kernels only %s. The largest part is %s.",
               cost_of(context, gpu->copies),
               on_device ? "" : " beyond what they may have waited for kernels",
               amount_of(context, gpu->kernels), name_of(context, copy));
    finding->advice = "Keep the data on the device between kernels. Overlap the copies that remain "
                      "with kernels, from pinned memory.";
}

/* A GPU can communicate while it computes, so this is a loss only where it takes the longer. */
static void find_gpu_communication(struct rule_context *context, const struct gpu_time *gpu)
{
    const struct part *largest = largest_part(&context->breakdown, ACTIVITY_DEVICE_COMMUNICATION);
    double cost = gpu->communication;
    if (!largest || cost <= gpu->kernels || cost < LEAST_COMMUNICATION * context->run)
        return;
    struct finding *finding =
        add_finding(context, FINDING_COMMUNICATION, largest->charge.function, cost);
    set_loss_headline(context, finding, "GPUs communicate for longer than they compute", "", "");
    finding->text = phrase(context,
                           "Kernels that exchange data with other GPUs, or wait for them, take %s. "
                           "Those that compute take %s, and may overlap with them. The largest "
                           "part is %s.",
                           cost_of(context, cost), amount_of(context, gpu->kernels),
                           name_of_part(context, largest));
    finding->advice = "Check whether some ranks come late to these calls. If none does, exchange "
                      "less data, or give each GPU more work.";
}

static bool is_bound_by_launches(const struct gpu_time *gpu)
{
    double each = gpu->kernels / gpu->kernel_count;
    return gpu->most_launched && gpu->kernel_count >= MANY_LAUNCHES &&
           (each < TINY_KERNEL_SECONDS ||
            (each < SHORT_KERNEL_SECONDS && gpu->launches > gpu->kernels));
}

static void report_launches(struct rule_context *context, const struct gpu_time *gpu, double cost)
{
    uint32_t kernel = gpu->most_launched->charge.function;
    struct finding *finding = add_finding(context, FINDING_GPU, kernel, cost);
    const char *count = count_of(context, gpu->kernel_count);
    const char *each = amount_of(context, gpu->kernels / gpu->kernel_count), *launches = "";
    set_loss_headline(context, finding,
                      phrase(context, "launching %s GPU kernels of %s each", count, each), "", "");
    if (gpu->launches > 0)
        launches =
            phrase(context, ", and launching them takes %s", cost_of(context, gpu->launches));
    finding->text =
        phrase(context, "%s kernels run for %s in all, or %s each%s. %s is launched most.", count,
               amount_of(context, gpu->kernels), each, launches, name_of(context, kernel));
    finding->advice = "Fuse small kernels, give each more work, or launch them as a graph.";
}

/* The least time in which the host could have given the GPU work. */
static double time_to_fill(const struct rule_context *context, const struct gpu_time *gpu)
{
    const struct breakdown *breakdown = &context->breakdown;
    double outside_mpi = context->run - mean_of_activities(breakdown, is_in_mpi);
    if (!context->metric->groups_overlap || !breakdown->has_totals)
        return outside_mpi - gpu->set_up;
    double traced = 0;
    for (size_t i = 0; i < breakdown->parts.count; i++) {
        enum activity activity = breakdown->parts.items[i].charge.activity;
        if (activity == ACTIVITY_WORK || activity == ACTIVITY_GPU_CALL)
            traced += breakdown->parts.items[i].mean;
    }
    return fmax(fmin(traced, outside_mpi), outside_mpi - UNTRACED_START_SECONDS) - gpu->set_up;
}

static void report_idle_gpu(struct rule_context *context, double busy, double available)
{
    struct finding *finding = add_finding(context, FINDING_GPU, NO_ID, available - busy);
    double percent = 100 * busy / available;
    set_loss_headline(context, finding,
                      phrase(context, "the GPU waits for work, and is busy for only %s",
                             amount_of(context, busy)),
                      "", "");
    finding->text =
        phrase(context,
               "Kernels and copies take %s, which is %.*f%% of the %s that the host spends after "
               "start-up%s.",
               amount_of(context, busy), percent < 9.95, percent, amount_of(context, available),
               context->breakdown.charging.has_mpi ? " and outside MPI" : "");
    finding->advice = "If this was a short test, profile a longer run. Otherwise sample the host "
                      "to see what it does meanwhile, and move that to the GPU or overlap it.";
}

void find_gpu_losses(struct rule_context *context)
{
    struct gpu_time gpu = gpu_time_of(context);
    if (!(gpu.kernels > 0) || !same_text(context->metric->unit, "s"))
        return;
    double least = LEAST_COST * context->run, launching = fmax(gpu.launches, gpu.kernels);
    if (gpu.costliest_copy && gpu.copies > MOST_COPIES_PER_KERNEL_TIME * gpu.kernels &&
        gpu.copies >= least)
        report_copies(context, &gpu);
    if (!gpu.has_device)
        return;
    find_gpu_communication(context, &gpu);
    double busy = gpu.kernels + gpu.copies + gpu.communication;
    double available = time_to_fill(context, &gpu);
    /* Against the time after set-up, since a longer run would keep only that proportion. */
    if (is_bound_by_launches(&gpu) && launching >= LEAST_BUSY * available)
        report_launches(context, &gpu, gpu.launches > 0 ? gpu.launches : gpu.kernels);
    else if (busy < LEAST_BUSY * available && available - busy >= least)
        report_idle_gpu(context, busy, available);
}
