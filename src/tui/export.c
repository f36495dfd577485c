/* Taking the current view away: as a file, or to the clipboard. */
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
        .table_width = explorer->layout.width,
        .drawing = {.ascii = explorer->ascii,
                    .short_names = explorer->state.query.short_names,
                    .width = pane->area.width},
    };
    if (pane->kind->adjust_export)
        pane->kind->adjust_export(explorer, &export->options.drawing);
    enum export_format format = export->options.format;
    bool needs_tree =
        format == EXPORT_FOLDED && view_descriptor(pane->view)->rows != ROWS_ARE_CALL_PATHS;
    bool needs_rows = pane->kind->restate_query && (format == EXPORT_CSV || format == EXPORT_JSON);
    bool needs_all = export->table->is_abridged && !export_is_for_people(format);
    if (needs_tree || needs_rows || needs_all) {
        export->table = NULL;
        export->query = pane_query(explorer, pane);
        export->query.may_abridge = false;
        export->viewer = explorer->run.viewer;
        if (pane->kind->restate_query)
            pane->kind->restate_query(explorer, &export->query);
    }
    if (needs_tree)
        view_ask_for_stacks(&export->query);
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
                                              .kind = ANSWER_YES_OR_NO};
    if (!answer || !has_table(explorer))
        return true;
    char *path = prompt_path(answer);
    explorer->export_path = explorer_keep(explorer, path);
    free(path);
    struct stat status;
    if (stat(explorer->export_path, &status) == 0 && S_ISREG(status.st_mode)) {
        explorer_say(explorer, "%s exists", explorer->export_path);
        dialog_ask(explorer, &overwrite, NULL);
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
                                             .kind = ANSWER_PATH};
    if (!has_table(explorer))
        return;
    char *name = xformat("prentice-%s.txt", view_descriptor(explorer->state.focus)->name);
    dialog_ask(explorer, &question, name);
    free(name);
}

void export_to_clipboard(struct explorer *explorer)
{
    if (has_table(explorer))
        start_export(explorer, NULL);
}
