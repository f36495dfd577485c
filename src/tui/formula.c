/* Defining a metric at a prompt. It becomes a column. */
#include "prentice/formula.h"
#include "tui/explorer.h"

#include <ctype.h>
#include <string.h>

static bool accept_formula(struct explorer *explorer, const char *answer)
{
    if (!answer)
        return true;
    struct query *query = &explorer->state.query;
    size_t count = query->settings.formulas.count, offset;
    const char **items = arena_alloc(&explorer->arena, (count + 1) * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = query->settings.formulas.items[i];
    items[count] = answer;
    struct text_list formulas = {items, count + 1};
    struct error error = {0};
    if (!check_formula(run_profile(&explorer->run), formulas, count, &offset, &error)) {
        /* The metric tree is the place for the list of all metrics. */
        char *list = strstr(error.message, "; it has ");
        if (list)
            *list = '\0';
        explorer_complain(explorer, "%c%s", toupper(*error.message), error.message + 1);
        explorer->prompt.cursor = offset;
        return false;
    }
    state_remember(explorer);
    query->settings.formulas = formulas;
    const char *name = trim(arena_copy(&explorer->arena, answer, strcspn(answer, "=")));
    if (!toggle_column(explorer, name))
        toggle_column(explorer, name); /* it was a column already, and stays one */
    if (view_descriptor(query->view)->formulas != SHOWS_ANY_FORMULA)
        state_show(explorer, view_default(run_profile(&explorer->run), true));
    return true;
}

void formula_ask(struct explorer *explorer)
{
    static const struct question question = {.label = "Formula:",
                                             .hint = "NAME=FORMULA, such as per_call=time/calls",
                                             .accept = accept_formula};
    dialog_ask(explorer, &question, NULL);
}
