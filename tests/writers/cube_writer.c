#include "cube_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK = 512, VISITS_ID = 0, TIME_ID = 1, WRITTEN_AT = 1700000000 };

enum { FIRST_EXTRA_ID = 2 };

struct cube_writer {
    const struct synthetic_run *run;
    struct cube_options options;
    FILE *out;
    size_t columns;
    /* By path; the entry after the last path stands for the parent of the roots. */
    uint32_t *first_child, *next_sibling;
    uint32_t *pre_order;
};

/* One metric's rows, in any order, in a temporary file: an inclusive row is known only after its
 * children's, but is stored before them. */
struct staged_rows {
    FILE *file;
    uint64_t *offsets, *sizes; /* by path; size 0 for a row that is left out */
    unsigned char *packed, *deflated;
    uint32_t id;
    struct cube_extra_metric metric;
    bool inclusive;
};

static uint32_t parent_slot(const struct synthetic_run *run, uint32_t path)
{
    return run->paths[path].parent == NO_ID ? (uint32_t)run->path_count : run->paths[path].parent;
}

static void link_paths(struct cube_writer *writer)
{
    const struct synthetic_run *run = writer->run;
    uint32_t count = (uint32_t)run->path_count;
    memset(writer->first_child, 0xff, (count + (size_t)1) * sizeof(uint32_t));
    for (uint32_t path = count; path-- > 0;) {
        writer->next_sibling[path] = writer->first_child[parent_slot(run, path)];
        writer->first_child[parent_slot(run, path)] = path;
    }
    uint32_t at = writer->first_child[count];
    for (uint32_t i = 0; i < count; i++) {
        writer->pre_order[i] = at;
        if (writer->first_child[at] != NO_ID) {
            at = writer->first_child[at];
            continue;
        }
        while (writer->next_sibling[at] == NO_ID && run->paths[at].parent != NO_ID)
            at = run->paths[at].parent;
        at = writer->next_sibling[at];
    }
}

/* The paths in the order of a metric's row numbers. The caller frees it. */
static uint32_t *row_order(const struct cube_writer *writer, bool inclusive)
{
    uint32_t *order = xcalloc(writer->run->path_count, sizeof *order);
    size_t count = 0;
    for (size_t i = 0; i < writer->run->path_count; i++) {
        uint32_t path = writer->pre_order[i];
        if (!inclusive || writer->run->paths[path].parent == NO_ID)
            order[count++] = path;
        for (uint32_t child = writer->first_child[path]; inclusive && child != NO_ID;
             child = writer->next_sibling[child])
            order[count++] = child;
    }
    return order;
}

static void pack(const struct cube_writer *writer, unsigned char *bytes, uint64_t value,
                 size_t width)
{
    for (size_t i = 0; i < width; i++)
        bytes[writer->options.big_endian ? width - 1 - i : i] = (unsigned char)(value >> 8 * i);
}

static void put_number(const struct cube_writer *writer, uint64_t value, size_t width)
{
    unsigned char bytes[sizeof value];
    pack(writer, bytes, value, width);
    fwrite(bytes, 1, width, writer->out);
}

static off_t begin_member(const struct cube_writer *writer)
{
    static const char blank[BLOCK];
    off_t start = ftello(writer->out);
    fwrite(blank, 1, BLOCK, writer->out);
    return start;
}

/* Like Cube, pads with a whole block where tar would put none. Sizes are in base 256 from 8 GiB. */
static void end_member(const struct cube_writer *writer, off_t start, const char *name)
{
    char header[BLOCK] = {0};
    uint64_t size = (uint64_t)(ftello(writer->out) - start - BLOCK);
    fwrite(header, 1, BLOCK - size % BLOCK, writer->out);
    snprintf(header, 100, "%s", name);
    snprintf(header + 100, 8, "0000644");
    if (size >> 33) {
        header[124] = (char)0x80;
        for (int i = 0; i < 8; i++)
            header[135 - i] = (char)(size >> 8 * i);
    } else {
        snprintf(header + 124, 12, "%011" PRIo64, size);
    }
    snprintf(header + 136, 12, "%011o", WRITTEN_AT);
    memset(header + 148, ' ', 8);
    header[156] = '0';
    snprintf(header + 257, 6, "ustar");
    header[263] = header[264] = '0';
    unsigned checksum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        checksum += (unsigned char)header[i];
    snprintf(header + 148, 7, "%06o", checksum & 0777777);
    fseeko(writer->out, start, SEEK_SET);
    fwrite(header, 1, BLOCK, writer->out);
    fseeko(writer->out, 0, SEEK_END);
}

static void stage_row(const struct cube_writer *writer, struct staged_rows *rows, uint32_t path,
                      const uint64_t *values)
{
    uint64_t any = 0;
    for (size_t i = 0; i < writer->columns; i++) {
        uint64_t bits = values[i];
        double seconds = (double)values[i] / 1e9;
        if (rows->metric.is_time)
            memcpy(&bits, &seconds, sizeof bits);
        pack(writer, rows->packed + i * sizeof bits, bits, sizeof bits);
        any |= bits;
    }
    if (!any && writer->options.omit_zero_rows)
        return;
    uLong plain = writer->columns * sizeof *values;
    uLongf size = writer->options.compressed ? compressBound(plain) : plain;
    if (writer->options.compressed)
        compress2(rows->deflated, &size, rows->packed, plain, Z_BEST_SPEED);
    rows->offsets[path] = (uint64_t)ftello(rows->file);
    rows->sizes[path] = size;
    fwrite(writer->options.compressed ? rows->deflated : rows->packed, 1, size, rows->file);
}

/* Goes through the paths children first; `sums` has a row for each parent that is under way. */
static void stage_rows(const struct cube_writer *writer, struct staged_rows *rows)
{
    const struct synthetic_run *run = writer->run;
    uint64_t **sums = xcalloc(run->path_count, sizeof *sums);
    for (size_t i = run->path_count; i-- > 0;) {
        uint32_t path = writer->pre_order[i], parent = run->paths[path].parent;
        uint64_t *row = sums[path] ? sums[path] : xcalloc(writer->columns, sizeof *row);
        uint64_t *value = row;
        for (uint32_t rank = 0; rank < run->ranks; rank++)
            for (uint32_t thread = 0; thread < run->threads; thread++)
                *value++ += rows->metric.self(run, path, rank, thread);
        stage_row(writer, rows, path, row);
        if (rows->inclusive && parent != NO_ID && !sums[parent]) {
            sums[parent] = row;
            continue;
        }
        for (size_t column = 0; rows->inclusive && parent != NO_ID && column < writer->columns;
             column++)
            sums[parent][column] += row[column];
        free(row);
    }
    free(sums);
}

static uint32_t stored_count(const struct cube_writer *writer, const struct staged_rows *rows)
{
    uint32_t count = 0;
    for (size_t path = 0; path < writer->run->path_count; path++)
        count += rows->sizes[path] > 0;
    return count;
}

static void end_metric_member(const struct cube_writer *writer, off_t start, uint32_t id,
                              const char *ending)
{
    char name[32];
    snprintf(name, sizeof name, "%u.%s", id, ending);
    end_member(writer, start, name);
}

static void put_index(const struct cube_writer *writer, const struct staged_rows *rows,
                      const uint32_t *order)
{
    off_t start = begin_member(writer);
    fputs("CUBEX.INDEX", writer->out);
    put_number(writer, 1, 4); /* shows the byte order */
    put_number(writer, 0, 2); /* version */
    put_number(writer, 1, 1); /* sparse */
    put_number(writer, stored_count(writer, rows), 4);
    for (size_t number = 0; number < writer->run->path_count; number++)
        if (rows->sizes[order[number]])
            put_number(writer, number, 4);
    end_metric_member(writer, start, rows->id, "index");
}

static void put_stream_table(const struct cube_writer *writer, const struct staged_rows *rows,
                             const uint32_t *order)
{
    uint64_t slot = 0, offset = 0;
    put_number(writer, stored_count(writer, rows), 8);
    for (size_t number = 0; number < writer->run->path_count; number++) {
        uint64_t size = rows->sizes[order[number]];
        if (!size)
            continue;
        put_number(writer, slot++ * writer->columns * sizeof(uint64_t), 8);
        put_number(writer, offset, 8);
        put_number(writer, size, 8);
        offset += size;
    }
}

static bool put_data(const struct cube_writer *writer, const struct staged_rows *rows,
                     const uint32_t *order)
{
    off_t start = begin_member(writer);
    fputs(writer->options.compressed ? "ZCUBEX.DATA" : "CUBEX.DATA", writer->out);
    if (writer->options.compressed)
        put_stream_table(writer, rows, order);
    for (size_t number = 0; number < writer->run->path_count; number++) {
        size_t size = rows->sizes[order[number]];
        if (fseeko(rows->file, (off_t)rows->offsets[order[number]], SEEK_SET) != 0 ||
            fread(rows->deflated, 1, size, rows->file) != size)
            return false;
        fwrite(rows->deflated, 1, size, writer->out);
    }
    end_metric_member(writer, start, rows->id, "data");
    return true;
}

static struct cube_extra_metric metric_with_id(const struct cube_writer *writer, uint32_t id)
{
    if (id == VISITS_ID)
        return (struct cube_extra_metric){"visits", writer->run->calls, false};
    if (id == TIME_ID)
        return (struct cube_extra_metric){"time", writer->run->self_ns, true};
    return writer->options.extra_metrics[id - FIRST_EXTRA_ID];
}

static bool put_metric(const struct cube_writer *writer, uint32_t id, bool inclusive)
{
    struct staged_rows rows = {
        .file = tmpfile(), .id = id, .metric = metric_with_id(writer, id), .inclusive = inclusive};
    if (!rows.file)
        return false;
    rows.offsets = xcalloc(writer->run->path_count, sizeof *rows.offsets);
    rows.sizes = xcalloc(writer->run->path_count, sizeof *rows.sizes);
    rows.packed = xcalloc(writer->columns, sizeof(uint64_t));
    rows.deflated = xmalloc(compressBound(writer->columns * sizeof(uint64_t)));
    uint32_t *order = row_order(writer, inclusive);
    stage_rows(writer, &rows);
    bool written = put_data(writer, &rows, order) && !ferror(rows.file);
    put_index(writer, &rows, order);
    fclose(rows.file);
    free(order);
    free(rows.offsets);
    free(rows.sizes);
    free(rows.packed);
    free(rows.deflated);
    return written;
}

static void put_escaped(FILE *out, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&\"", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
}

static void put_metric_definition(const struct cube_writer *writer, uint32_t id, bool inclusive)
{
    static const char *const titles[] = {[VISITS_ID] = "Visits", [TIME_ID] = "Time"};
    struct cube_extra_metric metric = metric_with_id(writer, id);
    fprintf(writer->out,
            "<metric id=\"%u\" type=\"%s\">\n<disp_name>%s</disp_name>\n<uniq_name>%s</uniq_name>\n"
            "<dtype>%s</dtype>\n<uom>%s</uom>\n<url></url>\n<descr></descr>\n</metric>\n",
            id, inclusive ? "INCLUSIVE" : "EXCLUSIVE",
            id < FIRST_EXTRA_ID ? titles[id] : metric.name, metric.name,
            metric.is_time ? "DOUBLE" : "UINT64", metric.is_time ? "sec" : "occ");
}

static void put_regions(const struct cube_writer *writer)
{
    for (size_t i = 0; i < writer->run->function_count; i++) {
        const struct synthetic_function *function = &writer->run->functions[i];
        fprintf(writer->out, "<region id=\"%zu\" mod=\"", i);
        put_escaped(writer->out, function->file ? function->file : function->is_mpi ? "MPI" : "");
        fprintf(writer->out, "\" begin=\"%d\" end=\"-1\">\n<name>",
                function->line ? function->line : -1);
        put_escaped(writer->out, function->name);
        fprintf(writer->out, "</name>\n<paradigm>%s</paradigm>\n<role>function</role>\n</region>\n",
                function->is_mpi ? "mpi" : "compiler");
    }
}

static void put_cnodes(const struct cube_writer *writer)
{
    const struct synthetic_run *run = writer->run;
    for (size_t i = 0; i < run->path_count; i++) {
        uint32_t path = writer->pre_order[i];
        uint32_t stays_open =
            i + 1 < run->path_count ? run->paths[writer->pre_order[i + 1]].parent : NO_ID;
        fprintf(writer->out, "<cnode id=\"%u\" calleeId=\"%u\">\n", path,
                run->paths[path].function);
        for (; path != stays_open; path = run->paths[path].parent)
            fputs("</cnode>\n", writer->out);
    }
}

static void put_system(const struct cube_writer *writer)
{
    const struct synthetic_run *run = writer->run;
    FILE *out = writer->out;
    fputs("<systemtreenode Id=\"0\">\n<name>machine synthetic</name>\n<class>machine</class>\n",
          out);
    for (uint32_t rank = 0; rank < run->ranks; rank++) {
        uint32_t host = rank / run->ranks_per_host;
        if (rank % run->ranks_per_host == 0)
            fprintf(out,
                    "<systemtreenode Id=\"%u\">\n<name>node " SYNTHETIC_HOST_FORMAT
                    "</name>\n<class>node</class>\n",
                    host + 1, host);
        fprintf(out,
                "<locationgroup Id=\"%u\">\n<name>MPI Rank %u</name>\n<rank>%u</rank>\n"
                "<type>process</type>\n",
                rank, rank, rank);
        for (uint32_t thread = 0; thread < run->threads; thread++)
            fprintf(out,
                    "<location Id=\"%u\">\n<name>%s thread</name>\n<rank>%u</rank>\n"
                    "<type>thread</type>\n</location>\n",
                    rank * run->threads + thread, thread ? "OMP" : "Master", thread);
        fputs("</locationgroup>\n", out);
        if (rank + 1 == run->ranks || (rank + 1) % run->ranks_per_host == 0)
            fputs("</systemtreenode>\n", out);
    }
    fputs("</systemtreenode>\n", out);
}

static void put_anchor(const struct cube_writer *writer)
{
    off_t start = begin_member(writer);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n"
          "<attr key=\"Creator\" value=\"synthetic: not a measurement\"/>\n<metrics>\n",
          writer->out);
    put_metric_definition(writer, VISITS_ID, writer->options.inclusive_visits);
    put_metric_definition(writer, TIME_ID, !writer->options.exclusive_time);
    for (uint32_t i = 0; i < writer->options.extra_metric_count; i++)
        put_metric_definition(writer, FIRST_EXTRA_ID + i, false);
    if (writer->options.more_definitions)
        fputs(writer->options.more_definitions, writer->out);
    fputs("</metrics>\n<program>\n", writer->out);
    put_regions(writer);
    put_cnodes(writer);
    fputs("</program>\n<system>\n", writer->out);
    put_system(writer);
    fputs("</system>\n</cube>\n", writer->out);
    end_member(writer, start, "anchor.xml");
}

bool write_cubex(const struct synthetic_run *run, const char *path,
                 const struct cube_options *options)
{
    static const char end_mark[2 * BLOCK];
    struct cube_writer writer = {.run = run, .out = fopen(path, "wb")};
    if (!writer.out)
        return false;
    if (options)
        writer.options = *options;
    writer.columns = (size_t)run->ranks * run->threads;
    writer.first_child = xcalloc(run->path_count + 1, sizeof(uint32_t));
    writer.next_sibling = xcalloc(run->path_count, sizeof(uint32_t));
    writer.pre_order = xcalloc(run->path_count, sizeof(uint32_t));
    link_paths(&writer);
    bool written = put_metric(&writer, TIME_ID, !writer.options.exclusive_time) &&
                   put_metric(&writer, VISITS_ID, writer.options.inclusive_visits);
    for (uint32_t i = 0; written && i < writer.options.extra_metric_count; i++)
        written = put_metric(&writer, FIRST_EXTRA_ID + i, false);
    put_anchor(&writer);
    fwrite(end_mark, 1, sizeof end_mark, writer.out);
    written = written && !ferror(writer.out);
    free(writer.first_child);
    free(writer.next_sibling);
    free(writer.pre_order);
    return fclose(writer.out) == 0 && written;
}
