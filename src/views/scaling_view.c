/* Speed-up and efficiency over runs of several sizes, against the one with the fewest ranks.
 *
 * CSV and JSON have a row for each function and run. People get a row for each function: its cost
 * in a column for each run, then the figures of the largest run. */
#include "views/baseline.h"

#include <stdlib.h>

struct scaling_row {
    struct row row;
    int32_t ranks;
    double self, speedup, efficiency, bar, lost;
    const char *label;
};

#define AT(member) offsetof(struct scaling_row, member)

static const struct column run_columns[] = {
    {.key = "ranks",
     .title = "Ranks",
     .help = "The run's size",
     .kind = CELL_INDEX,
     .offset = AT(ranks)},
    {.key = "self",
     .title = "Self",
     .help = "Cost without callees, or of the whole program",
     .kind = CELL_AMOUNT,
     .offset = AT(self)},
};

static const struct column columns[] = {
    {.key = "speedup",
     .title = "Speed-up",
     .help = "Of the largest run against the smallest",
     .kind = CELL_NUMBER,
     .offset = AT(speedup),
     .drop_order = 4},
    {.key = "efficiency",
     .title = "Efficiency",
     .help = "1 is perfect scaling",
     .kind = CELL_NUMBER,
     .offset = AT(efficiency)},
    {.key = "bar",
     .title = "",
     .help = "Efficiency, drawn",
     .kind = CELL_BAR,
     .offset = AT(bar),
     .use = FOR_PEOPLE,
     .drop_order = 5},
    {.key = "lost",
     .title = "Lost",
     .help = "Cost above that of perfect scaling",
     .kind = CELL_AMOUNT,
     .offset = AT(lost),
     .drop_order = 3},
    {.key = "name",
     .title = "Function",
     .help = "None for the whole program",
     .kind = CELL_NAME,
     .offset = AT(label),
     .use = FOR_PEOPLE},
    {.key = "name",
     .title = "Function",
     .help = "None for the whole program",
     .kind = CELL_NAME,
     .offset = AT(row.name),
     .use = FOR_DATA},
};

struct sized_run {
    size_t run;
    int32_t ranks;
    double percent_base;
    double mpi;   /* the part of that in MPI, as a mean over ranks */
    double *self; /* by entry of the study's flat profile */
};

/* The functions are the largest run's, since those that stop scaling may appear only there. */
struct study {
    struct request *request;
    struct analysis_settings settings;
    bool threads_differ;
    const struct profile *largest;
    const struct flat *flat;
    uint32_t *shown;        /* by entry: the function in run 0, or NO_ID */
    struct sized_run *runs; /* smallest first */
    size_t count;
};

static const struct flat *flat_of(struct study *study, size_t run)
{
    struct analysis *analysis = viewer_analysis(study->request, run, &study->settings);
    const struct flat *flat = analysis ? analysis_flat(analysis, GROUP_BY_FUNCTION) : NULL;
    if (!flat)
        blame_run(study->request, run);
    if (run == 0)
        study->request->analysis = analysis;
    return flat;
}

static bool measure_run(struct study *study, struct sized_run *sized)
{
    const struct profile *profile = viewer_profile(study->request->viewer, sized->run);
    const struct flat *flat = flat_of(study, sized->run);
    if (!flat)
        return false;
    struct matching matching = match_functions(study->largest, study->flat, profile, flat);
    sized->self = xcalloc(study->flat->entries.count, sizeof *sized->self);
    for (size_t i = 0; i < study->flat->entries.count; i++) {
        uint32_t match = matching.forward[study->flat->entries.items[i].function];
        sized->self[i] = match < AMBIGUOUS_ID ? flat->entries.items[match].cost.self
                                              : cost_of_unmatched(profile, match);
        if (sized->run == 0)
            study->shown[i] = match < AMBIGUOUS_ID ? flat->entries.items[match].function : NO_ID;
    }
    matching_free(&matching);
    for (size_t i = 0; i < flat->entries.count; i++)
        if (function_is(&profile->functions.items[flat->entries.items[i].function], KIND_MPI))
            sized->mpi = add_known(sized->mpi, flat->entries.items[i].cost.self_mean);
    sized->percent_base = flat->percent_base_mean;
    struct analysis_settings all_threads = study->settings;
    all_threads.threads = study->request->query->settings.threads;
    return (known(sized->percent_base) && study->settings.statistic != STAT_MAX &&
            !study->threads_differ) ||
           measure_run_time(study->request, sized->run, &all_threads, &sized->percent_base);
}

static int compare_sizes(const void *a, const void *b, void *context)
{
    (void)context;
    const struct sized_run *x = a, *y = b;
    return x->ranks != y->ranks ? (x->ranks > y->ranks) - (x->ranks < y->ranks)
                                : (x->run < y->run) - (x->run > y->run);
}

/* `entry` is NO_ID for the whole program. */
static struct scaling_row figures_of(const struct study *study, uint32_t entry, size_t run)
{
    const struct sized_run *first = &study->runs[0], *sized = &study->runs[run];
    double base = entry == NO_ID ? first->percent_base : first->self[entry];
    double growth = (double)sized->ranks / first->ranks;
    bool weak = study->request->query->weak_scaling;
    struct scaling_row row = {.ranks = sized->ranks};
    row.self = entry == NO_ID ? sized->percent_base : sized->self[entry];
    double ratio = base > 0 && row.self > 0 ? base / row.self : UNKNOWN;
    row.speedup = weak ? ratio * growth : ratio;
    row.efficiency = row.speedup / growth;
    row.bar = 100 * row.efficiency;
    row.lost = row.self - (weak ? base : base / growth);
    return row;
}

static int compare_losses(const void *a, const void *b, void *context)
{
    const struct study *study = context;
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    double left = figures_of(study, x, study->count - 1).lost;
    double right = figures_of(study, y, study->count - 1).lost;
    if (known(left) != known(right))
        return known(right) - known(left);
    return left > right ? -1 : left < right ? 1 : (x > y) - (x < y);
}

static bool has_cost(const struct study *study, uint32_t entry)
{
    for (size_t run = 0; run < study->count; run++)
        if (study->runs[run].self[entry] > 0)
            return true;
    return false;
}

static struct scaling_row *add_row(const struct study *study, struct table *table, uint32_t entry,
                                   size_t run)
{
    struct scaling_row *row = table_add_row(table), figures = figures_of(study, entry, run);
    figures.row = row->row;
    *row = figures;
    if (entry == NO_ID)
        return row;
    const struct flat_entry *function = &study->flat->entries.items[entry];
    row->row.name = function->name;
    row->label = function_label(study->largest, function->function);
    if (study->shown[entry] != NO_ID)
        describe_function(&row->row, study->request->profile, study->shown[entry]);
    return row;
}

/* A row for people has the cost in each run after its struct. */
static size_t offset_of_run(size_t run)
{
    return sizeof(struct scaling_row) + run * sizeof(double);
}

static void add_series(const struct study *study, struct table *table, uint32_t entry)
{
    struct row *row = &add_row(study, table, entry, study->count - 1)->row;
    for (size_t run = 0; run < study->count; run++) {
        cell_set_number(row, &table->columns.items[run], figures_of(study, entry, run).self);
        add_row(study, table->for_data, entry, run);
    }
}

/* So many fit 80 columns. Of more, those between the smallest and largest go where room is short.
 */
enum { MOST_RUNS_THAT_STAY = 5 };

static struct table *table_with_sizes_as_columns(const struct study *study)
{
    struct table *table = table_new(offset_of_run(study->count), columns, 0);
    for (size_t run = 0; run < study->count; run++) {
        const char *ranks = table_keep(table, format_count(study->runs[run].ranks).text);
        bool is_first = run == 0, is_last = run + 1 == study->count;
        struct column column = {
            .key = is_last ? "self" : arena_format(&table->arena, "self_%zu", run + 1),
            .title = is_first ? arena_format(&table->arena, "Ranks %s", ranks) : ranks,
            .help = arena_format(&table->arena, "Self with a rank count of %s", ranks),
            .kind = CELL_AMOUNT,
            .offset = offset_of_run(run),
            .drop_order = is_first || is_last || study->count <= MOST_RUNS_THAT_STAY ? 0 : 1,
        };
        table_add_columns(table, &column, 1);
    }
    table_add_columns(table, columns, COUNT_OF(columns));
    table->nameless_row = "(whole run)";
    return table;
}

/* With a fixed problem, twice the ranks leave each about half the work. If a rank's time outside
 * MPI is still this part of what it was, the problem has probably grown with the ranks. */
static const double LEAST_WORK_LEFT_IF_WEAK = 0.8;

static bool looks_weak(const struct study *study)
{
    const struct sized_run *first = &study->runs[0], *last = &study->runs[study->count - 1];
    double before = first->percent_base - first->mpi, after = last->percent_base - last->mpi;
    return !study->threads_differ && last->ranks >= 2 * first->ranks && before > 0 &&
           after >= LEAST_WORK_LEFT_IF_WEAK * before;
}

static void write_headline(const struct study *study, struct table *table)
{
    const struct sized_run *first = &study->runs[0], *last = &study->runs[study->count - 1];
    double efficiency = figures_of(study, NO_ID, study->count - 1).efficiency;
    if (!study->request->query->weak_scaling && looks_weak(study)) {
        table->headline = "This looks like weak scaling: the time outside MPI does not fall with "
                          "the ranks.";
        table_note(table, "The figures assume a fixed problem. If it grows with the ranks, give "
                          "--weak, or use the explorer's key for strong/weak.");
    } else if (known(efficiency)) {
        table->headline = arena_format(&table->arena, "%s from %d to %d ranks: efficiency %.2f.",
                                       table->title, first->ranks, last->ranks, efficiency);
    }
}

static void note_worst(const struct study *study, struct table *table, const uint32_t *by_loss)
{
    enum { MOST_NAMED = 3 };
    const struct sized_run *largest = &study->runs[study->count - 1];
    const char *unit = analysis_info_of(study->request->analysis)->metric->unit;
    struct buffer names = {0};
    for (size_t i = 0; i < study->flat->entries.count && i < MOST_NAMED; i++) {
        double lost = figures_of(study, by_loss[i], study->count - 1).lost;
        if (!(lost > 0.02 * largest->percent_base))
            break;
        buffer_add(&names, i ? ", " : "");
        plain_name(study->flat->entries.items[by_loss[i]].name, &names);
        buffer_format(&names, " (%s)", format_amount(lost, unit).text);
    }
    if (names.length)
        table_note(table, "Lost against perfect scaling at %d ranks: %s.", largest->ranks,
                   names.data);
    free(names.data);
}

static struct table *tabulate(struct study *study)
{
    static const char *const data_order[] = {"name",       "ranks", "self", "speedup",
                                             "efficiency", "lost",  NULL};
    struct table *table = table_with_sizes_as_columns(study);
    struct table *data = table_new(sizeof(struct scaling_row), run_columns, COUNT_OF(run_columns));
    table_add_columns(data, columns, COUNT_OF(columns));
    data->data_order = data_order;
    table->for_data = data;
    table->title = study->request->query->weak_scaling ? "Weak scaling" : "Strong scaling";
    size_t count = study->flat->entries.count;
    uint32_t *by_loss = xcalloc(count, sizeof *by_loss);
    for (uint32_t i = 0; i < count; i++)
        by_loss[i] = i;
    sort_items(by_loss, count, sizeof *by_loss, compare_losses, study);
    if (study->threads_differ)
        table_note(table,
                   "The runs differ in threads per rank, so the whole run is its busiest thread.");
    note_worst(study, table, by_loss);
    for (size_t i = 0; i < table->notes.count; i++)
        vec_push(&data->notes, table->notes.items[i]);
    write_headline(study, table);
    add_series(study, table, NO_ID);
    for (size_t i = 0; i < count; i++)
        if (has_cost(study, by_loss[i]))
            add_series(study, table, by_loss[i]);
    free(by_loss);
    return table;
}

static bool line_up(struct study *study)
{
    const struct request *request = study->request;
    bool all_measured = true;
    for (size_t run = 0; run < study->count; run++) {
        const struct profile *first = request->profile,
                             *profile = viewer_profile(request->viewer, run);
        if (!profile->rank_count)
            return fail(
                request->error,
                "%s does not say how many ranks it had, so it has no place in a scaling series",
                profile->title ? profile->title : "a report");
        study->runs[run] = (struct sized_run){.run = run, .ranks = profile->rank_count};
        all_measured = all_measured && profile->locations.count;
        /* A helper thread here and there is no difference. */
        study->threads_differ |=
            all_measured && profile_thread_count(profile) / profile->ranks.count !=
                                profile_thread_count(first) / first->ranks.count;
    }
    study->settings.by = BY_RANK;
    if (study->threads_differ && all_measured && !study->settings.threads)
        study->settings.threads = "main";
    sort_items(study->runs, study->count, sizeof *study->runs, compare_sizes, study);
    if (study->settings.statistic == STAT_SUM || study->settings.statistic == STAT_MIN)
        return fail_usage(request->error,
                          "scaling compares times per rank: use --stat mean or max");
    return study->runs[0].ranks != study->runs[study->count - 1].ranks ||
           fail(request->error, "all the runs have %d ranks; the diff view compares such runs",
                study->runs[0].ranks);
}

static struct table *build_scaling(struct request *request)
{
    struct study study = {.request = request, .count = viewer_run_count(request->viewer)};
    study.runs = xcalloc(study.count, sizeof *study.runs);
    if (common_settings(request, &study.settings) && line_up(&study)) {
        study.largest = viewer_profile(request->viewer, study.runs[study.count - 1].run);
        study.flat = flat_of(&study, study.runs[study.count - 1].run);
    }
    bool done = study.flat != NULL;
    study.shown = xcalloc(done ? study.flat->entries.count : 0, sizeof *study.shown);
    for (size_t run = 0; done && run < study.count; run++)
        done = measure_run(&study, &study.runs[run]);
    struct table *table = done ? tabulate(&study) : NULL;
    for (size_t run = 0; run < study.count; run++)
        free(study.runs[run].self);
    free(study.runs);
    free(study.shown);
    return table ? arranged(request, table, NULL) : NULL;
}

const struct view_descriptor scaling_view = {
    .name = "scaling",
    .title = "Scaling",
    .help = "Speed-up over runs of several sizes",
    .keys = "X",
    .build = build_scaling,
    .baselines_needed = 2,
    .takes_series = true,
    .options = (const char *const[]){"weak", NULL},
    .picture = &scaling_picture,
};
