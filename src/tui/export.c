/* Taking the current view away: as a file, to the clipboard, or as a command line. */
#include "tui/explorer.h"

#include "tui/terminal/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Terminals and tmux drop longer OSC 52 sequences in silence. */
enum { MOST_CLIPBOARD_BYTES = 74000 };

struct export_job {
    struct job job;
    const struct table *table; /* the pane's; null if `query` is to be built */
    struct viewer *viewer;
    struct query query;
    struct export_options options;
    const struct run *run;
    const char *path; /* null for the clipboard */
    char *text;
    size_t length;
};

static bool write_table(struct export_job *export, const struct table *table)
{
    struct error *error = &export->job.error;
    if (export->path)
        return export_to_file(table, &export->options, export->path,
                              (const struct profile *const *)export->run->profiles.items,
                              export->run->profiles.count, error);
    FILE *stream = open_memstream(&export->text, &export->length);
    if (!stream)
        memory_exhausted();
    bool ok = export_table(table, &export->options, stream, error);
    fclose(stream);
    return ok;
}

static void run_export(struct job *job)
{
    struct export_job *export = (struct export_job *)job;
    if (export->table) {
        write_table(export, export->table);
        return;
    }
    struct table *table = view_build(export->viewer, &export->query, &job->progress, &job->error);
    if (table) {
        write_table(export, table);
        table_free(table);
    }
}

void export_text_to_clipboard(struct explorer *explorer, const char *text, size_t length)
{
    if (length > MOST_CLIPBOARD_BYTES) {
        explorer_complain(
            explorer, "%s is too much for a clipboard; filter the view, or export it with %s",
            format_amount((double)length, "bytes").text, explorer_key(explorer, "export"));
        return;
    }
    terminal_copy(text, length);
    explorer_say(explorer, "Sent %s to the clipboard, if the terminal allows that (OSC 52)",
                 format_amount((double)length, "bytes").text);
}

static void finish_export(struct explorer *explorer, struct job *job)
{
    const struct export_job *export = (struct export_job *)job;
    if (job->error.kind != ERROR_NONE)
        explorer_complain(explorer, "%s", job->error.message);
    else if (export->path)
        explorer_say(explorer, "Wrote %s as %s", export->path,
                     export_format_name(export->options.format));
    else
        export_text_to_clipboard(explorer, export->text, export->length);
}

static void release(struct job *job)
{
    free(((struct export_job *)job)->text);
}

static void start_export(struct explorer *explorer, const char *path)
{
    static const struct job_kind kind = {
        .run = run_export, .finish = finish_export, .release = release, .is_precious = true};
    const struct pane *pane = explorer_focus(explorer);
    struct export_job *export = xcalloc(1, sizeof *export);
    export->job.kind = &kind;
    export->table = pane->content.table;
    export->run = &explorer->run;
    export->path = path;
    export->options = (struct export_options){
        .format = path ? export_format_of_file(path) : EXPORT_TEXT,
        .ascii = explorer->ascii,
        .short_names = explorer->state.short_names,
        .width = pane->area.width,
        .flame = flame_look(explorer),
    };
    export->options.flame.cursor = NO_PATH;
    if (pane->view == VIEW_RANKS)
        export->options.chart = explorer->state.chart;
    if (export->options.format == EXPORT_FOLDED && pane->view != VIEW_TREE &&
        pane->view != VIEW_FLAME) {
        export->table = NULL;
        export->query = pane_query(explorer, pane);
        export_ask_for_stacks(&export->query);
        export->viewer = explorer->run.viewer;
    }
    explorer_start_task(explorer, &export->job);
}

static bool has_table(struct explorer *explorer)
{
    if (!explorer_focus(explorer)->content.table)
        explorer_say(explorer, "This pane has nothing to export");
    return explorer_focus(explorer)->content.table != NULL;
}

static bool accept_overwrite(struct explorer *explorer, const char *answer)
{
    (void)answer;
    start_export(explorer, explorer->export_path);
    return true;
}

static void decline_overwrite(struct explorer *explorer)
{
    explorer_say(explorer, "Kept %s as it was", explorer->export_path);
}

static bool accept_file(struct explorer *explorer, const char *answer)
{
    static const struct question overwrite = {.label = "Overwrite it? (y/n)",
                                              .accept = accept_overwrite,
                                              .cancel = decline_overwrite,
                                              .yes_or_no = true};
    if (!answer || !has_table(explorer))
        return true;
    char *path = prompt_path(answer);
    explorer->export_path = explorer_keep(explorer, path);
    free(path);
    struct stat status;
    if (stat(explorer->export_path, &status) == 0 && S_ISREG(status.st_mode)) {
        explorer_say(explorer, "%s exists", explorer->export_path);
        prompt_open(explorer, &overwrite, NULL);
    } else {
        start_export(explorer, explorer->export_path);
    }
    return true;
}

void export_to_chosen_file(struct explorer *explorer)
{
    static const struct question question = {.label = "Export to:",
                                             .hint = ".txt .csv .json .md .folded",
                                             .accept = accept_file,
                                             .completes_paths = true};
    if (!has_table(explorer))
        return;
    char *name = xformat("prentice-%s.txt", view_info(explorer->state.focus)->name);
    prompt_open(explorer, &question, name);
    free(name);
}

void export_to_clipboard(struct explorer *explorer)
{
    if (has_table(explorer))
        start_export(explorer, NULL);
}

static void add_word(struct buffer *out, const char *option, const char *word)
{
    if (!word)
        return;
    buffer_format(out, " %s%s", option ? option : "", option ? " " : "");
    export_shell_word(word, out);
}

static void add_inputs(const struct explorer *explorer, struct buffer *out)
{
    const struct tui_options *options = explorer->options;
    const struct run_summary *run = catalog_run(explorer->catalog, explorer->run.index);
    bool as_given = options->run.path_count && explorer->run.index == 0;
    const char *const *paths = as_given ? options->run.paths : run->paths;
    size_t count = as_given ? options->run.path_count : run->path_count;
    for (size_t i = 0; i < options->baseline_count; i++)
        add_word(out, "--baseline", options->baselines[i]);
    add_word(out, "--format", run->needs_format ? run->format : options->run.format);
    add_word(out, "--exe", options->run.executable);
    buffer_add(out, options->run.as_ranks ? " --as-ranks" : "");
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, *paths[i] == '-' && paths[i][1] ? " ./" : " ");
        export_shell_word(paths[i], out);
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

void export_show_command_line(struct explorer *explorer)
{
    struct query query = pane_query(explorer, explorer_focus(explorer));
    query.short_names = explorer->state.short_names;
    query.chart = query.view == VIEW_RANKS ? explorer->state.chart.kind : CHART_NONE;
    query.selection.file = telling_file(run_profile(&explorer->run), &query.selection);
    struct buffer line = {0};
    buffer_add(&line, "prentice");
    export_query_options(&query, &line);
    add_inputs(explorer, &line);
    struct popup *popup =
        popup_open(explorer, "Command line; add --export text to print the view", NULL);
    popup_add(popup, NULL, line.data, NULL);
    popup->to_copy = popup->items.items[0].text;
    free(line.data);
}
