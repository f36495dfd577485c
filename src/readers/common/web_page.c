#include "readers/common/web_page.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PAGE_BYTES = 32 << 20 };

/* A JavaScript literal is turned into JSON token by token, in one pass, and cJSON parses that. Only
 * the spelling changes:
 *
 *     {name: 'it\'s', val: .5, low: -Infinity, all: [1, 2,]}
 *     {"name": "it's", "val": 0.5, "low": null, "all": [1, 2]}
 *
 * Nothing is evaluated. Whatever is more than data, such as a call or a variable, stays as it is,
 * and cJSON refuses it. Each function here returns where its token ends. */

static const char blanks[] = " \t\r\n";

static const char *add_escape(struct buffer *json, const char *backslash)
{
    char escaped = backslash[1];
    if (escaped == 'x')
        buffer_add(json, "\\u00");
    else if (strchr("\"\\/bfnrtu", escaped))
        buffer_add_bytes(json, backslash, 2);
    else
        buffer_add_char(json, escaped);
    return backslash + 2;
}

static const char *add_string(struct buffer *json, const char *quote)
{
    const char *at = quote + 1;
    buffer_add_char(json, '"');
    while (*at && *at != *quote) {
        if (at[0] == '\\' && at[1]) {
            at = add_escape(json, at);
            continue;
        }
        if (*at == '"')
            buffer_add_char(json, '\\');
        buffer_add_char(json, *at++);
    }
    if (!*at)
        return at;
    buffer_add_char(json, '"');
    return at + 1;
}

static bool is_in_word(char byte)
{
    return is_digit(byte) || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte && strchr("_$.+-", byte));
}

static bool means_no_number(const char *word, size_t length)
{
    static const char *const words[] = {"NaN", "nan", "Infinity", "inf", "undefined"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (length == strlen(words[i]) && starts_with(word, words[i]))
            return true;
    return false;
}

/* A key without quotes, a number, or a word such as `true`. */
static const char *add_word(struct buffer *json, const char *word)
{
    const char *end = word;
    while (is_in_word(*end))
        end++;
    const char *digits = word + (*word == '-');
    if (end[strspn(end, blanks)] == ':') {
        buffer_format(json, "\"%.*s\"", (int)(end - word), word);
    } else if (means_no_number(digits, (size_t)(end - digits))) {
        buffer_add(json, "null");
    } else {
        buffer_add_bytes(json, word, (size_t)(digits - word));
        buffer_add(json, *digits == '.' ? "0" : "");
        buffer_add_bytes(json, digits, (size_t)(end - digits));
    }
    return end;
}

static bool is_trailing_comma(const char *at)
{
    if (*at != ',')
        return false;
    at += 1 + strspn(at + 1, blanks);
    return *at == ']' || *at == '}';
}

/* Stops at the brace that closes the first one, so the page's program text is never looked at. */
static void add_as_json(struct buffer *json, const char *at)
{
    for (size_t depth = 0; *at;) {
        if (*at == '"' || *at == '\'') {
            at = add_string(json, at);
        } else if (is_in_word(*at)) {
            at = add_word(json, at);
        } else {
            if (!is_trailing_comma(at))
                buffer_add_char(json, *at);
            if (*at == '}' && depth <= 1)
                return;
            depth += *at == '{';
            depth -= *at == '}';
            at++;
        }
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
