/* Every text fixture, rewritten as mail, editors, terminals and spreadsheets do, must give the
 * profile that the clean file gives. */
#include "prentice/fields.h"
#include "prentice/load.h"
#include "support/harness.h"
#include "support/rewrite.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void describe_rows(struct buffer *out, const struct profile *profile,
                          const struct row_source *rows)
{
    size_t keys = profile->nodes.count + profile->functions.count + profile->arcs.count +
                  profile->lines.count;
    size_t width = profile->locations.count + 1;
    void *scratch = rows ? xmalloc(rows->scratch_size + 1) : NULL;
    for (uint32_t key = 0; rows && key < keys; key++) {
        if (!rows->has(rows, key))
            continue;
        double *values = xcalloc(width, sizeof *values);
        cr_assert(rows->add(rows, key, values, scratch, &(struct error){0}));
        buffer_format(out, "row %u:", key);
        for (size_t i = 0; i < width; i++)
            buffer_format(out, " %.12g", values[i]);
        buffer_add_char(out, '\n');
        free(values);
    }
    free(scratch);
}

static void describe_costs(struct buffer *out, const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        buffer_format(out, "function %s|%s|%s|%s|%d\n", function->name, or_dash(function->module),
                      or_dash(function->file), or_dash(function->group), function->line);
    }
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        buffer_format(out, "node %u under %u at %d\n", node->function, node->parent, node->line);
    }
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        buffer_format(out, "metric %s in %s\n", metric->name, or_dash(metric->unit));
        for (size_t channel = 0; channel < VALUE_KIND_COUNT; channel++)
            describe_rows(out, profile, metric->rows[channel]);
    }
    for (size_t channel = 0; channel < CALLS_KIND_COUNT; channel++)
        describe_rows(out, profile, profile->calls[channel]);
    for (size_t i = 0; i < profile->reported_entries.count; i++) {
        const struct reported_entry *reported_entry = &profile->reported_entries.items[i];
        const struct figures *figures = &reported_entry->figures;
        buffer_format(out,
                      "statement %u of rank %d: %.12g %.12g %.12g %.12g %.12g %.12g %.12g %.12g\n",
                      reported_entry->subject.id, reported_entry->rank, figures->self,
                      figures->total, figures->calls, figures->mpi, figures->self_pct,
                      figures->total_pct, figures->max, figures->imb_pct);
    }
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        buffer_format(out, "counter %s of %s, rank %d: %.12g %s\n", counter->counter,
                      or_dash(counter->name), counter->rank, counter->value,
                      or_dash(counter->unit));
    }
}

static void describe_remarks(struct buffer *out, const struct profile *profile, bool with_cells)
{
    for (size_t i = 0; i < profile->facts.count; i++)
        if (!same_text(profile->facts.items[i].key, "rank numbers"))
            buffer_format(out, "fact %s: %s\n", profile->facts.items[i].key,
                          profile->facts.items[i].value);
    for (size_t i = 0; i < profile->notes.count; i++)
        buffer_format(out, "note %s\n", or_dash(profile->notes.items[i].title));
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct report_table *table = &profile->tables.items[i];
        buffer_format(out, "table %s of %zu cells\n", table->title, table->cells.count);
        for (size_t cell = 0; with_cells && cell < table->cells.count; cell++)
            buffer_format(out, "cell %s\n", or_dash(table->cells.items[cell]));
    }
}

struct variant {
    const char *name;
    struct buffer (*rewrite)(const char *text);
    bool may_warn; /* the reader cannot always tell it from damage */
    bool only_csv; /* cells that are kept as printed differ */
};

/* Every form has the same name, as names may matter. */
static struct buffer describe(const char *name, struct buffer bytes, const struct variant *variant)
{
    scratch_write_buffer(name, bytes);
    cr_assert(chdir(scratch_path("")) == 0);
    struct error error = {0};
    struct profile *profile =
        load_profile(&(struct load_request){.paths = &name, .path_count = 1}, NULL, &error);
    struct buffer out = {0};
    buffer_format(&out, "%s\n", error.message);
    if (profile) {
        buffer_format(&out, "%s with %d ranks\n", profile->format, profile->rank_count);
        describe_costs(&out, profile);
        describe_remarks(&out, profile, !variant->only_csv);
        if (!variant->may_warn)
            buffer_format(&out, "%zu warnings\n", profile->warnings.count);
        profile_free(profile);
    }
    return out;
}

static void expect_same(const char *path, const char *variant, const char *want, const char *got)
{
    size_t same = 0;
    for (size_t i = 0; want[i] && want[i] == got[i]; i++)
        same = want[i] == '\n' ? i + 1 : same;
    want += same;
    got += same;
    cr_expect(strcmp(want, got) == 0, "%s, %s: \"%.*s\" became \"%.*s\"", path, variant,
              (int)strcspn(want, "\n"), want, (int)strcspn(got, "\n"), got);
}

static struct buffer copy_of(const char *text)
{
    struct buffer out = {0};
    buffer_add(&out, text);
    return out;
}

/* Null unless the fixture is a file of plain text. */
static const char *read_text(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    size_t size;
    const char *text = read_whole_file(path, &size);
    return strlen(text) == size ? text : NULL;
}

static void for_each_text_fixture(void (*check)(const char *path, const char *text, const void *),
                                  const void *context)
{
    glob_t found;
    cr_assert(glob(fixture_path("*/synthetic-*"), 0, NULL, &found) == 0);
    glob(fixture_path("*/recorded-*"), GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *text = read_text(found.gl_pathv[i]);
        if (text)
            check(found.gl_pathv[i], text, context);
    }
    globfree(&found);
}

static void check_variant(const char *path, const char *text, const void *context)
{
    const struct variant *variant = context;
    if (variant->only_csv && !ends_with(path, ".csv"))
        return;
    struct buffer want = describe(base_name(path), copy_of(text), variant);
    struct buffer got = describe(base_name(path), variant->rewrite(text), variant);
    cr_expect(want.data[0] == '\n', "%s does not open: %s", path, want.data);
    expect_same(path, variant->name, want.data, got.data);
    free(want.data);
    free(got.data);
}

#define expect_variant(function, ...)                                                              \
    for_each_text_fixture(check_variant, &(struct variant){#function, function, __VA_ARGS__})

static struct buffer crlf(const char *text)
{
    return rewrite_lines(text, "", "\r\n");
}

static struct buffer bare_cr(const char *text)
{
    return rewrite_lines(text, "", "\r");
}

static struct buffer trailing_blanks(const char *text)
{
    return rewrite_lines(text, "", "  \n");
}

static struct buffer no_final_newline(const char *text)
{
    struct buffer out = copy_of(text);
    while (out.length && strchr("\r\n", out.data[out.length - 1]))
        out.length--;
    return out;
}

Test(variants, line_endings)
{
    expect_variant(crlf);
    expect_variant(bare_cr);
    expect_variant(trailing_blanks);
    expect_variant(no_final_newline, .may_warn = true);
}

static struct buffer byte_order_mark(const char *text)
{
    struct buffer out = copy_of("\xef\xbb\xbf");
    buffer_add(&out, text);
    return out;
}

static struct buffer utf16_marked(const char *text)
{
    return rewrite_utf16(text, false, true);
}

static struct buffer utf16_big_unmarked(const char *text)
{
    return rewrite_utf16(text, true, false);
}

static struct buffer gzipped(const char *text)
{
    return rewrite_gzip(text, strlen(text));
}

Test(variants, encodings)
{
    expect_variant(byte_order_mark);
    expect_variant(utf16_marked);
    expect_variant(utf16_big_unmarked);
    expect_variant(gzipped);
}

static struct buffer coloured(const char *text)
{
    return rewrite_lines(text, "\033[1;32m", "\033[0m\n");
}

static struct buffer indented(const char *text)
{
    return rewrite_lines(text, "    ", "\n");
}

static struct buffer indented_by_a_tab(const char *text)
{
    return rewrite_lines(text, "\t", "\n");
}

Test(variants, pasted_from_a_terminal)
{
    expect_variant(indented_by_a_tab);
    expect_variant(coloured);
    expect_variant(indented);
}

static struct buffer amid_steps(const char *text, int steps)
{
    struct buffer out = copy_of("Loading modules for the solver\n");
    for (int step = 1; step <= steps; step++)
        buffer_format(&out, "iteration %d of %d, residual = %.3e (converging)\n", step, steps,
                      1.0 / step);
    buffer_add(&out, text);
    buffer_add(&out, ends_with(text, "\n") ? "" : "\n");
    buffer_add(&out, "Wrote the restart file.\nJob finished normally after 12 minutes.\n");
    return out;
}

static struct buffer amid_output(const char *text)
{
    return amid_steps(text, 3);
}

static struct buffer after_long_output(const char *text)
{
    return amid_steps(text, 2500);
}

static struct buffer before_numbers_and_a_rule(const char *text)
{
    struct buffer out = rewrite_lines(text, "", "\n");
    buffer_add(&out,
               "\n  10   0.25   0.01   1530.7\n\nJobID        Elapsed\n------------ ----------\n");
    return out;
}

static struct buffer labelled_by_srun(const char *text)
{
    return rewrite_lines(text, "0: ", "\n");
}

static struct buffer tagged_by_mpirun(const char *text)
{
    return rewrite_lines(text, "[1,0]<stdout>:", "\n");
}

Test(variants, printed_by_one_labelled_rank)
{
    expect_variant(labelled_by_srun);
    expect_variant(tagged_by_mpirun);
}

Test(variants, program_output)
{
    expect_variant(amid_output, .may_warn = true);
    expect_variant(after_long_output, .may_warn = true);
    expect_variant(before_numbers_and_a_rule, .may_warn = true);
}

static void add_cell(struct buffer *out, const char *cell, char delimiter)
{
    double value;
    const char *rest = scan_number(cell, &value);
    bool is_number = rest && !*rest;
    bool quoted = !is_number && (strchr(cell, delimiter) || strchr(cell, '"'));
    buffer_add(out, quoted ? "\"" : "");
    for (const char *at = cell; *at; at++) {
        buffer_add(out, quoted && *at == '"' ? "\"" : "");
        buffer_add_char(out, is_number && *at == '.' && delimiter == ';' ? ',' : *at);
    }
    buffer_add(out, quoted ? "\"" : "");
}

/* Unlike split_csv(), keeps the blanks that some reports indent a cell with. */
static const char *take_cell(const char *at, char delimiter, struct buffer *cell)
{
    buffer_clear(cell);
    bool has_quotes = *at == '"', quoted = has_quotes;
    for (at += quoted; *at && (quoted || *at != delimiter); at++)
        if (has_quotes && *at == '"' && at[1] != '"')
            quoted = false;
        else
            buffer_add_char(cell, has_quotes && *at == '"' ? *at++ : *at);
    return *at ? at + 1 : at;
}

/* A spreadsheet pads every row to the widest, and drops the quotes that it does not need. */
static struct buffer save_again(const char *text, char delimiter, const char *rows_above)
{
    struct buffer all = rewrite_lines(rows_above, "", "\n"), rows = rewrite_lines(text, "", "\n");
    buffer_add(&all, rows.data);
    struct csv csv = csv_from_header(text);
    struct fields cells = {0};
    VEC(char *) lines = {0};
    size_t width = 0;
    for (char *rest = all.data; rest && *rest;) {
        vec_push(&lines, strsep(&rest, "\n"));
        if (split_csv(&cells, lines.items[lines.count - 1], &csv) > width)
            width = cells.count;
    }
    struct buffer out = {0}, cell = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *at = lines.items[i];
        for (size_t column = 0; column < width; column++) {
            at = take_cell(at, csv.delimiter, &cell);
            add_cell(&out, buffer_text(&cell), delimiter);
            buffer_add_char(&out, column + 1 < width ? delimiter : '\n');
        }
    }
    fields_free(&cells);
    free(lines.items);
    free(cell.data);
    free(rows.data);
    free(all.data);
    return out;
}

static struct buffer semicolons_and_decimal_commas(const char *text)
{
    return save_again(text, ';', "");
}

static struct buffer title_and_empty_rows(const char *text)
{
    struct buffer out = save_again(text, ',', "Timings for the March meeting\n\n");
    buffer_add(&out, ",,,\n\n");
    return out;
}

Test(variants, spreadsheets)
{
    expect_variant(semicolons_and_decimal_commas, .may_warn = true, .only_csv = true);
    expect_variant(title_and_empty_rows, .may_warn = true, .only_csv = true);
}

static const char *rows_of(struct outcome outcome)
{
    const char *rows = strstr(outcome.out, "\"rows\"");
    return rows ? rows : outcome.err;
}

static void check_ways_in(const char *path, const char *text, const void *context)
{
    (void)context;
    const char *want = rows_of(run_prentice("--export", "json", path));
    const char *from_input[] = {PRENTICE_BINARY, "--export", "json", "-", NULL};
    expect_same(path, "standard input", want, rows_of(run_program(from_input, text)));
    scratch_write("-a b?#%41/-r %s.out", text);
    expect_same(path, "odd path", want,
                rows_of(run_prentice("--export", "json", "--", "-a b?#%41")));
}

Test(variants, standard_input_and_odd_paths)
{
    for_each_text_fixture(check_ways_in, NULL);
}
