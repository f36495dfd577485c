#include "bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bytes_set(struct bytes *bytes, size_t offset, uint64_t value, size_t size)
{
    while (bytes->buffer.length < offset + size)
        buffer_add_char(&bytes->buffer, '\0');
    for (size_t i = 0; i < size; i++) {
        size_t place = bytes->big_endian ? size - 1 - i : i;
        bytes->buffer.data[offset + place] = (char)(value >> 8 * i);
    }
}

void bytes_add(struct bytes *bytes, uint64_t value, size_t size)
{
    bytes_set(bytes, bytes->buffer.length, value, size);
}

void bytes_add_double(struct bytes *bytes, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bytes_add(bytes, bits, sizeof bits);
}

void bytes_add_padded(struct bytes *bytes, const char *text, size_t size)
{
    size_t end = bytes->buffer.length + size;
    buffer_add(&bytes->buffer, text);
    bytes_set(bytes, end, 0, 0);
}

bool bytes_save(struct bytes *bytes, const char *path)
{
    struct buffer *buffer = &bytes->buffer;
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(buffer_text(buffer), 1, buffer->length, file) == buffer->length;
    free(buffer->data);
    *buffer = (struct buffer){0};
    return file && fclose(file) == 0 && written;
}
