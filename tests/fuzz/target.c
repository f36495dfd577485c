/* The libFuzzer target. FUZZ_READER names the one reader that the loader sees ("cube" for
 * cube_reader), or is "all", or "formula" for formula.c; FUZZ_SCRATCH is an empty directory for
 * each input's files. */
#include "fuzz/bundle.h"
#include "fuzz/exercise.h"
#include "prentice/load.h"
#include "prentice/reader.h"

#include <dlfcn.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

/* Processor time, as libFuzzer's own limit goes by the clock and misfires on a busy machine. */
enum { MOST_SECONDS_PER_INPUT = 10, OPEN_DIRECTORIES = 8 };

static const struct reader *chosen[2];
static const char *scratch;
static bool fuzzes_formulas;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
const struct reader *const *__real_all_readers(void);

const struct reader *const *__wrap_all_readers(void)
{
    return chosen[0] ? chosen : __real_all_readers();
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void report_hang(int signal_number)
{
    (void)signal_number;
    static const char message[] = "SUMMARY: one input took too much processor time\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_READER");
    char *symbol = xformat("%s_reader", name ? name : "");
    chosen[0] = dlsym(RTLD_DEFAULT, symbol);
    free(symbol);
    scratch = getenv("FUZZ_SCRATCH");
    fuzzes_formulas = same_text(name, "formula");
    if (!scratch || (!chosen[0] && !fuzzes_formulas && !same_text(name, "all"))) {
        fputs("no such reader, or not started by tests/fuzz/run\n", stderr);
        exit(2);
    }
    /* No converter is found, so that none runs on made-up bytes. */
    setenv("PATH", "/nonexistent", 1);
    setenv("PRENTICE_THREADS", "1", 1);
    memory_on_exhaustion(abort);
    signal(SIGPROF, report_hang);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type;
    return place->level ? remove(path) : 0;
}

static void limit_processor_time(time_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

/* A file that is named can be forced on a reader whose probe does not know it. */
static struct profile *load(const char *directory, uint64_t choices)
{
    struct error error = {0};
    char *unnamed = xformat("%s/report", directory);
    const char *path = access(unnamed, F_OK) == 0 ? unnamed : directory;
    struct load_request request = {.paths = &path,
                                   .path_count = 1,
                                   .format = chosen[0] ? chosen[0]->format : NULL,
                                   .times.parts = ALL_TIMES_PARTS,
                                   .as_ranks = choices % 4 == 0};
    struct profile *profile = load_profile(&request, NULL, &error);
    require(profile || error.message[0], "a refusal has no message");
    free(unnamed);
    return profile;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (fuzzes_formulas) {
        limit_processor_time(MOST_SECONDS_PER_INPUT);
        exercise_formulas((const char *)bytes, size);
        limit_processor_time(0);
        return 0;
    }
    uint64_t choices = size;
    for (size_t i = 0; i < size; i++)
        choices = choices * 31 + bytes[i];

    nftw(scratch, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    bundle_unpack((const char *)bytes, size, scratch);
    limit_processor_time(MOST_SECONDS_PER_INPUT);
    struct profile *profile = load(scratch, choices);
    if (profile) {
        exercise_profile(profile, choices);
        profile_free(profile);
    }
    limit_processor_time(0);
    return 0;
}
