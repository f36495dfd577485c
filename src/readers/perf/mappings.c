#include "readers/perf/mappings.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

/* Reads the hexadecimal number after the next `mark`. Null stays null. */
static const char *scan_hex_after(const char *text, const char *mark, uint64_t *value)
{
    const char *at = text ? strstr(text, mark) : NULL;
    return at ? scan_hex(at + strlen(mark), value) : NULL;
}

void mappings_add(struct mappings *mappings, struct strings *paths, const char *record)
{
    struct mapping mapping;
    uint64_t process;
    const char *rest = after_prefix(record, "PERF_RECORD_MMAP");
    if (!rest || !scan_unsigned(skip_blanks(rest + (*rest == '2')), &process) ||
        process > INT32_MAX)
        return;
    mapping.process = (int32_t)process;
    rest = scan_hex_after(rest, "[", &mapping.start);
    rest = scan_hex_after(rest, "(", &mapping.size);
    rest = scan_hex_after(rest, "@ ", &mapping.offset);
    const char *protection = rest ? strstr(rest, "]: ") : NULL;
    const char *path = protection ? strstr(protection, " /") : NULL;
    if (!path || !memchr(protection, 'x', (size_t)(path - protection)))
        return;

    uintptr_t key = (uintptr_t)strings_intern(paths, path + 1);
    mapping.earlier = map_get(&mappings->latest_by_path, key);
    map_put(&mappings->latest_by_path, key, (uint32_t)mappings->all.count);
    vec_push(&mappings->all, mapping);
}

static bool lies_within(uint64_t value, uint64_t start, uint64_t size)
{
    return value >= start && value - start < size;
}

/* Most printed addresses make sense in only one way, and the first of them tells what this perf
 * prints. Not all do: a program of 8 MB that is loaded at 0x400000 has both an address 0x500000 and
 * an offset 0x500000. */
enum offset_result mappings_find_offset(struct mappings *mappings,
                                        const struct printed_frame *frame, uint64_t *offset)
{
    /* A forked process has its parent's mappings without records, so any process's may serve. */
    const struct mapping *holder = NULL;
    bool may_be_offset = false;
    uint32_t id = map_get(&mappings->latest_by_path, (uintptr_t)frame->path);
    for (; id != NO_ID; id = mappings->all.items[id].earlier) {
        const struct mapping *mapping = &mappings->all.items[id];
        may_be_offset |= lies_within(frame->address, mapping->offset, mapping->size);
        if (lies_within(frame->address, mapping->start, mapping->size) &&
            (!holder || (holder->process != frame->process && mapping->process == frame->process)))
            holder = mapping;
    }
    if (!holder && !may_be_offset)
        return OFFSET_NONE;

    if (frame->in_chain && mappings->chain_addresses == CHAINS_UNDECIDED) {
        if (holder && may_be_offset)
            return OFFSET_UNDECIDED;
        mappings->chain_addresses = holder ? CHAINS_HAVE_ADDRESSES : CHAINS_HAVE_OFFSETS;
    }
    if (frame->in_chain && mappings->chain_addresses == CHAINS_HAVE_OFFSETS) {
        *offset = frame->address;
        return may_be_offset ? OFFSET_FOUND : OFFSET_NONE;
    }
    if (!holder)
        return OFFSET_NONE;
    *offset = frame->address - holder->start + holder->offset;
    return OFFSET_FOUND;
}

void mappings_clear(struct mappings *mappings)
{
    free(mappings->all.items);
    map_free(&mappings->latest_by_path);
    *mappings = (struct mappings){.chain_addresses = mappings->chain_addresses};
}
