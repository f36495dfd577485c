/* The call graphs under the rows of `perf report`.
 *
 * "---name" starts a chain with the row's whole value, "--12.3%--name" a branch, and a bare name
 * continues the branch above. Only the chains that lead to a row's own samples are used, so that no
 * sample counts twice. perf drops small branches: their cost stays with the frames that are shown,
 * which makes the tree approximate. */
#include "prentice/text.h"
#include "readers/perf/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The most that rounding takes from or adds to one printed percentage. */
static const double rounding = 0.005;

enum { ADDRESS_DIGITS = 16, MOST_CHAIN_FRAMES = 1024 };

const char *graph_name(struct profile *profile, const char *symbol)
{
    size_t length = strlen(symbol);
    if (ends_with(symbol, " (inlined)"))
        length -= strlen(" (inlined)");
    uint64_t address;
    char text[ADDRESS_DIGITS + 3];
    if (*symbol == '0' && scan_hex(symbol, &address) == symbol + length) {
        length = (size_t)snprintf(text, sizeof text, "0x%" PRIx64, address);
        symbol = text;
    }
    uint32_t id = strings_id(&profile->strings, symbol, length);
    return profile->strings.all.items[id].text;
}

const char *scan_percent(const char *text, double *percent)
{
    char number[16];
    size_t length = strspn(text, "0123456789.,");
    if (!length || length >= sizeof number || text[length] != '%')
        return NULL;
    for (size_t i = 0; i < length; i++)
        number[i] = text[i] == ',' ? '.' : text[i];
    number[length] = '\0';
    return scan_number(number, percent) == number + length ? text + length + 1 : NULL;
}

/* The name after a branch's marker, or null if there is no marker. */
static const char *after_marker(const char *text, double *percent)
{
    *percent = UNKNOWN;
    if (starts_with(text, "---"))
        return text[3] == '-' ? NULL : skip_blanks(text + 3);
    const char *rest =
        starts_with(text, "--") ? scan_percent(skip_blanks(text + 2), percent) : NULL;
    return rest && starts_with(rest, "--") ? skip_blanks(rest + 2) : NULL;
}

void graphs_add_line(struct section *section, struct profile *profile, const char *line)
{
    struct call_graphs *graphs = &section->graphs;
    size_t column = strspn(line, " \t|");
    struct branch branch = {.row = (uint32_t)section->rows.count - 1, .parent = NO_ID};
    const char *name = after_marker(line + column, &branch.percent);
    bool starts_branch = name != NULL;
    if (starts_branch) {
        while (graphs->open.count && graphs->open.items[graphs->open.count - 1].column >= column)
            graphs->open.count--;
    } else if (graphs->open.count && column > graphs->open.items[graphs->open.count - 1].column) {
        name = line + column;
    }
    if (!name || !*name)
        return;
    if (graphs->open.count)
        branch.parent = graphs->open.items[graphs->open.count - 1].branch;
    if (starts_branch)
        vec_push(&graphs->open, (struct open_branch){.column = column});
    graphs->open.items[graphs->open.count - 1].branch = (uint32_t)graphs->branches.count;
    branch.name = graph_name(profile, name);
    vec_push(&graphs->branches, branch);
}

/* What follows from a branch's place in its graph. */
struct weight {
    double value; /* as a percentage of the event count */
    double rest;  /* the part of it that no child has */
    double slack; /* how much of the rest may be rounding */
    uint32_t top, depth;
};

struct spreading {
    const struct section *section;
    struct profile *profile;
    struct weight *weights;
    double *placed; /* by row: how much of its self has a path */
    struct path_shares shares;
};

static double row_value(const struct report_row *row)
{
    return known(row->total_percent) ? row->total_percent : row->self_percent;
}

/* False if the children of a branch or row exceed it. */
static bool weigh(struct spreading *spreading, bool relative)
{
    const struct section *section = spreading->section;
    struct weight row = {0};
    bool fits = true;
    for (uint32_t i = 0; i < section->graphs.branches.count; i++) {
        const struct branch *branch = &section->graphs.branches.items[i];
        if (!i || branch->row != branch[-1].row) {
            double value = row_value(&section->rows.items[branch->row]);
            row = (struct weight){.value = value, .rest = value, .slack = rounding};
        }
        struct weight *parent =
            branch->parent == NO_ID ? &row : &spreading->weights[branch->parent];
        double value = !known(branch->percent) ? parent->value
                       : relative              ? parent->value * branch->percent / 100
                                               : branch->percent;
        spreading->weights[i] = (struct weight){
            value, value, rounding, parent == &row ? i : parent->top, parent->depth + 1};
        parent->rest -= value;
        parent->slack += rounding;
        fits &= parent->rest > -4 * parent->slack;
    }
    return fits;
}

static uint32_t function_named(const struct spreading *spreading, const char *name)
{
    uint32_t id = map_get(&spreading->section->graphs.function_by_name, (uintptr_t)name);
    return id != NO_ID ? id
                       : profile_function(spreading->profile, &(struct function){.name = name});
}

static bool is_row_function(const struct spreading *spreading, uint32_t index)
{
    const struct section *section = spreading->section;
    const struct branch *branch = &section->graphs.branches.items[index];
    uint32_t function = section->rows.items[branch->row].function;
    uint32_t named = map_get(&section->graphs.function_by_name, (uintptr_t)branch->name);
    const struct function *functions = spreading->profile->functions.items;
    return named != NO_ID && functions[named].name == functions[function].name;
}

static bool ends_chain(const struct spreading *spreading, uint32_t index)
{
    const struct weight *weight = &spreading->weights[index];
    return weight->rest > weight->slack && weight->depth <= MOST_CHAIN_FRAMES;
}

/* A chain from an outermost frame down to the row's function. */
static bool descends_to_row(const struct spreading *spreading, uint32_t index)
{
    return is_row_function(spreading, index) &&
           !is_row_function(spreading, spreading->weights[index].top);
}

/* With a Children column graphs run from caller to callee; without one, usually the other way. */
static bool runs_downwards(const struct spreading *spreading)
{
    const struct section *section = spreading->section;
    if (known(section->rows.items[0].total_percent))
        return true;
    double balance = 0;
    for (uint32_t i = 0; i < section->graphs.branches.count; i++)
        if (ends_chain(spreading, i) && spreading->weights[i].depth > 1)
            balance += spreading->weights[i].rest * (descends_to_row(spreading, i) ? 1 : -1);
    return balance > 0;
}

/* The node of the chain's frames other than the row's own. */
static uint32_t callers_node(struct spreading *spreading, uint32_t end, bool downwards)
{
    const struct branch *branches = spreading->section->graphs.branches.items;
    uint32_t chain[MOST_CHAIN_FRAMES], node = NO_ID;
    size_t count = 0;
    for (uint32_t at = downwards ? branches[end].parent : end; at != NO_ID;
         at = branches[at].parent)
        chain[count++] = at;
    /* With --sort symbol, perf leaves the row's own frame out. */
    if (!downwards && is_row_function(spreading, spreading->weights[end].top))
        count--;
    for (size_t i = 0; i < count; i++) {
        const char *name = branches[chain[downwards ? count - 1 - i : i]].name;
        node = profile_node(spreading->profile, node, function_named(spreading, name), NULL, 0);
    }
    return node;
}

static void place(struct spreading *spreading, uint32_t row, uint32_t caller, double percent)
{
    uint32_t function = spreading->section->rows.items[row].function;
    uint32_t node = profile_node(spreading->profile, caller, function, NULL, 0);
    vec_push(&spreading->shares.all, (struct path_share){node, percent});
    spreading->placed[row] += percent;
    if (caller == NO_ID)
        spreading->shares.without_callers += percent;
}

static void place_chains(struct spreading *spreading)
{
    const struct section *section = spreading->section;
    bool downwards = runs_downwards(spreading);
    for (uint32_t i = 0; i < section->graphs.branches.count; i++) {
        uint32_t row = section->graphs.branches.items[i].row;
        double left = section->rows.items[row].self_percent - spreading->placed[row];
        if (!ends_chain(spreading, i) || !(left > 0) ||
            (downwards && !descends_to_row(spreading, i)))
            continue;
        uint32_t caller = callers_node(spreading, i, downwards);
        double rest = spreading->weights[i].rest;
        /* The last chain of a row takes up the rounding, which would else become a root. */
        if (caller != NO_ID)
            place(spreading, row, caller, left - rest < 4 * rounding ? left : rest);
    }
}

struct path_shares graphs_to_paths(const struct section *section, struct profile *profile)
{
    struct spreading spreading = {
        .section = section,
        .profile = profile,
        .weights = xcalloc(section->graphs.branches.count, sizeof(struct weight)),
        .placed = xcalloc(section->rows.count, sizeof(double)),
    };
    /* Under -g fractal, a percentage is of the parent. */
    if (section->graphs.branches.count && (weigh(&spreading, false) || weigh(&spreading, true)))
        place_chains(&spreading);
    for (uint32_t row = 0; spreading.shares.all.count && row < section->rows.count; row++) {
        double left = section->rows.items[row].self_percent - spreading.placed[row];
        if (left > rounding)
            place(&spreading, row, NO_ID, left);
    }
    free(spreading.weights);
    free(spreading.placed);
    return spreading.shares;
}
