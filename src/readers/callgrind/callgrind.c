/* callgrind.out and cachegrind.out: "key: value" headers, then "key=name" lines that set the
 * current object, file and function, and lines of positions and costs.
 *
 * Names may be compressed to "(id)", and positions may be relative to the previous line. The cost
 * line after "calls=" is the call's inclusive cost. cachegrind writes a subset without calls. */
#include "names.h"
#include "parser.h"
#include "prentice/text.h"
#include "readers/common/line_parts.h"

#include <stdlib.h>
#include <string.h>

static enum match probe_callgrind(const struct probe *probe)
{
    bool has_events = false;
    for (const char *line = probe->text; *line; line = strchr(line, '\n') + 1) {
        const char *text = skip_blanks(line);
        if (starts_with(text, "fn="))
            return has_events ? MATCH_SURE : MATCH_NONE;
        if (starts_with(text, "creator: callgrind-"))
            return MATCH_SURE;
        has_events = has_events || starts_with(text, "events:");
    }
    return MATCH_NONE;
}

static uint32_t index_of_id(const struct name_ids *ids, uint64_t id)
{
    return id < ids->small.count ? ids->small.items[id] : map_get(&ids->large, id);
}

static void define_id(struct name_ids *ids, uint64_t id, uint32_t index)
{
    if (id >= SMALL_IDS) {
        map_put(&ids->large, id, index);
        return;
    }
    while (ids->small.count <= id)
        vec_push(&ids->small, NO_ID);
    ids->small.items[id] = index;
}

/* "name", "(12) name", which defines the id, or "(12)". */
static struct name read_name(struct parser *parser, enum name_kind kind, char *text)
{
    uint64_t id;
    const char *after = *text == '(' ? scan_unsigned(text + 1, &id) : NULL;
    bool has_id = after && *after == ')';
    text += skip_blanks(has_id ? after + 1 : text) - text;
    if (has_id && !*text) {
        uint32_t index = index_of_id(&parser->ids[kind], id);
        return index == NO_ID ? (struct name){0} : parser->names.items[index].name;
    }
    struct name name = {.inner = kind == NAME_FUNCTION && callgrind_cut_context(text)};
    if (*text && strcmp(text, "???") != 0)
        name.text = profile_string(parser->reading->profile, text);
    if (has_id) {
        define_id(&parser->ids[kind], id, (uint32_t)parser->names.count);
        name.place = (uint32_t)parser->names.count + 1;
        vec_push(&parser->names, (struct defined_name){.name = name, .function = NO_ID});
    }
    return name;
}

static struct activation activation_of(const struct parser *parser,
                                       const struct function_names *names, int32_t line)
{
    struct name name = names->function;
    struct defined_name unlisted = {.function = NO_ID};
    struct defined_name *last = name.place ? &parser->names.items[name.place - 1] : &unlisted;
    if (last->function == NO_ID || last->object != names->object || last->file != names->file ||
        (line && line != last->line)) {
        struct function function = {.name = name.text ? name.text : "???",
                                    .module = names->object,
                                    .file = names->file,
                                    .line = names->file ? line : 0};
        *last = (struct defined_name){name, names->object, names->file, line,
                                      profile_function(parser->reading->profile, &function)};
    }
    return (struct activation){last->function, name.inner};
}

static const char *scan_value(const char *at, uint64_t *value)
{
    return at[0] == '0' && at[1] == 'x' ? scan_hex(at, value) : scan_unsigned(at, value);
}

static const char *scan_positions(const struct parser *parser, const char *at, uint64_t *positions)
{
    for (size_t i = 0; i < parser->position_count; i++) {
        at = skip_blanks(at);
        char sign = *at;
        uint64_t value = 0, base = parser->positions[i];
        at = sign == '*' ? at + 1 : scan_value(at + (sign == '+' || sign == '-'), &value);
        if (!at)
            return NULL;
        positions[i] = is_digit(sign) ? value : sign == '-' ? base - value : base + value;
    }
    return at;
}

static int32_t line_in(const struct parser *parser, const uint64_t *positions)
{
    if (parser->line_column >= parser->position_count)
        return 0;
    uint64_t line = positions[parser->line_column];
    return line <= INT32_MAX ? (int32_t)line : 0;
}

/* Missing costs are 0. Xdebug's memory costs may be negative. */
static bool scan_costs(const char *at, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        at = skip_blanks(at);
        bool negative = *at == '-';
        if (*at && !(at = scan_value(at + negative, &value)))
            return false;
        values[i] = negative ? -(double)value : (double)value;
    }
    return is_blank(at);
}

/* In `callee`, null means "as the caller", so a name that is given as unknown is kept as this. */
static const char given_as_unknown[] = "";

static void add_call(struct parser *parser, const double *values)
{
    struct function_names callee = parser->callee;
    if (!callee.object)
        callee.object = parser->current.object;
    if (!callee.file)
        callee.file = parser->place.file;
    callee.object = callee.object == given_as_unknown ? NULL : callee.object;
    callee.file = callee.file == given_as_unknown ? NULL : callee.file;
    /* pprof samples, so it has no count and writes 0. */
    double calls = parser->calls > 0 || parser->by_callgrind ? parser->calls : UNKNOWN;
    costs_add_call(&parser->costs, &parser->place,
                   activation_of(parser, &callee, parser->callee_line), calls, values);
    parser->callee.object = parser->callee.file = NULL;
}

static bool read_cost_line(struct parser *parser, const char *text)
{
    uint64_t positions[MAX_POSITIONS] = {0};
    double values[MAX_EVENTS];
    const char *rest = scan_positions(parser, text, positions);
    bool valid = rest && parser->place.in.function != NO_ID &&
                 scan_costs(rest, values, parser->costs.event_count);
    if (valid) {
        memcpy(parser->positions, positions, sizeof positions);
        parser->place.line = line_in(parser, positions);
        if (known(parser->calls))
            add_call(parser, values);
        else if (*rest)
            costs_add_self(&parser->costs, &parser->place, values);
    }
    parser->calls = UNKNOWN;
    return valid;
}

static bool read_calls(struct parser *parser, const char *text)
{
    uint64_t count = 0, target[MAX_POSITIONS] = {0};
    const char *rest = scan_unsigned(skip_blanks(text), &count);
    parser->calls = (double)count;
    parser->callee_line =
        rest && scan_positions(parser, rest, target) ? line_in(parser, target) : 0;
    return rest != NULL;
}

static void begin_body(struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    bool by_cachegrind = parser->has_command && !parser->has_format_header;
    if (!profile->functions.count)
        profile->identity = by_cachegrind ? IDENTITY_NAME : IDENTITY_MODULE | IDENTITY_FILE;
    parser->costs.has_calls = !by_cachegrind;
    parser->costs.location = profile_location(profile, parser->reading->rank, parser->thread);
    parser->in_body = true;
}

static const char *read_callee_name(struct parser *parser, enum name_kind kind, char *text)
{
    const char *name = read_name(parser, kind, text).text;
    return name ? name : given_as_unknown;
}

static bool read_setting(struct parser *parser, const char *key, char *value)
{
    if (!strcmp(key, "calls"))
        return read_calls(parser, value);
    if (!strcmp(key, "cfn")) {
        parser->callee.function = read_name(parser, NAME_FUNCTION, value);
    } else if (!strcmp(key, "cfi") || !strcmp(key, "cfl")) {
        parser->callee.file = read_callee_name(parser, NAME_FILE, value);
    } else if (!strcmp(key, "cob")) {
        parser->callee.object = read_callee_name(parser, NAME_OBJECT, value);
    } else if (!strcmp(key, "fn")) {
        parser->current.function = read_name(parser, NAME_FUNCTION, value);
        parser->place.in = activation_of(parser, &parser->current, 0);
        parser->place.file = parser->current.file;
    } else if (!strcmp(key, "fl") || !strcmp(key, "fi") || !strcmp(key, "fe")) {
        parser->place.file = read_name(parser, NAME_FILE, value).text;
        parser->has_fl = parser->has_fl || key[1] == 'l';
        if (key[1] == 'l' || !parser->has_fl) /* lsprof writes fi= for fl= */
            parser->current.file = parser->place.file;
    } else if (!strcmp(key, "ob")) {
        parser->current.object = read_name(parser, NAME_OBJECT, value).text;
    } else if (!strcmp(key, "jfi") || !strcmp(key, "jfn")) {
        read_name(parser, key[2] == 'i' ? NAME_FILE : NAME_FUNCTION, value);
    } else {
        return !strcmp(key, "jump") || !strcmp(key, "jcnd") || !strcmp(key, "rec") ||
               !strcmp(key, "frfn");
    }
    return true;
}

static bool expects_trailer(const struct parser *parser)
{
    return parser->by_callgrind || (parser->in_body && !parser->costs.has_calls);
}

static bool read_line(struct parser *parser, char *text)
{
    char *mark = text;
    while (*mark >= 'a' && *mark <= 'z')
        mark++;
    if (mark > text && *mark == ':') {
        *mark = '\0';
        return callgrind_read_header(parser, text, trim(mark + 1));
    }
    if (!*text || *text == '#' || !parser->costs.event_count ||
        (expects_trailer(parser) && !parser->ended && reading_cut_line(parser->reading)))
        return true;
    bool valid = false;
    if (mark > text && *mark == '=') {
        *mark = '\0';
        if (!parser->in_body)
            begin_body(parser);
        valid = read_setting(parser, text, mark + 1);
        parser->ended = parser->ended && !valid;
    } else if (!parser->ended) {
        valid = read_cost_line(parser, text);
    }
    if (!valid && !parser->ended)
        reading_bad_line(parser->reading);
    return true;
}

static void warn_of_damage(const struct parser *parser)
{
    struct profile *profile = parser->reading->profile;
    const char *name = input_name(parser->reading->input);
    if (expects_trailer(parser) && !parser->ended)
        profile_warn(profile, "%s is cut short (it has no closing sum): costs are too low", name);
    else if (expects_trailer(parser) && parser->reported_sum > 0 &&
             fabs(parser->reported_sum - parser->sum) > parser->reported_sum * 1e-6)
        profile_warn(profile, "%s is damaged: its costs add up to %s, but it states %s", name,
                     format_count(parser->sum).text, format_count(parser->reported_sum).text);
}

static bool read_callgrind(struct reading *reading)
{
    struct parser parser = {.reading = reading,
                            .costs.profile = reading->profile,
                            .position_count = 1,
                            .place.in.function = NO_ID,
                            .calls = UNKNOWN,
                            .reported_sum = UNKNOWN};
    bool ok = true;
    for (char *line; ok && (line = input_line(reading->input));)
        ok = read_line(&parser, line + indent_of(line));
    if (ok && parser.place.in.function == NO_ID)
        ok = input_error(reading->input, "no costs were recorded; was the program killed, or "
                                         "was collection never switched on?");
    if (ok) {
        callgrind_end_part(&parser);
        warn_of_damage(&parser);
    }
    costs_free(&parser.costs);
    for (size_t i = 0; i < NAME_KINDS; i++) {
        free(parser.ids[i].small.items);
        map_free(&parser.ids[i].large);
    }
    free(parser.names.items);
    return ok;
}

const struct reader callgrind_reader = {
    .format = "callgrind",
    .tool = "Valgrind",
    .file_role = FILE_IS_PROCESS,
    .richness = 70,
    .advice = {[LACK_TREE] = "valgrind --tool=callgrind ./app",
               [LACK_RANKS] = "srun valgrind --tool=callgrind "
                              "--callgrind-out-file=callgrind.out.%q{SLURM_PROCID} ./app",
               [LACK_LINES] = "compile with -g, then valgrind --tool=callgrind ./app",
               [LACK_COUNTERS] = "valgrind --tool=callgrind --cache-sim=yes ./app gives cache "
                                 "misses as metrics"},
    .probe = probe_callgrind,
    .part_suffix = callgrind_part_suffix,
    .read = read_callgrind,
};
