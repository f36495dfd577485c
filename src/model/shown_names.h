/* The names that people see. Data exports keep the report's own. */
#ifndef MODEL_SHOWN_NAMES_H
#define MODEL_SHOWN_NAMES_H

#include "prentice/profile.h"

/* shown_names.c. Sets each function's `shown`; its kinds must be known. */
void choose_shown_names(struct profile *profile);
/* distinct_names.c. Sets `shown.distinct` from `shown.full`. */
void choose_distinct_names(struct profile *profile);

#endif
