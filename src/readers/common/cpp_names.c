#include "readers/common/cpp_names.h"

#include "prentice/text.h"

#include <string.h>

size_t cpp_name_without_arguments(const char *name, const char **rest)
{
    const char *clone = strstr(name, " [clone ");
    size_t whole = clone ? (size_t)(clone - name) : strlen(name), end = whole;
    *rest = name + whole;

    /* Only qualifiers such as " const &" may follow the list. */
    while (end && name[end - 1] != ')')
        end--;
    if (!end || end + strspn(name + end, " &constvlaie") < whole)
        return whole;
    for (size_t depth = 0; --end;) {
        depth += name[end] == ')';
        if (name[end] == '(' && !--depth)
            return end;
    }
    return whole;
}

const char *cpp_name_without_return_type(const char *name)
{
    if (!ends_with(name, ">"))
        return name;
    /* The type ends at the last blank outside all brackets. An operator's own name may hold both.
     */
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at && (depth || !starts_with(at, "operator")); at++) {
        if (strchr("<([{", *at))
            depth++;
        else if (strchr(">)]}", *at))
            depth--;
        else if (*at == ' ' && !depth && !starts_with(at, " const::"))
            start = at + 1;
    }
    return start;
}
