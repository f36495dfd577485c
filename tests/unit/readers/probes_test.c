/* No reader may take another tool's report on a likeness. The loader is given each fixture with
 * only the readers of one other format, so that the right reader's better match hides nothing. */
#include "load/catalog.h"
#include "support/harness.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

/* The format whose directory under tests/fixtures holds the entry. */
static const char *format_of(const FTSENT *entry)
{
    while (entry->fts_level > 1)
        entry = entry->fts_parent;
    return entry->fts_name;
}

static bool takes_file(const struct reader *reader, const char *path)
{
    struct error error = {0};
    struct input *input = input_open(path, NULL, &error);
    cr_assert(input, "%s", error.message);
    bool taken = search_for_report(input, path, reader).reader != NULL;
    input_close(input);
    return taken;
}

static bool takes_directory(const struct reader *reader, FTS *walk, const char *path)
{
    VEC(const char *) names = {0};
    for (const FTSENT *child = fts_children(walk, 0); child; child = child->fts_link)
        vec_push(&names, child->fts_name);
    bool taken = reader->claims_directory(&(struct listing){path, names.items, names.count});
    free((void *)names.items);
    return taken;
}

static bool takes(const struct reader *reader, FTS *walk, const FTSENT *entry)
{
    if (entry->fts_info == FTS_F)
        return reader->probe && takes_file(reader, entry->fts_path);
    return entry->fts_info == FTS_D && reader->claims_directory &&
           takes_directory(reader, walk, entry->fts_path);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* PRENTICE_PROBED_REPORTS names another tree to check, which has a directory for each format. */
Test(probes, no_reader_takes_the_report_of_another_format)
{
    const char *root = getenv("PRENTICE_PROBED_REPORTS");
    char *const roots[] = {(char *)(root ? root : PROJECT_ROOT "/tests/fixtures"), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    cr_assert(walk);
    size_t taken_by_own = 0;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        for (const struct reader *const *reader = all_readers(); *reader; reader++) {
            if (entry->fts_level < 2 || !takes(*reader, walk, entry))
                continue;
            bool is_own = same_text((*reader)->format, format_of(entry));
            taken_by_own += is_own;
            cr_expect(is_own, "%s takes %s", (*reader)->format, entry->fts_path);
        }
    }
    fts_close(walk);
    cr_expect_gt(taken_by_own, 0);
}
