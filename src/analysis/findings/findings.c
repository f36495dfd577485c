/* Running the rules, and putting what they find in order. */
#include "analysis/findings/inquiry.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double DOMINANT_PERCENT = 30;
static const double FEWEST_SAMPLES = 10;

static bool has_mpi_internals(const struct profile *profile)
{
    for (size_t i = 0; i < profile->nodes.count; i++) {
        uint32_t parent = profile->nodes.items[i].parent;
        if (parent != NO_ID &&
            profile->functions.items[profile->nodes.items[parent].function].is_mpi)
            return true;
    }
    return false;
}

static bool is_waiting(const struct inquiry *inquiry, uint32_t function)
{
    for (size_t i = 0; i < inquiry->findings->list.count; i++)
        if (inquiry->findings->list.items[i].kind == FINDING_WAIT &&
            inquiry->findings->list.items[i].function == function)
            return true;
    return is_idling(&inquiry->profile->functions.items[function]) ||
           (inquiry->metric->groups_overlap && !does_work(inquiry, function));
}

/* "[unknown]" and "[Others]" are no place in the code; "[loop in f at f.c:9]" is one. */
static bool is_placeholder(const char *name)
{
    return *name == '[' && strncasecmp(name, "[loop", 5) != 0;
}

static bool find_hotspot(struct inquiry *inquiry)
{
    const struct flat_entry *hottest = NULL;
    for (size_t i = 0; i < inquiry->flat->entries.count; i++) {
        const struct flat_entry *entry = &inquiry->flat->entries.items[i];
        if (entry->cost.self_pct >= DOMINANT_PERCENT && !is_placeholder(entry->name) &&
            !is_waiting(inquiry, entry->function) &&
            (!hottest || entry->cost.self_mean > hottest->cost.self_mean ||
             (!known(entry->cost.self_mean) && entry->cost.self_pct > hottest->cost.self_pct)))
            hottest = entry;
    }
    double ranks = fmax(inquiry->profile->rank_count, 1);
    if (!hottest || inquiry->flat->entries.count < 2 ||
        hottest->cost.self_mean * ranks < FEWEST_SAMPLES * sample_weight(inquiry->metric))
        return true;
    struct finding *finding = add_finding(inquiry, FINDING_HOTSPOT, hottest->function, UNKNOWN);
    struct buffer text = {0};
    add_name(inquiry, hottest->function, &text);
    bool done = add_line(inquiry, finding, false, &text);
    buffer_format(&text, " alone takes %.0f%% of the ", hottest->cost.self_pct);
    if (inquiry->metric->groups_overlap)
        buffer_format(&text, "%s ", inquiry->profile->functions.items[hottest->function].group);
    buffer_format(&text, "%s%s", inquiry->main_thread_alone ? "main thread's " : "",
                  inquiry->metric->name);
    if (known(hottest->cost.self_mean))
        buffer_format(&text, " (%s)",
                      format_amount(hottest->cost.self_mean, inquiry->metric->unit).text);
    buffer_add(&text, ".");
    finding->text = keep_text(inquiry, &text);
    return done;
}

static bool find_odd_ranks(struct inquiry *inquiry)
{
    enum { LONGEST_LIST = 40 };
    const struct calltree *tree = analysis_tree(inquiry->analysis);
    struct partings partings = {0};
    if (!tree)
        return false;
    find_partings(inquiry->analysis, tree, &partings);
    if (partings.list.count) {
        const struct parting *odd = &partings.list.items[0];
        const struct tree_node *node = &tree->nodes[odd->node];
        const char *ranks = analysis_node_presence(inquiry->analysis, odd->node).rank_set;
        struct finding *finding = add_finding(inquiry, FINDING_NOTE, node->function, UNKNOWN);
        struct buffer text = {0};
        finding->path = node->id;
        finding->rank_set = arena_strdup(&inquiry->findings->arena, ranks);
        const char *plural = odd->size == 1 ? "" : "s";
        buffer_format(&text, "Of %s %s, ", format_count(partings.all).text,
                      ranks ? "ranks" : "stacks");
        if (ranks)
            buffer_format(&text, "only rank%s %.*s%s", plural, LONGEST_LIST, ranks,
                          strlen(ranks) > LONGEST_LIST ? "..." : "");
        else
            buffer_format(&text, "only %s", format_count(odd->size).text);
        buffer_format(&text, " %s in ", *plural ? "are" : "is");
        add_name(inquiry, node->function, &text);
        if (node->parent != NO_ID && tree->nodes[node->parent].function != NO_ID) {
            buffer_add(&text, " under ");
            add_name(inquiry, tree->nodes[node->parent].function, &text);
        }
        buffer_add(&text, ": the smallest group that differs is where to look first.");
        finding->text = keep_text(inquiry, &text);
    }
    free(partings.list.items);
    return true;
}

static bool look_at(struct inquiry *inquiry, struct lens lens, bool main_alone, bool by_thread)
{
    inquiry->main_thread_alone = main_alone;
    lens.threads = main_alone ? "main" : lens.threads;
    lens.by = by_thread ? BY_THREAD : BY_RANK;
    return inquiry_look(inquiry, &lens);
}

static bool apply_rules(struct inquiry *inquiry, const struct lens *asked)
{
    const struct profile *profile = inquiry->profile;
    struct lens lens = *asked;
    lens.statistic = STAT_MEAN;
    lens.by = BY_RANK;
    struct analysis *analysis = inquiry->analyses->under(inquiry->analyses->context, &lens);
    if (!analysis)
        return false;
    struct basis basis = *analysis_basis(analysis);
    if (profile->stopped_job) {
        lens.statistic = STAT_SUM;
        return !basis.evidence.paths || (inquiry_look(inquiry, &lens) && find_odd_ranks(inquiry));
    }
    if (basis.metric->combine != COMBINE_SUM)
        return true;
    lens.fold_mpi |= basis.evidence.ranks && has_mpi_internals(profile);

    if (same_text(lens.threads, "all"))
        lens.threads = NULL;
    struct thread_use use = {0};
    if (basis.evidence.threads && !lens.threads && !measure_threads(inquiry, &lens, &use))
        return false;
    /* Sums over threads are not wall time, and only the main thread waits in MPI. */
    bool main_alone = use.main_leads && basis.ranks &&
                      ((basis.ranks > 1 && use.others_matter) || use.mostly_idle);
    bool by_thread = basis.evidence.threads && basis.ranks == 1 && !main_alone;
    inquiry->threads_matter = use.others_matter;
    if (!look_at(inquiry, lens, main_alone, by_thread))
        return false;
    if (use.mostly_idle)
        report_idle_threads(inquiry, &use);
    if (!(inquiry->run > 0) || basis.metric->is_wait)
        return find_hotspot(inquiry);

    size_t before = inquiry->findings->list.count;
    if (!find_imbalance(inquiry))
        return false;
    /* A main thread that spins for its own slow workers looks as busy as any other. */
    if (main_alone && basis.ranks > 1 && inquiry->findings->list.count == before &&
        !(look_at(inquiry, lens, false, false) && find_imbalance(inquiry)))
        return false;
    if (use.others_matter && basis.ranks > 1 &&
        !(look_at(inquiry, lens, false, true) && find_imbalance(inquiry)))
        return false;
    if (use.others_matter && basis.ranks > 1 && !look_at(inquiry, lens, main_alone, by_thread))
        return false;
    return find_printed_imbalance(inquiry) && find_measured_waits(inquiry) && find_hotspot(inquiry);
}

static void add_observations(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->profile->notes.count; i++) {
        const struct note *note = &inquiry->profile->notes.items[i];
        struct buffer text = {0};
        bool titled = note->title && *note->title;
        buffer_format(&text, "%s says: %s%s%s", inquiry->profile->tool, titled ? note->title : "",
                      titled && note->text && *note->text ? ". " : "",
                      note->text ? note->text : "");
        add_finding(inquiry, FINDING_NOTE, NO_ID, UNKNOWN)->text = keep_text(inquiry, &text);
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

bool find_problems(const struct analyses *analyses, const struct lens *lens,
                   struct findings *findings)
{
    struct inquiry inquiry = {
        .analyses = analyses, .profile = analyses->profile, .findings = findings};
    if (analyses->profile->metrics.count && !apply_rules(&inquiry, lens))
        return false;
    add_observations(&inquiry);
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
