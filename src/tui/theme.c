#include "tui/theme.h"

#include "tui/config.h"
#include "tui/embedded.h"

#include <stdlib.h>
#include <string.h>

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_TEXT] = "text",
    [ROLE_DIM] = "dim",
    [ROLE_TITLE] = "title",
    [ROLE_HEADING] = "heading",
    [ROLE_SORTED_HEADING] = "sorted_heading",
    [ROLE_BORDER] = "border",
    [ROLE_TAB] = "tab",
    [ROLE_ACTIVE_TAB] = "active_tab",
    [ROLE_KEY] = "key",
    [ROLE_CURSOR] = "cursor",
    [ROLE_LINKED_CURSOR] = "linked_cursor",
    [ROLE_MATCH] = "match",
    [ROLE_WARNING] = "warning",
    [ROLE_ERROR] = "error",
    [ROLE_BAR] = "bar",
    [ROLE_BAR_MPI] = "bar_mpi",
    [ROLE_BAR_PEAK] = "bar_peak",
    [ROLE_MEAN_LINE] = "mean_line",
    [ROLE_HEAT_1] = "heat_1",
    [ROLE_HEAT_2] = "heat_2",
    [ROLE_HEAT_3] = "heat_3",
    [ROLE_HEAT_4] = "heat_4",
    [ROLE_HEAT_5] = "heat_5",
    [ROLE_GROUP_USER] = "group_user",
    [ROLE_GROUP_MPI] = "group_mpi",
    [ROLE_GROUP_THREADS] = "group_threads",
    [ROLE_GROUP_GPU] = "group_gpu",
    [ROLE_GROUP_OTHER] = "group_other",
    [ROLE_SLOWER] = "slower",
    [ROLE_FASTER] = "faster",
    [ROLE_KEYWORD] = "keyword",
    [ROLE_COMMENT] = "comment",
    [ROLE_STRING] = "string",
    [ROLE_DIRECTIVE] = "directive",
};

/* In the order of their numbers, from DEFAULT_COLOUR; and of their bits. */
static const char *const colour_names[] = {"default", "black",   "red",  "green", "yellow",
                                           "blue",    "magenta", "cyan", "white"};
static const char *const style_names[] = {"bold", "dim", "underline", "reverse"};

struct theme_reader {
    struct theme *theme;
    int colour_count;
    const char *origin;
    struct error *error;
};

const char *theme_role_name(enum role role)
{
    return role_names[role];
}

static int find_name(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++)
        if (same_text(names[i], name))
            return (int)i;
    return -1;
}

static bool read_one_colour(const cJSON *item, int *colour)
{
    if (cJSON_IsNumber(item)) {
        *colour = item->valueint;
        return *colour >= 0 && *colour <= 255 && *colour == item->valuedouble;
    }
    int index = find_name(colour_names, COUNT_OF(colour_names), cJSON_GetStringValue(item));
    *colour = index + DEFAULT_COLOUR;
    return index >= 0;
}

/* Of a list, the first colour that the terminal has. */
static bool read_colour(const cJSON *value, int colour_count, short *result)
{
    bool is_list = cJSON_IsArray(value), found = false;
    for (const cJSON *item = is_list ? value->child : value; item;
         item = is_list ? item->next : NULL) {
        int colour;
        if (!read_one_colour(item, &colour))
            return false;
        if (!found && colour < colour_count) {
            *result = (short)colour;
            found = true;
        }
    }
    return true;
}

static bool read_styles(const cJSON *value, unsigned *styles)
{
    if (!cJSON_IsArray(value))
        return false;
    for (const cJSON *item = value->child; item; item = item->next) {
        int bit = find_name(style_names, COUNT_OF(style_names), cJSON_GetStringValue(item));
        if (bit < 0)
            return false;
        *styles |= 1U << bit;
    }
    return true;
}

/* Returns what is wrong, or null. */
static const char *read_property(const cJSON *item, int colour_count, struct look *look)
{
    static const char not_a_colour[] =
        "must be a colour's name, a number from 0 to 255, or a list of those";
    if (same_text(item->string, "colour"))
        return read_colour(item, colour_count, &look->colour) ? NULL : not_a_colour;
    if (same_text(item->string, "background"))
        return read_colour(item, colour_count, &look->background) ? NULL : not_a_colour;
    if (same_text(item->string, "style"))
        return read_styles(item, &look->styles)
                   ? NULL
                   : "must be a list of \"bold\", \"dim\", \"underline\" and \"reverse\"";
    return "is unknown; expected \"colour\", \"background\" or \"style\"";
}

static bool read_role(const struct theme_reader *reader, const cJSON *entry)
{
    int role = find_name(role_names, ROLE_COUNT, entry->string);
    if (role < 0)
        return fail(reader->error, "%s: unknown role \"%s\"", reader->origin, entry->string);
    if (!cJSON_IsObject(entry))
        return fail(reader->error, "%s: \"%s\" must be an object", reader->origin, entry->string);
    struct look look = {.colour = DEFAULT_COLOUR, .background = DEFAULT_COLOUR};
    for (const cJSON *item = entry->child; item; item = item->next) {
        const char *fault = read_property(item, reader->colour_count, &look);
        if (fault)
            return fail(reader->error, "%s: \"%s\" of \"%s\" %s", reader->origin, item->string,
                        entry->string, fault);
    }
    reader->theme->looks[role] = look;
    return true;
}

/* Deletes `roles`, which is null after a failure. */
static bool read_roles(const struct theme_reader *reader, cJSON *roles)
{
    bool ok = roles != NULL;
    for (const cJSON *entry = ok ? roles->child : NULL; ok && entry; entry = entry->next)
        ok = read_role(reader, entry);
    cJSON_Delete(roles);
    return ok;
}

static bool read_file(struct theme_reader reader, const char *path)
{
    reader.origin = path;
    return read_roles(&reader, config_read(path, "roles", reader.error));
}

static bool read_built_in(struct theme_reader reader, const char *name)
{
    reader.origin = name;
    for (const struct embedded *theme = embedded_themes; theme->name; theme++)
        if (same_text(theme->name, name))
            return read_roles(&reader, config_parse(theme->text, name, "roles", reader.error));
    struct buffer names = {0};
    for (const struct embedded *theme = embedded_themes; theme->name; theme++)
        buffer_format(&names, "%s%s", names.length ? ", " : "", theme->name);
    fail(reader.error, "no theme is called '%s'; there are %s", name, buffer_text(&names));
    free(names.data);
    return false;
}

static bool read_choice(struct theme_reader reader, const char *choice)
{
    if (choice && (strchr(choice, '/') || ends_with(choice, ".json")))
        return read_file(reader, choice);
    char *name = choice ? xformat("themes/%s.json", choice) : xstrdup("theme.json");
    char *path = config_find(name);
    bool ok = path ? read_file(reader, path) : !choice || read_built_in(reader, choice);
    free(path);
    free(name);
    return ok;
}

bool theme_load(struct theme *theme, const char *choice, int colour_count, struct error *error)
{
    const char *no_colour = getenv("NO_COLOR");
    if (no_colour && *no_colour && !choice)
        colour_count = 0;
    struct theme_reader reader = {.theme = theme, .colour_count = colour_count, .error = error};
    *theme = (struct theme){0};
    if (!read_built_in(reader, colour_count < 8 ? "monochrome" : "default"))
        return false;
    struct theme chosen = *theme;
    reader.theme = &chosen;
    if (!read_choice(reader, choice))
        return false;
    *theme = chosen;
    return true;
}
