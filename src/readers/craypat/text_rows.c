/* The rows of a table as reported entries for functions, lines, callers and the whole program.
 *
 * Values are exclusive means over ranks; `Imb.` is the maximum less the mean. A row's subject is
 * its own or its parent's, and its rank likewise. Rows of one table with the same subject add up
 * (overloads, or a caller's several lines); between tables the first to report a subject wins. */
#include "craypat.h"
#include "prentice/text.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

/* What a row is about, as its children inherit it. */
struct context {
    struct subject subject;
    bool is_reported; /* false where there is no subject: a group, a file */
    bool is_lost;     /* views cannot show it, nor anything below it */
    bool repeats;     /* the table has an earlier row of the same function */
    const char *group, *file;
    uint32_t function, chain;
    uint32_t site; /* of a caller's row: the chain of its line alone, or 0 */
    /* The extremes among the ranks that are listed directly below. */
    uint32_t ranks_listed;
    int32_t max_rank;
    double min, max;
};

struct walk {
    struct pat_emitter *emitter;
    struct profile *profile;
    const struct pat_costs *costs;
    struct context *contexts;
    bool all_used;
};

struct pat_place pat_split_place(struct profile *profile, const char *name)
{
    struct pat_place place = {0};
    char *copy = xstrdup(name), *line = strrchr(copy, ':');
    const char *number = line ? after_prefix(line, ":line.") : NULL;
    if (number && parse_index(number, &place.line)) {
        *line = '\0';
        char *file = strrchr(copy, ':');
        if (file && file > copy && file[-1] != ':') {
            *file = '\0';
            place.file = file[1] ? profile_string(profile, file + 1) : NULL;
        }
    }
    place.function = profile_string(profile, copy);
    free(copy);
    return place;
}

static void offer_file(struct function *function, const char *file)
{
    if (file && !function->file && !craypat_is_header(file))
        function->file = file;
}

/* From 24.07 a group may name its library: "ETC: libgomp.so.1". */
static const char LIBRARY_SEPARATOR[] = ": ";

uint32_t pat_function(struct profile *profile, struct pat_place place, const char *group)
{
    const char *colon = group ? strstr(group, LIBRARY_SEPARATOR) : NULL;
    char *shorter = colon ? xstrndup(group, (size_t)(colon - group)) : NULL;
    if (!group && craypat_is_sync(place.function))
        group = "MPI_SYNC";
    uint32_t id = profile_function(profile, &(struct function){.name = place.function,
                                                               .group = colon ? shorter : group,
                                                               .module = colon ? colon + 2 : NULL});
    free(shorter);
    offer_file(&profile->functions.items[id], place.file);
    return id;
}

static uint32_t id_of_pair(struct map *ids, uint32_t high, uint32_t low)
{
    uint32_t id = map_get(ids, map_pair(high, low));
    if (id == NO_ID)
        map_put(ids, map_pair(high, low), id = (uint32_t)ids->entries.count);
    return id;
}

enum { PLACES_PER_PAGE = 16 };
enum claim { CLAIM_NEW, CLAIM_AGAIN, CLAIM_TAKEN };

static enum claim claim(struct walk *walk, struct subject subject, int32_t rank, int32_t thread)
{
    struct pat_emitter *emitter = walk->emitter;
    uint32_t table = (uint32_t)(walk->costs->table - emitter->report->tables.items);
    /* A mean and a sum say the same. */
    uint32_t who = (uint32_t)(rank < 0 ? RANK_MEAN : rank);
    uint32_t place = id_of_pair(&emitter->places, who, (uint32_t)thread);
    size_t page = id_of_pair(&emitter->pages, id_of_pair(&emitter->pairs, subject.kind, subject.id),
                             place / PLACES_PER_PAGE);
    while (emitter->owners.count < (page + 1) * PLACES_PER_PAGE)
        vec_push(&emitter->owners, NO_ID);
    uint32_t *owner = &emitter->owners.items[page * PLACES_PER_PAGE + place % PLACES_PER_PAGE];
    if (*owner != NO_ID)
        return *owner == table ? CLAIM_AGAIN : CLAIM_TAKEN;
    *owner = table;
    return CLAIM_NEW;
}

static int32_t all_ranks(const struct walk *walk)
{
    return walk->costs->table->is_summed ? RANK_SUM : RANK_MEAN;
}

static double cost_of(const struct walk *walk, const struct pat_row *row, size_t column)
{
    return pat_value(row, column) * walk->costs->scale;
}

static bool is_sync(const struct walk *walk, const struct context *context)
{
    const char *name =
        context->function == NO_ID ? "" : walk->profile->functions.items[context->function].name;
    return craypat_is_sync(name) || same_text(name, "MPI_SYNC");
}

/* Whether the printed imbalance is a distance from the mean over all ranks. */
static bool is_over_ranks(const struct walk *walk)
{
    const struct pat_table *table = walk->costs->table;
    return table->ranks_combined && !table->is_summed && !table->is_unusual &&
           walk->emitter->report->rank_count != 1 && pat_column(table, "Team Size") == SIZE_MAX;
}

static void emit_spread(struct walk *walk, const struct pat_row *row, const struct context *context,
                        struct figures *figures)
{
    figures->imb = cost_of(walk, row, walk->costs->imb);
    figures->imb_pct = pat_value(row, walk->costs->imb_pct);
    if (!is_over_ranks(walk))
        return;
    /* For a wait, the imbalance is printed as the mean less the minimum. */
    if (is_sync(walk, context))
        figures->min = figures->self - figures->imb;
    else
        figures->max = figures->self + figures->imb;
}

static void forget_spread(struct figures *figures)
{
    figures->min = figures->max = figures->imb = figures->imb_pct = UNKNOWN;
}

static void emit_figures(struct walk *walk, const struct pat_row *row, struct context *context,
                         int32_t rank, int32_t thread)
{
    const struct pat_costs *costs = walk->costs;
    double value = cost_of(walk, row, costs->value);
    double percent = costs->value == SIZE_MAX ? pat_value(row, costs->percent) : UNKNOWN;
    if (!known(value) && !known(percent))
        return;
    enum claim claimed = claim(walk, context->subject, rank, thread);
    if (claimed == CLAIM_TAKEN)
        return;
    struct figures *figures =
        profile_report_thread(walk->profile, costs->metric, context->subject, rank, thread);
    bool is_self =
        context->subject.kind == SUBJECT_FUNCTION || context->subject.kind == SUBJECT_LINE;
    double *amount = is_self ? &figures->self : &figures->total;
    double *share = is_self ? &figures->self_pct : &figures->total_pct;
    *amount = add_known(*amount, value);
    *share = add_known(*share, percent);
    if (context->subject.kind != SUBJECT_PERCENT_BASE)
        figures->calls = add_known(figures->calls, pat_value(row, costs->calls));
    if (rank < 0 && claimed == CLAIM_AGAIN) {
        context->repeats = true;
        forget_spread(figures);
    } else if (rank < 0 && is_self)
        emit_spread(walk, row, context, figures);
}

/* A caller's row counts for the caller, and also for the line that it names. */
static void emit_row(struct walk *walk, const struct pat_row *row, struct context *context,
                     int32_t rank, int32_t thread)
{
    emit_figures(walk, row, context, rank, thread);
    if (!context->site)
        return;
    struct context site = *context;
    site.subject.id = context->site;
    emit_figures(walk, row, &site, rank, thread);
}

/* The row of a function in the table of maxima. It may be missing from the profile. */
static void emit_maximum(struct walk *walk, const struct pat_row *row, struct context *context)
{
    enum claim claimed = claim(walk, context->subject, RANK_MEAN, ALL_THREADS);
    struct figures *figures =
        profile_report(walk->profile, walk->costs->metric, context->subject, RANK_MEAN);
    if (claimed == CLAIM_AGAIN) {
        context->repeats = true;
        figures->self = UNKNOWN;
        forget_spread(figures);
    }
    if (claimed != CLAIM_NEW)
        return;
    figures->max = cost_of(walk, row, walk->costs->value);
    figures->imb = cost_of(walk, row, walk->costs->imb);
    figures->imb_pct = pat_value(row, walk->costs->imb_pct);
    if (is_over_ranks(walk) && !is_sync(walk, context) &&
        walk->emitter->report->threads_per_rank <= 1)
        figures->self = figures->max - figures->imb;
}

static void enter_function(struct walk *walk, struct context *context, struct pat_place place)
{
    context->function = pat_function(walk->profile, place, context->group);
    context->subject = (struct subject){SUBJECT_FUNCTION, context->function};
    if (pat_has_level(walk->costs->table, LEVEL_CALLER))
        context->chain = profile_chain(walk->profile, NO_ID, context->function);
}

static void enter_line(struct walk *walk, struct context *context, int32_t line)
{
    context->subject = (struct subject){
        SUBJECT_LINE, profile_line(walk->profile, context->function, context->file, line)};
}

static void enter_source(struct walk *walk, struct context *context, const char *file)
{
    context->file = profile_string(walk->profile, file);
    if (context->function != NO_ID)
        offer_file(&walk->profile->functions.items[context->function], context->file);
}

/* With samples and line numbers, a function's first "callers" are its own sampled lines. */
static void enter_caller(struct walk *walk, struct context *context, const char *name)
{
    struct pat_place place = pat_split_place(walk->profile, name);
    uint32_t caller = pat_function(walk->profile, place, NULL);
    if (walk->costs->is_sampled && place.line && caller == context->function &&
        context->subject.kind == SUBJECT_FUNCTION) {
        context->file = place.file;
        enter_line(walk, context, place.line);
    } else {
        context->chain = profile_chain(walk->profile, context->chain, caller);
        context->subject = (struct subject){SUBJECT_CHAIN, context->chain};
        if (place.line)
            context->site =
                profile_call_site(walk->profile, context->chain, place.file, place.line);
    }
}

/* Turns the parent's context into the row's. */
static void enter(struct walk *walk, const struct pat_row *row, struct context *context)
{
    if (row->level == LEVEL_PE || row->level == LEVEL_THREAD || row->level == LEVEL_TOTAL)
        return;
    context->is_reported = true;
    context->site = 0;
    if (row->level == LEVEL_GROUP) {
        context->group = row->name;
        context->is_reported = walk->costs->groups_as_functions;
        if (context->is_reported)
            enter_function(walk, context, (struct pat_place){.function = row->name});
    } else if (row->level == LEVEL_FUNCTION)
        enter_function(walk, context, pat_split_place(walk->profile, row->name));
    else if (row->level == LEVEL_SOURCE) {
        enter_source(walk, context, row->name);
        context->is_reported = false;
    } else if (row->level == LEVEL_LINE)
        enter_line(walk, context, row->line);
    else if (row->level == LEVEL_CALLER && context->chain != NO_ID)
        enter_caller(walk, context, row->name);
    else
        context->is_lost = true;
}

static void note_extremes(struct context *parent, int32_t rank, double value)
{
    if (!known(value))
        return;
    if (!parent->ranks_listed++)
        parent->min = INFINITY, parent->max = -INFINITY;
    if (value > parent->max || (value == parent->max && rank < parent->max_rank))
        parent->max = value, parent->max_rank = rank;
    parent->min = fmin(parent->min, value);
}

static void take_row(struct walk *walk, const struct pat_row *row, struct context *context)
{
    bool is_serial = walk->emitter->report->rank_count == 1;
    int32_t rank = row->rank == NO_RANK && is_serial ? 0 : row->rank;
    bool is_single = row->rank != NO_RANK || row->thread != ALL_THREADS;
    if (context->is_lost || (is_single && rank == NO_RANK) ||
        (!context->is_reported && (row->level == LEVEL_PE || row->level == LEVEL_THREAD)))
        walk->all_used = false;
    else if (!context->is_reported)
        return;
    else if (is_single)
        emit_row(walk, row, context, rank, row->thread);
    else if (walk->costs->of_maxima)
        emit_maximum(walk, row, context);
    else {
        emit_row(walk, row, context, all_ranks(walk), ALL_THREADS);
        if (is_serial)
            emit_row(walk, row, context, 0, ALL_THREADS);
    }
}

static void emit_extremes(struct walk *walk, const struct context *context)
{
    const struct pat_table *table = walk->costs->table;
    bool lists_all = context->ranks_listed == (uint32_t)walk->emitter->report->rank_count;
    struct figures *figures =
        profile_report(walk->profile, walk->costs->metric, context->subject, all_ranks(walk));
    if (table->lists_slowest || lists_all) {
        figures->max = context->max;
        figures->max_rank = context->max_rank;
    }
    if ((table->lists_fastest && context->ranks_listed > 1) || lists_all)
        figures->min = context->min;
}

static void emit_all_extremes(struct walk *walk)
{
    const struct pat_table *table = walk->costs->table;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct context *context = &walk->contexts[i];
        if (context->repeats && context->function != NO_ID)
            map_put(&walk->emitter->overloaded, context->function, 0);
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct context *context = &walk->contexts[i];
        enum subject_kind kind = context->subject.kind;
        if (context->ranks_listed && context->is_reported && !context->is_lost &&
            (kind == SUBJECT_FUNCTION || kind == SUBJECT_LINE) &&
            map_get(&walk->emitter->overloaded, context->function) == NO_ID)
            emit_extremes(walk, context);
    }
}

/* A group's row includes the functions that the threshold hid, so it is more than the sum of the
 * rows below it. All groups come from one table, as tables may differ in their totals. */
static void emit_groups(struct walk *walk)
{
    const struct pat_costs *costs = walk->costs;
    if (walk->emitter->has_groups || costs->groups_as_functions)
        return;
    for (size_t i = 0; i < costs->table->rows.count; i++) {
        const struct pat_row *row = &costs->table->rows.items[i];
        if (row->level != LEVEL_GROUP || row->depth != 1)
            continue;
        const char *library = strstr(row->name, LIBRARY_SEPARATOR);
        size_t length = library ? (size_t)(library - row->name) : strlen(row->name);
        struct subject group = {SUBJECT_GROUP,
                                strings_id(&walk->profile->strings, row->name, length)};
        struct figures *figures =
            profile_report(walk->profile, costs->metric, group, all_ranks(walk));
        figures->self = add_known(figures->self, cost_of(walk, row, costs->value));
        figures->calls = add_known(figures->calls, pat_value(row, costs->calls));
        if (costs->value == SIZE_MAX)
            figures->self_pct = add_known(figures->self_pct, pat_value(row, costs->percent));
        walk->emitter->has_groups = true;
    }
}

bool pat_emit_rows(struct pat_emitter *emitter, const struct pat_costs *costs)
{
    const struct pat_table *table = costs->table;
    const struct context top = {.subject = {SUBJECT_PERCENT_BASE, 0},
                                .is_reported = true,
                                .function = NO_ID,
                                .chain = NO_ID};
    struct walk walk = {.emitter = emitter,
                        .profile = emitter->profile,
                        .costs = costs,
                        .contexts = xcalloc(table->rows.count, sizeof *walk.contexts),
                        .all_used = true};
    struct pat_cursor cursor = {.table = table};
    for (const struct pat_row *row; (row = pat_next_row(&cursor));) {
        struct context of_spilled_row;
        struct context *context =
            cursor.index == NO_ID ? &of_spilled_row : &walk.contexts[cursor.index];
        *context = row->parent == NO_ID ? top : walk.contexts[row->parent];
        context->ranks_listed = 0;
        context->repeats = false;
        if (!context->is_lost)
            enter(&walk, row, context);
        take_row(&walk, row, context);
        if (row->level == LEVEL_PE && row->thread == ALL_THREADS && row->parent != NO_ID)
            note_extremes(&walk.contexts[row->parent], row->rank,
                          cost_of(&walk, row, costs->value));
    }
    emit_all_extremes(&walk);
    emit_groups(&walk);
    free(walk.contexts);
    return walk.all_used;
}

void pat_free_emitter(struct pat_emitter *emitter)
{
    map_free(&emitter->pairs);
    map_free(&emitter->places);
    map_free(&emitter->pages);
    free(emitter->owners.items);
    map_free(&emitter->overloaded);
}
