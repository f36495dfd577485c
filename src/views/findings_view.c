#include "views/request.h"

struct finding_row {
    struct linked_row linked;
    const char *kind, *pattern, *rank_set, *thread_set, *host, *text;
    double cost;
};

#define AT(member) offsetof(struct finding_row, member)

static const struct column columns[] = {
    {"kind", "Kind", "imbalance, idle, wait, hotspot or note", CELL_TEXT, AT(kind), FOR_ALL, 1},
    {"name", "Function", "What it is about", CELL_NAME, AT(linked.row.name), FOR_DATA, 0},
    {"cost", "Cost", "The most that a fix would save", CELL_AMOUNT, AT(cost), FOR_ALL, 2},
    {"pattern", "Pattern", "How the slow ranks lie", CELL_TEXT, AT(pattern), FOR_DATA, 0},
    {"rank_set", "Ranks", "The slow ranks", CELL_TEXT, AT(rank_set), FOR_DATA, 0},
    {"host", "Host", "Of the slow ranks", CELL_TEXT, AT(host), FOR_DATA, 0},
    {"text", "Finding", "In words", CELL_TEXT, AT(text), FOR_ALL, 0},
    {"thread_set", "Threads", "The slow threads", CELL_TEXT, AT(thread_set), FOR_DATA, 0},
    {"file", "File", "Where the cost is", CELL_FILE, AT(linked.row.file), FOR_DATA, 0},
    {"line", "Line", "Where the cost is", CELL_LINE, AT(linked.row.line), FOR_DATA, 0},
};

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[] = {"imbalance", "idle", "wait", "hotspot", "note"};
    return names[kind];
}

static enum view evidence_for(const struct profile *profile, const char *metric,
                              const struct finding *finding)
{
    if (finding->path != NO_PATH)
        return VIEW_TREE;
    if (finding->kind == FINDING_NOTE)
        return VIEW_COUNT;
    if (finding->kind == FINDING_HOTSPOT)
        return finding->line ? VIEW_SOURCE : VIEW_FLAT;
    return view_is_filled(profile, metric, VIEW_RANKS) ? VIEW_RANKS : VIEW_FLAT;
}

void link_finding(const struct request *request, const struct finding *finding,
                  struct linked_row *linked)
{
    if (finding->function != NO_ID)
        describe_function(&linked->row, request->profile, finding->function);
    linked->row.file = finding->file;
    linked->row.line = finding->line;
    linked->row.path = finding->path;
    linked->evidence = evidence_for(request->profile, request->query->settings.metric, finding);
}

struct table *build_findings(struct request *request)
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
        link_finding(request, finding, &row->linked);
        row->kind = finding_kind_name(finding->kind);
        row->cost = finding->cost;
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
