/* Short names for functions that differ only inside their lists of template arguments or
 * parameters. Folding those lists would make them read alike, as it does the kernels of Kokkos and
 * RAJA, so each keeps just the words at which it parts from the others:
 *
 *     launch<PdV(int, Buffer)::lambda 1>(Range)      launch<PdV 1>
 *     launch<PdV(int, Buffer)::lambda 2>(Range)      launch<PdV 2>
 *     launch<advec(int)::lambda 1>(Range)            launch<advec>
 *
 * The names are sorted by their words. Neighbours then share the longest beginnings, and a name
 * parts from the others exactly where it stops agreeing with one of its neighbours, near or far. */
#include "model/shown_names.h"

#include "prentice/builder.h"
#include "prentice/signature.h"
#include "prentice/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* More words than this no longer make a short name. */
enum { MOST_KEPT_WORDS = 4 };
/* A list of up to this many bytes stays whole: "<0 1>" for "<0, 0, 1>" would only mislead. */
enum { LONGEST_WHOLE_LIST = 16 };

/* An identifier with its scopes, or a number, inside one of a name's lists. */
struct word {
    const char *text;
    size_t length;
    bool is_kept;
};

struct candidate {
    struct function *function;
    const char *outline; /* its name without the lists; interned */
    VEC(struct word) words;
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == ':';
}

static bool next_list(const char *name, struct name_list_span *list)
{
    return signature_next_list(name, list->close ? list->close : name, "<(", list);
}

static void find_words(struct candidate *candidate)
{
    const char *name = candidate->function->shown.full;
    for (struct name_list_span list = {0}; next_list(name, &list);)
        for (const char *at = list.open; at < list.close; at++) {
            size_t length = 0;
            while (is_word_byte(at[length]))
                length++;
            if (length > strspn(at, ":"))
                vec_push(&candidate->words, (struct word){at, length, false});
            at += length;
        }
}

static int compare_words(const struct word *a, const struct word *b)
{
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static size_t shared_words(const struct candidate *a, const struct candidate *b)
{
    size_t count = 0;
    while (count < a->words.count && count < b->words.count &&
           compare_words(&a->words.items[count], &b->words.items[count]) == 0)
        count++;
    return count;
}

static int compare_by_words(const void *left, const void *right, void *context)
{
    (void)context;
    const struct candidate *a = left, *b = right;
    size_t shared = shared_words(a, b);
    if (shared < a->words.count && shared < b->words.count)
        return compare_words(&a->words.items[shared], &b->words.items[shared]);
    return (a->words.count > b->words.count) - (a->words.count < b->words.count);
}

/* Marks where each name parts from those on one side of it. Going down the list, `differences`
 * holds those places for the current name, in rising order: the next name keeps the ones within the
 * beginning that the two share, and adds the end of that beginning. */
static void keep_differences(struct candidate *sorted, size_t count, bool backwards)
{
    VEC(size_t) differences = {0};
    for (size_t i = 1; i < count; i++) {
        struct candidate *name = &sorted[backwards ? count - 1 - i : i];
        const struct candidate *before = backwards ? name + 1 : name - 1;
        if (name->function->shown.full != before->function->shown.full) {
            size_t shared = shared_words(name, before);
            while (differences.count && differences.items[differences.count - 1] >= shared)
                differences.count--;
            vec_push(&differences, shared);
        }
        for (size_t p = 0; p < differences.count; p++)
            if (differences.items[p] < name->words.count)
                name->words.items[differences.items[p]].is_kept = true;
    }
    free(differences.items);
}

/* "Kokkos::Impl::ParallelFor" is "ParallelFor". */
static void add_last_scope(const struct word *word, struct buffer *out)
{
    size_t end = word->length;
    while (word->text[end - 1] == ':')
        end--;
    size_t start = end;
    while (start > 0 && word->text[start - 1] != ':')
        start--;
    buffer_add_bytes(out, word->text + start, end - start);
}

/* The name with only its kept words in its lists, the last few if there are many. */
static void add_distinct_name(const struct candidate *candidate, struct buffer *out)
{
    const char *name = candidate->function->shown.full, *copied = name;
    const struct word *words = candidate->words.items;
    size_t next = 0, left = 0;
    for (size_t i = 0; i < candidate->words.count; i++)
        left += words[i].is_kept;
    for (struct name_list_span list = {0}; next_list(name, &list); copied = list.close + 1) {
        buffer_add_bytes(out, copied, (size_t)(list.open - copied));
        bool is_open = false;
        size_t list_start = out->length;

        for (; next < candidate->words.count && words[next].text < list.close; next++)
            if (words[next].is_kept && left-- <= MOST_KEPT_WORDS) {
                buffer_add_char(out, is_open ? ' ' : *list.open);
                add_last_scope(&words[next], out);
                is_open = true;
            }
        if (is_open && list.close - list.open < LONGEST_WHOLE_LIST) {
            out->length = list_start;
            buffer_add_bytes(out, list.open, (size_t)(list.close - list.open));
        }
        if (is_open)
            buffer_add_char(out, *list.close);
    }
    buffer_add(out, copied);
}

/* Names that differ only in punctuation, or in an outer scope of a word, still read alike. Those
 * stay whole. */
static void name_family(struct profile *profile, struct candidate *family, size_t count)
{
    struct buffer name = {0};
    struct map one_by_distinct = {0}, clashing = {0};
    for (size_t i = 0; i < count; i++)
        find_words(&family[i]);
    sort_items(family, count, sizeof *family, compare_by_words, NULL);
    keep_differences(family, count, false);
    keep_differences(family, count, true);
    for (size_t i = 0; i < count; i++) {
        struct shown_name *shown = &family[i].function->shown;
        buffer_clear(&name);
        add_distinct_name(&family[i], &name);
        shown->distinct = profile_string(profile, buffer_text(&name));
        uint32_t other = map_get(&one_by_distinct, (uintptr_t)shown->distinct);
        if (other != NO_ID && family[other].function->shown.full != shown->full)
            map_put(&clashing, (uintptr_t)shown->distinct, 0);
        map_put(&one_by_distinct, (uintptr_t)shown->distinct, (uint32_t)i);
    }
    for (size_t i = 0; i < count; i++) {
        struct shown_name *shown = &family[i].function->shown;
        if (map_get(&clashing, (uintptr_t)shown->distinct) != NO_ID)
            shown->distinct = shown->full;
        free(family[i].words.items);
    }
    map_free(&one_by_distinct);
    map_free(&clashing);
    free(name.data);
}

static int compare_outlines(const void *left, const void *right, void *context)
{
    (void)context;
    uintptr_t a = (uintptr_t)((const struct candidate *)left)->outline;
    uintptr_t b = (uintptr_t)((const struct candidate *)right)->outline;
    return (a > b) - (a < b);
}

void choose_distinct_names(struct profile *profile)
{
    VEC(struct candidate) candidates = {0};
    struct strings outlines = {0};
    struct buffer outline = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct candidate candidate = {.function = &profile->functions.items[i]};
        if (!next_list(candidate.function->shown.full, &(struct name_list_span){0}))
            continue;
        buffer_clear(&outline);
        add_distinct_name(&candidate, &outline); /* with no words yet, it leaves out every list */
        candidate.outline = strings_intern(&outlines, buffer_text(&outline));
        vec_push(&candidates, candidate);
    }
    sort_items(candidates.items, candidates.count, sizeof *candidates.items, compare_outlines,
               NULL);

    for (size_t first = 0, end; first < candidates.count; first = end) {
        struct candidate *family = &candidates.items[first];
        bool differ = false;
        for (end = first;
             end < candidates.count && candidates.items[end].outline == family->outline; end++)
            differ |= candidates.items[end].function->shown.full != family->function->shown.full;
        if (differ)
            name_family(profile, family, end - first);
    }
    strings_free(&outlines);
    free(outline.data);
    free(candidates.items);
}
