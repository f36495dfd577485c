/* A question in the last line, with line editing. */
#ifndef TUI_PROMPT_H
#define TUI_PROMPT_H

#include "prentice/canvas.h"

struct explorer;

struct question {
    const char *label;
    const char *hint; /* shown while there is room; may be null */
    /* False asks again. The answer is null if it is empty, and lives as long as the explorer. */
    bool (*accept)(struct explorer *explorer, const char *answer);
    void (*change)(struct explorer *explorer, const char *answer); /* may be null */
    void (*cancel)(struct explorer *explorer);                     /* may be null */
    bool yes_or_no;                                                /* one key answers */
    bool completes_paths;
};

struct prompt {
    const struct question *question; /* null while closed */
    struct buffer text;
    size_t cursor; /* a byte offset */
};

void prompt_open(struct explorer *explorer, const struct question *question, const char *answer);
void prompt_key(struct explorer *explorer, uint32_t key);
/* Returns the column of the text cursor. */
int prompt_draw(const struct prompt *prompt, struct canvas *canvas, int y);
/* The answer as a path, with a leading "~/" spelled out. The caller frees it. */
char *prompt_path(const char *answer);

#endif
