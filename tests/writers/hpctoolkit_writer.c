/* Whatever a pointer leads to is written before the pointer, so only the header is patched. */
#include "hpctoolkit_writer.h"

#include "prentice/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Context 0 is the whole thread and 1 the entry. Each path then has three ids. */
enum { FIRST_PATH_CONTEXT = 2, FRAME = 0, LOOP = 1, LINE = 2, CONTEXTS_PER_PATH = 3 };
enum { TIME_FUNCTION_ID = 3, TIME_EXECUTION_ID = 4 };
enum { KIND_NODE = 1, KIND_RANK, KIND_THREAD };

/* Bytes of a file. */
struct span {
    uint64_t size, start;
};

struct database_writer {
    const struct synthetic_run *run;
    struct hpctoolkit_options options;
    struct buffer out;
};

static uint64_t put(struct buffer *out, uint64_t number, size_t width)
{
    for (size_t i = 0; i < width; i++)
        buffer_add_char(out, (char)(i < sizeof number ? number >> (8 * i) : 0));
    return out->length - width;
}

static uint64_t put_string(struct buffer *out, const char *text)
{
    uint64_t start = out->length;
    buffer_add_bytes(out, text, strlen(text) + 1);
    return start;
}

static void put_header(struct buffer *out, const char *kind, size_t sections)
{
    buffer_clear(out);
    buffer_format(out, "HPCTOOLKIT%s", kind);
    put(out, 4, 2);
    put(out, 0, 16 * sections);
}

/* The section runs from `start` to the end of what is written. */
static void end_section(struct buffer *out, size_t section, uint64_t start)
{
    struct buffer entry = {0};
    put(&entry, out->length - start, 8);
    put(&entry, start, 8);
    memcpy(out->data + 16 + 16 * section, entry.data, entry.length);
    free(entry.data);
}

static bool save(struct buffer *out, const char *footer, const char *directory, const char *name)
{
    buffer_add(out, footer);
    char *path = xformat("%s/%s", directory, name);
    FILE *file = fopen(path, "wb");
    free(path);
    if (!file)
        return false;
    bool written = fwrite(out->data, 1, out->length, file) == out->length;
    return fclose(file) == 0 && written;
}

/* A module or a source file. */
static uint64_t put_path_record(struct buffer *out, const char *path)
{
    uint64_t text = put_string(out, path), start = put(out, 0, 8);
    put(out, text, 8);
    return start;
}

static uint64_t put_function(struct buffer *out, const struct synthetic_function *function)
{
    const char *module = function->is_mpi ? "/opt/synthetic/libmpi.so.40" : "/opt/synthetic/app";
    char *bracketed = xformat("[%s]", base_name(module));
    char *name =
        function->file ? xstrdup(function->name) : xformat("%s %s", function->name, bracketed);
    uint64_t file = put_path_record(out, function->file ? function->file : bracketed);
    uint64_t module_record = put_path_record(out, module), text = put_string(out, name);
    uint64_t start = put(out, text, 8);
    put(out, module_record, 8);
    put(out, 0x1000, 8);
    put(out, file, 8);
    put(out, (uint64_t)function->line, 8);
    free(bracketed);
    free(name);
    return start;
}

static void put_context_head(struct buffer *out, struct span children, uint32_t path, uint32_t part)
{
    put(out, children.size, 8);
    put(out, children.start, 8);
    put(out, FIRST_PATH_CONTEXT + path * CONTEXTS_PER_PATH + part, 4);
    put(out, part == FRAME ? 1 : 2, 1); /* flags: a function, or a source line */
    put(out, part == FRAME, 1);         /* relation: called, or inside */
    put(out, part, 1);                  /* lexical type */
    put(out, part == FRAME ? 1 : 2, 1); /* words */
    put(out, 0, 8);
}

static bool has_line(const struct synthetic_run *run, uint32_t path)
{
    return run->paths[path].line && run->functions[run->paths[path].function].file;
}

static struct span put_frames_under(struct database_writer *writer, uint32_t parent,
                                    const struct span *contents, const uint64_t *functions)
{
    uint64_t start = writer->out.length;
    for (uint32_t i = 0; i < writer->run->path_count; i++) {
        if (writer->run->paths[i].parent != parent)
            continue;
        put_context_head(&writer->out, contents[i], i, FRAME);
        put(&writer->out, functions[writer->run->paths[i].function], 8);
    }
    return (struct span){writer->out.length - start, start};
}

static void put_tree(struct database_writer *writer)
{
    const struct synthetic_run *run = writer->run;
    struct buffer *out = &writer->out;
    uint64_t *functions = xcalloc(run->function_count, sizeof *functions);
    struct span *contents = xcalloc(run->path_count, sizeof *contents);
    for (size_t i = 0; i < run->function_count; i++)
        functions[i] = put_function(out, &run->functions[i]);
    for (uint32_t i = (uint32_t)run->path_count; i-- > 0;) {
        contents[i] = put_frames_under(writer, i, contents, functions);
        for (uint32_t part = LINE; has_line(run, i) && part >= LOOP; part--) {
            uint64_t file = put_path_record(out, run->functions[run->paths[i].function].file);
            uint64_t start = out->length;
            put_context_head(out, contents[i], i, part);
            put(out, file, 8);
            put(out, (uint64_t)run->paths[i].line - (part == LOOP), 8);
            contents[i] = (struct span){out->length - start, start};
        }
    }
    struct span roots = put_frames_under(writer, NO_ID, contents, functions);
    uint64_t name = put_string(out, "main thread"), entry = put(out, roots.size, 8);
    put(out, roots.start, 8);
    put(out, 1, 4);
    put(out, 1, 4);
    put(out, name, 8);
    uint64_t section = put(out, entry, 8);
    put(out, 1, 2);
    put(out, 32, 1);
    end_section(out, 3, section);
    free(functions);
    free(contents);
}

static void put_metrics(struct database_writer *writer)
{
    static const char *const scope_names[] = {"execution", "function"};
    static const char *const names[] = {"GKER (sec)", "CPUTIME (sec)"};
    static const uint16_t ids[][2] = {{1, 0}, {TIME_EXECUTION_ID, TIME_FUNCTION_ID}};
    struct buffer *out = &writer->out;
    uint64_t scopes[2], lists[2], texts[2];
    for (size_t i = 0; i < 2; i++) {
        uint64_t name = put_string(out, scope_names[i]);
        scopes[i] = put(out, name, 8);
        put(out, 2 + i, 8);
    }
    for (size_t metric = 0; metric < 2; metric++) {
        texts[metric] = put_string(out, names[metric]);
        lists[metric] = out->length;
        for (size_t i = 0; i < 2; i++) {
            put(out, scopes[i], 8);
            put(out, ids[metric][i], 8);
        }
    }
    uint64_t metrics = out->length;
    for (size_t metric = 0; metric < 2; metric++) {
        put(out, texts[metric], 8);
        put(out, lists[metric], 16);
        put(out, writer->options.without_function_scope ? 1 : 2, 8);
    }
    uint64_t section = put(out, metrics, 8);
    put(out, 2, 4);
    put(out, 32, 1);
    put(out, 16, 1);
    put(out, 24, 1);
    end_section(out, 2, section);
}

static void put_meta(struct database_writer *writer)
{
    static const char *const kinds[] = {"SUMMARY", "NODE", "RANK", "THREAD"};
    struct buffer *out = &writer->out;
    put_header(out, "meta", 8);
    uint64_t title = put_string(out, writer->run->program);
    end_section(out, 0, put(out, title, 16));

    uint64_t names[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        names[i] = put_string(out, kinds[i]);
    uint64_t list = out->length;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        put(out, names[i], 8);
    uint64_t section = put(out, list, 8);
    put(out, COUNT_OF(kinds), 1);
    end_section(out, 1, section);
    put_metrics(writer);
    put_tree(writer);
}

static uint32_t thread_count(const struct synthetic_run *run)
{
    return run->ranks * run->threads;
}

static void put_identifier(struct buffer *out, uint64_t kind, uint64_t id)
{
    put(out, kind, 4);
    put(out, id, 4);
    put(out, id, 8);
}

static void put_profiles(struct database_writer *writer)
{
    enum { TUPLE_SIZE = 8 + 3 * 16 };
    const struct synthetic_run *run = writer->run;
    struct buffer *out = &writer->out;
    put_header(out, "prof", 2);
    uint64_t tuples = out->length;
    for (uint32_t i = thread_count(run); i-- > 0;) {
        put(out, 3, 8);
        put_identifier(out, KIND_NODE, i / run->threads / run->ranks_per_host);
        put_identifier(out, KIND_RANK, i / run->threads);
        put_identifier(out, KIND_THREAD, i % run->threads);
    }
    end_section(out, 1, tuples);
    uint64_t section = put(out, out->length + 16, 8);
    put(out, thread_count(run) + 1, 4);
    put(out, 48, 4);
    for (uint64_t profile = 0; profile <= thread_count(run); profile++) {
        put(out, 0, 32);
        put(out, profile ? tuples + (profile - 1) * TUPLE_SIZE : 0, 8);
        put(out, profile == 0, 8);
    }
    end_section(out, 0, section);
}

/* `seconds` is by profile, from 1. Returns how many were not 0. */
static uint64_t put_values(struct buffer *out, const double *seconds, uint32_t count)
{
    uint64_t written = 0;
    for (uint32_t i = 0; seconds && i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &seconds[i], sizeof bits);
        if (bits) {
            put(out, i + 1, 4);
            put(out, bits, 8);
            written++;
        }
    }
    return written;
}

/* Writes a context's values and index, and adds its record to `blocks`. Either row may be null. */
static void put_block(struct database_writer *writer, struct buffer *blocks, const double *self,
                      const double *total)
{
    struct buffer *out = &writer->out;
    uint64_t values = out->length;
    uint64_t selves = put_values(out, self, thread_count(writer->run));
    uint64_t totals = put_values(out, total, thread_count(writer->run)), index = out->length;
    if (selves) {
        put(out, TIME_FUNCTION_ID, 2);
        put(out, 0, 8);
    }
    if (totals) {
        put(out, TIME_EXECUTION_ID, 2);
        put(out, selves, 8);
    }
    put(blocks, selves + totals, 8);
    put(blocks, values, 8);
    put(blocks, (selves > 0) + (totals > 0), 8);
    put(blocks, index, 8);
}

static void put_contexts(struct database_writer *writer)
{
    const struct synthetic_run *run = writer->run;
    size_t width = thread_count(run);
    double *selves = xcalloc(run->path_count * width, sizeof *selves);
    double *totals = xcalloc((run->path_count + 1) * width, sizeof *totals);
    double *whole = &totals[run->path_count * width];
    for (uint32_t path = (uint32_t)run->path_count; path-- > 0;) {
        uint32_t parent = run->paths[path].parent;
        double *outer = parent == NO_ID ? whole : &totals[parent * width];
        for (size_t i = 0; i < width; i++) {
            uint32_t thread = (uint32_t)(width - 1 - i);
            size_t at = path * width + i;
            selves[at] =
                (double)run->self_ns(run, path, thread / run->threads, thread % run->threads) / 1e9;
            totals[at] += selves[at];
            outer[i] += totals[at];
        }
    }
    struct buffer *out = &writer->out, blocks = {0};
    put_header(out, "ctxt", 1);
    put(out, 0, writer->options.padding);
    for (size_t i = 0; i < FIRST_PATH_CONTEXT; i++)
        put_block(writer, &blocks, NULL, whole);
    for (size_t path = 0; path < run->path_count; path++)
        for (size_t part = 0; part < CONTEXTS_PER_PATH; part++)
            put_block(writer, &blocks, &selves[path * width], &totals[path * width]);
    uint64_t section = put(out, out->length + 16, 8);
    put(out, blocks.length / 32, 4);
    put(out, 32, 4);
    buffer_add_bytes(out, blocks.data, blocks.length);
    end_section(out, 0, section);
    free(blocks.data);
    free(selves);
    free(totals);
}

bool write_hpctoolkit(const struct synthetic_run *run, const char *directory,
                      const struct hpctoolkit_options *options)
{
    struct database_writer writer = {.run = run};
    if (options)
        writer.options = *options;
    mkdir(directory, 0777);
    put_meta(&writer);
    bool written = save(&writer.out, "_meta.db", directory, "meta.db");
    put_profiles(&writer);
    written = written && save(&writer.out, "_prof.db", directory, "profile.db");
    put_contexts(&writer);
    written = written && save(&writer.out, "__ctx.db", directory, "cct.db");
    free(writer.out.data);
    return written;
}
