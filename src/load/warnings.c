/* Telling the user what was found, or named, and is not in the run that opens. */
#include "load/catalog.h"

#include <stdlib.h>
#include <string.h>

enum { OTHERS_NAMED = 8 };

/* Whether the files of `old` are what a new recording of `run` has moved out of its way. */
static bool is_backup_of(const struct run *old, const struct run *run)
{
    if (!old->is_backup)
        return false;
    const char *path = old->files.items[0]->plain_path;
    size_t length = strlen(path) - strlen(BACKUP_ENDING);
    for (size_t i = 0; i < run->files.count; i++) {
        const char *other = run->files.items[i]->plain_path;
        if (strlen(other) == length && strncmp(other, path, length) == 0)
            return true;
    }
    return false;
}

static bool are_views_in_one_directory(const struct run *run_a, const struct run *run_b)
{
    const char *a = run_a->files.items[0]->plain_path, *b = run_b->files.items[0]->plain_path;
    size_t directory_length = (size_t)(base_name(a) - a);
    return run_a->reader->is_view && run_a->reader->is_view(a) && run_b->reader->is_view &&
           run_b->reader->is_view(b) && (size_t)(base_name(b) - b) == directory_length &&
           strncmp(a, b, directory_length) == 0;
}

bool run_is_trace_of(const struct run *trace, const struct run *run)
{
    return same_text(trace->reader->is_trace_of, run->reader->format) &&
           are_views_in_one_directory(trace, run);
}

static bool are_profile_and_trace(const struct run *a, const struct run *b)
{
    return run_is_trace_of(a, b) || run_is_trace_of(b, a);
}

bool runs_are_siblings(const struct run *a, const struct run *b)
{
    const struct file *file_a = a->files.items[0], *file_b = b->files.items[0];
    if (are_profile_and_trace(a, b))
        return true;
    if (a->reader != b->reader || file_a->named || file_b->named)
        return false;
    return is_backup_of(a, b) || is_backup_of(b, a) || are_views_in_one_directory(a, b);
}

struct run_names {
    struct buffer text;
    size_t count; /* may be more than the text holds */
};

static void add_names(struct run_names *names, const struct run *run)
{
    /* Merged tables may have nothing in their names in common. */
    size_t count = run->reader->file_role == FILE_HOLDS_TABLES ? run->files.count : 1;
    for (size_t i = 0; i < count; i++)
        if (++names->count <= OTHERS_NAMED)
            buffer_format(&names->text, "%s%s (%s)", names->count > 1 ? ", " : "",
                          count > 1 ? run->files.items[i]->path : run->summary.label,
                          run->summary.format);
}

static const char *finish_names(struct run_names *names)
{
    if (names->count > OTHERS_NAMED)
        buffer_format(&names->text, " and %zu more", names->count - OTHERS_NAMED);
    return buffer_text(&names->text);
}

void warn_of_other_runs(const struct catalog *catalog, const struct run *run,
                        struct profile *profile)
{
    struct run_names others = {0}, siblings = {0};
    bool could_be_ranks = false, needs_format = false;
    for (size_t i = 0; i < catalog->runs.count; i++) {
        const struct run *other = catalog->runs.items[i];
        if (other == run || (catalog->loads_series && other->reader == run->reader))
            continue;
        if (other->problem) {
            profile_warn(profile, "%s", other->problem);
        } else if (catalog->has_picker && runs_are_siblings(run, other)) {
            add_names(&siblings, other);
        } else if (!are_profile_and_trace(run, other)) {
            add_names(&others, other);
            needs_format |= other->needs_format;
            could_be_ranks |= other->reader == run->reader &&
                              run->reader->file_role == FILE_IS_PROCESS && !other->is_split_off &&
                              other->is_extra == run->is_extra;
        }
    }
    if (others.count)
        profile_warn(profile, "opened %s; also found, but not added: %s. Name one to open it%s%s",
                     run->summary.label, finish_names(&others),
                     needs_format ? " (with --format, for a second report in one file)" : "",
                     could_be_ranks && !catalog->as_ranks
                         ? ", or pass --as-ranks if they are the ranks of one run"
                         : "");
    if (siblings.count)
        profile_note(profile, "Also in the picker", finish_names(&siblings));
    free(others.text.data);
    free(siblings.text.data);
}

void warn_of_passed_over(const struct catalog *catalog, struct profile *profile)
{
    size_t count = 0;
    for (size_t i = 0; i < catalog->files.count; i++) {
        const struct file *file = catalog->files.items[i];
        if (file->named && !file->in_run && ++count <= OTHERS_NAMED)
            profile_warn(profile, "%s", file->problem);
    }
    for (size_t i = 0; i < catalog->empty_paths.count; i++)
        if (++count <= OTHERS_NAMED)
            profile_warn(profile, "%s", catalog->empty_paths.items[i]);
    if (count > OTHERS_NAMED)
        profile_warn(profile, "%zu more paths hold no report", count - OTHERS_NAMED);
}
