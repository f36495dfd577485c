#include "prentice/signature.h"

#include "prentice/text.h"

#include <ctype.h>
#include <string.h>

static bool follows_operator(const char *name, const char *at)
{
    while (at > name && strchr("<>-=", at[-1]))
        at--;
    return at - name >= 8 && starts_with(at - 8, "operator");
}

/* Not Python's <module>, nor operator<<, nor "(anonymous namespace)". */
static bool opens_list(const char *name, const char *at)
{
    char open = *at;
    if (at == name)
        return false;
    if (open == '(' && at[-1] == ')')
        return true;
    return (isalnum((unsigned char)at[-1]) || at[-1] == '_' || (open == '(' && at[-1] == '>')) &&
           !(open == '<' && follows_operator(name, at));
}

/* The bracket that closes the one at `at`, or null. */
static const char *list_end(const char *at, char open, char close)
{
    for (size_t depth = 0; *at; at++) {
        if (*at == open)
            depth++;
        else if (*at == close && !(close == '>' && at[-1] == '-') && --depth == 0)
            return at;
    }
    return NULL;
}

bool signature_next_list(const char *name, const char *from, const char *brackets,
                         struct name_list_span *list)
{
    for (const char *at = from; (at = strpbrk(at, brackets)); at++)
        if (opens_list(name, at)) {
            *list = (struct name_list_span){at, list_end(at, *at, *at == '<' ? '>' : ')')};
            return list->close != NULL;
        }
    return false;
}
