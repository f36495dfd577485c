/* The command line that gives the view on screen. */
#include "tui/explorer.h"

#include <stdlib.h>

static void add_inputs(const struct explorer *explorer, struct buffer *out)
{
    const struct tui_options *options = explorer->options;
    const struct run_summary *run = catalog_run(explorer->catalog, explorer->run.index);
    bool as_given = options->run.path_count && explorer->run.index == 0;
    const char *const *paths = as_given ? options->run.paths : run->paths;
    size_t count = as_given ? options->run.path_count : run->path_count;
    /* A view that takes a series finds the other runs among the paths by itself. */
    if (!as_given || !explorer->run.baselines.are_series ||
        !view_descriptor(explorer->state.focus)->takes_series)
        baselines_add_options(explorer, out);
    option_add("format", run->needs_format ? run->format : options->run.format, out);
    option_add("exe", options->run.executable, out);
    buffer_add(out, options->run.as_ranks ? " --as-ranks" : "");
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, *paths[i] == '-' && paths[i][1] ? " ./" : " ");
        buffer_add_shell_word(out, paths[i]);
    }
}

static bool is_ambiguous(const struct profile *profile, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        count += same_text(profile->functions.items[i].name, name);
    return count > 1;
}

/* What --file needs to find the selected function among its namesakes; null if it has none. */
static const char *telling_file(const struct profile *profile, const struct selection *selection)
{
    if (!is_ambiguous(profile, selection->function))
        return NULL;
    if (selection->file || selection->function_id >= profile->functions.count)
        return selection->file;
    return profile->functions.items[selection->function_id].module;
}

void page_command_line(struct explorer *explorer)
{
    struct query query = pane_query(explorer, explorer_focus(explorer));
    if (explorer_focus(explorer)->kind->restate_query)
        explorer_focus(explorer)->kind->restate_query(explorer, &query);
    query.selection.file = telling_file(run_profile(&explorer->run), &query.selection);
    struct buffer line = {0};
    buffer_add(&line, "prentice");
    option_add("view", view_descriptor(query.view)->name, &line);
    query_add_options(&query, &line);
    add_inputs(explorer, &line);
    struct popup *popup =
        dialog_popup(explorer, "Command line; add --export text to print the view", NULL);
    popup_add(popup, NULL, line.data, NULL);
    popup->to_copy = popup->items.items[0].text;
    free(line.data);
}
