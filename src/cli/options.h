/* The command line. The parser, --help, the man page and the completions all come from two tables:
 * the program's options in options.c, and the query's fields in src/query/fields.c. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "prentice/export.h"
#include "prentice/load.h"

/* What a command line asks for. It borrows the arguments. */
struct command {
    VEC(const char *) paths;
    struct text_list baselines;
    struct load_request run;
    struct query query;
    bool view_given, by_given, export_given;
    enum export_format format;
    const char *output, *theme;
    uint32_t width;   /* 0 if not given */
    double fail_over; /* NAN if not given */
    bool ascii, mouse, help, version;
    struct arena arena;
};

/* Every option, the query's too, section by section. Null past the last. */
const struct option_spec *cli_option_at(size_t index);
/* The title of the section whose first option this is; else null. */
const char *cli_section_starting_at(size_t index);
/* Where in the command the option's value goes. */
void *cli_option_field(struct command *command, const struct option_spec *option);
/* Appends its spellings, without the argument, and its whole help. */
void cli_option_describe(const struct option_spec *option, struct buffer *term,
                         struct buffer *help);

/* Free the command whether or not this succeeds. */
bool command_parse(struct command *command, int argc, char *const *argv, struct error *error);
void command_free(struct command *command);

void cli_help(struct buffer *out);

enum { EXIT_DONE, EXIT_BAD_INPUT, EXIT_USAGE, EXIT_SLOWER, EXIT_STATUS_COUNT };

const char *cli_exit_meaning(int status);

#endif
