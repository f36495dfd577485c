#include "readers/common/web_page.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PAGE_BYTES = 32 << 20 };

static const char *string_end(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == '"');
}

static const char *after_non_number(const char *text)
{
    static const char *const words[] = {"NaN", "nan", "Infinity", "inf"};
    const char *rest = NULL;
    for (size_t i = 0; i < COUNT_OF(words) && !rest; i++)
        rest = after_prefix(text + (*text == '-'), words[i]);
    return rest;
}

static bool is_trailing_comma(const char *at)
{
    if (*at != ',')
        return false;
    at += 1 + strspn(at + 1, " \t\n");
    return *at == ']' || *at == '}';
}

static void add_as_json(struct buffer *json, const char *script)
{
    for (const char *at = script, *rest; *at; at = rest) {
        if ((rest = after_non_number(at))) {
            buffer_add(json, "null");
            continue;
        }
        rest = *at == '"' ? string_end(at) : at + 1;
        if (!is_trailing_comma(at))
            buffer_add_bytes(json, at, (size_t)(rest - at));
    }
}

static const char *find_object(const char *text, const char *marker)
{
    if (marker) {
        text = strstr(text, marker);
        return text ? strchr(text, '{') : NULL;
    }
    while (text && *skip_blanks(text) != '{') {
        text = strchr(text, '\n');
        text = text ? text + 1 : NULL;
    }
    return text;
}

cJSON *parse_embedded_object(struct input *input, const char *marker)
{
    size_t size;
    const char *text = input_all_text(input, MOST_PAGE_BYTES, &size);
    const char *start = text ? find_object(text, marker) : NULL;
    struct buffer json = {0};
    if (start)
        add_as_json(&json, start);
    cJSON *object = cJSON_ParseWithOpts(buffer_text(&json), NULL, false);
    free(json.data);
    if (!object)
        input_error(input, "the report's data is %s", start ? "damaged or cut short" : "missing");
    return object;
}

const cJSON *json_at(const cJSON *object, const char *path)
{
    while (object && *path) {
        size_t length = strcspn(path, ".");
        char *key = xstrndup(path, length);
        object = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
        free(key);
        path += length + (path[length] == '.');
    }
    return object;
}

const char *json_text_at(const cJSON *object, const char *path)
{
    const cJSON *item = json_at(object, path);
    return item && cJSON_IsString(item) && *item->valuestring ? item->valuestring : NULL;
}

double json_value(const cJSON *item)
{
    return item && cJSON_IsNumber(item) && isfinite(item->valuedouble) ? item->valuedouble
                                                                       : UNKNOWN;
}

static const char *add_character(struct buffer *text, const char *at)
{
    static const char *const entities[][2] = {{"&lt;", "<"},      {"&gt;", ">"},   {"&amp;", "&"},
                                              {"&quot;", "\""},   {"&nbsp;", " "}, {"&reg;", "(R)"},
                                              {"&trade;", "(TM)"}};
    for (size_t i = 0; *at == '&' && i < COUNT_OF(entities); i++)
        if (starts_with(at, entities[i][0])) {
            buffer_add(text, entities[i][1]);
            return at + strlen(entities[i][0]);
        }
    buffer_add_char(text, *at);
    return at + 1;
}

char *without_markup(const char *html)
{
    struct buffer text = {0};
    while (*html) {
        if (html[0] == '<' && (html[1] == '/' || (html[1] >= 'a' && html[1] <= 'z'))) {
            html += strcspn(html, ">");
            html += *html == '>';
        } else {
            html = add_character(&text, html);
        }
    }
    return text.data ? text.data : xstrdup("");
}
