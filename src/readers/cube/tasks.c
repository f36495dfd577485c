#include "readers/cube/tasks.h"

#include "prentice/text.h"

uint32_t cube_find_tasks(const struct anchor *anchor)
{
    for (uint32_t i = 0; i < anchor->cnodes.count; i++) {
        uint32_t region = map_get(&anchor->region_by_id, anchor->cnodes.items[i].region_id);
        if (region != NO_ID && same_text(anchor->regions.items[region].name, "TASKS") &&
            same_text(anchor->regions.items[region].role, "artificial"))
            return i;
    }
    return NO_ID;
}

/* A stub is a leaf outside TASKS with the region of one of TASKS's children. Cnodes are in
 * pre-order, so a subtree is a run of them, and a first child follows its parent. */
bool *cube_find_task_stubs(const struct anchor *anchor)
{
    const struct cube_cnode *cnodes = anchor->cnodes.items;
    size_t count = anchor->cnodes.count;
    bool *is_stub = xcalloc(count, sizeof *is_stub);
    uint32_t tasks = cube_find_tasks(anchor);
    if (tasks == NO_ID)
        return is_stub;

    struct map task_regions = {0};
    size_t end = (size_t)tasks + 1;
    for (; end < count && cnodes[end].parent != NO_ID && cnodes[end].parent >= tasks; end++)
        if (cnodes[end].parent == tasks)
            map_put(&task_regions, cnodes[end].region_id, 0);
    for (size_t i = 0; i < count; i++) {
        bool is_leaf = i + 1 == count || cnodes[i + 1].parent != i;
        is_stub[i] = is_leaf && (i < tasks || i >= end) &&
                     map_get(&task_regions, cnodes[i].region_id) != NO_ID;
    }
    map_free(&task_regions);
    return is_stub;
}
