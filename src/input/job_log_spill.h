#ifndef INPUT_JOB_LOG_SPILL_H
#define INPUT_JOB_LOG_SPILL_H

#include "prentice/job_log.h"

/* Moves the text that the ranks hold to the end of the log's temporary file. */
bool job_log_spill(struct job_log *log, struct input *input);

#endif
