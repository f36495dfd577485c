/* The text that darshan-parser prints: comments about the job, then a row for each counter.
 *
 *     # darshan log version: 3.41
 *     # nprocs: 4
 *     POSIX   -1   4711   POSIX_OPENS   16   /scratch/out.dat   /scratch   lustre
 *
 * The cells are the module, the rank, the file's id, the counter, its value, the file's path, the
 * mount point and its type, with tabs between. A record is the rows with the same first three. */
#include "darshan.h"

#include "readers/common/probe_lines.h"
#include "readers/common/process_reports.h"

#include "prentice/bounds.h"
#include "prentice/fields.h"
#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

enum column { MODULE, RANK, FILE_ID, COUNTER, VALUE, PATH_AND_MOUNT, COLUMN_COUNT };

static const char FIRST_LINE[] = "# darshan log version:";

struct parser {
    struct reading *reading;
    struct darshan_emitter emitter;
    struct darshan_job job;
    bool has_begun, has_rows;
    bool is_listed[MODULE_COUNT], has_rows_of[MODULE_COUNT]; /* listed: among the log's regions */
    struct fields cells;

    /* The record that is being gathered. Its path is null if there is none. */
    struct darshan_record record;
    uint64_t file_id, first_line;
    bool has_last_counter;
    double stripe_size;
    uint32_t components;
};

static enum match probe(const struct probe *probe)
{
    return probe_has_line_starting(probe, FIRST_LINE) && probe_has_line_starting(probe, "# nprocs:")
               ? MATCH_SURE
               : MATCH_NONE;
}

/* The module whose name starts the text, as a word; else MODULE_COUNT. */
static enum darshan_module module_at(const char *text)
{
    enum darshan_module module = 0;
    for (; module < MODULE_COUNT; module++) {
        const char *rest = after_prefix(text, darshan_module_names[module]);
        if (rest && skip_blanks(rest) != rest)
            break;
    }
    return module;
}

static void read_job_item(struct parser *parser, const char *key, const char *value)
{
    struct profile *profile = parser->reading->profile;
    struct darshan_job *job = &parser->job;
    const char *version = after_prefix(value, "lib_ver = ");
    if (same_text(key, "exe"))
        job->command = profile_string(profile, value);
    else if (same_text(key, "jobid"))
        parse_number(value, &job->id);
    else if (same_text(key, "start_time"))
        parse_number(value, &job->start);
    else if (same_text(key, "nprocs"))
        parse_index(value, &job->ranks);
    else if (same_text(key, "run time"))
        parse_number(value, &job->seconds);
    else if (same_text(key, "metadata") && version)
        job->library_version = profile_string(profile, version);
    else if (module_at(key) != MODULE_COUNT && ends_with(key, " module"))
        parser->is_listed[module_at(key)] = true;
}

static void read_comment(struct parser *parser, char *text)
{
    char *key, *value;
    if (!split_key_value(text, &key, &value))
        return;
    const char *subject = after_prefix(value, "The ");
    if (subject && module_at(subject) != MODULE_COUNT &&
        strstr(subject, "contains incomplete data"))
        darshan_warn_incomplete(parser->reading->profile, module_at(subject));
    else if (!parser->has_rows)
        read_job_item(parser, key, value);
}

static bool begin_rows(struct parser *parser)
{
    if (parser->job.ranks < 1 || parser->job.ranks > MAX_RANKS)
        return input_error(parser->reading->input,
                           "expected '# nprocs:' with 1 to %d ranks before this line", MAX_RANKS);
    darshan_emit_job(&parser->emitter, parser->reading->profile, &parser->job);
    parser->has_rows = true;
    return true;
}

/* "1K_10K" or, in MPI-IO, "AGG_1K_10K". Null for any other name. */
static double *size_bin(double *bins, const char *name)
{
    static const char *const names[SIZE_BINS] = {"0_100",   "100_1K", "1K_10K", "10K_100K",
                                                 "100K_1M", "1M_4M",  "4M_10M", "10M_100M",
                                                 "100M_1G", "1G_PLUS"};
    if (starts_with(name, "AGG_"))
        name += strlen("AGG_");
    for (size_t bin = 0; bin < SIZE_BINS; bin++)
        if (same_text(name, names[bin]))
            return &bins[bin];
    return NULL;
}

/* The field that a counter adds to, by its name without the module's. Null if we have none. */
static double *field_of(struct darshan_record *record, const char *name)
{
    const struct {
        const char *name;
        double *field;
    } fields[] = {
        {"OPENS", &record->opens},
        {"INDEP_OPENS", &record->opens},
        {"COLL_OPENS", &record->opens},
        {"READS", &record->accesses},
        {"WRITES", &record->accesses},
        {"INDEP_READS", &record->accesses},
        {"INDEP_WRITES", &record->accesses},
        {"NB_READS", &record->accesses},
        {"NB_WRITES", &record->accesses},
        {"COLL_READS", &record->collective_accesses},
        {"COLL_WRITES", &record->collective_accesses},
        {"SPLIT_READS", &record->collective_accesses},
        {"SPLIT_WRITES", &record->collective_accesses},
        {"BYTES_READ", &record->bytes_read},
        {"BYTES_WRITTEN", &record->bytes_written},
        {"F_READ_TIME", &record->read_time},
        {"F_WRITE_TIME", &record->write_time},
        {"F_META_TIME", &record->meta_time},
        {"FASTEST_RANK", &record->fastest.rank},
        {"FASTEST_RANK_BYTES", &record->fastest.bytes},
        {"F_FASTEST_RANK_TIME", &record->fastest.seconds},
        {"SLOWEST_RANK", &record->slowest.rank},
        {"SLOWEST_RANK_BYTES", &record->slowest.bytes},
        {"F_SLOWEST_RANK_TIME", &record->slowest.seconds},
    };
    if (starts_with(name, "SIZE_READ_"))
        return size_bin(record->reads_by_size, name + strlen("SIZE_READ_"));
    if (starts_with(name, "SIZE_WRITE_"))
        return size_bin(record->writes_by_size, name + strlen("SIZE_WRITE_"));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (*name == *fields[i].name && same_text(name, fields[i].name))
            return fields[i].field;
    return NULL;
}

/* A component's size comes before its count, which old parsers call its width. */
static void read_lustre_counter(struct parser *parser, const char *name, const char *text)
{
    double count;
    if (ends_with(name, "STRIPE_SIZE"))
        parse_number(text, &parser->stripe_size);
    else if ((ends_with(name, "STRIPE_COUNT") || ends_with(name, "STRIPE_WIDTH")) &&
             parse_number(text, &count))
        darshan_emit_stripes(&parser->emitter, parser->record.path, parser->components++,
                             parser->stripe_size, count);
}

static void read_counter(struct parser *parser, const char *name, const char *text)
{
    double value, *field = field_of(&parser->record, name);
    parser->has_last_counter |= same_text(name, "F_VARIANCE_RANK_BYTES");
    if (field && parse_number(text, &value))
        *field = add_known(*field, value);
    else if (field)
        reading_bad_line(parser->reading);
}

static void end_record(struct parser *parser)
{
    struct darshan_record *record = &parser->record;
    if (!record->path || record->module == MODULE_LUSTRE)
        return;
    record->accesses = add_known(record->accesses, record->collective_accesses);
    if (known(record->read_time) && known(record->write_time) && known(record->meta_time))
        darshan_emit_record(&parser->emitter, record);
    else
        profile_warn(
            parser->reading->profile, "%s:%ju: the record of %s lacks its times, and is left out",
            input_name(parser->reading->input), (uintmax_t)parser->first_line, record->path);
}

/* A path may hold blanks. Where the tabs have become blanks too, the mount is the last two words.
 */
static char *cut_off_mount(char *text)
{
    if (strchr(text, '\t')) {
        *strchr(text, '\t') = '\0';
        return trim(text);
    }
    for (int words = 0; words < 2 && strchr(text, ' '); words++) {
        *strrchr(text, ' ') = '\0';
        trim(text);
    }
    return text;
}

static void read_row(struct parser *parser, enum darshan_module module, const char *line)
{
    struct fields *cells = &parser->cells;
    struct darshan_record *record = &parser->record;
    int32_t rank = SHARED_RECORD;
    uint64_t id;
    if (split_words(cells, line, COLUMN_COUNT) < COLUMN_COUNT ||
        !(same_text(cells->items[RANK], "-1") || parse_index(cells->items[RANK], &rank)) ||
        rank >= parser->job.ranks || !scan_unsigned(cells->items[FILE_ID], &id) ||
        !strchr(cells->items[COUNTER], '_')) {
        reading_bad_line(parser->reading);
        return;
    }
    if (!record->path || module != record->module || rank != record->rank ||
        id != parser->file_id) {
        end_record(parser);
        *record = darshan_blank_record(module, rank);
        record->path =
            profile_string(parser->reading->profile, cut_off_mount(cells->items[PATH_AND_MOUNT]));
        parser->file_id = id;
        parser->first_line = input_line_number(parser->reading->input);
        parser->has_last_counter = module == MODULE_LUSTRE;
        parser->stripe_size = UNKNOWN;
        parser->components = 0;
        parser->has_rows_of[module] = true;
    }
    const char *name = strchr(cells->items[COUNTER], '_') + 1;
    if (module == MODULE_LUSTRE)
        read_lustre_counter(parser, name, cells->items[VALUE]);
    else
        read_counter(parser, name, cells->items[VALUE]);
}

/* Without --show-incomplete the parser stops at an incomplete module, and --total and --perf print
 * no records. Either way the comments list modules whose rows never come. */
static bool check_for_missing_rows(const struct parser *parser)
{
    static const char remedy[] = "darshan-parser --show-incomplete LOG > darshan.txt";
    struct profile *profile = parser->reading->profile;
    const char *name = input_name(parser->reading->input);
    if (parser->record.path && !parser->has_last_counter)
        profile_warn(profile, "%s: the last record is not whole; the text may be cut short", name);
    for (enum darshan_module module = 0; module < MODULE_COUNT; module++) {
        if (!parser->is_listed[module] || parser->has_rows_of[module])
            continue;
        if (!profile->functions.count)
            return fail(
                parser->reading->error,
                "%s: this text of darshan-parser has no records. Open the log itself, or run "
                "`%s` and open darshan.txt",
                name, remedy);
        profile_warn(profile, "%s lacks the log's %s records. Open the log itself, or run `%s`",
                     name, darshan_module_names[module], remedy);
    }
    return true;
}

static bool read_lines(struct parser *parser)
{
    struct reading *reading = parser->reading;
    for (char *line; (line = input_line(reading->input));) {
        line = trim(line);
        if (starts_with(line, FIRST_LINE) && parser->has_begun) {
            warn_of_another_report(reading, "give each log a file of its own");
            break;
        }
        parser->has_begun |= starts_with(line, FIRST_LINE);
        enum darshan_module module = module_at(line);
        if (parser->has_begun && *line == '#') {
            read_comment(parser, line + 1);
        } else if (parser->has_begun && module != MODULE_COUNT) {
            if (!parser->has_rows && !begin_rows(parser))
                return false;
            read_row(parser, module, line);
        }
    }
    return parser->has_rows || begin_rows(parser);
}

static bool read_text(struct reading *reading)
{
    struct parser parser = {.reading = reading,
                            .job = {.id = UNKNOWN, .start = UNKNOWN, .seconds = UNKNOWN}};
    bool ok = read_lines(&parser);
    if (ok) {
        end_record(&parser);
        ok = check_for_missing_rows(&parser);
        darshan_emit_end(&parser.emitter);
    }
    fields_free(&parser.cells);
    return ok;
}

const struct reader darshan_text_reader = {
    .format = "darshan",
    .tool = "Darshan",
    .file_role = FILE_IS_RUN,
    .richness = 40,
    .advice = DARSHAN_ADVICE,
    .probe = probe,
    .read = read_text,
};
