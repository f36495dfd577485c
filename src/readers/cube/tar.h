/* The members of a tar archive as Cube writes it: checksums may be wrong, and zero blocks may lie
 * between members. */
#ifndef READERS_CUBE_TAR_H
#define READERS_CUBE_TAR_H

#include "readers/common/text_cache.h"

enum { TAR_BLOCK = 512 };

struct tar_member {
    uint64_t offset, size;
    int64_t modified_at;
};

struct tar {
    VEC(struct tar_member) members; /* only those that are whole */
    struct text_cache member_by_name;
    bool incomplete;     /* it is cut short or damaged, so members may be missing */
    uint64_t good_bytes; /* how far it could be read */
};

bool tar_has_magic(const unsigned char *header);
/* Fills a zeroed struct. */
void tar_scan(struct tar *tar, int fd, uint64_t size);
/* By its name without directories; null if absent. */
const struct tar_member *tar_find(const struct tar *tar, const char *name);
void tar_free(struct tar *tar);

#endif
