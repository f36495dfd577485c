#include "readers/cube/tar.h"

#include "prentice/file.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_SIZE = 100,
    SIZE_AT = 124,
    TIME_AT = 136,
    NUMBER_SIZE = 12,
    TYPE_AT = 156,
    MAGIC_AT = 257,
    MOST_PAX_BYTES = 4096,
    MOST_MEMBERS = 1 << 16,
};

#define NO_SIZE UINT64_MAX

bool tar_has_magic(const unsigned char *header)
{
    return memcmp(header + MAGIC_AT, "ustar", strlen("ustar")) == 0;
}

static bool is_zero_block(const unsigned char *block)
{
    return !block[0] && memcmp(block, block + 1, TAR_BLOCK - 1) == 0;
}

/* Octal, or base 256 as GNU tar writes large sizes. NO_SIZE if it is neither. */
static uint64_t header_number(const unsigned char *field)
{
    uint64_t value = 0;
    if (field[0] == 0x80) {
        for (size_t i = NUMBER_SIZE - sizeof value; i < NUMBER_SIZE; i++)
            value = value << 8 | field[i];
        return value;
    }
    size_t at = 0;
    while (at < NUMBER_SIZE && field[at] == ' ')
        at++;
    for (; at < NUMBER_SIZE && field[at] >= '0' && field[at] <= '7'; at++)
        value = value * 8 + (uint64_t)(field[at] - '0');
    return at == NUMBER_SIZE || !field[at] || field[at] == ' ' ? value : NO_SIZE;
}

/* A pax header gives the size of a member of 8 GiB or more. */
static uint64_t pax_size(int fd, const struct tar_member *header)
{
    char text[MOST_PAX_BYTES + 1] = {0};
    uint64_t size;
    if (header->size > MOST_PAX_BYTES || !file_read_at(fd, text, header->size, header->offset))
        return NO_SIZE;
    const char *record = strstr(text, " size=");
    return record && scan_unsigned(record + strlen(" size="), &size) ? size : NO_SIZE;
}

static void add_member(struct tar *tar, const unsigned char *header, struct tar_member member)
{
    char path[NAME_SIZE + 1] = {0};
    memcpy(path, header, NAME_SIZE);
    const char *name = base_name(path);
    struct text_key key = text_key(name, strlen(name));
    uint32_t earlier = text_cache_get(&tar->member_by_name, key);
    if (earlier != NO_ID) {
        tar->members.items[earlier] = member;
        return;
    }
    text_cache_put(&tar->member_by_name, key, (uint32_t)tar->members.count);
    vec_push(&tar->members, member);
}

void tar_scan(struct tar *tar, int fd, uint64_t size)
{
    unsigned char header[TAR_BLOCK];
    uint64_t offset = 0, next_size = NO_SIZE;
    bool at_end_mark = false;
    while (offset + TAR_BLOCK <= size && file_read_at(fd, header, TAR_BLOCK, offset)) {
        offset += TAR_BLOCK;
        at_end_mark = is_zero_block(header);
        if (at_end_mark)
            continue;
        uint64_t time = header_number(header + TIME_AT);
        struct tar_member member = {
            .offset = offset,
            .size = next_size == NO_SIZE ? header_number(header + SIZE_AT) : next_size,
            .modified_at = time <= INT64_MAX ? (int64_t)time : 0,
        };
        if (!tar_has_magic(header) || member.size > size - offset ||
            tar->members.count == MOST_MEMBERS)
            break;
        next_size = header[TYPE_AT] == 'x' ? pax_size(fd, &member) : NO_SIZE;
        if (header[TYPE_AT] == '0' || header[TYPE_AT] == '\0')
            add_member(tar, header, member);
        tar->good_bytes = offset + member.size;
        offset += (member.size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
    }
    tar->incomplete = !at_end_mark;
}

const struct tar_member *tar_find(const struct tar *tar, const char *name)
{
    uint32_t id = text_cache_get(&tar->member_by_name, text_key(name, strlen(name)));
    return id == NO_ID ? NULL : &tar->members.items[id];
}

void tar_free(struct tar *tar)
{
    free(tar->members.items);
    text_cache_clear(&tar->member_by_name);
}
