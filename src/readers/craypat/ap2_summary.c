/* Combines the extras of all files into counters and the table of file traffic. */
#include "ap2.h"

static const char *word(const struct ap2_run *run, uint32_t id)
{
    return run->words.all.items[id].text;
}

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Extras that are emitted together: a file's traffic, a function's bin, or all of one label. */
static int compare_series(const struct ap2_extra *a, const struct ap2_extra *b)
{
    int order = compare_numbers(a->kind, b->kind);
    if (!order && (a->kind == EXTRA_IO || a->kind == EXTRA_MEAN))
        order = compare_numbers(a->subject, b->subject);
    return order || a->kind == EXTRA_IO ? order : compare_numbers(a->label, b->label);
}

static int compare_extras(const void *left, const void *right, void *context)
{
    (void)context;
    const struct ap2_extra *a = left, *b = right;
    int order = compare_series(a, b);
    if (!order)
        order = compare_numbers(a->subject, b->subject);
    return order ? order : compare_numbers(a->rank, b->rank);
}

static double sum_of(const struct ap2_extra *series, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += series[i].value;
    return sum;
}

static void emit_mean(struct ap2_run *run, const struct ap2_extra *series, size_t count)
{
    const char *name = series->kind == EXTRA_MEAN ? word(run, series->subject) : "";
    profile_counter(run->profile, *name ? name : NULL, NO_RANK, word(run, series->label),
                    sum_of(series, count) / (double)run->ranks_read, series->unit);
}

static void emit_by_rank(struct ap2_run *run, const struct ap2_extra *series, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && series[end].rank == series[first].rank)
            end++;
        profile_counter(run->profile, NULL, series[first].rank, word(run, series->label),
                        sum_of(series + first, end - first), series->unit);
    }
}

/* Every rank may report its host's meter, so a host counts once. */
static void emit_by_host(struct ap2_run *run, const struct ap2_extra *series, size_t count)
{
    double sum = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, series[i].value);
        if (i + 1 == count || series[i + 1].subject != series[i].subject) {
            sum += largest;
            largest = 0;
        }
    }
    profile_counter(run->profile, NULL, NO_RANK, word(run, series->label), sum, series->unit);
}

static void emit_io(struct ap2_run *run, uint32_t *table, const struct ap2_extra *series,
                    size_t count)
{
    static const char *const columns[1 + IO_COLUMNS] = {
        "File Name", "Reads", "Read Bytes", "Read Time", "Writes", "Write Bytes", "Write Time"};
    if (*table == NO_ID)
        *table = profile_table(run->profile, "File input and output, summed over ranks", columns,
                               COUNT_OF(columns));
    double sums[IO_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++)
        sums[series[i].label] += series[i].value;
    sums[IO_READ_NS] /= 1e9;
    sums[IO_WRITE_NS] /= 1e9;

    struct number_text texts[IO_COLUMNS];
    const char *cells[1 + IO_COLUMNS] = {word(run, series->subject)};
    for (size_t i = 0; i < IO_COLUMNS; i++) {
        texts[i] = format_exact(sums[i]);
        cells[1 + i] = texts[i].text;
    }
    profile_table_row(run->profile, *table, cells, COUNT_OF(cells));
}

static size_t series_length(const struct ap2_run *run, size_t first)
{
    size_t end = first;
    while (end < run->extras.count &&
           !compare_series(&run->extras.items[first], &run->extras.items[end]))
        end++;
    return end - first;
}

void ap2_emit_extras(struct ap2_run *run)
{
    const struct ap2_extra *extras = run->extras.items;
    uint32_t io_table = NO_ID;
    sort_items(run->extras.items, run->extras.count, sizeof *extras, compare_extras, NULL);
    for (size_t first = 0, count; first < run->extras.count; first += count) {
        count = series_length(run, first);
        if (extras[first].kind == EXTRA_IO)
            emit_io(run, &io_table, extras + first, count);
        else if (extras[first].kind == EXTRA_OF_HOST)
            emit_by_host(run, extras + first, count);
        else
            emit_mean(run, extras + first, count);
    }
    ap2_emit_derived(run->profile);
    /* Single ranks come last, as there may be thousands. */
    for (size_t first = 0, count; run->profile->rank_count > 1 && first < run->extras.count;
         first += count) {
        count = series_length(run, first);
        if (extras[first].kind == EXTRA_OF_RANK)
            emit_by_rank(run, extras + first, count);
    }
}
