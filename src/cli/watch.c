#include "cli/watch.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LINE_WIDTH = 64, TICK_NS = 250000000, SECOND_NS = 1000000000, WATCHER_STACK = 256 << 10 };

/* One for the process, because a signal handler must reach it. */
static struct {
    struct progress progress;
    struct sigaction on_interrupt;
    pthread_t thread;
    sem_t ended;
    bool has_thread;
} watch;

static void end_by_interrupt(int number)
{
    (void)number;
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
}

/* The work gets a second to remove its temporary files, as it may be stuck in a read. */
static void on_interrupt(int number)
{
    if (watch.progress.cancel)
        end_by_interrupt(number);
    watch.progress.cancel = true;
    signal(SIGALRM, end_by_interrupt);
    alarm(1);
}

static void show_progress(void)
{
    const struct progress *progress = &watch.progress;
    uint64_t done = progress->bytes_done, total = progress->bytes_total;
    uint64_t files_done = progress->files_done, files_total = progress->files_total;
    struct buffer line = {0};
    buffer_add(&line, "prentice: ");
    if (!done || done == total)
        buffer_add(&line, "working");
    else
        buffer_format(&line, "read %s", format_amount((double)done, "bytes").text);
    if (done && done < total)
        buffer_format(&line, " of %s", format_amount((double)total, "bytes").text);
    if (files_total > 1 && files_done < files_total)
        buffer_format(&line, ", file %" PRIu64 " of %" PRIu64, files_done + 1, files_total);
    fprintf(stderr, "\r%-*.*s", LINE_WIDTH, LINE_WIDTH, buffer_text(&line));
    free(line.data);
}

static bool ends_within_a_tick(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + TICK_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + TICK_NS) % SECOND_NS;
    return sem_timedwait(&watch.ended, &until) == 0;
}

static void *show_until_ended(void *unused)
{
    bool shown = false;
    while (!ends_within_a_tick()) {
        /* A job in the background must not write over the shell's prompt. */
        if (tcgetpgrp(STDERR_FILENO) != getpgrp())
            continue;
        show_progress();
        shown = true;
    }
    if (shown)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    return unused;
}

static bool start_thread(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WATCHER_STACK);
    sem_init(&watch.ended, 0, 0);
    bool started = pthread_create(&watch.thread, &attributes, show_until_ended, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

struct progress *watch_begin(void)
{
    sigaction(SIGINT, NULL, &watch.on_interrupt);
    if (watch.on_interrupt.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    watch.has_thread = isatty(STDERR_FILENO) && start_thread();
    return &watch.progress;
}

void watch_end(void)
{
    if (watch.has_thread) {
        sem_post(&watch.ended);
        pthread_join(watch.thread, NULL);
    }
    sigaction(SIGINT, &watch.on_interrupt, NULL);
    if (watch.progress.cancel)
        end_by_interrupt(SIGINT);
}
