/* The run on one page. */
#include "views/request.h"
#include "views/wait_states.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FINDINGS = 5, MOST_GROUPS = 8, MOST_FUNCTIONS = 5, LONGEST_NOTE = 300 };

struct fact_row {
    struct linked_row linked;
    const char *section, *key;
    const char *shown, *value; /* for people, and plain for data */
};

#define AT(member) offsetof(struct fact_row, member)

static const struct column columns[] = {
    {.key = "section",
     .title = "Section",
     .help = "The part of the page",
     .kind = CELL_TEXT,
     .offset = AT(section),
     .drop_order = 1},
    {.key = "key",
     .title = "Key",
     .help = "What the row is about",
     .kind = CELL_TEXT,
     .offset = AT(key)},
    {.key = "value",
     .title = "Value",
     .help = "The fact",
     .kind = CELL_TEXT,
     .offset = AT(shown),
     .use = FOR_PEOPLE},
    {.key = "value",
     .title = "Value",
     .help = "The fact; costs are in the metric's unit",
     .kind = CELL_PRINTED,
     .offset = AT(value),
     .use = FOR_DATA},
};

struct overview {
    struct request *request;
    struct table *table;
    const char *section;
};

static struct fact_row *add_fact(struct overview *page, const char *key, const char *value,
                                 enum view evidence)
{
    struct fact_row *row = table_add_row(page->table);
    row->linked.evidence = evidence;
    row->section = page->section;
    row->key = key;
    row->shown = row->value = table_keep(page->table, value);
    return row;
}

static struct fact_row *add_number(struct overview *page, const char *key, double value,
                                   const char *shown, enum view evidence)
{
    struct fact_row *row =
        add_fact(page, key, isfinite(value) ? format_exact(value).text : NULL, evidence);
    row->shown = table_keep(page->table, shown);
    return row;
}

static bool add_findings(struct overview *page)
{
    const struct findings *findings = viewer_findings(page->request);
    page->section = "findings";
    for (size_t i = 0; findings && i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        if (i == MOST_FINDINGS) {
            const char *more = arena_format(&page->table->arena, "%zu more in the findings view",
                                            findings->list.count - i);
            add_fact(page, "more", more, VIEW_FINDINGS);
            break;
        }
        /* The key "communication" is the efficiency's. */
        const char *kind = finding_kind_name(finding->kind);
        const char *key = finding->kind == FINDING_COMMUNICATION ? "communication_loss" : kind;
        struct fact_row *row = add_fact(page, key, finding->text, NO_VIEW);
        row->linked.screen_label = kind;
        link_finding(page->request, page->table, finding, &row->linked);
        row->shown = i == 0 ? finding_in_full(page->table, finding) : row->value;
        /* The profiler's observations can fill a screen. */
        const char *cut =
            strlen(row->value) > LONGEST_NOTE ? strchr(row->value + LONGEST_NOTE / 2, ' ') : NULL;
        if (cut && finding->kind == FINDING_NOTE && row->linked.evidence == NO_VIEW) {
            row->shown =
                arena_format(&page->table->arena, "%.*s ...", (int)(cut - row->value), row->value);
            row->linked.evidence = VIEW_FINDINGS;
        }
    }
    return findings != NULL;
}

static bool has_key(const struct overview *page, const char *key)
{
    for (size_t i = 0; i < page->table->row_count; i++) {
        const struct fact_row *row = (const struct fact_row *)table_row(page->table, i);
        if (same_text(row->section, page->section) && same_text(row->key, key))
            return true;
    }
    return false;
}

static void add_reported_facts(struct overview *page, const char *section)
{
    const struct profile *profile = page->request->profile;
    page->section = section;
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        if (same_text(fact->section, section) &&
            !(same_text(section, "run") && has_key(page, fact->key)))
            add_fact(page, fact->key, fact->value, NO_VIEW)->linked.row.flags =
                strstr(fact->key, "version") ? ROW_VERBATIM : 0;
    }
}

static void add_run(struct overview *page, const struct flat *flat)
{
    const struct profile *profile = page->request->profile;
    struct buffer size = {0};
    describe_run_size(profile, &size);
    page->section = "run";
    add_fact(page, "format", profile->format, NO_VIEW)->shown = profile->tool;
    add_number(page, "ranks", profile->rank_count ? profile->rank_count : UNKNOWN,
               buffer_text(&size),
               view_is_filled(profile, NULL, VIEW_RANKS) ? VIEW_RANKS : NO_VIEW);
    free(size.data);
    if (flat && known(flat->percent_base) && !profile->stopped_job) {
        const struct metric *metric = analysis_info_of(page->request->analysis)->metric;
        const struct analysis_settings *settings = &page->request->query->settings;
        bool sums_threads = profile_has_threads(profile) && settings->by == BY_RANK &&
                            !same_text(settings->threads, "main");
        const char *shown = arena_format(&page->table->arena, "%s%s",
                                         format_amount(flat->percent_base, metric->unit).text,
                                         sums_threads ? ", threads summed" : "");
        add_number(page, metric->name, flat->percent_base, shown, VIEW_FLAT);
    }
    add_reported_facts(page, "run");
}

static bool add_efficiency(struct overview *page)
{
    struct analyses analyses = request_analyses(page->request);
    const struct findings *findings = viewer_findings(page->request);
    if (!findings)
        return false;
    struct efficiency efficiency = findings->efficiency;
    struct analysis_settings settings = settings_for_findings(page->request->query);
    if (!findings->has_efficiency && !find_efficiency(&analyses, &settings, &efficiency))
        return false;
    const struct {
        const char *key, *label, *meaning;
        double value;
    } parts[] = {
        {"load_balance", "load balance", "mean over longest time outside MPI",
         efficiency.load_balance},
        {"communication", NULL, "longest time outside MPI over the time from Init to Finalize",
         efficiency.communication},
        {"parallel", NULL, "mean time outside MPI over the time from Init to Finalize",
         efficiency.parallel},
        {"thread_efficiency", "threads", "how much of the time outside MPI the threads are busy",
         efficiency.threads},
    };
    page->section = "efficiency";
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (known(parts[i].value))
            add_number(
                page, parts[i].key, parts[i].value,
                arena_format(&page->table->arena, "%.2f  %s", parts[i].value, parts[i].meaning),
                view_is_filled(page->request->profile, NULL, VIEW_RANKS) ? VIEW_RANKS : NO_VIEW)
                ->linked.screen_label = parts[i].label;
    if (efficiency.of_main_thread && known(efficiency.load_balance))
        add_fact(page, "threads", "main thread of each rank only", NO_VIEW)->linked.screen_label =
            "MPI figures";
    return true;
}

static bool add_wait_states(struct overview *page)
{
    struct wait_states states = {0};
    bool done = list_wait_states(page->request, &states);
    page->section = "wait states";
    for (size_t i = 0; i < states.list.count; i++) {
        const struct wait_state *state = &states.list.items[i];
        const char *shown = arena_format(
            &page->table->arena, "%9s%8s  %s", format_amount(state->seconds, "s").text,
            format_percent(state->percent).text, state->metric->title ? state->metric->title : "");
        add_number(page, state->metric->name, state->seconds, shown, VIEW_FLAT)->linked.metric =
            state->metric->name;
    }
    free(states.list.items);
    return done;
}

static double by_self(const struct cost *cost)
{
    return known(cost->self_mean) ? cost->self_mean : known(cost->self_pct) ? cost->self_pct : 0;
}

/* MPI's imbalance is a symptom, but it is listed too: the findings tell the two apart. */
static double by_imbalance(const struct cost *cost)
{
    return cost->imb;
}

static void add_entry(struct overview *page, const struct flat_entry *entry, bool of_imbalance)
{
    const struct cost *cost = &entry->cost;
    const char *unit = analysis_info_of(page->request->analysis)->metric->unit;
    double value = of_imbalance ? cost->imb : cost->self;
    struct buffer text = {0};
    if (known(value))
        buffer_format(&text, "%9s", format_amount(value, unit).text);
    if (known(of_imbalance ? cost->imb_pct : cost->self_pct))
        buffer_format(&text, "%8s",
                      format_percent(of_imbalance ? cost->imb_pct : cost->self_pct).text);
    if (of_imbalance && cost->max_rank >= 0 && page->request->query->settings.by == BY_RANK)
        buffer_format(&text, "  most on rank %d", cost->max_rank);
    struct fact_row *row = add_number(page, entry->name, value, buffer_text(&text),
                                      of_imbalance && cost->strip.count ? VIEW_RANKS : VIEW_FLAT);
    if (entry->function != NO_ID) {
        describe_function(&row->linked.row, page->request->profile, entry->function);
        row->linked.row.line = 0;
        row->key = function_label(page->request->profile, entry->function);
    }
    free(text.data);
}

static void add_largest(struct overview *page, const char *section, const struct flat *flat,
                        double (*size_of)(const struct cost *cost), size_t most)
{
    bool *taken = xcalloc(flat->entries.count, sizeof *taken);
    page->section = section;
    for (size_t n = 0; n < most; n++) {
        const struct flat_entry *largest = NULL;
        for (size_t i = 0; i < flat->entries.count; i++)
            if (!taken[i] &&
                size_of(&flat->entries.items[i].cost) > (largest ? size_of(&largest->cost) : 0))
                largest = &flat->entries.items[i];
        if (!largest)
            break;
        taken[largest - flat->entries.items] = true;
        add_entry(page, largest, size_of == by_imbalance);
    }
    free(taken);
}

static bool add_costs(struct overview *page, const struct flat *flat)
{
    const struct flat *groups = analysis_flat(page->request->analysis, GROUP_BY_GROUP);
    if (!groups)
        return false;
    if (groups->entries.count > 1) {
        add_largest(page, "groups", groups, by_self, MOST_GROUPS);
        if (known(groups->remainder.self))
            add_entry(page,
                      &(struct flat_entry){"(not in the report's rows)", NO_ID, groups->remainder},
                      false);
    }
    add_largest(page, "top functions", flat, by_self, MOST_FUNCTIONS);
    if (!page->request->profile->stopped_job)
        add_largest(page, "worst imbalance", flat, by_imbalance, MOST_FUNCTIONS);
    return true;
}

static void add_other_facts(struct overview *page)
{
    const struct profile *profile = page->request->profile;
    struct map done = {0};
    for (size_t i = 0; i < profile->facts.count; i++) {
        const char *section = profile->facts.items[i].section;
        if (!same_text(section, "run") && map_get(&done, (uintptr_t)section) == NO_ID)
            add_reported_facts(page, section);
        map_put(&done, (uintptr_t)section, 0);
    }
    map_free(&done);
}

static void add_holding(struct overview *page, const char *key, const char *held, enum view view,
                        enum lack lack)
{
    const char *advice = page->request->profile->advice[lack];
    if (!held && advice)
        held = arena_format(&page->table->arena, "no: %s", advice), view = NO_VIEW;
    add_fact(page, key, held ? held : "no", held ? view : NO_VIEW);
}

static void add_contents(struct overview *page, struct evidence has)
{
    const struct profile *profile = page->request->profile;
    page->section = "report holds";
    add_holding(page, "functions",
                !has.functions         ? NULL
                : profile->thresholded ? "those above the report's threshold"
                                       : "yes",
                VIEW_FLAT, LACK_FUNCTIONS);
    add_holding(page, "call tree",
                has.paths    ? "yes"
                : has.arcs   ? "estimated from arcs"
                : has.chains ? "callers only"
                             : NULL,
                has.paths || has.arcs ? VIEW_TREE : VIEW_CALLERS, LACK_TREE);
    add_holding(page, "values per rank",
                !view_is_filled(profile, page->request->query->settings.metric, VIEW_RANKS) ? NULL
                : profile->locations.count || profile->rank_count == 1                      ? "yes"
                                                                       : "some",
                VIEW_RANKS, LACK_RANKS);
    add_holding(page, "source lines", has.lines ? "yes" : NULL, VIEW_SOURCE, LACK_LINES);
    struct buffer events = {0};
    if (!profile->counters.count && name_event_metrics(profile, &events))
        add_fact(page, "counters", "as metrics",
                 view_is_filled(profile, NULL, VIEW_COUNTERS) ? VIEW_COUNTERS : VIEW_METRICS);
    else
        add_holding(page, "counters", profile->counters.count ? "yes" : NULL, VIEW_COUNTERS,
                    LACK_COUNTERS);
    free(events.data);
    if (profile->tables.count)
        add_fact(page, "other tables", format_count((double)profile->tables.count).text,
                 VIEW_TABLES);
    struct buffer names = {0};
    for (size_t i = 0; i < profile->metrics.count; i++)
        buffer_format(&names, "%s%s", i ? ", " : "", profile->metrics.items[i].name);
    if (names.length)
        add_fact(page, "metrics", names.data, VIEW_METRICS);
    free(names.data);
}

static bool fill(struct overview *page)
{
    struct request *request = page->request;
    struct evidence has = {0};
    const struct flat *flat = NULL;
    if (!add_findings(page))
        return false;
    if (request->profile->metrics.count) {
        if (!request_analysis(request))
            return false;
        has = analysis_info_of(request->analysis)->evidence;
        if (has.functions && !(flat = analysis_flat(request->analysis, GROUP_BY_FUNCTION)))
            return false;
    }
    add_run(page, flat);
    if (!add_efficiency(page) || (flat && !add_wait_states(page)) ||
        (flat && !add_costs(page, flat)))
        return false;
    add_other_facts(page);
    add_contents(page, has);
    return true;
}

static struct table *build_overview(struct request *request)
{
    struct overview page = {request, table_new(sizeof(struct fact_row), columns, COUNT_OF(columns)),
                            NULL};
    page.table->title = "Overview";
    if (fill(&page))
        return arranged(request, page.table, NULL);
    table_free(page.table);
    return NULL;
}

const struct view_descriptor overview_view = {
    .name = "overview",
    .title = "Overview",
    .help = "The run on one page",
    .keys = "1",
    .build = build_overview,
    .page = &(const struct page_form){.section = "section", .label = "key", .text = "value"},
};
