/* The data object that a report's web page carries, and the markup in its sentences. */
#ifndef READERS_COMMON_WEB_PAGE_H
#define READERS_COMMON_WEB_PAGE_H

#include "prentice/input.h"

#include <cJSON.h>

/* The first object after `marker`, or with a null marker the first that starts a line. It may be
 * a JavaScript literal rather than JSON, with bare keys, single quotes, a comma at the end of a
 * list, or NaN and Infinity, which become null. Null on failure; the caller deletes it. */
cJSON *parse_embedded_object(struct input *input, const char *marker);

/* The member at a dotted path, "overview.cpu.percent"; null if there is none. */
const cJSON *json_at(const cJSON *object, const char *path);
const char *json_text_at(const cJSON *object, const char *path); /* null unless a string, not "" */
double json_value(const cJSON *item);                            /* unknown unless a number */

/* An allocated copy without tags, and with the common entities decoded. */
char *without_markup(const char *html);

#endif
