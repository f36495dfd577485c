/* Choosing, inside the explorer, what to compare the run with. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

struct baselines baselines_of_options(struct explorer *explorer)
{
    const struct tui_options *options = explorer->options;
    size_t count = options->baseline_count;
    struct baseline *items = arena_alloc(&explorer->arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] =
            (struct baseline){explorer_keep_list(explorer, &options->baselines[i], 1), 1, NULL};
    return (struct baselines){items, count,
                              !count && view_descriptor(options->query.view)->takes_series};
}

static bool accept_path(struct explorer *explorer, const char *answer)
{
    if (!answer)
        return true;
    char *path = prompt_path(answer);
    const char *const *paths = explorer_keep_list(explorer, (const char *[]){path}, 1);
    run_load_baseline(explorer, (struct baseline){paths, 1, NULL});
    free(path);
    return true;
}

static void ask_for_path(struct explorer *explorer)
{
    static const struct question question = {.label = "Baseline:",
                                             .hint = "a report or directory; Tab completes",
                                             .accept = accept_path,
                                             .kind = ANSWER_PATH};
    dialog_ask(explorer, &question, NULL);
}

static void choose_baseline(struct explorer *explorer, size_t item)
{
    size_t index = explorer->popup.items.items[item].number;
    if (index == NO_ID) {
        ask_for_path(explorer);
        return;
    }
    const struct run_summary *run = catalog_run(explorer->catalog, index);
    run_load_baseline(explorer,
                      (struct baseline){explorer_keep_list(explorer, run->paths, run->path_count),
                                        run->path_count, run->format});
}

void baselines_pick(struct explorer *explorer)
{
    if (catalog_count(explorer->catalog) < 2) {
        ask_for_path(explorer);
        return;
    }
    struct popup *popup =
        run_open_menu(explorer, "Compare with a run", explorer->run.index, choose_baseline);
    popup_add_item(
        popup, (struct popup_item){.label = "Other...", .text = "type its path", .number = NO_ID});
}

void baselines_provide(struct explorer *explorer, enum view view)
{
    if (!view_descriptor(view)->baselines_needed || explorer->run.profiles.count > 1)
        return;
    if (view_descriptor(view)->takes_series && catalog_count(explorer->catalog) > 1)
        run_load_series(explorer);
    else
        baselines_pick(explorer);
}

static size_t runs_under(const struct catalog *catalog, const char *directory)
{
    size_t count = 0;
    for (size_t i = 0; i < catalog_count(catalog); i++)
        count += starts_with(catalog_run(catalog, i)->label, directory);
    return count;
}

/* --baseline takes one path. For a run of several files that is their directory, unless it holds
 * other runs too; then only their pattern tells which run is meant. */
static void add_option_for_run(const struct catalog *catalog, const char *label, struct buffer *out)
{
    char *directory = xstrndup(label, (size_t)(base_name(label) - label));
    bool will_do = strchr(base_name(label), '*') && runs_under(catalog, directory) == 1;
    option_add("baseline", will_do ? directory : label, out);
    free(directory);
}

void baselines_add_options(const struct explorer *explorer, struct buffer *out)
{
    const struct run *run = &explorer->run;
    for (size_t i = 0; i + 1 < run->profiles.count; i++) {
        if (!run->baselines.are_series && run->baselines.items[i].path_count == 1)
            option_add("baseline", run->baselines.items[i].paths[0], out);
        else
            add_option_for_run(explorer->catalog, run->profiles.items[i + 1]->label, out);
    }
}
