/* Editing an answer in the last line. dialog.h says what becomes of it. */
#ifndef TUI_PROMPT_H
#define TUI_PROMPT_H

#include "prentice/canvas.h"

enum answer_kind {
    ANSWER_TEXT,
    ANSWER_PATH,      /* Tab completes it */
    ANSWER_YES_OR_NO, /* one key answers */
};

struct prompt {
    const char *label; /* null while closed */
    const char *hint;  /* shown while there is room; may be null */
    enum answer_kind kind;
    struct buffer text;
    size_t cursor; /* a byte offset */
};

enum prompt_outcome { PROMPT_UNCHANGED, PROMPT_CHANGED, PROMPT_ACCEPTED, PROMPT_CANCELLED };

/* Replaces the answer so far. */
void prompt_set_text(struct prompt *prompt, const char *text);
enum prompt_outcome prompt_key(struct prompt *prompt, uint32_t key);
/* Returns the column of the text cursor. */
int prompt_draw(const struct prompt *prompt, struct canvas *canvas, int y);
/* The answer as a path, with a leading "~/" spelled out. The caller frees it. */
char *prompt_path(const char *answer);

#endif
