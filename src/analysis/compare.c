#include "prentice/compare.h"

#include <stdlib.h>
#include <string.h>

/* The length of a part of the name, starting here, whose brackets open no list of arguments or
 * templates; or 0. */
static size_t literal_length(const char *at)
{
    if (starts_with(at, "(anonymous namespace)"))
        return strlen("(anonymous namespace)");
    if (same_text(at, "(sync)"))
        return strlen(at);
    const char *symbol = after_prefix(at, "operator");
    if (!symbol)
        return 0;
    return (size_t)(symbol - at) + (starts_with(symbol, "()") ? 2 : strspn(symbol, "<>=-"));
}

/* "void ns::f" ends in a C++ name with a return type; "!$omp do @x.f:54" does not. */
static void drop_return_type(struct buffer *out, size_t start)
{
    char *name = out->data + start, *blank = strrchr(name, ' ');
    if (!blank || strstr(name, "operator") || strpbrk(name, "@$[("))
        return;
    out->length = start + strlen(blank + 1);
    memmove(name, blank + 1, strlen(blank + 1) + 1);
}

void plain_name(const char *name, struct buffer *out)
{
    size_t start = out->length, templates = 0;
    bool had_arguments = false;
    buffer_add(out, "");
    for (const char *at = name; *at && !had_arguments; at++) {
        size_t literal = literal_length(at);
        if (literal) {
            buffer_add_bytes(out, at, templates ? 0 : literal);
            at += literal - 1;
        } else if (*at == '<' && at != name) {
            templates++;
        } else if (templates) {
            templates -= *at == '>';
        } else if (*at == '(' && at != name) {
            had_arguments = true;
        } else {
            buffer_add_char(out, *at);
        }
    }
    while (out->length > start + 1 && strchr("_ ", out->data[out->length - 1]))
        out->data[--out->length] = '\0';
    if (had_arguments)
        drop_return_type(out, start);
}

/* What must agree besides the name, from the strictest test to the loosest. */
enum pass { BY_PLACE, BY_FILE, BY_MODULE, BY_NAME, BY_PLAIN_NAME, PASS_COUNT };

struct side {
    const struct profile *profile;
    const struct flat *flat;
    uint32_t *match;
};

/* The unmatched entries that share a key, on each side. */
struct namesakes {
    uint32_t count[2], entry[2];
};

static void write_key(const struct function *function, enum pass pass, struct buffer *key)
{
    const char *file = function->file ? base_name(function->file) : "";
    const char *module = function->module ? base_name(function->module) : "";
    buffer_clear(key);
    if (pass == BY_PLAIN_NAME)
        plain_name(function->name, key);
    else
        buffer_add(key, function->name);
    if (pass == BY_PLACE)
        buffer_format(key, "\n%s\n%s\n%d", function->module ? function->module : "",
                      function->file ? function->file : "", function->line);
    else if (pass == BY_FILE || pass == BY_MODULE)
        buffer_format(key, "\n%s", pass == BY_FILE ? file : module);
}

static bool is_matched(uint32_t match)
{
    return match < AMBIGUOUS_ID;
}

/* Pairs the functions that are still unmatched and alone with their key on both sides. Where
 * several share a key they are marked ambiguous, and a later pass may still pair them. */
static void run_pass(const struct side sides[2], enum pass pass)
{
    struct strings keys = {0};
    struct buffer key = {0};
    VEC(struct namesakes) groups = {0};
    uint32_t *group_of[2];
    for (size_t s = 0; s < 2; s++) {
        group_of[s] = xcalloc(sides[s].flat->entries.count, sizeof(uint32_t));
        for (uint32_t i = 0; i < sides[s].flat->entries.count; i++) {
            uint32_t function = sides[s].flat->entries.items[i].function;
            group_of[s][i] = NO_ID;
            if (is_matched(sides[s].match[function]))
                continue;
            write_key(&sides[s].profile->functions.items[function], pass, &key);
            uint32_t id = group_of[s][i] = strings_id(&keys, buffer_text(&key), key.length);
            while (groups.count <= id)
                vec_push(&groups, (struct namesakes){{0, 0}, {0, 0}});
            groups.items[id].count[s]++;
            groups.items[id].entry[s] = i;
        }
    }
    for (size_t s = 0; s < 2; s++) {
        for (uint32_t i = 0; i < sides[s].flat->entries.count; i++) {
            const struct namesakes *group =
                group_of[s][i] < groups.count ? &groups.items[group_of[s][i]] : NULL;
            if (group && group->count[!s])
                sides[s].match[sides[s].flat->entries.items[i].function] =
                    group->count[0] == 1 && group->count[1] == 1 ? group->entry[!s] : AMBIGUOUS_ID;
        }
        free(group_of[s]);
    }
    free(groups.items);
    free(key.data);
    strings_free(&keys);
}

static uint32_t *unmatched(size_t count)
{
    return memset(xcalloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

/* A profiler of MPI calls or system calls alone cannot show that another function cost nothing. */
static void doubt_unmeasured(const struct side *side, const struct side *other)
{
    const char *only = NULL;
    for (size_t i = 0; i < other->flat->entries.count; i++) {
        const struct flat_entry *entry = &other->flat->entries.items[i];
        const struct function *function = &other->profile->functions.items[entry->function];
        const char *group = function->group;
        if (!known(entry->cost.self_mean))
            continue;
        if (!group || function_is(function, KIND_USER) || (only && group != only))
            return;
        only = group;
    }
    for (size_t i = 0; i < side->profile->functions.count; i++)
        if (side->match[i] == NO_ID &&
            (!only || !same_text(side->profile->functions.items[i].group, only)))
            side->match[i] = AMBIGUOUS_ID;
}

struct matching match_functions(const struct profile *profile, const struct flat *flat,
                                const struct profile *other, const struct flat *other_flat)
{
    struct matching matching = {unmatched(profile->functions.count),
                                unmatched(other->functions.count)};
    const struct side sides[] = {{profile, flat, matching.forward},
                                 {other, other_flat, matching.backward}};
    for (int pass = 0; pass < PASS_COUNT; pass++)
        run_pass(sides, (enum pass)pass);
    doubt_unmeasured(&sides[0], &sides[1]);
    doubt_unmeasured(&sides[1], &sides[0]);
    return matching;
}

void matching_free(struct matching *matching)
{
    free(matching->forward);
    free(matching->backward);
}

uint32_t *match_paths(const struct calltree *tree, const struct calltree *other,
                      const struct flat *other_flat, const struct matching *matching)
{
    struct map children = {0};
    for (uint32_t i = 0; i < other->count; i++)
        map_put(&children, map_pair(other->nodes[i].parent, other->nodes[i].function), i);
    uint32_t *matches = unmatched(tree->count);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct tree_node *node = &tree->nodes[i];
        uint32_t entry = node->function == NO_ID ? AMBIGUOUS_ID : matching->forward[node->function];
        uint32_t parent = node->parent == NO_ID ? NO_ID : matches[node->parent];
        if (node->parent != NO_ID && !is_matched(parent))
            matches[i] = parent;
        else if (!is_matched(entry))
            matches[i] = entry;
        else
            matches[i] =
                map_get(&children, map_pair(parent, other_flat->entries.items[entry].function));
    }
    map_free(&children);
    return matches;
}
