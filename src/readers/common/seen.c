#include "readers/common/seen.h"

#include <string.h>

bool is_new_text(struct strings *seen, const char *text)
{
    size_t count = seen->all.count;
    return strings_id(seen, text, strlen(text)) == count;
}

bool is_new_key(struct map *seen, uint64_t key)
{
    if (map_get(seen, key) != NO_ID)
        return false;
    map_put(seen, key, 0);
    return true;
}
