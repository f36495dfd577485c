/* What the files of an HPCToolkit database share: a header, sections, and little-endian numbers. */
#ifndef READERS_HPCTOOLKIT_DATABASE_H
#define READERS_HPCTOOLKIT_DATABASE_H

#include "prentice/reader.h"

#define DATABASE_MAGIC "HPCTOOLKIT"

enum database_part { PART_META, PART_PROFILE, PART_CONTEXT };

struct database_file {
    int fd;
    char *path;
    uint64_t size;
};

/* Checks the header, the version and the footer. Close the file even after a failure. */
bool database_open(struct database_file *file, const char *directory, enum database_part part,
                   struct reading *reading);
void database_close(struct database_file *file);
/* Fails with the advice to make the database again. */
bool database_damaged(const struct database_file *file, const char *what, struct error *error);
bool database_read(const struct database_file *file, void *bytes, uint64_t size, uint64_t offset,
                   struct error *error);

/* A stretch of a file, in memory. It is addressed by offsets in the file, as the file's pointers
 * are. A read outside it gives 0 or "" and sets `overrun`, to be checked once a step is done. */
struct extract {
    unsigned char *bytes;
    uint64_t start, size;
    bool overrun;
};

/* The caller frees `bytes`, even after a failure. */
bool extract_file(struct extract *extract, const struct database_file *file, struct error *error);
bool extract_section(struct extract *extract, const struct database_file *file, unsigned section,
                     struct error *error);

/* Where a section starts, in an extract of the whole file. */
uint64_t extract_section_start(struct extract *extract, unsigned section);
uint64_t extract_number(struct extract *extract, uint64_t offset, size_t width);
uint64_t extract_pointer(struct extract *extract, uint64_t offset);
/* The string that the pointer at `offset` leads to; "" for a null pointer. */
const char *extract_string(struct extract *extract, uint64_t offset);

/* Records of one size, which may grow from version to version. */
struct record_array {
    uint64_t start, count, stride;
};

/* The array itself, or an empty one and an overrun if it does not fit or its records are smaller
 * than `least_stride`. */
struct record_array extract_array(struct extract *extract, struct record_array array,
                                  uint64_t least_stride);

static inline uint64_t record_at(struct record_array array, uint64_t index)
{
    return array.start + index * array.stride;
}

static inline uint64_t little_endian(const unsigned char *bytes, size_t width)
{
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++)
        number |= (uint64_t)bytes[i] << (8 * i);
    return number;
}

#endif
