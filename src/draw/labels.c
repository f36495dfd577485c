#include "draw/labels.h"
#include "draw/pen.h"
#include "prentice/draw.h"
#include "prentice/signature.h"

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
    const char *text = cell_shown_name(row, column).full;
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

/* Lists of at most `kept` bytes stay: folding would gain nothing, or lose CrayPat's "(sync)". */
static void fold_lists(const char *name, const char *bracket, long kept, bool ascii,
                       struct buffer *out)
{
    const char *copied = name;
    for (struct name_list_span list = {.close = name};
         signature_next_list(name, list.close, bracket, &list);)
        if (list.close - list.open - 1 > kept) {
            buffer_add_bytes(out, copied, (size_t)(list.open + 1 - copied));
            buffer_add(out, ascii ? "..." : "…");
            copied = list.close;
        }
    buffer_add(out, copied);
}

void fold_templates(struct shown_name name, bool ascii, struct buffer *out)
{
    if (name.distinct)
        buffer_add(out, name.distinct);
    else
        fold_lists(name.full, "<", ascii ? 3 : 1, ascii, out);
}

/* Puts an ellipsis in place of all that comes before `kept`. */
static void drop_start(struct buffer *name, const char *kept, bool ascii)
{
    char *rest = xstrdup(kept);
    buffer_clear(name);
    buffer_format(name, "%s%s", ascii ? ".." : "…", rest);
    free(rest);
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

/* What tells such a name from the others is at its end. */
static void keep_end(struct buffer *name, int room, bool ascii)
{
    const char *kept = name->data;
    for (int width = columns_of(kept) + (ascii ? 2 : 1); *kept && width > room;)
        width -= code_point_width(text_next(&kept));
    drop_start(name, kept, ascii);
}

const char *fit_name(struct shown_name name, int room, bool ascii, bool short_names,
                     struct buffer *scratch)
{
    if (!short_names && columns_of(name.full) <= room)
        return name.full;
    buffer_clear(scratch);
    fold_templates(name, ascii, scratch);
    if (!name.distinct && columns_of(scratch->data) > room) {
        char *folded = xstrdup(scratch->data);
        buffer_clear(scratch);
        fold_lists(folded, "(", 4, ascii, scratch);
        free(folded);
    }
    /* Darshan's rows are files, and it is the end of a path that names one. */
    if (room > 0 && columns_of(scratch->data) > room && name.full[0] == '/')
        keep_end(scratch, room, ascii);
    if (room > 0 && columns_of(scratch->data) > room)
        drop_scopes(scratch, room, ascii);
    if (room > 0 && name.distinct && columns_of(scratch->data) > room) {
        buffer_clear(scratch);
        buffer_add(scratch, name.distinct);
        keep_end(scratch, room, ascii);
    }
    return scratch->data;
}
