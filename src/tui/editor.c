/* The user's source files: telling where they are, and editing them. */
#include "tui/explorer.h"

#include "tui/terminal/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *editor_command(void)
{
    const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
    return visual && !is_blank(visual) ? visual : editor && !is_blank(editor) ? editor : "vi";
}

/* No shell takes part, as the file's name comes from a report; and a path that starts with a slash
 * or a dot cannot pass for an option. */
static void run_editor(struct explorer *explorer, const char *path, int32_t line)
{
    char *command = xstrdup(editor_command()), *rest = command;
    char *position = xformat("+%d", larger(1, line));
    char *file = xformat("%s%s", *path == '/' ? "" : "./", path);
    VEC(char *) arguments = {0};
    for (char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            vec_push(&arguments, word);
    vec_push(&arguments, position);
    vec_push(&arguments, file);
    vec_push(&arguments, NULL);
    struct error error = {0};
    if (!terminal_run(explorer->terminal, arguments.items, &error))
        explorer_complain(explorer, "%s", error.message);
    free(arguments.items);
    free(file);
    free(position);
    free(command);
}

struct locate_job {
    struct job job;
    struct viewer *viewer;
    struct query query;
    int32_t line; /* 0 for the hottest */
    struct table *table;
};

static void locate(struct job *job)
{
    struct locate_job *place = (struct locate_job *)job;
    place->table = view_build(place->viewer, &place->query, &job->progress, &job->error);
}

static void finish_locating(struct explorer *explorer, struct job *job)
{
    const struct locate_job *place = (struct locate_job *)job;
    const struct table *table = place->table;
    if (!table) {
        explorer_complain(explorer, "%s", job->error.message);
    } else if (!table->source_path || !table->row_count) {
        explorer_complain(explorer, "The source file was not found; %s adds a directory",
                          explorer_key(explorer, "source-dir"));
    } else {
        size_t hottest = source_hottest_line(table, place->query.selection.function);
        run_editor(explorer, table->source_path,
                   place->line ? place->line : table_row(table, hottest)->line);
    }
}

static void release(struct job *job)
{
    struct locate_job *place = (struct locate_job *)job;
    if (place->table)
        table_free(place->table);
}

/* From the source pane, at its cursor; from any other, at the selection's hottest line. */
void editor_open(struct explorer *explorer)
{
    static const struct job_kind kind = {
        .run = locate, .finish = finish_locating, .release = release};
    const struct pane *source = source_pane_of(explorer);
    const struct row *row =
        explorer->state.focus == source->view ? pane_row(explorer, source) : NULL;
    struct query query = pane_query(explorer, source);
    if (row && (!query.selection.function || source->content.table->subject))
        query.selection = (struct selection){.function = explorer_keep(explorer, row->name),
                                             .function_id = NO_ID};
    if (row) /* it may be a line that was inlined from another file */
        query.selection.line.file = explorer_keep(explorer, row->file);
    if (!query.selection.function) {
        explorer_say(explorer, "Select a function first");
        return;
    }
    struct locate_job *place = xcalloc(1, sizeof *place);
    place->job.kind = &kind;
    place->query = query;
    place->query.whole_file = true;
    place->viewer = explorer->run.viewer;
    place->line = row ? row->line : 0;
    explorer_start_task(explorer, &place->job);
}

static void add_directory(struct explorer *explorer, const char *path)
{
    size_t count = explorer->source_dirs.count;
    const char **directories = arena_alloc(&explorer->arena, (count + 1) * sizeof *directories);
    directories[0] = explorer_keep(explorer, path);
    for (size_t i = 0; i < count; i++)
        directories[i + 1] = explorer->source_dirs.items[i];
    explorer->source_dirs = (struct text_list){directories, count + 1};
    pane_place(explorer, source_pane_of(explorer))->behind = true;
}

static bool accept_directory(struct explorer *explorer, const char *answer)
{
    if (!answer)
        return true;
    char *path = prompt_path(answer);
    struct stat status;
    int fault = stat(path, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (fault)
        explorer_complain(explorer, "%s: %s", path, strerror(fault));
    else
        add_directory(explorer, path);
    free(path);
    return !fault;
}

void ask_source_directory(struct explorer *explorer)
{
    static const struct question question = {.label = "Source directory:",
                                             .hint = "Tab completes",
                                             .accept = accept_directory,
                                             .kind = ANSWER_PATH};
    dialog_ask(explorer, &question, NULL);
}
