#include "prentice/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *make_room(struct buffer *buffer, size_t more)
{
    if (!buffer->data || buffer->length + more + 1 > buffer->capacity)
        buffer->data = vec_grow(buffer->data, &buffer->capacity, buffer->length + more + 1, 1);
    return buffer->data + buffer->length;
}

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t length)
{
    char *end = make_room(buffer, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    buffer->length += length;
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char byte)
{
    buffer_add_bytes(buffer, &byte, 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_exhausted();
    va_start(arguments, format);
    vsnprintf(make_room(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->length += (size_t)length;
}

void buffer_clear(struct buffer *buffer)
{
    buffer->length = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

const char *after_prefix(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool starts_with(const char *text, const char *prefix)
{
    return after_prefix(text, prefix) != NULL;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

const char *skip_blanks(const char *text)
{
    while (is_space(*text))
        text++;
    return text;
}

bool is_blank(const char *text)
{
    return *skip_blanks(text) == '\0';
}

char *trim(char *text)
{
    while (is_space(*text))
        text++;
    size_t length = strlen(text);
    while (length && is_space(text[length - 1]))
        text[--length] = '\0';
    return text;
}

const char *base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

bool path_has_suffix(const char *path, const char *suffix)
{
    if (!ends_with(path, suffix))
        return false;
    size_t start = strlen(path) - strlen(suffix);
    return start == 0 || *suffix == '/' || path[start - 1] == '/' || path[start - 1] == '\\';
}

int compare_naturally(const char *a, const char *b)
{
    if (!a || !b)
        return !a - !b;
    const char *x = a, *y = b;
    while (*x && *y) {
        if (*x >= '0' && *x <= '9' && *y >= '0' && *y <= '9') {
            x += strspn(x, "0");
            y += strspn(y, "0");
            size_t x_digits = strspn(x, "0123456789"), y_digits = strspn(y, "0123456789");
            if (x_digits != y_digits)
                return x_digits < y_digits ? -1 : 1;
            int order = memcmp(x, y, x_digits);
            if (order)
                return order;
            x += x_digits;
            y += y_digits;
        } else if (*x == *y) {
            x++;
            y++;
        } else {
            break;
        }
    }
    return *x != *y ? (unsigned char)*x - (unsigned char)*y : strcmp(a, b);
}
