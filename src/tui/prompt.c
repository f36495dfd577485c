#include "tui/prompt.h"

#include "tui/keys.h"
#include "tui/paint.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void replace(struct prompt *prompt, size_t start, size_t end, const char *text)
{
    struct buffer changed = {0};
    buffer_add_bytes(&changed, buffer_text(&prompt->text), start);
    buffer_add(&changed, text);
    prompt->cursor = changed.length;
    buffer_add(&changed, buffer_text(&prompt->text) + end);
    free(prompt->text.data);
    prompt->text = changed;
}

void prompt_set_text(struct prompt *prompt, const char *text)
{
    replace(prompt, 0, prompt->text.length, text);
}

static size_t character_after(const struct prompt *prompt, size_t offset)
{
    const char *text = buffer_text(&prompt->text), *at = text + offset;
    if (*at)
        text_next(&at);
    return (size_t)(at - text);
}

static size_t character_before(const struct prompt *prompt)
{
    size_t offset = 0;
    for (size_t next; (next = character_after(prompt, offset)) < prompt->cursor;)
        offset = next;
    return offset;
}

static size_t word_before(const struct prompt *prompt)
{
    static const char separators[] = " /|,";
    const char *text = buffer_text(&prompt->text);
    size_t offset = prompt->cursor;
    while (offset && strchr(separators, text[offset - 1]))
        offset--;
    while (offset && !strchr(separators, text[offset - 1]))
        offset--;
    return offset;
}

char *prompt_path(const char *answer)
{
    const char *home = getenv("HOME");
    return home && starts_with(answer, "~/") ? xformat("%s%s", home, answer + 1) : xstrdup(answer);
}

/* What all the directory's names that start with `start` share, or null if there are none. */
static char *shared_start(const char *directory, const char *start, size_t *matches)
{
    char *shared = NULL;
    DIR *listing = opendir(*directory ? directory : ".");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!starts_with(entry->d_name, start) || (*entry->d_name == '.' && !*start))
            continue;
        if (!(*matches)++)
            shared = xstrdup(entry->d_name);
        size_t length = 0;
        while (shared[length] && shared[length] == entry->d_name[length])
            length++;
        shared[length] = '\0';
    }
    if (listing)
        closedir(listing);
    return shared;
}

static void complete_path(struct prompt *prompt)
{
    char *path = prompt_path(buffer_text(&prompt->text));
    const char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path;
    char *directory = xstrndup(path, (size_t)(start - path));
    size_t matches = 0;
    char *name = shared_start(directory, start, &matches);
    if (name) {
        char *whole = xformat("%s%s", directory, name);
        struct stat status;
        replace(prompt, prompt->text.length, prompt->text.length, name + strlen(start));
        if (matches == 1 && stat(whole, &status) == 0 && S_ISDIR(status.st_mode))
            replace(prompt, prompt->cursor, prompt->cursor, "/");
        free(whole);
    }
    free(name);
    free(directory);
    free(path);
}

static void insert(struct prompt *prompt, uint32_t key)
{
    struct buffer character = {0};
    buffer_add_code_point(&character, key);
    replace(prompt, prompt->cursor, prompt->cursor, buffer_text(&character));
    free(character.data);
}

static void edit(struct prompt *prompt, uint32_t key)
{
    if (key_is_text(key))
        insert(prompt, key);
    else if (key == PRESS_LEFT || key == CONTROL('B'))
        prompt->cursor = character_before(prompt);
    else if (key == PRESS_RIGHT || key == CONTROL('F'))
        prompt->cursor = character_after(prompt, prompt->cursor);
    else if (key == PRESS_HOME || key == CONTROL('A'))
        prompt->cursor = 0;
    else if (key == PRESS_END || key == CONTROL('E'))
        prompt->cursor = prompt->text.length;
    else if (key == PRESS_BACKSPACE)
        replace(prompt, character_before(prompt), prompt->cursor, "");
    else if (key == PRESS_DELETE || key == CONTROL('D'))
        replace(prompt, prompt->cursor, character_after(prompt, prompt->cursor), "");
    else if (key == CONTROL('W'))
        replace(prompt, word_before(prompt), prompt->cursor, "");
    else if (key == CONTROL('K'))
        replace(prompt, prompt->cursor, prompt->text.length, "");
    else if (key == CONTROL('U'))
        replace(prompt, 0, prompt->text.length, "");
    else if (key == PRESS_TAB && prompt->kind == ANSWER_PATH)
        complete_path(prompt);
}

enum prompt_outcome prompt_key(struct prompt *prompt, uint32_t key)
{
    if (prompt->kind == ANSWER_YES_OR_NO)
        return key == 'y' || key == 'Y' ? PROMPT_ACCEPTED : PROMPT_CANCELLED;
    if (key == PRESS_ENTER)
        return PROMPT_ACCEPTED;
    if (key == PRESS_ESCAPE || key == CONTROL('G'))
        return PROMPT_CANCELLED;
    char *before = xstrdup(buffer_text(&prompt->text));
    edit(prompt, key);
    bool changed = !same_text(before, buffer_text(&prompt->text));
    free(before);
    return changed ? PROMPT_CHANGED : PROMPT_UNCHANGED;
}

int prompt_draw(const struct prompt *prompt, struct canvas *canvas, int y)
{
    int x = canvas_text(canvas, 0, y, canvas->width * 2 / 3, prompt->label, ROLE_KEY) + 1;
    char *before = xstrndup(buffer_text(&prompt->text), prompt->cursor);
    const char *shown = before;
    while (*shown && x + columns(shown) > canvas->width - 2)
        text_next(&shown);
    int cursor_x = x + columns(shown);
    x += canvas_text(canvas, x, y, canvas->width - x, buffer_text(&prompt->text) + (shown - before),
                     ROLE_TEXT);
    free(before);
    if (prompt->hint && x + 3 + columns(prompt->hint) <= canvas->width)
        paint_right(canvas, canvas->width, y, prompt->hint, ROLE_DIM);
    return smaller(cursor_x, canvas->width - 1);
}
