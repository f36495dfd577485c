#include "prentice/json_stream.h"

#include "input/json.h"
#include "prentice/text.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_VALUE_BYTES = 64 << 10,
    LARGEST_VALUE_BYTES = MAX_JSON_VALUE_MIB << 20,
    LONG_LINE_BYTES = 32 << 10,
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

struct json_stream {
    struct input *input;
    bool by_lines; /* as a rule, since lines come decoded and cleaned */
    bool has_ended;
    struct buffer text;
    size_t at, value_at;
    uint64_t lines_before; /* the start of `text` */
};

bool json_is_one_line(const struct input *input)
{
    size_t size;
    const char *head = (const char *)input_head(input, &size);
    if (size < LONG_LINE_BYTES || memchr(head + size - LONG_LINE_BYTES, '\n', LONG_LINE_BYTES) ||
        memchr(head, '\r', size))
        return false;
    if (starts_with(head, byte_order_mark))
        head += strlen(byte_order_mark);
    return starts_json(skip_blanks(head));
}

static uint64_t count_lines(const char *text, size_t length)
{
    uint64_t count = 0;
    for (const char *at = text; (at = memchr(at, '\n', length - (size_t)(at - text))); at++)
        count++;
    return count;
}

static bool read_more(struct json_stream *stream)
{
    if (!stream->by_lines) {
        char bytes[16 << 10];
        size_t size = input_read(stream->input, bytes, sizeof bytes);
        buffer_add_bytes(&stream->text, bytes, size);
        return size > 0;
    }
    const char *line = input_line(stream->input);
    if (!line)
        return false;
    buffer_add_bytes(&stream->text, line, input_line_length(stream->input));
    buffer_add_char(&stream->text, '\n');
    return true;
}

/* Has at least `least` bytes ahead, unless the file ends first. It reads twice as far, so that the
 * text is moved only now and then. */
static void look_ahead(struct json_stream *stream, size_t least)
{
    struct buffer *text = &stream->text;
    if (stream->has_ended || text->length - stream->at >= least)
        return;
    stream->lines_before += count_lines(text->data, stream->at);
    text->length -= stream->at;
    memmove(text->data, text->data + stream->at, text->length + 1);
    stream->at = stream->value_at = 0;
    while (text->length < 2 * least && !stream->has_ended)
        stream->has_ended = !read_more(stream);
}

/* In JSON with line breaks, the first line may be a lone bracket. */
static bool is_first_line(const char *line)
{
    line = skip_blanks(line);
    return starts_json(line) || same_text(line, "{") || same_text(line, "[");
}

struct json_stream *json_stream_open(struct input *input)
{
    struct json_stream *stream = xcalloc(1, sizeof *stream);
    stream->input = input;
    stream->by_lines = !json_is_one_line(input);
    buffer_add(&stream->text, "");
    for (const char *line; stream->by_lines && (line = input_line(input)); stream->lines_before++)
        if (is_first_line(line)) {
            input_unread(input);
            break;
        }
    look_ahead(stream, USUAL_VALUE_BYTES);
    if (starts_with(stream->text.data, byte_order_mark))
        stream->at = strlen(byte_order_mark);
    return stream;
}

void json_stream_close(struct json_stream *stream)
{
    free(stream->text.data);
    free(stream);
}

char json_stream_peek(struct json_stream *stream)
{
    for (;; stream->at++) {
        look_ahead(stream, 1 + USUAL_VALUE_BYTES);
        if (stream->at == stream->text.length)
            return '\0';
        if ((unsigned char)stream->text.data[stream->at] > ' ')
            return stream->text.data[stream->at];
    }
}

bool json_stream_take(struct json_stream *stream, char byte)
{
    bool is_next = json_stream_peek(stream) == byte;
    stream->at += is_next;
    return is_next;
}

static cJSON *parse_ahead(struct json_stream *stream)
{
    const char *start = stream->text.data + stream->at, *end = NULL;
    cJSON *value = cJSON_ParseWithLengthOpts(start, stream->text.length - stream->at, &end, false);
    stream->value_at = stream->at;
    if (value)
        stream->at += (size_t)(end - start);
    return value;
}

/* cJSON does not tell a malformed value from one that goes on beyond the text. */
struct cJSON *json_stream_value(struct json_stream *stream)
{
    if (!json_stream_peek(stream))
        return NULL;
    cJSON *value = parse_ahead(stream);
    if (value)
        return value;
    look_ahead(stream, LARGEST_VALUE_BYTES);
    return parse_ahead(stream);
}

const char *json_stream_text(const struct json_stream *stream, size_t *length)
{
    *length = stream->at - stream->value_at;
    return stream->text.data + stream->value_at;
}

bool json_stream_skip_to(struct json_stream *stream, char byte)
{
    stream->at += json_stream_peek(stream) != '\0';
    for (char next; (next = json_stream_peek(stream)); stream->at++)
        if (next == byte)
            return true;
    return false;
}

uint64_t json_stream_line_number(const struct json_stream *stream)
{
    return stream->lines_before + count_lines(stream->text.data, stream->at) + 1;
}
