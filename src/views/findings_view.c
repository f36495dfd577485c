#include "views/request.h"

struct finding_row {
    struct linked_row linked;
    const char *kind, *pattern, *rank_set, *thread_set, *host, *text, *advice;
    const char *in_full;
    double cost, share, start, end;
};

#define AT(member) offsetof(struct finding_row, member)

static const struct column columns[] = {
    {.key = "kind",
     .title = "Kind",
     .help = "What sort of problem it is",
     .kind = CELL_TEXT,
     .offset = AT(kind),
     .drop_order = 1},
    {.key = "name",
     .title = "Function",
     .help = "What it is about",
     .kind = CELL_NAME,
     .offset = AT(linked.row.name),
     .use = FOR_DATA},
    {.key = "cost",
     .title = "Cost",
     .help = "The most that a fix would save",
     .kind = CELL_AMOUNT,
     .offset = AT(cost),
     .drop_order = 2},
    {.key = "pattern",
     .title = "Pattern",
     .help = "How the slow ranks lie",
     .kind = CELL_TEXT,
     .offset = AT(pattern),
     .use = FOR_DATA},
    {.key = "rank_set",
     .title = "Ranks",
     .help = "The slow ranks",
     .kind = CELL_TEXT,
     .offset = AT(rank_set),
     .use = FOR_DATA},
    {.key = "host",
     .title = "Host",
     .help = "Of the slow ranks",
     .kind = CELL_TEXT,
     .offset = AT(host),
     .use = FOR_DATA},
    {.key = "text",
     .title = "Finding",
     .help = "In words",
     .kind = CELL_TEXT,
     .offset = AT(text),
     .use = FOR_DATA},
    {.key = "text",
     .title = "Finding",
     .help = "In words, with the next step",
     .kind = CELL_TEXT,
     .offset = AT(in_full),
     .use = FOR_PEOPLE},
    {.key = "thread_set",
     .title = "Threads",
     .help = "The slow threads",
     .kind = CELL_TEXT,
     .offset = AT(thread_set),
     .use = FOR_DATA},
    {.key = "file",
     .title = "File",
     .help = "Where the cost is",
     .kind = CELL_FILE,
     .offset = AT(linked.row.file),
     .use = FOR_DATA},
    {.key = "line",
     .title = "Line",
     .help = "Where the cost is",
     .kind = CELL_LINE,
     .offset = AT(linked.row.line),
     .use = FOR_DATA},
    {.key = "share",
     .title = "Share",
     .help = "The cost as a part of the run, from 0 to 1",
     .kind = CELL_NUMBER,
     .offset = AT(share),
     .use = FOR_DATA},
    {.key = "advice",
     .title = "Next step",
     .help = "What to do about it",
     .kind = CELL_TEXT,
     .offset = AT(advice),
     .use = FOR_DATA},
    {.key = "start",
     .title = "Start",
     .help = "Seconds into the run from which it holds, if not throughout",
     .kind = CELL_NUMBER,
     .offset = AT(start),
     .use = FOR_DATA},
    {.key = "end",
     .title = "End",
     .help = "Seconds into the run up to which it holds",
     .kind = CELL_NUMBER,
     .offset = AT(end),
     .use = FOR_DATA},
    {.key = "headline",
     .title = "Headline",
     .help = "In one line",
     .kind = CELL_TEXT,
     .offset = AT(linked.headline),
     .use = FOR_DATA},
};

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[] = {
        [FINDING_IMBALANCE] = "imbalance",
        [FINDING_WAIT] = "wait",
        [FINDING_IDLE] = "idle",
        [FINDING_COMMUNICATION] = "communication",
        [FINDING_SERIAL] = "serial",
        [FINDING_GPU] = "gpu",
        [FINDING_IO] = "io",
        [FINDING_MEMORY] = "memory",
        [FINDING_OVERHEAD] = "overhead",
        [FINDING_QUALITY] = "quality",
        [FINDING_HOTSPOT] = "hotspot",
        [FINDING_NOTE] = "note",
    };
    return names[kind];
}

static enum view first_filled(const struct profile *profile, const char *metric, enum view wanted)
{
    if (view_is_filled(profile, metric, wanted))
        return wanted;
    return view_is_filled(profile, metric, VIEW_FLAT) ? VIEW_FLAT : NO_VIEW;
}

static enum view evidence_for(const struct profile *profile, const char *metric,
                              const struct finding *finding)
{
    if (finding->shows_in_timeline)
        return VIEW_TIMELINE;
    if (finding->metric)
        metric = finding->metric;
    switch (finding->kind) {
    case FINDING_NOTE:
        return finding->path != NO_PATH ? VIEW_TREE : NO_VIEW;
    case FINDING_HOTSPOT:
        return finding->line ? VIEW_SOURCE : VIEW_FLAT;
    case FINDING_MEMORY:
        return first_filled(profile, metric, VIEW_CALLEES);
    case FINDING_GPU:
    case FINDING_OVERHEAD:
    case FINDING_QUALITY:
        return first_filled(profile, metric, VIEW_FLAT);
    default:
        if (profile->rank_count == 1 && !finding->by_thread)
            return first_filled(profile, metric, VIEW_FLAT);
        return first_filled(profile, metric, VIEW_RANKS);
    }
}

const char *finding_in_full(struct table *table, const struct finding *finding)
{
    bool has_headline = finding->headline && is_loss(finding->kind) && finding->cause == NO_ID;
    return arena_format(&table->arena, "%s%s%s%s%s", has_headline ? finding->headline : "",
                        has_headline ? ". " : "", finding->text, finding->advice ? " Next: " : "",
                        finding->advice ? finding->advice : "");
}

void link_finding(const struct request *request, struct table *table, const struct finding *finding,
                  struct linked_row *linked)
{
    if (finding->function != NO_ID)
        describe_function(&linked->row, request->profile, finding->function);
    linked->row.file = finding->file;
    linked->row.line = finding->line;
    linked->row.path = finding->path;
    linked->headline = table_keep(table, finding->headline);
    linked->metric = finding->metric;
    linked->by_thread =
        finding->by_thread && evidence_of(request->profile, request->profile->main_metric).threads;
    if (known(finding->start))
        linked->window = (struct time_span){llround(finding->start * NANOSECONDS_PER_SECOND),
                                            llround(finding->end * NANOSECONDS_PER_SECOND)};
    linked->on_gpu =
        finding->function != NO_ID &&
        function_is(&request->profile->functions.items[finding->function], KIND_ON_GPU);
    linked->evidence = evidence_for(request->profile, request->query->settings.metric, finding);
}

static struct table *build_findings(struct request *request)
{
    static const char *const patterns[] = {NULL,    "rank", "host",     "stride",
                                           "block", "ramp", "scattered"};
    const struct findings *findings = viewer_findings(request);
    if (!findings)
        return NULL;
    struct table *table = table_new(sizeof(struct finding_row), columns, COUNT_OF(columns));
    table->title = "Findings";
    use_metric_alone(request, table);
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        struct finding_row *row = table_add_row(table);
        link_finding(request, table, finding, &row->linked);
        row->kind = finding_kind_name(finding->kind);
        row->cost = finding->cost;
        row->share = finding->share;
        row->start = finding->start;
        row->end = finding->end;
        row->in_full = finding_in_full(table, finding);
        row->advice = table_keep(table, finding->advice);
        row->pattern = patterns[finding->pattern];
        row->rank_set = table_keep(table, finding->rank_set);
        row->thread_set = table_keep(table, finding->thread_set);
        row->host = table_keep(table, finding->host);
        row->text = table_keep(table, finding->text);
    }
    if (!table->row_count)
        table_note(table, "Nothing stands out in what this report holds.");
    return arranged(request, table, NULL);
}

const struct view_descriptor findings_view = {
    .name = "findings",
    .title = "Findings",
    .help = "Why the run is slow",
    .keys = "! 0",
    .times = TIMES_OF_PATHS | TIMES_OF_WAITS,
    .does_without_times = true,
    .build = build_findings,
    .page = &(const struct page_form){.label = "kind", .text = "text"},
    .empty_text = "No findings.",
};
