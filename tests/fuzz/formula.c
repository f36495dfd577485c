/* Formulas as a user types them, over a small profile. */
#include "fuzz/exercise.h"

#include "prentice/builder.h"
#include "prentice/formula.h"
#include "prentice/view.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FORMULAS = 100 };

/* Two ranks and three paths. Each metric lacks another path, and so is 0 there. */
static struct profile *make_profile(void)
{
    static const char *const metrics[] = {"time", "misses", "L1D:REPLACEMENT", "instructions",
                                          "cycles"};
    static const char *const functions[] = {"main", "solve", "MPI_Wait"};
    struct profile *profile = profile_new(NULL);
    profile->format = profile->tool = "fuzz";
    uint32_t node = NO_ID;
    for (uint32_t f = 0; f < COUNT_OF(functions); f++) {
        uint32_t function = profile_function(profile, &(struct function){.name = functions[f]});
        node = profile_node(profile, node, function, NULL, 0);
        for (int32_t rank = 0; rank < 2; rank++) {
            uint32_t location = profile_location(profile, rank, 0);
            profile_add_calls(profile, CALLS_PATH, node, location, f);
            for (uint32_t m = 0; m < COUNT_OF(metrics); m++) {
                uint32_t metric = profile_metric(profile, metrics[m], m ? "count" : "s");
                if (m % COUNT_OF(functions) != f)
                    profile_add(profile, metric, node, location, m + f + (uint32_t)rank);
            }
        }
    }
    struct error error = {0};
    require(profile_finish(profile, &error), "the profile for formulas is broken");
    return profile;
}

static void show_formula(const struct profile *profile, struct text_list formulas, const char *name,
                         enum statistic statistic)
{
    struct viewer *viewer = viewer_new(profile, NULL, 0);
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        if (view_descriptor(view)->formulas == SHOWS_NO_FORMULA)
            continue;
        struct error error = {0};
        struct query query = query_default();
        query.view = view;
        query.settings = (struct analysis_settings){
            .metric = name, .statistic = statistic, .formulas = formulas};
        query.columns = (struct text_list){&name, 1};
        query.selection.function = "solve";
        struct table *table = view_build(viewer, &query, NULL, &error);
        require(table || error.message[0], "a view of a formula fails with no message");
        table_free(table);
    }
    viewer_free(viewer);
}

void exercise_formulas(const char *bytes, size_t size)
{
    static struct profile *profile;
    if (!profile)
        profile = make_profile();
    char *text = xstrndup(bytes, size), *rest = text;
    const char *lines[MOST_FORMULAS];
    struct text_list formulas = {lines, 0};
    while (rest && formulas.count < MOST_FORMULAS) {
        struct error error = {0};
        size_t offset;
        const char *line = lines[formulas.count++] = strsep(&rest, "\n");
        if (check_formula(profile, formulas, formulas.count - 1, &offset, &error))
            continue;
        require(error.message[0], "a formula is refused with no message");
        require(offset <= strlen(line), "a mistake lies outside its formula");
        formulas.count--;
    }
    if (formulas.count) {
        const char *last = lines[formulas.count - 1];
        char *name = xstrndup(last, strcspn(last, "="));
        show_formula(profile, formulas, trim(name), (enum statistic)(size % (STAT_MAX + 1)));
        free(name);
    }
    free(text);
}
