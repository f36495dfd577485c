#include "draw/syntax.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

enum { TAB_STOP = 8, LONGEST_KEYWORD = 20 };

/* Lists are words between blanks. */
struct language {
    const char *endings, *keywords;
    const char *comment;   /* to the end of the line */
    const char *directive; /* characters that make a line a directive */
    bool has_block_comments, has_long_strings, is_fortran, is_fixed_form;
};

static const char c_keywords[] =
    " _Bool __device__ __global__ __host__ __shared__ alignas auto bool break case catch char class"
    " const const_cast constexpr continue decltype default delete do double dynamic_cast else enum"
    " explicit extern false float for friend goto if inline int long mutable namespace new noexcept"
    " nullptr operator override private protected public register reinterpret_cast restrict return"
    " short signed sizeof static static_cast struct switch template this throw true try typedef"
    " typename union unsigned using virtual void volatile while ";

static const char fortran_keywords[] =
    " allocatable allocate associate block call case character class close common complex"
    " concurrent contains continue cycle data deallocate dimension do double elemental else elseif"
    " elsewhere end enddo endif exit external forall format function go goto if implicit include"
    " integer intent interface logical module none only open optional parameter pointer precision"
    " print private procedure program public pure read real recursive result return save select"
    " stop subroutine target then type use where while write ";

static const char python_keywords[] =
    " False None True and as assert async await break class continue def del elif else except"
    " finally for from global if import in is lambda nonlocal not or pass raise return try while"
    " with yield ";

static const struct language languages[] = {
    {" c h cc cpp cxx c++ hh hpp hxx tcc ipp inl cu cuh hip cl upc ", c_keywords, "//", "#",
     .has_block_comments = true},
    {" f90 f95 f03 f08 f18 cuf ", fortran_keywords, "!", "#", .is_fortran = true},
    {" f for f77 ftn ", fortran_keywords, "!", "#", .is_fortran = true, .is_fixed_form = true},
    {" py pyx pyw ", python_keywords, "#", "@", .has_long_strings = true},
};

struct token {
    size_t length;
    enum role role;
};

static bool is_listed(const char *list, const char *word, size_t length, bool ignore_case)
{
    char padded[LONGEST_KEYWORD + 3] = " ";
    if (length > LONGEST_KEYWORD)
        return false;
    memcpy(padded + 1, word, length);
    padded[length + 1] = ' ';
    return (ignore_case ? strcasestr(list, padded) : strstr(list, padded)) != NULL;
}

static const struct language *language_of(const char *file)
{
    const char *dot = file ? strrchr(base_name(file), '.') : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(languages); i++)
        if (is_listed(languages[i].endings, dot + 1, strlen(dot + 1), true))
            return &languages[i];
    return NULL;
}

/* Up to the end of the comment or string that `state` says is open, looking from `skip` on. */
static struct token close_open_part(const char *at, size_t skip, enum syntax_state *state)
{
    static const char *const closers[] = {
        [SYNTAX_COMMENT] = "*/", [SYNTAX_LONG_STRING] = "\"\"\"", [SYNTAX_LONG_QUOTE] = "'''"};
    enum role role = *state == SYNTAX_COMMENT ? ROLE_COMMENT : ROLE_STRING;
    const char *closer = closers[*state], *end = strstr(at + skip, closer);
    if (!end)
        return (struct token){strlen(at), role};
    *state = SYNTAX_CODE;
    return (struct token){(size_t)(end - at) + strlen(closer), role};
}

static size_t string_length(const char *at, bool has_escapes)
{
    size_t length = 1;
    while (at[length] && at[length] != at[0])
        length += has_escapes && at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] != '\0');
}

/* Bytes past ASCII belong to words, so that no character is split. */
static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] & 0x80)
        length++;
    return length;
}

static struct token next_token(const struct language *language, const char *at,
                               enum syntax_state *state)
{
    size_t opener = 0;
    if (*state == SYNTAX_CODE && language->has_block_comments && starts_with(at, "/*")) {
        *state = SYNTAX_COMMENT;
        opener = 2;
    } else if (*state == SYNTAX_CODE && language->has_long_strings &&
               (starts_with(at, "\"\"\"") || starts_with(at, "'''"))) {
        *state = *at == '"' ? SYNTAX_LONG_STRING : SYNTAX_LONG_QUOTE;
        opener = 3;
    }
    if (*state != SYNTAX_CODE)
        return close_open_part(at, opener, state);
    if (starts_with(at, language->comment))
        return (struct token){strlen(at), ROLE_COMMENT};
    if (*at == '"' || *at == '\'')
        return (struct token){string_length(at, !language->is_fortran), ROLE_STRING};
    size_t length = word_length(at);
    if (length && is_listed(language->keywords, at, length, language->is_fortran))
        return (struct token){length, ROLE_KEYWORD};
    return (struct token){length ? length : 1, ROLE_TEXT};
}

/* ROLE_TEXT unless the way a line starts makes it a directive or a comment. */
static enum role role_of_line(const struct language *language, const char *line)
{
    const char *start = skip_blanks(line);
    bool is_marked = language->is_fixed_form && *line && strchr("cC*", *line);
    if (language->is_fortran && (is_marked || *start == '!'))
        return start[1] == '$' || strncasecmp(start + 1, "dir$", 4) == 0 ? ROLE_DIRECTIVE
                                                                         : ROLE_COMMENT;
    return *start && strchr(language->directive, *start) ? ROLE_DIRECTIVE : ROLE_TEXT;
}

static void write_expanded(struct pen *pen, const char *text, size_t length, enum role role)
{
    if (!pen)
        return;
    for (const char *tab; (tab = memchr(text, '\t', length)); text = tab + 1) {
        pen_bytes(pen, text, (size_t)(tab - text), role);
        for (int blanks = TAB_STOP - pen->column % TAB_STOP; blanks > 0; blanks--)
            pen_put(pen, ' ', role);
        length -= (size_t)(tab + 1 - text);
    }
    pen_bytes(pen, text, length, role);
}

enum syntax_state syntax_write(struct pen *pen, const char *file, const char *line,
                               enum syntax_state state)
{
    const struct language *language = language_of(file);
    enum role line_role =
        language && state == SYNTAX_CODE ? role_of_line(language, line) : ROLE_TEXT;
    if (!language || (language->is_fortran && line_role != ROLE_TEXT)) {
        write_expanded(pen, line, strlen(line), line_role);
        return SYNTAX_CODE;
    }
    while (*line) {
        struct token token = next_token(language, line, &state);
        bool is_plain = token.role == ROLE_TEXT || token.role == ROLE_KEYWORD;
        write_expanded(pen, line, token.length,
                       is_plain && line_role != ROLE_TEXT ? line_role : token.role);
        line += token.length;
    }
    return state;
}

int syntax_columns(const char *line)
{
    struct canvas nowhere = {0};
    struct pen pen = pen_at(&nowhere, 0, 0, INT_MAX / 1024);
    syntax_write(&pen, NULL, line, SYNTAX_CODE);
    return pen.column;
}

int syntax_indentation(const char *line)
{
    struct canvas nowhere = {0};
    struct pen pen = pen_at(&nowhere, 0, 0, INT_MAX / 1024);
    write_expanded(&pen, line, strspn(line, " \t"), ROLE_TEXT);
    return pen.column;
}
