#include "block.h"

#include "readers/common/table_rows.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

struct event_sum {
    const char *name;
    size_t first_row, rows;
    double value, least_counted;
};

struct sums {
    struct strings names; /* ids are indexes in `events` */
    VEC(struct event_sum) events;
    struct strings seen; /* "who event" */
    struct map repeats;  /* from an id in `seen` to its rows in the current interval */
};

/* An event that was asked for twice is two measurements, not two parts of one. */
static struct event_sum *sum_for(struct sums *sums, const struct stat_row *row, size_t index)
{
    char *key = xformat("%s %s", row->who, row->event);
    uint32_t seen = strings_id(&sums->seen, key, strlen(key));
    uint32_t repeat = map_get(&sums->repeats, seen);
    repeat = repeat == NO_ID ? 1 : repeat + 1;
    map_put(&sums->repeats, seen, repeat);
    char *name = repeat > 1 ? xformat("%s #%u", row->event, repeat) : xstrdup(row->event);
    uint32_t id = strings_id(&sums->names, name, strlen(name));
    free(key);
    free(name);
    if (id == sums->events.count)
        vec_push(&sums->events, (struct event_sum){.name = sums->names.all.items[id].text,
                                                   .first_row = index,
                                                   .value = UNKNOWN,
                                                   .least_counted = 100});
    return &sums->events.items[id];
}

void stat_list_row(struct profile *profile, int32_t rank, const struct stat_row *row)
{
    static const char *const columns[] = {"rank", "time", "where", "event", "value", "unit"};
    struct number_text rank_text = format_exact(rank), time = format_exact(row->time),
                       value = format_exact(row->value);
    const char *cells[] = {
        rank_text.text, known(row->time) ? time.text : NULL,   *row->who ? row->who : NULL,
        row->event,     known(row->value) ? value.text : NULL, *row->unit ? row->unit : NULL};
    const char *title = known(row->time) ? "Counts by interval" : "Counts by CPU or thread";
    add_table_row(profile, title, columns, cells, COUNT_OF(cells));
}

static void emit_figure(struct profile *profile, int32_t rank, const char *event, const char *what,
                        double value, const char *unit)
{
    char *name = *event ? xformat("%s (%s)", event, what) : xstrdup(what);
    profile_counter(profile, NULL, rank, name, value, unit);
    free(name);
}

/* Adds the figure that perf prints after '#'. Rates are converted to "/sec", since one rank may
 * print K/sec and another M/sec. */
static void emit_derived(struct profile *profile, int32_t rank, const char *event,
                         const struct stat_row *row)
{
    static const struct {
        const char *words, *unit;
        double factor;
    } rates[] = {{"/sec", "/sec", 1},
                 {"K/sec", "/sec", 1e3},
                 {"M/sec", "/sec", 1e6},
                 {"G/sec", "/sec", 1e9},
                 {"GHz", "GHz", 1}};
    const char *words = row->derived_words;
    if (!known(row->derived) || !*words || same_text(words, "(null)"))
        return;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (same_text(words, rates[i].words)) {
            emit_figure(profile, rank, event, "rate", row->derived * rates[i].factor,
                        rates[i].unit);
            return;
        }
    const char *last = strrchr(words, ' ');
    if (last && strchr(last, '_')) { /* "UNIT  metric_name" */
        char *unit = xstrndup(words, (size_t)(last - words));
        emit_figure(profile, rank, event, last + 1, row->derived, trim(unit));
        free(unit);
    } else if (*words == '%') {
        emit_figure(profile, rank, event, skip_blanks(words + 1), row->derived, "%");
    } else {
        emit_figure(profile, rank, event, words, row->derived,
                    starts_with(words, "of all") ? "%" : NULL);
    }
}

static void emit_event(struct profile *profile, int32_t rank, const struct event_sum *sum,
                       const struct stat_row *rows, size_t count)
{
    const struct stat_row *first = &rows[sum->first_row];
    profile_counter(profile, NULL, rank, sum->name, sum->value, *first->unit ? first->unit : NULL);
    if (!known(sum->value))
        return;
    /* Figures derived for one interval or CPU do not hold for a sum of several. */
    for (const struct stat_row *row = first;
         sum->rows == 1 && row < rows + count && (row == first || (!row->event && !row->heading));
         row++) {
        emit_derived(profile, rank, sum->name, row);
        if (known(row->deviation))
            emit_figure(profile, rank, sum->name, "+-", row->deviation, "%");
    }
    if (sum->least_counted < 100)
        emit_figure(profile, rank, sum->name, "time counted", sum->least_counted, "%");
}

static void emit_groups(struct profile *profile, int32_t rank, const struct stat_row *rows,
                        size_t count)
{
    const char *heading = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct stat_row *row = &rows[i];
        if (row->event || row->heading)
            heading = row->heading;
        if (heading && !known(row->time) && !*row->who)
            emit_derived(profile, rank, heading, row);
    }
}

void stat_emit_rows(struct profile *profile, int32_t rank, const struct stat_row *rows,
                    size_t count)
{
    struct sums sums = {0};
    struct event_sum *sum = NULL;
    double time = 0;
    for (size_t i = 0; i < count; i++) {
        const struct stat_row *row = &rows[i];
        if (row->event) {
            if (row->time > time) {
                time = row->time;
                map_free(&sums.repeats);
                sums.repeats = (struct map){0};
            }
            sum = sum_for(&sums, row, i);
            sum->rows++;
            sum->value = add_known(sum->value, row->value);
            if (known(row->time) || *row->who)
                stat_list_row(profile, rank, row);
        }
        if (row->heading)
            sum = NULL;
        if (sum && row->counted < sum->least_counted)
            sum->least_counted = row->counted;
    }
    for (size_t i = 0; i < sums.events.count; i++)
        emit_event(profile, rank, &sums.events.items[i], rows, count);
    emit_groups(profile, rank, rows, count);
    strings_free(&sums.names);
    strings_free(&sums.seen);
    map_free(&sums.repeats);
    free(sums.events.items);
}
