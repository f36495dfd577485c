#include "readers/chrome/kinds.h"

#include "readers/common/gpu_groups.h"
#include "readers/common/line_parts.h"

#include <stdlib.h>
#include <string.h>

static const char step_prefix[] = "ProfilerStep#";

/* PyTorch's categories, and what they were called in 2021. */
static const struct {
    const char *category, *old_category;
    struct event_kind kind;
} pytorch_kinds[] = {
    {"cpu_op", "Operator", {.group = "operator"}},
    {"user_annotation", NULL, {.group = "annotation", .is_marked = true}},
    {"cuda_runtime", "Runtime", {.group = GROUP_CUDA_API, .role = INTERVAL_CALL}},
    {"cuda_driver", NULL, {.group = GROUP_CUDA_API, .role = INTERVAL_CALL}},
    {"kernel", "Kernel", {.group = GROUP_GPU_KERNEL, .role = INTERVAL_GPU_WORK}},
    {"gpu_memcpy", "Memcpy", {.group = GROUP_GPU_MEMORY, .role = INTERVAL_GPU_WORK}},
    {"gpu_memset", "Memset", {.group = GROUP_GPU_MEMORY, .role = INTERVAL_GPU_WORK}},
    {"python_function", NULL, {.group = "Python", .role = INTERVAL_PYTHON_FRAME}},
    {"gpu_user_annotation", NULL, {.has_no_row = true}},
    {"cuda_sync", NULL, {.has_no_row = true}},
    {"cuda_profiler_range", NULL, {.has_no_row = true}},
    {"overhead", NULL, {.has_no_row = true}},
    {"Trace", NULL, {.has_no_row = true}},
};

struct event_kind kind_of_event(const struct chrome_event *event)
{
    struct event_kind kind = {.group = *event->category ? event->category : NULL};
    for (size_t i = 0; i < COUNT_OF(pytorch_kinds); i++)
        if (same_text(event->category, pytorch_kinds[i].category) ||
            same_text(event->category, pytorch_kinds[i].old_category)) {
            kind = pytorch_kinds[i].kind;
            break;
        }
    /* On AMD's GPUs the categories keep their names. */
    if (kind.role == INTERVAL_CALL && starts_with(event->name + strspn(event->name, "_"), "hip"))
        kind.group = GROUP_HIP_API;
    /* Unlike "nccl:all_reduce", which only launches a kernel, this holds the wait for the others.
     */
    if (kind.is_marked && starts_with(event->name, "gloo:"))
        kind = (struct event_kind){.group = "gloo"};
    return kind;
}

bool kind_of_rocprof_process(const char *name, struct event_kind *kind)
{
    const char *device = after_prefix(name, "GPU");
    if (same_text(name, "CPU HIP API"))
        *kind = (struct event_kind){.group = GROUP_HIP_API, .role = INTERVAL_CALL};
    else if (same_text(name, "CPU HSA API"))
        *kind = (struct event_kind){.group = GROUP_HSA_API, .role = INTERVAL_CALL};
    else if (same_text(name, "Markers and Ranges"))
        *kind = (struct event_kind){.group = GROUP_ROCTX, .is_marked = true};
    else if (same_text(name, "COPY"))
        *kind = (struct event_kind){.group = GROUP_GPU_MEMORY, .role = INTERVAL_GPU_WORK};
    else if (device && is_digit(*device))
        *kind = (struct event_kind){.group = GROUP_GPU_KERNEL, .role = INTERVAL_GPU_WORK};
    else
        return false;
    return true;
}

/* "train.py(17): load", or "<built-in method add of Tensor object at 0x7f3c>", whose address would
 * make a function of each object. Changes `text`. */
static void parse_python_frame(char *text, struct function *function)
{
    function->name = text;
    char *address = last_occurrence(text, " at 0x");
    if (address && ends_with(address, ">"))
        memcpy(address, ">", sizeof ">");
    char *close = last_occurrence(text, "): ");
    if (!close)
        return;
    *close = '\0';
    char *open = strrchr(text, '(');
    if (open && parse_index(open + 1, &function->line)) {
        *open = '\0';
        function->file = text;
        function->name = close + strlen("): ");
    } else {
        *close = ')';
    }
}

uint32_t chrome_function(struct profile *profile, const struct event_kind *kind, const char *name)
{
    struct function function = {.name = *name ? name : "[unnamed]",
                                .group = kind->group,
                                .module = kind->is_marked ? kind->group : NULL};
    /* As in PyTorch's own table; otherwise the tree would split at each step. */
    if (starts_with(name, step_prefix))
        function.name = "ProfilerStep*";
    if (kind->role != INTERVAL_PYTHON_FRAME)
        return profile_function(profile, &function);
    char *text = xstrdup(function.name);
    parse_python_frame(text, &function);
    uint32_t id = profile_function(profile, &function);
    free(text);
    return id;
}
