#include "support/reports.h"

#include <math.h>
#include <string.h>

double counter_of(const cJSON *export, const char *counter, int rank)
{
    for (int i = 0; i < row_count(export); i++) {
        const cJSON *row = row_at(export, i);
        double row_rank = number_of(row, "rank");
        if (!strcmp(text_of(row, "counter"), counter) &&
            (rank == WHOLE_RUN ? isnan(row_rank) : row_rank == rank))
            return number_of(row, "value");
    }
    cr_assert_fail("no counter %s for rank %d", counter, rank);
    return NAN;
}

const char *fixture_cut_before(const char *name, const char *mark)
{
    const char *text = read_whole_file(fixture_path(name), NULL), *end = strstr(text, mark);
    cr_assert(end, "%s is not in %s", mark, name);
    return scratch_write_bytes("cut", text, (size_t)(end - text));
}
