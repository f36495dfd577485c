#include "cli/print.h"
#include "cli/watch.h"
#include "prentice/view.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct job {
    struct profile_list profiles; /* the run, then the baselines */
    struct viewer *viewer;
    struct query query;
    struct table *table;
};

/* A message may hold a report's bytes, newlines among them. */
static void say(const char *label, const char *message)
{
    struct buffer safe = {0};
    buffer_add_safe(&safe, message);
    fprintf(stderr, "prentice: %s%s\n", label, buffer_text(&safe));
    free(safe.data);
}

int print_error(const struct error *error)
{
    say("", error->message);
    if (error->kind != ERROR_USAGE)
        return EXIT_BAD_INPUT;
    fputs("Try 'prentice --help'.\n", stderr);
    return EXIT_USAGE;
}

static const struct profile *const *profiles_of(const struct job *job)
{
    return (const struct profile *const *)job->profiles.items;
}

static bool load(struct job *job, const struct load_request *request, struct progress *progress,
                 struct error *error)
{
    struct profile *profile = load_profile(request, progress, error);
    if (profile)
        vec_push(&job->profiles, profile);
    return profile != NULL;
}

static int text_columns(const struct command *command)
{
    struct winsize size;
    if (command->width || command->output || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return (int)command->width;
    return size.ws_col;
}

/* Rows for scripts do not depend on the terminal's width. */
static struct viewport viewport_of(const struct command *command)
{
    if (command->format == EXPORT_CSV || command->format == EXPORT_JSON)
        return (struct viewport){.use = FOR_ROWS, .width = command->width};
    return (struct viewport){.use = FOR_TEXT, .width = (uint32_t)text_columns(command)};
}

static bool load_series(struct job *job, const struct load_request *request,
                        struct progress *progress, struct error *error)
{
    struct catalog *catalog = catalog_scan(request, progress, error);
    bool done = catalog && catalog_load_series(catalog, 0, &job->profiles, progress, error);
    catalog_free(catalog);
    return done;
}

static bool build(struct job *job, const struct command *command, struct progress *progress,
                  struct error *error)
{
    struct load_request run = command->run;
    run.times = view_times_wanted(&command->query);
    bool is_series =
        view_descriptor(command->query.view)->takes_series && !command->baselines.count;
    if (!(is_series ? load_series : load)(job, &run, progress, error))
        return false;
    for (size_t i = 0; i < command->baselines.count; i++) {
        /* Not --format: a baseline may come from another profiler. */
        struct load_request request = {.paths = &command->baselines.items[i],
                                       .path_count = 1,
                                       .executable = command->run.executable,
                                       .times = run.times,
                                       .as_ranks = command->run.as_ranks};
        if (!load(job, &request, progress, error))
            return false;
    }
    const struct profile *const *profiles = profiles_of(job);
    job->viewer = viewer_new(profiles[0], profiles + 1, job->profiles.count - 1);
    job->query = command->query;
    job->query.viewport = viewport_of(command);
    job->query.may_abridge = export_is_for_people(command->format);
    if (!command->view_given)
        job->query.view = view_default(profiles[0], false);
    if (export_is_for_people(command->format) &&
        !view_open_for_people(job->viewer, &job->query, progress, error))
        return false;
    job->table = view_build(job->viewer, &job->query, progress, error);
    return job->table != NULL;
}

/* A table has the reports' warnings among its own. Without one, they may explain why. */
static void print_warnings(const struct job *job)
{
    for (size_t i = 0; job->table && i < job->table->warnings.count; i++)
        say("warning: ", job->table->warnings.items[i]);
    for (size_t p = 0; !job->table && p < job->profiles.count; p++) {
        const struct profile *profile = job->profiles.items[p];
        for (size_t i = 0; i < profile->warnings.count; i++)
            say(p ? "warning: baseline: " : "warning: ", profile->warnings.items[i]);
    }
}

/* Asks without setting the locale, so that no result can depend on it. */
static bool locale_is_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool is_utf8 = same_text(nl_langinfo_l(CODESET, locale), "UTF-8");
    freelocale(locale);
    return is_utf8;
}

static bool export(const struct job *job, const struct command *command, struct error *error)
{
    struct export_options options = {
        .format = command->format,
        .without_warnings = !command->output && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO),
        .table_width = text_columns(command),
        .drawing = {.ascii = command->ascii || !locale_is_utf8(),
                    .short_names = job->query.short_names,
                    .width = text_columns(command),
                    .chart = {.kind = job->query.chart}},
    };
    if (!command->output)
        return export_table(job->table, &options, stdout, error);
    return export_to_file(job->table, &options, command->output, profiles_of(job),
                          job->profiles.count, error);
}

static int judge_slowdown(const struct job *job, const struct command *command)
{
    double allowed = command->fail_over;
    struct error error = {0};
    double percent;
    if (!view_slowdown(job->viewer, &command->query, &percent, &error))
        return print_error(&error);
    /* Rounding in the ratio must not fail a run that is exactly at the limit. */
    if (percent <= allowed + 1e-9)
        return EXIT_DONE;
    fprintf(stderr,
            "prentice: the run is %.2f%% slower than the baseline; --fail-over allows %s%%\n",
            percent, format_exact(allowed).text);
    return EXIT_SLOWER;
}

static void job_free(struct job *job)
{
    if (job->table)
        table_free(job->table);
    if (job->viewer)
        viewer_free(job->viewer);
    for (size_t i = 0; i < job->profiles.count; i++)
        profile_free(job->profiles.items[i]);
    free(job->profiles.items);
}

int print_view(const struct command *command)
{
    struct error error = {0};
    if (!command->run.path_count) {
        fail_usage(&error, "name a report or a directory, or - for standard input");
        return print_error(&error);
    }
    struct job job = {0};
    bool built = build(&job, command, watch_begin(), &error);
    watch_end();
    print_warnings(&job);

    int status = EXIT_DONE;
    if (!built || !export(&job, command, &error))
        status = print_error(&error);
    else if (known(command->fail_over))
        status = judge_slowdown(&job, command);
    job_free(&job);
    return status;
}
