#include "draw/labels.h"
#include "draw/pen.h"
#include "prentice/draw.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct number_text with_sign(double value, struct number_text size)
{
    struct number_text result = {{0}};
    bool is_zero = !strpbrk(size.text, "123456789");
    snprintf(result.text, sizeof result.text, "%s%.40s",
             is_zero     ? ""
             : value < 0 ? "-"
                         : "+",
             size.text);
    return result;
}

struct number_text format_cell(double value, enum cell_kind kind, const char *unit)
{
    struct number_text result = {"-"};
    if (!isfinite(value))
        return result;
    switch (kind) {
    case CELL_AMOUNT:
        return format_amount(value, unit);
    case CELL_CHANGE:
        return with_sign(value, format_amount(fabs(value), unit));
    case CELL_COUNT:
        return format_count(value >= 1000 ? round(value) : value);
    case CELL_PERCENT:
        return format_percent(value);
    case CELL_PERCENT_CHANGE:
        return with_sign(value, format_percent(fabs(value)));
    case CELL_NUMBER:
        if (fabs(value) >= 999.95 || value == floor(value))
            return format_count(value);
        snprintf(result.text, sizeof result.text, "%.4g", value);
        return result;
    default:
        return format_exact(value);
    }
}

const char *absent_name(const struct table *table)
{
    return table->nameless_row ? table->nameless_row : "-";
}

void cell_words(const struct table *table, const struct row *row, const struct column *column,
                struct buffer *out)
{
    if (column->kind == CELL_BAR || column->kind == CELL_STRIP || column->kind == CELL_PATH)
        return;
    const char *text = cell_text(row, column);
    struct number_text number = format_cell(cell_number(row, column), column->kind, column->unit);
    buffer_add(out, text ? text : column->kind == CELL_NAME ? absent_name(table) : number.text);
}

const char *row_mark(const struct row *row)
{
    bool is_noise = row->flags & ROW_NOISE;
    if (row->flags & ROW_NEW)
        return is_noise ? " (new, noise)" : " (new)";
    if (row->flags & ROW_VANISHED)
        return is_noise ? " (vanished, noise)" : " (vanished)";
    return is_noise ? " (noise)" : "";
}

static bool follows_operator(const char *name, const char *at)
{
    while (at > name && strchr("<>-=", at[-1]))
        at--;
    return at - name >= 8 && starts_with(at - 8, "operator");
}

/* Not Python's <module>, nor operator<<, nor "(anonymous namespace)". */
static bool opens_list(const char *name, const char *at, char open)
{
    if (*at != open || at == name)
        return false;
    if (open == '(' && at[-1] == ')')
        return true;
    return (isalnum((unsigned char)at[-1]) || at[-1] == '_' || (open == '(' && at[-1] == '>')) &&
           !(open == '<' && follows_operator(name, at));
}

/* The bracket that closes the one at `at`, or null. */
static const char *list_end(const char *at, char open, char close)
{
    for (size_t depth = 0; *at; at++) {
        if (*at == open)
            depth++;
        else if (*at == close && !(close == '>' && at[-1] == '-') && --depth == 0)
            return at;
    }
    return NULL;
}

/* Lists of at most `kept` bytes stay: folding would gain nothing, or lose CrayPat's "(sync)". */
static void fold_lists(const char *name, const char brackets[2], long kept, bool ascii,
                       struct buffer *out)
{
    const char *copied = name;
    for (const char *at = name; *at; at++) {
        if (!opens_list(name, at, brackets[0]))
            continue;
        const char *end = list_end(at, brackets[0], brackets[1]);
        if (!end)
            break;
        if (end - at - 1 > kept) {
            buffer_add_bytes(out, copied, (size_t)(at + 1 - copied));
            buffer_add(out, ascii ? "..." : "…");
            copied = end;
        }
        at = end;
    }
    buffer_add(out, copied);
}

void fold_templates(const char *name, bool ascii, struct buffer *out)
{
    fold_lists(name, "<>", ascii ? 3 : 1, ascii, out);
}

/* Puts an ellipsis in place of all that comes before `kept`. */
static void drop_start(struct buffer *name, const char *kept, bool ascii)
{
    char *rest = xstrdup(kept);
    buffer_clear(name);
    buffer_format(name, "%s%s", ascii ? ".." : "…", rest);
    free(rest);
}

/* Where the function's own name starts in a folded C++ signature, as Score-P records them:
 * "virtual std::vector<…> a::b(…) const". Null for any other name. */
static const char *after_return_type(const char *name)
{
    const char *open = strchr(name, '(');
    if (!open || !opens_list(name, open, '(') || !(isalpha((unsigned char)*name) || *name == '_') ||
        strstr(name, "operator") ||
        !(ends_with(name, ")") || ends_with(name, ") const") || ends_with(name, "]")))
        return NULL;
    const char *blank = memrchr(name, ' ', (size_t)(open - name));
    return blank && blank - name > 2 ? blank + 1 : NULL;
}

/* The end of a qualified name says the most, so the outer scopes go until it fits. */
static void drop_scopes(struct buffer *name, int room, bool ascii)
{
    const char *at = name->data, *end = at + strcspn(at, "( "), *kept = NULL;
    for (int width = columns_of(at) + (ascii ? 2 : 1); at < end;) {
        width -= code_point_width(text_next(&at));
        if (at - name->data > 2 && starts_with(at - 2, "::")) {
            kept = at;
            if (width <= room)
                break;
        }
    }
    if (kept)
        drop_start(name, kept, ascii);
}

const char *fit_name(const char *name, int room, bool ascii, bool short_names,
                     struct buffer *scratch)
{
    if (!short_names && columns_of(name) <= room)
        return name;
    buffer_clear(scratch);
    fold_templates(name, ascii, scratch);
    if (columns_of(scratch->data) > room) {
        char *folded = xstrdup(scratch->data);
        buffer_clear(scratch);
        fold_lists(folded, "()", 4, ascii, scratch);
        free(folded);
    }
    const char *start = columns_of(scratch->data) > room ? after_return_type(scratch->data) : NULL;
    if (start)
        drop_start(scratch, start, ascii);
    if (room > 0 && columns_of(scratch->data) > room)
        drop_scopes(scratch, room, ascii);
    return scratch->data;
}
