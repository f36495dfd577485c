/* The message with which Slurm or PBS ends the log of a job that it has killed.
 *
 * The job's output stops anywhere, and the message goes on in the same line: "solve  12slurmstepd:
 * error: ...". That 12 may have been 1234, so readers must see the line as cut short. */
#ifndef INPUT_JOB_LOG_KILL_H
#define INPUT_JOB_LOG_KILL_H

#include <stdbool.h>
#include <stddef.h>

/* Only this much of a file's end is searched, so that other files cost nothing extra to read. */
enum { KILL_SEARCH_BYTES = 16 << 10 };

/* Whether the last KILL_SEARCH_BYTES of the text hold a kill message. */
bool ends_with_kill_message(const char *text, size_t length);
/* Takes off a kill message that broke into the line, and returns the new length. A number that it
 * broke into gets a replacement character. A message on a line of its own stays. */
size_t remove_kill_message(char *line, size_t length);

#endif
