/* Running the rules, and putting what they find in order. */
#include "analysis/findings/imbalance.h"
#include "analysis/findings/sentence.h"
#include "analysis/findings/summaries.h"
#include "analysis/findings/threads.h"

#include <stdlib.h>
#include <string.h>

/* A hot spot has this much of the cost as its self, and this many samples on all ranks together. */
static const double DOMINANT_PERCENT = 30;
static const double FEWEST_SAMPLES = 10;

static bool has_mpi_internals(const struct profile *profile)
{
    for (size_t i = 0; i < profile->nodes.count; i++) {
        uint32_t parent = profile->nodes.items[i].parent;
        if (parent != NO_ID &&
            function_is(&profile->functions.items[profile->nodes.items[parent].function], KIND_MPI))
            return true;
    }
    return false;
}

static bool is_waiting(const struct rule_context *context, uint32_t function)
{
    for (size_t i = 0; i < context->findings->list.count; i++)
        if (context->findings->list.items[i].kind == FINDING_WAIT &&
            context->findings->list.items[i].function == function)
            return true;
    return function_is(&context->profile->functions.items[function], KIND_IDLE) ||
           (context->metric->groups_overlap && !does_work(context, function));
}

static bool find_hotspot(struct rule_context *context)
{
    const struct flat_entry *hottest = NULL;
    for (size_t i = 0; i < context->flat->entries.count; i++) {
        const struct flat_entry *entry = &context->flat->entries.items[i];
        if (entry->cost.self_pct >= DOMINANT_PERCENT &&
            !function_is(&context->profile->functions.items[entry->function], KIND_PLACEHOLDER) &&
            !is_waiting(context, entry->function) &&
            (!hottest || entry->cost.self_mean > hottest->cost.self_mean ||
             (!known(entry->cost.self_mean) && entry->cost.self_pct > hottest->cost.self_pct)))
            hottest = entry;
    }
    double ranks = fmax(context->profile->rank_count, 1);
    if (!hottest || context->flat->entries.count < 2 ||
        hottest->cost.self_mean * ranks < FEWEST_SAMPLES * sample_weight(context->metric))
        return true;
    struct finding *finding = add_finding(context, FINDING_HOTSPOT, hottest->function, UNKNOWN);
    struct buffer text = {0};
    add_name(context, hottest->function, &text);
    bool done = add_line(context, finding, false, &text);
    buffer_format(&text, " alone takes %.0f%% of the ", hottest->cost.self_pct);
    if (context->metric->groups_overlap)
        buffer_format(&text, "%s ", context->profile->functions.items[hottest->function].group);
    buffer_format(&text, "%s%s", context->main_thread_alone ? "main thread's " : "",
                  context->metric->name);
    if (known(hottest->cost.self_mean))
        buffer_format(&text, " (%s)",
                      format_amount(hottest->cost.self_mean, context->metric->unit).text);
    buffer_add(&text, ".");
    finding->text = keep_text(context, &text);
    return done;
}

static bool find_odd_ranks(struct rule_context *context)
{
    enum { LONGEST_LIST = 40 };
    const struct calltree *tree = analysis_tree(context->analysis);
    struct divergences divergences = {0};
    if (!tree)
        return false;
    find_divergences(context->analysis, tree, &divergences);
    if (divergences.list.count) {
        const struct divergence *odd = &divergences.list.items[0];
        const struct tree_node *node = &tree->nodes[odd->node];
        const char *ranks = analysis_node_presence(context->analysis, odd->node).rank_set;
        struct finding *finding = add_finding(context, FINDING_NOTE, node->function, UNKNOWN);
        struct buffer text = {0};
        finding->path = node->id;
        finding->rank_set = arena_strdup(&context->findings->arena, ranks);
        const char *plural = odd->size == 1 ? "" : "s";
        buffer_format(&text, "Of %s %s, ", format_count(divergences.all).text,
                      ranks ? "ranks" : "stacks");
        if (ranks)
            buffer_format(&text, "only rank%s %.*s%s", plural, LONGEST_LIST, ranks,
                          strlen(ranks) > LONGEST_LIST ? "..." : "");
        else
            buffer_format(&text, "only %s", format_count(odd->size).text);
        buffer_format(&text, " %s in ", *plural ? "are" : "is");
        add_name(context, node->function, &text);
        if (node->parent != NO_ID && tree->nodes[node->parent].function != NO_ID) {
            buffer_add(&text, " under ");
            add_name(context, tree->nodes[node->parent].function, &text);
        }
        buffer_add(&text, ": the smallest group that differs is where to look first.");
        finding->text = keep_text(context, &text);
    }
    free(divergences.list.items);
    return true;
}

static bool look_at(struct rule_context *context, struct analysis_settings settings,
                    bool main_alone, bool by_thread)
{
    context->main_thread_alone = main_alone;
    settings.threads = main_alone ? "main" : settings.threads;
    settings.by = by_thread ? BY_THREAD : BY_RANK;
    return rule_context_use(context, &settings);
}

/* First chooses whose time stands for a rank: its main thread's, or the sum of its threads'.
 * Then looks for imbalance between ranks, then between the threads of the average rank, and last
 * for what the profiler itself measured, and for a hot spot. */
static bool apply_rules(struct rule_context *context, const struct analysis_settings *asked)
{
    const struct profile *profile = context->profile;
    struct analysis_settings settings = *asked;
    settings.statistic = STAT_MEAN;
    settings.by = BY_RANK;
    struct analysis *analysis = context->analyses->under(context->analyses->context, &settings);
    if (!analysis)
        return false;
    struct analysis_info info = *analysis_info_of(analysis);
    if (profile->stopped_job) {
        settings.statistic = STAT_SUM;
        return !info.evidence.paths ||
               (rule_context_use(context, &settings) && find_odd_ranks(context));
    }
    if (info.metric->combine != COMBINE_SUM)
        return true;
    settings.fold_mpi |= info.evidence.ranks && has_mpi_internals(profile);

    if (same_text(settings.threads, "all"))
        settings.threads = NULL;
    struct thread_use use = {0};
    if (info.evidence.threads && !settings.threads && !measure_threads(context, &settings, &use))
        return false;
    /* Sums over threads are not wall time, and only the main thread waits in MPI. */
    bool main_alone =
        use.main_leads && info.ranks && ((info.ranks > 1 && use.others_matter) || use.mostly_idle);
    bool by_thread = info.evidence.threads && info.ranks == 1 && !main_alone;
    context->threads_matter = use.others_matter;
    if (!look_at(context, settings, main_alone, by_thread))
        return false;
    if (use.mostly_idle)
        report_idle_threads(context, &use);
    if (!(context->run > 0) || info.metric->is_wait)
        return find_hotspot(context);

    size_t before = context->findings->list.count;
    if (!find_imbalance(context))
        return false;
    /* A main thread that spins for its own slow workers looks as busy as any other. */
    if (main_alone && info.ranks > 1 && context->findings->list.count == before &&
        !(look_at(context, settings, false, false) && find_imbalance(context)))
        return false;
    if (use.others_matter && info.ranks > 1 &&
        !(look_at(context, settings, false, true) && find_imbalance(context)))
        return false;
    if (use.others_matter && info.ranks > 1 && !look_at(context, settings, main_alone, by_thread))
        return false;
    return find_printed_imbalance(context) && find_measured_waits(context) && find_hotspot(context);
}

static void add_profiler_notes(struct rule_context *context)
{
    for (size_t i = 0; i < context->profile->notes.count; i++) {
        const struct note *note = &context->profile->notes.items[i];
        struct buffer text = {0};
        bool titled = note->title && *note->title;
        buffer_format(&text, "%s says: %s%s%s", context->profile->tool, titled ? note->title : "",
                      titled && note->text && *note->text ? ". " : "",
                      note->text ? note->text : "");
        add_finding(context, FINDING_NOTE, NO_ID, UNKNOWN)->text = keep_text(context, &text);
    }
}

/* Causes go by cost, each with its waits; then other waits by cost; then the rest as found. */
static int compare_findings(const void *a, const void *b, void *context)
{
    const struct finding *as_found = context, *both[] = {a, b};
    double keys[2][5];
    for (size_t i = 0; i < 2; i++) {
        const struct finding *head = both[i]->cause == NO_ID ? both[i] : &as_found[both[i]->cause];
        keys[i][0] = head->kind == FINDING_IDLE ? FINDING_IMBALANCE : head->kind;
        keys[i][1] = known(head->cost) ? -head->cost : 0;
        keys[i][2] = head->order;
        keys[i][3] = both[i]->cause == NO_ID ? -(double)INFINITY : -both[i]->cost;
        keys[i][4] = both[i]->order;
    }
    for (size_t key = 0; key < COUNT_OF(keys[0]); key++)
        if (keys[0][key] != keys[1][key])
            return keys[0][key] < keys[1][key] ? -1 : 1;
    return 0;
}

bool find_problems(const struct analyses *analyses, const struct analysis_settings *settings,
                   struct findings *findings)
{
    struct rule_context context = {
        .analyses = analyses, .profile = analyses->profile, .findings = findings};
    if (analyses->profile->metrics.count && !apply_rules(&context, settings))
        return false;
    add_profiler_notes(&context);
    size_t count = findings->list.count;
    struct finding *as_found = xcalloc(count, sizeof *as_found);
    for (size_t i = 0; i < count; i++)
        as_found[i] = findings->list.items[i];
    sort_items(findings->list.items, count, sizeof *as_found, compare_findings, as_found);
    free(as_found);
    return true;
}

void findings_free(struct findings *findings)
{
    free(findings->list.items);
    arena_free(&findings->arena);
}
