/* What a finished profile gets beyond what its reports say, for people's sake. */
#ifndef MODEL_STAND_INS_H
#define MODEL_STAND_INS_H

#include "prentice/profile.h"

/* Adds the metric `time` if there is none, and some metric has `seconds_per_sample`. */
void add_time_from_samples(struct profile *profile);
/* Sets `waiting_function`. The functions' kinds must be known. */
void add_waiting_function(struct profile *profile);

#endif
