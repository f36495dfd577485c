/* The little that finding source lines needs of an executable or library: which build it is, and
 * where its code is meant to be loaded. */
#ifndef READERS_PERF_ELF_FILE_H
#define READERS_PERF_ELF_FILE_H

#include "prentice/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { BUILD_ID_BYTES = 20 }; /* perf keeps no more of one */

/* The `size` bytes at `offset` in the file belong at `address`, as debug information counts. */
struct elf_segment {
    uint64_t offset, size, address;
};

struct elf_file {
    char build_id[2 * BUILD_ID_BYTES + 1]; /* hexadecimal; empty if it has none */
    VEC(struct elf_segment) segments;
};

/* False, leaving `elf` empty, unless it is a 64-bit ELF file in this machine's byte order. */
bool elf_file_read(const char *path, struct elf_file *elf);
/* False if no segment holds that offset. */
bool elf_file_address(const struct elf_file *elf, uint64_t offset, uint64_t *address);
void elf_file_free(struct elf_file *elf);

#endif
