/* A pane shows one view. What differs between views is in its kind; moving, scrolling and
 * following the selection are written once, for lists. */
#ifndef TUI_PANE_H
#define TUI_PANE_H

#include "prentice/view.h"
#include "tui/keys.h"
#include "tui/state.h"

struct explorer;
struct job;

/* What a key asks of the focused pane. */
enum verb {
    VERB_UP,
    VERB_DOWN,
    VERB_LEFT,
    VERB_RIGHT,
    VERB_PAGE_UP,
    VERB_PAGE_DOWN,
    VERB_FIRST,
    VERB_LAST,
    VERB_OPEN,
    VERB_TOGGLE,
    VERB_UNFOLD_ALL,
    VERB_MORE,
    VERB_LESS,
    VERB_HOTTEST,
    VERB_NEXT,
    VERB_PRIOR,
    VERB_VARIANT,
    VERB_HOST,
    VERB_THREADS,
};

/* A table and what is derived from it. */
struct content {
    struct query query;
    struct table *table; /* null if the query failed */
    char *failure;
    struct table_layout *layout;
    const struct table *layout_table;
    int layout_width;
    bool layout_short_names;
    struct chart *chart;
    struct flame *flame;
};

struct pane {
    enum view view;
    const struct pane_kind *kind;
    struct content content;
    struct rect area; /* with its title; empty while hidden */
    struct rect body; /* without title and notes, in the pane's own coordinates */
    bool titled;
};

/* For the key bar. */
struct hint {
    const char *action, *label;
};

/* Null functions do as a list does, or nothing. */
struct pane_kind {
    /* Adds what this view depends on to the lens, sort and filter. */
    void (*adjust_query)(const struct explorer *explorer, struct query *query);
    /* Moves the cursor to the selection. */
    void (*follow)(struct explorer *explorer, struct pane *pane);
    /* Makes the cursor's row the selection. */
    void (*select)(struct explorer *explorer, struct pane *pane, const struct row *row);
    bool (*act)(struct explorer *explorer, struct pane *pane, enum verb verb);
    /* Both work in the pane's own coordinates. */
    void (*draw)(struct explorer *explorer, struct pane *pane, struct canvas *canvas);
    void (*click)(struct explorer *explorer, struct pane *pane, int x, int y);
    /* Appends what goes at the right end of the title. */
    void (*summarise)(struct explorer *explorer, const struct pane *pane, struct buffer *out);
    const struct hint *hints; /* ends with a null action */
    bool needs_title;         /* its tab does not say what it shows */
    bool follows_by_search;   /* the selection may be folded away, so the worker looks for it */
    bool is_prose;            /* it has no columns to sort by */
    bool scrolls_sideways;    /* it keeps every column */
};

extern const struct pane_kind overview_pane, flat_pane, tree_pane, ranks_pane, source_pane,
    callers_pane, flame_pane, counters_pane, tables_pane, findings_pane, diff_pane, scaling_pane;

/* pane.c */
void panes_init(struct explorer *explorer);
void content_free(struct content *content);
struct query pane_query(const struct explorer *explorer, const struct pane *pane);
bool same_query(const struct query *a, const struct query *b);
bool pane_is_fresh(const struct explorer *explorer, const struct pane *pane);
struct place *pane_place(struct explorer *explorer, const struct pane *pane);
/* The table or, of several, the one that is shown; null if there is none. */
const struct table *pane_table(const struct explorer *explorer, const struct pane *pane);
const struct row *pane_row(const struct explorer *explorer, const struct pane *pane); /* or null */
void content_lay_out(struct content *content, const struct table *table, int width, bool ascii,
                     bool short_names);
const struct table_layout *pane_layout(struct explorer *explorer, struct pane *pane);
void pane_go_to(struct explorer *explorer, struct pane *pane, size_t index);
/* The same, with the row in the middle if it was out of sight. */
void pane_jump_to(struct explorer *explorer, struct pane *pane, size_t index);
void pane_go_to_top(struct explorer *explorer, const struct pane *pane);
/* Brings a fresh pane's cursor in line with its table and the selection. */
void pane_settle(struct explorer *explorer, struct pane *pane);
void pane_act(struct explorer *explorer, int argument); /* an enum verb */
void pane_click(struct explorer *explorer, struct pane *pane, int x, int y);

/* frame.c */
/* Appends the table's notes, and those of its warnings that the header does not show. */
void pane_add_notes(const struct explorer *explorer, const struct pane *pane, const char *between,
                    struct buffer *out);
void pane_measure(struct explorer *explorer, struct pane *pane);
void pane_draw(struct explorer *explorer, struct pane *pane, struct canvas *screen);

/* build.c */
/* Has the worker fill the stale pane that matters most, giving up any other. */
void panes_fill(struct explorer *explorer);
bool job_fills_pane(const struct job *job);

/* list.c */
bool list_step(size_t *cursor, size_t count, int height, enum verb verb);
bool list_act(struct explorer *explorer, struct pane *pane, enum verb verb);
void list_follow(struct explorer *explorer, struct pane *pane);
void list_select(struct explorer *explorer, struct pane *pane, const struct row *row);
void list_draw_in(struct explorer *explorer, struct pane *pane, struct canvas *canvas,
                  struct rect area);
void list_click(struct explorer *explorer, struct pane *pane, int x, int y);
void list_highlight(const struct explorer *explorer, const struct pane *pane, struct canvas *canvas,
                    struct rect area);

/* tree.c */
struct folds folds_keep(struct explorer *explorer, const path_id *toggled, size_t count);
void adjust_query_by_function(const struct explorer *explorer, struct query *query);
/* Opens the folds above the trail's end, and puts the cursor there. */
void tree_reveal(struct explorer *explorer, struct pane *pane,
                 const struct tree_position *tree_position, bool for_good);

/* source.c */
/* The row of the function's hottest line, or else of the table's. */
size_t source_hottest_line(const struct table *table, const char *function);

/* flame.c */
struct flame_state flame_look(const struct explorer *explorer); /* with search and names */

/* flat.c */
void open_selection(struct explorer *explorer);

#endif
