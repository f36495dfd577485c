/* A file starts with "HPCTOOLKIT", four letters for its part, and the major and minor version. From
 * byte 16 each section has its size and its offset. The last 8 bytes name the part again. */
#include "readers/hpctoolkit/database.h"

#include "prentice/file.h"
#include "prentice/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REMAKE_ADVICE                                                                              \
    "copy the database again, or make it anew with `hpcprof MEASUREMENTS` of HPCToolkit 2023 or "  \
    "later"

enum { KIND_AT = 10, KIND_SIZE = 4, MAJOR_AT = 14, MINOR_AT = 15, KNOWN_MAJOR = 4 };
enum { SECTIONS_AT = 16, SECTION_ENTRY_SIZE = 16, FOOTER_SIZE = 8 };
/* Of names and the context tree: room for MAX_NODES contexts. */
enum { MOST_EXTRACT_BYTES = 1 << 30 };

static const struct {
    const char *name, *kind, *footer;
} parts[] = {
    [PART_META] = {"meta.db", "meta", "_meta.db"},
    [PART_PROFILE] = {"profile.db", "prof", "_prof.db"},
    [PART_CONTEXT] = {"cct.db", "ctxt", "__ctx.db"},
};

bool database_damaged(const struct database_file *file, const char *what, struct error *error)
{
    return fail(error, "%s: damaged, or of an unknown layout: %s; " REMAKE_ADVICE, file->path,
                what);
}

bool database_read(const struct database_file *file, void *bytes, uint64_t size, uint64_t offset,
                   struct error *error)
{
    if (file_read_at(file->fd, bytes, size, offset))
        return true;
    if (errno)
        return fail(error, "%s: %s", file->path, strerror(errno));
    return database_damaged(file, "it is cut short", error);
}

bool database_open(struct database_file *file, const char *directory, enum database_part part,
                   struct reading *reading)
{
    struct error *error = reading->error;
    *file = (struct database_file){.fd = -1, .path = xformat("%s/%s", directory, parts[part].name)};
    profile_keep_file(reading->profile, file->path);
    if (access(file->path, F_OK) != 0)
        return fail(error, "%s: %s; an HPCToolkit database needs meta.db, profile.db and cct.db",
                    file->path, strerror(errno));
    struct input *input = input_open(file->path, NULL, error);
    if (input)
        file->fd = input_take_descriptor(input, &file->size);
    input_close(input);

    unsigned char header[SECTIONS_AT], footer[FOOTER_SIZE];
    if (file->fd < 0 || !database_read(file, header, sizeof header, 0, error))
        return false;
    if (memcmp(header, DATABASE_MAGIC, KIND_AT) != 0 ||
        memcmp(header + KIND_AT, parts[part].kind, KIND_SIZE) != 0)
        return database_damaged(file, "it lacks HPCToolkit's header", error);
    if (header[MAJOR_AT] != KNOWN_MAJOR)
        return fail(error,
                    "%s: an HPCToolkit database of format %d.%d, and prentice reads format 4; "
                    "`hpcprof MEASUREMENTS` of HPCToolkit 2023 or 2024 writes that",
                    file->path, header[MAJOR_AT], header[MINOR_AT]);
    if (!database_read(file, footer, sizeof footer, file->size - sizeof footer, error))
        return false;
    return memcmp(footer, parts[part].footer, sizeof footer) == 0 ||
           database_damaged(file, "it is cut short", error);
}

void database_close(struct database_file *file)
{
    if (file->path && file->fd >= 0)
        close(file->fd);
    free(file->path);
    *file = (struct database_file){0};
}

static bool extract_range(struct extract *extract, const struct database_file *file, uint64_t start,
                          uint64_t size, struct error *error)
{
    *extract = (struct extract){0};
    if (start > file->size || size > file->size - start)
        return database_damaged(file, "a section lies outside the file", error);
    if (size > MOST_EXTRACT_BYTES)
        return fail(error, "%s: its tables take more than 1 GiB, which is prentice's limit",
                    file->path);
    /* The spare byte ends any string. */
    *extract = (struct extract){.bytes = xcalloc(size + 1, 1), .start = start, .size = size};
    return database_read(file, extract->bytes, size, start, error);
}

bool extract_file(struct extract *extract, const struct database_file *file, struct error *error)
{
    return extract_range(extract, file, 0, file->size, error);
}

static uint64_t section_entry_at(unsigned section)
{
    return SECTIONS_AT + (uint64_t)section * SECTION_ENTRY_SIZE;
}

bool extract_section(struct extract *extract, const struct database_file *file, unsigned section,
                     struct error *error)
{
    unsigned char entry[SECTION_ENTRY_SIZE];
    *extract = (struct extract){0};
    return database_read(file, entry, sizeof entry, section_entry_at(section), error) &&
           extract_range(extract, file, little_endian(entry + 8, 8), little_endian(entry, 8),
                         error);
}

uint64_t extract_section_start(struct extract *extract, unsigned section)
{
    return extract_pointer(extract, section_entry_at(section) + 8);
}

static bool holds(struct extract *extract, uint64_t offset, uint64_t size)
{
    bool inside = offset >= extract->start && offset - extract->start <= extract->size &&
                  size <= extract->size - (offset - extract->start);
    extract->overrun |= !inside;
    return inside;
}

uint64_t extract_number(struct extract *extract, uint64_t offset, size_t width)
{
    if (!holds(extract, offset, width))
        return 0;
    return little_endian(extract->bytes + (offset - extract->start), width);
}

uint64_t extract_pointer(struct extract *extract, uint64_t offset)
{
    return extract_number(extract, offset, sizeof(uint64_t));
}

const char *extract_string(struct extract *extract, uint64_t offset)
{
    uint64_t start = extract_pointer(extract, offset);
    if (!start || !holds(extract, start, 1))
        return "";
    return (const char *)extract->bytes + (start - extract->start);
}

struct record_array extract_array(struct extract *extract, struct record_array array,
                                  uint64_t least_stride)
{
    /* Counts have at most 32 bits and strides 8, so the product cannot wrap round. */
    if (array.count &&
        (array.stride < least_stride || !holds(extract, array.start, array.count * array.stride))) {
        extract->overrun = true;
        array.count = 0;
    }
    return array;
}
