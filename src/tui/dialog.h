/* Asking the user something, in a prompt or a pop-up, and acting on the answer. */
#ifndef TUI_DIALOG_H
#define TUI_DIALOG_H

#include "tui/keymap.h"
#include "tui/popup.h"
#include "tui/prompt.h"

struct question {
    const char *label;
    const char *hint; /* may be null */
    enum answer_kind kind;
    /* False asks again. The answer is null if it is empty, and lives as long as the explorer. */
    bool (*accept)(struct explorer *explorer, const char *answer);
    void (*change)(struct explorer *explorer, const char *answer); /* may be null */
    void (*cancel)(struct explorer *explorer);                     /* may be null */
};

/* What is to happen when the open prompt or pop-up is answered. */
struct dialog {
    const struct question *question;
    void (*choose)(struct explorer *explorer, size_t index);
    const struct action *opened_by; /* its key closes a page again */
    bool types_every_letter;        /* in the menu, not even j and k move */
    uint32_t moved_by;              /* the letter that has just moved the menu's cursor, or 0 */
};

/* `answer` is what the prompt holds at first; it may be null. */
void dialog_ask(struct explorer *explorer, const struct question *question, const char *answer);
void dialog_prompt_key(struct explorer *explorer, uint32_t key);

/* Opens an empty menu or, if `choose` is null, an empty page. */
struct popup *dialog_popup(struct explorer *explorer, const char *title,
                           void (*choose)(struct explorer *explorer, size_t index));
/* False if the key means nothing to a pop-up. `action` is the key's, or null. */
bool dialog_popup_key(struct explorer *explorer, struct press press, const struct action *action);

#endif
