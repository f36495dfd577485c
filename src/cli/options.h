/* The option table. The parser, --help, the man page and the completions all come from it. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "prentice/export.h"
#include "prentice/load.h"

struct word_list {
    VEC(const char *) words;
};

/* What a command line asks for. It borrows the arguments. */
struct command {
    struct word_list paths, baselines, source_dirs;
    struct load_request run;
    struct query query;
    bool view_given, by_given, export_given;
    enum export_format format;
    const char *output, *theme;
    uint32_t width;   /* 0 if not given */
    double fail_over; /* NAN if not given */
    bool ascii, mouse, help, version;
    VEC(path_id) toggled;
    struct arena arena;
};

struct cli_option;

/* Checks an option's value, and stores it. */
typedef bool option_setter(struct command *command, const struct cli_option *option,
                           const char *value, struct error *error);

struct cli_option {
    const char *section; /* on the first option of each */
    const char *name;
    bool repeats;
    char letter;          /* of the short form, or 0 */
    const char *argument; /* null for a flag. Completions know FILE, PATH and DIR */
    const char *help;
    const char *(*choice)(size_t index); /* the values that it takes, up to a null; or null */
    option_setter *set;
    size_t offset; /* of what it sets in struct command */
};

const struct cli_option *cli_option_at(size_t index); /* null past the last */
/* Appends the option's choices, with `separator` between them. */
void cli_option_choices(const struct cli_option *option, const char *separator, struct buffer *out);

/* Appends its spellings, without the argument, and its whole help. */
void cli_option_describe(const struct cli_option *option, struct buffer *term, struct buffer *help);

/* Free the command whether or not this succeeds. */
bool command_parse(struct command *command, int argc, char *const *argv, struct error *error);
void command_free(struct command *command);

void cli_help(struct buffer *out);

enum { EXIT_DONE, EXIT_BAD_INPUT, EXIT_USAGE, EXIT_SLOWER, EXIT_STATUS_COUNT };

const char *cli_exit_meaning(int status);

#endif
