/* Tables made by hand, with invented names and numbers, to test drawing and export without a
 * report. */
#ifndef TESTS_MADE_TABLES_H
#define TESTS_MADE_TABLES_H

#include "prentice/export.h"

struct made_row {
    struct row row;
    double self, self_pct, total, total_pct, calls, imb_pct, base, delta, mpi, compute;
    double ranks, speedup, efficiency;
    const char *host, *group, *text;
    struct strip strip;
};

/* `keys` names the columns, between blanks. The table lives until the test's process ends. */
struct table *made_table(enum view view, const char *keys);
/* All its figures are unknown. The pointer holds until the next row is added. */
struct made_row *made_row(struct table *table, const char *name);
/* A row of a tree, under the latest row of lesser depth. Its path's id is its index plus one, and
 * percentages are of 100 s. */
struct made_row *made_frame(struct table *table, int depth, const char *name, double self,
                            double total);
/* A `ranks` table that charts `self`; hosts n0, n1, ... have `per_host` ranks (0: no hosts). */
struct table *made_ranks(int count, int per_host, double (*self)(int rank));
struct made_row *made_row_at(struct table *table, size_t index);

/* Every line, each with its newline. Frees the canvas; the text holds until the next call. */
const char *canvas_lines(struct canvas *canvas);

#define expect_screen(got, want)                                                                   \
    do {                                                                                           \
        const char *screen_ = (got);                                                               \
        cr_expect(same_text(screen_, want), "the screen is:\n%s", screen_);                        \
    } while (0)

#endif
