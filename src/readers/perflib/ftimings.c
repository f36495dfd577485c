/* ftimings, which is also ELPA's timer.
 *
 *      /= Group                                              [s]     fraction   alloc. RAM
 *      |                                            ============ ============ ============
 *      |_ [Root] (running)                              2.000000        1.000     15.00 Mi
 *        |_ (own)                                         0.500000        0.250         0.00
 *        |_ solve  (6x)                                   1.500000        0.750     15.00 Mi
 *
 * Labels are cut or padded to 40 bytes. "(own)" is the parent's self, and "(below threshold)" its
 * hidden children. A program may print several subtrees one after the other. */
#include "tree.h"

#include "prentice/text.h"
#include "readers/common/numbers.h"
#include "readers/common/table_rows.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_BYTES = 40 };

static const char *const extra_titles[] = {"alloc. RAM", "alloc. VM",   "alloc. HWM",
                                           "Mflop ",     "Mflop/s",     "loads+stores",
                                           "mem bandw.", "arithm. Int."};

struct extras {
    const char *columns[2 + COUNT_OF(extra_titles)];
    size_t count;
};

static struct extras find_extras(struct profile *profile, const char *header)
{
    struct extras extras = {.columns = {"rank", "timer"}, .count = 2};
    char *padded = xformat("%s ", header);
    for (size_t i = 0; i < COUNT_OF(extra_titles); i++)
        if (strstr(padded, extra_titles[i])) {
            char *title = xstrdup(extra_titles[i]);
            extras.columns[extras.count++] = profile_string(profile, trim(title));
            free(title);
        }
    free(padded);
    return extras;
}

static void list_extras(struct timer_file *file, const struct extras *extras, const char *name)
{
    struct profile *profile = file->reports.reading->profile;
    const struct fields *words = &file->words;
    struct number_text rank = format_exact(file->reports.rank);
    const char *cells[COUNT_OF(extras->columns)] = {rank.text, name};
    size_t count = 2;
    for (size_t i = 2; i < words->count && count < extras->count; i++) {
        const char *next = fields_at(words, i + 1);
        bool has_suffix = *next && strchr("kMGT", *next);
        cells[count++] = has_suffix
                             ? arena_format(&file->seen.arena, "%s %s", words->items[i], next)
                             : words->items[i];
        i += has_suffix;
    }
    add_table_row(profile, "Memory and flops by timer", extras->columns, cells, extras->count);
}

/* Cuts "  (6x)" and " (running)" off the label. A long name leaves no room for the count. */
static double cut_calls(char *label)
{
    double calls = strlen(label) + strlen("  (") > LABEL_BYTES ? UNKNOWN : 1;
    char *open = strrchr(label, '(');
    if (open && open > label + 2 && open[-1] == ' ' && open[-2] == ' ') {
        const char *rest = scan_number(open + 1, &calls);
        if (!rest || *rest != 'x')
            calls = UNKNOWN;
        open[-2] = '\0';
    }
    if (ends_with(label, " (running)"))
        label[strlen(label) - strlen(" (running)")] = '\0';
    return calls;
}

static void add_row(struct timer_file *file, struct timer_tree *tree, size_t indent, char *label,
                    double seconds)
{
    uint32_t parent = timer_tree_parent(tree, indent);
    struct timer *above = parent < tree->timers.count ? &tree->timers.items[parent] : NULL;
    if (above && same_text(label, "(own)")) {
        above->self = seconds;
    } else if (above && same_text(label, "(below threshold)")) {
        above->hidden += seconds;
    } else {
        double calls = cut_calls(label);
        vec_push(&tree->timers,
                 (struct timer){.name = profile_string(file->reports.reading->profile, label),
                                .parent = parent,
                                .indent = indent,
                                .calls = calls,
                                .total = seconds,
                                .self = UNKNOWN});
    }
}

/* The top row settles whether the tree is the next rank's, or another part of this rank's. */
static bool find_rank(struct timer_file *file, const char *top)
{
    if (file->top && top != file->top)
        return file->reports.rank != NO_RANK && timer_is_new(file, top);
    file->top = top;
    return timer_next_rank(file);
}

static bool read_row(struct timer_file *file, struct timer_tree *tree, const char *line)
{
    const char *mark = skip_blanks(line), *text = mark + strlen("|_ ");
    if (strlen(text) <= LABEL_BYTES || split_words(&file->words, text + LABEL_BYTES, 0) < 2)
        return false;
    double seconds = ungrouped_number(file->words.items[0]);
    if (!(seconds >= 0))
        return false;
    char *label = xstrndup(text, LABEL_BYTES);
    add_row(file, tree, (size_t)(mark - line), trim(label), seconds);
    free(label);
    return true;
}

void ftimings_read_tree(struct timer_file *file, const char *header)
{
    struct reading *reading = file->reports.reading;
    struct extras extras = find_extras(reading->profile, header);
    struct timer_tree tree = {0};
    bool wanted = true;
    for (char *line; wanted && (line = input_line(reading->input));) {
        const char *text = skip_blanks(line);
        size_t count = tree.timers.count;
        if (starts_with(text, "/= Group")) {
            input_unread(reading->input);
            break;
        }
        if (!starts_with(text, "|_ "))
            continue;
        if (!read_row(file, &tree, line))
            reading_bad_line(file->reports.reading);
        if (tree.timers.count == count)
            continue;
        const char *name = tree.timers.items[count].name;
        wanted = count > 0 || find_rank(file, name);
        timer_is_new(file, name);
        if (wanted && extras.count > 2)
            list_extras(file, &extras, name);
    }
    if (wanted && tree.timers.count)
        timer_tree_emit(&tree, file, 1e-6);
    free(tree.timers.items);
}
