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
    popup_start(&explorer->popup, title, choose != NULL, explorer->layout.body);
    return &explorer->popup;
}

bool dialog_popup_key(struct explorer *explorer, struct press press, const struct action *action)
{
    struct popup *popup = &explorer->popup;
    enum popup_outcome outcome = POPUP_STAYS;
    if (key_is_mouse(press.key))
        outcome = popup_mouse(popup, press);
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
        explorer->dialog.choose(explorer, popup->cursor);
    if (outcome != POPUP_STAYS)
        popup_close(popup);
    return true;
}
