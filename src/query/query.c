/* Comparing, copying and printing queries, field by field from the table in fields.c. */
#include "prentice/query.h"

#include <string.h>

struct query query_default(void)
{
    return (struct query){.view = VIEW_FLAT, .selection = {.function_id = NO_ID}};
}

static const void *value_of(const struct query *query, const struct option_spec *field)
{
    return (const char *)query + field->offset;
}

static bool equal_in(const struct query *a, const struct query *b, const struct option_spec *field)
{
    const void *x = value_of(a, field), *y = value_of(b, field);
    return field->type->equal ? field->type->equal(x, y) : memcmp(x, y, field->type->size) == 0;
}

bool query_same_table(const struct query *a, const struct query *b)
{
    const struct option_spec *field;
    for (size_t i = 0; (field = query_field_at(i)); i++)
        if (!field->only_drawn && !equal_in(a, b, field))
            return false;
    return true;
}

bool settings_equal(const struct analysis_settings *a, const struct analysis_settings *b)
{
    return query_same_table(&(struct query){.settings = *a}, &(struct query){.settings = *b});
}

struct analysis_settings settings_copy(const struct analysis_settings *settings,
                                       struct arena *arena)
{
    struct query copy = {.settings = *settings};
    const struct option_spec *field;
    for (size_t i = 0; (field = query_field_at(i)); i++)
        if (field->type->keep)
            field->type->keep((char *)&copy + field->offset, arena);
    return copy.settings;
}

static bool is_listed(const char *name, const char *const *names)
{
    for (; names && *names; names++)
        if (same_text(*names, name))
            return true;
    return false;
}

void query_keep_view_options(struct query *query, const char *const *options)
{
    const struct query defaults = query_default();
    const struct option_spec *field;
    for (size_t i = 0; (field = query_field_at(i)); i++)
        if (field->for_some_views && !is_listed(field->name, options))
            memcpy((char *)query + field->offset, value_of(&defaults, field), field->type->size);
}

void query_add_options(const struct query *query, struct buffer *out)
{
    const struct query defaults = query_default();
    const struct option_spec *field;
    for (size_t i = 0; (field = query_field_at(i)); i++)
        if (field->name && !equal_in(query, &defaults, field))
            field->type->print(field, value_of(query, field), out);
}
