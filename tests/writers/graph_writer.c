#include "graph_writer.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_PER_FUNCTION = 12, REFERRED_TO = 0x80 };

struct graph_cost {
    uint64_t self, total, calls;
};

struct graph_arc {
    uint32_t caller, callee;
    uint32_t next_out, next_in; /* of the same caller, and of the same callee */
    struct graph_cost cost;
};

struct graph_function {
    uint32_t first_out, first_in;
    struct graph_cost cost;
    uint32_t number; /* 0 until its name is spelled out; later mentions give only this */
};

struct graph_file {
    const struct synthetic_run *run;
    struct graph_function *functions;
    VEC(struct graph_arc) arcs;
    struct map arc_ids;
    uint32_t named_count;
    FILE *out;
};

static void add_cost(struct graph_cost *sum, struct graph_cost cost)
{
    sum->self += cost.self;
    sum->total += cost.total;
    sum->calls += cost.calls;
}

static struct graph_arc *arc_between(struct graph_file *file, uint32_t caller, uint32_t callee)
{
    uint32_t id = map_get(&file->arc_ids, map_pair(caller, callee));
    if (id == NO_ID) {
        id = (uint32_t)file->arcs.count;
        map_put(&file->arc_ids, map_pair(caller, callee), id);
        vec_push(&file->arcs, (struct graph_arc){.caller = caller,
                                                 .callee = callee,
                                                 .next_out = file->functions[caller].first_out,
                                                 .next_in = file->functions[callee].first_in});
        file->functions[caller].first_out = file->functions[callee].first_in = id;
    }
    return &file->arcs.items[id];
}

static bool open_graph(struct graph_file *file, uint32_t rank, const char *name)
{
    const struct synthetic_run *run = file->run;
    file->out = fopen(name, "w");
    if (!file->out)
        return false;
    file->functions = xcalloc(run->function_count, sizeof *file->functions);
    for (size_t i = 0; i < run->function_count; i++)
        file->functions[i].first_out = file->functions[i].first_in = NO_ID;
    vec_reserve(&file->arcs, run->path_count);
    uint64_t *beneath = xcalloc(run->path_count, sizeof *beneath);
    for (uint32_t i = (uint32_t)run->path_count; i-- > 0;) {
        const struct synthetic_path *path = &run->paths[i];
        uint64_t self = run->self_ns(run, i, rank, 0);
        struct graph_cost cost = {self, self + beneath[i], run->calls(run, i, rank, 0)};
        add_cost(&file->functions[path->function].cost, cost);
        if (path->parent == NO_ID)
            continue;
        beneath[path->parent] += cost.total;
        add_cost(&arc_between(file, run->paths[path->parent].function, path->function)->cost, cost);
    }
    free(beneath);
    return true;
}

static bool close_graph(struct graph_file *file)
{
    free(file->functions);
    free(file->arcs.items);
    map_free(&file->arc_ids);
    bool written = !ferror(file->out);
    return fclose(file->out) == 0 && written;
}

/* `prefix` is "c" for the target of a call. */
static void put_callgrind_name(struct graph_file *file, const char *prefix, uint32_t id)
{
    const struct synthetic_function *function = &file->run->functions[id];
    uint32_t number = file->functions[id].number;
    if (number) {
        fprintf(file->out, "%sfl=(%u)\n%sfn=(%u)\n", prefix, number, prefix, number);
        return;
    }
    number = file->functions[id].number = ++file->named_count;
    fprintf(file->out, "%sfl=(%u) %s\n%sfn=(%u) %s\n", prefix, number,
            function->file ? function->file : "???", prefix, number, function->name);
}

static void put_callgrind_function(struct graph_file *file, uint32_t id)
{
    const struct graph_function *function = &file->functions[id];
    uint64_t left = function->cost.self;
    put_callgrind_name(file, "", id);
    fprintf(file->out, "%d 0\n", file->run->functions[id].line);
    for (int line = 1; line <= LINES_PER_FUNCTION; line++) {
        uint64_t share = line < LINES_PER_FUNCTION ? left / 2 : left;
        fprintf(file->out, "+1 %" PRIu64 "\n", share);
        left -= share;
    }
    for (uint32_t at = function->first_out; at != NO_ID; at = file->arcs.items[at].next_out) {
        const struct graph_arc *arc = &file->arcs.items[at];
        put_callgrind_name(file, "c", arc->callee);
        fprintf(file->out, "calls=%" PRIu64 " %d\n+1 %" PRIu64 "\n", arc->cost.calls,
                file->run->functions[arc->callee].line, arc->cost.total);
    }
    fputc('\n', file->out);
}

bool write_callgrind(const struct synthetic_run *run, uint32_t rank, const char *path)
{
    struct graph_file file = {.run = run};
    if (!open_graph(&file, rank, path))
        return false;
    uint64_t whole = 0;
    for (size_t i = 0; i < run->function_count; i++)
        whole += file.functions[i].cost.self;
    fprintf(file.out,
            "# callgrind format\nversion: 1\ncreator: callgrind-synthetic\ncmd: %s\n\n"
            "positions: line\nevents: Ir\nsummary: %" PRIu64 "\n\n",
            run->program, whole);
    for (uint32_t i = 0; i < run->function_count; i++)
        if (file.functions[i].cost.calls)
            put_callgrind_function(&file, i);
    fprintf(file.out, "totals: %" PRIu64 "\n", whole);
    return close_graph(&file);
}

/* A marshalled object starts with a letter for its type. */
static void put_word(FILE *out, int type, uint64_t value, size_t size)
{
    value = htole64(value);
    fputc(type, out);
    fwrite(&value, 1, size, out);
}

static void put_string(FILE *out, const char *text)
{
    put_word(out, 'u', strlen(text), sizeof(uint32_t));
    fputs(text, out);
}

static void put_seconds(FILE *out, uint64_t ns)
{
    double seconds = (double)ns / 1e9;
    uint64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    put_word(out, 'g', bits, sizeof bits);
}

static void put_pstats_key(struct graph_file *file, uint32_t id)
{
    const struct synthetic_function *function = &file->run->functions[id];
    if (file->functions[id].number) {
        put_word(file->out, 'r', file->functions[id].number - 1, sizeof(uint32_t));
        return;
    }
    file->functions[id].number = ++file->named_count;
    put_word(file->out, ')' | REFERRED_TO, 3, 1);
    put_string(file->out, function->file ? function->file : "~");
    put_word(file->out, 'i', (uint64_t)function->line, sizeof(uint32_t));
    put_string(file->out, function->name);
}

/* A key, and the first four of the `size` items of its value. */
static void put_pstats_entry(struct graph_file *file, uint32_t id, struct graph_cost cost,
                             uint64_t size)
{
    put_pstats_key(file, id);
    put_word(file->out, ')', size, 1);
    put_word(file->out, 'i', cost.calls, sizeof(uint32_t));
    put_word(file->out, 'i', cost.calls, sizeof(uint32_t));
    put_seconds(file->out, cost.self);
    put_seconds(file->out, cost.total);
}

bool write_pstats(const struct synthetic_run *run, uint32_t rank, const char *path)
{
    struct graph_file file = {.run = run};
    if (!open_graph(&file, rank, path))
        return false;
    fputc('{', file.out);
    for (uint32_t i = 0; i < run->function_count; i++) {
        const struct graph_function *function = &file.functions[i];
        if (!function->cost.calls)
            continue;
        put_pstats_entry(&file, i, function->cost, 5);
        fputc('{', file.out);
        for (uint32_t at = function->first_in; at != NO_ID; at = file.arcs.items[at].next_in)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a listed arc exists */
            put_pstats_entry(&file, file.arcs.items[at].caller, file.arcs.items[at].cost, 4);
        fputc('0', file.out);
    }
    fputc('0', file.out);
    return close_graph(&file);
}
