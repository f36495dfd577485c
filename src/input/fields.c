#include "input/splitting.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

void fields_free(struct fields *fields)
{
    free(fields->items);
    free(fields->storage);
    *fields = (struct fields){0};
}

const char *fields_at(const struct fields *fields, size_t index)
{
    return index < fields->count ? fields->items[index] : "";
}

size_t fields_find(const struct fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (strcasecmp(fields->items[i], name) == 0)
            return i;
    return SIZE_MAX;
}

char *fields_begin(struct fields *fields, size_t size)
{
    fields->count = 0;
    if (size > fields->storage_size)
        fields->storage = vec_grow(fields->storage, &fields->storage_size, size, 1);
    return fields->storage;
}

/* `line` may itself be one of the previous fields. The storage is then already large enough and
 * does not move, and memmove() allows the overlap. */
static char *copy_line(struct fields *fields, const char *line)
{
    size_t size = strlen(line) + 1;
    return memmove(fields_begin(fields, size), line, size);
}

/* skip_blanks() for writable text. It skips form feeds too, so no field starts with white space. */
static char *skip_gap(char *at)
{
    return at + (skip_blanks(at) - at);
}

size_t split_words(struct fields *fields, const char *line, size_t most)
{
    for (char *at = trim(copy_line(fields, line)); *at; at = skip_gap(at)) {
        vec_push(fields, at);
        if (fields->count == most)
            break;
        while (*at && !is_space_or_tab(*at))
            at++;
        if (*at)
            *at++ = '\0';
    }
    return fields->count;
}

size_t split_gaps(struct fields *fields, const char *line)
{
    for (char *at = trim(copy_line(fields, line)); *at; at = skip_gap(at)) {
        vec_push(fields, at);
        while (*at && *at != '\t' && !(*at == ' ' && is_space_or_tab(at[1])))
            at++;
        if (*at)
            *at++ = '\0';
    }
    return fields->count;
}

size_t split_at(struct fields *fields, const char *line, char separator, size_t most)
{
    for (char *at = copy_line(fields, line); at;) {
        char *end = fields->count + 1 == most ? NULL : strchr(at, separator);
        if (end)
            *end++ = '\0';
        vec_push(fields, trim(at));
        at = end;
    }
    return fields->count;
}

bool split_key_value(char *line, char **key, char **value)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return false;
    *colon = '\0';
    *key = trim(line);
    *value = trim(colon + 1);
    return true;
}

bool is_rule(const char *line, const char *characters, size_t least)
{
    const char *start = skip_blanks(line), *at = start;
    for (; *at; at++)
        if (!is_space_or_tab(*at) && !strchr(characters, *at))
            return false;
    return (size_t)(at - start) >= least;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

void ruler_set(struct ruler *ruler, const char *rule, char mark)
{
    ruler->starts.count = 0;
    size_t column = 0;
    for (size_t i = 0; rule[i]; i++) {
        if (rule[i] == mark && (i == 0 || rule[i - 1] != mark))
            vec_push(&ruler->starts, column);
        column += !continues_character(rule[i]);
    }
}

size_t split_ruled(struct fields *fields, const char *line, const struct ruler *ruler)
{
    size_t count = ruler->starts.count, column = 0;
    char *out = fields_begin(fields, strlen(line) + count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t end = i + 1 < count ? ruler->starts.items[i + 1] : SIZE_MAX;
        char *field = out;
        while (*line && (column < end || continues_character(*line))) {
            column += !continues_character(*line);
            *out++ = *line++;
        }
        *out++ = '\0';
        vec_push(fields, trim(field));
    }
    return fields->count;
}
