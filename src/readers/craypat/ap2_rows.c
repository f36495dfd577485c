/* The rows of Data_* tables. A blob is little-endian 64-bit words: the count of values, then the
 * values. A word with its top bit set says, in its other bits, how often the next word repeats. */
#include "ap2.h"
#include "prentice/bounds.h"
#include "prentice/simd.h"

#include <endian.h>
#include <sqlite3.h>
#include <string.h>

enum { WORD_BYTES = 8, NARROWED_HEAD = 2 * WORD_BYTES };
static const uint64_t repeat_flag = (uint64_t)1 << 63;

struct blob {
    const unsigned char *bytes;
    size_t words;
    uint32_t count;
};

static uint64_t word_at(const struct blob *blob, size_t index)
{
    uint64_t word;
    memcpy(&word, blob->bytes + index * WORD_BYTES, sizeof word);
    return le64toh(word);
}

struct ap2_stored ap2_stored_row(struct sqlite3_stmt *statement)
{
    struct ap2_stored stored = {.first_rank = sqlite3_column_int64(statement, 0),
                                .thread = sqlite3_column_int64(statement, 1),
                                .bytes = sqlite3_column_blob(statement, 2)};
    stored.size = (size_t)sqlite3_column_bytes(statement, 2);
    return stored;
}

static uint32_t rank_limit(const struct ap2_file *file)
{
    return file->rank_count ? (uint32_t)file->rank_count : MAX_RANKS;
}

static bool open_blob(const struct ap2_file *file, struct ap2_stored stored, struct blob *blob)
{
    blob->bytes = stored.bytes;
    blob->words = stored.size / WORD_BYTES;
    if (!blob->bytes || stored.size % WORD_BYTES || blob->words < 2)
        return false;
    uint64_t count = word_at(blob, 0);
    blob->count = (uint32_t)count;
    return count && count <= rank_limit(file);
}

/* Takes each word for a value; false if one announces a repeat after all. */
WIDE_LOOP static bool convert_words(struct blob blob, double *restrict values)
{
    uint64_t flags = 0;
    for (size_t i = 0; i < blob.count; i++) {
        flags |= word_at(&blob, 1 + i);
        values[i] = unsigned_to_double(word_at(&blob, 1 + i));
    }
    return !(flags & repeat_flag);
}

static bool expand(const struct blob *blob, double *values)
{
    if (blob->words == 1 + (size_t)blob->count && convert_words(*blob, values))
        return true;
    size_t filled = 0, at = 1;
    while (at < blob->words && filled < blob->count) {
        uint64_t word = word_at(blob, at++);
        if (word < repeat_flag) {
            values[filled++] = (double)(int64_t)word;
            continue;
        }
        uint64_t repeats = word - repeat_flag;
        if (at == blob->words || repeats > blob->count - filled)
            return false;
        for (double value = (double)word_at(blob, at++); repeats; repeats--)
            values[filled++] = value;
    }
    return at == blob->words && filled == blob->count;
}

/* False unless each word is a value, and near enough to the first. */
WIDE_LOOP static bool write_offsets(struct blob blob, int32_t *restrict offsets)
{
    uint64_t first = word_at(&blob, 1), lost = 0;
    for (size_t i = 0; i < blob.count; i++) {
        uint64_t difference = word_at(&blob, 1 + i) - first;
        offsets[i] = (int32_t)(uint32_t)difference;
        lost |= (difference - (uint64_t)INT32_MIN) >> 32 | (word_at(&blob, 1 + i) & repeat_flag);
    }
    return !lost;
}

/* A narrowed blob has the count and the first value, and then an offset for each value. */
void ap2_move_blob(struct ap2_stored *stored, void *room)
{
    /* Below this, a first value and its offsets add up exactly. */
    const uint64_t exact_limit = (uint64_t)1 << 52;
    enum { FEWEST_NARROWED = 4 };
    struct blob blob = {stored->bytes, stored->size / WORD_BYTES, 0};
    if (blob.words > FEWEST_NARROWED && blob.words <= MAX_RANKS && stored->size % WORD_BYTES == 0 &&
        word_at(&blob, 0) == blob.words - 1 && word_at(&blob, 1) < exact_limit) {
        blob.count = (uint32_t)blob.words - 1;
        stored->is_narrowed =
            write_offsets(blob, (int32_t *)room + NARROWED_HEAD / sizeof(int32_t));
    }
    if (stored->size)
        memcpy(room, stored->bytes, stored->is_narrowed ? NARROWED_HEAD : stored->size);
    if (stored->is_narrowed)
        stored->size = NARROWED_HEAD + ((size_t)blob.count + 1) / 2 * WORD_BYTES;
    stored->bytes = room;
}

/* The count of values, or 0 if the blob is malformed. */
static uint32_t decode_values(struct ap2_file *file, struct ap2_stored stored, struct ap2_row *row)
{
    struct blob blob;
    *row = (struct ap2_row){0};
    if (!open_blob(file, stored, &blob))
        return 0;
    if (stored.is_narrowed) {
        row->each = (double)word_at(&blob, 1);
        row->offsets = (const int32_t *)(const void *)(stored.bytes + NARROWED_HEAD);
        return blob.count;
    }
    if (blob.words == 3 && word_at(&blob, 1) == repeat_flag + blob.count) {
        row->each = (double)word_at(&blob, 2);
        return blob.count;
    }
    vec_reserve(&file->values, blob.count);
    row->values = file->values.items;
    return expand(&blob, file->values.items) ? blob.count : 0;
}

static bool malformed(struct ap2_file *file)
{
    input_error(file->input, "a row of measurements is damaged, or of an unknown kind");
    return false;
}

bool ap2_read_rank_list(struct ap2_file *file)
{
    if (!sql_has_table(file->sql, "Data_ByName"))
        return !input_failed(file->input);
    struct sqlite3_stmt *rows = sql_query(
        file->sql, "SELECT " AP2_ROW_COLUMNS " FROM Data_ByName WHERE name = 'pe_no' AND th = 0");
    while (sql_row(file->sql, rows)) {
        struct ap2_row row;
        uint32_t count = decode_values(file, ap2_stored_row(rows), &row);
        if (!count)
            return malformed(file);
        for (uint32_t i = 0; i < count; i++) {
            double rank = ap2_value(&row, i);
            if (rank >= rank_limit(file) || map_get(&file->list_position, (uint64_t)rank) != NO_ID)
                return input_error(file->input, "its list of ranks is damaged");
            map_put(&file->list_position, (uint64_t)rank, (uint32_t)file->listed_ranks.count);
            vec_push(&file->listed_ranks, (int32_t)rank);
        }
    }
    return !input_failed(file->input);
}

/* Ranks follow the file's list, which need not be consecutive. Without one they count upwards. */
static int32_t *ranks_from(struct ap2_file *file, int64_t first, uint32_t count)
{
    if (file->listed_ranks.count) {
        uint32_t position = map_get(&file->list_position, (uint64_t)first);
        bool fits = position != NO_ID && count <= file->listed_ranks.count - position;
        return fits ? file->listed_ranks.items + position : NULL;
    }
    if (first + count > rank_limit(file))
        return NULL;
    int32_t *ranks = arena_alloc(&file->arena, count * sizeof *ranks);
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = (int32_t)(first + i);
    return ranks;
}

static struct ap2_span *find_span(struct ap2_file *file, int64_t first, int64_t thread,
                                  uint32_t count)
{
    if (first < 0 || first >= MAX_RANKS || thread < 0 || thread >= MAX_LOCATIONS)
        return NULL;
    uint64_t start = map_pair((uint32_t)first, (uint32_t)thread);
    if (file->spans.count) {
        const struct ap2_span *latest = &file->spans.items[file->latest_span];
        bool is_latest = latest->ranks[0] == first && latest->thread == thread;
        uint32_t id = is_latest ? file->latest_span : map_get(&file->span_by_start, start);
        if (id != NO_ID && file->spans.items[id].count >= count)
            return &file->spans.items[file->latest_span = id];
    }

    struct ap2_span span = {.count = count, .thread = (int32_t)thread};
    span.ranks = ranks_from(file, first, count);
    if (!span.ranks)
        return NULL;
    file->latest_span = (uint32_t)file->spans.count;
    map_put(&file->span_by_start, start, file->latest_span);
    vec_push(&file->spans, span);
    return &file->spans.items[file->latest_span];
}

bool ap2_decode(struct ap2_file *file, struct ap2_stored stored, struct ap2_row *row)
{
    uint32_t count = decode_values(file, stored, row);
    if (!count)
        return malformed(file);
    row->count = count;
    row->span = find_span(file, stored.first_rank, stored.thread, count);
    if (!row->span)
        input_error(file->input, "a row of measurements is for ranks that the file does not hold");
    return row->span != NULL;
}

void ap2_locate(struct ap2_file *file, struct ap2_span *span)
{
    if (span->locations)
        return;
    span->locations = arena_alloc(&file->arena, span->count * sizeof *span->locations);
    span->consecutive = true;
    for (uint32_t i = 0; i < span->count; i++) {
        span->locations[i] = profile_location(file->profile, span->ranks[i], span->thread);
        span->consecutive &= span->locations[i] == span->locations[0] + i;
        map_put(&file->measured, (uint64_t)span->ranks[i], 0);
    }
}
