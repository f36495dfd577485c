/* A profile has either a row for each region and rank, or (spot) a row for each region with the
 * minimum, mean, maximum and sum over ranks. The second kind becomes pooled metrics. */
#include "readers/caliper/rows.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

struct row_context empty_row_context(void)
{
    return (struct row_context){.region = NO_ID, .frame = NO_ID, .rank = NO_RANK};
}

uint32_t caliper_add_column(struct caliper_rows *rows, struct column column)
{
    rows->is_sampled |= column.role == COLUMN_FRAME || strstr(column.name, "cali.sampler.pc") ||
                        same_text(column.base, "scount");
    vec_push(&rows->columns, column);
    return (uint32_t)rows->columns.count - 1;
}

uint32_t caliper_child(struct profile *profile, uint32_t parent, const char *name)
{
    return profile_node(profile, parent,
                        profile_function(profile, &(struct function){.name = name}), NULL, 0);
}

bool caliper_describe(struct caliper_rows *rows, struct row_context *context, uint32_t column,
                      const char *text)
{
    struct profile *profile = rows->reading->profile;
    enum column_role role = rows->columns.items[column].role;
    if (role == COLUMN_REGION)
        context->region = caliper_child(profile, context->region, text);
    else if (role == COLUMN_FRAME)
        context->frame = caliper_child(profile, context->frame, text);
    else if (role == COLUMN_SAMPLED_FUNCTION)
        context->function = profile_string(profile, text);
    else if (role == COLUMN_SAMPLED_MODULE)
        context->module = profile_string(profile, text);
    else if (role == COLUMN_SAMPLED_LINE)
        context->position = profile_string(profile, text);
    else if (role == COLUMN_CHANNEL)
        context->other_channel = !same_text(text, "regionprofile");
    return role != COLUMN_RANK || parse_rank(text, &context->rank);
}

/* The sampled module and line belong to the innermost function, which `node` ends in. */
static uint32_t place_sample(struct profile *profile, uint32_t node,
                             const struct row_context *context)
{
    struct node frame = profile->nodes.items[node];
    struct function function = {.name = profile->functions.items[frame.function].name};
    const char *colon = context->position ? strrchr(context->position, ':') : NULL;
    int32_t line = 0;
    char *file = NULL;
    if (colon && parse_index(colon + 1, &line) && line > 0) {
        file = xstrndup(context->position, (size_t)(colon - context->position));
        node = profile_node(profile, frame.parent, frame.function, file, line);
    }
    function.file = file;
    function.module = context->module;
    if (!same_text(function.name, "UNKNOWN") && !same_text(function.name, "[unknown]"))
        profile_function(profile, &function);
    free(file);
    return node;
}

/* A row that has both a call stack and regions is placed by its stack. */
static uint32_t node_of_row(struct caliper_rows *rows, const struct row_context *context)
{
    struct profile *profile = rows->reading->profile;
    if (context->frame == NO_ID && !context->function && context->region == NO_ID)
        return caliper_child(profile, NO_ID, "(outside all regions)");
    rows->has_paths = true;
    if (context->frame != NO_ID)
        return place_sample(profile, context->frame, context);
    if (context->function)
        return place_sample(profile, caliper_child(profile, context->region, context->function),
                            context);
    return context->region;
}

static uint32_t add_metric(const struct caliper_rows *rows, const struct column *column)
{
    struct profile *profile = rows->reading->profile;
    if (column->role == COLUMN_TIME)
        return profile_metric(profile, "time", "s");
    if (column->role == COLUMN_SNAPSHOTS)
        return profile_metric(profile, "samples", "samples");
    /* Over ranks, an alias names only one of the statistics: "Avg bytes/rank". */
    const char *name = column->alias && !rows->is_pooled ? column->alias : column->base;
    if (same_text(column->unit, "sec"))
        return profile_metric(profile, name, "s");
    return profile_metric(profile, name, same_text(column->unit, "Byte") ? "bytes" : column->unit);
}

/* A file may give the same thing twice, as inclusive and exclusive time. The first to ask gets the
 * metric. */
static void claim_metric(const struct caliper_rows *rows, struct quantity *quantity)
{
    size_t known_metrics = rows->reading->profile->metrics.count;
    uint32_t metric = add_metric(rows, &quantity->column);
    quantity->is_repeat = metric < known_metrics;
    quantity->metric = quantity->is_repeat ? NO_ID : metric;
}

static struct quantity *quantity_of(struct caliper_rows *rows, uint32_t column_id)
{
    const struct column *column = &rows->columns.items[column_id];
    uint32_t index = map_get(&rows->quantity_by_column, column_id);
    if (index != NO_ID)
        return &rows->quantities.items[index];
    for (uint32_t i = 0; rows->is_pooled && i < rows->quantities.count; i++)
        if (same_text(rows->quantities.items[i].column.operand, column->operand))
            index = i;
    if (index == NO_ID) {
        index = (uint32_t)rows->quantities.count;
        struct quantity quantity = {.column = *column, .metric = NO_ID};
        if (!rows->is_pooled && !column->inclusive && column->role != COLUMN_CALLS)
            claim_metric(rows, &quantity);
        vec_push(&rows->quantities, quantity);
    }
    map_put(&rows->quantity_by_column, column_id, index);
    return &rows->quantities.items[index];
}

/* Rows that differ only in a label that is no region share a cell. Their sums add up, but their
 * extremes may be of different ranks. */
static void add_to_cell(struct cell *cell, enum over_ranks over_ranks, double value)
{
    if (over_ranks == OVER_MEAN)
        cell->mean = add_known(cell->mean, value);
    else if (over_ranks == OVER_MIN)
        cell->min = value;
    else if (over_ranks == OVER_MAX)
        cell->max = value;
    else if (over_ranks == OVER_RANK_COUNT)
        cell->ranks = value;
    else
        cell->sum = add_known(cell->sum, value);
    cell->row_count += over_ranks == OVER_MAX;
}

/* Outside a sampled profile, `count` is of Caliper's snapshots: neither calls nor a cost. */
static bool is_cost(const struct caliper_rows *rows, const struct column *column)
{
    if (!rows->is_pooled && column->over_ranks > OVER_SUM)
        return false;
    return column->role == COLUMN_TIME || column->role == COLUMN_CALLS ||
           column->role == COLUMN_AMOUNT || (column->role == COLUMN_SNAPSHOTS && rows->is_sampled);
}

static void add_value(struct caliper_rows *rows, struct row_value value, uint32_t node,
                      uint32_t location)
{
    struct profile *profile = rows->reading->profile;
    const struct column *column = &rows->columns.items[value.column];
    if (!is_cost(rows, column)) {
        /* A figure of the region that the program gave, such as its flops per repetition. */
        if (rows->is_pooled && column->role == COLUMN_OTHER && column->alias)
            profile_counter(profile,
                            profile->functions.items[profile->nodes.items[node].function].name,
                            NO_RANK, column->alias, value.value, column->unit);
        return;
    }
    struct quantity *quantity = quantity_of(rows, value.column);
    quantity->has_fractions |= value.value != floor(value.value);
    if (!quantity->column.unit && column->over_ranks != OVER_RANK_COUNT)
        quantity->column.unit = column->unit;
    if (quantity->metric != NO_ID)
        profile_add(profile, quantity->metric, node, location, value.value);
    else if (!quantity->is_repeat)
        add_to_cell(quantity_cell(quantity, node, location), column->over_ranks, value.value);
}

static bool has_mean_over_ranks(const struct caliper_rows *rows)
{
    for (size_t i = 0; i < rows->values.count; i++) {
        const struct column *column = &rows->columns.items[rows->values.items[i].column];
        if (column->over_ranks == OVER_MEAN && column->role != COLUMN_OTHER)
            return true;
    }
    return false;
}

static bool has_cost(const struct caliper_rows *rows)
{
    for (size_t i = 0; i < rows->values.count; i++)
        if (is_cost(rows, &rows->columns.items[rows->values.items[i].column]))
            return true;
    return false;
}

void caliper_add_row(struct caliper_rows *rows, const struct row_context *context)
{
    struct profile *profile = rows->reading->profile;
    if (!context->other_channel && !rows->quantities.count)
        rows->is_pooled = context->rank == NO_RANK && has_mean_over_ranks(rows);
    if (!context->other_channel && has_cost(rows) && !profile_failed(profile)) {
        uint32_t node = node_of_row(rows, context), location = POOLED_LOCATION;
        rows->has_ranks |= context->rank != NO_RANK;
        /* A record from before MPI_Init has no rank, and counts towards the first. */
        if (!rows->is_pooled)
            location = profile_location(profile, context->rank == NO_RANK ? 0 : context->rank, 0);
        for (size_t i = 0; i < rows->values.count; i++)
            add_value(rows, rows->values.items[i], node, location);
    }
    rows->values.count = 0;
}

void caliper_add_global(struct caliper_rows *rows, const char *name, const char *value)
{
    enum { LONGEST_FACT = 300 }; /* beyond it are lists of libraries, and whole environments */
    struct profile *profile = rows->reading->profile;
    double number;
    bool is_number = parse_number(value, &number) && number > 0;
    if (is_number && (same_text(name, "mpi.world.size") ||
                      (same_text(name, "jobsize") && rows->world_size == 0)))
        rows->world_size = number;
    if (is_number && same_text(name, "launchdate") && number < UINT32_MAX)
        profile->recorded_at = (int64_t)number;
    if (*value && (same_text(name, "executable") || same_text(name, "executablepath")))
        profile->title = profile_string(profile, base_name(value));
    if (*value && strlen(value) <= LONGEST_FACT && !starts_with(name, "spot."))
        profile_fact(profile, "run", name, "%s", value);
}

/* Old versions give no unit. Their timer counted whole microseconds, and later ones seconds. */
static bool set_time_unit(const struct caliper_rows *rows, const struct quantity *quantity)
{
    struct profile *profile = rows->reading->profile;
    double per_second = column_units_per_second(&quantity->column);
    if (!known(per_second))
        return fail(rows->reading->error, "%s: its times are in '%s', which is no known unit",
                    input_name(rows->reading->input), quantity->column.unit);
    if (per_second == 0 && rows->is_pooled) {
        per_second = 1; /* spot has always written seconds */
    } else if (per_second == 0) {
        per_second = quantity->has_fractions ? 1 : 1e6;
        profile_warn(profile, "the profile does not give its unit of time; it is taken as %s",
                     per_second == 1 ? "seconds, as the values have fractions"
                                     : "microseconds, as all values are whole numbers");
    }
    profile->metrics.items[quantity->metric].divisor = per_second;
    profile->main_metric = quantity->metric;
    return true;
}

static void count_ranks(const struct caliper_rows *rows)
{
    struct profile *profile = rows->reading->profile;
    double count = rows->world_size;
    for (size_t i = 0; rows->is_pooled && i < rows->quantities.count; i++)
        count = fmax(count, quantity_most_ranks(&rows->quantities.items[i]));
    if (!rows->is_pooled && !rows->has_ranks && count > 1) {
        profile_warn(profile,
                     "the run had %.0f ranks, but the rows name none; they are shown as one "
                     "process. Group by mpi.rank to keep the ranks",
                     count);
        return;
    }
    profile_set_rank_count(profile, count);
    if (rows->has_ranks && (double)profile->ranks.count < count)
        profile_warn(profile, "the file has rows for %zu of the run's %.0f ranks",
                     profile->ranks.count, count);
}

static bool add_quantity(const struct caliper_rows *rows, struct quantity *quantity)
{
    struct profile *profile = rows->reading->profile;
    if (quantity->column.role == COLUMN_CALLS) {
        if (!profile->calls[CALLS_PATH] && !quantity->column.inclusive)
            quantity_add_calls(quantity, profile);
        return true;
    }
    if (quantity->metric == NO_ID && !quantity->is_repeat)
        claim_metric(rows, quantity);
    if (quantity->is_repeat)
        return true;
    if (quantity->column.role == COLUMN_TIME && !set_time_unit(rows, quantity))
        return false;
    double pooled_ranks = rows->is_pooled ? profile->rank_count : 0;
    if (rows->is_pooled)
        profile->metrics.items[quantity->metric].pooling =
            pooled_ranks > 0 ? POOLED_SUM : POOLED_MEAN;
    quantity_add_values(quantity, profile, quantity->metric, pooled_ranks);
    return true;
}

static bool add_quantities(struct caliper_rows *rows)
{
    if (!rows->has_paths)
        return fail(rows->reading->error,
                    "%s: this Caliper file has no times of regions or call paths; record them with "
                    "CALI_CONFIG=hatchet-region-profile or spot",
                    input_name(rows->reading->input));
    count_ranks(rows);
    for (size_t i = 0; i < rows->quantities.count; i++)
        if (!add_quantity(rows, &rows->quantities.items[i]))
            return false;
    return true;
}

bool caliper_finish(struct caliper_rows *rows, bool ok)
{
    ok = ok && (profile_failed(rows->reading->profile) || add_quantities(rows));
    for (size_t i = 0; i < rows->quantities.count; i++)
        quantity_free(&rows->quantities.items[i]);
    free(rows->quantities.items);
    free(rows->columns.items);
    free(rows->values.items);
    map_free(&rows->quantity_by_column);
    return ok;
}
