#include "tui/keymap.h"

#include "prentice/tui.h"
#include "tui/config.h"

#include <stdlib.h>
#include <string.h>

static uint32_t find_action(const char *name)
{
    for (uint32_t i = 0; all_actions()[i].name; i++)
        if (same_text(all_actions()[i].name, name))
            return i;
    return NO_ID;
}

static void bind_defaults(struct keymap *keymap, uint32_t action)
{
    char *names = xstrdup(all_actions()[action].keys), *rest = names;
    for (const char *name; (name = strsep(&rest, " "));)
        if (map_get(&keymap->action_by_key, key_parse(name)) == NO_ID)
            map_put(&keymap->action_by_key, key_parse(name), action);
    free(names);
}

void keymap_init(struct keymap *keymap)
{
    *keymap = (struct keymap){0};
    for (uint32_t i = 0; all_actions()[i].name; i++)
        bind_defaults(keymap, i);
}

static bool bind_entry(struct keymap *keymap, const cJSON *entry, const char *path,
                       struct error *error)
{
    uint32_t action = find_action(entry->string);
    if (action == NO_ID)
        return fail(error, "%s: unknown action \"%s\"", path, entry->string);
    if (!cJSON_IsArray(entry))
        return fail(error, "%s: \"%s\" must be a list of keys", path, entry->string);
    for (const cJSON *item = entry->child; item; item = item->next) {
        const char *name = cJSON_IsString(item) ? item->valuestring : "";
        uint32_t key = key_parse(name);
        if (key == PRESS_NONE)
            return fail(error, "%s: \"%s\" of \"%s\" is not a key that can be bound", path, name,
                        entry->string);
        uint32_t other = map_get(&keymap->action_by_key, key);
        if (other != NO_ID && other != action)
            return fail(error, "%s: \"%s\" is given to both \"%s\" and \"%s\"", path, name,
                        all_actions()[other].name, entry->string);
        map_put(&keymap->action_by_key, key, action);
    }
    return true;
}

static bool bind_all(struct keymap *keymap, const cJSON *entries, const char *path,
                     struct error *error)
{
    for (const cJSON *entry = entries->child; entry; entry = entry->next)
        if (!bind_entry(keymap, entry, path, error))
            return false;
    for (uint32_t i = 0; all_actions()[i].name; i++)
        if (!cJSON_GetObjectItemCaseSensitive(entries, all_actions()[i].name))
            bind_defaults(keymap, i);
    return true;
}

bool keymap_load(struct keymap *keymap, struct error *error)
{
    char *path = config_find("keys.json");
    if (!path)
        return true;
    cJSON *entries = config_read(path, "keys", error);
    struct keymap own = {0};
    bool ok = entries && bind_all(&own, entries, path, error);
    keymap_free(ok ? keymap : &own);
    if (ok)
        *keymap = own;
    cJSON_Delete(entries);
    free(path);
    return ok;
}

void keymap_free(struct keymap *keymap)
{
    map_free(&keymap->action_by_key);
}

const struct action *keymap_action(const struct keymap *keymap, uint32_t key)
{
    uint32_t action = map_get(&keymap->action_by_key, key);
    return action == NO_ID ? NULL : &all_actions()[action];
}

void keymap_add_keys(const struct keymap *keymap, const char *action_name, size_t most,
                     struct buffer *out)
{
    uint32_t action = find_action(action_name);
    for (size_t i = 0, added = 0; i < keymap->action_by_key.entries.count && added < most; i++) {
        struct map_entry entry = keymap->action_by_key.entries.items[i];
        if (entry.value != action)
            continue;
        if (added++)
            buffer_add_char(out, ' ');
        key_add_name(out, (uint32_t)entry.key);
    }
}

bool tui_key_help(size_t index, struct key_help *help)
{
    for (size_t i = 0; i <= index; i++)
        if (!all_actions()[i].name)
            return false;
    const struct action *action = &all_actions()[index];
    *help =
        (struct key_help){.section = action->section, .action = action->name, .help = action->help};
    snprintf(help->keys, sizeof help->keys, "%s", action->keys);
    return true;
}
