/* Where a recording's processes had their code, from the lines of --show-mmap-events. They turn the
 * address that perf prints for a frame into an offset in the module's file, which is the same on
 * every rank. */
#ifndef READERS_PERF_MAPPINGS_H
#define READERS_PERF_MAPPINGS_H

#include "prentice/hash.h"

struct mapping {
    int32_t process;
    uint64_t start, size, offset;
    uint32_t earlier; /* the module's mapping before this one, or NO_ID */
};

/* A frame without a call chain has the address in memory. In a chain, some versions of perf print
 * that too, and others the offset in the file. */
enum chain_addresses { CHAINS_UNDECIDED, CHAINS_HAVE_OFFSETS, CHAINS_HAVE_ADDRESSES };

/* A zeroed one is empty. */
struct mappings {
    VEC(struct mapping) all;
    struct map latest_by_path; /* by the interned path's address */
    enum chain_addresses chain_addresses;
};

/* A frame as `perf script` prints it. */
struct printed_frame {
    const char *path; /* of its module; interned */
    uint64_t address;
    int32_t process;
    bool in_chain;
};

/* Takes "PERF_RECORD_MMAP2 7/7: [0x5000(0x1000) @ 0x1000 ...]: r-xp /path", and passes over
 * anything else. The path is interned in `paths`. */
void mappings_add(struct mappings *mappings, struct strings *paths, const char *record);

enum offset_result {
    OFFSET_FOUND,
    OFFSET_NONE,
    OFFSET_UNDECIDED, /* may be found later, when `chain_addresses` is known */
};

enum offset_result mappings_find_offset(struct mappings *mappings,
                                        const struct printed_frame *frame, uint64_t *offset);
/* Forgets the processes of a recording, and keeps `chain_addresses`. */
void mappings_clear(struct mappings *mappings);

#endif
