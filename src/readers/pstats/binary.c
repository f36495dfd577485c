/* The files of cProfile and profile: one marshalled dictionary, with no header.
 *
 *     {(file, line, name): (primitive calls, calls, self, total, {caller: arc, ...}), ...}
 *
 * An arc is (calls, primitive calls, self, total), with the counts the other way round. The profile
 * module stores only the calls, and has a code object in place of one name. sampled.h describes
 * the files of the sampling profiler, which look the same. */
#include "marshal.h"
#include "pstats.h"
#include "sampled.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 30, MAX_NAME_BYTES = 4096 };

struct parser {
    struct profile *profile;
    struct marshal marshal;
    uint32_t metric, location;
    bool name_is_too_long;
    bool is_sampled;
    struct sampled_profile sampled;
};

/* The sampling profiler's mark is the last entry, but changes the meaning of all the others. It
 * ends in a string of 11 bytes and True, which occur together nowhere else in a profile. */
static bool has_sampled_mark(const unsigned char *bytes, size_t size)
{
    static const char mark[] = "\013__sampled__T";
    return memmem(bytes, size, mark, strlen(mark)) != NULL;
}

static enum match probe_binary(const struct probe *probe)
{
    const unsigned char *bytes = probe->bytes;
    if (probe->size < 2 || (bytes[0] & 0x7f) != '{')
        return MATCH_NONE;
    if (probe->size == 2)
        return bytes[1] == '0' ? MATCH_WEAK : MATCH_NONE;
    bool tuple = (bytes[1] & 0x7f) == '(' || (bytes[1] & 0x7f) == ')';
    bool is_only_mark = tuple && bytes[2] == 1 && has_sampled_mark(bytes, probe->size);
    return (tuple && bytes[2] == 3) || is_only_mark ? MATCH_SURE : MATCH_NONE;
}

static bool read_text(struct parser *parser, struct marshal_cursor *cursor, char *copy)
{
    struct marshal *marshal = &parser->marshal;
    struct marshal_text text;
    if (!marshal_string(marshal, cursor, &text))
        return false;
    parser->name_is_too_long = text.length > MAX_NAME_BYTES;
    if (parser->name_is_too_long)
        return marshal_fail(marshal, cursor);
    memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    return true;
}

/* The function, or in a sampled profile the place. NO_ID on failure. */
static uint32_t read_key(struct parser *parser, struct marshal_cursor *cursor)
{
    struct marshal *marshal = &parser->marshal;
    struct marshal_object key;
    uint32_t function = marshal_recall(marshal, cursor);
    if (function != NO_ID || !marshal_tuple(marshal, cursor, 3, &key))
        return function;

    char file[MAX_NAME_BYTES + 1], name[MAX_NAME_BYTES + 1];
    double line;
    if (!read_text(parser, key.items, file) || !marshal_number(marshal, key.items, &line))
        return NO_ID;
    bool is_code = marshal_peek(marshal, key.items) == 'c';
    if (!(is_code ? marshal_skip(marshal, key.items) : read_text(parser, key.items, name)))
        return NO_ID;
    if (is_code)
        snprintf(name, sizeof name, "<code object>");
    int32_t line_number = line > 0 && line <= INT32_MAX ? (int32_t)line : 0;
    if (parser->is_sampled)
        function = sampled_add_place(&parser->sampled, file, line_number, name);
    else
        function = pstats_function(parser->profile, file, line_number, name);
    if (key.slot != NO_ID)
        marshal->slots.items[key.slot].memo = function;
    return function;
}

static bool read_four_numbers(struct marshal *marshal, struct marshal_cursor *cursor,
                              double *numbers)
{
    for (size_t i = 0; i < 4; i++)
        if (!marshal_number(marshal, cursor, &numbers[i]))
            return false;
    return true;
}

static void read_arc(struct parser *parser, struct marshal_cursor *cursor, uint32_t callee)
{
    struct marshal *marshal = &parser->marshal;
    uint32_t caller = read_key(parser, cursor);
    double numbers[4] = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    unsigned char type = marshal_peek(marshal, cursor);
    struct marshal_object tuple;
    if (type != '(' && type != ')')
        marshal_number(marshal, cursor, &numbers[0]);
    else if (marshal_tuple(marshal, cursor, 4, &tuple))
        read_four_numbers(marshal, tuple.items, numbers);
    /* cProfile's arcs have a total, and no placeholder. */
    if (marshal->failed || (!known(numbers[3]) && pstats_is_placeholder(parser->profile, caller)))
        return;
    uint32_t arc = profile_arc(parser->profile, caller, callee);
    profile_add_calls(parser->profile, CALLS_ARC, arc, parser->location, numbers[0]);
    profile_add_flat(parser->profile, parser->metric, VALUES_ARC, arc, parser->location,
                     numbers[3]);
}

static void read_function(struct parser *parser, struct marshal_cursor *cursor)
{
    struct marshal *marshal = &parser->marshal;
    struct profile *profile = parser->profile;
    uint32_t function = read_key(parser, cursor), where = parser->location;
    struct marshal_object tuple, callers;
    double numbers[4];
    if (!marshal_tuple(marshal, cursor, 5, &tuple) ||
        !read_four_numbers(marshal, tuple.items, numbers) ||
        !marshal_dict(marshal, tuple.items, &callers))
        return;
    if (!pstats_is_placeholder(profile, function)) {
        profile_add_calls(profile, CALLS_FUNCTION, function, where, numbers[1]);
        profile_add_flat(profile, parser->metric, VALUES_FUNCTION_SELF, function, where,
                         numbers[2]);
        profile_add_flat(profile, parser->metric, VALUES_FUNCTION_TOTAL, function, where,
                         numbers[3]);
    }
    while (marshal_dict_continues(marshal, &callers))
        read_arc(parser, callers.items, function);
}

static void read_sampled_entry(struct parser *parser, struct marshal_cursor *cursor)
{
    struct marshal *marshal = &parser->marshal;
    if (marshal_peek_tuple_size(marshal, cursor) == 1) { /* the mark, and its value */
        marshal_skip(marshal, cursor);
        marshal_skip(marshal, cursor);
        return;
    }
    uint32_t place = read_key(parser, cursor);
    struct marshal_object tuple, callers;
    double numbers[4], samples;
    if (!marshal_tuple(marshal, cursor, 5, &tuple) ||
        !read_four_numbers(marshal, tuple.items, numbers) ||
        !marshal_dict(marshal, tuple.items, &callers))
        return;
    vec_push(&parser->sampled.entries, (struct sampled_entry){.place = place,
                                                              .self_samples = numbers[0],
                                                              .total_samples = numbers[1],
                                                              .self_seconds = numbers[2],
                                                              .total_seconds = numbers[3]});
    while (marshal_dict_continues(marshal, &callers)) {
        uint32_t caller = read_key(parser, callers.items);
        if (marshal_number(marshal, callers.items, &samples))
            sampled_add_caller(&parser->sampled, caller, samples);
    }
}

static bool read_binary(struct reading *reading)
{
    size_t size;
    const unsigned char *bytes = input_all_bytes(reading->input, MAX_FILE_BYTES, &size);
    if (!bytes)
        return false;
    struct parser parser = {.profile = reading->profile,
                            .marshal = {.bytes = bytes, .size = (uint32_t)size},
                            .metric = pstats_begin(reading->profile),
                            .location = profile_location(reading->profile, reading->rank, 0)};
    struct marshal *marshal = &parser.marshal;
    struct marshal_cursor cursor = {0};
    struct marshal_object functions;
    parser.is_sampled = has_sampled_mark(bytes, size);
    parser.sampled = (struct sampled_profile){
        .profile = parser.profile, .metric = parser.metric, .location = parser.location};
    bool is_dictionary = marshal_dict(marshal, &cursor, &functions);
    while (is_dictionary && marshal_dict_continues(marshal, &functions)) {
        if (parser.is_sampled)
            read_sampled_entry(&parser, &cursor);
        else
            read_function(&parser, &cursor);
    }
    if (parser.is_sampled && !marshal->failed)
        sampled_emit(&parser.sampled);
    sampled_free(&parser.sampled);
    marshal_free(marshal);
    if (parser.name_is_too_long)
        return input_error(reading->input,
                           "the name before byte %u is longer than the limit of %d bytes",
                           marshal->failed_at, MAX_NAME_BYTES);
    if (marshal->failed)
        return input_error(reading->input, "this Python profile is %s at byte %u; record it again",
                           marshal->ran_out ? "cut short" : "damaged", marshal->failed_at);
    if (cursor.at < size)
        profile_warn(reading->profile,
                     "%s has %zu bytes after its end: did several ranks write this one file?",
                     input_name(reading->input), size - cursor.at);
    return true;
}

const struct reader pstats_binary_reader = {
    .format = "pstats",
    .tool = "cProfile",
    .file_role = FILE_IS_PROCESS,
    .richness = 70,
    .advice = PSTATS_ADVICE,
    .probe = probe_binary,
    .read = read_binary,
};
