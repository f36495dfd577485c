#include "input/job_log_kill.h"

#include "input/clean.h"
#include "input/decode.h"

#include <string.h>

/* Slurm's message has three forms, by its version and settings:
 *
 *     slurmstepd: error: *** JOB 7 ON node1 CANCELLED ...
 *     slurmstepd-node1: error: *** JOB 7 ...
 *     [2026-01-05T09:30:00.123] error: *** JOB 7 ...
 *
 * Steps back from "error:" to the start of the message, which may be glued to the job's output. */
static const char *start_of_slurm_message(const char *text, const char *error)
{
    enum { LONGEST_SENDER = 280 }; /* a host's name has at most 255 bytes */
    if (error - text < 2 || error[-1] != ' ' || (error[-2] != ':' && error[-2] != ']'))
        return error;
    const char *opening = error[-2] == ':' ? "slurmstepd" : "[";
    for (const char *at = error - 2; *at != ' ' && *at != '\n' && error - at < LONGEST_SENDER;
         at--) {
        if (starts_with(at, opening))
            return at;
        if (at == text)
            break;
    }
    return error;
}

static const char *find_kill_message(const char *text, size_t length)
{
    static const char *const signs[] = {"error: *** JOB", "error: *** STEP",
                                        "slurmstepd: error: ", "srun: Job step aborted",
                                        "=>> PBS: job killed"};
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *found = memmem(text, length, signs[i], strlen(signs[i]));
        if (found && starts_with(found, "error: "))
            found = start_of_slurm_message(text, found);
        if (found && (!first || found < first))
            first = found;
    }
    return first;
}

bool ends_with_kill_message(const char *text, size_t length)
{
    size_t searched = length < KILL_SEARCH_BYTES ? length : KILL_SEARCH_BYTES;
    return find_kill_message(text + length - searched, searched) != NULL;
}

/* Whether a rank's label or a time, such as " 3: " or "[12:00] ", ends just before the message. The
 * message then has the line to itself. */
static bool follows_label(const char *line, const char *message)
{
    const char *last = message - 1;
    if (*last == ' ' && last > line)
        last--;
    return strchr(":]>", *last) != NULL;
}

size_t remove_kill_message(char *line, size_t length)
{
    const char *message = find_kill_message(line, length);
    if (!message || message == skip_blanks(line) || follows_label(line, message))
        return length;
    size_t kept = (size_t)(message - line);
    if (!is_in_number(line[kept - 1]))
        return kept;
    /* The number may lack digits, and with this after it no reader takes it for a number. */
    memcpy(line + kept, REPLACEMENT_CHARACTER, sizeof REPLACEMENT_CHARACTER);
    return kept + strlen(REPLACEMENT_CHARACTER);
}
