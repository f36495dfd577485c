#include "input/json.h"

#include "input/input.h"
#include "prentice/bounds.h"
#include "prentice/structured.h"
#include "prentice/text.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FALSE_STARTS = 100 };

/* With its own allocator, cJSON would report a lack of memory as a syntax error. */
__attribute__((constructor)) static void give_cjson_our_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){xmalloc, free});
}

bool starts_json(const char *at)
{
    if (*at != '{' && *at != '[')
        return false;
    char next = *skip_blanks(at + 1);
    return next && strchr(*at == '{' ? "\"}" : "{[\"]", next);
}

static bool refuse(struct input *input, const char *text, const char *place)
{
    uint64_t line_number = 1;
    for (const char *at = text; at < place; at++)
        line_number += *at == '\n';
    input_set_line_number(input, line_number);
    const char *line_end = strchrnul(place, '\n');
    return input_error(input, is_blank(line_end) ? "the JSON is cut short or malformed"
                                                 : "the JSON is malformed or nested too deeply");
}

struct cJSON *json_parse(struct input *input)
{
    const char *text = input_all_text(input, MAX_JSON_BYTES, NULL);
    if (!text)
        return NULL;
    const char *failure = NULL;
    size_t false_starts = 0;
    for (const char *at = skip_blanks(text); *at; at = skip_blanks(strchrnul(at, '\n'))) {
        if (!starts_json(at))
            continue;
        cJSON *json = cJSON_ParseWithOpts(at, &failure, false);
        if (json)
            return json;
        /* A failure within the first line was only a log line that looks like JSON. A later one is
         * in the document itself: stop, or one of its inner objects would be taken for it. */
        if (failure > strchrnul(at, '\n') || ++false_starts > MOST_FALSE_STARTS)
            break;
    }
    if (failure)
        refuse(input, text, failure);
    else
        diagnostics_fail(input_diagnostics(input), "holds no JSON object or array");
    return NULL;
}
