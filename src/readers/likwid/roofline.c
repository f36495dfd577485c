/* A block of the groups MEM_DP and MEM_SP as a point of the roofline.
 *
 * LIKWID's own "Operational intensity" is of no use here: it divides one core's FLOP by the traffic
 * of the whole socket. So each rank gives its FLOP and its bytes, and the division comes last. */
#include "prentice/roofline.h"

#include "block.h"
#include "prentice/text.h"

#include <stdlib.h>

/* The row's value in a column; unknown if the table has no row with one of the labels. */
static double value_of(const struct likwid_table *table, const char *const *labels, size_t column)
{
    for (; *labels && column < table->columns.count; labels++)
        for (size_t i = 0; i < table->rows.count; i++)
            if (same_text(table->rows.items[i].label, *labels))
                return table->values.items[table->rows.items[i].first_value + column];
    return UNKNOWN;
}

static void add_column(struct roofline_point *point, const struct likwid_block *block,
                       size_t column)
{
    static const char *const rate[] = {"DP [MFLOP/s]", "DP MFLOP/s", "SP [MFLOP/s]",
                                       "SP MFLOP/s",   "MFLOP/s",    NULL};
    static const char *const volume[] = {"Memory data volume [GBytes]", NULL};
    static const char *const runtime[] = {"RDTSC Runtime [s]", "Runtime (RDTSC) [s]", NULL};
    const struct likwid_table *metrics = &block->tables[LIKWID_METRICS];

    /* The table of metrics rounds the time to four decimals. */
    double seconds = value_of(metrics, runtime, column);
    take_known(&seconds, value_of(&block->tables[LIKWID_EVENTS], runtime, column));
    take_known(&seconds, value_of(&block->tables[LIKWID_REGION_INFO], runtime, column));
    double gflops = value_of(metrics, rate, column) / 1e3;
    point->seconds = add_known(point->seconds, seconds);
    point->gflops = add_known(point->gflops, gflops);
    point->flop = add_known(point->flop, gflops * 1e9 * seconds);
    point->bytes = add_known(point->bytes, value_of(metrics, volume, column) * 1e9);
}

static void describe_roofline(const struct likwid_file *file)
{
    struct roofline *roofline = profile_roofline(file->reports.reading->profile);
    roofline->level = MEMORY_DRAM;
    roofline->ranks_add_up = true;
    if (file->reports.names_ranks)
        roofline->caveat_for_some_ranks =
            "One rank counts the bytes of its whole socket: select whole sockets.";
    else if (file->reports.rank > 0)
        roofline->caveat = "Each rank counts the bytes of its whole socket: if ranks share one, "
                           "the intensity is too low.";
}

/* The columns from `first` on that belong to the same rank. Returns the column after them. */
static size_t add_rank(struct roofline_point *point, const struct likwid_file *file, size_t first)
{
    const struct likwid_table *metrics = &file->block.tables[LIKWID_METRICS];
    int32_t rank = likwid_column_rank(metrics->columns.items[first]);
    size_t end = first;
    while (end < metrics->columns.count && likwid_column_rank(metrics->columns.items[end]) == rank)
        add_column(point, &file->block, end++);
    point->rank = rank == NO_RANK ? file->reports.rank : rank;
    return end;
}

bool likwid_emit_points(struct likwid_file *file)
{
    struct profile *profile = file->reports.reading->profile;
    const struct likwid_table *metrics = &file->block.tables[LIKWID_METRICS];
    const char *region = file->block.region;
    VEC(struct roofline_point) points = {0};
    bool has_flop = false, has_bytes = false;
    for (size_t column = 0; !metrics->from_statistics && column < metrics->columns.count;) {
        struct roofline_point point = unknown_roofline_point();
        column = add_rank(&point, file, column);
        has_flop |= known(point.flop);
        has_bytes |= known(point.bytes);
        vec_push(&points, point);
    }
    bool has_points = has_flop && has_bytes;
    for (size_t i = 0; has_points && i < points.count; i++) {
        struct roofline_point *point = &points.items[i];
        point->name = region ? region : "(whole run)";
        if (region)
            point->function = profile_function(profile, &(struct function){.name = region});
        point->gflops = add_known(0, point->gflops);
        point->flop = add_known(0, point->flop);
        point->bytes = add_known(0, point->bytes);
        profile_roofline_point(profile, point);
    }
    if (has_points)
        describe_roofline(file);
    free(points.items);
    return has_points;
}
