/* A pane shows one view. What differs between views is in its kind; moving, scrolling and
 * following the selection are written once, for lists. */
#ifndef TUI_PANE_H
#define TUI_PANE_H

#include "prentice/view.h"
#include "tui/keys.h"
#include "tui/state.h"
#include "tui/verbs.h"

struct explorer;
struct job;

/* A table and what is derived from it. */
struct content {
    struct query query;
    struct table *table; /* null if the query failed */
    char *failure;
    bool is_cancelled; /* by the user; the next key has it built again */
    struct table_layout *layout;
    const struct table *layout_table;
    int layout_width;
    bool layout_short_names;
    void *picture; /* what the pane's `prepare` made, or null */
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

/* When a view has a tab. The open view always has one. */
enum tab_rule {
    TAB_IF_FILLED, /* the report can fill it */
    TAB_IF_ROOM,   /* likewise, but it gives way to the others on a narrow screen */
    TAB_IF_OPEN,
};

/* What one view's pane does. Each stands at the end of its own file here, and has a line in
 * view_list.h. Null functions do as a list does, or nothing. */
struct pane_kind {
    /* Its table. */

    /* Sets up its part of the state for a run that has just been opened. */
    void (*start)(struct explorer *explorer, struct place *place);
    /* Adds what the view takes from the state, such as the selection. */
    void (*adjust_query)(const struct explorer *explorer, struct query *query);
    /* For a pane whose table holds only what is on screen: turns its query into one that options
     * can spell, and that gives all rows of the same part of the run. */
    void (*restate_query)(struct explorer *explorer, struct query *query);
    /* On the worker: makes `content.picture` from a new table. `release` frees it. */
    void *(*prepare)(const struct table *table);
    void (*release)(void *picture);

    /* Its cursor and keys. */

    /* Moves the cursor to the selection. */
    void (*follow)(struct explorer *explorer, struct pane *pane);
    /* Makes the cursor's row the selection. */
    void (*select)(struct explorer *explorer, struct pane *pane, const struct row *row);
    /* For a pane that has no rows of functions to search, but can show the selected one: a function
     * has just been picked by name. */
    void (*show_function)(struct explorer *explorer);
    /* False leaves the verb to the list. */
    bool (*act)(struct explorer *explorer, struct pane *pane, enum verb verb);
    /* For a pane that is typed into: whether it takes the key in place of the key's action, and
     * what it then does. Such keys do not wait for its table. */
    bool (*takes_key)(const struct explorer *explorer, uint32_t key);
    void (*type_key)(struct explorer *explorer, struct pane *pane, uint32_t key);
    const struct hint *hints; /* ends with a null action */
    /* Hints that this run calls for, to go before those; null if there are none. */
    const struct hint *(*first_hints)(const struct explorer *explorer);
    bool follows_by_search; /* the selection may be folded away, so the worker looks for it */
    bool keeps_own_cursor;  /* in its query, so its row need not be found again */
    bool needs_function;    /* it has nothing to show for the whole program */

    /* Its look. `draw` and `click` work in the pane's own coordinates. */

    void (*draw)(struct explorer *explorer, struct pane *pane, struct canvas *canvas);
    void (*click)(struct explorer *explorer, struct pane *pane, int x, int y);
    /* The part of the pane's width that its list takes, if something stands beside it. */
    int (*list_width)(int pane_width);
    /* Appends what goes at the right end of the title. */
    void (*summarise)(struct explorer *explorer, const struct pane *pane, struct buffer *out);
    /* Passes on its zoom and the like, so that an export shows what the screen does. */
    void (*adjust_export)(const struct explorer *explorer, struct drawing_options *drawing);
    enum tab_rule tab;
    bool needs_title;    /* its tab does not say what it shows */
    bool has_no_list;    /* it never draws its rows as columns */
    bool shows_findings; /* so the header need not repeat the first */

    /* Its place among the other panes. */

    /* The view that goes under it unless the user picks another, or NO_VIEW. Without this function
     * the pane always stands alone. */
    enum view (*linked_view)(const struct explorer *explorer);
    int linked_percent;   /* of the height, for the pane under it; 0 for the usual share */
    bool has_fixed_panes; /* the user cannot pick another */
    const struct pane_kind *shown_under; /* it has no tab, and shows only under this one */
    /* It follows the selection, so it may go under another pane or in the grid of four. */
    bool is_linkable;
    /* Whether it tells enough of this run to take room unasked; null if it always does. */
    bool (*is_worth_room)(const struct explorer *explorer);
    int most_unfocused_height; /* under another pane; 0 for any */
};

#define DECLARE_PANE(constant, descriptor, pane) extern const struct pane_kind pane;
EACH_VIEW(DECLARE_PANE)

/* pane.c */
void panes_init(struct explorer *explorer);
const struct pane_kind *pane_kind_of(enum view view);
void content_free(struct content *content);
struct query pane_query(const struct explorer *explorer, const struct pane *pane);

bool pane_is_fresh(const struct explorer *explorer, const struct pane *pane);
struct place *pane_place(struct explorer *explorer, const struct pane *pane);
/* The table or, of several, the one that is shown; null if there is none. */
const struct table *pane_table(const struct explorer *explorer, const struct pane *pane);
const struct row *pane_row(const struct explorer *explorer, const struct pane *pane); /* or null */
void content_lay_out(struct content *content, const struct table *table, int width, bool ascii,
                     bool short_names);
int pane_layout_width(const struct pane *pane); /* for table_layout_new() */
const struct table_layout *pane_layout(struct explorer *explorer, struct pane *pane);
/* An `adjust_query` for views that are about the selected function. */
void adjust_query_by_function(const struct explorer *explorer, struct query *query);
void pane_go_to(struct explorer *explorer, struct pane *pane, size_t index);
/* The same, with the row in the middle if it was out of sight. */
void pane_jump_to(struct explorer *explorer, struct pane *pane, size_t index);
void pane_go_to_top(struct explorer *explorer, const struct pane *pane);
/* Shows the panes that are still to be filled as cancelled; false if there are none. */
bool panes_cancel(struct explorer *explorer);
void panes_resume(struct explorer *explorer);
/* Brings a fresh pane's cursor in line with its table and the selection. */
void pane_settle(struct explorer *explorer, struct pane *pane);
/* Whether the key goes to the focused pane's `type_key`. */
bool pane_takes_key(const struct explorer *explorer, uint32_t key);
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
/* Gives a stale pane the table that it had for the same query before, if that has been kept. */
void pane_recall(struct explorer *explorer, struct pane *pane);
/* Frees every table. Only while no job is using one. */
void panes_empty(struct explorer *explorer);

/* list.c */
bool list_act(struct explorer *explorer, struct pane *pane, enum verb verb);
void list_follow(struct explorer *explorer, struct pane *pane);
void list_select(struct explorer *explorer, struct pane *pane, const struct row *row);
void list_draw_in(struct explorer *explorer, struct pane *pane, struct canvas *canvas,
                  struct rect area);
void list_click(struct explorer *explorer, struct pane *pane, int x, int y);
void list_highlight(const struct explorer *explorer, const struct pane *pane, struct canvas *canvas,
                    struct rect area);

/* folds.c */
struct path_list folds_keep(struct explorer *explorer, const path_id *toggled, size_t count);
bool act_on_folds(struct explorer *explorer, struct pane *pane, enum verb verb);
void toggle_fold(struct explorer *explorer, struct place *place, path_id path);
/* Opens the folds above the tree position, and puts the cursor there. */
void tree_reveal(struct explorer *explorer, struct pane *pane,
                 const struct tree_position *tree_position, bool for_good);

/* source.c */
/* The row of the function's hottest line, or else of the table's. */
size_t source_hottest_line(const struct table *table, const char *function);
struct pane *source_pane_of(struct explorer *explorer);

/* findings.c */
const struct pane *findings_pane_of(const struct explorer *explorer);
/* That of the first finding. Null if there is none. */
const char *findings_headline(const struct table *table);

/* flat.c: Enter opens the row's function, or its group. */
bool act_on_function(struct explorer *explorer, struct pane *pane, enum verb verb);
/* The flat profile under the present settings, whatever its pane filters, groups or sorts. */
struct query flat_query_of_all_functions(const struct explorer *explorer);

/* suggestion.c. Its action is null if no key stands out. */
struct hint hint_for_screen(const struct explorer *explorer);
struct hint hint_for_row(const struct explorer *explorer);

/* metrics.c: adds the metric to the columns, or takes it away. True if it adds it. */
bool toggle_column(struct explorer *explorer, const char *metric);

/* links.c */
/* Selects the function: in the focused pane if that follows the selection, else in the flat one. */
void open_function(struct explorer *explorer, struct selection selection);
/* Shows the selection in the view that tells most about it. */
void open_selection(struct explorer *explorer);
void open_whole_program(struct explorer *explorer);
bool is_worth_linking(const struct explorer *explorer, enum view view);
enum view usual_linked_view(const struct explorer *explorer);
bool has_call_paths(const struct explorer *explorer);
/* Shows the change against the baseline, unless the view compares runs already. */
void open_comparison(struct explorer *explorer);
/* Shows the diff, if that is open, or else the flat profile with these rows. */
void open_grouping(struct explorer *explorer, enum grouping grouping);

/* page.c: the functions of a pane whose view has a page form. */
void page_pane_draw(struct explorer *explorer, struct pane *pane, struct canvas *canvas);
void page_pane_click(struct explorer *explorer, struct pane *pane, int x, int y);
bool page_pane_act(struct explorer *explorer, struct pane *pane, enum verb verb);
extern const struct hint page_pane_hints[];

#endif
