/* The explorer's parts, and what they call in each other.
 *
 * Keys edit the state. From the state each pane derives a query; a pane whose table was built for
 * another query is stale, and the worker rebuilds it. The screen is drawn from state and tables. */
#ifndef TUI_EXPLORER_H
#define TUI_EXPLORER_H

#include "prentice/export.h"
#include "prentice/pattern.h"
#include "prentice/tui.h"
#include "tui/dialog.h"
#include "tui/job.h"
#include "tui/keymap.h"
#include "tui/paint.h"
#include "tui/panes/pane.h"
#include "tui/run.h"

enum { MOST_PANES = 4 };

struct layout {
    int width, height;
    /* The lines above the panes; -1 for those that have no room. */
    int header_y, choices_y, tabs_y, finding_y, warning_y;
    struct rect body;
    enum view shown[MOST_PANES];
    size_t shown_count;
    struct rect tabs[VIEW_COUNT]; /* as last drawn */
};

struct search {
    const char *pattern; /* a valid regular expression, or null */
    struct pattern *compiled;
    bool highlights;
    struct state origin; /* before the prompt */
};

struct explorer {
    const struct tui_options *options;
    struct terminal *terminal;
    struct keymap keymap;
    bool ascii;

    struct worker worker;
    struct job *task; /* waits for the worker, and goes before the filling of panes */
    struct catalog *catalog;
    struct run run;

    struct state state;
    VEC(struct state) history;
    struct text_list source_dirs; /* outside the state, so that Back does not drop one */
    struct strings strings;
    struct arena arena; /* for the arrays that states and queries borrow */

    struct pane panes[VIEW_COUNT];
    VEC(struct content) earlier; /* what the panes showed before, the oldest first */
    struct layout layout;
    struct dialog dialog;
    struct prompt prompt;
    struct popup popup;
    struct search search;
    const char *export_path;

    const char *message; /* until the next key */
    enum role message_role;
    VEC(const char *) config_faults;
    struct error ending; /* why it ends, unless the user quits */
    bool done;
};

/* explorer.c */
const char *explorer_keep(struct explorer *explorer, const char *text); /* null stays null */
const char *const *explorer_keep_list(struct explorer *explorer, const char *const *list,
                                      size_t count);
void explorer_say(struct explorer *explorer, const char *format, ...) PRINTF_LIKE(2, 3);
void explorer_complain(struct explorer *explorer, const char *format, ...) PRINTF_LIKE(2, 3);
/* The name of the action's first key, for messages. */
const char *explorer_key(struct explorer *explorer, const char *action);
struct pane *explorer_focus(struct explorer *explorer);
bool explorer_has(const struct explorer *explorer, enum view view);
/* Takes the place of whatever the worker is doing or waiting to do. */
void explorer_start_task(struct explorer *explorer, struct job *job);
const struct job *explorer_task(const struct explorer *explorer); /* running or waiting; or null */
void explorer_cancel_task(struct explorer *explorer);
/* After any change: lays the panes out and brings their cursors in line. */
void explorer_settle(struct explorer *explorer);
bool explorer_is_ready(struct explorer *explorer); /* for a key that needs the focused rows */
void explorer_run_action(struct explorer *explorer, const struct action *action);
void explorer_key_press(struct explorer *explorer, struct press press);
void explorer_quit(struct explorer *explorer);
void explorer_redraw(struct explorer *explorer);

/* state.c */
void state_start(struct explorer *explorer);
void state_remember(struct explorer *explorer); /* before each step that Back undoes */
void state_back(struct explorer *explorer);
void state_select(struct explorer *explorer, struct selection selection);
struct selection state_selection_of(struct explorer *explorer, const struct row *row);
void state_show(struct explorer *explorer, enum view view);
/* One step: selects, and shows the view at the selection. */
void state_jump(struct explorer *explorer, struct selection selection, enum view view);
void state_switch_view(struct explorer *explorer, int view);

/* layout.c */
void layout_arrange(struct explorer *explorer);
void layout_next_pane(struct explorer *explorer, int direction);
void layout_focus(struct explorer *explorer, enum view view); /* one that shows */
void layout_maximise(struct explorer *explorer);
void layout_next_linked(struct explorer *explorer);

/* screen.c and header.c */
void screen_draw(struct explorer *explorer);
void header_draw(struct explorer *explorer, struct canvas *canvas);
const struct pane *header_pane(const struct explorer *explorer); /* the one that it describes */
const char *header_choices(const struct explorer *explorer);     /* or null */
const char *header_implausible(const struct explorer *explorer); /* that warning, or null */
bool header_needs_choices_line(
    const struct explorer *explorer); /* they do not fit beside the run */
size_t header_warning_count(const struct explorer *explorer);

/* mouse.c */
void mouse_press(struct explorer *explorer, struct press press);

/* search.c and search_job.c */
void search_ask(struct explorer *explorer);
void search_again(struct explorer *explorer, int direction);
void search_free(struct search *search);
void search_highlight(const struct search *search, struct canvas *canvas, struct rect line);

void search_tree_position(struct explorer *explorer, struct pane *pane, enum tree_goal goal,
                          path_id from);
void search_match(struct explorer *explorer, struct pane *pane, int direction, bool is_new);

/* menus.c */
void menu_statistic(struct explorer *explorer);
void menu_grouping(struct explorer *explorer);
void menu_sort(struct explorer *explorer);
bool column_can_sort(const struct column *column);
void sort_by(struct explorer *explorer, const char *key); /* again reverses it */
void sort_reverse(struct explorer *explorer);
void sort_step(struct explorer *explorer, int direction);

/* baselines.c */
struct baselines baselines_of_options(struct explorer *explorer);
void baselines_pick(struct explorer *explorer);
/* If the view compares runs and there is no other yet, loads or asks for one. */
void baselines_provide(struct explorer *explorer, enum view view);
/* Appends a --baseline for each. */
void baselines_add_options(const struct explorer *explorer, struct buffer *out);

/* palette.c */
void palette_open(struct explorer *explorer);
bool palette_is_open(const struct explorer *explorer);
/* Once the palette has closed, gives up listing the functions for it. */
void palette_drop_listing(struct explorer *explorer);

/* formula.c */
void formula_ask(struct explorer *explorer);

/* filters.c */
void filters_filter(struct explorer *explorer);
void filters_ranks(struct explorer *explorer);
void filters_threads(struct explorer *explorer);
void filters_window(struct explorer *explorer);
void filters_across(struct explorer *explorer);
/* Without a step of its own to undo. */
void filters_compare_across(struct explorer *explorer, enum across by);
void filters_focus(struct explorer *explorer);
void filters_focus_pattern(struct explorer *explorer);
void filters_hide(struct explorer *explorer);
void filters_fold_mpi(struct explorer *explorer);
void filters_threshold(struct explorer *explorer);
void filters_short_names(struct explorer *explorer);
void filters_reset(struct explorer *explorer);
/* The run's ranks on the host, as a list; null if there are none. */
const char *ranks_of_host(struct explorer *explorer, const char *host);

/* export.c */
void export_to_chosen_file(struct explorer *explorer);
void export_to_clipboard(struct explorer *explorer);
void export_text_to_clipboard(struct explorer *explorer, const char *text, size_t length);

/* command_line.c */
void page_command_line(struct explorer *explorer);

/* editor.c */
void editor_open(struct explorer *explorer);
void ask_source_directory(struct explorer *explorer);

/* pages.c */
void page_help(struct explorer *explorer);
void page_details(struct explorer *explorer);
void page_warnings(struct explorer *explorer);

#endif
