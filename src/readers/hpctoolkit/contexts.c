/* A context is a frame, or a loop, line or instruction inside one. Frames and lines become nodes;
 * the others are passed through:
 *
 *     main                       node A: main             self = main - line 12
 *       loop at line 10
 *         line 12                node B: main, line 12    self = line 12
 *           solve (called)       node C: solve, under B */
#include "readers/hpctoolkit/contexts.h"

#include "prentice/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SECTION_TREE = 3 };
/* Entry points and contexts start alike. */
enum { CHILDREN_SIZE_AT = 0, CHILDREN_AT = 8, CONTEXT_ID_AT = 16 };
enum { ENTRY_NAME_AT = 24, ENTRY_SIZE = 32 };
enum { FLAGS_AT = 20, RELATION_AT = 21, LEXICAL_TYPE_AT = 22, WORD_COUNT_AT = 23, WORDS_AT = 32 };
enum { WORD_SIZE = 8 };
enum { HAS_FUNCTION = 1, HAS_SOURCE_LINE = 2, HAS_ADDRESS = 4 };
enum { RELATION_INSIDE, RELATION_CALL, RELATION_INLINED_CALL };
enum { LEXICAL_LINE = 2 };
enum { FUNCTION_MODULE_AT = 8, FUNCTION_OFFSET_AT = 16, FUNCTION_FILE_AT = 24 };
enum { FUNCTION_LINE_AT = 32, PATH_AT = 8 };

/* Contexts that lie back to back, and are still to be read. */
struct siblings {
    uint64_t next, size;
    uint32_t owner; /* the node of the nearest frame or line above them */
};

struct walk {
    struct extract *meta;
    struct profile *profile;
    struct terms *terms;
    VEC(struct siblings) pending;
    struct map seen; /* context ids; each is met once, so the walk ends */
    const char *problem;
};

/* What a context's optional words point to; 0 where it has none. */
struct context_words {
    uint64_t function, file, line, module, offset;
};

static struct context_words read_words(struct walk *walk, uint64_t context)
{
    struct extract *meta = walk->meta;
    uint64_t flags = extract_number(meta, context + FLAGS_AT, 1), at = context + WORDS_AT;
    struct context_words words = {0};
    if (flags & HAS_FUNCTION) {
        words.function = extract_pointer(meta, at);
        at += WORD_SIZE;
    }
    if (flags & HAS_SOURCE_LINE) {
        words.file = extract_pointer(meta, at);
        words.line = extract_number(meta, at + WORD_SIZE, 4);
        at += 2 * (uint64_t)WORD_SIZE;
    }
    if (flags & HAS_ADDRESS) {
        words.module = extract_pointer(meta, at);
        words.offset = extract_pointer(meta, at + WORD_SIZE);
        at += 2 * (uint64_t)WORD_SIZE;
    }
    if (at > context + WORDS_AT + WORD_SIZE * extract_number(meta, context + WORD_COUNT_AT, 1))
        walk->problem = "a context is smaller than its fields";
    return words;
}

/* Of a module or a file; null if there is none. */
static const char *path_of(struct extract *meta, uint64_t record)
{
    return record ? extract_string(meta, record + PATH_AT) : NULL;
}

/* Code without debug information has its module in brackets for a file. */
static const char *source_file(struct extract *meta, uint64_t record)
{
    const char *path = path_of(meta, record);
    return path && *path != '[' && *path != '<' ? path : NULL;
}

static int32_t line_number(uint64_t line)
{
    return line <= INT32_MAX ? (int32_t)line : 0;
}

/* "poll [libc.so.6]" is poll. Code without a name is called after its module and offset. */
static char *function_name(const char *given, const char *module, uint64_t offset)
{
    if (!module)
        return xstrdup(given);
    if (!*given)
        return xformat("%s+0x%" PRIx64, base_name(module), offset);
    char *name = xstrdup(given), *suffix = xformat(" [%s]", base_name(module));
    if (ends_with(name, suffix))
        name[strlen(name) - strlen(suffix)] = '\0';
    free(suffix);
    return name;
}

static uint32_t frame_function(struct walk *walk, struct context_words words)
{
    struct extract *meta = walk->meta;
    const char *given = "";
    if (words.function) {
        given = extract_string(meta, words.function);
        words.module = extract_pointer(meta, words.function + FUNCTION_MODULE_AT);
        words.offset = extract_pointer(meta, words.function + FUNCTION_OFFSET_AT);
        words.file = extract_pointer(meta, words.function + FUNCTION_FILE_AT);
        words.line = extract_number(meta, words.function + FUNCTION_LINE_AT, 4);
    }
    struct function function = {.module = path_of(meta, words.module),
                                .file = source_file(meta, words.file)};
    char *name = function_name(given, function.module, words.offset);
    function.name = name;
    function.line = function.file ? line_number(words.line) : 0;
    uint32_t id = profile_function(walk->profile, &function);
    free(name);
    return id;
}

static uint32_t context_id(struct walk *walk, uint64_t context)
{
    uint32_t id = (uint32_t)extract_number(walk->meta, context + CONTEXT_ID_AT, 4);
    if (id == 0 || map_get(&walk->seen, id) != NO_ID)
        walk->problem = "two contexts have the same id";
    map_put(&walk->seen, id, 0);
    return id;
}

static void add_term(struct walk *walk, uint32_t node, uint32_t context, enum term_kind kind)
{
    vec_push(&walk->terms->list, (struct term){node, context, kind});
}

static void queue_children(struct walk *walk, uint64_t context, uint32_t owner)
{
    struct siblings children = {extract_pointer(walk->meta, context + CHILDREN_AT),
                                extract_pointer(walk->meta, context + CHILDREN_SIZE_AT), owner};
    if (children.size)
        vec_push(&walk->pending, children);
}

static void read_context(struct walk *walk, uint64_t context, uint32_t owner)
{
    struct profile *profile = walk->profile;
    uint64_t relation = extract_number(walk->meta, context + RELATION_AT, 1);
    struct context_words words = read_words(walk, context);
    uint32_t id = context_id(walk, context), node = owner;
    const char *file = source_file(walk->meta, words.file);
    if (relation == RELATION_CALL || relation == RELATION_INLINED_CALL) {
        node = profile_node(profile, owner, frame_function(walk, words), NULL, 0);
        add_term(walk, owner, id, TERM_CALLEE);
        add_term(walk, node, id, TERM_OWN);
    } else if (relation != RELATION_INSIDE) {
        walk->problem = "a context has an unknown relation to its parent";
    } else if (extract_number(walk->meta, context + LEXICAL_TYPE_AT, 1) == LEXICAL_LINE && file &&
               words.line) {
        struct node frame = profile->nodes.items[owner];
        node = profile_node(profile, frame.parent, frame.function, file, line_number(words.line));
        add_term(walk, owner, id, TERM_LINE);
        add_term(walk, node, id, TERM_OWN);
    }
    queue_children(walk, context, node);
}

static bool can_go_on(const struct walk *walk)
{
    return !walk->problem && !walk->meta->overrun && !profile_failed(walk->profile);
}

static void read_pending(struct walk *walk)
{
    while (walk->pending.count && can_go_on(walk)) {
        struct siblings siblings = walk->pending.items[--walk->pending.count];
        uint64_t size =
            WORDS_AT + WORD_SIZE * extract_number(walk->meta, siblings.next + WORD_COUNT_AT, 1);
        if (size > siblings.size)
            walk->problem = "a context is larger than the room for it";
        else if (size < siblings.size)
            vec_push(&walk->pending,
                     (struct siblings){siblings.next + size, siblings.size - size, siblings.owner});
        read_context(walk, siblings.next, siblings.owner);
    }
}

static int compare_terms(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct term *a = left, *b = right;
    uint64_t first = map_pair(a->node, a->context), second = map_pair(b->node, b->context);
    return (first > second) - (first < second);
}

const char *contexts_read(struct terms *terms, struct extract *meta, struct profile *profile)
{
    struct walk walk = {.meta = meta, .profile = profile, .terms = terms};
    uint64_t tree = extract_section_start(meta, SECTION_TREE);
    struct record_array entries = extract_array(
        meta,
        (struct record_array){extract_pointer(meta, tree), extract_number(meta, tree + 8, 2),
                              extract_number(meta, tree + 10, 1)},
        ENTRY_SIZE);
    /* An entry point is "main thread", "application thread" or "unknown entry". */
    for (uint64_t i = 0; i < entries.count && can_go_on(&walk); i++) {
        uint64_t entry = record_at(entries, i);
        struct function function = {.name = extract_string(meta, entry + ENTRY_NAME_AT),
                                    .group = "ETC"};
        uint32_t root = profile_node(profile, NO_ID, profile_function(profile, &function), NULL, 0);
        add_term(&walk, root, context_id(&walk, entry), TERM_OWN);
        queue_children(&walk, entry, root);
        read_pending(&walk);
    }
    free(walk.pending.items);
    map_free(&walk.seen);
    sort_items(terms->list.items, terms->list.count, sizeof *terms->list.items, compare_terms,
               NULL);
    return meta->overrun ? "the context tree points outside the file" : walk.problem;
}
