/* Interrupts an analysis at each row that it reads, in turn. It must say so, and when asked again
 * give the results of one that was left alone. */
#include "prentice/analysis.h"
#include "prentice/builder.h"
#include "prentice/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum form { PATHS, FLAT_VALUES, ARCS };
enum { RANKS = 3, FUNCTIONS = 3 };

static struct progress progress;
static long reads_left; /* the read that takes this to 0 is interrupted */
static bool by_read_error;

/* Stands in front of one of the profile's row sources. */
struct relay {
    struct row_source source;
    struct row_source *inner;
};

static bool relay_has(const struct row_source *source, uint32_t key)
{
    const struct row_source *inner = ((const struct relay *)source)->inner;
    return inner->has(inner, key);
}

static bool relay_add(const struct row_source *source, uint32_t key, double *sums, void *scratch,
                      struct error *error)
{
    const struct row_source *inner = ((const struct relay *)source)->inner;
    if (--reads_left == 0) {
        if (by_read_error)
            return fail(error, "cannot read");
        progress.cancel = true;
    }
    return inner->add(inner, key, sums, scratch, error);
}

static void relay_destroy(struct row_source *source)
{
    struct row_source *inner = ((struct relay *)source)->inner;
    inner->destroy(inner);
    free(source);
}

static void insert_relay(struct row_source **place)
{
    if (!*place)
        return;
    struct relay *relay = xmalloc(sizeof *relay);
    *relay = (struct relay){{.has = relay_has,
                             .add = relay_add,
                             .destroy = relay_destroy,
                             .scratch_size = (*place)->scratch_size},
                            *place};
    *place = &relay->source;
}

/* main calls solve, which calls pack. */
static struct profile *profile_of(enum form form)
{
    static const char *const names[FUNCTIONS] = {"main", "solve", "pack"};
    struct profile *profile = profile_new(NULL);
    uint32_t time = profile_metric(profile, "time", "s"), node = NO_ID;
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        uint32_t function = profile_function(profile, &(struct function){.name = names[i]});
        if (form == PATHS)
            node = profile_node(profile, node, function, "a.c", 10);
        for (int32_t rank = 0; rank < RANKS; rank++) {
            uint32_t at = profile_location(profile, rank, 0);
            double self = 1 + rank;
            if (form == PATHS) {
                profile_add(profile, time, node, at, self);
                profile_add_calls(profile, CALLS_PATH, node, at, 1);
                continue;
            }
            double total = self * (FUNCTIONS - i);
            profile_add_flat(profile, time, VALUES_FUNCTION_SELF, function, at, self);
            profile_add_flat(profile, time, VALUES_FUNCTION_TOTAL, function, at, total);
            profile_add_flat(profile, time, VALUES_LINE_SELF,
                             profile_line(profile, function, "a.c", 10), at, self);
            profile_add_calls(profile, CALLS_FUNCTION, function, at, 1);
            if (form == ARCS && i > 0)
                profile_add_flat(profile, time, VALUES_ARC,
                                 profile_arc(profile, function - 1, function), at, total);
        }
    }
    struct error error = {0};
    cr_assert(profile_finish(profile, &error));
    for (size_t kind = 0; kind < VALUE_KIND_COUNT; kind++)
        insert_relay(&profile->metrics.items[time].rows[kind]);
    for (size_t kind = 0; kind < CALLS_KIND_COUNT; kind++)
        insert_relay(&profile->calls[kind]);
    return profile;
}

static void write_cost(struct buffer *out, struct cost cost)
{
    buffer_format(out, "%g %g %g %g%% %g%% %g\n", cost.self, cost.total, cost.calls, cost.self_pct,
                  cost.total_pct, cost.max);
}

/* Asks for every result that an analysis keeps. */
static bool write_results(struct analysis *analysis, enum form form, struct buffer *out)
{
    buffer_clear(out);
    for (int grouping = GROUP_BY_FUNCTION; grouping <= GROUP_BY_FILE; grouping++) {
        const struct flat *flat = analysis_flat(analysis, (enum grouping)grouping);
        if (!flat)
            return false;
        for (size_t i = 0; i < flat->entries.count; i++)
            write_cost(out, flat->entries.items[i].cost);
    }
    const struct line_costs *lines = analysis_lines(analysis);
    if (!lines)
        return false;
    for (size_t i = 0; i < lines->entries.count; i++)
        write_cost(out, lines->entries.items[i].cost);
    if (form == FLAT_VALUES)
        return true;
    const struct calltree *tree = analysis_tree(analysis);
    for (uint32_t i = 0; tree && i < tree->count; i++)
        write_cost(out, analysis_node_cost(analysis, i));
    return tree != NULL;
}

static void interrupt_each_read(enum form form, const struct analysis_settings *settings)
{
    struct profile *profile = profile_of(form);
    struct buffer want = {0}, got = {0};
    struct error error = {0};
    struct analysis *analysis = analysis_new(profile, settings, &error);
    reads_left = 0;
    cr_assert(analysis && write_results(analysis, form, &want), "%s", error.message);
    analysis_free(analysis);
    long reads = -reads_left;
    cr_assert_gt(reads, 0);
    for (long read = 1; read <= reads; read++) {
        analysis = analysis_new(profile, settings, &error);
        analysis_watch(analysis, &progress, &error);
        reads_left = read;
        bool done = write_results(analysis, form, &got);
        cr_expect_eq(done, error.kind == ERROR_NONE, "form %d, read %ld", form, read);
        cr_expect(!(done && by_read_error), "form %d, read %ld", form, read);
        progress.cancel = false;
        error.kind = ERROR_NONE;
        cr_assert(write_results(analysis, form, &got), "%s", error.message);
        cr_expect_str_eq(buffer_text(&got), buffer_text(&want), "form %d, read %ld:\n%s", form,
                         read, buffer_text(&got));
        analysis_free(analysis);
    }
    free(want.data);
    free(got.data);
    profile_free(profile);
}

static void interrupt_each_analysis(void)
{
    for (enum form form = PATHS; form <= ARCS; form++) {
        interrupt_each_read(form, &(struct analysis_settings){.statistic = STAT_MEAN});
        interrupt_each_read(form, &(struct analysis_settings){.statistic = STAT_MAX});
        interrupt_each_read(form, &(struct analysis_settings){.hide = "pack"});
        interrupt_each_read(form, &(struct analysis_settings){.focus = "solve"});
    }
}

Test(interruption, cancelling_leaves_nothing_unfinished)
{
    interrupt_each_analysis();
}

Test(interruption, a_read_error_leaves_nothing_unfinished)
{
    by_read_error = true;
    interrupt_each_analysis();
}
