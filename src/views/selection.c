/* Finding the function or call path that a query names. */
#include "views/request.h"

#include <string.h>

static double weight_of(const struct cost *cost)
{
    const double figures[] = {cost->total_mean, cost->self_mean, cost->total_pct, cost->self_pct};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (known(figures[i]))
            return figures[i];
    return 0;
}

static bool is_named(const struct function *function, const struct selection *selection)
{
    const char *suffix = selection->file;
    return !function->is_remainder && same_text(function->name, selection->function) &&
           (!suffix || (function->file && path_has_suffix(function->file, suffix)) ||
            (function->module && path_has_suffix(function->module, suffix)));
}

static bool refuse_name(const struct request *request)
{
    const struct selection *selection = &request->query->selection;
    const struct profile *profile = request->profile;
    const struct function *similar = NULL;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        if (same_text(function->name, selection->function) && selection->file)
            return fail(request->error, "no function '%s' is in a file that ends in '%s'",
                        selection->function, selection->file);
        if (strcasestr(function->name, selection->function) &&
            (!similar || strlen(function->name) < strlen(similar->name)))
            similar = function;
    }
    if (similar)
        return fail(request->error, "this report has no function '%s'; did you mean '%s'?",
                    selection->function, similar->name);
    return fail(request->error, "this report has no function '%s'; the flat view lists them",
                selection->function);
}

bool select_function(struct request *request, uint32_t *function)
{
    const struct selection *selection = &request->query->selection;
    const struct profile *profile = request->profile;
    *function = selection->function_id < profile->functions.count ? selection->function_id : NO_ID;
    if (*function != NO_ID || !selection->function)
        return true;
    size_t namesakes = 0;
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (is_named(&profile->functions.items[i], selection) && namesakes++ == 0)
            *function = i;
    if (namesakes < 2)
        return namesakes || refuse_name(request);

    const struct flat *flat = analysis_flat(request->analysis, GROUP_BY_FUNCTION);
    double heaviest = -1;
    for (size_t i = 0; flat && i < flat->entries.count; i++) {
        const struct flat_entry *entry = &flat->entries.items[i];
        if (is_named(&profile->functions.items[entry->function], selection) &&
            weight_of(&entry->cost) > heaviest) {
            heaviest = weight_of(&entry->cost);
            *function = entry->function;
        }
    }
    const struct function *taken = &profile->functions.items[*function];
    buffer_format(
        &request->warning,
        "%zu functions are named '%s'; showing the costliest, in %s (--file picks another)",
        namesakes, taken->name,
        taken->file     ? taken->file
        : taken->module ? taken->module
                        : "an unknown file");
    return flat != NULL;
}

static bool has_names(const struct profile *profile, const struct calltree *tree, uint32_t node,
                      const char *names)
{
    for (size_t left = strlen(names);; left--) {
        uint32_t function = tree->nodes[node].function;
        const char *name = function == NO_ID ? NULL : profile->functions.items[function].name;
        if (!name || strlen(name) > left ||
            memcmp(names + left - strlen(name), name, strlen(name)) != 0)
            return false;
        left -= strlen(name);
        node = tree->nodes[node].parent;
        if (node == NO_ID || left == 0)
            return node == NO_ID && left == 0;
        if (names[left - 1] != ';')
            return false;
    }
}

bool select_path(struct request *request, path_id *path)
{
    const struct selection *selection = &request->query->selection;
    *path = selection->path;
    if (*path != NO_PATH || !selection->path_names)
        return true;
    const struct calltree *tree = analysis_tree(request->analysis);
    for (uint32_t i = 0; tree && i < tree->count && *path == NO_PATH; i++)
        if (has_names(request->profile, tree, i, selection->path_names))
            *path = tree->nodes[i].id;
    return *path != NO_PATH ||
           fail(request->error, "the tree has no call path '%s'", selection->path_names);
}
