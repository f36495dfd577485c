#include "cli/print.h"
#include "prentice/file.h"
#include "prentice/tui.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int describe_program(const struct command *command)
{
    struct buffer text = {0};
    struct error error = {0};
    if (command->help)
        cli_help(&text);
    else
        buffer_add(&text, "prentice " PRENTICE_VERSION "\n");
    signal(SIGPIPE, SIG_IGN);
    bool written = file_write(STDOUT_FILENO, text.data, text.length) || errno == EPIPE ||
                   fail(&error, "cannot write to standard output: %s", strerror(errno));
    free(text.data);
    return written ? EXIT_DONE : print_error(&error);
}

static int explore(const struct command *command)
{
    struct tui_options options = {
        .run = command->run,
        .baselines = command->baselines.items,
        .baseline_count = command->baselines.count,
        .query = command->query,
        .view_given = command->view_given,
        .by_given = command->by_given,
        .theme = command->theme,
        .ascii = command->ascii,
        .mouse = command->mouse,
    };
    struct error error = {0};
    if (tui_run(&options, &error))
        return EXIT_DONE;
    return error.kind == ERROR_CANCELLED ? 128 + SIGINT : print_error(&error);
}

static int run(const struct command *command)
{
    if (command->help || command->version)
        return describe_program(command);
    if (!command->export_given && isatty(STDOUT_FILENO) && tui_is_possible())
        return explore(command);
    return print_view(command);
}

/* glibc sets aside 64 MiB of addresses for each thread's allocations. That costs no memory, but it
 * counts against `ulimit -v`. */
static void spare_address_space(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

int main(int argc, char **argv)
{
    /* A limit on the size of files, temporary ones too, is to come back as an error. */
    signal(SIGXFSZ, SIG_IGN);
    spare_address_space();
    struct command command;
    struct error error = {0};
    int status = command_parse(&command, argc, argv, &error) ? run(&command) : print_error(&error);
    command_free(&command);
    return status;
}
