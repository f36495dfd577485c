#include "views/building.h"

struct fact_row {
    struct linked_row linked;
    const char *section, *key, *value;
};

#define AT(member) offsetof(struct fact_row, member)

static const struct column columns[] = {
    {"section", "Section", "", CELL_TEXT, AT(section), FOR_ALL, 1},
    {"key", "Key", "", CELL_TEXT, AT(key), FOR_ALL, 0},
    {"value", "Value", "", CELL_PRINTED, AT(value), FOR_ALL, 0},
};

struct table *build_overview(struct request *request)
{
    struct table *table = table_new(sizeof(struct fact_row), columns, COUNT_OF(columns));
    table->title = "Overview";
    for (size_t i = 0; i < request->profile->facts.count; i++) {
        const struct fact *fact = &request->profile->facts.items[i];
        struct fact_row *row = table_add_row(table);
        *row =
            (struct fact_row){{row->linked.row, VIEW_COUNT}, fact->section, fact->key, fact->value};
    }
    return arranged(request, table, NULL);
}
