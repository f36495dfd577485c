/* Keys name actions. Help, the key bar and the user's bindings all come from one table. */
#ifndef TUI_KEYMAP_H
#define TUI_KEYMAP_H

#include "prentice/error.h"
#include "prentice/hash.h"
#include "tui/keys.h"

struct explorer;

struct action {
    const char *section;
    const char *name;
    const char *keys; /* the default ones, between blanks */
    const char *help;
    /* One of the two is set. */
    void (*run)(struct explorer *explorer);
    void (*run_with)(struct explorer *explorer, int argument);
    int argument;
    bool at_once; /* needs no rows, so it works while the pane is still being filled */
};

const struct action *all_actions(void); /* ends with a null name; for the main thread */

struct keymap {
    struct map action_by_key;
};

void keymap_init(struct keymap *keymap);
/* Applies the user's keys.json, if there is one. On failure the defaults stay. */
bool keymap_load(struct keymap *keymap, struct error *error);
void keymap_free(struct keymap *keymap);

const struct action *keymap_action(const struct keymap *keymap, uint32_t key); /* or null */
/* Appends the names of at most `most` keys of the action, between blanks. */
void keymap_add_keys(const struct keymap *keymap, const char *action_name, size_t most,
                     struct buffer *out);

#endif
