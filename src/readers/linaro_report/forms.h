/* The forms of a Linaro Performance Report. */
#ifndef READERS_LINARO_REPORT_FORMS_H
#define READERS_LINARO_REPORT_FORMS_H

#include "prentice/reader.h"

/* Adds a header item, by its label in the report ("Command", "Tasks"). False for other labels. */
bool linaro_emit_header(struct profile *profile, const char *label, const char *value);

bool linaro_read_text(struct reading *reading);
bool linaro_read_csv(struct reading *reading, const char *header);
/* The HTML page, or with a null `marker` the JSON file. */
bool linaro_read_data(struct reading *reading, const char *marker);

#endif
