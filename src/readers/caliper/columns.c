/* A name is an attribute with the operations that were applied to it, outermost first:
 *
 *     sum#time.duration                   exclusive time, summed over a region's visits
 *     max#time.duration                   the longest stretch of it, which adds up to nothing
 *     max#inclusive#sum#time.duration     the largest of the ranks' inclusive times
 *
 * JSON puts a column's alias, such as "time", in the place of its name. */
#include "readers/caliper/columns.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <string.h>

static enum column_role role_by_name(const char *name)
{
    static const struct {
        const char *name;
        enum column_role role;
    } roles[] = {
        {"path", COLUMN_REGION},
        {"source.function#callpath.address", COLUMN_FRAME},
        {"source.function#cali.sampler.pc", COLUMN_SAMPLED_FUNCTION},
        {"module#cali.sampler.pc", COLUMN_SAMPLED_MODULE},
        {"sourceloc#cali.sampler.pc", COLUMN_SAMPLED_LINE},
        {"mpi.rank", COLUMN_RANK},
        {"spot.channel", COLUMN_CHANNEL},
        {"Node order", COLUMN_IGNORED},
    };
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (same_text(name, roles[i].name))
            return roles[i].role;
    return ends_with(name, "aggregate.slot") ? COLUMN_IGNORED : COLUMN_OTHER;
}

/* An operation over ranks has another inside it, which gave each rank's value. */
static void find_operation_over_ranks(struct column *column)
{
    static const char *const operations[] = {[OVER_SUM] = "sum#",
                                             [OVER_MEAN] = "avg#",
                                             [OVER_MIN] = "min#",
                                             [OVER_MAX] = "max#",
                                             [OVER_RANK_COUNT] = "avg.count#"};
    for (enum over_ranks over = OVER_SUM; over <= OVER_RANK_COUNT; over++) {
        const char *operand = after_prefix(column->name, operations[over]);
        if (operand && (strchr(operand, '#') || same_text(operand, "scount"))) {
            column->over_ranks = over;
            column->operand = operand;
        }
    }
}

/* Whether the operand's operations all give sums. Notes one that includes nested regions. */
static bool has_only_sums(struct column *column)
{
    for (const char *at = column->operand; at < column->base; at = strchr(at, '#') + 1) {
        if (starts_with(at, "inclusive#") || starts_with(at, "iscale#"))
            column->inclusive = true;
        else if (!starts_with(at, "sum#") && !starts_with(at, "scale#"))
            return false;
    }
    return true;
}

static enum column_role role_of_sum(struct column *column)
{
    const char *base = column->base;
    column->inclusive |= starts_with(base, "time.inclusive.duration");
    if (starts_with(base, "time.duration") || starts_with(base, "time.inclusive.duration") ||
        same_text(base, "time") || same_text(base, "scount") || same_text(column->alias, "time"))
        return COLUMN_TIME;
    if (same_text(base, "region.count") || same_text(base, "rc.count") || same_text(base, "Calls"))
        return COLUMN_CALLS;
    if (same_text(base, "count"))
        return COLUMN_SNAPSHOTS;
    return base != column->name || starts_with(base, "papi.") ? COLUMN_AMOUNT : COLUMN_OTHER;
}

struct column caliper_column(const char *name, const char *alias, const char *unit)
{
    const char *last = strrchr(name, '#');
    struct column column = {.name = name,
                            .alias = alias,
                            .unit = unit,
                            .role = role_by_name(name),
                            .operand = name,
                            .base = last ? last + 1 : name};
    if (column.role != COLUMN_OTHER)
        return column;
    find_operation_over_ranks(&column);
    if (has_only_sums(&column))
        column.role = role_of_sum(&column);
    return column;
}

double column_units_per_second(const struct column *column)
{
    static const struct {
        const char *unit;
        double per_second;
    } units[] = {{"sec", 1},    {"s", 1},    {"msec", 1e3}, {"ms", 1e3},
                 {"usec", 1e6}, {"us", 1e6}, {"nsec", 1e9}, {"ns", 1e9}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (same_text(column->unit, units[i].unit))
            return units[i].per_second;
    if (column->unit)
        return UNKNOWN;
    if (strstr(column->name, "scale#") || same_text(column->base, "scount"))
        return 1;
    return ends_with(column->name, ".ns") ? 1e9 : 0;
}
