#include "bench/columns.h"

#include "writers/cube_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMN_COUNT = 10 };

#define COLUMNS_ANSWER "columns.csv"

static const char *const names[COLUMN_COUNT] = {"c0", "c1", "c2", "c3", "c4",
                                                "c5", "c6", "c7", "c8", "c9"};

/* Each counter is stored by itself, and counts the calls, so that it can be checked. */
bool write_cubex_with_counters(const struct synthetic_run *run, const char *path)
{
    struct cube_extra_metric counters[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        counters[i] = (struct cube_extra_metric){.name = names[i], .self = run->calls};
    return write_cubex(
        run, path,
        &(struct cube_options){.extra_metrics = counters, .extra_metric_count = COLUMN_COUNT});
}

/* Fields are counted from the end of the line, since a name may hold commas. */
static bool columns_equal_calls(char *line)
{
    enum { FIELDS_AFTER_CALLS = 5 + COLUMN_COUNT }; /* min, max, max_rank, imb and imb_pct */
    double values[FIELDS_AFTER_CALLS + 1];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        char *comma = strrchr(line, ',');
        if (!comma)
            return false;
        values[i] = strtod(comma + 1, NULL);
        *comma = '\0';
    }
    double calls = values[FIELDS_AFTER_CALLS];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (!(calls > 0) || fabs(values[i] - calls) > 1e-9 * calls)
            return false;
    return true;
}

static bool check_answer(void)
{
    FILE *answer = fopen(COLUMNS_ANSWER, "r");
    if (!answer)
        return false;
    char *line = NULL;
    size_t size = 0, right = 0, count = 0;
    bool has_header = getline(&line, &size, answer) > 0;
    for (; has_header && getline(&line, &size, answer) > 0; count++)
        right += columns_equal_calls(line);
    free(line);
    fclose(answer);
    return count && right == count;
}

bool ten_columns(const char *prentice, const struct bench_row *row, const struct bench_input *input)
{
    const struct command commands[] = {
        {.words = {prentice, "--export=csv", "--columns=c0,c1,c2,c3,c4,c5,c6,c7,c8,c9",
                   input->name},
         .output = COLUMNS_ANSWER},
        {.words = {prentice, "--export=csv", input->name}},
    };
    struct timing timings[2];
    if (!time_in_turn(commands, timings, COUNT_OF(commands), ROUNDS))
        return false;
    char what[96];
    snprintf(what, sizeof what, "%.1f MiB against %.1f MiB", timings[0].mebibytes,
             timings[1].mebibytes);
    bool ok = print_ratio(timings, "no columns", row->time_bound);
    ok &= print_figure(what, timings[0].mebibytes / timings[1].mebibytes, "x", row->memory_bound);
    return print_check("each column has the values of its metric", check_answer()) && ok;
}
