#include "bench/terminal.h"

#include "bench/rows.h"
#include "support/pty.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 120,
    HEIGHT = 40,
    STEPS = 60,
    QUEUED_KEYS = 100,
    IDLE_MILLISECONDS = 1000,
    END_MILLISECONDS = 1000
};

static const char down[] = "\033OB";

static bool start(struct pty *pty, const char *prentice, const char *report)
{
    const char *const arguments[] = {prentice, "--view", "flat", report, NULL};
    return pty_start(pty,
                     (struct pty_launch){.arguments = arguments, .width = WIDTH, .height = HEIGHT});
}

static bool wait_for_rows(struct pty *pty)
{
    return pty_wait_for(pty, "Flat]") && pty_wait_until_idle(pty);
}

static bool finish(struct pty *pty, bool ok)
{
    if (!ok || !pty_send(pty, "q") || pty_wait_for_exit(pty) != 0) {
        printf("the explorer did not answer as expected\n");
        ok = false;
    }
    pty_close(pty);
    return ok;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool bytes_for(struct pty *pty, const char *keys, double *bytes)
{
    bool ok = pty_send(pty, keys) && pty_read(pty, 10000) && pty_wait_until_idle(pty);
    *bytes = (double)pty->output.length;
    return ok;
}

/* Sorted. The steps go past the foot of the screen, so some of them scroll; a shorter list is
 * walked again from its top. */
static bool bytes_for_steps(struct pty *pty, double bytes[STEPS])
{
    for (size_t i = 0; i < STEPS; i++) {
        bool moved =
            pty_send(pty, down) && pty_read(pty, END_MILLISECONDS) && pty_wait_until_idle(pty);
        bytes[i] = (double)pty->output.length;
        if (!moved && !(bytes_for(pty, "g", &bytes[i]) && bytes_for(pty, down, &bytes[i])))
            return false;
    }
    qsort(bytes, STEPS, sizeof *bytes, compare_doubles);
    return true;
}

static bool bytes_for_queue(struct pty *pty, double *bytes)
{
    struct buffer keys = {0};
    for (int i = 0; i < QUEUED_KEYS; i++)
        buffer_add(&keys, down);
    bool ok = bytes_for(pty, keys.data, bytes);
    free(keys.data);
    return ok;
}

bool bench_terminal_bytes(const char *prentice, const char *report)
{
    struct pty pty;
    double first, linked[STEPS], alone[STEPS], queued, unused;
    bool ok = start(&pty, prentice, report) && wait_for_rows(&pty);
    first = (double)pty.output.length;
    ok = ok && bytes_for_steps(&pty, linked) && bytes_for(&pty, "g\f", &unused) &&
         bytes_for_queue(&pty, &queued) && bytes_for(&pty, "gz", &unused) &&
         bytes_for_steps(&pty, alone);
    long switches = pty_status_number(&pty, "voluntary_ctxt_switches");
    pty_forget(&pty);
    pty_read(&pty, IDLE_MILLISECONDS);
    double idle = (double)pty.output.length;
    double wake_ups = (double)(pty_status_number(&pty, "voluntary_ctxt_switches") - switches);
    if (!finish(&pty, ok))
        return false;

    printf("Sent to a terminal of %d by %d, on the flat view\n", WIDTH, HEIGHT);
    ok = print_figure("first screen", first, "bytes", 8000);
    ok &= print_figure("cursor down, the list filling the screen (most)", alone[STEPS - 1], "bytes",
                       400);
    ok &= print_figure("cursor down, the linked pane following (median)", linked[STEPS / 2],
                       "bytes", 2000);
    ok &= print_figure("100 queued Down keys", queued, "bytes", 8000);
    ok &= print_figure("idle for a second", idle, "bytes", 0);
    return print_figure("idle for a second", wake_ups, "wake-ups", 0) && ok;
}

/* A key that changes nothing on this report's screen has no answer to time. */
static bool time_keys(struct pty *pty, double *slowest, const char **slowest_key)
{
    static const char *const keys[] = {"j", "j", "G", "g", "3", "*", "G", "g", "4",
                                       "v", "5", "6", "7", "1", "2", "S", "z", "?"};
    *slowest = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double sent = pty_now();
        if (!pty_send(pty, keys[i]))
            return false;
        if (!pty_read(pty, 10000))
            continue;
        double taken = pty_now() - sent;
        if (taken > *slowest) {
            *slowest = taken;
            *slowest_key = keys[i];
        }
        if (!pty_wait_until_idle(pty))
            return false;
    }
    return true;
}

bool bench_terminal_latency(const char *prentice, const char *report)
{
    struct pty pty;
    double started = pty_now(), slowest = 0;
    const char *slowest_key = "";
    bool ok = start(&pty, prentice, report) && pty_wait_for(&pty, "prentice");
    double first = pty_now() - started;
    if (!finish(&pty, ok && wait_for_rows(&pty) && time_keys(&pty, &slowest, &slowest_key)))
        return false;

    char label[64];
    snprintf(label, sizeof label, "slowest answer to a key (%s)", slowest_key);
    ok = print_figure("something on screen", first * 1000, "ms", 100);
    return print_figure(label, slowest * 1000, "ms", 50) && ok;
}
