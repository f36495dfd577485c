/* The Children column of `perf report --sort sym,srcline`.
 *
 * With stacks from frame pointers, perf 6.1 lists each sampled frame twice: under its line, and
 * again under its address, as if it were a caller.
 *
 *     Children    Self  Symbol    Source:Line
 *       70.00%  70.00%  [.] flux  wave.c:12
 *       70.00%   0.00%  [.] flux  flux+94400000000281
 *
 * With stacks from DWARF it does not, and nothing in the header says which they were. The figures
 * do: some function with samples of its own calls next to nothing, and its Children is then its
 * Self, or twice that. */
#include "prentice/text.h"
#include "readers/perf/report.h"

#include <stdlib.h>

/* Under this Self, --percent-limit or rounding may have taken a function's second rows. */
static const double least_telling_percent = 1;
/* Halfway between a function that is listed once and one that is listed twice. */
static const double least_ratio_if_repeated = 1.5;

/* The kernel's frames are listed once in any case. */
static bool is_user_frame(const struct report_row *row, const struct profile *profile)
{
    return row->function != NO_ID &&
           !same_text(function_likely_group(&profile->functions.items[row->function]), "KERNEL");
}

static bool lists_frames_twice(const struct section *section, const struct profile *profile)
{
    size_t function_count = profile->functions.count;
    struct {
        double self, children;
    } *sums = xcalloc(function_count + 1, sizeof *sums);
    for (size_t i = 0; i < section->rows.count; i++) {
        const struct report_row *row = &section->rows.items[i];
        if (row->event == 0 && is_user_frame(row, profile)) {
            sums[row->function].self += row->self_percent;
            sums[row->function].children += row->total_percent;
        }
    }
    double once = 0, twice = 0;
    for (size_t i = 0; i < function_count; i++) {
        if (!(sums[i].self >= least_telling_percent))
            continue;
        if (sums[i].children >= least_ratio_if_repeated * sums[i].self)
            twice += sums[i].self;
        else
            once += sums[i].self;
    }
    free(sums);
    return twice > 0 && once <= 0;
}

void section_find_repeated_frames(struct section *section, const struct profile *profile)
{
    if (!lists_frames_twice(section, profile))
        return;
    for (size_t i = 0; i < section->rows.count; i++) {
        struct report_row *row = &section->rows.items[i];
        if (is_user_frame(row, profile))
            row->repeated_percent = row->self_percent;
    }
}
