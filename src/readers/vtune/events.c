/*     sqlite-db/pmu_data/container.metadata    XML: how many records there are, and their fields
 *     sqlite-db/pmu_data/end_tsc/0, 1, ...     the records, up to 4 MiB in each file
 *
 *     <entry path="end_tsc" unsignedLong:size="11877">
 *      <indexFields> <field path="attr.callsite"/> ... </indexFields>
 *      <int64Fields> <field path="count"/> ... </int64Fields>
 *      <doubleFields> ... </doubleFields>
 *
 * A record is little-endian and packed: the end time in 8 bytes, 4 bytes for each index field, 8
 * for each of the others, and padding to a multiple of 8. Intel does not document this, so whatever
 * does not fit it is refused. */
#include "events.h"
#include "result.h"

#include "prentice/file.h"
#include "prentice/structured.h"
#include "prentice/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_RECORD_BYTES = 4096, RECORDS_PER_READ = 1024, TIME_BYTES = 8 };

enum field { FIELD_SITE, FIELD_EVENT, FIELD_THREAD, FIELD_NUMBER, FIELD_START, FIELD_COUNT };

static const struct {
    const char *path, *group;
} fields[FIELD_COUNT] = {
    [FIELD_SITE] = {"attr.callsite", "indexFields"},
    [FIELD_EVENT] = {"attr.event_type", "indexFields"},
    [FIELD_THREAD] = {"__bucket_idx.dd_thread", "indexFields"},
    [FIELD_NUMBER] = {"count", "int64Fields"},
    [FIELD_START] = {"start_tsc", "int64Fields"},
};

/* In the order that they have in a record. */
static const struct {
    const char *name;
    size_t width;
} groups[] = {{"indexFields", 4}, {"int64Fields", 8}, {"doubleFields", 8}};

struct layout {
    struct input *input;
    bool has_entry, in_entry;
    size_t groups_begun;
    uint64_t records;
    size_t size;                 /* of a record */
    size_t offsets[FIELD_COUNT]; /* 0 for a field that has not come */
    size_t widths[FIELD_COUNT];
};

static bool start_entry(struct layout *layout, const struct xml_element *element)
{
    layout->in_entry = !layout->has_entry && same_text(xml_attribute(element, "path"), "end_tsc");
    if (!layout->in_entry)
        return true;
    layout->has_entry = true;
    for (const char *const *pair = element->attributes; *pair; pair += 2)
        if (same_text(*pair, "size") || ends_with(*pair, ":size"))
            if (same_text(scan_unsigned(pair[1], &layout->records), ""))
                return true;
    return input_error(layout->input, "the number of samples is missing");
}

static bool add_field(struct layout *layout, const char *path)
{
    if (!layout->groups_begun || layout->size > MOST_RECORD_BYTES)
        return input_error(layout->input, "the samples have an unknown layout");
    size_t group = layout->groups_begun - 1;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (same_text(path, fields[i].path) && same_text(groups[group].name, fields[i].group)) {
            layout->offsets[i] = layout->size;
            layout->widths[i] = groups[group].width;
        }
    layout->size += groups[group].width;
    return true;
}

static bool start_element(void *context, const struct xml_element *element)
{
    struct layout *layout = context;
    if (same_text(element->name, "entry"))
        return start_entry(layout, element);
    if (!layout->in_entry)
        return true;
    if (same_text(element->name, "field"))
        return add_field(layout, xml_attribute(element, "path"));
    for (size_t i = layout->groups_begun; i < COUNT_OF(groups); i++)
        if (same_text(element->name, groups[i].name)) {
            layout->groups_begun = i + 1;
            return true;
        }
    return input_error(layout->input, "the samples have an unknown layout, with <%s>",
                       element->name);
}

static bool end_element(void *context, const char *name, const char *text)
{
    (void)text;
    struct layout *layout = context;
    layout->in_entry &= !same_text(name, "entry");
    return true;
}

static bool read_layout(struct layout *layout)
{
    static const struct xml_handlers handlers = {.start = start_element, .end = end_element};
    layout->size = TIME_BYTES;
    if (!xml_parse(layout->input, &handlers, layout))
        return false;
    layout->size = (layout->size + 7) / 8 * 8;
    for (size_t i = 0; i < FIELD_COUNT && layout->records; i++)
        if (!layout->offsets[i])
            return input_error(layout->input, "the samples have an unknown layout, without %s",
                               fields[i].path);
    return true;
}

static int64_t signed_at(const unsigned char *bytes, size_t width)
{
    uint64_t value = 0;
    for (size_t i = width; i-- > 0;)
        value = value << 8 | bytes[i];
    return width == sizeof(int32_t) ? (int32_t)(uint32_t)value : (int64_t)value;
}

static struct event_sample decode(const struct layout *layout, const unsigned char *record)
{
    int64_t values[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        values[i] = signed_at(record + layout->offsets[i], layout->widths[i]);
    return (struct event_sample){.start = values[FIELD_START],
                                 .end = signed_at(record, TIME_BYTES),
                                 .site = values[FIELD_SITE],
                                 .event = values[FIELD_EVENT],
                                 .thread = values[FIELD_THREAD],
                                 .count = values[FIELD_NUMBER]};
}

struct record_reader {
    struct reading *reading;
    const struct layout *layout;
    bool (*take)(void *context, const struct event_sample *sample);
    void *context;
    uint64_t left; /* records that are still to come */
    unsigned char *block;
};

static bool read_records(struct record_reader *reader, const char *path, int fd, uint64_t file_size)
{
    struct reading *reading = reader->reading;
    size_t size = reader->layout->size;
    uint64_t records = file_size / size;
    if (!records || file_size % size || records > reader->left)
        return fail(reading->error,
                    "%s is cut short or of an unknown layout: it has %" PRIu64
                    " bytes, for up to %" PRIu64 " samples of %zu bytes",
                    path, file_size, reader->left, size);
    reader->left -= records;
    for (uint64_t first = 0; first < records; first += RECORDS_PER_READ) {
        size_t count = records - first < RECORDS_PER_READ ? (size_t)(records - first)
                                                          : (size_t)RECORDS_PER_READ;
        if (!progress_continue(reading->progress, reading->error))
            return false;
        if (!file_read_at(fd, reader->block, count * size, first * size))
            return fail(reading->error, "%s: %s", path, errno ? strerror(errno) : "it has shrunk");
        for (size_t i = 0; i < count; i++) {
            struct event_sample sample = decode(reader->layout, reader->block + i * size);
            if (!reader->take(reader->context, &sample))
                return false;
        }
    }
    return true;
}

/* Not through input.h: the file has no signature, and a time stamp could pass for that of gzip. */
static bool read_file(struct record_reader *reader, const char *path)
{
    profile_keep_file(reader->reading->profile, path);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail(reader->reading->error, "%s: %s, so %" PRIu64 " samples are missing", path,
                    strerror(errno), reader->left);
    struct stat status;
    bool is_plain = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    bool ok = read_records(reader, path, fd, is_plain ? (uint64_t)status.st_size : 0);
    close(fd);
    return ok;
}

bool read_event_samples(struct reading *reading, const char *directory,
                        bool (*take)(void *context, const struct event_sample *sample),
                        void *context)
{
    struct layout layout = {
        .input = intel_open_file(reading, directory, "sqlite-db/pmu_data/container.metadata")};
    if (!layout.input)
        return reading->error->kind == ERROR_NONE;
    bool ok = read_layout(&layout);
    input_close(layout.input);
    if (!ok)
        return false;

    struct record_reader reader = {reading, &layout,        take,
                                   context, layout.records, xcalloc(RECORDS_PER_READ, layout.size)};
    for (uint64_t number = 0; ok && reader.left; number++) {
        char *path = xformat("%s/sqlite-db/pmu_data/end_tsc/%" PRIu64, directory, number);
        ok = read_file(&reader, path);
        free(path);
    }
    free(reader.block);
    return ok;
}
