/* CUBE 3: one XML document, whose definitions are followed by a matrix for each metric with a row
 * for each cnode id. Values are exclusive along the call tree, and missing rows are 0. */
#include "prentice/text.h"
#include "readers/cube/cube.h"

#include <stdlib.h>
#include <string.h>

#define LEFT_OUT (NO_ID - 1)

struct document {
    struct reading *reading;
    struct anchor anchor;
    bool defined; /* the definitions have been emitted */
    uint32_t visits;
    struct map metric_by_id, node_by_id;
    uint32_t *location_of_column;
    double *row; /* by location */
};

static void emit_metrics(struct document *document)
{
    struct profile *profile = document->reading->profile;
    const struct anchor *anchor = &document->anchor;
    uint32_t *ids = xcalloc(anchor->metrics.count, sizeof *ids);
    for (uint32_t i = 0; i < anchor->metrics.count; i++) {
        const struct cube_metric *metric = &anchor->metrics.items[i];
        ids[i] = cube_metric_applies(profile, metric) ? cube_emit_metric(profile, anchor, i, ids)
                                                      : NO_ID;
        map_put(&document->metric_by_id, metric->id, ids[i] == NO_ID ? LEFT_OUT : ids[i]);
        if (ids[i] == NO_ID)
            continue;
        profile_add(profile, ids[i], 0, 0, 0);
        if (cube_is_visits(metric))
            document->visits = ids[i];
    }
    free(ids);
    for (uint32_t node = 0; document->visits != NO_ID && node < profile->nodes.count; node++)
        profile_add_calls(profile, CALLS_PATH, node, 0, 0);
}

static bool emit_definitions(struct document *document)
{
    struct reading *reading = document->reading;
    const struct anchor *anchor = &document->anchor;
    document->location_of_column = cube_emit_system(reading, anchor);
    if (!document->location_of_column)
        return false;
    uint32_t *nodes = cube_emit_tree(reading, anchor);
    if (!nodes)
        return false;
    for (size_t i = 0; i < anchor->cnodes.count; i++)
        map_put(&document->node_by_id, anchor->cnodes.items[i].id,
                nodes[i] == NO_ID ? LEFT_OUT : nodes[i]);
    free(nodes);
    if (document->node_by_id.entries.count != anchor->cnodes.count)
        return input_error(reading->input, "two call paths have the same id");
    emit_metrics(document);
    document->defined = true;
    document->row = xcalloc(anchor->locations.count, sizeof *document->row);
    return true;
}

static bool parse_row(struct document *document, const char *text)
{
    size_t columns = document->anchor.locations.count, count = 0;
    memset(document->row, 0, columns * sizeof *document->row);
    while (text && *(text = skip_blanks(text)) && count < columns) {
        double value = 0;
        text = scan_number(text, &value);
        document->row[document->location_of_column[count++]] += value;
        if (text && *text && skip_blanks(text) == text)
            text = NULL;
    }
    return (text && !*text && count == columns) ||
           input_error(document->reading->input, "the row is not %zu numbers, one for each thread",
                       columns);
}

static bool on_row(void *context, uint32_t metric_id, uint32_t cnode_id, const char *numbers)
{
    struct document *document = context;
    struct profile *profile = document->reading->profile;
    if (!document->defined && !emit_definitions(document))
        return false;
    uint32_t metric = map_get(&document->metric_by_id, metric_id);
    struct value_run run = {.node = map_get(&document->node_by_id, cnode_id),
                            .count = (uint32_t)profile->locations.count,
                            .values = document->row};
    if (metric == NO_ID || run.node == NO_ID)
        return input_error(document->reading->input, "a row of an undefined metric or call path");
    if (metric == LEFT_OUT || run.node == LEFT_OUT || profile_failed(profile))
        return true;
    if (!parse_row(document, numbers))
        return false;
    profile_add_run(profile, metric, &run);
    if (metric == document->visits)
        profile_add_calls_run(profile, &run);
    return true;
}

bool cube_read_xml(struct reading *reading)
{
    struct document document = {.reading = reading, .visits = NO_ID};
    struct severity_handler severity = {on_row, &document};
    bool reported = anchor_parse(&document.anchor, reading->input, &severity);
    if (reported && (!document.defined || !reading->profile->metrics.count))
        reported = fail(reading->error,
                        "%s: holds no values; if it is an anchor.xml, open the whole .cubex",
                        input_name(reading->input));
    if (reported)
        cube_emit_facts(reading, &document.anchor);
    anchor_free(&document.anchor);
    map_free(&document.metric_by_id);
    map_free(&document.node_by_id);
    free(document.location_of_column);
    free(document.row);
    return reported;
}
