#include "readers/perf/path_traits.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

/* The functions in which programs and threads start: of C, Fortran, Go and the kernel. */
static bool starts_a_thread(const char *name)
{
    static const char *const names[] = {"main",   "MAIN__",  "_start",   "clone",
                                        "clone3", "__clone", "__clone3", "thread_start"};
    static const char *const beginnings[] = {"__libc_start_",  "start_thread",     "_dl_start",
                                             "_dl_init",       "__GI___clone",     "ret_from_fork",
                                             "runtime.goexit", "cpu_startup_entry"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(name, names[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (starts_with(name, beginnings[i]))
            return true;
    return false;
}

/* As GCC, Clang and Intel's classic compilers name the body of a parallel region. */
static bool is_parallel_region(const char *name)
{
    return strstr(name, "._omp_fn.") || strstr(name, "omp_outlined") || strstr(name, "__par_");
}

static uint8_t function_traits(const struct function *function)
{
    const char *group = function_likely_group(function);
    uint8_t traits = 0;
    if (same_text(group, "OMP") || is_parallel_region(function->name))
        traits |= PATH_IN_OPENMP;
    if (same_text(group, "MPI"))
        traits |= PATH_IN_MPI;
    if (starts_a_thread(function->name))
        traits |= PATH_IS_WHOLE;
    return traits;
}

/* In a stripped C library, the functions that start a thread have no names. */
static bool is_in_c_library(const struct function *function)
{
    const char *module = function->module ? function->module : "";
    return starts_with(module, "libc.so") || starts_with(module, "libc-") ||
           starts_with(module, "libpthread");
}

static uint8_t node_traits(const struct path_traits *traits, const struct profile *profile,
                           const struct node *node)
{
    uint8_t own = traits->of_function.items[node->function];
    if (node->parent == NO_ID)
        return own;
    const struct node *caller = &profile->nodes.items[node->parent];
    if (caller->parent == NO_ID && is_in_c_library(&profile->functions.items[caller->function]))
        own |= PATH_IS_WHOLE;
    return own | traits->of_node.items[node->parent];
}

unsigned path_traits_of(struct path_traits *traits, const struct profile *profile, uint32_t node)
{
    for (size_t i = traits->of_function.count; i < profile->functions.count; i++)
        vec_push(&traits->of_function, function_traits(&profile->functions.items[i]));
    /* A caller's node comes before its callees'. */
    for (size_t i = traits->of_node.count; i <= node; i++) {
        uint8_t found = node_traits(traits, profile, &profile->nodes.items[i]);
        vec_push(&traits->of_node, found);
    }
    return traits->of_node.items[node];
}

void path_traits_free(struct path_traits *traits)
{
    free(traits->of_function.items);
    free(traits->of_node.items);
}
