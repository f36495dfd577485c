#ifndef READERS_CALLGRIND_PARSER_H
#define READERS_CALLGRIND_PARSER_H

#include "costs.h"
#include "prentice/reader.h"

enum { MAX_POSITIONS = 3, SMALL_IDS = 1 << 18 };
enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS };

struct name {
    const char *text; /* interned; null if unknown */
    bool inner;       /* an inner level of a recursion */
    uint32_t place;   /* in parser.names, counted from 1; 0 if it has no id */
};

/* A name that has an id. For a function, the other fields cache its last lookup in the profile. */
struct defined_name {
    struct name name;
    const char *object, *file;
    int32_t line;
    uint32_t function;
};

/* From ids to indexes in parser.names. Writers count their ids upwards, so nearly all are small. */
struct name_ids {
    VEC(uint32_t) small;
    struct map large;
};

struct function_names {
    const char *object, *file;
    struct name function;
};

struct parser {
    struct reading *reading;
    struct costs costs;
    struct name_ids ids[NAME_KINDS];
    VEC(struct defined_name) names;

    size_t position_count, line_column;
    uint64_t positions[MAX_POSITIONS];
    struct function_names current, callee;
    struct place place;
    double calls; /* of the "calls=" that waits for its cost line, else unknown */
    int32_t callee_line;

    bool has_command, has_format_header, by_callgrind, has_fl, in_body, ended;
    int32_t thread;
    double reported_sum, sum; /* of the first event */
};

bool callgrind_read_header(struct parser *parser, const char *key, char *value);
/* Adds the costs so far to the profile. One file may hold several dumps and threads. */
void callgrind_end_part(struct parser *parser);
size_t callgrind_part_suffix(const char *path, struct input *input);

#endif
