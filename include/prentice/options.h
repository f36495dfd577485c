/* Options as data. A row says which field of a struct an option sets, and the type of that field.
 * The type knows how to parse, compare, copy and print its values. */
#ifndef PRENTICE_OPTIONS_H
#define PRENTICE_OPTIONS_H

#include "prentice/error.h"
#include "prentice/text.h"

/* Names a call path. It is a hash of the functions on it, so it outlasts a change of metric or
 * ranks, and a reload. */
typedef uint64_t path_id;
#define NO_PATH ((path_id)0)

struct path_list {
    const path_id *items;
    size_t count;
};

struct text_list {
    const char *const *items;
    size_t count;
};

struct file_line {
    const char *file; /* the end of its path; null if no line is given */
    int32_t number;
};

/* The sections of --help and of the manual, in their order. */
enum option_section {
    SECTION_OUTPUT,
    SECTION_NUMBERS,
    SECTION_SELECTION,
    SECTION_ROWS,
    SECTION_COMPARING,
    SECTION_INPUT,
    SECTION_GENERAL,
    SECTION_COUNT
};

struct option_spec {
    const char *name; /* without the dashes; null for a field that no option sets */

    const char *argument; /* null for a flag. Completions know FILE, PATH and DIR */
    const char *help;
    const char *(*choice)(size_t index); /* the words that it takes, up to a null; or null */
    const struct value_type *type;
    size_t offset; /* of its field */
    enum option_section section;
    char letter; /* of the short form, or 0 */

    /* These two are for the fields of a query. */
    bool for_some_views; /* only views whose descriptors list it heed it */
    bool only_drawn;     /* it changes how a table is drawn, and not the table */
};

/* One option, as the user gave it. */
struct given_option {
    const struct option_spec *spec;
    const char *text;    /* its value, which the field may borrow; null for a flag */
    struct arena *arena; /* for whatever else the field needs to keep */
    struct error *error;
};

struct value_type {
    size_t size;
    bool repeats; /* each use of the option adds to a list */
    /* Checks the text and stores its value in the field. A failure is a usage error. */
    bool (*parse)(const struct given_option *given, void *field);
    /* Appends " --NAME VALUE", as often as it takes. */
    void (*print)(const struct option_spec *spec, const void *field, struct buffer *out);
    /* Both are null for a type without pointers or padding, whose bytes say all. */
    bool (*equal)(const void *a, const void *b);
    void (*keep)(void *field, struct arena *arena); /* moves what it borrows into the arena */
};

extern const struct value_type flag_value;        /* bool */
extern const struct value_type text_value;        /* const char *, not empty */
extern const struct value_type chosen_word_value; /* const char *, one of the choices */
extern const struct value_type pattern_value;     /* const char *, a regular expression */
extern const struct value_type rank_list_value;   /* const char *, "0,4-7" */
extern const struct value_type thread_list_value; /* the same, or "all" or "main" */
extern const struct value_type choice_value;      /* an enum, in the order of the choices */
extern const struct value_type count_value;       /* uint32_t */
extern const struct value_type percent_value;     /* double */
extern const struct value_type positive_value;    /* double, above 0 */
extern const struct value_type path_id_value;     /* path_id */
extern const struct value_type path_list_value;   /* struct path_list */
extern const struct value_type text_list_value;   /* struct text_list */
extern const struct value_type time_span_value;   /* struct time_span */
extern const struct value_type name_list_value;   /* the same, from names between commas */
extern const struct value_type file_line_value;   /* struct file_line */

/* Fails with "--NAME takes WANTED, not 'TEXT'". */
bool option_refuse(const struct given_option *given, const char *wanted);
/* Appends " --NAME WORD", quoted for a shell; nothing if `word` is null. */
void option_add(const char *name, const char *word, struct buffer *out);
/* Appends the option's choices, with `separator` between them. */
void option_add_choices(const struct option_spec *spec, const char *separator, struct buffer *out);

#endif
