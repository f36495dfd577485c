/* From arguments to a command. Options may not be abbreviated, so that a new one breaks no script.
 */
#include "cli/options.h"
#include "prentice/view.h"

#include <stdlib.h>
#include <string.h>

/* `value` becomes what is attached to the option, as in --limit=5 and -oFILE; else null. */
static const struct option_spec *find_option(const char *argument, const char **value)
{
    const struct option_spec *option;
    const char *name = after_prefix(argument, "--");
    for (size_t i = 0; (option = cli_option_at(i)); i++) {
        const char *rest = name ? after_prefix(name, option->name) : NULL;
        if (rest && (!*rest || *rest == '=')) {
            *value = *rest ? rest + 1 : NULL;
            return option;
        }
        if (argument[1] == option->letter && (option->argument || !argument[2])) {
            *value = argument[2] ? argument + 2 : NULL;
            return option;
        }
    }
    return NULL;
}

static bool fail_unknown(const char *argument, struct error *error)
{
    const struct option_spec *option;
    const char *name = argument + strspn(argument, "-");
    size_t length = strcspn(name, "=");
    for (size_t i = 0; length > 2 && (option = cli_option_at(i)); i++)
        if (strncmp(option->name, name, length) == 0 || starts_with(name, option->name))
            return fail_usage(error, "unknown option '%s'; did you mean --%s?", argument,
                              option->name);
    return fail_usage(error, "unknown option '%s'%s", argument,
                      argument[1] == '-' ? "" : "; put -- before a PATH that starts with a dash");
}

/* Steps `at` over the option's value, if that is an argument of its own. */
static bool take_option(struct command *command, int argc, char *const *argv, int *at,
                        struct error *error)
{
    const char *value;
    const struct option_spec *option = find_option(argv[*at], &value);
    if (!option)
        return fail_unknown(argv[*at], error);
    if (value && !option->argument)
        return fail_usage(error, "--%s takes no value", option->name);
    if (!value && option->argument) {
        if (*at + 1 == argc)
            return fail_usage(error, "%s must be followed by %s", argv[*at], option->argument);
        value = argv[++*at];
    }
    command->view_given |= same_text(option->name, "view");
    command->by_given |= same_text(option->name, "by");
    command->export_given |= same_text(option->name, "export");
    struct given_option given = {option, value, &command->arena, error};
    return option->type->parse(&given, cli_option_field(command, option));
}

/* Settles what one option implies for another. */
static void complete(struct command *command)
{
    struct query *query = &command->query;
    const struct selection *selection = &query->selection;
    command->run.paths = command->paths.items;
    command->run.path_count = command->paths.count;

    if (same_text(command->output, "-")) {
        command->output = NULL;
        command->export_given = true;
    }
    if (command->output && !command->export_given)
        command->format = export_format_of_file(command->output);
    command->export_given |= command->output || known(command->fail_over);

    bool only_for_ranks = query->chart != CHART_NONE || selection->path != NO_PATH ||
                          selection->path_names || selection->line.file || selection->counter;
    if (command->format == EXPORT_FOLDED) {
        query->view = command->view_given ? query->view : VIEW_TREE;
        view_ask_for_stacks(query);
        command->view_given = true;
    } else if (only_for_ranks && !command->view_given) {
        query->view = VIEW_RANKS;
        command->view_given = true;
    }
}

static bool check(const struct command *command, struct error *error)
{
    if (command->help || command->version)
        return true;
    if (known(command->fail_over) && !command->baselines.count)
        return fail_usage(error, "--fail-over needs a --baseline to compare with");
    return true;
}

bool command_parse(struct command *command, int argc, char *const *argv, struct error *error)
{
    *command = (struct command){.query = query_default(), .fail_over = UNKNOWN};
    bool only_paths = false;
    for (int at = 1; at < argc; at++) {
        if (only_paths || argv[at][0] != '-' || !argv[at][1])
            vec_push(&command->paths, argv[at]);
        else if (same_text(argv[at], "--"))
            only_paths = true;
        else if (!take_option(command, argc, argv, &at, error))
            return false;
    }
    complete(command);
    return check(command, error);
}

void command_free(struct command *command)
{
    free(command->paths.items);
    arena_free(&command->arena);
}
