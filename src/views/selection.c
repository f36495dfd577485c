/* Finding the function or call path that a query names. */
#include "views/request.h"

#include "prentice/compare.h"

#include <fnmatch.h>
#include <stdlib.h>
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

/* Whether `shown`, which may have been shortened to fit the screen, can stand for `name`. Each
 * ellipsis in it ("…", or in ASCII "...", ".." or "~") stands for any text. */
static bool could_show(const char *name, const char *shown)
{
    static const char *const ellipses[] = {"…", "...", "..", "~"};
    struct buffer glob = {0};
    while (*shown) {
        const char *rest = NULL;
        for (size_t i = 0; !rest && i < COUNT_OF(ellipses); i++)
            rest = after_prefix(shown, ellipses[i]);
        if (rest)
            buffer_add_char(&glob, '*');
        else
            buffer_format(&glob, "\\%c", *shown);
        shown = rest ? rest : shown + 1;
    }
    bool matches = name && fnmatch(buffer_text(&glob), name, 0) == 0;
    free(glob.data);
    return matches;
}

/* From the surest way in which a name may have been copied from the screen to the loosest. */
enum likeness { LIKE_RECORDED, LIKE_SHOWN, LIKE_SHORTENED, LIKE_PLAIN, LIKENESS_COUNT };

static bool is_like(const struct function *function, const char *name, enum likeness likeness)
{
    const struct shown_name *shown = &function->shown;
    if (likeness == LIKE_RECORDED)
        return same_text(function->name, name);
    if (likeness == LIKE_SHOWN)
        return same_text(shown->full, name) || same_text(shown->distinct, name);
    if (likeness == LIKE_SHORTENED)
        return could_show(shown->full, name) || could_show(shown->distinct, name);
    struct buffer plain = {0};
    plain_name(shown->full, &plain);
    bool same = same_text(plain.data, name);
    free(plain.data);
    return same;
}

bool could_select(const struct function *function, const char *name)
{
    for (enum likeness likeness = 0; name && likeness < LIKENESS_COUNT; likeness++)
        if (is_like(function, name, likeness))
            return true;
    return false;
}

/* Turns a name that the screen shows into the one that the report has. It stays as it is if no
 * function is like it; it fails if several of different names are. */
static bool find_recorded_name(const struct request *request, struct selection *selection)
{
    const char *name = selection->function;
    const struct profile *profile = request->profile;
    const struct function *found = NULL;
    for (enum likeness likeness = 0; !found && likeness < LIKENESS_COUNT; likeness++)
        for (size_t i = 0; i < profile->functions.count; i++) {
            const struct function *function = &profile->functions.items[i];
            if (function->is_remainder || !is_like(function, name, likeness))
                continue;
            if (found && found->name != function->name)
                return fail(request->error, "'%s' could be '%s' or '%s'; give the whole name", name,
                            function_label(profile, (uint32_t)(found - profile->functions.items)),
                            function_label(profile, (uint32_t)i));
            found = function;
        }
    if (found)
        selection->function = found->name;
    /* "[unknown] in libm.so" names one of the functions called "[unknown]". */
    if (found && !selection->file && !same_text(name, found->name) && found->module &&
        function_is(found, KIND_PLACEHOLDER))
        selection->file = found->module;
    return true;
}

static bool find_function(struct request *request, uint32_t *function)
{
    struct selection recorded = request->query->selection, *selection = &recorded;
    const struct profile *profile = request->profile;
    *function = selection->function_id < profile->functions.count ? selection->function_id : NO_ID;
    if (*function != NO_ID || !selection->function)
        return true;
    if (!find_recorded_name(request, &recorded))
        return false;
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

bool select_function(struct request *request, uint32_t *function)
{
    if (!find_function(request, function))
        return false;
    request->selected = *function;
    return true;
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
