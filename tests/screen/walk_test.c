/* A seeded random walk of keys, clicks and resizes over every sample and fixture. The explorer must
 * go on answering and end cleanly; under the sanitizers that means much more. PRENTICE_WALK=N makes
 * each walk N times as long. */
#include "screen/screen.h"

#include "prentice/hash.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_ROUNDS = 60, FIXTURE_ROUNDS = 8, KEYS_PER_ROUND = 6 };

/* Not `q`; and `e` only with a name of our own, lest it write outside the scratch directory. */
static const char single_keys[] =
    "jjjjkkhhllgG\r\r\r\r\177\177HH]][nN112233445566778990dXAACwiW\t\t\tzovvv"
    "   *++-@T<>SBffML=ycE?RPsmabx\002\006";
static const char *const phrases[] = {
    "\033 ",
    "\033[Z",
    "/a\r",
    "/m[\r",
    "/i",
    "&\025a\r",
    "&\025\r",
    "&\025zzz\r",
    "r\0250\r",
    "r\0251-3\r",
    "r\025\r",
    "r\02599999\r",
    "t\025main\r",
    "t\0251\r",
    "F\025main\r",
    "%\0255\r",
    "%\02599\r",
    "x\r",
    ":ma\r",
    "\aV\025nowhere\r\a",
    ":tre\r",
    ":zzz\r\a",
    "s\177",
    "sj\r",
    "mj\r",
    "aj\r",
    "bj\r",
    "D\025.\r",
    "\ae\025walk.txt\ry\a",
    "\ae\025walk.md\ry\a",
    "\ae\025walk.folded\ry\a",
};
static const int sizes[][2] = {{80, 24}, {160, 50}, {140, 40}, {120, 40}, {80, 24}, {1, 1},
                               {2, 50},  {200, 2},  {20, 8},   {45, 17},  {7, 5}};

struct walk {
    struct pty pty;
    uint64_t random;
    struct buffer log;
};

static size_t pick(struct walk *walk, size_t count)
{
    walk->random = hash_mix(walk->random, 1);
    return (size_t)(walk->random >> 20) % count;
}

static void add_step(struct walk *walk, struct buffer *keys)
{
    size_t kind = pick(walk, 20);
    if (kind == 0) {
        size_t button = pick(walk, 3) ? 0 : 65, x = 1 + pick(walk, 80), y = 1 + pick(walk, 24);
        buffer_format(keys, "\033[<%zu;%zu;%zuM\033[<0;%zu;%zum", button, x, y, x, y);
    } else if (kind < 5) {
        buffer_add(keys, phrases[pick(walk, COUNT_OF(phrases))]);
    } else {
        buffer_add_char(keys, single_keys[pick(walk, sizeof single_keys - 1)]);
    }
}

/* Ctrl-L comes last, so that there is always an answer to wait for. */
static bool take_round(struct walk *walk)
{
    struct buffer keys = {0};
    if (pick(walk, 4) == 0) {
        const int *size = sizes[pick(walk, COUNT_OF(sizes))];
        pty_resize(&walk->pty, size[0], size[1]);
        buffer_format(&walk->log, " (%dx%d) ", size[0], size[1]);
    }
    for (int i = 0; i < KEYS_PER_ROUND; i++)
        add_step(walk, &keys);
    buffer_add_char(&keys, '\f');
    buffer_add_safe(&walk->log, keys.data);
    bool ok = pty_send(&walk->pty, keys.data) && pty_wait_until_idle(&walk->pty);
    free(keys.data);
    return ok;
}

static void walk_over(const char *path, int rounds, bool with_baselines)
{
    const char *arguments[] = {PRENTICE_BINARY,
                               "--mouse",
                               path,
                               with_baselines ? "--baseline" : NULL,
                               path,
                               "--baseline",
                               (PROJECT_ROOT "/samples/heat/perf-fixed"),
                               NULL};
    const char *name = path + strlen(PROJECT_ROOT), *factor = getenv("PRENTICE_WALK");
    struct walk walk = {.random = hash_bytes(name, strlen(name)) + with_baselines};
    cr_assert(pty_start(
        &walk.pty, (struct pty_launch){.arguments = arguments, .directory = scratch_path("")}));
    bool ok = pty_wait_until_idle(&walk.pty) && pty_has(&walk.pty, "Overview");
    for (long left = rounds * (factor ? strtol(factor, NULL, 10) : 1); ok && left > 0; left--)
        ok = take_round(&walk);
    if (ok)
        pty_send(&walk.pty, "\aq");
    int status = pty_wait_for_exit(&walk.pty);
    cr_expect(ok && status == 0, "%s: status %d after %s\n%s", name, status, buffer_text(&walk.log),
              buffer_text(&walk.pty.output));
    pty_close(&walk.pty);
    free(walk.log.data);
}

static void walk_over_all(const char *pattern, int rounds)
{
    glob_t found;
    cr_assert(glob(pattern, 0, NULL, &found) == 0, "nothing matches %s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        walk_over(found.gl_pathv[i], rounds, false);
    globfree(&found);
}

Test(walk, samples)
{
    walk_over(SAMPLE, SAMPLE_ROUNDS, false);
    walk_over(SAMPLE, SAMPLE_ROUNDS, true);
    walk_over_all(PROJECT_ROOT "/samples/synthetic-*", SAMPLE_ROUNDS);
}

Test(walk, recorded_fixtures)
{
    walk_over_all(PROJECT_ROOT "/tests/fixtures/*/recorded-*", FIXTURE_ROUNDS);
}

Test(walk, synthetic_fixtures)
{
    walk_over_all(PROJECT_ROOT "/tests/fixtures/*/synthetic-*", FIXTURE_ROUNDS);
}
