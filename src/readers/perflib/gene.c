/* GENE's HT timers: an indented tree up to an empty line, and sometimes the same again as a list in
 * hash order, where parent 0 is the root.
 *
 *     NAME  CALLS  SECONDS  PERCENT  SELF
 *     NAME  PARENT_ID  ID  CALLS  SECONDS  PERCENT */
#include "tree.h"

#include "prentice/text.h"
#include "readers/common/line_parts.h"
#include "readers/common/process_reports.h"

#include <stdlib.h>
#include <string.h>

static const double resolution = 1e-3;

void gene_read_tree(struct timer_file *file)
{
    enum { CALLS, TOTAL, PERCENT, SELF, FIGURES };
    struct reading *reading = file->reports.reading;
    struct timer_tree tree = {0};
    file->tree_was_listed = true;
    if (!timer_next_rank(file))
        return;
    for (char *line; (line = input_line(reading->input)) && !is_blank(line);) {
        double figures[FIGURES];
        size_t indent = indent_of(line);
        if (starts_with(line + indent, "***")) {
            input_unread(reading->input);
            break;
        }
        const char *point = strrchr(line, '.');
        bool lacks_decimals = !point || strlen(point) < strlen(".000");
        if (lacks_decimals && reading_cut_line(reading))
            continue;
        const char *name = timer_split_row(line, figures, FIGURES);
        if (!name) {
            reading_bad_line(file->reports.reading);
            continue;
        }
        uint32_t parent = timer_tree_parent(&tree, indent);
        vec_push(&tree.timers, (struct timer){.name = profile_string(reading->profile, name),
                                              .parent = parent,
                                              .indent = indent,
                                              .calls = figures[CALLS],
                                              .total = figures[TOTAL],
                                              .self = figures[SELF]});
    }
    timer_tree_emit(&tree, file, resolution);
    free(tree.timers.items);
}

struct entry {
    struct timer timer;
    uint32_t id;
    uint32_t next_sibling;
};

struct list {
    VEC(struct entry) entries;
    struct map first_child; /* from an id to an entry */
};

static bool is_id(double value)
{
    return value >= 0 && value <= INT32_MAX;
}

static bool read_entry(struct profile *profile, struct list *list, const char *line)
{
    enum { PARENT, ID, CALLS, TOTAL, PERCENT, FIGURES };
    double figures[FIGURES];
    char *copy = xstrdup(line);
    const char *name = timer_split_row(copy, figures, FIGURES);
    bool valid = name && is_id(figures[PARENT]) && is_id(figures[ID]);
    if (valid) {
        uint32_t parent = (uint32_t)figures[PARENT], index = (uint32_t)list->entries.count;
        vec_push(&list->entries,
                 (struct entry){.timer = {.name = profile_string(profile, name),
                                          .calls = figures[CALLS],
                                          .total = figures[TOTAL],
                                          .self = figures[TOTAL]},
                                .id = (uint32_t)figures[ID],
                                .next_sibling = map_get(&list->first_child, parent)});
        map_put(&list->first_child, parent, index);
    }
    free(copy);
    return valid;
}

/* Builds the tree breadth first. An id's children are taken only once, so this ends even if ids
 * repeat or form a loop. */
static void grow_tree(struct timer_tree *tree, struct list *list)
{
    uint32_t *ids = xcalloc(list->entries.count, sizeof *ids);
    for (size_t done = 0; done <= tree->timers.count; done++) {
        uint32_t parent = done ? (uint32_t)done - 1 : NO_ID, id = done ? ids[parent] : 0;
        for (uint32_t at = map_get(&list->first_child, id); at < list->entries.count;) {
            struct entry *entry = &list->entries.items[at];
            entry->timer.parent = parent;
            ids[tree->timers.count] = entry->id;
            vec_push(&tree->timers, entry->timer);
            if (parent != NO_ID) {
                double *self = &tree->timers.items[parent].self;
                *self = entry->timer.total > *self ? 0 : *self - entry->timer.total;
            }
            at = entry->next_sibling;
        }
        map_put(&list->first_child, id, NO_ID);
    }
    free(ids);
}

void gene_read_list(struct timer_file *file)
{
    struct reading *reading = file->reports.reading;
    bool repeats_tree = file->tree_was_listed;
    file->tree_was_listed = false;
    if (repeats_tree || !timer_next_rank(file))
        return;
    struct list list = {0};
    struct timer_tree tree = {0};
    for (char *line; (line = input_line(reading->input));)
        if (!is_rule(line, "-", 3) && !read_entry(reading->profile, &list, line)) {
            input_unread(reading->input);
            break;
        }
    grow_tree(&tree, &list);
    if (tree.timers.count < list.entries.count)
        process_reports_cut_short(&file->reports);
    timer_tree_emit(&tree, file, resolution);
    free(tree.timers.items);
    free(list.entries.items);
    map_free(&list.first_child);
}
