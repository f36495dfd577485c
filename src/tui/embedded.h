/* Files that themes/embed.cmake builds into the program. */
#ifndef TUI_EMBEDDED_H
#define TUI_EMBEDDED_H

struct embedded {
    const char *name, *text;
};

/* Both end with a null name. */
extern const struct embedded embedded_themes[];
extern const struct embedded embedded_terminals[]; /* compiled terminfo entries, as "b64:..." */

#endif
