/* Each view of a random run, under random options, against the naive computation. */
#include "prentice/export.h"
#include "prentice/text.h"
#include "unit/properties/naive.h"
#include "unit/properties/random_run.h"
#include "unit/properties/written_run.h"

#include <math.h>
#include <stdlib.h>

/* Every form meets every statistic several times. PRENTICE_TEST_SEEDS asks for more. */
enum { USUAL_SEEDS = 48, STATISTICS = STAT_MAX + 1 };

struct trial {
    struct random_run made;
    struct naive_settings settings;
    enum form form;
    const char *function; /* one that the lens leaves in sight */
    struct buffer options;
    struct arena arena;
};

static void add_list(struct buffer *options, const char *option, uint32_t bits)
{
    buffer_format(options, " %s", option);
    for (unsigned i = 0, listed = 0; bits >> i; i++)
        if (bits >> i & 1)
            buffer_format(options, "%c%u", listed++ ? ',' : ' ', i);
}

static void spell_options(struct trial *trial)
{
    const struct naive_settings *settings = &trial->settings;
    struct buffer *options = &trial->options;
    buffer_format(options, " --metric time --stat %s", statistic_word(settings->statistic));
    if (settings->ranks != UINT32_MAX)
        add_list(options, "--ranks", settings->ranks);
    if (settings->threads != UINT32_MAX)
        add_list(options, "--threads", settings->threads);
    if (settings->by_thread)
        buffer_add(options, " --by thread");
    if (settings->focus)
        buffer_format(options, " --focus ^%s$", settings->focus);
    if (settings->hide)
        buffer_format(options, " --hide ^%s$", settings->hide);
}

static uint32_t some_of(uint64_t *random, uint32_t count)
{
    return random_below(random, 2) ? UINT32_MAX : 1 + random_below(random, (1U << count) - 1);
}

static const char *some_function(uint64_t *random, const struct synthetic_run *run)
{
    return run->functions[run->paths[1 + random_below(random, run->path_count - 1)].function].name;
}

static void trial_begin(struct trial *trial, uint64_t seed)
{
    uint64_t random = ~seed;
    struct run_size size;
    size.ranks = 1 + random_below(&random, 6);
    size.threads = 1 + random_below(&random, 3);
    size.paths = 5 + random_below(&random, 40);
    *trial = (struct trial){.form = seed % FORM_COUNT, .settings.statistic = seed % STATISTICS};
    random_run_make(&trial->made, seed, size);

    const struct synthetic_run *run = &trial->made.run;
    struct naive_settings *settings = &trial->settings;
    settings->ranks = some_of(&random, size.ranks);
    settings->threads = some_of(&random, size.threads);
    settings->by_thread = random_below(&random, 4) == 0;
    trial->function = some_function(&random, run);
    settings->focus = random_below(&random, 3) ? NULL : trial->function;
    settings->hide = some_function(&random, run);
    if (random_below(&random, 2) || settings->hide == trial->function)
        settings->hide = NULL;
    buffer_add(&trial->options, write_in_form(run, trial->form, seed, &trial->arena));
    spell_options(trial);
}

static void for_each_trial(void (*check)(struct trial *trial))
{
    const char *asked = getenv("PRENTICE_TEST_SEEDS");
    uint64_t seeds = asked ? strtoull(asked, NULL, 10) : USUAL_SEEDS;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        struct trial trial;
        trial_begin(&trial, seed);
        check(&trial);
        random_run_free(&trial.made);
        free(trial.options.data);
        arena_free(&trial.arena);
    }
}

static const cJSON *view_of(const struct trial *trial, const char *view, const char *function)
{
    struct outcome outcome =
        run_words("--export json --view %s %s %s %s", view, trial->options.data,
                  function ? "--function" : "", function ? function : "");
    cr_assert(outcome.status == 0, "%s: %s", trial->options.data, outcome.err);
    return parse_outcome(outcome);
}

static struct answer ask(const struct trial *trial, enum rule rule, struct frames frames)
{
    return naive_answer(&trial->made.run, &trial->settings, (struct question){rule, frames});
}

static struct frames only(const char *name)
{
    return (struct frames){{name}, 1};
}

static struct frames path_of(const cJSON *row)
{
    struct frames frames = {0};
    for (const cJSON *name = cJSON_GetObjectItem(row, "path")->child; name; name = name->next)
        frames.names[frames.count++] = name->valuestring;
    return frames;
}

static void require_near(const struct trial *trial, const char *what, double got, double want)
{
    cr_assert(fabs(got - want) < 1e-9, "%s: %s is %.12g, not %.12g", trial->options.data, what, got,
              want);
}

static void require_cell(const struct trial *trial, const cJSON *row, const char *key, double want)
{
    double got = number_of(row, key);
    cr_assert(fabs(got - want) < 1e-9, "%s: %s is not %.12g in %s", trial->options.data, key, want,
              cJSON_PrintUnformatted(row));
}

static bool adds_up(const struct trial *trial)
{
    return trial->settings.statistic == STAT_MEAN || trial->settings.statistic == STAT_SUM;
}

static double sum_of(const cJSON *export, const char *key)
{
    double sum = 0;
    each_row(row, export)
        sum += isnan(number_of(row, key)) ? 0 : number_of(row, key);
    return sum;
}

static void check_costs(const struct trial *trial, const cJSON *row, struct answer self,
                        struct answer total)
{
    double whole = ask(trial, EVERY_PATH, only(NULL)).rank_sum;
    require_cell(trial, row, "self", self.value);
    require_cell(trial, row, "total", total.value);
    if (whole == 0)
        return;
    require_cell(trial, row, "self_pct", 100 * self.rank_sum / whole);
    require_cell(trial, row, "total_pct", 100 * total.rank_sum / whole);
}

static void check_spread(const struct trial *trial, const cJSON *row, struct answer answer)
{
    require_cell(trial, row, "min", answer.min);
    require_cell(trial, row, "max", answer.max);
    require_cell(trial, row, "imb", answer.max - answer.mean);
    cr_assert(number_of(row, "imb") >= 0 && number_of(row, "min") <= answer.mean + 1e-9);
}

/* Stacks have no call counts, and under --focus the calls of outer frames cannot be split. */
static void check_calls(const struct trial *trial, const cJSON *row, enum rule rule,
                        struct frames frames)
{
    struct question question = {rule, frames, .calls = true};
    if (trial->form == FORM_STACKS)
        expect_null(row, "calls");
    else if (!trial->settings.focus)
        require_cell(trial, row, "calls",
                     naive_answer(&trial->made.run, &trial->settings, question).value);
}

static void check_flat(struct trial *trial)
{
    const cJSON *flat = view_of(trial, "flat", NULL);
    const struct synthetic_run *run = &trial->made.run;
    each_row(row, flat) {
        struct frames name = only(text_of(row, "name"));
        struct answer self = ask(trial, ENDS_IN_FUNCTION, name);
        check_costs(trial, row, self, ask(trial, HOLDS_FUNCTION, name));
        check_spread(trial, row, self);
        check_calls(trial, row, ENDS_IN_FUNCTION, name);
    }
    for (size_t i = 0; i < run->function_count; i++)
        if (ask(trial, HOLDS_FUNCTION, only(run->functions[i].name)).rank_sum > 0)
            row_where(flat, "name", run->functions[i].name);
    if (adds_up(trial))
        require_near(trial, "all self", sum_of(flat, "self"),
                     ask(trial, EVERY_PATH, only(NULL)).value);
}

static void check_tree(struct trial *trial)
{
    const cJSON *tree = view_of(trial, "tree", NULL);
    each_row(row, tree) {
        struct answer total = ask(trial, IS_UNDER_PATH, path_of(row));
        check_costs(trial, row, ask(trial, IS_PATH, path_of(row)), total);
        check_spread(trial, row, total);
        check_calls(trial, row, IS_PATH, path_of(row));
    }
    if (ask(trial, EVERY_PATH, only(NULL)).rank_sum > 0 && adds_up(trial))
        require_cell(trial, row_where(tree, "path", "main"), "total", sum_of(tree, "self"));
}

static void check_callers(struct trial *trial)
{
    double direct = 0;
    each_row(row, view_of(trial, "callers", trial->function)) {
        require_cell(trial, row, "total", ask(trial, IS_REACHED_THROUGH, path_of(row)).value);
        direct += number_of(row, "depth") == 1 ? number_of(row, "total") : 0;
    }
    if (adds_up(trial))
        require_near(trial, "the direct callers' total", direct,
                     ask(trial, HOLDS_FUNCTION, only(trial->function)).value);
}

/* Cube has no costs per line, and puts a function's cost at its first line. */
static void check_source(struct trial *trial)
{
    const struct synthetic_run *run = &trial->made.run;
    const cJSON *source = view_of(trial, "source", NULL);
    double placed = 0;
    for (size_t i = 0; i < run->function_count; i++)
        if (run->functions[i].file)
            placed += ask(trial, ENDS_IN_FUNCTION, only(run->functions[i].name)).value;
    if (adds_up(trial))
        require_near(trial, "the self of all lines", sum_of(source, "self"), placed);
    each_row(row, source) {
        struct question question = {trial->form == FORM_CUBE ? ENDS_IN_FUNCTION : ENDS_ON_LINE,
                                    only(text_of(row, "name")), (int32_t)number_of(row, "line")};
        if (trial->form == FORM_CUBE || !trial->settings.hide)
            require_cell(trial, row, "self", naive_answer(run, &trial->settings, question).value);
    }
}

static void check_ranks(struct trial *trial)
{
    const struct synthetic_run *run = &trial->made.run;
    const cJSON *ranks = view_of(trial, "ranks", trial->function);
    struct frames name = only(trial->function);
    require_near(trial, "the total of all ranks", sum_of(ranks, "total"),
                 ask(trial, HOLDS_FUNCTION, name).rank_sum);
    each_row(row, ranks) {
        unsigned rank = (unsigned)number_of(row, "rank");
        trial->settings.ranks = 1U << rank;
        if (trial->settings.by_thread)
            trial->settings.threads = 1U << (unsigned)number_of(row, "thread");
        require_cell(trial, row, "self", ask(trial, ENDS_IN_FUNCTION, name).value);
        require_cell(trial, row, "total", ask(trial, HOLDS_FUNCTION, name).value);
        check_calls(trial, row, ENDS_IN_FUNCTION, name);
        expect_text(row, "host",
                    arena_format(&trial->arena, SYNTHETIC_HOST_FORMAT, rank / run->ranks_per_host));
    }
}

Test(properties, flat_is_the_naive_sum)
{
    for_each_trial(check_flat);
}

Test(properties, the_tree_is_the_naive_sum_and_self_adds_up_to_the_root)
{
    for_each_trial(check_tree);
}

Test(properties, callers_split_the_total_and_count_recursion_once)
{
    for_each_trial(check_callers);
}

Test(properties, lines_add_up_to_their_functions)
{
    for_each_trial(check_source);
}

Test(properties, each_rank_has_its_own_figures_and_host)
{
    for_each_trial(check_ranks);
}
