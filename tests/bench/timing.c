#include "bench/timing.h"

#include "prentice/memory.h"
#include "support/pty.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become(const struct command *command, const glob_t *files, int output)
{
    VEC(char *) arguments = {0};
    for (const char *const *word = command->words; *word; word++)
        vec_push(&arguments, xstrdup(*word));
    for (size_t i = 0; i < files->gl_pathc; i++)
        vec_push(&arguments, files->gl_pathv[i]);
    vec_push(&arguments, NULL);
    struct rlimit limit = {command->address_space, command->address_space};
    if (dup2(output, STDOUT_FILENO) >= 0 && arguments.items[0] &&
        (!command->threads || setenv("PRENTICE_THREADS", command->threads, 1) == 0) &&
        (!command->address_space || setrlimit(RLIMIT_AS, &limit) == 0))
        execvp(arguments.items[0], arguments.items);
    perror(command->words[0]);
    _exit(EXIT_FAILURE);
}

static bool succeeds(pid_t child, struct rusage *usage)
{
    int status;
    return child > 0 && wait4(child, &status, 0, usage) == child && status == 0;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct io_counts io_counts_of(pid_t process)
{
    struct io_counts counts = {NAN, NAN, NAN};
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/io", (int)process);
    FILE *file = fopen(path, "r");
    if (!file)
        return counts;
    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
    if (fscanf(file, "rchar: %lf wchar: %lf syscr: %lf", &counts.bytes_read, &counts.bytes_written,
               &counts.reads) != 3)
        counts.reads = NAN;
    fclose(file);
    return counts;
}

struct io_counts io_counts_since(pid_t process, struct io_counts earlier)
{
    struct io_counts now = io_counts_of(process);
    return (struct io_counts){now.bytes_read - earlier.bytes_read,
                              now.bytes_written - earlier.bytes_written, now.reads - earlier.reads};
}

static bool time_once(const struct command *command, struct timing *timing)
{
    const char *path = command->output ? command->output : "/dev/null";
    int output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output < 0) {
        perror(path);
        return false;
    }
    glob_t files = {0};
    if (command->files)
        glob(command->files, GLOB_NOCHECK, NULL, &files);
    struct rusage usage = {0};
    struct io_counts before = io_counts_of(getpid());
    double started = pty_now();
    pid_t child = fork();
    if (child == 0)
        become(command, &files, output);
    bool succeeded = succeeds(child, &usage);
    timing->seconds = fmin(timing->seconds, pty_now() - started);
    timing->io = io_counts_since(getpid(), before);
    timing->cpu_seconds =
        fmin(timing->cpu_seconds, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    timing->mebibytes = fmax(timing->mebibytes, (double)usage.ru_maxrss / 1024);
    globfree(&files);
    close(output);
    if (!succeeded)
        printf("%s failed\n", command->words[0]);
    return succeeded;
}

bool time_in_turn(const struct command *commands, struct timing *timings, size_t count, int rounds)
{
    for (size_t i = 0; i < count; i++)
        timings[i] = (struct timing){.seconds = INFINITY, .cpu_seconds = INFINITY};
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            if (!time_once(&commands[i], &timings[i]))
                return false;
    return true;
}

bool run_apart(bool (*work)(const void *context), const void *context)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        bool done = work(context);
        fflush(stdout);
        _exit(done ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return succeeds(child, NULL);
}
