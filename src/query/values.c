/* The types of value that options take. */
#include "prentice/options.h"

#include "prentice/number.h"
#include "prentice/pattern.h"
#include "prentice/rank_set.h"
#include "prentice/time_span.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool option_refuse(const struct given_option *given, const char *wanted)
{
    return fail_usage(given->error, "--%s takes %s, not '%s'", given->spec->name, wanted,
                      given->text);
}

void option_add(const char *name, const char *word, struct buffer *out)
{
    if (!word)
        return;
    buffer_format(out, " --%s ", name);
    buffer_add_shell_word(out, word);
}

void option_add_choices(const struct option_spec *spec, const char *separator, struct buffer *out)
{
    for (size_t i = 0; spec->choice(i); i++)
        buffer_format(out, "%s%s", i ? separator : "", spec->choice(i));
}

/* Flags. */

static bool parse_flag(const struct given_option *given, void *field)
{
    (void)given;
    *(bool *)field = true;
    return true;
}

static void print_flag(const struct option_spec *spec, const void *field, struct buffer *out)
{
    if (*(const bool *)field)
        buffer_format(out, " --%s", spec->name);
}

const struct value_type flag_value = {
    .size = sizeof(bool), .parse = parse_flag, .print = print_flag};

/* Texts, which differ only in how they are checked. */

static bool parse_text(const struct given_option *given, void *field)
{
    if (!*given->text)
        return fail_usage(given->error, "--%s needs a %s that is not empty", given->spec->name,
                          given->spec->argument);
    *(const char **)field = given->text;
    return true;
}

static bool find_choice(const struct given_option *given, unsigned *index)
{
    for (*index = 0; given->spec->choice(*index); ++*index)
        if (same_text(given->spec->choice(*index), given->text))
            return true;
    struct buffer wanted = {0};
    buffer_add(&wanted, "one of ");
    option_add_choices(given->spec, ", ", &wanted);
    option_refuse(given, buffer_text(&wanted));
    free(wanted.data);
    return false;
}

static bool parse_chosen_word(const struct given_option *given, void *field)
{
    unsigned index;
    return find_choice(given, &index) && parse_text(given, field);
}

static bool parse_pattern(const struct given_option *given, void *field)
{
    struct error cause = {0};
    if (!pattern_is_valid(given->text, &cause))
        return fail_usage(given->error, "--%s '%s': %s", given->spec->name, given->text,
                          cause.message);
    *(const char **)field = *given->text ? given->text : NULL;
    return true;
}

static bool parse_rank_list(const struct given_option *given, void *field)
{
    if (!is_rank_list(given->text))
        return option_refuse(given, "a list such as 0, 0-63 or 0,4-7");
    return parse_text(given, field);
}

static bool parse_thread_list(const struct given_option *given, void *field)
{
    const char *text = given->text;
    if (!same_text(text, "all") && !same_text(text, "main") && !is_rank_list(text))
        return option_refuse(given, "all, main or a list such as 0,4-7");
    return parse_text(given, field);
}

static void print_text(const struct option_spec *spec, const void *field, struct buffer *out)
{
    option_add(spec->name, *(const char *const *)field, out);
}

static bool equal_texts(const void *a, const void *b)
{
    return same_text(*(const char *const *)a, *(const char *const *)b);
}

static void keep_text(void *field, struct arena *arena)
{
    const char **text = field;
    *text = arena_strdup(arena, *text);
}

#define TEXT_TYPE(parser)                                                                          \
    {                                                                                              \
        .size = sizeof(const char *), .parse = (parser), .print = print_text,                      \
        .equal = equal_texts, .keep = keep_text                                                    \
    }

const struct value_type text_value = TEXT_TYPE(parse_text);
const struct value_type chosen_word_value = TEXT_TYPE(parse_chosen_word);
const struct value_type pattern_value = TEXT_TYPE(parse_pattern);
const struct value_type rank_list_value = TEXT_TYPE(parse_rank_list);
const struct value_type thread_list_value = TEXT_TYPE(parse_thread_list);

/* Enums. */

_Static_assert(sizeof(enum option_section) == sizeof(unsigned), "an enum is stored as an unsigned");

static bool parse_choice(const struct given_option *given, void *field)
{
    unsigned index;
    if (!find_choice(given, &index))
        return false;
    memcpy(field, &index, sizeof index);
    return true;
}

static void print_choice(const struct option_spec *spec, const void *field, struct buffer *out)
{
    unsigned index;
    memcpy(&index, field, sizeof index);
    option_add(spec->name, spec->choice(index), out);
}

const struct value_type choice_value = {
    .size = sizeof(unsigned), .parse = parse_choice, .print = print_choice};

/* Numbers. */

static bool parse_count(const struct given_option *given, void *field)
{
    uint64_t count;
    const char *end = scan_unsigned(given->text, &count);
    if (!end || *end)
        return option_refuse(given, "a whole number (0 for all)");
    *(uint32_t *)field = count > INT32_MAX ? INT32_MAX : (uint32_t)count;
    return true;
}

static void print_count(const struct option_spec *spec, const void *field, struct buffer *out)
{
    buffer_format(out, " --%s %" PRIu32, spec->name, *(const uint32_t *)field);
}

const struct value_type count_value = {
    .size = sizeof(uint32_t), .parse = parse_count, .print = print_count};

static bool parse_percent(const struct given_option *given, void *field)
{
    double percent;
    const char *end = scan_number(given->text, &percent);
    if (!end || (*end && !same_text(end, "%")) || percent < 0)
        return option_refuse(given, "a percentage such as 5 or 0.5");
    *(double *)field = percent;
    return true;
}

static void print_number(const struct option_spec *spec, const void *field, struct buffer *out)
{
    option_add(spec->name, format_exact(*(const double *)field).text, out);
}

const struct value_type percent_value = {
    .size = sizeof(double), .parse = parse_percent, .print = print_number};

static bool parse_positive(const struct given_option *given, void *field)
{
    double number;
    const char *end = scan_number(given->text, &number);
    if (!end || *end || number <= 0)
        return option_refuse(given, "a number above 0, without a unit");
    *(double *)field = number;
    return true;
}

const struct value_type positive_value = {
    .size = sizeof(double), .parse = parse_positive, .print = print_number};

/* Call paths. */

static bool parse_path_id(const struct given_option *given, void *field)
{
    const char *end = scan_hex(given->text, field);
    if (!end || *end)
        return option_refuse(given, "a call path's ID, as the explorer's command line has it");
    return true;
}

static void print_path_id(const struct option_spec *spec, const void *field, struct buffer *out)
{
    buffer_format(out, " --%s %" PRIx64, spec->name, *(const path_id *)field);
}

const struct value_type path_id_value = {
    .size = sizeof(path_id), .parse = parse_path_id, .print = print_path_id};

/* A copy of a list's items, with room for `more`. */
static void *copy_items(const void *items, size_t count, size_t more, size_t item_size,
                        struct arena *arena)
{
    void *copy = arena_alloc(arena, (count + more) * item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

static bool parse_path_list(const struct given_option *given, void *field)
{
    struct path_list *list = field;
    size_t most_ids = strlen(given->text) / 2 + 1;
    path_id *items = copy_items(list->items, list->count, most_ids, sizeof *items, given->arena);
    list->items = items;
    for (const char *at = given->text;; at++) {
        at = scan_hex(at, &items[list->count]);
        if (!at || (*at && *at != ','))
            return option_refuse(given, "call paths' IDs, as the explorer's command line has them");
        list->count++;
        if (!*at)
            return true;
    }
}

static void print_path_list(const struct option_spec *spec, const void *field, struct buffer *out)
{
    const struct path_list *list = field;
    buffer_format(out, " --%s ", spec->name);
    for (size_t i = 0; i < list->count; i++)
        buffer_format(out, "%s%" PRIx64, i ? "," : "", list->items[i]);
}

static bool equal_path_lists(const void *a, const void *b)
{
    const struct path_list *x = a, *y = b;
    return x->count == y->count && (!x->count || x->items == y->items ||
                                    memcmp(x->items, y->items, x->count * sizeof *x->items) == 0);
}

static void keep_path_list(void *field, struct arena *arena)
{
    struct path_list *list = field;
    list->items = copy_items(list->items, list->count, 0, sizeof *list->items, arena);
}

const struct value_type path_list_value = {.size = sizeof(struct path_list),
                                           .repeats = true,
                                           .parse = parse_path_list,
                                           .print = print_path_list,
                                           .equal = equal_path_lists,
                                           .keep = keep_path_list};

/* Lists of texts, one for each use of the option. */

static bool parse_text_list(const struct given_option *given, void *field)
{
    struct text_list *list = field;
    const char **items = copy_items(list->items, list->count, 1, sizeof *items, given->arena);
    items[list->count++] = given->text;
    list->items = items;
    return true;
}

static void print_text_list(const struct option_spec *spec, const void *field, struct buffer *out)
{
    const struct text_list *list = field;
    for (size_t i = 0; i < list->count; i++)
        option_add(spec->name, list->items[i], out);
}

static bool equal_text_lists(const void *a, const void *b)
{
    const struct text_list *x = a, *y = b;
    if (x->count != y->count)
        return false;
    for (size_t i = 0; i < x->count; i++)
        if (!same_text(x->items[i], y->items[i]))
            return false;
    return true;
}

static void keep_text_list(void *field, struct arena *arena)
{
    struct text_list *list = field;
    const char **items = arena_alloc(arena, list->count * sizeof *items);
    for (size_t i = 0; i < list->count; i++)
        items[i] = arena_strdup(arena, list->items[i]);
    list->items = items;
}

const struct value_type text_list_value = {.size = sizeof(struct text_list),
                                           .repeats = true,
                                           .parse = parse_text_list,
                                           .print = print_text_list,
                                           .equal = equal_text_lists,
                                           .keep = keep_text_list};

/* A name with a comma in it goes in braces, as in a formula. */
static bool parse_name_list(const struct given_option *given, void *field)
{
    for (const char *at = given->text;; at++) {
        at = skip_blanks(at);
        bool in_braces = *at == '{';
        size_t length = strcspn(at + in_braces, in_braces ? "}" : ",");
        struct given_option name = *given;
        name.text = trim(arena_copy(given->arena, at + in_braces, length));
        at += in_braces + length;
        bool is_closed = !in_braces || *at == '}';
        at += in_braces && is_closed;
        if (!*name.text || !is_closed || (*at && *at != ','))
            return option_refuse(given, "names between commas, such as ipc,bytes_sent");
        parse_text_list(&name, field);
        if (!*at)
            return true;
    }
}

static void print_name_list(const struct option_spec *spec, const void *field, struct buffer *out)
{
    const struct text_list *list = field;
    struct buffer names = {0};
    for (size_t i = 0; i < list->count; i++) {
        buffer_add(&names, i ? "," : "");
        if (strchr(list->items[i], ','))
            buffer_format(&names, "{%s}", list->items[i]);
        else
            buffer_add(&names, list->items[i]);
    }
    option_add(spec->name, names.data, out);
    free(names.data);
}

const struct value_type name_list_value = {.size = sizeof(struct text_list),
                                           .repeats = true,
                                           .parse = parse_name_list,
                                           .print = print_name_list,
                                           .equal = equal_text_lists,
                                           .keep = keep_text_list};

/* FILE:LINE. */

static bool parse_file_line(const struct given_option *given, void *field)
{
    struct file_line *line = field;
    const char *colon = strrchr(given->text, ':');
    if (!colon || colon == given->text || !parse_index(colon + 1, &line->number) || !line->number)
        return option_refuse(given, "FILE:LINE, such as solver.f90:120");
    line->file = arena_copy(given->arena, given->text, (size_t)(colon - given->text));
    return true;
}

static void print_file_line(const struct option_spec *spec, const void *field, struct buffer *out)
{
    const struct file_line *line = field;
    char *word = line->file ? xformat("%s:%d", line->file, line->number) : NULL;
    option_add(spec->name, word, out);
    free(word);
}

static bool equal_file_lines(const void *a, const void *b)
{
    const struct file_line *x = a, *y = b;
    return x->number == y->number && same_text(x->file, y->file);
}

static void keep_file_line(void *field, struct arena *arena)
{
    keep_text(&((struct file_line *)field)->file, arena);
}

const struct value_type file_line_value = {.size = sizeof(struct file_line),
                                           .parse = parse_file_line,
                                           .print = print_file_line,
                                           .equal = equal_file_lines,
                                           .keep = keep_file_line};

/* Spans of time. */

static bool parse_time_span(const struct given_option *given, void *field)
{
    return time_span_parse(given->text, field) ||
           option_refuse(given, "a start and a later end in seconds, such as 1.5:4, 1.5: or :4");
}

static void print_time_span(const struct option_spec *spec, const void *field, struct buffer *out)
{
    buffer_format(out, " --%s ", spec->name);
    time_span_add_exact(*(const struct time_span *)field, out);
}

const struct value_type time_span_value = {
    .size = sizeof(struct time_span), .parse = parse_time_span, .print = print_time_span};
