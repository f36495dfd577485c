/* A killed job's output stops anywhere, and the batch system's message goes on in the same line. */
#include "input/state.h"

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

/* Only the end of a file is searched, which keeps the search off the cost of reading. */
bool ends_with_kill_message(const struct input *input)
{
    enum { SEARCHED_BYTES = 16 << 10 };
    const struct buffer *text = &input->lines.text;
    size_t length = text->length < SEARCHED_BYTES ? text->length : SEARCHED_BYTES;
    return !input->byte_source.child &&
           input->byte_source.size - input->byte_source.offset < SEARCHED_BYTES && length &&
           find_kill_message(text->data + text->length - length, length);
}

/* A label or a time before the message, with or without a blank, is the message's own. */
static bool follows_label(const char *line, const char *message)
{
    const char *last = message - 1;
    if (*last == ' ' && last > line)
        last--;
    return strchr(":]>", *last) != NULL;
}

size_t without_kill_message(struct input *input, char *line, size_t length)
{
    const char *message = find_kill_message(line, length);
    if (!message || message == skip_blanks(line) || follows_label(line, message))
        return length;
    input_warn(input, xformat("%s:%llu: the job was killed while it wrote this line; a report that "
                              "it was writing is cut short",
                              input->name, (unsigned long long)input->lines.number + 1));
    size_t kept = (size_t)(message - line);
    if (!is_in_number(line[kept - 1]))
        return kept;
    /* It may lack digits, and must not be read as a number. */
    static const char replacement[] = "\xef\xbf\xbd";
    memcpy(line + kept, replacement, sizeof replacement);
    return kept + strlen(replacement);
}
