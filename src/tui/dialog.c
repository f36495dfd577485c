#include "tui/explorer.h"

#include <string.h>

void dialog_ask(struct explorer *explorer, const struct question *question, const char *answer)
{
    struct prompt *prompt = &explorer->prompt;
    explorer->dialog.question = question;
    prompt->label = question->label;
    prompt->hint = question->hint;
    prompt->kind = question->kind;
    prompt_set_text(prompt, answer ? answer : "");
}

void dialog_prompt_key(struct explorer *explorer, uint32_t key)
{
    struct prompt *prompt = &explorer->prompt;
    const struct question *question = explorer->dialog.question;
    enum prompt_outcome outcome = prompt_key(prompt, key);
    const char *answer = prompt->text.length ? explorer_keep(explorer, prompt->text.data) : NULL;

    /* The prompt closes first, since the answer may lead to another question. */
    if (outcome == PROMPT_ACCEPTED || outcome == PROMPT_CANCELLED)
        prompt->label = NULL;
    if (outcome == PROMPT_ACCEPTED && !question->accept(explorer, answer))
        prompt->label = question->label;
    else if (outcome == PROMPT_CANCELLED && question->cancel)
        question->cancel(explorer);
    else if (outcome == PROMPT_CHANGED && question->change)
        question->change(explorer, answer);
}

struct popup *dialog_popup(struct explorer *explorer, const char *title,
                           void (*choose)(struct explorer *explorer, size_t index))
{
    explorer->dialog.choose = choose;
    explorer->dialog.opened_by = NULL;
    explorer->dialog.types_every_letter = false;
    explorer->dialog.moved_by = 0;
    popup_start(&explorer->popup, title, choose != NULL, explorer->layout.body);
    return &explorer->popup;
}

static bool moves_up_or_down(const struct action *action)
{
    size_t unused = 0;
    return action && action->run_with == pane_act &&
           list_step(&unused, 0, 1, (enum verb)action->argument);
}

/* Until something is typed, the letters that move (j, k, g and G) still do. So does the one that
 * quits, unless a choice has a word that starts with it. */
static bool acts_as_command(const struct explorer *explorer, uint32_t letter,
                            const struct action *action)
{
    if (!action || explorer->popup.filter.text.length || explorer->dialog.types_every_letter)
        return false;
    if (action->run == explorer_quit)
        return !popup_has_word(&explorer->popup, (const char[]){(char)letter, '\0'});
    return moves_up_or_down(action);
}

/* A letter that has just moved the cursor may have been the start of a word: of "group", the g
 * moves, and the r makes the filter "gr". */
static void type_into_menu(struct popup *popup, uint32_t moved_by, uint32_t key)
{
    if (moved_by && key_is_text(key)) {
        prompt_key(&popup->filter, moved_by);
        prompt_key(&popup->filter, key);
        popup_filter(popup);
        if (popup->matches.count)
            return;
        prompt_set_text(&popup->filter, "");
    }
    if (prompt_key(&popup->filter, key) == PROMPT_CHANGED)
        popup_filter(popup);
}

static enum popup_outcome menu_key(struct explorer *explorer, uint32_t key,
                                   const struct action *action)
{
    struct popup *popup = &explorer->popup;
    uint32_t moved_by = explorer->dialog.moved_by;
    explorer->dialog.moved_by = 0;
    if (key == PRESS_ENTER)
        return popup_act(popup, VERB_OPEN);
    if (key == PRESS_ESCAPE || key == CONTROL('G') ||
        (key == PRESS_BACKSPACE && !popup->filter.text.length))
        return POPUP_DISMISSED;

    bool is_command = action && (!key_is_text(key) || acts_as_command(explorer, key, action));
    if (is_command && moves_up_or_down(action)) {
        explorer->dialog.moved_by = key_is_text(key) ? key : 0;
        popup_act(popup, (enum verb)action->argument);
    } else if (is_command && (action->run == explorer_quit || action->run == explorer_redraw)) {
        action->run(explorer);
    } else {
        type_into_menu(popup, moved_by, key);
    }
    return POPUP_STAYS;
}

/* The choice may open another pop-up in the place of this one. */
static void answer_menu(struct explorer *explorer)
{
    struct popup *popup = &explorer->popup;
    popup->is_answered = true;
    explorer->dialog.choose(explorer, popup->matches.items[popup->cursor]);
    if (popup->is_answered)
        popup_close(popup);
}

bool dialog_popup_key(struct explorer *explorer, struct press press, const struct action *action)
{
    struct popup *popup = &explorer->popup;
    enum popup_outcome outcome = POPUP_STAYS;
    if (key_is_mouse(press.key))
        outcome = popup_mouse(popup, press);
    else if (popup->is_menu)
        outcome = menu_key(explorer, press.key, action);
    else if (!action)
        return true;
    else if (action->run == state_back || action == explorer->dialog.opened_by)
        outcome = POPUP_DISMISSED;
    else if (action->run == export_to_clipboard && popup->to_copy)
        export_text_to_clipboard(explorer, popup->to_copy, strlen(popup->to_copy));
    else if (action->run_with == pane_act)
        outcome = popup_act(popup, (enum verb)action->argument);
    else
        return false;

    if (outcome == POPUP_CHOSEN)
        answer_menu(explorer);
    else if (outcome == POPUP_DISMISSED)
        popup_close(popup);
    return true;
}
