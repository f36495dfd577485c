/* The user's own JSON files: themes and key bindings. */
#ifndef TUI_CONFIG_H
#define TUI_CONFIG_H

#include "prentice/error.h"

#include <cJSON.h>

/* The path of `name` in prentice's XDG config directory if something is there, else null. The
 * caller frees it. */
char *config_find(const char *name);

/* Both take {"version": 1, `section`: {...}} and return that section, which the caller deletes;
 * null on failure. */
cJSON *config_parse(const char *text, const char *origin, const char *section, struct error *error);
cJSON *config_read(const char *path, const char *section, struct error *error);

#endif
