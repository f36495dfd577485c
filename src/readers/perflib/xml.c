/* perflib's perf.<PID>.xml. Its schema is not public and no real file has been seen, so this goes
 * by what names evidently mean: a region is an element with a name and an inclusive or exclusive
 * time, given as attributes or as children. It says what it took for what, and refuses when in
 * doubt. */
#include "timers.h"

#include "prentice/structured.h"
#include "prentice/text.h"
#include "readers/common/numbers.h"

#include <stdlib.h>
#include <string.h>

enum role {
    ROLE_NAME,
    ROLE_CALLS,
    ROLE_TOTAL,
    ROLE_SELF,
    ROLE_TOTAL_RATE,
    ROLE_SELF_RATE,
    ROLE_NONE
};

static const char *const meanings[ROLE_NONE] = {"the name",          "calls",
                                                "inclusive seconds", "exclusive seconds",
                                                "inclusive MFlops",  "exclusive MFlops"};

/* An open element, with the fields that it and its children have given. */
struct frame {
    const char *element;
    const char *keys[ROLE_NONE], *values[ROLE_NONE];
    uint32_t context; /* the nearest frame at or above this one that is a context, or NO_ID */
    bool has_children;
};

struct document {
    struct reading *reading;
    struct strings strings;
    VEC(struct frame) frames;
    const char *keys[ROLE_NONE]; /* what each role was taken from */
    size_t regions;
};

static bool mentions(const char *key, const char *word)
{
    return strcasestr(key, word) != NULL;
}

static bool is_perflib_name(const char *path)
{
    uint64_t process;
    const char *rest = after_prefix(base_name(path), "perf.");
    rest = rest ? scan_unsigned(rest, &process) : NULL;
    return rest && starts_with(rest, ".xml");
}

static enum match probe(const struct probe *probe)
{
    if (!probe->at_start || probe->text[strspn(probe->text, " \t\n")] != '<')
        return MATCH_NONE;
    return is_perflib_name(probe->path) || mentions(probe->text, "<perflib") ? MATCH_SURE
                                                                             : MATCH_NONE;
}

static enum role role_of(const char *key)
{
    static const char *const other[] = {"perc", "pct",  "frac", "min", "max",
                                        "avg",  "mean", "per_", "unit"};
    for (size_t i = 0; i < COUNT_OF(other); i++)
        if (mentions(key, other[i]))
            return ROLE_NONE;
    bool inclusive = mentions(key, "inc"),
         exclusive = mentions(key, "exc") || mentions(key, "self");
    if (inclusive != exclusive && mentions(key, "mflop"))
        return inclusive ? ROLE_TOTAL_RATE : ROLE_SELF_RATE;
    if (inclusive != exclusive &&
        (mentions(key, "time") || mentions(key, "sec") || ends_with(key, "clusive")))
        return inclusive ? ROLE_TOTAL : ROLE_SELF;
    if (mentions(key, "call") && !mentions(key, "caller") && !mentions(key, "callee"))
        return ROLE_CALLS;
    return mentions(key, "name") && !mentions(key, "host") && !mentions(key, "file") ? ROLE_NAME
                                                                                     : ROLE_NONE;
}

static bool refuse(const struct document *document, const char *cause, const char *key)
{
    return input_error(document->reading->input,
                       "cannot tell what this perflib XML means: %s '%s'. Run again without "
                       "PERFLIB_OUTPUT_FORMAT=xml and open the job's output",
                       cause, key);
}

/* Takes a field of the element at `depth`. An element like <inclusive> only says what its fields
 * mean: they belong to its parent, as "inclusive/time". */
static bool offer(struct document *document, size_t depth, const char *key, const char *value)
{
    struct frame *frame = &document->frames.items[depth];
    if ((mentions(key, "unit") && (mentions(key, "time") || role_of(frame->element) == ROLE_TOTAL ||
                                   role_of(frame->element) == ROLE_SELF)) &&
        !same_text(value, "s") && !starts_with(value, "sec"))
        return refuse(document, "its times are in", value);
    if (depth > 0 && role_of(frame->element) != ROLE_NONE) {
        if (mentions(key, "flop") || mentions(key, "time") || mentions(key, "sec") ||
            same_text(key, "value"))
            key = arena_format(&document->strings.arena, "%s/%s", frame->element, key);
        else
            return true;
        frame--;
    }
    enum role role = role_of(key);
    if (role == ROLE_NONE || is_blank(value))
        return true;
    if (frame->keys[role] && role != ROLE_NAME)
        return refuse(document, "a region has a second field like", key);
    if (!frame->keys[role]) {
        frame->keys[role] = strings_intern(&document->strings, key);
        char *copy = xstrdup(value + strspn(value, " \t\r\n"));
        copy[strcspn(copy, "\r\n")] = '\0';
        frame->values[role] = strings_intern(&document->strings, trim(copy));
        free(copy);
    }
    return true;
}

static bool start_element(void *context, const struct xml_element *element)
{
    struct document *document = context;
    size_t depth = document->frames.count;
    struct frame frame = {.element = strings_intern(&document->strings, element->name),
                          .context = depth ? document->frames.items[depth - 1].context : NO_ID};
    if (mentions(element->name, "context"))
        frame.context = (uint32_t)depth;
    if (depth)
        document->frames.items[depth - 1].has_children = true;
    vec_push(&document->frames, frame);
    for (const char *const *attribute = element->attributes; *attribute; attribute += 2)
        if (!offer(document, depth, attribute[0], attribute[1]))
            return false;
    return true;
}

static bool take_figures(struct document *document, const struct frame *frame, double *figures)
{
    for (enum role role = 0; role < ROLE_NONE; role++) {
        const char *key = frame->keys[role];
        figures[role] = key ? ungrouped_number(frame->values[role]) : UNKNOWN;
        if (!key)
            continue;
        if (document->keys[role] && document->keys[role] != key)
            return refuse(document, "regions differ in whether they use", key);
        if (role >= ROLE_CALLS && role <= ROLE_SELF &&
            (!(figures[role] >= 0) || ends_with(key, "ms") || ends_with(key, "_us") ||
             ends_with(key, "_ns") || mentions(key, "msec") || mentions(key, "usec")))
            return refuse(document, "there is no plain count or seconds in", key);
        document->keys[role] = key;
    }
    return !(figures[ROLE_SELF] > figures[ROLE_TOTAL] * 1.001 + 0.001) ||
           refuse(document, "the exclusive time exceeds the inclusive in",
                  frame->values[ROLE_NAME]);
}

static bool emit_region(struct document *document, const struct frame *frame)
{
    struct reading *reading = document->reading;
    struct profile *profile = reading->profile;
    double figures[ROLE_NONE] = {0};
    if (!take_figures(document, frame, figures))
        return false;
    const char *name = frame->values[ROLE_NAME];
    const char *context =
        frame->context == NO_ID ? NULL : document->frames.items[frame->context].values[ROLE_NAME];
    if (context && starts_with(context, "global"))
        context = NULL;
    uint32_t time = profile_metric(profile, "time", "s");
    uint32_t where = profile_location(profile, reading->rank, 0);
    uint32_t region = profile_function(
        profile, &(struct function){.name = name, .module = context, .group = context});
    profile->metrics.items[time].groups_overlap |= context != NULL;
    profile_add_calls(profile, CALLS_FUNCTION, region, where, figures[ROLE_CALLS]);
    profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, region, where, figures[ROLE_TOTAL]);
    profile_add_flat(profile, time, VALUES_FUNCTION_SELF, region, where, figures[ROLE_SELF]);
    for (enum role role = ROLE_TOTAL_RATE; role <= ROLE_SELF_RATE; role++)
        if (frame->keys[role])
            profile_counter(profile, name, reading->count > 1 ? reading->rank : NO_RANK,
                            meanings[role], figures[role], "MFlop/s");
    document->regions++;
    return true;
}

static bool end_element(void *context, const char *name, const char *text)
{
    struct document *document = context;
    size_t depth = --document->frames.count;
    const struct frame *frame = &document->frames.items[depth];
    if (frame->keys[ROLE_NAME] && (frame->keys[ROLE_TOTAL] || frame->keys[ROLE_SELF]))
        return frame->context == depth || emit_region(document, frame);
    return depth == 0 || frame->has_children || offer(document, depth - 1, name, text);
}

static void confess_guesses(const struct document *document)
{
    struct buffer text = {0};
    for (enum role role = 0; role < ROLE_NONE; role++)
        if (document->keys[role])
            buffer_format(&text, "%s'%s' for %s", text.length ? ", " : "", document->keys[role],
                          meanings[role]);
    profile_warn(
        document->reading->profile,
        "perflib's XML is undocumented and this reader is untested on real files; it took %s",
        buffer_text(&text));
    free(text.data);
}

static bool read_document(struct reading *reading)
{
    static const struct xml_handlers handlers = {.start = start_element, .end = end_element};
    struct document document = {.reading = reading};
    reading->profile->identity = IDENTITY_MODULE;
    bool read = xml_parse(reading->input, &handlers, &document) &&
                (document.regions > 0 ||
                 refuse(&document, "no element has a name and a field like", "inclusive time"));
    if (read)
        confess_guesses(&document);
    free(document.frames.items);
    strings_free(&document.strings);
    return read;
}

const struct reader perflib_xml_reader = {
    .format = "perflib",
    .tool = "perflib",
    .file_role = FILE_IS_PROCESS,
    .richness = 45,
    .advice = PERFLIB_ADVICE,
    .probe = probe,
    .read = read_document,
};
