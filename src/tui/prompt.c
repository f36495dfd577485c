#include "tui/explorer.h"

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

void prompt_open(struct explorer *explorer, const struct question *question, const char *answer)
{
    struct prompt *prompt = &explorer->prompt;
    prompt->question = question;
    replace(prompt, 0, prompt->text.length, answer ? answer : "");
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
    else if (key == PRESS_TAB && prompt->question->completes_paths)
        complete_path(prompt);
}

static const char *answer_of(struct explorer *explorer)
{
    const struct buffer *text = &explorer->prompt.text;
    return text->length ? explorer_keep(explorer, text->data) : NULL;
}

void prompt_key(struct explorer *explorer, uint32_t key)
{
    struct prompt *prompt = &explorer->prompt;
    const struct question *question = prompt->question;
    bool accepted = question->yes_or_no ? key == 'y' || key == 'Y' : key == PRESS_ENTER;
    if (accepted) {
        prompt->question = NULL;
        if (!question->accept(explorer, answer_of(explorer)))
            prompt->question = question;
    } else if (key == PRESS_ESCAPE || key == CONTROL('G') || question->yes_or_no) {
        prompt->question = NULL;
        if (question->cancel)
            question->cancel(explorer);
    } else {
        const char *before = answer_of(explorer);
        edit(prompt, key);
        if (question->change && answer_of(explorer) != before)
            question->change(explorer, answer_of(explorer));
    }
}

int prompt_draw(const struct prompt *prompt, struct canvas *canvas, int y)
{
    const struct question *question = prompt->question;
    int x = canvas_text(canvas, 0, y, canvas->width * 2 / 3, question->label, ROLE_KEY) + 1;
    char *before = xstrndup(buffer_text(&prompt->text), prompt->cursor);
    const char *shown = before;
    while (*shown && x + columns(shown) > canvas->width - 2)
        text_next(&shown);
    int cursor_x = x + columns(shown);
    x += canvas_text(canvas, x, y, canvas->width - x, buffer_text(&prompt->text) + (shown - before),
                     ROLE_TEXT);
    free(before);
    if (question->hint && x + 3 + columns(question->hint) <= canvas->width)
        paint_right(canvas, canvas->width, y, question->hint, ROLE_DIM);
    return smaller(cursor_x, canvas->width - 1);
}
