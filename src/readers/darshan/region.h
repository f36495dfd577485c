/* A region of a Darshan log, unpacked piece by piece, so that its size does not matter. */
#ifndef READERS_DARSHAN_REGION_H
#define READERS_DARSHAN_REGION_H

#include "prentice/reader.h"

struct log_file {
    struct reading *reading;
    int fd;
    uint64_t size;
    bool is_big_endian;
    bool is_packed; /* with zlib */
};

/* Where a region lies in the file. A length of 0 means that it is absent. */
struct extent {
    uint64_t offset, length;
};

/* These read a number in the log's byte order. */
uint32_t log_u32(const struct log_file *file, const unsigned char *bytes);
uint64_t log_u64(const struct log_file *file, const unsigned char *bytes);
double log_double(const struct log_file *file, const unsigned char *bytes);

/* Fails the reading with the cause, and the command that makes the log's text. */
bool log_refuse(const struct log_file *file, const char *format, ...) PRINTF_LIKE(2, 3);

/* Every failure of a region fails the reading; after that the region seems to be at its end. */
struct region;

/* `name` is for messages: "POSIX". */
struct region *region_open(const struct log_file *file, struct extent extent, const char *name);
/* False if the reading has failed. */
bool region_close(struct region *region);
bool region_at_end(struct region *region);
/* Fewer than `size` only at the end. */
size_t region_read_some(struct region *region, void *bytes, size_t size);
/* Fails unless there are that many bytes. With `bytes` null, they are passed over. */
bool region_read(struct region *region, void *bytes, uint64_t size);
/* Fails the reading, for a value that cannot be. */
bool region_damaged(struct region *region);

#endif
