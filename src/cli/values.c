#include "cli/values.h"
#include "prentice/rank_set.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_WIDTH = 20, MOST_WIDTH = 10000 };

static bool store(struct command *command, const struct cli_option *option, const void *value,
                  size_t size)
{
    memcpy((char *)command + option->offset, value, size);
    return true;
}

static bool refuse(const struct cli_option *option, const char *wanted, const char *value,
                   struct error *error)
{
    return fail_usage(error, "--%s takes %s, not '%s'", option->name, wanted, value);
}

bool set_flag(struct command *command, const struct cli_option *option, const char *value,
              struct error *error)
{
    (void)value, (void)error;
    return store(command, option, &(bool){true}, sizeof(bool));
}

bool set_text(struct command *command, const struct cli_option *option, const char *value,
              struct error *error)
{
    if (!*value)
        return fail_usage(error, "--%s needs a %s that is not empty", option->name,
                          option->argument);
    return store(command, option, &value, sizeof value);
}

bool add_word(struct command *command, const struct cli_option *option, const char *value,
              struct error *error)
{
    (void)error;
    struct word_list *list = (void *)((char *)command + option->offset);
    vec_push(&list->words, value);
    return true;
}

static bool find_choice(const struct cli_option *option, const char *value, unsigned *index,
                        struct error *error)
{
    for (*index = 0; option->choice(*index); ++*index)
        if (same_text(option->choice(*index), value))
            return true;
    struct buffer wanted = {0};
    buffer_add(&wanted, "one of ");
    cli_option_choices(option, ", ", &wanted);
    refuse(option, buffer_text(&wanted), value, error);
    free(wanted.data);
    return false;
}

bool set_choice(struct command *command, const struct cli_option *option, const char *value,
                struct error *error)
{
    _Static_assert(sizeof(enum view) == sizeof(unsigned), "an enum is stored as an unsigned");
    unsigned index;
    return find_choice(option, value, &index, error) &&
           store(command, option, &index, sizeof index);
}

bool set_chosen_word(struct command *command, const struct cli_option *option, const char *value,
                     struct error *error)
{
    unsigned index;
    return find_choice(option, value, &index, error) && set_text(command, option, value, error);
}

bool set_pattern(struct command *command, const struct cli_option *option, const char *value,
                 struct error *error)
{
    regex_t regex;
    int status = regcomp(&regex, value, REG_EXTENDED | REG_NOSUB);
    if (status != 0) {
        char cause[128];
        regerror(status, &regex, cause, sizeof cause);
        return fail_usage(error, "--%s: '%s' is not a POSIX extended regular expression: %s",
                          option->name, value, cause);
    }
    regfree(&regex);
    const char *pattern = *value ? value : NULL;
    return store(command, option, &pattern, sizeof pattern);
}

static bool is_list(const char *value)
{
    struct rank_set set = {0};
    bool valid = rank_set_parse(&set, value);
    rank_set_free(&set);
    return valid;
}

bool set_rank_list(struct command *command, const struct cli_option *option, const char *value,
                   struct error *error)
{
    if (!is_list(value))
        return refuse(option, "a list such as 0, 0-63 or 0,4-7", value, error);
    return set_text(command, option, value, error);
}

bool set_threads(struct command *command, const struct cli_option *option, const char *value,
                 struct error *error)
{
    if (!same_text(value, "all") && !same_text(value, "main") && !is_list(value))
        return refuse(option, "all, main or a list such as 0,4-7", value, error);
    return set_text(command, option, value, error);
}

static bool read_count(const struct cli_option *option, const char *value, uint64_t *count,
                       struct error *error)
{
    const char *end = scan_unsigned(value, count);
    return (end && !*end) || refuse(option, "a whole number (0 for all)", value, error);
}

bool set_limit(struct command *command, const struct cli_option *option, const char *value,
               struct error *error)
{
    uint64_t count;
    return read_count(option, value, &count, error) &&
           store(command, option, &(size_t){count}, sizeof(size_t));
}

bool set_depth(struct command *command, const struct cli_option *option, const char *value,
               struct error *error)
{
    uint64_t count;
    if (!read_count(option, value, &count, error))
        return false;
    uint32_t depth = count > INT32_MAX ? INT32_MAX : (uint32_t)count;
    return store(command, option, &depth, sizeof depth);
}

bool set_width(struct command *command, const struct cli_option *option, const char *value,
               struct error *error)
{
    int32_t width;
    if (!parse_index(value, &width) || width < LEAST_WIDTH || width > MOST_WIDTH)
        return fail_usage(error, "--%s takes %d to %d columns, not '%s'", option->name, LEAST_WIDTH,
                          MOST_WIDTH, value);
    return store(command, option, &width, sizeof width);
}

bool set_percent(struct command *command, const struct cli_option *option, const char *value,
                 struct error *error)
{
    double percent;
    const char *end = scan_number(value, &percent);
    if (!end || (*end && !same_text(end, "%")) || percent < 0)
        return refuse(option, "a percentage such as 5 or 0.5", value, error);
    return store(command, option, &percent, sizeof percent);
}

bool set_path_id(struct command *command, const struct cli_option *option, const char *value,
                 struct error *error)
{
    path_id path;
    const char *end = scan_hex(value, &path);
    if (!end || *end)
        return refuse(option, "a call path's ID, as the explorer's command line has it", value,
                      error);
    return store(command, option, &path, sizeof path);
}

bool add_toggles(struct command *command, const struct cli_option *option, const char *value,
                 struct error *error)
{
    for (const char *at = value;; at++) {
        path_id path;
        at = scan_hex(at, &path);
        if (!at || (*at && *at != ','))
            return refuse(option, "call paths' IDs, as the explorer's command line has them", value,
                          error);
        vec_push(&command->toggled, path);
        if (!*at)
            return true;
    }
}

bool set_line(struct command *command, const struct cli_option *option, const char *value,
              struct error *error)
{
    struct selection *selection = &command->query.selection;
    const char *colon = strrchr(value, ':');
    if (!colon || colon == value || !parse_index(colon + 1, &selection->line) || !selection->line)
        return refuse(option, "FILE:LINE, such as solver.f90:120", value, error);
    selection->line_file = arena_copy(&command->arena, value, (size_t)(colon - value));
    return true;
}
