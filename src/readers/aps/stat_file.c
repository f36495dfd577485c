/* A rank's statistics, version 1.2 at level 1. Intel does not document the layout. The file is a
 * signature, its length and one zstd frame. The frame unpacks to little-endian, unaligned data:
 *
 *     header      the version, the counts and the offsets of the other parts (see below)
 *     names       of all MPI functions, 64 bytes each: MPI_Send, mpi_send_, MPI_Recv, ...
 *     functions   a record for each one that was called, then one with the index END_OF_FUNCTIONS
 *     totals      of the rank
 *
 * Higher levels add message sizes and partners in a layout that we have not seen, and are refused.
 */
#include "stat_file.h"

#include "prentice/bounds.h"
#include "prentice/input.h"
#include "prentice/number.h"
#include "prentice/text.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#ifdef PRENTICE_HAVE_ZSTD
#include <zstd.h>
#endif

/* A real file has 4 kB, and unpacks to 48 kB. */
enum { MOST_BYTES = 16 << 20 };

/* Offsets in the file. The length counts from its own place. */
enum { LENGTH_AT = 4, FRAME_AT = 10 };

/* Offsets in the header. A string is given by a 64-bit offset and length. */
enum {
    VERSION_BYTES = 0x80,
    RANK_COUNT_AT = 0x80,
    RANK_AT = 0x84,
    NAME_COUNT_AT = 0x88,
    LEVEL_AT = 0x8c,
    DATE_AT = 0xa0,
    EXECUTABLE_AT = 0xb0,
    HOST_AT = 0xd0,
    TICKS_PER_SECOND_AT = 0xf0,
    NAMES_AT = 0x108,
    FUNCTIONS_AT = 0x110,
    MESSAGES_AT = 0x118,
    TOTALS_AT = 0x120,
    HEADER_BYTES = 0x128,
};

enum { NAME_BYTES = 64 };

/* Offsets in a function's record, which starts with the 32-bit index of its name. */
enum { CALLS_AT = 4, TICKS_AT = 12, WAITING_AT = 36, FUNCTION_BYTES = 44 };

static const uint32_t END_OF_FUNCTIONS = 0xfefefefe;

/* Offsets in the totals. Memory is in kB. */
enum {
    ELAPSED_TICKS_AT = 0,
    PEAK_VIRTUAL_AT = 8,
    TOTAL_WAITING_AT = 56,
    PEAK_RESIDENT_AT = 72,
    TOTALS_BYTES = 80,
};

static const unsigned char SIGNATURE[] = {0x00, 0x00, 0x80, 0x02};
static const char VERSION[] = "MPI Performance Snapshot statistics version 1.2";
static const char DAMAGED[] = "damaged, or of a layout that prentice does not know";

static uint32_t u32_at(const unsigned char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static uint64_t u64_at(const unsigned char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

/* Unknown unless it can be a time. */
static double seconds_at(const unsigned char *bytes)
{
    uint64_t bits = u64_at(bytes);
    double seconds;
    memcpy(&seconds, &bits, sizeof seconds);
    return seconds >= 0 && seconds < (double)UINT64_MAX ? seconds : UNKNOWN;
}

/* Null unless those bytes lie within the data. */
static const unsigned char *part_at(const struct stat_file *file, uint64_t offset, uint64_t length)
{
    return offset <= file->size && length <= file->size - offset ? file->data + offset : NULL;
}

/* Null unless the string lies within the data and ends within its length. */
static const char *string_at(const struct stat_file *file, size_t place)
{
    uint64_t length = u64_at(file->data + place + sizeof(uint64_t));
    const unsigned char *text = part_at(file, u64_at(file->data + place), length);
    if (length == 0)
        return "";
    return text && memchr(text, '\0', length) ? (const char *)text : NULL;
}

/* A Fortran name follows its C name. Null if the name has no end. */
static const char *name_in_c(const unsigned char *names, uint32_t index)
{
    const char *name = (const char *)names + (size_t)index * NAME_BYTES;
    if (!*name || !memchr(name, '\0', NAME_BYTES))
        return NULL;
    if (index == 0 || !ends_with(name, "_"))
        return name;
    const char *before = name - NAME_BYTES;
    size_t length = strlen(name) - strlen("_");
    return strncasecmp(before, name, length) == 0 && before[length] == '\0' ? before : name;
}

static bool read_functions(struct stat_file *file, double ticks_per_second)
{
    uint32_t name_count = u32_at(file->data + NAME_COUNT_AT);
    const unsigned char *names =
        part_at(file, u64_at(file->data + NAMES_AT), (uint64_t)name_count * NAME_BYTES);
    file->functions.count = 0;
    for (uint64_t offset = u64_at(file->data + FUNCTIONS_AT);; offset += FUNCTION_BYTES) {
        const unsigned char *record = part_at(file, offset, FUNCTION_BYTES);
        if (!names || !record)
            return false;
        uint32_t index = u32_at(record);
        if (index == END_OF_FUNCTIONS)
            return true;
        const char *name = index < name_count ? name_in_c(names, index) : NULL;
        if (!name)
            return false;
        vec_push(&file->functions,
                 (struct stat_function){
                     .name = name,
                     .calls = (double)u64_at(record + CALLS_AT),
                     .seconds = (double)u64_at(record + TICKS_AT) / ticks_per_second,
                     .waiting = seconds_at(record + WAITING_AT),
                 });
    }
}

/* This and unpack() return what is wrong, or null. */
static const char *parse(struct stat_file *file)
{
    const unsigned char *header = part_at(file, 0, HEADER_BYTES);
    if (!header || strncmp((const char *)header, VERSION, VERSION_BYTES) != 0)
        return "not version 1.2 of APS's statistics, the only one that prentice reads";
    if (u32_at(header + LEVEL_AT) != 1 || u64_at(header + MESSAGES_AT) != 0)
        return "not recorded at --stat-level=1, the only level that prentice reads directly";

    uint32_t rank_count = u32_at(header + RANK_COUNT_AT), rank = u32_at(header + RANK_AT);
    double ticks_per_second = (double)u64_at(header + TICKS_PER_SECOND_AT);
    const unsigned char *totals = part_at(file, u64_at(header + TOTALS_AT), TOTALS_BYTES);
    file->date = string_at(file, DATE_AT);
    file->executable = string_at(file, EXECUTABLE_AT);
    file->host = string_at(file, HOST_AT);
    if (rank_count > MAX_RANKS || rank >= rank_count || ticks_per_second == 0 || !totals ||
        !file->date || !file->executable || !file->host || !read_functions(file, ticks_per_second))
        return DAMAGED;

    file->rank = (int32_t)rank;
    file->rank_count = (int32_t)rank_count;
    file->elapsed = (double)u64_at(totals + ELAPSED_TICKS_AT) / ticks_per_second;
    file->waiting = seconds_at(totals + TOTAL_WAITING_AT);
    file->peak_virtual_mb = (double)u64_at(totals + PEAK_VIRTUAL_AT) / 1000;
    file->peak_resident_mb = (double)u64_at(totals + PEAK_RESIDENT_AT) / 1000;
    return NULL;
}

static const char *unpack(struct stat_file *file, const unsigned char *bytes, size_t size)
{
    if (size < FRAME_AT)
        return "empty or cut short, as a killed job leaves it";
    if (memcmp(bytes, SIGNATURE, sizeof SIGNATURE) != 0)
        return DAMAGED;
    if (u32_at(bytes + LENGTH_AT) > size - LENGTH_AT)
        return "cut short, as a killed job leaves it";
#ifdef PRENTICE_HAVE_ZSTD
    if (!file->data)
        file->data = xmalloc(MOST_BYTES);
    file->size = ZSTD_decompress(file->data, MOST_BYTES, bytes + FRAME_AT, size - FRAME_AT);
    return ZSTD_isError(file->size) ? DAMAGED : NULL;
#else
    (void)file;
    return "packed with zstd, and this prentice was built without libzstd";
#endif
}

bool stat_file_read(struct stat_file *file, const char *path, struct error *error)
{
    struct input *input = input_open(path, NULL, error);
    if (!input)
        return false;
    size_t size;
    const unsigned char *bytes = input_all_bytes(input, MOST_BYTES, &size);
    const char *fault = bytes ? unpack(file, bytes, size) : DAMAGED;
    input_close(input);
    if (!fault)
        fault = parse(file);
    return !fault || fail(error, "%s: %s", path, fault);
}

void stat_file_free(struct stat_file *file)
{
    free(file->functions.items);
    free(file->data);
}
