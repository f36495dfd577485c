/* Incremental search: the prompt, the pattern and its highlights. */
#include "tui/explorer.h"

#include <stdlib.h>
#include <string.h>

void search_free(struct search *search)
{
    pattern_free(search->compiled);
    search->compiled = NULL;
    search->pattern = NULL;
}

/* What is not a regular expression, such as "operator(", is looked for as it stands. */
static void set_pattern(struct explorer *explorer, const char *text)
{
    struct search *search = &explorer->search;
    struct error error = {0};
    struct buffer literal = {0};
    search_free(search);
    pattern_add_literal(&literal, text);
    if (!pattern_is_valid(text, &error))
        text = explorer_keep(explorer, buffer_text(&literal));
    search->compiled = pattern_new(text, CASE_SMART, &error);
    search->pattern = search->compiled ? text : NULL;
    free(literal.data);
}

static void return_to_origin(struct explorer *explorer)
{
    explorer_cancel_task(explorer);
    explorer->state = explorer->search.origin;
    explorer->search.highlights = false;
}

static void search(struct explorer *explorer, int direction, bool is_new)
{
    explorer->search.highlights = true;

    search_match(explorer, explorer_focus(explorer), direction, is_new);
}

static void change(struct explorer *explorer, const char *text)
{
    return_to_origin(explorer);
    if (!text)
        return;
    set_pattern(explorer, text);
    if (explorer->search.pattern)
        search(explorer, 1, true);
}

static bool accept(struct explorer *explorer, const char *text)
{
    struct state found = explorer->state;
    explorer->state = explorer->search.origin;
    state_remember(explorer);
    explorer->state = found;
    /* Looking again from the match stays there, and says so if there is none. */
    if (explorer->search.pattern)
        search(explorer, 1, text != NULL);
    return true;
}

void search_ask(struct explorer *explorer)
{
    static const struct question question = {
        .label = "Search:", .accept = accept, .change = change, .cancel = return_to_origin};
    if (explorer_focus(explorer)->kind->show_function) {
        explorer_say(explorer, "This pane has no rows to search; %s finds a function and shows it",
                     explorer_key(explorer, "palette"));
        return;
    }
    explorer->search.origin = explorer->state;
    dialog_ask(explorer, &question, NULL);
}

void search_again(struct explorer *explorer, int direction)
{
    if (explorer->search.pattern)
        search(explorer, direction, false);
    else
        explorer_say(explorer, "No search yet; %s starts one", explorer_key(explorer, "search"));
}

static void mark_match(struct canvas *canvas, int y, int first, int last)
{
    for (int x = first; x <= last; x++) {
        struct canvas_cell *cell = canvas_at(canvas, x, y);
        cell->reverse = cell->reverse || cell->role == ROLE_CURSOR;
        cell->role = ROLE_MATCH;
    }
}

void search_highlight(const struct search *search, struct canvas *canvas, struct rect line)
{
    if (!search->pattern || !search->highlights || !canvas_at(canvas, line.x, line.y))
        return;
    struct buffer text = {0};
    VEC(int) column_of_byte = {0};
    for (int x = line.x; x < smaller(canvas->width, line.x + line.width); x++) {
        if (canvas_at(canvas, x, line.y)->code_point)
            buffer_add_code_point(&text, canvas_at(canvas, x, line.y)->code_point);
        while (column_of_byte.count < text.length)
            vec_push(&column_of_byte, x);
    }
    size_t start, end;
    for (size_t at = 0; at < column_of_byte.count &&
                        pattern_find(search->compiled, text.data + at, &start, &end) && end > start;
         at += end)
        mark_match(canvas, line.y, column_of_byte.items[at + start],
                   column_of_byte.items[at + end - 1]);
    free(column_of_byte.items);
    free(text.data);
}
