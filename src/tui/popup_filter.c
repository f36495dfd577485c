/* Which items of a menu match what has been typed, and how well. Case never counts. */
#include "tui/popup.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* From the best to the worst. For "send": "send", "sendrecv", "MPI_Send", "MPI_Isend", and an item
 * that only its description or its other name finds. */
enum fit { FIT_WHOLE, FIT_START, FIT_WORD_START, FIT_INSIDE, FIT_ELSEWHERE, FIT_NONE };

static enum fit fit_in_label(const char *label, const char *word)
{
    label = skip_blanks(label);
    const char *found = strcasestr(label, word);
    if (!found)
        return FIT_NONE;
    if (found == label)
        return label[strlen(word)] ? FIT_START : FIT_WHOLE;
    for (; found; found = strcasestr(found + 1, word))
        if (!isalnum((unsigned char)found[-1]))
            return FIT_WORD_START;
    return FIT_INSIDE;
}

static enum fit fit_of_word(const struct popup_item *item, const char *word)
{
    enum fit fit = fit_in_label(item->label, word);
    if (fit != FIT_NONE)
        return fit;
    if (strcasestr(item->text, word) || (item->other_name && strcasestr(item->other_name, word)))
        return FIT_ELSEWHERE;
    return FIT_NONE;
}

/* Every word must be found, in any order, and an item fits as well as its worst word. */
static enum fit fit_of_item(const struct popup_item *item, char *const *words, size_t count)
{
    enum fit worst = FIT_WHOLE;
    for (size_t i = 0; i < count && worst != FIT_NONE; i++) {
        enum fit fit = fit_of_word(item, words[i]);
        if (fit > worst)
            worst = fit;
    }
    return worst;
}

void popup_filter(struct popup *popup)
{
    char *typed = xstrdup(buffer_text(&popup->filter.text)), *rest = typed;
    VEC(char *) words = {0};
    for (char *word; (word = strsep(&rest, " "));)
        if (*word)
            vec_push(&words, word);
    enum fit *fits = xcalloc(popup->items.count, sizeof *fits);
    for (size_t i = 0; i < popup->items.count; i++)
        fits[i] = fit_of_item(&popup->items.items[i], words.items, words.count);

    /* Items that fit equally well keep their order. */
    popup->matches.count = popup->cursor = popup->top = 0;
    for (enum fit fit = FIT_WHOLE; fit < FIT_NONE; fit++)
        for (uint32_t i = 0; i < popup->items.count; i++)
            if (fits[i] == fit)
                vec_push(&popup->matches, i);
    free(fits);
    free(words.items);
    free(typed);
}

bool popup_has_word(const struct popup *popup, const char *start)
{
    for (size_t i = 0; i < popup->items.count; i++)
        if (fit_in_label(popup->items.items[i].label, start) <= FIT_WORD_START)
            return true;
    return false;
}
