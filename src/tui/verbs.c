#include "tui/verbs.h"

#include "tui/paint.h"

bool list_step(size_t *cursor, size_t count, int height, enum verb verb)
{
    size_t last = count ? count - 1 : 0;
    size_t step = verb == VERB_UP || verb == VERB_DOWN ? 1 : (size_t)larger(1, height);
    if (verb == VERB_UP || verb == VERB_PAGE_UP)
        *cursor = *cursor > step ? *cursor - step : 0;
    else if (verb == VERB_DOWN || verb == VERB_PAGE_DOWN)
        *cursor = *cursor + step < last ? *cursor + step : last;
    else if (verb == VERB_FIRST || verb == VERB_LAST)
        *cursor = verb == VERB_FIRST ? 0 : last;
    else
        return false;
    return true;
}
