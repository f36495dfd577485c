/* Nsight Systems: the summary tables of `nsys stats` and `nsys profile --stats=true`.
 *
 * The tables of one export form a set, which may be spread over files. One set is shown as printed,
 * since it does not say how many ranks it sums. Several sets are ranks: those of exports whose
 * names differ only in numbers, or those that follow each other in a job log. */
#include "tables.h"

#include "prentice/bounds.h"
#include "prentice/reader.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

struct table_set {
    const char *source;
    int32_t rank;
    const struct nsys_table *times[NSYS_GROUP_COUNT]; /* the best table for each group */
    const struct nsys_table *sizes;
};

struct table_sets {
    VEC(struct table_set) list;
    struct map index; /* by source, or by position in a log */
};

static const char digits[] = "0123456789";

static enum match probe(const struct probe *probe)
{
    const char *text = probe->text;
    if (strstr(text, "\"Total Time") && nsys_is_table_header(text) && strstr(text, "\"Time"))
        return MATCH_SURE;
    char line[512];
    for (const char *at = text; (at = strstr(at, "Total")); at += strcspn(at, "\n")) {
        const char *start = at;
        while (start > text && start[-1] != '\n')
            start--;
        size_t length = strcspn(start, "\n");
        length = length < sizeof line ? length : sizeof line - 1;
        memcpy(line, start, length);
        line[length] = '\0';
        /* nvprof and scripts that parse these tables have like words, but not all of them. */
        if (nsys_is_table_header(line) &&
            (strstr(line, "Max") || strstr(line, "Name") || strstr(line, "Instances")) &&
            !strpbrk(line, "'=#"))
            return MATCH_SURE;
    }
    return MATCH_NONE;
}

/* report1, report2 and so on are what nsys calls separate runs. */
static bool same_run(const char *a, const char *b)
{
    const char *counter = after_prefix(a, "report");
    if (counter && !counter[strspn(counter, digits)])
        return same_text(a, b);
    while (*a && *b) {
        size_t a_digits = strspn(a, digits), b_digits = strspn(b, digits);
        if (!(a_digits && b_digits) && *a != *b)
            return false;
        a += a_digits ? a_digits : 1;
        b += b_digits ? b_digits : 1;
    }
    return *a == *b;
}

/* Files that do not name their export belong together only if they hold different tables. */
static bool is_other_run(const struct nsys_tables *tables, size_t first_new)
{
    const struct nsys_table *list = tables->list.items, *added = &list[first_new];
    if (!same_run(list[0].source, added->source))
        return true;
    for (size_t i = 0; i < first_new && !*added->source; i++)
        if (list[i].report == added->report)
            return true;
    return false;
}

static bool read_summary(struct reading *reading)
{
    if (!reading->state)
        reading->state = xcalloc(1, sizeof(struct nsys_tables));
    struct nsys_tables *tables = reading->state;
    size_t first = tables->list.count;
    bool has_all = nsys_parse_tables(tables, reading->input, reading->path);
    if (tables->list.count == first)
        input_error(reading->input, "no summary table with rows; print them with: nsys stats "
                                    "REPORT.nsys-rep");
    bool failed = input_failed(reading->input);
    reading->other_run = !failed && first && is_other_run(tables, first);
    if (failed || reading->other_run)
        nsys_drop_tables(tables, first);
    else if (!has_all)
        profile_warn(reading->profile,
                     "%s ends before the last table that nsys announces: it is cut short",
                     input_name(reading->input));
    for (size_t i = first; i < tables->list.count; i++)
        if (tables->list.items[i].incomplete)
            profile_warn(reading->profile,
                         "%s: rows are missing from the table %s: it is cut short or edited",
                         input_name(reading->input), tables->list.items[i].report->name);
    return !failed;
}

static struct table_set *set_of(struct table_sets *sets, const struct nsys_table *table,
                                struct map *repeats)
{
    uint64_t key = (uintptr_t)table->source;
    if (!*table->source) {
        uint32_t seen = map_get(repeats, (uintptr_t)table->report);
        key = seen == NO_ID ? 0 : seen + 1;
        map_put(repeats, (uintptr_t)table->report, (uint32_t)key);
    }
    uint32_t id = map_get(&sets->index, key);
    if (id == NO_ID) {
        id = (uint32_t)sets->list.count;
        vec_push(&sets->list, (struct table_set){.source = table->source, .rank = (int32_t)id});
        map_put(&sets->index, key, id);
    }
    return &sets->list.items[id];
}

static void offer_table(struct table_set *set, const struct nsys_table *table)
{
    if (table->report->content == NSYS_SIZES) {
        set->sizes = table;
        return;
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct nsys_table **best = &set->times[table->rows.items[i].group];
        if (!*best || table->report->content < (*best)->report->content)
            *best = table;
    }
}

static void emit_other_table(struct profile *profile, const struct nsys_table *table)
{
    size_t columns = table->column_count;
    const char *title = *table->title ? table->title : "summary";
    uint32_t id = profile_table(profile, title, table->cells.items, columns);
    for (size_t at = columns; at < table->cells.count; at += columns)
        profile_table_row(profile, id, table->cells.items + at, columns);
}

static void gather_sets(struct profile *profile, const struct nsys_tables *tables,
                        struct table_sets *sets)
{
    struct map repeats = {0};
    for (size_t i = 0; i < tables->list.count; i++) {
        const struct nsys_table *table = &tables->list.items[i];
        if (!same_run(tables->list.items[0].source, table->source))
            profile_warn(profile, "the tables of another run are left out: %s", table->source);
        else if (table->report->content == NSYS_OTHER)
            emit_other_table(profile, table);
        else
            offer_table(set_of(sets, table, &repeats), table);
    }
    map_free(&repeats);
}

static int compare_sources(const void *a, const void *b, void *context)
{
    (void)context;
    return compare_naturally(((const struct table_set *)a)->source,
                             ((const struct table_set *)b)->source);
}

/* The rank is the number in which the names differ, if it can be one; else the position. */
static void number_sets(struct table_set *sets, size_t count)
{
    sort_items(sets, count, sizeof *sets, compare_sources, NULL);
    const char *first = sets[0].source, *last = sets[count - 1].source;
    size_t at = 0;
    while (first[at] && first[at] == last[at])
        at++;
    while (at && strchr(digits, first[at - 1]))
        at--;
    bool usable = true;
    for (size_t i = 0; i < count && usable; i++) {
        uint64_t number;
        usable = strncmp(sets[i].source, first, at) == 0 &&
                 scan_unsigned(sets[i].source + at, &number) && number < 2 * count &&
                 number < MAX_RANKS && (i == 0 || (int32_t)number > sets[i - 1].rank);
        sets[i].rank = usable ? (int32_t)number : 0;
    }
    for (size_t i = 0; i < count && !usable; i++)
        sets[i].rank = (int32_t)i;
}

static void emit_counters(struct profile *profile, const struct nsys_row *row, int32_t rank,
                          bool is_size)
{
    const struct {
        const char *of_time, *of_size;
        double value;
    } counters[] = {
        {NULL, "bytes", row->total},
        {"mean call", "mean size", row->mean},
        {"median call", "median size", row->median},
        {"shortest call", "smallest size", row->least},
        {"longest call", "largest size", row->most},
        {"deviation of calls", "deviation of sizes", row->deviation},
    };
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const char *counter = is_size ? counters[i].of_size : counters[i].of_time;
        if (counter && known(counters[i].value))
            profile_counter(profile, row->name, rank, counter, counters[i].value,
                            is_size ? "bytes" : "s");
    }
}

/* Names are cut at 100 characters, so several rows can be one function. */
static void emit_row(struct profile *profile, const struct nsys_table *table,
                     const struct nsys_row *row, int32_t rank)
{
    uint32_t time = nsys_time_metric(profile);
    uint32_t function = nsys_function(profile, row->group, row->name, NULL);
    double self = row->group == NSYS_RANGE ? UNKNOWN : row->total;
    emit_counters(profile, row, rank, false);
    if (rank != NO_RANK) {
        uint32_t location = profile_location(profile, rank, 0);
        profile_add_flat(profile, time, VALUES_FUNCTION_SELF, function, location, self);
        profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, function, location, row->total);
        profile_add_calls(profile, CALLS_FUNCTION, function, location, row->calls);
        return;
    }
    struct figures *figures =
        profile_report(profile, time, (struct subject){SUBJECT_FUNCTION, function}, RANK_SUM);
    figures->self = add_known(figures->self, self);
    figures->total = add_known(figures->total, row->total);
    figures->calls = add_known(figures->calls, row->calls);
    if (table->incomplete && known(self))
        figures->self_pct = figures->total_pct = add_known(figures->self_pct, row->percent);
}

static void emit_set(struct profile *profile, const struct table_set *set, int32_t rank)
{
    for (size_t group = 0; group < NSYS_GROUP_COUNT; group++) {
        const struct nsys_table *table = set->times[group];
        for (size_t i = 0; table && i < table->rows.count; i++)
            if (table->rows.items[i].group == group)
                emit_row(profile, table, &table->rows.items[i], rank);
        profile->thresholded |= table && table->incomplete;
    }
    for (size_t i = 0; set->sizes && i < set->sizes->rows.count; i++)
        emit_counters(profile, &set->sizes->rows.items[i], rank, true);
}

static void emit_sets(struct profile *profile, struct table_set *sets, size_t count)
{
    profile->identity = IDENTITY_MODULE;
    if (count == 1 && *sets[0].source)
        profile->title = profile_string(profile, sets[0].source);
    else if (count > 1 && *sets[0].source)
        number_sets(sets, count);
    else if (count > 1)
        profile_warn(profile,
                     "the log holds %zu sets of tables that do not name their rank; they are "
                     "taken as ranks, numbered in the order of the log",
                     count);
    for (size_t i = 0; i < count; i++)
        emit_set(profile, &sets[i], count == 1 ? NO_RANK : sets[i].rank);
}

static bool finish(struct reading *reading)
{
    struct nsys_tables *tables = reading->state;
    if (!tables)
        return true;
    struct table_sets sets = {0};
    gather_sets(reading->profile, tables, &sets);
    emit_sets(reading->profile, sets.list.items, sets.list.count);
    free(sets.list.items);
    map_free(&sets.index);
    nsys_drop_tables(tables, 0);
    free(tables->list.items);
    strings_free(&tables->strings);
    free(tables);
    return true;
}

const struct reader nsys_summary_reader = {
    .format = "nsys",
    .tool = "Nsight Systems",
    .file_role = FILE_HOLDS_TABLES,
    .richness = 50,
    .advice = {[LACK_FUNCTIONS] = "nsys stats REPORT.nsys-rep",
               [LACK_TREE] = "nsys export -t sqlite REPORT.nsys-rep",
               [LACK_RANKS] = "srun nsys profile --export=sqlite -o run.%q{SLURM_PROCID} ./app",
               [LACK_LINES] = "ncu --set full --import-source yes ./app"},
    .probe = probe,
    .read = read_summary,
    .finish = finish,
};
