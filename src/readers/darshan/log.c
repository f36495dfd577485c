/* Darshan's binary log, versions 3.00 to 3.41, in either byte order:
 *
 *     header    the version, a magic number, the packing, and where each region lies
 *     job       its times and size, metadata lines, the command line and the mounts
 *     names     an id and a path for each file
 *     modules   a region of records for each
 *
 * The regions of other modules (HDF5, traces, heat maps) can be nearly all of the file, and stay
 * packed. */
#include "records.h"

#include "prentice/bounds.h"
#include "prentice/file.h"
#include "prentice/text.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MAGIC = 6567223 };
enum { VERSION_BYTES = 8, MAGIC_AT = 8, PACKING_AT = 16, LARGEST_HEADER = 1328 };
enum { EXTENT_BYTES = 16, MODULE_VERSION_BYTES = 4 };
enum packing { PACKED_WITH_ZLIB, PACKED_WITH_BZIP2, NOT_PACKED };

/* After the packing, the header has a flag for each incomplete module, the extent of the names, an
 * extent for each module's slot, and a version for each. */
struct log_version {
    const char *name;
    size_t slot_count;
    size_t slots[MODULE_COUNT]; /* in the order of enum darshan_module */
    bool names_have_lengths;
    bool is_wide; /* 64 bits of flags, and nanoseconds in the job's times */
};

static const struct log_version log_versions[] = {
    {"3.00", 16, {1, 2, 7, 6}, true, false},  {"3.10", 16, {1, 2, 7, 6}, false, false},
    {"3.20", 16, {1, 2, 8, 7}, false, false}, {"3.21", 16, {1, 2, 8, 7}, false, false},
    {"3.41", 64, {1, 2, 9, 8}, false, true},
};

struct header {
    const struct log_version *version;
    struct extent job, names, modules[MODULE_COUNT];
    uint32_t module_versions[MODULE_COUNT];
    bool is_incomplete[MODULE_COUNT];
    bool lacks_its_end; /* some region runs past the end of the file */
};

static bool has_magic(const unsigned char *bytes, size_t size)
{
    uint64_t magic;
    if (size < MAGIC_AT + sizeof magic)
        return false;
    memcpy(&magic, bytes + MAGIC_AT, sizeof magic);
    return is_digit((char)bytes[0]) && (le64toh(magic) == MAGIC || be64toh(magic) == MAGIC);
}

/* The header is written last, so a log that was never finished has only its name to show. */
static bool is_unfinished(const char *path)
{
    return ends_with(path, ".darshan_partial");
}

static enum match probe(const struct probe *probe)
{
    bool matches =
        has_magic(probe->bytes, probe->size) || (probe->size && is_unfinished(probe->path));
    return matches ? MATCH_SURE : MATCH_NONE;
}

static const struct log_version *find_log_version(const unsigned char *bytes)
{
    for (size_t i = 0; i < COUNT_OF(log_versions); i++)
        if (strncmp((const char *)bytes, log_versions[i].name, VERSION_BYTES) == 0)
            return &log_versions[i];
    return NULL;
}

static struct extent extent_at(const struct log_file *file, const unsigned char *bytes)
{
    return (struct extent){log_u64(file, bytes), log_u64(file, bytes + sizeof(uint64_t))};
}

static bool read_extents(const struct log_file *file, const unsigned char *bytes,
                         struct header *header)
{
    const struct log_version *version = header->version;
    uint64_t flags = version->is_wide ? log_u64(file, bytes + 24) : log_u32(file, bytes + 20);
    size_t names_at = version->is_wide ? 32 : 24;
    size_t modules_at = names_at + EXTENT_BYTES;
    size_t versions_at = modules_at + version->slot_count * EXTENT_BYTES;
    size_t size = versions_at + version->slot_count * MODULE_VERSION_BYTES;
    if (file->size <= size)
        return fail(file->reading->error, "%s: the log is cut short: it has no more than a header",
                    input_name(file->reading->input));

    /* The job has no extent of its own: it lies between the header and the first other region. */
    uint64_t job_end = file->size;
    for (size_t at = names_at; at < versions_at; at += EXTENT_BYTES) {
        struct extent extent = extent_at(file, bytes + at);
        if (extent.length == 0)
            continue;
        if (extent.offset < size)
            return log_refuse(file, "its header is damaged");
        if (extent.offset < job_end)
            job_end = extent.offset;
        if (extent.offset > file->size || extent.length > file->size - extent.offset)
            header->lacks_its_end = true;
    }
    if (header->lacks_its_end && job_end == file->size)
        return fail(file->reading->error, "%s: the log is cut short before its records",
                    input_name(file->reading->input));
    header->job = (struct extent){size, job_end - size};
    header->names = extent_at(file, bytes + names_at);
    for (size_t module = 0; module < MODULE_COUNT; module++) {
        size_t slot = version->slots[module];
        header->modules[module] = extent_at(file, bytes + modules_at + slot * EXTENT_BYTES);
        header->module_versions[module] =
            log_u32(file, bytes + versions_at + slot * MODULE_VERSION_BYTES);
        header->is_incomplete[module] = flags >> slot & 1;
    }
    return true;
}

static bool read_header(struct log_file *file, struct header *header)
{
    struct reading *reading = file->reading;
    unsigned char bytes[LARGEST_HEADER] = {0};
    size_t size = file->size < sizeof bytes ? (size_t)file->size : sizeof bytes;
    if (!file_read_at(file->fd, bytes, size, 0) || !has_magic(bytes, size))
        return fail(reading->error, "%s: %s", input_name(reading->input),
                    is_unfinished(reading->path)
                        ? "Darshan never finished this log; was the job killed, or the disk full?"
                        : "not a Darshan log");
    file->is_big_endian = log_u64(file, bytes + MAGIC_AT) != MAGIC;
    file->is_packed = bytes[PACKING_AT] == PACKED_WITH_ZLIB;
    header->version = find_log_version(bytes);
    if (!header->version)
        return log_refuse(file, "a Darshan log of version %.8s; prentice reads 3.00 to 3.41",
                          (const char *)bytes);
    if (bytes[PACKING_AT] != PACKED_WITH_ZLIB && bytes[PACKING_AT] != NOT_PACKED)
        return log_refuse(file, "packed with %s, which prentice does not read",
                          bytes[PACKING_AT] == PACKED_WITH_BZIP2 ? "bzip2" : "an unknown method");
    return read_extents(file, bytes, header);
}

/* The value of a line "KEY=VALUE", cut off in place; null if there is none. */
static const char *find_metadata(char *lines, const char *key_and_sign)
{
    for (char *line; (line = strsep(&lines, "\n"));)
        if (starts_with(line, key_and_sign))
            return line + strlen(key_and_sign);
    return NULL;
}

/* The job's numbers are the user's id, the start, the end, the ranks and the job's id. In a wide
 * log, the start and the end are each followed by nanoseconds. */
static bool read_job(const struct log_file *file, const struct header *header,
                     struct darshan_emitter *emitter)
{
    enum { MOST_NUMBERS = 7, METADATA_BYTES = 1024, LONGEST_COMMAND = 4096 };
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a header that was read has one */
    bool is_wide = header->version->is_wide;
    size_t count = is_wide ? MOST_NUMBERS : MOST_NUMBERS - 2;
    unsigned char words[MOST_NUMBERS][sizeof(uint64_t)] = {{0}};
    char metadata[METADATA_BYTES + 1] = "", command[LONGEST_COMMAND + 1] = "";
    struct region *region = region_open(file, header->job, "job");
    region_read(region, words, count * sizeof words[0]);
    region_read(region, metadata, METADATA_BYTES);
    region_read_some(region, command, LONGEST_COMMAND);
    if (!region_close(region))
        return false;

    double numbers[MOST_NUMBERS];
    for (size_t i = 0; i < MOST_NUMBERS; i++)
        numbers[i] = (double)(int64_t)log_u64(file, words[i]);
    double ranks = numbers[count - 2];
    if (ranks < 1 || ranks > MAX_RANKS)
        return fail(file->reading->error, "%s: the log gives %.0f ranks; prentice reads 1 to %d",
                    input_name(file->reading->input), ranks, MAX_RANKS);
    command[strcspn(command, "\n")] = '\0';
    struct darshan_job job = {.command = trim(command),
                              .library_version = find_metadata(metadata, "lib_ver="),
                              .id = numbers[count - 1],
                              .start = numbers[1],
                              .ranks = (int32_t)ranks};
    if (is_wide)
        job.seconds = (numbers[3] - numbers[1]) + (numbers[4] - numbers[2]) / 1e9;
    else
        job.seconds = numbers[2] - numbers[1] + 1; /* Darshan counts the first and last second */
    darshan_emit_job(emitter, file->reading->profile, &job);
    return true;
}

/* A module of an unknown version is left out, unless that leaves no file at all. */
static bool read_modules(const struct log_file *file, const struct header *header,
                         const struct file_names *names, struct darshan_emitter *emitter)
{
    struct profile *profile = file->reading->profile;
    bool left_files_out = false;
    for (enum darshan_module module = 0; module < MODULE_COUNT; module++) {
        const char *name = darshan_module_names[module];
        uint32_t version = header->module_versions[module];
        if (header->is_incomplete[module])
            darshan_warn_incomplete(profile, module);
        if (header->modules[module].length == 0)
            continue;
        if (!is_known_module_version(module, version)) {
            profile_warn(
                profile,
                "the %s records are left out: prentice does not know their version, %" PRIu32
                ". Open the output of darshan-parser --show-incomplete to see them",
                name, version);
            left_files_out |= module != MODULE_LUSTRE;
            continue;
        }
        struct region *region = region_open(file, header->modules[module], name);
        read_module_records(
            &(struct module_reading){file, region, names, emitter, module, version});
        if (!region_close(region))
            return false;
    }
    if (left_files_out && !profile->functions.count)
        return log_refuse(file, "its records are of a version that prentice does not know");
    if (header->lacks_its_end)
        profile_warn(profile, "%s is cut short, but only in modules that prentice does not show",
                     input_name(file->reading->input));
    return true;
}

static bool read_regions(struct log_file *file)
{
    struct header header = {0};
    struct darshan_emitter emitter;
    if (!read_header(file, &header) || !read_job(file, &header, &emitter))
        return false;
    struct file_names names = {0};
    struct region *region = region_open(file, header.names, "name");
    read_file_names(&names, file, region, header.version->names_have_lengths);
    bool ok = region_close(region) && read_modules(file, &header, &names, &emitter);
    file_names_free(&names);
    darshan_emit_end(&emitter);
    return ok;
}

static bool read_log(struct reading *reading)
{
    struct log_file file = {.reading = reading};
    file.fd = input_take_descriptor(reading->input, &file.size);
    if (file.fd < 0)
        return false;
    bool ok = read_regions(&file);
    close(file.fd);
    return ok;
}

const struct reader darshan_log_reader = {
    .format = "darshan",
    .tool = "Darshan",
    .file_role = FILE_IS_RUN,
    .richness = 41, /* a profile of the program's functions comes first */
    .advice = DARSHAN_ADVICE,
    .probe = probe,
    .read = read_log,
};
